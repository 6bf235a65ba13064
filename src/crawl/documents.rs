//! The documents of a topic crawl, ranked by similarity.
