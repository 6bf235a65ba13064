//! The files that are written from the store.

use std::collections::BTreeSet;
use std::io::{self, Write};

use garimpo_base::{Result, files};
use garimpo_fetch::warc;
use serde_json::{Value, json};

use super::history::{Account, Change, Health};
use super::{Crawl, Store, entity_id};
use crate::history::CHANGES;
use crate::memory::{Entity, Visit};
use crate::step::Step;

/// The ids of the entities that a person has rejected, for `export` to mark.
pub const REJECTED: &str = "rejected.jsonl";

/// Is given the site and the entity of each line of the crawl's own `entities.jsonl`.
pub type EntitySink<'a> = &'a mut dyn FnMut(&str, &Entity);

/// What the latest visit of a run came to.
pub struct Overview {
    pub visit: Visit,
    pub sites: Vec<Health>,
    /// None unless the visit is a refresh.
    pub changes: Vec<Change>,
}

/// Writes each run's `entities.jsonl` and `pages.jsonl`: the first run's in the crawl's folder,
/// and each other's in a folder of its name. A refresh that has ended also gets its changes.
pub fn write_files(crawl: &Crawl, each_entity: EntitySink) -> Result<Overview> {
    let overview = write_run(crawl, 0, each_entity)?;
    (1..crawl.runs.len()).try_for_each(|run| write_run(crawl, run, &mut |_, _| ()).map(drop))?;
    // Changes are handed over once, whole, so that a job that is run again applies none twice.
    if overview.visit.is_refresh && !crawl.was_interrupted() {
        let (folder, visit) = (crawl.store.folder(), overview.visit.number);
        for path in [folder.join(format!("changes/{visit:04}.jsonl")), folder.join(CHANGES)] {
            let mut lines = overview.changes.iter().map(|change| change_line(change, visit));
            files::write_with(&path, |file| lines.try_for_each(|line| writeln!(file, "{line}")))?;
        }
    }
    Ok(overview)
}

fn write_run(crawl: &Crawl, run: usize, each_entity: EntitySink) -> Result<Overview> {
    let (store, folder) = (&crawl.store, crawl.folder_of(run));
    let mut overview =
        Overview { visit: store.latest_visit()?, sites: Vec::new(), changes: Vec::new() };
    let mut rejected = BTreeSet::new();
    let mut write = |entities: &mut dyn Write, pages: &mut dyn Write| {
        for summary in crawl.summaries.iter().map(|runs| &runs[run]) {
            let site = &summary.site;
            let steps = store.page_steps(&summary.run, site).map_err(io::Error::other)?;
            let mut written = Ok(());
            let account = Account::of(store, &overview.visit, summary, &steps, &mut |entity| {
                if entity.is_listed() && written.is_ok() {
                    written = writeln!(entities, "{}", entity_line(site, &entity));
                    each_entity(site, &entity);
                } else if entity.is_by_label {
                    rejected.insert(entity.id);
                }
            });
            let account = written.and(account.map_err(io::Error::other))?;
            for step in &steps {
                writeln!(
                    pages,
                    "{}",
                    page_line(site, step, account.ids.get(&step.id).map(|id| &**id))
                )?;
            }
            let overruled = steps
                .iter()
                .filter(|step| step.verdict.is_none())
                .filter_map(|step| step.detected.as_ref());
            rejected.extend(overruled.map(|verdict| verdict.entity.clone()));
            // An earlier answer may have made it a row, which the detector never did.
            let denied =
                steps.iter().filter(|step| step.label == Some(false) && step.detected.is_none());
            rejected.extend(denied.map(|step| entity_id(site, &step.request.url)));
            overview.sites.push(account.health);
            if overview.visit.is_refresh {
                overview.changes.extend(account.changes);
            }
        }
        Ok(())
    };
    files::write_with(&folder.join("entities.jsonl"), |entities| {
        files::write_with(&folder.join("pages.jsonl"), |pages| write(entities, pages))
            .map_err(io::Error::other)
    })?;
    if !rejected.is_empty() || folder.join(REJECTED).exists() {
        files::write_with(&folder.join(REJECTED), |file| {
            rejected.iter().try_for_each(|id| writeln!(file, "{}", json!({ "id": id })))
        })?;
    }
    Ok(overview)
}

fn entity_line(site: &str, entity: &Entity) -> Value {
    let mut line =
        json!({ "id": entity.id, "url": entity.url, "probability": rounded(entity.probability) });
    entity.gist.fields.add_to(&mut line);
    line["site"] = site.into();
    line["first_seen"] = entity.first_seen.to_string().into();
    line["last_seen"] = entity.last_seen.to_string().into();
    line
}

fn page_line(site: &str, step: &Step, entity: Option<&str>) -> Value {
    json!({
        "url": step.request.url,
        "status": if step.is_revalidated { Some(304) } else { step.status },
        "probability": step.probability.map(rounded),
        "depth": step.request.depth,
        "site": site,
        "anchor": step.request.anchor,
        "entity": entity,
        "problem": step.problem,
    })
}

fn change_line(change: &Change, visit: u32) -> Value {
    json!({
        "id": change.id,
        "url": change.url,
        "change": change.kind,
        "fields": change.fields,
        "reason": change.reason,
        "site": change.site,
        "visit": visit,
        "at": change.at.to_string(),
    })
}

/// A probability or a similarity as the files give it.
pub fn rounded(probability: f64) -> f64 {
    (probability * 1e4).round() / 1e4
}

/// Every response of the latest visit, as WARC 1.1 in `crawl.warc.gz`.
pub fn write_warc(store: &Store) -> Result<()> {
    let responses = store.responses()?;
    files::write_with(&store.folder().join("crawl.warc.gz"), |file: &mut dyn Write| {
        warc::write_info(file)?;
        for (response, url) in &responses {
            let recording = store.recording(*response).map_err(io::Error::other)?;
            if let Ok(response) = &recording.answer {
                warc::write_exchange(file, url, recording.at, response)?;
            }
        }
        Ok(())
    })
}
