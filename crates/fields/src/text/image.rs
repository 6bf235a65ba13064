//! The entity's main picture, among those that the page shows.

use url::Url;

use super::class_names::{names, names_of};
use super::content::Content;
use super::standing::Standing;
use crate::words::Words;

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
    DECORATION.are_in(&names(file)) && file.matches(['-', '_']).count() <= 4
        || DECORATION.are_all_of(&names(folder))
}

/// The first picture of a gallery, else of the smallest block around the heading that has one.
pub fn read(content: &Content) -> Option<Url> {
    let page = content.page;
    let heading = content.heading?;
    let around: Vec<_> = content.lineage(heading).collect();
    let pictures = page.marks.images.iter().filter(|image| {
        let state = content.standings[image.element];
        state.standing == Standing::Own
            && !(state.is_link || state.is_hidden)
            && image.least_side.is_none_or(|side| side >= LEAST_SIDE)
    });
    let ranked = pictures.take(100).filter_map(|image| {
        let url = page.resolve(&image.source).filter(|url| !is_decoration(url))?;
        let boxes = content.lineage(image.element).take_while(|&up| !content.holds(up, heading));
        let names: Vec<_> = boxes.take(6).map(|up| names_of(page, up)).collect();
        let level = around.iter().position(|&up| content.holds(up, image.element))?;
        let is_in_gallery = GALLERY.are_in(&names.concat());
        // What the body alone holds with the heading, above it, is the site's.
        let is_sites = around[level] == 0 && level > 1 && image.element < heading && !is_in_gallery;
        let is_persons = PEOPLE.are_in(&names[..names.len().min(3)].concat());
        (!is_sites && !is_persons).then_some(((!is_in_gallery, level), url))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, url)| url)
}
