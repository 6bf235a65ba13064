//! Fields from Open Graph's `meta` tags.

use super::values;
use crate::Fields;
use crate::text::{Content, without_site};
use garimpo_page::text::plain;

pub fn read(content: &Content, is_property: bool) -> Fields {
    let get = |names: &'static [&str]| names.iter().flat_map(|name| content.page.meta(name));
    let amounts = &["product:sale_price:amount", "product:price:amount", "og:price:amount"];
    let currencies =
        &["product:price:currency", "og:price:currency", "product:sale_price:currency"];
    let site = get(&["og:site_name"]).next().map(plain);
    let title =
        get(&["og:title"]).find_map(values::cleaned).filter(|title| Some(plain(title)) != site);
    Fields {
        title: title.map(|title| without_site(&title).to_owned()),
        price: get(amounts).find_map(values::number_in),
        currency: get(currencies).find_map(|written| values::currency(written, content)),
        image: get(&["og:image", "og:image:url", "og:image:secure_url"])
            .find_map(|written| values::picture(written, content.page)),
        sku: get(&["product:retailer_item_id"]).find_map(values::cleaned),
        availability: get(&["product:availability", "og:availability"])
            .find_map(|term| values::availability(term, is_property)),
        ..Fields::default()
    }
}
