//! What the store carries from one visit to the next.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering;

use garimpo_base::{Result, files};
use garimpo_fetch::Validators;
use garimpo_fields::READER_VERSION;
use garimpo_page::Layout;
use rusqlite::{OptionalExtension, params};
use serde_json::{Map, Value};
use url::Url;

use super::labels::REJECTED_COPIES;
use super::{Store, failed, json_at, to_json};
use crate::memory::{Gist, Past, Visit};
use crate::plan::Taught;
use crate::request::Request;
use crate::step::Step;

const COMPRESSION_LEVEL: i32 = 3;
/// A file that is there from just before a refresh closes its visit until its caller has the result.
const RECEIPT: &str = "crawl.closing";
const TO_RETRY: &str = "to retry";

/// All that changes in the store when a visit begins, or its plan is replaced.
pub struct Turnover {
    pub visit: u32,
    /// They hold `sites`, whose responses are kept.
    pub settings: Map<String, Value>,
    /// By site, as [`Store::pack_past`] gives them.
    pub pasts: Vec<(String, Vec<u8>)>,
    /// Their bodies stay, so that a person can review an entity that a visit does not get to.
    pub kept_pages: Vec<Url>,
    /// As [`Store::rejected_copies`] gives them.
    pub rejections: BTreeMap<Url, Url>,
    /// The earliest visits whose responses, and whose records of a removed site, are kept.
    pub oldest_response: u32,
    pub oldest_past: u32,
}

impl Store {
    pub(crate) fn visit(&self) -> u32 {
        self.visit.load(Ordering::Relaxed)
    }

    /// From now on, a refresh begins a new visit, and a resumed crawl starts `to_retry` afresh.
    pub fn close_visit(&self, to_retry: &[&str]) -> Result<()> {
        self.set(TO_RETRY, &to_retry)?;
        self.set("visit", &Visit { is_open: false, ..self.latest_visit()? })
    }

    pub(crate) fn forget_sites_to_retry(&self) -> Result<()> {
        let sites = format!(
            "(SELECT site.value FROM settings, json_each(settings.value) AS site WHERE name = '{TO_RETRY}')"
        );
        self.with(|db| {
            db.execute_batch(&format!(
                "BEGIN;
                 DELETE FROM responses WHERE site IN {sites} AND visit = {};
                 DELETE FROM summaries WHERE site IN {sites};
                 DELETE FROM settings WHERE name = '{TO_RETRY}';
                 COMMIT",
                self.visit()
            ))
        })
    }

    /// Until [`Self::give_receipt`], a refresh takes the visit for one that was cut off. The store
    /// is closed, and the result printed, too long before the process ends to tell that itself.
    pub fn await_receipt(&self) -> Result<()> {
        files::write(&self.folder.join(RECEIPT), [])
    }

    pub(crate) fn awaits_receipt(&self) -> bool {
        self.folder.join(RECEIPT).exists()
    }

    pub fn give_receipt(folder: &Path) {
        // Most visits have none to give.
        let _ = std::fs::remove_file(folder.join(RECEIPT));
    }

    pub fn past(&self, site: &str) -> Result<Past> {
        let sql = "SELECT past FROM history WHERE site = ?";
        let packed: Option<Vec<u8>> =
            self.with(|db| db.prepare_cached(sql)?.query_row([site], |row| row.get(0)).optional())?;
        let Some(packed) = packed else { return Ok(Past::default()) };
        let unpack = || -> std::io::Result<Past> {
            Ok(serde_json::from_slice(&zstd::decode_all(&*packed)?)?)
        };
        unpack().map_err(|error| failed(&self.folder, error))
    }

    pub fn pack_past(&self, past: &Past) -> Result<Vec<u8>> {
        zstd::bulk::compress(to_json(past).as_bytes(), COMPRESSION_LEVEL)
            .map_err(|error| failed(&self.folder, error))
    }

    /// It is stored only for pages that looked like entities, and as the reader of that day made it.
    pub fn stored_gist(&self, step: &Step) -> Result<Option<Gist>> {
        let sql = "SELECT gist FROM steps WHERE id = ? AND gist IS NOT NULL";
        self.with(|db| {
            db.prepare_cached(sql)?.query_row([step.id], |row| json_at(row, 0)).optional()
        })
    }

    /// As today's reader makes it of the page alone.
    pub fn gist(&self, step: &Step) -> Result<Gist> {
        if let Some(gist) = self.stored_gist(step)?.filter(|gist| gist.reader == READER_VERSION) {
            return Ok(gist);
        }
        Ok(self.page(step)?.map(|page| Gist::of(&page, &Layout::of(&page))).unwrap_or_default())
    }

    /// The rows that a site has been taught, or that all have.
    pub fn taught(&self, site: Option<&str>) -> Result<Vec<Taught>> {
        let sql = "SELECT row.value FROM settings, json_each(settings.value) AS row
                   WHERE name IN ('taught', 'taught in review') AND coalesce(row.value ->> 'site' = ?, true)
                   ORDER BY name, row.key";
        self.with(|db| db.prepare_cached(sql)?.query_map([site], |row| json_at(row, 0))?.collect())
    }

    /// They are kept apart from a file's rows, so that neither replaces the other.
    pub fn replace_taught_in_review(&self, rows: &[Taught]) -> Result<()> {
        self.set("taught in review", &rows)
    }

    /// The response that an earlier visit had for this request, and how to ask whether it has changed.
    pub fn earlier_response(
        &self,
        site: &str,
        request: &Request,
    ) -> Result<Option<(i64, Validators)>> {
        let sql = "SELECT id, headers FROM responses WHERE site = ? AND kind = ? AND url = ? AND visit < ?
                   ORDER BY id DESC";
        let key = params![site, request.kind.name(), request.url.as_str(), self.visit()];
        self.with(|db| {
            let read = |row: &rusqlite::Row| {
                Ok((row.get(0)?, Validators::of(&json_at::<Vec<_>>(row, 1)?)))
            };
            db.prepare_cached(sql)?.query_row(key, read).optional()
        })
    }

    /// One transaction, so that a visit has either begun or not.
    pub fn turn_over(&self, turnover: &Turnover) -> Result<()> {
        let Turnover {
            visit,
            settings,
            pasts,
            kept_pages,
            rejections,
            oldest_response,
            oldest_past,
        } = turnover;
        self.with(|db| {
            let transaction = db.transaction()?;
            transaction.execute_batch(
                "DELETE FROM verdicts; DELETE FROM steps; DELETE FROM summaries;
                 DELETE FROM settings WHERE name LIKE 'run %'",
            )?;
            let sql = "INSERT OR REPLACE INTO settings VALUES (?, ?), (?, '[]')";
            transaction.execute(sql, params![REJECTED_COPIES, to_json(rejections), TO_RETRY])?;
            for (name, value) in settings {
                let sql = "INSERT OR REPLACE INTO settings VALUES (?, ?)";
                transaction.execute(sql, params![name, to_json(value)])?;
            }
            for (site, past) in pasts {
                let sql = "INSERT OR REPLACE INTO history VALUES (?, ?, ?)";
                transaction.execute(sql, params![site, visit, past])?;
            }
            transaction.execute("DELETE FROM history WHERE visit < ?", [oldest_past])?;
            transaction.execute(
                r#"DELETE FROM responses
                   WHERE site NOT IN (SELECT value FROM json_each(?1)) OR visit < ?2 OR visit < ?3 AND (
                       kind = 'robots' OR status IS NOT 200
                       OR headers NOT LIKE '%["etag",%' AND headers NOT LIKE '%["last-modified",%'
                          AND url NOT IN (SELECT value FROM json_each(?4)))"#,
                params![to_json(&settings["sites"]), oldest_response, visit, to_json(kept_pages)],
            )?;
            transaction.commit()
        })?;
        self.visit.store(*visit, Ordering::Relaxed);
        Ok(())
    }
}
