//! Measures of a crawl.
