//! The report on classifiers that were compared.

mod classes;
mod details;
mod estimates;
pub mod files;
mod names;
mod settings;
mod tables;

use garimpo_base::counted;
use garimpo_learn::eval::bootstrap::RESAMPLES;
use garimpo_learn::eval::comparison::Comparison;
use garimpo_learn::eval::findings::{Findings, TaskFindings};

use garimpo_learn::eval::ranks::Ranks;

use super::significance::{add_ranks, add_tests};
use super::{Bars, Document, Lines};
use estimates::{f1, precision, recall};
use names::{full_name, label};

const TASKS: [&str; 3] = ["page", "link", "arff"];

/// The main table of each run and task.
pub fn terminal(runs: &[Findings]) -> Vec<String> {
    let tasks = runs.iter().flat_map(|run| run.tasks.iter().map(move |task| (run, task)));
    let tables = tasks
        .map(|(run, task)| format!("{}\n{}", heading(run, task), tables::brief(task).terminal()));
    tables.collect()
}

/// A warning for each task in which a rule that learns nothing does as well as every learner.
pub fn unbeaten_baselines(runs: &[Findings]) -> Vec<String> {
    let tasks = runs.iter().flat_map(|run| run.tasks.iter().map(move |task| (run, task)));
    let warning = |(run, task): (&Findings, &TaskFindings)| {
        let rule = task.last().unbeaten_baseline()?;
        let best = task.last().learners.iter().map(|each| each.score()).fold(0.0, f64::max);
        Some(format!(
            "{}: the baseline `{}`, which learns nothing, {} every learner ({} {:.3}, against {best:.3})",
            heading(run, task),
            rule.contender.learner,
            if rule.score() > best { "beats" } else { "equals" },
            figure_name(task),
            rule.score(),
        ))
    };
    tasks.filter_map(warning).collect()
}

/// For each task, the classifiers that all the corpora have, ranked. A corpus counts once, by its first run.
pub fn ranks(runs: &[Findings], seed: u64) -> Vec<(&'static str, Ranks)> {
    let of_task = |kind: &'static str| {
        let (mut seen, mut corpora) = (Vec::new(), Vec::new());
        for run in runs {
            let task = run.tasks.iter().find(|task| task.task == kind);
            if let Some(task) = task.filter(|_| !seen.contains(&&run.data.digest)) {
                seen.push(&run.data.digest);
                corpora.push(&task.last().learners);
            }
        }
        let score = |corpus: usize, name: &String| {
            corpora[corpus].iter().find(|each| full_name(each) == *name).map(|each| each.score())
        };
        let mut names = Vec::from_iter(corpora.first()?.iter().map(full_name));
        names.retain(|name| (0..corpora.len()).all(|corpus| score(corpus, name).is_some()));
        let scores = |corpus| names.iter().filter_map(|name| score(corpus, name)).collect();
        let scores = Vec::from_iter((0..corpora.len()).map(scores));
        Some((kind, Ranks::of(names, &scores, seed)?))
    };
    TASKS.into_iter().filter_map(of_task).collect()
}

fn figure_name(task: &TaskFindings) -> &'static str {
    if task.last().best().figures.by_class.is_some() { "macro F1" } else { "F1" }
}

pub fn write(document: &mut Document, runs: &[Findings], ranks: &[(&str, Ranks)]) {
    match runs {
        [] => return,
        [only] => highlights(document, only),
        _ => across_runs(document, runs, ranks),
    }
    for (index, run) in runs.iter().enumerate() {
        document.heading(if run.name.is_empty() { "Data" } else { &run.name });
        describe(document, run, &runs[..index]);
        for task in &run.tasks {
            match run.name.is_empty() {
                true => document.heading(task_name(task)),
                false => document.subheading(task_name(task)),
            };
            let name = format!("{} {}", run.name, task.task);
            match &task.steps[..] {
                [(None, comparison)] => compared(document, &name, task, comparison),
                _ => learning_curve(document, &name, task),
            }
            classes::write(document, &name, task.last());
            add_tests(document, &name, figure_name(task), &tables::tests(task), task.last().units);
            if let Some(choices) = tables::choices(task.last()) {
                document.subheading("What tuning chose").paragraph(
                    "Each fold chose by F1 in three folds of its own training sites, and never saw its test sites.",
                );
                document.table(&format!("{name} tuning"), &choices);
            }
            if run.details {
                details::write(document, &name, &run.cases, task);
            }
        }
    }
    document.heading("How to read the figures").list([
        "Figures are for the entity class, pooled over all test cases. TP, FP, FN and TN count true and false positives, then false and true negatives.",
        &format!(
            "Brackets and whiskers are 95% intervals from {RESAMPLES} resamples of whole sites; sites of one group are drawn together, \
             and rows are drawn where there are no sites. They show the luck of the test sites, not that of the training side."
        ),
        "The gap to the best is paired: both F1 scores come from the same resample. The best was picked on these same tests, \
         so its own figure is a little flattered. Its verdict only says whether the interval leaves out 0; to claim a \
         difference, use the paired tests.",
        "Site F1 is the mean over the sites that have entities, and site accuracy over all sites. Each site counts once, whatever its size.",
        "PR area is average precision. Brier is the mean squared error of the probabilities, and ECE the mean gap between them and the \
         true share of entities, in ten bins; lower is better for both.",
        "The baselines learn nothing: `all-positive` calls everything an entity, and `url-digits` whatever has three digits in a row in its URL.",
    ]);
    settings::write(document, runs);
}

fn task_name(task: &TaskFindings) -> &'static str {
    match &*task.task {
        "page" => "Page detector",
        "link" => "Link classifier",
        _ => "Learners",
    }
}

fn heading(run: &Findings, task: &TaskFindings) -> String {
    let name = super::escape::one_line(&run.name);
    if name.is_empty() {
        task_name(task).to_owned()
    } else {
        format!("{name}: {}", task_name(task))
    }
}

fn highlights(document: &mut Document, run: &Findings) {
    let best = run.tasks.iter().map(|task| {
        let best = task.last().best();
        let range = best
            .figures
            .f1_interval
            .map_or(String::new(), |[low, high]| format!(", {low:.3} to {high:.3}"));
        (
            format!("{:.3}", best.figures.f1),
            format!("{}: F1 of {}{range}", task_name(task), full_name(best)),
        )
    });
    document.highlights(&best.collect::<Vec<_>>());
}

/// The data, the split, and the warnings that no earlier run gave.
fn describe(document: &mut Document, run: &Findings, earlier: &[Findings]) {
    let data = &run.data;
    let sites = if data.sites > 0 {
        format!(", from {}", counted(data.sites, "site"))
    } else {
        String::new()
    };
    document.paragraph(format!(
        "{}: {}, {} of them entities{sites}. {}",
        data.names.join(", "),
        counted(data.examples, "example"),
        data.entities,
        run.method
    ));
    let same_data = || earlier.iter().filter(|other| other.data.digest == data.digest);
    let (old, new): (Vec<_>, Vec<_>) = run
        .warnings
        .iter()
        .partition(|warning| same_data().any(|other| other.warnings.contains(warning)));
    for warning in new {
        document.warning(warning);
    }
    if !old.is_empty() {
        document.paragraph(format!(
            "This run shares {} with those above.",
            counted(old.len(), "warning")
        ));
    }
}

fn compared(document: &mut Document, name: &str, task: &TaskFindings, comparison: &Comparison) {
    document.table(name, &tables::main(comparison));
    if let Some(published) = tables::published(comparison) {
        document.paragraph("Beside the published figures, which were measured on other data:");
        document.table(&format!("{name} published"), &published);
    }
    let title = format!("{}: precision, recall and F1", task_name(task));
    let bars = Bars::new(&title, "score", comparison.all().map(|each| label(comparison, each)))
        .series("precision", comparison.all().map(precision))
        .series("recall", comparison.all().map(recall))
        .series("F1", comparison.all().map(f1));
    document.plot(name, bars.svg());
    document.paragraph(format!("Each beside the best, {}:", full_name(comparison.best())));
    document.table(&format!("{name} paired"), &tables::paired(comparison));
}

fn learning_curve(document: &mut Document, name: &str, task: &TaskFindings) {
    let last = task.last();
    let mut lines =
        Lines::new(&format!("{}: learning curve", task_name(task)), "training sites", "F1")
            .y_range(0.0..1.0);
    for (index, learner) in last.learners.iter().enumerate() {
        let point = |(sites, step): &(Option<usize>, Comparison)| {
            Some(((*sites)? as f64, step.learners[index].figures.f1))
        };
        lines = lines.series(&label(last, learner), task.steps.iter().filter_map(point));
    }
    if let Some(rule) = last.baselines.iter().max_by(|a, b| a.figures.f1.total_cmp(&b.figures.f1)) {
        lines = lines.reference(&rule.contender.learner, rule.figures.f1);
    }
    document.plot(name, lines.svg()).table(name, &tables::brief(task));
}

/// For each task that several runs have, their F1 side by side.
fn across_runs(document: &mut Document, runs: &[Findings], ranks: &[(&str, Ranks)]) {
    for kind in TASKS {
        let tasks = runs
            .iter()
            .filter_map(|run| Some((run, run.tasks.iter().find(|task| task.task == kind)?)));
        let tasks: Vec<_> = tasks.collect();
        let [(_, first), _, ..] = tasks[..] else { continue };
        let mut names: Vec<String> = Vec::new();
        for name in tasks.iter().flat_map(|(_, task)| &task.last().learners).map(full_name) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let title = format!("{}: F1 in each run", task_name(first));
        let mut bars = Bars::new(&title, "F1", &names);
        let mut table = super::Table::new().text("classifier", &names);
        for (run, task) in &tasks {
            let of = |name: &String| {
                task.last()
                    .learners
                    .iter()
                    .find(|each| full_name(each) == *name)
                    .map_or(f64::NAN.into(), f1)
            };
            bars = bars.series(&run.name, names.iter().map(of));
            table = table.estimates(&run.name, names.iter().map(of));
        }
        let name = format!("{kind} runs");
        document.heading(&title).table(&name, &table).plot(&name, bars.svg());
        for (_, ranks) in ranks.iter().filter(|(task, _)| *task == kind) {
            add_ranks(document, kind, "corpora", ranks);
        }
    }
}
