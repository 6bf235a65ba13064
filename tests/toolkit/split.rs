//! `toolkit split`.

use std::collections::BTreeSet;

use crate::corpus::rows;
use crate::support::Folder;

/// A manifest with two entities and three other pages for each `(site, group)`.
fn manifest(sites: &[(&str, &str)]) -> Folder {
    let mut text = String::from("path,site,group,fold,label,credit\n");
    for (site, group) in sites {
        text.extend((0..5).map(|n| format!("{site}/{n}.html,{site},{group},9,{},me\n", n % 2)));
    }
    let folder = Folder::new();
    folder.write("in/manifest.csv", text);
    folder
}

fn ten_sites() -> Folder {
    manifest(&["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"].map(|site| (site, "")))
}

#[test]
fn the_manifest_gets_sides_and_keeps_the_rest() {
    let folder = ten_sites();
    folder.run("split in --out elsewhere/split.csv");
    let sides = rows(&folder, "elsewhere/split.csv", "split fold credit");
    assert_eq!(sides.iter().filter(|side| *side == "test - me").count(), 15);
    assert_eq!(sides.iter().filter(|side| *side == "train - me").count(), 35);
    assert!(rows(&folder, "elsewhere/split.csv", "path")[0].ends_with("in/a/0.html"));
}

#[test]
fn a_seed_fixes_the_split() {
    let folder = ten_sites();
    let split = |seed| {
        folder.run(&format!("split in --folds 5 --seed {seed} --out split.csv"));
        folder.read("split.csv")
    };
    assert_eq!(split(1), split(1));
    assert_ne!(split(1), split(2));
}

#[test]
fn groups_that_share_a_site_stay_together() {
    let folder = manifest(&[("a", "x"), ("b", "x"), ("b", "y"), ("c", "y"), ("c", ""), ("d", "")]);
    folder.run("split in --folds 2 --out split.csv");
    let folds = rows(&folder, "split.csv", "fold");
    assert_eq!(BTreeSet::from_iter(&folds[..25]).len(), 1);
    assert_ne!(folds[0], folds[25]);
    folder.refuses("split in --folds 3 --out split.csv", &["too few sites: only 2"]);
}

#[test]
fn balance_evens_each_side_and_spares_its_input() {
    let folder = ten_sites();
    assert!(folder.run("split in --balance --out split.csv").stderr.contains("Left out 10 pages"));
    let rows = rows(&folder, "split.csv", "split label");
    let count = |kind| rows.iter().filter(|row| *row == kind).count();
    assert_eq!(["train 0", "train 1", "test 0", "test 1"].map(count), [14, 14, 6, 6]);
    folder.refuses("split in --balance --out in/manifest.csv", &["another --out"]);
}

#[test]
fn what_cannot_be_split_by_site_is_refused() {
    let folder = Folder::new();
    for (manifest, words) in [
        ("path,site,label\n1,a,1\n2,a,0\n", "too few sites: only 1"),
        ("path,label\n1,1\n2,0\n3,1\n4,0\n", "no site or URL"),
        ("path,site,label\n1,a,1\n2,b,1\n", "single class"),
        ("path,site,label\n1,a,1\n2,b,0\n3,c,0\n", "the entity class has only one"),
    ] {
        folder.write("in.csv", manifest);
        folder.refuses("split in.csv --out out.csv", &[words]);
    }
    assert!(!folder.path("out.csv").exists());
    ten_sites().refuses("split in --test-fraction 30 --out out.csv", &["between 0 and 1"]);
    ten_sites().refuses("split in --folds 1 --out out.csv", &["2 folds"]);
}
