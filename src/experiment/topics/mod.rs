//! The `[topics]` table of an experiment: topic crawls of a saved site whose subjects are known.

mod estimate;
mod subjects;
mod synonyms;

use self::estimate::estimate;
use super::root::one_path;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use garimpo_base::{Error, Progress, Result};
use garimpo_crawl as crawl;
use garimpo_crawl::{Crawl, Goal, Limits, Plan, Reach, Run, Scope, Step, documents};
use garimpo_fetch as fetch;
use garimpo_learn::corpus::saved;
use garimpo_page::text::Language;
use garimpo_report::{Bars, Estimate, Lines, Table};
use garimpo_sandbox::{Server, Site};
use garimpo_topic::Profile;
use serde_json::json;
use url::Url;

use self::subjects::{Draws, Subjects, example, file_of};
use super::root::Root;
use super::run::short_name;
use super::section::Section;
use super::study::{Draft, Study};

pub use self::synonyms::SynonymStudy;

pub struct TopicStudy {
    site: PathBuf,
    /// All of them if empty.
    subjects: Vec<String>,
    /// Reported apart from the others.
    tuned_on: Vec<String>,
    strategies: Vec<Run>,
    /// For each strategy.
    encoders: Vec<Option<String>>,
    /// A folder for each subject, whose documents are the examples in place of the site's own pages.
    like: Option<PathBuf>,
    max_pages: usize,
    draws: Draws,
}

/// By subject, then by strategy: the score after each request, as a mean over the draws.
type Curves = Vec<Vec<Vec<f64>>>;

/// A topic crawl of sites on loopback, with no pause and in a repeatable order.
pub fn crawl_topic(
    start: &Url,
    runs: Vec<Run>,
    requests: usize,
    profile: &Arc<Profile>,
    out: &Path,
    progress: &Progress,
) -> Result<Crawl> {
    let plan = Plan {
        starts: vec![start.clone()],
        runs,
        scope: Scope { reach: Reach::Web, ..Scope::default() },
        limits: Limits { max_total: Some(requests), sites_at_once: 1, ..Limits::default() },
        fetch: fetch::Settings { delay: Duration::ZERO, ..fetch::Settings::default() },
        ..Plan::default()
    };
    let crawl = crawl::crawl(&plan, &Goal::Topic(profile.clone()), out, false, &progress.muted())?;
    if crawl.was_interrupted() { Err(Error::Interrupted) } else { Ok(crawl) }
}

impl TopicStudy {
    pub(super) fn read(section: &mut Section, root: Root) -> Result<Self> {
        let mut names = BTreeSet::new();
        let strategies = section.tables("strategies", "strategy", |section| {
            let plain = Run::for_topic(section.require("strategy")?);
            let name = section.get("name")?.unwrap_or(plain.name.clone());
            if !names.insert(name.clone()) {
                return Err(
                    section.error("name", "two strategies have one name; give each a `name`")
                );
            }
            let encoder = section.get::<String>("encoder")?;
            Ok((
                Run { name, without: section.list("without")?, ..plain },
                encoder.map(|name| root.folder_or_name(name)),
            ))
        })?;
        let (strategies, encoders): (Vec<_>, Vec<_>) = strategies.into_iter().unzip();
        if strategies.is_empty() {
            return Err(section.missing("strategies"));
        }
        Ok(Self {
            site: one_path(section, root, "site")?,
            subjects: section.list("subjects")?,
            tuned_on: section.list("tuned_on")?,
            strategies,
            encoders,
            like: section.has("like").then(|| one_path(section, root, "like")).transpose()?,
            max_pages: section.count("max_pages", 1_000_000)?.unwrap_or(200),
            draws: Draws::read(section)?,
        })
    }

    fn open_subjects(&self) -> Result<Subjects> {
        let labels = self.site.join("labels.tsv");
        if !labels.is_file() {
            return Err(Error::in_file(
                &labels,
                "is missing; list each page's path and subject in it",
            ));
        }
        let mut subjects = Subjects::read(&self.site, &self.draws)?;
        let mut named = self.subjects.iter().chain(&self.tuned_on);
        if let Some(unknown) = named.find(|name| !subjects.0.contains_key(*name)) {
            let problem = format!("has no subject {unknown} with enough pages; check the name");
            return Err(Error::in_file(&labels, problem));
        }
        subjects.0.retain(|name, _| self.subjects.is_empty() || self.subjects.contains(name));
        Ok(subjects)
    }

    fn crawl(&self, subjects: &Subjects, out: &Path, progress: &Progress) -> Result<Curves> {
        let server = Server::start(Site::open(&self.site)?, 0)?;
        let mut curves =
            vec![vec![vec![0.0; self.max_pages]; self.strategies.len()]; subjects.0.len()];
        for encoder in BTreeSet::from_iter(&self.encoders) {
            let embedder = crate::encoder::open(encoder.as_deref(), progress)?;
            let places = Vec::from_iter(
                (0..self.encoders.len()).filter(|&at| self.encoders[at] == *encoder),
            );
            for (done, (subject, files)) in subjects.0.iter().enumerate() {
                progress.step("crawling subjects", done, subjects.0.len())?;
                for drawn in self.draws.of(subject, files) {
                    let drawn = if self.like.is_some() { Vec::new() } else { drawn };
                    let profile =
                        Arc::new(self.profile(subject, &drawn)?.with_embedder(embedder.clone())?);
                    let scratch = tempfile::tempdir_in(out).map_err(|error| {
                        Error::in_file(out, format!("cannot be written to ({error})"))
                    })?;
                    let runs = places.iter().map(|&at| self.strategies[at].clone()).collect();
                    let crawl = crawl_topic(
                        server.start_url(),
                        runs,
                        self.max_pages,
                        &profile,
                        scratch.path(),
                        progress,
                    )?;
                    let wanted =
                        BTreeSet::from_iter(files.iter().filter(|file| !drawn.contains(file)));
                    for (run, &at) in places.iter().enumerate() {
                        self.add_score(
                            &documents::steps_of(&crawl, run)?,
                            wanted.clone(),
                            &mut curves[done][at],
                        );
                    }
                }
            }
        }
        Ok(curves)
    }

    fn profile(&self, subject: &str, drawn: &[&PathBuf]) -> Result<Profile> {
        let own = self
            .like
            .as_ref()
            .map(|folder| saved::files_under(&folder.join(subject)))
            .transpose()?;
        let files = own.iter().flatten().chain(drawn.iter().copied());
        let examples = files.map(|file| example(file)).collect::<Result<Vec<_>>>()?;
        let language = Language::detect(examples.iter().map(|each| each.text.as_str()));
        Ok(Profile::new(examples, language, None))
    }

    /// Adds one draw's share of the score after each request.
    fn add_score(&self, steps: &[Step], mut wanted: BTreeSet<&PathBuf>, curve: &mut [f64]) {
        let most = self.max_pages.min(wanted.len()) * self.draws.draws;
        for (at, step) in steps.iter().enumerate() {
            if wanted.remove(&file_of(&self.site, step.request.url.path())) {
                curve[at..].iter_mut().for_each(|score| *score += 1.0 / most as f64);
            }
        }
    }
}

impl Study for TopicStudy {
    fn perform(&self, out: &Path, report: &mut Draft, progress: &Progress) -> Result<()> {
        let subjects = self.open_subjects()?;
        let curves = self.crawl(&subjects, out, progress)?;
        let names = Vec::from_iter(subjects.0.keys());
        let runs = || self.strategies.iter().enumerate();
        let score = |subject: usize, run: usize| curves[subject][run][self.max_pages - 1];
        let all = Vec::from_iter(0..names.len());
        let (tuned, others): (Vec<usize>, _) =
            all.iter().partition(|&&subject| self.tuned_on.contains(names[subject]));
        let over = |subjects: &[usize], figure: &dyn Fn(usize) -> f64| {
            estimate(&Vec::from_iter(subjects.iter().map(|&at| figure(at))), self.draws.seed)
        };
        let overall = |subjects: &[usize], run| over(subjects, &|subject| score(subject, run));

        let mut table = Table::new()
            .text("strategy", runs().map(|(_, run)| &run.name))
            .estimates("all subjects", runs().map(|(run, _)| overall(&all, run)));
        if !tuned.is_empty() && !others.is_empty() {
            table = table.numbers("tuned on", 3, runs().map(|(run, _)| overall(&tuned, run).value));
            table = table.numbers("others", 3, runs().map(|(run, _)| overall(&others, run).value));
        }
        let behind = |run| over(&all, &|subject| score(subject, run) - score(subject, 0));
        let table = table.estimates("against the first", runs().map(|(run, _)| behind(run)));

        let mut lines = Lines::new("Score over the crawl", "requests", "score");
        let mut bars = Bars::new("Score by subject", "score", &names);
        let mut by_subject = Table::new()
            .text("subject", &names)
            .counts("pages", subjects.0.values().map(BTreeSet::len));
        for (run, Run { name, without, .. }) in runs() {
            let scores = || all.iter().map(|&subject| score(subject, run));
            by_subject = by_subject.numbers(name, 3, scores());
            if without.is_empty() {
                let mean =
                    |at: usize| curves.iter().map(|c| c[run][at]).sum::<f64>() / all.len() as f64;
                let requests =
                    (0..self.max_pages).rev().step_by(self.max_pages.div_ceil(200)).rev();
                lines = lines.series(name, requests.map(|at| (at as f64 + 1.0, mean(at))));
                bars = bars.series(name, scores());
            }
        }
        let Draws { examples, draws, .. } = self.draws;
        let (site, budget) = (short_name(&self.site), self.max_pages);
        let given = self.like.as_ref().map_or(format!("{examples} pages of a subject"), |folder| {
            format!("a subject's documents in `{}`", short_name(folder))
        });
        let document = report.document.heading("Topic crawls").paragraph(format!(
            "Each crawl of `{site}` gets {given} as its examples, and {budget} \
             requests from the site's start page. Its score is the other pages of that subject that \
             it fetched, out of as many as it could have. Draws of examples for each subject: \
             {draws}. Intervals are 95%, from resampling the subjects."
        ));
        document.table("topics", &table).plot("topic-scores", lines.svg());
        document.subheading("By subject").plot("topic-subjects", bars.svg());
        document.table("topics-by-subject", &by_subject);
        report.tables.push(format!("Topic crawls\n{}", table.terminal()));

        let row = |(run, Run { name, .. }): (usize, &Run)| {
            let Estimate { value, interval } = overall(&all, run);
            let by_subject = all.iter().map(|&at| (names[at].clone(), json!(score(at, run))));
            let by_subject = serde_json::Map::from_iter(by_subject);
            json!({"strategy": name, "score": value, "interval": interval, "subjects": by_subject})
        };
        report.metrics["topics"] = runs().map(row).collect();
        report.metrics["topic_settings"] = json!({
            "site": site,
            "max_pages": budget,
            "draws": self.draws,
            "tuned_on": self.tuned_on,
            "strategies": self.strategies,
            "encoders": Vec::from_iter(self.encoders.iter().map(|name| Some(short_name(name.as_ref()?.as_ref())))),
        });
        Ok(())
    }
}
