//! `toolkit crawl --like`.

mod crawling;
#[cfg(feature = "encoder")]
mod encoder;
mod examples;
mod search;
mod study;

use serde_json::Value;

use crate::mock::{Mock, Reply};
use crate::support::Folder;

const STARS: &str = "The telescope shows a galaxy, a nebula and the stars around them. Astronomers \
    follow the orbit of each planet and comet with a telescope, and count the stars of the galaxy.";
const BREAD: &str = "The baker mixes flour, water and yeast, and leaves the dough to rise. The loaf \
    then goes into a hot oven until the crust of the bread is brown.";

/// A folder with `stars.txt`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("stars.txt", STARS);
    folder
}

/// A page of this prose that no other `name` gives, with links as (href, anchor).
fn article(name: &str, prose: &str, links: &[(impl AsRef<str>, &str)]) -> String {
    let own: String = name.bytes().map(|byte| char::from(b'a' + byte % 26)).collect();
    let link = |(href, anchor): &(_, &str)| {
        format!("<li><a href=\"{}\">{anchor}</a>", AsRef::<str>::as_ref(href))
    };
    let links: String = links.iter().map(link).collect();
    format!(
        "<title>On x{own}</title><p>{prose} {}</p><ul>{links}</ul>",
        format!("x{own} ").repeat(2)
    )
}

fn leaf(name: &str, prose: &str) -> Reply {
    Reply::html(article(name, prose, &[] as &[(&str, &str)]))
}

/// A site without end: each page has this prose and leads to two more.
fn endless(prose: &'static str) -> Mock {
    Mock::start(move |hit| {
        let Ok(number) = hit.target[1..].parse::<u64>() else { return Reply::status(404) };
        let links = [0, 1].map(|child| (format!("/{}", number * 2 + child), "more"));
        Reply::html(article(&hit.target, prose, &links))
    })
}

fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn urls(folder: &Folder, name: &str) -> Vec<String> {
    lines(folder, name).iter().map(|line| line["url"].as_str().unwrap().to_owned()).collect()
}
