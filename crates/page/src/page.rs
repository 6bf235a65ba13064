//! The one model of a page, which features, links, verdicts and fields all read.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;
use garimpo_base::hash::StableHash;
use url::Url;

use crate::html::{self, Attribute};
use crate::text::{self, Quantity};
use crate::{Declared, Link, Refusal, Syntax, Tag, links};

/// The elements that speak to machines, which many readers look through.
const UNSEEN: [Tag; 4] = [Tag::Base, Tag::Meta, Tag::Script, Tag::Title];

/// What a reader sees of a page, and how it is built.
#[derive(Debug, Clone, Default)]
pub struct Page {
    pub url: Option<Url>,
    pub title: String,
    /// The body's text without scripts and styles; each run of white space or tags is one space.
    pub text: String,
    /// Every run of `text` in order, with the element that directly holds it.
    pub runs: Vec<(Range<usize>, usize)>,
    /// The body and all inside it, in document order.
    pub elements: Vec<Element>,
    /// The `html` element and those before the body, as a flat list.
    pub head: Vec<Element>,
    /// Links to HTTP(S) URLs in document order, repeats included.
    pub links: Vec<Link>,
    /// Links to the `#/routes` of an application, which are pages only in a browser.
    pub routes: Vec<Link>,
    pub declared: Declared,
    /// The elements with a tag of [`UNSEEN`], wherever they stand.
    pub(crate) unseen: Vec<Element>,
    /// What `<base>` says relative addresses start from.
    pub(crate) base: Option<Url>,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) attributes: Vec<Attribute>,
    /// The names and values of the attributes, and the code of the scripts.
    pub(crate) markup: String,
    pub(crate) json_ld: OnceLock<Vec<Arc<[serde_json::Value]>>>,
    pub(crate) words: OnceLock<Words>,
    pub(crate) quantities: OnceLock<Vec<Quantity>>,
}

#[derive(Debug, Clone)]
pub struct Element {
    pub tag: Tag,
    /// A hash of its tag as written.
    pub name: u32,
    /// A stable hash that is the same for elements that one line of a template made.
    pub kind: u64,
    /// Index in [`Page::elements`]; the body has none.
    pub parent: Option<usize>,
    /// Index just past this element's last descendant.
    pub end: usize,
    /// Its part of [`Page::text`].
    pub text: Range<usize>,
    /// It is SVG or MathML.
    pub(crate) is_foreign: bool,
    pub(crate) class: Range<u32>,
    pub(crate) attributes: Range<u32>,
}

/// A [token](text::tokens) of a page's text.
#[derive(Debug, Clone, Copy)]
pub struct Word {
    /// Its [`StableHash`].
    pub hash: u64,
    start: u32,
    end: u32,
}

/// All the words, and where each run's start among them.
type Words = (Vec<Word>, Vec<u32>);

/// A run of text.
pub struct Run<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    pub element: usize,
}

impl Page {
    /// Reads a saved page, whose encoding and syntax are told from its bytes.
    pub fn parse(bytes: &[u8], url: Option<&Url>) -> Result<Self, Refusal> {
        let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
        let syntax = if start.starts_with(b"<?xml ") { Syntax::Xhtml } else { Syntax::Html };
        Self::parse_as(bytes, text::guess_encoding(bytes), syntax, url)
    }

    pub fn parse_as(
        bytes: &[u8],
        encoding: &'static Encoding,
        syntax: Syntax,
        url: Option<&Url>,
    ) -> Result<Self, Refusal> {
        let mut page = Self { url: url.cloned(), ..html::parse(bytes, encoding, syntax)? };
        let elements = page.everywhere().map(|(_, element)| element);
        page.unseen = elements.filter(|element| UNSEEN.contains(&element.tag)).cloned().collect();
        let titles = page.tagged(Tag::Title).map(|title| page.code(title));
        let mut titles = titles.map(|title| Vec::from_iter(title.split_whitespace()).join(" "));
        let title = titles.find(|title| !title.is_empty());
        drop(titles);
        (page.title, page.base) = (title.unwrap_or_default(), links::base(&page));
        page.declared = Declared::of(&page);
        (page.links, page.routes) = links::all(&page);
        Ok(page)
    }

    pub fn text_of(&self, element: usize) -> &str {
        self.text[self.elements[element].text.clone()].trim_ascii_start()
    }

    /// The element that directly holds this byte of the text.
    pub fn element_at(&self, offset: usize) -> usize {
        let run = self.runs.partition_point(|(text, _)| text.end <= offset);
        self.runs.get(run).map_or(0, |run| run.1)
    }

    /// The runs, each with its words.
    pub fn worded_runs(&self) -> impl Iterator<Item = Run<'_>> + Clone {
        let (words, starts) = self.words.get_or_init(|| {
            let (mut words, mut starts) = (Vec::with_capacity(self.text.len() / 5), vec![0]);
            for (run, _) in &self.runs {
                words.extend(text::tokens(&self.text[run.clone()]).map(|token| {
                    let start = (token.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
                    let hash = StableHash::default().text(token).value();
                    Word { hash, start, end: start + token.len() as u32 }
                }));
                starts.push(words.len() as u32);
            }
            (words, starts)
        });
        self.runs.iter().zip(starts.windows(2)).map(|((text, element), bounds)| Run {
            text: &self.text[text.clone()],
            words: &words[bounds[0] as usize..bounds[1] as usize],
            element: *element,
        })
    }

    #[inline]
    pub fn spelling(&self, word: &Word) -> &str {
        &self.text[word.start as usize..word.end as usize]
    }

    /// The sums of money and the areas in the text, in order.
    pub fn quantities(&self) -> &[Quantity] {
        self.quantities.get_or_init(|| text::quantities(&self.text).collect())
    }

    /// Those that start in this part of the text.
    pub fn quantities_in(&self, text: &Range<usize>) -> &[Quantity] {
        let before = |end| self.quantities().partition_point(|found| found.amount.start < end);
        &self.quantities()[before(text.start)..before(text.end)]
    }

    /// The element's parent, then its grandparent, up to the body.
    pub fn ancestors(&self, element: usize) -> impl Iterator<Item = usize> {
        self.lineage(element).skip(1)
    }

    /// The element, then its ancestors.
    pub fn lineage(&self, element: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(element), |&up| self.elements[up].parent)
    }

    pub fn children(&self, element: usize) -> impl Iterator<Item = usize> {
        let end = self.elements[element].end;
        let inside = move |child: usize| (child < end).then_some(child);
        std::iter::successors(inside(element + 1), move |&child| inside(self.elements[child].end))
    }

    /// Whether `inner` is `outer` or is inside it.
    #[inline]
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.elements[outer].end).contains(&inner)
    }

    /// The HTML elements of the head, then those of the body with their indices.
    pub fn everywhere(&self) -> impl Iterator<Item = (Option<usize>, &Element)> {
        let body = self.elements.iter().enumerate().map(|(at, element)| (Some(at), element));
        let all = self.head.iter().map(|element| (None, element)).chain(body);
        all.filter(|(_, element)| !element.is_foreign)
    }

    /// Every `base`, `meta`, `script` or `title`.
    pub fn tagged(&self, tag: Tag) -> impl Iterator<Item = &Element> {
        debug_assert!(UNSEEN.contains(&tag));
        self.unseen.iter().filter(move |element| element.tag == tag)
    }

    /// Names are in lower case.
    #[inline]
    pub fn attributes(&self, element: &Element) -> impl Iterator<Item = (&str, &str)> {
        let text = |start: u32, end: u32| &self.markup[start as usize..end as usize];
        let own = self.own_attributes(element).iter();
        own.map(move |each| (text(each.start, each.value), text(each.value, each.end)))
    }

    #[inline]
    pub fn attribute(&self, element: &Element, name: &str) -> Option<&str> {
        let found = self.own_attributes(element).iter().find(|each| {
            self.markup.as_bytes()[each.start as usize..each.value as usize] == *name.as_bytes()
        })?;
        Some(&self.markup[found.value as usize..found.end as usize])
    }

    #[inline]
    fn own_attributes(&self, element: &Element) -> &[Attribute] {
        &self.attributes[element.attributes.start as usize..element.attributes.end as usize]
    }

    /// Whether an attribute that lists words, as `rel` does, has this one.
    pub fn lists(&self, element: &Element, attribute: &str, word: &str) -> bool {
        let mut words = self.attribute(element, attribute).unwrap_or("").split_ascii_whitespace();
        words.any(|each| each.eq_ignore_ascii_case(word))
    }

    /// The `class` attribute as written.
    #[inline]
    pub fn class(&self, element: usize) -> &str {
        let class = &self.elements[element].class;
        &self.markup[class.start as usize..class.end as usize]
    }

    /// What a `script` or the `title` holds.
    pub fn code(&self, element: &Element) -> &str {
        self.attribute(element, "").unwrap_or("")
    }
}
