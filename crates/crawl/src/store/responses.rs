//! What the sites answered, shared by all runs.

use std::cell::RefCell;
use std::time::{Duration, UNIX_EPOCH};

use garimpo_base::Result;
use garimpo_fetch::Response;
use garimpo_page::Page;
use rusqlite::{Connection, OptionalExtension, Row, params};
use rustc_hash::FxHashMap;
use url::Url;
use zstd::bulk::Compressor;

use super::writer::Write;
use super::{Store, failed, json_at, parsed_at, to_json};
use crate::outcome::Recording;
use crate::request::{Kind, Request};
use crate::step::Step;

const COMPRESSION_LEVEL: i32 = 1;

thread_local! {
    static PACKER: RefCell<Compressor<'static>> = RefCell::new(Compressor::new(COMPRESSION_LEVEL).expect("a valid level"));
}

/// Inserts a response, and gives its row.
pub type ResponseWrite = Box<dyn FnOnce(&Connection) -> rusqlite::Result<i64> + Send>;

/// The rows of the responses that a site gave in this visit.
#[derive(Default)]
pub struct Answered(FxHashMap<(String, String, u32), i64>);

impl Answered {
    pub fn get(&self, request: &Request) -> Option<i64> {
        let key = || (request.kind.to_string(), request.url.to_string(), request.attempt);
        (!self.0.is_empty()).then(|| self.0.get(&key()).copied())?
    }
}

impl Store {
    /// Those that `run` has not used: another run's, or those of a plan that was replaced.
    pub fn answered(&self, run: &str, site: &str) -> Result<Answered> {
        let sql = "SELECT kind, url, attempt, id FROM responses r WHERE site = ? AND visit = ? AND NOT EXISTS
                       (SELECT 1 FROM steps INDEXED BY steps_by_response WHERE response = r.id AND run = ?)";
        let entry = |row: &Row| Ok(((row.get(0)?, row.get(1)?, row.get(2)?), row.get(3)?));
        self.with(|db| {
            db.prepare_cached(sql)?.query_map(params![site, self.visit(), run], entry)?.collect()
        })
        .map(Answered)
    }

    pub fn recording(&self, response: i64) -> Result<Recording> {
        let sql = "SELECT at, status, failure, headers, snapshots, body, revalidated FROM responses WHERE id = ?";
        let (at, answer, snapshots, is_revalidated): (i64, _, Option<Vec<u8>>, _) =
            self.with(|db| {
                db.prepare_cached(sql)?.query_row([response], |row| {
                    let answer = match row.get(1)? {
                        Some(status) => {
                            Ok(Response { status, headers: json_at(row, 3)?, body: row.get(5)? })
                        }
                        None => Err(json_at(row, 2)?),
                    };
                    Ok((row.get(0)?, answer, row.get(4)?, row.get(6)?))
                })
            })?;
        let unpack = || -> std::io::Result<Recording> {
            let mut recording = Recording {
                at: UNIX_EPOCH + Duration::from_millis(at.unsigned_abs()),
                answer,
                snapshots: Vec::new(),
                is_revalidated,
            };
            if let Ok(response) = &mut recording.answer {
                response.body = zstd::decode_all(&*response.body)?;
            }
            if let Some(packed) = snapshots {
                recording.snapshots = serde_json::from_slice(&zstd::decode_all(&*packed)?)?;
            }
            Ok(recording)
        };
        unpack().map_err(|error| failed(&self.folder, error))
    }

    /// A step's response as the detector saw it: as the browser had it, if it was rendered.
    pub fn as_read(&self, step: &Step) -> Result<Option<Response>> {
        let recording = self.recording(step.response)?;
        let rendered = recording.snapshots.into_iter().next().map(|html| Response {
            status: 200,
            headers: vec![("content-type".into(), "text/html; charset=utf-8".into())],
            body: html.into_bytes(),
        });
        Ok(rendered.or(recording.answer.ok()))
    }

    /// None for a step that gave no page.
    pub fn page(&self, step: &Step) -> Result<Option<Page>> {
        let response = self.as_read(step)?.filter(|_| step.probability.is_some());
        Ok(response.and_then(|response| response.page(&step.request.url).ok()))
    }

    pub(super) fn response_write(
        &self,
        site: &str,
        request: &Request,
        recording: &Recording,
    ) -> Result<ResponseWrite> {
        let pack = |bytes: &[u8]| {
            PACKER
                .with_borrow_mut(|packer| packer.compress(bytes))
                .map_err(|error| failed(&self.folder, error))
        };
        let response = recording.answer.as_ref().ok();
        let body = response.map(|response| pack(&response.body)).transpose()?;
        let snapshots = (!recording.snapshots.is_empty())
            .then(|| pack(to_json(&recording.snapshots).as_bytes()))
            .transpose()?;
        let bytes = response
            .filter(|_| !recording.is_revalidated)
            .map_or(0, |response| response.body.len() as i64);
        let at = recording.at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        let (status, headers) =
            response.map(|response| (response.status, to_json(&response.headers))).unzip();
        let (failure, is_revalidated) =
            (recording.answer.as_ref().err().map(to_json), recording.is_revalidated);
        let (site, kind, url) = (site.to_owned(), request.kind.name(), request.url.to_string());
        let (attempt, visit) = (request.attempt, self.visit());
        Ok(Box::new(move |db| {
            if visit > 1 && status == Some(200) {
                let sql =
                    "DELETE FROM responses WHERE site = ? AND kind = ? AND url = ? AND visit < ?";
                db.prepare_cached(sql)?.execute(params![site, kind, url, visit])?;
            }
            let sql = "INSERT OR REPLACE INTO responses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
            db.prepare_cached(sql)?.insert(params![
                site,
                kind,
                url,
                attempt,
                visit,
                at,
                status,
                is_revalidated,
                bytes,
                failure,
                headers,
                snapshots,
                body
            ])
        }))
    }

    /// Keeps the latest robots.txt, so that a WARC of the crawl holds it.
    pub fn robots_write(&self, site: &str, url: Url, response: Response) -> Result<Write> {
        let request = Request::unlinked(Kind::Robots, url, 0);
        let write = self.response_write(site, &request, &Recording::now(Ok(response)))?;
        Ok(Box::new(|db| Ok((0, write(db)?))))
    }

    /// The robots.txt that governed a URL in this visit, unless it was missing or redirected.
    pub(crate) fn robots_for(&self, site: &str, url: &Url) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT id FROM responses WHERE site = ? AND kind = 'robots' AND url = ? AND status = 200";
        let address = url.join("/robots.txt").map(String::from).unwrap_or_default();
        let row =
            self.with(|db| db.query_row(sql, [site, &address], |row| row.get(0)).optional())?;
        let recording = row.map(|row| self.recording(row)).transpose()?;
        Ok(recording.and_then(|recording| Some(recording.answer.ok()?.body)))
    }

    /// The row and URL of every response of the latest visit, in the order that they came.
    pub fn responses(&self) -> Result<Vec<(i64, Url)>> {
        let sql = "SELECT id, url FROM responses WHERE visit = ? ORDER BY id";
        self.with(|db| {
            db.prepare(sql)?
                .query_map([self.visit()], |row| Ok((row.get(0)?, parsed_at(row, 1)?)))?
                .collect()
        })
    }

    /// On each site that was down, forgets what came after its last page, so that it is tried again.
    pub fn forget_outages(&self) -> Result<()> {
        self.with(|db| {
            db.execute_batch(&format!(
                "BEGIN;
                 CREATE TEMP TABLE down AS
                     SELECT site, (SELECT coalesce(max(response), 0) FROM steps
                                   WHERE site = summaries.site AND probability IS NOT NULL) AS last_page
                     FROM summaries WHERE summary ->> 'problem' IS NOT NULL;
                 DELETE FROM responses WHERE id IN (SELECT id FROM down JOIN responses USING (site) WHERE id > last_page AND visit = {});
                 DELETE FROM summaries WHERE site IN (SELECT site FROM down);
                 DROP TABLE down;
                 COMMIT",
                self.visit()
            ))
        })
    }
}
