//! What a link promises before the site has taught anything.

use std::sync::LazyLock;

use garimpo_base::hash::hash;
use garimpo_page::text::{fold, is_number, tokens};
use rustc_hash::FxHashMap;

use crate::address::{self, has_digit};
use crate::graph::LinkText;

const MAX_WORDS: usize = 10;

/// Each word of `words.txt`, with what it adds to the log-odds that a link leads to an index.
static INDEX_WORDS: LazyLock<FxHashMap<&str, f64>> = LazyLock::new(|| {
    let lines = include_str!("words.txt").lines().filter_map(|line| line.split_once(':'));
    let weighted = lines.filter_map(|(weight, words)| Some((weight.parse::<f64>().ok()?, words)));
    weighted
        .flat_map(|(weight, words)| words.split_whitespace().map(move |word| (word, weight)))
        .collect()
});

/// What a link's URL and anchor say, wherever it stands.
pub struct Cues {
    /// Tells `/about` from `/three-room-flat-3511`, which share a pattern.
    pub shape: u64,
    pub words: Vec<u64>,
    /// Log-odds for an index, from its words.
    pub index_words: f64,
    /// Its last segment or its query has a title or a long number, as a page about one thing has.
    pub is_specific: bool,
    /// Its path as a folder, and the folders that it is in.
    pub folders: Vec<u64>,
    /// Its longest number, if that is long enough to name one thing.
    pub id: Option<u64>,
}

impl Cues {
    pub fn of(link: &LinkText) -> Self {
        let segments = address::segments(&link.url);
        let last = segments.last().map_or("", |last| address::without_ending(last));
        let query = link.url.query().unwrap_or("");
        let length = tokens(last).count();
        let has_id =
            tokens(last).chain(tokens(query)).any(|token| is_number(token) && token.len() >= 3);
        let folder = segments.iter().rev().nth(1).map_or("", |folder| folder);
        let (name, anchor, folder) = (fold(last), fold(&link.anchor), fold(folder));
        let all =
            tokens(&name).chain(tokens(&anchor)).filter(|word| !is_number(word) && word.len() > 2);
        let mut words: Vec<u64> = all.take(MAX_WORDS).map(hash).collect();
        words.sort_unstable();
        words.dedup();
        let numbers =
            tokens(&link.url[url::Position::BeforePath..]).filter(|token| is_number(token));
        let id = numbers.max_by_key(|number| number.len()).filter(|number| number.len() >= 4);
        let mut folders = vec![0];
        for segment in &segments {
            folders.push(hash((folders.last(), address::without_ending(segment))));
        }
        Self {
            shape: hash((length > 2, length > 4, has_digit(last))),
            words,
            index_words: (index_words(&name) + index_words(&anchor)) / 2.0
                + index_words(&folder) / 2.0,
            is_specific: has_id || length > 3,
            folders,
            id: id.map(hash),
        }
    }
}

/// The words' weight, thinned by the words around them: "Homes for sale" names an index, and
/// "Ten things to know before a sale" does not.
fn index_words(text: &str) -> f64 {
    let (mut sum, mut worst, mut others) = (0.0, 0.0, 0.0);
    for word in tokens(text).filter(|word| word.len() > 2 && !is_number(word)) {
        match INDEX_WORDS.get(word) {
            Some(&weight) if weight < 0.0 => worst = weight.min(worst),
            Some(&weight) => sum += weight,
            None => others += 1.0,
        }
    }
    worst + f64::min(sum, 4.0) / (1.0 + others / 2.0)
}
