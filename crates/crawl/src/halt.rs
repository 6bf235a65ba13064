//! Ends a crawl early, in good order: when told to, or when its leave to fetch runs out.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;

#[derive(Debug, Clone, Copy)]
enum Leave {
    Open,
    Until(Instant),
    Ended,
}

impl Leave {
    fn has_ended(self) -> bool {
        match self {
            Self::Open => false,
            Self::Until(end) => Instant::now() >= end,
            Self::Ended => true,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Halt(Arc<watch::Sender<Leave>>);

impl Default for Halt {
    fn default() -> Self {
        Self(Arc::new(watch::Sender::new(Leave::Open)))
    }
}

impl Halt {
    pub fn stop(&self) {
        self.0.send_replace(Leave::Ended);
    }

    /// Moves the time at which the halt sets itself. Once set, it stays set.
    pub fn allow_until(&self, end: Instant) {
        self.0.send_modify(|leave| {
            *leave = if leave.has_ended() { Leave::Ended } else { Leave::Until(end) };
        });
    }

    pub fn is_set(&self) -> bool {
        self.0.borrow().has_ended()
    }

    /// Does `work`, unless the halt is set first. The clock is read before each poll, so a process
    /// that wakes from a long pause does not go on with it.
    pub async fn unless_set<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        let guarded = std::future::poll_fn(|context| match self.is_set() {
            true => std::task::Poll::Ready(None),
            false => work.as_mut().poll(context).map(Some),
        });
        tokio::select! {
            biased;
            done = guarded => done,
            () = self.wait() => None,
        }
    }

    async fn wait(&self) {
        let mut changes = self.0.subscribe();
        loop {
            let leave = *changes.borrow_and_update();
            match leave {
                _ if leave.has_ended() => return,
                Leave::Until(end) => {
                    drop(tokio::time::timeout_at(end.into(), changes.changed()).await)
                }
                _ => drop(changes.changed().await),
            }
        }
    }
}
