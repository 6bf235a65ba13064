//! Doubts that come from setting the table beside the site's own lists.

use std::collections::BTreeMap;

use garimpo_base::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Facts;
use super::obstacles::doubt;
use crate::graph::PageId;
use crate::summary::{Doubt, Stop};

const MOST_SUGGESTIONS: usize = 3;
/// Fewer pages of one template are no stock.
const LEAST_STOCK: usize = 3;
/// A list with fewer items is not taken for one that was cut short.
const LEAST_FULL_PAGE: usize = 6;
/// A rejected page with this probability was nearly accepted.
const BORDERLINE: f64 = 0.25;
const SURE: f64 = 0.9;
/// A table with fewer rows may be a stray page or two of a stock that was not recognised.
const FEW_ROWS: usize = 10;
const WITH_EXAMPLE: &str =
    "put its URL in a CSV file under `url`, and crawl with --examples FILE --refresh";

pub fn mismatches(facts: &Facts) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(
        [short_of_total, cut_lists, rejected, merged, no_entities, weak_match, mixed]
            .iter()
            .filter_map(|check| check(facts)),
    );
    doubts.extend(other_stocks(facts));
    doubts
}

fn short_of_total(facts: &Facts) -> Option<Doubt> {
    let found = facts.entities.len();
    let (total, page) = facts
        .stated_total()
        .filter(|(total, _)| *total > found && facts.stop == Stop::Exhausted)?;
    let message = format!(
        "a list states {total} entities, and {found} were found; open it, and try --render if scripts turn its pages, or else --exhaustive"
    );
    Some(doubt("stated_total", &facts.url(page), message))
}

/// Lists that differ, but are all of one length and have no pagination, were cut to that length.
fn cut_lists(facts: &Facts) -> Option<Doubt> {
    let items = |page: &PageId| &facts.graph.pages[*page].items;
    let longest = facts.listings.iter().map(|page| items(page).len()).max()?;
    let full = Vec::from_iter(facts.listings.iter().filter(|page| items(page).len() == longest));
    let goes_on = |page: &&PageId| {
        facts.evidence.pages[**page].has_pager || facts.graph.link_of(**page).is_pager
    };
    let sorted =
        |page: &&PageId| std::collections::BTreeSet::from_iter(items(page).iter().copied());
    let differing = FxHashSet::from_iter(full.iter().map(sorted)).len();
    let is_paged = full.iter().any(goes_on)
        || facts.graph.links.iter().any(|link| {
            link.is_pager
                && link.shown.prominence > 0
                && link.source.get().is_some_and(|page| full.binary_search(&&page).is_ok())
        });
    let is_cut = longest >= LEAST_FULL_PAGE
        && differing >= 3
        && !is_paged
        && !facts.is_mapped
        && facts.stated_total().is_none();
    let message = format!(
        "{differing} lists each show exactly {longest} entities and no pagination; if more appear in a browser, crawl with --render"
    );
    is_cut.then(|| doubt("scripts", &facts.url(*full[0]), message))
}

/// Pages that lists show among the entities, but that were not taken for any.
fn rejected(facts: &Facts) -> Option<Doubt> {
    let graph = facts.graph;
    let known = FxHashSet::from_iter(facts.entities.iter().map(|&page| graph.pages[page].original));
    let is_rejected = |&page: &PageId| {
        let link = graph.chosen(page);
        let is_beside_entities = link.shown.prominence != 1
            && facts.stock.place_has_entities(link)
            && facts.stock.chance(link) >= 0.25;
        let is_own_kind = link.shown.as_preview || graph.patterns[link.pattern] != "/*";
        // An example has ruled out the site's other kinds of URL.
        let is_borderline = graph.pages[page].probability >= BORDERLINE
            && (facts.evidence.examples.is_empty() || facts.stock.family_has_entities(link.family));
        (is_beside_entities && is_own_kind || is_borderline)
            && !known.contains(&graph.pages[page].original)
            && facts.listings.binary_search(&page).is_err()
    };
    let pages = Vec::from_iter((0..graph.pages.len()).filter(is_rejected));
    let message = format!(
        "{} that resemble the entities were not taken for entities; if this is one, {WITH_EXAMPLE}, with a row of the table too",
        counted(pages.len(), "page")
    );
    (pages.len() > 1 && pages.len() * 25 > facts.entities.len())
        .then(|| doubt("rejected", &facts.url(pages[0]), message))
}

/// A list shows each entity once, so two of its items are rarely one thing.
fn merged(facts: &Facts) -> Option<Doubt> {
    let (graph, mut copies) = (facts.graph, std::collections::BTreeSet::new());
    for &listing in &facts.listings {
        let pages = graph.pages[listing]
            .items
            .iter()
            .filter_map(|&item| graph.links[item as usize].page.get());
        let mut firsts = FxHashMap::default();
        let is_second = |&page: &PageId| {
            let first = *firsts.entry(graph.pages[page].original).or_insert(page);
            first != page && facts.url(first).path() != facts.url(page).path()
        };
        copies.extend(pages.filter(|&page| graph.pages[page].is_entity).filter(is_second));
    }
    let message = format!(
        "{} that one list shows apart were taken for copies of others; if they are not, crawl with --without copies",
        counted(copies.len(), "page")
    );
    let first =
        *copies.first().filter(|_| copies.len() > 1 && copies.len() * 20 > facts.entities.len())?;
    Some(doubt("merged", &facts.url(first), message))
}

fn no_entities(facts: &Facts) -> Option<Doubt> {
    let message = format!(
        "no page was taken for an entity; check --model, or open an entity's page, {WITH_EXAMPLE}"
    );
    (facts.entities.is_empty() && !facts.graph.pages.is_empty())
        .then(|| doubt("no_entities", facts.start, message))
}

fn priced_share(facts: &Facts, pages: &[PageId]) -> f64 {
    pages.iter().filter(|&&page| facts.evidence.pages[page].has_price).count() as f64
        / pages.len().max(1) as f64
}

/// With no example, no price and a model that is unsure, only the site's structure chose the rows.
fn weak_match(facts: &Facts) -> Option<Doubt> {
    let first = *facts.entities.first().filter(|_| facts.evidence.examples.is_empty())?;
    let believed =
        facts.entities.iter().filter(|&&page| facts.evidence.pages[page].score > 0.0).count();
    let is_weak = 2 * believed < facts.entities.len() && priced_share(facts, facts.entities) < 0.5;
    let message = format!(
        "the model does not fit this site well; check that this row is an entity. Then {WITH_EXAMPLE}"
    );
    is_weak.then(|| doubt("weak_match", &facts.url(first), message))
}

/// Many rows are unsure, and of other templates than the sure ones.
fn mixed(facts: &Facts) -> Option<Doubt> {
    let layout = |page: &PageId| facts.evidence.layouts.of(*page);
    let (sure, unsure): (Vec<PageId>, Vec<PageId>) =
        facts.entities.iter().partition(|&&page| facts.graph.pages[page].probability >= SURE);
    let usual = FxHashSet::from_iter(sure.iter().map(layout));
    let others = Vec::from_iter(unsure.iter().filter(|page| !usual.contains(&layout(page))));
    let message = format!(
        "{} are of another template than the rest, and may be no entities; open this one, and if it is none, reject its template in `toolkit review`",
        counted(others.len(), "row")
    );
    let are_many = others.len() >= LEAST_STOCK && others.len() * 5 > facts.entities.len();
    (are_many && sure.len() >= LEAST_STOCK).then(|| doubt("mixed", &facts.url(*others[0]), message))
}

/// Templates that the site lists as it would its stock, but that are not in the table.
fn other_stocks(facts: &Facts) -> Vec<Doubt> {
    let (graph, layouts) = (facts.graph, &facts.evidence.layouts);
    // An example says which kind is wanted, but a shop's goods may have two templates.
    let has_example = !facts.evidence.examples.is_empty();
    if has_example && priced_share(facts, facts.entities) < 0.5 {
        return Vec::new();
    }
    let mut listed = FxHashSet::default();
    for (page, visited) in graph.pages.iter().enumerate() {
        let targets =
            visited.items.iter().filter_map(|&item| graph.links[item as usize].page.get());
        listed.extend(targets.filter(|&target| layouts.of(target) != layouts.of(page)));
    }
    let mut templates = BTreeMap::<_, Vec<PageId>>::new();
    for (page, visited) in graph.pages.iter().enumerate() {
        let is_list =
            facts.evidence.pages[page].has_pager || facts.listings.binary_search(&page).is_ok();
        let is_shown = listed.contains(&page)
            || graph.chosen(page).shown.as_preview
            || graph.chosen(page).shown.prominence == 0;
        if !visited.is_entity
            && visited.original == page
            && !is_list
            && (is_shown || facts.evidence.pages[page].score > 0.0)
            && facts.evidence.pages[page].own_bytes >= 100
        {
            templates.entry(layouts.of(page)).or_default().push(page);
        }
    }
    let mut unread = FxHashMap::<_, usize>::default();
    for link in graph.links.iter().filter(|link| link.attempts == 0 && !(facts.is_duplicate)(link))
    {
        *unread.entry((link.family, link.shown.place)).or_default() += 1;
    }
    let is_priced = facts.entities.len() >= FEW_ROWS && priced_share(facts, facts.entities) >= 0.5;
    let mut stocks = Vec::from_iter(
        templates.into_values().filter(|pages| pages.len() >= LEAST_STOCK).filter_map(|pages| {
            let spots = FxHashSet::from_iter(
                pages
                    .iter()
                    .map(|&page| graph.chosen(page))
                    .map(|link| (link.family, link.shown.place)),
            );
            let size =
                pages.len() + spots.iter().filter_map(|spot| unread.get(spot)).sum::<usize>();
            let with_price =
                pages.iter().filter(|&&page| graph.chosen(page).shown.with_price).count();
            let believed =
                pages.iter().filter(|&&page| facts.evidence.pages[page].score > 0.0).count();
            let is_offered = 2 * believed > pages.len()
                || priced_share(facts, &pages) >= 0.5 && 2 * with_price >= pages.len();
            let is_rival = is_offered && size * 10 > facts.entities.len()
                || !is_priced && !has_example && size * 2 > facts.entities.len();
            let text = |page: &PageId| facts.evidence.traits(graph, *page).unique_text;
            // Lists repeat their entities' text, so of two templates the one with its own comes first.
            let merit = size as f64 * pages.iter().map(text).sum::<f64>() / pages.len() as f64;
            is_rival.then_some((merit, size, pages[pages.len() / 2]))
        }),
    );
    stocks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let suggest = |&(_, size, page): &(f64, usize, PageId)| {
        let (pattern, url) = (&graph.patterns[graph.link_of(page).pattern], facts.url(page));
        doubt(
            "other_stock",
            &url,
            format!(
                "about {size} pages of one template ({pattern}) look like the site's stock, and are not in the table; if this is an entity, {WITH_EXAMPLE}"
            ),
        )
    };
    stocks.iter().take(MOST_SUGGESTIONS).map(suggest).collect()
}
