//! Chooses, of the addresses that a page holds outside its links, those that may lead to a list.

use garimpo_base::hash::hash;
use garimpo_page::{Field, FieldKind, Form, Holder, is_picture};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use crate::address;
use crate::reading::Reading;
use crate::sighting::Sighting;

/// Fewer addresses of one pattern in a script are its settings, not a list.
const LEAST_LIST: usize = 3;
const MAX_CHANGES: usize = 200;
/// A sort order is a form on every list, and says the same on each.
const ACTIONS_PER_FORM: usize = 2;
const MAX_SCRIPT_FILES: usize = 8;
const LIBRARIES: [&str; 11] = [
    "jquery",
    "bootstrap",
    "vendor",
    "polyfill",
    "analytics",
    "wp-includes",
    "framework",
    "swiper",
    "slick",
    "/plugins/",
    "cart",
];

#[derive(Default)]
pub struct Hidden {
    /// The actions that were submitted, by the names of their form's fields.
    forms: FxHashMap<u64, Vec<Url>>,
    script_files: FxHashSet<Url>,
}

impl Hidden {
    /// `is_entity_url` says whether such URLs have given entities.
    pub fn of_page(
        &mut self,
        reading: &Reading,
        is_entity: bool,
        needs_scripts: bool,
        is_entity_url: impl Fn(&Url) -> bool,
    ) -> Vec<Sighting> {
        let linked =
            FxHashSet::from_iter(reading.sightings.iter().map(|sighting| sighting.url.as_str()));
        let unlinked = reading.scripted.iter().filter(|sighting| {
            !linked.contains(sighting.url.as_str()) && !is_picture(&sighting.url)
        });
        let mut sizes = FxHashMap::<u64, usize>::default();
        unlinked.clone().for_each(|sighting| *sizes.entry(sighting.place).or_default() += 1);
        let kept = unlinked.filter(|sighting| match sighting.holder {
            Some(Holder::Data) => {
                sizes[&sighting.place] >= LEAST_LIST
                    || sighting.is_pager
                    || is_entity_url(&sighting.url)
            }
            Some(Holder::Fetch) => !is_entity,
            Some(Holder::ScriptFile) => {
                needs_scripts && !is_entity && self.takes_script(&sighting.url)
            }
            _ => true,
        });
        let mut found = Vec::from_iter(kept.cloned());
        for form in reading.forms.iter().filter(|form| form.is_get) {
            found.extend(self.submissions(form));
        }
        found
    }

    fn takes_script(&mut self, url: &Url) -> bool {
        let is_library = LIBRARIES.iter().any(|name| url.as_str().contains(name));
        !is_library
            && self.script_files.len() < MAX_SCRIPT_FILES
            && self.script_files.insert(url.clone())
    }

    /// With its defaults, and then with one choice at a time.
    fn submissions(&mut self, form: &Form) -> Vec<Sighting> {
        let shown = form.fields.iter().filter(|field| field.kind != FieldKind::Hidden);
        let signature = hash(Vec::from_iter(shown.map(|field| &field.name)));
        let (actions, mut action) = (self.forms.entry(signature).or_default(), form.action.clone());
        action.set_query(None);
        let is_new = actions.len() < ACTIONS_PER_FORM
            && !actions.contains(&action)
            && !form.fields.is_empty();
        actions.extend(is_new.then_some(action));

        let changes =
            form.changes().filter(|(field, _)| is_new || address::is_page_name(&field.name));
        let all = is_new.then_some(None).into_iter().chain(changes.take(MAX_CHANGES).map(Some));
        let sight = |change: Option<(&Field, &str)>| {
            let place =
                hash((signature, change.map(|(field, _)| field.kind.min(FieldKind::Select) as u8)));
            Sighting { place, is_form: true, ..Sighting::unseen(form.url(change), None) }
        };
        all.map(sight).collect()
    }
}

/// The addresses in the JSON or the script at `url`, and the next page of a JSON list that names none.
pub fn of_data(url: &Url, found: &[Sighting], has_news: bool) -> Vec<Sighting> {
    let is_script = url.path().ends_with(".js");
    let mut sizes = FxHashMap::<u64, usize>::default();
    found.iter().for_each(|sighting| *sizes.entry(sighting.place).or_default() += 1);
    let is_wanted = |sighting: &&Sighting| {
        !is_script || sighting.holder == Some(Holder::Fetch) || sizes[&sighting.place] >= LEAST_LIST
    };
    let mut kept = Vec::from_iter(found.iter().filter(is_wanted).cloned());
    for more in kept.iter_mut().filter(|sighting| {
        sighting.url.path() == url.path() || sighting.url.path().ends_with(".json")
    }) {
        more.holder = Some(Holder::Fetch);
    }
    if has_news && !is_script && !kept.iter().any(|sighting| sighting.url.path() == url.path()) {
        let next = address::page_number(url)
            .map(|number| address::with_page(url, number.saturating_add(1)));
        kept.extend(next.map(|url| Sighting::unseen(url, Some(Holder::Fetch))));
    }
    kept
}
