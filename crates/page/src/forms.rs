//! Forms, and the URLs that a browser would request for them.

use ego_tree::NodeRef;
use encoding_rs::Encoding;
use html5ever::local_name;
use scraper::{Node, node};
use url::{Url, form_urlencoded};

/// Choices past this many in one control are left out.
const MAX_CHOICES: usize = 100;
const MAX_FIELDS: usize = 200;

#[derive(Debug, Clone)]
pub struct Form {
    /// Index in [`Page::elements`](crate::Page::elements).
    pub element: usize,
    pub action: Url,
    pub is_get: bool,
    /// It has a field for a message, an e-mail address, a telephone number, a password or a file.
    pub is_personal: bool,
    pub fields: Vec<Field>,
    /// The text of its submit buttons.
    pub buttons: String,
    encoding: &'static Encoding,
}

/// All the controls of a form that have one name.
#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    /// What is sent if nothing is touched.
    pub default: Option<String>,
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldKind {
    Button,
    Radio,
    Select,
    Checkbox,
    Text,
    Hidden,
}

impl Form {
    pub(crate) fn read(
        form: NodeRef<Node>,
        element: usize,
        action: Url,
        encoding: &'static Encoding,
    ) -> Self {
        let method = form.value().as_element().and_then(|form| form.attr("method"));
        let is_get = method.is_none_or(|method| {
            !["post", "dialog"].iter().any(|other| method.trim().eq_ignore_ascii_case(other))
        });
        let (fields, buttons) = Default::default();
        let mut this =
            Self { element, action, is_get, is_personal: false, fields, buttons, encoding };
        for node in form.descendants() {
            if let Some(control) =
                node.value().as_element().filter(|control| control.attr("disabled").is_none())
            {
                this.add(node, control);
            }
        }
        this
    }

    fn add(&mut self, node: NodeRef<Node>, control: &node::Element) {
        let kind = match control.name.local {
            local_name!("input") => control.attr("type").unwrap_or("text").to_ascii_lowercase(),
            local_name!("button") => control.attr("type").unwrap_or("submit").to_ascii_lowercase(),
            local_name!("select") | local_name!("textarea") => control.name().to_owned(),
            _ => return,
        };
        let (value, is_checked) = (control.attr("value"), control.attr("checked").is_some());
        let (kind, value, is_sent) = match &*kind {
            "textarea" | "email" | "tel" | "password" | "file" => return self.is_personal = true,
            "button" | "reset" => return,
            "select" => return self.add_select(node, control),
            "submit" | "image" => {
                let label = Some(text_in(node)).filter(|text| !text.is_empty());
                self.buttons += &format!(
                    "{} ",
                    label.as_deref().or(value).or(control.attr("alt")).unwrap_or("")
                );
                if control.attr("formaction").or(control.attr("formmethod")).is_some() {
                    return;
                }
                (FieldKind::Button, value, false)
            }
            "radio" => (FieldKind::Radio, value.or(Some("on")), is_checked),
            "checkbox" => (FieldKind::Checkbox, value.or(Some("on")), is_checked),
            "hidden" => (FieldKind::Hidden, value, true),
            _ => (FieldKind::Text, value, true),
        };
        self.add_choice(control, kind, value.unwrap_or(""), is_sent);
    }

    fn add_select(&mut self, node: NodeRef<Node>, select: &node::Element) {
        let mut is_first = select.attr("multiple").is_none();
        for node in node.descendants() {
            let Some(option) = node.value().as_element().filter(|each| each.name() == "option")
            else {
                continue;
            };
            let value = option.attr("value").map_or_else(|| text_in(node), str::to_owned);
            let is_sent = std::mem::take(&mut is_first) || option.attr("selected").is_some();
            if option.attr("disabled").is_none() {
                self.add_choice(select, FieldKind::Select, &value, is_sent);
            }
        }
    }

    fn add_choice(&mut self, control: &node::Element, kind: FieldKind, value: &str, is_sent: bool) {
        let Some(name) = control.attr("name").filter(|name| !name.is_empty()) else { return };
        let known = self.fields.iter().rposition(|field| field.name == name && field.kind == kind);
        let field = match known {
            Some(at) => &mut self.fields[at],
            None if self.fields.len() >= MAX_FIELDS => return,
            None => self.fields.push_mut(Field {
                name: name.to_owned(),
                kind,
                default: None,
                choices: Vec::new(),
            }),
        };
        if is_sent {
            field.default = Some(value.to_owned());
        }
        if kind < FieldKind::Text && field.choices.len() < MAX_CHOICES {
            field.choices.push(value.to_owned());
        }
    }

    /// What submitting it requests, with at most one field changed.
    pub fn url(&self, change: Option<(&Field, &str)>) -> Url {
        let mut query = form_urlencoded::Serializer::new(String::new());
        let encode: &dyn Fn(&str) -> std::borrow::Cow<'_, [u8]> =
            &|text| self.encoding.encode(text).0;
        query.encoding_override(Some(encode));
        let changes = |field: &Field| change.filter(|(changed, _)| std::ptr::eq(*changed, field));
        // The Enter key presses the first button.
        let is_pressed = change.is_some_and(|(field, _)| field.kind == FieldKind::Button);
        let first_button =
            self.fields.iter().position(|field| field.kind == FieldKind::Button && !is_pressed);
        for (at, field) in self.fields.iter().enumerate() {
            let usual = if first_button == Some(at) {
                field.choices.first()
            } else {
                field.default.as_ref()
            };
            if let Some(value) =
                changes(field).map(|(_, value)| value).or(usual.map(String::as_str))
            {
                query.append_pair(&field.name, value);
            }
        }
        let mut url = self.action.clone();
        url.set_query(Some(&*query.finish()).filter(|query| !query.is_empty()));
        url
    }

    /// Each way to change one field. Buttons, radio buttons and short lists come first, since
    /// they are likelier to switch between whole stocks, as between sales and lettings.
    pub fn changes(&self) -> impl Iterator<Item = (&Field, &str)> {
        let mut fields = Vec::from_iter(&self.fields);
        fields.sort_by_key(|field| (field.kind, field.choices.len()));
        fields.into_iter().flat_map(|field| {
            let others =
                field.choices.iter().filter(move |choice| Some(*choice) != field.default.as_ref());
            others.map(move |choice| (field, choice.as_str()))
        })
    }
}

fn text_in(node: NodeRef<Node>) -> String {
    let texts = node.descendants().filter_map(|node| node.value().as_text());
    Vec::from_iter(texts.flat_map(|text| text.split_whitespace())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Page;

    fn urls(html: &[u8], encoding: &'static Encoding) -> Vec<String> {
        let url = Url::parse("http://a.test/list?old=1").unwrap();
        let form = Page::parse_as(html, encoding, Some(&url)).unwrap().forms.remove(0);
        let all = [None].into_iter().chain(form.changes().map(Some));
        all.map(|change| form.url(change)[url::Position::BeforePath..].to_owned()).collect()
    }

    #[test]
    fn a_form_is_sent_as_a_browser_sends_it() {
        let html = b"<form action=/find><input type=hidden name=t value=1><input name=q>\
            <select name=beds><option value=''>Any<option selected>2<option disabled>3</select>\
            <input type=radio name=deal value=sale checked><input type=radio name=deal value=let>\
            <input type=checkbox name=pool><input name=off disabled><button>Search</button></form>";
        let expected =
            ["beds=2&deal=sale", "beds=2&deal=let", "beds=&deal=sale", "beds=2&deal=sale&pool=on"];
        assert_eq!(
            urls(html, encoding_rs::UTF_8),
            expected.map(|rest| format!("/find?t=1&q=&{rest}"))
        );
    }

    #[test]
    fn a_query_is_in_the_encoding_of_its_page() {
        let html = b"<form><input name=city value='S\xe3o Paulo'></form>";
        assert_eq!(urls(html, encoding_rs::WINDOWS_1252), ["/list?city=S%E3o+Paulo"]);
    }
}
