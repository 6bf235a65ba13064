//! `toolkit demo`.
