//! Fits the site model on crawls with true labels. `examples/fit.rs` runs it.

mod recorded;
mod rows;
mod solver;

use std::sync::Arc;

use rayon::prelude::*;

pub use self::recorded::{Recorded, Trial};
use self::solver::Row;
pub use crate::fitted::Fitted;
use crate::fitted::{Stages, Weights};

/// The precision of the priors, where a whole site weighs 1.
const PULL: f64 = 0.05;
const PATIENCES: [u32; 4] = [18, 27, 40, 60];
/// The least patience is chosen that loses no more than this of the mean recall.
const TOLERANCE: f64 = 0.002;
pub const MAX_PAGES: usize = 4_000;

pub fn fit(sites: &[&Recorded]) -> Arc<Fitted> {
    let (same_entity, by_model, by_example) = Default::default();
    let names = sites.iter().map(|site| site.name.clone()).collect();
    let mut fitted = Fitted {
        sites: names,
        patience: 0,
        patiences_tried: Vec::new(),
        same_entity,
        by_model,
        by_example,
    };
    fitted.same_entity =
        solve(sites.par_iter().flat_map_iter(|site| rows::pairs(site, &fitted)).collect());
    let with_model = Vec::from_iter(sites.iter().copied().filter(|site| site.has_model));
    fitted.by_model = stages(&with_model, &fitted, false);
    fitted.by_example = stages(sites, &fitted, true);
    fitted.patiences_tried = PATIENCES
        .map(|patience| try_patience(&with_model, Fitted { patience, ..fitted.clone() }))
        .into();
    let best = fitted.patiences_tried.iter().map(|tried| tried.1).fold(0.0, f64::max);
    let enough = fitted.patiences_tried.iter().find(|tried| tried.1 >= best - TOLERANCE);
    fitted.patience = enough.map_or(PATIENCES[0], |tried| tried.0);
    Arc::new(fitted)
}

fn solve(rows: Vec<Row>) -> Weights {
    solver::fit(&Vec::from_iter(&rows), PULL)
}

fn stages(sites: &[&Recorded], fitted: &Fitted, by_example: bool) -> Stages {
    let fitted = Arc::new(fitted.clone());
    let mut snapshots: Vec<_> =
        sites.par_iter().flat_map_iter(|site| rows::snapshots(site, &fitted, by_example)).collect();
    let mut stages = Stages::default();
    stages.alone = solve(
        snapshots.par_iter_mut().flat_map_iter(|each| rows::pages(each, &stages, false)).collect(),
    );
    stages.among_peers = solve(
        snapshots.par_iter_mut().flat_map_iter(|each| rows::pages(each, &stages, true)).collect(),
    );
    stages
}

fn try_patience(sites: &[&Recorded], fitted: Fitted) -> (u32, f64, usize) {
    let fitted = Arc::new(fitted);
    let trials: Vec<_> =
        sites.par_iter().map(|site| site.trial(&fitted, None, MAX_PAGES)).collect();
    let shares = trials
        .iter()
        .zip(sites)
        .map(|(trial, site)| trial.fetched as f64 / site.entities.len().max(1) as f64);
    let mean = shares.sum::<f64>() / sites.len() as f64;
    (
        fitted.patience,
        (mean * 1e4).round() / 1e4,
        trials.iter().map(|trial| trial.summary.requests).sum(),
    )
}
