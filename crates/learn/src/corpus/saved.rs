//! Saved pages on disk.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use garimpo_base::{Error, Result};
use garimpo_page::{MAX_BYTES, Refusal, text};
use unicode_normalization::UnicodeNormalization;
use walkdir::{DirEntry, WalkDir};

use super::columns::is_among;

const PAGE_EXTENSIONS: &str = "html htm xhtml shtml";
const TABLE_EXTENSIONS: &str = "csv tsv";
/// How browsers end the name of the folder of a page's images and frames, in a few languages.
const ASSET_FOLDERS: [&str; 6] =
    ["_files", "_arquivos", "_ficheiros", "_archivos", "_fichiers", "-Dateien"];

/// A page's bytes, unpacked if it is gzipped, or why there are none.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = start_of(path, MAX_BYTES + 1).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "no such file".to_owned(),
        _ => format!("cannot be read ({error})"),
    })?;
    match bytes.len() {
        0 => Err("is empty".into()),
        1..=MAX_BYTES => Ok(bytes),
        _ => Err(Refusal::TooLarge.to_string()),
    }
}

/// A file's content, unpacked if it is gzipped.
pub fn open(path: &Path) -> io::Result<Box<dyn io::BufRead>> {
    let mut file = io::BufReader::new(fs::File::open(path)?);
    if io::BufRead::fill_buf(&mut file)?.starts_with(b"\x1f\x8b") {
        return Ok(Box::new(io::BufReader::new(MultiGzDecoder::new(file))));
    }
    Ok(Box::new(file))
}

pub fn start_of(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(fs::metadata(path)?.len() as usize + 1));
    open(path)?.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// In lower case, and from before any `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').unwrap_or_default().1.to_owned()
}

/// Whether a file is HTML, by its name or else by how it starts.
pub fn is_page(path: &Path) -> bool {
    let extension = extension(path);
    if is_among(&extension, PAGE_EXTENSIONS) {
        return true;
    }
    // Looking into a pipe would use it up.
    if is_among(&extension, TABLE_EXTENSIONS) || !path.is_file() {
        return false;
    }
    let start = text::decode(&start_of(path, 4096).unwrap_or_default()).to_lowercase();
    let tags = ["<!doctype html", "<html", "<head", "<body", "<div", "<p>", "<h1", "<meta"];
    start.trim_start().starts_with('<') && tags.iter().any(|tag| start.contains(tag))
}

/// The files in and below a folder, in order of name, without hidden files and browsers' assets.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_clutter = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let has_page = |stem: &str| {
            let page = |extension| entry.path().with_file_name(format!("{stem}.{extension}"));
            PAGE_EXTENSIONS.split(' ').any(|extension| page(extension).exists())
        };
        let holds_assets =
            ASSET_FOLDERS.iter().filter_map(|end| name.strip_suffix(end)).any(has_page);
        // `review` keeps copies of the pages that it labels.
        let is_review =
            || entry.file_type().is_dir() && entry.path().join("journal.jsonl").exists();
        name.starts_with('.') || name == "__MACOSX" || holds_assets || is_review()
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry)) {
        let entry = entry.map_err(|error| {
            let cause =
                error.io_error().map_or("its links form a loop".into(), ToString::to_string);
            Error::in_file(
                error.path().unwrap_or(folder),
                format!("cannot be read ({cause}); check the path"),
            )
        })?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub fn pages_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut pages = files_under(folder)?;
    pages.retain(|path| is_page(path));
    if pages.is_empty() {
        return Err(Error::in_file(
            folder,
            "holds no manifest.csv and no HTML page; check the path",
        ));
    }
    Ok(pages)
}

/// Finds files whose paths were written on Windows or macOS, which ignore letter case and how an
/// accent is composed.
#[derive(Default)]
pub struct Finder {
    /// For each folder, its files by their loose names.
    listings: HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>,
}

impl Finder {
    pub fn find(&mut self, folder: &Path, given: &str) -> PathBuf {
        let exact = folder.join(given);
        if exact.exists() {
            return exact;
        }
        let start = Path::new(".").join(folder);
        let mut steps = given.split(['/', '\\']);
        let start = if given.starts_with('/') { PathBuf::from("/") } else { start };
        steps.try_fold(start, |folder, name| self.step(folder, name)).unwrap_or(exact)
    }

    fn step(&mut self, folder: PathBuf, name: &str) -> Option<PathBuf> {
        let loose = |name: &str| name.nfc().collect::<String>().to_lowercase();
        if folder.join(name).exists() {
            return Some(folder.join(name));
        }
        let listing = self.listings.entry(folder).or_insert_with_key(|folder| {
            let mut listing = HashMap::<_, Vec<_>>::new();
            for file in fs::read_dir(folder).into_iter().flatten().flatten() {
                listing
                    .entry(loose(&file.file_name().to_string_lossy()))
                    .or_default()
                    .push(file.path());
            }
            listing
        });
        match &listing.get(&loose(name))?[..] {
            [only] => Some(only.clone()),
            _ => None,
        }
    }
}

/// Without links and `..`, if the file is there.
pub fn absolute(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.to_owned())
}
