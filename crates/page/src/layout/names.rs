//! What an element's tag, class, id and style say of it.

use garimpo_base::Memo;

use super::Region;
use crate::text::{Words, class_words};
use crate::{Page, Tag};

/// What web authors call the parts that every page of a site repeats.
const BOILERPLATE: [&str; 9] =
    ["footer", "nav", "navbar", "navigation", "menu", "megamenu", "cookie", "cookies", "offcanvas"];
static ASIDE: Words = Words::new(
    "related, similar*, semelhante*, relacionado*, recommend*, recomendado*, upsell*, up sell*, \
     crosssell*, cross sell*, recently, nearby, suggest*, minicart, mini cart, cart drawer, \
     filter, filters, filtro*, search form, searchform, search box, search bar, advanced search, \
     calculator, calculadora, simulador, newsletter, reviews, comments, testimonial*",
);
static BANNER: Words = Words::new(
    "banner*, announcement*, advertisement, adverts, ads, sponsor*, publicidade, promo bar, \
     topbar, top bar, marquee, ticker, popup, modal",
);
const HIDDEN: [&str; 5] = ["hidden", "hide", "is-hidden", "d-none", "invisible"];

thread_local! {
    static BY_NAME: Memo<Named> = Memo::default();
}

#[derive(Clone, Copy, Default)]
pub struct Named {
    pub is_boilerplate: bool,
    /// `Main`, `Banner` or `Aside`.
    pub region: Region,
    pub is_hidden: bool,
    pub is_struck: bool,
}

impl Named {
    /// For each element.
    pub fn all(page: &Page) -> Vec<Self> {
        BY_NAME.with(|memo| {
            let by_name = |name| memo.get(name, || Self::by_name(name));
            let of = |(at, element): (usize, &crate::Element)| {
                let mut named = Some(page.class(at))
                    .filter(|class| !class.is_empty())
                    .map(by_name)
                    .unwrap_or_default();
                named.is_boilerplate |= matches!(
                    element.tag,
                    Tag::Nav | Tag::Footer | Tag::Header | Tag::Select | Tag::Dialog
                );
                named.is_struck |= matches!(element.tag, Tag::S | Tag::Del | Tag::Strike);
                for (name, value) in page.attributes(element) {
                    match name {
                        "hidden" => named.is_hidden = true,
                        "id" if named.region == Region::Main => {
                            named.region = by_name(value).region
                        }
                        "style" => {
                            named.is_hidden |=
                                value.contains("display:none") || value.contains("display: none");
                            named.is_struck |= value.contains("line-through");
                        }
                        _ => {}
                    }
                }
                named
            };
            page.elements.iter().enumerate().map(of).collect()
        })
    }

    fn by_name(name: &str) -> Self {
        let words = class_words(name);
        let regions = [(&ASIDE, Region::Aside), (&BANNER, Region::Banner)];
        let is_repeated =
            |word: &str| BOILERPLATE.iter().any(|name| word.eq_ignore_ascii_case(name));
        // `hidden md:block` and `d-none d-md-block` show on a wide screen.
        let is_shown =
            || ["block", "flex", "inline", "grid"].iter().any(|shown| name.contains(shown));
        Self {
            is_boilerplate: name.split(|sign: char| !sign.is_ascii_alphabetic()).any(is_repeated),
            region: regions
                .iter()
                .find(|(cues, _)| cues.are_in(&words))
                .map_or(Region::Main, |found| found.1),
            is_hidden: name.split_ascii_whitespace().any(|class| HIDDEN.contains(&class))
                && !is_shown(),
            is_struck: name.contains("line-through"),
        }
    }
}
