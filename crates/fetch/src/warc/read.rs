use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use garimpo_base::{Error, Result};
use url::Url;

use crate::body::{GZIP_MAGIC, decompress, take_codings};
use crate::response::{header_text, link};
use crate::{Failure, Response};

const MAX_HEAD_BYTES: u64 = 1 << 20;
const MAX_BODY_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq)]
pub struct Exchange {
    pub url: Url,
    /// A record that cannot be used does not spoil the rest of its file.
    pub response: Result<Response, Failure>,
}

/// The HTTP(S) responses and resources of a file, plain or gzipped, one in memory at a time.
pub struct Reader {
    path: PathBuf,
    input: Box<dyn BufRead + Send>,
    records: usize,
}

/// A first line and its named fields: WARC and HTTP share the form.
struct Head {
    first_line: String,
    fields: Vec<(String, String)>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable =
            |error| Error::in_file(path, format!("cannot be read ({error}); check the path"));
        let mut input: Box<dyn BufRead + Send> =
            Box::new(BufReader::new(File::open(path).map_err(unreadable)?));
        if input.fill_buf().map_err(unreadable)?.starts_with(GZIP_MAGIC) {
            input = Box::new(BufReader::new(MultiGzDecoder::new(input)));
        }
        if !input.fill_buf().map_err(unreadable)?.trim_ascii_start().starts_with(b"WARC/") {
            return Err(Error::in_file(path, "is not a WARC file; give a .warc or .warc.gz"));
        }
        Ok(Self { path: path.to_owned(), input, records: 0 })
    }

    fn next_exchange(&mut self) -> io::Result<Option<Exchange>> {
        loop {
            self.records += 1;
            let Some(head) = Head::read(&mut self.input)? else { return Ok(None) };
            let length = head.field("content-length").and_then(|length| length.parse().ok());
            let length = length.filter(|_| head.first_line.starts_with("WARC/"));
            let length = length.ok_or_else(|| io::Error::other("it has no valid header"))?;
            let mut block = (&mut self.input).take(length);
            let exchange = exchange(&head, &mut block)?;
            io::copy(&mut block, &mut io::sink())?;
            if block.limit() > 0 {
                return Err(io::Error::other("it is cut short"));
            }
            if exchange.is_some() {
                return Ok(exchange);
            }
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Exchange>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_exchange().map_err(|error| {
            self.input = Box::new(io::empty());
            let problem = format!("record {} is damaged ({error})", self.records);
            Error::in_file(&self.path, format!("{problem}; copy or write the file again"))
        });
        next.transpose()
    }
}

impl Head {
    /// Skips empty lines before it. `None` at the end of the input.
    fn read(input: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut input = input.take(MAX_HEAD_BYTES);
        let mut head: Option<Self> = None;
        let mut line = Vec::new();
        loop {
            line.clear();
            if input.read_until(b'\n', &mut line)? == 0 {
                return head.map_or(Ok(None), |_| Err(io::Error::other("its header has no end")));
            }
            let text = String::from_utf8_lossy(line.trim_ascii());
            match &mut head {
                None if text.is_empty() => {}
                None => head = Some(Self { first_line: text.into(), fields: Vec::new() }),
                Some(_) if text.is_empty() => return Ok(head),
                Some(head) if line[0].is_ascii_whitespace() => {
                    if let Some((_, folded)) = head.fields.last_mut() {
                        folded.extend([if folded.is_empty() { "" } else { " " }, &text]);
                    }
                }
                Some(head) => {
                    if let Some(colon) = line.iter().position(|&byte| byte == b':') {
                        let name = String::from_utf8_lossy(&line[..colon]);
                        head.fields.push(header_text(name.trim(), &line[colon + 1..]));
                    }
                }
            }
        }
    }

    fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

fn exchange(head: &Head, block: &mut io::Take<impl Read>) -> io::Result<Option<Exchange>> {
    // WARC 1.0's grammar put the URL in angle brackets, and wget follows it.
    let target = head.field("warc-target-uri").unwrap_or_default().trim_matches(['<', '>']);
    let url = Url::parse(target).ok().and_then(|url| link(&url, target));
    let (Some(url), Some(kind @ ("response" | "resource"))) = (url, head.field("warc-type")) else {
        return Ok(None);
    };
    if block.limit() > MAX_BODY_BYTES as u64 {
        return Ok(Some(Exchange { url, response: Err(Failure::TooLarge(MAX_BODY_BYTES)) }));
    }
    let mut bytes = Vec::new();
    block.read_to_end(&mut bytes)?;
    let response = if kind == "response" {
        http_response(&bytes)
    } else {
        let headers = head.fields.iter().filter(|(name, _)| name == "content-type");
        Ok(Response { status: 200, headers: headers.cloned().collect(), body: bytes })
    };
    Ok(Some(Exchange { url, response }))
}

fn http_response(mut message: &[u8]) -> Result<Response, Failure> {
    let broken = || Failure::Broken("its record holds no HTTP response".into());
    let (status, head) = loop {
        let head = Head::read(&mut message).ok().flatten().ok_or_else(broken)?;
        let status = head.first_line.split_whitespace().nth(1).and_then(|code| code.parse().ok());
        match status.ok_or_else(broken)? {
            100..200 => {}
            status => break (status, head),
        }
    };
    // Many tools undo the chunks and leave the header.
    let chunked = head.field("transfer-encoding").and_then(|_| join_chunks(message));
    let mut response = Response { status, headers: head.fields, body: Vec::new() };
    let codings = take_codings(&mut response);
    response.body =
        decompress(chunked.unwrap_or_else(|| message.into()), &codings, MAX_BODY_BYTES)?;
    if response.body.len() > MAX_BODY_BYTES {
        return Err(Failure::TooLarge(MAX_BODY_BYTES));
    }
    Ok(response)
}

/// `None` if the payload does not begin with a chunk.
fn join_chunks(mut payload: &[u8]) -> Option<Vec<u8>> {
    let mut body = None;
    while payload.first().is_some_and(u8::is_ascii_hexdigit)
        && let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(payload)
    {
        let rest = &payload[start..];
        let (chunk, after) = rest.split_at(size.min(rest.len() as u64) as usize);
        body.get_or_insert_with(Vec::new).extend_from_slice(chunk);
        payload = if size == 0 { &[] } else { after.trim_ascii_start() };
    }
    body
}
