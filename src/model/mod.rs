//! The exported model, and scoring with it.
