//! A property's latitude and longitude.

use std::sync::LazyLock;

use garimpo_page::{Region, Tag};
use regex::Regex;

use crate::Source;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::column::Datum;
use crate::declared::Declared;
use crate::declared::values::text_in;

const DEGREES: &str = r"(-?[0-9]{1,3}\.[0-9]{3,})";

static IN_MAP_LINK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        "(?:[?&](?:q|ll|query|center|marker|daddr|destination)=|/@){DEGREES}(?:,|%2C)(?:%20|[ +])?{DEGREES}"
    );
    Regex::new(&pattern).expect("a valid pattern")
});
static IN_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let is = r#"["']?[ ]*[:=][ ]*["']?"#;
    let pattern = format!(
        r#"lat(?:itude)?{is}{DEGREES}["',;\t\n\r ]+(?:lng|lon|long|longitude){is}{DEGREES}|LatLng\( *{DEGREES} *, *{DEGREES}"#
    );
    Regex::new(&pattern).expect("a valid pattern")
});

pub fn all(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let holders =
        declared.all(&["geo"]).map(|(source, _, geo)| (source, geo)).chain(declared.nodes());
    let mut all = Vec::from_iter(holders.filter_map(|(source, node)| {
        Some(Candidate::new(
            position(&text_in(node, "latitude")?, &text_in(node, "longitude")?)?,
            source,
            "declared",
            4.0,
        ))
    }));
    let tags = declared
        .meta(&["place:location:latitude", "og:latitude"])
        .zip(declared.meta(&["place:location:longitude", "og:longitude"]));
    let pairs =
        declared.meta(&["geo.position", "icbm"]).filter_map(|text| text.split_once([';', ',']));
    all.extend(tags.chain(pairs).filter_map(|(north, east)| {
        Some(Candidate::new(position(north, east)?, Source::OpenGraph, "in a meta tag", 1.5))
    }));

    let page = cells.page;
    let in_attributes = (0..page.elements.len())
        .filter(|&at| cells.layout[at].region == Region::Main)
        .filter_map(|at| {
            let element = &page.elements[at];
            let get = |names: &[&str]| names.iter().find_map(|name| page.attribute(element, name));
            let found = match element.tag {
                Tag::A | Tag::Iframe | Tag::Img => found_in(
                    &IN_MAP_LINK,
                    get(&["href", "src", "data-src"]).filter(|url| url.contains("map"))?,
                )
                .next(),
                _ => position(
                    get(&["data-lat", "data-latitude"])?,
                    get(&["data-lng", "data-lon", "data-long", "data-longitude"])?,
                ),
            };
            Some(Candidate::new(found?, Source::Text, "on a map", 2.0).within(cells, at))
        });
    all.extend(in_attributes.take(3));
    if all.is_empty() {
        let found = Vec::from_iter(
            page.tagged(Tag::Script)
                .flat_map(|script| found_in(&IN_SCRIPT, page.code(script)))
                .take(4),
        );
        let are_several = found.iter().any(|other| *other != found[0]);
        all.extend(found.into_iter().take(1).map(|place| {
            Candidate::new(place, Source::Text, "in a script", 1.0).when(
                "among other places",
                are_several,
                -2.0,
            )
        }));
    }
    all
}

fn found_in(pattern: &Regex, text: &str) -> impl Iterator<Item = Datum> {
    pattern.captures_iter(text).filter_map(|found| {
        let mut numbers = found.iter().skip(1).flatten();
        position(numbers.next()?.as_str(), numbers.next()?.as_str())
    })
}

fn position(north: &str, east: &str) -> Option<Datum> {
    let degrees = |text: &str, most: f64| {
        text.trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|degrees: &f64| degrees.abs() <= most && *degrees != 0.0)
    };
    Some(Datum::Position(degrees(north, 90.0)?, degrees(east, 180.0)?))
}
