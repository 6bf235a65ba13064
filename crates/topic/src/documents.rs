//! The title and text of a document: plain text, Markdown, HTML or PDF.

mod pdf;

pub use pdf::is_reading_pdf;

use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result};
use garimpo_learn::corpus::saved;
use garimpo_page::{Layout, Page, text};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;

const MAX_BYTES: usize = 64 << 20;
const MAX_TITLE_BYTES: usize = 160;
const FORMATS: &str = "text, Markdown, HTML or PDF";
/// Text that is not prose, as a folder of documents often has beside them.
const NOT_PROSE: [&str; 10] =
    ["css", "js", "json", "jsonl", "svg", "csv", "tsv", "ini", "rtf", "ps"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    /// Its own title, or else its first line.
    pub title: String,
    pub text: String,
}

/// The documents in a file or under a folder, in order of name.
#[derive(Debug, Default)]
pub struct Found {
    pub documents: Vec<(PathBuf, Document)>,
    /// The files of a folder that gave no document, each with the reason.
    pub skipped: Vec<(PathBuf, String)>,
}

impl Document {
    /// A page's main text.
    pub fn of(page: &Page, layout: &Layout) -> Self {
        Self::titled(&page.title, main_text(page, layout))
    }

    /// `kind` is a file's extension or a media type, and may be empty. The error completes a
    /// sentence that starts with the document's name.
    pub fn parse(bytes: &[u8], kind: &str) -> Result<Self, String> {
        let kind = kind.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let kind = kind.rsplit('/').next().unwrap_or_default();
        if bytes.len() > MAX_BYTES {
            return Err(format!("is over the limit of {} MB; split it", MAX_BYTES >> 20));
        }
        let start = text::decode(&bytes[..bytes.len().min(1024)]).to_lowercase();
        let start = start.trim_start();
        let document = if start.is_empty() && bytes.trim_ascii().len() < 1024 {
            return Err("is empty; give a document with some text".into());
        } else if start.starts_with("%pdf-") || kind == "pdf" && start.contains("%pdf-") {
            Self::titled("", pdf::text(bytes)?)
        } else if matches!(kind, "md" | "markdown") && !text::is_binary(start) {
            markdown(&text::decode(bytes))
        } else if kind.contains("htm") || start.starts_with('<') && kind != "svg" {
            let page = Page::parse(bytes, None).map_err(|why| format!("{why}; give another"))?;
            Self::of(&page, &Layout::of(&page))
        } else if kind == "pdf" {
            return Err("is not a PDF inside; fetch or export it again".into());
        } else if text::is_binary(start) || NOT_PROSE.contains(&kind) {
            return Err(format!("is not {FORMATS}; save it as one of those"));
        } else {
            Self::titled("", text::decode(bytes).into_owned())
        };
        if !document.text.contains(char::is_alphabetic) {
            return Err("has no words; give a document with some text".into());
        }
        Ok(document)
    }

    fn titled(title: &str, text: String) -> Self {
        let lines = std::iter::once(title).chain(text.split(['\n', '\r']));
        let line = lines.map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
        let mut title = line[..line.floor_char_boundary(MAX_TITLE_BYTES)].to_owned();
        if title.len() < line.len() {
            title.truncate(title.rfind(' ').unwrap_or(title.len()));
            title.push('…');
        }
        Self { title, text }
    }
}

/// Reads a file, which must be a document, or a folder, which must hold one.
pub fn read(path: &Path) -> Result<Found> {
    if !path.is_dir() {
        let document = read_file(path).map_err(|why| Error::in_file(path, why))?;
        return Ok(Found { documents: vec![(path.to_owned(), document)], skipped: Vec::new() });
    }
    let files = saved::files_under(path)?;
    let read: Vec<_> = files.par_iter().map(|file| read_file(file)).collect();
    let mut found = Found::default();
    for (file, document) in files.into_iter().zip(read) {
        match document {
            Ok(document) => found.documents.push((file, document)),
            Err(why) => found.skipped.push((file, why)),
        }
    }
    if found.documents.is_empty() {
        let first = found.skipped.first().map(|(file, why)| format!("{} {why}", file.display()));
        let why = first.unwrap_or_else(|| format!("put {FORMATS} files in it"));
        return Err(Error::in_file(path, format!("holds no readable document: {why}")));
    }
    Ok(found)
}

fn read_file(path: &Path) -> Result<Document, String> {
    let bytes = saved::start_of(path, MAX_BYTES + 1)
        .map_err(|error| format!("cannot be read ({error}); check the path"))?;
    Document::parse(&bytes, &saved::extension(path))
}

/// A page's text without menus, footers and previews of other pages, unless that is all it has.
pub fn main_text(page: &Page, layout: &Layout) -> String {
    let main = page.runs.iter().filter(|(_, element)| layout[*element].region.is_content());
    let runs: Vec<_> = main.map(|(run, _)| page.text[run.clone()].trim()).collect();
    let text = runs.join(" ");
    if text.contains(char::is_alphabetic) { text } else { page.text.clone() }
}

/// The prose, without link targets, markup, code blocks and front matter.
fn markdown(source: &str) -> Document {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut text, mut html, mut is_prose) = (String::new(), String::new(), true);
    for event in Parser::new_ext(source, options) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_prose = false,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_prose = true,
            Event::Text(words) | Event::Code(words) if is_prose => text.push_str(&words),
            Event::Html(markup) => html.push_str(&markup),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            Event::SoftBreak | Event::InlineHtml(_) => text.push(' '),
            Event::End(_) | Event::HardBreak | Event::Start(Tag::List(_)) => text.push('\n'),
            _ => {}
        }
    }
    text.extend(Page::parse(html.as_bytes(), None).map(|page| page.text));
    Document::titled("", text)
}
