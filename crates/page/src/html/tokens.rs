//! Takes the tokenizer's pieces straight into the tree's buffers, with no token allocated.

use html5gum::{Emitter, Error, State};

use super::tree::{Attribute, Token, Tree, name_hash};
use super::{Refusal, Syntax, Tag};

pub struct Tokens<'a> {
    tree: &'a mut Tree,
    name: Vec<u8>,
    last_start: Vec<u8>,
    is_end: bool,
    closes_itself: bool,
    first_attribute: usize,
    /// Not yet in the tree, since a piece may end inside a character.
    text: Vec<u8>,
    content: Content,
}

/// What becomes of text.
#[derive(PartialEq)]
enum Content {
    Shown,
    /// It is a script or a title, and is kept as the last attribute, with no name.
    Kept,
    Skipped,
}

impl<'a> Tokens<'a> {
    pub fn new(tree: &'a mut Tree) -> Self {
        let (name, last_start, text, is_end, closes_itself, first_attribute) = Default::default();
        let content = Content::Shown;
        Self { tree, name, last_start, is_end, closes_itself, first_attribute, text, content }
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            self.tree.add_text(&self.text);
            self.text.clear();
        }
    }

    fn begin_tag(&mut self, is_end: bool) {
        self.name.clear();
        (self.is_end, self.closes_itself) = (is_end, false);
        self.first_attribute = self.tree.attributes.len();
    }

    #[inline]
    fn extend_attribute(&mut self, bytes: &[u8], is_name: bool) {
        self.tree.markup.extend_from_slice(bytes);
        if let Some(last) = self.tree.attributes.last_mut() {
            last.end = self.tree.markup.len() as u32;
            last.value = if is_name { last.end } else { last.value };
        }
    }
}

impl Emitter for Tokens<'_> {
    type Token = Refusal;

    #[inline]
    fn pop_token(&mut self) -> Option<Refusal> {
        self.tree.is_full.then_some(Refusal::TooManyNodes)
    }

    #[inline]
    fn emit_string(&mut self, bytes: &[u8]) {
        match self.content {
            Content::Shown => self.text.extend_from_slice(bytes),
            Content::Kept => self.extend_attribute(bytes, false),
            Content::Skipped => {}
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush();
        self.content = Content::Shown;
        let (tag, name) = (Tag::of(&self.name), name_hash(&self.name));
        if self.is_end {
            self.tree.attributes.truncate(self.first_attribute);
            self.tree.end_tag(tag, name);
            return None;
        }
        let is_kept = matches!(tag, Tag::Script | Tag::Title);
        if is_kept {
            self.init_attribute();
        }
        let attributes = self.first_attribute as u32..self.tree.attributes.len() as u32;
        if !self.tree.start_tag(Token { tag, name, attributes }, self.closes_itself) {
            return None;
        }
        let state = match tag {
            Tag::Script => State::ScriptData,
            Tag::Title | Tag::Textarea => State::RcData,
            Tag::Style | Tag::Iframe | Tag::Noembed | Tag::Noframes | Tag::Xmp => State::RawText,
            Tag::Plaintext => State::PlainText,
            _ => return None,
        };
        if tag.hides_text() {
            self.content = if is_kept { Content::Kept } else { Content::Skipped };
        }
        self.last_start.clone_from(&self.name);
        Some(state)
    }

    #[inline]
    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    #[inline]
    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    #[inline]
    fn push_tag_name(&mut self, bytes: &[u8]) {
        self.name.extend_from_slice(bytes);
    }

    fn set_self_closing(&mut self) {
        self.closes_itself = true;
    }

    #[inline]
    fn init_attribute(&mut self) {
        let start = self.tree.markup.len() as u32;
        self.tree.attributes.push(Attribute { start, value: start, end: start });
    }

    #[inline]
    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.extend_attribute(bytes, true);
    }

    #[inline]
    fn push_attribute_value(&mut self, bytes: &[u8]) {
        self.extend_attribute(bytes, false);
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.name == self.last_start
    }

    /// Where this holds, CDATA sections are text.
    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.tree.syntax == Syntax::Xhtml || self.tree.is_in_foreign()
    }

    fn emit_current_comment(&mut self) {
        self.flush();
        self.tree.is_apart = true;
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn emit_current_doctype(&mut self) {
        self.tree.has_doctype = true;
    }

    fn emit_eof(&mut self) {
        self.flush();
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}
