//! Sites that die or decay.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

fn parked() -> Reply {
    Reply::html("<title>For sale</title><h1>This domain is for sale</h1><a href=/>Home</a>")
}

#[test]
fn a_dead_site_is_named_and_keeps_its_entities() {
    let deaths: [fn(&Hit) -> Option<Reply>; 5] = [
        |_| Some(Reply::status(404)),
        |_| Some(parked()),
        |hit| Some(if hit.target == "/parked" { parked() } else { Reply::redirect("/parked") }),
        |_| Some(Reply::text("User-agent: *\nDisallow: /")),
        |hit| flat_of(hit).map(|_| Reply::status(404)),
    ];
    let (live, dying, folder) = (Site::new(), deaths.map(|_| Site::new()), Folder::new());
    let urls = Vec::from_iter(dying.iter().map(|site| &*site.mock.url)).join(" ");
    let line = live.command(&format!("{urls} --check"));
    folder.run(&line);
    let before = lines(&folder, "out/entities.jsonl");
    dying.iter().zip(deaths).for_each(|(site, death)| site.answer(death));
    for line in [&*line, "crawl --check --out out"] {
        let Output { stdout, stderr } = folder.run_expecting(1, line);
        assert!(!(stdout + &stderr).contains(live.name()), "{stderr}");
        dying.iter().for_each(|site| {
            assert!(stderr.contains(&format!("{}: dead", site.name())), "{stderr}")
        });
    }
    assert_changes(&folder, &[]);
    assert_eq!(lines(&folder, "out/entities.jsonl")[FLATS..], before[FLATS..]);
    let states = Vec::from_iter(sites(&folder).into_iter().map(|site| site["state"].clone()));
    assert_eq!(states, ["ok", "dead", "dead", "dead", "dead", "dead"]);

    // The last site's lists still link to its adverts, so no later visit believes it either.
    folder.run_expecting(1, &line);
    assert_changes(&folder, &[]);

    dying.iter().for_each(|site| site.answer(|_| None));
    folder.run(&line);
    assert_changes(&folder, &[]);
}

#[test]
fn a_site_that_dies_during_a_visit_makes_nothing_gone() {
    for death in [|| Reply::status(404), parked] {
        let (site, folder) = visited();
        let served = AtomicUsize::new(0);
        site.answer(move |_| (served.fetch_add(1, Ordering::SeqCst) > 8).then(death));
        let message = folder.run_expecting(1, &site.command("--check")).stderr;
        assert!(message.contains("during the visit"), "{message}");
        assert_changes(&folder, &[]);
    }
}

#[test]
fn a_sharp_fall_in_entities_fails_the_check_once() {
    let (site, folder) = visited();
    site.list(0..7);
    site.visit(&folder, "--check");
    site.list(0..3);
    let message = folder.run_expecting(1, &site.command("--check")).stderr;
    assert!(message.contains(&format!("{}: entities fell from 7 to 3", site.name())), "{message}");
    assert_eq!(changes(&folder).len(), 4);
    site.visit(&folder, "--check");
}

#[test]
fn a_sharp_fall_in_a_field_fails_the_check_and_is_no_end_of_the_adverts() {
    let (site, folder) = visited();
    site.answer(|hit| {
        let flat = flat_of(hit)?;
        Some(Reply::html(advert(flat).replace(&agency::price(flat), "Consulte")))
    });
    let message = folder.run_expecting(1, &site.command("--check")).stderr;
    assert!(message.contains("price from 100% to 0%"), "{message}");
    assert_changes(&folder, &Vec::from_iter((0..FLATS).map(|flat| ("changed", flat))));
}

#[test]
fn a_site_name_stays_text_in_a_spreadsheet() {
    let folder = Folder::new();
    let site = Mock::start(|_| Reply::status(404));
    // The mock is the proxy, so the name is never looked up.
    let line = format!("crawl http://-1-a.localhost/ --proxy {} --delay 0 --out out", site.url);
    folder.run_expecting(1, &line);
    assert!(sites(&folder)[0]["site"].starts_with("'-1-a"), "{:?}", sites(&folder));
}
