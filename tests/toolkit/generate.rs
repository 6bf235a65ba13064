//! `toolkit generate`.
