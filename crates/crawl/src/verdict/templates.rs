//! The first judgement of a page: by itself, by its template, and by how the site links to both.
//!
//! A site's pages come from a few templates, and a model that never saw the site tends to be wrong
//! about a whole one. So its score is only one signal here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Evidence, Traits};
use crate::fitted::{Signal, flag};
use crate::graph::{Graph, PageId, Visited};
use crate::odds::sigmoid;

/// To be surer than this of one template says nothing more against the others.
const SURE: f64 = 4.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Template {
    pub mean: Traits,
    pages: usize,
    /// Without copies.
    pub distinct: usize,
    squared_scores: f64,
    /// How many of its pages the model is sure of.
    sure: usize,
    /// How many of its distinct pages the model expects to be entities.
    believed: f64,
}

#[derive(Default)]
pub struct Templates {
    by_layout: FxHashMap<usize, Template>,
    /// The count and the summed scores of a template's pages that one place links to.
    by_place: FxHashMap<(usize, u64), (f64, f64)>,
    /// The best mean score, with small templates marked down.
    best: f64,
    /// The mean score of the template with most believed pages.
    main: f64,
    believed: f64,
}

impl Templates {
    pub fn of(graph: &Graph, evidence: &Evidence) -> Self {
        let (mut by_layout, mut seen) = (FxHashMap::<_, Template>::default(), FxHashSet::default());
        let mut by_place = FxHashMap::<_, (f64, f64)>::default();
        for (page, &Visited { original, .. }) in graph.pages.iter().enumerate() {
            let (layout, traits) = (evidence.layouts.of(page), &evidence.traits(graph, page));
            let (count, scores) =
                by_place.entry((layout, graph.chosen(page).shown.place)).or_default();
            (*count, *scores) = (*count + 1.0, *scores + traits.score);
            let template = by_layout.entry(layout).or_default();
            template.pages += 1;
            if original == page
                || evidence.layouts.of(original) != layout && seen.insert((layout, original))
            {
                template.distinct += 1;
                template.believed += sigmoid(traits.score);
            }
            template.squared_scores += traits.score.powi(2);
            template.sure += usize::from(traits.score > 3.0);
            template.mean.average(traits, template.pages);
        }
        let strengths =
            by_layout.values().map(|template| template.mean.score - 3.0 / template.distinct as f64);
        let believed = by_layout.values().map(|template| template.believed).sum();
        let main = by_layout
            .values()
            .max_by(|a, b| a.believed.total_cmp(&b.believed))
            .map_or(0.0, |main| main.mean.score);
        Self { main, best: strengths.fold(f64::MIN, f64::max), believed, by_layout, by_place }
    }

    pub fn get(&self, evidence: &Evidence, page: PageId, own: &Traits) -> Template {
        let alone = Template {
            mean: *own,
            pages: 1,
            distinct: 1,
            squared_scores: own.score.powi(2),
            sure: 0,
            believed: 0.0,
        };
        self.by_layout.get(&evidence.layouts.of(page)).copied().unwrap_or(alone)
    }

    /// A model that is sure of a page, and of the opposite for much of its template, has seen a
    /// difference that the template's outline hides. So has one that is against a whole list.
    pub fn dissent(
        &self,
        graph: &Graph,
        evidence: &Evidence,
        page: PageId,
        own: &Traits,
    ) -> [Signal; 3] {
        let ramp = |value: f64| (value / 2.0).clamp(0.0, 1.0);
        let template = self.get(evidence, page, own);
        let (usual, sure_share) =
            (template.mean.score, template.sure as f64 / template.pages as f64);
        let beside =
            self.by_place.get(&(evidence.layouts.of(page), graph.chosen(page).shown.place));
        // The template counts as one more page of the list.
        let in_list = beside.map_or(usual, |(count, scores)| (scores + usual) / (count + 1.0));
        let is_against = ramp(-own.score - 2.0);
        [
            (
                "sure of it, against its template",
                ramp(own.score - 2.0) * ramp(own.score - usual - 3.0),
                4.0,
            ),
            ("sure against it, in a sure template", is_against * ramp(6.0 * sure_share), -4.0),
            (
                "sure against it and its list, unlike its template",
                is_against * (1.0 - own.unlinked) * ramp(usual - in_list - 1.0),
                -4.0,
            ),
        ]
    }

    pub fn signals(
        &self,
        graph: &Graph,
        evidence: &Evidence,
        page: PageId,
        own: &Traits,
    ) -> Vec<Signal> {
        let template = self.get(evidence, page, own);
        let (mean, link) = (template.mean, graph.link_of(page));
        let mut signals = vec![
            ("start page", flag(link.depth == 0), -1.0),
            ("page of a list", flag(link.is_pager), -1.0),
            ("has pagination", own.has_pager, -0.5),
            ("linked from boilerplate", own.shown_in_boilerplate, -0.3),
            ("template: has pagination", mean.has_pager, -1.0),
            ("template: linked from boilerplate", mean.shown_in_boilerplate, -1.0),
            ("template: linked from cards", mean.shown_as_preview, 0.5),
            ("template: only in a sitemap", mean.unlinked, 0.3),
        ];
        if evidence.examples.is_empty() {
            let variance = template.squared_scores / template.pages as f64 - mean.score.powi(2);
            signals.extend([
                ("bias", 1.0, -1.0),
                ("template: score", mean.score, 0.5),
                (
                    "template: behind the best",
                    (self.best.min(SURE) - mean.score).clamp(0.0, 6.0),
                    -0.3,
                ),
                ("template: behind the main one", (self.main - mean.score).clamp(0.0, 6.0), -0.5),
                (
                    "template: its share of the believed pages",
                    template.believed / (self.believed + 2.0),
                    2.0,
                ),
                ("score over its template's", own.score - mean.score, 0.1),
                // Pages that disagree widely are not one kind after all.
                (
                    "the same, in a divided template",
                    (own.score - mean.score) * (variance / 16.0 - 0.5).clamp(0.0, 1.0),
                    0.3,
                ),
                ("template: few pages", 1.0 / template.distinct as f64, -1.0),
                ("template: linked with a price", mean.shown_with_price, 1.5),
                ("template: has a price", mean.has_price, 0.5),
                ("template: share of cards", mean.cards, -0.5),
                ("template: unique text", mean.unique_text, 0.3),
                ("linked with a price", own.shown_with_price, 0.5),
                ("unique text", own.unique_text - mean.unique_text, 0.1),
            ]);
            signals.extend(self.dissent(graph, evidence, page, own));
        } else {
            signals.extend(example_signals(graph, evidence, page, own, &mean));
        }
        signals
    }
}

fn example_signals(
    graph: &Graph,
    evidence: &Evidence,
    page: PageId,
    own: &Traits,
    mean: &Traits,
) -> [Signal; 11] {
    let (examples, link) = (&evidence.examples, graph.link_of(page));
    let requested = || examples.iter().filter_map(|example| example.page);
    let place = graph.chosen(page).shown.place;
    let badges = &evidence.pages[page].badges;
    let unshared = examples.iter().map(|example| {
        let shared = example.outline.badges.iter().filter(|badge| badges.contains(badge)).count();
        (example.outline.badges.len() + badges.len() - 2 * shared) as f64
            / (example.outline.badges.len() + badges.len() - shared + 1) as f64
    });
    let is_family = |is_same| {
        examples
            .iter()
            .any(|example| example.family.is_some_and(|family| (family == link.family) == is_same))
    };
    let is_other_family = is_family(false) && !is_family(true);
    let has_template = requested().any(|at| evidence.layouts.of(at) == evidence.layouts.of(page));
    let is_at_root = graph.patterns[link.pattern] == "/*";
    let card_gaps =
        examples.iter().map(|example| (example.outline.card_share() - mean.cards).abs());
    [
        ("bias", 1.0, -3.0),
        ("built like an example", own.like_example, 3.0),
        ("template: built like an example", mean.like_example, 3.0),
        ("an example's template", flag(has_template), 1.0),
        (
            "another template, and another URL pattern",
            flag(is_other_family && requested().next().is_some() && !has_template),
            -1.5,
        ),
        ("an example's URL pattern", flag(is_family(true) && !is_at_root), 2.0),
        ("another URL pattern", flag(is_other_family), -1.0),
        (
            "linked where an example is",
            flag(place != 0 && requested().any(|at| graph.chosen(at).shown.place == place)),
            1.0,
        ),
        ("calls itself otherwise", unshared.fold(1.0, f64::min), -2.0),
        ("template: another share of cards", card_gaps.fold(1.0, f64::min), -1.0),
        (
            "template: price unlike an example's",
            examples
                .iter()
                .map(|example| (flag(example.outline.has_price) - mean.has_price).abs())
                .fold(1.0, f64::min),
            -0.5,
        ),
    ]
}
