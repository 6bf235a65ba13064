//! Finds the blocks that preview another page.

use std::ops::Index;

use rustc_hash::FxHashMap;
use url::Url;

use crate::{Page, Tag};

/// A block with more text is content, not a card.
pub const MAX_CARD_BYTES: usize = 1_000;
/// A block with more text, under several headings, has sections.
const MAX_BLURB_BYTES: usize = 300;
const LEAST_SERIES: usize = 3;

/// What an element holds, itself included.
#[derive(Clone, Copy, Default)]
pub struct Holds<'a> {
    pub image: bool,
    heading: bool,
    /// A field for a message or for the sender's address.
    contact_form: bool,
    /// Headings with no link in or around them.
    plain_headings: u32,
    pub first_link: Option<&'a Url>,
    previews: Previews<'a>,
    /// It is, or is inside, a link to another page.
    pub is_in_link: bool,
    /// It is one of like siblings that each show a picture or a heading, and lead to several pages.
    pub is_in_series: bool,
}

/// The pages that links with a picture or a heading lead to.
#[derive(Clone, Copy, Default, PartialEq)]
enum Previews<'a> {
    #[default]
    None,
    One(&'a Url),
    Many,
}

pub struct Holdings<'a>(Vec<Holds<'a>>);

impl<'a> Index<usize> for Holdings<'a> {
    type Output = Holds<'a>;

    fn index(&self, element: usize) -> &Holds<'a> {
        &self.0[element]
    }
}

impl<'a> Holdings<'a> {
    pub fn of(page: &'a Page) -> Self {
        let mut targets = vec![None; page.elements.len()];
        for link in page.links.iter().filter(|link| page.leads_away(&link.url)) {
            if let Some(at) = link.element.filter(|&at| page.elements[at].tag == Tag::A) {
                targets[at] = Some(&*link.url);
            }
        }
        let mut holds = Vec::<Holds>::with_capacity(targets.len());
        for (element, target) in page.elements.iter().zip(&targets) {
            let is_in_link =
                target.is_some() || element.parent.is_some_and(|up| holds[up].is_in_link);
            holds.push(Holds { is_in_link, ..Holds::default() });
        }
        // Children come after their parent, so going backwards finishes them first.
        for (at, element) in page.elements.iter().enumerate().rev() {
            let (own, is_heading) = (&mut holds[at], element.tag.heading_level().is_some());
            own.image |= element.tag == Tag::Img;
            own.heading |= is_heading;
            own.contact_form |= page.is_control(at, &["textarea", "email", "tel"]);
            own.first_link = targets[at].or(own.first_link);
            own.plain_headings +=
                u32::from(is_heading && !own.is_in_link && own.first_link.is_none());
            let is_preview = targets[at].is_some() && (own.image || own.heading);
            if let Some(url) = own.first_link.filter(|_| is_preview || is_heading) {
                own.previews = Previews::One(url);
            }
            let own = *own;
            element.parent.into_iter().for_each(|up| holds[up].absorb(own));
        }
        let mut holdings = Self(holds);
        holdings.mark_series(page);
        holdings
    }

    fn mark_series(&mut self, page: &Page) {
        let mut kinds = FxHashMap::<_, Vec<usize>>::default();
        for (at, (element, held)) in page.elements.iter().zip(&self.0).enumerate().skip(1) {
            let shows = (held.image || held.heading) && held.first_link.is_some();
            if shows && (11..=MAX_CARD_BYTES).contains(&element.text.len()) {
                kinds.entry((element.parent, element.kind)).or_default().push(at);
            }
        }
        for siblings in kinds.values().filter(|siblings| siblings.len() >= LEAST_SERIES) {
            let mut targets = Vec::from_iter(siblings.iter().map(|&at| self[at].first_link));
            targets.sort_unstable();
            targets.dedup();
            siblings.iter().for_each(|&at| self.0[at].is_in_series = targets.len() >= LEAST_SERIES);
        }
    }

    /// Whether each element would be a card, if it were in no other.
    pub fn cards(&self, page: &Page, heading: Option<usize>) -> Vec<bool> {
        let is_card = |(at, holds): (usize, &Holds)| {
            let length = page.elements[at].text.len();
            // Under a generic title no heading may guard the advert, and with one similar listing
            // inside, its block passes for that listing's card.
            let may_be_advert =
                heading.is_none() && holds.plain_headings >= 2 && length > MAX_BLURB_BYTES;
            // With no like siblings it must be plainly one: a picture and a heading for one other page.
            let is_plain =
                matches!(holds.previews, Previews::One(_)) && holds.image && holds.heading;
            at > 0
                && (11..=MAX_CARD_BYTES).contains(&length)
                && (holds.is_in_series || is_plain && !may_be_advert && !holds.contact_form)
                && !heading.is_some_and(|heading| page.holds(at, heading))
        };
        self.0.iter().enumerate().map(is_card).collect()
    }

    /// Whether a heading is that of another page, whose picture or heading is linked beside it.
    pub fn is_in_preview(&self, page: &Page, heading: usize) -> bool {
        let start = page.elements[heading].text.start;
        let small =
            page.lineage(heading).take_while(|&up| page.elements[up].text.len() <= MAX_CARD_BYTES);
        let mut small = small.filter(|&up| up > 0);
        small.any(|up| {
            let is_near = |at: usize| page.elements[at].text.start < start + MAX_BLURB_BYTES / 2;
            let picture = (up..page.elements[up].end).find(|&at| page.elements[at].tag == Tag::Img);
            self[up].is_in_series
                || matches!(self[up].previews, Previews::One(_))
                    && picture.is_some_and(|at| self[at].is_in_link && is_near(at))
        })
    }
}

impl Holds<'_> {
    fn absorb(&mut self, inner: Self) {
        self.image |= inner.image;
        self.heading |= inner.heading;
        self.contact_form |= inner.contact_form;
        self.plain_headings += inner.plain_headings;
        self.first_link = inner.first_link.or(self.first_link);
        self.previews = match (self.previews, inner.previews) {
            (Previews::None, only) | (only, Previews::None) => only,
            (a, b) if a == b => a,
            _ => Previews::Many,
        };
    }
}
