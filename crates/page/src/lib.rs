//! Bytes and a URL become a [`Page`]: its text, elements, links and declared data.
//!
//! This is the only HTML parser, for training and crawling alike. [`Layout`] tells a page's main
//! content from its cards and boilerplate. [`text`] has tokens, stems, TF-IDF, prices and areas.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod declared;
mod forms;
mod html;
mod json_ld;
mod layout;
mod links;
mod page;
mod scripted;
mod site;
mod sketch;
pub mod text;

pub use declared::Declared;
pub use forms::{Field, FieldKind, Form};
pub use html::{MAX_BYTES, Refusal, Syntax, Tag, declared_encoding};
pub use layout::{GENERIC_HEADING, Layout, Place, Region};
pub use links::{Link, is_picture, is_route};
pub use page::{Element, Page, Run, Word};
pub use scripted::{Holder, Scripted, addresses_in};
pub use site::{is_public_name, site_of};
pub use sketch::{MinHash, Sketch};
