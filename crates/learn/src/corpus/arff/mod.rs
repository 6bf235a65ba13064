//! Weka's ARFF files as a matrix and labels, and back.

mod layout;
mod syntax;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, counted};
use garimpo_page::text;

use super::manifest::side;
use super::sheet::Sheet;
use super::{OpenOptions, Part, saved};
use crate::features::Matrix;
use layout::Layout;
use syntax::Attribute;

/// A comment that names the site, or the group of sites, of the rows below it.
const SITE_COMMENT: &str = "% site:";

#[derive(Debug)]
pub struct Arff {
    /// A nominal attribute has a column for each value, or one in all if it has two. A missing
    /// value is 0, beside a column `NAME=?` that is 1: so nothing is estimated from test rows.
    pub x: Matrix,
    pub y: Vec<bool>,
    pub names: Vec<String>,
    /// The class that `y` is true for.
    pub positive: String,
    /// Each row's side, given a pair of files.
    pub parts: Vec<Option<Part>>,
    /// Each row's site, if the file has a `site` or `group` attribute or was written by `features`.
    pub groups: Option<Vec<String>>,
    pub warnings: Vec<String>,
}

pub fn is_arff(path: &Path) -> bool {
    saved::extension(path) == "arff"
}

/// Reads one file, or a pair: training then test, unless their names say otherwise.
pub fn read(paths: &[PathBuf], options: &OpenOptions) -> Result<Arff> {
    let files = match paths {
        [only] => vec![(only, None)],
        [a, b]
            if side_in_name(a) == Some(Part::Test) && side_in_name(b) != Some(Part::Test)
                || side_in_name(b) == Some(Part::Train) && side_in_name(a) != Some(Part::Train) =>
        {
            vec![(b, Some(Part::Train)), (a, Some(Part::Test))]
        }
        [a, b] => vec![(a, Some(Part::Train)), (b, Some(Part::Test))],
        _ => return Err(Error::input("give one ARFF file, or a training file and a test file")),
    };
    let mut reader: Option<Reader> = None;
    for (path, part) in files {
        let sheet = Sheet::read(path)?;
        let mut lines = sheet.lines();
        let attributes = header(path, &mut lines)?;
        let reader = match &mut reader {
            Some(reader) => reader.check_same(path, &attributes).map(|()| reader)?,
            None => reader.insert(Reader::new(path, attributes, options)?),
        };
        reader.read_rows(path, lines, part)?;
    }
    Ok(reader.expect("there is a file").finish())
}

fn side_in_name(path: &Path) -> Option<Part> {
    text::tokens(&path.file_stem()?.to_string_lossy()).filter_map(side).last()
}

/// The attributes, which leaves `lines` just past `@data`.
fn header<'a>(
    path: &Path,
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<Attribute>> {
    let mut attributes = Vec::new();
    for (number, line) in lines {
        let line = syntax::content(line);
        let at_line = |problem| Error::at_line(path, number, problem);
        if let Some(rest) = syntax::after("@attribute", line) {
            attributes.push(syntax::attribute(rest).map_err(at_line)?);
        } else if attributes.is_empty() || line.is_empty() {
            // The relation's name, or a title.
        } else if syntax::after("@data", line) == Some("") {
            return Ok(attributes);
        } else {
            return Err(at_line("expected @attribute or @data; a comment starts with %".into()));
        }
    }
    Err(Error::in_file(path, "is not ARFF: it needs @attribute lines, then @data and the rows"))
}

struct Reader {
    layout: Layout,
    rows: Vec<layout::Example>,
    parts: Vec<Option<Part>>,
}

impl Reader {
    fn new(path: &Path, attributes: Vec<Attribute>, options: &OpenOptions) -> Result<Self> {
        let layout = Layout::new(attributes, options).map_err(|why| Error::in_file(path, why))?;
        Ok(Self { layout, rows: Vec::new(), parts: Vec::new() })
    }

    fn check_same(&self, path: &Path, attributes: &[Attribute]) -> Result<()> {
        let known = &self.layout.attributes;
        let longest = known.len().max(attributes.len());
        match (0..longest).find(|&index| known.get(index) != attributes.get(index)) {
            None => Ok(()),
            Some(index) => Err(Error::in_file(
                path,
                format!(
                    "attribute {} differs from the training file's; a pair needs the same header",
                    index + 1
                ),
            )),
        }
    }

    fn read_rows<'a>(
        &mut self,
        path: &Path,
        lines: impl Iterator<Item = (usize, &'a str)>,
        part: Option<Part>,
    ) -> Result<()> {
        let (mut site, mut unlabelled, mut weighted) = (None, 0, 0);
        for (number, line) in lines {
            site = line.strip_prefix(SITE_COMMENT).map(str::trim).or(site);
            let (line, has_weight) = syntax::without_weight(syntax::content(line));
            if line.is_empty() {
                continue;
            }
            weighted += usize::from(has_weight);
            let example = syntax::cells(line, self.layout.attributes.len())
                .and_then(|cells| self.layout.example(&cells))
                .map_err(|problem| Error::at_line(path, number, problem))?;
            match example {
                Some(mut example) => {
                    example.group = example.group.or(site.map(str::to_owned));
                    self.rows.push(example);
                }
                None => unlabelled += 1,
            }
        }
        if self.rows.len() == self.parts.len() {
            return Err(Error::in_file(path, "has no row with a class after @data"));
        }
        self.parts.resize(self.rows.len(), part);
        for (count, what) in
            [(unlabelled, "left out for want of a class"), (weighted, "read without their weights")]
        {
            if count > 0 {
                let warning = format!("{}: {} {what}", path.display(), counted(count, "row"));
                self.layout.warnings.push(warning);
            }
        }
        Ok(())
    }

    fn finish(self) -> Arff {
        let (names, x) = self.layout.matrix(&self.rows);
        Arff {
            x,
            y: self.rows.iter().map(|row| row.label).collect(),
            names,
            positive: self.layout.positive,
            parts: self.parts,
            groups: self.rows.into_iter().map(|row| row.group).collect(),
            warnings: self.layout.warnings,
        }
    }
}

/// Writes sparse ARFF. Sites go in comments, where no learner can take them for a feature.
pub fn write(
    file: &mut dyn Write,
    relation: &str,
    names: &[String],
    x: &Matrix,
    y: &[bool],
    groups: &[&str],
) -> io::Result<()> {
    writeln!(file, "@relation {}\n", syntax::quote(relation))?;
    for name in names {
        writeln!(file, "@attribute {} numeric", syntax::quote(name))?;
    }
    writeln!(file, "@attribute class {{0,1}}\n\n@data")?;
    for (index, row) in x.rows().enumerate() {
        if index == 0 || groups[index] != groups[index - 1] {
            writeln!(file, "{SITE_COMMENT} {}", groups[index].escape_debug())?;
        }
        write!(file, "{{")?;
        row.iter().try_for_each(|(column, value)| write!(file, "{column} {value},"))?;
        writeln!(file, "{} {}}}", names.len(), u8::from(y[index]))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
