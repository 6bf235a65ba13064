//! Tests of the learners.
