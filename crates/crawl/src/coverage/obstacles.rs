//! Doubts about what the crawl could not request or read.

use std::cell::LazyCell;

use garimpo_base::counted;
use garimpo_base::hash::hash;
use rustc_hash::FxHashSet;
use url::Url;

use super::facts::Facts;
use crate::graph::{Fault, Hold, Link, State};
use crate::summary::{Doubt, Stop};

pub fn doubt(kind: &str, url: &Url, message: impl Into<String>) -> Doubt {
    Doubt { kind: kind.to_owned(), message: message.into(), url: url.to_string() }
}

pub fn obstacles(facts: &Facts) -> Vec<Doubt> {
    let checks: [fn(&Facts) -> Option<Doubt>; 12] = [
        walled, refused, broken, disallowed, stopped, example, sitemap, form, scripts, dead_links,
        unvisited, trapped,
    ];
    checks.iter().filter_map(|check| check(facts)).collect()
}

/// The links that gave no page for this reason, and those among them that matter.
fn faulty<'a>(facts: &'a Facts, fault: Fault) -> (Vec<&'a Link>, Vec<&'a Link>) {
    let all = Vec::from_iter(
        facts
            .graph
            .links
            .iter()
            .filter(|link| link.fault == Some(fault) && link.page.get().is_none()),
    );
    let is_in_the_way = |link: &&Link| {
        facts.entities.is_empty() || facts.matters(link) || is_where_listings_are(facts, link)
    };
    let mattering = all.iter().copied().filter(is_in_the_way).collect();
    (all, mattering)
}

fn is_where_listings_are(facts: &Facts, link: &Link) -> bool {
    let is_like =
        |other: &Link| other.family == link.family && other.shown.place == link.shown.place;
    facts.graph.patterns[link.pattern] != "/*"
        && !facts.is_mapped
        && facts.listings.iter().any(|&page| is_like(facts.graph.link_of(page)))
}

fn walled(facts: &Facts) -> Option<Doubt> {
    if let Some(url) = &facts.notes.parked {
        return Some(doubt(
            "parked",
            url,
            "the domain is parked or suspended; find the site's new address, and start there",
        ));
    }
    let challenges = &facts.notes.challenges;
    let message = format!(
        "{} met a test for robots; ask the site's owner to admit your --user-agent, or try a longer --delay",
        counted(challenges.len(), "request")
    );
    Some(doubt("challenge", challenges.first()?, message))
}

fn refused(facts: &Facts) -> Option<Doubt> {
    let (all, mattering) = faulty(facts, Fault::Refused);
    let is_wall = all.len() >= 5 && all.len() * 10 >= facts.graph.pages.len();
    let message = format!(
        "the site refused {}; crawl again with --refresh and a longer --delay, or ask its owner to admit your --user-agent",
        counted(all.len(), "page")
    );
    let first = mattering.first().or(all.first().filter(|_| is_wall))?;
    facts.notes.challenges.is_empty().then(|| doubt("blocked", &facts.graph.url(first), message))
}

fn broken(facts: &Facts) -> Option<Doubt> {
    let (all, mattering) = faulty(facts, Fault::Broken);
    let are_many = all.len() >= 5 && all.len() * 10 >= facts.graph.pages.len();
    let message = format!(
        "{} failed, for the reasons under `failures` in summary.json; crawl again with --refresh, and raise --timeout or --max-body if they are the cause",
        counted(all.len(), "page")
    );
    let first = mattering.first().or(all.first().filter(|_| are_many))?;
    facts.problem.is_none().then(|| doubt("failures", &facts.graph.url(first), message))
}

fn disallowed(facts: &Facts) -> Option<Doubt> {
    let (_, mut mattering) = faulty(facts, Fault::Disallowed);
    // Sites forbid the sorted and filtered views of a list, and those say nothing new.
    let is_view = |link: &&Link| {
        !facts.entities.is_empty()
            && !facts.matters(link)
            && facts.graph.url(link).query().is_some()
    };
    mattering.retain(|link| !(is_view(link) || link.is_pager && facts.is_mapped));
    let message = format!(
        "robots.txt forbids {} that may lead to entities; ask the site's owner for access or for a feed",
        counted(mattering.len(), "link")
    );
    Some(doubt("robots", &facts.graph.url(mattering.first()?), message))
}

fn stopped(facts: &Facts) -> Option<Doubt> {
    let problem = facts.problem.unwrap_or("no answer");
    let limit = |flag: &str| {
        (
            "limit",
            format!("the crawl stopped at {flag}; raise it, and run the same command to go on"),
        )
    };
    let (kind, message) = match facts.stop {
        Stop::Exhausted => return None,
        Stop::MaxPages => limit("--max-pages"),
        Stop::MaxTotal => limit("--max-total"),
        Stop::MaxTime => limit("--max-time"),
        Stop::DriedUp => limit("--stop-when-dry"),
        Stop::Interrupted => {
            ("interrupted", "the crawl was interrupted; run the same command to go on".to_owned())
        }
        Stop::Unreachable => (
            "unreachable",
            format!("it gave no page ({problem}); run the same command to try it again"),
        ),
        Stop::ServerDown => (
            "unreachable",
            format!("it stopped answering ({problem}); run the same command to try it again"),
        ),
    };
    Some(doubt(kind, facts.start, message))
}

fn example(facts: &Facts) -> Option<Doubt> {
    let was_asked = |url: &&Url| {
        facts.graph.find(url).is_some_and(|link| facts.graph.links[link].state == State::Taken)
    };
    let url = facts
        .notes
        .examples
        .iter()
        .find(was_asked)
        .filter(|_| facts.evidence.examples.is_empty())?;
    Some(doubt(
        "example",
        url,
        "the example gave no page, so the model chose the rows; give --examples a URL that works",
    ))
}

fn sitemap(facts: &Facts) -> Option<Doubt> {
    let (url, why) = facts.sitemaps.failed.first()?;
    let message = format!(
        "a sitemap could not be read ({why}), so pages that only it lists are missing; crawl again with --refresh, or give those pages with --seeds"
    );
    facts
        .stated_total()
        .is_none_or(|(total, _)| total > facts.entities.len())
        .then(|| doubt("sitemap", url, message))
}

fn form(facts: &Facts) -> Option<Doubt> {
    let (page, is_get) = facts.notes.form.filter(|_| !facts.is_mapped)?;
    let remedy = if is_get {
        "use --strategy adaptive"
    } else {
        "it posts, so search in a browser and start at the results' URL, or try --render"
    };
    // A list that states the whole stock needs no form, unless it is the start page's own selection.
    let is_listed =
        facts.stated_total().is_some_and(|(total, page)| total <= facts.entities.len() && page > 0);
    (!is_listed).then(|| {
        doubt("form", &facts.url(page), format!("a search form was not submitted; {remedy}"))
    })
}

fn scripts(facts: &Facts) -> Option<Doubt> {
    let is_bounded = facts.is_mapped
        || facts
            .stated_total()
            .is_some_and(|(total, page)| total <= facts.entities.len() && page > 0);
    // A view of an entity's page may load its reviews by script.
    let path = |page: &usize| hash(facts.url(*page).path());
    let entity_paths = LazyCell::new(|| FxHashSet::from_iter(facts.entities.iter().map(path)));
    let is_view = |page: &usize| {
        facts.evidence.pages[*page].score > 0.0 && entity_paths.contains(&path(page))
    };
    let pages = Vec::from_iter(facts.notes.scripted.iter().copied().filter(|page| !is_view(page)));
    let message = format!(
        "{} to need scripts to show a list; crawl with --render",
        counted(pages.len(), "page") + if pages.len() == 1 { " seems" } else { " seem" }
    );
    pages.first().filter(|_| !is_bounded).map(|&page| doubt("scripts", &facts.url(page), message))
}

/// Cards like the entities' own, which a trap filter kept back.
fn trapped(facts: &Facts) -> Option<Doubt> {
    let held = Vec::from_iter(facts.graph.links.iter().filter(|link| {
        link.state == State::Held(Hold::Repetitive)
            && link.shown.as_preview
            && !(facts.is_duplicate)(link)
            && facts.stock.chance(link) >= 0.5
    }));
    let message = format!(
        "{} like those to its entities were taken for a trap; if this is an entity, crawl with --no-guards",
        counted(held.len(), "link")
    );
    (held.len() > 1 && held.len() * 50 > facts.entities.len())
        .then(|| doubt("unvisited", &facts.graph.url(held[0]), message))
}

fn dead_links(facts: &Facts) -> Option<Doubt> {
    let is_lost = |link: &&Link| {
        matches!(link.fault, Some(Fault::Missing | Fault::Diverted))
            && link.shown.as_preview
            && !link.is_pager
    };
    let is_beside_entities =
        |link: &&Link| facts.stock.place_has_entities(link) && !(facts.is_duplicate)(link);
    let lost = Vec::from_iter(facts.graph.links.iter().filter(is_lost).filter(is_beside_entities));
    let message = format!(
        "{} in its lists led to no page, or away from the entity; open one, and if it needs a login, send the cookie with --header",
        counted(lost.len(), "link")
    );
    (lost.len() >= 3 && lost.len() * 12 > facts.entities.len())
        .then(|| doubt("dead_links", &facts.graph.url(lost[0]), message))
}

/// Views of known lists hide little, but any other page may lead to a second stock.
fn unvisited(facts: &Facts) -> Option<Doubt> {
    let graph = facts.graph;
    let lists =
        FxHashSet::from_iter(facts.listings.iter().map(|&page| graph.chosen(page).shown.place));
    let is_view = |link: &Link| {
        link.is_pager
            || facts.graph.url(link).query().is_some()
            || link.shown.prominence > 1 && lists.contains(&link.shown.place)
    };
    let left = Vec::from_iter(
        graph
            .links
            .iter()
            .filter(|link| link.state == State::Held(Hold::Fruitless) && !is_view(link)),
    );
    let is_vouched = facts.is_mapped || facts.stated_total().is_some();
    let message = format!(
        "{} were left unread, and no sitemap or stated total says that they lead to no entity; to be sure, crawl with --exhaustive",
        counted(left.len(), "page")
    );
    (!is_vouched && left.len() > 1 && left.len() * 5 > graph.pages.len())
        .then(|| doubt("unvisited", &facts.graph.url(left[0]), message))
}
