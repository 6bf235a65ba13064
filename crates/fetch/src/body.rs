//! Downloads and decompresses a body, within limits.

use std::io::Read;

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use tokio::time::{Instant, timeout_at};

use super::response::header_text;
use super::{Failure, Response};

pub const ACCEPTED_CODINGS: &str = "gzip, deflate, br, zstd";
pub const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const MAX_CODINGS: usize = 4;
/// The body of a redirect or an error is of little use, and never a reason to fail.
const MAX_ASIDE_BYTES: usize = 256 << 10;

/// Which bodies are worth their download.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Page,
    /// The same, up to the limit that sitemaps.org sets.
    Sitemap,
    Anything,
    /// The start of a body that is over the limit is enough.
    Start,
}

pub async fn download(
    mut incoming: reqwest::Response,
    wanted: Wanted,
    limit: usize,
    deadline: Instant,
) -> Result<Response, Failure> {
    let headers = incoming.headers().iter();
    let headers = headers.map(|(name, value)| header_text(name.as_str(), value.as_bytes()));
    let status = incoming.status().as_u16();
    let mut response = Response { status, headers: headers.collect(), body: Vec::new() };
    let ends_by_closing =
        ["content-length", "transfer-encoding"].iter().all(|name| response.header(name).is_none());
    let codings = take_codings(&mut response);
    let kind = response.media_type();
    if matches!(wanted, Wanted::Page | Wanted::Sitemap) && is_media(&kind, incoming.url().path()) {
        return Ok(response);
    }
    let is_aside = status >= 300;
    let limit = if is_aside { limit.min(MAX_ASIDE_BYTES) } else { limit };
    let may_be_binary = matches!(wanted, Wanted::Page | Wanted::Sitemap)
        && codings.is_empty()
        && !kind.starts_with("text/");
    let read = async {
        let announced = incoming.content_length().unwrap_or(0);
        if announced > limit as u64 && wanted != Wanted::Start {
            return Err(Failure::TooLarge(limit));
        }
        let mut bytes = Vec::with_capacity(announced.min(1 << 20) as usize);
        while bytes.len() <= limit {
            match incoming.chunk().await {
                Ok(Some(chunk)) if bytes.is_empty() && may_be_binary && is_binary(&chunk) => break,
                Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
                Ok(None) => break,
                Err(error) if ends_by_closing && lacks_close_notify(&error) => break,
                Err(error) => {
                    // A wrong length or a missing last chunk does not spoil a page that is all there.
                    let whole = decompress(bytes, &codings, limit).ok().filter(|b| ends_as_html(b));
                    return whole.ok_or_else(|| error.into());
                }
            }
        }
        if bytes.len() > limit && wanted != Wanted::Start {
            return Err(Failure::TooLarge(limit));
        }
        decompress(bytes, &codings, limit)
    };
    let body = timeout_at(deadline, read).await.unwrap_or(Err(Failure::TimedOut { again: false }));
    response.body = match body {
        Ok(body) if body.len() <= limit || wanted == Wanted::Start => body,
        _ if is_aside => Vec::new(),
        Ok(_) => return Err(Failure::TooLarge(limit)),
        Err(failure) => return Err(failure),
    };
    response.body.truncate(limit);
    Ok(response)
}

/// Browsers take a TLS connection that is closed without notice for the end of such a body.
fn lacks_close_notify(error: &reqwest::Error) -> bool {
    let first: &dyn std::error::Error = error;
    let mut causes = std::iter::successors(Some(first), |error| error.source());
    causes.any(|cause| cause.to_string().contains("close_notify"))
}

/// Removes the headers that describe the body in transit, and gives its codings in the order applied.
pub fn take_codings(response: &mut Response) -> Vec<String> {
    let mut codings = Vec::new();
    response.headers.retain(|(name, value)| {
        if name == "content-encoding" {
            codings.extend(value.split(',').map(|coding| coding.trim().to_ascii_lowercase()));
        }
        !describes_transit(name)
    });
    codings
}

pub fn describes_transit(header: &str) -> bool {
    matches!(header, "content-encoding" | "content-length" | "transfer-encoding")
}

/// Stops one byte past `limit`. As in browsers, an unknown coding is ignored, deflate may lack its
/// wrapper, and a damaged end does not void what came before.
pub fn decompress(mut body: Vec<u8>, codings: &[String], limit: usize) -> Result<Vec<u8>, Failure> {
    if codings.len() > MAX_CODINGS {
        return Err(Failure::Undecodable);
    }
    for coding in codings.iter().rev() {
        let packed = body.as_slice();
        let decoder: Box<dyn Read> = match (coding.as_str(), packed) {
            (_, []) => break,
            ("gzip" | "x-gzip" | "deflate", _) if packed.starts_with(GZIP_MAGIC) => {
                Box::new(MultiGzDecoder::new(packed))
            }
            ("deflate", &[a, b, ..]) if a & 15 == 8 && u16::from_be_bytes([a, b]) % 31 == 0 => {
                Box::new(ZlibDecoder::new(packed))
            }
            ("deflate", _) => Box::new(DeflateDecoder::new(packed)),
            ("br", _) => Box::new(brotli_decompressor::Decompressor::new(packed, 16 << 10)),
            ("zstd", _) => Box::new(zstd::Decoder::new(packed).map_err(|_| Failure::Undecodable)?),
            _ => continue,
        };
        let mut plain = Vec::new();
        let outcome = decoder.take((limit as u64).saturating_add(1)).read_to_end(&mut plain);
        if plain.len() > limit {
            return Ok(plain);
        } else if outcome.is_ok() || !plain.is_empty() {
            body = plain;
        } else if !packed.trim_ascii_start().starts_with(b"<") {
            return Err(Failure::Undecodable);
        }
    }
    Ok(body)
}

fn is_media(kind: &str, path: &str) -> bool {
    let kinds = ["image/", "video/", "audio/", "font/", "model/", "application/pdf"];
    kinds.iter().any(|start| kind.starts_with(start))
        || (kind != "text/html" && (path.ends_with(".tar.gz") || path.ends_with(".tgz")))
}

/// Neither text nor gzip, whatever its type says.
fn is_binary(start: &[u8]) -> bool {
    !start.starts_with(GZIP_MAGIC)
        && encoding_rs::Encoding::for_bom(start).is_none()
        && start.iter().take(512).any(|&byte| byte < 9)
}

pub fn ends_as_html(body: &[u8]) -> bool {
    body.trim_ascii_end().last_chunk::<7>().is_some_and(|end| end.eq_ignore_ascii_case(b"</html>"))
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

    use super::*;

    const PAGE: &[u8] = b"<p>A flat by the harbour</p>";

    fn all(mut reader: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        all(GzEncoder::new(bytes, Compression::fast()))
    }

    fn undo(body: Vec<u8>, codings: &str) -> Result<Vec<u8>, Failure> {
        decompress(body, &codings.split(' ').map(String::from).collect::<Vec<_>>(), 1000)
    }

    #[test]
    fn codings_are_undone_as_leniently_as_in_a_browser() {
        let packed = gzip(PAGE);
        // RFC 7932: one uncompressed meta-block, then an empty last one.
        let header = (((PAGE.len() as u32 - 1) << 4) | 1 << 20).to_le_bytes();
        for (codings, body) in [
            ("x-gzip", packed.clone()),
            ("gzip", packed[..packed.len() - 8].to_vec()),
            ("gzip", [&packed[..], b"<!-- cached -->"].concat()),
            ("gzip", [gzip(&PAGE[..9]), gzip(&PAGE[9..])].concat()),
            ("gzip", PAGE.to_vec()),
            ("deflate", all(ZlibEncoder::new(PAGE, Compression::fast()))),
            ("deflate", all(DeflateEncoder::new(PAGE, Compression::fast()))),
            ("br", [&header[..3], PAGE, &[3]].concat()),
            ("gzip zstd", zstd::encode_all(&packed[..], 1).unwrap()),
            ("utf-8", PAGE.to_vec()),
        ] {
            assert_eq!(undo(body, codings).as_deref(), Ok(PAGE), "{codings}");
        }
        assert_eq!(undo(vec![0xff; 40], "zstd"), Err(Failure::Undecodable));
    }

    #[test]
    fn a_bomb_is_opened_no_further_than_the_limit() {
        assert_eq!(undo(gzip(&gzip(&vec![b' '; 50_000])), "gzip gzip").unwrap().len(), 1001);
    }
}
