//! The table's columns.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_fields::Fields;

use super::rows::objects;

/// More are not from examples that a person typed.
const MAX_TAUGHT: usize = 500;

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    Real,
    Integer,
    Time,
    Json,
}

#[derive(Clone)]
pub struct Column {
    /// Its key in `entities.jsonl`, or under `custom` there.
    pub name: String,
    pub kind: Kind,
    pub is_taught: bool,
}

fn built_in(name: &str) -> Column {
    let kind = match name {
        "probability" | "price" | "area" | "list_price" | "bathrooms" | "land_area"
        | "latitude" | "longitude" => Kind::Real,
        "bedrooms" | "parking" => Kind::Integer,
        "first_seen" | "last_seen" => Kind::Time,
        "sources" | "images" => Kind::Json,
        _ => Kind::Text,
    };
    Column { name: name.to_owned(), kind, is_taught: false }
}

/// The columns of every format and version. The first is `id`.
pub fn basic() -> impl Iterator<Item = Column> {
    let names = ["id", "url", "site", "probability"].into_iter().chain(Fields::NAMES);
    names.chain(["sources", "first_seen", "last_seen"]).map(built_in)
}

/// Those that `wanted` names, where `all` stands for every one. With none: the basic ones, the
/// taught ones and, unless the table `is_csv`, the other built-in ones.
pub fn choose(source: &Path, wanted: &[String], is_csv: bool) -> Result<Vec<Column>> {
    let (mut all, more) = (Vec::from_iter(basic()), Fields::MORE_NAMES.map(built_in));
    let first_taught = all.len();
    for object in objects(source)? {
        let (line, object) = object?;
        for name in object
            .get("custom")
            .and_then(|custom| custom.as_object())
            .into_iter()
            .flat_map(|custom| custom.keys())
        {
            if all.iter().chain(&more).all(|known| !known.name.eq_ignore_ascii_case(name)) {
                all.push(Column { name: name.clone(), kind: Kind::Text, is_taught: true });
            }
        }
        if all.len() - first_taught > MAX_TAUGHT {
            return Err(Error::at_line(
                source,
                line,
                format!("brings the taught columns over the limit of {MAX_TAUGHT}; teach fewer"),
            ));
        }
    }
    all[first_taught..].sort_by(|a, b| a.name.cmp(&b.name));
    all.extend(more.into_iter().filter(|_| !(is_csv && wanted.is_empty())));
    let mut chosen = Vec::<Column>::new();
    for name in wanted.iter().map(|name| name.trim()).chain(wanted.is_empty().then_some("all")) {
        let named = Vec::from_iter(all.iter().filter(|column| {
            name.eq_ignore_ascii_case("all") || column.name.eq_ignore_ascii_case(name)
        }));
        if named.is_empty() {
            let names = Vec::from_iter(all.iter().map(|column| &*column.name)).join(", ");
            return Err(Error::input(format!(
                "there is no column `{name}`; give --columns all, or choose from {names}"
            )));
        }
        let new = Vec::from_iter(
            named
                .into_iter()
                .filter(|column| chosen.iter().all(|known| known.name != column.name))
                .cloned(),
        );
        chosen.extend(new);
    }
    Ok(chosen)
}
