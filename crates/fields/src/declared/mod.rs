//! Fields from what a page declares to machines.

mod microdata;
mod open_graph;
mod schema;
mod subject;
mod values;

use super::text::Content;
use super::{Fields, Source};
use subject::Subject;

/// The things that a page declares about its own entity, by syntax.
pub struct Declarations<'a> {
    content: &'a Content<'a>,
    schemas: [(Source, Subject); 2],
}

impl<'a> Declarations<'a> {
    pub fn of(content: &'a Content<'a>) -> Self {
        let schemas = [
            (Source::JsonLd, Subject::among(content.page.json_ld(), content)),
            (Source::Microdata, Subject::among(microdata::read(content).iter(), content)),
        ];
        Self { content, schemas }
    }

    pub fn is_property(&self) -> bool {
        self.schemas.iter().any(|(_, subject)| subject.is_property())
    }

    /// What each syntax gives, the most trusted first.
    pub fn read(&self, is_property: bool) -> Vec<(Source, Fields)> {
        let schemas = self.schemas.iter();
        schemas
            .map(|(source, subject)| (*source, schema::read(subject, self.content, is_property)))
            .chain([(Source::OpenGraph, open_graph::read(self.content, is_property))])
            .collect()
    }
}
