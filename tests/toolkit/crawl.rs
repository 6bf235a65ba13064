//! `toolkit crawl`.
