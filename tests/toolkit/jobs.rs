//! The library's jobs: typed results and errors, events, cancelling and async.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use garimpo::{
    Cancel, ChangeKind, Corpus, CrawlOptions, Crawler, Error, EvalOptions, Event, FieldSources,
    Found, Learner, Model, SplitOptions, SplitPart, Stop, Task, TopicCrawler, TopicOptions,
    evaluate, export, read_fields, train,
};

use crate::mock::{Mock, Reply};
use crate::support::Folder;

fn generated_corpus(folder: &Folder) -> Corpus {
    folder.run("generate corpus --out corpus --sites 10 --pages 10");
    Corpus::open(&[folder.path("corpus")], &Default::default()).unwrap()
}

fn crawler() -> Crawler {
    Crawler::new(&Model::open("real-estate").unwrap()).delay(Duration::ZERO)
}

#[tokio::test]
async fn a_program_trains_the_model_that_the_command_trains() {
    let folder = Folder::new();
    let split = generated_corpus(&folder).split(&SplitOptions::default()).unwrap();
    split.save(folder.path("split.csv")).unwrap();
    let model = train(&split, &Default::default()).await.unwrap().model;
    model.save(folder.path("program.model")).unwrap();
    folder.run("train split.csv --out command.model");

    let predict = |model: &Model| model.predict(&split, &Default::default());
    let predictions = predict(&model).await.unwrap();
    assert_eq!(
        predictions,
        predict(&Model::open(folder.path("command.model")).unwrap()).await.unwrap()
    );
    let tested = Vec::from_iter(
        split.rows().zip(&predictions).filter(|(row, _)| row.part == Some(SplitPart::Test)),
    );
    assert!(tested.iter().all(|(row, _)| model.training_sites().all(|site| site != row.site)));
    let right = tested
        .iter()
        .filter(|(row, said)| row.label == said.score.as_ref().ok().map(|score| score.is_entity));
    assert!(tested.len() == 30 && right.count() >= 24);
}

#[test]
fn an_evaluation_has_the_figures_of_its_report_and_checks_its_floors() {
    let folder = Folder::new();
    generated_corpus(&folder);
    let mut options = EvalOptions::default();
    (options.tasks, options.learners) = (vec![Task::Link], vec![Learner::NaiveBayes]);
    options.floors = vec!["f1=1".parse().unwrap()];
    options.fit.shaping.url = false;
    let evaluation =
        evaluate(&[folder.path("corpus")], folder.path("out"), &options).run().unwrap();
    assert_eq!(serde_json::json!(evaluation.results), folder.json("out/metrics.json")["results"]);
    assert!(
        matches!(evaluation.check(), Err(Error::CheckFailed { problems, .. }) if !problems.is_empty())
    );
}

#[test]
fn fields_are_typed() {
    let (html, folder) =
        ("<title>Flat for sale</title><h1>Flat for sale</h1><p>Price: £140,000</p>", Folder::new());
    let fields = read_fields(html, None).unwrap();
    assert_eq!((fields.price, fields.currency.as_deref()), (Some(140_000.0), Some("GBP")));
    folder.write("flat.html", html);
    let corpus = Corpus::open_unlabelled(&[folder.path("flat.html")], &Default::default()).unwrap();
    assert_eq!(corpus.read_fields(FieldSources::All).run().unwrap()[0].fields, Ok(fields));
}

#[test]
fn a_crawl_refreshes_and_exports() {
    let folder = Folder::new();
    folder.run("generate sites --out sites --sites 1 --listings 40 --week 1");
    let (site, out) = (folder.serve("sites/site-001"), folder.path("out"));
    let first = crawler().crawl(&[&site.url], &out).run().unwrap();
    assert!(first.changes.is_none() && first.sites[0].entities == first.entities.len());

    folder.run("generate sites --out sites --sites 1 --listings 40 --week 2");
    let second = crawler().refresh(&out).run().unwrap();
    let changes = second.changes.as_ref().unwrap();
    assert_eq!(changes.len(), folder.read("out/changes.jsonl").lines().count());
    let new = Vec::from_iter(changes.iter().filter(|change| change.kind == ChangeKind::New));
    assert!(
        !new.is_empty() && new.iter().all(|new| first.entities.iter().all(|old| old.id != new.id))
    );
    second.check().unwrap();

    let lines = folder.read("out/entities.jsonl");
    let written = lines.lines().map(|line| serde_json::from_str::<garimpo::Entity>(line).unwrap());
    assert_eq!(second.entities, Vec::from_iter(written));
    assert_eq!(Found::open(&out).run().unwrap().entities, second.entities);
    let exported = export(&out, folder.path("table.sqlite")).run().unwrap();
    assert_eq!(exported.added, Some(second.entities.len()));
}

#[test]
fn a_cancelled_crawl_returns_what_it_has_and_resumes() {
    let links = Vec::from_iter(('a'..='t').map(|letter| format!("/{letter}")));
    let (site, folder) = (Mock::start(move |hit| Reply::page(&hit.target, &links)), Folder::new());
    let job = || crawler().crawl(&[&site.url], folder.path("out"));
    let cancel = Cancel::new();
    let stopping = job().cancel_with(&cancel).on_event(move |event| {
        if matches!(event, Event::Crawl { requests: 3.., .. }) {
            cancel.cancel();
        }
    });
    let cut = stopping.run().unwrap();
    assert!(cut.was_interrupted && (3..21).contains(&cut.requests), "{cut:?}");
    assert!(matches!(cut.check(), Err(Error::CheckFailed { .. })));
    let whole = job().run().unwrap();
    assert_eq!(
        (whole.was_interrupted, whole.requests, whole.sites[0].stopped),
        (false, 21, Stop::Exhausted)
    );
}

#[test]
fn cancelled_training_stops_at_its_next_step() {
    let (folder, cancel, events) = (Folder::new(), Cancel::new(), Arc::new(Mutex::new(Vec::new())));
    let (job, heard) = (
        train(&generated_corpus(&folder), &Default::default()).cancel_with(&cancel),
        events.clone(),
    );
    let job = job.on_event(move |event| {
        heard.lock().unwrap().push(event.clone());
        cancel.cancel();
    });
    assert!(matches!(job.run(), Err(Error::Interrupted)));
    assert!(
        events.lock().unwrap().iter().all(|event| matches!(event, Event::Step { total: 100, .. }))
    );
}

#[test]
fn errors_can_be_matched() {
    let folder = Folder::new();
    let missing = Corpus::open(&[folder.path("missing.csv")], &Default::default());
    assert!(matches!(missing, Err(Error::File { path, .. }) if path.ends_with("missing.csv")));

    let (dead, alive) =
        (Mock::start(|_| Reply::status(404)), Mock::start(|_| Reply::html("<h1>Welcome</h1>")));
    let crawl = |site: &Mock| crawler().crawl(&[&site.url], folder.path("out")).run();
    assert!(matches!(crawl(&dead), Err(Error::Unreachable { problems }) if !problems.is_empty()));
    assert!(matches!(crawl(&alive), Err(Error::DifferentCrawl { .. })));
}

#[test]
fn a_topic_crawl_ranks_documents_and_leaves_the_panic_hook_alone() {
    static PANICS: AtomicUsize = AtomicUsize::new(0);
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| match info.payload_as_str() {
        Some("the program's own") => drop(PANICS.fetch_add(1, Ordering::SeqCst)),
        _ => usual(info),
    }));
    let hook_address = || {
        let hook = std::panic::take_hook();
        let address = std::ptr::from_ref(&*hook).addr();
        std::panic::set_hook(hook);
        address
    };
    let before = hook_address();

    let (bees, tax) = (
        "Bees carry pollen and nectar to the hive, where the queen lays eggs in wax combs. ",
        "Tax returns list income, deductions and interest for the fiscal year. ",
    );
    let folder = Folder::new();
    folder.write("examples/bees.txt", bees.repeat(8));
    folder.write("examples/damaged.pdf", "%PDF-1.4\nnothing more");
    folder.write("site/index.html", "<a href=/tax.html>One</a> <a href=/bees.html>Two</a>");
    folder.write("site/bees.html", format!("<h1>Honey</h1><p>{} Honey is sweet.", bees.repeat(5)));
    folder.write("site/tax.html", format!("<h1>Tax</h1><p>{}", tax.repeat(5)));
    let (site, mut options) = (folder.serve("site"), CrawlOptions::default());
    options.delay = Duration::ZERO;
    let crawler = TopicCrawler::new(
        &[folder.path("examples").to_str().unwrap()],
        TopicOptions::default(),
        options,
    );
    let found = crawler.crawl(&[&site.url], folder.path("out")).run().unwrap();
    assert!(found.documents[0].url.as_str().ends_with("/bees.html"), "{found:?}");
    assert!(found.topic_warnings.iter().any(|warning| warning.contains("damaged.pdf")));

    assert_eq!(hook_address(), before);
    std::panic::catch_unwind(|| panic!("the program's own")).unwrap_err();
    assert_eq!(PANICS.load(Ordering::SeqCst), 1);
}
