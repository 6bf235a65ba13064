//! Names one page of a site, whatever its URL.

/// How many alternatives the `property_types` rule has.
pub const PROPERTY_TYPES: u32 = 4;
/// A filter asks for a type of property and from one to this many bedrooms.
pub const FILTER_BEDROOMS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Home,
    Sale,
    Rent,
    Advert,
    /// An advert under a URL with a tracking parameter.
    Tracked,
    Print,
    Photo,
    /// A neighbourhood, presented much as an advert is.
    District,
    Filter,
    Blog,
    Article,
    Tag,
    Agent,
    About,
    Contact,
    /// The area that robots.txt disallows.
    Private,
    Robots,
}

/// Each kind with its name in the rules.
pub const KINDS: [(Kind, &str); 17] = [
    (Kind::Home, "home"),
    (Kind::Sale, "sale"),
    (Kind::Rent, "rent"),
    (Kind::Advert, "advert"),
    (Kind::Tracked, "tracked"),
    (Kind::Print, "print"),
    (Kind::Photo, "photo"),
    (Kind::District, "district"),
    (Kind::Filter, "filter"),
    (Kind::Blog, "blog"),
    (Kind::Article, "article"),
    (Kind::Tag, "tag"),
    (Kind::Agent, "agent"),
    (Kind::About, "about"),
    (Kind::Contact, "contact"),
    (Kind::Private, "private"),
    (Kind::Robots, "robots"),
];

/// The kinds whose items have ids. These take turns, so that one URL pattern can serve them all.
pub const NUMBERED: [Kind; 5] =
    [Kind::Advert, Kind::District, Kind::Article, Kind::Tag, Kind::Agent];

impl Kind {
    pub fn named(name: &str) -> Self {
        let found = KINDS.iter().find(|kind| kind.1 == name);
        found.unwrap_or_else(|| panic!("the bundled rules name an unknown page, `{name}`")).0
    }

    pub fn name(self) -> &'static str {
        KINDS.iter().find(|kind| kind.0 == self).expect("every kind is listed").1
    }

    /// The kind of page that this one shows a side of.
    pub fn subject(self) -> Self {
        match self {
            Self::Tracked | Self::Print | Self::Photo => Self::Advert,
            Self::Filter => Self::District,
            other => other,
        }
    }

    pub fn turn(self) -> Option<u64> {
        NUMBERED.iter().position(|&kind| kind == self.subject()).map(|turn| turn as u64)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub kind: Kind,
    /// Which advert, article or neighbourhood, from 0.
    pub item: u32,
    /// Which page of results, photo of an advert or filter of a neighbourhood, from 1.
    pub page: u32,
}

impl Route {
    pub fn new(kind: Kind, item: u32) -> Self {
        Self { kind, item, page: 1 }
    }

    /// The type of property and the bedrooms that a filter asks for.
    pub fn facets(self) -> (u32, u32) {
        ((self.page - 1) / FILTER_BEDROOMS, (self.page - 1) % FILTER_BEDROOMS + 1)
    }
}
