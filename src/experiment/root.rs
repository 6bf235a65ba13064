use super::section::Section;
use garimpo_base::Result;
use std::path::{Path, PathBuf};

/// The folder that an experiment's paths start from.
#[derive(Clone, Copy)]
pub(super) struct Root<'a>(pub &'a Path);

impl Root<'_> {
    /// A folder here, if there is one of this name.
    pub fn folder_or_name(self, written: String) -> String {
        let folder = self.0.join(&written);
        if folder.is_dir() { folder.to_string_lossy().into_owned() } else { written }
    }

    /// The paths that `section` gives under `key`, which must exist.
    pub(super) fn find_all(self, section: &mut Section, key: &str) -> Result<Vec<PathBuf>> {
        let find = |section: &Section, written: &str| {
            let path = self.0.join(written.replace('\\', "/"));
            let problem = format!(
                "{} is not there; give the folder that `{written}` lies in with --data",
                path.display()
            );
            if path.exists() { Ok(path) } else { Err(section.error(key, problem)) }
        };
        section.list::<String>(key)?.iter().map(|written| find(section, written)).collect()
    }

    /// A model's file, or else the name of a bundled one.
    pub(super) fn model(self, written: String) -> String {
        let path = self.0.join(&written);
        if path.is_file() { path.to_string_lossy().into_owned() } else { written }
    }
}

pub(super) fn one_path(section: &mut Section, root: Root, key: &str) -> Result<PathBuf> {
    match <[_; 1]>::try_from(root.find_all(section, key)?) {
        Ok([path]) => Ok(path),
        Err(paths) if paths.is_empty() => Err(section.missing(key)),
        Err(_) => Err(section.error(key, format!("`{key}` takes one folder"))),
    }
}
