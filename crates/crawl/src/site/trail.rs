//! What a run knows of one URL.

use garimpo_fetch::is_action;
use url::Url;

use super::SiteCrawl;
use crate::graph::{Hold, State};

#[derive(Debug, Default)]
pub struct Trail {
    /// The page that first linked to it, and that link's text.
    pub link: Option<(Url, String)>,
    pub is_in_sitemap: bool,
    /// None if the run never took it in.
    pub depth: Option<u32>,
    /// Why it was not requested, as `drops` names it.
    pub held_by: Option<&'static str>,
    pub template: Option<Template>,
    /// In the light of the whole site.
    pub probability: Option<f64>,
    /// An earlier page that shows the same.
    pub same_as: Option<Url>,
}

/// The pages of a site that are built alike.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Template {
    /// Tells it from the site's others. Another visit may number them differently.
    pub number: usize,
    /// How many of the pages read have it.
    pub pages: usize,
    /// How many of those the detector took for entity pages.
    pub entities: usize,
}

impl SiteCrawl {
    pub fn trail(mut self, url: &Url) -> Trail {
        self.verdicts.revise(&mut self.graph);
        let Some(id) = self.graph.find(url) else {
            let held_by = self.bounds.refuses(url).or(is_action(url).then_some("action"));
            return Trail { held_by, ..Trail::default() };
        };
        let (graph, layouts) = (&self.graph, &self.verdicts.evidence.layouts);
        let link = &graph.links[id];
        let template = |page| {
            let alike =
                (0..graph.pages.len()).filter(|&other| layouts.of(other) == layouts.of(page));
            let entities = alike.clone().filter(|&other| graph.pages[other].is_entity).count();
            Template { number: layouts.of(page) + 1, pages: alike.count(), entities }
        };
        let original = link.page.get().map(|page| graph.pages[page].original);
        Trail {
            link: link.source.get().map(|page| {
                (graph.page_url(page).into_owned(), graph.text(link).anchor.to_string())
            }),
            is_in_sitemap: link.shown.in_sitemap,
            depth: Some(link.depth),
            held_by: match link.state {
                State::Held(reason) => Some(reason.name()),
                _ => self.hold(id, true).or_else(|| self.hold(id, false)).map(Hold::name),
            },
            template: link.page.get().map(template),
            probability: link.page.get().map(|page| graph.pages[page].probability),
            same_as: original
                .map(|page| graph.page_url(page).into_owned())
                .filter(|first| first != url),
        }
    }
}
