//! All that programs can use, and all that the command line uses. It wraps the inner crates, so
//! that those stay free to change.

mod cluster;
pub(crate) mod corpus;
pub(crate) mod crawl;
mod evaluate;
mod export;
mod features;
mod fields;
mod import;
mod input;
mod job;
mod model;
mod predict;
mod rank;
mod recipe;
mod stats;
mod train;
mod vectors;

pub use cluster::{ClusterOptions, Clusters, Group, GroupMember, cluster};
pub use corpus::{Corpus, CorpusOptions, CorpusRow, SplitOptions, TestFold, site_folds};
pub use crawl::{
    Attempt, Change, CrawlOptions, CrawlSettings, Crawler, Document, Entity, Explanation,
    FieldChange, FieldOrigin, Found, FoundDocuments, LastVisit, Link, LinkId, Page, SearchEngine,
    Site, SiteOptions, Strategy, StrategyTotals, TopicCrawler, TopicOptions, why,
};
pub use evaluate::{EvalOptions, Evaluation, evaluate};
pub use export::{ExportOptions, Exported, export, export_csv, export_with};
pub use features::{ExportFeaturesOptions, FeatureFile, FeatureFiles, export_features};
pub use fields::{FieldOptions, FieldSources, FieldTable, PageFields, read_fields};
pub use garimpo_base::{Cancel, Error, Event, Result};
pub use garimpo_crawl::history::ChangeKind;
pub use garimpo_crawl::{
    Coverage, Detector, Doubt, Part as MethodPart, Reach, Stop, StrategyName, Template,
};
pub use garimpo_fields::{
    AreaUnit, Availability, Contender, Fields, RentPeriod, Source as FieldSource,
    Transaction as Deal,
};
pub use garimpo_learn::corpus::{Column, Part as SplitPart};
pub use garimpo_learn::eval::classes::{ClassFigures, OneClass};
pub use garimpo_learn::eval::comparison::{Choice, Figures};
pub use garimpo_learn::eval::metrics::Confusion;
pub use garimpo_learn::eval::pairs::Pair;
pub use garimpo_learn::eval::ranking::Ranked as RankedFeature;
pub use garimpo_learn::eval::trials::Method as SplitMethod;
pub use garimpo_learn::features::{FeatureSet, Task};
pub use garimpo_learn::learner::{Learner, Solver};
pub use garimpo_page::text::Language;
pub use import::{ImportOptions, Imported, Labelling, import};
pub use job::Job;
pub use model::{ClassifierInfo, Model, Score};
pub use predict::{PredictOptions, Prediction, Reason};
pub use rank::{RankOptions, Ranking, rank};
pub use recipe::{FeatureOptions, FitOptions};
pub use stats::CorpusStats;
pub use train::{TrainOptions, Trained, train};
pub use vectors::{Sample, Vectorizer};

pub use crate::experiment::{Floor, Measurement, PairedTest};
