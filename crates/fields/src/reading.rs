//! Reads one page: every column's candidates, ranked, and the fields that the best of them give.

use garimpo_page::{Layout, Page};

use crate::candidate::Candidate;
use crate::candidates::{self, Found};
use crate::cells::Cells;
use crate::column::{Choice, Column};
use crate::declared::Declared;
use crate::ranker::{BUNDLED, Ranker};
use crate::{Fields, Source, Transaction};

/// Which parts of a page give candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    All,
    Text,
    Declared,
}

pub struct Reading {
    pub fields: Fields,
    pub is_property: bool,
    /// The best first.
    pub(crate) ranked: Vec<(Column, Vec<Candidate>)>,
}

impl Reading {
    pub fn of(page: &Page, layout: &Layout, parts: Parts) -> Self {
        Self::by(&BUNDLED, page, layout, parts)
    }

    pub fn by(ranker: &Ranker, page: &Page, layout: &Layout, parts: Parts) -> Self {
        let cells = Cells::of(page, layout);
        let declared =
            if parts == Parts::Text { Declared::default() } else { Declared::of(&cells) };
        let is_property = declared.is_property() || candidates::is_property(&cells);
        let mut found = Found::new(&cells, &declared, is_property);
        let (mut fields, mut ranked) = (Fields::default(), Vec::new());
        for &column in Column::ALL {
            let mut all = found.candidates(column, &fields);
            all.retain(|candidate| parts != Parts::Declared || candidate.is_declared());
            ranker.rank(column, &mut all);
            let best = all.first().filter(|best| best.score >= 0.0);
            if let Some(best) = best {
                fields.put(column, Some(choice_of(best, &all)));
                found.note_winner(column, best, &mut fields);
            }
            ranked.push((column, all));
        }
        if fields.transaction == Some(Transaction::Sale) {
            fields.rent_period = None;
            fields.note("rent_period", None);
        }
        tracing::trace!(sources = ?fields.sources, "extracted fields");
        Self { fields, is_property, ranked }
    }
}

/// A candidate's value, completed by the others that have it: one may name the currency, and
/// another the period. It counts as declared if any of them is.
pub fn choice_of(candidate: &Candidate, all: &[Candidate]) -> Choice {
    let twins =
        || all.iter().map(|twin| &twin.choice).filter(|twin| twin.datum == candidate.choice.datum);
    let mut declared = twins().filter(|twin| twin.source != Source::Text);
    Choice {
        datum: candidate.choice.datum.clone(),
        unit: declared
            .clone()
            .chain([&candidate.choice])
            .chain(twins())
            .find_map(|twin| twin.unit.clone()),
        period: [&candidate.choice].into_iter().chain(twins()).find_map(|twin| twin.period),
        source: declared.next().map_or(candidate.choice.source, |twin| twin.source),
    }
}
