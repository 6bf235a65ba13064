//! A page's text and links as hashes, blind to what changes without saying anything: dates, echoes
//! of the URL, and ids of the visit.

use garimpo_base::hash::hash;
use garimpo_page::text::{is_number, tokens};
use garimpo_page::{Layout, Page, Region};
use rustc_hash::FxHashMap;
use url::{Position, Url};

#[derive(Debug)]
pub struct Wording {
    /// Each run of text, as its hash and its length.
    pub runs: Vec<(u64, u32)>,
    pub fingerprint: Fingerprint,
}

/// Equal for two pages that show the same, apart from their frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    pub text: u64,
    links: u64,
}

impl Wording {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let target = page.url.as_ref().map_or("", |url| &url[Position::BeforePath..]);
        let (mut runs, mut whole) = (Vec::with_capacity(page.runs.len() + 1), 0);
        let mut add = |text: &str, region, words: u64| {
            if target.len() <= 1 || text.len() < target.len() || !text.contains(target) {
                whole = if region == Region::Boilerplate { whole } else { hash((whole, text)) };
                runs.push((words, text.len() as u32));
            }
        };
        let in_title = tokens(&page.title).filter(|token| !is_date_or_echo(token, target));
        add(&page.title, Region::Main, in_title.fold(0, |all, token| hash((all, hash(token)))));
        for run in page.worded_runs() {
            let telling =
                run.words.iter().filter(|word| !is_date_or_echo(page.spelling(word), target));
            add(
                run.text,
                layout[run.element].region,
                telling.fold(0, |all, word| hash((all, word.hash))),
            );
        }
        Self { runs, fingerprint: Fingerprint { text: whole, links: hash_links(page, layout) } }
    }

    pub fn extend(&mut self, later: Self) {
        self.runs.extend(later.runs);
        self.fingerprint.text = hash((self.fingerprint, later.fingerprint));
    }
}

fn is_date_or_echo(token: &str, target: &str) -> bool {
    is_number(token)
        && (matches!(token.parse::<u32>(), Ok(0..=31 | 1900..=2100)) || echoes(token, target))
}

fn echoes(number: &str, target: &str) -> bool {
    target
        .as_bytes()
        .windows(number.len())
        .any(|part| part[0] == number.as_bytes()[0] && part == number.as_bytes())
}

/// Of each link, only what a copy of the page would keep: its last segment, and the parameters that
/// neither echo the page's own nor ride on links to different paths.
fn hash_links(page: &Page, layout: &Layout) -> u64 {
    fn pairs(url: &Url) -> impl Iterator<Item = &str> {
        url.query().into_iter().flat_map(|query| query.split('&'))
    }
    let mut sole_paths = FxHashMap::<&str, Option<&str>>::default();
    for url in page.links.iter().map(|link| &link.url) {
        for pair in pairs(url) {
            sole_paths.entry(pair).or_insert(Some(url.path())).take_if(|path| *path != url.path());
        }
    }
    let name = |pair: &str| hash(pair.split('=').next());
    let own_names: Vec<u64> = page.url.iter().flat_map(pairs).map(name).collect();
    let is_in_frame =
        |at: Option<usize>| at.is_none_or(|at| layout[at].region == Region::Boilerplate);
    let links = page.links.iter().filter(|link| !is_in_frame(link.element));
    links.fold(0, |all, link| {
        // A link such as `?sort=price` has the page's own path, whatever that is.
        let is_own_path = page.url.as_ref().is_some_and(|own| own.path() == link.url.path());
        let last = link.url.path().rsplit('/').find(|segment| !segment.is_empty());
        let last = last.filter(|_| !is_own_path).and_then(|segment| segment.split(';').next());
        let kept = pairs(&link.url)
            .filter(|pair| sole_paths[pair].is_some() && !own_names.contains(&name(pair)));
        kept.fold(hash((all, last)), |all, pair| hash((all, pair)))
    })
}
