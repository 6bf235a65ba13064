//! The one error type. Its message is final text for the user: the cause, then the remedy.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result whose error is ready to show to a person.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Its message gives the cause, then the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or input that no other variant describes: exit code 2.
    #[error("{0}")]
    Input(String),
    /// The input was fine, but the job failed in a way that no other variant describes: exit code 1.
    #[error("{0}")]
    Failed(String),
    /// The job was cancelled, as by Ctrl-C: exit code 130, as shells expect.
    #[error("interrupted; run the same command again to finish")]
    Interrupted,
    /// Whoever read our output has stopped, as `head` does. That is success.
    #[error("the output was closed")]
    ClosedOutput,
    /// A file or folder cannot be read or written, or its content is wrong: exit code 2.
    #[error("{}{}: {problem}", path.display(), on_line(*line))]
    File {
        /// As it was given.
        path: PathBuf,
        /// Counted from 1, if one line is at fault.
        line: Option<usize>,
        /// The cause, then the remedy.
        problem: String,
    },
    /// A later version of Garimpo wrote this file: exit code 2.
    #[error(
        "{}: is in format {version}; upgrade the toolkit, as version {version} is newer than its {supported}",
        path.display()
    )]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// The version of its format.
        version: i64,
        /// The latest version that can be read.
        supported: i64,
    },
    /// The folder holds a crawl of other sites or with other settings: exit code 2.
    #[error(
        "{}: holds a different crawl ({difference}); repeat its command to resume it, or choose \
         another --out",
        folder.display()
    )]
    DifferentCrawl {
        /// It is left as it was.
        folder: PathBuf,
        /// How the two crawls differ.
        difference: String,
    },
    /// Another process or job is working in the crawl's folder: exit code 2.
    #[error(
        "{}: is in use by another process; let it finish, or choose another --out",
        folder.display()
    )]
    InUse {
        /// It is left as it was.
        folder: PathBuf,
    },
    /// The job needs a Cargo feature that this build left out: exit code 2.
    #[error("this build lacks the Cargo feature `{feature}`; build it with `--features {feature}`")]
    MissingFeature {
        /// `browser`, `encoder` or `fleet`.
        feature: &'static str,
    },
    /// No site gave a page: exit code 1. The crawl's files are written all the same.
    #[error("no start URL could be fetched: {}", problems.join("\n"))]
    Unreachable {
        /// What each site did.
        problems: Vec<String>,
    },
    /// A check of a crawl or of an evaluation found problems: exit code 1.
    #[error("{summary}:\n  {}", problems.join("\n  "))]
    CheckFailed {
        /// What was checked, and how much of it failed.
        summary: String,
        /// One for each site or figure that failed.
        problems: Vec<String>,
    },
}

fn on_line(line: Option<usize>) -> String {
    line.map_or_else(String::new, |line| format!(", line {line}"))
}

impl Error {
    #[doc(hidden)]
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    /// Bad input that is about a whole file.
    #[doc(hidden)]
    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), line: None, problem: problem.to_string() }
    }

    /// Bad input on one line of a file, counted from 1.
    #[doc(hidden)]
    pub fn at_line(path: &Path, line: usize, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), line: Some(line), problem: problem.to_string() }
    }

    /// Whether the caller must change something, since trying again would not help.
    pub fn is_input(&self) -> bool {
        self.exit_code() == 2
    }

    /// The code with which `toolkit` exits on this error.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::ClosedOutput => 0,
            Self::Failed(_) | Self::Unreachable { .. } | Self::CheckFailed { .. } => 1,
            Self::Input(_)
            | Self::File { .. }
            | Self::NewerFormat { .. }
            | Self::DifferentCrawl { .. }
            | Self::InUse { .. }
            | Self::MissingFeature { .. } => 2,
            Self::Interrupted => 130,
        }
    }
}
