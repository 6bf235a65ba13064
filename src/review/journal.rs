//! The file that is a review's only truth: a line of JSON for each thing that the person did.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::sample::Sample;

pub const FILE: &str = "journal.jsonl";
const FORMAT: &str = "garimpo-review";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    Label(Action),
    /// Takes back the latest action that still stands.
    Undo,
    Sample(Sample),
}

/// One answer, for one page or for a whole template.
#[derive(Debug, Serialize, Deserialize)]
pub struct Action {
    pub source: Source,
    pub answer: Answer,
    /// The first is the page that was on the screen.
    pub pages: Vec<Record>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The person saw the page, and perhaps its score.
    Seen,
    /// The person saw samples of its template.
    Template,
    /// The person saw the page because it was drawn at random, and saw no score.
    Audit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Entity,
    Other,
    Skip,
}

impl Answer {
    pub fn label(self) -> Option<bool> {
        (self != Self::Skip).then_some(self == Self::Entity)
    }
}

/// All that a label needs to outlive its page's place in the crawl.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The URL in a crawl; the file's path in a corpus.
    pub page: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<String>,
    /// The entity's id, which copies share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// The page as it was when labelled, relative to the journal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
}

impl Record {
    pub fn url(&self) -> Option<Url> {
        self.page.parse().ok()
    }
}

pub struct Journal {
    path: PathBuf,
    /// Locked until the process ends, however it ends.
    file: File,
    /// Of its whole lines.
    length: u64,
}

impl Journal {
    /// Opens or starts the journal in `folder`, for this process alone, and gives its events.
    pub fn open(folder: &Path) -> Result<(Self, Vec<Event>)> {
        let path = folder.join(FILE);
        let failed = |error| unwritable(&path, error);
        let mut file =
            File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::in_file(folder, "is in use by another `toolkit review`; stop that one first")
            }
            TryLockError::Error(error) => failed(error),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        let length = without_torn_line(&bytes);
        let events = parse(&path, &garimpo_page::text::decode(&bytes[..length]))?;
        let mut journal = Self { path, file, length: length as u64 };
        if bytes[..length].trim_ascii().is_empty() {
            journal.append(&Header { format: FORMAT.into(), version: VERSION })?;
        } else if bytes[length - 1] != b'\n' {
            journal.append_bytes(b"\n")?;
        }
        Ok((journal, events))
    }

    /// Returns once the event is on the disk.
    pub fn add(&mut self, event: &Event) -> Result<()> {
        self.append(event)
    }

    fn append(&mut self, value: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(value).expect("plain data") + "\n";
        self.append_bytes(line.as_bytes())
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        // Cuts off what a kill or a full disk left of the line before.
        (self.file.set_len(self.length))
            .and_then(|()| self.file.write_all(bytes))
            .and_then(|()| self.file.sync_data())
            .map_err(|error| unwritable(&self.path, error))?;
        self.length += bytes.len() as u64;
        Ok(())
    }
}

/// The length without a last line that was cut short. Such a line was never acknowledged.
fn without_torn_line(bytes: &[u8]) -> usize {
    let last = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let parsed = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last..]);
    if parsed.is_err_and(|error| error.is_eof()) { last } else { bytes.len() }
}

fn parse(path: &Path, text: &str) -> Result<Vec<Event>> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let Some((_, first)) = lines.next() else { return Ok(Vec::new()) };
    let header = serde_json::from_str::<Header>(first).ok().filter(|h| h.format == FORMAT);
    match header.map(|header| header.version) {
        Some(VERSION) => {}
        Some(other) => {
            let problem = format!("is in format {other}, not {VERSION}; upgrade the toolkit");
            return Err(Error::in_file(path, problem));
        }
        None => return Err(Error::in_file(path, "is not a review's journal; move it away")),
    }
    let event = |(number, line)| {
        serde_json::from_str(line).map_err(|error| {
            Error::at_line(path, number, format!("is damaged ({error}); mend or remove the line"))
        })
    };
    lines.map(event).collect()
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::in_file(path, format!("cannot be written ({error}); check the path and the free space"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_journal_cut_at_any_byte_keeps_its_whole_events_and_goes_on() {
        let whole = include_bytes!("../../tests/fixtures/review-v1/journal.jsonl");
        let folder = tempfile::tempdir().unwrap();
        for length in (0..whole.len()).step_by(11).chain([whole.len() - 1]) {
            fs::write(folder.path().join(FILE), &whole[..length]).unwrap();
            let lines = whole[..=length].iter().filter(|byte| **byte == b'\n').count();
            let (mut journal, events) = Journal::open(folder.path()).unwrap();
            assert_eq!(events.len(), lines.saturating_sub(1), "cut at {length}");
            journal.add(&Event::Undo).unwrap();
            journal.file.unlock().unwrap();
            assert_eq!(Journal::open(folder.path()).unwrap().1.len(), events.len() + 1);
        }
    }
}
