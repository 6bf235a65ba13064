use serde_json::json;

use super::{counts, with_flats};
use crate::support::Folder;

/// Six sites with two pages of each class, in folders. One listing page reads like another page.
fn with_three_classes() -> Folder {
    let folder = Folder::new();
    for (class, word) in [("detail", "bedroom"), ("Listing", "results"), ("other", "news")] {
        for (site, page) in (0..12).map(|at| (at / 2, at % 2)) {
            let word = if (class, site, page) == ("Listing", 5, 0) { "news" } else { word };
            let html =
                format!("<title>{word}</title><p>{word} {word}<!-- {class} {site} {page} -->");
            folder.write(&format!("saved/site{site}.test/{class}/{page}.html"), html);
        }
    }
    folder.run("corpus import saved --out c");
    folder
}

#[test]
fn three_classes_get_their_own_figures_and_model() {
    let folder = with_three_classes();
    let output = folder.run("eval c --task page --learner logistic --out r");
    assert!(
        output.stdout.contains("macro F1")
            && output.stderr.contains("detail counts as the entities")
    );
    let result = folder.json("r/metrics.json")["results"][0].clone();
    assert_eq!(result["confusion_matrix"], json!([[12, 0, 0], [0, 11, 1], [0, 0, 12]]));
    let expected = (1.0 + 22.0 / 23.0 + 24.0 / 25.0) / 3.0;
    assert!((result["macro_f1"].as_f64().unwrap() - expected).abs() < 1e-12);
    assert_eq!(
        (&result["classes"][1]["class"], counts(&result)),
        (&"Listing".into(), [12, 0, 0, 24])
    );
    assert!(folder.read("r/tables/page-confusion.csv").contains("Listing,0,11,1"));

    folder.run("split c --folds 3 --out folds.csv");
    folder.run("train folds.csv --features classic --learner logistic --out m");
    let printed = folder.run("predict folds.csv --model m").stdout;
    assert_eq!(printed.matches(",0,Listing\n").count(), 11, "{printed}");
    folder.write("mine.csv", printed);
    folder.run("eval folds.csv --task page --learner c45 --predictions mine=mine.csv --out r");
    assert_eq!(
        folder.json("r/metrics.json")["results"][1]["confusion_matrix"],
        result["confusion_matrix"]
    );

    folder.run("eval c --task page --learner logistic --positive listing --out r");
    let two = &folder.json("r/metrics.json")["results"][0];
    assert_eq!((counts(two), two.get("macro_f1")), ([11, 0, 1, 24], None));
}

#[test]
fn a_slip_among_two_labels_is_no_third_class() {
    let folder = with_flats();
    let manifest = folder.read("c/manifest.csv");
    for (slip, rows) in [(",2\n", 1), (",maybe\n", 4)] {
        folder.write("c/manifest.csv", manifest.replacen(",1\n", slip, rows));
        folder.refuses("eval c --out r", &["line 2", "unknown label"]);
    }
}
