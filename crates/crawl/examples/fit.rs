//! Fits the site model, and says how crawls go with it. `docs/site-model.md` has the steps.
//!
//!     cargo run --example fit -- FOLDS OUT.json MODEL_FILE:CRAWL...
//!
//! With FOLDS over 1, each site is judged by a fit that did not see it. `MODEL_FILE::CRAWL` marks
//! a site of another kind than the model's.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use garimpo_crawl::Coverage;
use garimpo_crawl::fitting::{Fitted, MAX_PAGES, Recorded, Trial, fit};
use garimpo_learn::model::Model;
use rayon::prelude::*;

/// Crawls are also cut at these numbers of requests, to test the estimate of what is missing.
const CUTS: [usize; 2] = [30, 100];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [folds, out, crawls @ ..] = &arguments[..] else {
        return Err("give FOLDS OUT.json MODEL_FILE:CRAWL...".into());
    };
    let (folds, mut sites) = (folds.parse::<usize>()?.max(1), Vec::new());
    for crawl in crawls {
        let (model, folder) = crawl.split_once(':').ok_or("give each crawl as MODEL_FILE:CRAWL")?;
        let model = Arc::new(Model::read(Path::new(model))?);
        sites.push(Recorded::open(
            Path::new(folder.trim_start_matches(':')),
            model,
            !folder.starts_with(':'),
        )?);
    }
    let whole = fit(&Vec::from_iter(&sites));
    std::fs::write(out, serde_json::to_string_pretty(&whole)? + "\n")?;
    let mut results = Vec::new();
    for fold in 0..folds {
        let side = |is_tested: bool| {
            Vec::from_iter(
                (0..)
                    .zip(&sites)
                    .filter(|(at, _)| (at % folds == fold) == is_tested)
                    .map(|(_, site)| site),
            )
        };
        let fitted = if folds > 1 { fit(&side(false)) } else { whole.clone() };
        results.par_extend(side(true).into_par_iter().map(|site| Judged::of(site, &fitted)));
    }
    results.iter().for_each(Judged::print);
    print_totals(&results);
    Ok(())
}

struct Judged<'a> {
    site: &'a Recorded,
    by_model: Trial,
    by_example: Trial,
    cut: Vec<Trial>,
}

impl<'a> Judged<'a> {
    fn of(site: &'a Recorded, fitted: &Arc<Fitted>) -> Self {
        let cuts = CUTS.iter().filter(|_| site.has_model).map(|&cut| site.trial(fitted, None, cut));
        Self {
            site,
            by_model: site.trial(fitted, None, MAX_PAGES),
            by_example: site.trial(fitted, site.entities.get(site.entities.len() / 2), MAX_PAGES),
            cut: cuts.filter(|trial| trial.fetched < site.entities.len()).collect(),
        }
    }

    fn print(&self) {
        for (how, trial) in [("model", &self.by_model), ("example", &self.by_example)] {
            let Trial { summary, precision, recall, to_90, errors, .. } = trial;
            let doubts = Vec::from_iter(summary.doubts.iter().map(|doubt| &*doubt.kind)).join(",");
            println!(
                "{:20} {how:7} entities {:4} requests {:4} to90 {:4} precision {precision:.3} recall {recall:.3} {} {doubts}",
                self.site.name,
                self.site.entities.len(),
                summary.requests,
                to_90.unwrap_or(0),
                summary.coverage
            );
            for same in errors
                .chunk_by(|a, b| a.0 == b.0)
                .take(3)
                .filter(|_| self.site.has_model || how == "example")
            {
                println!(
                    "    {} {}, as {}",
                    same.len(),
                    same[0].0,
                    &same[0].1[url::Position::BeforePath..]
                );
            }
        }
    }
}

fn print_totals(results: &[Judged]) {
    let by_model = Vec::from_iter(
        results.iter().filter(|each| each.site.has_model).map(|each| &each.by_model),
    );
    for (how, trials) in
        [("model", by_model), ("example", results.iter().map(|each| &each.by_example).collect())]
    {
        let count = |holds: fn(&Trial) -> bool| trials.iter().filter(|trial| holds(trial)).count();
        println!(
            "by {how}: of {} sites, {} right, {} complete, {} misleading; {} requests",
            trials.len(),
            count(|trial| trial.precision.min(trial.recall) >= 0.97),
            count(|trial| trial.summary.coverage == Coverage::Complete),
            count(|trial| trial.summary.coverage == Coverage::Complete && trial.recall < 0.9),
            trials.iter().map(|trial| trial.summary.requests).sum::<usize>(),
        );
    }
    let (mut factors, mut inside, mut bounded) = (Vec::new(), 0, 0);
    for (site, Trial { summary, fetched, .. }) in
        results.iter().flat_map(|each| each.cut.iter().map(|trial| (each.site, trial)))
    {
        let (missing, (least, most)) =
            (site.entities.len() - fetched, summary.estimated_missing_range);
        let ratio = (summary.estimated_missing + 1) as f64 / (missing + 1) as f64;
        println!(
            "{:20} cut at {:3}: {missing} missing, estimated {} ({least} to {most:?})",
            site.name, summary.requests, summary.estimated_missing
        );
        factors.push(ratio.max(1.0 / ratio));
        inside += usize::from((least..=most.unwrap_or(usize::MAX)).contains(&missing));
        bounded += usize::from(most.is_some());
    }
    factors.sort_by(f64::total_cmp);
    let median = factors.get(factors.len() / 2).unwrap_or(&f64::NAN);
    println!(
        "of {} cut crawls, {inside} are in their range, and {bounded} ranges have a top; the median estimate is off by a factor of {median:.2}",
        factors.len()
    );
}
