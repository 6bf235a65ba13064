//! `toolkit eval`.
