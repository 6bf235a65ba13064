//! Labelled pages on disk.
