//! A report, written both as one self-contained HTML page and as Markdown beside its files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use garimpo_base::{Result, files};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use url::Url;

use super::{Svg, Table, escape};

/// A longer table is cut in the report, and whole in its CSV file.
const MOST_ROWS: usize = 200;
const LONGEST_ADDRESS: usize = 120;
/// Starts the last line of `report.md`, which names the files beside it for the next run to clear.
const FILE_LIST: &str = "<!-- files: ";

/// All text is escaped. In paragraphs, lists and warnings, `backticks` mark code.
pub struct Document {
    title: String,
    html: String,
    markdown: String,
    /// The list items of the table of contents.
    contents: Vec<String>,
    /// By path inside the report's folder.
    attachments: Vec<(String, String)>,
    names: HashSet<String>,
    /// The only one that may run.
    script: Option<&'static str>,
}

impl Document {
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            html: String::new(),
            markdown: format!("# {}\n", escape::markdown(title)),
            contents: Vec::new(),
            attachments: Vec::new(),
            names: HashSet::new(),
            script: None,
        }
    }

    fn add(&mut self, html: String, markdown: String) -> &mut Self {
        self.html.extend([&html, "\n"]);
        self.markdown.extend(["\n", markdown.trim_end(), "\n"]);
        self
    }

    /// `name` as a slug after `prefix`, numbered if that is taken.
    fn claim(&mut self, prefix: &str, name: &str) -> String {
        let plain = format!("{prefix}{}", escape::slug(name));
        let mut candidates =
            [plain.clone()].into_iter().chain((2..).map(|n| format!("{plain}-{n}")));
        candidates.find(|name| self.names.insert(name.clone())).expect("endless candidates")
    }

    pub fn heading(&mut self, text: &str) -> &mut Self {
        let (id, html) = (self.claim("", text), escape::html(text));
        self.contents.push(format!("<li><a href=\"#{id}\">{html}</a></li>"));
        self.add(format!("<h2 id=\"{id}\">{html}</h2>"), format!("## {}", escape::markdown(text)))
    }

    pub fn subheading(&mut self, text: &str) -> &mut Self {
        self.add(
            format!("<h3>{}</h3>", escape::html(text)),
            format!("### {}", escape::markdown(text)),
        )
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        let (html, markdown) = inline(text.as_ref());
        self.add(format!("<p>{html}</p>"), markdown)
    }

    pub fn warning(&mut self, text: impl AsRef<str>) -> &mut Self {
        let (html, markdown) = inline(text.as_ref());
        self.add(
            format!("<p class=\"warning\"><strong>Warning:</strong> {html}</p>"),
            format!("> **Warning:** {markdown}"),
        )
    }

    /// A warning with a link to the page that shows its cause.
    pub fn warning_at(&mut self, text: &str, address: &str) -> &mut Self {
        let ((html, markdown), (link, markdown_link)) = (inline(text), link(address));
        self.add(
            format!("<p class=\"warning\">{html}<br><small>See {link}</small></p>"),
            format!("> {markdown}. See {markdown_link}"),
        )
    }

    /// HTML that `script` brings to life, and what Markdown has in its place.
    pub(crate) fn scripted(
        &mut self,
        html: String,
        script: &'static str,
        markdown: String,
    ) -> &mut Self {
        self.script = Some(script);
        self.add(html + "<script>" + script + "</script>", markdown)
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        let (html, markdown): (String, String) = items
            .into_iter()
            .map(|item| inline(item.as_ref()))
            .map(|(html, markdown)| (format!("<li>{html}</li>\n"), format!("- {markdown}\n")))
            .collect();
        self.add(format!("<ul>\n{html}</ul>"), markdown)
    }

    /// A list of (title, address). An HTTP(S) address becomes a link; any other stays text.
    pub fn links<'a>(&mut self, items: impl IntoIterator<Item = (&'a str, &'a str)>) -> &mut Self {
        let item = |(title, address): (&str, &str)| {
            let (title, (html, markdown)) = (escape::one_line(title), link(address));
            (
                format!("<li>{}<br><small>{html}</small></li>\n", escape::html(&title)),
                format!("- {}: {markdown}\n", escape::markdown(&title)),
            )
        };
        let (html, markdown): (String, String) = items.into_iter().map(item).collect();
        self.add(format!("<ul>\n{html}</ul>"), markdown)
    }

    /// Lines shown as they are, such as a command or settings.
    pub fn code(&mut self, text: &str) -> &mut Self {
        let indented = text.lines().map(|line| format!("    {}\n", escape::one_line(line)));
        self.add(format!("<pre>{}</pre>", escape::html(text.trim_end())), indented.collect())
    }

    /// The few figures to read first, each as (figure, what it is).
    pub fn highlights(&mut self, figures: &[(String, String)]) -> &mut Self {
        let card = |(figure, meaning): &(String, String)| {
            let [html_figure, html_meaning] = [figure, meaning].map(|text| escape::html(text));
            let [figure, meaning] = [figure, meaning].map(|text| escape::markdown(text));
            (
                format!("<li><strong>{html_figure}</strong> {html_meaning}</li>\n"),
                format!("- **{figure}** {meaning}\n"),
            )
        };
        let (html, markdown): (String, String) = figures.iter().map(card).collect();
        self.add(format!("<ul class=\"highlights\">\n{html}</ul>"), markdown)
    }

    /// Also written as `tables/NAME.csv` and `tables/NAME.tex`.
    pub fn table(&mut self, name: &str, table: &Table) -> &mut Self {
        let path = self.claim("tables/", name);
        let shown = table.head(MOST_ROWS);
        self.attachments.push((format!("{path}.csv"), table.csv()));
        self.attachments.push((format!("{path}.tex"), shown.latex()));
        self.add(format!("<div class=\"table\">{}</div>", shown.html()), shown.markdown());
        if table.row_count() > MOST_ROWS {
            let rows = table.row_count();
            self.paragraph(format!("These are {MOST_ROWS} of the {rows} rows of `{path}.csv`."));
        }
        self
    }

    /// Also written as `plots/NAME.svg`.
    pub fn plot(&mut self, name: &str, plot: Svg) -> &mut Self {
        let path = self.claim("plots/", name) + ".svg";
        let label = escape::html(&plot.title);
        self.add(
            format!(
                "<figure role=\"img\" aria-label=\"{label}\">{}{}</figure>",
                plot.markup, plot.narrow
            ),
            format!("![{}]({path})", escape::markdown(&plot.title)),
        );
        self.attachments.push((path, plot.markup));
        self
    }

    fn page(&self) -> String {
        let contents = match self.contents.len() {
            0..4 => String::new(),
            _ => format!("<nav><ul>{}</ul></nav>", self.contents.concat()),
        };
        let digest = self.script.map(|script| BASE64_STANDARD.encode(Sha256::digest(script)));
        format!(
            include_str!("page.html"),
            scripts = digest.map_or("'none'".to_owned(), |digest| format!("'sha256-{digest}'")),
            title = escape::html(&self.title),
            style = include_str!("page.css"),
            contents = contents,
            body = self.html,
            version = env!("CARGO_PKG_VERSION"),
        )
    }

    /// Writes `report.html`, `report.md`, `plots/` and `tables/`, and gives the path of the first.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        files::create_folder(folder)?;
        // Side by side, because each write waits for the disk.
        let attachments = self.attachments.par_iter();
        attachments.try_for_each(|(path, text)| files::write(&folder.join(path), text))?;
        self.remove_stale_files(folder);
        let paths = Vec::from_iter(self.attachments.iter().map(|(path, _)| &**path)).join(" ");
        files::write(
            &folder.join("report.md"),
            format!("{}\n{FILE_LIST}{paths} -->\n", self.markdown),
        )?;
        let page = folder.join("report.html");
        files::write(&page, self.page())?;
        Ok(page)
    }

    /// Those that the folder's last report wrote, and this one does not. The user's own stay.
    fn remove_stale_files(&self, folder: &Path) {
        let last = std::fs::read_to_string(folder.join("report.md")).unwrap_or_default();
        let listed = last.lines().last().and_then(|line| line.strip_prefix(FILE_LIST));
        for path in listed.unwrap_or_default().split(' ') {
            let name = ["tables/", "plots/"].iter().find_map(|start| path.strip_prefix(start));
            let is_ours = name.is_some_and(|name| !name.contains(['/', '\\']));
            if is_ours && self.attachments.iter().all(|(own, _)| own != path) {
                // The user may have removed it.
                let _ = std::fs::remove_file(folder.join(path));
            }
        }
    }
}

/// An HTTP(S) address as a link in HTML and in Markdown; any other as text.
fn link(address: &str) -> (String, String) {
    let shown = escape::shortened(address, LONGEST_ADDRESS);
    let (html, markdown) = (escape::html(&shown), escape::markdown(&shown));
    match Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme())) {
        Some(url) => (
            escape::link(&url, &html),
            format!("[{markdown}](<{}>)", url.as_str().replace('\\', "%5C")),
        ),
        None => (html, markdown),
    }
}

/// A line of text as HTML and as Markdown.
fn inline(text: &str) -> (String, String) {
    let text = escape::one_line(text);
    let parts: Vec<_> = text.split('`').collect();
    // A stray backtick came with someone's text, so none of them marks code.
    let is_paired = parts.len() % 2 == 1 && !text.contains("``") && !text.contains("\\`");
    if !is_paired {
        return (escape::html(&text), escape::markdown(&text));
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => (escape::html(part), escape::markdown(part)),
        _ => (format!("<code>{}</code>", escape::html(part)), format!("`{part}`")),
    };
    parts.into_iter().enumerate().map(part).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Lines;

    #[test]
    fn a_report_escapes_text_and_keeps_its_files_in_its_folder() {
        let hostile = "<script>alert(1)</script>";
        let mut document = Document::new(hostile);
        let table = Table::new().text(hostile, [hostile]);
        document.heading(hostile).warning(format!("see `{hostile}`")).code(hostile);
        document.links([(hostile, "javascript:alert(1)"), ("", "http://a.test/?\"><script>")]);
        document.table("../Por sítio", &table).table("../Por sítio", &table);
        document.plot("curve", Lines::new(hostile, "x", "y").series(hostile, [(0.0, 1.0)]).svg());
        let folder = tempfile::tempdir().unwrap();
        let page = fs::read_to_string(document.write(folder.path()).unwrap()).unwrap();
        assert!(!page.contains("<script") && page.contains("<code>&lt;script&gt;"));
        assert!(page.contains("<svg") && !page.contains("href=\"javascript"));
        assert!(page.contains("href=\"http://a.test/?%22%3E%3Cscript%3E\""));
        for name in ["tables/por-s-tio.csv", "tables/por-s-tio-2.tex", "plots/curve.svg"] {
            assert!(folder.path().join(name).is_file(), "{name}");
        }
        let markdown = fs::read_to_string(folder.path().join("report.md")).unwrap();
        assert!(markdown.starts_with(r"# \<script\>") && markdown.contains("](plots/curve.svg)"));
    }
}
