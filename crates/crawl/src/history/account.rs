//! What a visit makes of a site: its entities, their changes, and the past for the next visit.

use garimpo_base::Result;
use garimpo_fields::Fields;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::answers::{Answer, Answers};
use super::health::{Condition, Evidence, Health};
use super::matching::{Fate, Matching};
use super::{Change, ChangeKind};
use crate::memory::{Entity, Gist, Past, Read, Standing, Visit};
use crate::step::Step;
use crate::{SiteSummary, Store, entity_id};

const MAX_COPIES: usize = 8;

pub struct Account {
    /// With this visit in it.
    pub past: Past,
    pub changes: Vec<Change>,
    /// The entity that each step shows.
    pub ids: FxHashMap<i64, String>,
    pub health: Health,
}

struct Clerk<'a, 'b> {
    visit: &'b Visit,
    answers: &'b Answers<'a>,
    account: Account,
}

impl Account {
    /// `steps` are the run's page steps on the summary's site.
    pub fn of(store: &Store, visit: &Visit, summary: &SiteSummary, steps: &[Step]) -> Result<Self> {
        let mut past = store.past(&summary.site)?;
        let answers = Answers::new(store, &summary.site, steps);
        let matching = Matching::of(&past.entities, &answers, summary.render_problem.is_some())?;
        let evidence = Evidence::of(&past, &answers, &matching)?;
        let health = Health::new(summary, steps, &evidence);
        let (condition, known) = (health.condition, std::mem::take(&mut past.entities));
        let account = Self { past, changes: Vec::new(), ids: FxHashMap::default(), health };
        let mut clerk = Clerk { visit, answers: &answers, account };
        let mut ids = FxHashSet::from_iter(known.iter().map(|entity| entity.id.clone()));
        for (entity, fate) in known.into_iter().zip(matching.fates) {
            let entity = clerk.settle(entity, fate, condition);
            clerk.account.past.entities.push(entity);
        }
        if !evidence.has_collapsed() {
            for (step, gist) in matching.found {
                clerk.admit(step, gist, &mut ids)?;
            }
            clerk.remember_pages()?;
        }
        let mut account = clerk.account;
        account.past.was_emptied = evidence.is_emptied();
        account.health.conclude(&account.past.entities, &account.changes, visit, &evidence);
        Ok(account)
    }

    pub fn listed(&self) -> impl Iterator<Item = &Entity> {
        self.past.entities.iter().filter(|entity| entity.is_listed())
    }
}

impl<'a> Clerk<'a, '_> {
    fn settle(&mut self, entity: Entity, fate: Fate<'a>, condition: Condition) -> Entity {
        match fate {
            Fate::Shown(step, gist) => self.confirm(entity, step, *gist),
            Fate::Lost(step, reason) if entity.is_listed() && condition == Condition::Finished => {
                self.report(ChangeKind::Gone, &entity, step, &entity.gist.fields).reason =
                    Some(reason);
                Entity { standing: Standing::Gone, visit: self.visit.number, ..entity }
            }
            _ => entity,
        }
    }

    /// The entity's page still shows it. Whether we list it is for the model or a person to say.
    fn confirm(&mut self, old: Entity, step: &'a Step, gist: Gist) -> Entity {
        let has_new_judge = old.visit < self.visit.judged_since || old.is_by_label;
        if step.verdict.is_none() {
            let is_overruled = step.label.is_some() || step.detected.is_some();
            if !old.is_listed() {
                return old;
            } else if is_overruled || has_new_judge {
                self.account.health.rejudged += 1;
                let (standing, visit) = (Standing::Dropped, self.visit.number);
                return Entity { standing, visit, is_by_label: is_overruled, ..old };
            }
        }
        let mut new = Entity { first_seen: old.first_seen, ..self.entity(old.id, step, gist) };
        new.probability = step.verdict.as_ref().map_or(old.probability, |v| v.probability);
        match old.standing {
            Standing::Listed if new.gist.fields.changed(&old.gist.fields).is_empty() => {}
            Standing::Listed => _ = self.report(ChangeKind::Changed, &new, step, &old.gist.fields),
            Standing::Dropped if has_new_judge || step.label.is_some() => {
                self.account.health.rejudged += 1;
            }
            _ => _ = self.report(ChangeKind::New, &new, step, &Fields::default()),
        }
        new
    }

    fn admit(&mut self, step: &'a Step, gist: Gist, ids: &mut FxHashSet<String>) -> Result<()> {
        let Some(verdict) = &step.verdict else { return Ok(()) };
        let page = entity_id(&self.account.health.site, &step.request.url);
        let read = self.account.past.pages.get(&page);
        let is_rejudged =
            read.is_some_and(|read| read.visit < self.visit.judged_since || step.label.is_some());
        // A verdict depends on the rest of the site, so it can flip on a page near the threshold.
        let rejected_as = read.and_then(|read| read.rejected_as);
        if !is_rejudged && rejected_as == Some(self.answers.stamp(step)?) {
            return Ok(());
        }
        let mut id = verdict.entity.clone();
        // An entity that has moved away still has the id of this URL.
        while !ids.insert(id.clone()) {
            id = entity_id(&id, &step.request.url);
        }
        let entity = self.entity(id, step, gist);
        if is_rejudged {
            self.account.health.rejudged += 1;
        } else {
            self.report(ChangeKind::New, &entity, step, &Fields::default());
        }
        self.account.past.entities.push(entity);
        Ok(())
    }

    /// The entity as `step` shows it.
    fn entity(&mut self, id: String, step: &'a Step, gist: Gist) -> Entity {
        let group = self.answers.group_of(step);
        for page in &group {
            self.account.ids.entry(page.id).or_insert_with(|| id.clone());
        }
        self.account.ids.insert(step.id, id.clone());
        let copies = group.iter().filter(|page| page.id != step.id).take(MAX_COPIES);
        Entity {
            id,
            url: step.request.url.clone(),
            copies: copies.map(|page| page.request.url.clone()).collect(),
            depth: step.request.depth,
            probability: step.verdict.as_ref().map_or(0.0, |verdict| verdict.probability),
            gist,
            first_seen: step.at,
            last_seen: step.at,
            standing: Standing::Listed,
            is_by_label: step.verdict.is_some() && step.detected.is_none(),
            visit: self.visit.number,
        }
    }

    fn report(
        &mut self,
        kind: ChangeKind,
        entity: &Entity,
        step: &Step,
        older: &Fields,
    ) -> &mut Change {
        // Only a refresh writes its changes, and their fields take kilobytes for each entity.
        let changed =
            if self.visit.is_refresh { entity.gist.fields.changed(older) } else { Vec::new() };
        let pairs = older.values().into_iter().zip(entity.gist.fields.values());
        let fields = pairs
            .filter(|((name, _), _)| changed.contains(name))
            .map(|((name, old), (_, new))| (name.to_owned(), json!({ "old": old, "new": new })));
        self.account.changes.push_mut(Change {
            kind,
            site: self.account.health.site.clone(),
            id: entity.id.clone(),
            url: entity.url.clone(),
            title: entity.gist.fields.title.clone(),
            at: step.at,
            fields: fields.collect(),
            reason: None,
        })
    }

    fn remember_pages(&mut self) -> Result<()> {
        let Account { past, ids, health, .. } = &mut self.account;
        let is_finished = health.condition == Condition::Finished;
        let steps = || self.answers.pages.iter().map(|(step, _)| *step);
        let shown = steps().filter(|step| ids.contains_key(&step.id));
        let sources = FxHashSet::from_iter(shown.filter_map(|step| step.request.source.as_deref()));
        // An index may have led only to entities that the visit did not get to.
        past.indexes.retain(|(url, _)| match self.answers.to(url) {
            _ if sources.contains(url) => false,
            Answer::Page(_) | Answer::Failed | Answer::Unasked => !is_finished,
            Answer::Elsewhere(_) | Answer::Missing(_) => false,
        });
        let indexes = steps()
            .filter(|step| sources.contains(&step.request.url) && !ids.contains_key(&step.id));
        past.indexes
            .splice(..0, indexes.map(|step| (step.request.url.clone(), step.request.depth)));
        for (step, page) in &self.answers.pages {
            let earlier = past.pages.get(page).filter(|read| read.visit >= self.visit.judged_since);
            // A label may be undone, and the detector's verdict then holds again.
            let is_overruled = step.verdict.is_none() && step.detected.is_some();
            let rejected_as = match is_overruled || ids.contains_key(&step.id) {
                true => None,
                false if is_finished => Some(self.answers.stamp(step)?),
                false => earlier.and_then(|read| read.rejected_as),
            };
            past.pages.insert(page.clone(), Read { visit: self.visit.number, rejected_as });
        }
        Ok(())
    }
}
