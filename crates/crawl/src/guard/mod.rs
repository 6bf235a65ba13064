//! Keeps every strategy out of traps and away from copies.
//!
//! A guard only holds a link back. Held links are judged again when nothing else is left, so what
//! the crawl has learned in the meantime can still free them.

mod endless;
mod variants;
mod wording;

use endless::EndlessRegions;
use garimpo_page::Holder;
use url::Url;
use variants::Variants;

use super::address;
use super::graph::{Graph, Hold, LinkId, PageId};
use crate::sighting::Sighting;

pub use variants::is_noise;
pub use wording::Wording;

/// `/sao-paulo/sao-paulo/` is a state and a city; a third time is a relative link gone wrong.
const MAX_REPEATS: usize = 2;
const FILE_ENDINGS: &str = "7z avi avif bmp css csv doc docx eot exe gif gz ico ics jpeg jpg js json \
    m4a mov mp3 mp4 ogg otf pdf png ppt pptx rar rss svg tar tif tiff ttf wav webm webp woff woff2 xls \
    xlsx xml zip";

#[derive(Default)]
pub struct Guards {
    variants: Variants,
    endless: EndlessRegions,
}

impl Guards {
    /// Learns from a page that was just read, and its links.
    pub fn learn(
        &mut self,
        graph: &Graph,
        page: PageId,
        wording: &Wording,
        links: &[(LinkId, &Sighting)],
    ) {
        self.variants.learn(graph, page, wording);
        self.endless.learn(graph, page, wording, links);
    }

    /// Learns from a request that gave no page.
    pub fn learn_failure(&mut self, graph: &Graph, link: LinkId) {
        self.endless.learn_failure(graph, link);
    }

    /// Why a link should wait. On its `last_chance`, a mere presumption no longer holds it.
    pub fn hold(&self, graph: &Graph, link: LinkId, last_chance: bool) -> Option<Hold> {
        let url = &graph.link_url(link);
        if graph.links[link].depth == 0 {
            None
        } else if is_file(url)
            && !matches!(graph.links[link].shown.holder, Some(Holder::Fetch | Holder::ScriptFile))
        {
            Some(Hold::NotAPage)
        } else if repeats_itself(url) {
            Some(Hold::RepeatingUrl)
        } else if self.variants.is_variant(graph, &graph.links[link], last_chance) {
            Some(Hold::UrlVariant)
        } else {
            self.endless.hold(graph, link)
        }
    }
}

fn is_file(url: &Url) -> bool {
    url.path().rsplit_once('.').is_some_and(|(_, ending)| {
        ending.len() <= 5 && FILE_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
    })
}

fn repeats_itself(url: &Url) -> bool {
    fn too_often<T: Ord>(mut items: Vec<T>) -> bool {
        items.sort_unstable();
        items.chunk_by(T::eq).any(|same| same.len() > MAX_REPEATS)
    }
    let mut names = address::segments(url);
    // Search pages keep an empty filter as a filler, as in `/all/all/all/centre`.
    let ends_in_repeat = names.last().is_some_and(|last| names[..names.len() - 1].contains(last));
    names.retain(|name| ends_in_repeat && name.len() > 1);
    too_often(names)
        || too_often(url.query_pairs().filter(|(_, value)| !value.is_empty()).collect())
}
