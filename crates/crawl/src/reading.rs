//! All that the engine needs of a page, worked out on the CPU pool.

use std::sync::Arc;

use garimpo_base::hash::hash;
use garimpo_fetch::{Wall, is_search};
use garimpo_page::{Form, Holder, Layout, Page, Scripted};
use garimpo_topic as topic;
use rustc_hash::FxHashSet;
use url::Url;

use crate::address;
use crate::guard::Wording;
use crate::memory::Gist;
use crate::sighting::{Sighting, merged};
use crate::verdict::{Identity, Outline, Skeleton};

/// Few pages that score less turn out to be entities, and the store reads those again.
pub const LEAST_FOR_GIST: f64 = 0.01;
const MAX_TITLE_BYTES: usize = 500;
#[derive(Debug)]
pub struct Reading {
    pub title: String,
    /// The model's score of this page alone, or its similarity to the topic.
    pub probability: f64,
    pub topic: Option<topic::Reading>,
    pub gist: Option<Gist>,
    pub sightings: Vec<Sighting>,
    /// The addresses that the page holds otherwise than as links.
    pub scripted: Vec<Sighting>,
    /// Those that can only search, sort or turn a page.
    pub forms: Vec<Form>,
    pub language: Option<String>,
    /// Its translations, each with its language.
    pub alternates: Vec<(String, Arc<Url>)>,
    pub wall: Option<Wall>,
    pub outline: Outline,
    pub wording: Wording,
    pub identity: Identity,
    pub skeleton: Skeleton,
}

impl Reading {
    /// `probability` is the page's score, and `topic` is given in a topic crawl. Scripts are read only
    /// for a crawl that `seeks_hidden` lists.
    pub fn of(
        page: &Page,
        layout: &Layout,
        probability: f64,
        topic: Option<topic::Reading>,
        seeks_hidden: bool,
    ) -> Self {
        let may_be_entity = topic.is_none() && probability >= LEAST_FOR_GIST;
        let gist = may_be_entity.then(|| Gist::of(page, layout));
        let forms = Vec::from_iter(page.forms());
        let identity = Identity::of(page, layout, &forms, gist.as_ref().map(|gist| &gist.fields));
        let sight = |link| Sighting::of(link, page, layout);
        let plain = page
            .links
            .iter()
            .enumerate()
            .map(|(at, link)| Sighting { positions: vec![at], ..sight(link) });
        let sightings = merged(plain);
        let scripted = if seeks_hidden { page.scripted() } else { Scripted::default() };
        let held = scripted.links.iter().map(|(link, holder)| match holder {
            Holder::Control => Sighting { holder: Some(*holder), ..sight(link) },
            _ => Sighting::unseen(link.url.clone(), Some(*holder)),
        });
        let has_pager = sightings.iter().any(|sighting| sighting.is_pager);
        let turners = scripted.page_turners.iter().filter(|number| **number > 1 && !has_pager);
        // The script's own address is unknown, but most servers take this one too.
        let guessed = turners.filter_map(|number| {
            Some(Sighting::unseen(
                address::with_page(page.url.as_ref()?, *number),
                Some(Holder::Control),
            ))
        });
        Self {
            title: page.title[..page.title.floor_char_boundary(MAX_TITLE_BYTES)].to_owned(),
            probability,
            gist,
            topic,
            scripted: merged(held.chain(guessed)),
            sightings,
            forms: forms
                .into_iter()
                .filter(|form| (seeks_hidden || form.has_choices()) && is_search(form))
                .collect(),
            language: page.declared.language.clone(),
            alternates: page.declared.alternates.clone(),
            wall: Wall::of(page),
            outline: Outline::of(page, layout),
            wording: Wording::of(page, layout),
            identity,
            skeleton: Skeleton::of(page, layout),
        }
    }

    /// A known entity's page is compared with what it was, however it scores. `known` has the hashes of their URLs.
    pub fn with_gist_if_known(mut self, page: &Page, known: Option<&FxHashSet<u64>>) -> Self {
        let url = page.url.as_ref().zip(known);
        if self.gist.is_none()
            && url.is_some_and(|(url, known)| known.contains(&hash(url.as_str())))
        {
            self.gist = Some(Gist::of(page, &Layout::of(page)));
        }
        self
    }

    /// Takes in the links of a later state of the same page, as after a script's "load more".
    pub fn extend(&mut self, later: Self) {
        self.wording.extend(later.wording);
        let unplaced = |sighting| Sighting { positions: Vec::new(), ..sighting };
        let earlier = std::mem::take(&mut self.sightings).into_iter();
        self.sightings = merged(earlier.chain(later.sightings.into_iter().map(unplaced)));
    }
}
