//! What a run's own learners are measured beside: other programs' predictions, and baselines.

use garimpo_base::{Error, Result};
use garimpo_learn::eval::comparison::{Comparison, Contender};
use garimpo_learn::eval::findings::Findings;
use garimpo_learn::eval::outside::Predictions;
use garimpo_learn::features::Task;

use super::Run;

pub struct Rivals {
    predictions: Vec<Predictions>,
    /// Whether the data's own folds are used, which another program can have used too.
    has_own_folds: bool,
    /// The task of a file that names none.
    pub first_task: Task,
    seed: u64,
}

impl Rivals {
    pub fn read(run: &Run, has_own_folds: bool) -> Result<Self> {
        let mut predictions = Vec::<Predictions>::new();
        for (name, path) in &run.predictions {
            if predictions.iter().any(|earlier| earlier.name == *name) {
                return Err(Error::input(format!(
                    "two sets of predictions are called {name}; rename one"
                )));
            }
            predictions.push(Predictions::read(name, path)?);
        }
        Ok(Self { predictions, has_own_folds, first_task: run.lineup[0].0, seed: run.seed })
    }

    pub fn compare(
        &self,
        task: Task,
        mut learners: Vec<Contender>,
        baselines: Vec<Contender>,
        findings: &mut Findings,
    ) -> Result<Comparison> {
        for file in self.predictions.iter().filter(|file| file.serves(task, self.first_task)) {
            let (rival, warnings) =
                file.contender(task, &findings.cases, &learners[0], self.has_own_folds)?;
            for warning in warnings {
                if !findings.warnings.contains(&warning) {
                    findings.warnings.push(warning);
                }
            }
            learners.push(rival);
        }
        Ok(Comparison::new(&findings.cases, learners, baselines, self.seed))
    }
}

/// Tests the run's pairs in each task. Predictions or a pair that no task has are an error.
pub fn test_pairs(run: &Run, findings: &mut Findings) -> Result<()> {
    let Findings { tasks, cases, .. } = findings;
    for task in tasks.iter_mut() {
        task.pairs = task.last().test(cases, &run.pairs, run.seed)?;
    }
    let is_missing =
        |names: &[String]| !tasks.iter().any(|task| names.iter().all(|name| task.last().has(name)));
    if let Some((_, path)) =
        run.predictions.iter().find(|(name, _)| is_missing(&[format!("outside/{name}")]))
    {
        return Err(Error::in_file(
            path,
            "is for a task that was not run; check its `task` column, and --task",
        ));
    }
    let Some([a, b]) = run.pairs.iter().find(|pair| is_missing(*pair)) else { return Ok(()) };
    let first = tasks[0].last();
    let names = Vec::from_iter(first.all().map(|each| first.name_of(each))).join(", ");
    Err(Error::input(format!("no task has both {a} and {b} to test; the classifiers are {names}")))
}
