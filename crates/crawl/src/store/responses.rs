//! What the sites answered, shared by all runs.

use std::time::{Duration, UNIX_EPOCH};

use garimpo_base::Result;
use garimpo_fetch::Response;
use garimpo_page::Page;
use rusqlite::{Connection, OptionalExtension, params};
use url::Url;

use super::{Store, failed, json_at, parsed_at, to_json};
use crate::outcome::Recording;
use crate::request::{Kind, Request};
use crate::step::Step;

const COMPRESSION_LEVEL: i32 = 1;

impl Store {
    pub fn find_response(&self, site: &str, request: &Request) -> Result<Option<i64>> {
        let sql = "SELECT id FROM responses WHERE site = ? AND kind = ? AND url = ? AND attempt = ? AND visit = ?";
        let key =
            params![site, request.kind.name(), request.url.as_str(), request.attempt, self.visit()];
        self.with(|db| db.prepare_cached(sql)?.query_row(key, |row| row.get(0)).optional())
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

    /// Stores a new response and, in the same transaction, whatever `then` adds for its row.
    pub(super) fn add_response<T>(
        &self,
        site: &str,
        request: &Request,
        recording: &Recording,
        then: impl FnOnce(&Connection, i64) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let pack = |bytes: &[u8]| {
            zstd::bulk::compress(bytes, COMPRESSION_LEVEL)
                .map_err(|error| failed(&self.folder, error))
        };
        let response = recording.answer.as_ref().ok();
        let body = response.map(|response| pack(&response.body)).transpose()?;
        let snapshots = (!recording.snapshots.is_empty())
            .then(|| pack(to_json(&recording.snapshots).as_bytes()))
            .transpose()?;
        let downloaded = response.filter(|_| !recording.is_revalidated);
        let (kind, url, visit) = (request.kind.name(), request.url.as_str(), self.visit());
        let values = params![
            site,
            kind,
            url,
            request.attempt,
            visit,
            recording.at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64,
            response.map(|response| response.status),
            recording.is_revalidated,
            downloaded.map_or(0, |response| response.body.len() as i64),
            recording.answer.as_ref().err().map(to_json),
            response.map(|response| to_json(&response.headers)),
            snapshots,
            body,
        ];
        self.with(|db| {
            let transaction = db.transaction()?;
            if visit > 1 && response.is_some_and(|response| response.status == 200) {
                let sql = "DELETE FROM responses WHERE site = ? AND kind = ? AND url = ? AND visit < ?";
                transaction.prepare_cached(sql)?.execute(params![site, kind, url, visit])?;
            }
            let sql =
                "INSERT OR REPLACE INTO responses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
            let response = transaction.prepare_cached(sql)?.insert(values)?;
            let added = then(&transaction, response)?;
            transaction.commit().map(|()| added)
        })
    }

    /// Keeps the latest robots.txt, so that a WARC of the crawl holds it.
    pub fn add_robots(&self, site: &str, url: Url, response: Response) -> Result<()> {
        let request = Request::unlinked(Kind::Robots, url, 0);
        self.add_response(site, &request, &Recording::now(Ok(response)), |_, _| Ok(()))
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
