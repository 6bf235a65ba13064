//! The report on labelling.
