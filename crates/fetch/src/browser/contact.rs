//! Whether a page's request looks like a message to the site's owner.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::request::Request;

/// A name that ends in a personal word, in a query, JSON or a multipart form. It captures the start
/// of the name, and a value that is only a switch.
static PERSONAL_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let words = "e-?mail|message|mensagem|mensaje|phone|telefone?|telefono|password|senha|comments?|comentarios?";
    let ending = r"(?:[_-]?(?:address|addr|number|no|text|body|content|field|input|box|confirm\w*|\d+))*(?:\]|%5D|\[|%5B)*";
    let switch = r#"\s*"?(?:[01]|true|false|yes|no|on|off|open|closed)(?:["&,}]|$)"#;
    let pattern = format!(
        r#"(?i-u)(?:^|[&"])([\w.$%\[\]-]*?)(?:{words}){ending}(?:=|"\s*:|"\r\n)({switch})?"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});
/// The start of a name whose value is the page's own wording, as `not_found_message` is.
static OWN_WORDING: LazyLock<Regex> = LazyLock::new(|| {
    let words = "found|error|empty|success|loading|nothing|no_?results?|no_?more|no_?posts?|finished|end|show|hide|display";
    Regex::new(&format!("(?i-u)(?:^|[^a-z]|%5B)(?:{words})[_-]?$")).expect("a valid pattern")
});
static CONTACT_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i-u)conta[c]?t|kontakt|fale-?conosco|[ei]nquir|newsletter|subscri|send-?mail")
        .expect("a valid pattern")
});

pub fn is_contact(request: &Request, is_stepping: bool) -> bool {
    let query = request.url.query().unwrap_or_default().as_bytes();
    let Some(body) = &request.body else { return is_personal(query) };
    // ASP.NET and JSF wrap the whole page in one form, so pagination posts every field, unfilled.
    let is_view_state = |name: &[u8]| name.eq_ignore_ascii_case(b"viewstate");
    let is_postback = is_stepping && body.windows(9).any(is_view_state);
    CONTACT_PATH.is_match(request.url.path().as_bytes())
        || is_personal(query)
        || (!is_postback && is_personal(body))
}

fn is_personal(fields: &[u8]) -> bool {
    let mut from = 0;
    while let Some(found) = PERSONAL_FIELD.captures_at(fields, from) {
        if found.get(2).is_none() && !OWN_WORDING.is_match(&found[1]) {
            return true;
        }
        // A switch's `&` is the start of the next field too.
        from = found.get_match().end() - 1;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_personal;

    #[test]
    fn a_lists_settings_are_no_message_but_a_visitors_fields_are() {
        for fields in [
            "action=load_more&not_found_message=Nothing+here&query%5Bcomments_per_page%5D=50",
            r#"{"comment_status":"open","show_phone":"left","comments":false,"message_class":"a"}"#,
        ] {
            assert!(!is_personal(fields.as_bytes()), "{fields}");
        }
        for fields in [
            "your-message=",
            "comments=1&form_fields%5Bemail%5D=a",
            "not_found_message=x&ctl00$txtPhoneNumber=5",
            "send_message=Hello",
            r#"{"user": {"email_address" : "a@b.test"}}"#,
            "name=\"comment\"\r\n\r\nHello",
        ] {
            assert!(is_personal(fields.as_bytes()), "{fields}");
        }
    }
}
