//! A page's text as hashes, blind to what changes without saying anything: dates and echoes of the URL.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use url::Position;

use crate::crawl::hash;
use crate::page::{Layout, Page, Region};
use crate::text::{is_number, tokens};

#[derive(Debug)]
pub struct Wording {
    /// Each run of text, as its hash and its length.
    pub runs: Vec<(u64, u32)>,
    /// Equal for two pages that show the same, apart from their frame.
    pub fingerprint: u64,
}

impl Wording {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let target = page.url.as_ref().map_or("", |url| &url[Position::BeforePath..]);
        let mut fingerprint = FxHasher::default();
        let mut runs = Vec::with_capacity(layout.runs.len());
        let body =
            layout.runs.iter().map(|(text, at)| (&page.text[text.clone()], layout.regions[*at]));
        for (text, region) in [(&*page.title, Region::Main)].into_iter().chain(body) {
            if target.len() > 1 && text.contains(target) {
                continue;
            }
            if region != Region::Frame {
                text.hash(&mut fingerprint);
            }
            let telling = tokens(text).filter(|token| !is_date_or_echo(token, target));
            runs.push((telling.fold(0, |run, token| hash((run, token))), text.len() as u32));
        }
        // An index whose links are all pictures differs from the next only in where they lead.
        let pictures = page.links.iter().filter(|link| link.anchor.is_empty());
        let pictures = pictures
            .filter(|link| link.element.is_some_and(|at| layout.regions[at] != Region::Frame));
        pictures.for_each(|link| {
            link.url.path_segments().and_then(Iterator::last).hash(&mut fingerprint)
        });
        Self { runs, fingerprint: fingerprint.finish() }
    }

    pub fn extend(&mut self, later: Self) {
        self.runs.extend(later.runs);
        self.fingerprint = hash((self.fingerprint, later.fingerprint));
    }
}

fn is_date_or_echo(token: &str, target: &str) -> bool {
    is_number(token)
        && (matches!(token.parse::<u32>(), Ok(0..=31 | 1900..=2100)) || target.contains(token))
}
