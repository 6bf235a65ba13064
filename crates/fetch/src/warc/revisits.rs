//! Revisit records, which stand for the body of another record.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use url::Url;

use super::Exchange;
use super::message::Head;
use crate::{Failure, Response};

/// Records are known by their numbers in the file.
#[derive(Default)]
pub struct Revisits {
    /// By a record's id, by its payload's digest, and by its URL, where the latest counts.
    originals: FxHashMap<String, usize>,
    unmatched: Vec<(Vec<String>, Revisit)>,
    by_original: BTreeMap<usize, Vec<Revisit>>,
}

struct Revisit {
    url: Url,
    /// Its own status and headers, if it has any that describe a page.
    own: Option<Response>,
}

impl Revisits {
    pub fn note_original(&mut self, number: usize, head: &Head, url: &Url) {
        let names = ["warc-record-id", "warc-payload-digest"].map(|name| head.field(name));
        let names = names.into_iter().flatten().chain([url.as_str()]);
        self.originals.extend(names.map(|name| (name.to_owned(), number)));
    }

    /// `earlier` is the URL that it refers to, if it names one.
    pub fn add(&mut self, head: &Head, url: Url, earlier: Option<Url>, own: Option<Response>) {
        let is_unmodified = head.field("warc-profile").is_some_and(|p| p.contains("not-modified"));
        let by_url = earlier.or_else(|| is_unmodified.then(|| url.clone())).map(String::from);
        let names = ["warc-refers-to", "warc-payload-digest"].map(|name| head.field(name));
        let names = Vec::from_iter(names.into_iter().flatten().map(String::from).chain(by_url));
        let revisit = Revisit { url, own: own.filter(|own| own.status != 304) };
        match self.original(&names) {
            Some(number) => self.by_original.entry(number).or_default().push(revisit),
            None => self.unmatched.push((names, revisit)),
        }
    }

    fn original(&self, names: &[String]) -> Option<usize> {
        names.iter().find_map(|name| self.originals.get(name)).copied()
    }

    /// At the end of the file, since an original may come last. Gives those that have none.
    pub fn settle(&mut self) -> Vec<Exchange> {
        let mut orphans = Vec::new();
        for (names, revisit) in std::mem::take(&mut self.unmatched) {
            let why = "it is a revisit of a record in another file; join the files with `cat`";
            match self.original(&names) {
                Some(number) => self.by_original.entry(number).or_default().push(revisit),
                None => orphans.push(Exchange {
                    url: revisit.url,
                    response: Err(Failure::Broken(why.into())),
                }),
            }
        }
        orphans
    }

    pub fn are_waiting(&self) -> bool {
        !self.by_original.is_empty()
    }

    pub fn wait_for(&self, number: usize) -> bool {
        self.by_original.contains_key(&number)
    }

    /// The next of those that stand for this record.
    pub fn take(&mut self, number: usize, original: &Response) -> Option<Exchange> {
        let Some(Revisit { url, own }) = self.by_original.get_mut(&number)?.pop() else {
            self.by_original.remove(&number);
            return None;
        };
        let response = own.map_or_else(
            || original.clone(),
            |own| Response { body: original.body.clone(), ..own },
        );
        Some(Exchange { url, response: Ok(response) })
    }
}
