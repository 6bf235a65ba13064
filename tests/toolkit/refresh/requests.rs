//! What a later visit asks for, and what it keeps.

use std::time::Duration;

use rand::{Rng, SeedableRng};

use super::*;
use crate::crawl::resume::{start, wait_for_hits};
use crate::crawl::timeless;

const DATE: &str = "Mon, 06 Jan 2020 00:00:00 GMT";

/// Even flats have an ETag, and odd ones a date.
fn cached(hit: &Hit) -> Option<Reply> {
    let flat = flat_of(hit)?;
    let (name, condition, value) = match flat % 2 {
        0 => ("ETag", "if-none-match", "W/\"1\""),
        _ => ("Last-Modified", "if-modified-since", DATE),
    };
    Some(match hit.header(condition) == Some(value) {
        true => Reply::status(304),
        false => Reply::html(advert(flat)).with(name, value),
    })
}

#[test]
fn a_304_is_answered_from_the_stored_body_visit_after_visit() {
    let (site, folder) = (Site::new(), Folder::new());
    site.answer(cached);
    site.visit(&folder, "");
    let (before, bytes) =
        (timeless(&folder, "out/entities.jsonl"), sites(&folder)[0]["bytes"].clone());
    let mut sizes = Vec::new();
    for _ in 0..7 {
        site.visit(&folder, "--warc");
        assert_changes(&folder, &[]);
        assert_eq!(sites(&folder)[0]["not_modified"], FLATS.to_string());
        sizes.push(folder.path("out/crawl.sqlite").metadata().unwrap().len());
    }
    assert!(sizes[6] <= sizes[1] + 2 * 4096, "{sizes:?}");
    let unchanged =
        lines(&folder, "out/pages.jsonl").into_iter().filter(|line| line["status"] == 304);
    assert_eq!(unchanged.count(), FLATS);
    assert!(2 * sites(&folder)[0]["bytes"].parse::<u32>().unwrap() < bytes.parse().unwrap());

    let asked = site.mock.hits().len();
    folder.run(&format!("crawl {}/ --replay out/crawl.warc.gz --out again", site.mock.url));
    assert_eq!(timeless(&folder, "again/entities.jsonl"), before);
    assert_eq!(site.mock.hits().len(), asked);
}

#[test]
fn a_second_visit_asks_for_indexes_then_known_and_new_entities() {
    let (site, folder) = visited();
    site.list([20, 21].into_iter().chain(1..FLATS));
    let asked = site.mock.pages().len();
    site.visit(&folder, "--strategy bfs --max-pages 20");
    let pages = site.mock.pages().split_off(asked);
    assert_eq!(pages[..3], ["/", "/imoveis", "/imoveis?pagina=2"]);
    assert_eq!(pages[3..7], [20, 0, 21, 1].map(path));
    assert_changes(&folder, &[("gone", 0), ("new", 20), ("new", 21)]);
    assert_eq!(sites(&folder)[0]["state"], "unfinished");
}

#[test]
fn small_budgets_cover_all_entities_in_turn() {
    let (site, folder) = visited();
    for _ in 0..3 {
        site.visit(&folder, "--max-pages 7");
    }
    (0..FLATS).for_each(|flat| assert_eq!(site.mock.count(&path(flat)), 2, "{flat}"));
}

#[test]
fn twenty_kills_give_the_refresh_that_an_unbroken_run_gives() {
    let (site, unbroken, broken) = (Site::new(), Folder::new(), Folder::new());
    site.list(0..150);
    site.answer(cached);
    for folder in [&unbroken, &broken] {
        site.visit(folder, "");
    }
    site.list(20..190);
    site.answer(|hit| {
        std::thread::sleep(Duration::from_millis(2));
        match flat_of(hit)? {
            ..20 => None,
            flat @ 20..40 => Some(repriced(flat)),
            _ => cached(hit),
        }
    });
    site.visit(&unbroken, "");
    assert_eq!(changes(&unbroken).len(), 20 + 20 + 40);
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(20);
    for _ in 0..20 {
        let mut process = start(&broken, &site.command(""));
        wait_for_hits(&site.mock, site.mock.hits().len() + rng.gen_range(0..7), &mut process);
        std::thread::sleep(Duration::from_micros(rng.gen_range(0..6_000)));
        process.kill().unwrap();
        assert!(!process.wait().unwrap().success(), "the visit ended before it was killed");
    }
    assert!(!broken.path("out/changes.jsonl").exists());
    let message = broken.run_expecting(1, "crawl --check --out out").stderr;
    assert!(message.contains("has not ended"), "{message}");
    site.visit(&broken, "");
    for file in ["out/entities.jsonl", "out/pages.jsonl", "out/changes.jsonl"] {
        assert_eq!(timeless(&broken, file), timeless(&unbroken, file), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_hands_over_no_changes_and_the_visit_may_go_on_with_another_site() {
    let ((site, folder), added) = (visited(), Site::new());
    site.list(1..FLATS);
    let mut process = start(&folder, &site.command("").replace("--delay 0", "--delay 0.15"));
    wait_for_hits(&site.mock, site.mock.hits().len() + 7, &mut process);
    let pid = process.id().to_string();
    assert!(std::process::Command::new("kill").args(["-INT", &pid]).status().unwrap().success());
    assert_eq!(process.wait().unwrap().code(), Some(130));
    assert!(!folder.path("out/changes.jsonl").exists());
    assert_eq!(entities(&folder).len(), FLATS);

    site.visit(&folder, &added.mock.url);
    assert_eq!((changes(&folder).len(), site.mock.count("/imoveis?")), (1 + FLATS, 2));
    assert_eq!(folder.json("out/summary.json")["visit"], 2);
}
