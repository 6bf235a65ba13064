//! What the process writes to stderr by itself: logs and panics.

use std::{env, fmt, io, panic};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use super::terminal;

/// `RUST_LOG` overrides `verbosity`.
pub fn start(verbosity: u8) {
    quiet_pdf_panics();
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    let registry = tracing_subscriber::registry();
    match from_environment().or(from_flags(verbosity)) {
        Some(targets) => registry.with(targets).with(lines).init(),
        None => {
            let warnings = Targets::new().with_target("garimpo", Level::WARN);
            registry.with(warnings).with(lines.event_format(Warning)).init();
        }
    }
}

/// As [`terminal::warn`] prints one.
struct Warning;

impl<S, N> FormatEvent<S, N> for Warning
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        write!(line, "warning: ")?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}

fn from_environment() -> Option<Targets> {
    let text = env::var("RUST_LOG").ok().filter(|text| !text.trim().is_empty())?;
    let ignore = |error: &_| {
        terminal::warn(format_args!(
            "RUST_LOG is ignored ({error}); write it as garimpo_fetch=debug"
        ));
    };
    text.parse().inspect_err(ignore).ok()
}

fn from_flags(verbosity: u8) -> Option<Targets> {
    let level = match verbosity {
        0 => return None,
        1 => Level::INFO,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    Some(Targets::new().with_target("garimpo", level))
}

/// The PDF reader panics on some damaged files. That is caught, and reported as bad input.
fn quiet_pdf_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !garimpo_topic::documents::is_reading_pdf() {
            usual(info);
        }
    }));
}
