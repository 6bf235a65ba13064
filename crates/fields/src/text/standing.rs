//! Which elements speak of this entity. Stricter than [`Layout`], since whatever rotates between
//! visits must stay out of the fields.

use std::ops::Index;

use garimpo_page::text::quantities;
use garimpo_page::{Layout, Page, Region};
use rustc_hash::FxHashMap;
use url::Url;

use super::class_names::names;
use crate::words::{Words, plain, word_count};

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
pub static OTHERS_HEADING: Words = Words::new(
    "similar*, semelhante*, relacionad*, related, parecid*, recommended, recomendad*, \
     see also, you may like, most viewed, mais vistos, outras opcoes, destaques, you may also, you might also, also like, also viewed, also bought, recently viewed, \
     recently sold, recent listings, latest listings, more properties, other properties, \
     other listings, more listings, featured properties, featured listings, featured products, \
     nearby homes, nearby properties, veja tambem, confira tambem, tambem pode, pode gostar, \
     outros imoveis, mais imoveis, outros anuncios, em destaque, ultimos imoveis, \
     tambien te, otras propiedades, destacad*, similaire*, simili, ahnliche*, weitere angebote, \
     vergelijkbare, gelijkaardige, gerelateerde, podobne, похожие, схожі, おすすめ, 似た",
);
const HIDDEN_CLASSES: &[&str] = &["hidden", "hide", "is-hidden", "d-none", "invisible"];
const MAX_CARD_BYTES: usize = 1_000;
const MAX_LINE_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Standing {
    #[default]
    Own,
    Banner,
    Boilerplate,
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

        // Templates repeat their classes, so each is read once.
        let mut by_class = FxHashMap::default();
        let mut ids = page.marks.ids.iter().peekable();
        let mut states: Vec<State> = Vec::with_capacity(page.elements.len());
        for (at, element) in page.elements.iter().enumerate() {
            let mut state = element.parent.map_or_else(State::default, |up| states[up]);
            state.is_link = layout.in_link[at];
            let id = ids.next_if(|(holder, _)| *holder == at);
            if at > 0 && state.standing != Standing::Foreign && !is_major(at) {
                let (named, is_hidden) = *by_class.entry(&*element.class).or_insert_with(|| {
                    (by_name(&element.class), is_hidden_by_class(&element.class))
                });
                state.is_hidden |= page.marks.hidden.binary_search(&at).is_ok() || is_hidden;
                state.is_struck |= page.marks.struck.binary_search(&at).is_ok();
                state.is_control |= matches!(&*element.tag, "button" | "option" | "textarea")
                    || &*element.tag == "label" && is_choice(page, at);
                if is_foreign[at] {
                    state.standing = Standing::Foreign;
                } else if state.standing == Standing::Own {
                    state.standing = (by_region(page, layout, heading, at).or(named))
                        .or_else(|| by_name(&id?.1))
                        .unwrap_or_default();
                }
            }
            states.push(state);
        }
        Self(states)
    }
}

fn by_region(page: &Page, layout: &Layout, heading: Option<usize>, at: usize) -> Option<Standing> {
    let element = &page.elements[at];
    let starts_region = element.parent.is_some_and(|up| layout.regions[up] == Region::Main);
    // A `header` below the heading is a section's, not the site's.
    let heads_section = &*element.tag == "header" && heading.is_some_and(|heading| heading < at);
    match layout.regions[at] {
        Region::Card if starts_region && !has_contact_form(page, at) => Some(Standing::Foreign),
        Region::Frame if starts_region && !heads_section => Some(Standing::Boilerplate),
        _ => (&*element.tag == "select").then_some(Standing::Boilerplate),
    }
}

/// A box with the price, the agency's logo and a form looks like a card, but no card has a form.
fn has_contact_form(page: &Page, at: usize) -> bool {
    let inside = &page.controls[page.controls.partition_point(|control| control.element < at)..];
    let mut inside = inside.iter().take_while(|control| control.element < page.elements[at].end);
    inside.any(|control| matches!(&*control.kind, "textarea" | "email" | "tel"))
}

fn by_name(class_or_id: &str) -> Option<Standing> {
    let names = names(class_or_id);
    let foreign = FOREIGN.are_in(&names).then_some(Standing::Foreign);
    foreign.or_else(|| BANNER.are_in(&names).then_some(Standing::Banner))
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
                    || level.is_some_and(|level| level <= rank)
                        && page.elements[*next].parent == element.parent
            };
            end = (element.end..end).find(ends).unwrap_or(end);
        }
        marks[at..end].fill(true);
    }
}

/// Marks the short block with a price or an area around a link to a page like this one. The
/// layout misses such cards when they have no picture, or are fewer than three.
fn mark_teasers(page: &Page, is_major: impl Fn(usize) -> bool, marks: &mut [bool]) {
    let Some(own) = page.url.as_ref().or(page.declared.canonical.as_ref()) else { return };
    let links: Vec<_> = page.links.iter().filter(|link| is_sibling(own, &link.url)).collect();
    let length = |at: usize| page.elements[at].text.len();
    for (nth, link) in links.iter().enumerate() {
        let Some(at) = link.element else { continue };
        let Some(block) = page.ancestors(at).find(|&up| length(up) > length(at)) else { continue };
        if marks[block] || length(block) > MAX_CARD_BYTES || is_major(block) {
            continue;
        }
        let inside = block..page.elements[block].end;
        // A product's colours are pictures that lead to several such pages.
        let mut around = links[nth.saturating_sub(2)..].iter().take(5);
        let is_card =
            around.all(|other| {
                other.url == link.url || other.element.is_none_or(|at| !inside.contains(&at))
            }) && page.elements[inside].iter().take(200).any(|element| &*element.tag == "img");
        let is_line = length(block) <= MAX_LINE_BYTES && word_count(&link.anchor) >= 2;
        marks[block] = (is_card || is_line) && quantities(page.text_of(block)).next().is_some();
    }
}

/// Whether two different URLs look like pages of one kind.
fn is_sibling(own: &Url, other: &Url) -> bool {
    fn path(url: &Url) -> &str {
        url.path().trim_end_matches("index.html").trim_matches('/')
    }
    if own.host_str() != other.host_str() {
        return false;
    }
    let (ours, theirs) = (path(own), path(other));
    if ours == theirs {
        let keys =
            |url: &Url| url.query_pairs().map(|(key, _)| key.into_owned()).collect::<Vec<_>>();
        return own.query() != other.query() && keys(own) == keys(other);
    }
    let has_number = |path: &str| path.contains(|c: char| c.is_ascii_digit());
    ours.matches('/').count() == theirs.matches('/').count()
        && match (ours.split_once('/'), theirs.split_once('/')) {
            (Some((our_folder, _)), Some((their_folder, _))) => our_folder == their_folder,
            _ => has_number(ours) && has_number(theirs),
        }
}
