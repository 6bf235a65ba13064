//! The one error type. Its message is final text for the user: the cause, then the remedy.

use std::fmt::Display;
use std::path::Path;

/// A result whose error is ready to show to a person.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Its message gives the cause, then the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or input: exit code 2.
    #[error("{0}")]
    Input(String),
    /// The input was fine but the job failed, as when no start URL answers: exit code 1.
    #[error("{0}")]
    Failed(String),
    /// Ctrl-C: exit code 130, as shells expect.
    #[error("interrupted; run the same command again to finish")]
    Interrupted,
    /// Whoever read our output has stopped, as `head` does. That is success.
    #[error("the output was closed")]
    ClosedOutput,
}

impl Error {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    /// Bad input that is about a whole file.
    pub(crate) fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }

    /// Bad input on one line of a file, counted from 1.
    pub(crate) fn at_line(path: &Path, line: usize, problem: impl Display) -> Self {
        Self::Input(format!("{}, line {line}: {problem}", path.display()))
    }

    /// The code with which `toolkit` exits on this error.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::ClosedOutput => 0,
            Self::Failed(_) => 1,
            Self::Input(_) => 2,
            Self::Interrupted => 130,
        }
    }
}
