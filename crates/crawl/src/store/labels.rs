//! A person's labels, which outrank the detector's verdicts.

use garimpo_base::Result;
use rusqlite::params;
use url::Url;

use super::Store;

impl Store {
    pub fn replace_labels(&self, labels: &[(Url, bool)]) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            transaction.execute("DELETE FROM labels", [])?;
            for (url, is_entity) in labels {
                let sql = "INSERT OR REPLACE INTO labels VALUES (?, ?)";
                transaction.prepare_cached(sql)?.execute(params![url.as_str(), is_entity])?;
            }
            transaction.commit()
        })
    }

    pub fn has_labels(&self) -> Result<bool> {
        self.with(|db| db.query_row("SELECT EXISTS (SELECT * FROM labels)", [], |row| row.get(0)))
    }
}
