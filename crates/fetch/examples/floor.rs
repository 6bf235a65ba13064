//! The least that any crawler must do: fetch each page of a site, and tokenise it for its links.
//! `benches/crawl_speed.py` runs it. It obeys no robots.txt, so it takes only a loopback URL.
//!
//!     cargo run --release --example floor -- URL IN_FLIGHT

use std::collections::VecDeque;
use std::error::Error;

use garimpo_fetch::Zone;
use html5gum::Tokenizer;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use rustc_hash::FxHashSet;
use tokio::task::JoinSet;
use url::Url;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, start, in_flight] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give URL IN_FLIGHT".into());
    };
    let (start, in_flight) = (Url::parse(start)?, in_flight.parse::<usize>()?);
    if Zone::of_url(&start) != Zone::Loopback {
        return Err("give a URL on loopback".into());
    }
    let no_redirects = reqwest::redirect::Policy::none();
    let client = reqwest::Client::builder().no_proxy().redirect(no_redirects).build()?;
    let (origin, mut seen) = (start.origin(), FxHashSet::from_iter([start.clone()]));
    let (mut waiting, mut tasks) = (VecDeque::from([start]), JoinSet::new());
    loop {
        while tasks.len() < in_flight
            && let Some(url) = waiting.pop_front()
        {
            tasks.spawn(links_at(client.clone(), url));
        }
        let Some(links) = tasks.join_next().await else { return Ok(()) };
        let own = links??.into_iter().filter(|url| url.origin() == origin);
        waiting.extend(own.filter(|url| seen.insert(url.clone())));
    }
}

async fn links_at(client: reqwest::Client, url: Url) -> reqwest::Result<Vec<Url>> {
    let response = client.get(url.clone()).send().await?;
    let header = |name| response.headers().get(name)?.to_str().ok();
    if let Some(target) = header("location") {
        return Ok(Vec::from_iter(url.join(target)));
    } else if header("content-type").is_none_or(|kind| !kind.contains("html")) {
        return Ok(Vec::new());
    }
    let (body, mut is_anchor, mut is_href) = (response.bytes().await?, false, false);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: html5gum::Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { name } => is_anchor = name == b"a",
            CallbackEvent::AttributeName { name } => is_href = is_anchor && name == b"href",
            CallbackEvent::AttributeValue { value } if is_href => {
                let written = str::from_utf8(value).ok()?;
                return url.join(written.split('#').next()?).ok();
            }
            _ => {}
        }
        None
    });
    emitter.naively_switch_states(true);
    Ok(Tokenizer::new_with_emitter(&body[..], emitter).flatten().collect())
}
