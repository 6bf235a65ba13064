//! Reads a run's data and carries the run out.

use std::collections::BTreeSet;
use std::path::Path;

use garimpo_base::{Error, Progress, Result, counted};
use garimpo_learn::corpus::split::Fold;
use garimpo_learn::corpus::{Corpus, Part, UNKNOWN_SITE, arff, stats};
use garimpo_learn::eval::comparison::Cases;
use garimpo_learn::eval::findings::{Data, Findings, TaskFindings};
use garimpo_learn::eval::lineup::{Anchors, baseline};
use garimpo_learn::eval::pages::Pages;
use garimpo_learn::eval::rows::Rows;
use garimpo_learn::eval::trials::{Labelled, Trial};
use garimpo_learn::features::{FeatureSet, FeatureSettings, Task};
use garimpo_learn::model::Model;
use serde_json::json;

use super::rivals::{Rivals, test_pairs};
use super::run::{Run, short_name};

/// With fewer sites than this, resampling them gives intervals that are too narrow.
const ENOUGH_SITES: usize = 15;

/// The runs must all read the same data, which is then read once.
pub fn perform(runs: &[Run], progress: &Progress) -> Result<Vec<Findings>> {
    let Run { sources, options, .. } = &runs[0];
    let mut findings: Vec<_> = if runs[0].is_arff() {
        let rows = Rows::new(arff::read(sources, options)?);
        runs.iter().map(|run| on_rows(run, &rows, progress)).collect::<Result<_>>()?
    } else {
        on_corpus(runs, &Corpus::open(sources, options)?, progress)?
    };
    for (asked, run) in runs.iter().zip(&mut findings) {
        test_pairs(asked, run)?;
        let units = run.tasks.iter().flat_map(|task| &task.steps).map(|(_, step)| step.units).min();
        if let Some(units) = units.filter(|units| *units < ENOUGH_SITES) {
            let unit = if run.cases.sites.is_empty() { "row" } else { "independent site" };
            run.warnings.push(format!(
                "the test side has only {}, too few for exact intervals: the true ones are wider",
                counted(units, unit)
            ));
        }
    }
    Ok(findings)
}

/// With nothing found yet.
fn blank(
    run: &Run,
    cases: &Cases,
    labels: &[bool],
    digest: String,
    warnings: &[String],
) -> Findings {
    let data = Data {
        names: run.source_names(),
        digest,
        examples: labels.len(),
        entities: labels.iter().filter(|label| **label).count(),
        sites: cases.site_names.len(),
    };
    Findings {
        name: run.name.clone(),
        data,
        method: String::new(),
        warnings: warnings.to_vec(),
        settings: run.settings(),
        cases: cases.clone(),
        tasks: Vec::new(),
        details: run.details,
    }
}

fn on_rows(run: &Run, rows: &Rows, progress: &Progress) -> Result<Findings> {
    if run.model.is_some() || !run.training_sites.is_empty() {
        return Err(Error::input(
            "a model or a learning curve needs a corpus of pages, not an ARFF file",
        ));
    }
    let arff = &rows.arff;
    let labelled = Labelled { labels: &arff.y, groups: rows.groups(), parts: &arff.parts };
    let plan = run.split.plan(&labelled, run.repeats, run.seed)?;
    let mut findings = blank(run, &rows.cases, &arff.y, rows.digest(), &arff.warnings);
    findings.method =
        format!("The class `{}` counts as entities. {}", arff.positive, plan.description);
    findings.warnings.extend(plan.warning);
    let (task, teams) = &run.lineup[0];
    let rivals = Rivals::read(run, run.split.obeys(&arff.parts))?;
    let learners = rows.compare(teams, &plan.trials, progress)?;
    let baselines = vec![baseline("all-positive", &learners[0], 1, |_| true)];
    let comparison = rivals.compare(*task, learners, baselines, &mut findings)?;
    let task = if run.tasks_are_named { task.to_string() } else { "arff".to_owned() };
    let mut task = TaskFindings::new(task, vec![(None, comparison)]);
    if run.details {
        task.ranking = rows.ranking();
    }
    findings.tasks.push(task);
    Ok(findings)
}

fn on_corpus(runs: &[Run], corpus: &Corpus, progress: &Progress) -> Result<Vec<Findings>> {
    let models = runs.iter().map(|run| run.model.as_deref().map(crate::models::open).transpose());
    let models = models.collect::<Result<Vec<_>>>()?;
    let wanted: Vec<_> =
        runs.iter().zip(&models).flat_map(|(run, model)| wanted(run, model.as_ref())).collect();
    let (pages, digest) =
        rayon::join(|| Pages::read(corpus, &wanted, progress), || corpus.digest());
    let pages = pages?;
    let labels: Vec<_> = corpus.entries.iter().map(|entry| entry.label == Some(true)).collect();
    let parts: Vec<_> = corpus.entries.iter().map(|entry| entry.part).collect();
    let mut warnings = corpus.warnings.clone();
    if let unreadable @ [_, ..] = &pages.examples.unreadable[..] {
        warnings.push(format!(
            "left out {}: {}",
            counted(unreadable.len(), "unreadable page"),
            unreadable.join("; ")
        ));
    }
    let one = |(run, model): (&Run, &Option<Model>)| {
        let mut findings = blank(run, &pages.cases, &labels, digest.clone(), &warnings);
        let folds = match model {
            Some(model) => vec![score(run, model, &pages, &mut findings)?],
            None => {
                let labelled =
                    Labelled { labels: &labels, groups: Some(&pages.cases.units), parts: &parts };
                compare(run, &labelled, &pages, &mut findings, progress)?
            }
        };
        findings.warnings.extend(stats::warnings(corpus, &pages.examples.facts, &folds));
        Ok(findings)
    };
    runs.iter().zip(&models).map(one).collect()
}

/// Each way in which the run observes pages and links.
fn wanted(run: &Run, model: Option<&Model>) -> Vec<(Task, FeatureSettings, Anchors)> {
    let mut wanted = Vec::new();
    for &(task, ref teams) in &run.lineup {
        match model {
            Some(model) => wanted.extend(
                model.classifier(task).map(|found| (task, *found.features(), Anchors::Always)),
            ),
            None => wanted.extend(teams.iter().map(|team| (task, team.features, team.anchors))),
        }
        if run.details {
            wanted.push((task, FeatureSettings::new(FeatureSet::Structural), Anchors::Always));
        }
    }
    wanted
}

fn lack(task: Task) -> String {
    let needed = if task == Task::Page { "a saved page" } else { "a URL" };
    format!(
        "the {task} task needs rows with {needed}: of both classes on each training side, and some to test"
    )
}

/// Trains and tests the run's lineup, and gives the folds that it used.
fn compare(
    run: &Run,
    labelled: &Labelled,
    pages: &Pages,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<Vec<Fold>> {
    let plan = run.split.plan(labelled, run.repeats, run.seed)?;
    let mut folds: Vec<Fold> = Vec::new();
    findings.method = plan.description.clone();
    findings.warnings.extend(plan.warning.clone());
    let (possible, lacking): (Vec<_>, Vec<_>) = run
        .lineup
        .iter()
        .partition(|(task, teams)| pages.can_compare(*task, &teams[0], &plan.trials));
    if let Some((task, _)) = lacking.first() {
        if run.tasks_are_named || possible.is_empty() {
            return Err(Error::input(format!(
                "{}; add such rows, or split in another way",
                lack(*task)
            )));
        }
        findings.warnings.push(format!("{}, so it is left out", lack(*task)));
    }
    let mut rivals = Rivals::read(run, run.split.obeys(labelled.parts))?;
    rivals.first_task = possible[0].0;
    for &(task, ref teams) in possible {
        // Rows that the task cannot use would tip an even split.
        let trials = match run.split.balance {
            true => {
                run.split
                    .plan_among(&pages.usable(task, &teams[0]), labelled, run.repeats, run.seed)?
                    .trials
            }
            false => plan.trials.clone(),
        };
        let mut measure = |trials: &[Trial]| {
            let learners = pages.compare(task, teams, trials, progress)?;
            let baselines = pages.baselines(&learners[0]);
            rivals.compare(task, learners, baselines, findings)
        };
        let measure_all = || -> Result<_> {
            let mut steps = Vec::new();
            for &sites in &run.training_sites {
                let narrowed = pages.narrowed(task, &teams[0], &trials, sites)?;
                steps.push((Some(sites), measure(&narrowed)?));
            }
            if steps.is_empty() {
                steps.push((None, measure(&trials)?));
            }
            Ok(steps)
        };
        let rank = || run.details.then(|| pages.ranking(task, &teams[0].features));
        let (steps, ranking) = rayon::join(measure_all, rank);
        let mut found = TaskFindings::new(task, steps?);
        if let Some(ranking) = ranking {
            (found.ranking, found.structure) = (ranking?, pages.structure(task));
        }
        findings.tasks.push(found);
        folds.extend(trials.into_iter().map(|trial| trial.fold));
    }
    folds.sort_by(|a, b| (&a.test, &a.train).cmp(&(&b.test, &b.train)));
    folds.dedup();
    Ok(folds)
}

/// Scores a model on the corpus's test side, or on all of it, and gives what was tested.
fn score(run: &Run, model: &Model, pages: &Pages, findings: &mut Findings) -> Result<Fold> {
    let entries = &pages.corpus.entries;
    let (train, test): (Vec<_>, Vec<_>) =
        (0..entries.len()).partition(|&n| entries[n].part == Some(Part::Train));
    let tested = || test.iter().map(|&index| &entries[index]);
    let seen = &model.trained_on;
    let mut sites = BTreeSet::from_iter(
        tested().map(|entry| &*entry.site).filter(|site| seen.sites.contains(*site)),
    );
    // Pages with no site cannot be told apart, unless this is the very corpus.
    if seen.corpus_digest != findings.data.digest && sites.remove(UNKNOWN_SITE) {
        findings.warnings.push(
            "some pages here and in the model's training have no site, so they may be the same"
                .into(),
        );
    }
    if let Some(first) = sites.first() {
        return Err(Error::input(format!(
            "the model was trained on {} of this corpus, such as {first}, so its figures there would mean nothing; \
             test it on other sites, or leave out --model to cross-validate",
            counted(sites.len(), "site")
        )));
    }
    let is_shared = |group: &&str| *group != UNKNOWN_SITE && seen.groups.contains(*group);
    let groups = BTreeSet::from_iter(tested().map(|entry| &*entry.group).filter(is_shared));
    if let Some(first) = groups.first() {
        let count = counted(groups.len(), "group");
        findings.warnings.push(format!("the model was trained on other sites of {count} here, such as {first}, so it knows their templates"));
    }

    let rivals = Rivals::read(run, true)?;
    for &(task, _) in &run.lineup {
        let classifier =
            if run.tasks_are_named { Some(model.require(task)?) } else { model.classifier(task) };
        if let Some(own) =
            classifier.map(|found| pages.score(task, found, &test)).transpose()?.flatten()
        {
            let baselines = pages.baselines(&own);
            let comparison = rivals.compare(task, vec![own], baselines, findings)?;
            let mut found = TaskFindings::new(task, vec![(None, comparison)]);
            found.structure = if run.details { pages.structure(task) } else { Vec::new() };
            findings.tasks.push(found);
        }
    }
    if findings.tasks.is_empty() {
        return Err(Error::input(
            "the corpus has nothing for this model to score; a page detector needs saved pages, and a link classifier URLs",
        ));
    }
    let name = short_name(Path::new(run.model.as_deref().unwrap_or_default()));
    let side = if train.is_empty() { "all of it" } else { "its test side" };
    findings.method = format!(
        "The model `{name}` is scored as it is on {side}; it was trained on none of those sites."
    );
    findings.settings = json!({"seed": run.seed, "model": name, "model_digest": model.digest()});
    Ok(Fold { train, test })
}
