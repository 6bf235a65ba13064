//! `toolkit predict`.
