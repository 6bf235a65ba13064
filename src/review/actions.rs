//! What the person can do. Each action is on the disk when it returns.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use garimpo_base::{Error, Result, lock};
use garimpo_learn::features::observe_page;
use serde::Deserialize;
use serde_json::{Value, json};

use super::folder::Folder;
use super::journal::{Answer, Event, Source};
use super::labels::Labels;
use super::sample::Sample;
use super::state::Review;
use super::view::{Mode, Place};

/// Pages shown of a template, the one on the screen included.
const SAMPLES: usize = 6;
/// Of a larger template, the samples are chosen among this many pages.
const COMPARED: usize = 60;

#[derive(Deserialize)]
pub struct Labelling {
    #[serde(flatten)]
    place: Place,
    answer: Answer,
    /// For the whole template: how many pages it had when its samples were shown.
    template: Option<usize>,
}

/// The places of the actions that this tab may undo, the latest first.
pub fn undoable(folder: &Folder, Place { tab, .. }: &Place) -> impl Iterator<Item = usize> {
    let actions = folder.labels.actions();
    let is_own =
        move |at: &usize| tab.is_none() || actions[*at].tab == *tab || *at < folder.inherited;
    (0..actions.len()).rev().filter(is_own)
}

impl Review {
    /// Each action gives the place to go on from.
    pub(super) fn label(&self, Labelling { place, answer, template }: Labelling) -> Result<Place> {
        let index = self.index_of(place.page.as_deref())?;
        let key = self.pages.items[index].key.clone();
        self.change(|folder| {
            let (source, indices) = match (place.mode, template) {
                (Mode::Audit, None) if self.audit_question(&folder.labels) == Some(index) => {
                    (Source::Audit, vec![index])
                }
                (Mode::Audit, _) => {
                    return Err(Error::input("the audit asks about another page now; reload"));
                }
                (_, None) => (Source::Seen, vec![index]),
                (_, Some(_)) if answer == Answer::Skip => {
                    return Err(Error::input("a template is labelled entity or other"));
                }
                (_, Some(shown)) => {
                    let mut members = self.members(index).unwrap_or_default();
                    members.truncate(shown);
                    members.retain(|&at| !folder.labels.was_seen(&self.pages.items[at].key));
                    members.sort_by_key(|&at| at != index);
                    (Source::Template, members)
                }
            };
            if indices.is_empty() {
                return Err(Error::input("this template has no page left to label"));
            }
            folder.label(&self.pages, &indices, source, answer, place.tab.clone())
        })?;
        Ok(Place { page: None, after: Some(key), ..place })
    }

    /// Goes back to the page that was answered, in the mode that it was answered in.
    pub(super) fn undo(&self, place: Place) -> Result<Place> {
        self.change(|folder| {
            let at = undoable(folder, &place).next();
            let at = at.ok_or_else(|| Error::input("there is nothing to undo"))?;
            let action = &folder.labels.actions()[at];
            let page = action.pages.first().map(|record| record.page.clone());
            let page = page.filter(|page| self.pages.find(page).is_some());
            let mode = match (action.source, place.mode) {
                (Source::Audit, _) => Mode::Audit,
                (_, Mode::Audit) => Mode::Label,
                (_, mode) => mode,
            };
            folder.add(&self.pages, Event::Retract { action: at })?;
            folder.inherited -= usize::from(at < folder.inherited);
            Ok(Place { mode, page, ..place })
        })
    }

    /// Draws the first sample, another for a changed crawl or seed, or else a larger one.
    pub(super) fn draw(&self, place: Place) -> Result<Place> {
        if self.pages.verdicts().next().is_none() {
            return Err(Error::input("there are no verdicts here to audit"));
        }
        let (seed, size) = (self.settings.seed, self.settings.sample_size);
        self.change(|folder| {
            let current = folder.labels.sample().filter(|sample| self.is_current(sample));
            let size = size.saturating_add(current.map_or(0, |sample| sample.size));
            let sample = Sample::draw(&self.pages, seed, size, current);
            folder.add(&self.pages, Event::Sample(sample))
        })?;
        Ok(Place { mode: Mode::Audit, tab: place.tab, ..Place::default() })
    }

    pub(super) fn change<T>(&self, work: impl FnOnce(&mut Folder) -> Result<T>) -> Result<T> {
        let mut folder = lock(&self.folder);
        let outcome = work(&mut folder);
        // Even a failure may have reached the journal.
        self.revision.fetch_add(1, Ordering::SeqCst);
        outcome
    }

    pub(super) fn is_current(&self, sample: &Sample) -> bool {
        sample.drawn_from == self.pages.fingerprint && sample.seed == self.settings.seed
    }

    pub(super) fn audit_question(&self, labels: &Labels) -> Option<usize> {
        let sample = labels.sample().filter(|sample| self.is_current(sample))?;
        self.pages.find(sample.next(|page| labels.audit_answer(page).is_some())?)
    }

    pub(super) fn index_of(&self, key: Option<&str>) -> Result<usize> {
        let index = key.and_then(|key| self.pages.find(key));
        index.ok_or_else(|| Error::input("no such page is under review; reload"))
    }

    /// None while the templates are not settled.
    fn members(&self, index: usize) -> Option<Vec<usize>> {
        let templates = lock(&self.templates);
        templates.is_settled.then(|| templates.members(index, &self.pages.items[index]))?
    }

    /// What labelling a page's template would do, with samples to judge by.
    pub(super) fn template(&self, key: Option<&str>) -> Result<Value> {
        let (index, items) = (self.index_of(key)?, &self.pages.items);
        if !lock(&self.templates).is_settled {
            return Ok(json!({ "waiting": true }));
        }
        self.read_pages(&[index], |_, _| ());
        let members = self.members(index);
        let members = members.ok_or_else(|| Error::input("an unreadable page has no template"))?;
        let of_site = (0..items.len()).filter(|&at| items[at].site == items[index].site);
        let mut unread: Vec<_> = {
            let templates = lock(&self.templates);
            of_site.filter(|&at| !templates.has(at)).collect()
        };
        {
            let advice = lock(&self.advice);
            unread.retain(|at| !advice.unreadable.contains_key(at));
        }
        let samples = self.samples(index, &members);
        let folder = lock(&self.folder);
        let seen = members.iter().map(|&at| &items[at].key).filter(|k| folder.labels.was_seen(k));
        let seen: Vec<_> = seen.map(|key| folder.labels.of(key).map(|l| l.is_entity)).collect();
        let seen_as = |label| seen.iter().filter(|seen| **seen == Some(label)).count();
        Ok(json!({
            "site": items[index].site,
            "pages": members.len(),
            "to_label": members.len() - seen.len(),
            "seen_entities": seen_as(true),
            "seen_others": seen_as(false),
            "unread": unread.len(),
            "samples": Vec::from_iter(samples.iter().map(|&at| self.row(at, &folder.labels))),
        }))
    }

    /// The page itself, then those most unlike it, for a mixed template must show as mixed: the
    /// lowest and the highest scores, other URL patterns, and the rest at even steps.
    fn samples(&self, index: usize, members: &[usize]) -> Vec<usize> {
        let items = &self.pages.items;
        let at_steps =
            |count: usize| members.iter().copied().step_by(members.len().div_ceil(count));
        let classifier = lock(&self.advice).classifier.clone();
        let mut scored = match classifier {
            Some(model) => self.read_pages(&Vec::from_iter(at_steps(COMPARED)), |_, page| {
                model.probability(&observe_page(page, model.features()))
            }),
            None => members.iter().filter_map(|&at| Some((at, items[at].score?))).collect(),
        };
        scored.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ends = scored.first().into_iter().chain(scored.last()).map(|(at, _)| *at);
        let mut patterns = BTreeSet::from([items[index].pattern()]);
        let odd = members.iter().copied().filter(|&at| patterns.insert(items[at].pattern()));
        let mut samples = Vec::new();
        let all = [index].into_iter().chain(ends).chain(odd.take(2)).chain(at_steps(SAMPLES));
        for at in all.chain(members.iter().copied().take(SAMPLES)) {
            if samples.len() < SAMPLES && !samples.contains(&at) {
                samples.push(at);
            }
        }
        samples
    }
}
