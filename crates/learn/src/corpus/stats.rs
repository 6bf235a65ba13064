//! The faults of a corpus that make figures measured on it look better than they are.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_base::counted;
use garimpo_page::{Page, Sketch};

use super::alike::{NEAR_DUPLICATE, SAME_TEMPLATE, SAME_TEXT, Sets};
use super::split::Fold;
use super::wording::some_of;
use super::{Corpus, Entry, UNKNOWN_SITE};

/// A gap between the classes is reported from this size, if chance would give it under 1% of the time.
const LEAST_GAP: f64 = 0.05;
const LEAST_Z: f64 = 2.58;

/// What the checks need of a page, so that it is parsed only once.
#[derive(Debug, Clone)]
pub struct Facts {
    sketch: Sketch,
    has_title: bool,
}

impl Facts {
    pub fn of(page: &Page) -> Self {
        Self { sketch: Sketch::of(page), has_title: !page.title.is_empty() }
    }
}

/// A sentence for each fault. `facts` has an item for each entry, which `folds` index too.
/// With no folds, it warns of what a split by site would leave on both sides.
pub fn warnings(corpus: &Corpus, facts: &[Option<Facts>], folds: &[Fold]) -> Vec<String> {
    let check = Check { entries: &corpus.entries, facts, folds };
    let found = [
        check.parted_sites(),
        check.parted_duplicates(),
        check.parted_templates(),
        check.conflicting_labels(),
        check.one_class_sites(),
        check.unknown_sites(),
        check.tracks_label("URL", |index| Some(corpus.entries[index].url.is_none())),
        check.tracks_label("title", |index| Some(!facts.get(index)?.as_ref()?.has_title)),
        check.tracks_label("anchor", |index| Some(corpus.entries[index].anchor.is_none())),
    ];
    found.into_iter().flatten().collect()
}

/// The sets of entries whose pages have nearly the same text.
pub fn near_duplicates(facts: &[Option<Facts>]) -> Vec<Vec<usize>> {
    NEAR_DUPLICATE.sets(&sketches(facts))
}

/// The entries of each value of `key`.
pub fn members_by<'a, K: Ord>(
    entries: &'a [Entry],
    key: impl Fn(&'a Entry) -> Option<K>,
) -> BTreeMap<K, Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(key) = key(entry) {
            members.entry(key).or_default().push(index);
        }
    }
    members
}

fn sketches(facts: &[Option<Facts>]) -> Vec<Option<&Sketch>> {
    facts.iter().map(|facts| facts.as_ref().map(|facts| &facts.sketch)).collect()
}

struct Check<'a> {
    entries: &'a [Entry],
    facts: &'a [Option<Facts>],
    folds: &'a [Fold],
}

impl Check<'_> {
    fn is_parted(&self, set: &[usize]) -> bool {
        if self.folds.is_empty() {
            return set
                .iter()
                .any(|&index| self.entries[index].group != self.entries[set[0]].group);
        }
        let meets = |side: &[usize]| set.iter().any(|index| side.binary_search(index).is_ok());
        self.folds.iter().any(|fold| meets(&fold.test) && meets(&fold.train))
    }

    fn place(&self) -> &'static str {
        match self.folds.is_empty() {
            true => "in different groups, which a split may part",
            false => "on both sides of the split",
        }
    }

    fn has_both_classes(&self, set: &[usize]) -> bool {
        set.iter().any(|&index| self.entries[index].label != self.entries[set[0]].label)
    }

    fn parted_sites(&self) -> Option<String> {
        let mut groups = members_by(self.entries, |entry| Some(&entry.group));
        groups.retain(|_, members| self.is_parted(members));
        (!groups.is_empty()).then(|| {
            format!(
                "Sites or groups on both sides of the split: {} ({}). The figures do not show how \
                 unseen sites fare; `toolkit split` parts no site.",
                groups.len(),
                some_of(groups.keys())
            )
        })
    }

    /// Pages with nearly the same text, or with the same URL.
    fn with_same_url(&self, alike: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        let same_url = members_by(self.entries, |entry| entry.url.as_ref()).into_values();
        let mut sets = Sets::new(self.entries.len());
        for set in alike.into_iter().chain(same_url) {
            set.iter().for_each(|&index| sets.join(set[0], index));
        }
        sets.into_lists()
    }

    fn parted_duplicates(&self) -> Option<String> {
        let mut sets = self.with_same_url(near_duplicates(self.facts));
        sets.retain(|set| self.is_parted(set));
        let first = sets.first()?;
        let other = first.iter().find(|&&other| self.is_parted(&[first[0], other]));
        Some(format!(
            "Near-duplicates {}: {} in {}, such as {} and {}. Remove the duplicates, or give \
             their sites one `group`.",
            self.place(),
            counted(sets.iter().map(Vec::len).sum(), "page"),
            counted(sets.len(), "set"),
            self.entries[first[0]].name(),
            self.entries[*other.unwrap_or(&first[1])].name(),
        ))
    }

    fn parted_templates(&self) -> Option<String> {
        let sets = SAME_TEMPLATE.sets(&sketches(self.facts));
        let sites_of = |set: &Vec<usize>| -> BTreeSet<_> {
            set.iter().map(|&index| &self.entries[index].site).collect()
        };
        let mut shared: BTreeSet<_> =
            sets.iter().filter(|set| self.is_parted(set)).map(sites_of).collect();
        shared.retain(|sites| sites.len() > 1);
        (!shared.is_empty()).then(|| {
            format!(
                "Sites that share a template {}: {}. Give the sites of a template one `group`.",
                self.place(),
                some_of(shared.iter().map(|sites| format!("({})", some_of(sites))))
            )
        })
    }

    fn conflicting_labels(&self) -> Option<String> {
        let mut sets = self.with_same_url(SAME_TEXT.sets(&sketches(self.facts)));
        sets.retain(|set| self.has_both_classes(set));
        let pair = |set: &Vec<usize>| {
            let mut members = set.iter().map(|&index| &self.entries[index]);
            let first = members.next()?;
            let other = members.find(|entry| entry.label != first.label)?;
            Some(format!("{} against {}", first.name(), other.name()))
        };
        (!sets.is_empty()).then(|| {
            format!(
                "Conflicting labels for one URL or one text: {} ({}). Check those labels.",
                counted(sets.len(), "case"),
                some_of(sets.iter().filter_map(pair))
            )
        })
    }

    fn one_class_sites(&self) -> Option<String> {
        let mut sites = members_by(self.entries, |entry| Some(&entry.site));
        let all = sites.len();
        sites.retain(|_, members| !self.has_both_classes(members));
        (!sites.is_empty()).then(|| {
            format!(
                "Sites with one class only: {} of {all}, with {} of the {} pages ({}). There a \
                 learner can score by telling sites apart, not pages; add the missing class.",
                sites.len(),
                sites.values().map(Vec::len).sum::<usize>(),
                self.entries.len(),
                some_of(sites.keys())
            )
        })
    }

    fn unknown_sites(&self) -> Option<String> {
        let pages = self.entries.iter().filter(|entry| entry.site == UNKNOWN_SITE).count();
        (pages > 0).then(|| {
            format!(
                "Pages with no site or URL: {pages}. They count as one site, so their real sites \
                 may be on both sides of a split; fill in `site`."
            )
        })
    }

    /// A two-proportion z-test of how often each class lacks `what`.
    fn tracks_label(&self, what: &str, lacks: impl Fn(usize) -> Option<bool>) -> Option<String> {
        let (mut lacking, mut all) = ([0.0_f64; 2], [0.0_f64; 2]);
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some((label, lacks)) = entry.label.zip(lacks(index)) {
                all[usize::from(label)] += 1.0;
                lacking[usize::from(label)] += f64::from(u8::from(lacks));
            }
        }
        let [others, entities] = [0, 1].map(|class| lacking[class] / all[class]);
        let pooled = (lacking[0] + lacking[1]) / (all[0] + all[1]);
        let error = (pooled * (1.0 - pooled) * (1.0 / all[0] + 1.0 / all[1])).sqrt();
        let gap = (entities - others).abs();
        (gap >= LEAST_GAP && gap >= LEAST_Z * error).then(|| {
            format!(
                "A missing {what} tracks the label: {:.0}% of entities lack one, and {:.0}% of other \
                 pages. That tells how the pages were saved, and will not hold in a crawl.",
                100.0 * entities,
                100.0 * others
            )
        })
    }
}
