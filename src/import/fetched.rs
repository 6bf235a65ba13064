//! Pages that a crawler fetched, from a crawl or a WARC file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use garimpo_base::Result;
use garimpo_fetch::{Response, warc};
use garimpo_learn::corpus::{Entry, saved};
use garimpo_page::Page;
use rayon::prelude::*;
use url::Url;

use super::Importer;

/// Pages in memory at a time.
const BATCH: usize = 64;

pub struct Fetched {
    pub url: Url,
    pub response: Response,
    /// Of the link that the crawler followed; empty if that is not known.
    pub anchor: String,
}

/// What labels pages that come without labels.
pub struct Judge<'a> {
    /// For the `label_source` column.
    pub name: &'static str,
    pub is_entity: Box<IsEntity<'a>>,
}

type IsEntity<'a> = dyn Fn(&Url, &Page) -> bool + Sync + 'a;

pub fn is_warc(path: &Path) -> bool {
    saved::extension(path) == "warc"
        || path.is_file() && saved::start_of(path, 5).is_ok_and(|start| start == b"WARC/")
}

impl Importer<'_> {
    pub fn add_warc(&mut self, path: &Path, judge: &Judge) -> Result<()> {
        let mut unusable = Vec::new();
        let pages = warc::Reader::open(path)?.filter_map(|exchange| match exchange {
            Ok(warc::Exchange { url, response: Ok(response) }) => {
                Some(Ok(Fetched { url, response, anchor: String::new() }))
            }
            Ok(warc::Exchange { url, response: Err(failure) }) => {
                unusable.push((url, failure));
                None
            }
            Err(damage) => Some(Err(damage)),
        });
        self.add_fetched(pages, judge)?;
        unusable.into_iter().for_each(|(url, failure)| self.skip(url, failure));
        Ok(())
    }

    /// Adds the first HTML page at each URL. One with no anchor gets that of the first link to it.
    pub fn add_fetched(
        &mut self,
        responses: impl Iterator<Item = Result<Fetched>>,
        judge: &Judge,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        let mut pages = responses.filter(|fetched| {
            fetched.as_ref().map_or(true, |Fetched { url, response, .. }| {
                response.status == 200 && response.is_html() && seen.insert(url.clone())
            })
        });
        let (mut entries, mut anchors) = (Vec::new(), HashMap::new());
        loop {
            let batch: Vec<_> = pages.by_ref().take(BATCH).collect::<Result<_>>()?;
            if batch.is_empty() {
                break;
            }
            let read: Vec<_> = batch.par_iter().map(|f| f.response.page(&f.url)).collect();
            for (Fetched { url, response, anchor }, page) in batch.into_iter().zip(read) {
                let page = match page {
                    Ok(page) => page,
                    Err(refusal) => {
                        self.skip(url, refusal);
                        continue;
                    }
                };
                let keeps_page = !self.settings.urls_only;
                entries.push(Entry {
                    path: keeps_page.then(|| self.write_page(&response.body)).transpose()?,
                    anchor: Some(anchor).filter(|anchor| !anchor.is_empty()),
                    label: Some((judge.is_entity)(&url, &page)),
                    notes: vec![("label_source".into(), judge.name.into())],
                    url: Some(url.clone()),
                    ..Entry::default()
                });
                for link in page.links.into_iter().filter(|l| !l.anchor.is_empty() && *l.url != url)
                {
                    anchors.entry(Url::clone(&link.url)).or_insert(link.anchor);
                }
            }
            self.progress.step("reading pages", entries.len(), entries.len())?;
        }
        for entry in entries.iter_mut().filter(|entry| entry.anchor.is_none()) {
            entry.anchor = entry.url.as_ref().and_then(|url| anchors.remove(url));
        }
        self.entries.append(&mut entries);
        Ok(())
    }
}
