//! Active learning in the background: it reads pages, retrains, and leaves its advice.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;

use garimpo_base::lock;
use garimpo_crawl::Skeleton;
use garimpo_learn::active::{ActiveLearner, Candidate, shortlist};
use garimpo_learn::features::observe_page;
use garimpo_page::{Layout, Page};
use rayon::prelude::*;

use super::journal::Source;
use super::pages::Item;
use super::state::{Review, TICK};

/// Enough to go on with through the longest retraining.
const QUESTIONS: usize = 32;
/// Pages read between two looks for new labels.
const BATCH: usize = 32;
/// How far a corpus's own label is believed, as a hint.
const GIVEN: f64 = 0.9;

struct Coach<'a> {
    review: &'a Review,
    learner: ActiveLearner,
    /// The page at each place in the learner's pool.
    pool: Vec<usize>,
    /// The pages that were tried for the pool.
    tried: BTreeSet<usize>,
    /// By site, the pages whose template is not known yet.
    unread: BTreeMap<&'a str, Vec<usize>>,
}

/// The thread lasts as long as the process.
pub fn start(review: &Arc<Review>) {
    let review = review.clone();
    thread::spawn(move || run(&review));
}

fn run(review: &Review) {
    // Threads of its own, so that a key press never queues behind its work.
    let threads = rayon::ThreadPoolBuilder::new().build().expect("threads can be started");
    threads.install(|| {
        let mut coach = Coach::new(review);
        loop {
            if lock(&review.advice).revision != Some(review.revision()) {
                coach.retrain();
            } else if !coach.read_on() {
                thread::sleep(TICK);
            }
        }
    });
}

impl<'a> Coach<'a> {
    fn new(review: &'a Review) -> Self {
        let items = &review.pages.items;
        let kind = |item: &Item| format!("{} {:?}", item.pattern(), review.verdict_on(item));
        let kinds: Vec<_> = items.iter().map(kind).collect();
        let by_kind = items.iter().zip(&kinds).map(|(item, kind)| (&*item.site, &**kind));
        let chosen = shortlist(&by_kind.collect::<Vec<_>>(), review.settings.seed);

        let mut read = Vec::new();
        for batch in chosen.chunks(BATCH) {
            read.extend(review.read_pages(batch, |item, page| review.candidate(item, page)));
            lock(&review.advice).read += batch.len();
        }
        lock(&review.templates).is_settled = true;
        let (pool, candidates) = review.with_templates(read).into_iter().unzip();

        let tried = BTreeSet::from_iter(chosen);
        let mut unread = BTreeMap::<_, Vec<_>>::new();
        for index in (0..items.len()).rev().filter(|index| !tried.contains(index)) {
            unread.entry(&*items[index].site).or_default().push(index);
        }
        let learner = ActiveLearner::new(candidates, review.settings.seed);
        Self { review, learner, pool, tried, unread }
    }

    fn retrain(&mut self) {
        let review = self.review;
        let (revision, seen) = {
            let folder = lock(&review.folder);
            let actions = folder.labels.actions().iter();
            // Of a template, the pool has a fair share already.
            let shown = actions.filter(|action| action.source != Source::Template);
            let seen = shown.filter_map(|action| review.pages.find(&action.pages.first()?.page));
            (review.revision(), Vec::from_iter(seen.filter(|index| self.tried.insert(*index))))
        };
        let read = review.read_pages(&seen, |item, page| review.candidate(item, page));
        for (index, candidate) in review.with_templates(read) {
            self.learner.add(candidate);
            self.pool.push(index);
        }
        let (mut labels, mut skipped) = (Vec::new(), Vec::new());
        {
            let folder = lock(&review.folder);
            for (place, key) in self.pool.iter().map(|&at| &review.pages.items[at].key).enumerate()
            {
                labels.extend(folder.labels.of(key).map(|label| (place, label.is_entity)));
                skipped.push(folder.labels.is_skipped(key));
            }
        }
        self.learner.learn(&labels);
        let questions = self.learner.next(QUESTIONS, |place| skipped[place]);
        let classifier = self.learner.classifier().cloned().map(Arc::new);
        let mut advice = lock(&review.advice);
        advice.questions = questions.into_iter().map(|place| self.pool[place]).collect();
        (advice.revision, advice.classifier) = (Some(revision), classifier);
    }

    /// Finds the templates of a few more pages, and tells whether any were left.
    fn read_on(&mut self) -> bool {
        let review = self.review;
        let shown = &*review.pages.items[review.shown.load(Ordering::Relaxed)].site;
        let site = self.unread.get_key_value(shown).or(self.unread.first_key_value());
        let Some((&site, _)) = site else { return false };
        let mut pages = self.unread.remove(site).unwrap_or_default();
        let batch = pages.split_off(pages.len().saturating_sub(BATCH));
        if !pages.is_empty() {
            self.unread.insert(site, pages);
        }
        review.read_pages(&batch, |_, _| ());
        lock(&review.advice).read += batch.len();
        true
    }
}

impl Review {
    /// Gives what `take` made of each readable page, and puts the pages in their templates.
    pub(super) fn read_pages<T: Send>(
        &self,
        indices: &[usize],
        take: impl Fn(&Item, &Page) -> T + Sync,
    ) -> Vec<(usize, T)> {
        let read = |&index: &usize| {
            let page = self.pages.read(index)?;
            Ok((Skeleton::of(&page, &Layout::of(&page)), take(&self.pages.items[index], &page)))
        };
        let outcomes: Vec<garimpo_base::Result<_>> = indices.par_iter().map(read).collect();
        let mut taken = Vec::new();
        for (&index, outcome) in indices.iter().zip(outcomes) {
            match outcome {
                Ok((skeleton, value)) => {
                    lock(&self.templates).add(index, &self.pages.items[index], &skeleton);
                    taken.push((index, value));
                }
                Err(why) => drop(lock(&self.advice).unreadable.insert(index, why.to_string())),
            }
        }
        taken
    }

    /// The crawl's or the corpus's, unless they are of another kind of entity.
    pub(super) fn verdict_on(&self, item: &Item) -> Option<bool> {
        item.verdict.filter(|_| !self.settings.ignore_scores)
    }

    fn candidate(&self, item: &Item, page: &Page) -> Candidate {
        let model = self.settings.model.as_ref();
        let hint = (item.score.filter(|_| !self.settings.ignore_scores))
            .or_else(|| model.map(|model| model.probability(&observe_page(page, model.features()))))
            .or(self.verdict_on(item).map(|given| if given { GIVEN } else { 1.0 - GIVEN }));
        Candidate::new(page, &item.site, "", hint)
    }

    fn with_templates(&self, mut read: Vec<(usize, Candidate)>) -> Vec<(usize, Candidate)> {
        let templates = lock(&self.templates);
        for (index, candidate) in &mut read {
            let template = templates.of(*index, &self.pages.items[*index]);
            candidate.template = template.unwrap_or_default().to_string();
        }
        read
    }
}
