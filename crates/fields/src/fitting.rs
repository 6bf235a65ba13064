//! Fits the ranker on labelled pages. `examples/fit_fields.rs` runs it.

use std::collections::BTreeMap;

use garimpo_base::signals::{Signal, Weights};
use garimpo_page::{Layout, Page};
use serde_json::Value;

use crate::candidate::letters;
use crate::candidates::price::DEFINING;
use crate::column::{Choice, Column, Datum, square_metres};
use crate::vote::Entry;
use crate::{Ballot, Fields, Parts, Ranker, Reading, Tally};

const STEPS: usize = 300;
/// The priors' precision, against a weight of 1 for each site.
const PULL: f64 = 0.7;
/// The columns that the labelled sets have enough of.
pub const FITTED: [Column; 9] = {
    use Column::*;
    [Price, Deal, Area, Bedrooms, Address, Reference, Sku, Brand, Availability]
};

pub struct Labelled {
    pub page: Page,
    pub set: String,
    pub site: String,
    /// By column, the accepted values; none for a column that the page lacks.
    pub labels: BTreeMap<String, Vec<Value>>,
    /// `Text` where the labels come from the declared data.
    pub parts: Parts,
}

/// The candidates for one column on one page. Leaving it empty scores 0.
struct Contest {
    /// Each one's score so far, its signals, and whether it is right.
    options: Vec<(f64, Vec<Signal>, bool)>,
    is_empty_right: bool,
    weight: f64,
}

impl Labelled {
    /// A page with its declared price as the label, if it shows that price too.
    pub fn by_declared_price(page: Page, set: &str, site: &str) -> Option<Self> {
        let read = |parts| Reading::by(&Ranker::default(), &page, &Layout::of(&page), parts);
        let (declared, whole) = (read(Parts::Declared).fields.price?, read(Parts::All));
        let best = whole.ranked.iter().find(|(column, _)| *column == Column::Price)?.1.first()?;
        let is_sound = whole.fields.price == Some(declared)
            && (best.has("shown too") || best.has("declared too"));
        let labels = BTreeMap::from([("price".to_owned(), vec![declared.into()])]);
        is_sound.then(|| Self {
            page,
            set: set.to_owned(),
            site: site.to_owned(),
            labels,
            parts: Parts::Text,
        })
    }

    fn is_right(&self, column: Column, choice: &Choice) -> bool {
        let mut labels = self.labels[column.name()].iter();
        match (&choice.datum, column) {
            (Datum::Number(area), Column::Area) => {
                let factor = choice
                    .unit
                    .as_ref()
                    .and_then(|unit| unit.parse().ok())
                    .map_or(1.0, square_metres);
                labels.filter_map(Value::as_f64).any(|label| {
                    [area * factor, *area].iter().any(|size| (size - label).abs() <= 0.01 * label)
                })
            }
            (Datum::Number(number), _) => labels.any(|label| label.as_f64() == Some(*number)),
            (Datum::Text(state), Column::Availability) => {
                let is_out = ["out_of_stock", "sold", "withdrawn"].contains(&&**state);
                labels.any(|label| (label == "out_of_stock") == is_out)
            }
            (Datum::Text(text), _) => labels.filter_map(Value::as_str).any(|label| {
                let (ours, theirs) = (letters(text), letters(label));
                let is_loose = matches!(column, Column::Title | Column::Address);
                ours == theirs
                    || is_loose
                        && (ours.contains(&theirs)
                            || theirs.contains(&ours) && 3 * ours.len() >= theirs.len())
            }),
            _ => self.is_empty_right(column),
        }
    }

    /// The labelled sets take no answer for "in stock".
    fn is_empty_right(&self, column: Column) -> bool {
        let labels = &self.labels[column.name()];
        labels.is_empty() || column == Column::Availability && labels[0] == "in_stock"
    }

    /// For a column that it has labels for: whether there is a true value, whether one was given, and whether that is right.
    pub fn judge(&self, column: Column, fields: &Fields) -> Option<[bool; 3]> {
        let (labels, choice) = (self.labels.get(column.name())?, fields.get(column));
        let is_filled = choice.is_some() || column == Column::Availability;
        let is_right =
            choice.map_or(self.is_empty_right(column), |choice| self.is_right(column, &choice));
        Some([!labels.is_empty(), is_filled, is_filled && is_right])
    }
}

/// Each page's reading, with its ballot and the tally of its site.
fn by_site<T>(
    ranker: &Ranker,
    pages: &[&Labelled],
    each: impl Fn(&Labelled, Reading, Ballot, &Tally, usize) -> T,
) -> Vec<T> {
    let mut all = Vec::new();
    for site in pages.chunk_by(|a, b| (&a.set, &a.site) == (&b.set, &b.site)) {
        let readings = Vec::from_iter(
            site.iter()
                .map(|own| Reading::by(ranker, &own.page, &Layout::of(&own.page), own.parts)),
        );
        let (ballots, mut tally) =
            (Vec::from_iter(readings.iter().map(Ballot::of)), Tally::default());
        ballots.iter().for_each(|ballot| tally.add(ballot));
        let read = site.iter().zip(readings).zip(ballots);
        all.extend(
            read.map(|((page, reading), ballot)| each(page, reading, ballot, &tally, site.len())),
        );
    }
    all
}

/// The fields of pages that are in order of set and site.
pub fn read(ranker: &Ranker, pages: &[&Labelled]) -> Vec<Fields> {
    by_site(ranker, pages, |_, Reading { mut fields, .. }, mut ballot, tally, _| {
        tally.elect_by(ranker, &mut fields, &mut ballot);
        fields
    })
}

/// First the weights of a lone page's signals, then those of the vote. Pages are in order of set and site.
pub fn fit(pages: &[&Labelled]) -> Ranker {
    let mut ranker =
        Ranker { sets: pages.iter().map(|page| page.set.clone()).collect(), ..Ranker::default() };
    ranker.sets.dedup();
    for is_vote in [false, true] {
        let contests = by_site(&ranker, pages, |page, reading, ballot, tally, site_size| {
            FITTED.map(|column| {
                page.labels.get(column.name())?;
                let options = if is_vote {
                    let entries = ballot.by_column().find(|entries| entries[0].column == column)?;
                    let is_right = |entry: &Entry| {
                        entry
                            .choice(&reading.fields)
                            .is_some_and(|choice| page.is_right(column, &choice))
                    };
                    Vec::from_iter(entries.iter().map(|entry| {
                        (
                            entry.score.into(),
                            tally.signals(entries, entry).to_vec(),
                            is_right(entry),
                        )
                    }))
                } else {
                    let (_, ranked) = reading.ranked.iter().find(|(own, _)| *own == column)?;
                    Vec::from_iter(ranked.iter().map(|each| {
                        (0.0, each.signals.clone(), page.is_right(column, &each.choice))
                    }))
                };
                // A page whose true value is no candidate says only that the others are wrong, and may be mislabelled.
                let is_empty_right = page.is_empty_right(column);
                let weight = (site_size as f64).powf(-0.7);
                (is_empty_right || options.iter().any(|option| option.2)).then_some(Contest {
                    options,
                    is_empty_right,
                    weight,
                })
            })
        });
        for (at, column) in FITTED.iter().enumerate() {
            let fitted =
                solve(&Vec::from_iter(contests.iter().filter_map(|page| page[at].as_ref())));
            ranker.weights.entry(column.name().to_owned()).or_default().0.extend(fitted.0);
        }
    }
    ranker
}

/// A softmax over each contest, pulled towards the priors and keeping their signs.
fn solve(contests: &[&Contest]) -> Weights {
    let signals = contests.iter().flat_map(|contest| &contest.options).flat_map(|option| &option.1);
    let priors = BTreeMap::from_iter(signals.map(|&(name, _, prior)| (name, prior)));
    let mut weights =
        Weights(priors.iter().map(|(name, prior)| (name.to_string(), *prior)).collect());
    let mut past = BTreeMap::<&str, f64>::new();
    for _ in 0..STEPS {
        let mut slopes = BTreeMap::from_iter(
            priors.iter().map(|(name, prior)| (*name, PULL * (weights.0[*name] - prior))),
        );
        for Contest { options, is_empty_right, weight } in contests {
            let odds = Vec::from_iter(
                options.iter().map(|(start, signals, _)| (start + weights.log_odds(signals)).exp()),
            );
            let right = options
                .iter()
                .zip(&odds)
                .filter(|(option, _)| option.2)
                .map(|(_, odds)| odds)
                .sum::<f64>()
                + f64::from(*is_empty_right);
            let all = odds.iter().sum::<f64>() + 1.0;
            for ((_, signals, is_right), odds) in options.iter().zip(&odds) {
                let error = odds / all - f64::from(*is_right) * odds / right;
                signals.iter().for_each(|(name, value, _)| {
                    *slopes.entry(name).or_default() += weight * error * value
                });
            }
        }
        for (name, slope) in slopes {
            let Some(weight) = weights.0.get_mut(name).filter(|_| !DEFINING.contains(&name)) else {
                continue;
            };
            // AdaGrad.
            let squares = past.entry(name).or_insert(1.0);
            *squares += slope * slope;
            let wanted = *weight - 0.3 * slope / squares.sqrt();
            *weight = if wanted * priors[name] < 0.0 { 0.0 } else { wanted };
        }
    }
    weights.0.values_mut().for_each(|weight| *weight = (*weight * 100.0).round() / 100.0);
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_learns_what_its_priors_have_wrong() {
        let options =
            vec![(0.0, vec![("likely", 1.0, 2.0)], false), (0.0, vec![("right", 1.0, 0.1)], true)];
        let weights = solve(&[&Contest { options, is_empty_right: false, weight: 50.0 }]).0;
        assert!(
            weights["right"] > weights["likely"] + 2.0 && weights["likely"] >= 0.0,
            "{weights:?}"
        );
    }
}
