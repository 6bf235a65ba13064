//! Finds each known entity among a visit's pages. What is left over is new.

use garimpo_base::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::{Answer, Answers};
use crate::memory::{Entity, Gist, Mark};
use crate::step::Step;

pub enum Fate<'a> {
    Shown(&'a Step, Box<Gist>),
    /// With the step that tells so, and the reason as `changes.jsonl` gives it.
    Lost(&'a Step, &'static str),
    Failed,
    Unasked,
}

pub struct Matching<'a> {
    /// For each known entity, in order.
    pub fates: Vec<Fate<'a>>,
    /// The main page of each accepted entity that is none of those.
    pub found: Vec<&'a Step>,
}

struct Matcher<'a, 'b> {
    answers: &'b Answers<'a>,
    /// Whether pages may have been read without the scripts that fill them.
    may_be_shells: bool,
    /// Steps that show a known entity, or only a notice in the place of one.
    claimed: FxHashSet<i64>,
}

impl<'a> Matching<'a> {
    pub fn of(known: &[Entity], answers: &Answers<'a>, may_be_shells: bool) -> Result<Self> {
        let mut matcher = Matcher { answers, may_be_shells, claimed: FxHashSet::default() };
        let mut fates = Vec::from_iter(known.iter().map(|_| Fate::Unasked));
        // Where two claim one page, the one that is listed has it.
        let mut order = Vec::from_iter(0..known.len());
        order.sort_by_key(|&at| !known[at].is_listed());
        for &at in &order {
            fates[at] = matcher.at_own_url(&known[at])?;
        }
        let own_pages = FxHashSet::from_iter(fates.iter().filter_map(|fate| match fate {
            Fate::Shown(step, _) => Some(step.id),
            _ => None,
        }));
        for &at in &order {
            matcher.by_other_urls(&known[at], &mut fates[at], &own_pages)?;
        }
        let unclaimed = answers.accepted().filter(|step| !matcher.claimed.contains(&step.id));
        let mut matching = Self { fates, found: unclaimed.collect() };
        if !known.is_empty() {
            matching.join_by_marks(known, answers)?;
        }
        Ok(matching)
    }

    /// An entity that has moved with no redirect is known by a mark that no other has.
    fn join_by_marks(&mut self, known: &[Entity], answers: &Answers) -> Result<()> {
        let olds = unique(known.iter().map(|entity| entity.gist.mark()));
        let marks = self.found.iter().map(|step| Ok(answers.gist(step)?.mark()));
        let news = unique(marks.collect::<Result<Vec<_>>>()?.into_iter());
        let mut joined = FxHashSet::default();
        for (mark, new) in news {
            let Some((old, new)) = olds.get(&mark).copied().flatten().zip(new) else { continue };
            let (step, older) = (self.found[new], &known[old].gist);
            let gist = answers.gist(step)?;
            let has_left = match self.fates[old] {
                Fate::Lost(..) => true,
                Fate::Shown(..) => false,
                Fate::Failed | Fate::Unasked => !known[old].is_listed(),
            };
            if has_left && gist.is_same_thing(older) {
                joined.insert(step.id);
                if !gist.has_lost(older, true) {
                    self.fates[old] = Fate::Shown(step, gist.into());
                }
            }
        }
        self.found.retain(|step| !joined.contains(&step.id));
        Ok(())
    }
}

/// The place of each mark; none for one that several have.
fn unique(marks: impl Iterator<Item = Option<Mark>>) -> FxHashMap<Mark, Option<usize>> {
    let mut places = FxHashMap::default();
    for (at, mark) in marks.enumerate().filter_map(|(at, mark)| Some((at, mark?))) {
        places.entry(mark).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

impl<'a> Matcher<'a, '_> {
    /// Tells whether the page was still free.
    fn claim(&mut self, step: &'a Step) -> bool {
        let is_free = !self.claimed.contains(&step.id);
        if is_free {
            self.claimed.extend(self.answers.group_of(step).iter().map(|step| step.id));
        }
        is_free
    }

    fn at_own_url(&mut self, entity: &Entity) -> Result<Fate<'a>> {
        let step = match self.answers.to(&entity.url) {
            Answer::Page(step) => step,
            Answer::Elsewhere(step) => return Ok(Fate::Lost(step, "redirect")),
            Answer::Missing(step) if step.status == Some(410) => {
                return Ok(Fate::Lost(step, "http_410"));
            }
            Answer::Missing(step) => return Ok(Fate::Lost(step, "http_404")),
            Answer::Failed => return Ok(Fate::Failed),
            Answer::Unasked => return Ok(Fate::Unasked),
        };
        let (gist, was_free) = (self.answers.gist(step)?, self.claim(step));
        if gist.has_lost(&entity.gist, step.verdict.is_some()) {
            if gist.fields.has_ended() {
                return Ok(Fate::Lost(step, "ended"));
            }
            // A page with no text at all is a script that broke, and tells nothing.
            match self.answers.page(step)?.filter(|page| !page.text.trim().is_empty()) {
                Some(page) if entity.gist.is_intact_in(&page) => {}
                Some(_) if !self.may_be_shells => return Ok(Fate::Lost(step, "other_page")),
                _ => return Ok(Fate::Failed),
            }
        }
        let is_shown = was_free || entity.is_listed();
        Ok(if is_shown { Fate::Shown(step, gist.into()) } else { Fate::Unasked })
    }

    /// Looks where its URL redirects to, and at its copies.
    fn by_other_urls(
        &mut self,
        entity: &Entity,
        fate: &mut Fate<'a>,
        own_pages: &FxHashSet<i64>,
    ) -> Result<()> {
        if let Fate::Shown(step, own) = &*fate {
            let main = self.answers.group_of(step)[0];
            if !own_pages.contains(&main.id) {
                let gist = self.answers.gist(main)?;
                // A print view may have more fields than the page, and yet lack some of the page's.
                let filled = gist.fields.filled();
                if own.fields.filled().iter().all(|name| filled.contains(name)) {
                    *fate = Fate::Shown(main, gist.into());
                }
            }
        }
        for url in [&entity.url].into_iter().chain(&entity.copies) {
            let (Answer::Page(step) | Answer::Elsewhere(step)) = self.answers.to(url) else {
                continue;
            };
            if self.claimed.contains(&step.id) {
                continue;
            }
            let step = self.answers.group_of(step)[0];
            let gist = self.answers.gist(step)?;
            if gist.has_lost(&entity.gist, step.verdict.is_some()) {
                // A notice that the detector takes for an entity is not a new one.
                self.claim(step);
            } else if gist.is_same_thing(&entity.gist) {
                self.claim(step);
                // While the page itself may yet answer, a print view's fewer fields are no change.
                let is_poorer = gist.fields.filled().len() < entity.gist.fields.filled().len();
                match fate {
                    Fate::Shown(..) => {}
                    Fate::Failed | Fate::Unasked if is_poorer && entity.is_listed() => {}
                    _ => *fate = Fate::Shown(step, gist.into()),
                }
            }
        }
        Ok(())
    }
}
