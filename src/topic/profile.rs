//! What the example documents are about.

use crate::page::{Layout, Page};

pub struct Profile {}

#[derive(Debug)]
pub struct Reading {
    pub similarity: f64,
}

impl Profile {
    pub fn digest(&self) -> String {
        String::new()
    }

    pub fn read(&self, _: &Page, _: &Layout) -> Reading {
        Reading { similarity: 0.0 }
    }
}
