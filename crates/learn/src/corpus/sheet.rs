//! Delimited text as people and spreadsheets save it.

use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, files};
use garimpo_page::text;

const MAX_BYTES: usize = 256 << 20;
/// Lines searched for a header, past titles and notes.
pub const MAX_TITLE_LINES: usize = 100;
pub const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

pub struct Sheet {
    path: PathBuf,
    /// Every line ends in `\n` alone.
    text: String,
}

/// A row that is neither empty nor a comment. Its cells are trimmed, and the last is not empty.
#[derive(Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

pub struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
}

impl Sheet {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MAX_BYTES)?;
        let text = text::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        if text::is_binary(&text) {
            return Err(Error::in_file(
                path,
                "is not text; if it is a workbook or an archive, save or unpack it as CSV in UTF-8",
            ));
        }
        Ok(Self { path: path.to_owned(), text })
    }

    /// Each line's number and trimmed text.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines().map(trim))
    }

    /// The table whose header is the first line with the most cells that pass `is_column`.
    pub fn table(&self, is_column: impl Fn(&str) -> bool) -> Result<Option<Table>> {
        let (mut most, mut best) = (0, None);
        for (number, line) in (1..).zip(self.text.lines()).take(MAX_TITLE_LINES) {
            for separator in SEPARATORS {
                let cells = cells_of(line, separator);
                let known = cells.iter().filter(|cell| is_column(cell)).count();
                if known > most && !is_comment(&cells) {
                    (most, best) = (known, Some((number, separator, cells)));
                }
            }
        }
        let Some((line, separator, names)) = best else { return Ok(None) };
        let mut rows = self.rows_from(line + 1, separator)?;
        // Files that were joined end to end repeat their header.
        rows.retain(|row| row.cells != names);
        rows.pop_if(|row| is_total(&row.cells));
        Ok(Some(Table { header: Row { line, cells: names }, rows }))
    }

    pub fn rows_from(&self, first_line: usize, separator: u8) -> Result<Vec<Row>> {
        let start: usize = self.text.split_inclusive('\n').take(first_line - 1).map(str::len).sum();
        let text = &self.text[start..];
        let mut reader = csv_reader(text, separator);
        let mut record = csv::StringRecord::new();
        let (mut rows, mut next_line, mut offset) = (Vec::new(), first_line, 0);
        while reader.read_record(&mut record).map_err(|error| Error::in_file(&self.path, error))? {
            let end = reader.position().byte() as usize;
            let raw = &text[std::mem::replace(&mut offset, end)..end];
            let line = next_line + raw.len() - raw.trim_start_matches('\n').len();
            next_line += raw.matches('\n').count();
            if raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1 {
                let problem = "a quotation mark is never closed; close it or remove it";
                return Err(Error::at_line(&self.path, line, problem));
            }
            let cells = tidy(&record);
            if !cells.is_empty() && !is_comment(&cells) {
                rows.push(Row { line, cells });
            }
        }
        Ok(rows)
    }
}

impl Row {
    /// The cell at `index`, unless it is empty.
    pub fn cell(&self, index: usize) -> Option<&str> {
        self.cells.get(index).map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

/// The cells of one line.
pub fn cells_of(line: &str, separator: u8) -> Vec<String> {
    let record = csv_reader(line, separator).into_records().next();
    record.and_then(Result::ok).map(|record| tidy(&record)).unwrap_or_default()
}

/// A name or a label without case, accents or punctuation: `Rótulo:` gives `rotulo`.
pub fn key(text: &str) -> String {
    text::fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

fn csv_reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn tidy(record: &csv::StringRecord) -> Vec<String> {
    let tidy_cell = |cell: &str| {
        // The csv crate sees no quotation in `a, "b"`.
        let quoted = cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
        trim(quoted.unwrap_or(cell)).to_owned()
    };
    let mut cells: Vec<_> = record.iter().map(tidy_cell).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// Pasted text brings zero-width spaces and byte order marks along.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// A spreadsheet's last row may sum the others.
fn is_total(cells: &[String]) -> bool {
    let first = cells.iter().find(|cell| !cell.is_empty()).map(|cell| key(cell));
    matches!(first.as_deref(), Some("total" | "totals" | "totais" | "totalgeral" | "grandtotal"))
}

/// `#` alone heads a column of row numbers, and `#1 flat.html` may be a file.
fn is_comment(cells: &[String]) -> bool {
    match cells {
        [only] => only.starts_with('#'),
        [first, ..] => first.starts_with("# ") || first.starts_with("#http"),
        [] => false,
    }
}
