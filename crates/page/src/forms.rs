//! Forms, and the URLs that a browser would request for them.

use encoding_rs::Encoding;
use url::{Url, form_urlencoded};

use crate::links::Resolver;
use crate::{Element, Page, Tag};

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

impl Page {
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        let mut resolver = Resolver::of(self);
        self.everywhere().filter(|(_, element)| element.tag == Tag::Form).filter_map(
            move |(at, form)| {
                let action =
                    match self.attribute(form, "action").filter(|text| !text.trim().is_empty()) {
                        Some(written) => Url::clone(&*resolver.resolve(written)?),
                        None => self.url.as_ref().unwrap_or(resolver.base).clone(),
                    };
                Some(Form::read(self, at?, action, resolver.encoding))
            },
        )
    }

    /// An input's `type` as written, or the tag of another field or button. None for other elements.
    pub fn control_kind(&self, element: usize) -> Option<&str> {
        let element = &self.elements[element];
        match element.tag {
            Tag::Input => Some(self.attribute(element, "type").unwrap_or("text")),
            Tag::Button | Tag::Select | Tag::Textarea => Some(element.tag.name()),
            _ => None,
        }
    }

    /// Whether it is a control of one of these [kinds](Self::control_kind).
    pub fn is_control(&self, element: usize, kinds: &[&str]) -> bool {
        let kind = self.control_kind(element);
        kind.is_some_and(|kind| kinds.iter().any(|each| each.eq_ignore_ascii_case(kind)))
    }
}

impl Form {
    fn read(page: &Page, element: usize, action: Url, encoding: &'static Encoding) -> Self {
        let form = &page.elements[element];
        let is_get = !["post", "dialog"].iter().any(|other| page.lists(form, "method", other));
        let (fields, buttons) = Default::default();
        let mut this =
            Self { element, action, is_get, is_personal: false, fields, buttons, encoding };
        // Between a table's cells a form is empty, and owns the controls that follow it.
        let is_between_cells =
            |up: &usize| matches!(page.elements[*up].tag, Tag::Table | Tag::Tbody | Tag::Tr);
        let end = form.parent.filter(is_between_cells).map_or(form.end, |up| page.elements[up].end);
        for at in (element + 1..end).take_while(|&at| page.elements[at].tag != Tag::Form) {
            if let Some(kind) = page.control_kind(at)
                && page.attribute(&page.elements[at], "disabled").is_none()
            {
                this.add(page, at, kind);
            }
        }
        this
    }

    fn add(&mut self, page: &Page, at: usize, kind: &str) {
        let control = &page.elements[at];
        let get = |name| page.attribute(control, name);
        let kind = if control.tag == Tag::Button { get("type").unwrap_or("submit") } else { kind };
        let (value, is_checked) = (get("value"), get("checked").is_some());
        let (kind, value, is_sent) = match &*kind.to_ascii_lowercase() {
            "textarea" | "email" | "tel" | "password" | "file" => return self.is_personal = true,
            "button" | "reset" => return,
            "select" => return self.add_select(page, at),
            "submit" | "image" => {
                let label = Some(page.text_of(at)).filter(|text| !text.is_empty());
                self.buttons.extend([label.or(value).or(get("alt")).unwrap_or(""), " "]);
                if get("formaction").or(get("formmethod")).is_some() {
                    return;
                }
                (FieldKind::Button, value, false)
            }
            "radio" => (FieldKind::Radio, value.or(Some("on")), is_checked),
            "checkbox" => (FieldKind::Checkbox, value.or(Some("on")), is_checked),
            "hidden" => (FieldKind::Hidden, value, true),
            _ => (FieldKind::Text, value, true),
        };
        self.add_choice(get("name"), kind, value.unwrap_or(""), is_sent);
    }

    fn add_select(&mut self, page: &Page, at: usize) {
        let select = &page.elements[at];
        let has = |element: &Element, name| page.attribute(element, name).is_some();
        let (name, mut is_first) = (page.attribute(select, "name"), !has(select, "multiple"));
        for at in (at..select.end).filter(|&at| page.elements[at].tag == Tag::Option) {
            let option = &page.elements[at];
            let value = page.attribute(option, "value").unwrap_or_else(|| page.text_of(at));
            let is_sent = std::mem::take(&mut is_first) || has(option, "selected");
            if !has(option, "disabled") {
                self.add_choice(name, FieldKind::Select, value, is_sent);
            }
        }
    }

    fn add_choice(&mut self, name: Option<&str>, kind: FieldKind, value: &str, is_sent: bool) {
        let Some(name) = name.filter(|name| !name.is_empty()) else { return };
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

    pub fn has_choices(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.kind, FieldKind::Select | FieldKind::Radio))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Syntax;

    fn urls(html: &[u8], encoding: &'static Encoding) -> Vec<String> {
        let url = Url::parse("http://a.test/list?old=1").unwrap();
        let form = Page::parse_as(html, encoding, Syntax::Html, Some(&url))
            .unwrap()
            .forms()
            .next()
            .unwrap();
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
    fn a_form_between_the_rows_of_a_table_has_their_controls() {
        let html = b"<table><form action=/find><tr><td><input name=q value=x></form></table>";
        assert_eq!(urls(html, encoding_rs::UTF_8), ["/find?q=x"]);
    }

    #[test]
    fn a_query_is_in_the_encoding_of_its_page() {
        let html = b"<form><input name=city value='S\xe3o Paulo'></form>";
        assert_eq!(urls(html, encoding_rs::WINDOWS_1252), ["/list?city=S%E3o+Paulo"]);
    }
}
