//! Spreadsheets, manifests and plain lists of URLs.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_learn::corpus::labels::{Labels, meaning, meaning_of_name};
use garimpo_learn::corpus::lists::{plain_list, table_in, url_at};
use garimpo_learn::corpus::manifest::Reader;
use garimpo_learn::corpus::sheet::Sheet;
use garimpo_learn::corpus::{Entry, parse_url};

use super::Importer;

impl Importer<'_> {
    pub(super) fn add_table(&mut self, path: &Path) -> Result<()> {
        let sheet = Sheet::read(path)?;
        let options = &self.settings.open;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let label = self.settings.label.or_else(|| meaning_of_name(&name));
        let mut reader = Reader::new(options);
        match table_in(path, &sheet, &options.columns)? {
            Some(table) => reader.read_table(path, &table, label)?,
            None => reader.entries = labelled_list(path, &sheet, label, &mut reader.labels)?,
        }
        let (entries, warnings) = reader.settle()?;
        self.warnings.extend(warnings);

        let mut saved = Vec::new();
        for entry in entries {
            let source = entry.notes.iter().find(|(name, _)| name == "source");
            let source = source.and_then(|(_, source)| parse_url(source));
            let is_saved =
                entry.path.as_ref().is_some_and(|path| source.is_none() || path.exists());
            match source.or(entry.url.clone()) {
                _ if is_saved => saved.push(entry),
                Some(_) if self.settings.urls_only && entry.url.is_some() => {
                    self.entries.push(Entry { path: None, ..entry });
                }
                Some(source) if self.settings.urls_only => self.skip(source, "has no url"),
                Some(source) => self.wanted.push((entry, source)),
                None => self.skip(path.display(), "a row's source is not an HTTP URL"),
            }
        }
        self.store_and_keep(saved)
    }
}

/// Labels come from the end of each line, else from `label`, else from a line such as `# positive`.
fn labelled_list(
    path: &Path,
    sheet: &Sheet,
    label: Option<bool>,
    labels: &mut Labels,
) -> Result<Vec<Entry>> {
    let heading = |(number, line): (usize, &str)| Some((number, meaning_of_name(line)?));
    let headings: Vec<_> = sheet.lines().filter_map(heading).collect();
    let mut items = plain_list(sheet);
    items.retain(|(line, _)| headings.iter().all(|(heading, _)| heading != line));
    if items.is_empty() {
        let problem = "holds no URL, and no header such as path,url,label; check the file";
        return Err(Error::in_file(path, problem));
    }
    let lines: Vec<_> = sheet.lines().map(|(_, line)| line).collect();
    let halves = |line: usize| {
        let (url, label) =
            lines[line - 1].trim_end_matches([',', ';']).rsplit_once([',', ';', '\t', ' '])?;
        Some((url.trim_matches([',', ';', '\t', ' ', '"']), label.trim_matches('"')))
    };
    let is_label = |cell: &str| meaning(cell).is_some() || labels.is_named();
    let have_labels = label.is_none()
        && items.iter().all(|(line, _)| halves(*line).is_some_and(|(_, cell)| is_label(cell)));

    let entry = |(line, item): &(usize, String)| {
        let at_line = |problem: String| Error::at_line(path, *line, problem);
        let (url, label) =
            match halves(*line).filter(|_| have_labels) {
                Some((url, cell)) => (url, labels.read(cell).map_err(at_line)?),
                None => {
                    let above = headings.iter().rfind(|(heading, _)| heading < line);
                    let label = label.or(above.map(|(_, label)| *label)).ok_or_else(|| {
                    at_line("this URL has no label; give the list one with --label 1 or --label 0, \
                             or add a label column under the header url,label".into())
                })?;
                    (item.as_str(), label)
                }
            };
        Ok(Entry { url: Some(url_at(path, *line, url)?), label: Some(label), ..Entry::default() })
    };
    items.iter().map(entry).collect()
}
