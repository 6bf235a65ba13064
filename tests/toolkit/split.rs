//! `toolkit split`.
