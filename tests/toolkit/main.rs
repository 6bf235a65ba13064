//! Tests of the real binary, one module a subcommand. One test binary, because linking is slow.

mod corpus;
mod crawl;
mod demo;
mod eval;
mod features;
mod generate;
mod mock;
mod predict;
mod rank;
mod serve;
mod split;
mod support;
mod train;
mod web;
