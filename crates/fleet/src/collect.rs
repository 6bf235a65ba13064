//! Brings the results of finished sites into one ordinary crawl folder.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use futures_util::stream::{self, StreamExt};
use garimpo_base::{Error, Progress, Result};
use garimpo_crawl as crawl;
use garimpo_crawl::{Crawl, Goal, Plan, Sources, Store};
use garimpo_learn::model::Model;
use serde::{Deserialize, Serialize};

use super::blocking::blocking;
use super::format::{Record, key_of};
use super::scratch::Scratch;
use super::{Board, State};

const DOWNLOADS_AT_ONCE: usize = 8;
/// The setting that holds the [`Order::id`](super::Order::id) of a folder's crawl.
const ORIGIN: &str = "fleet";

pub struct Collected {
    pub crawl: Crawl,
    /// Sites that are waiting or running.
    pub unfinished: usize,
    pub failed: usize,
    /// Sites whose results were not taken, each with the reason.
    pub left_out: Vec<String>,
}

/// What was last collected of a site.
#[derive(Serialize, Deserialize)]
struct Taken {
    object: String,
    footprints: Vec<(i64, i64)>,
}

/// A result that the folder lacks.
struct Wanted<'a> {
    record: &'a Record,
    object: String,
    /// What the store calls the record's sites: several, under a narrow scope.
    names: Vec<String>,
    replaces: bool,
}

/// Says whether a name opens a bundled model with a digest.
type IsBundled = fn(&str, &str) -> bool;

pub async fn collect(
    board: &Board,
    folder: &Path,
    is_bundled: IsBundled,
    progress: &Progress,
) -> Result<Collected> {
    // Listed before the records are read, so that none of these can be a later try's.
    let objects = board.objects.names().await?;
    let records: Vec<_> = board.records().await?.into_iter().map(|filed| filed.record).collect();
    let store = open_folder(board, &records, folder, is_bundled).await?;
    let (mut wanted, mut left_out) = (Vec::new(), Vec::new());
    for record in &records {
        match judge(&board.order.plan, &store, record)? {
            Ok(new) => wanted.extend(new),
            Err(why) => left_out.push(format!("{} {why}", record.site)),
        }
    }
    let scratch = Scratch::new()?;
    let downloads = stream::iter(&wanted).map(async |wanted| {
        let folder = scratch.folder()?;
        board.objects.download(&wanted.object, &Store::file_in(folder.path())).await?;
        blocking(move || Ok((Store::open(folder.path())?, folder))).await
    });
    let mut downloads = std::pin::pin!(downloads.buffered(DOWNLOADS_AT_ONCE));
    for (done, site) in wanted.iter().enumerate() {
        progress.step("collecting sites", done, wanted.len())?;
        match downloads.next().await.expect("one for each") {
            Ok((result, _folder)) => take(&store, &result, site)?,
            Err(why) if why.is_input() => left_out.push(format!("{}: {why}", site.record.site)),
            Err(error) => return Err(error),
        }
    }
    board.objects.discard(abandoned(objects, &records).into_iter()).await;
    let unfinished = records.iter().filter(|record| !record.state.is_final()).count();
    let failed = records.iter().filter(|record| record.state == State::Failed).count();
    Ok(Collected { crawl: Crawl::of(store)?, unfinished, failed, left_out })
}

/// The store, claimed for all sites so far, as `toolkit crawl` with the same flags would claim it.
async fn open_folder(
    board: &Board,
    records: &[Record],
    folder: &Path,
    is_bundled: IsBundled,
) -> Result<Arc<Store>> {
    let Board { order, objects, .. } = board;
    let mut starts: Vec<_> = records.iter().flat_map(|record| &record.starts).collect();
    starts.sort();
    let starts = starts.into_iter().map(|(_, url)| url.clone()).collect();
    let model = Arc::new(objects.model(&order.model_digest).await?);
    let sources = Sources {
        model: order.model_name.clone(),
        truth: objects.truth().await?,
        ..Sources::default()
    };

    let store = Store::open(folder)?;
    let is_ours = match store.get::<String>(ORIGIN)? {
        Some(id) => id == order.id,
        None => !store.has_begun()?,
    };
    if !is_ours {
        let difference = "it was not collected from this one".to_owned();
        return Err(Error::DifferentCrawl { folder: folder.to_owned(), difference });
    }
    if store.latest_visit()?.is_refresh {
        let problem = "has been refreshed since it was collected; choose another --out";
        return Err(Error::in_file(folder, problem));
    }
    // What `crawl --refresh` is to open.
    let source = match is_bundled(&order.model_name, &order.model_digest) {
        true => order.model_name.clone(),
        false => keep_model(&model, folder)?,
    };
    store.set(ORIGIN, &order.id)?;
    store.set("model", &source)?;
    store.release_claim()?;
    crawl::claim(&store, &Plan { starts, ..order.plan.clone() }, &Goal::of(model))?;
    sources.keep_in(&store)?;
    Ok(Arc::new(store))
}

/// Gives the copy's path.
fn keep_model(model: &Model, folder: &Path) -> Result<String> {
    let copy = folder.join("crawl.model");
    model.save(&copy)?;
    Ok(std::path::absolute(&copy).unwrap_or(copy).to_string_lossy().into_owned())
}

/// The result to take, if there is a new one, or else why the site is left out.
fn judge<'a>(
    plan: &Plan,
    store: &Store,
    record: &'a Record,
) -> Result<Result<Option<Wanted<'a>>, String>> {
    let Some(object) = record.result() else {
        let reason = record.reason.as_deref().filter(|_| record.state == State::Failed);
        return Ok(reason.map_or(Ok(None), |reason| Err(format!("was set aside: {reason}"))));
    };
    let taken: Option<Taken> = store.get(&setting_of(record))?;
    if taken.as_ref().is_some_and(|taken| taken.object == object) {
        return Ok(Ok(None));
    }
    let starts: Vec<_> = record.starts.iter().map(|(_, url)| url.clone()).collect();
    let names: Vec<_> = plan.scope.sites(&starts)?.into_iter().map(|site| site.name).collect();
    let footprints = footprints(store, &names)?;
    let replaces = footprints.iter().any(|(responses, _)| *responses > 0);
    if replaces && taken.is_none_or(|taken| taken.footprints != footprints) {
        return Ok(Err("has been crawled in this folder itself, and is kept as it is".to_owned()));
    }
    Ok(Ok(Some(Wanted { record, object, names, replaces })))
}

fn take(store: &Store, result: &Store, wanted: &Wanted) -> Result<()> {
    store.merge(result, if wanted.replaces { &wanted.names } else { &[] })?;
    let footprints = footprints(store, &wanted.names)?;
    store.set(&setting_of(wanted.record), &Taken { object: wanted.object.clone(), footprints })
}

fn setting_of(record: &Record) -> String {
    format!("{ORIGIN} {}", record.site)
}

fn footprints(store: &Store, sites: &[String]) -> Result<Vec<(i64, i64)>> {
    sites.iter().map(|site| store.footprint(site)).collect()
}

/// Objects of finished sites that their records do not name, as a killed worker leaves.
fn abandoned(mut objects: Vec<String>, records: &[Record]) -> Vec<String> {
    let finished = || records.iter().filter(|record| record.state.is_final());
    let keys: BTreeSet<_> = finished().map(|record| key_of(&record.site)).collect();
    let saved = finished().filter_map(|record| record.saved.as_ref());
    let named: BTreeSet<_> = saved.flat_map(|saved| saved.objects()).collect();
    objects.retain(|name| {
        name.split_once('/').is_some_and(|(key, _)| keys.contains(key)) && !named.contains(name)
    });
    objects
}
