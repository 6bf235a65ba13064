//! The headers of a record, and the HTTP message in it.

use std::io::{self, BufRead, Read};

use crate::body::{decompress, take_codings};
use crate::response::header_text;
use crate::{Failure, Response};

const MAX_HEAD_BYTES: u64 = 1 << 20;
pub const MAX_BODY_BYTES: usize = 64 << 20;

/// A first line and its named fields: WARC and HTTP share the form.
pub struct Head {
    pub first_line: String,
    pub fields: Vec<(String, String)>,
}

impl Head {
    /// Skips empty lines before it. `None` at the end of the input.
    pub fn read(input: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut input = input.take(MAX_HEAD_BYTES);
        let mut head: Option<Self> = None;
        let mut line = Vec::new();
        loop {
            line.clear();
            if input.read_until(b'\n', &mut line)? == 0 {
                return head.map_or(Ok(None), |_| Err(io::ErrorKind::UnexpectedEof.into()));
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

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

pub fn http_response(mut message: &[u8]) -> Result<Response, Failure> {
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
