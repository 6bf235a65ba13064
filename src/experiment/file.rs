//! The experiment file. docs/experiments.md describes each key.

use std::collections::BTreeMap;
use std::path::Path;

use garimpo_base::{Error, Result, files};
use garimpo_learn::corpus::{Column, OpenOptions};
use garimpo_learn::eval::lineup::{Member, Team};
use garimpo_learn::eval::trials::{MOST_FOLDS, MOST_REPEATS, Split};
use garimpo_learn::learner::{Grid, Settings};
use garimpo_page::text;

use super::crawls::CrawlStudy;
use super::labelling::LabellingStudy;
use super::root::Root;
use super::section::Section;
use super::study::Study;
use super::topics::{SynonymStudy, TopicStudy};
use super::{Experiment, Floor, Run, adjust};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 20;

pub fn is_experiment(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl Experiment {
    /// Paths in the file start from `data`, or else from the file's own folder.
    pub fn open(path: &Path, data: Option<&Path>) -> Result<Self> {
        let bytes = files::read(path, MAX_BYTES)?;
        let text = text::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let mut top = Section::parse(path, &text)?;
        if top.get::<u32>("version")?.is_some_and(|version| version != VERSION) {
            return Err(top.error(
                "version",
                format!("this toolkit reads experiments of version {VERSION} only; update it"),
            ));
        }
        let root = Root(data.or(path.parent()).unwrap_or(Path::new("")));
        let title = top.get("title")?.unwrap_or_else(|| "Experiment".to_owned());
        let about = top.get("about")?.unwrap_or_default();
        let floors = top.tables("floors", "f1", Floor::read)?;
        let studies = read_studies(&mut top, root)?;
        let mut sections = top.sections("run", "name")?;
        // The keys still left at the top are the one run, or the defaults of all.
        sections.iter_mut().for_each(|section| section.inherit(&top));
        if sections.is_empty() && (studies.is_empty() || top.has("corpora")) {
            sections.push(top);
        } else if sections.is_empty() {
            if let Some(key) =
                ["seed", "repeats", "model", "details"].into_iter().find(|key| top.has(key))
            {
                return Err(top.error(
                    key,
                    format!("`{key}` belongs under the study's own table, such as [crawl]; move it there"),
                ));
            }
            top.finish()?;
        }
        let count = sections.len();
        let mut runs: Vec<Run> = Vec::new();
        for mut section in sections {
            let run = read_run(&mut section, root, count == 1)?;
            if runs.iter().any(|earlier| earlier.name == run.name) {
                return Err(section.error("name", "two runs have this name; give each its own"));
            }
            section.finish()?;
            runs.push(run);
        }
        Ok(Self { title, about, runs, studies, floors })
    }
}

fn read_studies(top: &mut Section, root: Root) -> Result<Vec<Box<dyn Study>>> {
    fn boxed(study: impl Study + 'static) -> Box<dyn Study> {
        Box::new(study)
    }
    let studies = [
        top.table("crawl", "sites", |section| CrawlStudy::read(section, root))?.map(boxed),
        top.table("labelling", "pools", |section| LabellingStudy::read(section, root))?.map(boxed),
        top.table("topics", "site", |section| TopicStudy::read(section, root))?.map(boxed),
        top.table("synonyms", "collections", |section| SynonymStudy::read(section, root))?
            .map(boxed),
    ];
    Ok(studies.into_iter().flatten().collect())
}

fn read_run(section: &mut Section, root: Root, is_alone: bool) -> Result<Run> {
    let name = if is_alone {
        section.get("name")?.unwrap_or_default()
    } else {
        section.require("name")?
    };
    let sources = root.find_all(section, "corpora")?;
    if sources.is_empty() {
        return Err(section.missing("corpora"));
    }
    let tasks = section.list("tasks")?;
    let teams = section.tables("features", "set", read_team)?;
    let learners = section.tables("learners", "learner", read_member)?;
    let split = section.table("split", "method", read_split)?;
    let training_sites: Vec<usize> = section.list("training_sites")?;
    if training_sites.iter().any(|sites| *sites < 2) || !training_sites.is_sorted_by(|a, b| a < b) {
        return Err(section.error("training_sites", "`training_sites` must rise, from 2 or more"));
    }
    let model = section.get("model")?.map(|written| root.model(written));
    let fits =
        !teams.is_empty() || !learners.is_empty() || split.is_some() || !training_sites.is_empty();
    if model.is_some() && fits {
        return Err(section.error(
            "model",
            "a model is scored as it is; give no features, learners or split with it",
        ));
    }
    let columns = section.table("columns", "label", read_columns)?.unwrap_or_default();
    let options =
        OpenOptions { columns, positive: section.get("positive")?, ..OpenOptions::default() };
    let repeats = section.count("repeats", MOST_REPEATS)?.unwrap_or(1);
    let seed = section.get("seed")?.unwrap_or(0);
    let details = section.get("details")?.unwrap_or(is_alone);
    let is_like_weka = section.get("weka")?.unwrap_or(false);

    let mut run = Run::choosing(sources, &tasks, teams, &learners)
        .map_err(|error| section.error("learners", error))?;
    let tunes = section.get("tune")?.unwrap_or(false);
    for Member { settings, grid, .. } in run.members_mut() {
        adjust(settings, grid, tunes, is_like_weka);
    }
    let predictions: BTreeMap<String, String> = section.get("predictions")?.unwrap_or_default();
    run.predictions.extend(predictions.into_iter().map(|(name, file)| (name, root.0.join(file))));
    run.pairs = section.list("pairs")?;
    Ok(Run {
        name,
        options,
        model,
        split: split.unwrap_or_default(),
        training_sites,
        repeats,
        seed,
        details,
        ..run
    })
}

fn read_team(section: &mut Section) -> Result<Team> {
    let plain =
        Team::new(section.require("set")?, section.tables("learners", "learner", read_member)?);
    Ok(Team {
        name: section.get("name")?.unwrap_or(plain.name),
        features: section.overlay(plain.features, &["set"])?,
        top_features: section.count("top_features", u32::MAX as usize)?,
        anchors: section.get("anchors")?.unwrap_or_default(),
        learners: plain.learners,
    })
}

fn read_member(section: &mut Section) -> Result<Member> {
    let plain = Member::from(Settings::new(section.require("learner")?));
    let settings = read_settings(section, plain.settings)?;
    let grid = Grid::of(&settings, section.get("grid")?.unwrap_or_default());
    Ok(Member {
        grid: grid.map_err(|error| section.error("grid", error))?,
        name: section.get("name")?.unwrap_or(plain.name),
        settings,
        published: section.get("published")?,
    })
}

fn read_settings(section: &mut Section, settings: Settings) -> Result<Settings> {
    // The run's seed is every learner's.
    let settings = section.overlay(settings, &["learner", "seed"])?;
    settings.check().map_err(|error| section.error("learner", error))?;
    Ok(settings)
}

/// `settings` with each `KEY=VALUE` of the command line applied.
pub fn with_settings(settings: Settings, assignments: &[String]) -> Result<Settings> {
    let line = |assignment: &String| match assignment.split_once('=') {
        Some((key, value)) if value.parse::<toml::Value>().is_ok() => {
            Ok(format!("{key:?} = {value}\n"))
        }
        Some((key, value)) => Ok(format!("{key:?} = {value:?}\n")),
        None => Err(Error::input(format!(
            "--set takes KEY=VALUE, such as ridge=0.1, not {assignment:?}"
        ))),
    };
    let text = assignments.iter().map(line).collect::<Result<String>>()?;
    let mut section = Section::of_flag("--set", &text)?;
    let settings = read_settings(&mut section, settings)?;
    section.finish().map(|()| settings)
}

fn read_split(section: &mut Section) -> Result<Split> {
    let split = Split {
        method: section.get("method")?.unwrap_or_default(),
        folds: section.count("folds", MOST_FOLDS)?,
        test_fraction: section.get("test_fraction")?,
        balance: section.get("balance")?.unwrap_or(false),
    };
    split.check().map_err(|error| section.error("test_fraction", error))?;
    Ok(split)
}

fn read_columns(section: &mut Section) -> Result<Vec<(Column, String)>> {
    let mut columns = Vec::new();
    for (key, column) in [
        ("label", Column::Label),
        ("path", Column::Path),
        ("url", Column::Url),
        ("anchor", Column::Anchor),
        ("site", Column::Site),
        ("group", Column::Group),
        ("split", Column::Split),
    ] {
        columns.extend(section.get(key)?.map(|name| (column, name)));
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_project_s_own_experiments_are_valid() {
        let paths =
            regex::Regex::new(r#""((?:pages|sites|topical)/[^"]+|crawled|corpus|sites)""#).unwrap();
        let data = tempfile::tempdir().unwrap();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments");
        let mut files: Vec<_> =
            fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
        files.retain(|file| is_experiment(file));
        assert!(!files.is_empty());
        for file in files {
            for path in paths.captures_iter(&fs::read_to_string(&file).unwrap()) {
                fs::create_dir_all(data.path().join(&path[1])).unwrap();
            }
            Experiment::open(&file, Some(data.path())).unwrap();
        }
    }
}
