//! `toolkit corpus`.
