//! The manifest: a CSV with a row for each page.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use garimpo_base::{Error, Result, counted, files};
use garimpo_page::site_of;

use super::columns::{Column, Columns, is_among};
use super::labels::{Labels, spelling};
use super::lists::{has_scheme, parse_url};
use super::saved::{Finder, absolute};
use super::sheet::{Row, Sheet, key};
use super::wording::some_of;
use super::{Corpus, Entry, OpenOptions, Part, classes};

pub const FILE_NAME: &str = "manifest.csv";

/// Gathers the entries of several manifests.
pub struct Reader<'a> {
    options: &'a OpenOptions,
    pub labels: Labels<'a>,
    finder: Finder,
    /// Of the first label that means neither an entity nor another page.
    unknown_label: Option<Error>,
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a OpenOptions) -> Self {
        let labels = Labels::new(options.positive.as_deref());
        let (finder, unknown_label, entries, warnings) = Default::default();
        Self { options, labels, finder, unknown_label, entries, warnings }
    }

    pub fn read(&mut self, path: &Path) -> Result<()> {
        let sheet = Sheet::read(path)?;
        let Some(table) = Columns::find(path, &sheet, &self.options.columns)? else {
            let problem = match sheet.lines().all(|(_, line)| line.is_empty()) {
                true => "is empty",
                false => "has no header",
            };
            let remedy = "a manifest starts with the names of its columns, such as path,url,label";
            return Err(Error::in_file(path, format!("{problem}; {remedy}")));
        };
        if ![Column::Path, Column::Url, Column::Page].iter().any(|column| table.has(*column)) {
            let remedy = match table.has(Column::Source) {
                true => "`toolkit corpus import` downloads the pages of such a list",
                false => "name one with --path-column or --url-column",
            };
            return Err(table.lacks(path, "path or url column", remedy));
        }
        self.read_table(path, &table, None)
    }

    /// With `label`, the table needs no column of labels.
    pub fn read_table(&mut self, path: &Path, table: &Columns, label: Option<bool>) -> Result<()> {
        let needs_labels = !self.options.ignore_labels;
        if needs_labels && label.is_none() && !table.has(Column::Label) {
            return Err(table.lacks(path, "label column", "name it with --label-column"));
        }
        let before = self.entries.len();
        let (mut unlabelled, mut bad_urls) = (Vec::new(), Vec::new());
        for row in &table.rows {
            let at_line = |problem| Error::at_line(path, row.line, problem);
            check_width(table, row).map_err(at_line)?;
            let written = table.cell(row, Column::Label).filter(|cell| !is_blank(cell));
            let label = match written {
                _ if !needs_labels => None,
                Some(cell) => {
                    let unknown = |problem| _ = self.unknown_label.get_or_insert(at_line(problem));
                    self.labels.read(cell).map_err(unknown).ok()
                }
                None if label.is_some() => label,
                None => {
                    unlabelled.push(row.line);
                    continue;
                }
            };
            let (entry, has_bad_url) = self.entry(path, table, row).map_err(at_line)?;
            bad_urls.extend(has_bad_url.then_some(row.line));
            let class = written.map(|cell| unguarded(cell).to_owned());
            let class = class.or(label.map(|label| u8::from(label).to_string()));
            self.entries.push(Entry { label, class, ..entry });
        }
        if self.entries.len() == before {
            let what = if unlabelled.is_empty() { "page" } else { "labelled page" };
            return Err(Error::in_file(path, format!("is an empty corpus: it lists no {what}")));
        }
        for (lines, what) in [
            (unlabelled, "left out for want of a label"),
            (bad_urls, "read without a URL, as the cell holds no HTTP URL"),
        ] {
            if !lines.is_empty() {
                let (path, rows) = (path.display(), counted(lines.len(), "row"));
                self.warnings.push(format!("{path}: {rows} {what} (line {})", some_of(lines)));
            }
        }
        Ok(())
    }

    /// The row's entry without its label, and whether its URL had to be left out.
    fn entry(&mut self, path: &Path, table: &Columns, row: &Row) -> Result<(Entry, bool), String> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let cell = |column| table.cell(row, column).filter(|cell| !is_blank(cell));
        let (mut file, mut address) = (cell(Column::Path), cell(Column::Url));
        if let Some(page) = cell(Column::Page) {
            let is_url = has_scheme(page)
                || parse_url(page).is_some() && !self.finder.find(folder, page).exists();
            if is_url { &mut address } else { &mut file }.get_or_insert(page);
        }
        let url = address.and_then(parse_url);
        if file.is_none() && url.is_none() && cell(Column::Source).is_none() {
            return Err(match address {
                Some(address) => {
                    format!("{address:?} is not an HTTP URL; mend it or remove the row")
                }
                None => "the row has neither a path nor a URL; fill one in or remove it".into(),
            });
        }
        let part = [Column::Split, Column::Fold].into_iter().find_map(cell);
        let has_bad_url = address.is_some() && url.is_none();
        let entry = Entry {
            path_as_given: file.unwrap_or_default().to_owned(),
            path: file.map(|file| self.finder.find(folder, file)),
            url,
            anchor: table.cell(row, Column::Anchor).map(|cell| unguarded(cell).to_owned()),
            label: None,
            class: None,
            site: cell(Column::Site).map(site_name).unwrap_or_default(),
            group: cell(Column::Group).map(site_name).unwrap_or_default(),
            part: part.map(parse_part).transpose()?,
            notes: table.notes(row),
        };
        Ok((entry, has_bad_url))
    }

    /// The entries with their labels settled, and the warnings.
    pub fn settle(mut self) -> Result<(Vec<Entry>, Vec<String>)> {
        match self.unknown_label {
            Some(error) => self.warnings.push(classes::settle(&mut self.entries).ok_or(error)?),
            None => {
                self.entries.iter_mut().for_each(|entry| entry.class = None);
                self.warnings.extend(self.labels.finish()?);
            }
        }
        Ok((self.entries, self.warnings))
    }

    pub fn finish(self) -> Result<Corpus> {
        let (entries, warnings) = self.settle()?;
        Ok(Corpus { warnings, ..Corpus::new(entries) })
    }
}

fn check_width(table: &Columns, row: &Row) -> Result<(), String> {
    let (cells, columns) = (row.cells.len(), table.header.cells.len());
    if cells <= columns {
        return Ok(());
    }
    Err(format!(
        "{cells} cells under a header of {columns}; \
         put quotation marks around a cell that holds the separator, or name every column"
    ))
}

/// What spreadsheets, R, pandas and databases write for "nothing".
fn is_blank(cell: &str) -> bool {
    is_among(&cell.to_ascii_lowercase(), r"na n/a #n/a nan null \n ?")
}

/// One name for `Example.com`, `www.example.com` and `https://www.example.com/`.
pub fn site_name(cell: &str) -> String {
    let name = garimpo_page::text::fold(unguarded(cell));
    match parse_url(&name) {
        Some(url) if has_scheme(&name) => site_of(&url),
        _ => name.trim_start_matches("www.").trim_end_matches('/').to_owned(),
    }
}

pub fn side(name: &str) -> Option<Part> {
    match key(name).as_str() {
        "train" | "training" | "treino" | "treinamento" => Some(Part::Train),
        "test" | "testing" | "teste" => Some(Part::Test),
        _ => None,
    }
}

fn parse_part(cell: &str) -> Result<Part, String> {
    let fold = || spelling(cell).parse().ok().map(Part::Fold);
    side(cell).or_else(fold).ok_or_else(|| {
        format!("unknown fold or split {cell:?}; use a whole number, or train and test")
    })
}

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Keeps a spreadsheet from running a page's text as a formula.
fn guarded(text: &str) -> String {
    let is_formula = text.starts_with(FORMULA_STARTS) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| text.starts_with(FORMULA_STARTS)).unwrap_or(cell)
}

impl Corpus {
    /// Writes a manifest, with paths that lead from its folder to the pages.
    pub fn save(&self, path: &Path) -> Result<()> {
        let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
        files::create_folder(&folder)?;
        let folder = folder.canonicalize().map_err(|error| Error::in_file(path, error))?;
        let rows: Vec<_> = self.entries.iter().map(|entry| cells(entry, &folder)).collect();
        let mut seen = BTreeSet::new();
        let mut header: Vec<_> = rows.iter().flatten().map(|(name, _)| *name).collect();
        header.retain(|name| seen.insert(*name));
        header.retain(|name| rows.iter().any(|row| !value(row, name).is_empty()));
        files::write_with(path, |file| {
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(header.iter().map(|name| guarded(name)))?;
            for row in &rows {
                writer.write_record(header.iter().map(|name| value(row, name)))?;
            }
            writer.flush()
        })
    }
}

fn value<'a>(row: &'a [(&str, String)], column: &str) -> &'a str {
    row.iter().find(|(name, _)| *name == column).map_or("", |(_, value)| value)
}

fn cells<'a>(entry: &'a Entry, folder: &Path) -> Vec<(&'a str, String)> {
    let part = entry.part.map(|part| part.to_string()).unwrap_or_default();
    let label = entry.label.map(|label| u8::from(label).to_string());
    let is_fold = matches!(entry.part, Some(Part::Fold(_)));
    let mut cells = vec![
        ("path", entry.path.as_ref().map(|path| relative(path, folder)).unwrap_or_default()),
        ("url", entry.url.as_ref().map(|url| url.to_string()).unwrap_or_default()),
        ("anchor", guarded(entry.anchor.as_deref().unwrap_or_default())),
        ("site", guarded(&entry.site)),
        ("group", guarded(&entry.group)),
        (if is_fold { "fold" } else { "split" }, part),
        ("label", entry.class.as_deref().map(guarded).or(label).unwrap_or_default()),
    ];
    cells.extend(entry.notes.iter().map(|(name, value)| (name.as_str(), guarded(value))));
    cells
}

/// The way from the canonical `folder` to `path`; absolute if they share nothing but the root.
fn relative(path: &Path, folder: &Path) -> String {
    let path = absolute(path);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return path.display().to_string();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way = up.chain(path.components().skip(shared)).collect::<PathBuf>().display().to_string();
    if way.starts_with(FORMULA_STARTS) || way.starts_with('#') { format!("./{way}") } else { way }
}
