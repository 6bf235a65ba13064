//! The names by which a plan chooses its method.

use garimpo_base::named_enum;

named_enum! {
    /// What picks the next link.
    pub enum StrategyName("strategy") {
        /// Learns on each site which links lead to detail pages and listing pages.
        Adaptive = "adaptive",
        /// Breadth-first: the baseline.
        Bfs = "bfs",
        /// Any waiting link.
        Random = "random",
        /// The method of Andaluz (2016).
        Andaluz = "andaluz",
        /// For a topic: learns which links lead to similar pages.
        Topic = "topic",
        /// For a topic: the method of Soares (2008).
        Soares = "soares",
        /// A program's own, through the library.
        Custom = "custom",
    }
}

named_enum! {
    /// A part of `adaptive` or of `topic` that can be left out, to measure what it earns.
    pub enum Part("part") {
        /// The model's link classifier.
        LinkModel = "link-model",
        /// The card around a link, with its picture and price.
        Previews = "previews",
        /// Words that suggest a listing page.
        IndexWords = "index-words",
        /// Learning during the crawl.
        Learning = "learning",
        /// Seeking listing pages.
        Reveals = "reveals",
        /// Following pagination.
        Pagers = "pagers",
        /// Avoiding likely duplicates.
        Copies = "copies",
        /// The text of a link.
        Anchors = "anchors",
        /// The words around a link.
        Context = "context",
        /// The similarity of the pages that link to a page.
        Votes = "votes",
        /// Adding the best pages found to the topic.
        Feedback = "feedback",
    }
}

impl Part {
    pub(crate) fn serves(self, is_topic: bool) -> bool {
        match self {
            Self::Learning | Self::Copies => true,
            Self::Anchors | Self::Context | Self::Votes | Self::Feedback => is_topic,
            _ => !is_topic,
        }
    }
}

named_enum! {
    /// How the model's scores classify a site's pages.
    pub enum Detector("detector") {
        /// Pages of one template are decided together, and later pages revise earlier ones.
        Templates = "templates",
        /// Each page by its own score.
        Page = "page",
        /// Each page by its own score, less the thesis's penalties on its URL.
        /// The method of Andaluz (2016).
        Andaluz = "andaluz",
    }
}
