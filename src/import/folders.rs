//! Labels, sites and sides from the names of folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_learn::corpus::classes::is_detail;
use garimpo_learn::corpus::columns::is_among;
use garimpo_learn::corpus::labels::{meaning, meaning_of_name, spelling};
use garimpo_learn::corpus::manifest::{side, site_name};
use garimpo_learn::corpus::saved::{self, absolute};
use garimpo_learn::corpus::{Entry, Part, parse_url};
use garimpo_page::site_of;

use super::{Importer, Stored, origin};

/// What lies beside saved pages without being worth a word.
const CLUTTER: &str = "css js png jpg jpeg gif svg webp ico woff woff2 ttf db ini md";

impl Importer<'_> {
    /// Adds a page, or all the pages in and below a folder.
    pub(super) fn add_saved(&mut self, source: &Path) -> Result<()> {
        let mut files = saved::files_under(source)?;
        // An earlier import may lie inside its source.
        let (root, out) = (absolute(source), absolute(self.settings.out));
        let inside = |file: &Path| root.join(file.strip_prefix(source).unwrap_or(file));
        files.retain(|file| root.starts_with(&out) || !inside(file).starts_with(&out));
        let (pages, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|f| saved::is_page(f));
        if pages.is_empty() {
            let problem = "holds no HTML page; name a list of URLs or a WARC file by itself";
            return Err(Error::in_file(source, problem));
        }
        for file in others.iter().filter(|file| !is_among(&saved::extension(file), CLUTTER)) {
            self.skip(file.display(), "is not HTML");
        }

        // The source's own name counts, as in `import pos neg`.
        let top = if source.is_dir() { root.parent() } else { root.ancestors().nth(2) };
        let top = top.unwrap_or(Path::new(""));
        let paths: Vec<_> = pages.iter().map(|page| relative_to(top, &inside(page))).collect();
        let layout = Layout::of(&paths, self.settings.open.positive.as_deref());
        let own_side = side_of_source(&root);
        let (mut entries, mut folders) = (Vec::new(), Vec::new());
        for (page, path) in pages.into_iter().zip(&paths) {
            match self.settings.label.map_or_else(|| layout.label(path), Ok) {
                Ok(label) => {
                    folders.push(layout.site_folder(path));
                    entries.push(Entry {
                        url: origin::url_in_name(&page),
                        label: Some(label),
                        class: layout.class(path).filter(|_| self.settings.label.is_none()),
                        part: folders_of(path)
                            .iter()
                            .skip(1)
                            .find_map(|name| side(name))
                            .or(own_side),
                        notes: vec![("imported_from".into(), path.join("/"))],
                        ..Entry::bare(page)
                    });
                }
                Err(reason) => self.skip(page.display(), reason),
            }
        }
        if entries.is_empty() {
            let problem = "has no folder that gives a label, such as pos and neg; name the \
                           entities' folder with --positive, or label all its pages with --label";
            return Err(Error::in_file(source, problem));
        }
        let stored = self.store(entries)?;
        let kept =
            stored.into_iter().zip(folders).filter_map(|(stored, folder)| Some((stored?, folder)));
        for (mut stored, site) in with_sites(kept.collect()) {
            stored.entry.site = site.unwrap_or_default();
            self.keep(stored);
        }
        Ok(())
    }
}

/// Gives a page with no URL the site of most pages in its folder, or else the folder's name.
fn with_sites(
    pages: Vec<(Stored, Option<&str>)>,
) -> impl Iterator<Item = (Stored, Option<String>)> {
    let mut sites_in = BTreeMap::<_, Vec<_>>::new();
    for (stored, folder) in &pages {
        let site = stored.entry.url.as_ref().map(site_of);
        if let Some(folder) = folder {
            sites_in.entry(*folder).or_default().extend(site);
        }
    }
    let site_of_folder = |(folder, sites): (_, Vec<String>)| {
        let named = || parse_url(folder).map_or_else(|| site_name(folder), |url| site_of(&url));
        (folder, origin::majority(sites).map_or_else(named, |(site, _)| site))
    };
    let sites: BTreeMap<_, _> = sites_in.into_iter().map(site_of_folder).collect();
    pages.into_iter().map(move |(stored, folder)| {
        let site =
            folder.filter(|_| stored.entry.url.is_none()).map(|folder| sites[folder].clone());
        (stored, site)
    })
}

/// A source named `test` is a side of a split only if the other side lies beside it.
fn side_of_source(source: &Path) -> Option<Part> {
    let side_of = |path: &Path| side(path.file_name()?.to_str()?);
    let own = side_of(source)?;
    let mut neighbours = source.parent()?.read_dir().ok()?.flatten();
    neighbours.any(|file| side_of(&file.path()).is_some_and(|other| other != own)).then_some(own)
}

fn relative_to(top: &Path, path: &Path) -> Vec<String> {
    let names = path.strip_prefix(top).unwrap_or(path).iter();
    names.map(|name| name.to_string_lossy().into_owned()).collect()
}

fn folders_of(path: &[String]) -> &[String] {
    &path[..path.len() - 1]
}

/// What the names in a tree of pages stand for. A path is a list of names, from the source's own.
struct Layout<'a> {
    positive: Option<&'a str>,
    /// The names of the folders at each depth.
    levels: Vec<BTreeSet<&'a str>>,
    /// The depths at which every folder's name is a label.
    label_depths: Vec<usize>,
    /// That at which the folders are three classes or more, such as detail, listing and other.
    class_depth: Option<usize>,
}

impl<'a> Layout<'a> {
    fn of(paths: &'a [Vec<String>], positive: Option<&'a str>) -> Self {
        let mut levels = Vec::<BTreeSet<_>>::new();
        for (depth, name) in paths.iter().flat_map(|path| folders_of(path).iter().enumerate()) {
            levels.resize_with(levels.len().max(depth + 1), BTreeSet::new);
            levels[depth].insert(name.as_str());
        }
        let has_words = levels.iter().skip(1).flatten().any(|name| meaning_of_name(name).is_some());
        let holds_labels = |names: &BTreeSet<&str>| match positive {
            Some(positive) => names.iter().any(|name| spelling(name) == spelling(positive)),
            // `1` and `no` are labels only beside their opposites, and for want of plainer ones.
            None => {
                let meanings: BTreeSet<_> = names.iter().map(|name| meaning(name)).collect();
                !has_words && meanings == [Some(false), Some(true)].into()
            }
        };
        let mut label_depths: Vec<_> =
            (0..levels.len()).filter(|&at| holds_labels(&levels[at])).collect();
        if positive.is_some() && label_depths.is_empty() {
            // Another source is the entities' folder.
            label_depths.push(0);
        }
        let are_classes = |names: &BTreeSet<&str>| {
            let is_other = |name: &&str| meaning_of_name(name) == Some(false);
            names.len() > 2
                && names.iter().any(|name| is_detail(name))
                && names.iter().any(is_other)
        };
        let class_depth = levels.iter().position(are_classes).filter(|_| positive.is_none());
        Self { positive, levels, label_depths, class_depth }
    }

    fn class(&self, path: &[String]) -> Option<String> {
        folders_of(path).get(self.class_depth?).cloned()
    }

    /// The label that the folder at `depth` of `path` gives.
    fn label_at(&self, path: &[String], depth: usize) -> Option<bool> {
        let name = &path[depth];
        if let Some(at) = self.class_depth {
            return (at == depth).then(|| is_detail(name));
        }
        match (self.positive, self.label_depths.contains(&depth)) {
            (Some(positive), is_label) => is_label.then(|| spelling(positive) == spelling(name)),
            (None, true) => meaning(name),
            (None, false) => meaning_of_name(name),
        }
    }

    fn label(&self, path: &[String]) -> Result<bool, &'static str> {
        let below: BTreeSet<_> =
            (1..path.len() - 1).filter_map(|at| self.label_at(path, at)).collect();
        if below.len() > 1 {
            return Err("is in both a positive and a negative folder");
        }
        let of_source = || (path.len() > 1).then(|| self.label_at(path, 0))?;
        // As in `pos12.html`.
        let of_file = || {
            meaning_of_name(path.last()?.split(|c: char| c == '.' || c.is_ascii_digit()).next()?)
        };
        below
            .first()
            .copied()
            .or_else(of_source)
            .or_else(of_file)
            .ok_or("is in no folder that gives a label")
    }

    /// The folder that stands for the page's site: one named as a domain, or else the first that
    /// tells pages apart without being a label or a side.
    fn site_folder(&self, path: &'a [String]) -> Option<&'a str> {
        let folders = folders_of(path);
        let is_free = |&at: &usize| self.label_at(path, at).is_none() && side(&path[at]).is_none();
        let free = || (0..folders.len()).filter(is_free);
        let domain = free().find(|&at| parse_url(&path[at]).is_some());
        let at = domain.or_else(|| free().find(|&at| self.levels[at].len() > 1))?;
        Some(&path[at])
    }
}
