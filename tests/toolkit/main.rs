//! Tests of the real binary, one module a subcommand. One test binary, because linking is slow.

mod chromium;
mod cluster;
mod corpus;
mod crawl;
mod demo;
mod docs;
mod eval;
mod export;
mod features;
mod fields;
#[cfg(feature = "fleet")]
mod fleet;
mod generate;
mod jobs;
mod labelling;
mod library;
mod logs;
mod mock;
mod predict;
mod rank;
mod refresh;
mod reports;
mod review;
mod serve;
mod split;
mod support;
mod topic;
mod train;
mod web;
