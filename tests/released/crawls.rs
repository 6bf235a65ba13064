//! Crawls that the release stored, taken up by today's binary.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::fixtures::{self, assert_all_entities, by_url, folder_with_crawl, json_lines};
use crate::site::Validators::{self, Honoured, Ignored};
use crate::site::{ORIGIN, Proxy, Site};
use crate::support::Folder;

/// The crawls whose last visit saw the whole site.
const COMPLETE: [&str; 3] = ["finished", "refreshed", "model-file-finished"];
/// What makes an entity the same one to a user's database.
const IDENTITY: [&str; 2] = ["id", "first_seen"];

fn stored(crawl: &str, file: &str) -> String {
    fixtures::read(&format!("crawls/{crawl}/{file}"))
}

fn urls_in(text: &str) -> BTreeSet<String> {
    by_url(text, &[]).into_keys().collect()
}

fn refresh(folder: &Folder, site: Site, validators: Validators) -> Proxy {
    let proxy = site.serve(validators);
    folder.run(&format!("crawl --refresh --check --out out {}", proxy.flags()));
    proxy
}

/// Each line of `changes.jsonl` as `CHANGE PATH`, sorted.
fn changes(folder: &Folder) -> Vec<String> {
    let lines = by_url(&folder.read("out/changes.jsonl"), &["change"]);
    let describe = |(url, values): (String, Vec<Value>)| {
        format!("{} {}", values[0].as_str().unwrap(), url.trim_start_matches(ORIGIN))
    };
    lines.into_iter().map(describe).collect()
}

fn changed_fields(folder: &Folder, path: &str) -> Value {
    by_url(&folder.read("out/changes.jsonl"), &["fields"])[&format!("{ORIGIN}{path}")][0].clone()
}

#[track_caller]
fn assert_identities_kept(folder: &Folder, crawl: &str) {
    let now = by_url(&folder.read("out/entities.jsonl"), &IDENTITY);
    let before = by_url(&stored(crawl, "entities.jsonl"), &IDENTITY);
    assert!(!before.is_empty(), "{crawl}");
    for (url, identity) in before {
        assert_eq!(now.get(&url), Some(&identity), "{crawl}: {url}");
    }
}

#[track_caller]
fn assert_identity_moved(folder: &Folder, crawl: &str, old: &str, new: &str) {
    let mut expected = by_url(&stored(crawl, "entities.jsonl"), &IDENTITY);
    let identity = expected.remove(&format!("{ORIGIN}{old}")).unwrap();
    expected.insert(format!("{ORIGIN}{new}"), identity);
    assert_eq!(by_url(&folder.read("out/entities.jsonl"), &IDENTITY), expected, "{crawl}");
}

/// Gives the URLs that it requested, none of which the crawl had stored.
#[track_caller]
fn resume(folder: &Folder, crawl: &str, flags: &str) -> BTreeSet<String> {
    let proxy = Site::unchanged().serve(Honoured);
    folder.run(&format!("crawl {ORIGIN}/ {flags} --out out {}", proxy.flags()));
    let (requested, known) = (proxy.requested(), urls_in(&stored(crawl, "pages.jsonl")));
    assert_eq!(Vec::from_iter(requested.intersection(&known)), [""; 0], "{crawl}: asked again");
    requested
}

fn resumes_and_then_refreshes(crawl: &str, flags: &str) {
    let folder = folder_with_crawl(crawl);
    assert!(!resume(&folder, crawl, flags).is_empty());
    assert_all_entities(&folder);
    assert_identities_kept(&folder, crawl);

    // This visit now holds pages that each of the two versions read.
    refresh(&folder, Site::unchanged(), Ignored);
    assert_eq!(folder.read("out/changes.jsonl"), "");
    assert_all_entities(&folder);
    assert_identities_kept(&folder, crawl);
}

#[test]
fn a_crawl_cut_short_resumes_without_repeating_a_request() {
    resumes_and_then_refreshes("cut-short", "");
}

#[test]
fn a_crawl_cut_short_resumes_with_its_model_file() {
    resumes_and_then_refreshes("model-file-cut-short", "--model agency.model");
}

#[test]
fn a_refresh_cut_short_resumes_with_no_change() {
    let folder = folder_with_crawl("refresh-cut-short");
    assert!(!resume(&folder, "refresh-cut-short", "").is_empty());
    assert_eq!(folder.read("out/changes.jsonl"), "");
    assert_all_entities(&folder);
    assert_identities_kept(&folder, "refresh-cut-short");
}

#[test]
fn a_topic_crawl_cut_short_resumes_without_repeating_a_request() {
    let folder = folder_with_crawl("topic-cut-short");
    let flags = "--like site/news/charity-walk.html --scope site";
    assert!(!resume(&folder, "topic-cut-short", flags).is_empty());
    let whole_site = urls_in(&stored("finished", "pages.jsonl"));
    assert_eq!(urls_in(&folder.read("out/pages.jsonl")), whole_site);
    let now = by_url(&folder.read("out/documents.jsonl"), &["id"]);
    for (url, id) in by_url(&stored("topic-cut-short", "documents.jsonl"), &["id"]) {
        assert_eq!(now.get(&url), Some(&id), "{url}");
    }
}

#[test]
fn the_store_alone_gives_back_every_entity() {
    for crawl in COMPLETE {
        let folder = fixtures::folder();
        fixtures::copy(&format!("crawls/{crawl}/crawl.sqlite"), &folder, "out/crawl.sqlite");
        folder.run("crawl --check --out out");
        assert_all_entities(&folder);
        assert_identities_kept(&folder, crawl);
    }
}

/// Twice, since the second refresh reads what today's binary made of the old records.
fn refreshes_with_no_change(crawl: &str, validators: Validators) {
    let folder = folder_with_crawl(crawl);
    let adverts = urls_in(&stored(crawl, "entities.jsonl"));
    for round in 1..=2 {
        let seen_before = by_url(&folder.read("out/entities.jsonl"), &["last_seen"]);
        let proxy = refresh(&folder, Site::unchanged(), validators);
        assert_eq!(folder.read("out/changes.jsonl"), "", "{crawl}, refresh {round}");
        assert_all_entities(&folder);
        assert_identities_kept(&folder, crawl);
        // An entity that a visit fails to read also stays listed, but with its old time.
        for (url, seen) in by_url(&folder.read("out/entities.jsonl"), &["last_seen"]) {
            assert_ne!(seen, seen_before[&url], "{crawl}: {url} was not confirmed");
        }
        if round == 1 {
            assert!(proxy.revalidated().is_superset(&adverts), "{crawl}: validators were lost");
        }
    }
}

#[test]
fn a_finished_crawl_refreshes_with_no_change_when_answered_304() {
    refreshes_with_no_change("finished", Honoured);
}

#[test]
fn a_finished_crawl_refreshes_with_no_change_when_sent_full_bodies() {
    refreshes_with_no_change("finished", Ignored);
}

#[test]
fn a_refreshed_crawl_refreshes_again_with_no_change() {
    refreshes_with_no_change("refreshed", Honoured);
    refreshes_with_no_change("refreshed", Ignored);
}

#[test]
fn a_crawl_with_a_model_file_refreshes_with_no_change() {
    refreshes_with_no_change("model-file-finished", Honoured);
    refreshes_with_no_change("model-file-finished", Ignored);
}

/// A description is no field, so rewording it is no change.
#[test]
fn a_refresh_reports_exactly_the_fields_that_changed() {
    let (old_title, new_title) = ("Former chapel for sale", "Converted chapel for sale");
    let site = Site::unchanged()
        .replacing("£415,000", "£399,000")
        .replacing(old_title, new_title)
        .replacing("An outbuilding holds kayaks", "The boathouse has room for dinghies");
    for (crawl, validators) in COMPLETE.into_iter().zip([Honoured, Ignored, Honoured]) {
        let folder = folder_with_crawl(crawl);
        refresh(&folder, site.clone(), validators);
        let expected = ["changed /property/chapel-row", "changed /property/elm-grove"];
        assert_eq!(changes(&folder), expected, "{crawl}");
        assert_eq!(
            changed_fields(&folder, "/property/elm-grove"),
            json!({ "price": { "old": 415_000.0, "new": 399_000.0 } })
        );
        let [old, new] = [old_title, new_title].map(|title| format!("{title} in Hebden"));
        assert_eq!(
            changed_fields(&folder, "/property/chapel-row"),
            json!({ "title": { "old": old, "new": new } })
        );
        assert_identities_kept(&folder, crawl);
    }
}

#[test]
fn a_removed_advert_is_gone_and_comes_back_as_itself() {
    let folder = folder_with_crawl("refreshed");
    refresh(&folder, Site::unchanged().without("/property/cliff-top"), Honoured);
    assert_eq!(changes(&folder), ["gone /property/cliff-top"]);
    assert_eq!(json_lines(&folder.read("out/changes.jsonl"))[0]["reason"], "http_404");
    refresh(&folder, Site::unchanged(), Honoured);
    assert_eq!(changes(&folder), ["new /property/cliff-top"]);
    assert_identities_kept(&folder, "refreshed");
}

// The adverts below have no reference, so only the stored hashes of their words identify them.

#[test]
fn an_advert_that_moved_with_no_redirect_is_known_by_its_stored_words() {
    let (old, new) = ("/property/beck-farm", "/property/skipton-barn");
    for crawl in COMPLETE {
        let folder = folder_with_crawl(crawl);
        refresh(&folder, Site::unchanged().moving(old, new), Honoured);
        assert_eq!(folder.read("out/changes.jsonl"), "", "{crawl}");
        assert_identity_moved(&folder, crawl, old, new);
    }
}

#[test]
fn an_advert_redirected_and_retitled_is_known_by_its_stored_words() {
    let (old, new) = ("/property/spa-crescent", "/property/harrogate-flat");
    let site = Site::unchanged().redirecting(old, new).replacing("Garden flat", "Elegant flat");
    for crawl in COMPLETE {
        let folder = folder_with_crawl(crawl);
        refresh(&folder, site.clone(), Honoured);
        assert_eq!(changes(&folder), [format!("changed {new}")], "{crawl}");
        assert_identity_moved(&folder, crawl, old, new);
    }
}

/// The release last saw it two visits ago, so its words are only in the site's history.
#[test]
fn an_advert_that_was_gone_returns_at_a_new_url_as_itself() {
    let (old, new) = ("/property/lock-keepers", "/property/naburn-lodge");
    let folder = folder_with_crawl("one-gone");
    refresh(&folder, Site::unchanged().moving(old, new), Honoured);
    assert_eq!(changes(&folder), [format!("new {new}")]);
    assert_identity_moved(&folder, "finished", old, new);
}

#[test]
fn a_stored_crawl_becomes_a_corpus() {
    let folder = folder_with_crawl("finished");
    folder.run("corpus import out --out imported");
    let mut manifest = csv::Reader::from_path(folder.path("imported/manifest.csv")).unwrap();
    let header = manifest.headers().unwrap().clone();
    let [url, label] = ["url", "label"].map(|name| header.iter().position(|n| n == name).unwrap());
    let rows = Vec::from_iter(manifest.records().map(Result::unwrap));
    let entities = rows.iter().filter(|row| &row[label] == "1").map(|row| row[url].to_owned());
    assert_eq!(BTreeSet::from_iter(entities), urls_in(&stored("finished", "entities.jsonl")));
    assert_eq!(rows.len(), stored("finished", "pages.jsonl").lines().count());
}
