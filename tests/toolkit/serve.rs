//! `toolkit serve`.
