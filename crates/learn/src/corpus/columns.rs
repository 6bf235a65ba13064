//! Which column of a table means what.

use std::path::Path;

use garimpo_base::{Error, Result};

use super::sheet::{Row, Sheet, key};
use super::wording::some_of;

/// What a column of a manifest holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// The file of the saved page.
    Path,
    /// The page's URL.
    Url,
    /// A path or a URL, whichever the cell looks like.
    Page,
    /// Where to download the page from.
    Source,
    /// Whether the page is an entity page.
    Label,
    /// The anchor text of a link to the page.
    Anchor,
    /// The site that the page belongs to.
    Site,
    /// A name shared by sites that a split must keep on one side.
    Group,
    /// The number of the page's cross-validation fold.
    Fold,
    /// `train` or `test`.
    Split,
}

/// Each column's own name, then the others that it goes by.
const NAMES: [(Column, &str); 10] = [
    (Column::Path, "path file filename filepath arquivo caminho ficheiro archivo"),
    (Column::Url, "url urls link links uri href pageurl address endereco"),
    (Column::Page, "page pages pagina paginas"),
    (Column::Source, "source"),
    (Column::Label, "label labels class rotulo classe etiqueta target relevant relevante"),
    (Column::Anchor, "anchor anchortext ancora"),
    (Column::Site, "site website domain host dominio"),
    (Column::Group, "group grupo"),
    (Column::Fold, "fold"),
    (Column::Split, "split"),
];

/// A table with its columns identified.
pub struct Columns {
    pub header: Row,
    pub rows: Vec<Row>,
    found: Vec<(Column, usize)>,
}

impl Columns {
    /// `None` if no line of the sheet names a known column.
    pub fn find(path: &Path, sheet: &Sheet, renamed: &[(Column, String)]) -> Result<Option<Self>> {
        let is_column = |cell: &str| {
            // `/page` and `page/` are places, whose keys would pass for a name.
            let key = key(cell);
            !cell.contains('/') && NAMES.iter().any(|(_, names)| is_among(&key, names))
                || renamed.iter().any(|(_, name)| self::key(name) == key)
        };
        let Some(table) = sheet.table(is_column)? else { return Ok(None) };
        let mut columns = Self { header: table.header, rows: table.rows, found: Vec::new() };
        for (column, name) in renamed {
            if !columns.claim(path, *column, &key(name))? {
                return Err(columns.lacks(path, &format!("column {name:?}"), "check the flag"));
            }
        }
        for (column, names) in NAMES {
            let (own, others) = names.split_once(' ').unwrap_or((names, ""));
            if !columns.has(column) && !columns.claim(path, column, own)? {
                columns.claim(path, column, others)?;
            }
        }
        Ok(Some(columns))
    }

    /// Gives `column` to the free cell of the header that has one of `names`, if there is one.
    fn claim(&mut self, path: &Path, column: Column, names: &str) -> Result<bool> {
        let cells = &self.header.cells;
        let matches = |&index: &usize| self.is_free(index) && is_among(&key(&cells[index]), names);
        match (0..cells.len()).filter(matches).collect::<Vec<_>>()[..] {
            [] => return Ok(false),
            [index] => self.found.push((column, index)),
            [a, b, ..] => {
                let (a, b, role) = (&cells[a], &cells[b], format!("{column:?}").to_lowercase());
                let problem = format!("both {a:?} and {b:?} could be the {role}; rename one");
                return Err(Error::at_line(path, self.header.line, problem));
            }
        }
        Ok(true)
    }

    pub fn has(&self, column: Column) -> bool {
        self.found.iter().any(|(found, _)| *found == column)
    }

    pub fn cell<'a>(&self, row: &'a Row, column: Column) -> Option<&'a str> {
        row.cell(self.found.iter().find(|(found, _)| *found == column)?.1)
    }

    /// The name and value of each cell that the toolkit has no use for once a page is saved.
    pub fn notes(&self, row: &Row) -> Vec<(String, String)> {
        let note = |(index, name): (usize, &String)| {
            let is_source = self.found.contains(&(Column::Source, index));
            let value = row.cell(index).filter(|_| self.is_free(index) || is_source)?;
            let name = if is_source { "source" } else { name };
            (!name.is_empty()).then(|| (name.to_owned(), value.to_owned()))
        };
        self.header.cells.iter().enumerate().filter_map(note).collect()
    }

    pub fn lacks(&self, path: &Path, what: &str, remedy: &str) -> Error {
        let names = some_of(self.header.cells.iter().map(|name| format!("{name:?}")));
        Error::at_line(path, self.header.line, format!("no {what} among {names}; {remedy}"))
    }

    fn is_free(&self, index: usize) -> bool {
        self.found.iter().all(|(_, taken)| *taken != index)
    }
}

/// Whether `word` is one of the space-separated `words`.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}
