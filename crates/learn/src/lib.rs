//! From labelled pages to a measured model.
//!
//! A [`corpus`] is read once, and each page becomes a sparse vector of [`features`]. A [`learner`]
//! fits a scorer, which is plain data. A [`model`] is the file that holds a page classifier and a
//! link classifier. [`eval`] measures classifiers on sites that they did not see, and [`active`]
//! picks the pages that are most worth labelling. The same seed gives the same figures on any
//! number of threads.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

pub mod active;
pub mod corpus;
pub mod eval;
pub mod features;
pub mod learner;
pub mod model;
