//! The report on topic.
