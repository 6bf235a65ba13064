//! Sites that are set aside, and jobs that go missing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::*;

#[test]
fn a_site_that_keeps_failing_is_set_aside_and_can_be_queued_again() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 6);
    let is_up = Arc::new(AtomicBool::new(false));
    let switch = is_up.clone();
    let shut = Mock::start(move |hit| match hit.target.as_str() {
        "/" | "/a" if switch.load(SeqCst) => Reply::page(&hit.target, &["/a"]),
        "/" => Reply::status(403),
        _ => Reply::status(404),
    });
    let flags = format!("{}/ {}/ {BRISK} --max-pages 10", shut.url, sites.mocks[0].url);
    let submit = format!("submit {flags} --deadline 2 --tries 2");
    fleet.run(&submit);
    fleet.worker("w", "--until-empty").ends_with(0);
    assert_eq!(shut.pages(), ["/", "/"]);
    let status = fleet.run("status").stdout;
    let row = status.lines().find(|row| row.contains(&shut.url["http://".len()..])).unwrap();
    assert!(row.contains("failed") && row.contains("403"), "{status}");
    fleet.assert_same_as_local(&flags);

    is_up.store(true, SeqCst);
    assert!(fleet.run(&submit).stderr.contains("--retry-failed"));
    assert_eq!(fleet.status()["failed"], 1);
    assert!(fleet.run(&format!("{submit} --retry-failed")).stdout.contains("1 queued again"));
    fleet.worker("w", "--until-empty").ends_with(0);
    assert_eq!(fleet.status()["done"], 2);
    fleet.assert_same_as_local(&flags);
    assert_eq!(fleet.folder.json("fleet/summary.json")["sites"][0]["pages"], 2);
}

#[test]
fn a_site_that_kills_its_workers_is_set_aside_without_their_other_sites() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 3, 6);
    fleet.run(&format!("submit --seeds seeds.txt {BRISK} --max-pages 8 --deadline 2 --tries 2"));
    let count = |name| sites.having(|call| call.worker == name);
    sites.hold(|call| call.site == 0 || call.worker == "first");
    let first = fleet.worker("first", "");
    wait_until("it has all three", || count("first").len() == 3);
    drop(first);
    // The others are slow enough that they would die with it again, if they ran beside it.
    sites.hold(|call| {
        sleep(Duration::from_millis(100));
        call.site == 0
    });
    let second = fleet.worker("second", "");
    wait_until("it has the deadly one", || count("second").contains(&0));
    drop(second);
    fleet.worker("third", "--until-empty").ends_with(0);

    let status = fleet.status();
    assert_eq!((&status["done"], &status["failed"]), (&2.into(), &1.into()), "{status}");
    assert!(fleet.run("status").stdout.contains("2 workers in a row died"));
    assert!(fleet.run("collect --out fleet").stderr.contains("was set aside: 2 workers"));
}

#[test]
fn a_job_that_is_lost_is_queued_again() {
    let Some(fleet) = Fleet::start() else { return };
    let _sites = Sites::generate(&fleet.folder, 2, 6);
    let submit = format!("submit --seeds seeds.txt {BRISK} --max-pages 3");
    fleet.run(&submit);
    let lose = || {
        fleet.nats.with(async |jetstream| {
            jetstream.get_stream("garimpo-default").await.unwrap().purge().await.unwrap()
        })
    };
    lose();
    fleet.run(&submit);
    assert_eq!(lose().purged, 2);
    fleet.worker("w", "--until-empty").ends_with(0);
    assert_eq!(fleet.status()["done"], 2);
}

#[test]
fn results_larger_than_a_message_arrive_whole() {
    if !has("nats-server") {
        return;
    }
    let fleet = Fleet::with(Folder::new(), "max_payload: 8192\njetstream { store_dir: store }");
    let sites = Sites::generate(&fleet.folder, 1, 20);
    let flags = format!("--seeds seeds.txt {BRISK} --max-pages 30");
    fleet.run(&format!("submit {flags}"));
    fleet.worker("w", "--until-empty").ends_with(0);
    fleet.assert_same_as_local(&flags);

    let many: String = (0..500).map(|page| format!("{}/{page}\n", sites.mocks[0].url)).collect();
    fleet.folder.write("many.txt", many);
    fleet.refuses("submit --seeds many.txt --name many", &["more start URLs than fit"]);
}

#[test]
fn a_server_that_is_full_stops_the_fetching_but_does_not_trap_the_worker() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 6);
    fleet.run(&format!("submit --seeds seeds.txt {BRISK} --deadline 2"));
    sites.hold(|call| call.nth >= 3);
    let mut worker = fleet.worker("w", "");
    wait_until("it is under way", || sites.requests_of("w").len() >= 3);
    fleet.nats.with(async |jetstream| {
        let records = jetstream.get_stream("KV_garimpo-default").await.unwrap();
        let mut config = records.cached_info().config.clone();
        config.max_message_size = 1;
        jetstream.update_stream(config).await.unwrap();
    });
    // By the time that this is said, the job has come again, so the permit is long over.
    wait_until("it cannot even free its own site", || worker.log().contains("left in the queue"));
    let requests = sites.requests_of("w").len();
    sites.release();
    worker.signal("TERM");
    worker.ends_with(0);
    assert!(worker.log().contains("could not hand all sites back"));
    assert_eq!(sites.requests_of("w").len(), requests);
}
