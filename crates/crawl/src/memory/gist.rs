//! What a page says of its entity: enough to tell, a week later, whether it still says it.

use garimpo_fields::{Ballot, Fields, Parts, READER_VERSION, Reading};
use garimpo_page::{Layout, Page};
use serde::{Deserialize, Serialize};

use crate::sample::Sample;

/// A page that has less than this share of its earlier words is another page.
const WORDS_KEPT: f64 = 0.5;
/// With this share, and no field against it, a page at another URL shows the same thing.
const WORDS_ALIKE: f64 = 0.8;
const WORDS_INTACT: f64 = 0.95;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Gist {
    pub fields: Fields,
    /// Of the page's own text, without its frame and its previews of other pages.
    words: Sample,
    #[serde(default)]
    pub ballot: Ballot,
    /// The version of the field reader that made it.
    #[serde(default)]
    pub reader: u64,
    /// Of the rows that its site was taught; 0 for none.
    #[serde(default)]
    pub teaching: u64,
}

/// By what an entity is recognised at a URL that nothing ties to its old one.
#[derive(PartialEq, Eq, Hash)]
pub enum Mark {
    Code(String),
    Text(Option<String>, Sample),
}

impl Gist {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let own = page.worded_runs().filter(|run| layout.is_own(run.element));
        let words = Sample::of_words(own.flat_map(|run| run.words));
        let reading = Reading::of(page, layout, Parts::All);
        Self {
            ballot: Ballot::of(&reading),
            fields: reading.fields,
            words,
            reader: READER_VERSION,
            teaching: 0,
        }
    }

    /// Whether the page that showed `older` no longer shows an entity. The detector's word is never
    /// enough, since its verdict depends on the model and on the rest of the site.
    pub fn has_lost(&self, older: &Self, is_accepted: bool) -> bool {
        if self.fields.has_ended() && !older.fields.has_ended() {
            return true;
        }
        let (before, now) = (older.facts(), self.facts());
        let had = before.iter().filter(|had| **had).count();
        let kept = before.iter().zip(now).filter(|(had, has)| **had && *has).count();
        let lost_facts = had > 0 && 2 * kept <= had && self.fields.price.is_none();
        let lost_words = older.words.share_in(&self.words) < WORDS_KEPT;
        let is_retitled = self.fields.title != older.fields.title;
        if !is_retitled && older.words.share_in(&self.words) >= WORDS_ALIKE {
            // As after a redesign that draws the price with a script.
            false
        } else if is_accepted {
            lost_facts && (lost_words || is_retitled)
        } else {
            // A notice may show the prices of other adverts.
            let is_notice = is_retitled && (lost_words || had > 1 && 2 * kept <= had);
            lost_facts || is_notice || lost_words && (had == 0 || !self.is_same_thing(older))
        }
    }

    /// Whether the page is worth asking for again before it is believed to have lost its entity.
    pub fn is_doubtful(&self, older: &Self) -> bool {
        !self.fields.has_ended()
            && self.has_lost(older, false)
            && older.words.share_in(&self.words) < WORDS_INTACT
    }

    /// Only what [`Self::has_lost`] reads.
    pub fn essence(&self) -> Self {
        let mut fields = self.fields.clone();
        (fields.description, fields.image, fields.images, fields.custom, fields.sources) =
            Default::default();
        Self { fields, words: self.words.clone(), ..Self::default() }
    }

    /// Whether a page has these words anywhere, as it does when only its layout was misread.
    pub fn is_intact_in(&self, page: &Page) -> bool {
        self.words.share_among(page.worded_runs().flat_map(|run| run.words)) >= WORDS_INTACT
    }

    /// For a page at another URL than `older`'s.
    pub fn is_same_thing(&self, older: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let (new, old) = (&self.fields, &older.fields);
        // One property may be both for sale and to let, under one reference.
        if differ(&new.transaction, &old.transaction) {
            return false;
        }
        if let Some((new, old)) = self.code().zip(older.code()) {
            return new == old;
        }
        let clash = differ(&new.area, &old.area)
            || differ(&new.bedrooms, &old.bedrooms)
            || differ(&new.address, &old.address);
        let reads_alike =
            !older.words.is_empty() && older.words.share_in(&self.words) >= WORDS_ALIKE;
        !clash && (reads_alike || new.title.is_some() && new.title == old.title)
    }

    pub fn mark(&self) -> Option<Mark> {
        let text = || Mark::Text(self.fields.title.clone(), self.words.clone());
        self.code().cloned().map(Mark::Code).or_else(|| self.facts().contains(&true).then(text))
    }

    fn code(&self) -> Option<&String> {
        self.fields.reference.as_ref().or(self.fields.sku.as_ref())
    }

    /// Which it has of the fields that a notice or an error page would lack.
    fn facts(&self) -> [bool; 5] {
        let Fields { price, area, bedrooms, address, .. } = &self.fields;
        [
            price.is_some(),
            area.is_some(),
            bedrooms.is_some(),
            address.is_some(),
            self.code().is_some(),
        ]
    }
}
