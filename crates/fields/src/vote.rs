//! The pages of a site vote on which place in their template holds each column.

use garimpo_base::signals::{Signal, flag};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::candidate::Candidate;
use crate::column::{Choice, Column, Datum};
use crate::ranker::{BUNDLED, Ranker};
use crate::reading::{Reading, choice_of};
use crate::{Fields, Source};

/// Of one column.
const MAX_ENTRIES: usize = 3;
/// No vote saves a candidate that scores less.
const LEAST_SCORE: f64 = -2.5;
/// With fewer pages, a template has no usual slot and no constant.
const QUORUM: u32 = 5;

/// What a page's own reading left open: each column's best candidates.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Ballot(pub(crate) Box<[Entry]>);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct Entry {
    pub column: Column,
    slot: u32,
    /// A hash of its value.
    key: u32,
    pub score: f32,
    /// None while its value is the one in the fields.
    choice: Option<Box<Choice>>,
}

type Stored = (Column, u32, u32, f32, Option<Box<Choice>>);

impl From<Stored> for Entry {
    fn from((column, slot, key, score, choice): Stored) -> Self {
        Self { column, slot, key, score, choice }
    }
}

impl From<Entry> for Stored {
    fn from(Entry { column, slot, key, score, choice }: Entry) -> Self {
        (column, slot, key, score, choice)
    }
}

impl Entry {
    pub fn is_of(&self, candidate: &Candidate) -> bool {
        (self.slot, self.key) == (candidate.slot, candidate.key() as u32)
    }

    pub fn choice(&self, fields: &Fields) -> Option<Choice> {
        self.choice.as_deref().cloned().or_else(|| fields.get(self.column))
    }
}

impl Ballot {
    pub fn of(reading: &Reading) -> Self {
        let mut entries = Vec::<Entry>::new();
        for (column, ranked) in reading.ranked.iter().filter(|(column, _)| column.is_voted_on()) {
            let (first, winner) = (entries.len(), ranked.first().filter(|best| best.score >= 0.0));
            for candidate in ranked.iter().take_while(|candidate| candidate.score >= LEAST_SCORE) {
                if entries.len() - first < MAX_ENTRIES
                    && entries[first..].iter().all(|entry| entry.slot != candidate.slot)
                {
                    let is_in_fields =
                        winner.is_some_and(|best| best.choice.datum == candidate.choice.datum);
                    entries.push(Entry {
                        column: *column,
                        slot: candidate.slot,
                        key: candidate.key() as u32,
                        score: (candidate.score * 100.0).floor() as f32 / 100.0,
                        choice: (!is_in_fields).then(|| choice_of(candidate, ranked).into()),
                    });
                }
            }
        }
        Self(entries.into())
    }

    /// Takes a column out of the vote, since an example has settled it.
    pub(crate) fn strike(&mut self, column: Column) {
        self.0 = std::mem::take(&mut self.0)
            .into_iter()
            .filter(|entry| entry.column != column)
            .collect();
    }

    pub(crate) fn by_column(&self) -> impl Iterator<Item = &[Entry]> {
        self.0.chunk_by(|a, b| a.column == b.column)
    }
}

#[derive(Clone, Copy, Default)]
struct Record {
    pages: u32,
    wins: u32,
    last_key: u32,
    /// How often its value was another than on the page before.
    changes: u32,
}

/// How each slot has done on a site's pages.
#[derive(Default)]
pub struct Tally {
    pages: u32,
    by_slot: FxHashMap<(u8, u32), Record>,
    /// By column: the most wins of any slot.
    most_wins: FxHashMap<u8, u32>,
}

fn has_won(entries: &[Entry], entry: &Entry) -> bool {
    entries[0].score >= 0.0 && entries[0].key == entry.key
}

impl Tally {
    pub fn add(&mut self, ballot: &Ballot) {
        self.pages += 1;
        for entries in ballot.by_column() {
            for entry in entries {
                let record = self.by_slot.entry((entry.column as u8, entry.slot)).or_default();
                record.changes += u32::from(record.pages > 0 && record.last_key != entry.key);
                (record.pages, record.last_key) = (record.pages + 1, entry.key);
                record.wins += u32::from(has_won(entries, entry));
                let most = self.most_wins.entry(entry.column as u8).or_default();
                *most = record.wins.max(*most);
            }
        }
    }

    /// What the other pages say of one of a page's entries for a column.
    pub(crate) fn signals(&self, entries: &[Entry], entry: &Entry) -> [Signal; 4] {
        let record = |entry: &Entry| {
            self.by_slot.get(&(entry.column as u8, entry.slot)).copied().unwrap_or_default()
        };
        let own = record(entry);
        let others = f64::from(own.pages.saturating_sub(1));
        let wins = f64::from(own.wins.saturating_sub(has_won(entries, entry).into()));
        let is_usual = |wins: u32| wins >= QUORUM && wins * 5 >= self.pages * 4;
        let lacks_usual =
            self.most_wins.get(&(entry.column as u8)).is_some_and(|most| is_usual(*most))
                && !entries.iter().any(|entry| is_usual(record(entry).wins));
        let is_constant = own.pages >= QUORUM && own.changes == 0;
        [
            (
                "its place wins on the template's other pages",
                (2.0 * wins - others) / (others + 3.0),
                2.0,
            ),
            ("the same on every page", flag(is_constant && entry.column.tells_apart()), -9.0),
            (
                "the same on every page, beside one that varies",
                flag(
                    is_constant
                        && entries.iter().any(|rival| {
                            record(rival).changes * 2 >= own.pages && rival.score > -1.0
                        }),
                ),
                -5.0,
            ),
            ("the page lacks the template's usual place", flag(lacks_usual), -1.5),
        ]
    }

    /// Puts the winners of the vote in the fields. It can be run again on its own result.
    pub fn elect(&self, fields: &mut Fields, ballot: &mut Ballot) {
        self.elect_by(&BUNDLED, fields, ballot);
    }

    pub(crate) fn elect_by(&self, ranker: &Ranker, fields: &mut Fields, ballot: &mut Ballot) {
        for entries in ballot.0.chunk_by_mut(|a, b| a.column == b.column) {
            let column = entries[0].column;
            let score = |entry: &Entry| {
                f64::from(entry.score)
                    + ranker.weights(column).log_odds(&self.signals(entries, entry))
            };
            let scored = entries.iter().enumerate().rev().map(|(at, entry)| (at, score(entry)));
            // Any title is better than none.
            let best = scored
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|(_, score)| *score >= 0.0 || column == Column::Title);
            let winner = best.map(|(at, _)| at);
            if winner.map_or(entries.iter().all(|entry| entry.choice.is_some()), |at| {
                entries[at].choice.is_none()
            }) {
                continue;
            }
            let withheld = || Choice {
                datum: Datum::Withheld,
                unit: None,
                period: None,
                source: Source::Text,
            };
            for entry in entries.iter_mut().filter(|entry| entry.choice.is_none()) {
                entry.choice = Some(fields.get(column).unwrap_or_else(withheld).into());
            }
            fields
                .put(column, winner.and_then(|at| entries[at].choice.take()).map(|choice| *choice));
            if fields.list_price <= fields.price || fields.price.is_none() {
                fields.put(Column::ListPrice, None);
            }
        }
    }
}
