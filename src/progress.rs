//! How the library tells its caller about long work without printing.

/// Called from any thread with the name of a stage, the steps done and the steps in all.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);
