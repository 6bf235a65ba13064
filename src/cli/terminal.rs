//! Data to stdout; progress and warnings to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use garimpo_base::{Error, Result};

/// Prints `data` as it is, without adding a line end.
pub fn print(data: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    write!(stdout, "{data}").and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Error::ClosedOutput,
        _ => Error::Failed(format!("cannot write the output: {error}")),
    })
}

/// A line for the person, not for the next program in the pipe.
pub fn note(message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}
