use std::io::{Read, Write};

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::support::Folder;

pub fn advert(n: usize) -> String {
    format!(
        "<title>Apartment {n} for sale with 2 bedrooms</title><nav><a href=/>Home</a></nav><main>\
         <h1>Apartment {n} for sale with 2 bedrooms</h1><p class=price>${n}50,000</p>\
         <div class=gallery>{}</div><ul class=details><li>Area: {n}5 m²<li>Bedrooms: 2\
         <li>Bathrooms: 1<li>Parking: 1<li>Floor: 3<li>Year built: 1998<li>Reference: {n}041</ul>\
         <h2>Description</h2><p>{}</p><form><input type=email><textarea></textarea></form></main>",
        "<img src=room.jpg>".repeat(8),
        "A bright apartment with a fitted kitchen, a large living room and a balcony. ".repeat(6)
    )
}

pub fn index(n: usize) -> String {
    let card = |k| format!("<li><a href=/flat/{n}{k}><img><h3>Flat {k}</h3></a> ${k}10,000</li>");
    format!(
        "<title>Search results</title><nav><a href=/>Home</a></nav><h1>Search results</h1>\
         <ul class=results>{}</ul><a href=?page=2>2</a><a href=?page=3>3</a>",
        (1..13).map(card).collect::<String>()
    )
}

/// Six sites with three adverts and three indexes each, in `corpus.csv`.
pub fn corpus() -> Folder {
    let folder = Folder::new();
    let mut manifest = String::from("path,url,label\n");
    for n in 1..=18 {
        folder.write(&format!("advert{n}.html"), advert(n));
        folder.write(&format!("index{n}.html"), index(n));
        manifest += &format!("advert{n}.html,http://site{}.test/flat/{n}041,1\n", n % 6);
        manifest += &format!("index{n}.html,http://site{}.test/search?page={n},0\n", n % 6);
    }
    folder.write("corpus.csv", manifest);
    folder
}

/// The `label` column of what `predict` prints.
pub fn labels(folder: &Folder, arguments: &str) -> String {
    let printed = folder.run(&format!("predict {arguments}")).stdout;
    printed.lines().skip(1).map(|line| line.split(',').nth(2).unwrap()).collect()
}

fn stored(folder: &Folder, model: &str) -> Value {
    let mut json = String::new();
    let file = std::fs::File::open(folder.path(model)).unwrap();
    GzDecoder::new(file).read_to_string(&mut json).unwrap();
    serde_json::from_str(&json).unwrap()
}

fn store(folder: &Folder, name: &str, model: &Value) {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(model.to_string().as_bytes()).unwrap();
    folder.write(name, packer.finish().unwrap());
}

fn edit_manifest(folder: &Folder, edit: impl Fn(&str) -> String) {
    let lines: Vec<_> = folder.read("corpus.csv").lines().map(edit).collect();
    folder.write("corpus.csv", lines.join("\n"));
}

#[test]
fn every_feature_set_learns_adverts_from_indexes() {
    let folder = corpus();
    folder.write("new-advert.html", advert(77));
    folder.write("new-index.html", index(77));
    for flags in ["", "--features classic", "--features structural", "--learner forest"] {
        folder.run(&format!("train corpus.csv --out m {flags}"));
        assert_eq!(labels(&folder, "new-advert.html new-index.html --model m"), "10", "{flags}");
    }
}

#[test]
fn the_model_is_the_same_on_any_number_of_threads_and_follows_the_seed() {
    let folder = corpus();
    let train = |threads, seed| {
        let mut command = folder.command(&format!("train corpus.csv --out m --seed {seed}"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        stored(&folder, "m")
    };
    let first = train("1", 1);
    assert_eq!(first, train("3", 1));
    assert_ne!(first["page"]["scorer"], train("1", 2)["page"]["scorer"]);
}

#[test]
fn nothing_is_learnt_from_the_test_side() {
    let folder = corpus();
    edit_manifest(&folder, |line| match line {
        "path,url,label" => format!("{line},split"),
        _ if line.contains("site0") => format!("{},test", line.replace("/flat/", "/secret/")),
        _ => format!("{line},train"),
    });
    folder.run("train corpus.csv --out m --features classic --min-frequency 1");
    let model = stored(&folder, "m");
    assert_eq!(model["page"]["examples"], 30);
    assert_eq!(model["trained_on"]["sites"].as_array().unwrap().len(), 5);
    assert!(model.to_string().contains("url:flat") && !model.to_string().contains("secret"));
}

#[test]
fn top_features_are_the_most_informative() {
    let folder = corpus();
    folder.run("train corpus.csv --out m --features classic --without title,body --top-features 4");
    let names = &stored(&folder, "m")["page"]["vocabulary"]["names"];
    assert_eq!(names[0], "url:flat");
    assert_eq!(names.as_array().unwrap().len(), 3);
    folder.run("train corpus.csv --out m --features classic --top-features 2");
    assert_eq!(stored(&folder, "m")["page"]["vocabulary"]["names"].as_array().unwrap().len(), 2);
    assert_eq!(labels(&folder, "advert1.html index1.html --model m"), "10");
    folder.refuses("train corpus.csv --out m --top-features 0", &["1 or more"]);
}

#[test]
fn urls_alone_give_a_link_classifier() {
    let folder = corpus();
    edit_manifest(&folder, |line| line.split_once(',').unwrap().1.to_owned());
    assert!(folder.run("train corpus.csv --out m").stderr.contains("no page detector"));
    folder.write("new.csv", "url\nhttp://new.test/flat/9000\nhttp://new.test/search?page=4\n");
    assert_eq!(labels(&folder, "new.csv --model m --task link"), "10");
    folder.refuses("predict advert1.html --model m", &["no page detector"]);
}

#[test]
fn pages_without_a_url_are_left_out_of_the_link_task_only() {
    let folder = corpus();
    folder.write("more.csv", "path,site,label\nlone.html,lone,1\n");
    folder.write("lone.html", advert(50));
    folder.run("train corpus.csv more.csv --out m");
    let model = stored(&folder, "m");
    assert_eq!((&model["page"]["examples"], &model["link"]["examples"]), (&37.into(), &36.into()));
}

#[test]
fn unreadable_pages_are_listed_and_one_class_is_refused() {
    let folder = corpus();
    folder.write("index3.html", [0; 100]);
    let warning = folder.run("train corpus.csv --out m").stderr;
    assert!(warning.contains("1 unreadable page") && warning.contains("index3.html"), "{warning}");
    edit_manifest(&folder, |line| line.replace(",0", ",1"));
    folder.refuses("train corpus.csv --out other", &["one class"]);
    assert!(!folder.path("other").exists());
}

#[test]
fn damaged_foreign_and_newer_models_are_named_as_such() {
    let folder = corpus();
    folder.run("train corpus.csv --out m");
    let refuses = |words: &[&str]| folder.refuses("predict advert1.html --model bad", words);
    refuses(&["no such model", "real-estate"]);
    let mut bytes = std::fs::read(folder.path("m")).unwrap();
    folder.write("bad", &bytes[..bytes.len() / 2]);
    refuses(&["bad", "damaged"]);
    bytes[500] ^= 1;
    folder.write("bad", bytes);
    refuses(&["damaged"]);
    folder.write("bad", "path,label");
    refuses(&["not a Garimpo model"]);
    store(&folder, "bad", &serde_json::json!({"format": "garimpo-model", "version": 3}));
    refuses(&["version 3", "newer"]);
    let mut model = stored(&folder, "m");
    model["page"]["vocabulary"]["scales"].as_array_mut().unwrap().pop();
    store(&folder, "bad", &model);
    refuses(&["damaged"]);
}

#[test]
fn the_model_never_replaces_the_corpus() {
    let folder = corpus();
    folder.refuses("train corpus.csv --out ./corpus.csv", &["part of the corpus"]);
    folder.refuses("train corpus.csv --out advert1.html", &["part of the corpus"]);
    assert_eq!(folder.read("advert1.html"), advert(1));
}

#[test]
fn one_site_trains_with_a_warning() {
    let folder = corpus();
    edit_manifest(&folder, |line| line.replace(".test/", ".one.example/"));
    assert!(folder.run("train corpus.csv --out m").stderr.contains("1 independent site,"));
    assert_eq!(labels(&folder, "advert1.html index1.html --model m"), "10");
}
