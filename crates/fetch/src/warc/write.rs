use std::io::{self, Write};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use url::Url;

use crate::Response;
use crate::body::describes_transit;

/// The record that opens a file.
pub fn write_info(out: &mut dyn Write) -> io::Result<()> {
    let block = concat!(
        "software: garimpo/",
        env!("CARGO_PKG_VERSION"),
        "\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n",
        "description: Bodies are stored decompressed, with headers to match.\r\n",
    );
    let fields = "WARC-Type: warcinfo\r\nContent-Type: application/warc-fields\r\n";
    write_record(out, fields, SystemTime::now(), block.as_bytes())
}

pub fn write_exchange(
    out: &mut dyn Write,
    url: &Url,
    at: SystemTime,
    response: &Response,
) -> io::Result<()> {
    let status = reqwest::StatusCode::from_u16(response.status).ok();
    let reason = status.and_then(|status| status.canonical_reason()).unwrap_or("Unknown");
    let mut block = Vec::with_capacity(response.body.len() + 1024);
    write!(block, "HTTP/1.1 {} {reason}\r\n", response.status)?;
    for (name, value) in response.headers.iter().filter(|(name, _)| !describes_transit(name)) {
        write!(block, "{name}: {}\r\n", value.replace(['\r', '\n'], " "))?;
    }
    write!(block, "content-length: {}\r\n\r\n", response.body.len())?;
    block.extend_from_slice(&response.body);
    let fields = format!(
        "WARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Payload-Digest: {}\r\n\
         Content-Type: application/http;msgtype=response\r\n",
        digest(&response.body)
    );
    write_record(out, &fields, at, &block)
}

/// A gzip member of its own, so that an index can point at it.
fn write_record(out: &mut dyn Write, fields: &str, at: SystemTime, block: &[u8]) -> io::Result<()> {
    let head = format!(
        "WARC/1.1\r\n{fields}WARC-Record-ID: <urn:uuid:{}>\r\nWARC-Date: {}\r\n\
         WARC-Block-Digest: {}\r\nContent-Length: {}\r\n\r\n",
        random_uuid(),
        iso_date(at),
        digest(block),
        block.len()
    );
    let mut member = GzEncoder::new(out, Compression::default());
    for part in [head.as_bytes(), block, b"\r\n\r\n"] {
        member.write_all(part)?;
    }
    member.finish().map(drop)
}

fn digest(bytes: &[u8]) -> String {
    let hex = garimpo_base::hex(&Sha256::digest(bytes));
    format!("sha256:{hex}")
}

fn random_uuid() -> String {
    let hex = format!("{:032x}", rand::random::<u128>());
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

/// Rearranged from `Sun, 06 Nov 1994 08:49:37 GMT`, whose fields have fixed places.
fn iso_date(at: SystemTime) -> String {
    let date = httpdate::fmt_http_date(at);
    let month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(&date[8..11]).unwrap_or(0) / 3 + 1;
    format!("{}-{month:02}-{}T{}Z", &date[12..16], &date[5..7], &date[17..25])
}
