//! What became of one URL in the latest visit. The site's run is replayed from the store to tell.

use garimpo_base::{Error, Progress, Result};
use garimpo_fetch::robots_allow;
use garimpo_fields::{Contender, Parts, Reading, Tally};
use garimpo_page::{Layout, Page};
use rayon::prelude::*;
use url::Url;

use crate::fitted::BUNDLED;
use crate::history::Account;
use crate::memory::{Entity, Leads};
use crate::outcome::Outcome;
use crate::scope::Bounds;
use crate::site::{SiteCrawl, Trail};
use crate::{Crawl, Goal, Plan, Step, Stop, StrategyName, entity_id};

/// Pages in memory at a time.
const BATCH: usize = 64;

pub struct Inquiry {
    /// As the crawl spells it.
    pub url: Url,
    pub site: String,
    pub stopped: Stop,
    pub trail: Trail,
    /// The requests for it.
    pub steps: Vec<Step>,
    /// The entity that it shows, or showed.
    pub entity: Option<Entity>,
    /// What that entity's page offered for each field.
    pub contenders: Vec<Contender>,
}

pub fn inquire(
    crawl: &Crawl,
    plan: &Plan,
    goal: &Goal,
    url: &Url,
    progress: &Progress,
) -> Result<Inquiry> {
    let sites = plan.scope.sites(&plan.starts)?;
    let own = || sites.iter().zip(&crawl.summaries).filter(|(site, _)| site.has_host_of(url));
    let Some((bounds, runs)) = own().find(|(site, _)| site.refuses(url).is_none()).or(own().next())
    else {
        let problem = format!("has no site that {url} is on; its sites.csv lists them");
        return Err(Error::in_file(crawl.store.folder(), problem));
    };
    let (store, summary, site) = (&crawl.store, &runs[0], &bounds.name);
    let pages = store.page_steps(&summary.run, site)?;
    let (id, urls) = (entity_id(site, url), pages.iter().map(|step| &step.request.url));
    let spelt = urls.clone().find(|own| *own == url);
    let url = spelt.or_else(|| urls.clone().find(|own| entity_id(site, own) == id)).unwrap_or(url);

    let mut trail = replay(crawl, plan, &goal.on(site, plan), bounds, url, progress)?;
    let steps = Vec::from_iter(pages.iter().filter(|step| step.request.url == *url).cloned());
    let robots = store.robots_for(site, url)?;
    if !steps.is_empty() {
        trail.held_by = None;
    } else if robots.is_some_and(|file| !robots_allow(&file, url, &plan.fetch.user_agent)) {
        trail.held_by = bounds.refuses(url).or(Some("robots"));
    }
    let (visit, mut entity) = (store.latest_visit()?, None);
    let Account { ids, .. } = Account::of(store, &visit, summary, &pages, &mut drop)?;
    let shown = steps.iter().rev().find_map(|step| ids.get(&step.id));
    Account::of(store, &visit, summary, &pages, &mut |each| {
        let is_wanted = match shown {
            Some(id) => each.id == **id,
            None => each.url == *url || each.copies.contains(url),
        };
        entity = entity.take().or(is_wanted.then_some(each));
    })?;
    let main = entity.as_ref().and_then(|entity| {
        pages.iter().rfind(|step| step.request.url == entity.url && ids.contains_key(&step.id))
    });
    let explain =
        |page: Page| Reading::of(&page, &Layout::of(&page), Parts::All).explain(&Tally::default());
    let contenders = main.map(|step| store.page(step)).transpose()?.flatten().map(explain);
    Ok(Inquiry {
        url: url.clone(),
        site: site.clone(),
        stopped: summary.stopped,
        trail,
        steps,
        entity,
        contenders: contenders.unwrap_or_default(),
    })
}

fn replay(
    crawl: &Crawl,
    plan: &Plan,
    goal: &Goal,
    bounds: &Bounds,
    url: &Url,
    progress: &Progress,
) -> Result<Trail> {
    let (store, mut run) = (&crawl.store, crawl.runs[0].clone());
    let steps = store.steps(&run.name, &bounds.name)?;
    if run.strategy == StrategyName::Custom {
        // Only the order of requests was its own, and that is stored.
        run.strategy = StrategyName::Bfs;
    }
    let leads = Leads::new(&bounds.name, store.past(&bounds.name)?);
    let (known, seeks_hidden) = (leads.entity_urls(), run.strategy == StrategyName::Adaptive);
    let read =
        |page: &Page| goal.read(page, None, seeks_hidden).with_gist_if_known(page, Some(&known));
    let outcome =
        |step: &Step| Ok(Outcome::of(&step.request, &store.recording(step.response)?, &read));
    let mut site = SiteCrawl::new(&run, plan, bounds, goal, leads, BUNDLED.clone());
    let (mut unanswered, mut first_seen) = (Default::default(), None);
    for (done, batch) in steps.chunks(BATCH).enumerate() {
        progress.step("replaying the site", done * BATCH, steps.len())?;
        let outcomes: Vec<_> = batch.par_iter().map(outcome).collect::<Result<_>>()?;
        for (step, outcome) in batch.iter().zip(outcomes) {
            site.retrace(&step.request, &mut unanswered);
            site.record(&step.request, step.id, &outcome);
            // A link that is out of scope leaves no other trace.
            if let (None, Outcome::Page { reading, .. }) = (&first_seen, &outcome) {
                let sighting = reading.sightings.iter().find(|sighting| *sighting.url == *url);
                first_seen = sighting.map(|own| (step, own.anchor.to_string(), own.is_action));
            }
        }
    }
    let mut trail = site.trail(url);
    if let Some((step, anchor, is_action)) = first_seen.filter(|_| trail.depth != Some(0)) {
        trail.link.get_or_insert((step.request.url.clone(), anchor));
        trail.held_by = trail.held_by.or((is_action && trail.depth.is_none()).then_some("action"));
    }
    Ok(trail)
}
