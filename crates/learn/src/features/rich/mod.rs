//! Features that carry over to new sites: a page's shape, its own words, and its markup.

mod address;
mod declared;
mod measures;
mod shape;

use std::rc::Rc;

use garimpo_base::Memo;
use garimpo_page::text::{fold, is_number, prices, tokens};
use garimpo_page::{Layout, Page};
use rustc_hash::FxHashSet;
use url::Url;

use super::observation::Tally;
use super::url_text::url_text;
use super::{FeatureSettings, Observation};
use declared::Types;
use measures::Measures;

/// Cutting words is a stemmer that needs no language.
const STEM_LETTERS: usize = 6;
const MOST_TAGS: usize = 10;
const TRAIL_BYTES: usize = 400;

thread_local! {
    static STEMS: Memo<Rc<str>> = Memo::default();
}

pub fn page(page: &Page, layout: &Layout, settings: &FeatureSettings) -> Observation {
    let types = Types::of(page);
    let mut tally = Tally::for_page();
    if let Some(url) = page.url.as_ref().filter(|_| settings.url) {
        add_stems(&mut tally, "head", &address::text(url));
    }
    if settings.title {
        add_stems(&mut tally, "head", &page.title);
        add_stems(&mut tally, "head", layout.heading.map_or("", |heading| page.text_of(heading)));
        add_tags(&mut tally, page);
        let summaries = page.meta("description").chain(page.meta("og:description"));
        summaries.for_each(|summary| add_stems(&mut tally, "about", summary));
    }
    if settings.body {
        for run in page.worded_runs().filter(|run| layout[run.element].region.is_content()) {
            run.words.iter().for_each(|word| add_stem(&mut tally, "body", page.spelling(word)));
        }
    }
    add_markup(&mut tally, page, layout, &types);
    add_wrappers(&mut tally, page, layout);
    tally.finish(page_measures(page, layout, &types, settings).values())
}

pub fn link(url: &Url, anchor: &str, settings: &FeatureSettings) -> Observation {
    let url = settings.url.then_some(url);
    let anchor = if settings.title { anchor } else { "" };
    let mut tally = Tally::default();
    add_stems(&mut tally, "url", &url.map(address::text).unwrap_or_default());
    add_stems(&mut tally, "anchor", anchor);
    tally.finish(link_measures(url, anchor).values())
}

pub fn page_number_names() -> Vec<&'static str> {
    let page = Page::default();
    page_measures(&page, &Layout::of(&page), &Types::of(&page), &FeatureSettings::default()).names()
}

pub fn link_number_names() -> Vec<&'static str> {
    link_measures(None, "").names()
}

fn page_measures(
    page: &Page,
    layout: &Layout,
    types: &Types,
    settings: &FeatureSettings,
) -> Measures {
    let mut measures = Measures::default();
    shape::measure(&mut measures, page, layout);
    types.measure(&mut measures, page);
    let heading = layout.heading.map_or("", |heading| page.text_of(heading));
    measures.only_if(settings.title && !page.title.is_empty(), |measures| {
        measure_phrase(measures, ["title_words", "title_numbers"], &page.title);
        measure_overlap(measures, "heading_in_title", heading, &page.title);
    });
    measure_phrase(&mut measures, ["heading_words", "heading_numbers"], heading);
    let url = page.url.as_ref().filter(|_| settings.url);
    address::measure(&mut measures, url);
    measures.only_if(url.is_some(), |measures| {
        measure_overlap(
            measures,
            "heading_in_url",
            heading,
            &url.map(url_text).unwrap_or_default(),
        );
    });
    measures
}

fn link_measures(url: Option<&Url>, anchor: &str) -> Measures {
    let mut measures = Measures::default();
    address::measure(&mut measures, url);
    measures.only_if(!anchor.is_empty(), |measures| {
        measures.count(
            "anchor_numbers",
            tokens(anchor).filter(|token| is_number(token)).count().min(4),
        );
        measures.flag("anchor_price", prices(anchor).next().is_some());
        measure_overlap(
            measures,
            "url_in_anchor",
            &url.map(address::text).unwrap_or_default(),
            anchor,
        );
    });
    measures
}

fn measure_phrase(measures: &mut Measures, [words, numbers]: [&'static str; 2], phrase: &str) {
    measures.count(words, tokens(phrase).count());
    measures.count(numbers, tokens(phrase).filter(|token| is_number(token)).count());
}

/// The share of `phrase`'s words that `other` has too.
fn measure_overlap(measures: &mut Measures, name: &'static str, phrase: &str, other: &str) {
    let (phrase, other) = (fold(phrase), fold(other));
    let other: FxHashSet<_> = tokens(&other).collect();
    let shared = tokens(&phrase).filter(|word| other.contains(word)).count();
    measures.share(name, shared, tokens(&phrase).count());
}

fn add_stems(tally: &mut Tally, origin: &str, text: &str) {
    tokens(text).for_each(|token| add_stem(tally, origin, token));
}

#[inline]
fn add_stem(tally: &mut Tally, origin: &str, token: &str) {
    if is_number(token) {
        tally.add_digits(origin, token);
    } else if token.is_ascii() {
        tally.add(origin, &token[..token.len().min(STEM_LETTERS)]);
    } else {
        STEMS.with(|memo| {
            let stem = memo
                .get(token, || String::from_iter(fold(token).chars().take(STEM_LETTERS)).into());
            tally.add(origin, &stem);
        });
    }
}

/// Where the site files the page: its breadcrumbs, keywords, section and tags.
fn add_tags(tally: &mut Tally, page: &Page) {
    let named = ["keywords", "news_keywords", "article:section", "article:tag"];
    let is_tag = |at: &usize| {
        let rel = page.attribute(&page.elements[*at], "rel");
        rel.is_some_and(|rel| rel.split(' ').any(|kind| ["tag", "category"].contains(&kind)))
    };
    let linked = page.links.iter().filter_map(|link| link.element).filter(is_tag).take(MOST_TAGS);
    let is_trail = |at: &usize| {
        let (element, says) = (&page.elements[*at], |name: &str| name.contains("readcrumb"));
        (1..=TRAIL_BYTES).contains(&element.text.len())
            && (says(page.class(*at)) || page.attribute(element, "id").is_some_and(says))
    };
    let shown = linked.chain((0..page.elements.len()).find(is_trail)).map(|at| page.text_of(at));
    let declared = named.into_iter().flat_map(|name| page.meta(name));
    shown.chain(declared).for_each(|text| add_stems(tally, "tags", text));
}

/// The words of the main region's class names, and the types that the page declares.
fn add_markup(tally: &mut Tally, page: &Page, layout: &Layout, types: &Types) {
    let mut seen = FxHashSet::default();
    let content = (0..page.elements.len()).filter(|&at| layout[at].region.is_content());
    for class in
        content.map(|at| page.class(at)).filter(|class| !class.is_empty() && seen.insert(*class))
    {
        class_words(class).for_each(|word| tally.add("markup", word));
    }
    for name in types.all().chain(page.declared.og_type.as_deref()) {
        tally.add("markup", &format!("@{}", name.split_whitespace().collect::<String>()));
    }
}

/// The class names from the heading up to the body, where a template says what kind of page it is.
fn add_wrappers(tally: &mut Tally, page: &Page, layout: &Layout) {
    let innermost = layout.heading.or((!page.elements.is_empty()).then_some(0));
    for at in std::iter::successors(innermost, |&at| page.elements[at].parent) {
        class_words(page.class(at)).for_each(|word| tally.add("wrapper", word));
    }
}

/// `productCard__price-2` gives `product`, `Card`, `price`.
fn class_words(class: &str) -> impl Iterator<Item = &str> {
    let is_one_word = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_lowercase()
            || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    };
    let words = class.as_bytes().chunk_by(is_one_word).filter(|word| word.len() > 2);
    words.filter_map(|word| str::from_utf8(word).ok())
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;
    use crate::features::observe_page;

    fn measured(html: &str) -> impl Fn(&str) -> f32 + use<> {
        let seen =
            observe_page(&Page::parse(html.as_bytes(), None).unwrap(), &FeatureSettings::default());
        move |name| seen.numbers()[page_number_names().iter().position(|n| *n == name).unwrap()]
    }

    #[test]
    fn the_prices_of_similar_listings_are_not_the_adverts_own() {
        let card = |n| format!("<li><a href=/{n}><img></a><p>Similar flat, ${n}00</li>");
        let measure = measured(&format!(
            r#"<script type=application/ld+json>{{"@graph": [{{"@type": "Apartment"}}]}}</script>
            <nav>From $1</nav><div><h1>Loft</h1> $500, 40 m²<p><img><img></div><ul>{}</ul>"#,
            [1, 2, 3].map(card).concat()
        ));
        for (name, value) in [
            ("own_prices", 1.0),
            ("other_prices", 3.0),
            ("like_prices", 3.0),
            ("price_steps", 0.0),
            ("own_areas", 1.0),
            ("cards", 3.0),
            ("gallery", 2.0),
            ("declares_one_thing", 1.0),
        ] {
            assert_eq!(measure(name), value, "{name}");
        }
        // Left to the training side's median, since a missing URL or title tells how a page was saved.
        assert!(measure("url_depth").is_nan() && measure("title_words").is_nan());
    }

    #[test]
    fn any_tag_soup_gives_every_measurement() {
        let pieces = [
            "<h1>",
            "</h1>",
            "<a href=/x>",
            "<a href=y.jpg>",
            "</a>",
            "<img>",
            "<li class=é>",
            "<nav>",
            "<table>",
            "<select>",
            "<button name=buy>",
            "<frameset>",
            "<svg>",
            "<template>",
            "R$ 5",
            "70m²",
            "é",
            " ",
            "<div class='aB1 c'>",
            "</div>",
        ];
        let mut rng = garimpo_base::seed::rng(1, "soup");
        let count = page_number_names().len();
        for _ in 0..1_000 {
            let html: String = (0..25).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let seen = observe_page(
                &Page::parse(html.as_bytes(), None).unwrap(),
                &FeatureSettings::default(),
            );
            assert_eq!(seen.numbers().len(), count, "{html}");
            assert!(seen.numbers().iter().all(|n| n.is_nan() || (0.0..1e6).contains(n)), "{html}");
        }
    }
}
