//! The fields of an entity, read from its page.
