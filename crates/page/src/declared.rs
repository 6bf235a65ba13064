//! What a page says of itself to machines.

use std::sync::Arc;

use url::Url;

use crate::links::Resolver;
use crate::{Page, Tag};

#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub canonical: Option<Url>,
    /// The `lang` of the `html` element.
    pub language: Option<String>,
    /// Its translations, by `hreflang`.
    pub alternates: Vec<(String, Arc<Url>)>,
    pub og_url: Option<Url>,
    pub og_type: Option<String>,
    /// Each `itemtype` attribute.
    pub item_types: Vec<String>,
    /// Whether a `meta` or an `itemprop` gives a price.
    pub has_price: bool,
}

impl Declared {
    pub(crate) fn of(page: &Page) -> Self {
        let (mut declared, mut resolver) = (Self::default(), Resolver::of(page));
        let (mut canonical, mut og_url) = (None, None);
        for (_, element) in page.everywhere() {
            let get = |name| page.attribute(element, name);
            for (name, value) in page.attributes(element) {
                declared.item_types.extend((name == "itemtype").then(|| value.to_owned()));
                declared.has_price |= name == "itemprop" && value == "price";
            }
            match element.tag {
                Tag::Html => declared.language = get("lang").or(get("xml:lang")).map(str::to_owned),
                Tag::Link if page.lists(element, "rel", "alternate") => {
                    let named = get("hreflang").zip(get("href"));
                    declared.alternates.extend(named.and_then(|(language, written)| {
                        Some((language.to_owned(), resolver.resolve(written)?))
                    }));
                }
                Tag::Link if page.lists(element, "rel", "canonical") => {
                    canonical = canonical.or(get("href"));
                }
                Tag::Meta => match get("property").or_else(|| get("name")) {
                    Some("og:url") => og_url = og_url.or(get("content")),
                    Some("og:type") => declared.og_type = get("content").map(str::to_owned),
                    Some("og:price:amount" | "product:price:amount") => declared.has_price = true,
                    _ => {}
                },
                _ => {}
            }
        }
        [declared.canonical, declared.og_url] =
            [canonical, og_url].map(|written| resolver.resolve(written?).map(Arc::unwrap_or_clone));
        declared
    }
}

impl Page {
    /// The content of each `meta` with this `property` or `name`.
    pub fn meta(&self, name: &str) -> impl Iterator<Item = &str> {
        self.tagged(Tag::Meta).filter_map(move |meta| {
            let own = self.attribute(meta, "property").or_else(|| self.attribute(meta, "name"))?;
            let content =
                own.trim().eq_ignore_ascii_case(name).then(|| self.attribute(meta, "content"));
            content.flatten().map(str::trim)
        })
    }
}
