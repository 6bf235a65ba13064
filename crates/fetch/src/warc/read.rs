use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use garimpo_base::{Error, Result};
use url::Url;

use super::message::{Head, MAX_BODY_BYTES, http_response};
use super::revisits::Revisits;
use crate::body::{GZIP_MAGIC, ends_as_html};
use crate::response::link;
use crate::{Failure, Response};

#[derive(Debug, PartialEq)]
pub struct Exchange {
    pub url: Url,
    /// A record that cannot be used does not spoil the rest of its file.
    pub response: Result<Response, Failure>,
}

/// The HTTP(S) responses and resources of a file, plain or gzipped, one in memory at a time.
/// Revisits come last, from a second pass.
pub struct Reader {
    path: PathBuf,
    input: Box<dyn BufRead + Send>,
    records: usize,
    revisits: Revisits,
    is_second_pass: bool,
    /// The record that revisits are being given for.
    original: Option<Response>,
    orphans: Vec<Exchange>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable =
            |error| Error::in_file(path, format!("cannot be read ({error}); check the path"));
        let mut input = unpacked(path).map_err(unreadable)?;
        if !input.fill_buf().map_err(unreadable)?.trim_ascii_start().starts_with(b"WARC/") {
            return Err(Error::in_file(path, "is not a WARC file; give a .warc or .warc.gz"));
        }
        let (records, revisits, is_second_pass, original, orphans) = Default::default();
        let path = path.to_owned();
        Ok(Self { path, input, records, revisits, is_second_pass, original, orphans })
    }

    fn next_exchange(&mut self) -> io::Result<Option<Exchange>> {
        while !self.is_second_pass {
            let record = match self.next_record() {
                // As a crawler that was killed leaves it.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof && self.records > 1 => {
                    let (path, last) = (self.path.display(), self.records);
                    tracing::warn!("{path}: ends inside record {last}, which is left out");
                    None
                }
                record => record?,
            };
            let Some((head, block)) = record else {
                (self.orphans, self.is_second_pass) = (self.revisits.settle(), true);
                if self.revisits.are_waiting() {
                    (self.input, self.records) = (unpacked(&self.path)?, 0);
                }
                break;
            };
            if let Some(exchange) = self.take_in(&head, block) {
                return Ok(Some(exchange));
            }
        }
        loop {
            let original = self.original.as_ref();
            if let Some(revisit) = original.and_then(|page| self.revisits.take(self.records, page))
            {
                return Ok(Some(revisit));
            }
            let record = self.revisits.are_waiting().then(|| self.next_record());
            let Some((head, block)) = record.transpose()?.flatten() else {
                return Ok(self.orphans.pop());
            };
            let is_wanted = self.revisits.wait_for(self.records);
            self.original = is_wanted.then(|| response(&head, block).ok()).flatten();
        }
    }

    /// A block that is too large is left out.
    fn next_record(&mut self) -> io::Result<Option<(Head, Option<Vec<u8>>)>> {
        self.records += 1;
        let Some(head) = Head::read(&mut self.input)? else { return Ok(None) };
        let length = head.field("content-length").and_then(|length| length.parse().ok());
        let length = length.filter(|_| head.first_line.starts_with("WARC/"));
        let Some(length) = length else {
            let is_last = self.input.fill_buf()?.is_empty();
            let kind = if is_last { ErrorKind::UnexpectedEof } else { ErrorKind::InvalidData };
            return Err(io::Error::new(kind, "it has no valid header"));
        };
        let (mut block, mut bytes) = ((&mut self.input).take(length), None);
        if length <= MAX_BODY_BYTES as u64 {
            block.read_to_end(bytes.insert(Vec::new()))?;
        }
        io::copy(&mut block, &mut io::sink())?;
        if block.limit() > 0 {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, "it is cut short"));
        }
        Ok(Some((head, bytes)))
    }

    fn take_in(&mut self, head: &Head, block: Option<Vec<u8>>) -> Option<Exchange> {
        let url = url_in(head, "warc-target-uri")?;
        match head.field("warc-type")? {
            "response" | "resource" => {
                let response = response(head, block);
                if response.as_ref().is_ok_and(|response| response.status != 304) {
                    self.revisits.note_original(self.records, head, &url);
                }
                Some(Exchange { url, response })
            }
            "revisit" => {
                let own = block.and_then(|block| http_response(&block).ok());
                self.revisits.add(head, url, url_in(head, "warc-refers-to-target-uri"), own);
                None
            }
            _ => None,
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Exchange>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_exchange().map_err(|error| {
            (self.input, self.revisits) = (Box::new(io::empty()), Revisits::default());
            let problem = format!("record {} is damaged ({error})", self.records);
            Error::in_file(&self.path, format!("{problem}; copy or write the file again"))
        });
        next.transpose()
    }
}

fn unpacked(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let mut input = BufReader::new(File::open(path)?);
    Ok(match input.fill_buf()?.starts_with(GZIP_MAGIC) {
        true => Box::new(BufReader::new(MultiGzDecoder::new(input))),
        false => Box::new(input),
    })
}

fn url_in(head: &Head, field: &str) -> Option<Url> {
    // WARC 1.0's grammar put the URL in angle brackets, and wget follows it.
    let written = head.field(field)?.trim_matches(['<', '>']);
    link(&Url::parse(written).ok()?, written)
}

fn response(head: &Head, block: Option<Vec<u8>>) -> Result<Response, Failure> {
    let block = block.ok_or(Failure::TooLarge(MAX_BODY_BYTES))?;
    let response = if head.field("warc-type") == Some("response") {
        http_response(&block)?
    } else {
        let headers = head.fields.iter().filter(|(name, _)| name == "content-type");
        Response { status: 200, headers: headers.cloned().collect(), body: block }
    };
    match head.field("warc-truncated") {
        Some(cause) if response.status < 300 && !ends_as_html(&response.body) => {
            Err(Failure::Broken(format!("the archive has only its start, for reasons of {cause}")))
        }
        _ => Ok(response),
    }
}
