//! What each attribute is for: the class, the site, or columns of the matrix.

use std::collections::BTreeSet;

use garimpo_page::text;

use super::syntax::{Attribute, Cell, Kind};
use crate::corpus::columns::is_among;
use crate::corpus::labels::{meaning, spelling};
use crate::corpus::sheet::key;
use crate::corpus::wording::some_of;
use crate::corpus::{Column, OpenOptions};
use crate::features::Matrix;

pub struct Layout {
    pub attributes: Vec<Attribute>,
    pub positive: String,
    pub warnings: Vec<String>,
    class: usize,
    group: Option<usize>,
    /// Each attribute's first column, if it gives features.
    columns: Vec<Option<u32>>,
    names: Vec<String>,
    /// Nominal attributes whose first value, which a sparse row leaves out, has a column.
    implied: Vec<usize>,
}

pub struct Example {
    pub label: bool,
    pub group: Option<String>,
    row: Vec<(u32, f32)>,
    /// The attributes whose value is missing.
    missing: Vec<usize>,
}

impl Layout {
    pub fn new(attributes: Vec<Attribute>, options: &OpenOptions) -> Result<Self, String> {
        let renamed = |column| {
            let Some((_, name)) = options.columns.iter().find(|(c, _)| *c == column) else {
                return Ok(None);
            };
            let found = attributes.iter().rposition(|attribute| key(&attribute.name) == key(name));
            found.map(Some).ok_or_else(|| format!("has no attribute {name:?}; check the flag"))
        };
        // In a bag of words, `class` and `site` may well be numeric attributes like any other.
        let named = |names| {
            let is_it = |a: &Attribute| a.kind != Kind::Numeric && is_among(&key(&a.name), names);
            attributes.iter().rposition(is_it)
        };
        let class = renamed(Column::Label)?.or_else(|| named("class classe label rotulo"));
        let class = class.unwrap_or(attributes.len() - 1);
        let group = renamed(Column::Group)?.or(renamed(Column::Site)?);
        let group = group.or_else(|| named("group")).or_else(|| named("site"));
        let group = group.filter(|group| *group != class);

        let mut warnings = Vec::new();
        let positive = positive(&attributes[class], options.positive.as_deref(), &mut warnings)?;
        let (mut names, mut columns, mut implied, mut skipped) = (vec![], vec![], vec![], vec![]);
        for (index, Attribute { name, kind }) in attributes.iter().enumerate() {
            let first = names.len();
            match kind {
                _ if index == class || Some(index) == group => {}
                Kind::Numeric => names.push(name.clone()),
                Kind::Nominal(values) if values.len() == 2 => {
                    names.push(format!("{name}={}", values[1]))
                }
                Kind::Nominal(values) => {
                    names.extend(values.iter().map(|value| format!("{name}={value}")));
                    implied.push(index);
                }
                Kind::Text => skipped.push(name.clone()),
            }
            columns.push((names.len() > first).then_some(first as u32));
        }
        if names.is_empty() {
            return Err("has no numeric or nominal attribute to learn from".into());
        }
        if !skipped.is_empty() {
            warnings.push(format!("string and date attributes are left out: {}", some_of(skipped)));
        }
        Ok(Self { attributes, positive, warnings, class, group, columns, names, implied })
    }

    /// `None` if the row's class is missing.
    pub fn example(&self, cells: &[Cell]) -> Result<Option<Example>, String> {
        let Some(class) = self.value(cells, self.class) else { return Ok(None) };
        let label = match &self.attributes[self.class].kind {
            Kind::Nominal(values) => {
                values[self.position(self.class, values, class)?] == self.positive
            }
            _ if spelling(class) == spelling(&self.positive) => true,
            _ => meaning(class).map(|is| Some(is) == meaning(&self.positive)).ok_or_else(|| {
                format!(
                    "the class {:?} is {class:?}, not 1 or 0; if another attribute is the class, \
                     name it with --label-column",
                    self.attributes[self.class].name
                )
            })?,
        };
        let (mut row, mut missing) = (Vec::with_capacity(cells.len()), Vec::new());
        let implied = self.implied.iter().map(|&index| (index, self.value(cells, index)));
        let others = cells.iter().filter(|(index, _)| self.implied.binary_search(index).is_err());
        for (index, value) in others.map(|(index, value)| (*index, value.as_deref())).chain(implied)
        {
            let Some(column) = self.columns[index] else { continue };
            match (value, &self.attributes[index].kind) {
                (None, _) => missing.push(index),
                (Some(value), Kind::Nominal(values)) => {
                    let position = self.position(index, values, value)?;
                    let is_pair = values.len() == 2;
                    row.push(if is_pair {
                        (column, position as f32)
                    } else {
                        (column + position as u32, 1.0)
                    });
                }
                (Some(value), _) => row.push((column, self.number(index, value)?)),
            }
        }
        row.sort_by_key(|(column, _)| *column);
        let group = self.group.map(|index| self.value(cells, index).unwrap_or("?").to_owned());
        Ok(Some(Example { label, group, row, missing }))
    }

    /// The columns' names and the matrix, with a column more for each attribute that is ever missing.
    pub fn matrix(&self, examples: &[Example]) -> (Vec<String>, Matrix) {
        let missing: BTreeSet<_> = examples.iter().flat_map(|example| &example.missing).collect();
        let missing = Vec::from_iter(missing);
        let mut names = self.names.clone();
        names.extend(missing.iter().map(|&&index| format!("{}=?", self.attributes[index].name)));
        let row = |example: &Example| {
            let flag = |index| (self.names.len() + missing.partition_point(|m| *m < index)) as u32;
            let mut row = example.row.clone();
            row.extend(example.missing.iter().map(|index| (flag(index), 1.0)));
            row.sort_by_key(|(column, _)| *column);
            row
        };
        let matrix = Matrix::from_rows(names.len(), examples.iter().map(row));
        (names, matrix)
    }

    /// What a sparse row leaves out is 0, which for a nominal attribute is its first value.
    fn value<'a>(&'a self, cells: &'a [Cell], index: usize) -> Option<&'a str> {
        match (cells.binary_search_by_key(&index, |cell| cell.0), &self.attributes[index].kind) {
            (Ok(found), _) => cells[found].1.as_deref(),
            (Err(_), Kind::Nominal(values)) => values.first().map(String::as_str),
            (Err(_), _) => Some("0"),
        }
    }

    fn position(&self, index: usize, values: &[String], value: &str) -> Result<usize, String> {
        find(values, value).ok_or_else(|| {
            let name = &self.attributes[index].name;
            format!("{value:?} is not among the values of {name:?}: {}", some_of(values))
        })
    }

    fn number(&self, index: usize, value: &str) -> Result<f32, String> {
        // A comma gets this far only in a row that something else separates.
        let number = value.parse().or_else(|_| value.replace(',', ".").replace('−', "-").parse());
        number.ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
            let name = &self.attributes[index].name;
            format!("{value:?} is not a finite number, as {name:?} needs; write ? if it is missing")
        })
    }
}

/// The position of `value`, or else of the only value that differs from it just in spelling.
fn find(values: &[String], value: &str) -> Option<usize> {
    values.iter().position(|known| known == value).or_else(|| {
        let mut alike = (0..values.len()).filter(|&at| spelling(&values[at]) == spelling(value));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The value of the class that stands for entities.
fn positive(
    class: &Attribute,
    asked: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<String, String> {
    let Kind::Nominal(values) = &class.kind else { return Ok(asked.unwrap_or("1").to_owned()) };
    let (name, listed) = (&class.name, some_of(values));
    if let Some(asked) = asked {
        return find(values, asked).map(|at| values[at].clone()).ok_or_else(|| {
            format!("--positive names {asked:?}, but the values of {name:?} are {listed}")
        });
    }
    // The last word settles `tested_positive`.
    let sense = |value: &str| meaning(value).or_else(|| meaning(text::tokens(value).last()?));
    match &values[..] {
        [a, b] if (sense(a), sense(b)) == (Some(true), Some(false)) => Ok(a.clone()),
        [a, b] if (sense(a), sense(b)) == (Some(false), Some(true)) => Ok(b.clone()),
        [a, b] => {
            let chosen = if meaning(a) == Some(true) || meaning(b) == Some(false) { a } else { b };
            warnings.push(format!(
                "{chosen:?} is taken as the positive class; --positive names the other"
            ));
            Ok(chosen.clone())
        }
        _ => Err(format!(
            "the class {name:?} has the values {listed}, where two are needed; \
             name one with --positive to set it against the rest"
        )),
    }
}
