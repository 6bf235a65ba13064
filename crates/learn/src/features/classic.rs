//! The features of Andaluz (2016).

use garimpo_page::text::{is_number, tokens};
use garimpo_page::{Page, site_of};
use url::Url;

use super::observation::Tally;
use super::url_text::url_text;
use super::{FeatureSet, FeatureSettings, Observation};

pub const PAGE_NUMBERS: [&str; 5] = ["same_site_links", "tables", "lists", "images", "real_signs"];
pub const LINK_NUMBERS: [&str; 5] =
    ["url_tokens", "url_length", "url_special_characters", "anchor_tokens", "anchor_length"];

pub fn page(page: &Page, settings: &FeatureSettings) -> Observation {
    let mut tally = Tally::for_page();
    if let Some(url) = page.url.as_ref().filter(|_| settings.url) {
        tokens(&url_text(url)).for_each(|token| tally.add("url", token));
    }
    if settings.title {
        tokens(&page.title).for_each(|token| tally.add("title", token));
    }
    if settings.body {
        for token in tokens(&page.text) {
            if is_number(token) {
                tally.add_digits("body", token);
            } else {
                tally.add("body", token);
            }
        }
    }
    tally.finish([])
}

pub fn page_structure(page: &Page) -> Observation {
    let count =
        |tags: &[&str]| page.elements.iter().filter(|e| tags.contains(&e.tag.name())).count();
    // A page with no URL is taken to be on the site that it links to most.
    let mut sites: Vec<_> = page.links.iter().map(|link| site_of(&link.url)).collect();
    sites.sort_unstable();
    let same_site_links = match page.url.as_ref().map(site_of) {
        Some(own) => sites.iter().filter(|site| **site == own).count(),
        None => sites.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0),
    };
    let counts = [
        same_site_links,
        count(&["table"]),
        count(&["ul", "ol", "dl"]),
        count(&["img"]),
        page.text.matches("R$").count(),
    ];
    Tally::default().finish(counts.map(|count| count as f32))
}

pub fn link(url: &Url, anchor: &str, settings: &FeatureSettings) -> Observation {
    let url = if settings.url { url_text(url) } else { String::new() };
    let anchor = if settings.title { anchor } else { "" };
    let mut tally = Tally::default();
    if settings.set == FeatureSet::Classic {
        tokens(&url).for_each(|token| tally.add("url", token));
        tokens(anchor).for_each(|token| tally.add("anchor", token));
    }
    let counts = [
        tokens(&url).count(),
        url.chars().count(),
        url.chars().filter(|c| !c.is_alphanumeric() && !matches!(c, '/' | '-')).count(),
        tokens(anchor).count(),
        anchor.chars().count(),
    ];
    tally.finish(counts.map(|count| count as f32))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::Task;
    use crate::features::Vocabulary;
    use crate::features::observe_link;
    use crate::features::observe_page;

    const URL: &str = "http://www.casas.test/im%C3%B3vel/Casa-12?ref=casa";
    const HTML: &str = "<title>Casa 12</title><script>var casa</script><h1>CASA à venda</h1>\
        <ul><li>R$ 450.000<li><a href=/>3 quartos</a></ul><a href=//other.test><img></a> casa";

    fn small_page() -> Page {
        Page::parse(HTML.as_bytes(), Some(&Url::parse(URL).unwrap())).unwrap()
    }

    /// The row of `seen` when it is the whole training side, `copies` times over.
    fn assert_vector(
        task: Task,
        settings: FeatureSettings,
        (seen, copies): (Observation, usize),
        expected: &[(&str, f32)],
    ) {
        let vocabulary = Vocabulary::fit(task, &settings, &vec![(&seen, 0); copies]);
        let row = vocabulary.row(&seen);
        let named: Vec<_> = row
            .iter()
            .map(|&(column, value)| (&*vocabulary.names()[column as usize], value))
            .collect();
        assert_eq!(named, expected);
    }

    #[test]
    fn the_page_vector_is_the_one_worked_out_from_the_method() {
        let settings = FeatureSettings::new(FeatureSet::Classic);
        let (once, twice) = (1f32.ln_1p(), 2f32.ln_1p());
        let expected = [
            ("body:1DIGITS", once),
            ("body:3DIGITS", twice),
            ("body:casa", twice),
            ("body:quartos", once),
            ("body:r", once),
            ("body:venda", once),
            ("body:à", once),
            ("title:12", once),
            ("title:casa", once),
            ("url:12", once),
            ("url:casa", twice),
            ("url:imóvel", once),
            ("url:ref", once),
        ];
        let seen = observe_page(&small_page(), &settings);
        assert_vector(Task::Page, settings, (seen.clone(), 5), &expected);
        // In four copies, only what a page has twice is seen five times.
        let frequent = [("body:3DIGITS", twice), ("body:casa", twice), ("url:casa", twice)];
        assert_vector(Task::Page, settings, (seen, 4), &frequent);
    }

    #[test]
    fn switches_take_parts_away() {
        let settings = FeatureSettings {
            title: false,
            body: false,
            min_frequency: Some(2),
            log_smoothing: false,
            ..FeatureSettings::new(FeatureSet::Classic)
        };
        let seen = observe_page(&small_page(), &settings);
        assert_vector(Task::Page, settings, (seen, 1), &[("url:casa", 2.0)]);
    }

    #[test]
    fn the_link_vector_is_the_one_worked_out_from_the_method() {
        let settings =
            FeatureSettings { log_smoothing: false, ..FeatureSettings::new(FeatureSet::Classic) };
        let seen = observe_link(&Url::parse(URL).unwrap(), "Ver já", &settings);
        let expected = [
            ("anchor:já", 1.0),
            ("anchor:ver", 1.0),
            ("shape:anchor_length", 6.0),
            ("shape:anchor_tokens", 2.0),
            ("shape:url_length", 24.0),
            ("shape:url_special_characters", 2.0),
            ("shape:url_tokens", 5.0),
            ("url:12", 1.0),
            ("url:casa", 2.0),
            ("url:imóvel", 1.0),
            ("url:ref", 1.0),
        ];
        assert_vector(Task::Link, settings, (seen, 5), &expected);
    }

    #[test]
    fn the_structural_set_counts_links_tables_lists_images_and_prices() {
        assert_eq!(page_structure(&small_page()).numbers(), [1.0, 0.0, 1.0, 1.0, 1.0]);
    }
}
