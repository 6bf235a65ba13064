//! Which declared things are this page's entity, and not its agency, its site or its neighbours.

use serde_json::Value;

use super::values::{all, each, has_type, text_in};
use crate::cells::Cells;
use garimpo_page::text::{longest_part, plain, share_in};

#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "RealEstateListing", "Accommodation", "Apartment", "ApartmentComplex", "House", "Residence",
    "SingleFamilyResidence", "GatedResidenceCommunity", "Room", "Suite", "VacationRental",
];
#[rustfmt::skip]
const GOODS: &[&str] = &[
    "Product", "IndividualProduct", "ProductGroup", "ProductModel", "SomeProducts", "Vehicle",
    "Car", "Motorcycle", "Book", "SoftwareApplication",
];
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "Offer", "AggregateOffer", "OfferForLease", "OfferForPurchase", "PriceSpecification",
    "UnitPriceSpecification", "CompoundPriceSpecification", "BuyAction", "SellAction", "RentAction",
];
#[rustfmt::skip]
const SELLERS: &[&str] =
    &["Organization", "RealEstateAgent", "LocalBusiness", "Person", "Store", "WebSite", "ItemList"];
/// The properties that lead to more about the same entity.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "mainEntity", "about", "itemOffered", "object", "offers", "priceSpecification", "location",
    "contentLocation", "isVariantOf", "potentialAction",
];
const MAX_NODES: usize = 300;
const MAX_DEPTH: usize = 5;

/// How strongly a thing claims to be the page's entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Another,
    /// It has neither a name nor a URL to go by.
    Unknown,
    LikeName,
    SameName,
    SameUrl,
}

/// The nodes that describe the entity, outermost first, with references by `@id` filled in.
pub fn among<'a>(blocks: impl Iterator<Item = &'a Value>, cells: &Cells) -> Vec<Value> {
    let tops = blocks.flat_map(each).flat_map(|top| all(top, "@graph").chain([top]));
    let graph: Vec<_> = tops.filter(|node| node.is_object()).take(MAX_NODES).collect();
    let mut things: Vec<_> = (graph.iter().flat_map(|node| entities_in(node, &graph, 0)))
        .map(|root| {
            let mut nodes = Vec::new();
            gather(root, &graph, cells, 0, &mut nodes);
            (claim(&nodes, cells), nodes)
        })
        .collect();
    let best = things.iter().map(|thing| thing.0).max().unwrap_or(Claim::Another);
    let name = |nodes: &[&Value]| nodes.iter().find_map(|node| text_in(node, "name"));
    let names: Vec<_> = things.iter().filter(|t| t.0 == best).map(|t| name(&t.1)).collect();
    let prices: Vec<_> = (things.iter().filter(|thing| thing.0 == Claim::Unknown))
        .filter_map(|thing| thing.1.iter().find_map(|node| text_in(node, "price")))
        .collect();
    things.retain(|(claim, nodes)| match claim {
        Claim::Another => false,
        // A bare place is the agency's as often as not, and bare offers must agree.
        Claim::Unknown => !has_type(nodes[0], &["Place"]) && prices.iter().all(|p| *p == prices[0]),
        Claim::LikeName => {
            best == Claim::LikeName && names.iter().all(|name| *name == names[0])
                || best > Claim::LikeName && is_own_text(nodes, cells)
        }
        Claim::SameName | Claim::SameUrl => true,
    });
    things.sort_by_key(|(claim, _)| std::cmp::Reverse(*claim));
    let nodes = things.into_iter().flat_map(|(_, nodes)| nodes).take(MAX_NODES);
    nodes.map(|node| with_references(node, &graph)).collect()
}

pub fn is_property(node: &Value) -> bool {
    has_type(node, PROPERTIES)
}

/// Whether a node's name is the entity's name, not that of an offer or a town.
pub fn is_thing(node: &Value) -> bool {
    has_type(node, PROPERTIES) || has_type(node, GOODS)
}

/// The node if it is something on offer; else what it is mainly about, as a web page is.
fn entities_in<'a>(node: &'a Value, graph: &[&'a Value], depth: usize) -> Vec<&'a Value> {
    if has_type(node, SELLERS) && !is_thing(node) || depth > 2 {
        Vec::new()
    } else if is_thing(node)
        || has_type(node, TERMS)
        || has_type(node, &["Place"])
        || all(node, "offers").next().is_some()
    {
        vec![node]
    } else {
        let inner = all(node, "mainEntity").take(10).map(|inner| referent(inner, graph));
        inner.flat_map(|inner| entities_in(inner, graph, depth + 1)).collect()
    }
}

fn gather<'a>(
    node: &'a Value,
    graph: &[&'a Value],
    cells: &Cells,
    depth: usize,
    nodes: &mut Vec<&'a Value>,
) {
    let is_seen = nodes.iter().any(|seen| std::ptr::eq(*seen, node));
    let is_seller = has_type(node, SELLERS) && !is_thing(node);
    if !node.is_object() || is_seen || is_seller || depth > MAX_DEPTH || nodes.len() >= MAX_NODES {
        return;
    }
    nodes.push(node);
    // Of a product's variants, the one at this URL comes first.
    let mut parts: Vec<_> = PARTS
        .iter()
        .chain(&["hasVariant"])
        .flat_map(|name| all(node, name))
        .flat_map(unkeyed)
        .take(MAX_NODES)
        .collect();
    let own = cells.page.url.as_ref().filter(|url| url.query().is_some());
    parts.sort_by_cached_key(|part| {
        let mut urls = all(part, "offers").chain([*part]).filter_map(|node| url_of(node, cells));
        !own.is_some_and(|own| urls.any(|url| url == *own))
    });
    for part in parts {
        gather(referent(part, graph), graph, cells, depth + 1, nodes);
    }
}

/// PHP writes a list with a gap as `{"0": ..}`.
fn unkeyed(part: &Value) -> impl Iterator<Item = &Value> {
    let keyed = part.as_object().into_iter().flatten().filter(|(key, _)| key.parse::<u8>().is_ok());
    keyed.map(|(_, value)| value).chain([part])
}

/// The node that `{"@id": ..}` stands for.
fn referent<'a>(node: &'a Value, graph: &[&'a Value]) -> &'a Value {
    let size = |node: &Value| node.as_object().map_or(0, |fields| fields.len());
    let id = node.get("@id").filter(|_| size(node) <= 2);
    let full =
        id.and_then(|id| graph.iter().find(|n| n.get("@id") == Some(id) && size(n) > size(node)));
    full.unwrap_or(&node)
}

/// A copy of the node's own properties, without its parts.
fn with_references(node: &Value, graph: &[&Value]) -> Value {
    let own = node.as_object().into_iter().flatten().filter(|(name, _)| {
        !PARTS.contains(&name.as_str())
            && !matches!(name.as_str(), "hasVariant" | "review" | "aggregateRating" | "breadcrumb")
    });
    let filled = |value: &Value| {
        each(value).iter().take(20).map(|one| referent(one, graph).clone()).collect()
    };
    Value::Object(own.map(|(name, value)| (name.clone(), filled(value))).collect())
}

fn url_of(node: &Value, cells: &Cells) -> Option<url::Url> {
    cells.page.resolve(all(node, "url").find_map(Value::as_str).filter(|url| !url.is_empty())?)
}

fn claim(nodes: &[&Value], cells: &Cells) -> Claim {
    let page = cells.page;
    let own = [&page.url, &page.declared.canonical, &page.declared.og_url];
    let path =
        |url: &url::Url| url.path().trim_end_matches("index.html").trim_end_matches('/').to_owned();
    let is_own = |url: &url::Url| {
        own.into_iter().flatten().any(|own| {
            let is_home = path(url).is_empty() && url.query().is_none();
            let agrees =
                |(key, value)| own.query_pairs().all(|pair| pair.0 != key || pair.1 == value);
            path(own) == path(url) && !is_home && url.query_pairs().all(agrees)
        })
    };
    let url = nodes.iter().find_map(|node| url_of(node, cells));
    let named = nodes.iter().enumerate().filter(|(at, node)| *at == 0 || is_thing(node));
    let name = named.filter_map(|(_, node)| text_in(node, "name")).next().map(|name| plain(&name));
    let likeness = name.as_ref().map(|name| {
        let heading = &cells.heading_text;
        [&**heading, longest_part(&cells.title)]
            .map(|own| (share_in(name, own), share_in(own, name)))
    });
    let is_same = likeness.is_some_and(|all| all.iter().any(|(a, b)| a.min(*b) >= 0.99));
    let is_like = likeness.is_some_and(|all| all.iter().any(|(a, b)| a.max(*b) >= 0.6));
    // A strange URL alone proves nothing, since a mirror has its own; one that the page links to does.
    let is_elsewhere = url.as_ref().is_some_and(|url| {
        !is_own(url) && page.links.iter().any(|link| *link.url == *url) && !path(url).is_empty()
    });
    match url {
        Some(url) if is_own(&url) => Claim::SameUrl,
        _ if is_elsewhere => Claim::Another,
        _ if is_same => Claim::SameName,
        _ if is_like || is_own_text(nodes, cells) => Claim::LikeName,
        None if name.is_none() => Claim::Unknown,
        _ => Claim::Another,
    }
}

/// Whether the page's own text shows the thing's name, which is long enough to mean something.
fn is_own_text(nodes: &[&Value], cells: &Cells) -> bool {
    let name = nodes.iter().find_map(|node| text_in(node, "name")).map(|name| plain(&name));
    name.is_some_and(|name| {
        let mut own = cells.iter().filter(|cell| !cell.place.is_link);
        name.len() >= 25
            && (cells.title.contains(&name) || own.any(|cell| cell.text.contains(&name)))
    })
}
