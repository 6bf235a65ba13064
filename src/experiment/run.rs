//! One run of a study: some data, a way to split it, and the classifiers to compare on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result};
use garimpo_learn::corpus::{OpenOptions, arff};
use garimpo_learn::eval::lineup::{Member, Team};
use garimpo_learn::eval::trials::Split;
use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::learner::{Grid, Learner, Settings};
use garimpo_learn::model::Recipe;
use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Run {
    pub name: String,
    /// Corpora, which are read as one; or an ARFF file, or a pair.
    pub sources: Vec<PathBuf>,
    pub options: OpenOptions,
    pub lineup: Vec<(Task, Vec<Team>)>,
    /// If no task was named, one that the data cannot give is left out and not an error.
    pub tasks_are_named: bool,
    /// A model to score as it is, in place of the lineup's teams.
    pub model: Option<String>,
    /// Other programs' predictions, each with its name.
    pub predictions: Vec<(String, PathBuf)>,
    /// The classifiers to test against each other; every two learners if empty.
    pub pairs: Vec<[String; 2]>,
    pub split: Split,
    /// For a learning curve: the numbers of sites to train on.
    pub training_sites: Vec<usize>,
    pub repeats: usize,
    pub seed: u64,
    pub details: bool,
}

impl Run {
    /// Compares every learner on `classic` features, and the best `rich` classifier, in both tasks.
    pub fn new(sources: Vec<PathBuf>) -> Result<Self> {
        Self::choosing(sources, &[], Vec::new(), &[])
    }

    /// What is left empty takes its default. `learners` join each team that has none of its own.
    pub fn choosing(
        sources: Vec<PathBuf>,
        tasks: &[Task],
        mut teams: Vec<Team>,
        learners: &[Member],
    ) -> Result<Self> {
        let mut run = Self {
            name: String::new(),
            sources,
            options: OpenOptions::default(),
            lineup: Vec::new(),
            tasks_are_named: !tasks.is_empty(),
            model: None,
            predictions: Vec::new(),
            pairs: Vec::new(),
            split: Split::default(),
            training_sites: Vec::new(),
            repeats: 1,
            seed: 0,
            details: true,
        };
        let mut tasks =
            Vec::from_iter(BTreeSet::from_iter(if tasks.is_empty() { &Task::ALL } else { tasks }));
        if run.is_arff() {
            if !teams.is_empty() || !run.sources.iter().all(|source| arff::is_arff(source)) {
                return Err(Error::input(
                    "an ARFF file brings its own features; give no feature set or corpus with it",
                ));
            }
            teams.push(Team {
                name: "arff".to_owned(),
                ..Team::new(FeatureSet::Classic, Vec::new())
            });
            tasks.truncate(1);
        }
        for &task in tasks {
            let teams = complete(task, teams.clone(), learners);
            check_names(&teams)?;
            run.lineup.push((task, teams));
        }
        Ok(run)
    }

    pub fn is_arff(&self) -> bool {
        self.sources.iter().any(|source| arff::is_arff(source))
    }

    pub fn teams_mut(&mut self) -> impl Iterator<Item = &mut Team> {
        self.lineup.iter_mut().flat_map(|(_, teams)| teams)
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.teams_mut().flat_map(|team| &mut team.learners)
    }

    pub(super) fn reads_same_data(&self, other: &Self) -> bool {
        (&self.sources, &self.options.columns, &self.options.positive)
            == (&other.sources, &other.options.columns, &other.options.positive)
    }

    pub(super) fn source_names(&self) -> Vec<String> {
        self.sources.iter().map(|source| short_name(source)).collect()
    }

    /// All that shapes the results but the data and the model.
    pub fn settings(&self) -> Value {
        let tasks =
            self.lineup.iter().map(|(task, teams)| json!({"task": task, "features": teams}));
        let mut settings = json!({
            "seed": self.seed,
            "repeats": self.repeats,
            "split": self.split,
            "training_sites": self.training_sites,
            "positive": self.options.positive,
            "lineup": Vec::from_iter(tasks),
        });
        if !self.pairs.is_empty() {
            settings["pairs"] = json!(self.pairs);
        }
        settings
    }
}

/// Gives a learner the usual grid if it is to be tuned and has none, then Weka's defaults if asked.
pub fn adjust(settings: &mut Settings, grid: &mut Grid, tunes: bool, is_like_weka: bool) {
    if tunes && grid.is_empty() {
        *grid = Grid::usual(settings);
    }
    if is_like_weka {
        *settings = settings.clone().like_weka();
    }
}

/// A file's or folder's own name, since a report should hold no path of this machine.
pub fn short_name(path: &Path) -> String {
    let full = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let named = if full.ends_with("manifest.csv") { full.parent().unwrap_or(&full) } else { &full };
    named.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Fills in the feature sets and learners that were not chosen.
fn complete(task: Task, mut teams: Vec<Team>, learners: &[Member]) -> Vec<Team> {
    let member = |learner| Member::from(Settings::new(learner));
    let usual = |set| Recipe::best(task, set).learner;
    if teams.is_empty() {
        let (rich, classic) = match learners {
            [] => (vec![usual(FeatureSet::Rich).into()], Learner::ALL.map(member).to_vec()),
            // The blend is made for rich features.
            _ => learners
                .iter()
                .cloned()
                .partition(|member| member.settings.learner == Learner::Blend),
        };
        teams = vec![Team::new(FeatureSet::Classic, classic), Team::new(FeatureSet::Rich, rich)];
        teams.retain(|team| !team.learners.is_empty());
    }
    for team in teams.iter_mut().filter(|team| team.learners.is_empty()) {
        team.learners = learners.to_vec();
        if learners.is_empty() {
            let usual = Some(usual(team.features.set))
                .filter(|usual| !Learner::ALL.contains(&usual.learner));
            team.learners =
                Learner::ALL.map(member).into_iter().chain(usual.map(Member::from)).collect();
        }
    }
    teams
}

fn check_names(teams: &[Team]) -> Result<()> {
    let mut seen = BTreeSet::new();
    for team in teams {
        if let Some(twice) =
            team.learners.iter().find(|member| !seen.insert((&team.name, &member.name)))
        {
            return Err(Error::input(format!(
                "{} on {} features is asked for twice; drop one or, in an experiment file, give it a `name`",
                twice.name, team.name
            )));
        }
    }
    Ok(())
}
