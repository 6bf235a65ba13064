//! The grammar of Weka's ARFF, with the liberties that people and spreadsheets take.

use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Numeric,
    Nominal(Vec<String>),
    /// A string or a date.
    Text,
}

/// An attribute's index and its value, which is `None` where the file has `?`.
pub type Cell<'a> = (usize, Option<Cow<'a, str>>);

/// A line without its comment, and without the padding that a spreadsheet adds.
pub fn content(line: &str) -> &str {
    let quoted = |line: &'_ str| line.starts_with("\"@") || line.starts_with("\"%");
    let line = line.trim_end_matches([',', ';', '\t', ' ']);
    let line = if quoted(line) { line.trim_matches('"') } else { line };
    split(line, '%').next().unwrap_or_default()
}

/// What follows `keyword`, in any letter case, at the start of a line.
pub fn after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

/// Reads what follows `@attribute`.
pub fn attribute(text: &str) -> Result<Attribute, String> {
    let mut halves = split(text, '{');
    let (name, kind) = match (halves.next().unwrap_or_default(), halves.next()) {
        (name, Some(values)) => {
            let values = values.strip_suffix('}').ok_or("the list of values lacks its }")?;
            let lists = [',', ';', ' '].map(|separator| fields(values, separator));
            let values = lists.iter().find(|list| list.len() > 1).unwrap_or(&lists[0]);
            (name, Kind::Nominal(values.iter().map(|value| unquote(value).into_owned()).collect()))
        }
        (_, None) => {
            // A name may have unquoted spaces, and a date may have a format after it.
            let words = fields(text, ' ');
            let kinds = words.iter().enumerate().skip(1);
            let found = kinds.rev().find_map(|(index, word)| Some((index, simple_kind(word)?)));
            let (index, kind) = found.ok_or(
                "expected a name, then numeric, string, date or a list of values such as {a,b}",
            )?;
            return Ok(Attribute { name: unquote(&words[..index].join(" ")).into_owned(), kind });
        }
    };
    Ok(Attribute { name: unquote(name).into_owned(), kind })
}

fn simple_kind(word: &str) -> Option<Kind> {
    match word.to_ascii_lowercase().as_str() {
        "numeric" | "real" | "integer" => Some(Kind::Numeric),
        "string" | "date" => Some(Kind::Text),
        _ => None,
    }
}

/// A data line without the weight that may end it, as in `1,2,a,{5}`, and whether it had one.
pub fn without_weight(line: &str) -> (&str, bool) {
    let weight = line.strip_suffix('}').and_then(|line| line.rsplit_once('{'));
    match weight.filter(|(row, weight)| !row.is_empty() && weight.trim().parse::<f64>().is_ok()) {
        Some((row, _)) => (row.trim_end_matches([',', ' ']), true),
        None => (line, false),
    }
}

/// The cells of a data line in order of attribute. A sparse line gives only those that it names.
pub fn cells(line: &str, attributes: usize) -> Result<Vec<Cell<'_>>, String> {
    let Some(sparse) = line.strip_prefix('{') else {
        let rows = [';', ',', ' '].into_iter().map(|separator| fields(line, separator));
        let Some(row) = rows.clone().find(|row| row.len() == attributes) else {
            let found = rows.take(2).map(|row| row.len()).max().unwrap_or_default();
            return Err(format!(
                "{found} values for {attributes} attributes; write ? for a missing value, \
                 and decimals with a point"
            ));
        };
        return Ok(row.into_iter().map(value).enumerate().collect());
    };
    let sparse = sparse.strip_suffix('}').ok_or("the row lacks its }; is the file cut short?")?;
    let separator = if split(sparse, ';').nth(1).is_some() { ';' } else { ',' };
    let mut cells = Vec::new();
    for pair in split(sparse, separator).filter(|pair| !pair.is_empty()) {
        let (index, text) = pair.split_once(char::is_whitespace).unwrap_or_default();
        let index = index.parse().ok().filter(|index| *index < attributes).ok_or_else(|| {
            format!("{pair:?} is not an index from 0 to {}, a space and a value", attributes - 1)
        })?;
        cells.push((index, value(text.trim())));
    }
    cells.sort_by_key(|(index, _)| *index);
    match cells.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(format!("index {} is given twice; keep one", pair[0].0)),
        None => Ok(cells),
    }
}

fn value(field: &str) -> Option<Cow<'_, str>> {
    (!field.is_empty() && field != "?").then(|| unquote(field))
}

/// A space as the separator stands for any run of white space.
fn fields(text: &str, separator: char) -> Vec<&str> {
    split(text, separator).filter(|field| separator != ' ' || !field.is_empty()).collect()
}

/// The trimmed pieces between separators that are outside quotation marks.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped, mut previous) = (None, false, ' ');
    let is_separator = move |c: char| {
        // The apostrophe in `d'agua` opens nothing.
        let may_open = previous.is_whitespace() || matches!(previous, ',' | ';' | '{');
        previous = c;
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if c == '\\' => is_escaped = true,
            Some(mark) => quote = (c != mark).then_some(mark),
            None if may_open && matches!(c, '\'' | '"') => quote = Some(c),
            None => return c == separator || separator == ' ' && c.is_whitespace(),
        }
        false
    };
    text.split(is_separator).map(str::trim)
}

fn unquote(field: &str) -> Cow<'_, str> {
    let inside = |mark| field.strip_prefix(mark)?.strip_suffix(mark);
    let Some(inside) = inside('\'').or_else(|| inside('"')) else { return field.into() };
    let mut characters = inside.chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

/// `text` as one quoted field, in ASCII: Weka reads in the system's encoding, where names with
/// other letters can come out alike and have the file refused. `é` is written `<e9>`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        match c {
            '\\' | '\'' | '"' | '%' | '\n' | '\r' | '\t' => {
                quoted.push('\\');
                quoted.push(c.escape_default().last().unwrap_or(c));
            }
            ' '..='~' => quoted.push(c),
            _ => quoted += &format!("<{:x}>", u32::from(c)),
        }
    }
    quoted + "'"
}
