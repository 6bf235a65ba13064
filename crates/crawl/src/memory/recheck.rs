//! Asks again for the known pages that a visit did not find, so that an outage is not taken for
//! their end.
//!
//! A second failure counts only between two controls: requests for a page that this visit has
//! read, which show that the site was up.

use std::collections::{BTreeSet, VecDeque};

use crate::graph::LinkId;

/// How long an outage is sat out, in requests.
const MAX_CONTROLS: usize = 40;
const MAX_ROUNDS: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Next {
    Ask(LinkId),
    /// For the answers that are on their way.
    Wait,
    Done,
}

#[derive(Default)]
pub struct Recheck {
    /// Those that have failed and wait for a round, this round's that are yet to be asked for,
    /// and those that have failed in it.
    failed: BTreeSet<LinkId>,
    round: VecDeque<LinkId>,
    failed_again: Vec<LinkId>,
    /// Every link that has failed, and has not been found since.
    suspects: BTreeSet<LinkId>,
    /// The page that a control asks for.
    pub witness: Option<LinkId>,
    /// Whether the latest answer that tells anything was a good one.
    is_up: bool,
    controls: usize,
    rounds: usize,
}

impl Recheck {
    pub fn is_suspect(&self, link: LinkId) -> bool {
        self.suspects.contains(&link)
    }

    /// Whether some failure has not been confirmed.
    pub fn is_open(&self) -> bool {
        !(self.failed.is_empty() && self.round.is_empty() && self.failed_again.is_empty())
    }

    pub fn next(&mut self, is_idle: bool) -> Next {
        if let Some(link) = self.round.pop_front() {
            // Until its answer comes.
            self.failed.insert(link);
            return Next::Ask(link);
        }
        let needs_control = !self.is_up || !self.failed_again.is_empty();
        match self.witness {
            _ if !self.is_open() => Next::Done,
            _ if !is_idle => Next::Wait,
            Some(witness) if needs_control && self.controls < MAX_CONTROLS => Next::Ask(witness),
            Some(_) if !needs_control && self.rounds < MAX_ROUNDS => {
                self.rounds += 1;
                self.round = std::mem::take(&mut self.failed).into_iter().collect();
                self.next(is_idle)
            }
            _ => Next::Done,
        }
    }

    pub fn note_failure(&mut self, link: LinkId) {
        self.is_up = false;
        if self.suspects.insert(link) {
            self.failed.insert(link);
        } else if self.rounds > 0 && self.failed.remove(&link) {
            self.failed_again.push(link);
        }
    }

    /// The link gave what it should, or an answer from which no loss follows.
    pub fn clear(&mut self, link: LinkId, is_found: bool) {
        self.is_up |= is_found;
        if self.suspects.remove(&link) {
            self.failed.remove(&link);
            self.round.retain(|waiting| *waiting != link);
            self.failed_again.retain(|failed| *failed != link);
            // The site has come back, so it may have been down for those before.
            self.failed.extend(self.failed_again.extract_if(.., |_| is_found));
        }
    }

    pub fn note_control(&mut self, has_passed: bool) {
        (self.is_up, self.controls) = (has_passed, self.controls + 1);
        let settled = std::mem::take(&mut self.failed_again);
        self.failed.extend(settled.into_iter().filter(|_| !has_passed));
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn whenever_an_outage_comes_only_the_dead_stay_suspects() {
        const HOME: LinkId = 999;
        let mut rng = garimpo_base::seed::rng(1, "outages");
        for _ in 0..2_000 {
            let dead = BTreeSet::from_iter((0..50).filter(|_| rng.gen_bool(0.1)));
            let start = rng.gen_range(0..60);
            let outage = start..start + rng.gen_range(0..35);
            let mut recheck = Recheck { witness: Some(HOME), ..Recheck::default() };
            let mut first_requests = 0..50;
            for request in 0.. {
                let link = match first_requests.next().map_or_else(|| recheck.next(true), Next::Ask)
                {
                    Next::Ask(link) => link,
                    _ => break,
                };
                let is_found = !outage.contains(&request) && !dead.contains(&link);
                match link {
                    HOME => recheck.note_control(is_found),
                    _ if is_found => recheck.clear(link, true),
                    _ => recheck.note_failure(link),
                }
            }
            assert_eq!((recheck.is_open(), &recheck.suspects), (false, &dead), "{outage:?}");
        }
    }
}
