//! The `price_history` table of the SQLite export: a row each time an entity had a new price.

use rusqlite::{Transaction, params};
use serde_json::{Map, Value};

/// A price that a refresh reported.
pub struct Reported {
    id: String,
    at: String,
    old: Option<f64>,
    new: Option<f64>,
    currency: Option<String>,
}

impl Reported {
    pub fn in_change(change: &Map<String, Value>) -> Option<Self> {
        let (fields, text) =
            (change.get("fields")?, |name| Some(change.get(name)?.as_str()?.to_owned()));
        let price = fields.get("price")?;
        let currency = fields["currency"]["new"].as_str().map(str::to_owned);
        Some(Self {
            id: text("id")?,
            at: text("at")?,
            old: price["old"].as_f64(),
            new: price["new"].as_f64(),
            currency,
        })
    }
}

/// Before the entities are updated, so that the prices which an earlier export left are kept.
pub fn prepare(db: &Transaction) -> rusqlite::Result<()> {
    db.execute_batch(
        "CREATE TABLE IF NOT EXISTS price_history (
             id TEXT NOT NULL, seen_at TEXT NOT NULL, price REAL, currency TEXT, PRIMARY KEY (id, seen_at)
         ) WITHOUT ROWID",
    )?;
    add_present(db, "last_seen")
}

/// The refreshes' reports fill in the visits that were not exported.
pub fn update(db: &Transaction, reported: &[Reported]) -> rusqlite::Result<()> {
    let mut first = db.prepare(
        "INSERT OR IGNORE INTO price_history SELECT id, first_seen, ?2, currency FROM entities
         WHERE id = ?1 AND ?2 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM price_history WHERE id = ?1)",
    )?;
    let mut later = db.prepare(
        "INSERT OR IGNORE INTO price_history SELECT id, ?2, ?3, coalesce(?4, currency) FROM entities WHERE id = ?1 AND NOT EXISTS (
             SELECT 1 FROM (SELECT price FROM price_history WHERE id = ?1 AND seen_at <= ?2 ORDER BY seen_at DESC LIMIT 1) WHERE price IS ?3)",
    )?;
    for Reported { id, at, old, new, currency } in reported {
        first.execute(params![id, old])?;
        later.execute(params![id, at, new, currency])?;
    }
    add_present(db, "first_seen")
}

/// Adds each price that differs from its entity's latest. An entity's first is dated by the column `since`.
fn add_present(db: &Transaction, since: &str) -> rusqlite::Result<()> {
    db.execute_batch(&format!(
        "INSERT OR IGNORE INTO price_history
         SELECT e.id, iif(h.id IS NULL, e.{since}, e.last_seen), e.price, e.currency FROM entities e
         LEFT JOIN price_history h ON h.id = e.id AND h.seen_at = (SELECT max(seen_at) FROM price_history WHERE id = e.id)
         WHERE e.price IS NOT h.price"
    ))
}
