//! Whether a site is up, whether its visit can be believed, and what `--check` holds against it.

use garimpo_base::{Result, named_enum};

use super::answers::Answers;
use super::holding::Holding;
use super::matching::{Fate, Matching};
use super::roll::{Columns, Filled, Roll};
use super::{Change, ChangeKind};
use crate::memory::{Past, Time};
use crate::step::Step;
use crate::summary::{Coverage, Doubt};
use crate::{SiteSummary, Stop};

/// A fall is sharp if it is by half or more, and by this many entities.
const LEAST_FALL: usize = 3;

named_enum! {
    pub enum Condition("state") {
        /// No link was left, and no mass of entities is in doubt.
        Finished = "ok",
        Unfinished = "unfinished",
        Dead = "dead",
    }
}

/// What became of the entities that were listed before the visit.
#[derive(Default)]
pub struct Evidence {
    listed: usize,
    columns: Columns,
    shown: usize,
    unasked: usize,
    found: usize,
    /// The site still links to pages that it had, as a parking page does not.
    is_itself: bool,
    failed_control: bool,
}

/// A row of `sites.csv`.
#[derive(Debug, Clone)]
pub struct Health {
    pub site: String,
    pub condition: Condition,
    /// Every known entity was asked for, and each that did not show was asked for again.
    pub is_conclusive: bool,
    /// So many entities did not show that it is held back.
    pub has_mass_loss: bool,
    /// Names the entities that did not show, and are kept.
    pub doubt: Option<Doubt>,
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
    /// The columns that such sites fill and most of these entities lack, with how many lack each.
    pub gaps: Vec<(&'static str, usize)>,
    /// A message for each typed value that could not be learned.
    pub untaught: Vec<String>,
}

impl Evidence {
    pub fn of(past: &Past, answers: &Answers, matching: &Matching) -> Result<Self> {
        let listed = || past.entities.iter().zip(&matching.fates).filter(|(e, _)| e.is_listed());
        let is_as_before = |step: &&Step| {
            step.request.source.is_some() && past.pages.contains_key(&answers.id_of(step))
        };
        let mut columns = Columns::default();
        listed().for_each(|(entity, _)| columns.add(entity, past.teaching));
        Ok(Self {
            listed: columns.entities,
            columns,
            shown: listed().filter(|(_, fate)| matches!(fate, Fate::Shown(..))).count(),
            unasked: listed().filter(|(_, fate)| matches!(fate, Fate::Unasked)).count(),
            found: matching.found.len(),
            is_itself: !past.pages.is_empty() && answers.pages.iter().any(is_as_before),
            failed_control: answers.failed_control()?,
        })
    }

    fn asked(&self) -> usize {
        self.listed - self.unasked
    }

    /// Whether the site shows nothing of its stock. One that was replaced by a single page, which
    /// the detector may even accept, is never believed to have sold out.
    pub fn has_collapsed(&self, holding: &Holding) -> bool {
        self.is_replaced() || self.shown + self.found == 0 && holding.is_mass
    }

    fn is_replaced(&self) -> bool {
        !self.is_itself && self.asked() > 0 && self.shown == 0 && self.found <= 1
    }

    fn cause_of_death(&self, summary: &SiteSummary) -> Option<String> {
        let problem = summary.problem.as_deref().unwrap_or("no answer");
        Some(match summary.stopped {
            Stop::Unreachable => format!("it gave no page ({problem})"),
            Stop::ServerDown => format!("it stopped answering ({problem})"),
            _ if self.failed_control => "it stopped showing its pages during the visit".to_owned(),
            _ if self.is_replaced() => format!("it shows none of its {} entities", self.listed),
            _ => return None,
        })
    }
}

impl Health {
    /// All that is known before the entities are settled.
    pub(super) fn new(
        summary: &SiteSummary,
        steps: &[Step],
        evidence: &Evidence,
        holding: &Holding,
    ) -> Self {
        let death = evidence.cause_of_death(summary);
        let has_asked_all = summary.stopped == Stop::Exhausted
            || evidence.listed > 0 && evidence.unasked == 0 && summary.stopped != Stop::Interrupted;
        let is_conclusive = death.is_none() && has_asked_all && !summary.losses.is_unchecked;
        let doubt = holding.doubt.clone().filter(|_| death.is_none());
        let death = death.or_else(|| {
            let is_empty = evidence.has_collapsed(holding);
            is_empty.then(|| format!("it shows none of its {} entities", evidence.listed))
        });
        let condition = match summary.stopped {
            _ if death.is_some() => Condition::Dead,
            Stop::Exhausted if is_conclusive && !holding.is_mass => Condition::Finished,
            _ => Condition::Unfinished,
        };
        let is_in_doubt = doubt.is_some() || condition != Condition::Finished;
        let vanished = || {
            holding
                .is_mass
                .then(|| format!("{} entities vanished, and are kept", holding.held.len()))
        };
        Self {
            site: summary.site.clone(),
            condition,
            is_conclusive,
            has_mass_loss: holding.is_mass,
            stopped: summary.stopped,
            coverage: match summary.coverage {
                Coverage::Complete if is_in_doubt => Coverage::Unknown,
                other => other,
            },
            alarm: (death.map(|cause| format!("dead: {cause}")))
                .or_else(vanished)
                .or_else(|| obstacle(summary)),
            doubt: doubt.or_else(|| unexplained(summary, steps, condition)),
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
            gaps: Vec::new(),
            untaught: Vec::new(),
        }
    }

    pub(super) fn conclude(&mut self, roll: &Roll, changes: &[Change], evidence: &Evidence) {
        let count = |kind| changes.iter().filter(|change| change.kind == kind).count();
        (self.entities, self.filled) = (roll.listed.entities, roll.listed.filled);
        self.new += count(ChangeKind::New);
        [self.changed, self.gone] = [ChangeKind::Changed, ChangeKind::Gone].map(count);
        self.gaps = roll.gaps.found();
        self.unconfirmed = self.entities - roll.seen.entities;
        self.last_seen = roll.last_seen;
        // What a limit kept us from asking for is not held against the site.
        let excused = if self.stopped == Stop::Exhausted { 0 } else { evidence.unasked };
        let (before, now) = (evidence.listed, roll.seen.entities + excused);
        let fewer = || {
            (2 * now <= before && now + LEAST_FALL <= before)
                .then(|| format!("entities fell from {before} to {now}"))
        };
        let emptier = || emptier(&evidence.columns, &roll.seen);
        let none = || {
            (self.entities == 0 && self.stopped == Stop::Exhausted)
                .then(|| "it gave no entity".to_owned())
        };
        self.alarm = self.alarm.take().or_else(fewer).or_else(emptier).or_else(none);
    }
}

/// The doubt of a site that is not `ok`, though its crawl ran to its end.
fn unexplained(summary: &SiteSummary, steps: &[Step], condition: Condition) -> Option<Doubt> {
    let has_ended = summary.stopped == Stop::Exhausted;
    let start = steps.first().filter(|_| has_ended && condition != Condition::Finished)?;
    Some(Doubt {
        kind: "vanished".to_owned(),
        message: "the site stopped showing its pages, so nothing is marked as gone; once it is back, run the same command".to_owned(),
        url: start.request.url.to_string(),
    })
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

/// Names the columns that half the entities or more had, and whose share has fallen sharply.
fn emptier(before: &Columns, now: &Columns) -> Option<String> {
    let fall = |(name, old): (&str, f64)| {
        let new = now.shares().find(|(own, _)| *own == name).map_or(0.0, |(_, share)| share);
        (old >= 0.5 && 2.0 * new <= old && (old - new) * now.entities as f64 >= LEAST_FALL as f64)
            .then(|| format!("{name} from {:.0}% to {:.0}%", 100.0 * old, 100.0 * new))
    };
    let falls = Vec::from_iter(before.shares().filter_map(fall));
    (!falls.is_empty()).then(|| {
        format!(
            "filled fields fell: {}; if the site's design has changed, teach them with --examples",
            falls.join(", ")
        )
    })
}
