//! A page or a link becomes a sparse vector, in two steps: an [`Observation`] is made once, and a
//! [`Vocabulary`] fitted on the training side turns it into a [`Row`].

mod classic;
mod gain;
mod matrix;
mod observation;
mod rich;
mod settings;
mod url_text;
mod vocabulary;

use garimpo_page::{Layout, Page};
use url::Url;

pub use gain::{information_gain, rank};
pub use matrix::{Matrix, Row, View};
pub use observation::Observation;
pub use settings::{FeatureSet, FeatureSettings, Task};
pub use vocabulary::Vocabulary;

pub fn observe_page(page: &Page, settings: &FeatureSettings) -> Observation {
    match settings.set {
        FeatureSet::Classic => classic::page(page, settings),
        FeatureSet::Structural => classic::page_structure(page),
        FeatureSet::Rich => rich::page(page, &Layout::of(page), settings),
    }
}

/// As [`observe_page`], for a caller that has the page's layout already.
pub fn observe_laid_out(page: &Page, layout: &Layout, settings: &FeatureSettings) -> Observation {
    match settings.set {
        FeatureSet::Rich => rich::page(page, layout, settings),
        _ => observe_page(page, settings),
    }
}

pub fn observe_link(url: &Url, anchor: &str, settings: &FeatureSettings) -> Observation {
    match settings.set {
        FeatureSet::Classic | FeatureSet::Structural => classic::link(url, anchor, settings),
        FeatureSet::Rich => rich::link(url, anchor, settings),
    }
}

/// The names of [`Observation::numbers`].
pub fn number_names(task: Task, set: FeatureSet) -> Vec<&'static str> {
    match (task, set) {
        (Task::Page, FeatureSet::Classic) => Vec::new(),
        (Task::Page, FeatureSet::Structural) => classic::PAGE_NUMBERS.to_vec(),
        (Task::Page, FeatureSet::Rich) => rich::page_number_names(),
        (Task::Link, FeatureSet::Rich) => rich::link_number_names(),
        (Task::Link, _) => classic::LINK_NUMBERS.to_vec(),
    }
}
