use garimpo_crawl::Truth;
use garimpo_topic::search::Search;

/// What the report needs besides the crawl and its topic.
#[derive(Default)]
pub struct Sources {
    pub search: Option<Search>,
    /// The pages that are truly on the topic.
    pub truth: Option<Truth>,
    pub max_pages: Option<usize>,
    pub warnings: Vec<String>,
}
