//! A person's labels, which outrank the detector's verdicts.

use std::collections::BTreeMap;

use garimpo_base::Result;
use rusqlite::{OptionalExtension, params};
use rustc_hash::FxHashSet;
use url::Url;

use super::{Store, parsed_at, to_json};

const COPIES: &str = "labelled copies";
pub(super) const REJECTED_COPIES: &str = "rejected copies";

/// For each page that is labelled an entity and repeats another page, the id that they share.
pub type LabelledCopies = BTreeMap<Url, String>;

impl Store {
    pub fn replace_labels(&self, labels: &[(Url, bool)], copies: &LabelledCopies) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            transaction.execute("DELETE FROM labels", [])?;
            for (url, is_entity) in labels {
                let sql = "INSERT OR REPLACE INTO labels VALUES (?, ?)";
                transaction.prepare_cached(sql)?.execute(params![url.as_str(), is_entity])?;
            }
            let sql = "INSERT OR REPLACE INTO settings VALUES (?, ?)";
            transaction.execute(sql, params![COPIES, to_json(copies)])?;
            transaction.commit()
        })
    }

    pub(crate) fn label_of(&self, url: &Url) -> Result<Option<bool>> {
        let sql = "SELECT is_entity FROM labels WHERE url = ?";
        self.with(|db| {
            db.prepare_cached(sql)?.query_row([url.as_str()], |row| row.get(0)).optional()
        })
    }

    /// By copy, the page through which a person rejected it in an earlier visit.
    pub(crate) fn rejected_copies(&self) -> Result<BTreeMap<Url, Url>> {
        Ok(self.get(REJECTED_COPIES)?.unwrap_or_default())
    }

    /// Those of them whose label has not been taken back.
    pub(super) fn copies_still_rejected(&self) -> Result<FxHashSet<Url>> {
        let sql = "SELECT copy.key FROM settings, json_each(settings.value) AS copy
                   JOIN labels ON url = copy.value WHERE name = ? AND NOT is_entity";
        self.with(|db| {
            db.prepare_cached(sql)?.query_map([REJECTED_COPIES], |row| parsed_at(row, 0))?.collect()
        })
    }

    pub fn labelled_copies(&self) -> Result<LabelledCopies> {
        Ok(self.get(COPIES)?.unwrap_or_default())
    }

    pub fn has_labels(&self) -> Result<bool> {
        self.with(|db| db.query_row("SELECT EXISTS (SELECT * FROM labels)", [], |row| row.get(0)))
    }
}
