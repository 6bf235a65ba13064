//! Decides per template. A site's pages come from a few, and a model that never saw the site tends
//! to be wrong about a whole one, by a little. How the site links to a template, and how it stands
//! among the others, tell the rest. All figures here are log-odds.

use std::collections::BTreeMap;

use garimpo_page::Region;

use super::layouts::Layouts;
use crate::graph::{Graph, LinkId, PageId};
use crate::odds::{logit, sigmoid};
use crate::reading::{Reading, Sighting};

/// Verdicts are revised each time the pages have grown by one part in this many.
const REVISION_STEP: usize = 12;

/// How a link has been shown, on any page.
#[derive(Clone, Copy, Default)]
struct Shown {
    as_preview: bool,
    with_price: bool,
    in_frame: bool,
}

impl Shown {
    /// A site previews its entities with their price, and keeps its menus for other pages.
    fn odds(self) -> f64 {
        match self {
            Self { with_price: true, .. } => 1.5,
            Self { in_frame: true, .. } => -1.0,
            Self { as_preview: true, .. } => 0.0,
            _ => -0.5,
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Template {
    pages: usize,
    mean: f64,
    variance: f64,
}

impl Template {
    fn of(odds: &[f64]) -> Self {
        let pages = odds.len();
        let mean = odds.iter().sum::<f64>() / pages as f64;
        Self {
            pages,
            mean,
            variance: odds.iter().map(|each| (each - mean).powi(2)).sum::<f64>() / pages as f64,
        }
    }

    /// Pages that disagree widely are not one kind after all, and each keeps more of its own score.
    fn pull(&self, own: f64) -> f64 {
        self.mean + (own - self.mean) * ((self.variance - 8.0) / 8.0).clamp(0.1, 1.0)
    }

    /// A page or two of their own kind are less likely to be the site's entities.
    fn strength(&self) -> f64 {
        self.mean - 3.0 / self.pages as f64
    }
}

pub struct Templates {
    threshold: f64,
    layouts: Layouts,
    /// The model's, for each page.
    odds: Vec<f64>,
    shown: Vec<Shown>,
    templates: BTreeMap<usize, Template>,
    /// Taken from every page's odds, to suit the model to this site.
    bar: f64,
    /// The URL patterns whose pages are mostly entities.
    rich_patterns: Vec<bool>,
    revised_at: usize,
}

impl Templates {
    pub fn new(threshold: f64) -> Self {
        let (layouts, odds, shown, templates) = Default::default();
        Self {
            threshold,
            layouts,
            odds,
            shown,
            templates,
            bar: 0.0,
            rich_patterns: Vec::new(),
            revised_at: 0,
        }
    }

    pub fn note_links(&mut self, own: LinkId, links: &[(LinkId, &Sighting)]) {
        for &(link, sighting) in links.iter().filter(|(link, _)| *link != own) {
            self.shown.resize(self.shown.len().max(link + 1), Shown::default());
            let shown = &mut self.shown[link];
            let is_preview = sighting.region == Region::Card
                || sighting.region == Region::Main && sighting.is_preview;
            shown.as_preview |= is_preview;
            shown.with_price |= is_preview && sighting.near_price;
            shown.in_frame |= sighting.region == Region::Frame;
        }
    }

    /// Decides on a new page, and tells whether that changed the verdict on any earlier one.
    pub fn add(&mut self, graph: &mut Graph, page: PageId, reading: &Reading) -> bool {
        self.odds.push(logit(reading.probability));
        self.layouts.add(&reading.skeleton, graph.link_of(page).pattern);
        if (page + 1 - self.revised_at) * REVISION_STEP <= page {
            self.decide(graph, page);
            return false;
        }
        let before: Vec<bool> = graph.pages[..page].iter().map(|page| page.is_entity).collect();
        self.revise(graph);
        graph.pages.iter().zip(before).any(|(page, was)| page.is_entity != was)
    }

    pub fn revise(&mut self, graph: &mut Graph) {
        self.revised_at = graph.pages.len();
        self.layouts.regroup();
        let mut members = BTreeMap::<usize, Vec<f64>>::new();
        for page in (0..graph.pages.len()).filter(|&page| graph.pages[page].original == page) {
            members.entry(self.layouts.of(page)).or_default().push(self.own_odds(graph, page));
        }
        self.templates =
            members.iter().map(|(layout, odds)| (*layout, Template::of(odds))).collect();
        self.bar = self.bar();
        self.rich_patterns.clear();
        (0..graph.pages.len()).for_each(|page| self.decide(graph, page));
        self.rich_patterns = rich_patterns(graph);
        (0..graph.pages.len()).for_each(|page| self.decide(graph, page));
    }

    /// Where the model is sure of one template, the ones that it half believes are look-alikes.
    /// Where it is sure of none, one that stands well above the rest is the site's entities.
    fn bar(&self) -> f64 {
        let Some(best) =
            self.templates.values().max_by(|a, b| a.strength().total_cmp(&b.strength()))
        else {
            return 0.0;
        };
        let bar = ((best.strength() - 2.5) / 2.0).min(2.0).min(best.strength() - 1.5);
        let mut means: Vec<f64> = self.templates.values().map(|template| template.mean).collect();
        means.sort_by(f64::total_cmp);
        let stands_out = best.pages >= 3 && best.mean - means[(means.len() - 1) / 2] >= 2.5;
        // Else the blog of a site with no entities would do.
        let is_partly_believed = best.mean + 2.0 * best.variance.sqrt() >= -0.5;
        if stands_out && is_partly_believed { bar } else { bar.max(0.0) }
    }

    fn own_odds(&self, graph: &Graph, page: PageId) -> f64 {
        let chain = graph.redirect_chain(graph.pages[page].link);
        let shown = chain.filter_map(|link| self.shown.get(link)).map(|shown| shown.odds());
        self.odds[page] + shown.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    fn decide(&self, graph: &mut Graph, page: PageId) {
        let own = self.own_odds(graph, page);
        let odds =
            self.templates.get(&self.layouts.of(page)).map_or(own, |template| template.pull(own));
        // An entity with a layout of its own still lives among the others.
        let is_among_entities = self.rich_patterns.get(graph.link_of(page).pattern) == Some(&true);
        let visited = &mut graph.pages[page];
        visited.probability = sigmoid(odds - self.bar + if is_among_entities { 1.0 } else { 0.0 });
        visited.is_entity = visited.probability >= self.threshold;
    }
}

fn rich_patterns(graph: &Graph) -> Vec<bool> {
    let mut counts = vec![(0, 0); graph.patterns.len()];
    for page in &graph.pages {
        let (entities, others) = &mut counts[graph.links[page.link].pattern];
        *(if page.is_entity { entities } else { others }) += 1;
    }
    // Every site has pages of all kinds at its root.
    let is_rich = |((entities, others), pattern): (&(u32, u32), &String)| {
        *entities >= 3 * (others + 1) && pattern != "/*"
    };
    counts.iter().zip(&graph.patterns).map(is_rich).collect()
}
