//! A site saved as files, answered as a static web server would.

use std::fs;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::response::Response;

/// No charset: a saved page's own declaration and bytes must decide.
const HTML: &str = "text/html";

#[derive(Debug, Clone)]
pub struct SavedSite {
    pub name: String,
    pub start_path: String,
    /// Canonical, so that a file's canonical path shows whether it is inside.
    root: PathBuf,
}

impl SavedSite {
    /// A folder whose files are under `root/`.
    pub fn described(folder: &Path, start_path: &str) -> Result<Self> {
        let start_path = format!("/{}", start_path.trim().trim_start_matches('/'));
        let site = Self::new(folder, &folder.join("root"), start_path)?;
        if site.resolve(&site.start_path).is_none() {
            let problem = format!(
                "`start_path` is {:?}, which is no file under root/; name the first page",
                site.start_path
            );
            return Err(Error::in_file(&folder.join("site.json"), problem));
        }
        Ok(site)
    }

    /// A folder of pages. It starts at `index.html`, or else at the first page by name.
    pub fn bare(folder: &Path) -> Result<Self> {
        let mut site = Self::new(folder, folder, "/".to_owned())?;
        if site.resolve("/").is_none() {
            site.start_path = site.first_page().ok_or_else(|| {
                let problem = "has neither site.json nor an HTML file; give the folder of one site";
                Error::in_file(folder, problem)
            })?;
        }
        Ok(site)
    }

    fn new(folder: &Path, root: &Path, start_path: String) -> Result<Self> {
        let canonical = |path: &Path| {
            path.canonicalize().map_err(|error| {
                Error::in_file(path, format!("cannot be read ({error}); the pages belong there"))
            })
        };
        // A path such as `.` has no name of its own.
        let named = if folder.file_name().is_some() { folder.into() } else { canonical(folder)? };
        let name = named.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, start_path, root: canonical(root)? })
    }

    fn first_page(&self) -> Option<String> {
        fs::read_dir(&self.root)
            .ok()?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.') && content_type(name) == HTML)
            .filter(|name| self.file(&format!("/{name}")).is_some())
            .min_by_key(|name| (!name.to_ascii_lowercase().starts_with("index."), name.clone()))
            .map(|name| format!("/{}", utf8_percent_encode(&name, FILE_NAME)))
    }

    /// The file for a URL's path, as `/folder/index.html`. The query is ignored.
    pub fn resolve(&self, target: &str) -> Option<String> {
        let mut path = decoded(split_query(target).0);
        while path.contains("//") {
            path = path.replace("//", "/");
        }
        let index = format!("{}/index.html", path.trim_end_matches('/'));
        let with_extension = format!("{path}.html");
        [path, index, with_extension].into_iter().find(|page| self.file(page).is_some())
    }

    fn file(&self, page: &str) -> Option<PathBuf> {
        let relative = page.strip_prefix('/')?;
        if relative.split('/').any(|segment| matches!(segment, "" | "." | "..")) {
            return None;
        }
        let file = self.root.join(relative).canonicalize().ok()?;
        (file.starts_with(&self.root) && file.is_file()).then_some(file)
    }

    pub fn respond(&self, target: &str) -> Response {
        let Some(page) = self.resolve(target) else { return Response::NotFound };
        let (path, query) = split_query(target);
        if page.strip_suffix("/index.html") == Some(&decoded(path)) {
            let mark = if query.is_empty() { "" } else { "?" };
            return Response::Moved { location: format!("{path}/{mark}{query}") };
        }
        match self.file(&page).map(fs::read) {
            Some(Ok(body)) => Response::Found { content_type: content_type(&page), body },
            _ => Response::Unreadable,
        }
    }
}

const FILE_NAME: &percent_encoding::AsciiSet =
    &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

fn split_query(target: &str) -> (&str, &str) {
    target.split_once('?').unwrap_or((target, ""))
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn content_type(page: &str) -> &'static str {
    let extension = Path::new(page).extension().unwrap_or_default();
    match extension.to_string_lossy().to_ascii_lowercase().as_str() {
        "" | "html" | "htm" | "shtml" | "php" | "asp" | "aspx" | "jsp" | "cfm" => HTML,
        "xhtml" => "application/xhtml+xml",
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "json" => "application/json",
        "xml" | "rss" | "atom" => "application/xml",
        "txt" | "md" => "text/plain",
        "csv" => "text/csv",
        "tsv" => "text/tab-separated-values",
        "jpg" | "jpeg" => "image/jpeg",
        "png" => "image/png",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "svg" => "image/svg+xml",
        "ico" => "image/x-icon",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "ttf" => "font/ttf",
        "mp4" => "video/mp4",
        "pdf" => "application/pdf",
        "gz" => "application/gzip",
        "zip" => "application/zip",
        // The dot in `flat-1.200-m2` starts no extension.
        other if !other.bytes().all(|byte| byte.is_ascii_alphanumeric()) => HTML,
        _ => "application/octet-stream",
    }
}
