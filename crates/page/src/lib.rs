//! Bytes and a URL become a [`Page`]: its text, elements, links and declared data.
//!
//! This is the only HTML parser, for training and crawling alike. [`Layout`] tells a page's main
//! content from its cards and boilerplate. [`text`] has tokens, stems, TF-IDF, prices and areas.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod extract;
mod forms;
mod layout;
mod marks;
mod page;
mod parse;
mod scripted;
mod site;
mod sketch;
pub mod text;

pub use forms::{Field, FieldKind, Form};
pub use layout::{Layout, Region, is_picture};
pub use marks::Marks;
pub use page::{Control, Declared, Element, Link, Page, is_route};
pub use parse::{MAX_BYTES, Refusal};
pub use scripted::{Holder, addresses_in};
pub use site::{is_public_name, site_of};
pub use sketch::{MinHash, Sketch};
