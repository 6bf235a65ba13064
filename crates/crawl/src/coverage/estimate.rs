//! How many entities a crawl has missed.

use std::collections::BTreeMap;

use garimpo_base::hash::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::facts::Facts;
use crate::address::{page_number, segments};
use crate::graph::{Fault, Graph, Hold, Link, LinkText, PageId, State};

/// Below this chance, a link is not counted as an entity in sight.
const LEAST_CHANCE: f64 = 0.2;

pub struct Estimate {
    pub likely: usize,
    pub least: usize,
    /// None if nothing bounds the stock.
    pub most: Option<usize>,
}

pub fn estimate(facts: &Facts) -> Estimate {
    let (graph, found) = (facts.graph, facts.entities.len() as f64);
    let is_open = |link: &Link| match link.state {
        State::Waiting => !(facts.is_duplicate)(link),
        State::Held(reason) => reason != Hold::Duplicate && facts.matters(link) && !link.is_pager,
        State::Taken => {
            matches!(link.fault, Some(Fault::Refused | Fault::Broken | Fault::Disallowed))
        }
    };
    let is_own =
        |link: &&Link| facts.entities.is_empty() || !facts.languages.is_foreign(&graph.url(link));
    let open = Vec::from_iter(graph.links.iter().filter(|link| is_open(link)).filter(is_own));
    // Links that end alike are likely to be one entity, even before that is proven.
    let mut names = FxHashSet::from_iter(facts.entities.iter().map(|&page| name(&facts.url(page))));
    let likely = open
        .iter()
        .map(|link| (link, facts.stock.chance(link)))
        .filter(|(_, chance)| *chance >= LEAST_CHANCE);
    let chances =
        likely.filter(|(link, _)| names.insert(name(&graph.url(link)))).map(|(_, chance)| chance);
    let (in_sight, surely) =
        chances.fold((0.0, 0.0), |(all, sure), chance| (all + chance, sure + chance.powi(3)));

    let news = news_by_listing(facts);
    let (paged, unopened) =
        (behind_pagers(graph, &open, &news), behind_listings(facts, &open, &news));
    let short = facts.stated_total().map(|(total, _)| (total as f64 - found).max(0.0));
    let behind = paged.max(unopened);
    let (likely, most) = match short {
        // The total may be of one department only, as of sales without lettings.
        Some(short) if short > 0.0 && short >= in_sight => {
            (short, Some((2.0 * short + found).max(in_sight + behind)))
        }
        _ if facts.is_mapped && facts.sitemaps.are_read() => {
            (in_sight, Some(in_sight * 1.25 + paged.min(0.1 * found)))
        }
        _ => (in_sight + behind, None),
    };
    let least = short.unwrap_or(0.0).max(surely) * 0.6;
    Estimate {
        likely: likely.round() as usize,
        least: least.min(likely) as usize,
        most: most.map(|most| most.ceil() as usize),
    }
}

/// The last segment, and the parameters that hold an id.
fn name(url: &Url) -> u64 {
    let ids = url
        .query_pairs()
        .filter(|(name, _)| name.to_ascii_lowercase().contains("id") || name.contains("cod"));
    hash((segments(url).last(), Vec::from_iter(ids)))
}

/// How many entities each listing page was the first to show.
fn news_by_listing(facts: &Facts) -> FxHashMap<PageId, f64> {
    let (graph, mut news) =
        (facts.graph, FxHashMap::from_iter(facts.listings.iter().map(|&page| (page, 0.0))));
    for link in &graph.links {
        let Some(count) = link.source.get().and_then(|page| news.get_mut(&page)) else { continue };
        *count += match link.page.get() {
            Some(page) => f64::from(graph.is_new_entity(page)),
            None => f64::from(link.state == State::Waiting && facts.stock.chance(link) >= 0.4),
        };
    }
    news
}

/// Each list's pages up to the last in sight, at the rate of the page that links to them. Lists
/// overlap, so the longest stands for all.
fn behind_pagers(graph: &Graph, open: &[&Link], news: &FxHashMap<PageId, f64>) -> f64 {
    let mut lists = BTreeMap::<String, (f64, u32, u32)>::new();
    for link in open.iter().filter(|link| link.is_pager) {
        let LinkText { url, anchor } = &*graph.text(link);
        let number = page_number(url).or(anchor.parse().ok()).filter(|number| *number > 1);
        let Some((number, rate)) = number.zip(link.source.get().and_then(|page| news.get(&page)))
        else {
            continue;
        };
        let series = url.as_str().replace(|sign: char| sign.is_ascii_digit(), "");
        let list = lists.entry(series).or_insert((0.0, number, number));
        *list = (list.0.max(*rate), list.1.min(number), list.2.max(number));
    }
    lists
        .into_values()
        .map(|(rate, first, last)| rate * f64::from(last - first + 1))
        .fold(0.0, f64::max)
}

/// Unread links that stand where listing pages do, at the median rate of those. The richest kind
/// stands for all.
fn behind_listings(facts: &Facts, open: &[&Link], news: &FxHashMap<PageId, f64>) -> f64 {
    let mut kinds = FxHashMap::<_, (Vec<f64>, f64)>::default();
    for page in (0..facts.graph.pages.len()).filter(|&page| !facts.graph.link_of(page).is_pager) {
        let link = facts.graph.chosen(page);
        kinds
            .entry((link.family, link.shown.place))
            .or_default()
            .0
            .push(news.get(&page).copied().unwrap_or(0.0));
    }
    // The pages at a site's root are of all kinds, and one says nothing of the next.
    for link in open.iter().filter(|link| facts.graph.patterns[link.pattern] != "/*") {
        kinds.entry((link.family, link.shown.place)).and_modify(|(_, unread)| *unread += 1.0);
    }
    let expected = |(mut rates, unread): (Vec<f64>, f64)| {
        rates.sort_by(f64::total_cmp);
        // The best lists were read first, and each further one repeats more.
        rates[(rates.len() - 1) / 2] * unread.sqrt()
    };
    kinds.into_values().map(expected).fold(0.0, f64::max)
}
