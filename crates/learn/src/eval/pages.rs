//! Testing classifiers on a corpus.

use std::collections::BTreeSet;

use garimpo_base::{Error, Progress, Result};
use url::{Position, Url};

use super::comparison::{Cases, Contender};
use super::findings::Measurement;
use super::lineup::{self, Anchors, Round, Team, TestSide};
use super::ranking::{self, Ranked};
use super::trials::Trial;
use crate::corpus::{Corpus, Part, classes};
use crate::features::{FeatureSet, FeatureSettings, Task, Vocabulary, number_names};
use crate::model::{Classifier, Example, Examples, Prepared};

/// A corpus whose pages have been parsed, once for all the runs and folds that use it.
pub struct Pages<'a> {
    pub corpus: &'a Corpus,
    pub cases: Cases,
    pub examples: Examples,
    /// The link examples again with titles for anchors, if a team asks for that.
    titled: Option<Examples>,
}

impl<'a> Pages<'a> {
    /// Every way of observing that will be used must be among `wanted`.
    pub fn read(
        corpus: &'a Corpus,
        wanted: &[(Task, FeatureSettings, Anchors)],
        progress: &Progress,
    ) -> Result<Self> {
        let ways: Vec<_> = wanted.iter().map(|&(task, settings, _)| (task, settings)).collect();
        let examples = Examples::read(corpus, &ways, progress)?;
        let mut titled = None;
        if wanted.iter().any(|(.., anchors)| *anchors != Anchors::Always) {
            let mut corpus = corpus.clone();
            corpus.entries.iter_mut().for_each(|entry| entry.anchor = None);
            titled = Some(Examples::read(&corpus, &ways, progress)?);
        }
        let entries = || corpus.entries.iter();
        let names =
            entries().map(|entry| entry.url.as_ref().map_or(entry.name(), Url::as_str).to_owned());
        let cases = Cases::with_sites(
            names.collect(),
            entries().map(|e| &*e.site),
            entries().map(|e| &*e.group),
        );
        let cases = Cases {
            paths: entries().map(|entry| entry.name().to_owned()).collect(),
            files: entries().map(|entry| entry.path.clone()).collect(),
            classes: entries().map(|entry| classes::place(entry, &examples.classes)).collect(),
            class_names: examples.classes.clone(),
            ..cases
        };
        Ok(Self { corpus, cases, examples, titled })
    }

    /// The task's examples among `entries`, which rise.
    fn among(&self, task: Task, team: &Team, entries: &[usize], is_test: bool) -> Vec<&Example> {
        let examples = match (team.anchors, &self.titled) {
            (Anchors::Never, Some(titled)) => titled,
            (Anchors::InTest, Some(titled)) if !is_test => titled,
            _ => &self.examples,
        };
        select(examples.of(task, &team.features), entries)
    }

    /// The entries that have what the task needs.
    pub fn usable(&self, task: Task, team: &Team) -> Vec<usize> {
        self.examples.of(task, &team.features).iter().map(|example| example.entry).collect()
    }

    /// Whether each trial has both classes to train on, and some trial has something to test.
    pub fn can_compare(&self, task: Task, team: &Team, trials: &[Trial]) -> bool {
        let has_both = |trial: &Trial| {
            let training = self.among(task, team, &trial.fold.train, false);
            BTreeSet::from_iter(training.iter().map(|example| example.label)).len() == 2
        };
        let has_test = |trial: &Trial| !self.among(task, team, &trial.fold.test, true).is_empty();
        trials.iter().all(has_both) && trials.iter().any(has_test)
    }

    /// The trials with only `sites` sites to train on.
    pub fn narrowed(
        &self,
        task: Task,
        team: &Team,
        trials: &[Trial],
        sites: usize,
    ) -> Result<Vec<Trial>> {
        let examples = self.examples.of(task, &team.features);
        let usable =
            |entry| example_of(examples, entry).map(|example| (example.site, example.label));
        trials.iter().map(|trial| trial.with_training_sites(sites, usable)).collect()
    }

    pub fn compare(
        &self,
        task: Task,
        teams: &[Team],
        trials: &[Trial],
        progress: &Progress,
    ) -> Result<Vec<Contender>> {
        let prepare = |team: &Team, trial: &Trial| {
            let training = self.among(task, team, &trial.fold.train, false);
            let prepared = Prepared::new(task, &training, &team.features, team.top_features)?;
            let test =
                test_side(&prepared.vocabulary, &self.among(task, team, &trial.fold.test, true));
            Ok((prepared, test))
        };
        lineup::compete(teams, trials, progress, prepare, |(prepared, test), settings, grid| {
            Ok(answer(test, &prepared.fit(settings, grid, &self.examples.classes)?))
        })
    }

    /// Scores a classifier as it is. None if no entry has what its task needs.
    pub fn score(
        &self,
        task: Task,
        classifier: &Classifier,
        entries: &[usize],
    ) -> Result<Option<Contender>> {
        let examples = select(self.examples.of(task, classifier.features()), entries);
        let Round { answers, size, .. } =
            answer(&test_side(&classifier.vocabulary, &examples), classifier);
        let (own, known) = (&self.cases.class_names, classifier.class_names());
        if !own.is_empty() && own != known {
            return Err(Error::input(format!(
                "the corpus has the classes {}, and the model has others; name the entities with --positive",
                own.join(", ")
            )));
        }
        Ok((!examples.is_empty()).then(|| Contender {
            features: classifier.features().set.to_string(),
            learner: classifier.learner.learner.to_string(),
            answers,
            sizes: vec![size],
            ..Contender::default()
        }))
    }

    /// The rules that learn nothing, put to the cases that `like` answered.
    pub fn baselines(&self, like: &Contender) -> Vec<Contender> {
        let has_number =
            |entry: usize| self.corpus.entries[entry].url.as_ref().is_some_and(has_three_digits);
        let size = |class: &usize| self.cases.classes.iter().filter(|own| *own == class).count();
        let largest_other = (1..self.cases.class_names.len()).max_by_key(size).unwrap_or(1);
        vec![
            lineup::baseline("all-positive", like, largest_other, |_| true),
            lineup::baseline("url-digits", like, largest_other, has_number),
        ]
    }

    /// Over the whole corpus but for a test side. It describes the data, and no classifier uses it.
    pub fn ranking(&self, task: Task, settings: &FeatureSettings) -> Result<Vec<Ranked>> {
        let is_training =
            |example: &&Example| self.corpus.entries[example.entry].part != Some(Part::Test);
        let examples: Vec<_> =
            self.examples.of(task, settings).iter().filter(is_training).collect();
        ranking::of_examples(task, &examples, settings)
    }

    /// The task's `structural` features, which must have been read.
    pub fn structure(&self, task: Task) -> Vec<Measurement> {
        let examples = self.examples.of(task, &FeatureSettings::new(FeatureSet::Structural));
        let values = |column: usize, label: bool| {
            let class = examples.iter().filter(|example| example.label == label);
            class.map(|example| f64::from(example.observation.numbers()[column])).collect()
        };
        let names = number_names(task, FeatureSet::Structural).into_iter().enumerate();
        names
            .map(|(n, name)| Measurement {
                name,
                entities: values(n, true),
                others: values(n, false),
            })
            .collect()
    }
}

fn example_of(examples: &[Example], entry: usize) -> Option<&Example> {
    examples
        .binary_search_by_key(&entry, |example| example.entry)
        .ok()
        .map(|found| &examples[found])
}

fn select<'a>(examples: &'a [Example], entries: &[usize]) -> Vec<&'a Example> {
    entries.iter().filter_map(|&entry| example_of(examples, entry)).collect()
}

fn test_side(vocabulary: &Vocabulary, examples: &[&Example]) -> TestSide {
    let observations: Vec<_> = examples.iter().map(|example| &example.observation).collect();
    let cases = examples.iter().map(|example| (example.entry, example.label)).collect();
    TestSide { matrix: vocabulary.matrix(&observations), cases }
}

fn answer(test: &TestSide, classifier: &Classifier) -> Round {
    test.answer(&classifier.learner, classifier.scorer.leaves(), |row| classifier.guess(row))
}

/// In a row, in the path or query. Percent escapes are decoded first: `%20` is no number.
fn has_three_digits(url: &Url) -> bool {
    let written = &url[Position::BeforePath..Position::AfterQuery];
    let bytes: Vec<_> = percent_encoding::percent_decode_str(written).collect();
    bytes.windows(3).any(|run| run.iter().all(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_numbers_in_the_path_or_query_count_for_the_baseline() {
        for (url, expected) in [
            ("http://127.0.0.1:8001/flat-12", false),
            ("http://a.test/up%205", false),
            ("http://a.test/flat?id=351", true),
        ] {
            assert_eq!(super::has_three_digits(&url.parse().unwrap()), expected, "{url}");
        }
    }
}
