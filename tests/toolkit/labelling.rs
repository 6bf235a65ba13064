//! Tests of labelling.
