//! What the server and the account demand of a new crawl's streams.

use garimpo_base::{Error, Result};
use serde_json::Value;

use super::{Server, Terms};

/// For an account that demands a limit, and sets none of its own.
const USUAL_BYTES: i64 = 1 << 30;

/// Each stream's `max_bytes`; -1 for none.
pub struct Room {
    pub objects: i64,
    /// Of the queue, and of the records.
    pub each_other: i64,
}

impl Room {
    pub async fn on(server: &Server, terms: &Terms) -> Result<Self> {
        let client = server.jetstream.client();
        if terms.replicas > 1 && !client.is_server_compatible(2, 9, 21) {
            return Err(Error::input(format!(
                "{server} is version {}, which cannot be trusted with a replicated \
                 crawl; upgrade it to 2.9.21 or later, or leave out --replicas",
                client.server_info().version
            )));
        }
        let account = server.jetstream.request::<_, _, Value>("INFO", &()).await;
        let account = account.map_err(|error| server.failed("read the account's limits", error))?;
        let tier = account["tiers"].get(format!("R{}", terms.replicas));
        let limits = &tier.unwrap_or(&account)["limits"];
        let limit = |name: &str| limits[name].as_i64().filter(|bytes| *bytes > 0);
        // A quarter, so that there is room for other crawls.
        let share = limit("max_storage").map(|all| all / 4 / terms.replicas as i64);
        let required = (limits["max_bytes_required"] == true).then(|| share.unwrap_or(USUAL_BYTES));
        let Some(bytes) = terms.max_bytes.or(required) else {
            return Ok(Self { objects: -1, each_other: -1 });
        };
        let most = limit("storage_max_stream_bytes").unwrap_or(i64::MAX);
        Ok(Self { objects: most.min(bytes / 10 * 9), each_other: most.min(bytes / 20) })
    }
}
