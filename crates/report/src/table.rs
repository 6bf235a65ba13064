//! A table that is built a column at a time and written in five formats.

use polars::prelude::{AnyValue, Column, CsvWriter, DataFrame, SerWriter};

use url::Url;

use super::{Estimate, escape};

/// Longer text is cut in the formats that people read. CSV keeps it whole.
const LONGEST_CELL: usize = 120;
const MISSING: &str = "–";

/// All columns must be of one length. `None` and NaN are shown as a dash, and are empty in CSV.
#[derive(Debug, Clone, Default)]
pub struct Table {
    frame: DataFrame,
    shown: Vec<Shown>,
}

/// A column as people see it.
#[derive(Debug, Clone)]
struct Shown {
    heading: String,
    style: Style,
    /// Its first column in the frame.
    position: usize,
    /// Where each of its cells leads in HTML; none for plain text.
    links: Vec<Url>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Style {
    Text,
    Count,
    Decimals(usize),
    Percent,
    /// Three columns of the frame: the value, then the ends of its interval.
    Estimate,
}

impl Table {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn text(self, heading: &str, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
        self.show(heading, Style::Text).store(Column::new(heading.into(), cells))
    }

    /// Makes links of the last column's cells.
    pub fn linked<'a>(mut self, urls: impl IntoIterator<Item = &'a Url>) -> Self {
        self.shown.last_mut().expect("a column to link").links =
            urls.into_iter().cloned().collect();
        self
    }

    /// Leaves the last column out of all formats but CSV.
    pub fn unshown(mut self) -> Self {
        self.shown.pop();
        self
    }

    pub fn counts(
        self,
        heading: &str,
        cells: impl IntoIterator<Item = impl Into<Option<usize>>>,
    ) -> Self {
        let cells: Vec<_> = cells.into_iter().map(|cell| Some(cell.into()? as u64)).collect();
        self.show(heading, Style::Count).store(Column::new(heading.into(), cells))
    }

    pub fn numbers(
        self,
        heading: &str,
        decimals: usize,
        cells: impl IntoIterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        let column = floats(heading, cells.into_iter().map(Into::into).collect());
        self.show(heading, Style::Decimals(decimals)).store(column)
    }

    /// Shares from 0 to 1, shown as percentages.
    pub fn percents(
        self,
        heading: &str,
        cells: impl IntoIterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        let column = floats(heading, cells.into_iter().map(Into::into).collect());
        self.show(heading, Style::Percent).store(column)
    }

    /// Shown as `0.829 [0.751, 0.894]`, and as three columns in CSV.
    pub fn estimates(self, heading: &str, cells: impl IntoIterator<Item = Estimate>) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let end = |end: usize| cells.iter().map(|cell| Some(cell.interval?[end])).collect();
        self.show(heading, Style::Estimate)
            .store(floats(heading, cells.iter().map(|cell| Some(cell.value)).collect()))
            .store(floats(&format!("{heading} low"), end(0)))
            .store(floats(&format!("{heading} high"), end(1)))
    }

    fn show(mut self, heading: &str, style: Style) -> Self {
        self.shown.push(Shown {
            heading: heading.to_owned(),
            style,
            position: self.frame.width(),
            links: Vec::new(),
        });
        self
    }

    fn store(mut self, mut column: Column) -> Self {
        let mut name = escape::spreadsheet(column.name());
        // Headings can come from users, and polars refuses two alike.
        while self.frame.column(&name).is_ok() {
            name.push('_');
        }
        column.rename(name.into());
        let columns = self.frame.columns().iter().cloned().chain([column]).collect();
        self.frame = DataFrame::new_infer_height(columns).expect("columns of one length");
        self
    }

    pub fn row_count(&self) -> usize {
        self.frame.height()
    }

    /// The first `rows` rows.
    pub fn head(&self, rows: usize) -> Self {
        Self { frame: self.frame.head(Some(rows)), shown: self.shown.clone() }
    }

    fn cell(&self, row: usize, shown: &Shown) -> String {
        let value = |offset: usize| {
            self.frame.columns()[shown.position + offset].get(row).unwrap_or(AnyValue::Null)
        };
        match (shown.style, value(0)) {
            // polars lends the text of a long column, and copies that of a column of one.
            (Style::Text, text) => {
                escape::shortened(text.get_str().unwrap_or(MISSING), LONGEST_CELL)
            }
            (Style::Count, AnyValue::UInt64(count)) => count.to_string(),
            (Style::Decimals(decimals), AnyValue::Float64(x)) => format!("{x:.decimals$}"),
            (Style::Percent, AnyValue::Float64(x)) => format!("{:.1}%", 100.0 * x),
            (Style::Estimate, AnyValue::Float64(x)) => match (value(1), value(2)) {
                (AnyValue::Float64(low), AnyValue::Float64(high)) => {
                    format!("{x:.3} [{low:.3}, {high:.3}]")
                }
                _ => format!("{x:.3}"),
            },
            _ => MISSING.to_owned(),
        }
    }

    /// The headings, then the rows. Text goes through `escape`; so does the rest if `figures_too`.
    fn grid(&self, escape: fn(&str) -> String, figures_too: bool) -> Vec<Vec<String>> {
        let headings = self.shown.iter().map(|shown| escape(&shown.heading)).collect();
        let rows = (0..self.row_count()).map(|row| {
            let cells = self.shown.iter().map(|shown| match self.cell(row, shown) {
                cell if figures_too || shown.style == Style::Text => escape(&cell),
                cell => cell,
            });
            cells.collect()
        });
        std::iter::once(headings).chain(rows).collect()
    }

    /// One of two values for each column: text is set left and figures right.
    fn alignments<T: Copy>(&self, left: T, right: T) -> Vec<T> {
        let side = |shown: &Shown| if shown.style == Style::Text { left } else { right };
        self.shown.iter().map(side).collect()
    }

    pub fn terminal(&self) -> String {
        let mut grid = self.grid(escape::one_line, false);
        let widths: Vec<_> = (0..self.shown.len())
            .map(|column| grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
            .collect();
        grid.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let is_left = self.alignments(true, false);
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).zip(&is_left).map(|((cell, &width), &is_left)| {
                if is_left { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        };
        grid.iter().map(line).collect()
    }

    pub fn markdown(&self) -> String {
        let mut grid = self.grid(escape::markdown, false);
        grid.insert(1, self.alignments("---", "---:").into_iter().map(String::from).collect());
        grid.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
    }

    pub fn html(&self) -> String {
        let classes = self.alignments(" class=\"text\"", "");
        let line = |tag: &str, row: &[String]| {
            let cell = |(cell, class): (&String, &&str)| {
                // On a phone, a sentence would else be squeezed to a word for each line.
                let is_long = cell.len() > 40 && cell.contains(' ');
                let class = if is_long { " class=\"text long\"" } else { class };
                format!("<{tag}{class}>{cell}</{tag}>")
            };
            format!("<tr>{}</tr>\n", row.iter().zip(&classes).map(cell).collect::<String>())
        };
        let mut grid = self.grid(escape::html, false);
        for (column, shown) in self.shown.iter().enumerate() {
            for (row, url) in grid[1..].iter_mut().zip(&shown.links) {
                row[column] = escape::link(url, &row[column]);
            }
        }
        let body: String = grid[1..].iter().map(|row| line("td", row)).collect();
        format!(
            "<table>\n<thead>{}</thead>\n<tbody>\n{body}</tbody>\n</table>",
            line("th", &grid[0])
        )
    }

    /// A `tabular` that needs no package.
    pub fn latex(&self) -> String {
        let grid = self.grid(escape::latex, true);
        let rows: Vec<_> = grid.iter().map(|row| row.join(" & ") + " \\\\\n").collect();
        format!(
            "\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            self.alignments("l", "r").concat(),
            rows[0],
            rows[1..].concat()
        )
    }

    /// Text for a CSV file that is written a row at a time: on one line, and never a formula.
    pub fn spreadsheet_cell(text: &str) -> String {
        escape::spreadsheet(&escape::one_line(text))
    }

    /// Safe to open in a spreadsheet: no text cell starts like a formula.
    pub fn csv(&self) -> String {
        self.csv_to(Some(6))
    }

    /// As [`Self::csv`], with every digit of each number.
    pub fn exact_csv(&self) -> String {
        self.csv_to(None)
    }

    fn csv_to(&self, decimals: Option<usize>) -> String {
        let defuse = |column: &Column| match column.str() {
            Ok(cells) => {
                let cells: Vec<_> =
                    cells.iter().map(|cell| cell.map(escape::spreadsheet)).collect();
                Column::new(column.name().clone(), cells)
            }
            Err(_) => column.clone(),
        };
        let mut bytes = Vec::new();
        DataFrame::new_infer_height(self.frame.columns().iter().map(defuse).collect())
            .and_then(|mut frame| {
                CsvWriter::new(&mut bytes).with_float_precision(decimals).finish(&mut frame)
            })
            .expect("text and numbers can be written to memory");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn floats(name: &str, mut cells: Vec<Option<f64>>) -> Column {
    cells.iter_mut().for_each(|cell| *cell = cell.filter(|x| x.is_finite()));
    Column::new(name.into(), cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Table {
        let f1 = Estimate { value: 0.8294, interval: Some([0.75, 0.9]) };
        Table::new()
            .text("site", ["=1+1", "<b>|a_b\n"])
            .counts("pages", [Some(12), None])
            .percents("share", [0.256, f64::NAN])
            .estimates("F1", [f1, (-0.5).into()])
    }

    #[test]
    fn the_terminal_gets_aligned_columns() {
        let expected = "\
site      pages  share                    F1
--------  -----  -----  --------------------
=1+1         12  25.6%  0.829 [0.750, 0.900]
<b>|a_b       –      –                -0.500
";
        assert_eq!(sample().terminal(), expected);
    }

    #[test]
    fn csv_defuses_formulas_and_keeps_numbers() {
        let expected = "site,pages,share,F1,F1 low,F1 high\n\
                        '=1+1,12,0.256000,0.829400,0.750000,0.900000\n\
                        \"<b>|a_b\n\",,,-0.500000,,\n";
        assert_eq!(sample().csv(), expected);
    }

    #[test]
    fn text_stays_text_in_markup() {
        assert!(sample().html().contains("&lt;b&gt;|a_b"));
        assert!(sample().markdown().contains(r"| \<b\>\|a\_b  | – |"));
        let latex = sample().latex();
        assert!(latex.contains(r"\textless{}b\textgreater{}\textbar{}a\_b"), "{latex}");
        assert!(latex.contains(r"25.6\%") && latex.starts_with(r"\begin{tabular}{lrrr}"));
    }

    #[test]
    fn a_single_row_is_shown_as_in_a_longer_table() {
        let table = Table::new().text("a", ["=x"]).counts("b", [2]).numbers("c", 1, [0.5]);
        assert_eq!(table.markdown().lines().last(), Some("| =x | 2 | 0.5 |"));
        assert_eq!(table.csv(), "a,b,c\n'=x,2,0.500000\n");
    }

    #[test]
    fn repeated_headings_and_no_rows_are_fine() {
        let table = Table::new().counts("n", [0; 0]).counts("n", [0; 0]);
        assert_eq!(table.csv(), "n,n_\n");
        assert_eq!(table.terminal(), "n  n\n-  -\n");
    }
}
