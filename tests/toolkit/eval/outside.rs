use super::{add_column, counts, with_flats};
use crate::support::Folder;

const EVAL: &str = "eval c --task page --learner c45 --out r --predictions mine=mine.csv";

/// A row for each page. The first page of sites 0 and 1 is missed, and the last of site 2 is a false alarm.
fn rows() -> Vec<String> {
    let row = |at: usize| {
        let (site, page) = (at / 4, at % 4);
        let is_entity = (page < 2) != [(0, 0), (1, 0), (2, 3)].contains(&(site, page));
        format!("{site}-{page}.html,{}", if is_entity { 0.75 } else { 0.25 })
    };
    (0..24).map(row).collect()
}

fn with_folds() -> Folder {
    let folder = with_flats();
    add_column(&folder, "fold", ["3", "3", "4", "4", "7", "7"]);
    folder
}

fn write(folder: &Folder, rows: &[String]) {
    folder.write("mine.csv", format!("path,probability\n{}", rows.join("\n")));
}

#[test]
fn outside_predictions_are_a_row_like_any_other() {
    let folder = with_folds();
    write(&folder, &rows());
    folder.run(EVAL);
    let metrics = folder.json("r/metrics.json");
    assert_eq!(
        (&metrics["results"][1]["learner"], counts(&metrics["results"][1])),
        (&"mine".into(), [10, 1, 2, 11])
    );
    assert_eq!(metrics["comparisons"][0]["b"], "mine");
    for file in ["tables/page.tex", "tables/page-tests.csv", "plots/page-roc.svg", "curves.csv"] {
        assert!(folder.read(&format!("r/{file}")).contains("mine"), "{file}");
    }
    let all = folder.read("r/predictions.csv");
    assert!(
        all.starts_with(
            "path,site,fold,repeat,task,features,learner,label,probability,predicted\n"
        )
    );
    assert!(all.contains("\n2-3.html,site2.test,4,0,page,outside,mine,0,0.75,1\n"), "{all}");

    let mine = all.lines().filter(|line| !line.contains(",c45,"));
    let saved =
        rows().join("\r\n").replace(',', ";").replace("0.75", "0,75").replace("0.25", "0,25");
    let absolute =
        rows().into_iter().rev().map(|row| format!("{}\n", folder.path("c").join(row).display()));
    for variant in [
        Vec::from_iter(mine).join("\n"),
        format!("\u{feff}My run\r\n\r\nPath;Probability\r\n{saved}"),
        format!("path,probability\n{}", String::from_iter(absolute)),
    ] {
        folder.write("mine.csv", variant);
        folder.run(EVAL);
        assert_eq!(folder.json("r/metrics.json"), metrics);
    }
    folder.write(
        "e.toml",
        "corpora = 'c'\ntasks = 'page'\nlearners = 'c45'\npredictions = { mine = 'mine.csv' }",
    );
    folder.run("eval e.toml --out r");
    assert_eq!(folder.json("r/metrics.json")["results"], metrics["results"]);
}

#[test]
fn predictions_that_do_not_fit_the_corpus_are_refused() {
    let folder = with_folds();
    let with = |row: &str| [rows(), vec![row.to_owned()]].concat();
    for (rows, words) in [
        (rows()[1..].to_vec(), ["missing 1 page", "0-0.html"]),
        (with("9-9.html,0.5"), ["line 26", "not in the corpus"]),
        (with("0-0.html,0.5"), ["line 26", "repeated"]),
        (with("0-0.html,7"), ["line 26", "from 0 to 1"]),
    ] {
        write(&folder, &rows);
        folder.refuses(EVAL, &words);
    }
    let with_column = |name: &str, cell: fn(usize) -> usize| {
        let rows = rows().into_iter().enumerate().map(|(at, row)| format!("{row},{}\n", cell(at)));
        folder.write("mine.csv", format!("path,probability,{name}\n{}", String::from_iter(rows)));
    };
    with_column("fold", |_| 3);
    folder.refuses(EVAL, &["in fold 3 here", "fold 4 of the corpus"]);
    for (column, cell) in [("fold", "Fold3"), ("repeat", "0.5"), ("task", "pages?")] {
        let rows = rows().join(",\n");
        folder.write("mine.csv", format!("path,probability,{column}\n{rows},{cell}"));
        folder.refuses(EVAL, &["line 25", column, cell]);
    }
    with_column("label", |at| usize::from(at % 4 < 2 || at == 2));
    folder.run(EVAL);
    assert_eq!(counts(&folder.json("r/metrics.json")["results"][1]), [12, 1, 0, 11]);
    folder.write("mine.csv", folder.read("mine.csv").replace("0-2.html,0.25,1", "0-2.html,0.25,0"));
    folder.refuses(EVAL, &["true labels"]);
}

#[test]
fn each_fold_s_files_have_only_its_own_training_words() {
    let folder = with_folds();
    folder.write("c/5-3.html", "<title>news</title><p>news zebra zebra zebra zebra zebra zebra");
    folder.run("features c --per-fold --out f/pages.libsvm");
    let knows = |fold| folder.read(&format!("f/pages.fold{fold}.names")).contains("zebra");
    assert_eq!([3, 4, 7].map(knows), [true, true, false]);
    let tested = folder.read("f/pages.fold7.test.paths");
    assert!(tested.starts_with("4-0.html\n") && tested.lines().count() == 8);
    assert_eq!(folder.read("f/pages.fold7.train.libsvm").lines().count(), 16);
}
