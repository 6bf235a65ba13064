//! Nothing is lost, and nothing is overwritten.

use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rand::{Rng, SeedableRng};

use super::agency::Agency;
use super::*;

pub fn start(folder: &Folder, line: &str) -> Child {
    folder.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn slow(agency: Agency, pause: u64) -> Mock {
    Mock::start(move |hit| {
        std::thread::sleep(Duration::from_millis(pause));
        agency.answer(&hit.target)
    })
}

pub fn wait_for_hits(site: &Mock, hits: usize, process: &mut Child) {
    while site.hits().len() < hits && process.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(500));
    }
}

#[test]
fn twenty_kills_give_the_crawl_that_an_unbroken_run_gives() {
    let (site, unbroken, broken) = (slow(Agency::new(120, 240), 2), Folder::new(), Folder::new());
    let line = command(&site, "--compare-baseline");
    unbroken.run(&line);
    let once = site.pages().len();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(20);
    for _ in 0..20 {
        let mut process = start(&broken, &line);
        wait_for_hits(&site, site.hits().len() + rng.gen_range(0..8), &mut process);
        std::thread::sleep(Duration::from_micros(rng.gen_range(0..6_000)));
        process.kill().unwrap();
        assert!(!process.wait().unwrap().success(), "the crawl ended before it was killed");
    }
    broken.run(&line);
    for file in ["out/entities.jsonl", "out/pages.jsonl", "out/baseline/pages.jsonl"] {
        assert_eq!(timeless(&broken, file), timeless(&unbroken, file), "{file}");
    }
    assert!(site.pages().len() <= 2 * once + 20);
}

#[test]
fn a_larger_budget_extends_a_crawl_as_if_it_had_been_given_at_first() {
    for strategy in STRATEGIES {
        let (site, folder) = crawl(&format!("--strategy {strategy} --max-pages 9"), |hit| {
            Agency::new(14, 9).answer(&hit.target)
        });
        for _ in 0..2 {
            folder.run(&command(&site, &format!("--strategy {strategy}")));
        }
        let (whole, _) =
            crawl(&format!("--strategy {strategy}"), |hit| Agency::new(14, 9).answer(&hit.target));
        assert_eq!(site.pages(), whole.pages(), "{strategy}");
        assert_entities(&folder, Agency::new(14, 9).targets());
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_writes_what_was_found_and_a_second_process_is_refused() {
    let agency = Agency::new(40, 0);
    let (site, folder) = (slow(agency, 1), Folder::new());
    let mut process = start(&folder, &format!("crawl {}/ --delay 0.15 --out out", site.url));
    wait_for_hits(&site, 6, &mut process);
    folder.refuses(&command(&site, ""), &["another process"]);
    assert!(
        Command::new("kill").args(["-INT", &process.id().to_string()]).status().unwrap().success()
    );
    assert_eq!(process.wait().unwrap().code(), Some(130));
    assert_eq!(summary(&folder)["stopped"], "interrupted");
    assert!(!lines(&folder, "out/entities.jsonl").is_empty());

    folder.run(&command(&site, "--concurrency 4"));
    assert_entities(&folder, agency.targets());
}

#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_crawl_with_a_message_and_it_resumes() {
    let agency = Agency::new(40, 0);
    let (site, folder) = (slow(agency, 0), Folder::new());
    // A limit on the size of files makes writes fail as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 800; exec \"$0\" {}", command(&site, ""));
    let mut limited = Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_toolkit")]).current_dir(folder.path(""));
    let output = limited.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("free some space"));
    assert!((2..40).contains(&site.pages().len()), "{}", site.pages().len());

    folder.run(&command(&site, ""));
    assert_entities(&folder, agency.targets());
    assert!(
        site.hits().iter().filter(|hit| hit.repeats > 0 && hit.target != "/robots.txt").count()
            <= 1
    );
}

#[test]
fn a_dead_start_url_exits_1_and_is_tried_again_by_the_same_command() {
    let is_up = Arc::new(AtomicBool::new(false));
    let switch = is_up.clone();
    let site = Mock::start(move |hit| {
        Agency::new(3, 0).answer(if is_up.load(Ordering::SeqCst) { &hit.target } else { "/gone" })
    });
    let folder = Folder::new();
    let message = folder.run_expecting(1, &command(&site, "")).stderr;
    assert!(message.contains("no start URL") && message.contains("404"), "{message}");
    switch.store(true, Ordering::SeqCst);
    folder.run(&command(&site, ""));
    assert_entities(&folder, Agency::new(3, 0).targets());
}

#[test]
fn one_dead_site_among_others_is_a_warning() {
    let (live, dead) = (slow(Agency::new(3, 0), 0), Mock::start(|_| Reply::status(404)));
    let warning = Folder::new().run(&command(&live, &dead.url)).stderr;
    assert!(
        warning.contains(&format!("{} gave no page", &dead.url["http://".len()..])),
        "{warning}"
    );
}

#[test]
fn a_different_crawl_or_a_foreign_folder_is_never_overwritten() {
    let (site, folder) = crawl("", |hit| Agency::new(3, 0).answer(&hit.target));
    let before = folder.read("out/entities.jsonl");
    for (flags, cause) in [
        ("--strategy bfs", "strategy"),
        ("--model products", "model"),
        ("--no-guards", "guards"),
        ("127.0.0.1:9", "start urls"),
    ] {
        folder.refuses(&command(&site, flags), &["different crawl", cause]);
    }
    let store = rusqlite::Connection::open(folder.path("out/crawl.sqlite")).unwrap();
    store.pragma_update(None, "user_version", 99).unwrap();
    drop(store);
    folder.refuses(&command(&site, ""), &["newer", "upgrade"]);
    folder.write("out/crawl.sqlite", "not a database, though it is long enough to have a header");
    folder.refuses(&command(&site, ""), &["crawl.sqlite", "damaged"]);
    std::fs::remove_file(folder.path("out/crawl.sqlite")).unwrap();
    folder.refuses(&command(&site, ""), &["entities.jsonl", "overwrite"]);
    assert_eq!(folder.read("out/entities.jsonl"), before);
}

/// Each fixture's second visit was cut short, so with the same budget it is read back and nothing is sent.
#[test]
fn a_crawl_stored_in_each_format_opens_whole() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let fixture = |name: &str| std::fs::read(fixtures.join(name)).unwrap();
    for (version, model, budget) in [("v1", "rich", 6), ("v2", "classes", 8)] {
        let folder = Folder::new();
        folder.write("out/crawl.sqlite", fixture(&format!("crawl-{version}/crawl.sqlite")));
        folder.write("own.model", fixture(&format!("model-{version}-{model}.model")));
        folder.run(&format!(
            "crawl http://127.0.0.1:18900/ --model own.model --no-sitemaps --max-pages {budget} --out out"
        ));
        for name in ["entities.jsonl", "pages.jsonl", "changes.jsonl"] {
            folder.write(name, fixture(&format!("crawl-{version}/{name}")));
            let (stored, now) = (lines(&folder, name), lines(&folder, &format!("out/{name}")));
            assert_eq!(now.len(), stored.len(), "{version} {name}");
            stored.iter().zip(&now).for_each(|(stored, now)| assert_holds(now, stored));
        }
        let store = rusqlite::Connection::open(folder.path("out/crawl.sqlite")).unwrap();
        assert_eq!(store.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(2));
    }
}

/// Today's record may have more keys than the stored one.
fn assert_holds(now: &serde_json::Value, stored: &serde_json::Value) {
    match stored.as_object() {
        Some(keys) => keys.iter().for_each(|(key, value)| assert_holds(&now[key], value)),
        None => assert_eq!(now, stored),
    }
}
