use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::{add_column, flats, with_flats, write_corpus};
use crate::support::Folder;

#[test]
fn train_exports_the_model_that_eval_tuned_and_measured() {
    let folder = Folder::new();
    folder.run("generate corpus --out all --sites 12 --pages 8");
    folder.run("split all --out split.csv");
    let recipe = "--features classic --learner logistic --tune --set scaling=range";
    folder.run(&format!("eval split.csv --task page {recipe} --out r"));
    let measured = folder.json("r/metrics.json")["results"][0].clone();
    let ridge = &measured["chosen"][0]["options"]["ridge"];
    assert!(folder.read("r/tables/page-tuning.csv").contains(&format!("ridge={ridge}")));
    let said = folder.run(&format!("train split.csv {recipe} --out m")).stderr;
    assert!(said.contains(&format!("logistic ridge={ridge} scaling=range")), "{said}");
    folder.run("eval split.csv --task page --model m --out r");
    assert_eq!(folder.json("r/metrics.json")["results"][0]["brier"], measured["brier"]);
    folder.refuses("train split.csv --learner svm --set ridge=1 --out m", &["no setting `ridge`"]);
}

#[test]
fn a_grid_s_best_value_is_chosen_without_the_test_sites() {
    let folder = with_flats();
    let study = "corpora = 'c'\ntasks = 'page'\nlearners = { learner = 'c45', grid = { min_leaf = [50, 2] } }";
    folder.write("e.toml", study);
    // On the test sites the words mean the opposite, so there the tree that cannot split is better.
    write_corpus(&folder, |site, page| ((page < 2) == (site < 4), flats(0, page).1));
    add_column(&folder, "split", ["train", "train", "train", "train", "test", "test"]);
    folder.run("eval e.toml --out r");
    let result = &folder.json("r/metrics.json")["results"][0];
    assert_eq!(
        (&result["chosen"][0]["options"]["min_leaf"], &result["f1"]),
        (&2.into(), &0.0.into())
    );
    folder.write("e.toml", study.replace("min_leaf", "ridge"));
    folder.refuses("eval e.toml --out r", &["line 3", "no setting `ridge`"]);
}

#[test]
fn on_shuffled_labels_tuning_scores_at_chance() {
    let folder = Folder::new();
    folder.run("generate corpus --out c --sites 20 --pages 20");
    let mut manifest = csv::Reader::from_path(folder.path("c/manifest.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        manifest.deserialize().map(Result::unwrap).collect();
    let mut labels = Vec::from_iter(rows.iter().map(|row| &row["label"]));
    labels.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let lines = rows
        .iter()
        .zip(labels)
        .map(|(row, label)| format!("{},{},{label}\n", row["path"], row["site"]));
    folder.write("c/manifest.csv", format!("path,site,label\n{}", String::from_iter(lines)));
    let warnings =
        folder.run("eval c --task page --learner naive-bayes,cart --tune --out r").stderr;
    for result in folder.json("r/metrics.json")["results"].as_array().unwrap() {
        assert!((result["accuracy"].as_f64().unwrap() - 0.5).abs() < 0.075, "{result}");
    }
    assert!(warnings.contains("`all-positive`, which learns nothing, beats every learner"));
    assert!(folder.read("r/report.md").lines().nth(2).unwrap().contains("learns nothing"));
}
