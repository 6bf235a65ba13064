//! What a page is about, and the signs that two pages are about the same thing.

use garimpo_base::hash::hash;
use garimpo_fields::{Fields, Parts, Reading};
use garimpo_page::text::{is_number, tokens};
use garimpo_page::{FieldKind, Form, Layout, Page, site_of};
use serde::{Deserialize, Serialize};
use url::Url;

use super::facts::Facts;
use super::outline::own_prices;
use crate::address::{self, is_digits};
use crate::fitted::{Signal, flag};
use crate::guard::is_noise;
use crate::sample::Sample;

/// With less text of their own, two pages may be equal only because we missed what they show.
const MIN_OWN_BYTES: usize = 80;
const MAX_IDS: usize = 4;
const MAX_ALTERNATES: usize = 40;

/// It leaves out the page's boilerplate and its previews of other pages. Numbers are hashes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Identity {
    /// Of the title and all its own text.
    exact: Option<u64>,
    address: Address,
    canonical: Option<u64>,
    alternates: Box<[u64]>,
    /// The site's own numbers for it, in a form or a class: each as its name, and with its value.
    ids: Box<[(u64, u64)]>,
    picture: Option<u64>,
    pub language: Option<Box<str>>,
    heading: Sample,
    title: Sample,
    first_price: Option<u64>,
    words: Sample,
    numbers: Sample,
    pub facts: Facts,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Address {
    /// Host left out: saved and staging sites declare another.
    whole: u64,
    /// The addresses that this one extends by folders or by a parameter.
    stems: Box<[u64]>,
    /// Its longest number, and the pattern around that.
    id: Option<u64>,
    pattern: u64,
    /// Its last segment and query.
    name: u64,
    /// The same, unless it is a mere number.
    slug: Option<u64>,
}

impl Address {
    /// `site` keeps like addresses on the different sites of a topic crawl apart.
    fn of(url: &Url, site: u64) -> Self {
        let segments = address::segments(url);
        let mut pairs: Vec<_> = url.query_pairs().filter(|(name, _)| !is_noise(name)).collect();
        pairs.sort_unstable();
        let key = |depth: usize, left_out: Option<usize>| {
            let path = segments[..depth]
                .iter()
                .fold(site, |key, s| hash((key, address::without_ending(s))));
            let kept = pairs.iter().enumerate().filter(|(at, _)| Some(*at) != left_out);
            kept.fold(path, |key, (_, pair)| hash((key, pair)))
        };
        let last = segments.last().map(|last| address::without_ending(last));
        let shorter = (1..segments.len()).rev().take(3).map(|depth| key(depth, None));
        let plainer = (0..pairs.len().min(8)).map(|at| key(segments.len(), Some(at)));
        let values = segments.iter().chain(pairs.iter().map(|(_, value)| value));
        let numbers = values.flat_map(|value| tokens(value)).filter(|token| is_digits(token));
        Self {
            whole: key(segments.len(), None),
            stems: shorter.chain(plainer).collect(),
            id: numbers.max_by_key(|number| number.len()).map(|number| hash(("id", site, number))),
            pattern: hash(address::pattern(url)),
            name: hash((segments.last(), &pairs)),
            slug: last.filter(|last| !is_digits(last)).map(|last| hash((site, last, &pairs))),
        }
    }
}

impl Identity {
    /// Of a page that no crawl is reading.
    pub fn alone(page: &Page) -> Self {
        let layout = Layout::of(page);
        let fields = Reading::of(page, &layout, Parts::All).fields;
        Self::of(page, &layout, &Vec::from_iter(page.forms()), Some(&fields))
    }

    pub fn of(page: &Page, layout: &Layout, forms: &[Form], fields: Option<&Fields>) -> Self {
        let own = page.worded_runs().filter(|run| layout.is_own(run.element));
        let (own_bytes, own_text) = own
            .clone()
            .fold((0, 0), |(bytes, all), run| (bytes + run.text.len(), hash((all, run.text))));
        let sample = |of_numbers| {
            let words = own.clone().flat_map(|run| run.words);
            Sample::of_words(words.filter(|word| is_number(page.spelling(word)) == of_numbers))
        };
        let heading = layout.heading.map_or(&*page.title, |heading| page.text_of(heading));
        let top = layout.heading.map_or(0, |heading| page.elements[heading].text.start);
        // Languages write one price in different ways.
        let digits = |amount: &str| {
            hash(amount.replace(|sign: char| !sign.is_ascii_digit(), "").trim_end_matches('0'))
        };
        let declared = page.declared.canonical.as_ref().or(page.declared.og_url.as_ref());
        let site = hash(page.url.as_ref().map(site_of));
        let alternates = page.declared.alternates.iter().take(MAX_ALTERNATES);
        let picture = fields.and_then(|fields| fields.image.as_deref());
        let picture = picture.or_else(|| page.meta("og:image").next());
        let language = page.declared.language.as_ref().and_then(|tag| tag.trim().get(..2));
        Self {
            exact: (own_bytes >= MIN_OWN_BYTES).then(|| hash((&page.title, heading, own_text))),
            address: page.url.as_ref().map_or_else(Address::default, |url| Address::of(url, site)),
            canonical: declared.map(|url| Address::of(url, site).whole),
            alternates: alternates.map(|(_, url)| Address::of(url, site).whole).collect(),
            ids: ids(page, layout, forms)
                .map(|(name, value)| (hash(name), hash((site, name, value))))
                .take(MAX_IDS)
                .collect(),
            picture: picture
                .and_then(|url| page.resolve(url))
                .map(|url| hash((site, &url[url::Position::BeforePath..]))),
            language: language.map(|code| code.to_ascii_lowercase().into()),
            heading: Sample::of(tokens(heading)),
            title: Sample::of(tokens(&page.title).chain(tokens(heading))),
            first_price: own_prices(page, layout)
                .find(|price| price.amount.start >= top)
                .map(|price| digits(&page.text[price.amount.clone()])),
            words: sample(false),
            numbers: sample(true),
            facts: fields.map(Facts::of).unwrap_or_default(),
        }
    }

    pub fn is_canonical(&self) -> bool {
        self.canonical == Some(self.address.whole)
    }

    /// Hashes of its own address, and of the one that it names as canonical.
    pub fn addresses(&self) -> impl Iterator<Item = u64> + use<> {
        [self.address.whole].into_iter().chain(self.canonical)
    }

    /// Only pages that share one of these are compared.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        let Address { whole, id, slug, ref stems, .. } = self.address;
        let named =
            [self.exact, self.canonical, Some(whole), id, slug, self.facts.code, self.picture];
        let listed = stems.iter().chain(&self.alternates).chain(self.ids.iter().map(|(_, id)| id));
        named.into_iter().flatten().chain(listed.copied())
    }

    /// A key that several entities share, as a placeholder picture does, is not `trusted`.
    pub fn signals(&self, other: &Self, trusted: impl Fn(u64) -> bool) -> Vec<Signal> {
        let (a, b) = (&self.address, &other.address);
        let same =
            |a: Option<u64>, b: Option<u64>| a.is_some_and(|key| Some(key) == b && trusted(key));
        let differ = |a: Option<u64>, b: Option<u64>| a.zip(b).is_some_and(|(a, b)| a != b);
        let names = |one: &Self, two: &Self| {
            one.alternates.contains(&two.address.whole) && trusted(two.address.whole)
        };
        let is_alternate = a.whole != b.whole && (names(self, other) || names(other, self));
        let is_translation = is_alternate
            || self.language.as_ref().zip(other.language.as_ref()).is_some_and(|(a, b)| a != b);
        // Words, ids and addresses change with the language.
        let unless_translated = |value: f64| if is_translation { 0.0 } else { value };
        let extends = a.stems.contains(&b.whole) || b.stems.contains(&a.whole);
        let are_siblings = a.pattern == b.pattern && a.name != b.name && !extends;
        let is_declared = a.whole == b.whole
            || same(self.canonical, Some(b.whole))
            || same(other.canonical, Some(a.whole));
        let shares_id = self.ids.iter().any(|id| other.ids.contains(id) && trusted(id.1));
        let ids_differ =
            self.ids.iter().any(|id| other.ids.iter().any(|each| each.0 == id.0 && each.1 != id.1));
        let headings = self.heading.share_in(&other.title).min(other.heading.share_in(&self.title));
        vec![
            ("bias", 1.0, -2.5),
            ("same text", flag(self.exact.is_some() && self.exact == other.exact), 6.0),
            ("one names the other as canonical", flag(is_declared), 5.5),
            (
                "same canonical URL",
                flag(!is_declared && same(self.canonical, other.canonical)),
                2.0,
            ),
            (
                "each is its own canonical",
                unless_translated(flag(
                    self.is_canonical() && other.is_canonical() && are_siblings,
                )),
                -4.0,
            ),
            ("hreflang joins them", flag(is_alternate), 9.0),
            ("same id in a form or class", flag(shares_id), 4.5),
            (
                "another id in a form or class",
                unless_translated(flag(ids_differ && !shares_id)),
                -6.0,
            ),
            ("same SKU or reference", flag(same(self.facts.code, other.facts.code)), 3.5),
            ("another SKU or reference", flag(differ(self.facts.code, other.facts.code)), -4.0),
            ("same picture", flag(same(self.picture, other.picture)), 1.0),
            (
                "same picture, in another language",
                flag(is_translation && same(self.picture, other.picture)),
                2.5,
            ),
            ("another picture", flag(differ(self.picture, other.picture)), -1.0),
            ("same price and details", flag(self.facts.agree(&other.facts)), 2.0),
            ("other details", unless_translated(flag(self.facts.clash(&other.facts))), -3.0),
            ("another price", flag(differ(self.first_price, other.first_price)), -3.0),
            ("headings differ", unless_translated((2.0 - 2.0 * headings).min(1.0)), -4.0),
            ("words differ", unless_translated(1.0 - self.words.overlap(&other.words)), -2.0),
            ("numbers differ", 1.0 - self.numbers.overlap(&other.numbers), -3.0),
            ("one URL extends the other", flag(extends), 3.5),
            (
                "same number in another kind of URL",
                flag(same(a.id, b.id) && a.pattern != b.pattern),
                3.5,
            ),
            ("same last part of the URL", flag(same(a.slug, b.slug) && !extends), 2.5),
            (
                "URLs of one kind with other numbers",
                unless_translated(flag(
                    are_siblings && differ(a.id, b.id) && !shares_id && !is_declared,
                )),
                -3.5,
            ),
            ("URLs of one kind", unless_translated(flag(are_siblings)), -2.0),
        ]
    }
}

/// As in `postid-12`, or a hidden `product_id`. A name with two values belongs to other things.
fn ids<'a>(
    page: &'a Page,
    layout: &Layout,
    forms: &'a [Form],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let classes = page.class(0).split_ascii_whitespace();
    let forms = forms.iter().filter(|form| layout[form.element].region.is_content());
    let fields = forms
        .flat_map(|form| &form.fields)
        .filter(|field| matches!(field.kind, FieldKind::Hidden | FieldKind::Button));
    let values = fields.filter_map(|field| {
        Some((&*field.name, &**field.default.as_ref().or(field.choices.first())?))
    });
    let is_id = |(name, value): &(&str, &str)| {
        let name = name.to_ascii_lowercase();
        let words = [
            "product",
            "postid",
            "post_id",
            "item",
            "listing",
            "property",
            "imovel",
            "add-to-cart",
        ];
        is_digits(value) && *value != "0" && words.iter().any(|word| name.contains(word))
    };
    let mut all = Vec::from_iter(
        classes.filter_map(|class| class.rsplit_once('-')).chain(values).filter(is_id),
    );
    all.sort_unstable();
    all.dedup();
    Vec::from_iter(
        all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1).map(|same| same[0]),
    )
    .into_iter()
}
