use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::corpus::CorpusArgs;
use super::terminal;
use crate::corpus::counted;
use crate::error::{Error, Result};
use crate::features::{FeatureSet, FeatureSettings, Task};
use crate::learn::{self, Learner, Solver};
use crate::model::{Model, Recipe, Recipes, Trained};

/// Fit a page detector and a link classifier, and write them as one model file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit train corpus --out cars.model
  toolkit train corpus --features classic --learner simple-logistic --out thesis.model")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The feature set: rich, classic or structural
    #[arg(long, value_name = "SET", default_value_t = FeatureSet::Rich)]
    features: FeatureSet,
    /// The page detector's learner: blend, forest, naive-bayes, gaussian-nb, c45, cart, logistic,
    /// simple-logistic or svm [default: blend for rich features, else simple-logistic]
    #[arg(long, value_name = "NAME")]
    learner: Option<Learner>,
    /// The link classifier's learner [default: logistic for rich features, else naive-bayes]
    #[arg(long, value_name = "NAME")]
    link_learner: Option<Learner>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

// The flags that shape a feature set.
#[derive(clap::Args)]
pub struct FeatureArgs {
    /// Sources of features to leave out
    #[arg(long, value_name = "SOURCE,...", value_delimiter = ',')]
    without: Vec<Source>,
    /// Keep a term only if the training side has it this many times or, for rich features, on this
    /// many sites [default: 5 times, or 3 sites]
    #[arg(long, value_name = "N")]
    min_frequency: Option<u32>,
    /// Use counts as they are, not ln(1 + count)
    #[arg(long)]
    no_log_smoothing: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Source {
    /// The URL
    Url,
    /// A page's title, or a link's anchor
    #[value(alias = "anchor")]
    Title,
    /// The words of the body
    Body,
}

impl FeatureArgs {
    pub fn features(&self, set: FeatureSet) -> FeatureSettings {
        FeatureSettings {
            set,
            url: !self.without.contains(&Source::Url),
            title: !self.without.contains(&Source::Title),
            body: !self.without.contains(&Source::Body),
            min_frequency: self.min_frequency,
            log_smoothing: !self.no_log_smoothing,
        }
    }
}

// The flags that every command that fits a learner shares.
#[derive(clap::Args)]
pub struct RecipeArgs {
    #[command(flatten)]
    shaping: FeatureArgs,
    /// Keep only the best K features, by information gain on the training side
    #[arg(long, value_name = "K", value_parser = at_least_one)]
    pub top_features: Option<usize>,
    /// What fits the learners that have two solvers: auto, linfa or sparse
    #[arg(long, value_name = "NAME", default_value_t = Solver::Auto)]
    solver: Solver,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

fn at_least_one(number: &str) -> Result<usize, String> {
    number.parse().map(NonZeroUsize::get).map_err(|_| "give a whole number of 1 or more".into())
}

impl RecipeArgs {
    pub fn features(&self, set: FeatureSet) -> FeatureSettings {
        self.shaping.features(set)
    }

    pub fn learner(&self, learner: Learner) -> learn::Settings {
        learn::Settings { seed: self.seed, solver: self.solver, ..learn::Settings::new(learner) }
    }
}

pub fn run(args: Args) -> Result<()> {
    let recipe = |task, learner: Option<Learner>| {
        let best = Recipe::best(task, args.features).learner.learner;
        Recipe {
            features: args.recipe.features(args.features),
            learner: args.recipe.learner(learner.unwrap_or(best)),
            top_features: args.recipe.top_features,
        }
    };
    let recipes = Recipes {
        page: recipe(Task::Page, args.learner),
        link: recipe(Task::Link, args.link_learner),
    };
    let corpus = args.corpus.open()?;
    if let Ok(out) = args.out.canonicalize() {
        let manifests = args
            .corpus
            .corpora
            .iter()
            .flat_map(|given| [given.clone(), given.join("manifest.csv")]);
        let mut inputs =
            manifests.chain(corpus.entries.iter().filter_map(|entry| entry.path.clone()));
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
            return Err(Error::in_file(&args.out, "is part of the corpus; choose another --out"));
        }
    }
    let Trained { model, warnings } = Model::train(&corpus, &recipes, &terminal::progress_bar())?;
    warnings.iter().for_each(terminal::warn);
    model.save(&args.out)?;
    for (task, name) in [(Task::Page, "page detector"), (Task::Link, "link classifier")] {
        let Some(classifier) = model.classifier(task) else { continue };
        terminal::note(format_args!(
            "{name}: {} on {} {} features, from {} ({} of entities)",
            classifier.learner.learner,
            classifier.vocabulary.names().len(),
            classifier.features().set,
            counted(classifier.examples, &task.to_string()),
            classifier.entities,
        ));
    }
    let sites = counted(model.trained_on.sites.len(), "site");
    terminal::note(format_args!("wrote {}, trained on {sites}", args.out.display()));
    Ok(())
}
