//! Training rows from recorded sites. Each site weighs the same, however large it is.

use std::sync::Arc;

use super::recorded::Recorded;
use super::solver::Row;
use crate::StrategyName;
use crate::fitted::{Fitted, Stages, Weights};
use crate::graph::Graph;
use crate::outcome::Outcome;
use crate::request::{Kind, Request};
use crate::verdict::{Census, Copies, Evidence};

/// Verdicts are needed all along a crawl, so they are learned at these numbers of pages too.
const STAGES: [usize; 5] = [6, 15, 40, 120, 400];
/// A model may score a whole site too high or too low.
const SHIFTS: [(f64, f64); 3] = [(0.0, 0.7), (-2.0, 0.15), (2.0, 0.15)];
/// Of each class, at one stage of one site.
const MOST_ROWS: usize = 120;
/// What a site without its entity pages weighs, as one that has none.
const EMPTIED: f64 = 0.15;

/// A site's pages at one moment of its crawl.
pub struct Snapshot {
    graph: Graph,
    evidence: Evidence,
    labels: Vec<bool>,
    weight: f64,
}

/// Pairs of entity pages that share a key, labelled as one entity or two.
pub fn pairs(site: &Recorded, fitted: &Fitted) -> Vec<Row> {
    let (mut copies, mut ids, mut rows) = (Copies::default(), Vec::new(), Vec::new());
    for request in &site.requests {
        let Outcome::Page { reading, .. } = site.outcome(&request.url) else { continue };
        let id = site.entity_at(&request.url);
        for (page, signals) in copies.candidates(&reading.identity) {
            rows.extend(id.zip(ids[page]).map(|(own, other)| Row {
                signals,
                label: own == other,
                weight: 1.0,
            }));
        }
        copies.add(&reading.identity, &fitted.same_entity);
        ids.push(id);
    }
    // One thing advertised twice in other words shows no sign of it, and would only blunt the signs.
    rows.retain(|row| !row.label || Weights::default().log_odds(&row.signals) > -6.0);
    // A handful of pairs is less evidence than hundreds.
    let weight = (rows.len() as f64 / 100.0).min(1.0);
    balanced(rows, weight, 4 * MOST_ROWS)
}

pub fn snapshots(site: &Recorded, fitted: &Arc<Fitted>, by_example: bool) -> Vec<Snapshot> {
    let take = |most: usize, turn: usize, is_emptied: bool, weight: f64| {
        let example =
            site.entities.get(site.entities.len() * (turn % 5 * 2 + 1) / 10).filter(|_| by_example);
        let first = example.map(|url| Request::unlinked(Kind::Page, url.clone(), 0));
        let rest = site.requests.iter().filter(|request| Some(&request.url) != example);
        let mut crawl = site.begin(StrategyName::Bfs, fitted, example);
        for request in first
            .iter()
            .chain(rest)
            .filter(|request| !is_emptied || site.entity_at(&request.url).is_none())
        {
            if crawl.graph.pages.len() < most {
                crawl.record(request, 0, &site.outcome(&request.url));
            }
        }
        let (graph, evidence) = (crawl.graph, crawl.verdicts.evidence);
        let labels = (0..graph.pages.len())
            .map(|page| site.entity_at(&graph.page_url(page)).is_some())
            .collect();
        Snapshot { graph, evidence, labels, weight }
    };
    let stages = Vec::from_iter(
        STAGES.into_iter().filter(|pages| pages * 3 < site.requests.len() * 2).chain([1_200]),
    );
    // Later stages weigh more: they decide the table.
    let whole = (1..=stages.len()).sum::<usize>() as f64;
    let mut all = Vec::from_iter(
        stages
            .iter()
            .enumerate()
            .map(|(turn, &most)| take(most, turn, false, (turn + 1) as f64 / whole)),
    );
    all.extend((!by_example).then(|| take(100, 0, true, EMPTIED)));
    all
}

/// The rows of the first stage, or of the second, given the first's weights.
pub fn pages(snapshot: &mut Snapshot, weights: &Stages, is_second: bool) -> Vec<Row> {
    let Snapshot { graph, evidence, labels, weight } = snapshot;
    let shifts = if evidence.examples.is_empty() { &SHIFTS[..] } else { &[(0.0, 1.0)] };
    let mut all = Vec::new();
    for &(shift, share) in shifts {
        evidence.pages.iter_mut().for_each(|page| page.score += shift);
        let census = Census::of(graph, evidence, weights);
        let rows = (0..graph.pages.len()).map(|page| {
            let judgement = census.judge(graph, evidence, weights, page);
            Row {
                signals: if is_second { judgement.among_peers } else { judgement.alone },
                label: labels[page],
                weight: 1.0,
            }
        });
        all.extend(balanced(rows.collect(), *weight * share, MOST_ROWS));
        evidence.pages.iter_mut().for_each(|page| page.score -= shift);
    }
    all
}

/// Thins the rows evenly, and shares `weight` between the classes by the roots of their sizes.
fn balanced(rows: Vec<Row>, weight: f64, most: usize) -> Vec<Row> {
    let (yes, no): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.label);
    let whole = (yes.len() as f64).sqrt() + (no.len() as f64).sqrt();
    let thin = |class: Vec<Row>| {
        let step = class.len().div_ceil(most).max(1);
        let weight =
            weight * (class.len() as f64).sqrt() / whole / class.len().div_ceil(step) as f64;
        class.into_iter().step_by(step).map(move |row| Row { weight, ..row })
    };
    thin(yes).chain(thin(no)).collect()
}
