//! What a visit makes of a site: its entities, their changes, and the past for the next visit.

use garimpo_base::Result;
use garimpo_base::hash::hash;
use garimpo_fields::Fields;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::answers::{Answer, Answers};
use super::health::{Evidence, Health};
use super::holding::Holding;
use super::matching::{Fate, Matching};
use super::roll::Roll;
use super::site_reader::SiteReader;
use super::{Change, ChangeKind};
use crate::memory::{Entity, Gist, Past, Read, Standing, Visit};
use crate::step::Step;
use crate::{SiteSummary, Store, entity_id};

const MAX_COPIES: usize = 8;
/// With this probability, a page that an earlier visit rejected is no longer near the threshold.
const SURELY: f64 = 0.95;

pub struct Account {
    pub changes: Vec<Change>,
    /// The entity that each step shows.
    pub ids: FxHashMap<i64, Box<str>>,
    pub health: Health,
}

struct Clerk<'a, 'b> {
    visit: &'b Visit,
    answers: &'b Answers<'a>,
    /// Without its entities.
    past: Past,
    account: Account,
}

/// Is given each entity as the visit leaves it, listed or not. They take kilobytes each.
type Each<'a> = &'a mut dyn FnMut(Entity);

impl Account {
    /// `steps` are the run's page steps on the summary's site.
    pub fn of(
        store: &Store,
        visit: &Visit,
        summary: &SiteSummary,
        steps: &[Step],
        each: Each,
    ) -> Result<Self> {
        Ok(Self::draw_up(store, visit, summary, steps, false, each)?.0)
    }

    /// The site's past, with this visit in it.
    pub fn next_past(
        store: &Store,
        visit: &Visit,
        summary: &SiteSummary,
        steps: &[Step],
    ) -> Result<Past> {
        let mut entities = Vec::new();
        let each = &mut |entity| entities.push(entity);
        let (_, past) = Self::draw_up(store, visit, summary, steps, true, each)?;
        Ok(Past { entities, was_emptied: false, ..past })
    }

    fn draw_up(
        store: &Store,
        visit: &Visit,
        summary: &SiteSummary,
        steps: &[Step],
        remembers_pages: bool,
        each: Each,
    ) -> Result<(Self, Past)> {
        let mut past = store.past(&summary.site)?;
        let mut answers = Answers::new(store, &summary.site, steps)?;
        answers.reader = SiteReader::new(store, &summary.site, &answers, &mut past)?;
        let matching = Matching::of(&past.entities, &answers, summary.render_problem.is_some())?;
        let evidence = Evidence::of(&past, &answers, &matching)?;
        let holding = Holding::of(&past, &matching.fates, summary);
        let health = Health::new(summary, steps, &evidence, &holding);
        let (known, teaching) = (std::mem::take(&mut past.entities), past.teaching);
        let account = Self { changes: Vec::new(), ids: FxHashMap::default(), health };
        let mut clerk = Clerk { visit, answers: &answers, past, account };
        let mut roll = Roll::default();
        let mut pass = |entity: Entity| {
            roll.add(&entity, visit.number, teaching);
            each(entity);
        };
        let mut taken = FxHashSet::from_iter(known.iter().map(|entity| hash(&entity.id)));
        for (at, (entity, fate)) in known.into_iter().zip(matching.fates).enumerate() {
            pass(clerk.settle(entity, fate, holding.held.contains(&at))?);
        }
        if !evidence.has_collapsed(&holding) {
            for step in matching.found {
                clerk.admit(step, &mut taken)?.map(&mut pass);
            }
            if remembers_pages {
                clerk.remember_pages()?;
            }
        }
        let Clerk { mut account, past, .. } = clerk;
        account.health.conclude(&roll, &account.changes, &evidence);
        account.health.untaught = answers.reader.problems.clone();
        Ok((account, past))
    }
}

impl<'a> Clerk<'a, '_> {
    fn settle(&mut self, entity: Entity, fate: Fate<'a>, is_held: bool) -> Result<Entity> {
        let is_believed = entity.is_listed() && self.account.health.is_conclusive;
        Ok(match fate {
            Fate::Shown(step, gist)
                if step.label.is_some() || !self.answers.is_rejected(&entity.url)? =>
            {
                self.confirm(entity, step, *gist)?
            }
            Fate::Lost(step, reason) if is_believed && !is_held => {
                self.report(ChangeKind::Gone, &entity, step, Map::new(), Some(reason));
                Entity { standing: Standing::Gone, visit: self.visit.number, ..entity }
            }
            // A label holds though this visit did not read the page that has it.
            _ if entity.is_listed() && self.answers.is_rejected(&entity.url)? => {
                self.account.health.rejudged += 1;
                let (standing, visit) = (Standing::Dropped, self.visit.number);
                Entity { standing, visit, is_by_label: true, ..entity }
            }
            _ => Entity { was_missing: entity.was_missing || is_believed && is_held, ..entity },
        })
    }

    /// The entity's page still shows it. Whether we list it is for the model or a person to say.
    fn confirm(&mut self, old: Entity, step: &'a Step, gist: Gist) -> Result<Entity> {
        let has_new_judge = old.visit < self.visit.judged_since || old.is_by_label;
        if step.verdict.is_none() {
            let is_overruled = step.label.is_some() || step.detected.is_some();
            if !old.is_listed() {
                return Ok(old);
            } else if is_overruled || has_new_judge {
                self.account.health.rejudged += 1;
                let (standing, visit) = (Standing::Dropped, self.visit.number);
                return Ok(Entity { standing, visit, is_by_label: is_overruled, ..old });
            }
        }
        let mut new = Entity { first_seen: old.first_seen, ..self.entity(old.id, step, gist) };
        new.probability = step.verdict.as_ref().map_or(old.probability, |v| v.probability);
        match old.standing {
            Standing::Listed => {
                let mut changed = self.answers.changed(step, [&old.gist, &new.gist], &self.past)?;
                // A copy that takes over may show more, which the site has not changed.
                changed.retain(|name| old.url == new.url || !old.gist.fields.value(name).is_null());
                if !changed.is_empty() {
                    let fields = pairs(
                        changed.iter().map(String::as_str),
                        &old.gist.fields,
                        &new.gist.fields,
                    );
                    self.report(ChangeKind::Changed, &new, step, fields, None);
                }
            }
            Standing::Dropped if has_new_judge || step.label.is_some() => {
                self.account.health.rejudged += 1;
            }
            _ => self.report_new(&new, step),
        }
        Ok(new)
    }

    /// `taken` has the hashes of the ids in use.
    fn admit(&mut self, step: &'a Step, taken: &mut FxHashSet<u64>) -> Result<Option<Entity>> {
        let Some(verdict) = &step.verdict else { return Ok(None) };
        let read = self.past.pages.get(&self.answers.id_of(step)).copied();
        let has_new_judge =
            read.is_some_and(|read| read.visit < self.visit.judged_since || step.label.is_some());
        // A verdict depends on the rest of the site, so it can flip on a page near the threshold.
        let has_flipped = !has_new_judge && self.is_as_rejected(step, read)?;
        if has_flipped && verdict.probability < SURELY {
            return Ok(None);
        }
        let mut id = verdict.entity.clone();
        // An entity that has moved away still has the id of this URL.
        while !taken.insert(hash(&id)) {
            id = entity_id(&id, &step.request.url);
        }
        let entity = self.entity(id, step, self.answers.gist(step)?);
        if has_new_judge || has_flipped {
            self.account.health.rejudged += 1;
        } else {
            self.report_new(&entity, step);
        }
        Ok(Some(entity))
    }

    /// Whether the page offers what it did when an earlier visit found it no entity.
    fn is_as_rejected(&self, step: &Step, read: Option<Read>) -> Result<bool> {
        let Some(then) = read.and_then(|read| read.rejected_as) else { return Ok(false) };
        let now = self.answers.stamps(step)?;
        // A page that scored next to nothing has no fields to compare.
        let is_unknown = then == 0 || now[0] == 0;
        let had_none = self.account.health.entities_before == 0;
        Ok(now.contains(&then) || is_unknown && (had_none || step.probability < Some(0.5)))
    }

    /// The entity as `step` shows it.
    fn entity(&mut self, id: String, step: &'a Step, gist: Gist) -> Entity {
        let group = self.answers.group_of(step);
        for page in &group {
            self.account.ids.entry(page.id).or_insert_with(|| id.as_str().into());
        }
        self.account.ids.insert(step.id, id.as_str().into());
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
            was_missing: false,
        }
    }

    fn report_new(&mut self, entity: &Entity, step: &Step) {
        // Only a refresh writes its changes, and they take kilobytes for each entity.
        if self.visit.is_refresh {
            let (none, own) = (Fields::default(), &entity.gist.fields);
            self.report(
                ChangeKind::New,
                entity,
                step,
                pairs(own.changed(&none).into_iter(), &none, own),
                None,
            );
        } else {
            self.account.health.new += 1;
        }
    }

    fn report(
        &mut self,
        kind: ChangeKind,
        entity: &Entity,
        step: &Step,
        fields: Map<String, Value>,
        reason: Option<&'static str>,
    ) {
        let Fields { title, price, currency, .. } = &entity.gist.fields;
        self.account.changes.push(Change {
            kind,
            site: self.account.health.site.clone(),
            id: entity.id.clone(),
            url: entity.url.clone(),
            title: title.clone(),
            price: *price,
            currency: currency.clone(),
            at: step.at,
            fields,
            reason,
        });
    }

    fn remember_pages(&mut self) -> Result<()> {
        let (past, Account { ids, health, .. }) = (&mut self.past, &self.account);
        let is_finished = health.is_conclusive && !health.has_mass_loss;
        let steps = || self.answers.pages.iter().copied();
        let shown = steps().filter(|step| ids.contains_key(&step.id));
        let sources = FxHashSet::from_iter(shown.filter_map(|step| step.request.source.as_deref()));
        // An index may have led only to entities that the visit did not get to.
        past.indexes.retain(|(url, _)| match self.answers.to(url) {
            _ if sources.contains(url) => false,
            Answer::Page(_) | Answer::Failed | Answer::Unasked => !is_finished,
            Answer::Elsewhere(_) | Answer::Missing(_) => health.has_mass_loss,
        });
        let indexes = steps()
            .filter(|step| sources.contains(&step.request.url) && !ids.contains_key(&step.id));
        past.indexes
            .splice(..0, indexes.map(|step| (step.request.url.clone(), step.request.depth)));
        for step in steps() {
            let page = self.answers.id_of(step);
            let earlier =
                past.pages.get(&page).filter(|read| read.visit >= self.visit.judged_since);
            // A label may be undone, and the detector's verdict then holds again.
            let is_overruled = step.verdict.is_none() && step.detected.is_some();
            let rejected_as = match is_overruled || ids.contains_key(&step.id) {
                true => None,
                false if is_finished => Some(self.answers.stamps(step)?[0]),
                false => earlier.and_then(|read| read.rejected_as),
            };
            past.pages.insert(page, Read { visit: self.visit.number, rejected_as });
        }
        Ok(())
    }
}

/// By name, `old` and `new`.
fn pairs<'a>(
    names: impl Iterator<Item = &'a str>,
    old: &Fields,
    new: &Fields,
) -> Map<String, Value> {
    names
        .map(|name| (name.to_owned(), json!({ "old": old.value(name), "new": new.value(name) })))
        .collect()
}
