//! The entity's main picture, among those that the page shows.

use garimpo_page::text::class_words;
use garimpo_page::{Element, Page, Tag};
use url::Url;

use super::content::Content;
use garimpo_page::Region;
use garimpo_page::text::Words;

const LEAST_SIDE: u32 = 120;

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

/// Whether the file's name gives it away as part of the site's design.
pub fn is_decoration(url: &Url) -> bool {
    let mut parts = url.path().rsplit('/');
    let (file, folder) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
    DECORATION.are_in(&class_words(file)) && file.matches(['-', '_']).count() <= 4
        || DECORATION.are_all_of(&class_words(folder))
}

/// The first picture of a gallery, else of the smallest block around the heading that has one.
pub fn read(content: &Content) -> Option<Url> {
    let page = content.page;
    let heading = content.heading?;
    let around: Vec<_> = content.page.lineage(heading).collect();
    let pictures = page.elements.iter().enumerate().filter(|(at, image)| {
        let place = content.layout[*at];
        let side = |name| page.attribute(image, name)?.trim_end_matches("px").parse::<u32>().ok();
        image.tag == Tag::Img
            && place.region == Region::Main
            && !(place.is_link || place.is_hidden)
            && ["width", "height"].into_iter().filter_map(side).all(|side| side >= LEAST_SIDE)
    });
    let ranked = pictures.take(100).filter_map(|(at, image)| {
        let url = page.resolve(address(page, image)?).filter(|url| !is_decoration(url))?;
        let boxes = content.page.lineage(at).take_while(|&up| !content.page.holds(up, heading));
        let names: Vec<_> = boxes.take(6).map(|up| content.names(up)).collect();
        let level = around.iter().position(|&up| content.page.holds(up, at))?;
        let is_in_gallery = GALLERY.are_in(&names.concat());
        // What the body alone holds with the heading, above it, is the site's.
        let is_sites = around[level] == 0 && level > 1 && at < heading && !is_in_gallery;
        let is_persons = PEOPLE.are_in(&names[..names.len().min(3)].concat());
        (!is_sites && !is_persons).then_some(((!is_in_gallery, level), url))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, url)| url)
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
