//! What a person's reading of random pages says of a detector: its precision and its recall.

use std::collections::BTreeMap;
use std::path::Path;

use garimpo_base::{Error, Result, files, hex};
use garimpo_crawl::{Crawl, Step};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Document, Estimate, Table};

/// Where `review` keeps its files, inside a crawl or beside a corpus.
pub const FOLDER: &str = "review";
pub const FILE: &str = "audit.json";
pub const VERSION: u32 = 1;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// The counts of an audit, as its file holds them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Audit {
    pub version: u32,
    pub seed: u64,
    /// The [`fingerprint`] of the pages that the samples were drawn from.
    pub drawn_from: String,
    pub called_entities: Tally,
    pub rejected: Tally,
}

/// The sample of the pages with one classification.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    pub pages: usize,
    pub drawn: usize,
    /// Answered with "entity" or "other".
    pub judged: usize,
    pub entities: usize,
    pub skipped: usize,
}

impl Tally {
    /// The share of entities, with Wilson's score interval.
    fn share(&self) -> Option<(f64, [f64; 2])> {
        let n = (self.judged > 0).then_some(self.judged as f64)?;
        let share = self.entities as f64 / n;
        let spread = Z * (share * (1.0 - share) / n + (Z / n / 2.0).powi(2)).sqrt();
        let end = |spread: f64| (share + Z * Z / n / 2.0 + spread) / (1.0 + Z * Z / n);
        // Rounding must not leave an end on the wrong side of a share of 0 or 1.
        Some((share, [end(-spread).clamp(0.0, share), end(spread).clamp(share, 1.0)]))
    }

    /// How many of all its pages are entities.
    fn scaled(&self) -> Option<(f64, [f64; 2])> {
        let pages = self.pages as f64;
        match self.pages {
            0 => Some((0.0, [0.0; 2])),
            _ if self.judged == self.pages => {
                Some((self.entities as f64, [self.entities as f64; 2]))
            }
            _ => self.share().map(|(share, ends)| (share * pages, ends.map(|end| end * pages))),
        }
    }

    fn left(&self) -> usize {
        self.drawn.saturating_sub(self.judged + self.skipped)
    }
}

impl Audit {
    /// Drawn pages that have no answer yet.
    pub fn left(&self) -> usize {
        self.called_entities.left() + self.rejected.left()
    }

    pub fn precision(&self) -> Option<Estimate> {
        self.called_entities.share().map(|(value, ends)| Estimate { value, interval: Some(ends) })
    }

    /// Among the fetched pages. Its range sets the worse end of each sample against the other's.
    pub fn recall(&self) -> Option<Estimate> {
        let (found, [least_found, most_found]) = self.called_entities.scaled()?;
        let (missed, [least_missed, most_missed]) = self.rejected.scaled()?;
        let recall = |found: f64, missed| if found > 0.0 { found / (found + missed) } else { 0.0 };
        (found + missed > 0.0).then(|| Estimate {
            value: recall(found, missed),
            interval: Some([recall(least_found, most_missed), recall(most_found, least_missed)]),
        })
    }

    /// The counts and the figures. `now` is the fingerprint of the pages as they stand.
    pub fn summary(&self, now: &str) -> Value {
        let mut summary = json!(self);
        for (name, figure) in [("precision", self.precision()), ("recall", self.recall())] {
            summary[name] = json!(figure.map(|figure| figure.value));
            summary[format!("{name}_interval")] = json!(figure.and_then(|figure| figure.interval));
        }
        summary["left"] = self.left().into();
        summary["finished"] = (self.left() == 0).into();
        summary["outdated"] = (self.drawn_from != now).into();
        summary
    }

    fn read(path: &Path) -> Result<Self> {
        let refuse = |problem| Error::in_file(path, problem);
        let audit: Self =
            serde_json::from_slice(&files::read(path, 1 << 20)?).map_err(|error| {
                refuse(format!("is damaged ({error}); `toolkit review` writes it again"))
            })?;
        match audit.version {
            VERSION => Ok(audit),
            other => {
                Err(refuse(format!("is in format {other}, not {VERSION}; upgrade the toolkit")))
            }
        }
    }
}

/// The pages of a crawl's own run, each URL once and with its site, in order of URL.
pub fn pages_of(crawl: &Crawl) -> Result<Vec<(&str, Step)>> {
    let mut pages = BTreeMap::new();
    for summary in crawl.summaries.iter().filter_map(|runs| runs.first()) {
        let steps = crawl.store.page_steps(&summary.run, &summary.site)?.into_iter();
        let read = steps.filter(|step| step.probability.is_some());
        pages.extend(read.map(|step| (step.request.url.clone(), (&*summary.site, step))));
    }
    Ok(pages.into_values().collect())
}

/// Changes when a page comes or goes, or when the detector's classification of one does.
pub fn fingerprint<'a>(classifications: impl Iterator<Item = (&'a str, bool)>) -> String {
    let mut digest = Sha256::new();
    for (page, is_entity) in classifications {
        digest.update(page);
        digest.update([0, u8::from(is_entity)]);
    }
    hex(&digest.finalize()[..16])
}

/// A crawl's audit, for its report.
#[derive(Default)]
pub struct Section {
    /// With the crawl's fingerprint.
    audit: Option<(Audit, String)>,
    /// A bad file of counts is no reason to withhold the rest of the report.
    problem: Option<Error>,
}

impl Section {
    pub fn of(crawl: &Crawl) -> Result<Self> {
        let path = crawl.store.folder().join(FOLDER).join(FILE);
        Ok(match path.exists().then(|| Audit::read(&path)) {
            None => Self::default(),
            Some(Err(problem)) => Self { audit: None, problem: Some(problem) },
            Some(Ok(audit)) => {
                let pages = pages_of(crawl)?;
                let classifications =
                    pages.iter().map(|(_, p)| (p.request.url.as_str(), p.detected.is_some()));
                Self { audit: Some((audit, fingerprint(classifications))), problem: None }
            }
        })
    }

    /// For `summary.json`; null if there has been no audit.
    pub fn summary(&self) -> Value {
        json!(self.audit.as_ref().map(|(audit, now)| audit.summary(now)))
    }

    pub fn add_to(&self, document: &mut Document) {
        if self.problem.is_some() {
            document.heading("Audit").warning(format!(
                "`{FOLDER}/{FILE}` cannot be read; `toolkit review` writes it again."
            ));
        }
        let Some((audit, now)) = &self.audit else { return };
        document.heading("Audit");
        if audit.drawn_from != *now {
            document.warning(
                "The crawl has changed since this sample was drawn, so these figures are of the \
                 crawl as it was. Draw a new sample in `toolkit review`.",
            );
        }
        let drawn = audit.called_entities.drawn + audit.rejected.drawn;
        let so_far = if audit.left() > 0 { "so far, " } else { "" };
        if audit.left() > 0 {
            document.warning(format!(
                "This audit is unfinished: {} of its {drawn} pages have an answer, so its figures \
                 may still change. Go on with it in `toolkit review`.",
                drawn - audit.left()
            ));
        }
        let figures = [
            (audit.precision(), "precision; 95% interval"),
            (audit.recall(), "recall among the fetched pages; range"),
        ];
        let highlight = |(figure, what): (Option<Estimate>, &str)| {
            let (value, [low, high]) = (figure?.value, figure?.interval?);
            Some((format!("{value:.3}"), format!("{so_far}{what} {low:.3} to {high:.3}")))
        };
        document.highlights(&Vec::from_iter(figures.into_iter().filter_map(highlight)));
        let tallies = [audit.called_entities, audit.rejected];
        let table = Table::new()
            .text("the detector's verdict", ["entity", "rejected"])
            .counts("pages", tallies.map(|tally| tally.pages))
            .counts("drawn", tallies.map(|tally| tally.drawn))
            .counts("judged", tallies.map(|tally| tally.judged))
            .counts("judged entities", tallies.map(|tally| tally.entities))
            .counts("skipped", tallies.map(|tally| tally.skipped))
            .counts("left", tallies.map(|tally| tally.left()));
        document.table("audit", &table).paragraph(format!(
            "The pages were drawn at random (seed {}) and judged with scores and classifications hidden. \
             The figures are the detector's own, before any correction by labels. Skipped pages \
             are left out, and recall cannot see entities that were never fetched.",
            audit.seed
        ));
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    fn audit(sides: [(usize, usize, usize); 2]) -> Audit {
        let [called_entities, rejected] = sides.map(|(pages, judged, entities)| Tally {
            pages,
            drawn: judged,
            judged,
            entities,
            skipped: 0,
        });
        Audit { version: VERSION, seed: 0, drawn_from: String::new(), called_entities, rejected }
    }

    #[test]
    fn figures_match_a_worked_example() {
        let audit = audit([(1_000, 100, 90), (2_000, 100, 5)]);
        let [low, high] = audit.precision().unwrap().interval.unwrap();
        assert!((low - 0.8256).abs() < 1e-4 && (high - 0.9448).abs() < 1e-4, "{low} {high}");
        assert!((audit.recall().unwrap().value - 0.9).abs() < 1e-12);
    }

    #[test]
    fn too_few_answers_give_no_figure() {
        assert_eq!(audit([(10, 0, 0), (10, 5, 1)]).precision(), None);
        assert_eq!(audit([(10, 5, 5), (10, 0, 0)]).recall(), None);
        assert_eq!(audit([(10, 5, 0), (10, 5, 0)]).recall(), None);
        assert_eq!(audit([(0, 0, 0), (10, 5, 1)]).recall().unwrap().value, 0.0);
    }

    #[test]
    fn the_range_of_recall_holds_the_truth_19_times_in_20() {
        let mut rng = garimpo_base::seed::rng(1, "audits");
        for (precision, missed) in [(0.95, 0.01), (0.7, 0.1), (0.3, 0.4)] {
            let truth = precision * 500.0 / (precision * 500.0 + missed * 4_000.0);
            let holds = |_: &usize| {
                let mut draw = |share| (0..100).filter(|_| rng.gen_bool(share)).count();
                let audit = audit([(500, 100, draw(precision)), (4_000, 100, draw(missed))]);
                let [low, high] = audit.recall().unwrap().interval.unwrap();
                (low..=high).contains(&truth)
            };
            assert!((0..1_000).filter(holds).count() >= 930, "{precision} {missed}");
        }
    }
}
