//! Tests of topic.
