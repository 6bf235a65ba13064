//! A file of examples: a page in each row, with any values that it shows.

use std::path::Path;

use garimpo_base::{Error, Result};

use super::Entry;
use super::lists::parse_url;
use super::saved::Finder;
use super::sheet::{Sheet, key};

pub struct ExampleRow {
    pub line: usize,
    /// It has a URL, a path or both.
    pub entry: Entry,
    /// Each filled cell of the other columns, under its heading.
    pub values: Vec<(String, String)>,
}

pub fn read_example_rows(path: &Path) -> Result<Vec<ExampleRow>> {
    let sheet = Sheet::read(path)?;
    let Some(table) = sheet
        .table(|cell| ["url", "path"].contains(&&*key(cell)))?
        .filter(|table| !table.rows.is_empty())
    else {
        return Err(Error::in_file(
            path,
            "has no example; start with a header that has `url` or `path`, then add a row for each",
        ));
    };
    let (names, mut finder) = (&table.header.cells, Finder::default());
    let keys = Vec::from_iter(names.iter().map(|name| key(name)));
    if let Some(at) =
        (0..keys.len()).find(|&at| !keys[at].is_empty() && keys[..at].contains(&keys[at]))
    {
        return Err(Error::at_line(
            path,
            table.header.line,
            format!("names the column `{}` twice; remove one", names[at]),
        ));
    }
    let mut examples = Vec::new();
    for row in &table.rows {
        let refused = |problem: String| Error::at_line(path, row.line, problem);
        if row.cells.len() > names.len() {
            return Err(refused(format!(
                "{} cells under a header of {}; put quotation marks around a cell that holds the separator",
                row.cells.len(),
                names.len()
            )));
        }
        let cell = |name: &str| row.cell(keys.iter().position(|key| key == name)?);
        let url = cell("url").map(|text| {
            parse_url(text).ok_or_else(|| {
                refused(format!("{text:?} is not an HTTP URL; mend it or remove the row"))
            })
        });
        let entry = Entry {
            path_as_given: cell("path").unwrap_or_default().to_owned(),
            path: cell("path")
                .map(|file| finder.find(path.parent().unwrap_or(Path::new("")), file)),
            url: url.transpose()?,
            ..Entry::default()
        };
        if entry.path.is_none() && entry.url.is_none() {
            return Err(refused(
                "the row has neither a path nor a URL; fill one in or remove it".to_owned(),
            ));
        }
        let others = (0..names.len()).filter(|&at| !["url", "path"].contains(&&*keys[at]));
        let values = others.filter_map(|at| Some((names[at].clone(), row.cell(at)?.to_owned())));
        examples.push(ExampleRow { line: row.line, entry, values: values.collect() });
    }
    Ok(examples)
}
