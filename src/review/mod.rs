//! Labelling and auditing pages in the browser.

pub mod teacher;
