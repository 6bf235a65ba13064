//! Scores a page, then crawls a site with a strategy of its own, beside breadth-first.
//!
//!     cargo run --example own_strategy -- URL OUT_FOLDER [DELAY_IN_SECONDS]

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use garimpo::{Crawler, Link, LinkId, Model, Strategy};

/// Takes the link that the model likes best, and among equals the one found first.
struct BestLinkFirst {
    model: Model,
    frontier: BinaryHeap<(u32, Reverse<LinkId>)>,
}

impl Strategy for BestLinkFirst {
    fn offer(&mut self, link: &Link) {
        let probability = self.model.score_link(link.url, link.anchor).unwrap_or(0.0);
        // A list's next page is no entity, but it shows more of them.
        let score = if link.is_pager { probability.max(0.5) } else { probability };
        self.frontier.push(((score * 1000.0) as u32, Reverse(link.id)));
    }

    fn next(&mut self) -> Option<LinkId> {
        self.frontier.pop().map(|(_, Reverse(link))| link)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [url, out, rest @ ..] = &arguments[..] else {
        return Err("usage: own_strategy URL OUT_FOLDER [DELAY_IN_SECONDS]".into());
    };
    let delay = Duration::try_from_secs_f64(rest.first().map_or(Ok(1.0), |text| text.parse())?)?;

    let model = Model::open("real-estate")?;
    let html = "<title>Contact us</title><h1>Contact us</h1><p>Our office opens at nine.";
    let score = model.score_page(html, Some("https://agency.example/contact"))?;
    println!("a contact page scores {:.2}", score.probability);

    let found = Crawler::new(&model)
        .strategy(move |_site| BestLinkFirst { model: model.clone(), frontier: BinaryHeap::new() })
        .compare_baseline()
        .max_pages(200)
        .delay(delay)
        .run(&[url], out)?;
    for entity in &found.entities {
        println!("{:.2} {}", entity.probability, entity.url);
    }
    println!("{} requests; see {}", found.requests, found.report.display());
    Ok(())
}
