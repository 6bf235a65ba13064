//! Opening a corpus from the files and folders that a user names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use garimpo_base::{Error, Result};

use super::{Corpus, Entry, OpenOptions, manifest, saved};

impl Corpus {
    /// Reads manifests, and folders that hold a `manifest.csv`, as one corpus.
    pub fn open(sources: &[PathBuf], options: &OpenOptions) -> Result<Self> {
        let mut reader = manifest::Reader::new(options);
        for source in sources {
            let inside = source.join(manifest::FILE_NAME);
            if inside.is_file() {
                reader.read(&inside)?;
            } else if !source.is_dir() && !saved::is_page(source) {
                reader.read(source)?;
            } else if options.ignore_labels {
                reader.entries.extend(saved::pages_under(source)?.into_iter().map(Entry::bare));
            } else {
                return Err(Error::in_file(
                    source,
                    "is neither a manifest nor a folder with a manifest.csv; \
                     `toolkit corpus import` makes one from saved pages",
                ));
            }
        }
        let corpus = reader.finish()?;
        tracing::info!(
            rows = corpus.entries.len(),
            sites = BTreeSet::from_iter(corpus.entries.iter().map(|entry| &entry.site)).len(),
            "corpus opened"
        );
        Ok(corpus)
    }
}
