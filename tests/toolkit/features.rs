//! `toolkit features`.
