//! Whether a site is up, whether its visit can be believed, and what `--check` holds against it.

use garimpo_base::{Result, named_enum};
use garimpo_fields::Fields;

use super::answers::Answers;
use super::matching::{Fate, Matching};
use super::{Change, ChangeKind};
use crate::memory::{Entity, Past, Time, Visit};
use crate::step::Step;
use crate::summary::Coverage;
use crate::{SiteSummary, Stop};

/// A fall is sharp if it is by half or more, and by this many entities.
const LEAST_FALL: usize = 3;
/// If a site that is up loses all its entities, and at least this many, its database may be down.
const LEAST_EMPTIED: usize = 5;

/// For each of [`Fields::NAMES`], how many entities have it.
type Filled = [usize; Fields::NAMES.len()];

named_enum! {
    pub enum Condition("state") {
        /// No link was left, or a limit was reached after every known entity had been asked for.
        Finished = "ok",
        Unfinished = "unfinished",
        Dead = "dead",
    }
}

/// What became of the entities that were listed before the visit.
#[derive(Default)]
pub struct Evidence {
    listed: usize,
    filled: Filled,
    shown: usize,
    unasked: usize,
    found: usize,
    /// The site still links to pages that it had, as a parking page does not.
    is_itself: bool,
    was_emptied: bool,
    failed_control: bool,
}

/// A row of `sites.csv`.
#[derive(Debug, Clone)]
pub struct Health {
    pub site: String,
    pub condition: Condition,
    pub stopped: Stop,
    pub coverage: Coverage,
    /// Why `--check` fails on it.
    pub alarm: Option<String>,
    pub entities: usize,
    pub entities_before: usize,
    pub new: usize,
    pub changed: usize,
    pub gone: usize,
    /// Listed, though this visit did not see them.
    pub unconfirmed: usize,
    /// Entities that came or went by a new model or a person's label.
    pub rejudged: usize,
    pub requests: usize,
    pub not_modified: usize,
    pub bytes: usize,
    pub last_seen: Option<Time>,
    /// Among `entities`.
    pub filled: Filled,
}

impl Evidence {
    pub fn of(past: &Past, answers: &Answers, matching: &Matching) -> Result<Self> {
        let listed = || past.entities.iter().zip(&matching.fates).filter(|(e, _)| e.is_listed());
        let is_as_before = |(step, id): &(&Step, String)| {
            step.request.source.is_some() && past.pages.contains_key(id)
        };
        Ok(Self {
            listed: listed().count(),
            filled: filled(listed().map(|(entity, _)| entity)),
            shown: listed().filter(|(_, fate)| matches!(fate, Fate::Shown(..))).count(),
            unasked: listed().filter(|(_, fate)| matches!(fate, Fate::Unasked)).count(),
            found: matching.found.len(),
            is_itself: answers.pages.iter().any(is_as_before),
            was_emptied: past.was_emptied,
            failed_control: answers.failed_control()?,
        })
    }

    fn asked(&self) -> usize {
        self.listed - self.unasked
    }

    pub fn is_emptied(&self) -> bool {
        self.is_itself && self.shown + self.found == 0 && self.asked() >= LEAST_EMPTIED
    }

    /// A site that was emptied is believed the second time. One that was replaced by a single page,
    /// which the detector may even accept, never is.
    pub fn has_collapsed(&self) -> bool {
        let is_replaced = !self.is_itself && self.asked() > 0 && self.shown == 0 && self.found <= 1;
        is_replaced || self.is_emptied() && !self.was_emptied
    }

    fn cause_of_death(&self, summary: &SiteSummary) -> Option<String> {
        let problem = summary.problem.as_deref().unwrap_or("no answer");
        Some(match summary.stopped {
            Stop::Unreachable => format!("it gave no page ({problem})"),
            Stop::ServerDown => format!("it stopped answering ({problem})"),
            _ if self.failed_control => "it stopped showing its pages during the visit".to_owned(),
            _ if self.has_collapsed() => format!("it shows none of its {} entities", self.listed),
            _ => return None,
        })
    }
}

impl Health {
    /// All that is known before the entities are settled.
    pub(super) fn new(summary: &SiteSummary, steps: &[Step], evidence: &Evidence) -> Self {
        let alarm = evidence.cause_of_death(summary);
        let has_asked_all = evidence.listed > 0 && evidence.unasked == 0;
        Self {
            site: summary.site.clone(),
            condition: match summary.stopped {
                _ if alarm.is_some() => Condition::Dead,
                Stop::Exhausted => Condition::Finished,
                stop if has_asked_all && stop != Stop::Interrupted => Condition::Finished,
                _ => Condition::Unfinished,
            },
            stopped: summary.stopped,
            coverage: summary.coverage,
            alarm: alarm.map(|cause| format!("dead: {cause}")).or_else(|| obstacle(summary)),
            entities: 0,
            entities_before: evidence.listed,
            new: 0,
            changed: 0,
            gone: 0,
            unconfirmed: 0,
            rejudged: 0,
            requests: steps.len(),
            not_modified: steps.iter().filter(|step| step.is_revalidated).count(),
            bytes: steps.iter().map(|step| step.bytes).sum(),
            last_seen: None,
            filled: Filled::default(),
        }
    }

    pub(super) fn conclude(
        &mut self,
        entities: &[Entity],
        changes: &[Change],
        visit: &Visit,
        evidence: &Evidence,
    ) {
        let listed = || entities.iter().filter(|entity| entity.is_listed());
        let seen = || listed().filter(|entity| entity.visit == visit.number);
        let count = |kind| changes.iter().filter(|change| change.kind == kind).count();
        (self.entities, self.filled) = (listed().count(), filled(listed()));
        [self.new, self.changed, self.gone] =
            [ChangeKind::New, ChangeKind::Changed, ChangeKind::Gone].map(count);
        self.unconfirmed = self.entities - seen().count();
        self.last_seen = entities.iter().map(|entity| entity.last_seen).max();
        // What a limit kept us from asking for is not held against the site.
        let excused = if self.stopped == Stop::Exhausted { 0 } else { evidence.unasked };
        let (before, now) = (evidence.listed, seen().count() + excused);
        let fewer = || {
            (2 * now <= before && now + LEAST_FALL <= before)
                .then(|| format!("entities fell from {before} to {now}"))
        };
        let emptier = || emptier((before, evidence.filled), (seen().count(), filled(seen())));
        let none = || {
            (self.entities == 0 && self.stopped == Stop::Exhausted)
                .then(|| "it gave no entity".to_owned())
        };
        self.alarm = self.alarm.take().or_else(fewer).or_else(emptier).or_else(none);
    }
}

/// A refusal or a failure of a few pages is a doubt; of many, an alarm.
fn obstacle(summary: &SiteSummary) -> Option<String> {
    let lost = summary
        .failures
        .iter()
        .filter(|(reason, _)| !["http_404", "http_410", "not_html"].contains(&reason.as_str()));
    let are_many = lost.map(|(_, count)| count).sum::<usize>() * 20 >= summary.requests;
    let is_alarming = |kind: &str| {
        matches!(kind, "challenge" | "parked") || are_many && matches!(kind, "blocked" | "failures")
    };
    summary.doubts.iter().find(|doubt| is_alarming(&doubt.kind)).map(|doubt| doubt.message.clone())
}

fn filled<'a>(entities: impl Iterator<Item = &'a Entity>) -> Filled {
    let mut counts = Filled::default();
    for entity in entities {
        for (count, (_, value)) in counts.iter_mut().zip(entity.gist.fields.values()) {
            *count += usize::from(!value.is_null());
        }
    }
    counts
}

/// Names the fields that half the entities or more had, and whose share has fallen sharply.
fn emptier((before, had): (usize, Filled), (now, have): (usize, Filled)) -> Option<String> {
    let fall = |(at, name): (usize, &&str)| {
        let (old, new) = (had[at] as f64 / before as f64, have[at] as f64 / now as f64);
        (old >= 0.5 && 2.0 * new <= old && (old - new) * now as f64 >= LEAST_FALL as f64)
            .then(|| format!("{name} from {:.0}% to {:.0}%", 100.0 * old, 100.0 * new))
    };
    let falls = Vec::from_iter(Fields::NAMES.iter().enumerate().filter_map(fall));
    (!falls.is_empty()).then(|| format!("filled fields fell: {}", falls.join(", ")))
}
