//! Documents whose subjects are known, from which a study draws its examples.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, seed};
use garimpo_learn::corpus::{self, saved};
use garimpo_topic::{Example, documents};
use percent_encoding::percent_decode_str;
use rand::seq::IteratorRandom;

use crate::experiment::section::Section;

const MAX_DRAWS: usize = 1_000;

/// Each subject's files. A file may have several subjects.
pub struct Subjects(pub BTreeMap<String, BTreeSet<PathBuf>>);

/// How examples are drawn.
#[derive(serde::Serialize)]
pub struct Draws {
    pub examples: usize,
    pub draws: usize,
    pub seed: u64,
}

impl Draws {
    pub fn read(section: &mut Section) -> Result<Self> {
        Ok(Self {
            examples: section.count("examples", MAX_DRAWS)?.unwrap_or(5),
            draws: section.count("draws", MAX_DRAWS)?.unwrap_or(1),
            seed: section.get("seed")?.unwrap_or(0),
        })
    }

    /// The files of each draw of examples.
    pub fn of<'a>(&self, subject: &str, files: &'a BTreeSet<PathBuf>) -> Vec<Vec<&'a PathBuf>> {
        let mut rng = seed::rng(self.seed, subject);
        (0..self.draws).map(|_| files.iter().choose_multiple(&mut rng, self.examples)).collect()
    }
}

impl Subjects {
    /// A saved site with a `labels.tsv` of paths and subjects, or a folder with one for each subject.
    pub fn read(folder: &Path, draws: &Draws) -> Result<Self> {
        let mut subjects = BTreeMap::<String, BTreeSet<PathBuf>>::new();
        let labels = folder.join("labels.tsv");
        if labels.is_file() {
            for (path, subject) in corpus::read_truth(&labels)? {
                subjects.entry(subject).or_default().insert(file_of(folder, &path));
            }
        } else {
            for file in saved::files_under(folder)? {
                let mut parts = file.strip_prefix(folder).unwrap_or(&file).iter();
                if let (Some(subject), Some(_)) = (parts.next(), parts.next()) {
                    subjects
                        .entry(subject.to_string_lossy().into())
                        .or_default()
                        .insert(file.clone());
                }
            }
        }
        subjects.retain(|_, files| files.len() > draws.examples);
        if subjects.is_empty() {
            let problem = format!(
                "has no subject with more than {} documents; give it a labels.tsv of paths and subjects, or a folder for each subject",
                draws.examples
            );
            return Err(Error::in_file(folder, problem));
        }
        Ok(Self(subjects))
    }
}

/// Where a saved site keeps the page at this path.
pub fn file_of(site: &Path, path: &str) -> PathBuf {
    site.join("root").join(percent_decode_str(path).decode_utf8_lossy().trim_start_matches('/'))
}

pub fn example(file: &Path) -> Result<Example> {
    let found = documents::read(file)?.documents.into_iter();
    Ok(Example { name: String::new(), text: found.map(|(_, document)| document.text).collect() })
}
