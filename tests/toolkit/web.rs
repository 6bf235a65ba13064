//! Manners and faults of live servers, through `toolkit crawl`.
