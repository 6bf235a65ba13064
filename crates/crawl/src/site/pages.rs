//! What a page, or the data behind one, adds to all that is known of the site.

use garimpo_base::hash::hash;
use garimpo_fetch::Wall;
use garimpo_page::{FieldKind, Form, Region};
use rustc_hash::FxHashMap;
use tracing::debug;
use url::Url;

use super::SiteCrawl;
use crate::graph::{LinkId, PageId};
use crate::reading::Reading;
use crate::sighting::Sighting;
use crate::steering::Event;
use crate::thrift::{Known, PAGES_FOR_LANGUAGE};
use crate::{address, hidden};

impl SiteCrawl {
    pub(super) fn record_page(
        &mut self,
        link: LinkId,
        step: i64,
        reading: &Reading,
        needs_scripts: bool,
    ) {
        let page = self.verdicts.add(&mut self.graph, link, step, reading);
        let chosen = self.graph.redirect_chain(link).last().unwrap_or(link);
        self.take_notes(page, reading, needs_scripts);

        let first_new = self.graph.links.len();
        let mut links = self.admit_all(&reading.sightings, link, page);
        self.graph.pages[page].items = longest_list(&links);
        let was_revised = self.verdicts.decide(&mut self.graph, page);
        let is_new_entity = self.graph.is_new_entity(page);
        debug!(url = %self.graph.link_url(link), reading.probability, is_new_entity, "page read");
        self.tally.entities = self.verdicts.count();
        if is_new_entity {
            self.tally.misses = 0;
        }
        self.note_page(link, reading, is_new_entity);

        let unlinked = self.unlinked(page, reading, needs_scripts);
        if !unlinked.is_empty() {
            links.extend(self.admit_all(&unlinked, link, page));
            self.graph.pages[page].items = longest_list(&links);
        }
        let total = reading.outline.stated_total.map(|total| total as usize);
        // "2026 homes" on a page with no pagination is more likely a year.
        let total = total.filter(|total| {
            !(1990..2100).contains(total) || links.iter().any(|(_, sighting)| sighting.is_pager)
        });
        total.into_iter().for_each(|total| self.stock.note_total(total, page));
        self.leads.note_links(&self.graph, page, &links);
        if let Some(guards) = &mut self.guards {
            guards.learn(&self.graph, page, &reading.wording, &links);
        }
        self.count_result(chosen, Some(page));
        if was_revised {
            self.stock.revise(&self.graph);
        }
        if let Some(thrift) = &mut self.thrift {
            let known = Known {
                graph: &self.graph,
                stock: &self.stock,
                languages: &self.languages,
                entities: self.tally.entities,
            };
            thrift.learn(known, page, reading, was_revised);
        }
        self.strategy.observe(&self.graph, &Event::Page { chosen, page, reading, links: &links });
        self.offer_from(first_new);
        if was_revised {
            self.strategy.observe(&self.graph, &Event::Revision);
        }
        if self.thrift.is_some() && page + 1 == PAGES_FOR_LANGUAGE && self.tally.entities == 0 {
            self.free_held();
        }
    }

    /// The addresses in JSON or in a script count as links of the page that fetches it.
    pub(super) fn record_data(&mut self, link: LinkId, page: PageId, found: &[Sighting]) {
        let has_news = found.iter().any(|sighting| self.graph.find(&sighting.url).is_none());
        let (found, first_new) =
            (hidden::of_data(&self.graph.link_url(link), found, has_news), self.graph.links.len());
        let (links, chosen) = (
            self.admit_all(&found, link, page),
            self.graph.redirect_chain(link).last().unwrap_or(link),
        );
        let (items, more) = (&mut self.graph.pages[page].items, longest_list(&links));
        let known =
            items.iter().filter(|&&item| self.graph.links[item as usize].shown.holder.is_some());
        if more.len() > 1 {
            *items = known.chain(&more).copied().collect();
        }
        self.leads.note_links(&self.graph, page, &links);
        self.recheck.clear(link, true);
        self.count_result(chosen, None);
        self.strategy.observe(&self.graph, &Event::Data { chosen, source: page, links: &links });
        self.offer_from(first_new);
    }

    /// Takes note of what a chosen link came to in the end.
    pub(super) fn count_result(&mut self, chosen: LinkId, page: Option<PageId>) {
        let known = Known {
            graph: &self.graph,
            stock: &self.stock,
            languages: &self.languages,
            entities: self.tally.entities,
        };
        let is_spot_check = self
            .thrift
            .as_ref()
            .is_some_and(|thrift| thrift.duplicate(known, &self.graph.links[chosen]).is_some());
        if let Some(thrift) = self
            .thrift
            .as_mut()
            .filter(|_| !is_spot_check || !known.is_foreign(&known.graph.links[chosen]))
        {
            thrift.count(known, chosen);
        }
        if !is_spot_check {
            self.stock.learn(&self.graph, chosen, page);
        }
    }

    pub(super) fn note_wall(&mut self, wall: Option<Wall>, link: LinkId) {
        let link = &self.graph.links[link];
        match wall {
            Some(Wall::Challenge) if link.attempts <= 1 => {
                self.notes.challenges.push(self.graph.url(link).into_owned())
            }
            Some(Wall::Parked) if link.depth == 0 => {
                self.notes.parked = Some(self.graph.url(link).into_owned())
            }
            _ => {}
        }
    }

    fn take_notes(&mut self, page: PageId, reading: &Reading, needs_scripts: bool) {
        let url = &self.graph.page_url(page);
        self.languages.learn(url, reading.language.as_deref());
        if self.notes.examples.contains(&self.graph.url(self.graph.chosen(page)))
            && reading.wall.is_none()
        {
            self.verdicts.evidence.add_example(
                &reading.skeleton,
                &reading.outline,
                Some(url),
                Some(page),
            );
        }
        self.notes.scripted.extend(needs_scripts.then_some(page));
        let unsent = reading
            .forms
            .iter()
            .find(|form| !(form.is_get && self.hidden.is_some()) && chooses_stock(form));
        self.notes.form = self.notes.form.or(unsent.map(|form| (page, form.is_get)));
        self.note_wall(reading.wall, self.graph.pages[page].link);
    }

    /// What `adaptive` follows besides plain links.
    fn unlinked(&mut self, page: PageId, reading: &Reading, needs_scripts: bool) -> Vec<Sighting> {
        let Some(hidden) = &mut self.hidden else { return Vec::new() };
        let is_entity_url = |url: &Url| self.stock.family_has_entities(hash(address::family(url)));
        let mut found =
            hidden.of_page(reading, self.graph.pages[page].is_entity, needs_scripts, is_entity_url);
        let is_foreign = reading
            .language
            .as_ref()
            .is_some_and(|language| !self.languages.is_preferred(language));
        // The start page's translations may be the only way to entities that exist in one language alone.
        let translations = reading.alternates.iter().filter(|(language, _)| {
            page == 0 || is_foreign && self.languages.is_preferred(language)
        });
        found.extend(translations.map(|(_, url)| Sighting::unseen(url.clone(), None)));
        found
    }

    /// The sightings in scope, each with its link. `own` is the link that gave them.
    fn admit_all<'a>(
        &mut self,
        sightings: &'a [Sighting],
        own: LinkId,
        page: PageId,
    ) -> Vec<(LinkId, &'a Sighting)> {
        let (depth, mut links) =
            (self.graph.links[own].depth + 1, Vec::with_capacity(sightings.len()));
        for sighting in sightings {
            if sighting.is_action && self.graph.find(&sighting.url).is_none() {
                self.refuse(&sighting.url, "action");
                continue;
            }
            let Some((id, is_new)) = self.admit(&sighting.url, Some(page), depth) else { continue };
            if is_new {
                self.graph.describe_newest(&sighting.anchor, sighting.is_pager);
            }
            if id != own {
                sighting.add_to(&mut self.graph.links[id].shown);
            }
            links.push((id, sighting));
        }
        links
    }

    fn offer_from(&mut self, first: LinkId) {
        for link in first..self.graph.links.len() {
            self.strategy.observe(&self.graph, &Event::Offer(link));
        }
    }
}

/// A form with several choices searches the stock. One with a single choice sorts, or sets the language.
fn chooses_stock(form: &Form) -> bool {
    let choices = form
        .fields
        .iter()
        .filter(|field| matches!(field.kind, FieldKind::Select | FieldKind::Radio));
    let is_setting = |name: &str| {
        ["sort", "order", "limit", "lang", "curr", "country", "attribute", "option", "rating"]
            .iter()
            .any(|word| name.to_lowercase().contains(word))
    };
    let (count, says_search) = (
        choices.filter(|field| !is_setting(&field.name)).count(),
        format!("{} {}", form.buttons, form.action.path()).to_lowercase(),
    );
    count >= 2
        || count == 1
            && ["search", "find", "busca", "pesquis", "cherche", "such", "cerca", "zoek"]
                .iter()
                .any(|word| says_search.contains(word))
}

/// The most links that stand in one place of the content. A card counts for several plain links.
fn longest_list(links: &[(LinkId, &Sighting)]) -> Box<[u32]> {
    let items = || {
        links.iter().filter(|(_, sighting)| {
            sighting.region != Region::Boilerplate && !sighting.is_pager && !sighting.is_form
        })
    };
    let mut weights = FxHashMap::<u64, usize>::default();
    for (_, sighting) in items() {
        *weights.entry(sighting.place).or_default() += 1
            + 4 * usize::from(sighting.is_card())
            + 10 * usize::from(sighting.is_card() && sighting.near_price);
    }
    let best =
        weights.into_iter().max_by_key(|&(place, weight)| (weight, place)).map(|(place, _)| place);
    items()
        .filter(|(_, sighting)| Some(sighting.place) == best)
        .map(|(link, _)| *link as u32)
        .collect()
}
