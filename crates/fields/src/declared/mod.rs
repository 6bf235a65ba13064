//! What a page declares to machines about its own entity.

mod microdata;
mod subject;
pub mod values;

use garimpo_page::Page;
use serde_json::Value;

pub use subject::is_thing;

use crate::Source;
use crate::cells::Cells;

#[derive(Default)]
pub struct Declared<'a> {
    /// The schema.org nodes that describe the entity, outermost first, without their parts.
    nodes: Vec<(Source, Value)>,
    /// None where `meta` tags are left out too.
    page: Option<&'a Page>,
}

impl<'a> Declared<'a> {
    pub fn of(cells: &Cells<'a>) -> Self {
        let in_json = subject::among(cells.page.json_ld(), cells)
            .into_iter()
            .map(|node| (Source::JsonLd, node));
        let in_markup = subject::among(microdata::read(cells).iter(), cells)
            .into_iter()
            .map(|node| (Source::Microdata, node));
        Self { nodes: in_json.chain(in_markup).collect(), page: Some(cells.page) }
    }

    pub fn is_property(&self) -> bool {
        self.nodes.iter().any(|(_, node)| subject::is_property(node))
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Source, &Value)> + Clone {
        self.nodes.iter().map(|(source, node)| (*source, node))
    }

    /// The values of these properties, by property and then by node.
    pub fn all(
        &self,
        names: &'static [&'static str],
    ) -> impl Iterator<Item = (Source, &'static str, &Value)> {
        names.iter().flat_map(|&name| {
            self.nodes().flat_map(move |(source, node)| {
                values::all(node, name).map(move |value| (source, name, value))
            })
        })
    }

    /// The same as text.
    pub fn texts(
        &self,
        names: &'static [&'static str],
    ) -> impl Iterator<Item = (Source, &'static str, String)> {
        self.all(names)
            .filter_map(|(source, name, value)| Some((source, name, values::text_of(value)?)))
    }

    /// The contents of the `meta` tags with these names.
    pub fn meta(&self, names: &'static [&'static str]) -> impl Iterator<Item = &'a str> + use<'a> {
        let page = self.page;
        names.iter().flat_map(move |name| page.into_iter().flat_map(|page| page.meta(name)))
    }
}
