//! What each run of a topic crawl found, over all sites and on each.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_crawl::documents::{Ranking, is_document};
use garimpo_crawl::{Crawl, Step, Stop, StrategyName};
use garimpo_page::site_of;
use serde::Serialize;

use super::Sources;
use crate::Table;

/// How many documents count as a run's best.
pub const BEST: usize = 10;

#[derive(Debug, Serialize)]
pub struct Figures {
    /// None for the sum of all sites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    pub run: String,
    pub strategy: StrategyName,
    pub requests: usize,
    pub documents: usize,
    pub mean_similarity: Option<f64>,
    /// The mean of the [`BEST`] highest.
    pub best_similarity: Option<f64>,
    /// Distinct pages that the true labels list, and those per request.
    pub on_topic: Option<usize>,
    pub harvest_ratio: Option<f64>,
    pub stopped: Stop,
    pub failures: BTreeMap<String, usize>,
    /// Links that were not requested. They are counted over all sites only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drops: Option<BTreeMap<String, usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unvisited: Option<usize>,
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), each| (sum + each, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Figures {
    /// A run's total, and then its sites, those with most requests first.
    pub fn of(
        crawl: &Crawl,
        ranking: &Ranking,
        sources: &Sources,
        run: usize,
    ) -> (Self, Vec<Self>) {
        let summary = &crawl.summaries[0][run];
        let measure = |site: Option<String>, steps: &[&Step]| {
            let documents = steps.iter().filter(|step| is_document(step));
            let scored = documents.filter_map(|step| ranking.scored(step));
            let mut similarities = Vec::from_iter(scored.map(|page| page.similarity));
            similarities.sort_by(|a, b| b.total_cmp(a));
            let on_topic = sources.truth.as_ref().map(|truth| {
                let pages = steps.iter().filter(|step| step.probability.is_some());
                BTreeSet::from_iter(pages.filter_map(|step| truth.entity_at(&step.request.url)))
                    .len()
            });
            let mut failures = BTreeMap::new();
            for problem in steps.iter().filter_map(|step| step.problem.clone()) {
                *failures.entry(problem).or_default() += 1;
            }
            let is_full = sources.max_pages.is_some_and(|most| steps.len() >= most);
            let stopped = match summary.stopped {
                stop if site.is_none() => stop,
                _ if is_full => Stop::MaxPages,
                // It was another site that was full.
                Stop::MaxPages => Stop::Exhausted,
                stop => stop,
            };
            Self {
                run: summary.run.clone(),
                strategy: summary.strategy,
                requests: steps.len(),
                documents: similarities.len(),
                mean_similarity: mean(similarities.iter().copied()),
                best_similarity: mean(similarities.iter().copied().take(BEST)),
                on_topic,
                harvest_ratio: on_topic.map(|count| count as f64 / steps.len().max(1) as f64),
                stopped,
                failures,
                drops: site.is_none().then(|| summary.drops.clone()),
                unvisited: site.is_none().then_some(summary.unvisited),
                site,
            }
        };
        let mut by_site = BTreeMap::<String, Vec<&Step>>::new();
        for step in &ranking.steps[run] {
            by_site.entry(site_of(&step.request.url)).or_default().push(step);
        }
        let mut sites: Vec<_> =
            by_site.into_iter().map(|(site, steps)| measure(Some(site), &steps)).collect();
        sites.sort_by_key(|site| std::cmp::Reverse(site.requests));
        (measure(None, &Vec::from_iter(&ranking.steps[run])), sites)
    }

    pub fn label(&self) -> String {
        match self.run.as_str() {
            "baseline" => format!("{} (baseline)", self.strategy),
            name => name.to_owned(),
        }
    }

    pub fn table(rows: &[Self]) -> Table {
        let mut table = Table::new();
        if rows.iter().any(|row| row.site.is_some()) {
            table = table.text("site", rows.iter().flat_map(|row| &row.site));
        }
        table = table
            .text("strategy", rows.iter().map(Self::label))
            .counts("requests", rows.iter().map(|row| row.requests))
            .counts("documents", rows.iter().map(|row| row.documents))
            .numbers("mean similarity", 3, rows.iter().map(|row| row.mean_similarity))
            .numbers(&format!("of the best {BEST}"), 3, rows.iter().map(|row| row.best_similarity));
        if rows.iter().any(|row| row.on_topic.is_some()) {
            table = table.counts("on topic", rows.iter().map(|row| row.on_topic));
            table = table.numbers("harvest", 3, rows.iter().map(|row| row.harvest_ratio));
        }
        table.text("stopped", rows.iter().map(|row| row.stopped))
    }
}
