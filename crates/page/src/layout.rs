//! Which parts of a page are its own content, which are cards that show other pages, and which
//! are boilerplate.

use std::ops::Range;

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{Element, Page};
use crate::text::{fold, tokens};

/// A block with more text is content, not a card.
const MAX_CARD_BYTES: usize = 1_000;
/// A block with more text, under several headings, has sections.
const MAX_BLURB_BYTES: usize = 300;
const MAX_HEADING_BYTES: usize = 300;
/// What web authors call the parts that every page of a site repeats.
const BOILERPLATE_WORDS: [&str; 9] =
    ["footer", "nav", "navbar", "navigation", "menu", "megamenu", "cookie", "cookies", "offcanvas"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Main,
    /// A preview of another page, as a listing page or a strip of similar items has.
    Card,
    /// Menus, footers and the options of a form.
    Frame,
}

pub struct Layout {
    /// The heading that names the page.
    pub heading: Option<usize>,
    /// The region of each element.
    pub regions: Vec<Region>,
    /// The outermost element of each card.
    pub cards: Vec<usize>,
    /// Every run of text in order, with the element that directly holds it.
    pub runs: Vec<(Range<usize>, usize)>,
    /// Whether each element is, or is inside, a link to another page.
    pub in_link: Vec<bool>,
}

/// What an element holds, itself included.
#[derive(Clone, Copy, Default)]
struct Holds<'a> {
    image: bool,
    heading: bool,
    /// Headings with no link in or around them.
    plain_headings: u32,
    first_link: Option<&'a Url>,
    previews: Previews<'a>,
}

/// The pages that links with a picture or a heading lead to.
#[derive(Clone, Copy, Default, PartialEq)]
enum Previews<'a> {
    #[default]
    None,
    One(&'a Url),
    Many,
}

impl Layout {
    pub fn of(page: &Page) -> Self {
        Self::around(page, None)
    }

    /// With this element as the heading, if one is given.
    pub fn around(page: &Page, heading: Option<usize>) -> Self {
        let mut targets = vec![None; page.elements.len()];
        for link in page.links.iter().filter(|link| page.leads_away(&link.url)) {
            if let Some(element) =
                link.element.filter(|&at| page.elements[at].tag == local_name!("a"))
            {
                targets[element] = Some(&link.url);
            }
        }
        let mut in_link = Vec::with_capacity(targets.len());
        for (element, target) in page.elements.iter().zip(&targets) {
            in_link.push(target.is_some() || element.parent.is_some_and(|up| in_link[up]));
        }
        let holds = holdings(page, &targets, &in_link);
        let heading = heading.or_else(|| main_heading(page, &holds, &in_link));
        let holds_heading =
            |at: usize| heading.is_some_and(|h| (at..page.elements[at].end).contains(&h));
        let may_be_card = |at: usize| {
            at > 0 && !holds_heading(at) && page.elements[at].text.len() <= MAX_CARD_BYTES
        };
        // Under a generic title no heading is known to guard the advert, and with one similar
        // listing inside, its block passes for that listing's card.
        let may_be_advert = |at: usize| {
            heading.is_none()
                && holds[at].plain_headings >= 2
                && page.elements[at].text.len() > MAX_BLURB_BYTES
        };
        let in_series = series(page, &holds, may_be_card);

        let (mut regions, mut cards) = (Vec::with_capacity(holds.len()), Vec::new());
        for (at, element) in page.elements.iter().enumerate() {
            let inherited = element.parent.map_or(Region::Main, |up| regions[up]);
            let is_minor =
                at > 0 && !holds_heading(at) && element.text.len() * 10 < page.text.len() * 9;
            regions.push(if inherited != Region::Main {
                inherited
            } else if is_minor && is_boilerplate(element) {
                Region::Frame
            } else if in_series[at]
                || may_be_card(at) && !may_be_advert(at) && is_lone_card(element, &holds[at])
            {
                cards.push(at);
                Region::Card
            } else {
                Region::Main
            });
        }
        Self { heading, regions, cards, runs: runs(page), in_link }
    }

    /// The element that directly holds this byte of the page's text.
    pub fn element_at(&self, offset: usize) -> usize {
        let run = self.runs.partition_point(|(text, _)| text.end <= offset);
        self.runs.get(run).map_or(0, |run| run.1)
    }

    /// Whether an element's text is the page's own words.
    pub fn is_own(&self, element: usize) -> bool {
        self.regions[element] == Region::Main && !self.in_link[element]
    }
}

impl Page {
    /// Whether a link goes to another page, not to this one or to a picture.
    fn leads_away(&self, url: &Url) -> bool {
        Some(url) != self.url.as_ref()
            && Some(url) != self.declared.canonical.as_ref()
            && !is_picture(url)
    }
}

pub fn is_picture(url: &Url) -> bool {
    let extension = url.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["jpg", "jpeg", "png", "webp", "gif", "avif"].iter().any(|e| extension.eq_ignore_ascii_case(e))
}

impl Element {
    /// 1 for `h1`, up to 6.
    pub fn heading_level(&self) -> Option<u8> {
        match *self.tag.as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
            _ => None,
        }
    }

    /// The same for elements that one line of a template made.
    pub fn kind(&self) -> (&str, &str) {
        let first_class = self.class.split_ascii_whitespace().next().unwrap_or("");
        (&self.tag, first_class.trim_end_matches(|c: char| c.is_ascii_digit()))
    }
}

fn holdings<'a>(page: &Page, targets: &[Option<&'a Url>], in_link: &[bool]) -> Vec<Holds<'a>> {
    let mut holds = vec![Holds::default(); targets.len()];
    // Children come after their parent, so going backwards finishes them first.
    for (at, element) in page.elements.iter().enumerate().rev() {
        let own = &mut holds[at];
        own.image |= element.tag == local_name!("img");
        own.heading |= element.heading_level().is_some();
        own.first_link = targets[at].or(own.first_link);
        own.plain_headings += u32::from(
            element.heading_level().is_some() && !in_link[at] && own.first_link.is_none(),
        );
        let is_preview = targets[at].is_some() && (own.image || own.heading);
        if let Some(url) =
            own.first_link.filter(|_| is_preview || element.heading_level().is_some())
        {
            own.previews = Previews::One(url);
        }
        let own = *own;
        if let Some(parent) = element.parent.map(|up| &mut holds[up]) {
            parent.image |= own.image;
            parent.heading |= own.heading;
            parent.plain_headings += own.plain_headings;
            parent.first_link = own.first_link.or(parent.first_link);
            parent.previews = match (parent.previews, own.previews) {
                (Previews::None, only) | (only, Previews::None) => only,
                (a, b) if a == b => a,
                _ => Previews::Many,
            };
        }
    }
    holds
}

/// The heading that shares most with the title, since a logo or a slogan is often the first `h1`.
fn main_heading(page: &Page, holds: &[Holds], in_link: &[bool]) -> Option<usize> {
    let title = fold(&page.title);
    let title: FxHashSet<_> = tokens(&title).collect();
    let merit = |at: usize| {
        let level = page.elements[at].heading_level().filter(|level| *level <= 4)?;
        let text = page.text_of(at);
        if text.is_empty() || text.len() > MAX_HEADING_BYTES {
            return None;
        }
        let text = fold(text);
        let words = tokens(&text).count() as f32;
        let shared = tokens(&text).filter(|word| title.contains(word)).count() as f32;
        let likeness = shared / words.max(1.0) * shared.min(4.0) / 4.0;
        let is_link = in_link[at] || holds[at].first_link.is_some();
        let merit =
            likeness + if level == 1 { 0.6 } else { 0.0 } - if is_link { 0.55 } else { 0.0 };
        (merit >= 0.5).then_some((at, merit))
    };
    let candidates = (0..page.elements.len()).rev().filter_map(merit);
    candidates.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}

/// Marks like siblings that each show a picture or a heading, and lead to three or more pages.
fn series(page: &Page, holds: &[Holds], may_be_card: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut kinds = FxHashMap::<_, Vec<usize>>::default();
    for (at, element) in page.elements.iter().enumerate() {
        let held = &holds[at];
        let shows = (held.image || held.heading) && element.text.len() > 10;
        if shows && held.first_link.is_some() && may_be_card(at) {
            kinds.entry((element.parent, element.kind())).or_default().push(at);
        }
    }
    let mut marks = vec![false; holds.len()];
    for siblings in kinds.values().filter(|siblings| siblings.len() >= 3) {
        let targets: FxHashSet<_> = siblings.iter().map(|&at| holds[at].first_link).collect();
        if targets.len() >= 3 {
            siblings.iter().for_each(|&at| marks[at] = true);
        }
    }
    marks
}

/// A card with no like siblings must be plainly one: a picture and a heading for one other page.
fn is_lone_card(element: &Element, holds: &Holds) -> bool {
    matches!(holds.previews, Previews::One(_))
        && holds.image
        && holds.heading
        && element.text.len() > 10
}

fn is_boilerplate(element: &Element) -> bool {
    let is_named =
        |word: &str| BOILERPLATE_WORDS.iter().any(|name| word.eq_ignore_ascii_case(name));
    matches!(&*element.tag, "nav" | "footer" | "header" | "select" | "dialog")
        || element.class.split(|c: char| !c.is_ascii_alphabetic()).any(is_named)
}

fn runs(page: &Page) -> Vec<(Range<usize>, usize)> {
    let mut runs = Vec::new();
    for (at, element) in page.elements.iter().enumerate().filter(|(_, e)| !e.text.is_empty()) {
        let mut start = element.text.start;
        let inner = page.children(at).map(|child| page.elements[child].text.clone());
        for next in inner.chain(std::iter::once(element.text.end..element.text.end)) {
            if start < next.start {
                runs.push((start..next.start, at));
            }
            start = next.end;
        }
    }
    runs.sort_unstable_by_key(|(text, _)| text.start);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advert_is_told_from_its_boilerplate_and_its_strip_of_similar_ones() {
        let card = |n| format!("<li><a href=/{n}><img></a><p>Similar flat {n}, $900</li>");
        let html = format!(
            "<title>Loft by the river | Acme</title><h1><a href=/>Acme</a></h1><nav>Buy Rent</nav>\
             <div><h2>Loft by the river</h2>$500 <a href=/big.jpg><img></a><b>Bright</b> rooms</div>\
             <ul>{}{}{}</ul><p class='site-footer'>Call us",
            card(1),
            card(2),
            card(3)
        );
        let page = Page::parse(html.as_bytes(), None).unwrap();
        let layout = Layout::of(&page);
        assert_eq!(page.text_of(layout.heading.unwrap()), "Loft by the river");
        assert_eq!(layout.cards.len(), 3);
        let own = layout.runs.iter().filter(|(_, element)| layout.is_own(*element));
        let own: String = own.map(|(text, _)| &page.text[text.clone()]).collect();
        assert_eq!(own.trim(), "Loft by the river $500 Bright rooms");
        let in_card = layout.element_at(page.text.find("$900").unwrap());
        assert_eq!(layout.regions[in_card], Region::Card);
    }

    #[test]
    fn an_advert_with_one_similar_listing_is_no_card() {
        let about = "A bright flat by the river, with a wide balcony. ".repeat(8);
        let html = format!(
            "<title>Agency</title><div><h2>Flat in Lapa</h2><h3>About</h3><p>{about}\
             <div><a href=/detail?id=2><img><h4>House in Sé, $90,000</h4></a></div></div>"
        );
        let page =
            Page::parse(html.as_bytes(), Url::parse("http://a.test/detail?id=1").ok().as_ref());
        let page = page.unwrap();
        let cards: Vec<_> = Layout::of(&page).cards.iter().map(|&at| page.text_of(at)).collect();
        assert_eq!(cards, ["House in Sé, $90,000"]);
    }
}
