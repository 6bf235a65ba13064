//! Where one visit ends and the next begins.

use std::sync::Arc;

use garimpo_base::{Error, Result};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Account, CHANGES};
use crate::claim::{claim, settings_of};
use crate::memory::{Past, Standing, Visit};
use crate::scope::Bounds;
use crate::step::rejected_copies;
use crate::store::Turnover;
use crate::{Crawl, Goal, Plan, Run, Store};

/// For how many visits an entity that is gone, or a site that was removed, can come back as itself.
const ENTITY_MEMORY: u32 = 52;
/// For how many visits a page that is not read again is remembered, with its body.
const PAGE_MEMORY: u32 = 4;

/// Opens the visit that the plan is to be run in. With `refresh`, that is a new one if the last
/// has ended, and the plan may differ from the last one's.
pub fn prepare(store: &Arc<Store>, plan: &Plan, goal: &Goal, refresh: bool) -> Result<()> {
    let last = store.latest_visit()?;
    let last = Visit { is_open: last.is_open || refresh && store.awaits_receipt(), ..last };
    if plan.runs.len() > 1 && last.number > 1 {
        let problem = "has been refreshed, so its strategy knows the sites and a comparison would \
                       not be fair; compare strategies in another --out";
        return Err(Error::in_file(store.folder(), problem));
    }
    let mut visit = Visit { is_open: true, is_refresh: last.is_refresh || refresh, ..last };
    let stored = store.get::<Value>("crawl")?.zip(store.get::<Vec<Run>>("runs")?);
    if stored.is_none() {
        store.set("visit", &visit)?;
    }
    let Some((identity, runs)) = stored.filter(|_| refresh) else {
        claim(store, plan, goal)?;
        store.set("visit", &visit)?;
        return store.forget_sites_to_retry();
    };
    let (crawl, sites) = (Crawl::of(store.clone())?, plan.scope.sites(&plan.starts)?);
    check_kinship(&crawl, &identity, plan, &sites)?;
    let mut settings = settings_of(plan, goal)?;
    if last.is_open && settings["crawl"] == identity && runs[0] == plan.runs[0] {
        claim(store, plan, goal)?;
        return store.set("visit", &visit);
    }
    visit.number += u32::from(!last.is_open);
    let judge = |identity: &Value, run: &Run| {
        json!([
            identity["model"],
            identity["examples_or_language"],
            run.detector,
            run.penalties,
            run.without
        ])
    };
    let has_new_judge = |site: &str| {
        let [new, old] = [&settings["crawl"], &identity].map(|crawl| &crawl["site_settings"][site]);
        let is_known = || crawl.summaries.iter().any(|runs| runs[0].site == site);
        ["model", "language"].iter().any(|key| new[key] != old[key]) && is_known()
    };
    if judge(&settings["crawl"], &plan.runs[0]) != judge(&identity, &runs[0])
        || sites.iter().any(|site| has_new_judge(&site.name))
    {
        visit.judged_since = visit.number;
    }
    settings.insert("visit".to_owned(), json!(visit));
    // An open visit whose plan has changed is run again, on the responses that it has.
    let ended = if last.is_open { &[][..] } else { &crawl.summaries };
    let by_name = FxHashMap::from_iter(sites.iter().map(|bounds| (&bounds.name, bounds)));
    let (mut kept_pages, mut rejections) = (Vec::new(), store.rejected_copies()?);
    let pasts = ended.iter().map(|runs| {
        let summary = &runs[0];
        let steps = store.page_steps(&summary.run, &summary.site)?;
        let mut past = Account::next_past(store, &last, summary, &steps)?;
        trim(&mut past, visit.number, by_name.get(&summary.site).copied());
        rejections.extend(rejected_copies(&steps));
        let in_table =
            past.entities.iter().filter(|entity| entity.is_listed() || entity.is_by_label);
        kept_pages.extend(in_table.map(|entity| entity.url.clone()));
        Ok((summary.site.clone(), store.pack_past(&past)?))
    });
    let pasts = pasts.collect::<Result<_>>()?;
    // Lest they be taken for this visit's. `changes/` keeps them.
    let changes = store.folder().join(CHANGES);
    if changes.exists() {
        std::fs::remove_file(&changes).map_err(|error| {
            Error::in_file(&changes, format!("cannot be removed ({error}); check its permissions"))
        })?;
    }
    store.turn_over(&Turnover {
        visit: visit.number,
        settings,
        pasts,
        kept_pages,
        rejections,
        oldest_response: visit.number.saturating_sub(PAGE_MEMORY),
        oldest_past: visit.number.saturating_sub(ENTITY_MEMORY),
    })
}

/// A refresh may add and remove sites, but it never overwrites another crawl.
fn check_kinship(crawl: &Crawl, identity: &Value, plan: &Plan, sites: &[Bounds]) -> Result<()> {
    let is_known = |bounds: &Bounds| crawl.summaries.iter().any(|runs| runs[0].site == bounds.name);
    let difference = if crawl.is_topic()? {
        "it follows a topic".to_owned()
    } else if identity["scope"]["reach"] != json!(plan.scope.reach) {
        format!("it has --scope {}", identity["scope"]["reach"].as_str().unwrap_or_default())
    } else if !sites.iter().any(is_known) {
        "it has none of these sites".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::DifferentCrawl { folder: crawl.store.folder().to_owned(), difference })
}

/// Forgets what is too old to matter, and drops what the scope now leaves out.
fn trim(past: &mut Past, visit: u32, bounds: Option<&Bounds>) {
    past.entities.retain(|entity| entity.is_listed() || entity.visit + ENTITY_MEMORY >= visit);
    // Counted from the site's last good visit, so that an outage does not wipe its memory.
    let latest = past.pages.values().map(|read| read.visit).max().unwrap_or(0);
    past.pages.retain(|_, read| read.visit + PAGE_MEMORY > latest);
    let Some(bounds) = bounds else { return };
    past.indexes.retain(|(url, _)| bounds.refuses(url).is_none());
    for entity in &mut past.entities {
        if entity.is_listed() && entity.depth > 0 && bounds.refuses(&entity.url).is_some() {
            (entity.standing, entity.visit) = (Standing::Dropped, visit);
        }
    }
}
