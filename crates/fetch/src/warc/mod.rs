//! WARC files: version 1.1 out, and any version in.

mod message;
mod read;
mod revisits;
mod write;

pub use read::{Exchange, Reader};
pub use write::{write_exchange, write_info};

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::time::{Duration, UNIX_EPOCH};

    use url::Url;

    use super::*;
    use crate::Failure;
    use crate::Response;
    use garimpo_base::Result;

    fn read(bytes: &[u8]) -> Result<Vec<Exchange>> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        Reader::open(file.path())?.collect()
    }

    fn record(kind: &str, block: &[u8]) -> Vec<u8> {
        let head = format!(
            "WARC/1.0\r\nwarc-type: {kind}\r\nWARC-Target-URI:\r\n <http://a.test/>\r\n\
             Content-Type: text/html\r\nContent-Length: {}\r\n\r\n",
            block.len()
        );
        [head.as_bytes(), block, b"\r\n\r\n"].concat()
    }

    #[test]
    fn what_is_written_is_read_back() {
        let url = Url::parse("http://a.test/são?a=1").unwrap();
        let headers = vec![("set-cookie".into(), "a=1".into()), ("set-cookie".into(), "b".into())];
        let response = Response { status: 200, headers, body: b"\r\n\r\nWARC/1.1\r\n\0".to_vec() };
        let mut file = Vec::new();
        write_info(&mut file).unwrap();
        let at = UNIX_EPOCH + Duration::from_secs(784_111_777);
        write_exchange(&mut file, &url, at, &response).unwrap();
        assert_eq!(read(&file).unwrap(), [Exchange { url, response: Ok(response) }]);
        let mut text = String::new();
        flate2::read::MultiGzDecoder::new(&file[..]).read_to_string(&mut text).unwrap();
        assert!(text.contains("WARC-Date: 1994-11-06T08:49:37Z\r\n"));
    }

    #[test]
    fn other_tools_payloads_are_undone() {
        let mut packed = Vec::new();
        let mut packer = flate2::read::GzEncoder::new(&b"<p>flat"[..], Default::default());
        packer.read_to_end(&mut packed).unwrap();
        let head =
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n";
        let rest = format!("\r\n{:x};note\r\n", packed.len() - 5);
        let chunks = [b"5\r\n", &packed[..5], rest.as_bytes(), &packed[5..], b"\r\n0\r\n\r\n"];
        let file = [
            record("request", b"GET / HTTP/1.1\r\n\r\n"),
            record("response", &[head.as_bytes(), &chunks.concat()].concat()),
            record("response", format!("{head}<p>flat").as_bytes()),
            record("response", b"HTTP/2 200\n\n<p>flat"),
            record("resource", b"<p>flat"),
            record("response", b"nonsense"),
        ];
        let exchanges = read(&file.concat()).unwrap();
        let bodies: Vec<_> = exchanges.into_iter().map(|e| e.response.map(|r| r.body)).collect();
        assert_eq!(bodies[..4], vec![Ok(b"<p>flat".to_vec()); 4]);
        assert!(matches!(bodies[4..], [Err(Failure::Broken(_))]));
    }

    #[test]
    fn a_file_cut_anywhere_inside_its_last_record_keeps_the_others() {
        let whole = record("response", b"HTTP/1.1 200 OK\r\n\r\n<p>flat");
        for length in 1..whole.len() - 4 {
            assert_eq!(read(&[&whole[..], &whole[..length]].concat()).unwrap().len(), 1);
        }
        let damaged = read(&[&whole[..], b"noise\r\n\r\n", &whole[..]].concat());
        assert!(damaged.unwrap_err().to_string().contains("record 2"));
        assert!(read(b"url,label\n").unwrap_err().to_string().contains("not a WARC file"));
    }
}
