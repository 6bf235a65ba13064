use std::path::PathBuf;

use garimpo_base::counted;

use super::flags::{CorpusArgs, RecipeArgs};
use super::meter::watch;
use super::terminal;
use crate::{Error, FeatureSet, Learner, Result, Task, TrainOptions, Trained, train};

/// Fit a page detector and a link classifier, and write them as one model file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit train corpus --out cars.model
  toolkit train corpus --features classic --learner simple-logistic --out thesis.model")]
pub struct Args {
    #[command(flatten)]
    pub corpus: CorpusArgs,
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

impl Args {
    pub fn options(&self) -> TrainOptions {
        let Self { features, learner, link_learner, ref recipe, .. } = *self;
        let RecipeArgs { ref set, tune, weka, .. } = *recipe;
        TrainOptions {
            features,
            learner,
            link_learner,
            set: set.clone(),
            tune,
            weka,
            fit: recipe.options(),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let corpus = args.corpus.open()?;
    if let Ok(out) = args.out.canonicalize() {
        let manifests = args
            .corpus
            .corpora
            .iter()
            .flat_map(|given| [given.clone(), given.join("manifest.csv")]);
        let mut inputs =
            manifests.chain(corpus.rows().filter_map(|row| row.path.map(PathBuf::from)));
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
            return Err(Error::in_file(&args.out, "is part of the corpus; choose another --out"));
        }
    }
    let Trained { model, warnings } = watch(train(&corpus, &args.options()))?;
    warnings.iter().for_each(terminal::warn);
    model.save(&args.out)?;
    for (task, name) in [(Task::Page, "page detector"), (Task::Link, "link classifier")] {
        let Some(classifier) = model.classifier(task) else { continue };
        terminal::note(format_args!(
            "{name}: {} on {} {} features, from {} ({} of entities)",
            [vec![classifier.learner.to_string()], model.learner_options(task)].concat().join(" "),
            classifier.features,
            classifier.feature_set,
            counted(classifier.examples, &task.to_string()),
            classifier.entities,
        ));
    }
    let sites = counted(model.training_sites().len(), "site");
    terminal::note(format_args!("wrote {}, trained on {sites}", args.out.display()));
    Ok(())
}
