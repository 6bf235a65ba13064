//! The report on audit.
