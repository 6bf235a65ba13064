//! The two promises of a release: a program written against it keeps working, and what it stored
//! opens whole. `tests/fixtures/released/README.md` says how the fixtures were made.
//!
//! A failure here means that users would break. Mend the product, and leave the fixtures alone.

mod api;
mod crawls;
mod fixtures;
mod flags;
#[cfg(feature = "fleet")]
mod fleet;
mod formats;
#[allow(dead_code)]
#[path = "../toolkit/mock.rs"]
mod mock;
mod outputs;
mod review;
mod site;
#[allow(dead_code)]
#[path = "../toolkit/support.rs"]
mod support;

/// The released example and the manual's snippet. They only have to compile.
#[allow(dead_code)]
mod frozen {
    mod library_md;
    mod own_strategy;
}
