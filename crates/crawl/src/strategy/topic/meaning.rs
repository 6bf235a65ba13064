//! The topic in a sentence encoder's space: which pages are about it, and which links lead to those.

use garimpo_topic::embedding::{Embedding, mean, unit};
use ndarray::Array1;

/// A mean counts for half when it rests on this many pages.
const DOUBT: f32 = 3.0;
/// How much less a relevant page counts in what is usual, so that a good crawl does not lose its topic.
const RELEVANT_DISCOUNT: f32 = 0.9;
/// Feedback, against that of words.
const FEEDBACK: f32 = 0.75;
const EXAMPLE_RELEVANCE: f32 = 1.5;
const RIDGE: f32 = 1.0;
const SWEEPS: usize = 8;

// A link's score: how near it is to the examples, to the topic after feedback, and to the links that
// gave relevant pages; and the relevance that a regression on all followed links expects.
const EXAMPLES_WEIGHT: f32 = 1.5;
const TOPIC_WEIGHT: f32 = 0.2;
const GOOD_LINKS_WEIGHT: f32 = 3.5;
const REGRESSION_WEIGHT: f32 = 0.5;

type Point = Array1<f32>;

pub struct Meaning {
    examples: Vec<Embedding>,
    /// Each page, and the link that led to it.
    pages: Vec<[Option<Embedding>; 2]>,
    /// The sum and the number of all links met.
    links: (Point, f32),
    /// What any page has in common with any other.
    usual: Point,
    topic: Point,
    /// A link's score is its product with this, less the second.
    aim: (Point, f32),
}

impl Meaning {
    /// None without examples, as when there is no encoder.
    pub fn new(examples: &[Embedding]) -> Option<Self> {
        let zero = || examples.first().map(|first| Point::zeros(first.len()));
        let (examples, pages) = (examples.to_vec(), Vec::new());
        Some(Self {
            examples,
            pages,
            links: (zero()?, 0.0),
            usual: zero()?,
            topic: zero()?,
            aim: (zero()?, 0.0),
        })
    }

    pub fn meet_link(&mut self, link: &Embedding) {
        self.links.0 += link;
        self.links.1 += 1.0;
    }

    pub fn add_page(&mut self, page: Option<Embedding>, link: Option<Embedding>) {
        self.pages.push([page, link]);
    }

    /// Starts again from the examples.
    pub fn reset(&mut self, relevance: &[f32]) {
        let pages = self.pages.iter().zip(relevance);
        let weighted = pages.filter_map(|([page, _], own)| {
            Some((page.as_ref()?.view(), 1.0 - RELEVANT_DISCOUNT * own))
        });
        self.usual = mean(weighted, DOUBT, self.usual.len());
        self.topic = self.of_examples();
    }

    fn of_examples(&self) -> Point {
        unit(
            mean(self.examples.iter().map(|own| (own.view(), 1.0)), 0.0, self.usual.len())
                - &self.usual,
        )
    }

    fn own_part(&self, page: usize) -> Option<Point> {
        self.pages[page][0].as_ref().map(|embedding| unit(embedding - &self.usual))
    }

    /// Draws the topic towards each page by its pull.
    pub fn feed_back(&mut self, pulls: &[f32]) {
        for (page, pull) in pulls.iter().enumerate() {
            if let Some(own) = self.own_part(page) {
                self.topic.scaled_add(FEEDBACK * pull, &own);
            }
        }
    }

    /// Without the page's own `pull`.
    pub fn matching(&self, page: usize, pull: f32) -> f32 {
        self.own_part(page).map_or(0.0, |own| own.dot(&self.topic) - FEEDBACK * pull)
    }

    /// `scale` is the match of a fully relevant page.
    pub fn take_aim(&mut self, relevance: &[f32], scale: f32, learns: bool) {
        let usual_link = &self.links.0 / self.links.1.max(1.0);
        let mut aim = self.of_examples() * EXAMPLES_WEIGHT + &self.topic * (TOPIC_WEIGHT / scale);
        if learns {
            let followed = self.pages.iter().zip(relevance);
            let followed =
                followed.filter_map(|([_, link], own)| Some((link.as_ref()? - &usual_link, *own)));
            let mut cases = Vec::from_iter(followed);
            let good =
                mean(cases.iter().map(|(link, own)| (link.view(), own.powi(3))), DOUBT, aim.len());
            cases.extend(
                self.examples.iter().map(|example| (example - &usual_link, EXAMPLE_RELEVANCE)),
            );
            aim = aim + good * GOOD_LINKS_WEIGHT + regression(&cases) * REGRESSION_WEIGHT;
        }
        let usual_score = aim.dot(&usual_link);
        self.aim = (aim, usual_score);
    }

    pub fn of_link(&self, link: &Embedding) -> f32 {
        self.aim.0.dot(link) - self.aim.1
    }
}

/// Ridge regression, by coordinate descent on its dual. There must be a case.
fn regression(cases: &[(Point, f32)]) -> Point {
    let (mut weights, mut duals) = (Point::zeros(cases[0].0.len()), vec![0.0; cases.len()]);
    for _ in 0..SWEEPS {
        for ((point, target), dual) in cases.iter().zip(&mut duals) {
            let step = (target - weights.dot(point) - RIDGE * *dual) / (point.dot(point) + RIDGE);
            *dual += step;
            weights.scaled_add(step, point);
        }
    }
    weights
}
