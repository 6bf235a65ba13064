//! The crawl engine and its strategies.
