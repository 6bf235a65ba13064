//! Synonyms, from LibreOffice's MyThes files or from a plain list.

use std::path::Path;

use encoding_rs::Encoding;
use garimpo_base::{Error, Result, files};
use rustc_hash::FxHashMap;

use super::tokens::lower;
use super::{Language, decode, is_binary};

const MAX_BYTES: usize = 128 << 20;
const MAX_WORDS_IN_A_LINE: usize = 200;
/// Below this, two words share only senses that are rare for them, as `car` and `machine` do.
const MIN_CLOSENESS: f64 = 0.25;
const LIST_SEPARATORS: [char; 6] = [',', ';', '\t', '|', '=', ':'];

/// For each word in lower case its senses, the usual one first. A sense is synonyms between bars.
type Entries = FxHashMap<String, Vec<String>>;
/// A line, counted from 1, and what is wrong with it.
type Fault = (usize, String);

pub struct Thesaurus {
    language: Language,
    entries: Entries,
    /// The shortest entry with each stem, for inflected words.
    by_stem: FxHashMap<String, String>,
}

impl Thesaurus {
    pub fn read(path: &Path, language: Language) -> Result<Self> {
        Self::parse(&files::read(path, MAX_BYTES)?, language, path)
    }

    pub(super) fn parse(bytes: &[u8], language: Language, path: &Path) -> Result<Self> {
        let text = declared_encoding(bytes).map_or_else(|| decode(bytes), |e| e.decode(bytes).0);
        if is_binary(&text) {
            return Err(Error::in_file(
                path,
                "is not text; give a MyThes .dat file or a plain list",
            ));
        }
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            text
        };
        let lines = (1..).zip(text.lines().map(str::trim));
        let lines: Vec<_> = lines.filter(|(_, l)| !l.is_empty() && !l.starts_with('#')).collect();
        let first_entry = lines.iter().take(3).position(|(_, line)| entry_head(line).is_some());
        let entries = match first_entry {
            // An index has the encoding, the number of entries, and then words with offsets.
            Some(2) if lines[1].1.parse::<usize>().is_ok() => {
                return Err(Error::in_file(
                    path,
                    "is a MyThes index; give the .dat file beside it",
                ));
            }
            Some(first) => mythes(&lines[first..]),
            None => plain_list(&lines),
        };
        let entries = entries.map_err(|(line, problem)| Error::at_line(path, line, problem))?;
        if entries.is_empty() {
            let problem = "has no synonyms; write each group on a line, as in `car, automobile`";
            return Err(Error::in_file(path, problem));
        }
        let mut by_stem = FxHashMap::<String, String>::default();
        for word in entries.keys().filter(|word| !word.contains(' ')) {
            let kept = by_stem.entry(language.stem(word).into_owned()).or_insert(word.clone());
            if (word.len(), word) < (kept.len(), kept) {
                kept.clone_from(word);
            }
        }
        Ok(Self { language, entries, by_stem })
    }

    /// The close synonyms of a word, inflected or not, closest first. Some may be phrases.
    pub fn synonyms(&self, word: &str) -> Vec<&str> {
        let word = lower(word);
        let uninflected =
            || self.entries.get_key_value(self.by_stem.get(&*self.language.stem(&word))?);
        let Some((entry, senses)) = self.entries.get_key_value(&*word).or_else(uninflected) else {
            return Vec::new();
        };
        let mut found: Vec<(&str, f64)> = Vec::new();
        for synonym in senses.iter().flat_map(|sense| sense.split('|')) {
            if ![entry.as_str(), &word, ""].contains(&synonym)
                && found.iter().all(|f| f.0 != synonym)
            {
                let back = self.entries.get(synonym).map_or(1.0, |senses| share(senses, entry));
                found.push((synonym, share(senses, synonym) * back));
            }
        }
        found.retain(|(_, closeness)| *closeness >= MIN_CLOSENESS);
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.into_iter().map(|(synonym, _)| synonym).collect()
    }
}

/// The share of a word's senses that list `synonym`, the nth sense weighing 1/n.
fn share(senses: &[String], synonym: &str) -> f64 {
    let (mut listed, mut all) = (0.0, 0.0);
    for (rank, sense) in (1..).zip(senses) {
        let weight = 1.0 / f64::from(rank);
        all += weight;
        listed += if sense.split('|').any(|each| each == synonym) { weight } else { 0.0 };
    }
    if listed > 0.0 { listed / all } else { 0.0 }
}

/// The encoding that a MyThes file names on its first line.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let label = bytes.split(|byte| b"\r\n".contains(byte)).next()?;
    Encoding::for_label_no_replacement(label.strip_prefix(b"microsoft-").unwrap_or(label))
}

/// The word and its number of senses, from a line such as `car|5`.
fn entry_head(line: &str) -> Option<(&str, usize)> {
    let (word, senses) = line.split_once('|')?;
    Some((word.trim(), senses.trim().parse().ok()?))
}

fn mythes(mut lines: &[(usize, &str)]) -> Result<Entries, Fault> {
    let mut entries = Entries::default();
    while let [(number, line), rest @ ..] = lines {
        let fault =
            |problem: &str| (*number, format!("{problem}; mend it or fetch the file again"));
        let (word, count) = entry_head(line)
            .ok_or_else(|| fault("expected a word and its number of senses, as in `car|2`"))?;
        let senses;
        (senses, lines) = rest.split_at_checked(count).ok_or_else(|| {
            fault(&format!("the file ends before the {count} senses of `{word}`"))
        })?;
        let entry = entries.entry(lower(word).into_owned()).or_default();
        entry.extend(senses.iter().map(|(_, sense)| synonyms_in(sense)));
    }
    Ok(entries)
}

/// Drops a sense's part of speech, and each word with a note: `(antonym)`, `(generic term)` and
/// the like, which every language spells its own way.
fn synonyms_in(sense: &str) -> String {
    let words = sense.split('|').skip(1).filter(|word| !word.contains('('));
    words.map(str::trim).collect::<Vec<_>>().join("|").to_lowercase()
}

/// A user's own list is trusted: all that a word is listed with is its one sense.
fn plain_list(lines: &[(usize, &str)]) -> Result<Entries, Fault> {
    let has_separators = lines.iter().any(|(_, line)| line.contains(LIST_SEPARATORS));
    let parts =
        |c: char| if has_separators { LIST_SEPARATORS.contains(&c) } else { c.is_whitespace() };
    let mut entries = Entries::default();
    for (number, line) in lines {
        let words = line.split(parts).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(lower).collect();
        if words.len() > MAX_WORDS_IN_A_LINE {
            let problem = format!("has over {MAX_WORDS_IN_A_LINE} words; write one group a line");
            return Err((*number, problem));
        }
        let group = words.join("|");
        for word in words.iter().filter(|_| words.len() > 1) {
            let senses = entries.entry(word.to_string()).or_insert_with(|| vec![String::new()]);
            senses[0].extend(["|", &group]);
        }
    }
    Ok(entries)
}
