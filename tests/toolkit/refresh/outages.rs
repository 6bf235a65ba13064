//! A live advert is never called gone, and a real sell-out is.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

const STOCK: usize = 100;

fn maintenance() -> Reply {
    Reply::html(agency::framed("Manutenção", "<h1>Voltamos já</h1><p>Tente mais tarde."))
}

fn stocked() -> (Site, Folder) {
    let (site, folder) = (Site::new(), Folder::new());
    site.list(0..STOCK);
    site.visit(&folder, "");
    assert_eq!(entities(&folder).len(), STOCK);
    (site, folder)
}

#[test]
fn an_outage_inside_a_refresh_hides_only_what_is_really_gone() {
    let outages: [fn() -> Reply; 3] = [|| Reply::status(404), maintenance, || Reply::redirect("/")];
    let (site, folder) = stocked();
    let mut sold = 0;
    // Over the lists, among the adverts, and over the last of them.
    for (outage, start) in
        outages.into_iter().flat_map(|outage| [5, 40, 110].map(|at| (outage, at)))
    {
        sold += 1;
        site.list(sold..STOCK);
        let served = AtomicUsize::new(0);
        site.answer(move |_| {
            (start..start + 30).contains(&served.fetch_add(1, Ordering::SeqCst)).then(outage)
        });
        site.visit(&folder, if start == 40 { "--concurrency 4" } else { "" });
        assert_changes(&folder, &[("gone", sold - 1)]);
        assert_eq!(sites(&folder)[0]["unconfirmed"], "0", "from request {start}");
    }
}

#[test]
fn a_notice_on_every_advert_is_a_doubt_whose_advice_retries_within_the_visit() {
    let (site, folder) = stocked();
    site.answer(|hit| flat_of(hit).map(|_| maintenance()));
    for _ in 0..2 {
        let said = folder.run_expecting(1, &site.command("--check")).stderr;
        assert!(said.contains("`toolkit crawl --out out`, without --refresh"), "{said}");
        assert_changes(&folder, &[]);
        let summary = folder.json("out/summary.json")["sites"][0].take();
        assert!(
            summary["doubts"].to_string().contains("vanished") && summary["coverage"] != "complete"
        );
    }
    site.answer(|hit| flat_of(hit).filter(|flat| *flat == 3).map(repriced));
    folder.run("crawl --out out");
    assert_changes(&folder, &[("changed", 3)]);
    assert_eq!(folder.json("out/summary.json")["visit"], 3);
}

#[test]
fn retrying_a_dead_site_keeps_the_other_sites_changes() {
    let (live, dead, folder) = (Site::new(), Site::new(), Folder::new());
    live.visit(&folder, &dead.mock.url);
    live.list(1..FLATS);
    dead.answer(|_| Some(Reply::status(404)));
    let Output { stdout, stderr } = folder.run("crawl --refresh --out out");
    assert!(
        stdout.contains("unfinished on 1 of 2") && stderr.contains("without --refresh"),
        "{stdout}{stderr}"
    );
    let asked = live.mock.hits().len();
    dead.answer(|hit| flat_of(hit).filter(|flat| *flat == 3).map(repriced));
    folder.run("crawl --out out");
    assert_changes(&folder, &[("changed", 3), ("gone", 0)]);
    assert_eq!(live.mock.hits().len(), asked);
}

#[test]
fn a_redesign_that_takes_the_facts_out_of_the_html_ends_no_advert() {
    let (site, folder) = visited();
    site.answer(|hit| {
        let page = advert(flat_of(hit)?);
        let (start, end) = (page.find("<p class=price>")?, page.find("<h2>")?);
        Some(Reply::html([&page[..start], &page[end..]].concat()))
    });
    folder.run_expecting(1, &site.command("--check"));
    for _ in 0..2 {
        assert_eq!((entities(&folder).len(), &*sites(&folder)[0]["gone"]), (FLATS, "0"));
        site.visit(&folder, "");
    }
}

#[test]
fn a_sell_out_is_reported_and_a_mass_one_at_the_second_visit() {
    let (site, folder) = stocked();
    site.list(40..STOCK);
    site.visit(&folder, "--check");
    assert_eq!(changes(&folder).len(), 40);
    site.list(95..STOCK);
    let said = folder.run_expecting(1, &site.command("--check")).stderr;
    assert!(said.contains("55 entities vanished"), "{said}");
    assert_changes(&folder, &[]);
    site.visit(&folder, "");
    assert_eq!((changes(&folder).len(), entities(&folder).len()), (55, 5));
}

#[test]
fn a_dead_link_that_a_list_keeps_is_believed_the_second_time() {
    let (site, folder) = visited();
    site.answer(|hit| (flat_of(hit) == Some(2)).then(|| Reply::status(404)));
    assert!(site.visit(&folder, "--check").stderr.contains("lists still link"));
    assert_changes(&folder, &[]);
    site.visit(&folder, "--check");
    assert_changes(&folder, &[("gone", 2)]);
}

#[cfg(unix)]
#[test]
fn a_kill_after_the_visit_has_closed_does_not_lose_its_changes() {
    use std::io::Write;
    use std::os::unix::net::UnixStream;

    let (site, folder) = visited();
    site.list(1..FLATS);
    // Its output is full, so it waits there, with the visit closed.
    let (mut full, _reader) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 4096]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    let mut process =
        folder.command(&site.command("")).stdout(std::os::fd::OwnedFd::from(full)).spawn().unwrap();
    let is_closed = || {
        folder.path("out/crawl.closing").exists() && !folder.path("out/crawl.sqlite-wal").exists()
    };
    while !is_closed() {
        assert!(process.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    folder.write("out/.entities.jsonl.tmp", "half a line");
    site.visit(&folder, "");
    assert_changes(&folder, &[("gone", 0)]);
    assert!(!folder.path("out/.entities.jsonl.tmp").exists());
    site.visit(&folder, "");
    assert_changes(&folder, &[]);
}
