//! A page's own words as a row of cells: a label, a value or a piece of prose each.

use std::ops::Range;

use garimpo_page::{Layout, Page, Region, Tag};

use garimpo_page::text::class_words;
use garimpo_page::text::starts_with_digit;
use garimpo_page::text::{Words, bare, plain, word_count};

/// Fields stand near the heading, so the rest of a very long page is not read.
const MAX_CELLS: usize = 3_000;
const MAX_CELL_BYTES: usize = 3_000;

static CENTS: Words = Words::new("cent*, decimal*, fraction");
static SMALL_UNITS: Words = Words::new("m, ft, м");

pub struct Cell {
    pub written: String,
    /// Folded by [`plain`].
    pub text: String,
    pub element: usize,
    pub is_link: bool,
    pub is_hidden: bool,
    /// Part of a button, or of a choice in a form.
    pub is_control: bool,
    pub is_struck: bool,
}

pub struct Content<'a> {
    pub page: &'a Page,
    pub layout: &'a Layout,
    pub cells: Vec<Cell>,
    /// The element that names the page.
    pub heading: Option<usize>,
    /// Its cells; without a heading, empty and at the start.
    pub heading_cells: Range<usize>,
    /// The folded `<title>`.
    pub title: String,
    /// The folded text of banners in view, which is trusted only to say that an advert has ended.
    pub banners: Vec<String>,
    /// The text of the site's header and footer, without links.
    pub boilerplate: Vec<&'a str>,
}

impl<'a> Content<'a> {
    pub fn of(page: &'a Page, layout: &'a Layout) -> Self {
        let (title, heading) = (plain(&page.title), layout.heading);
        let mut content = Self {
            page,
            layout,
            cells: Vec::new(),
            heading,
            heading_cells: 0..0,
            title,
            banners: Vec::new(),
            boilerplate: Vec::new(),
        };
        let mut pieces = Vec::new();
        for (range, element) in &page.runs {
            let written = page.text[range.clone()].trim();
            let written = &written[..written.floor_char_boundary(MAX_CELL_BYTES)];
            let (state, is_link) = (content.layout[*element], layout[*element].is_link);
            match state.region {
                Region::Main if pieces.len() < MAX_CELLS => pieces.push(Cell {
                    written: written.to_owned(),
                    text: plain(written),
                    element: *element,
                    is_link,
                    is_hidden: state.is_hidden,
                    is_control: state.is_control,
                    is_struck: state.is_struck,
                }),
                Region::Banner if !state.is_hidden && !is_link && !state.is_control => {
                    content.banners.push(plain(written));
                }
                Region::Boilerplate if !is_link => content.boilerplate.push(written),
                _ => {}
            }
        }
        content.join(pieces);
        if let Some(heading) = heading {
            let is_inside = |cell: &Cell| content.page.holds(heading, cell.element);
            let start = content.cells.iter().position(is_inside).unwrap_or(0);
            let count = content.cells[start..].iter().take_while(|cell| is_inside(cell)).count();
            content.heading_cells = start..start + count;
        }
        content
    }

    /// Puts together a value that markup split, as in `<i>R$</i> 549<sup>90</sup>`.
    fn join(&mut self, pieces: Vec<Cell>) {
        let mut pieces = pieces.into_iter().peekable();
        while let Some(piece) = pieces.next() {
            let glue = self.cells.last().and_then(|last| self.glue(last, &piece, pieces.peek()));
            match (glue, self.cells.last_mut()) {
                (Some(glue), Some(last)) => {
                    last.written.extend([glue, &piece.written]);
                    last.text.extend([glue, &piece.text]);
                    last.is_struck |= piece.is_struck;
                }
                _ => self.cells.push(piece),
            }
        }
    }

    fn glue(&self, last: &Cell, piece: &Cell, next: Option<&Cell>) -> Option<&'static str> {
        let (before, text) = (&*last.text, &*piece.text);
        let element = &self.page.elements[piece.element];
        if text == ":" || text == "2" && element.tag == Tag::Sup && ends_in_small_unit(before) {
            return Some("");
        }
        let shared = self.common(last, piece);
        if self.page.elements[shared].text.len() > 200 && shared != last.element {
            return None;
        }
        if text == "億"
            || before.ends_with(['億', '万']) && (starts_with_digit(text) || text == "円")
        {
            return Some("");
        }
        if !before.ends_with(|c: char| c.is_ascii_digit()) || before.ends_with("m2") {
            let is_open =
                || crate::text::sums(before).last().is_none_or(|s| s.whole.end < before.len());
            let opens =
                starts_with_digit(text) && garimpo_page::text::trailing_sign(before).is_some();
            return (opens && is_open()).then_some(" ");
        }
        let is_cents = |text: &str| text.len() == 2 && text.bytes().all(|b| b.is_ascii_digit());
        if text.strip_prefix(['.', ',']).is_some_and(is_cents) {
            return Some("");
        }
        if is_cents(text)
            && (element.tag == Tag::Sup
                || CENTS.are_in(&class_words(self.page.class(piece.element))))
        {
            return Some(if before.contains('.') { "," } else { "." });
        }
        let whole = format!("1 {text}");
        let closes = crate::text::sums(&whole).first().is_some_and(|sum| sum.whole.start == 0)
            && crate::text::sums(before).is_empty()
            && crate::text::sums(text).is_empty()
            && next.is_none_or(|next| {
                !starts_with_digit(&next.text)
                    || self.common(piece, next) < shared
                    || bare(text).len() > 3
            });
        let is_unit = garimpo_page::text::leading_area_unit(text)
            .is_some_and(|(_, end)| end + 1 >= text.len());
        (closes || is_unit || text == "m" || text.starts_with('/')).then_some(" ")
    }

    /// An element's class and id as lower-case words.
    pub fn names(&self, at: usize) -> String {
        let id = self.page.attribute(&self.page.elements[at], "id");
        class_words(self.page.class(at)) + &class_words(id.unwrap_or(""))
    }

    /// The innermost element that holds both. Of two such for one cell, the greater is the closer.
    pub fn common(&self, a: &Cell, b: &Cell) -> usize {
        self.page.lineage(a.element).find(|&up| self.page.holds(up, b.element)).unwrap_or(0)
    }

    /// Whether the element, or a small one around it, has a class or id with one of the words.
    pub fn is_named(&self, element: usize, words: &Words) -> bool {
        let is_small = |up: &usize| self.page.elements[*up].text.len() <= 200;
        let mut near = self.page.lineage(element).take(4).take_while(is_small);
        near.any(|up| words.are_in(&self.names(up)))
    }

    /// How many cells from the heading. Counting cells, not letters, ignores what a counter shows.
    pub fn distance(&self, cell: usize) -> usize {
        let Range { start, end } = self.heading_cells;
        if cell < start { start - cell } else { (cell + 1).saturating_sub(end) }
    }

    /// The cells within `reach` of the heading, nearest first. Those above it count double.
    pub fn near(&self, reach: usize) -> Vec<usize> {
        let cost = |&at: &usize| self.distance(at) << usize::from(at < self.heading_cells.start);
        let mut near: Vec<_> = (0..self.cells.len()).filter(|at| cost(at) <= reach).collect();
        near.sort_by_key(cost);
        near
    }

    pub fn heading_text(&self) -> String {
        let cells = self.cells[self.heading_cells.clone()].iter();
        cells.map(|cell| &*cell.text).collect::<Vec<_>>().join(" ")
    }

    /// The cell that says what the value in cell `at` is: the neighbour that markup binds closer.
    pub fn label(&self, at: usize) -> Option<&Cell> {
        let cell = &self.cells[at];
        let bond = |other: usize| Some(self.common(cell, self.cells.get(other)?));
        let (before, after) = (at.wrapping_sub(1), at + 1);
        let is_before = match bond(before).cmp(&bond(after)) {
            _ if self.is_label(before) && self.cells[before].text.ends_with(':') => true,
            std::cmp::Ordering::Equal => self.labels_come_first(at, bond(before)?),
            order => order.is_gt(),
        };
        let label = if is_before { before } else { after };
        let is_taken = !is_before && self.cells.get(after)?.text.ends_with(':');
        (self.is_label(label) && !is_taken).then(|| &self.cells[label])
    }

    /// The cell that holds the value for the label in cell `at`, if it comes next.
    pub fn value_after(&self, at: usize) -> Option<&Cell> {
        let label = self.cells.get(at + 1).and_then(|_| self.label(at + 1))?;
        std::ptr::eq(label, &self.cells[at]).then(|| &self.cells[at + 1])
    }

    fn is_label(&self, at: usize) -> bool {
        self.cells.get(at).is_some_and(|cell| {
            let has_number = cell.text.replace("m2", "").contains(|c: char| c.is_ascii_digit());
            (1..=5).contains(&word_count(&cell.text))
                && !has_number
                && !cell.is_control
                && !self.heading_cells.contains(&at)
        })
    }

    /// In a flat row of labels and values, whichever starts the row comes first in every pair.
    fn labels_come_first(&self, mut at: usize, row: usize) -> bool {
        let in_row =
            |at: usize| self.cells.get(at).is_some_and(|c| self.page.holds(row, c.element));
        loop {
            if at == 0 || !in_row(at - 1) || !self.is_label(at - 1) {
                return false;
            }
            let is_value = |cell: &Cell| word_count(&cell.text) <= 1;
            if at < 2 || !in_row(at - 2) || self.is_label(at - 2) || !is_value(&self.cells[at - 2])
            {
                return true;
            }
            at -= 2;
        }
    }
}

fn ends_in_small_unit(text: &str) -> bool {
    SMALL_UNITS.are_all_of(&text[text.trim_end_matches(char::is_alphabetic).len()..])
}
