//! A value that a page offers for a column, with the named signals for and against it.

use garimpo_base::hash::StableHash;
use garimpo_base::signals::Signal;
use garimpo_page::Region;
use garimpo_page::text::plain;

use crate::cells::Cells;
use crate::column::{Choice, Datum};
use crate::{Source, Transaction};

/// With more words, a cell is a sentence and not a label or a value.
pub const PROSE_WORDS: usize = 8;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub choice: Choice,
    /// None if it is not in the page's text.
    pub cell: Option<usize>,
    /// The same for candidates in one place of one template.
    pub slot: u32,
    /// What the label or the period of a price says.
    pub deal: Option<Transaction>,
    /// Only those that are not zero.
    pub signals: Vec<Signal>,
    /// Log-odds against the column being empty, once it is ranked.
    pub score: f64,
}

impl Candidate {
    /// `origin` names the way in which it was found, and is its first signal.
    pub fn new(datum: impl Into<Datum>, source: Source, origin: &'static str, prior: f64) -> Self {
        let mut signals = Vec::with_capacity(8);
        signals.push((origin, 1.0, prior));
        Self {
            choice: Choice { datum: datum.into(), unit: None, period: None, source },
            cell: None,
            slot: StableHash::default().text(source.name()).text(origin).value() as u32,
            deal: None,
            signals,
            score: 0.0,
        }
    }

    /// One in cell `at`, with the signals of its place. `falloff` is the prior of its distance from the heading.
    pub fn shown(
        cells: &Cells,
        at: usize,
        datum: impl Into<Datum>,
        origin: &'static str,
        prior: f64,
        falloff: f64,
    ) -> Self {
        let (cell, candidate) = (&cells[at], Self::new(datum, Source::Text, origin, prior));
        let distance = (1.0 + cell.distance as f64 / 2.0).ln();
        Self { cell: Some(at), ..candidate }
            .within(cells, cell.element)
            .by("far from the heading", distance, falloff)
            .by(
                "above the heading",
                if at < cells.heading.start { distance } else { 0.0 },
                falloff / 3.0,
            )
            .when("hidden", cell.place.is_hidden, -1.5)
            .when("in a button or a choice", cell.place.is_control, -2.0)
            .when("struck out", cell.place.is_struck, -7.0)
            .when("beside the main content", cell.place.region != Region::Main, -6.0)
    }

    /// Makes the element's place in the template part of the slot.
    pub fn within(self, cells: &Cells, element: usize) -> Self {
        let path = cells.page.lineage(element).take(4).take_while(|&up| up > 0);
        let slot = path.fold(StableHash::default().number(self.slot.into()), |slot, up| {
            slot.number(cells.page.elements[up].kind)
        });
        Self { slot: slot.value() as u32, ..self }
    }

    /// Makes a label, or a key of the declared data, part of the slot.
    pub fn under(self, label: &str) -> Self {
        let words = label.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty());
        let slot = words.fold(StableHash::default().number(self.slot.into()), StableHash::text);
        Self { slot: slot.value() as u32, ..self }
    }

    pub fn in_unit(mut self, unit: Option<impl ToString>) -> Self {
        self.choice.unit = unit.map(|unit| unit.to_string());
        self
    }

    #[inline]
    pub fn when(self, name: &'static str, holds: bool, prior: f64) -> Self {
        self.by(name, f64::from(holds), prior)
    }

    #[inline]
    pub fn by(mut self, name: &'static str, value: f64, prior: f64) -> Self {
        self.add(name, value, prior);
        self
    }

    #[inline]
    pub fn add(&mut self, name: &'static str, value: f64, prior: f64) {
        if value != 0.0 {
            self.signals.push((name, value, prior));
        }
    }

    pub fn has(&self, signal: &str) -> bool {
        self.signals.iter().any(|(name, ..)| *name == signal)
    }

    pub fn is_declared(&self) -> bool {
        self.choice.source != Source::Text
    }

    /// The same for two that differ only in spacing, case or punctuation.
    pub fn key(&self) -> u64 {
        let start = StableHash::default();
        match &self.choice.datum {
            Datum::Number(number) => start.number(number.to_bits()),
            Datum::Text(text) => start.text(&letters(&text[..text.floor_char_boundary(200)])),
            Datum::Position(north, east) => {
                start.number((north * 1e4) as i64 as u64).number((east * 1e4) as i64 as u64)
            }
            Datum::Withheld => start,
        }
        .value()
    }
}

/// Folded, with only letters and digits.
pub fn letters(text: &str) -> String {
    let mut folded = plain(text);
    folded.retain(char::is_alphanumeric);
    folded
}
