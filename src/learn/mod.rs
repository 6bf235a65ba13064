//! The learners, one to a file.
