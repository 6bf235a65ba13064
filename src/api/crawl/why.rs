//! What became of one URL in a crawl.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_crawl::inquiry::{Inquiry, inquire};
use garimpo_crawl::memory::Standing;
use garimpo_crawl::{Crawl, Goal, Plan, Step, Stop, Template};
use garimpo_fields::Source;
use serde_json::Value;
use url::Url;

use super::wanted::carry_over;
use super::{Entity, LastVisit};
use crate::api::input::parse_url;
use crate::api::{Job, Model};
use crate::models::DEFAULT_MODEL;

/// Of those that speak for a value.
const SIGNALS: usize = 3;

/// What the latest visit of a crawl did with a URL.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// As the crawl spells it.
    pub url: String,
    /// The name of its [`Site`](crate::Site).
    pub site: String,
    /// Why the crawl of that site ended.
    pub stopped: Stop,
    /// The page that first linked to it, and that link's text.
    pub linked_from: Option<(String, String)>,
    /// Whether a sitemap lists it.
    pub is_in_sitemap: bool,
    /// Links followed from a start URL; `None` if it never was in the frontier.
    pub depth: Option<u32>,
    /// The rule that kept it from being requested, as `drops` in `summary.json` names it.
    pub held_by: Option<&'static str>,
    /// The requests for it, in order.
    pub attempts: Vec<Attempt>,
    /// The model's score of the page alone.
    pub score: Option<f64>,
    /// That it is an entity page, in the light of the whole site.
    pub probability: Option<f64>,
    /// Of a page that was read.
    pub template: Option<Template>,
    /// Whether the detector took it for an entity page.
    pub is_detected: bool,
    /// What a person said of it in `review`.
    pub label: Option<bool>,
    /// The page that it repeats: its entity's main page, or else the first like it.
    pub copy_of: Option<String>,
    /// The entity that it shows, or showed.
    pub entity: Option<Entity>,
    /// Whether that entity is in the table, and whether a visit has found it gone.
    pub is_in_table: bool,
    /// If neither, a model, a label or the scope has left it out.
    pub is_gone: bool,
    /// That entity's filled fields.
    pub fields: Vec<FieldOrigin>,
}

/// One request.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    /// As RFC 3339 in UTC.
    pub at: String,
    /// `None` if no response came.
    pub status: Option<u16>,
    /// Where it redirected.
    pub redirect: Option<String>,
    /// Why it gave no page, as `failures` in `summary.json` names it.
    pub problem: Option<String>,
}

/// Where a field's value came from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FieldOrigin {
    /// As in `entities.jsonl`.
    pub name: String,
    /// As in `entities.jsonl`.
    pub value: Value,
    /// The part of the page that has it.
    pub source: Source,
    /// What spoke most for it there.
    pub signals: Vec<&'static str>,
}

/// Explains a URL from the crawl in `folder`, and requests nothing. A path alone is on the first site.
pub fn why(folder: impl AsRef<Path>, url: &str) -> Job<Explanation> {
    let (folder, url) = (folder.as_ref().to_owned(), url.to_owned());
    Job::new("why", move |progress| {
        let (plan, goal) = last_plan(&folder)?;
        let on_first_site = url.starts_with('/').then(|| plan.starts[0].join(&url).ok()).flatten();
        let url = on_first_site.map_or_else(|| parse_url(&url), Ok)?;
        Ok(Explanation::of(inquire(&Crawl::open(&folder)?, &plan, &goal, &url, progress)?))
    })
}

fn last_plan(folder: &Path) -> Result<(Plan, Goal)> {
    let crawl = Crawl::open(folder)?;
    if crawl.is_topic()? {
        let problem = "holds a topic crawl, and `why` is for entities; look in its pages.jsonl";
        return Err(Error::in_file(folder, problem));
    }
    let starts: Vec<Url> = crawl.store.get("starts")?.unwrap_or_default();
    drop(crawl);
    let options = LastVisit::of_crawl(folder)?.map(LastVisit::for_refresh).unwrap_or_default();
    let mut plan = options.entity_plan(starts)?;
    carry_over(&mut plan, folder, true)?;
    let model = Model::of_crawl(folder)?.map_or_else(|| Model::open(DEFAULT_MODEL), Ok)?;
    Ok((plan, Goal::of(model.retired_in(folder)?.unwrap_or(model).inner)))
}

impl Explanation {
    fn of(Inquiry { url, site, stopped, trail, steps, entity, contenders }: Inquiry) -> Self {
        let page = steps.iter().rfind(|step| step.detected.is_some()).or(steps.last());
        let attempt = |step: &Step| Attempt {
            at: step.at.to_string(),
            status: if step.is_revalidated { Some(304) } else { step.status },
            redirect: step.redirect.as_ref().map(ToString::to_string),
            problem: step.problem.clone(),
        };
        let fields = entity.iter().flat_map(|entity| {
            let fields = &entity.gist.fields;
            fields.sources.iter().map(|(name, source)| {
                let value = fields.value(name);
                let own = contenders.iter().find(|own| own.column == name && own.value == value);
                let signals = own.filter(|_| *source != Source::Example).map(|own| &own.signals);
                let good = signals.into_iter().flatten().filter(|(_, share)| *share > 0.0);
                let signals = good.map(|(signal, _)| *signal).take(SIGNALS).collect();
                FieldOrigin { name: name.clone(), value, source: *source, signals }
            })
        });
        let main = entity.as_ref().map(|entity| entity.url.clone());
        Self {
            linked_from: trail.link.map(|(page, anchor)| (page.into(), anchor)),
            is_in_sitemap: trail.is_in_sitemap,
            depth: trail.depth,
            held_by: trail.held_by,
            attempts: steps.iter().map(attempt).collect(),
            score: page.and_then(|step| step.probability),
            probability: trail.probability,
            template: trail.template,
            is_detected: page.is_some_and(|step| step.detected.is_some()),
            label: page.and_then(|step| step.label),
            copy_of: main.or(trail.same_as).filter(|main| *main != url).map(String::from),
            is_in_table: entity.as_ref().is_some_and(|entity| entity.is_listed()),
            is_gone: entity.as_ref().is_some_and(|entity| entity.standing == Standing::Gone),
            fields: fields.collect(),
            entity: entity.as_ref().map(|entity| Entity::of(&site, entity)),
            url: url.into(),
            site,
            stopped,
        }
    }
}
