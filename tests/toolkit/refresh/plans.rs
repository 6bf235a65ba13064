//! A refresh whose sites, model, scope or labels differ from the last visit's.

use super::*;

#[test]
fn sites_may_be_added_removed_and_added_again() {
    let ((first, folder), second) = (visited(), Site::new());
    let before = lines(&folder, "out/entities.jsonl");
    first.visit(&folder, &second.mock.url);
    assert_changes(&folder, &Vec::from_iter((0..FLATS).map(|flat| ("new", flat))));

    let asked = first.mock.hits().len();
    second.visit(&folder, "--check");
    assert_changes(&folder, &[]);
    assert_eq!((lines(&folder, "out/entities.jsonl").len(), sites(&folder).len()), (FLATS, 1));
    folder.run("crawl --refresh --delay 0 --out out");
    assert_eq!((first.mock.hits().len(), second.mock.count(&path(0))), (asked, 3));

    first.list(0..FLATS - 1);
    first.visit(&folder, &second.mock.url);
    assert_changes(&folder, &[("gone", FLATS - 1)]);
    assert_eq!(lines(&folder, "out/entities.jsonl")[0]["first_seen"], before[0]["first_seen"]);
}

/// Trains a model that takes the agency's news for its entities.
pub fn train_on_news(folder: &Folder) {
    let mut manifest = "path,url,site,label\n".to_owned();
    for number in 0..40 {
        let is_news = number % 2;
        let target = if is_news == 1 { format!("/noticias/{number}") } else { path(number) };
        folder.write(&format!("news/{number}.html"), Agency::new(40, 0).html(&target).unwrap());
        let site = format!("s{}.example", number / 4);
        manifest += &format!("{number}.html,http://{site}{target},{site},{is_news}\n");
    }
    folder.write("news/manifest.csv", manifest);
    folder.run("train news --features classic --learner naive-bayes --out news.model");
}

#[test]
fn what_a_new_model_judges_differently_is_no_change() {
    let (site, folder) = visited();
    let before = entities(&folder);
    train_on_news(&folder);
    site.list(1..FLATS);
    let warning = site.visit(&folder, "--model news.model --detector page").stderr;
    assert!(warning.contains("by a new model"), "{warning}");
    assert_changes(&folder, &[("gone", 0)]);
    let has = |prefix| entities(&folder).keys().filter(|target| target.starts_with(prefix)).count();
    assert_eq!((has("/imovel/"), has("/noticias/")), (0, 6));

    site.visit(&folder, "--detector page");
    assert_eq!(folder.json("out/summary.json")["model"], "news.model");
    assert_changes(&folder, &[]);

    site.visit(&folder, "--model real-estate");
    assert_changes(&folder, &[]);
    assert_eq!((has("/imovel/"), has("/noticias/")), (FLATS - 1, 0));
    assert_eq!(entities(&folder)[&path(1)]["first_seen"], before[&path(1)]["first_seen"]);
}

#[test]
fn a_narrower_scope_drops_entities_without_calling_them_gone() {
    let (site, folder) = visited();
    site.visit(&folder, "--exclude /imovel/700[01]");
    assert_changes(&folder, &[]);
    assert_eq!((entities(&folder).len(), site.mock.count(&path(0))), (FLATS - 2, 1));
}

#[test]
fn a_persons_labels_outrank_the_detector_in_later_visits() {
    let (site, folder) = visited();
    let store = rusqlite::Connection::open(folder.path("out/crawl.sqlite")).unwrap();
    for (target, label) in [(path(0), false), (path(1), true), ("/sobre".to_owned(), true)] {
        let url = format!("{}{target}", site.mock.url);
        store.execute("INSERT INTO labels VALUES (?, ?)", (url, label)).unwrap();
    }
    drop(store);
    site.visit(&folder, "");
    assert_changes(&folder, &[]);
    assert!(entities(&folder).contains_key("/sobre") && !entities(&folder).contains_key(&path(0)));

    site.list((0..FLATS).filter(|flat| *flat != 1));
    site.visit(&folder, "");
    assert_changes(&folder, &[("gone", 1)]);
    assert_eq!(entities(&folder).len(), FLATS - 1);
}

#[test]
fn what_a_refresh_cannot_do_is_refused_and_nothing_is_lost() {
    let ((site, folder), other) = (visited(), Site::new());
    site.visit(&folder, "");
    let before = folder.read("out/entities.jsonl");
    folder.refuses(&site.command("--compare-baseline"), &["--refresh", "not be fair"]);
    folder.refuses(&site.command("--compare-baseline").replace("--refresh", ""), &["not be fair"]);
    folder.refuses(&site.command("--like papers"), &["--like"]);
    folder.refuses(&site.command("--scope host"), &["different crawl", "--scope site"]);
    folder.refuses(&other.command(""), &["different crawl", "none of these sites"]);
    folder.refuses("crawl --refresh --out new", &["start URL"]);
    folder.refuses("crawl --check --out new", &["holds no crawl"]);
    folder.run("crawl --check --out out");
    assert_eq!(folder.read("out/entities.jsonl"), before);
}
