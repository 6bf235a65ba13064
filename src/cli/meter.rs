//! Shows how far a job is: a bar on a terminal, a line now and then in a log.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use garimpo_base::{Progress, counted, lock};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal;
use crate::{Event, Job, Result};

const FIRST_LINE: Duration = Duration::from_secs(10);
const BETWEEN_LINES: Duration = Duration::from_secs(30);
const MOST_TOPIC_WARNINGS: usize = 10;

/// Runs a job, and shows its progress.
pub fn watch<T: Send + 'static>(job: Job<T>) -> Result<T> {
    let meter = Meter::start();
    job.on_event(move |event| meter.show(event)).run()
}

/// The same, for work that is no [`Job`]. It shows until it is dropped.
pub fn progress() -> Progress {
    let meter = Meter::start();
    Progress::default().with_listener(move |event| meter.show(event))
}

enum Meter {
    Bar(ProgressBar),
    Lines {
        latest: Arc<Mutex<String>>,
        /// Dropping it ends the thread that prints.
        _alive: Sender<()>,
    },
}

impl Meter {
    fn start() -> Self {
        // Log lines would tear a bar.
        let is_logging = tracing::level_filters::LevelFilter::current() >= tracing::Level::INFO;
        if io::stderr().is_terminal() && !is_logging {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
            let bar = ProgressBar::no_length().with_style(style.expect("a valid template"));
            return Self::Bar(bar.with_finish(ProgressFinish::AndClear));
        }
        let (latest, (alive, ended)) =
            (Arc::new(Mutex::new("starting".to_owned())), mpsc::channel());
        let (line, start) = (latest.clone(), Instant::now());
        thread::spawn(move || {
            let mut pause = FIRST_LINE;
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let line = lock(&line).clone();
                terminal::note(format_args!(
                    "progress after {} s: {line}",
                    start.elapsed().as_secs()
                ));
                pause = BETWEEN_LINES;
            }
        });
        Self::Lines { latest, _alive: alive }
    }

    fn show(&self, event: &Event) {
        match event {
            &Event::Step { stage, done, total } => self.set(stage.to_owned(), done, total),
            &Event::Crawl { requests, entities, sites_done, sites } => {
                self.set(
                    format!("{requests} requests, {entities} found; sites"),
                    sites_done,
                    sites,
                );
            }
            Event::Topic { examples, language, words, warnings } => {
                let announce = || {
                    warnings.iter().take(MOST_TOPIC_WARNINGS).for_each(terminal::warn);
                    if let more @ 1.. = warnings.len().saturating_sub(MOST_TOPIC_WARNINGS) {
                        terminal::warn(format_args!("and {more} more of the kind"));
                    }
                    let (examples, words) = (counted(*examples, "example"), words.join(", "));
                    terminal::note(format_args!("topic ({examples}, {language}): {words}"));
                };
                match self {
                    Self::Bar(bar) => bar.suspend(announce),
                    Self::Lines { .. } => announce(),
                }
            }
            _ => {}
        }
    }

    fn set(&self, what: String, done: usize, total: usize) {
        match self {
            Self::Bar(bar) => {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                bar.set_message(what);
            }
            Self::Lines { latest, .. } => *lock(latest) = format!("{what} {done}/{total}"),
        }
    }
}
