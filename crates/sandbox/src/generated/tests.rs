//! Properties that every generated site must have, checked over many recipes.

use std::collections::{BTreeMap, BTreeSet};

use super::route::Kind;
use super::*;
use crate::response::Response;

fn sites(count: u32, listings: u32) -> impl Iterator<Item = GeneratedSite> {
    (1..=count).map(move |number| {
        GeneratedSite::new(SiteRecipe { seed: u64::from(number / 4), number, listings })
    })
}

fn text(site: &GeneratedSite, target: &str) -> Option<String> {
    match site.respond(target) {
        Response::Found { body, .. } => Some(String::from_utf8_lossy(&body).into_owned()),
        _ => None,
    }
}

/// The targets that a breadth-first crawl requests, in order, if it obeys robots.txt and `follows`.
fn crawl(site: &GeneratedSite, follows: impl Fn(&str) -> bool) -> Vec<String> {
    let rules = text(site, "/robots.txt").unwrap();
    let closed: Vec<_> = rules.lines().filter_map(|line| line.strip_prefix("Disallow: ")).collect();
    let is_allowed = |link: &str| !closed.iter().any(|prefix| link.starts_with(prefix));
    let (mut order, mut seen) = (vec!["/".to_owned()], BTreeSet::from(["/".to_owned()]));
    let mut next = 0;
    while let Some(target) = order.get(next) {
        let html = text(site, target).unwrap_or_default();
        for rest in html.split(" href=\"").skip(1) {
            let link = rest.split_once('"').unwrap().0.replace("&amp;", "&");
            if seen.insert(link.clone()) && is_allowed(&link) && follows(&link) {
                order.push(link);
            }
        }
        next += 1;
    }
    assert!(seen.iter().any(|link| !is_allowed(link)), "no link leads to the disallowed area");
    order
}

fn entities_among(site: &GeneratedSite, targets: &[String]) -> usize {
    let truth: BTreeMap<_, _> = site.truth().collect();
    BTreeSet::from_iter(targets.iter().filter_map(|target| truth.get(target))).len()
}

#[test]
fn every_entity_is_reachable_and_a_few_links_are_dead() {
    for listings in [1, 3, 26] {
        for site in sites(8, listings) {
            let requests = crawl(&site, |_| true);
            assert_eq!(entities_among(&site, &requests), listings as usize, "{:?}", site.recipe);
            let dead = requests.iter().filter(|target| text(&site, target).is_none()).count();
            assert!((1..=3).contains(&dead), "{dead} dead links in {:?}", site.recipe);
        }
    }
}

#[test]
fn most_adverts_lie_behind_pagination_and_most_pages_are_not_adverts() {
    for site in sites(3, 90) {
        let is_pagination = |link: &str| {
            site.route(link)
                .is_some_and(|to| matches!(to.kind, Kind::Sale | Kind::Rent) && to.page > 1)
        };
        let requests = crawl(&site, |link| !is_pagination(link));
        assert!(entities_among(&site, &requests) < 45, "{:?}", site.recipe);
        assert!(requests.len() > 2 * 90, "{:?}", site.recipe);
    }
}

#[test]
fn each_page_has_a_url_of_its_own_at_any_size() {
    for site in sites(40, 7).chain(sites(40, MAX_LISTINGS)) {
        let mut rng = site.rng("test");
        for (kind, _) in route::KINDS.into_iter().filter(|&(kind, _)| site.count(kind) > 0) {
            let route = site.any(kind, &mut rng);
            let target = site.target(route);
            assert_eq!(site.route(&target), Some(route), "{target} in {:?}", site.recipe);
            // Crawlers must send it back unchanged.
            let url = url::Url::parse(&format!("http://a.example{target}")).unwrap();
            assert_eq!(&url[url::Position::BeforePath..], target);
            assert!(text(&site, &target).is_some_and(|page| !page.is_empty()));
        }
    }
}

#[test]
fn odd_targets_are_not_found() {
    let huge = format!("/{}", "9".repeat(40));
    for site in sites(8, 20) {
        for target in ["", "*", "/?x", "/é", "/0", "/4294967295", "/18446744073709551615", &huge] {
            assert_eq!(site.respond(target), Response::NotFound, "{target}");
        }
    }
}

#[test]
fn an_advert_and_its_duplicates_show_their_listing() {
    let mut duplicates = 0;
    for site in sites(12, 6) {
        let listings: Vec<_> = (0..6).map(|item| site.listing(item)).collect();
        for (target, id) in site.truth() {
            let listing = listings.iter().find(|listing| listing.code == id).unwrap();
            let page = text(&site, &target).unwrap();
            for fact in [&listing.code, &listing.address.street, &listing.price.to_string()] {
                assert!(page.replace(['.', ','], "").contains(fact), "no {fact} in {target}");
            }
        }
        duplicates += site.truth().count() - listings.len();
    }
    assert!(duplicates > 0);
}

#[test]
fn labels_agree_with_the_truth() {
    for site in sites(10, 12) {
        let truth: BTreeMap<_, _> = site.truth().collect();
        let pages: Vec<_> = site.labelled_pages(12).collect();
        assert_eq!(BTreeSet::from_iter(pages.iter().map(|page| &page.target)).len(), 12);
        assert_eq!(pages.iter().filter(|page| page.is_entity).count(), 6);
        for page in pages {
            assert_eq!(page.is_entity, truth.contains_key(&page.target));
            assert_eq!(text(&site, &page.target), Some(page.html));
        }
    }
}

#[test]
fn sites_differ_in_host_markup_and_urls() {
    let (mut hosts, mut markup, mut urls) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for site in sites(30, 20) {
        let (advert, _) = site.truth().next().unwrap();
        let page = text(&site, &advert).unwrap();
        let tags = page.split('<').filter_map(|tag| tag.split([' ', '>']).next());
        markup.insert(String::from_iter(tags));
        urls.insert(advert.replace(char::is_numeric, ""));
        hosts.insert(site.host());
    }
    assert_eq!((hosts.len(), markup.len()), (30, 30));
    assert!(urls.len() >= 20, "{urls:?}");
}

#[test]
fn the_vocabulary_keeps_growing() {
    let vocabulary = |count| {
        let mut words = BTreeSet::new();
        for site in sites(count, 10) {
            for page in site.labelled_pages(10) {
                words.extend(page.html.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase));
            }
        }
        words.len()
    };
    let (few, many) = (vocabulary(8), vocabulary(32));
    assert!(2 * few < many && many < 4 * few, "{few} words, then {many}");
}

#[test]
fn a_weeks_changes_are_what_its_pages_show() {
    let mut kinds = BTreeSet::new();
    for (number, week) in (1..=12).zip([2, 3, 5].into_iter().cycle()) {
        let recipe = SiteRecipe { seed: 1, number, listings: 14 };
        let [before, now] = [week - 1, week].map(|week| GeneratedSite::in_week(recipe, Some(week)));
        if now.outage().is_some() {
            assert_eq!(now.changes(), [[""; 4]; 0]);
            continue;
        }
        let ids = |site: &GeneratedSite| BTreeSet::from_iter(site.truth().map(|(_, id)| id));
        let mut expected = ids(&before);
        for [target, id, change, detail] in now.changes() {
            let page = text(&now, &target).unwrap_or_default().replace(['.', ','], "");
            match &*change {
                "new" => assert!(expected.insert(id) && page.contains(&detail)),
                "gone" => assert!(expected.remove(&id)),
                _ => assert!(expected.contains(&id) && page.contains(&detail)),
            }
            assert_ne!(before.respond(&target), now.respond(&target));
            kinds.insert(change);
        }
        assert_eq!(ids(&now), expected);
        assert_eq!(entities_among(&now, &crawl(&now, |_| true)), expected.len());
    }
    assert_eq!(kinds.len(), 3);
}
