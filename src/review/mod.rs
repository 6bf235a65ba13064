//! Labelling and auditing pages in the browser.
