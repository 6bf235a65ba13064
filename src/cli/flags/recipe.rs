use std::num::NonZeroUsize;

use crate::{FeatureOptions, FitOptions, Solver};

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
    pub fn options(&self) -> FeatureOptions {
        FeatureOptions {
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
    top_features: Option<NonZeroUsize>,
    /// An option of the learners, such as ridge=0.1; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Choose the learners' other options by validation on the training sites alone
    #[arg(long)]
    pub tune: bool,
    /// Set the learners as near to Weka's defaults as they go
    #[arg(long)]
    pub weka: bool,
    /// What fits the learners that have two solvers: auto, linfa or sparse
    #[arg(long, value_name = "NAME", default_value_t = Solver::Auto)]
    solver: Solver,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn at_least_one(number: &str) -> Result<NonZeroUsize, &'static str> {
    number.parse().map_err(|_| "give a whole number of 1 or more")
}

impl RecipeArgs {
    pub fn options(&self) -> FitOptions {
        let Self { top_features, solver, seed, .. } = *self;
        FitOptions { shaping: self.shaping.options(), top_features, solver, seed }
    }
}
