//! What the journal's events come to.

use garimpo_report::audit::Audit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::journal::{Action, Answer, Event, Record, Source, Teaching};
use super::sample::Sample;

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Label {
    pub is_entity: bool,
    pub source: Source,
    /// The action that gave it, and the page's place there.
    #[serde(skip)]
    origin: (usize, usize),
}

#[derive(Default)]
pub struct Labels {
    /// Those not undone, the oldest first.
    actions: Vec<Action>,
    by_page: FxHashMap<String, Label>,
    skipped: FxHashSet<String>,
    /// Only these answers count in an audit.
    audited: FxHashMap<String, Answer>,
    sample: Option<Sample>,
    /// Those not forgotten, the oldest first. Each has a value.
    pub taught: Vec<Teaching>,
}

impl Labels {
    pub fn apply(&mut self, events: impl IntoIterator<Item = Event>) {
        let mut settled = self.actions.len();
        for event in events {
            match event {
                Event::Label(action) => self.actions.push(action),
                Event::Sample(sample) => self.sample = Some(sample),
                Event::Undo => {
                    self.actions.pop();
                    settled = 0;
                }
                Event::Retract { action } if action < self.actions.len() => {
                    self.actions.remove(action);
                    settled = 0;
                }
                Event::Retract { .. } => {}
                Event::Teach(new) => {
                    let is_replaced = |old: &Teaching| {
                        (&old.site, &old.column) == (&new.site, &new.column)
                            && (new.value.is_none() || old.page.page == new.page.page)
                    };
                    self.taught.retain(|old| !is_replaced(old));
                    self.taught.extend(new.value.is_some().then_some(*new));
                }
            }
        }
        if settled == 0 {
            (self.by_page, self.skipped, self.audited) = Default::default();
        }
        (settled..self.actions.len()).for_each(|action| self.settle(action));
    }

    fn settle(&mut self, action: usize) {
        let Action { source, answer, ref pages, .. } = self.actions[action];
        for (place, Record { page, .. }) in pages.iter().enumerate() {
            if source == Source::Audit {
                self.audited.insert(page.clone(), answer);
            }
            match answer.label() {
                Some(is_entity) => {
                    let label = Label { is_entity, source, origin: (action, place) };
                    self.by_page.insert(page.clone(), label);
                    self.skipped.remove(page);
                }
                // A skip is no opinion, so it never takes a label away.
                None if self.by_page.contains_key(page) => {}
                None => drop(self.skipped.insert(page.clone())),
            }
        }
    }

    pub fn of(&self, page: &str) -> Option<Label> {
        self.by_page.get(page).copied()
    }

    pub fn is_skipped(&self, page: &str) -> bool {
        self.skipped.contains(page)
    }

    pub fn is_answered(&self, page: &str) -> bool {
        self.by_page.contains_key(page) || self.is_skipped(page)
    }

    /// Whether the person answered for this very page, which no template's label overrules.
    pub fn was_seen(&self, page: &str) -> bool {
        self.of(page).is_some_and(|label| label.source != Source::Template) || self.is_skipped(page)
    }

    pub fn audit_answer(&self, page: &str) -> Option<Answer> {
        self.audited.get(page).copied()
    }

    /// Every label that stands, in the order given.
    pub fn all(&self) -> Vec<(&Record, Label)> {
        let mut labels: Vec<_> = self.by_page.values().copied().collect();
        labels.sort_unstable_by_key(|label| label.origin);
        let record = |(action, place): (usize, usize)| &self.actions[action].pages[place];
        labels.into_iter().map(|label| (record(label.origin), label)).collect()
    }

    pub fn counts(&self) -> Counts {
        let count = |is: fn(&&Label) -> bool| self.by_page.values().filter(is).count();
        Counts {
            entities: count(|label| label.is_entity),
            others: count(|label| !label.is_entity),
            by_template: count(|label| label.source == Source::Template),
            skipped: self.skipped.len(),
        }
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn audit(&self, sample: &Sample) -> Audit {
        sample.audit(|page| self.audit_answer(page).map(Answer::label))
    }

    pub fn sample(&self) -> Option<&Sample> {
        self.sample.as_ref()
    }
}

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Counts {
    pub entities: usize,
    pub others: usize,
    /// Of the entities and the others.
    pub by_template: usize,
    pub skipped: usize,
}
