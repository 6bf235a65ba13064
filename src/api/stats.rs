use garimpo_learn::corpus::split;
use garimpo_learn::corpus::stats::{self, Facts};

use super::{Corpus, Job};

/// What only reading a corpus's pages can tell of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CorpusStats {
    /// Each saved page that cannot be read, with the reason.
    pub unreadable: Vec<String>,
    /// Sets of pages with nearly the same text, as places in [`Corpus::rows`].
    pub near_duplicates: Vec<Vec<usize>>,
    /// Faults that would make figures measured on the corpus look better than they are.
    pub leaks: Vec<String>,
    /// Why the corpus's own split could not be checked, if so.
    pub split_problem: Option<String>,
}

impl Corpus {
    /// Looks for unreadable pages, near-duplicates and signs of label leaks.
    pub fn stats(&self) -> Job<CorpusStats> {
        let corpus = self.inner.clone();
        Job::new("corpus stats", move |progress| {
            let (mut facts, mut unreadable) = (Vec::new(), Vec::new());
            let outcomes = corpus.read_pages(progress, |_, page| Facts::of(page))?;
            for (entry, outcome) in corpus.entries.iter().zip(outcomes) {
                let problem = outcome.as_ref().err().filter(|_| entry.path.is_some());
                unreadable.extend(problem.map(ToString::to_string));
                facts.push(outcome.ok());
            }
            let folds =
                split::given(&Vec::from_iter(corpus.entries.iter().map(|entry| entry.part)));
            Ok(CorpusStats {
                unreadable,
                near_duplicates: stats::near_duplicates(&facts),
                split_problem: folds.as_ref().err().map(ToString::to_string),
                leaks: stats::warnings(&corpus, &facts, &folds.ok().flatten().unwrap_or_default()),
            })
        })
    }
}
