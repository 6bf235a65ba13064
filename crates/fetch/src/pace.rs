//! When the next request to a site may start.

use std::sync::Mutex;
use std::time::Duration;

use garimpo_base::lock;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;
use tracing::debug;

use super::response::MAX_RETRY_WAIT;
use super::{Failure, Response};

const MAX_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
/// A response this much later than twice the usual shows a server under strain. In seconds.
const SLOWER_BY: f64 = 0.2;
const MAX_SLOW_PAUSE: f64 = 30.0;

/// How a kind of trouble lengthens the pause, in seconds, and how each good answer shortens it.
#[derive(Clone, Copy)]
struct BackOff {
    first: f64,
    growth: f64,
    most: f64,
    easing: f64,
}

/// Most often one broken page on a healthy server, so it starts gently.
const ERROR: BackOff = BackOff { first: 0.025, growth: 1.15, most: 10.0, easing: 0.5 };
const OVERLOAD: BackOff = BackOff { first: 0.25, growth: 1.3, most: 60.0, easing: 0.5 };
const RATE_LIMIT: BackOff = BackOff { first: 1.0, growth: 1.5, most: 60.0, easing: 0.6 };

pub struct Pace {
    site: String,
    slots: Semaphore,
    /// Held by the request that is next to start.
    queue: tokio::sync::Mutex<()>,
    clock: Mutex<Clock>,
}

#[derive(Default)]
struct Clock {
    delay: Duration,
    /// The latest start or end of a request.
    last: Option<Instant>,
    retry_at: Option<Instant>,
    /// The last answer asked for more than [`MAX_RETRY_WAIT`].
    sent_away: bool,
    trouble_pause: f64,
    easing: f64,
    troubled_at: Option<Instant>,
    slow_pause: f64,
    /// Seconds to a response's head: a slow and a quick moving average.
    latency: Option<(f64, f64)>,
}

/// The right to one request. Its end, even by cancellation, starts the pause.
pub struct Turn<'a> {
    pace: &'a Pace,
    pub started: Instant,
    _slot: SemaphorePermit<'a>,
}

impl Pace {
    pub fn new(site: &str, delay: Duration, concurrency: usize) -> Self {
        let clock = Mutex::new(Clock { delay, ..Clock::default() });
        Self {
            site: site.to_owned(),
            slots: Semaphore::new(concurrency),
            queue: Default::default(),
            clock,
        }
    }

    pub fn slow_to(&self, delay: Duration) {
        self.adjust("crawl delay", |clock| clock.delay = clock.delay.max(delay));
    }

    /// Changes the clock, and logs it if requests now wait longer.
    fn adjust(&self, cause: &str, change: impl FnOnce(&mut Clock)) {
        let mut clock = lock(&self.clock);
        let (old_pause, old_retry_at) = (clock.pause(), clock.retry_at);
        change(&mut clock);
        let (pause, retry_at) = (clock.pause(), clock.retry_at);
        drop(clock);
        if pause > old_pause {
            debug!(site = self.site, cause, pause_ms = pause.as_millis(), "slowing down");
        }
        if let Some(until) = retry_at.filter(|_| retry_at > old_retry_at) {
            let wait = until.saturating_duration_since(Instant::now());
            debug!(site = self.site, wait_ms = wait.as_millis(), "backing off, as the site asks");
        }
    }

    /// Waits for the site, then for `caps`, which are shared and so are never held through a pause.
    pub async fn turn<F: Future>(&self, caps: impl Fn() -> F) -> (Turn<'_>, F::Output) {
        let slot = self.slots.acquire().await.expect("never closed");
        let _next = self.queue.lock().await;
        let pending = || lock(&self.clock).ready_at().filter(|ready| *ready > Instant::now());
        loop {
            while let Some(ready) = pending() {
                tokio::time::sleep_until(ready).await;
            }
            let permits = caps().await;
            if pending().is_none() {
                let started = Instant::now();
                lock(&self.clock).last = Some(started);
                return (Turn { pace: self, started, _slot: slot }, permits);
            }
        }
    }
}

impl Turn<'_> {
    pub fn note_latency(&self) {
        let seconds = self.started.elapsed().as_secs_f64();
        self.pace.adjust("slow responses", |clock| clock.note_latency(seconds));
    }

    pub fn finish(self, outcome: &Result<Response, Failure>) {
        self.pace.adjust("errors", |clock| clock.note(outcome, self.started, Instant::now()));
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.pace.clock).last = Some(Instant::now());
    }
}

impl Clock {
    fn pause(&self) -> Duration {
        self.delay + Duration::from_secs_f64(self.trouble_pause.max(self.slow_pause))
    }

    fn ready_at(&self) -> Option<Instant> {
        self.last.map(|last| last + self.pause()).max(self.retry_at)
    }

    fn note_latency(&mut self, seconds: f64) {
        let (usual, recent) = self.latency.unwrap_or((seconds, seconds));
        let recent = recent.midpoint(seconds);
        let excess = recent.min(seconds) - 2.0 * usual;
        self.slow_pause = if excess > SLOWER_BY { excess.min(MAX_SLOW_PAUSE) } else { 0.0 };
        self.latency = Some((usual + 0.03 * (seconds - usual), recent));
    }

    fn note(&mut self, outcome: &Result<Response, Failure>, started: Instant, now: Instant) {
        let wait = outcome.as_ref().ok().and_then(Response::retry_after);
        let is_long = wait.is_some_and(|wait| wait > MAX_RETRY_WAIT);
        // One page may be away for a day; two in a row speak for the site.
        if let Some(wait) = wait.filter(|_| !is_long || self.sent_away) {
            self.retry_at = self.retry_at.max(Some(now + wait.min(MAX_RETRY_AFTER)));
        }
        self.sent_away = is_long;
        // Requests that were in flight together tell of the same trouble.
        if self.troubled_at.is_some_and(|troubled| started < troubled) {
            return;
        }
        let trouble = match outcome.as_ref().map(|response| response.status) {
            Ok(429) if wait.is_none() => RATE_LIMIT,
            Ok(408 | 429 | 502..=504 | 508 | 509 | 520..) => OVERLOAD,
            Err(Failure::Connection(_) | Failure::TimedOut { .. }) => OVERLOAD,
            Ok(500..) | Err(Failure::Broken(_)) => ERROR,
            _ => {
                let eased = self.trouble_pause * self.easing;
                self.trouble_pause = if eased < ERROR.first { 0.0 } else { eased };
                return;
            }
        };
        let grown = (self.trouble_pause * trouble.growth).clamp(trouble.first, trouble.most);
        self.trouble_pause = self.trouble_pause.max(grown);
        (self.easing, self.troubled_at) = (trouble.easing, Some(now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(status: u16, retry_after: &str) -> Result<Response, Failure> {
        let headers = vec![("retry-after".into(), retry_after.into())];
        Ok(Response { status, headers, body: Vec::new() })
    }

    /// The pause, in seconds, after each of `count` such answers.
    fn pauses(clock: &mut Clock, status: u16, count: usize) -> Vec<f64> {
        let mut after_one = || {
            let now = Instant::now();
            clock.note(&answer(status, ""), now, now);
            clock.pause().as_secs_f64()
        };
        (0..count).map(|_| after_one()).collect()
    }

    #[test]
    fn the_pause_grows_with_trouble_and_shrinks_after_it() {
        let mut clock = Clock { delay: Duration::from_secs(1), ..Clock::default() };
        let growing = pauses(&mut clock, 429, 20);
        assert_eq!((&growing[..3], growing[19]), (&[2.0, 2.5, 3.25][..], 61.0));
        let easing = pauses(&mut clock, 404, 30);
        assert_eq!((easing[0], easing[29]), (37.0, 1.0));
    }

    #[test]
    fn a_few_broken_pages_cost_little_and_a_broken_server_is_spared() {
        let pauses = pauses(&mut Clock::default(), 500, 60);
        assert!(pauses[..15].iter().sum::<f64>() < 1.5);
        assert_eq!(pauses[59], ERROR.most);
    }

    #[test]
    fn requests_that_fail_together_count_once() {
        let (mut clock, started) = (Clock::default(), Instant::now());
        for _ in 0..16 {
            clock.note(&answer(503, ""), started, started + Duration::from_millis(5));
        }
        assert_eq!(clock.pause().as_secs_f64(), OVERLOAD.first);
    }

    #[test]
    fn a_server_that_slows_gets_a_pause_but_one_that_was_always_slow_does_not() {
        let pause_after = |latencies: &[f64]| {
            let mut clock = Clock::default();
            latencies.iter().for_each(|&seconds| clock.note_latency(seconds));
            clock.pause().as_secs_f64()
        };
        assert!(pause_after(&[0.05, 0.05, 2.0, 2.0]) > 1.0);
        assert_eq!(pause_after(&[0.05, 0.05, 2.0, 2.0, 0.05]), 0.0);
        assert_eq!(pause_after(&[2.0; 4]), 0.0);
    }

    #[test]
    fn a_long_retry_after_holds_the_site_only_when_it_is_repeated() {
        let (mut clock, now) = (Clock::default(), Instant::now());
        clock.note(&answer(503, "86400"), now, now);
        assert_eq!(clock.retry_at, None);
        clock.note(&answer(503, "86400"), now, now);
        assert_eq!(clock.retry_at, Some(now + MAX_RETRY_AFTER));
    }
}
