//! Answers from a WARC file, by URL and attempt.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use garimpo_base::{Error, Result, lock};
use rustc_hash::FxHashMap;
use url::Url;

use super::{Failure, Response, warc};

pub struct Recording {
    answers: FxHashMap<Vec<u8>, Vec<Result<Stored, Failure>>>,
    /// The bodies, compressed, in a file with no name: an archive may be larger than memory.
    bodies: Mutex<File>,
}

struct Stored {
    head: Response,
    offset: u64,
    length: u64,
}

/// How often one visit has asked for each URL that has several answers.
#[derive(Default)]
pub struct Attempts(Mutex<FxHashMap<Url, usize>>);

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        let no_room = |error: io::Error| {
            Error::in_file(path, format!("cannot be unpacked ({error}); make room in TMPDIR"))
        };
        let mut bodies = tempfile::tempfile().map_err(no_room)?;
        let mut answers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for exchange in warc::Reader::open(path)? {
            let warc::Exchange { url, response } = exchange?;
            let answer = match response {
                Ok(response) => Ok(store(response, &mut bodies).map_err(no_room)?),
                Err(failure) => Err(failure),
            };
            answers.entry(key_of(&url)).or_default().push(answer);
        }
        if answers.is_empty() {
            return Err(Error::in_file(path, "holds no HTTP response to replay"));
        }
        Ok(Self { answers, bodies: Mutex::new(bodies) })
    }

    /// A URL's responses in the order recorded, and then the last one again.
    pub fn answer(&self, url: &Url, attempts: &Attempts) -> Result<Response, Failure> {
        let answers = self.answers.get(&key_of(url)).ok_or(Failure::NotRecorded)?;
        let mut attempt = 0;
        if answers.len() > 1 {
            let mut attempts = lock(&attempts.0);
            attempt = *attempts.entry(url.clone()).and_modify(|count| *count += 1).or_default();
        }
        let stored = answers[attempt.min(answers.len() - 1)].as_ref().map_err(Failure::clone)?;
        let read = || {
            let mut file = lock(&self.bodies);
            file.seek(SeekFrom::Start(stored.offset))?;
            zstd::decode_all((&*file).take(stored.length))
        };
        let body = read().map_err(|error| Failure::Broken(error.to_string()))?;
        Ok(Response { body, ..stored.head.clone() })
    }
}

/// The same whichever signs a tool has escaped: wget writes `%7C` where browsers send `|`.
fn key_of(url: &Url) -> Vec<u8> {
    let mut key = Vec::new();
    for (at, part) in url.as_str().split('%').enumerate() {
        let code = part.get(..2).filter(|_| at > 0);
        match code.and_then(|code| u8::from_str_radix(code, 16).ok()) {
            Some(byte) if b"/?#&=+;%".contains(&byte) => {
                key.extend(format!("%{byte:02X}{}", &part[2..]).bytes());
            }
            Some(byte) => key.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None if at > 0 => key.extend(format!("%25{part}").bytes()),
            None => key.extend(part.bytes()),
        }
    }
    key
}

fn store(mut response: Response, bodies: &mut File) -> io::Result<Stored> {
    let packed = zstd::bulk::compress(&std::mem::take(&mut response.body), 1)?;
    let offset = bodies.stream_position()?;
    bodies.write_all(&packed)?;
    Ok(Stored { head: response, offset, length: packed.len() as u64 })
}
