//! `toolkit rank`.
