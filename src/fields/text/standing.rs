//! Which elements speak of this entity. Stricter than [`Layout`], since whatever rotates between
//! visits must stay out of the fields.

use std::ops::Index;

use url::Url;

use super::content::names_of;
use crate::fields::words::{Words, plain, word_count};
use crate::page::{Layout, Page, Region};

/// Classes and ids of what shows other entities, or is a tool.
static FOREIGN: Words = Words::new(
    "related, similar*, semelhante*, relacionado*, recommend*, recomendado*, upsell*, up sell*, \
     crosssell*, cross sell*, recently, nearby, suggest*, minicart, mini cart, cart drawer, \
     filter, filters, filtro*, search form, searchform, search box, search bar, advanced search, \
     calculator, calculadora, simulador, newsletter, reviews, comments, testimonial*",
);
static BANNER: Words = Words::new(
    "banner*, announcement*, advertisement, adverts, ads, sponsor*, publicidade, promo bar, \
     topbar, top bar, marquee, ticker, popup, modal",
);
static OTHERS_HEADING: Words = Words::new(
    "similar*, semelhante*, relacionad*, related, parecid*, recommended, recomendad*, \
     you may also, you might also, also like, also viewed, also bought, recently viewed, \
     recently sold, recent listings, latest listings, more properties, other properties, \
     other listings, more listings, featured properties, featured listings, featured products, \
     nearby homes, nearby properties, veja tambem, confira tambem, tambem pode, pode gostar, \
     outros imoveis, mais imoveis, outros anuncios, em destaque, ultimos imoveis, \
     tambien te, otras propiedades, destacad*, similaire*, simili, ahnliche*, weitere angebote, \
     vergelijkbare, gelijkaardige, gerelateerde, podobne, похожие, схожі, おすすめ, 似た",
);
const HIDDEN_CLASSES: &[&str] = &["hidden", "hide", "is-hidden", "d-none", "invisible"];
const MAX_TEASER_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Standing {
    #[default]
    Own,
    Banner,
    Frame,
    Foreign,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct State {
    pub standing: Standing,
    pub is_hidden: bool,
    pub is_control: bool,
    pub is_struck: bool,
    /// Inside a link to another page.
    pub is_link: bool,
}

pub struct Standings(Vec<State>);

impl Index<usize> for Standings {
    type Output = State;

    fn index(&self, element: usize) -> &State {
        &self.0[element]
    }
}

impl Standings {
    pub fn of(page: &Page, layout: &Layout, heading: Option<usize>) -> Self {
        let is_major = |at: usize| {
            let element = &page.elements[at];
            match heading {
                Some(heading) => (at..element.end).contains(&heading),
                None => element.text.len() * 2 > page.text.len(),
            }
        };
        let mut is_foreign = vec![false; page.elements.len()];
        mark_boxes_of_others(page, layout, is_major, &mut is_foreign);
        mark_teasers(page, is_major, &mut is_foreign);

        let mut states: Vec<State> = Vec::with_capacity(page.elements.len());
        for (at, element) in page.elements.iter().enumerate() {
            let mut state = element.parent.map_or_else(State::default, |up| states[up]);
            state.is_link = layout.in_link[at];
            if at > 0 && !is_major(at) {
                state.is_hidden |= page.marks.hidden.binary_search(&at).is_ok()
                    || is_hidden_by_class(&element.class);
                state.is_struck |= page.marks.struck.binary_search(&at).is_ok();
                state.is_control |= matches!(&*element.tag, "button" | "option" | "textarea")
                    || &*element.tag == "label" && is_choice(page, at);
                if is_foreign[at] {
                    state.standing = Standing::Foreign;
                } else if state.standing == Standing::Own {
                    state.standing = standing(page, layout, heading, at);
                }
            }
            states.push(state);
        }
        Self(states)
    }
}

fn standing(page: &Page, layout: &Layout, heading: Option<usize>, at: usize) -> Standing {
    let element = &page.elements[at];
    let starts_region = element.parent.is_some_and(|up| layout.regions[up] == Region::Main);
    // A `header` below the heading is a section's, not the site's.
    let heads_section = &*element.tag == "header" && heading.is_some_and(|heading| heading < at);
    match layout.regions[at] {
        Region::Card => return Standing::Foreign,
        Region::Frame if starts_region && !heads_section => return Standing::Frame,
        _ if &*element.tag == "select" => return Standing::Frame,
        _ => {}
    }
    let names = names_of(page, at);
    if FOREIGN.are_in(&names) {
        Standing::Foreign
    } else if BANNER.are_in(&names) {
        Standing::Banner
    } else {
        Standing::Own
    }
}

/// `hidden md:block` and `d-none d-md-block` show on a wide screen.
fn is_hidden_by_class(class: &str) -> bool {
    class.split_ascii_whitespace().any(|name| HIDDEN_CLASSES.contains(&name))
        && !["block", "flex", "inline", "grid"].iter().any(|shown| class.contains(shown))
}

/// Whether a `label` holds or follows an `input`; many templates use the tag for plain captions.
fn is_choice(page: &Page, label: usize) -> bool {
    let around = &page.elements[label - 1..page.elements[label].end];
    around.iter().take(4).any(|element| &*element.tag == "input")
}

/// Marks what follows a heading such as "Similar listings", to the end of its box.
fn mark_boxes_of_others(
    page: &Page,
    layout: &Layout,
    is_major: impl Fn(usize) -> bool,
    marks: &mut [bool],
) {
    for (at, element) in page.elements.iter().enumerate() {
        let is_caption = element.heading_level().is_some()
            || matches!(&*element.tag, "strong" | "b" | "legend")
            || element.class.contains("title");
        if !is_caption || marks[at] || element.text.len() > 90 || is_major(at) || layout.in_link[at]
        {
            continue;
        }
        let text = plain(page.text_of(at));
        if word_count(&text) > 8 || !OTHERS_HEADING.are_in(&text) {
            continue;
        }
        let has_more = |up: &usize| page.elements[*up].text.end > element.text.end + 30;
        let Some(holder) = page.ancestors(at).find(has_more) else { continue };
        let mut end = page.elements[holder].end;
        if is_major(holder) {
            // With no box of their own, the others run to the next heading of that rank.
            let rank = element.heading_level().unwrap_or(6);
            let ends = |next: &usize| {
                let level = page.elements[*next].heading_level();
                is_major(*next)
                    || level.is_some_and(|level| level <= rank) && page.elements[*next].parent == element.parent
            };
            end = (element.end..end).find(ends).unwrap_or(end);
        }
        marks[at..end].fill(true);
    }
}

/// Marks the short block around a link to a page like this one: a card without a picture.
fn mark_teasers(page: &Page, is_major: impl Fn(usize) -> bool, marks: &mut [bool]) {
    let Some(own) = page.url.as_ref().or(page.declared.canonical.as_ref()) else { return };
    for link in page.links.iter().filter(|link| is_sibling(own, &link.url)) {
        let Some(at) = link.element.filter(|_| word_count(&link.anchor) >= 2) else { continue };
        let length = |at: usize| page.elements[at].text.len();
        let block = page.ancestors(at).find(|&up| length(up) > length(at));
        if let Some(block) = block.filter(|&up| length(up) <= MAX_TEASER_BYTES && !is_major(up)) {
            marks[block] = true;
        }
    }
}

/// Whether two different URLs look like pages of one kind.
fn is_sibling(own: &Url, other: &Url) -> bool {
    let folders = |url: &Url| {
        let path = url.path().trim_end_matches("index.html").trim_matches('/');
        path.split('/').map(str::to_owned).collect::<Vec<_>>()
    };
    if own.host_str() != other.host_str() {
        return false;
    }
    let (ours, theirs) = (folders(own), folders(other));
    if ours == theirs {
        let keys = |url: &Url| url.query_pairs().map(|(key, _)| key.into_owned()).collect::<Vec<_>>();
        return own.query() != other.query() && keys(own) == keys(other);
    }
    let has_number = |path: &[String]| path.concat().contains(|c: char| c.is_ascii_digit());
    ours.len() == theirs.len()
        && if ours.len() > 1 { ours[0] == theirs[0] } else { has_number(&ours) && has_number(&theirs) }
}
