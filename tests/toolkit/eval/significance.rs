use super::{flats, with_flats, write_corpus};

#[test]
fn pairs_are_tested_by_site_and_corrected() {
    let folder = with_flats();
    write_corpus(&folder, |_, page| flats(0, page));
    let pairs = "--pair c45,url-digits --pair classic/c45,svm";
    folder.run(&format!("eval c --task page --learner c45,svm {pairs} --out r"));
    let tests = folder.json("r/metrics.json")["comparisons"].clone();
    let figures =
        |at: usize| ["f1_gap", "p", "p_adjusted"].map(|name| tests[at][name].as_f64().unwrap());
    // Six sites that all agree are 2 of the 64 ways to swap, however many pages each has.
    assert_eq!([figures(0), figures(1)], [[1.0, 2.0 / 64.0, 4.0 / 64.0], [0.0, 1.0, 1.0]]);
    folder.refuses("eval c --learner c45 --pair c45,tree --out r", &["tree", "c45, all-positive"]);
}

#[test]
fn several_corpora_and_several_sites_give_mean_ranks() {
    let folder = with_flats();
    std::fs::rename(folder.path("c"), folder.path("d")).unwrap();
    write_corpus(&folder, |_, page| flats(0, page));
    folder.run("generate sites --out sites --sites 2 --listings 12");
    folder.write("e.toml", "tasks = 'page'
        learners = ['c45', { learner = 'c45', name = 'stump', min_leaf = 50 }]
        run = [{ name = 'c', corpora = 'c' }, { name = 'd', corpora = 'd' }]
        crawl = { sites = 'sites', model = 'real-estate', strategies = ['adaptive', 'bfs'], details = false }");
    folder.run("eval e.toml --out r");
    let metrics = folder.json("r/metrics.json");
    assert_eq!(
        metrics["ranks"][0]["mean_ranks"],
        serde_json::json!([["classic c45", 1.0], ["classic stump", 2.0]])
    );
    assert_eq!(
        (&metrics["crawl_comparisons"][0]["a"], &metrics["crawl_comparisons"][0]["p"]),
        (&"adaptive".into(), &0.5.into())
    );
    for plot in ["page-ranks", "crawls-ranks"] {
        assert!(folder.read(&format!("r/plots/{plot}.svg")).contains("critical difference"));
    }
}
