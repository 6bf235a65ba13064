//! Flags that several subcommands share, and their translation to the library's options.

mod corpus;
mod crawl;
mod recipe;
mod values;

pub use corpus::{ColumnArgs, CorpusArgs};
pub use crawl::{PlanArgs, replace_headers};
pub use recipe::{FeatureArgs, RecipeArgs};
pub use values::seconds;
