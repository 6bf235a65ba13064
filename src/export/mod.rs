//! A crawl's entities as a table.
