//! `toolkit train`.
