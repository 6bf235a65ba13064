//! The teacher, through the study that measures it, and training on few labels.

use serde_json::Value;

use crate::support::Folder;

fn f1(metrics: &Value, strategy: &str, labels: Option<u64>) -> f64 {
    let mut rows = metrics["labelling"].as_array().unwrap().iter();
    let row = rows.find(|row| row["strategy"] == strategy && row["labels"].as_u64() == labels);
    row.unwrap()["f1"].as_f64().unwrap()
}

#[test]
fn the_teacher_beats_random_choice_when_entities_are_rare() {
    let folder = Folder::new();
    let mut manifest = "path,site,label\n".to_owned();
    for site in ["p", "q", "r", "s", "t"] {
        for number in 0..22 {
            let is_advert = number >= 20;
            folder.write(&format!("c/{site}{number}.html"), page(site, number, is_advert));
            manifest += &format!("{site}{number}.html,{site},{}\n", u8::from(is_advert));
        }
    }
    folder.write("c/manifest.csv", manifest);
    folder.write(
        "study.toml",
        "floors = { strategy = 'teacher', labels = 4, f1 = 0.95 }\n\
         [labelling]\nlabels = [2, 4]\nbatch = 2\npools = { corpora = 'c', entity_share = 0.05 }",
    );
    let output = folder.run("eval study.toml --out a --check");
    assert!(output.stdout.contains("teacher, 4 labels"), "{}", output.stdout);
    let metrics = folder.json("a/metrics.json");
    assert!(f1(&metrics, "teacher", Some(4)) > f1(&metrics, "random", Some(4)) + 0.1, "{metrics}");
    assert!(f1(&metrics, "teacher", Some(4)) > f1(&metrics, "all", None) - 0.1, "{metrics}");
    assert!(folder.read("a/report.md").contains("](plots/labelling-c.svg)"));

    let mut again = folder.command("eval study.toml --out b");
    assert!(again.env("RAYON_NUM_THREADS", "3").output().unwrap().status.success());
    assert_eq!(folder.json("b/metrics.json"), metrics);
}

#[test]
fn a_study_of_labelling_that_cannot_be_honest_is_refused() {
    let folder = Folder::new();
    folder.run("generate corpus --out c --sites 3 --pages 4");
    for (table, words) in [
        ("pools = { corpora = 'c', test = 'c' }", "both labelled and tested"),
        ("pools = { corpora = 'c', sites = 3 }", "`sites` asks for 3"),
        ("pools = { corpora = 'c', entity_share = 5 }", "line 2: `entity_share`"),
        ("pools = ['c', 'c']", "two pools are called c"),
        ("pools = 'c'\nlabels = [20, 10]", "line 3: `labels` must rise"),
        ("pool = 'c'", "did you mean `pools`"),
    ] {
        folder.write("study.toml", format!("[labelling]\n{table}"));
        folder.refuses("eval study.toml --out r", &[words]);
    }
}

/// A site's adverts share a template, and its other pages are each of their own kind.
fn page(site: &str, number: usize, is_advert: bool) -> String {
    let words = |kind: &str| -> String {
        let letters = ('a'..='l').map(|letter| format!("{site}{kind}{letter} "));
        letters.collect()
    };
    if is_advert {
        let own = words("ad");
        format!("<div class='{own}'><h1>{own}</h1><p>${number}00, 40 m²<img><img><p>{own}</div>")
    } else {
        let own = words(&char::from(b'a' + number as u8).to_string().repeat(2));
        format!("<div class='{own}'><h1>{own}</h1><p>{own}</div>")
    }
}

#[test]
fn labels_of_one_site_carry_over_even_with_a_whole_template_among_them() {
    let folder = Folder::new();
    folder.write("new/advert.html", page("y", 7, true));
    folder.write("new/other.html", page("y", 7, false));
    for adverts in [3, 300] {
        let mut manifest = "path,site,label\n".to_owned();
        for (count, label) in [(adverts, true), (20, false)] {
            for number in 0..count {
                folder.write(&format!("c/{label}{number}.html"), page("x", number, label));
                manifest += &format!("{label}{number}.html,x,{}\n", u8::from(label));
            }
        }
        folder.write("c/manifest.csv", manifest);
        folder.run("train c --out m.model");
        let scores = folder.run("predict new/advert.html new/other.html --model m.model").stdout;
        let labels: Vec<_> = scores.lines().skip(1).filter_map(|row| row.chars().last()).collect();
        assert_eq!(labels, ['1', '0'], "{adverts} adverts:\n{scores}");
    }
}

#[test]
fn entities_labelled_on_one_of_several_sites_carry_over() {
    let folder = Folder::new();
    folder.run("generate corpus --out c --sites 10 --pages 16");
    let manifest = folder.read("c/manifest.csv");
    let (header, rows) = manifest.split_once('\n').unwrap();
    let rows: Vec<_> = rows.lines().collect();
    let sites: Vec<_> = rows.chunk_by(|a, b| a.split('/').next() == b.split('/').next()).collect();
    let of = |site: usize, label: char| {
        sites[site].iter().copied().filter(move |row| row.ends_with(label))
    };
    let write =
        |name, rows: Vec<&str>| folder.write(name, format!("{header}\n{}\n", rows.join("\n")));
    write(
        "c/few.csv",
        of(1, '1').take(3).chain((0..5).flat_map(|site| of(site, '0').take(2))).collect(),
    );
    write("c/unseen.csv", (5..10).flat_map(|site| of(site, '1')).collect());
    folder.run("train c/few.csv --out m.model");
    let scores = folder.run("predict c/unseen.csv --model m.model").stdout;
    assert!(scores.lines().filter(|row| row.ends_with(",1")).count() >= 30, "{scores}");
}
