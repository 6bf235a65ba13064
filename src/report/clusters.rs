//! The report on clusters.
