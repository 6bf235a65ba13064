//! The tree as it grows: elements in document order, and the stack of those that are open.

use std::ops::Range;

use garimpo_base::hash::StableHash;

use super::formatting::Active;
use super::{MAX_NODES, Syntax, Tag};
use crate::{Element, Page};

/// As in browsers, deeper elements become siblings.
const MAX_DEPTH: usize = 512;

/// Offsets in the markup: the name is `start..value`, and the value `value..end`.
#[derive(Debug, Clone, Copy)]
pub struct Attribute {
    pub start: u32,
    pub value: u32,
    pub end: u32,
}

/// A start tag.
#[derive(Clone)]
pub struct Token {
    pub tag: Tag,
    /// A hash, which tells unlisted tags apart.
    pub name: u32,
    pub attributes: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Open {
    pub at: usize,
    pub tag: Tag,
    pub name: u32,
    pub is_foreign: bool,
    /// Its end tag came early, so it closes with the element that is open in it.
    pub is_closing: bool,
}

pub struct Tree {
    pub syntax: Syntax,
    pub head: Vec<Element>,
    pub elements: Vec<Element>,
    pub attributes: Vec<Attribute>,
    pub markup: Vec<u8>,
    text: Vec<u8>,
    pub runs: Vec<(Range<usize>, usize)>,
    pub stack: Vec<Open>,
    pub formatting: Vec<Option<Active>>,
    /// The names of the elements that were closed for being too deep, whose end tags are to come.
    pub flattened: Vec<u32>,
    /// How many open elements hide their text.
    hidden: usize,
    pub paragraphs: usize,
    pub templates_in_head: usize,
    pub is_in_form: bool,
    /// How many more elements may be moved to mend misnested links.
    pub moves_left: usize,
    /// A tag, a comment or white space has come since the last word.
    pub is_apart: bool,
    starts_run: bool,
    pub has_doctype: bool,
    pub is_full: bool,
}

impl Tree {
    pub fn new(bytes: usize, syntax: Syntax) -> Self {
        let mut tree = Self {
            syntax,
            head: Vec::new(),
            elements: Vec::with_capacity((bytes / 80).min(1 << 14)),
            attributes: Vec::with_capacity((bytes / 40).min(1 << 15)),
            markup: Vec::with_capacity(bytes),
            text: Vec::with_capacity(bytes / 8),
            runs: Vec::with_capacity((bytes / 200).min(1 << 13)),
            stack: Vec::new(),
            formatting: Vec::new(),
            flattened: Vec::new(),
            hidden: 0,
            paragraphs: 0,
            templates_in_head: 0,
            is_in_form: false,
            moves_left: 8 * MAX_NODES,
            is_apart: false,
            starts_run: true,
            has_doctype: false,
            is_full: false,
        };
        tree.add_to_head(&Token::implied(Tag::Html));
        tree
    }

    pub fn finish(mut self) -> Page {
        self.open_body();
        self.close_from(0);
        let text = |bytes| String::from_utf8(bytes).expect("whole characters of valid text");
        let Self { head, elements, attributes, runs, .. } = self;
        let (markup, text) = (text(self.markup), text(self.text));
        Page { head, elements, attributes, runs, markup, text, ..Page::default() }
    }

    pub fn current(&self) -> Tag {
        self.stack.last().map_or(Tag::Head, |open| open.tag)
    }

    /// Whether tags are now SVG's or MathML's.
    pub fn is_in_foreign(&self) -> bool {
        let holds_html = |tag| matches!(tag, Tag::Foreignobject | Tag::Desc | Tag::Title);
        self.stack.last().is_some_and(|open| open.is_foreign && !holds_html(open.tag))
    }

    fn element(&mut self, token: &Token, is_foreign: bool) -> Element {
        self.is_full |= self.head.len() + self.elements.len() + self.runs.len() >= MAX_NODES;
        let own = &self.attributes[token.attributes.start as usize..token.attributes.end as usize];
        let bytes = |start: u32, end: u32| &self.markup[start as usize..end as usize];
        let class = own.iter().find(|each| bytes(each.start, each.value) == b"class");
        let class = class.map_or(0..0, |class| class.value..class.end);
        let classes = bytes(class.start, class.end).trim_ascii_start();
        let first = classes.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let digits = first.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        Element {
            tag: token.tag,
            name: token.name,
            kind: StableHash::default()
                .number(token.name.into())
                .bytes(&first[..first.len() - digits])
                .value(),
            is_foreign,
            class,
            attributes: token.attributes.clone(),
            parent: self.stack.last().map(|open| open.at),
            end: 0,
            text: self.text.len()..0,
        }
    }

    pub fn add_to_head(&mut self, token: &Token) {
        let element = self.element(token, false);
        self.head.push(Element { text: 0..0, ..element });
    }

    pub fn open_body(&mut self) {
        if self.elements.is_empty() {
            self.open(&Token::implied(Tag::Body), false);
        }
    }

    /// A late `html` or `body` tag adds its attributes to that element.
    pub fn merge(&mut self, token: Token) {
        let is_body = token.tag == Tag::Body;
        let old = if is_body { &self.elements[0] } else { &self.head[0] }.attributes.clone();
        let start = self.attributes.len() as u32;
        for range in [old, token.attributes.clone()] {
            // The limit keeps a page of such tags from growing quadratically.
            let kept = range.start as usize..range.end.min(range.start + 64) as usize;
            self.attributes.extend_from_within(kept);
        }
        self.is_full |= self.attributes.len() > 16 * MAX_NODES;
        let attributes = start..self.attributes.len() as u32;
        let merged = self.element(&Token { attributes, ..token }, false);
        let old = if is_body { &mut self.elements[0] } else { &mut self.head[0] };
        *old = Element { parent: None, text: 0..0, ..merged };
    }

    pub fn open(&mut self, token: &Token, is_foreign: bool) {
        if self.stack.len() >= MAX_DEPTH {
            self.flattened.push(self.stack[MAX_DEPTH - 1].name);
            let formatting = self.stack[MAX_DEPTH - 1].at;
            self.formatting.retain(|active| active.as_ref().is_none_or(|it| it.at != formatting));
            self.close_from(MAX_DEPTH - 1);
        }
        let (element, at) = (self.element(token, is_foreign), self.elements.len());
        self.elements.push(element);
        let (tag, name) = (token.tag, token.name);
        self.stack.push(Open { at, tag, name, is_foreign, is_closing: false });
        self.hidden += usize::from(tag.hides_text());
        self.paragraphs += usize::from(tag == Tag::P);
        if tag.shields_formatting() {
            self.formatting.push(None);
        }
        (self.is_apart, self.starts_run) = (true, true);
    }

    pub fn close_current(&mut self) {
        self.close_from(self.stack.len() - 1);
    }

    /// Closes the element at this depth of the stack, and all inside it.
    pub fn close_from(&mut self, depth: usize) {
        while self.stack.len() > depth || self.stack.last().is_some_and(|open| open.is_closing) {
            let Some(Open { at, tag, .. }) = self.stack.pop() else { break };
            (self.elements[at].end, self.elements[at].text.end) =
                (self.elements.len(), self.text.len());
            self.hidden -= usize::from(tag.hides_text());
            self.paragraphs -= usize::from(tag == Tag::P);
            if tag.shields_formatting() {
                while self.formatting.pop().flatten().is_some() {}
            }
            (self.is_apart, self.starts_run) = (true, true);
        }
        if self.stack.len() + 1 < MAX_DEPTH {
            self.flattened.clear();
        }
    }

    /// The depth of the innermost open element that is `wanted`, unless one that `stops` is inside it.
    pub fn find(
        &self,
        wanted: impl Fn(&Open) -> bool,
        stops: impl Fn(Tag) -> bool,
    ) -> Option<usize> {
        let is_reached = |open: &Open| !open.is_closing && (wanted(open) || stops(open.tag));
        self.stack.iter().rposition(is_reached).filter(|&depth| wanted(&self.stack[depth]))
    }

    pub fn add_text(&mut self, mut rest: &[u8]) {
        let is_blank = rest.iter().all(u8::is_ascii_whitespace);
        if self.elements.is_empty() && (is_blank || self.templates_in_head > 0) {
            return;
        }
        self.open_body();
        let current = self.current();
        if !(is_blank
            && (current == Tag::Table || current == Tag::Tr || current.is_table_section()))
        {
            self.reopen_formatting();
        }
        if is_blank || self.hidden > 0 {
            self.is_apart = true;
            return;
        }
        let start = self.text.len();
        while let Some(&first) = rest.first() {
            let gap = gap_at(rest);
            if gap > 0 {
                self.is_apart |= first != 0;
                rest = &rest[gap..];
                continue;
            }
            let words;
            (words, rest) = rest.split_at(tidy_length(rest));
            if std::mem::take(&mut self.is_apart) && !self.text.is_empty() {
                self.text.push(b' ');
            }
            self.text.extend_from_slice(words);
        }
        let (end, at) = (self.text.len(), self.stack[self.stack.len() - 1].at);
        match self.runs.last_mut() {
            _ if start == end => return,
            Some((run, _)) if !self.starts_run => run.end = end,
            _ => self.runs.push((start..end, at)),
        }
        self.starts_run = false;
    }
}

impl Token {
    pub fn implied(tag: Tag) -> Self {
        Self { tag, name: name_hash(tag.name().as_bytes()), attributes: 0..0 }
    }
}

#[inline]
pub fn name_hash(name: &[u8]) -> u32 {
    StableHash::default().bytes(name).value() as u32
}

static MAY_START_GAP: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte, 0..=0x20 | 0xc2 | 0xe1..=0xe3);
        byte += 1;
    }
    table
};

/// How much of a text that starts with no gap can be kept as it is: words with single spaces between.
#[inline]
fn tidy_length(text: &[u8]) -> usize {
    let is_plain = |at: usize| text.get(at).is_some_and(|&byte| !MAY_START_GAP[usize::from(byte)]);
    let mut length = 1;
    while is_plain(length) || text.get(length) == Some(&b' ') && is_plain(length + 1) {
        length += 1;
    }
    length
}

/// The length of the white space, or of the NUL, that this UTF-8 starts with.
#[inline]
fn gap_at(bytes: &[u8]) -> usize {
    match bytes {
        [b' ' | 0 | 9..=13, ..] => 1,
        [0xc2, 0x85 | 0xa0, ..] => 2,
        [0xe1, 0x9a, 0x80, ..]
        | [0xe2, 0x80, 0x80..=0x8a | 0xa8 | 0xa9 | 0xaf, ..]
        | [0xe2, 0x81, 0x9f, ..]
        | [0xe3, 0x80, 0x80, ..] => 3,
        _ => 0,
    }
}
