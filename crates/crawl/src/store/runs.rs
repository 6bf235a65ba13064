//! What each run requested, and what it made of it.

use std::sync::Arc;

use garimpo_base::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};
use rustc_hash::FxHashSet;
use url::Url;

use super::responses::ResponseWrite;
use super::writer::Write;
use super::{Store, json_at, parsed_at, to_json};
use crate::memory::Time;
use crate::outcome::{Outcome, Recording};
use crate::request::{Kind, Request};
use crate::step::{Step, Verdict, overrule};
use crate::{Run, SiteSummary};

/// Where a step's response is.
pub enum Source {
    Stored(i64),
    New(Recording),
}

impl Store {
    /// Makes a step of `run` ready to be written. The write gives its row and its response's.
    pub fn step_write(
        &self,
        run: &Run,
        site: &str,
        request: Request,
        source: &Source,
        outcome: &Outcome,
    ) -> Result<Write> {
        let (title, probability, problem) = match outcome {
            Outcome::Page { reading, .. } => (
                Some(reading.title.clone()),
                Some(run.page_score(&request.url, reading.probability)),
                None,
            ),
            Outcome::Failed { reason, .. } => (None, None, Some(reason.clone())),
            Outcome::Data(_) => (None, None, Some("data".to_owned())),
            _ => (None, None, None),
        };
        let (redirect, gist) = match outcome {
            Outcome::Redirect { to, .. } => (Some(to.to_string()), None),
            Outcome::Page { reading, .. } => (None, reading.gist.as_ref().map(to_json)),
            _ => (None, None),
        };
        let response: ResponseWrite = match *source {
            Source::Stored(response) => Box::new(move |_| Ok(response)),
            Source::New(ref recording) => self.response_write(site, &request, recording)?,
        };
        let (run, site, Request { depth, anchor, source, .. }) =
            (run.name.clone(), site.to_owned(), request);
        Ok(Box::new(move |db| {
            let (response, source) = (response(db)?, source.as_deref().map(Url::as_str));
            let values = params![
                run,
                site,
                response,
                depth,
                anchor,
                source,
                redirect,
                title,
                probability,
                problem,
                gist
            ];
            let sql = "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
            Ok((db.prepare_cached(sql)?.insert(values)?, response))
        }))
    }

    /// A run's requests to a site, in order, with those for sitemaps.
    pub fn steps(&self, run: &str, site: &str) -> Result<Vec<Step>> {
        let sql = "SELECT s.id, response, kind, r.url, attempt, depth, anchor, status, title, s.probability, problem,
                          entity, v.probability, is_main, l.is_entity, source, redirect, at, revalidated, bytes
                   FROM steps s JOIN responses r ON r.id = response LEFT JOIN verdicts v ON v.step = s.id
                   LEFT JOIN labels l ON l.url = r.url AND s.probability IS NOT NULL
                   WHERE run = ? AND s.site = ? ORDER BY s.id";
        let mut sources = FxHashSet::<Arc<Url>>::default();
        let mut shared = |url: Url| {
            let url = sources.get(&url).cloned().unwrap_or_else(|| url.into());
            sources.insert(url.clone());
            url
        };
        let step = |row: &Row| {
            let id = row.get(0)?;
            let verdict = match row.get(11)? {
                Some(entity) => Some(Verdict {
                    step: id,
                    entity,
                    probability: row.get(12)?,
                    is_main: row.get(13)?,
                }),
                None => None,
            };
            let (kind, url) = (parsed_at(row, 2)?, parsed_at(row, 3)?);
            Ok(Step {
                id,
                response: row.get(1)?,
                request: Request {
                    kind,
                    url,
                    attempt: row.get(4)?,
                    depth: row.get(5)?,
                    anchor: row.get(6)?,
                    source: url_at(row, 15)?.map(&mut shared),
                },
                redirect: url_at(row, 16)?.map(Box::new),
                at: Time(row.get(17)?),
                is_revalidated: row.get(18)?,
                bytes: row.get::<_, i64>(19)? as usize,
                status: row.get(7)?,
                title: row.get(8)?,
                probability: row.get(9)?,
                problem: row.get(10)?,
                detected: verdict.clone(),
                verdict,
                label: row.get(14)?,
            })
        };
        let mut steps = self.with(|db| {
            // A list that grows by doubling would set a large crawl's peak of memory.
            let count = "SELECT count(*) FROM steps WHERE run = ? AND site = ?";
            let count: u32 = db.prepare_cached(count)?.query_row([run, site], |row| row.get(0))?;
            let mut steps = Vec::with_capacity(count as usize);
            for step in db.prepare_cached(sql)?.query_map([run, site], step)? {
                steps.push(step?);
            }
            Ok(steps)
        })?;
        if self.has_labels()? {
            overrule(site, &mut steps, &self.labelled_copies()?, &self.copies_still_rejected()?);
        }
        Ok(steps)
    }

    /// A run's page requests to a site, in order.
    pub fn page_steps(&self, run: &str, site: &str) -> Result<Vec<Step>> {
        let mut steps = self.steps(run, site)?;
        steps.retain(|step| step.request.kind == Kind::Page);
        Ok(steps)
    }

    /// A run's page requests over all sites.
    pub fn requests_of(&self, run: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM steps JOIN responses r ON r.id = response WHERE run = ? AND kind = 'page'";
        self.with(|db| db.query_row(sql, [run], |row| row.get::<_, u32>(0)))
            .map(|count| count as usize)
    }

    pub fn summary(&self, run: &str, site: &str) -> Result<Option<SiteSummary>> {
        let sql = "SELECT summary FROM summaries WHERE run = ? AND site = ?";
        self.with(|db| {
            db.prepare_cached(sql)?.query_row([run, site], |row| json_at(row, 0)).optional()
        })
    }

    /// The name of the crawl's own run, and its sites in order of name.
    pub fn main_run(&self) -> Result<(String, Vec<String>)> {
        self.with(|db| {
            let sql = "SELECT value ->> 'strategy' FROM settings WHERE name = 'crawl'";
            let run: String = db.query_row(sql, [], |row| row.get(0))?;
            let mut sites =
                db.prepare("SELECT DISTINCT site FROM steps WHERE run = ? ORDER BY site")?;
            let sites =
                sites.query_map([&run], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            Ok((run, sites))
        })
    }

    /// The steps of the crawl's own run that gave a page, by site and then in order.
    pub fn pages_read(&self) -> Result<Vec<Step>> {
        let ((run, sites), mut steps) = (self.main_run()?, Vec::new());
        for site in sites {
            steps.extend(self.page_steps(&run, &site)?);
        }
        steps.retain(|step| step.probability.is_some());
        Ok(steps)
    }

    /// Replaces a run's results on a site.
    pub fn finish(&self, summary: &SiteSummary, verdicts: &[Verdict]) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            let sql = "DELETE FROM verdicts WHERE step IN (SELECT id FROM steps WHERE run = ? AND site = ?)";
            transaction.execute(sql, [&summary.run, &summary.site])?;
            for Verdict { step, entity, probability, is_main } in verdicts {
                let mut insert = transaction.prepare_cached("INSERT INTO verdicts VALUES (?, ?, ?, ?)")?;
                insert.execute(params![step, entity, probability, is_main])?;
            }
            put_summary(&transaction, summary)?;
            transaction.commit()
        })
    }

    pub fn keep_summary(&self, summary: &SiteSummary) -> Result<()> {
        self.with(|db| put_summary(db, summary))
    }
}

fn url_at(row: &Row, column: usize) -> rusqlite::Result<Option<Url>> {
    row.get_ref(column)?.as_str_or_null()?.map(|_| parsed_at(row, column)).transpose()
}

fn put_summary(db: &Connection, summary: &SiteSummary) -> rusqlite::Result<()> {
    let values = params![summary.run, summary.site, to_json(summary)];
    db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", values).map(drop)
}
