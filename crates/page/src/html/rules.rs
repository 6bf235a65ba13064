//! What each tag opens and closes.

use super::tree::{Open, Token, Tree};
use super::{Syntax, Tag};

impl Tree {
    /// Tells whether it left an HTML element open.
    pub fn start_tag(&mut self, token: Token, closes_itself: bool) -> bool {
        let tag = token.tag;
        let is_empty = closes_itself && self.syntax == Syntax::Xhtml;
        if self.elements.is_empty() {
            if tag.belongs_in_head() || self.templates_in_head > 0 {
                self.add_to_head(&token);
                self.templates_in_head += usize::from(tag == Tag::Template && !is_empty);
                return !is_empty;
            } else if !matches!(tag, Tag::Html | Tag::Head | Tag::Noscript | Tag::Frameset) {
                self.open_body();
            } else if tag != Tag::Html {
                return false;
            }
        }
        while tag.is_only_html() && self.is_in_foreign() {
            self.close_current();
        }
        if self.is_in_foreign() || matches!(tag, Tag::Svg | Tag::Math) {
            self.reopen_formatting();
            self.open(&token, true);
            if closes_itself {
                self.close_current();
            }
            return false;
        }
        if matches!(tag, Tag::Html | Tag::Body) {
            self.merge(token);
            return false;
        }
        if !self.make_way(tag) {
            return false;
        }
        let is_empty = is_empty || tag.is_void() || tag == Tag::Form && self.is_between_cells();
        self.open(&token, false);
        if is_empty {
            self.close_current();
        } else if tag.is_formatting() {
            self.note_formatting(token);
        }
        !is_empty
    }

    /// Closes what the tag ends, and opens what it implies. False if the tag is ignored here.
    fn make_way(&mut self, tag: Tag) -> bool {
        let is_opaque =
            |tag: Tag| tag.is_special() && !matches!(tag, Tag::Address | Tag::Div | Tag::P);
        match tag {
            Tag::Head | Tag::Frame | Tag::Frameset => return false,
            Tag::Form if std::mem::replace(&mut self.is_in_form, true) => return false,
            _ if tag.is_table_part() => return self.make_way_in_table(tag),
            Tag::Li => _ = self.close(|open| open.tag == Tag::Li, is_opaque),
            Tag::Dd | Tag::Dt => {
                self.close(|open| matches!(open.tag, Tag::Dd | Tag::Dt), is_opaque);
            }
            Tag::Table if self.is_between_cells() => _ = self.close_in_scope(Tag::Table),
            Tag::Table if self.has_doctype => _ = self.close_paragraph(),
            Tag::Button => _ = self.close_in_scope(Tag::Button),
            Tag::Select if self.close_in_scope(Tag::Select) => return false,
            Tag::Input => _ = self.close_in_scope(Tag::Select),
            Tag::Option | Tag::Optgroup => {
                for ended in [Tag::Option, tag] {
                    if self.current() == ended {
                        self.close_current();
                    }
                }
            }
            Tag::A => _ = self.end_formatting(tag),
            _ => {}
        }
        if tag.is_block() {
            self.close_paragraph();
            if tag.heading_level().and(self.current().heading_level()).is_some() {
                self.close_current();
            }
        } else if !(tag.belongs_in_head()
            || matches!(tag, Tag::Table | Tag::Textarea | Tag::Iframe))
        {
            self.reopen_formatting();
        }
        true
    }

    fn make_way_in_table(&mut self, tag: Tag) -> bool {
        let Some(table) = self.find(|open| open.tag == Tag::Table, |tag| tag == Tag::Template)
        else {
            return false;
        };
        let between: &[Tag] = match tag {
            Tag::Col => &[Tag::Colgroup],
            Tag::Tr => &[Tag::Tbody],
            Tag::Td | Tag::Th => &[Tag::Tbody, Tag::Tr],
            _ => &[],
        };
        for (depth, &needed) in (table + 1..).zip(between) {
            let fits = |tag: Tag| tag == needed || tag.is_table_section() && needed == Tag::Tbody;
            if !self.stack.get(depth).is_some_and(|open| fits(open.tag)) {
                self.close_from(depth);
                self.open(&Token::implied(needed), false);
            }
        }
        self.close_from(table + 1 + between.len());
        true
    }

    pub fn end_tag(&mut self, tag: Tag, name: u32) {
        if self.elements.is_empty() {
            self.templates_in_head -=
                usize::from(tag == Tag::Template && self.templates_in_head > 0);
            return;
        }
        let is_named = |open: &Open| open.name == name;
        let mut foreign = self.stack.iter().rev().take_while(|open| open.is_foreign);
        if let Some(steps) = foreign.position(is_named) {
            return self.close_from(self.stack.len() - 1 - steps);
        }
        let is_current = self.stack.last().is_some_and(is_named);
        if !is_current && self.flattened.pop_if(|last| *last == name).is_some() {
            return;
        }
        match tag {
            Tag::Body | Tag::Html => {}
            Tag::P if self.close_paragraph() => {}
            Tag::P | Tag::Br => self.start_empty(tag),
            Tag::Form => self.end_form(),
            Tag::Template => _ = self.close(is_named, |_| false),
            Tag::Li => {
                self.close(is_named, |tag| tag.bounds_scope() || matches!(tag, Tag::Ol | Tag::Ul));
            }
            _ if tag == Tag::Table || tag.is_table_part() => {
                self.close(is_named, |tag| matches!(tag, Tag::Table | Tag::Template));
            }
            _ if tag.heading_level().is_some() => {
                self.close(|open| open.tag.heading_level().is_some(), Tag::bounds_scope);
            }
            _ if tag.is_formatting() && self.end_formatting(tag) => {}
            _ if tag.is_special() && tag != Tag::Noscript => _ = self.close_in_scope(tag),
            _ => _ = self.close(is_named, Tag::is_special),
        }
    }

    fn start_empty(&mut self, tag: Tag) {
        if self.start_tag(Token::implied(tag), false) {
            self.close_current();
        }
    }

    /// It closes no block that is open in the form.
    fn end_form(&mut self) {
        let form = self.find(|open| open.tag == Tag::Form, Tag::bounds_scope);
        if let Some(depth) = form.filter(|_| self.is_in_form) {
            while matches!(self.current(), Tag::P | Tag::Li | Tag::Dd | Tag::Dt | Tag::Option) {
                self.close_current();
            }
            self.close_when_current(depth);
        }
        self.is_in_form = false;
    }

    pub fn close_when_current(&mut self, depth: usize) {
        self.stack[depth].is_closing = true;
        self.close_from(self.stack.len());
    }

    fn is_between_cells(&self) -> bool {
        self.find(|open| open.tag == Tag::Table, Tag::shields_formatting).is_some()
    }

    fn close_paragraph(&mut self) -> bool {
        self.paragraphs > 0
            && self.close(|open| open.tag == Tag::P, |tag| tag.bounds_scope() || tag == Tag::Button)
    }

    fn close_in_scope(&mut self, tag: Tag) -> bool {
        self.close(|open| open.tag == tag, Tag::bounds_scope)
    }

    fn close(&mut self, wanted: impl Fn(&Open) -> bool, stops: impl Fn(Tag) -> bool) -> bool {
        self.find(wanted, stops).map(|depth| self.close_from(depth)).is_some()
    }
}
