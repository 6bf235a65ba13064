//! Which parts of a page are its own content, which show other pages, and which are boilerplate.

mod asides;
mod cards;
mod heading;
mod names;

use std::ops::Index;

use cards::Holdings;
pub use heading::GENERIC_HEADING;
use names::Named;

use crate::{Page, Tag};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Region {
    /// About the page's subject.
    #[default]
    Main,
    /// An announcement or an advertisement.
    Banner,
    /// Beside the subject: recommendations, reviews, filters and tools.
    Aside,
    /// A preview of another page, as a listing page or a strip of similar items has.
    Card,
    /// Menus, footers and the options of a form.
    Boilerplate,
}

impl Region {
    /// Neither a card nor boilerplate.
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Card | Self::Boilerplate)
    }
}

/// Where an element stands. Each flag holds for all that is inside it too.
#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    pub region: Region,
    /// A link to another page.
    pub is_link: bool,
    pub is_hidden: bool,
    pub is_struck: bool,
    /// A button, or a choice in a form.
    pub is_control: bool,
}

pub struct Layout {
    /// The element that names the page.
    pub heading: Option<usize>,
    /// The outermost element of each card.
    pub cards: Vec<usize>,
    places: Vec<Place>,
}

impl Index<usize> for Layout {
    type Output = Place;

    fn index(&self, element: usize) -> &Place {
        &self.places[element]
    }
}

impl Layout {
    pub fn of(page: &Page) -> Self {
        let (holdings, named) = (Holdings::of(page), Named::all(page));
        let heading = heading::find(page, &holdings, &named);
        let holds_heading = |at: usize| heading.is_some_and(|heading| page.holds(at, heading));
        let share = |at: usize| page.elements[at].text.len() as f32 / page.text.len().max(1) as f32;
        let is_major =
            |at: usize| at == 0 || holds_heading(at) || heading.is_none() && share(at) > 0.5;
        let is_card = holdings.cards(page, heading);
        let is_aside = asides::mark(page, &holdings, is_major);

        let (mut places, mut cards) = (Vec::<Place>::with_capacity(named.len()), Vec::new());
        for (at, element) in page.elements.iter().enumerate() {
            let outer = element.parent.map_or_else(Place::default, |up| places[up]);
            let mut place = Place { is_link: holdings[at].is_in_link, ..outer };
            // A `header` below the heading is a section's, not the site's.
            let heads_section = element.tag == Tag::Header && heading.is_some_and(|top| top < at);
            let may_repeat = at > 0 && !holds_heading(at) && !heads_section && share(at) < 0.9;
            place.region = match outer.region {
                Region::Card | Region::Boilerplate => outer.region,
                _ if named[at].is_boilerplate && may_repeat => Region::Boilerplate,
                _ if is_card[at] => Region::Card,
                _ if is_major(at) => outer.region,
                _ if is_aside[at] => Region::Aside,
                Region::Main => named[at].region,
                region => region,
            };
            cards.extend(
                (place.region == Region::Card && outer.region != Region::Card).then_some(at),
            );
            if !is_major(at) {
                place.is_hidden |= named[at].is_hidden;
                place.is_struck |= named[at].is_struck;
                place.is_control |= is_control(page, at);
            }
            places.push(place);
        }
        Self { heading, cards, places }
    }

    /// Whether an element's text is the page's own words.
    pub fn is_own(&self, element: usize) -> bool {
        self[element].region.is_content() && !self[element].is_link
    }
}

fn is_control(page: &Page, at: usize) -> bool {
    match page.elements[at].tag {
        Tag::Button | Tag::Option | Tag::Textarea => true,
        // Many templates use the tag for plain captions.
        Tag::Label => {
            let around = &page.elements[at - 1..page.elements[at].end];
            around.iter().take(4).any(|element| element.tag == Tag::Input)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use url::Url;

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
        let own = page.runs.iter().filter(|(_, element)| layout.is_own(*element));
        let own: String = own.map(|(text, _)| &page.text[text.clone()]).collect();
        assert_eq!(own.trim(), "Loft by the river $500 Bright rooms");
        let in_card = page.element_at(page.text.find("$900").unwrap());
        assert_eq!(layout[in_card].region, Region::Card);
    }

    #[test]
    fn a_heading_may_end_a_title_that_starts_with_the_site() {
        let page = Page::parse(
            b"<title>Acme Supply. Nail gel no. 128</title><h3>Nail gel no. 128</h3>",
            None,
        );
        assert!(Layout::of(&page.unwrap()).heading.is_some());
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
