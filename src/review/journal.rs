//! The file that is a review's only truth: a line of JSON for each thing that the person did.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::sample::Sample;

pub const FILE: &str = "journal.jsonl";
const FORMAT: &str = "garimpo-review";
/// Version 2 adds `retract`, `teach`, and an action's `tab` and its pages' `digest`.
const VERSION: u32 = 2;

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
    /// Takes back the action that has this place among those that stand.
    Retract {
        action: usize,
    },
    Sample(Sample),
    Teach(Box<Teaching>),
}

/// A column's value on one page. With no value, the page's site forgets the column.
#[derive(Debug, Serialize, Deserialize)]
pub struct Teaching {
    pub page: Record,
    pub site: String,
    pub column: String,
    pub value: Option<String>,
}

/// One answer, for one page or for a whole template.
#[derive(Debug, Serialize, Deserialize)]
pub struct Action {
    pub source: Source,
    pub answer: Answer,
    /// The first is the page that was on the screen.
    pub pages: Vec<Record>,
    /// The browser's tab in which it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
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
    /// Of a corpus's file, whose path another corpus may have too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// What that corpus said of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<Url>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
}

impl Record {
    pub fn url(&self) -> Option<Url> {
        self.address.clone().or_else(|| self.page.parse().ok())
    }
}

pub struct Journal {
    path: PathBuf,
    /// Locked until the process ends, however it ends.
    file: File,
    /// Of its whole lines.
    length: u64,
    /// Where the header has the digit of an earlier version.
    old_version_at: Option<usize>,
}

impl Journal {
    /// Opens or starts the journal in `folder`, for this process alone, and gives its events.
    pub fn open(folder: &Path) -> Result<(Self, Vec<Event>)> {
        let path = folder.join(FILE);
        let failed = |error| unwritable(&path, error);
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::in_file(folder, "is in use by another `toolkit review`; stop that one first")
            }
            TryLockError::Error(error) => failed(error),
        })?;
        let mut journal = Self { path, file, length: 0, old_version_at: None };
        let (bytes, events) = journal.read()?;
        journal.length = bytes.len() as u64;
        if bytes.trim_ascii().is_empty() {
            journal.append(&Header { format: FORMAT.into(), version: VERSION })?;
        } else if !bytes.ends_with(b"\n") {
            journal.append_bytes(b"\n")?;
        }
        let mut header = bytes.iter().take_while(|byte| **byte != b'}');
        journal.old_version_at = header.position(|byte| *byte == b'1');
        Ok((journal, events))
    }

    /// Its whole lines, and their events.
    fn read(&mut self) -> Result<(Vec<u8>, Vec<Event>)> {
        let mut bytes = Vec::new();
        let read = self.file.rewind().and_then(|()| self.file.read_to_end(&mut bytes));
        read.map_err(|error| unwritable(&self.path, error))?;
        bytes.truncate(without_torn_line(&bytes));
        let events = parse(&self.path, &garimpo_page::text::decode(&bytes))?;
        Ok((bytes, events))
    }

    /// Returns once the event is on the disk, with the length to [go back to](Self::cut_to).
    pub fn add(&mut self, event: &Event) -> Result<u64> {
        // What is written to a deleted file is lost without an error.
        if !self.path.is_file() {
            return Err(Error::in_file(
                &self.path,
                "is gone; put it back, and start `toolkit review` again",
            ));
        }
        if let Some(at) = self.old_version_at {
            let upgrade = || {
                let mut file = File::options().write(true).open(&self.path)?;
                file.seek(io::SeekFrom::Start(at as u64))?;
                write!(file, "{VERSION}")
            };
            upgrade().map_err(|error| unwritable(&self.path, error))?;
            self.old_version_at = None;
        }
        let before = self.length;
        self.append(event).map(|()| before)
    }

    /// Gives the events that are left.
    pub fn cut_to(&mut self, length: u64) -> Result<Vec<Event>> {
        self.length = length;
        self.append_bytes(b"")?;
        Ok(self.read()?.1)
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
        Some(1..=VERSION) => {}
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
