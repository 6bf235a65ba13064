//! Testing classifiers on a corpus.

use std::collections::BTreeSet;

use garimpo_base::{Progress, Result};
use url::{Position, Url};

use super::comparison::{Cases, Comparison, Contender};
use super::findings::Measurement;
use super::lineup::{self, Anchors, Team, TestSide};
use super::ranking::{self, Ranked};
use super::trials::Trial;
use crate::corpus::{Corpus, Part};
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
    ) -> Result<Comparison> {
        let prepare = |team: &Team, trial: &Trial| {
            let training = self.among(task, team, &trial.fold.train, false);
            let prepared = Prepared::new(task, &training, &team.features, team.top_features)?;
            let test =
                test_side(&prepared.vocabulary, &self.among(task, team, &trial.fold.test, true));
            Ok((prepared, test))
        };
        let contenders = lineup::compete(
            teams,
            trials,
            progress,
            prepare,
            |(prepared, test), settings, trial| {
                let classifier = prepared.fit(settings)?;
                Ok(test.answer(&classifier.scorer, classifier.threshold, trial.repeat))
            },
        )?;
        Ok(self.beside_baselines(contenders, trials[0].seed))
    }

    /// Scores a classifier as it is. None if no entry has what its task needs.
    pub fn score(
        &self,
        task: Task,
        classifier: &Classifier,
        entries: &[usize],
        seed: u64,
    ) -> Option<Comparison> {
        let examples = select(self.examples.of(task, classifier.features()), entries);
        let test = test_side(&classifier.vocabulary, &examples);
        let (answers, size) = test.answer(&classifier.scorer, classifier.threshold, 0);
        let contender = Contender {
            features: classifier.features().set.to_string(),
            learner: classifier.learner.learner.to_string(),
            answers,
            sizes: vec![size],
            published: None,
        };
        (!examples.is_empty()).then(|| self.beside_baselines(vec![contender], seed))
    }

    fn beside_baselines(&self, contenders: Vec<Contender>, seed: u64) -> Comparison {
        let has_number =
            |entry: usize| self.corpus.entries[entry].url.as_ref().is_some_and(has_three_digits);
        let baselines = vec![
            lineup::baseline("all-positive", &contenders[0], |_| true),
            lineup::baseline("url-digits", &contenders[0], has_number),
        ];
        Comparison::new(&self.cases, contenders, baselines, seed)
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
