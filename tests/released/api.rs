//! The released library: its signatures, which the compiler checks, and its errors.

use std::path::{Path, PathBuf};
use std::time::Duration;

use garimpo::{Crawler, Entity, Error, Found, Link, LinkId, Model, Page, Result, Score, Strategy};

use crate::mock::{Mock, Reply};
use crate::support::Folder;

/// Never called: each item compiles only while the API is as it was released.
#[allow(dead_code)]
mod signatures {
    use std::cell::Cell;
    use std::fmt::{Debug, Display};
    use std::hash::Hash;
    use std::panic::{RefUnwindSafe, UnwindSafe};

    use super::*;

    macro_rules! implements {
        ($($type:ty),+ => $($bounds:tt)+) => {{
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        }};
    }

    fn traits() {
        implements!(Crawler, Entity, Error, Found, Link<'static>, LinkId, Model, Page<'static>, Score
            => Send + Sync + Unpin + 'static);
        implements!(Entity, Error, Found, Link, LinkId, Model, Page, Score
            => Debug + UnwindSafe + RefUnwindSafe);
        implements!(Entity, Found, Link, LinkId, Model, Page, Score => Clone);
        implements!(Entity, LinkId, Score => PartialEq);
        implements!(LinkId, Score => Copy);
        implements!(LinkId => Eq + Ord + Hash);
        implements!(Error => Display + std::error::Error);
    }

    fn functions() {
        let _: fn(PathBuf) -> Result<Model> = Model::open;
        let _: fn(&Model, Vec<u8>, Option<&str>) -> Result<Score> = Model::score_page;
        let _: fn(&Model, &str, &str) -> Result<f64> = Model::score_link;
        let _: fn(&Model) -> Crawler = Crawler::new;
        let _: fn(Crawler) -> Crawler = Crawler::compare_baseline;
        let _: fn(Crawler, usize) -> Crawler = Crawler::max_pages;
        let _: fn(Crawler, Duration) -> Crawler = Crawler::delay;
        let _: fn(Crawler, String) -> Crawler = Crawler::user_agent;
        let _: fn(&Crawler, &[String], PathBuf) -> Result<Found> = Crawler::run;
        let _: fn(&Error) -> u8 = Error::exit_code;
    }

    /// Each argument has the released bounds and no more.
    fn generic_arguments<S: Strategy + 'static>(
        model: impl AsRef<Path>,
        html: impl AsRef<[u8]>,
        user_agent: impl Into<String>,
        make: impl Fn(&str) -> S + Send + Sync + 'static,
        starts: &[impl AsRef<str>],
        out: impl AsRef<Path>,
    ) -> Result<Found> {
        let model = Model::open(model)?;
        model.score_page(html, None)?;
        Crawler::new(&model).user_agent(user_agent).strategy::<S>(make).run(starts, out)
    }

    fn results(plain: Result<u8>, own: Result<u8, String>) {
        let _: std::result::Result<u8, Error> = plain;
        let _: std::result::Result<u8, String> = own;
    }

    fn fields(found: Found, entity: Entity, score: Score) {
        let Found { entities, requests, warnings, report, .. } = found;
        let _: (Vec<Entity>, usize, Vec<String>, PathBuf) = (entities, requests, warnings, report);
        let Entity { id, url, probability, title, price, currency, .. } = entity;
        let _: (String, String, f64) = (id, url, probability);
        let _: (Option<String>, Option<f64>, Option<String>) = (title, price, currency);
        let Score { probability, is_entity, .. } = score;
        let _: (f64, bool) = (probability, is_entity);
    }

    fn borrowed_fields<'a>(link: Link<'a>, page: Page<'a>) {
        let Link { id, url, anchor, depth, is_pager, source, .. } = link;
        let _: (LinkId, &'a str, &'a str, u32, bool) = (id, url, anchor, depth, is_pager);
        let _: Option<Page<'a>> = source;
        let Page { link, url, probability, is_new_entity, .. } = page;
        let _: (LinkId, &'a str, f64, bool) = (link, url, probability, is_new_entity);
    }

    /// Has only the required methods, and is not `Sync`, `Clone` or `Debug`.
    struct Least(Cell<Option<LinkId>>);

    impl Strategy for Least {
        fn offer(&mut self, link: &Link<'_>) {
            self.0.set(Some(link.id));
        }

        fn next(&mut self) -> Option<LinkId> {
            self.0.take()
        }
    }

    fn strategies() {
        let _: fn(&mut Least, &Page) = Least::learn;
        implements!(Box<dyn Strategy> => Send);
    }
}

#[test]
fn the_variants_of_error_are_built_and_matched_as_released() {
    let errors = [
        Error::Input(String::from("bad input")),
        Error::Failed(String::from("no answer")),
        Error::Interrupted,
        Error::ClosedOutput,
    ];
    assert_eq!(errors.each_ref().map(Error::exit_code), [2, 1, 130, 0]);
    assert_eq!([errors[0].to_string(), errors[1].to_string()], ["bad input", "no answer"]);
    assert!(matches!(
        errors,
        [Error::Input(_), Error::Failed(_), Error::Interrupted, Error::ClosedOutput]
    ));
}

#[test]
fn an_entity_is_read_from_a_released_line_and_from_the_fewest_keys() {
    let lines = crate::fixtures::read("crawls/finished/entities.jsonl");
    let line = lines.lines().find(|line| line.contains("/property/mill-lane\"")).unwrap();
    let entity: Entity = serde_json::from_str(line).unwrap();
    assert_eq!(entity.title.as_deref(), Some("Stone cottage for sale in Ashford"));
    assert_eq!((entity.price, entity.currency.as_deref()), (Some(285_000.0), Some("GBP")));
    let bare: Entity = serde_json::from_str(r#"{"id":"a","url":"b","probability":0.5}"#).unwrap();
    assert_eq!((&*bare.id, &*bare.url, bare.probability, bare.price), ("a", "b", 0.5, None));
}

#[track_caller]
fn assert_input<T: std::fmt::Debug>(result: Result<T>) {
    assert!(matches!(result, Err(Error::Input(_))), "{result:?}");
}

fn crawler() -> Crawler {
    Crawler::new(&Model::open("real-estate").unwrap()).delay(Duration::ZERO)
}

#[test]
fn a_model_that_cannot_be_opened_is_an_input_error() {
    let folder = Folder::new();
    folder.write("notes.model", "These are notes.");
    assert_input(Model::open("no-such-model"));
    assert_input(Model::open(folder.path("missing.model")));
    assert_input(Model::open(folder.path("notes.model")));
}

#[test]
fn a_bad_url_or_page_is_an_input_error() {
    let (model, folder) = (Model::open("products").unwrap(), Folder::new());
    assert_input(model.score_page("<h1>Kettle</h1>", Some("mailto:shop")));
    assert_input(model.score_page([0; 50], None));
    assert_input(model.score_link("mailto:shop", "Kettle"));
    assert_input(crawler().run(&["mailto:shop"], folder.path("out")));
    assert_input(crawler().run(&[""; 0], folder.path("out")));
}

#[test]
fn a_crawl_whose_start_url_gives_no_page_has_failed() {
    let (site, folder) = (Mock::start(|_| Reply::status(404)), Folder::new());
    let result = crawler().run(&[&site.url], folder.path("out"));
    assert!(matches!(result, Err(Error::Failed(_))), "{result:?}");
}

#[test]
fn one_dead_site_of_two_is_only_a_warning() {
    let (dead, folder) = (Mock::start(|_| Reply::status(404)), Folder::new());
    let alive = Mock::start(|_| Reply::html("<h1>Welcome</h1>"));
    let found = crawler().run(&[&alive.url, &dead.url], folder.path("out")).unwrap();
    let name = dead.url.trim_start_matches("http://");
    assert!(found.warnings.iter().any(|warning| warning.contains(name)), "{found:?}");
    assert_eq!(found.report, folder.path("out/report.html"));
}

#[test]
fn a_folder_that_holds_something_else_is_an_input_error() {
    let (site, folder) = (Mock::start(|_| Reply::html("<h1>Welcome</h1>")), Folder::new());
    crawler().run(&[&site.url], folder.path("out")).unwrap();
    assert_input(crawler().run(&[format!("{}/other", site.url)], folder.path("out")));
    let other_model = Crawler::new(&Model::open("products").unwrap());
    assert_input(other_model.run(&[&site.url], folder.path("out")));
    folder.write("mine/entities.jsonl", "my own file");
    assert_input(crawler().run(&[&site.url], folder.path("mine")));
}
