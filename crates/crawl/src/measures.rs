//! Measures of a crawl: how soon each run reached the entities, and how right its detector was.

use garimpo_base::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::graph::Hold;
use crate::step::Step;
use crate::{Crawl, Run, SiteSummary, Sources, Stop, Truth};

/// One run on one site.
#[derive(Debug, Clone, Serialize)]
pub struct Measures {
    #[serde(flatten)]
    pub summary: SiteSummary,
    /// The entities that there were to find: those that the runs reached if one exhausted the site
    /// or there is no truth, else those in the truth.
    pub entities_to_find: usize,
    pub requests_to_50: Option<usize>,
    pub requests_to_90: Option<usize>,
    /// The redirects among those requests.
    pub redirects_to_90: Option<usize>,
    #[serde(flatten)]
    pub by_truth: Option<ByTruth>,
    /// For each distinct entity, the number of the request that first gave it.
    #[serde(skip)]
    pub found_at: Vec<usize>,
    /// The number of each request that gave an entity page, copies included.
    #[serde(skip)]
    pub entity_pages_at: Vec<usize>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ByTruth {
    pub entities_in_truth: Option<usize>,
    pub true_entities_fetched: usize,
    /// Lines of `entities.jsonl` that are a true entity, each entity counted once.
    pub true_entities_reported: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

impl Measures {
    /// Requests made and distinct entities found under a cap on the requests.
    pub fn at_budget(&self, budget: usize) -> (usize, usize) {
        (budget.min(self.summary.requests), self.found_at.partition_point(|at| *at <= budget))
    }
}

/// Every run on every site.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub runs: Vec<Run>,
    /// By site, then by run.
    pub sites: Vec<Vec<Measures>>,
    pub has_truth: bool,
}

/// One run over all sites.
#[derive(Debug, Clone, Serialize)]
pub struct Pooled {
    pub run: String,
    pub requests: usize,
    /// As the detector reports them.
    pub entities: usize,
    /// Distinct entities per request, by the truth if there is one.
    pub harvest_ratio: f64,
    /// Summed over the sites that have entities; none if the run fell short on one.
    pub requests_to_50: Option<usize>,
    pub requests_to_90: Option<usize>,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

impl Comparison {
    pub fn of(crawl: &Crawl, sources: &Sources) -> Result<Self> {
        let (truth, mut sites) = (sources.truth.as_ref(), Vec::new());
        for summaries in &crawl.summaries {
            let steps =
                summaries.iter().map(|summary| crawl.store.page_steps(&summary.run, &summary.site));
            let steps = steps.collect::<Result<Vec<_>>>()?;
            sites.push(measure_site(summaries, &steps, truth, crawl.summaries.len() == 1));
        }
        for Measures { summary, .. } in sites.iter_mut().flatten() {
            if let Some(name) = sources.site_names.get(&summary.site) {
                summary.site.clone_from(name);
            }
        }
        Ok(Self { runs: crawl.runs.clone(), sites, has_truth: truth.is_some() })
    }

    pub fn of_run(&self, run: usize) -> impl Iterator<Item = &Measures> + Clone {
        self.sites.iter().map(move |runs| &runs[run])
    }

    /// Requests made and distinct entities found over all sites, with `budget` requests for each.
    pub fn at_budget(&self, run: usize, budget: usize) -> (usize, usize) {
        self.of_run(run)
            .map(|site| site.at_budget(budget))
            .fold((0, 0), |all, site| (all.0 + site.0, all.1 + site.1))
    }

    pub fn harvest_at(&self, run: usize, budget: usize) -> f64 {
        let (requests, entities) = self.at_budget(run, budget);
        entities as f64 / requests.max(1) as f64
    }

    pub fn pooled(&self, run: usize) -> Pooled {
        let sum = |value: fn(&Measures) -> usize| self.of_run(run).map(value).sum::<usize>();
        let with_entities = || self.of_run(run).filter(|site| site.entities_to_find > 0);
        let to = |value: fn(&Measures) -> Option<usize>| {
            with_entities().map(value).sum::<Option<usize>>().filter(|sum| *sum > 0)
        };
        let right =
            sum(|site| site.by_truth.as_ref().map_or(0, |truth| truth.true_entities_reported));
        let entities = sum(|site| site.summary.entities);
        Pooled {
            run: self.runs[run].name.clone(),
            requests: sum(|site| site.summary.requests),
            entities,
            harvest_ratio: self.harvest_at(run, usize::MAX),
            requests_to_50: to(|site| site.requests_to_50),
            requests_to_90: to(|site| site.requests_to_90),
            precision: share(right, entities).filter(|_| self.has_truth),
            recall: share(right, sum(|site| site.entities_to_find)).filter(|_| self.has_truth),
        }
    }
}

fn measure_site(
    summaries: &[SiteSummary],
    steps: &[Vec<Step>],
    truth: Option<&Truth>,
    is_only_site: bool,
) -> Vec<Measures> {
    let entity_of = |step: &Step| match truth {
        Some(truth) => step.probability.and(truth.entity_at(&step.request.url)).map(str::to_owned),
        None => step.verdict.as_ref().map(|verdict| verdict.entity.clone()),
    };
    let entities: Vec<Vec<Option<String>>> =
        steps.iter().map(|run| run.iter().map(entity_of).collect()).collect();
    fn distinct<'a>(entities: impl Iterator<Item = &'a Option<String>>) -> usize {
        entities.flatten().collect::<FxHashSet<_>>().len()
    }
    let any_url = steps.iter().flatten().next().map(|step| &step.request.url);
    let in_truth = truth.zip(any_url).and_then(|(truth, url)| truth.count_on(url, is_only_site));
    let reached = match truth {
        Some(_) => distinct(entities.iter().flatten()),
        // Runs that met different copies of an entity may name it differently.
        None => entities.iter().map(|run| distinct(run.iter())).max().unwrap_or(0),
    };
    let was_exhausted = summaries.iter().any(|summary| {
        summary.stopped == Stop::Exhausted && !summary.drops.contains_key(Hold::Fruitless.name())
    });
    let to_find = in_truth.filter(|_| !was_exhausted).unwrap_or(reached);

    let measure =
        |(summary, (steps, entities)): (&SiteSummary, (&Vec<Step>, &Vec<Option<String>>))| {
            let numbered =
                || (1..).zip(entities).filter_map(|(at, entity)| Some((at, entity.as_ref()?)));
            let mut seen = FxHashSet::default();
            let found_at: Vec<usize> =
                numbered().filter(|(_, entity)| seen.insert(*entity)).map(|(at, _)| at).collect();
            let requests_to = |percent: usize| {
                found_at.get((to_find * percent).div_ceil(100).checked_sub(1)?).copied()
            };
            let is_reported =
                |step: &Step| step.verdict.as_ref().is_some_and(|verdict| verdict.is_main);
            let right = distinct(
                steps
                    .iter()
                    .zip(entities)
                    .filter(|(step, _)| is_reported(step))
                    .map(|(_, entity)| entity),
            );
            let is_redirect = |step: &&Step| matches!(step.status, Some(300..400));
            Measures {
                summary: SiteSummary {
                    harvest_ratio: share(found_at.len(), summary.requests).unwrap_or(0.0),
                    ..summary.clone()
                },
                entities_to_find: to_find,
                requests_to_50: requests_to(50),
                requests_to_90: requests_to(90),
                redirects_to_90: requests_to(90)
                    .map(|requests| steps[..requests].iter().filter(is_redirect).count()),
                by_truth: truth.map(|_| ByTruth {
                    entities_in_truth: in_truth,
                    true_entities_fetched: found_at.len(),
                    true_entities_reported: right,
                    precision: share(right, summary.entities),
                    recall: share(right, to_find),
                }),
                entity_pages_at: numbered().map(|(at, _)| at).collect(),
                found_at,
            }
        };
    summaries.iter().zip(steps.iter().zip(&entities)).map(measure).collect()
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
