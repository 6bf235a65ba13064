mod classes;
mod outside;
mod significance;
mod tuning;

use serde_json::Value;

use crate::support::Folder;

/// Six sites of four pages, in `c/`. `page` gives the label and words of a site's page.
pub fn write_corpus(folder: &Folder, page: impl Fn(usize, usize) -> (bool, String)) {
    let mut manifest = "path,url,label\n".to_owned();
    for (site, number) in (0..6).flat_map(|site| (0..4).map(move |number| (site, number))) {
        let (label, words) = page(site, number);
        let body = format!("{words} ").repeat(6);
        folder
            .write(&format!("c/{site}-{number}.html"), format!("<title>{words}</title><p>{body}"));
        manifest += &format!(
            "{site}-{number}.html,http://site{site}.test/page?{number},{}\n",
            u8::from(label)
        );
    }
    folder.write("c/manifest.csv", manifest);
}

/// Half the pages are flats, and say so; but for one flat of site 5, which reads like news.
pub fn flats(site: usize, number: usize) -> (bool, String) {
    let reads_like_a_flat = number < 2 && (site, number) != (5, 0);
    (number < 2, if reads_like_a_flat { "bedroom" } else { "news" }.to_owned())
}

/// Adds a column to the corpus, with a value for each site.
pub fn add_column(folder: &Folder, name: &str, by_site: [&str; 6]) {
    let manifest = folder.read("c/manifest.csv");
    let values = [name].into_iter().chain(by_site.into_iter().flat_map(|value| [value; 4]));
    let lines = manifest.lines().zip(values).map(|(line, value)| format!("{line},{value}\n"));
    folder.write("c/manifest.csv", lines.collect::<String>());
}

pub fn counts(result: &Value) -> [u64; 4] {
    ["true_positives", "false_positives", "false_negatives", "true_negatives"]
        .map(|count| result[count].as_u64().unwrap())
}

fn with_flats() -> Folder {
    let folder = Folder::new();
    write_corpus(&folder, flats);
    folder
}

#[test]
fn every_learner_is_measured_on_both_tasks() {
    let folder = with_flats();
    let table = folder.run("eval c --out r").stdout;
    let metrics = folder.json("r/metrics.json");
    assert_eq!(metrics["version"], 1);
    let results = metrics["results"].as_array().unwrap();
    assert_eq!(results.len(), 2 * 8);
    let is_wanted = |row: &&Value| {
        row["task"] == "page" && row["features"] == "classic" && row["learner"] == "logistic"
    };
    let logistic = results.iter().find(is_wanted).unwrap();
    assert_eq!(counts(logistic), [11, 0, 1, 12]);
    assert_eq!(
        (&logistic["precision"], &logistic["recall"], &logistic["f1"]),
        (&1.0.into(), &(11.0 / 12.0).into(), &(22.0 / 23.0).into())
    );
    assert_eq!(counts(&metrics["baselines"][0]), [12, 12, 0, 0]);
    assert!(table.contains("Link classifier") && table.contains("0.957 ["), "{table}");

    let page = folder.read("r/report.html");
    assert!(page.contains("http://site5.test/page?0"), "the one mistake is named");
    assert!(page.contains(metrics["runs"][0]["data"]["digest"].as_str().unwrap()));
    for plot in ["page", "page-precision-recall", "page-calibration", "link-gain", "link-structure"]
    {
        assert!(page.contains(&folder.read(&format!("r/plots/{plot}.svg"))), "{plot}");
    }
    assert!(folder.read("r/tables/page.tex").contains("classic & logistic & 1.000"));
    assert!(folder.read("r/tables/page.csv").contains("classic,logistic,1.000000"));
}

#[test]
fn what_only_names_a_site_does_not_help_on_new_sites() {
    let folder = Folder::new();
    let names = ["ana", "bia", "caio", "davi", "eva", "flor"];
    write_corpus(&folder, |site, _| (site % 2 == 0, format!("home {}", names[site])));
    let accuracy = |flags: &str| {
        let output = folder.run(&format!("eval c --task page --learner logistic --out r {flags}"));
        (folder.json("r/metrics.json")["results"][0]["accuracy"].as_f64().unwrap(), output.stderr)
    };
    let (by_site, warnings) = accuracy("");
    assert!(by_site <= 0.5 && warnings.contains("one class"), "{by_site} {warnings}");
    let (at_random, warnings) = accuracy("--random-split");
    assert!(at_random == 1.0 && warnings.contains("ignores sites"), "{at_random} {warnings}");
    assert!(folder.read("r/report.md").contains("ignores sites"));
}

#[test]
fn the_corpus_s_own_split_is_obeyed() {
    let folder = with_flats();
    add_column(&folder, "split", ["train", "train", "train", "train", "test", "test"]);
    folder.run("eval c --task page --learner c45 --out r");
    assert_eq!(counts(&folder.json("r/metrics.json")["results"][0]), [3, 0, 1, 4]);
    assert!(folder.read("r/tables/page-mistakes.csv").contains("http://site5.test/page?0,entity"));
    assert!(folder.read("r/tables/page-worst-sites.csv").contains("site5.test,4,2,0,1,0.75"));

    // Each fold's words mean the opposite in the other, so only these folds get every page wrong.
    write_corpus(&folder, |site, number| ((number < 2) == (site < 3), flats(0, number).1));
    add_column(&folder, "fold", ["0", "0", "0", "7", "7", "7"]);
    folder.run("eval c --task page --learner c45 --out r");
    assert_eq!(counts(&folder.json("r/metrics.json")["results"][0]), [0, 12, 12, 0]);
}

#[test]
fn unreadable_pages_are_named_and_urls_alone_give_the_link_task() {
    let folder = with_flats();
    std::fs::remove_file(folder.path("c/2-3.html")).unwrap();
    let warnings = folder.run("eval c --task page --learner svm --out r").stderr;
    assert!(
        warnings.contains("1 unreadable page") && folder.read("r/report.html").contains("2-3.html")
    );
    assert_eq!(counts(&folder.json("r/metrics.json")["results"][0]).iter().sum::<u64>(), 23);

    let rows = (0..24)
        .map(|n| format!("http://s{}.test/{}/{n},{}\n", n / 4, ["news", "flat"][n % 2], n % 2));
    folder.write("urls.csv", format!("url,label\n{}", rows.collect::<String>()));
    folder.run("eval urls.csv --learner c45 --out r");
    let results = &folder.json("r/metrics.json")["results"];
    assert_eq!(
        (&results[0]["task"], counts(&results[0]), &results[1]),
        (&"link".into(), [12, 0, 0, 12], &Value::Null)
    );
    folder.refuses("eval urls.csv --task page --out r", &["page task", "saved page"]);
}

#[test]
fn balance_holds_among_the_rows_that_a_task_can_use() {
    let folder = with_flats();
    let manifest = folder.read("c/manifest.csv").replace("url,", "site,url,");
    let row = regex::Regex::new(r"http://(site\d.test)/page\?(\d)").unwrap();
    // One other page of each site has no URL.
    let manifest = row.replace_all(&manifest, |found: &regex::Captures| {
        format!("{},{}", &found[1], if &found[2] == "3" { "" } else { &found[0] })
    });
    folder.write("c/manifest.csv", &*manifest);
    folder.run("eval c --learner c45 --test-fraction 0.5 --balance --out r");
    let baselines = &folder.json("r/metrics.json")["baselines"];
    assert_eq!([0, 2].map(|row| counts(&baselines[row])), [[6, 6, 0, 0], [3, 3, 0, 0]]);
}

#[test]
fn a_model_is_scored_only_on_sites_it_never_saw() {
    let folder = with_flats();
    folder.run("train c --features classic --learner c45 --out all.model");
    folder.refuses("eval c --model all.model --out r", &["trained on 6 sites", "site0.test"]);
    add_column(&folder, "split", ["train", "train", "train", "train", "test", "test"]);
    folder.run("train c --features classic --learner c45 --out some.model");
    folder.run("eval c --model some.model --out r");
    let page = &folder.json("r/metrics.json")["results"][0];
    assert_eq!((&page["learner"], counts(page)), (&"c45".into(), [3, 0, 1, 4]));
    folder.refuses("eval c --model some.model --learner svm --out r", &["as it is"]);
}

#[test]
fn a_worsened_model_fails_the_check() {
    let folder = Folder::new();
    folder.run("generate corpus --out known --sites 12 --pages 10 --seed 1");
    folder.run("generate corpus --out new --sites 8 --pages 10 --seed 2");
    folder.run("train known --out good.model");
    folder.run("train known --features classic --learner c45 --without url,body --top-features 1 --out worse.model");
    let gate = "corpora = 'new'\ntasks = 'page'\nmodel = 'good.model'\n[floors]\nf1 = 0.85\nroc_area = 0.9";
    folder.write("gate.toml", gate);
    assert!(folder.run("eval gate.toml --check --out r").stderr.contains("check passed"));
    let message =
        folder.run_expecting(1, "eval gate.toml --model worse.model --check --out r").stderr;
    assert!(
        message.contains("page, classic, c45: f1 is 0.") && message.contains("roc_area is 0."),
        "{message}"
    );
    assert_eq!(folder.json("r/metrics.json")["results"][0]["learner"], "c45");
}

#[test]
fn a_check_that_could_not_fail_is_refused() {
    let folder = with_flats();
    folder.refuses("eval c --check --out r", &["no floor"]);
    folder
        .write("e.toml", "corpora = 'c'\nlearners = 'c45'\nfloors = { learner = 'svm', f1 = 0.5 }");
    folder.refuses("eval e.toml --check --out r", &["no result matches", "svm"]);
    folder.run("eval c --task page --learner c45 --check --floor precision=1 --out r");
    folder.run_expecting(1, "eval c --task page --learner c45 --check --floor recall=0.92 --out r");
}

#[test]
fn arff_is_tested_on_a_pair_or_by_stratified_folds() {
    let folder = Folder::new();
    let head = "@relation r\n@attribute noise numeric\n@attribute x numeric\n@attribute class {neg,pos}\n@data\n";
    let rows = (0..20).map(|n| format!("{},{},{}\n", n % 2, n / 10, ["neg", "pos"][n / 10]));
    folder.write("train.arff", format!("{head}{}", rows.collect::<String>()));
    folder.write("test.arff", format!("{head}0,1,pos\n1,1,neg\n1,0,neg\n"));
    let result = |line: &str| {
        folder.run(&format!("eval {line} --learner c45 --out r"));
        folder.json("r/metrics.json")["results"][0].clone()
    };
    let paired = result("train.arff test.arff --top-features 1");
    assert_eq!((counts(&paired), &paired["mean_features"]), ([1, 1, 0, 1], &1.0.into()));
    assert_eq!(counts(&result("train.arff")), [10, 0, 0, 10]);
    assert!(folder.read("r/report.md").contains("names no sites, so the folds are stratified"));
    assert_eq!(result("train.arff --on-training --weka")["mean_leaves"], 2.0);
    assert_eq!(result("train.arff --on-training --set min_leaf=15")["mean_leaves"], 1.0);
    folder.refuses("eval train.arff --features rich --out r", &["own features"]);
    folder.refuses(
        "eval train.arff --learner svm --set cots=2 --out r",
        &["--set", "did you mean `cost`"],
    );
}

const STUDY: &str = r#"title = "Avaliação"
corpora = ["corpus"]
tasks = ["page"]
repeats = 2
learners = ["svm", { learner = "forest", name = "few trees", trees = 5 }]

[[run]]
name = "halves"
features = ["classic", { set = "rich", learners = "blend" }]
split = { test_fraction = 0.5, balance = true }

[[run]]
name = "curve"
training_sites = [2, 4]
split = { folds = 2 }
"#;

#[test]
fn an_experiment_gives_the_same_metrics_however_it_is_saved_or_run() {
    let folder = Folder::new();
    folder.run("generate corpus --out data/corpus --sites 8 --pages 8");
    let metrics = |bytes: &[u8], threads: &str| {
        folder.write("e.toml", bytes);
        let mut command = folder.command("eval e.toml --out r --data");
        let output =
            command.arg(folder.path("data")).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        folder.read("r/metrics.json")
    };
    let clean = metrics(STUDY.as_bytes(), "1");
    let shouted = STUDY
        .replace("tasks = [\"page\"]", "Tasks = \"PAGE\"")
        .replace("\"svm\"", "\"SVM\"")
        .replace("test_fraction", "Test-Fraction");
    assert_eq!(
        metrics(format!("\u{feff}{}", shouted.replace('\n', "\r\n")).as_bytes(), "5"),
        clean
    );

    let results = &folder.json("r/metrics.json")["results"];
    assert_eq!(
        (results.as_array().unwrap().len(), &results[2]["learner"]),
        (3 + 4, &"blend".into())
    );
    assert_eq!(
        (&results[6]["training_sites"], counts(&results[6]).iter().sum()),
        (&4.into(), 2 * 64u64)
    );
    let machine_path = folder.path("").display().to_string();
    assert!(
        !clean.contains(&machine_path) && !folder.read("r/report.html").contains(&machine_path)
    );
}

#[test]
fn a_mistake_in_an_experiment_is_named_with_its_line() {
    let folder = with_flats();
    for (lines, words) in [
        ("repeets = 2", ["line 2", "did you mean `repeats`"]),
        ("\nlearners = [{ learner = 'svm', cots = 1 }]", ["line 3", "did you mean `cost`"]),
        ("learners = { learner = 'svm', ridge = 1 }", ["line 2", "no setting `ridge`"]),
        ("learners = 'logistc'", ["line 2", "did you mean `logistic`"]),
        ("learners = ['svm', 'svm']", ["line 2", "twice"]),
        ("features = { set = 'classic', boddy = false }", ["line 2", "did you mean `body`"]),
        ("[split]\ntest_fraction = 0,3", ["line 3", "decimal point"]),
        ("[split]\ntest_fraction = 30", ["line 3", "between 0 and 1"]),
        ("[[run]]\nname = 'a'\ntitle = 'b'", ["line 4", "top of the file"]),
        ("[floors]\nf1 = 85", ["line 3", "from 0 to 1"]),
        ("repeats = 1000000", ["line 2", "from 1 to 100"]),
        ("version = 2", ["line 2", "version 1"]),
    ] {
        folder.write("e.toml", format!("corpora = 'c'\n{lines}\n"));
        folder.refuses("eval e.toml --out r", &words);
    }
    folder.refuses("eval e.toml --learner svm --out r", &["change them there"]);
    folder.write("e.toml", "corpus = 'c'");
    folder.refuses("eval e.toml --out r", &["did you mean `corpora`"]);
    folder.write("e.toml", "corpora = 'elsewhere'");
    folder.refuses("eval e.toml --out r", &["elsewhere", "--data"]);
}

#[test]
fn strategies_are_compared_over_seeds_on_saved_sites() {
    let folder = with_flats();
    // Breadth-first meets the news first, then both flats, the first of them twice.
    folder.write("s/site.json", r#"{"name": "s", "start_path": "/index.html"}"#);
    let pages = ["news", "a", "a-copy", "b"];
    folder.write(
        "s/root/index.html",
        pages.map(|page| format!("<a href='{page}.html'>see</a>")).concat(),
    );
    for page in pages {
        folder.write(&format!("s/root/{page}.html"), format!("<title>{page}</title>{page}"));
    }
    folder.write("s/entities.tsv", "/a.html\ta\n/a-copy.html\ta\n/b.html\tb\n");
    folder.write("s/facts.json", r#"{"oracle": 3}"#);
    let study = "[crawl]\nsites = 's'\ntrain = 'c'\nfeatures = 'classic'\nrepeats = 6\n\
                 strategies = [{ strategy = 'bfs', guards = false }, 'random']\n\
                 [floors]\nstrategy = 'bfs'\nefficiency = 0.61";
    folder.write("e.toml", study);
    let message = folder.run_expecting(1, "eval e.toml --check --out r").stderr;
    assert!(message.contains("bfs: efficiency is 0.6000"), "{message}");
    let metrics = folder.json("r/metrics.json");
    let figures = [
        "requests_to_50",
        "requests_to_90",
        "harvest_ratio",
        "raw_harvest_ratio",
        "headline_deviation",
    ];
    for (figure, expected) in figures.into_iter().zip([3.0, 5.0, 0.4, 0.6, 0.0]) {
        assert!(
            (metrics["crawls"][0][figure].as_f64().unwrap() - expected).abs() < 1e-9,
            "{figure}"
        );
    }
    assert!(metrics["crawls"][1]["headline_deviation"].as_f64().unwrap() > 0.0);
    folder.run("eval e.toml --out again");
    assert_eq!(folder.json("again/metrics.json"), metrics);
}

#[test]
fn titles_can_stand_in_for_anchors_on_either_side() {
    let folder = Folder::new();
    // Titles tell the classes apart, and anchors use the same words the other way round.
    write_corpus(&folder, |_, number| flats(0, number));
    let manifest = folder.read("c/manifest.csv").replace("label\n", "label,anchor\n");
    folder.write(
        "c/manifest.csv",
        manifest.replace(",1\n", ",1,news\n").replace(",0\n", ",0,bedroom\n"),
    );
    let team = |anchors| {
        format!("{{ set = 'classic', url = false, name = '{anchors}', anchors = '{anchors}' }}")
    };
    let teams = ["always", "never", "in-test"].map(team).join(", ");
    folder.write(
        "e.toml",
        format!("corpora = 'c'\ntasks = 'link'\nlearners = 'c45'\nfeatures = [{teams}]"),
    );
    folder.run("eval e.toml --out r");
    let results = &folder.json("r/metrics.json")["results"];
    assert_eq!([0, 1, 2].map(|row| results[row]["accuracy"].as_f64().unwrap()), [1.0, 1.0, 0.0]);
}
