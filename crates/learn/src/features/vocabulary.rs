//! The columns that a training side gives, and how an observation fills them.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::observation::{Tally, key};
use super::{FeatureSet, FeatureSettings, Matrix, Observation, Task, View, number_names};

const MIN_OCCURRENCES: u32 = 5;
const MIN_SITES: u32 = 3;
/// With fewer sites than this, a term needs one site less, unless pages are few too: one class may
/// then be of one site, and only the other would gain terms.
const MANY_SITES: u32 = 30;
const FEW_PAGES: usize = 100;
/// The origin of measurements, as `url` is the origin of `url:casa`.
const SHAPE: &str = "shape";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Columns", into = "Columns")]
pub struct Vocabulary {
    columns: Columns,
    /// The column of each term's key.
    terms: FxHashMap<u64, u32>,
    /// (place in [`Observation::numbers`], column)
    numbers: Vec<(usize, u32)>,
    /// One for each origin, so that each has unit length in a `rich` row.
    views: Vec<View>,
}

/// What is stored. The names are sorted, so the columns of an origin stand together.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Columns {
    task: Task,
    settings: FeatureSettings,
    names: Vec<String>,
    /// What each column's value is multiplied by.
    scales: Vec<f32>,
    /// The training side's median of each measurement, for examples that lack it.
    medians: Vec<(String, f32)>,
}

/// How much of the training side has a term.
#[derive(Default)]
struct Spread {
    occurrences: u32,
    examples: u32,
    sites: u32,
    last_site: Option<usize>,
    /// An example to read the term's text from.
    first: usize,
}

impl Vocabulary {
    /// Fits on the training side: each observation with the number of its site.
    pub fn fit(task: Task, settings: &FeatureSettings, training: &[(&Observation, usize)]) -> Self {
        let mut columns = term_columns(settings, training);
        let mut medians = Vec::new();
        for (place, name) in number_names(task, settings.set).into_iter().enumerate() {
            let values = training.iter().map(|(seen, _)| seen.numbers()[place]);
            let mut known: Vec<_> = values.filter(|value| !value.is_nan()).collect();
            known.sort_unstable_by(f32::total_cmp);
            let Some(&largest) = known.last() else { continue };
            let to_unit = settings.set == FeatureSet::Rich && largest > 0.0;
            let scale = if to_unit { 1.0 / smooth(settings, largest) } else { 1.0 };
            columns.push((format!("{SHAPE}:{name}"), scale));
            medians.push((name.to_owned(), known[known.len() / 2]));
        }
        columns.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (names, scales) = columns.into_iter().unzip();
        Self::of(Columns { task, settings: *settings, names, scales, medians })
    }

    /// The same with only these columns.
    pub fn keep(&self, kept: &[usize]) -> Self {
        let mut kept = kept.to_vec();
        kept.sort_unstable();
        Self::of(Columns {
            names: kept.iter().map(|&column| self.columns.names[column].clone()).collect(),
            scales: kept.iter().map(|&column| self.columns.scales[column]).collect(),
            medians: self.columns.medians.clone(),
            ..self.columns
        })
    }

    fn of(columns: Columns) -> Self {
        columns.try_into().expect("fitted columns are consistent")
    }

    pub fn task(&self) -> Task {
        self.columns.task
    }

    pub fn settings(&self) -> &FeatureSettings {
        &self.columns.settings
    }

    /// Each column's name, as `origin:term`.
    pub fn names(&self) -> &[String] {
        &self.columns.names
    }

    /// The columns of each origin.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    pub fn row(&self, seen: &Observation) -> Vec<(u32, f32)> {
        let cell = |column: u32, value: f32| {
            (column, smooth(self.settings(), value) * self.columns.scales[column as usize])
        };
        let known = |(key, count)| Some(cell(*self.terms.get(&key)?, f32::from(count)));
        let mut row: Vec<_> = seen.counts().filter_map(known).collect();
        row.sort_unstable_by_key(|cell| cell.0);
        if self.settings().set == FeatureSet::Rich {
            let origin_of = |column| self.views.partition_point(|view| view.columns.end <= column);
            for cells in row.chunk_by_mut(|a, b| origin_of(a.0) == origin_of(b.0)) {
                let length = cells.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
                cells.iter_mut().for_each(|(_, value)| *value /= length);
            }
        }
        if let Some(&(_, first)) = self.numbers.first() {
            let at = row.partition_point(|cell| cell.0 < first);
            let cells = self.numbers.iter().map(|&(place, column)| {
                let value = seen.numbers()[place];
                cell(column, if value.is_nan() { self.median(column) } else { value })
            });
            row.splice(at..at, cells.filter(|cell| cell.1 != 0.0));
        }
        row
    }

    /// The row of an example with no terms, and the training side's median of every measurement.
    pub fn usual_row(&self) -> Vec<(u32, f32)> {
        let unknown = number_names(self.task(), self.settings().set).into_iter().map(|_| f32::NAN);
        self.row(&Tally::default().finish(unknown))
    }

    pub fn matrix(&self, observations: &[&Observation]) -> Matrix {
        let mut matrix = Matrix::new(self.names().len());
        // In batches, so that a large matrix is never held twice.
        for batch in observations.chunks(1024) {
            let rows: Vec<_> = batch.par_iter().map(|seen| self.row(seen)).collect();
            rows.iter().for_each(|row| matrix.push(row));
        }
        matrix
    }

    /// A column's count or measurement as it was observed, before any weighting.
    pub fn observed(&self, seen: &Observation, column: u32) -> Option<f32> {
        if let Some(&(place, _)) = self.numbers.iter().find(|number| number.1 == column) {
            return Some(seen.numbers()[place]).filter(|value| !value.is_nan());
        }
        let wanted = key(&self.names()[column as usize]);
        Some(seen.counts().find(|(key, _)| *key == wanted).map_or(0.0, |(_, count)| count.into()))
    }

    fn median(&self, column: u32) -> f32 {
        let name = &self.names()[column as usize][SHAPE.len() + 1..];
        self.columns.medians.iter().find(|median| median.0 == name).map_or(0.0, |median| median.1)
    }
}

fn smooth(settings: &FeatureSettings, count: f32) -> f32 {
    if settings.log_smoothing { count.ln_1p() } else { count }
}

fn origin(name: &str) -> &str {
    name.split_once(':').map_or(name, |(origin, _)| origin)
}

/// The terms that are frequent enough, each with its scale: for `rich`, its inverse document frequency.
fn term_columns(
    settings: &FeatureSettings,
    training: &[(&Observation, usize)],
) -> Vec<(String, f32)> {
    let mut by_site: Vec<_> = (0..training.len()).collect();
    by_site.sort_by_key(|&index| training[index].1);
    let mut spreads = FxHashMap::<u64, Spread>::default();
    for index in by_site {
        let (seen, site) = training[index];
        for (key, count) in seen.counts() {
            let spread = spreads.entry(key).or_insert(Spread { first: index, ..Spread::default() });
            spread.occurrences = spread.occurrences.saturating_add(count.into());
            spread.examples += 1;
            spread.sites += u32::from(spread.last_site.replace(site) != Some(site));
        }
    }
    let is_rich = settings.set == FeatureSet::Rich;
    let sites = training.iter().map(|(_, site)| site).collect::<FxHashSet<_>>().len() as u32;
    let needs_less = sites < MANY_SITES && training.len() > FEW_PAGES;
    let enough = (MIN_SITES - u32::from(needs_less)).min(sites.div_ceil(2));
    let usual = if is_rich { enough } else { MIN_OCCURRENCES };
    let least = settings.min_frequency.unwrap_or(usual);
    spreads.retain(|_, spread| least <= if is_rich { spread.sites } else { spread.occurrences });

    let sources: FxHashSet<_> = spreads.values().map(|spread| spread.first).collect();
    let terms = sources.into_iter().flat_map(|index| training[index].0.terms());
    let column = |(key, term): (u64, &str)| {
        let rarity = (1 + training.len()) as f32 / (1 + spreads.remove(&key)?.examples) as f32;
        Some((term.to_owned(), if is_rich { 1.0 + rarity.ln() } else { 1.0 }))
    };
    terms.filter_map(column).collect()
}

impl TryFrom<Columns> for Vocabulary {
    type Error = String;

    fn try_from(columns: Columns) -> Result<Self, String> {
        let names = &columns.names;
        if names.len() != columns.scales.len() || !names.is_sorted_by(|a, b| a < b) {
            return Err("its features are out of order".into());
        }
        let measured = number_names(columns.task, columns.settings.set);
        let (mut terms, mut numbers) = (FxHashMap::default(), Vec::new());
        for (column, name) in (0..).zip(names) {
            if let Some((SHAPE, number)) = name.split_once(':') {
                let place = measured.iter().position(|known| *known == number);
                numbers.push((place.ok_or(format!("the feature `{name}` is unknown"))?, column));
            } else {
                terms.insert(key(name), column);
            }
        }
        let mut end = 0;
        let views = names.chunk_by(|a, b| origin(a) == origin(b)).map(|names| {
            end += names.len() as u32;
            let (columns, origin) = (end - names.len() as u32..end, origin(&names[0]));
            View {
                columns,
                dense: origin == SHAPE,
                needs_many_labels: ["about", "tags"].contains(&origin),
            }
        });
        Ok(Self { views: views.collect(), columns, terms, numbers })
    }
}

impl From<Vocabulary> for Columns {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.columns
    }
}
