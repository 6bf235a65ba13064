//! Expands the rules into the text of a page or a URL. docs/sandbox.md lists the directives.

use std::cell::OnceCell;

use garimpo_base::seed::Rng;
use rand::Rng as _;
use rand::seq::SliceRandom;

use super::listing::Listing;
use super::route::{Kind, Route};
use super::{GeneratedSite, MAX_LISTINGS, names};

/// Writes about one route.
pub struct Writer<'a> {
    site: &'a GeneratedSite,
    route: Route,
    /// Both are made on first use: most links need neither.
    listing: OnceCell<Listing>,
    rng: Option<Rng>,
}

impl<'a> Writer<'a> {
    pub fn new(site: &'a GeneratedSite, route: Route) -> Self {
        Self { site, route, listing: OnceCell::new(), rng: None }
    }

    pub fn write(&mut self, template: &str) -> String {
        let mut text = String::new();
        self.expand(template, &mut text);
        text
    }

    fn expand(&mut self, mut template: &str, out: &mut String) {
        while let Some((before, rest)) = template.split_once('{') {
            out.push_str(before);
            template = rest;
            // A brace before a space belongs to CSS or JSON.
            if rest.starts_with(' ') {
                out.push('{');
                continue;
            }
            let (directive, after) = rest.split_once('}').expect("bundled rules close each brace");
            self.obey(directive, out);
            template = after;
        }
        out.push_str(template);
    }

    fn obey(&mut self, directive: &str, out: &mut String) {
        let site = self.site;
        let (sign, rest) = directive.split_at(1);
        let mut words = rest.split(' ');
        let mut word = || words.next().unwrap_or_default();
        match sign {
            "~" => self.draw(word(), word().parse().unwrap_or(1), out),
            "!" => self.expand_stably(rest, out),
            "." => out.push_str(&self.class(rest)),
            "@" => out.push_str(&self.href(Route::new(Kind::named(rest), 0))),
            "-" => out.push_str(&names::slug(&self.write(&format!("{{{rest}}}")))),
            "#" => {
                let (set, rule, most) = (word(), word(), word().parse().unwrap_or(1));
                for link in site.links(set, self.route, most, self.rng()) {
                    Writer::new(site, link).expand(site.usual(rule), out);
                }
            }
            _ => match self.fact(directive) {
                Some(fact) => out.push_str(&fact),
                None => self.expand(site.usual(directive), out),
            },
        }
    }

    /// Writes from half of `most` to `most` different alternatives. A site keeps to its own two
    /// thirds of them, so that wording differs between sites.
    fn draw(&mut self, rule: &str, most: u32, out: &mut String) {
        let all = self.site.grammar.rule(rule);
        let first = self.site.habit(rule, all.len() as u32) as usize;
        let mut own: Vec<_> =
            all.iter().cycle().skip(first).take((all.len() * 2).div_ceil(3)).collect();
        let count = self.rng().gen_range(most.div_ceil(2)..=most);
        let (drawn, _) = own.partial_shuffle(self.rng(), count as usize);
        for (index, alternative) in drawn.iter().enumerate() {
            out.push_str(if index > 0 { " " } else { "" });
            self.expand(alternative, out);
        }
    }

    /// Gives the same words on every page that speaks of this item.
    fn expand_stably(&mut self, rule: &str, out: &mut String) {
        let own = self.site.rng(&format!("{rule} {}", self.site.id(self.route)));
        let outer = self.rng.replace(own);
        self.expand(self.site.usual(rule), out);
        self.rng = outer;
    }

    fn fact(&mut self, name: &str) -> Option<String> {
        let (site, route) = (self.site, self.route);
        let of_kind = |part: &str, kind: Kind| format!("{{{}_{part}}}", kind.name());
        let shown = if route.kind == Kind::Filter { route.kind } else { route.kind.subject() };
        Some(match name {
            "href" => self.href(route),
            "id" => site.id(route).to_string(),
            "name" => names::spell(site.id(route)),
            "Name" => names::capitalised(names::spell(site.id(route))),
            "Agency" => names::capitalised(site.agency()),
            "Rare" => names::rare(self.rng()),
            "page" => route.page.to_string(),
            "small" => self.rng().gen_range(2..29).to_string(),
            "hundreds" => self.rng().gen_range(100..1000).to_string(),
            "banner" if site.has_banner(route) => {
                let outer = self.rng.replace(site.rng(&format!("banner {}", site.week)));
                let banner = self.write("{banner_box}");
                self.rng = outer;
                banner
            }
            "banner" => String::new(),
            "main" if site.is_sold(route) => self.write("{sold_main}"),
            "metadata" if site.is_sold(route) => self.write("{other_metadata}"),
            "heading" => self.write(&format!("{{!{}_heading}}", shown.name())),
            "main" => self.write(&of_kind("main", shown)),
            "metadata" if shown == Kind::Advert => self.write("{advert_metadata}"),
            "metadata" => self.write("{other_metadata}"),
            "title" if site.scheme() == "opaque" => self.write("{generic_title}"),
            "title" => self.write("{page_title}"),
            "photo" => self.href(Route::new(Kind::Photo, route.item % site.recipe.listings)),
            _ => return self.listing_fact(name),
        })
    }

    fn listing_fact(&mut self, name: &str) -> Option<String> {
        Some(match name {
            "code" => self.listing().code.clone(),
            "amount" => thousands(self.listing().price, self.site.usual("thousands_separator")),
            "area" => self.listing().area.to_string(),
            "bedrooms" => self.listing().bedrooms.to_string(),
            "street" => self.listing().address.street.clone(),
            "number" => self.listing().address.number.to_string(),
            "district" => self.listing().address.district.clone(),
            "deal" => self.write(if self.listing().is_rent { "{to_let}" } else { "{for_sale}" }),
            "type" => {
                let types = self.site.grammar.rule("property_types");
                types[self.listing().property_type as usize].clone()
            }
            _ => return None,
        })
    }

    /// An advert's listing. Any other page speaks of a typical one that is not in stock.
    fn listing(&self) -> &Listing {
        let (site, route) = (self.site, self.route);
        self.listing.get_or_init(|| {
            if route.kind.subject() == Kind::Advert {
                return site.listing(route.item);
            }
            // A multiple of the number of neighbourhoods keeps a neighbourhood's listing inside it.
            let round = MAX_LISTINGS.next_multiple_of(site.count(Kind::District));
            let mut listing = site.listing(round * (2 + route.kind as u32) + route.item);
            if route.kind == Kind::Filter {
                (listing.property_type, listing.bedrooms) = route.facets();
            }
            listing
        })
    }

    fn rng(&mut self) -> &mut Rng {
        let (site, Route { kind, item, page }) = (self.site, self.route);
        self.rng.get_or_insert_with(|| site.rng(&format!("{} {item} {page}", kind.name())))
    }

    fn href(&self, route: Route) -> String {
        self.site.target(route).replace('&', "&amp;")
    }

    /// The site's class name for a role: a word, or a hash as from a CSS compiler.
    fn class(&self, role: &str) -> String {
        match self.site.habit("has hashed classes", 4) {
            0 => format!("css-{:x}", self.site.habit(role, 1 << 24)),
            _ => {
                self.site.usual("class_prefix").to_owned()
                    + self.site.usual(&format!("{role}_class"))
            }
        }
    }
}

// URL patterns are rules, and rules write links, so this and the writer call each other.
impl GeneratedSite {
    /// The route's path and query.
    pub(super) fn target(&self, route: Route) -> String {
        let write = |template: &str| Writer::new(self, route).write(template);
        let extend = |base: Route, parameter: &str| {
            let base = self.target(base);
            format!("{base}{}{}", if base.contains('?') { '&' } else { '?' }, write(parameter))
        };
        match route.kind {
            Kind::Home => "/".to_owned(),
            Kind::Robots => "/robots.txt".to_owned(),
            Kind::Photo => write("{photo_url}"),
            Kind::Private => write("{private_area}login"),
            Kind::Tracked => extend(Route::new(Kind::Advert, route.item), "{tracking_parameter}"),
            Kind::Sale | Kind::Rent | Kind::Blog if route.page > 1 => {
                let first = Route::new(route.kind, 0);
                let by_habit = self.habit("has query pager", 2) == 0;
                if self.scheme() == "opaque" || self.is_changing() || by_habit {
                    extend(first, "{pager_parameter}")
                } else {
                    self.target(first).trim_end_matches('/').to_owned() + &write("{pager_path}")
                }
            }
            kind => write(self.usual(&format!("{}_{}_url", self.scheme(), kind.name()))),
        }
    }
}

fn thousands(number: u32, separator: &str) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{}{separator}{:03}", thousands(number / 1000, separator), number % 1000),
    }
}
