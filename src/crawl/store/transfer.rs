//! Moves a site between stores.
