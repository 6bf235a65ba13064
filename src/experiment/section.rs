//! Reads a TOML table key by key, in any letter case, so that each complaint has its line and a
//! misspelt key gets a suggestion.

use std::fmt::Display;
use std::path::Path;

use garimpo_base::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::fields::field_names;

type Value<'a> = Spanned<DeValue<'a>>;

#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
    /// False for text that was made from flags, whose lines mean nothing to the user.
    has_lines: bool,
}

impl Source<'_> {
    fn line_of(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn error(&self, offset: usize, problem: impl Display) -> Error {
        match self.has_lines {
            true => Error::at_line(self.path, self.line_of(offset), problem),
            false => Error::in_file(self.path, problem),
        }
    }
}

#[derive(Clone)]
pub struct Section<'a> {
    source: Source<'a>,
    offset: usize,
    /// What has not been taken yet, in the file's order.
    entries: Vec<(String, Value<'a>)>,
    /// Every key that was asked for, and where it stood if it was there.
    asked: Vec<(String, Option<usize>)>,
}

impl<'a> Section<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self> {
        Self::of(Source { path, text, has_lines: true })
    }

    pub fn of_flag(flag: &'a str, text: &'a str) -> Result<Self> {
        Self::of(Source { path: Path::new(flag), text, has_lines: false })
    }

    fn of(source: Source<'a>) -> Result<Self> {
        let text = source.text;
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.lines().nth(source.line_of(offset) - 1).unwrap_or_default();
            source.error(offset, format!("not TOML ({}); {}", error.message(), syntax_hint(line)))
        })?;
        Self::new(source, 0, table.into_inner())
    }

    fn new(source: Source<'a>, offset: usize, table: DeTable<'a>) -> Result<Self> {
        let mut written: Vec<_> = table.into_iter().collect();
        written.sort_by_key(|(key, _)| key.span().start);
        let mut entries: Vec<(String, Value)> = Vec::new();
        for (key, value) in written {
            let name = key.get_ref().trim().to_lowercase().replace(['-', ' '], "_");
            if entries.iter().any(|(known, _)| *known == name) {
                let problem = format!("`{name}` is given twice, in two spellings; keep to one");
                return Err(source.error(key.span().start, problem));
            }
            entries.push((name, value));
        }
        Ok(Self { source, offset, entries, asked: Vec::new() })
    }

    /// A complaint about `key`, at its line; or at this table's, if it was not given.
    pub fn error(&self, key: &str, problem: impl Display) -> Error {
        let given = self.asked.iter().rev().find(|(asked, _)| asked == key).and_then(|(_, at)| *at);
        let left =
            self.entries.iter().find(|(name, _)| name == key).map(|(_, value)| value.span().start);
        self.source.error(given.or(left).unwrap_or(self.offset), problem)
    }

    fn take(&mut self, key: &str) -> Option<Value<'a>> {
        let position = self.entries.iter().position(|(name, _)| name == key);
        let value = position.map(|position| self.entries.remove(position).1);
        self.asked.push((key.to_owned(), value.as_ref().map(|value| value.span().start)));
        value
    }

    /// One value stands for a list of one.
    fn take_items(&mut self, key: &str) -> Result<Vec<Value<'a>>> {
        let Some(value) = self.take(key) else { return Ok(Vec::new()) };
        match value.get_ref().as_array() {
            Some(items) if items.is_empty() => {
                Err(self.error(key, format!("`{key}` is empty; fill it or leave it out")))
            }
            Some(items) => Ok(items.to_vec()),
            None => Ok(vec![value]),
        }
    }

    fn convert<T: DeserializeOwned>(&self, key: &str, value: Value<'a>) -> Result<T> {
        let offset = value.span().start;
        let attempt = |value| T::deserialize(ValueDeserializer::from(value));
        // Paths and titles keep their case; names such as "SVM" are tried again without it.
        let lowered = value.get_ref().as_str().map(|text| text.trim().to_lowercase());
        let converted = attempt(value.clone()).or_else(|error| match lowered {
            Some(text) => attempt(Spanned::new(value.span(), DeValue::String(text.into()))),
            None => Err(error),
        });
        converted.map_err(|error| self.source.error(offset, wrong_value(key, error.message())))
    }

    pub fn get<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        self.take(key).map(|value| self.convert(key, value)).transpose()
    }

    /// A whole number from 1 to `most`.
    pub fn count(&mut self, key: &str, most: usize) -> Result<Option<usize>> {
        match self.get::<i64>(key)? {
            Some(count) if !(1..=most as i64).contains(&count) => {
                Err(self.error(key, format!("`{key}` must be from 1 to {most}")))
            }
            count => Ok(count.map(|count| count as usize)),
        }
    }

    pub fn require<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.missing(key))
    }

    /// The complaint for a key that must be given. A misspelling of it is the likelier cause.
    pub fn missing(&self, key: &str) -> Error {
        match self.entries.iter().find(|(name, _)| strsim::levenshtein(name, key) <= key.len() / 2)
        {
            Some((name, value)) => self.unknown(name, value),
            None => self.error(key, format!("`{key}` is missing here; add it")),
        }
    }

    pub fn list<T: DeserializeOwned>(&mut self, key: &str) -> Result<Vec<T>> {
        self.take_items(key)?.into_iter().map(|item| self.convert(key, item)).collect()
    }

    /// Reads each table under `key` with `read`. A bare value stands for `{ short_for = value }`.
    pub fn tables<T>(
        &mut self,
        key: &str,
        short_for: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let sections = self.sections(key, short_for)?;
        let read_whole = |mut section: Self| {
            let value = read(&mut section)?;
            section.finish().map(|()| value)
        };
        sections.into_iter().map(read_whole).collect()
    }

    /// As [`Self::tables`], for a key that takes one table at most.
    pub fn table<T>(
        &mut self,
        key: &str,
        short_for: &str,
        read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut tables = self.tables(key, short_for, read)?;
        if tables.len() > 1 {
            return Err(self.error(key, format!("`{key}` takes one table; use a [[run]] for each")));
        }
        Ok(tables.pop())
    }

    /// As [`Self::tables`], for a caller that will [`Self::finish`] each one itself.
    pub fn sections(&mut self, key: &str, short_for: &str) -> Result<Vec<Self>> {
        let source = self.source;
        let section = |item: Value<'a>| {
            let offset = item.span().start;
            match item.get_ref().as_table() {
                Some(table) => Self::new(source, offset, table.clone()),
                None => {
                    let entries = vec![(short_for.to_owned(), item)];
                    Ok(Self { source, offset, entries, asked: Vec::new() })
                }
            }
        };
        self.take_items(key)?.into_iter().map(section).collect()
    }

    /// Gives this table the keys that are left in `outer`, where it has none of its own.
    pub fn inherit(&mut self, outer: &Self) {
        for (key, value) in &outer.entries {
            if !self.has(key) {
                self.entries.push((key.clone(), value.clone()));
            }
        }
        self.asked.extend(outer.asked.iter().map(|(key, _)| (key.clone(), None)));
    }

    /// `settings` with each field replaced that this table names, but for the `fixed` ones.
    pub fn overlay<T: Serialize + DeserializeOwned>(
        &mut self,
        mut settings: T,
        fixed: &[&str],
    ) -> Result<T> {
        let mut fields = serde_json::to_value(&settings).expect("settings are plain data");
        for &key in field_names::<T>().iter().filter(|key| !fixed.contains(key)) {
            let Some(value) = self.get::<serde_json::Value>(key)? else { continue };
            if value.is_null() {
                return Err(self.error(key, format!("`{key}` must be a finite number")));
            }
            fields[key] = value.as_str().map_or(value.clone(), |name| name.to_lowercase().into());
            settings = T::deserialize(&fields)
                .map_err(|error| self.error(key, wrong_value(key, &error.to_string())))?;
        }
        Ok(settings)
    }

    /// Whether `key` is there and has not been taken.
    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|(name, _)| name == key)
    }

    pub fn has_keys_left(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Refuses a key that nobody asked for.
    pub fn finish(self) -> Result<()> {
        self.entries.first().map_or(Ok(()), |(key, value)| Err(self.unknown(key, value)))
    }

    fn unknown(&self, key: &str, value: &Value) -> Error {
        let mut known: Vec<_> = self.asked.iter().map(|(key, _)| key.as_str()).collect();
        known.sort_unstable();
        known.dedup();
        let advice = match closest(key, known.iter().copied()) {
            Some(meant) if meant == key => "it belongs at the top of the file".to_owned(),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        self.source.error(value.span().start, format!("unknown key `{key}`; {advice}"))
    }
}

fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(word, known), known));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness >= 0.8).map(|(_, known)| known)
}

/// Serde's complaint. One about an unknown name lists the known ones, so the nearest is suggested.
fn wrong_value(key: &str, complaint: &str) -> String {
    const WHOLE: &str = "expected a whole number of 0 or more, without quotes";
    let plain_words = [
        ("unknown variant", "unknown name"),
        ("expected f64", "expected a number, without quotes"),
        ("expected i64", WHOLE),
        ("expected u32", WHOLE),
        ("expected u64", WHOLE),
        ("expected usize", WHOLE),
        ("expected a boolean", "expected true or false, without quotes"),
    ];
    let complaint = plain_words
        .iter()
        .fold(complaint.trim().to_owned(), |text, (from, to)| text.replace(from, to));
    let mut parts = complaint.splitn(3, ['`', '"']).skip(1);
    let meant = parts.next().zip(parts.next()).filter(|_| complaint.starts_with("unknown"));
    match meant.and_then(|(given, rest)| closest(given, rest.split([' ', ',', '`']))) {
        Some(meant) => format!("`{key}`: {complaint}; did you mean `{meant}`?"),
        None => format!("`{key}`: {complaint}"),
    }
}

fn syntax_hint(line: &str) -> &'static str {
    let has_decimal_comma =
        |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break spaces with plain ones"
    } else if line.contains('\\') {
        "write paths with / instead of \\"
    } else if line.as_bytes().windows(3).any(has_decimal_comma) {
        "write numbers with a decimal point"
    } else {
        "write `key = value` once for each key, with text in \"quotes\", true and false in lower \
         case, and # before a comment"
    }
}
