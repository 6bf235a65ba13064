//! Lists of URLs, and lists of a site's entity pages.

use std::path::Path;

use garimpo_base::{Error, Result};
use url::{Host, Url};

use super::columns::{Column, Columns, is_among};
use super::sheet::{MAX_TITLE_LINES, Row, SEPARATORS, Sheet, cells_of};

/// An HTTP(S) URL as people type it. With no scheme, a domain gets HTTPS and an address gets HTTP.
pub fn parse_url(text: &str) -> Option<Url> {
    let is_host_character = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    let parse = |text: &str| {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        url.host_str()?.chars().all(is_host_character).then_some(url)
    };
    if has_scheme(text) {
        return parse(text);
    }
    let text = text.strip_prefix("//").unwrap_or(text);
    let url = parse(&format!("http://{text}"))?;
    if text.starts_with(['/', '\\']) || !url.username().is_empty() {
        return None;
    }
    match url.host()? {
        Host::Domain(host) => {
            let host = host.trim_end_matches('.');
            let ending = host.rsplit('.').next()?;
            // A real suffix tells `example.com/a` from `pages/a` and from `a.html`.
            let is_public = garimpo_page::is_public_name(host)
                || is_among(ending, "test example invalid local internal");
            match ending == "localhost" || url.port().is_some_and(|port| port != 443) {
                true => Some(url),
                false if is_public && host.contains('.') => parse(&format!("https://{text}")),
                false => None,
            }
        }
        // The URL standard reads `12` and `1.5` as addresses too.
        address => text.starts_with(&address.to_string()).then_some(url),
    }
}

pub fn has_scheme(text: &str) -> bool {
    let is_scheme = |start: &str| start.chars().all(|c| c.is_ascii_alphabetic());
    text.split_once("://").is_some_and(|(start, _)| is_scheme(start))
}

/// A URL on each line, or a table with a column of them.
pub fn read_url_list(path: &Path) -> Result<Vec<Url>> {
    let sheet = Sheet::read(path)?;
    let cells = url_column(path, &sheet)?.unwrap_or_else(|| plain_list(&sheet));
    if cells.is_empty() {
        return Err(Error::in_file(path, "holds no URL; write one on each line"));
    }
    cells.iter().map(|(line, cell)| url_at(path, *line, cell)).collect()
}

pub fn url_at(path: &Path, line: usize, cell: &str) -> Result<Url> {
    let problem = || format!("{cell:?} is not an HTTP URL; mend it, or start the line with #");
    parse_url(cell).ok_or_else(|| Error::at_line(path, line, problem()))
}

fn url_column(path: &Path, sheet: &Sheet) -> Result<Option<Vec<(usize, String)>>> {
    let Some(table) = table_in(path, sheet, &[])? else { return Ok(None) };
    let column = [Column::Url, Column::Page, Column::Site].into_iter().find(|c| table.has(*c));
    Ok(column.map(|column| {
        let cells = table.rows.iter().map(|row| Some((row.line, table.cell(row, column)?.into())));
        cells.flatten().collect()
    }))
}

/// The sheet's table, unless it is a plain list of URLs, where a comma parts nothing.
pub fn table_in(
    path: &Path,
    sheet: &Sheet,
    renamed: &[(Column, String)],
) -> Result<Option<Columns>> {
    let first_url = plain_list(sheet).first().map_or(usize::MAX, |(line, _)| *line);
    let table = Columns::find(path, sheet, renamed)?;
    Ok(table.filter(|table| table.header.cells.len() > 1 && table.header.line <= first_url))
}

/// The lines from the first that is meant as a URL, without comments.
pub fn plain_list(sheet: &Sheet) -> Vec<(usize, String)> {
    let item = |line: &str| {
        let line = line.split(" #").next().unwrap_or(line).trim_matches([',', ';', '\t', ' ']);
        let cell = line.split('\t').next()?.trim().trim_matches('"');
        (!cell.is_empty() && !cell.starts_with('#')).then(|| cell.to_owned())
    };
    let items = sheet.lines().filter_map(|(number, line)| Some((number, item(line)?)));
    items.skip_while(|(_, item)| !is_location(item)).collect()
}

/// Whether a cell is meant as a URL or a path, unlike a title or the name of a column.
fn is_location(cell: &str) -> bool {
    let word = cell.split_whitespace().next().unwrap_or_default();
    let is_url = has_scheme(word) || word.contains('/') && parse_url(word).is_some();
    is_url || word.starts_with('/') || word == cell && word.contains(['.', '/'])
}

/// Pairs of an entity page's URL or path and its entity's id. With no ids, each page is an entity.
pub fn read_truth(path: &Path) -> Result<Vec<(String, String)>> {
    let sheet = Sheet::read(path)?;
    let layouts = [0, 1].into_iter().flat_map(|column| {
        SEPARATORS.into_iter().chain([b' ']).map(move |separator| (separator, column))
    });
    for (separator, column) in layouts {
        let Ok(rows) = rows_with_pages(&sheet, separator, column) else { continue };
        // No URL holds a tab. Any other separator must part most rows to be taken for one.
        let pairs = rows.iter().filter(|row| row.cells.len() > 1).count();
        if pairs * 2 <= rows.len() && (separator != b'\t' || pairs == 0) {
            continue;
        }
        let width = rows.iter().map(|row| row.cells.len()).min().unwrap_or_default().max(2);
        let pair = |row: &Row| match (row.cell(column), row.cell(1 - column)) {
            (Some(page), Some(id)) if separator == b'\t' || row.cells.len() == width => {
                Ok((page.to_owned(), id.to_owned()))
            }
            _ => Err(Error::at_line(path, row.line, "expected a URL or path, a tab and an id")),
        };
        return rows.iter().map(pair).collect();
    }
    let rows = rows_with_pages(&sheet, b'\t', 0)?;
    if rows.is_empty() {
        let problem = "lists no page; write a URL or path, a tab and an id on each line";
        return Err(Error::in_file(path, problem));
    }
    Ok(rows.iter().map(|row| (row.cells[0].clone(), row.cells[0].clone())).collect())
}

/// The rows from the first that has a page in `column`, which passes over a title and a header.
fn rows_with_pages(sheet: &Sheet, separator: u8, column: usize) -> Result<Vec<Row>> {
    let has_page = |line: &str| {
        !line.starts_with('#')
            && cells_of(line, separator).get(column).is_some_and(|c| is_location(c))
    };
    let mut lines = sheet.lines().take(MAX_TITLE_LINES);
    let Some((first, _)) = lines.find(|(_, line)| has_page(line)) else { return Ok(Vec::new()) };
    let mut rows = sheet.rows_from(first, separator)?;
    if separator == b' ' {
        rows.iter_mut().for_each(|row| row.cells.retain(|cell| !cell.is_empty()));
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_file<T>(text: &str, read: fn(&Path) -> Result<T>) -> Result<T> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path())
    }

    #[test]
    fn a_scheme_is_added_only_to_what_is_a_url() {
        for (text, url) in [
            ("www.example.com.br/a", "https://www.example.com.br/a"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
            ("localhost/a", "http://localhost/a"),
            ("a.test/?to=http://b.test", "https://a.test/?to=http://b.test"),
        ] {
            assert_eq!(parse_url(text).unwrap().as_str(), url);
        }
        for text in ["a.html", "pages/a", "/a.com", "12", "me@a.com", "ftp://a.com", "a.com,b.com"]
        {
            assert_eq!(parse_url(text), None, "{text}");
        }
    }

    #[test]
    fn every_form_of_a_list_gives_its_urls() {
        for text in [
            "https://a.test/x,y\nhttps://b.test/page",
            "\u{feff}My sites\r\n\r\n# agencies\r\n a.test/x,y # new\r\nb.test/page;;\r\n",
            "URL\n\"https://a.test/x,y\"\nb.test/page\tthe other one\n",
            "Sites\nNome;Endereço\nA;a.test/x,y\n;\nB;b.test/page\n",
        ] {
            let urls = with_file(text, read_url_list).unwrap();
            let urls: Vec<_> = urls.iter().map(Url::as_str).collect();
            assert_eq!(urls, ["https://a.test/x,y", "https://b.test/page"], "{text}");
        }
        for text in ["\nhtp://a.test\nb.test", "a.test\nand so on"] {
            assert!(with_file(text, read_url_list).unwrap_err().to_string().contains("line 2"));
        }
    }

    #[test]
    fn every_form_of_a_truth_file_gives_its_pairs() {
        let pairs = [("/a,b", "7"), ("http://c.test/", "x")].map(|(a, b)| (a.into(), b.into()));
        for text in [
            "/a,b\t7\nhttp://c.test/\tx\n",
            "\u{feff}True entities\r\nurl;id\r\n/a,b;7\r\n;\r\nhttp://c.test/;x",
            "# checked\n\"/a,b\",7\nhttp://c.test/,x\n",
            "id\turl\n7\t/a,b\nx\thttp://c.test/\n",
            "/a,b   7\nhttp://c.test/ x\n",
        ] {
            assert_eq!(with_file(text, read_truth).unwrap(), pairs, "{text}");
        }
        assert_eq!(with_file("/a,b\n/c\n", read_truth).unwrap()[0], ("/a,b".into(), "/a,b".into()));
        assert!(with_file("/a\t1\n/b\n", read_truth).unwrap_err().to_string().contains("line 2"));
    }
}
