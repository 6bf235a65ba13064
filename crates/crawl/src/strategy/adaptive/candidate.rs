//! A waiting link: its traits, and what it promises before the site has taught anything.

use garimpo_base::hash::hash;
use garimpo_learn::model::Model;
use garimpo_page::Holder;
use garimpo_page::Region;
use rustc_hash::FxHashMap;

use super::beliefs::Trait;
use super::cues::Cues;
use crate::graph::{Link, LinkText, PageId};
use crate::odds::logit;
use crate::sighting::Sighting;
use crate::{Part, address};

/// Log-odds that a link leads to a new detail page, and to a listing of new ones.
#[derive(Clone, Copy, Default)]
pub struct Promise {
    pub detail: f64,
    pub listing: f64,
}

/// What a link's URL and anchor say, and where it was seen to promise most.
pub struct Candidate {
    /// The first is the shape of its URL.
    traits: Box<[Trait]>,
    promise: Promise,
    /// Its path, as a folder.
    pub folder: u64,
    /// If an entity of another shape has one of these, the link is likely a second view of it.
    pub kin: [u64; 3],
    pub view: View,
    pub is_pooled: bool,
}

/// What one place on a page adds to a link.
#[derive(Clone, Copy)]
pub struct View {
    /// The first is its pool.
    traits: [Trait; 3],
    promise: Promise,
    /// The page whose pager it is on.
    pub follows: Option<PageId>,
}

impl Candidate {
    pub fn shape(&self) -> u32 {
        self.traits[0].id
    }

    pub fn pool(&self) -> u32 {
        self.view.traits[0].id
    }

    pub fn traits<'a>(&'a self, view: &'a View) -> impl Iterator<Item = Trait> + Clone {
        self.traits.iter().chain(&view.traits).copied()
    }

    pub fn promise(&self, view: &View) -> Promise {
        let Promise { detail, listing } = self.promise;
        Promise { detail: detail + view.promise.detail, listing: listing + view.promise.listing }
    }
}

/// Makes candidates, and numbers their traits. Its constants are log-odds, and prior variances.
pub struct Describer {
    model: std::sync::Arc<Model>,
    without: Vec<Part>,
    trait_ids: FxHashMap<u64, u32>,
}

impl Describer {
    pub fn new(model: std::sync::Arc<Model>, without: &[Part]) -> Self {
        Self { model, without: without.to_vec(), trait_ids: FxHashMap::default() }
    }

    pub fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }

    fn name(&mut self, key: impl std::hash::Hash, variance: f32) -> Trait {
        let next = self.trait_ids.len() as u32;
        Trait { id: *self.trait_ids.entry(hash(key)).or_insert(next), variance }
    }

    /// A link that no page shows, as one from a sitemap. [`Self::view`] adds what a page shows.
    pub fn candidate(&mut self, link: &Link, text: &LinkText) -> Candidate {
        let cues = Cues::of(text);
        let mut traits = vec![
            self.name(("shape", link.pattern, cues.shape), 2.0),
            self.name(("pattern", link.pattern), 1.5),
            self.name("site", 0.2),
        ];
        let variance = 1.5 / cues.words.len().max(2) as f32;
        traits.extend(cues.words.iter().map(|word| self.name(word, variance)));
        let by_model = match self.uses(Part::LinkModel) {
            true => logit(self.model.link_probability(&text.url, &text.anchor)).clamp(-3.0, 3.0),
            false => 0.0,
        };
        let words = if self.uses(Part::IndexWords) { cues.index_words } else { 0.0 };
        let specific = if cues.is_specific { 0.5 } else { 0.0 };
        let [parent, folder] = [2, 1].map(|up| cues.folders[cues.folders.len().saturating_sub(up)]);
        Candidate {
            view: self.place(traits[0].id, 0, 0),
            traits: traits.into(),
            promise: Promise {
                detail: -2.5 + 0.25 * by_model + specific + 0.5 * words.min(0.0),
                listing: -2.5 + 0.7 * words - specific - 0.1 * f64::from(link.depth.min(5)),
            },
            folder,
            kin: [folder, parent, cues.id.unwrap_or(0)],
            is_pooled: false,
        }
    }

    /// With `is_crowded`, the link gets no pool of its own shape and place.
    pub fn view(
        &mut self,
        shape: u32,
        sighting: &Sighting,
        page: PageId,
        is_crowded: bool,
    ) -> View {
        let Sighting { region, is_preview, near_price, is_nofollow, .. } = *sighting;
        let is_pager = sighting.is_pager && self.uses(Part::Pagers);
        let look = if is_pager {
            1
        } else {
            hash((
                region as u8,
                is_preview,
                near_price,
                is_nofollow,
                sighting.holder,
                sighting.is_form,
            ))
        };
        let mut view = if is_crowded {
            self.place(0, 0, look)
        } else {
            self.place(shape, sighting.place, look)
        };
        if is_pager {
            let number =
                address::page_number(&sighting.url).or(sighting.anchor.parse().ok()).unwrap_or(2);
            // Page 1 is the index that the pager began on. Of the rest, the nearer goes first.
            view.follows = (number > 1).then_some(page);
            let listing = if number > 1 { -0.02 * f64::from(number).ln() } else { -3.0 };
            view.promise = Promise { detail: -3.0, listing };
        } else if sighting.is_form
            || matches!(sighting.holder, Some(Holder::Fetch | Holder::ScriptFile))
        {
            view.promise = Promise { detail: -3.0, listing: 0.0 };
        } else if self.uses(Part::Previews) {
            let cues = [
                (is_preview, 1.0),
                (near_price, 1.5),
                (is_preview && near_price, 0.5),
                (region == Region::Card, 0.5),
                (sighting.holder == Some(Holder::Data), 1.0),
                (region == Region::Boilerplate, -1.0),
                // Sites mark their buttons so: buy, reply, compare.
                (is_nofollow, -2.0),
            ];
            view.promise.detail =
                cues.iter().filter(|(holds, _)| *holds).map(|(_, odds)| odds).sum();
        }
        view
    }

    fn place(&mut self, shape: u32, place: u64, look: u64) -> View {
        let traits = [
            self.name(("pool", shape, place, look), 1.0),
            self.name(("place", place), 1.0),
            self.name(("look", look), 0.5),
        ];
        View { traits, promise: Promise::default(), follows: None }
    }
}
