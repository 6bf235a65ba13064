//! The entity's pictures.

use garimpo_page::text::{Words, class_words};
use garimpo_page::{Element, Page, Region, Tag};
use serde_json::Value;
use url::Url;

use crate::Source;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::all as each;

const LEAST_SIDE: u32 = 120;
const MAX_PICTURES: usize = 50;
/// Of the pictures shown, only the first few are likely to be the main one.
const MAX_SHOWN_CANDIDATES: usize = 8;

static DECORATION: Words = Words::new(
    "logo*, icon*, icone*, favicon, sprite*, avatar*, placeholder, no image, noimage, no photo, \
     sem foto, sem imagem, semfoto, blank, spacer, pixel, loading, loader, spinner, flag, flags, \
     badge*, banner*, selo*, whatsapp, facebook, arrow, btn, button, captcha, qrcode, staticmap, \
     stars, rating, headshot, svg, gif",
);
static PEOPLE: Words = Words::new("logo*, avatar*, agent, broker, corretor, author, seller, brand");
static GALLERY: Words = Words::new(
    "gallery, galeria, galerie, carousel, slide*, swiper, slick, fotorama, photo*, foto*, \
     main image, product image*, featured image, post image, hero, lightbox",
);

pub struct Pictures {
    declared: Vec<Candidate>,
    /// Each with the block around the heading that holds it, and whether it is in a gallery.
    shown: Vec<(Candidate, usize, bool)>,
}

impl Pictures {
    pub fn of(cells: &Cells, declared: &Declared) -> Self {
        let page = cells.page;
        let in_nodes = declared.all(&["image", "photo"]).filter_map(|(source, _, image)| {
            let mut urls = each(image, "contentUrl").chain(each(image, "url")).chain([image]);
            Some((source, picture(page, urls.find_map(Value::as_str)?)?))
        });
        let mut named =
            Vec::from_iter(in_nodes.take(MAX_PICTURES).enumerate().map(|(nth, (source, url))| {
                Candidate::new(url, source, "a declared picture", 5.0).when(
                    "not the first",
                    nth > 0,
                    -2.5,
                )
            }));
        let social = declared
            .meta(&["og:image", "og:image:url", "og:image:secure_url"])
            .find_map(|written| picture(page, written));
        named.extend(
            social.map(|url| Candidate::new(url, Source::OpenGraph, "the Open Graph picture", 4.0)),
        );
        Self { declared: named, shown: shown(cells) }
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        let shown = self.shown.iter().map(|(candidate, ..)| candidate).take(MAX_SHOWN_CANDIDATES);
        self.declared
            .iter()
            .filter(|each| !each.has("not the first"))
            .chain(shown)
            .cloned()
            .collect()
    }

    /// The main picture, then the others that are declared or else those that stand with the first one shown.
    pub fn gallery(&self, main: Option<&str>) -> Vec<String> {
        let declared = self.declared.iter().filter(|each| each.choice.source != Source::OpenGraph);
        let is_listed = declared.clone().any(|each| each.choice.datum.text() != main);
        let place = self
            .shown
            .first()
            .filter(|_| !is_listed)
            .map(|(_, block, is_in_gallery)| (*block, *is_in_gallery));
        let shown = self
            .shown
            .iter()
            .filter(|(_, block, is_in_gallery)| Some((*block, *is_in_gallery)) == place);
        let mut urls = Vec::from_iter(main.map(str::to_owned));
        for url in declared
            .chain(shown.map(|(candidate, ..)| candidate))
            .filter_map(|each| each.choice.datum.text())
        {
            if urls.len() < MAX_PICTURES && urls.iter().all(|known| known != url) {
                urls.push(url.to_owned());
            }
        }
        urls
    }
}

/// Those of a gallery come first, then those nearest to the heading.
fn shown(cells: &Cells) -> Vec<(Candidate, usize, bool)> {
    let (page, Some(heading)) = (cells.page, cells.layout.heading) else { return Vec::new() };
    let around = Vec::from_iter(page.lineage(heading));
    let side =
        |image, name| page.attribute(image, name)?.trim_end_matches("px").parse::<u32>().ok();
    let pictures = page.elements.iter().enumerate().filter(|(at, image)| {
        let place = cells.layout[*at];
        image.tag == Tag::Img
            && (place.region == Region::Main && !(place.is_link || place.is_hidden)
                || place.region.is_content() && opens_larger(page, *at))
            && ["width", "height"]
                .into_iter()
                .filter_map(|name| side(image, name))
                .all(|side| side >= LEAST_SIDE)
    });
    let mut found = Vec::from_iter(pictures.take(MAX_PICTURES).filter_map(|(at, image)| {
        let url = picture(page, address(page, image)?)?;
        let boxes = page.lineage(at).take_while(|&up| !page.holds(up, heading));
        let names = Vec::from_iter(boxes.take(6).map(|up| cells.names(up)));
        let level = around.iter().position(|&up| page.holds(up, at))?;
        let is_in_gallery = names.iter().any(|name| GALLERY.are_in(name));
        // What the body alone holds with the heading, above it, is the site's.
        let is_sites = around[level] == 0 && level > 1 && at < heading && !is_in_gallery;
        let candidate = Candidate::new(url, Source::Text, "a picture in the content", 1.5)
            .within(cells, at)
            .when("in a gallery", is_in_gallery, 1.5)
            .when("at least 300 pixels wide", side(image, "width") >= Some(300), 0.2)
            .by("levels away from the heading", level.min(10) as f64, -0.12);
        (!is_sites && !names.iter().take(3).any(|name| PEOPLE.are_in(name))).then_some((
            candidate,
            level,
            is_in_gallery,
        ))
    }));
    found.sort_by_key(|(_, level, is_in_gallery)| (!is_in_gallery, *level));
    found.iter_mut().skip(1).for_each(|(candidate, ..)| candidate.add("not the first", 1.0, -2.5));
    found
}

/// Whether a link around it leads to a picture, as in a gallery, though its class may say "popup".
fn opens_larger(page: &Page, image: usize) -> bool {
    let link = page.lineage(image).map(|up| &page.elements[up]).find(|up| up.tag == Tag::A);
    let target = link.and_then(|link| page.attribute(link, "href")).unwrap_or_default();
    let ending =
        target.split('?').next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    ["jpg", "jpeg", "png", "webp", "avif"].iter().any(|known| known.eq_ignore_ascii_case(ending))
}

/// An absolute URL, unless it is the page's own or its name gives it away as part of the site's design.
fn picture(page: &Page, written: &str) -> Option<String> {
    let url: Url = page.resolve(written.trim()).filter(|_| !written.trim().is_empty())?;
    let is_page = Some(&url) == page.url.as_ref() || url.path() == "/" && url.query().is_none();
    let mut parts = url.path().rsplit('/');
    let (file, folder) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
    let is_decoration = DECORATION.are_in(&class_words(file))
        && file.matches(['-', '_']).count() <= 4
        || DECORATION.are_all_of(&class_words(folder));
    (!is_page && !is_decoration).then(|| url.into())
}

/// A picture that loads lazily has a placeholder in `src`.
pub fn address<'a>(page: &'a Page, image: &Element) -> Option<&'a str> {
    let names = ["data-src", "data-lazy-src", "data-lazy", "data-original", "src"];
    let first_of_set = || page.attribute(image, "srcset")?.split_whitespace().next();
    let is_address = |source: &&str| !source.is_empty() && !source.starts_with("data:");
    let mut sources =
        names.into_iter().filter_map(|name| page.attribute(image, name).map(str::trim));
    sources.find(is_address).or_else(|| first_of_set().filter(is_address))
}
