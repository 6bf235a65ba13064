//! Fields from what a reader sees, for the many pages that declare nothing.

mod address;
mod codes;
mod content;
mod image;
mod measures;
mod price;
mod price_words;
mod status;
mod title;

pub use content::Content;
pub use garimpo_page::text::{longest_part, without_site};
pub use image::{address as picture_address, is_decoration};
pub use price::is_former;
pub use price_words::OLD_NAMES;
pub use status::is_property;

use super::Fields;
use garimpo_page::text::Words;

/// Where these are written, `$` is as likely to be a peso.
static SPANISH: Words =
    Words::new("precio, venta, alquiler, arriendo, banos, recamaras, carrito, descripcion");

pub fn read(content: &Content, is_property: bool) -> Fields {
    let price = price::read(content, is_property);
    let mut fields = Fields {
        title: title::read(content),
        price: price.as_ref().map(|price| price.value),
        currency: price.as_ref().and_then(|price| currency(content, price.sign?)),
        image: image::read(content).map(String::from),
        availability: status::availability(content, is_property),
        ..Fields::default()
    };
    if is_property {
        let terms = price.and_then(|price| price.transaction);
        fields.transaction = terms.or_else(|| status::transaction(content));
        fields.bedrooms = measures::bedrooms(content);
        (fields.area, fields.area_unit) =
            measures::area(content, fields.bedrooms.is_some()).unzip();
        fields.address = address::read(content);
        fields.reference = codes::read(content, &codes::REFERENCE);
    } else {
        fields.sku = codes::read(content, &codes::SKU);
    }
    fields
}

/// The ISO code that a sign stands for on this page.
pub fn currency(content: &Content, sign: &'static str) -> Option<String> {
    let page = content.page;
    let host =
        page.url.as_ref().or(page.declared.canonical.as_ref()).and_then(|url| url.host_str());
    let country = host.and_then(|host| host.rsplit('.').next()).unwrap_or("");
    let is_spanish = sign.len() != 3 && content.cells.iter().any(|cell| SPANISH.are_in(&cell.text));
    garimpo_page::text::currency(sign, country, is_spanish).map(str::to_owned)
}

pub fn sums(text: &str) -> Vec<garimpo_page::text::Quantity> {
    garimpo_page::text::prices(text).collect()
}
