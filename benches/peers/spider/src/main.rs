//! Follows one site's links with the spider crate, and keeps nothing: spider-site URL IN_FLIGHT

use spider::tokio::runtime::Runtime;
use spider::website::Website;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, in_flight] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a URL, and the number of requests in flight".into());
    };
    let mut site = Website::new(url);
    site.with_concurrency_limit(Some(in_flight.parse()?)).with_delay(0);
    Runtime::new()?.block_on(site.crawl_raw());
    Ok(())
}
