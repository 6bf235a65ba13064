use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use garimpo_base::{Progress, files};
use garimpo_crawl::{Limits, Run, Truth};
use garimpo_report as report;
use garimpo_report::topic::Sources;
use garimpo_sandbox::{self as sandbox, CorpusRecipe, TopicalWeb};
use garimpo_topic::{Example, Profile};

use super::meter::{self, watch};
use super::signals::cancel_on_ctrl_c;
use super::terminal;
use crate::{
    Corpus, CorpusOptions, Error, EvalOptions, Found, FoundDocuments, Language, Model, Result,
    StrategyName, TrainOptions, evaluate, experiment, train,
};

const TRAINING_SITES: u32 = 30;
const PAGES_A_SITE: u32 = 16;
const CRAWLED_SITES: u32 = 4;
const LISTINGS_A_SITE: u32 = 60;
const TOPIC_REQUESTS: usize = 80;
/// Marks a folder as the demo's own, which the next demo may replace.
const MARKER: &str = "GENERATED.txt";
const MARKER_TEXT: &str =
    "Made by `toolkit demo` from generated sites. The next demo here replaces it.\n";

/// Run the whole chain on generated sites, offline: corpus, evaluation, model, and compared crawls
/// for entities and for a topic.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit demo
  toolkit demo --out tour --seed 7")]
pub struct Args {
    /// The folder for all that the demo makes; an earlier demo there is replaced
    #[arg(long, value_name = "DIR", default_value = "garimpo-demo")]
    out: PathBuf,
    /// Seed of the generated sites
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(Args { out, seed }: Args) -> Result<()> {
    clear(&out)?;
    let cancel = cancel_on_ctrl_c()?;
    let progress = || meter::progress().with_cancel(cancel.clone());
    let corpus_folder = out.join("generated-corpus");
    terminal::note(format_args!(
        "1/5 generating labelled pages from {TRAINING_SITES} real-estate sites"
    ));
    let recipe = CorpusRecipe { seed, sites: TRAINING_SITES, pages: PAGES_A_SITE };
    sandbox::write_corpus(&corpus_folder, &recipe, &progress())?;

    terminal::note("2/5 comparing the learners on sites that they did not see");
    let sources = [corpus_folder];
    let evaluation =
        watch(evaluate(&sources, out.join("eval"), &EvalOptions::default()).cancel_with(&cancel))?;

    terminal::note("3/5 training and exporting a model");
    let corpus = Corpus::open(&sources, &CorpusOptions::default())?;
    let model_file = out.join("generated.model");
    watch(train(&corpus, &TrainOptions::default()).cancel_with(&cancel))?
        .model
        .save(&model_file)?;

    terminal::note(format_args!(
        "4/5 crawling {CRAWLED_SITES} other generated sites on loopback, three ways"
    ));
    let sites =
        sandbox::write_sites(&out.join("generated-sites"), seed, CRAWLED_SITES, LISTINGS_A_SITE)?;
    let adaptive = Run { seed, ..Run::new(StrategyName::Adaptive) };
    let rivals = [("andaluz", StrategyName::Andaluz), ("baseline", StrategyName::Bfs)];
    let rivals = rivals.map(|(name, strategy)| adaptive.rival(name, strategy));
    let runs = [adaptive].into_iter().chain(rivals).collect();
    let (model, folder) = (Model::open(model_file)?, out.join("crawl"));
    let (crawl, comparison) =
        experiment::crawl_sites(&sites, runs, Limits::default(), &model, &folder, &progress())?;
    let found = Found::finish(&crawl, false, false, &progress())?;

    terminal::note("5/5 crawling generated articles for the topic of three examples, three ways");
    let topic = crawl_topic(&out, seed, &progress())?;

    terminal::print(format_args!(
        "\n{}\nCrawls of {CRAWLED_SITES} unseen sites: requests to reach 50% and 90% of the entities\n{}\n\
         Topic crawls of {TOPIC_REQUESTS} requests, from a page on another subject\n{}\n\
         All of this data is generated; the README has figures on real sites.\n\
         Classifier report: {}\nCrawl report:      {}\nTopic report:      {}\n",
        evaluation.summary,
        report::crawl::runs_table(&comparison).terminal(),
        topic.summary.split_inclusive("\n").take_while(|line| *line != "\n").collect::<String>(),
        evaluation.report.display(),
        found.report.display(),
        topic.report.display(),
    ))
}

fn crawl_topic(out: &Path, seed: u64, progress: &Progress) -> Result<FoundDocuments> {
    let folder = out.join("generated-articles");
    let web = TopicalWeb::start(&folder, seed)?;
    let mut examples = Vec::new();
    for (number, text) in (1..).zip(web.examples) {
        let name = format!("{number}.txt");
        files::write(&folder.join("examples").join(&name), &text)?;
        examples.push(Example { name, text });
    }
    let profile = Arc::new(Profile::new(examples, Language::English, None));
    let topic = Run { seed, ..Run::for_topic(StrategyName::Topic) };
    let rivals = [("soares", StrategyName::Soares), ("baseline", StrategyName::Bfs)];
    let rivals = rivals.map(|(name, strategy)| topic.rival(name, strategy));
    let (runs, start) = ([topic].into_iter().chain(rivals).collect(), web.servers[0].start_url());
    let crawl = experiment::crawl_topic(
        start,
        runs,
        TOPIC_REQUESTS,
        &profile,
        &out.join("topic"),
        progress,
    )?;
    let mut truth = Truth::default();
    truth.add(web.on_topic.into_iter().map(|url| (url.clone(), url)), None);
    let sources = Sources { truth: Some(truth), ..Sources::default() };
    FoundDocuments::finish(&crawl, &profile, sources, progress)
}

/// Removes what an earlier demo made, and refuses a folder whose like-named parts are someone else's.
fn clear(out: &Path) -> Result<()> {
    let is_ours = fs::read_to_string(out.join(MARKER)).is_ok_and(|text| text == MARKER_TEXT);
    let parts = [
        "generated-corpus",
        "generated-sites",
        "generated-articles",
        "eval",
        "crawl",
        "topic",
        "generated.model",
        MARKER,
    ];
    for part in parts.map(|name| out.join(name)).iter().filter(|part| part.exists()) {
        if !is_ours {
            return Err(Error::in_file(
                part,
                "would be overwritten by the demo; choose another --out",
            ));
        }
        if part.is_dir() {
            fs::remove_dir_all(part).map_err(|error| {
                Error::in_file(part, format!("cannot be replaced ({error}); choose another --out"))
            })?;
        }
    }
    files::write(&out.join(MARKER), MARKER_TEXT)
}
