use std::path::PathBuf;

use crate::cli::terminal;
use crate::{Column, Corpus, CorpusOptions, Result};

#[derive(clap::Args)]
pub struct CorpusArgs {
    /// A manifest (CSV), or a folder with a manifest.csv
    #[arg(value_name = "CORPUS", required = true)]
    pub corpora: Vec<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
}

#[derive(clap::Args)]
pub struct ColumnArgs {
    /// The label of entities, when it is not 1, pos, true, yes or sim; all others mean "other"
    #[arg(long, value_name = "LABEL", alias = "positive-label", help_heading = HEADING)]
    positive: Option<String>,
    /// The column of labels, when it has another name
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    label_column: Option<String>,
    /// The column of saved pages' paths
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    path_column: Option<String>,
    /// The column of URLs
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    url_column: Option<String>,
    /// The column of anchor texts
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    anchor_column: Option<String>,
    /// The column of sites
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    site_column: Option<String>,
    /// The column of groups: sites that share a template
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    group_column: Option<String>,
    /// The column of fold numbers, or of train and test
    #[arg(long, value_name = "NAME", alias = "fold-column", help_heading = HEADING)]
    split_column: Option<String>,
}

const HEADING: &str = "Columns and labels";

impl CorpusArgs {
    pub fn options(&self) -> CorpusOptions {
        self.columns.options()
    }

    /// Opens a labelled corpus, and prints the reader's warnings.
    pub fn open(&self) -> Result<Corpus> {
        Corpus::open(&self.corpora, &self.options()).inspect(warn)
    }

    /// Opens manifests that need no labels, bare pages and folders of pages.
    pub fn open_unlabelled(&self) -> Result<Corpus> {
        Corpus::open_unlabelled(&self.corpora, &self.options()).inspect(warn)
    }
}

fn warn(corpus: &Corpus) {
    corpus.warnings().iter().for_each(terminal::warn);
}

impl ColumnArgs {
    pub fn options(&self) -> CorpusOptions {
        let names = [
            (Column::Label, &self.label_column),
            (Column::Path, &self.path_column),
            (Column::Url, &self.url_column),
            (Column::Anchor, &self.anchor_column),
            (Column::Site, &self.site_column),
            (Column::Group, &self.group_column),
            (Column::Split, &self.split_column),
        ];
        let columns = names.into_iter().filter_map(|(column, name)| Some((column, name.clone()?)));
        CorpusOptions { columns: columns.collect(), positive: self.positive.clone() }
    }
}
