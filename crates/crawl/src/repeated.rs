//! Crawl strategies measured on the same sites, over several seeds.

use garimpo_learn::eval::bootstrap::{interval, resample};
use garimpo_learn::eval::metrics::{deviation, mean};
use garimpo_learn::eval::paired::Test;
use garimpo_learn::eval::pairs;
use garimpo_learn::eval::ranks::Ranks;
use serde::Serialize;

use crate::measures::{Comparison, Measures};

/// Strategies on sites with true labels. The comparison has all strategies for the first seed,
/// then all for the next.
pub struct Repeated {
    pub comparison: Comparison,
    pub strategies: usize,
    /// For each site, if known for all: the requests to 90% of a crawler that knows the whole site.
    pub oracles: Option<Vec<usize>>,
}

/// One strategy on one site, as the mean over the seeds; or the sums and means of those.
#[derive(Debug, Clone, Serialize)]
pub struct Yield {
    pub requests: f64,
    /// None if some crawl fell short.
    pub requests_to_50: Option<f64>,
    pub requests_to_90: Option<f64>,
    /// Distinct entities per request until 90% of them are found; 0 for a crawl that falls short.
    pub harvest_to_90: f64,
    /// The oracle's requests to 90% over this crawl's without redirects, at most 1; 0 if it falls short.
    pub efficiency: Option<f64>,
    /// Distinct entities per request, over the whole crawl.
    pub harvest_ratio: f64,
    /// Entity pages per request, copies included.
    pub raw_harvest_ratio: f64,
    /// The detector's; 0 where it reported nothing.
    pub precision: f64,
    pub recall: f64,
}

/// One strategy over all sites: requests are summed, and ratios are means in which each site counts once.
#[derive(Debug, Clone, Serialize)]
pub struct Overall {
    #[serde(flatten)]
    pub all: Yield,
    /// The figure that the rest are about: `efficiency` if it is known, else `harvest_to_90`.
    pub headline: &'static str,
    pub headline_interval: Option<[f64; 2]>,
    /// Less that of the best strategy, paired by site.
    pub headline_gap: f64,
    pub headline_gap_interval: Option<[f64; 2]>,
    /// Between seeds.
    pub headline_deviation: Option<f64>,
}

/// A paired test of two strategies over the sites, on the headline figure.
#[derive(Debug, Clone, Serialize)]
pub struct StrategyPair {
    pub a: String,
    pub b: String,
    pub gap: f64,
    pub gap_interval: Option<[f64; 2]>,
    pub p: f64,
    pub p_adjusted: f64,
}

impl Yield {
    pub fn headline(&self) -> f64 {
        self.efficiency.unwrap_or(self.harvest_to_90)
    }

    fn of(crawl: &Measures, oracle: Option<usize>) -> Self {
        let pages_to_90 = crawl.requests_to_90.map(|all| all - crawl.redirects_to_90.unwrap_or(0));
        let efficiency =
            |oracle| pages_to_90.map_or(0.0, |pages| (oracle as f64 / pages as f64).min(1.0));
        let requests = crawl.summary.requests as f64;
        let truth = crawl.by_truth.as_ref();
        let harvest_at = |budget: usize| crawl.at_budget(budget).1 as f64 / budget as f64;
        Self {
            requests,
            requests_to_50: crawl.requests_to_50.map(|requests| requests as f64),
            requests_to_90: crawl.requests_to_90.map(|requests| requests as f64),
            harvest_to_90: crawl.requests_to_90.map_or(0.0, harvest_at),
            efficiency: oracle.map(efficiency),
            harvest_ratio: crawl.found_at.len() as f64 / requests.max(1.0),
            raw_harvest_ratio: crawl.entity_pages_at.len() as f64 / requests.max(1.0),
            precision: truth.and_then(|truth| truth.precision).unwrap_or(0.0),
            recall: truth.and_then(|truth| truth.recall).unwrap_or(0.0),
        }
    }

    /// The mean of each figure, with the requests multiplied by `scale`.
    fn mean(all: &[Self], scale: f64) -> Self {
        let ratio = |figure: fn(&Self) -> f64| mean(all.iter().map(figure)).unwrap_or(0.0);
        let requests = |figure: fn(&Self) -> Option<f64>| {
            Some(all.iter().map(figure).sum::<Option<f64>>()? * scale / all.len() as f64)
        };
        Self {
            requests: requests(|each| Some(each.requests)).unwrap_or(0.0),
            requests_to_50: requests(|each| each.requests_to_50),
            requests_to_90: requests(|each| each.requests_to_90),
            harvest_to_90: ratio(|each| each.harvest_to_90),
            efficiency: mean(all.iter().filter_map(|each| each.efficiency)),
            harvest_ratio: ratio(|each| each.harvest_ratio),
            raw_harvest_ratio: ratio(|each| each.raw_harvest_ratio),
            precision: ratio(|each| each.precision),
            recall: ratio(|each| each.recall),
        }
    }
}

impl Repeated {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.comparison.runs[..self.strategies].iter().map(|run| &*run.name)
    }

    pub fn site_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.comparison.sites.iter().map(|runs| &*runs[0].summary.site)
    }

    /// The comparison's runs that are this strategy, one for each seed.
    fn runs_of(&self, strategy: usize) -> impl Iterator<Item = usize> + Clone {
        (strategy..self.comparison.runs.len()).step_by(self.strategies)
    }

    pub fn seeds(&self) -> usize {
        self.runs_of(0).count()
    }

    pub fn first_seed(&self) -> Comparison {
        let mut first = self.comparison.clone();
        first.runs.truncate(self.strategies);
        first.sites.iter_mut().for_each(|runs| runs.truncate(self.strategies));
        first
    }

    fn one_crawl(&self, site: usize, run: usize) -> Yield {
        Yield::of(&self.comparison.sites[site][run], self.oracles.as_ref().map(|all| all[site]))
    }

    pub fn by_site(&self, strategy: usize) -> Vec<Yield> {
        let on_site = |site| {
            Yield::mean(
                &Vec::from_iter(self.runs_of(strategy).map(|run| self.one_crawl(site, run))),
                1.0,
            )
        };
        (0..self.comparison.sites.len()).map(on_site).collect()
    }

    /// For each strategy.
    pub fn overall(&self) -> Vec<Overall> {
        let sites = self.comparison.sites.len();
        let by_site: Vec<_> = (0..self.strategies).map(|strategy| self.by_site(strategy)).collect();
        let totals: Vec<_> = by_site.iter().map(|all| Yield::mean(all, sites as f64)).collect();
        let best = (0..self.strategies)
            .rev()
            .max_by(|&a, &b| totals[a].headline().total_cmp(&totals[b].headline()));
        let best = best.expect("at least one strategy");
        let resampled = |strategy: usize| {
            let sum = |drawn: &[usize]| {
                drawn.iter().map(|&site| by_site[strategy][site].headline()).sum::<f64>()
            };
            resample(sites, self.comparison.runs[0].seed, |drawn| sum(drawn) / sites as f64)
        };
        let leader = resampled(best);
        let overall = |strategy: usize| {
            let own = resampled(strategy);
            let of_seed = |run| mean((0..sites).map(|site| self.one_crawl(site, run).headline()));
            Overall {
                all: totals[strategy].clone(),
                headline: if self.oracles.is_some() { "efficiency" } else { "harvest_to_90" },
                headline_gap: totals[strategy].headline() - totals[best].headline(),
                headline_gap_interval: interval(
                    own.iter().zip(&leader).map(|(own, best)| own - best),
                ),
                headline_interval: interval(own),
                headline_deviation: deviation(&Vec::from_iter(
                    self.runs_of(strategy).filter_map(of_seed),
                )),
            }
        };
        (0..self.strategies).map(overall).collect()
    }

    /// By strategy, then by site.
    fn headlines(&self) -> Vec<Vec<f64>> {
        let on_sites = |strategy| self.by_site(strategy).iter().map(Yield::headline).collect();
        (0..self.strategies).map(on_sites).collect()
    }

    /// Tests the strategies at these places, or with none given, every two.
    pub fn pairs(&self, places: &[[usize; 2]]) -> Vec<StrategyPair> {
        let places = if places.is_empty() { pairs::all(self.strategies) } else { places.to_vec() };
        let runs = &self.comparison.runs;
        let parts = |sites: Vec<f64>| sites.into_iter().map(|own| vec![[own, 1.0]]).collect();
        let parts = Vec::from_iter(self.headlines().into_iter().map(parts));
        let pair = |(places, (Test { gap, gap_interval, p }, p_adjusted)): (&[usize; 2], _)| {
            let [a, b] = places.map(|at| runs[at].name.clone());
            StrategyPair { a, b, gap, gap_interval, p, p_adjusted }
        };
        places.iter().zip(Test::all(&parts, &places, runs[0].seed)).map(pair).collect()
    }

    pub fn ranks(&self) -> Option<Ranks> {
        let headlines = self.headlines();
        let on_site = |site: usize| headlines.iter().map(|all| all[site]).collect();
        let scores = Vec::from_iter((0..self.comparison.sites.len()).map(on_site));
        Ranks::of(self.names().map(String::from).collect(), &scores, self.comparison.runs[0].seed)
    }

    /// Over all sites and seeds, with `budget` requests to each site: by distinct entity, and raw.
    pub fn harvest_at(&self, strategy: usize, budget: usize) -> [f64; 2] {
        let crawls = self.runs_of(strategy).flat_map(|run| self.comparison.of_run(run));
        let (mut requests, mut found) = (0, [0, 0]);
        for crawl in crawls {
            let (made, distinct) = crawl.at_budget(budget);
            requests += made;
            found[0] += distinct;
            found[1] += crawl.entity_pages_at.partition_point(|at| *at <= budget);
        }
        found.map(|found| found as f64 / requests.max(1) as f64)
    }
}
