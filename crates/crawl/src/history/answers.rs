//! One visit's steps on one site, arranged to tell what became of a URL.

use garimpo_base::Result;
use garimpo_base::hash::{StableHash, hash};
use garimpo_page::Page;
use rustc_hash::FxHashMap;
use url::Url;

use super::site_reader::SiteReader;
use crate::memory::{Gist, Past};
use crate::reading::LEAST_FOR_GIST;
use crate::request::MAX_REDIRECTS;
use crate::step::Step;
use crate::{Store, entity_id};

pub enum Answer<'a> {
    /// From that URL, however it is spelt.
    Page(&'a Step),
    /// The page at the end of its redirects.
    Elsewhere(&'a Step),
    /// 404 or 410.
    Missing(&'a Step),
    Failed,
    Unasked,
}

pub struct Answers<'a> {
    store: &'a Store,
    site: &'a str,
    /// The steps that gave a page, in order.
    pub pages: Vec<&'a Step>,
    by_url: FxHashMap<&'a Url, &'a Step>,
    /// By the hash of [`Self::id_of`].
    by_id: FxHashMap<u64, &'a Step>,
    /// The pages that the detector, or a person, has accepted: by entity, with its main page first.
    groups: Vec<(&'a str, &'a Step)>,
    /// A page that was read, and the later request for it that tested whether the site was still up.
    control: Option<(&'a Step, &'a Step)>,
    has_labels: bool,
    pub reader: SiteReader,
}

impl<'a> Answers<'a> {
    pub fn new(store: &'a Store, site: &'a str, steps: &'a [Step]) -> Result<Self> {
        let (pages, by_url, by_id, groups) = Default::default();
        let mut answers = Self {
            store,
            site,
            pages,
            by_url,
            by_id,
            groups,
            control: None,
            has_labels: store.has_labels()?,
            reader: SiteReader::default(),
        };
        let mut latest = FxHashMap::<&Url, &Step>::default();
        for step in steps {
            let first = latest.entry(&step.request.url).or_insert(step);
            let is_start = first.request.depth == 0 && first.probability.is_some();
            let is_witness = first.id != step.id && (is_start || first.detected.is_some());
            if is_witness && step.detected.is_none() {
                answers.control = Some((*first, step));
            } else {
                *first = step;
            }
        }
        let deciding = steps.iter().filter(|step| latest[&step.request.url].id == step.id);
        deciding.for_each(|step| answers.add(step));
        let is_main = |step: &Step| step.verdict.as_ref().is_some_and(|verdict| verdict.is_main);
        answers.groups.sort_unstable_by_key(|&(entity, step)| (entity, !is_main(step), step.id));
        Ok(answers)
    }

    fn add(&mut self, step: &'a Step) {
        let url = &step.request.url;
        self.by_url.insert(url, step);
        if step.probability.is_some() {
            self.by_id.entry(hash(self.id_of(step))).or_insert(step);
            self.pages.push(step);
        }
        self.groups.extend(step.verdict.as_ref().map(|verdict| (&*verdict.entity, step)));
    }

    /// The id of its URL.
    pub fn id_of(&self, step: &Step) -> String {
        entity_id(self.site, &step.request.url)
    }

    pub fn to(&self, url: &Url) -> Answer<'a> {
        let id = entity_id(self.site, url);
        let Some(mut step) = self.by_url.get(url).or(self.by_id.get(&hash(&id))).copied() else {
            return Answer::Unasked;
        };
        for _ in 0..=MAX_REDIRECTS {
            match step.redirect.as_deref().and_then(|to| self.by_url.get(to)) {
                Some(next) => step = next,
                None => break,
            }
        }
        match (step.probability, step.status) {
            (Some(_), _) if self.id_of(step) == id => Answer::Page(step),
            (Some(_), _) => Answer::Elsewhere(step),
            (None, Some(404 | 410)) => Answer::Missing(step),
            _ => Answer::Failed,
        }
    }

    /// The pages that show the same entity as this one, main page first; itself, if it shows none.
    pub fn group_of(&self, step: &'a Step) -> Vec<&'a Step> {
        let entity = step.verdict.as_ref().map_or("", |verdict| &verdict.entity);
        let from = self.groups[self.groups.partition_point(|own| own.0 < entity)..].iter();
        let group = Vec::from_iter(from.take_while(|own| own.0 == entity).map(|own| own.1));
        if group.is_empty() { vec![step] } else { group }
    }

    /// The main page of each accepted entity, in order.
    pub fn accepted(&self) -> impl Iterator<Item = &'a Step> {
        let steps = self.pages.iter().copied();
        steps.filter(|step| step.verdict.as_ref().is_some_and(|verdict| verdict.is_main))
    }

    pub fn gist(&self, step: &Step) -> Result<Gist> {
        self.reader.gist(self.store, step)
    }

    /// The columns that the site has changed, from an entity's old gist to the one that `step` gives.
    pub fn changed(&self, step: &Step, gists: [&Gist; 2], past: &Past) -> Result<Vec<String>> {
        self.reader.changed(self.store, step, gists, past)
    }

    /// The same from visit to visit while a page offers the same thing, or scores next to nothing.
    /// The second changes with the price too, as earlier versions stored it.
    pub fn stamps(&self, step: &Step) -> Result<[u64; 2]> {
        if step.probability < Some(LEAST_FOR_GIST) {
            return Ok([0; 2]);
        }
        let fields = self.store.gist(step)?.fields;
        Ok([fields.price.map(|_| 0), fields.price.map(f64::to_bits)].map(|price| {
            StableHash::default()
                .optional(fields.title.as_deref(), StableHash::text)
                .optional(price, StableHash::number)
                .optional(fields.reference.as_deref(), StableHash::text)
                .optional(fields.sku.as_deref(), StableHash::text)
                .value()
        }))
    }

    /// Whether a person has said that this URL shows no entity, in this visit or an earlier one.
    pub fn is_rejected(&self, url: &Url) -> Result<bool> {
        Ok(self.has_labels && self.store.label_of(url)? == Some(false))
    }

    pub fn page(&self, step: &Step) -> Result<Option<Page>> {
        self.store.page(step)
    }

    /// Whether the site stopped showing a page that it had shown earlier in this visit.
    pub fn failed_control(&self) -> Result<bool> {
        let Some((first, again)) = self.control else { return Ok(false) };
        Ok(again.probability.is_none() || self.gist(again)?.is_doubtful(&self.gist(first)?))
    }
}
