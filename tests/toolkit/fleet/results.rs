//! Submitting and collecting.

use super::*;

#[test]
fn the_collected_folder_is_a_local_crawls() {
    let Some(fleet) = Fleet::start() else { return };
    let (sites, folder) = (Sites::generate(&fleet.folder, 3, 8), &fleet.folder);
    let truth = folder.read("sites/site-001/entities.tsv");
    let line = |line| format!("{}{line}\n", sites.mocks[0].url);
    folder.write("truth.tsv", truth.lines().map(line).collect::<String>());
    let flags =
        format!("--seeds seeds.txt {BRISK} --max-pages 20 --compare-baseline --truth truth.tsv");
    // The worker comes first, and the model travels with the crawl.
    let worker = fleet.worker("early", "");
    wait_until("it waits", || worker.log().contains("waiting for the crawl"));
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/models/real-estate.model");
    std::fs::copy(model, folder.path("own.model")).unwrap();
    let flags = format!("{flags} --model own.model");
    fleet.run(&format!("submit {flags}"));
    wait_until("all are done", || fleet.status()["done"] == 3);

    fleet.assert_same_as_local(&flags);
    fleet.assert_same_lines("baseline/entities.jsonl");
    assert_eq!(folder.json("fleet/summary.json"), folder.json("local/summary.json"));
    assert_eq!(folder.read("fleet/report.html"), folder.read("local/report.html"));
    folder.run("export fleet --out fleet.csv");

    // It resumes as any other, and collecting again does not undo that.
    for out in ["fleet", "local"] {
        folder.run(&format!("crawl {} --out {out}", flags.replace("pages 20", "pages 25")));
    }
    fleet.run("collect --out fleet --warc");
    fleet.assert_same_lines("pages.jsonl");
    assert!(folder.path("fleet/crawl.warc.gz").is_file());

    // A refresh finds the sites and the model in the folder.
    std::fs::remove_file(folder.path("own.model")).unwrap();
    fleet.run("collect --out weekly");
    folder.run(&format!("crawl --refresh {BRISK} --max-pages 20 --out weekly"));
    assert_eq!(folder.json("weekly/summary.json")["visit"], 2);
    assert_eq!(folder.json("weekly/summary.json")["model"], "crawl.model");
    fleet.refuses("collect --out weekly", &["has been refreshed"]);
    fleet.refuses("collect --out local", &["holds a different crawl"]);
}

#[test]
fn submitting_again_adds_only_new_sites() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 3, 6);
    let flags = format!("{BRISK} --max-pages 10");
    let first = format!("submit {}/ {flags}", sites.mocks[0].url);
    assert!(fleet.run(&first).stdout.contains("1 site added, 0 already"));
    assert!(fleet.run(&first).stdout.contains("0 sites added, 1 already"));
    assert!(fleet.run("collect --out fleet").stderr.contains("1 site waiting or running"));
    fleet.worker("one", "--until-empty").ends_with(0);
    // The job has left the queue by now, and a restart forgets nothing.
    let mut fleet = fleet;
    fleet.nats.restart();
    assert!(fleet.run(&first).stdout.contains("0 sites added, 1 already"));
    assert_eq!(fleet.nats.jobs_ever_queued(), 1);

    let other = format!("{first} --seed 5 --model products --proxy http://me:hunter2@127.0.0.1:1");
    let refusal = fleet.folder.run_expecting(2, &fleet.line(&other)).stderr;
    assert!(refusal.contains("model, seed, proxy") && !refusal.contains("hunter2"), "{refusal}");
    let deeper = format!("submit --seeds seeds.txt {}/a {flags}", sites.mocks[0].url);
    fleet.refuses(&deeper, &["other start URLs", "nothing was added"]);

    let flags = format!("--seeds seeds.txt {flags}");
    assert!(fleet.run(&format!("submit {flags}")).stdout.contains("2 sites added, 1 already"));
    assert!(fleet.run("collect --out fleet").stderr.contains("2 sites waiting or running"));
    assert!(!fleet.lines("fleet/entities.jsonl").is_empty());
    fleet.worker("two", "--until-empty").ends_with(0);
    assert_eq!(sites.having(|call| call.worker == "two"), [1, 2].into());
    fleet.assert_same_as_local(&flags);
}

#[test]
fn crawls_on_one_server_keep_apart_and_a_name_can_be_used_again() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 2, 6);
    let submit = |name, site: usize, pages| {
        let url = &sites.mocks[site].url;
        fleet.run(&format!("submit {url}/ --name {name} {BRISK} --max-pages {pages}"))
    };
    submit("flats", 0, 3);
    submit("other", 1, 3);
    fleet.refuses("status", &["no crawl named `default`", "flats, other"]);
    let worker = fleet.worker("w", "--name flats");
    wait_until("it is done", || worker.log().contains(": done"));
    fleet.run("collect --name flats --out old");
    fleet.refuses("collect --name other --out old", &["holds a different crawl"]);

    fleet.refuses("remove", &["--name"]);
    fleet.run("remove --name flats");
    submit("flats", 0, 5);
    wait_until("it is done again", || worker.log().matches(": done").count() == 2);
    fleet.refuses("collect --name flats --out old", &["holds a different crawl"]);
    fleet.run("collect --name flats --out new");
    assert_eq!(fleet.lines("new/pages.jsonl").len(), 5);
    assert!(sites.mocks[1].hits().is_empty());
}

#[test]
fn the_parts_of_one_domain_are_one_job() {
    let Some(fleet) = Fleet::start() else { return };
    let [shared, other] = [(); 2].map(|()| Mock::start(|hit| Reply::page(&hit.target, &["more"])));
    let urls = format!("{0}/ana/ {1}/ {0}/bia/", shared.url, other.url);
    let flags = format!("{urls} --scope path {BRISK}");
    fleet.run(&format!("submit {flags}"));
    assert_eq!(fleet.status()["waiting"], 2);
    fleet.worker("w", "--until-empty").ends_with(0);
    fleet.run("collect --out fleet");
    fleet.folder.run(&format!("crawl {flags} --out local"));
    fleet.assert_same_lines("pages.jsonl");
    assert_eq!(fleet.folder.json("fleet/summary.json")["sites"].as_array().unwrap().len(), 3);
}

#[test]
fn flags_that_cannot_work_on_a_fleet_are_refused_with_a_reason() {
    let Some(fleet) = Fleet::start() else { return };
    let site = Mock::start(|_| Reply::status(404));
    for (flag, reason) in [
        ("--max-total 5", "share no count"),
        ("--like paper.txt", "one frontier"),
        ("--replay old.warc", "workers do not have"),
        ("--refresh", "collected folder"),
        ("--warc", "fleet collect"),
        ("--scope web", "needs --like"),
        ("--include (", "regular expressions"),
        ("--name a.b", "letters"),
        ("--deadline 0", "from 1 to 3600"),
    ] {
        fleet.refuses(&format!("submit {} {flag}", site.url), &[reason]);
    }
    fleet.refuses("status", &["no crawl named", "fleet submit"]);
    assert!(fleet.run("work --until-empty").stderr.contains("nothing to do"));
}

#[test]
fn the_first_format_is_read_and_a_later_one_refused() {
    let Some(fleet) = Fleet::start() else { return };
    let sites = Sites::generate(&fleet.folder, 1, 6);
    let url = &sites.mocks[0].url;
    fleet.run(&format!("submit {url}/"));
    let fixture = |text: &str| -> Value {
        serde_json::from_str(&text.replace("127.0.0.1:8000", &url["http://".len()..])).unwrap()
    };
    let mut order = fixture(include_str!("../../fixtures/fleet-v1/order.json"));
    let mut record = fixture(include_str!("../../fixtures/fleet-v1/record.json"));
    let job = fixture(include_str!("../../fixtures/fleet-v1/job.json"));
    let put = |key: &str, value: &Value| {
        fleet.nats.with(async |jetstream| {
            let bucket = jetstream.get_key_value("garimpo-default").await.unwrap();
            bucket.put(key, value.to_string().into()).await.unwrap();
        });
    };
    let key = fleet.nats.with(async |jetstream| {
        let bucket = jetstream.get_key_value("garimpo-default").await.unwrap();
        let own: Value =
            serde_json::from_slice(&bucket.get("order").await.unwrap().unwrap()).unwrap();
        for name in ["toolkit", "model_digest"] {
            order[name] = own[name].clone();
        }
        let queue = jetstream.get_stream("garimpo-default").await.unwrap();
        let subject = queue.get_raw_message(1).await.unwrap().subject;
        queue.purge().await.unwrap();
        jetstream.publish(subject.clone(), job.to_string().into()).await.unwrap().await.unwrap();
        subject.split_once('.').unwrap().1.to_owned()
    });
    put("order", &order);
    put(&key, &record);

    // The record names a checkpoint that this server never had.
    let mut worker = fleet.worker("w", "--until-empty");
    worker.ends_with(0);
    assert!(worker.log().contains("is missing; starting it afresh"));
    fleet.assert_same_as_local(&format!("{url}/ --delay 0 --max-pages 12"));

    record["version"] = 2.into();
    put(&key, &record);
    fleet.refuses("status", &["format 2", "upgrade"]);
    order["toolkit"] = "0.0.1".into();
    put("order", &order);
    fleet.refuses("work --until-empty", &["toolkit 0.0.1"]);
}
