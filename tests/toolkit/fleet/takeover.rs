//! Sites that change hands.

use super::*;

const SITES: usize = 200;

#[test]
fn three_workers_outlast_a_kill_a_pause_and_a_restart_of_the_server() {
    const AT_ONCE: usize = 8;
    const LATE: usize = SITES * 3 / 4;
    let deadline = Duration::from_secs(3);
    let Some(mut fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, SITES, 6);
    let flags = format!("--seeds seeds.txt {BRISK} --max-pages 8 --sites-at-once {AT_ONCE}");
    fleet.run(&format!("submit {flags} --deadline 3 --tries 10"));

    // Each worker gets halfway through all the sites that it has room for.
    sites.hold(|call| call.nth >= 5);
    let [mut steady, mut paused, killed] =
        ["steady", "paused", "killed"].map(|name| fleet.worker(name, "--until-empty"));
    let halfway = |name| sites.having(|call| call.worker == name && call.nth >= 5);
    wait_until("all are halfway", || {
        ["steady", "paused", "killed"].iter().all(|name| halfway(*name).len() >= AT_ONCE)
    });
    paused.signal("STOP");
    drop(killed);
    sleep(deadline * 4 / 3);

    // The paused one wakes with its answers there, while another is in the midst of its sites.
    let left = halfway("paused");
    let contested = left.clone();
    sites.hold(move |call| {
        call.nth >= 3
            && (call.site >= LATE || call.worker == "steady" && contested.contains(&call.site))
    });
    wait_until("a site has changed hands", || {
        !sites.having(|call| call.worker == "steady" && call.nth >= 3).is_disjoint(&left)
    });
    paused.signal("CONT");
    wait_until("the paused one knows", || {
        paused.log().contains("another worker has taken it over")
    });

    // The server dies with both in the midst of sites, and stays away past the deadline.
    sites.hold(|call| call.nth >= 3 && call.site >= LATE);
    wait_until("both are on late sites", || {
        let late = |name| sites.having(|call| call.worker == name && call.site >= LATE);
        !late("steady").is_empty() && !late("paused").is_empty()
    });
    fleet.nats.kill();
    sites.release();
    sleep(deadline);
    fleet.nats.restart();
    steady.ends_with(0);
    paused.ends_with(0);

    assert_eq!(fleet.status()["done"], SITES);
    assert!(sites.assert_turns(deadline / 4) > AT_ONCE);
    fleet.assert_same_as_local(&flags);
    assert!(fleet.lines("fleet/entities.jsonl").len() > SITES);
    assert_eq!(fleet.nats.objects().len(), SITES + 1, "a result for each site, and the model");
}

#[test]
fn a_killed_workers_site_goes_on_from_its_checkpoints() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 20);
    let flags = format!("--seeds seeds.txt {BRISK} --max-pages 30");
    fleet.run(&format!("submit {flags} --deadline 2"));
    sites.hold(|call| call.nth >= 10);
    let first = fleet.worker("first", "");
    let checkpoints = || fleet.status()["sites"][0]["checkpoints"].as_u64().unwrap();
    let has_reached = |nth| !sites.having(|call| call.nth >= nth).is_empty();
    wait_until("there is a checkpoint", || has_reached(10) && checkpoints() >= 1);
    let before = checkpoints();
    sites.hold(|call| call.nth >= 20);
    // The second worker starts before the first dies, and must wait for its site.
    let mut second = fleet.worker("second", "--until-empty");
    wait_until("a checkpoint adds to it", || has_reached(20) && checkpoints() > before);
    assert!(second.is_running());
    drop(first);
    sites.release();
    second.ends_with(0);

    let early = &sites.requests_of("first")[1..8];
    let again: Vec<_> = sites.requests_of("second").into_iter().map(|hit| hit.target).collect();
    assert!(early.iter().all(|hit| hit.target == "/robots.txt" || !again.contains(&hit.target)));
    assert!(second.log().contains("died or was cut off"));
    assert_eq!(fleet.nats.objects().len(), 2, "the checkpoints are gone");
    fleet.assert_same_as_local(&flags);
    fleet.worker("third", "--until-empty").ends_with(0);
    assert_eq!(fleet.folder.path("tmp").read_dir().unwrap().count(), 0, "no scratch is left");
}

#[test]
fn a_signal_hands_the_site_back_at_once_and_is_no_failure() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 20);
    let flags = format!("--seeds seeds.txt {BRISK} --max-pages 30 --compare-baseline");
    fleet.run(&format!("submit {flags} --deadline 3600 --tries 1"));
    sites.hold(|call| call.nth >= 10);
    for (signal, flags, code) in [("TERM", "", 0), ("INT", "--until-empty", 130)] {
        let mut worker = fleet.worker(signal, flags);
        wait_until("it is under way", || sites.requests_of(signal).len() >= 10);
        assert!(fleet.run("status").stdout.contains(&format!(":{}", worker.process.id())));
        worker.signal(signal);
        worker.ends_with(code);
        let site = &fleet.status()["sites"][0];
        assert_eq!((&site["state"], &site["failures"]), (&"waiting".into(), &0.into()));
    }
    sites.release();
    fleet.worker("last", "--until-empty").ends_with(0);
    let mut pages = sites.mocks[0].pages();
    let requests = pages.len();
    pages.sort();
    pages.dedup();
    assert!(requests - pages.len() <= 2, "only those in flight are made again");
    fleet.assert_same_as_local(&flags);
    fleet.assert_same_lines("baseline/pages.jsonl");
}

#[test]
fn a_worker_that_is_cut_off_stops_by_itself_and_overwrites_nothing() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 100);
    // The site takes longer than the takeover does, so a worker that went on would be seen.
    fleet.run("submit --seeds seeds.txt --delay 0.1 --timeout 600 --max-pages 60 --deadline 2");
    sites.hold(|call| call.nth >= 3);
    let wire = fleet.nats.another_wire();
    let mut cut = fleet.worker_on(&wire, "cut", "--until-empty");
    wait_until("it is under way", || sites.requests_of("cut").len() >= 3);
    wire.set_cut(true);
    sites.release();
    fleet.worker("other", "--until-empty").ends_with(0);
    let done = fleet.status();

    // Its renewals, acknowledgements and checkpoint now arrive.
    wire.set_cut(false);
    cut.ends_with(0);
    assert!(cut.log().contains("another worker has taken it over"));
    assert_eq!(fleet.status(), done);
    assert_eq!(sites.assert_turns(Duration::from_millis(500)), 1);
    fleet.assert_same_as_local(&format!("--seeds seeds.txt {BRISK} --max-pages 60"));
    assert_eq!(fleet.nats.objects().len(), 2, "what it uploaded is swept up");
}

#[test]
fn a_job_that_comes_twice_does_not_take_a_site_from_a_live_worker() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 6);
    fleet.run(&format!("submit --seeds seeds.txt {BRISK} --max-pages 8 --deadline 4"));
    sites.hold(|call| call.nth >= 3);
    let mut first = fleet.worker("first", "--until-empty --sites-at-once 1");
    wait_until("it is under way", || sites.requests_of("first").len() >= 3);
    fleet.nats.with(async |jetstream| {
        let queue = jetstream.get_stream("garimpo-default").await.unwrap();
        let job = queue.get_raw_message(1).await.unwrap();
        jetstream.publish(job.subject, job.payload).await.unwrap().await.unwrap();
    });
    let mut second = fleet.worker("second", "--until-empty");
    wait_until("the second has let the job go", || {
        fleet.nats.with(async |jetstream| {
            let queue = jetstream.get_stream("garimpo-default").await.unwrap();
            queue.consumer_info("workers").await.unwrap().num_redelivered > 0
        })
    });
    sites.release();
    first.ends_with(0);
    second.ends_with(0);
    assert!(sites.requests_of("second").is_empty());
}
