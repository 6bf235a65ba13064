//! A place on a page, described in several ways, since any one of them may break.

use std::borrow::Cow;
use std::ops::Range;

use garimpo_base::hash::StableHash;
use garimpo_page::Tag;
use serde::{Deserialize, Serialize};

use crate::candidate::letters;
use crate::cells::Cells;

/// How many elements above a place describe it.
const DEPTH: usize = 8;
const MAX_BLOCK_BYTES: usize = 10_000;

/// One cell, or an element that has several or none.
pub struct Piece {
    pub element: usize,
    pub cells: Range<usize>,
}

impl Piece {
    pub fn all(cells: &Cells) -> Vec<Self> {
        let mut pieces = Vec::from_iter(
            cells
                .iter()
                .enumerate()
                .map(|(at, cell)| Self { element: cell.element, cells: at..at + 1 }),
        );
        for (at, element) in cells.page.elements.iter().enumerate().skip(1) {
            let before = |end: usize| cells.partition_point(|cell| cell.start < end);
            let inside = before(element.text.start)..before(element.text.end);
            if inside.len() > 1 && element.text.len() <= MAX_BLOCK_BYTES || element.tag == Tag::Img
            {
                pieces.push(Self { element: at, cells: inside });
            }
        }
        pieces
    }

    pub fn text<'a>(&self, cells: &'a Cells) -> Cow<'a, str> {
        match &cells[self.cells.clone()] {
            [one] => Cow::Borrowed(&one.written),
            several => Vec::from_iter(several.iter().map(|cell| &*cell.written)).join(" ").into(),
        }
    }
}

/// Numbers are stable hashes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// From the element upwards: each one's tag, its kind, and how many like siblings come before it.
    path: Vec<(u32, u32, u8)>,
    /// The nearest id, without digits.
    id: u32,
    /// The two texts before it, the nearer first, and the one after.
    neighbours: [u32; 3],
    /// The text before it is plainly its label.
    is_labelled: bool,
    /// How many cells of its element come before it.
    turn: u8,
    is_block: bool,
    is_heading: bool,
    is_struck: bool,
}

/// Describes the pieces of one page.
pub struct Surveyor<'a> {
    cells: &'a Cells<'a>,
    turns: Vec<u8>,
    texts: Vec<u32>,
}

fn hash_of(text: &str) -> u32 {
    let mut words = letters(&text[..text.floor_char_boundary(80)]);
    words.retain(|sign| !sign.is_ascii_digit());
    StableHash::default().text(&words).value() as u32
}

impl<'a> Surveyor<'a> {
    pub fn new(cells: &'a Cells<'a>) -> Self {
        let mut seen = rustc_hash::FxHashMap::<_, u8>::default();
        let turns = cells.page.elements.iter().map(|element| {
            let count = seen.entry((element.parent, element.kind)).or_default();
            std::mem::replace(count, count.saturating_add(1))
        });
        Self {
            cells,
            turns: turns.collect(),
            texts: cells.iter().map(|cell| hash_of(&cell.text)).collect(),
        }
    }

    pub fn spot(&self, piece: &Piece) -> Spot {
        let (cells, page) = (self.cells, self.cells.page);
        let lineage = || page.lineage(piece.element).take_while(|&up| up > 0).take(DEPTH);
        // Commas and bars between values say nothing.
        let mut earlier =
            (0..piece.cells.start).rev().filter(|&at| cells[at].words > 0 || cells[at].has_digit);
        let (label, text) = (earlier.next(), |at: Option<usize>| {
            at.and_then(|at| self.texts.get(at)).copied().unwrap_or(0)
        });
        let is_label = |at: usize| {
            let is_term = page
                .lineage(cells[at].element)
                .take(2)
                .any(|up| matches!(page.elements[up].tag, Tag::Th | Tag::Dt | Tag::Label));
            let is_bound = !piece.cells.is_empty()
                && cells.span(at, piece.cells.start)
                    <= cells[at].written.len() + piece.text(cells).len() + 30;
            (1..=4).contains(&cells[at].words)
                && (cells[at].text.ends_with(':')
                    || is_term
                    || is_bound && piece.text(cells).starts_with(':')
                    || cells.label(piece.cells.start.min(cells.len() - 1)) == cells[at].text
                        && page
                            .lineage(cells[at].element)
                            .take(2)
                            .any(|up| page.elements[up].tag == Tag::Td))
        };
        let own = cells[..piece.cells.start]
            .iter()
            .rev()
            .take(30)
            .filter(|cell| cell.element == piece.element);
        Spot {
            path: lineage()
                .map(|up| (page.elements[up].name, page.elements[up].kind as u32, self.turns[up]))
                .collect(),
            id: lineage()
                .take(4)
                .find_map(|up| page.attribute(&page.elements[up], "id"))
                .map_or(0, hash_of),
            neighbours: [text(label), text(earlier.next()), text(Some(piece.cells.end))],
            is_labelled: label.is_some_and(is_label),
            turn: own.count() as u8,
            is_block: piece.cells.len() > 1,
            is_heading: cells
                .layout
                .heading
                .is_some_and(|heading| page.holds(heading, piece.element)),
            is_struck: cells.layout[piece.element].is_struck,
        }
    }
}

impl Spot {
    /// Whether it is worth describing a piece to compare it with this.
    pub fn may_be(&self, piece: &Piece, surveyor: &Surveyor) -> bool {
        let (cells, element) = (surveyor.cells, &surveyor.cells.page.elements[piece.element]);
        let follows_label = || {
            (piece.cells.start.saturating_sub(2)..piece.cells.start)
                .any(|at| surveyor.texts[at] == self.neighbours[0])
        };
        self.path.first().is_none_or(|own| own.0 == element.name)
            || self.is_labelled && follows_label()
            || self.is_heading && cells.layout.heading == Some(piece.element)
    }

    pub fn is_labelled(&self) -> bool {
        self.is_labelled
    }

    pub fn is_heading(&self) -> bool {
        self.is_heading
    }

    /// From 0 to 1. Below a half, it is another place.
    pub fn likeness(&self, other: &Self) -> f64 {
        let steps = || self.path.iter().zip(&other.path);
        // A level more or less, as a link around a name, shifts one path against the other.
        let shared = |a: &[(u32, u32, u8)], b: &[(u32, u32, u8)]| {
            let alike = a
                .iter()
                .zip(b)
                .map(|(a, b)| if a.1 == b.1 { 1.0 } else { 0.4 * f64::from(a.0 == b.0) });
            alike.zip(0..).map(|(alike, level)| alike * 0.75_f64.powi(level)).sum::<f64>()
        };
        let shifted = [
            shared(self.path.get(1..).unwrap_or_default(), &other.path),
            shared(&self.path, other.path.get(1..).unwrap_or_default()),
        ];
        let whole = shared(&self.path, &self.path).max(1e-9);
        let kinds = if self.path.is_empty() {
            1.0
        } else {
            shared(&self.path, &other.path).max(0.7 * shifted[0].max(shifted[1])) / whole
        };
        let turns = steps().filter(|(a, b)| a == b).count() as f64 / self.path.len().max(1) as f64;
        let is_same = |at: usize| f64::from(self.neighbours[at] == other.neighbours[at]);
        let signs = [
            (kinds, 4.0),
            (turns * turns, 1.5),
            (f64::from(self.id == other.id), if self.id == 0 { 0.3 } else { 1.5 }),
            (is_same(0), if self.is_labelled { 9.5 } else { 1.2 }),
            (is_same(1), 0.3),
            (is_same(2), 0.6),
            (f64::from(self.turn == other.turn), 0.5),
            (f64::from(self.is_block == other.is_block), 0.3),
            (
                f64::from(self.is_heading == other.is_heading),
                if self.is_heading { 2.0 } else { 0.2 },
            ),
        ];
        let (held, all) = signs
            .iter()
            .fold((0.0, 0.0), |(held, all), (share, weight)| (held + share * weight, all + weight));
        held / all * f64::from(self.is_struck == other.is_struck)
    }
}
