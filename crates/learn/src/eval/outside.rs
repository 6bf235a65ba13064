//! Predictions that another program made, read as one more classifier's answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, counted};

use super::comparison::{Cases, Contender};
use super::metrics::Answer;
use crate::corpus::labels::{meaning, spelling};
use crate::corpus::manifest::unguarded;
use crate::corpus::saved::absolute;
use crate::corpus::sheet::{Row, Sheet, key};
use crate::features::Task;

/// What stands in the place of a feature set's name.
pub const OUTSIDE: &str = "outside";
const COLUMNS: [&str; 9] =
    ["path", "url", "probability", "label", "predicted", "class", "fold", "repeat", "task"];

pub struct Predictions {
    pub name: String,
    path: PathBuf,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    page: String,
    /// None for a page that the program could not read.
    probability: Option<f64>,
    /// A label or a class, as written.
    guess: Option<String>,
    fold: Option<usize>,
    repeat: Option<usize>,
    task: Option<Task>,
}

impl Predictions {
    /// Reads what `toolkit predict` prints.
    pub fn read(name: &str, path: &Path) -> Result<Self> {
        let shape = "predictions have the header path,probability";
        let table = Sheet::read(path)?.table(|cell| COLUMNS.contains(&key(cell).as_str()))?;
        let table = table.ok_or_else(|| Error::in_file(path, format!("has no header; {shape}")))?;
        let column = |name: &str| table.header.cells.iter().position(|cell| key(cell) == name);
        let lacks =
            |name| Error::at_line(path, table.header.line, format!("no {name} column; {shape}"));
        let page = column("path").or(column("url")).ok_or_else(|| lacks("path"))?;
        let probability = column("probability").ok_or_else(|| lacks("probability"))?;
        // Beside `predicted`, as in eval's own file, `label` is the truth.
        let guess = column("predicted").or(column("class")).or(column("label"));
        let [fold, repeat, task] = ["fold", "repeat", "task"].map(column);
        let read = |row: &Row| -> Result<Line, String> {
            if row.cells.len() > table.header.cells.len() {
                return Err("more cells than the header has; write numbers with a decimal point, \
                            and put quotation marks around a cell that holds the separator"
                    .into());
            }
            let cell = |at: Option<usize>| row.cell(at?).map(unguarded);
            let count = |at, name| cell(at).map(|text| read_count(text, name)).transpose();
            Ok(Line {
                number: row.line,
                page: cell(Some(page)).ok_or("the row names no page; fill in its path")?.to_owned(),
                probability: cell(Some(probability)).map(read_probability).transpose()?,
                guess: cell(guess).map(str::to_owned),
                fold: count(fold, "fold")?,
                repeat: count(repeat, "repeat")?,
                task: cell(task).map(read_task).transpose()?,
            })
        };
        let lines = table
            .rows
            .iter()
            .map(|row| read(row).map_err(|why| Error::at_line(path, row.line, why)));
        Ok(Self {
            name: name.to_owned(),
            path: path.to_owned(),
            lines: lines.collect::<Result<_>>()?,
        })
    }

    /// A file with no `task` column is for the run's `first` task.
    pub fn serves(&self, task: Task, first: Task) -> bool {
        self.lines.iter().any(|line| line.task.unwrap_or(first) == task) || self.lines.is_empty()
    }

    /// Its answers to the questions that `like` answered, and warnings.
    /// Where the folds are the data's own, a `fold` column must agree with them.
    pub fn contender(
        &self,
        task: Task,
        cases: &Cases,
        like: &Contender,
        has_own_folds: bool,
    ) -> Result<(Contender, Vec<String>)> {
        let lines = self.by_case(task, cases)?;
        let (mut answers, mut missing, mut used) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let mut shares_folds = true;
        for asked in &like.answers {
            let line =
                [Some(asked.repeat), None].iter().find_map(|at| lines.get(&(asked.case, *at)));
            let Some((line, probability)) = line.and_then(|line| Some((line, line.probability?)))
            else {
                missing.insert(&cases.paths[asked.case]);
                continue;
            };
            let at_line = |problem: String| Error::at_line(&self.path, line.number, problem);
            if let Some(fold) = line.fold.filter(|fold| has_own_folds && *fold != asked.fold) {
                return Err(at_line(format!(
                    "{} is in fold {fold} here, and in fold {} of the corpus; predict on the corpus's folds",
                    line.page, asked.fold
                )));
            }
            let class = class_of(line, probability, &cases.class_names).map_err(at_line)?;
            used.insert(line.number);
            shares_folds &= has_own_folds
                || line.fold == Some(asked.fold) && line.repeat.unwrap_or(0) == asked.repeat;
            answers.push(Answer { guess: class == 0, class, probability, ..*asked });
        }
        if let Some(first) = missing.first() {
            return Err(Error::in_file(
                &self.path,
                format!(
                    "is missing {} of the {task} task, such as {first}; give a probability for every page that is tested",
                    counted(missing.len(), "page")
                ),
            ));
        }
        self.refuse_true_labels(&answers)?;
        let unused = lines.values().filter(|line| line.probability.is_some()).count() - used.len();
        let warning = (unused > 0).then(|| {
            format!(
                "{}: left out {} of pages that are not tested",
                self.name,
                counted(unused, "row")
            )
        });
        let other_folds = (!shares_folds).then(|| format!(
            "the folds were drawn here, so the predictions of {} may come from other training sides; for \
             equal terms, fix the folds with `toolkit split`",
            self.name
        ));
        let (features, learner) = (OUTSIDE.to_owned(), self.name.clone());
        Ok((
            Contender { features, learner, answers, ..Contender::default() },
            warning.into_iter().chain(other_folds).collect(),
        ))
    }

    /// By case and repeat.
    fn by_case(
        &self,
        task: Task,
        cases: &Cases,
    ) -> Result<BTreeMap<(usize, Option<usize>), &Line>> {
        let mut named = BTreeMap::<String, BTreeSet<usize>>::new();
        let file_key = |file: &Path| absolute(file).to_string_lossy().into_owned();
        for (case, path) in cases.paths.iter().enumerate() {
            let file = cases.files.get(case).and_then(|file| file.as_deref()).map(file_key);
            for name in [path.clone(), cases.names[case].clone()].into_iter().chain(file) {
                named.entry(name).or_default().insert(case);
            }
        }
        let (folder, mut lines) = (self.path.parent().unwrap_or(Path::new("")), BTreeMap::new());
        for line in self.lines.iter().filter(|line| line.task.is_none_or(|own| own == task)) {
            let refused = |problem: &str| {
                Error::at_line(&self.path, line.number, format!("{} {problem}", line.page))
            };
            let path = line.page.replace('\\', "/");
            let found = (named.get(&line.page).or(named.get(&path)))
                .or_else(|| named.get(&file_key(&folder.join(&path))))
                .or_else(|| named.get(&file_key(Path::new(&path))))
                .ok_or_else(|| {
                    refused("is an extra page: it is not in the corpus; use the manifest's paths")
                })?;
            if BTreeSet::from_iter(found.iter().map(|&case| cases.files.get(case))).len() > 1 {
                return Err(refused("stands for several pages of the corpus; give absolute paths"));
            }
            let free = found.iter().find(|&&case| !lines.contains_key(&(case, line.repeat)));
            let case = free.ok_or_else(|| refused("is repeated; keep one row for each page"))?;
            lines.insert((*case, line.repeat), line);
        }
        Ok(lines)
    }

    /// A manifest with a column of probabilities added would else score 1.
    fn refuse_true_labels(&self, answers: &[Answer]) -> Result<()> {
        let of = |guess: bool| answers.iter().filter(move |own| own.guess == guess);
        let is_inverted = |fold: usize| {
            let of = |guess| of(guess).filter(|own| own.fold == fold).map(|own| own.probability);
            of(true).fold(f64::INFINITY, f64::min) <= of(false).fold(0.0, f64::max)
        };
        let folds = BTreeSet::from_iter(answers.iter().map(|own| own.fold));
        if answers.iter().all(|own| own.guess == own.label) && folds.into_iter().any(is_inverted) {
            return Err(Error::in_file(
                &self.path,
                "has the true labels under `label`, against its own probabilities; put the predicted labels there, or remove the column",
            ));
        }
        Ok(())
    }
}

fn read_count(text: &str, column: &str) -> Result<usize, String> {
    spelling(text).parse().map_err(|_| {
        format!("the {column} {text:?} is not a whole number; mend it, or remove the column")
    })
}

fn read_task(text: &str) -> Result<Task, String> {
    text.parse()
        .map_err(|_| format!("unknown task {text:?}; use page or link, or remove the column"))
}

fn read_probability(text: &str) -> Result<f64, String> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 0.01));
    let value = number.trim().replace(',', ".").parse::<f64>().map(|value| value * scale);
    value.ok().filter(|value| (0.0..=1.0).contains(value)).ok_or_else(|| {
        format!(
            "the probability {text:?} is not a number from 0 to 1; squash scores into that range"
        )
    })
}

fn class_of(line: &Line, probability: f64, names: &[String]) -> Result<usize, String> {
    let Some(guess) = &line.guess else {
        let binary = names.is_empty().then_some(usize::from(probability < 0.5));
        return binary.ok_or(
            "the corpus has more than two classes; add a `class` column with the predicted one"
                .into(),
        );
    };
    if names.is_empty() {
        let place = meaning(guess).map(|is_entity| usize::from(!is_entity));
        return place.ok_or(format!(
            "unknown label {guess:?}; use 1 for an entity and 0 for any other page"
        ));
    }
    names.iter().position(|name| spelling(name) == spelling(guess)).ok_or_else(|| {
        format!("unknown class {guess:?}; in a `class` column, use one of {}", names.join(", "))
    })
}
