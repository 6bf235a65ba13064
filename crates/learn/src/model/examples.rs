//! A corpus read once, for every task, feature set and fold.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_base::{Error, Progress, Result};
use garimpo_page::Page;

use crate::corpus::stats::Facts;
use crate::corpus::{Corpus, Entry, classes};
use crate::features::{FeatureSettings, Observation, Task, observe_link, observe_page};

pub struct Example {
    /// Index in the corpus's entries.
    pub entry: usize,
    pub label: bool,
    /// Its place among [`Examples::classes`].
    pub class: usize,
    /// The site's place among the corpus's sites, sorted by name.
    pub site: usize,
    /// The same for its group.
    pub group: usize,
    pub observation: Observation,
}

pub struct Examples {
    sets: Vec<(Task, FeatureSettings, Vec<Example>)>,
    /// The entities' first; none if there are only two.
    pub classes: Vec<String>,
    /// Each saved page that could not be read, with the reason.
    pub unreadable: Vec<String>,
    /// For each entry that has a readable page, what the checks for leaks need.
    pub facts: Vec<Option<Facts>>,
}

impl Examples {
    /// Parses each page once, and observes it in each of the `wanted` ways.
    pub fn read(
        corpus: &Corpus,
        wanted: &[(Task, FeatureSettings)],
        progress: &Progress,
    ) -> Result<Self> {
        let ((sets, unreadable, facts), classes) =
            (Default::default(), classes::names(&corpus.entries));
        let mut examples = Self { sets, classes, unreadable, facts };
        for (task, settings) in wanted {
            if examples.find(*task, settings).is_none() {
                examples.sets.push((*task, *settings, Vec::new()));
            }
        }
        let ways: Vec<_> = examples.sets.iter().map(|set| (set.0, set.1)).collect();
        let observe_all = |entry: &Entry, page: Option<&Page>| -> Vec<_> {
            ways.iter().map(|(task, settings)| observe(*task, settings, entry, page)).collect()
        };
        let outcomes = corpus.read_pages(progress, |entry, page| {
            (observe_all(entry, Some(page)), Facts::of(page))
        })?;
        let sites = places(corpus.entries.iter().map(|entry| &*entry.site));
        let groups = places(corpus.entries.iter().map(|entry| &*entry.group));
        for (index, (entry, outcome)) in corpus.entries.iter().zip(outcomes).enumerate() {
            let label = entry.label.ok_or_else(|| {
                Error::input(format!("{} has no label; give it 1 or 0", entry.name()))
            })?;
            let (observations, facts) = match outcome {
                Ok((observations, facts)) => (observations, Some(facts)),
                Err(_) if entry.path.is_none() => (observe_all(entry, None), None),
                Err(unreadable) => {
                    examples.unreadable.push(unreadable.to_string());
                    (Vec::new(), None)
                }
            };
            examples.facts.push(facts);
            let class = classes::place(entry, &examples.classes);
            let (site, group) = (sites[&*entry.site], groups[&*entry.group]);
            for ((.., set), observation) in examples.sets.iter_mut().zip(observations) {
                let example =
                    |observation| Example { entry: index, label, class, site, group, observation };
                set.extend(observation.map(example));
            }
        }
        match examples.unreadable.first() {
            Some(first) if examples.unreadable.len() == corpus.entries.len() => Err(Error::input(
                format!("no page of the corpus could be read; the first is {first}"),
            )),
            _ => Ok(examples),
        }
    }

    /// The examples of one of the ways given to [`Self::read`], in the corpus's order. The page
    /// task lacks entries with no saved page, and the link task those with no URL.
    pub fn of(&self, task: Task, settings: &FeatureSettings) -> &[Example] {
        self.find(task, settings).expect("these examples were asked for when reading")
    }

    fn find(&self, task: Task, settings: &FeatureSettings) -> Option<&[Example]> {
        let found = self.sets.iter().find(|set| set.0 == task && set.1.observes_as(settings));
        found.map(|set| &*set.2)
    }
}

/// An entry as a task sees it, if it has what the task needs.
pub fn observe(
    task: Task,
    settings: &FeatureSettings,
    entry: &Entry,
    page: Option<&Page>,
) -> Option<Observation> {
    match task {
        Task::Page => Some(observe_page(page?, settings)),
        Task::Link => {
            let anchor = entry.anchor.as_deref().or(page.map(|page| &*page.title));
            Some(observe_link(entry.url.as_ref()?, anchor.unwrap_or(""), settings))
        }
    }
}

fn places<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    names.collect::<BTreeSet<_>>().into_iter().zip(0..).collect()
}
