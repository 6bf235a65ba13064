use crate::eval::{add_column, flats, write_corpus};
use crate::support::Folder;

#[test]
fn a_word_that_gives_the_class_away_gains_one_bit() {
    let folder = Folder::new();
    write_corpus(&folder, |_, number| {
        (number < 2, if number < 2 { "the bedroom" } else { "the" }.to_owned())
    });
    let table = folder.run("rank c --without title,url --out r").stdout;
    let rows: Vec<Vec<_>> =
        table.lines().skip(2).map(|line| line.split_whitespace().collect()).collect();
    // Six times on each page: ln(1 + 6).
    assert_eq!(rows[0][2..], ["1.0000", "1.946", "0.000"]);
    assert!(rows[0][1].ends_with(":bedroom") && rows[1][2] == "0.0000", "{table}");
    assert!(folder.read("r/plots/gain.svg").contains(rows[0][1]));
    assert_eq!(folder.read("r/tables/gain.csv").lines().count(), 3);
}

#[test]
fn the_test_side_plays_no_part() {
    let folder = Folder::new();
    write_corpus(&folder, |site, number| {
        if site == 5 { (number < 2, "secret".to_owned()) } else { flats(site, number) }
    });
    assert!(folder.run("rank c").stdout.contains("secret"));
    add_column(&folder, "split", ["train", "train", "train", "train", "train", "test"]);
    let table = folder.run("rank c").stdout;
    assert!(table.contains("bedroom") && !table.contains("secret"), "{table}");
    assert!(folder.run("rank c --task link").stdout.contains("anchor_length"));
}
