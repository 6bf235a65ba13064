use sha2::{Digest, Sha256};
use url::Url;

use crate::address;
use crate::guard::is_noise;

/// The same for every crawl that finds the entity's main page at this URL, however it is spelt.
pub fn entity_id(site: &str, url: &Url) -> String {
    let mut digest = Sha256::new().chain_update(site);
    let host = url.domain().map_or("", |host| host.trim_start_matches("www."));
    let query = url.query_pairs().filter(|(name, _)| !is_noise(name));
    let mut query: Vec<_> = query.map(|(name, value)| format!("{name}={value}")).collect();
    query.sort_unstable();
    digest.update(format!(" {host}/{}?{}", address::segments(url).join("/"), query.join("&")));
    garimpo_base::hex(&digest.finalize()[..8])
}
