//! What the browser is told: the page to show, and how the review stands.

use std::sync::atomic::Ordering;

use garimpo_base::{Result, lock};
use garimpo_learn::features::observe_page;
use garimpo_learn::model::Classifier;
use garimpo_page::Page;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::actions::undoable;
use super::journal::{Action, Source};
use super::labels::Labels;
use super::pages::{Item, Origin};
use super::state::Review;

const REASONS: usize = 6;
const RECENT: usize = 5;
const ROWS: usize = 100;

/// Where the person is. The server keeps none of this, so a restart loses no place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub mode: Mode,
    pub filter: Filter,
    pub search: String,
    /// With none, the mode picks the page.
    pub page: Option<String>,
    /// A list goes on after this page.
    pub after: Option<String>,
    /// Drawn by the browser's tab, which undoes only its own answers.
    pub tab: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The questions of active learning.
    #[default]
    Label,
    /// The pages that the filter and the search leave.
    List,
    Audit,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Unlabelled,
    Called,
    Rejected,
    Entities,
    Others,
    Skipped,
    /// The label differs from the verdict.
    Corrected,
}

impl Review {
    pub(super) fn view(&self, place: Place) -> Result<Value> {
        self.read_titles(&place);
        let folder = lock(&self.folder);
        let labels = &folder.labels;
        let is_blind = place.mode == Mode::Audit;
        let index = match (place.mode, place.page.as_deref()) {
            (Mode::Audit, _) => self.audit_question(labels),
            (_, Some(key)) => Some(self.index_of(Some(key))?),
            (Mode::Label, None) => self.question(labels),
            (Mode::List, None) => {
                let after = place.after.as_deref().and_then(|key| self.pages.find(key));
                self.matches(&place, labels).find(|&index| Some(index) > after)
            }
        };
        let recent = Vec::from_iter(undoable(&folder, &place).map(|at| &labels.actions()[at]));
        let (can_undo, recent) = (!recent.is_empty(), recent.into_iter());
        let recent = recent.filter(|action| !is_blind || action.source == Source::Audit);
        let describe = |Action { source, answer, pages, .. }: &Action| {
            let page = pages.first().map(|record| &record.page);
            json!({ "source": source, "answer": answer, "page": page, "pages": pages.len() })
        };
        let audit = labels.sample().map(|sample| {
            let mut summary = labels.audit(sample).summary(&self.pages.fingerprint);
            summary["is_current"] = self.is_current(sample).into();
            summary
        });
        let mut view = json!({
            "source": self.settings.source.display().to_string(),
            "is_crawl": matches!(self.pages.origin, Origin::Crawl { .. }),
            "folder": self.folder().display().to_string(),
            "pages": self.page_count(),
            "has_verdicts": self.pages.verdicts().next().is_some(),
            "sample_size": self.settings.sample_size,
            "seed": self.settings.seed,
            "counts": labels.counts(),
            "can_undo": can_undo,
            "recent": Vec::from_iter(recent.take(RECENT).map(describe)),
            "audit": audit,
            "status": self.status(),
            "place": Place { page: index.map(|at| self.pages.items[at].key.clone()), ..place },
            "page": index.map(|index| match &self.pages.items[index] {
                Item { key, url, site, .. } if is_blind => {
                    json!({ "key": key, "url": url, "site": site })
                }
                _ => self.row(index, labels),
            }),
        });
        drop(folder);
        if let Some(index) = index {
            self.shown.store(index, Ordering::Relaxed);
            if let Ok(page) = self.pages.read(index) {
                view["page"]["title"] = page.title.as_str().into();
                if !is_blind {
                    self.add_opinions(&mut view["page"], &page);
                }
            }
        }
        Ok(view)
    }

    /// What the background is doing.
    pub(super) fn status(&self) -> Value {
        let advice = lock(&self.advice);
        let is_published = self.published.try_lock().is_ok_and(|at| *at == self.revision());
        json!({
            "read": advice.read,
            "is_learning": advice.revision != Some(self.revision()),
            "is_publishing": !is_published,
            "unreadable": advice.unreadable.len(),
            "first_unreadable": Vec::from_iter(advice.unreadable.values().take(ROWS)),
            "problem": *lock(&self.publishing_problem),
        })
    }

    /// The latest advice may be a few labels old, or still to come.
    fn question(&self, labels: &Labels) -> Option<usize> {
        let advice = lock(&self.advice);
        advice.questions.iter().chain(&self.spread).copied().find(|index| {
            !labels.is_answered(&self.pages.items[*index].key)
                && !advice.unreadable.contains_key(index)
        })
    }

    fn add_opinions(&self, card: &mut Value, page: &Page) {
        let learnt = lock(&self.advice).classifier.clone();
        let opinion = |model: &Classifier| {
            let seen = observe_page(page, model.features());
            let reasons = model.explain(&seen).take(REASONS).map(
                |reason| json!({"feature": reason.feature, "value": reason.value, "push": reason.push}),
            );
            json!({ "score": model.probability(&seen), "reasons": Vec::from_iter(reasons) })
        };
        card["learnt"] = json!(learnt.as_deref().map(opinion));
        card["model"] = json!(self.settings.model.as_ref().map(opinion));
    }

    pub(super) fn row(&self, index: usize, labels: &Labels) -> Value {
        let item = &self.pages.items[index];
        json!({
            "key": item.key,
            "url": item.url,
            "site": item.site,
            "title": item.title.get().map_or("", String::as_str),
            "verdict": self.verdict_on(item),
            "score": item.score.filter(|_| !self.settings.ignore_scores),
            "label": labels.of(&item.key),
            "is_skipped": labels.is_skipped(&item.key),
        })
    }

    pub(super) fn list(&self, place: &Place) -> Value {
        self.read_titles(place);
        let folder = lock(&self.folder);
        let found: Vec<_> = self.matches(place, &folder.labels).collect();
        let rows = found.iter().take(ROWS).map(|&index| self.row(index, &folder.labels));
        json!({ "found": found.len(), "rows": Vec::from_iter(rows) })
    }

    /// A search must not miss a page that the background has yet to read.
    fn read_titles(&self, place: &Place) {
        let items = self.pages.items.par_iter().enumerate();
        if !place.search.trim().is_empty() {
            items
                .filter(|(_, item)| item.title.get().is_none())
                .for_each(|(at, _)| _ = self.pages.read(at));
        }
    }

    fn matches(&self, place: &Place, labels: &Labels) -> impl Iterator<Item = usize> {
        let words = Vec::from_iter(place.search.split_whitespace().map(str::to_lowercase));
        let filter = place.filter;
        (0..self.page_count()).filter(move |&index| {
            let item = &self.pages.items[index];
            let label = labels.of(&item.key).map(|label| label.is_entity);
            let passes = match filter {
                Filter::All => true,
                Filter::Unlabelled => !labels.is_answered(&item.key),
                Filter::Called => item.verdict == Some(true),
                Filter::Rejected => item.verdict == Some(false),
                Filter::Entities => label == Some(true),
                Filter::Others => label == Some(false),
                Filter::Skipped => labels.is_skipped(&item.key),
                Filter::Corrected => label.zip(item.verdict).is_some_and(|(a, b)| a != b),
            };
            passes && (words.is_empty() || has_words(item, &words))
        })
    }
}

fn has_words(item: &Item, words: &[String]) -> bool {
    let url = item.url.as_ref().map_or("", |url| url.as_str());
    let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    let text = [&*item.key, &url, &item.site, item.title.get().map_or("", String::as_str)]
        .join(" ")
        .to_lowercase();
    words.iter().all(|word| text.contains(word))
}
