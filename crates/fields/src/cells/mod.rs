//! A page's words as a row of cells: a label, a value or a piece of prose each.

mod joining;
mod labels;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::{Deref, Range};

use garimpo_page::text::{Words, class_words, plain, word_count};
use garimpo_page::{Layout, Page, Place, Region};

/// Fields stand near the heading, so the rest of a very long page is not read.
const MAX_CELLS: usize = 3_000;
const MAX_CELL_BYTES: usize = 3_000;

pub struct Cell<'a> {
    pub written: Cow<'a, str>,
    /// Folded by [`plain`].
    pub text: String,
    pub element: usize,
    /// In the page's text.
    pub start: usize,
    pub place: Place,
    pub words: usize,
    pub has_digit: bool,
    /// Cells of the main content between it and the heading. Counting letters would let a view counter move it.
    pub distance: usize,
    /// The cell that says what its value is.
    label: Option<usize>,
}

pub struct Cells<'a> {
    pub page: &'a Page,
    pub layout: &'a Layout,
    cells: Vec<Cell<'a>>,
    /// Without a heading, empty and at the start.
    pub heading: Range<usize>,
    /// These two are folded.
    pub heading_text: String,
    pub title: String,
    /// Worked out for the first `$`.
    pub is_spanish: OnceCell<bool>,
}

impl<'a> Deref for Cells<'a> {
    type Target = [Cell<'a>];

    fn deref(&self) -> &[Cell<'a>] {
        &self.cells
    }
}

impl<'a> Cell<'a> {
    fn new(written: &'a str, start: usize, element: usize, place: Place) -> Self {
        let written = written[..written.floor_char_boundary(MAX_CELL_BYTES)].trim_ascii_start();
        let (text, has_digit) = (plain(written), written.bytes().any(|byte| byte.is_ascii_digit()));
        // Past a few dozen, the count of words makes no difference.
        let words = word_count(&text[..text.floor_char_boundary(400)]);
        Self {
            written: written.into(),
            text,
            element,
            start,
            place,
            words,
            has_digit,
            distance: 0,
            label: None,
        }
    }

    pub fn is_main(&self) -> bool {
        self.place.region == Region::Main
    }
}

impl<'a> Cells<'a> {
    /// The main content and the banners. Of asides and boilerplate, only sums of money.
    pub fn of(page: &'a Page, layout: &'a Layout) -> Self {
        let is_read = |(text, element): &&(Range<usize>, usize)| match layout[*element].region {
            Region::Main | Region::Banner => true,
            Region::Card => false,
            Region::Aside | Region::Boilerplate => {
                !layout[*element].is_link && text.len() < 30 && !page.quantities_in(text).is_empty()
            }
        };
        Self::of_runs(page, layout, page.runs.iter().filter(is_read).take(MAX_CELLS))
    }

    /// All of the page, for a value that an example may show anywhere.
    pub fn everywhere(page: &'a Page, layout: &'a Layout) -> Self {
        Self::of_runs(page, layout, page.runs.iter().take(4 * MAX_CELLS))
    }

    fn of_runs(
        page: &'a Page,
        layout: &'a Layout,
        pieces: impl Iterator<Item = &'a (Range<usize>, usize)>,
    ) -> Self {
        let pieces = pieces.map(|(text, element)| {
            Cell::new(&page.text[text.clone()], text.start, *element, layout[*element])
        });
        let mut cells = joining::join(page, pieces);
        let is_in_heading =
            |cell: &Cell| layout.heading.is_some_and(|heading| page.holds(heading, cell.element));
        let start = cells.iter().position(is_in_heading).unwrap_or(0);
        let heading =
            start..start + cells[start..].iter().take_while(|cell| is_in_heading(cell)).count();
        let (above, below) = cells.split_at_mut(heading.start);
        number(above.iter_mut().rev());
        number(below.iter_mut().skip(heading.len()));
        let heading_text =
            Vec::from_iter(cells[heading.clone()].iter().map(|cell| &*cell.text)).join(" ");
        let mut all = Self {
            page,
            layout,
            cells,
            heading,
            heading_text,
            title: plain(&page.title),
            is_spanish: OnceCell::new(),
        };
        all.find_labels();
        all
    }

    /// Those of the main content within `reach` of the heading. Those above it count double.
    pub fn near(&self, reach: usize) -> impl Iterator<Item = (usize, &Cell<'a>)> + Clone {
        let is_near = move |(at, cell): &(usize, &Cell)| {
            cell.is_main() && cell.distance << usize::from(*at < self.heading.start) <= reach
        };
        self.iter().enumerate().filter(is_near)
    }

    /// An element's class and id as lower-case words.
    pub fn names(&self, at: usize) -> String {
        let id = self.page.attribute(&self.page.elements[at], "id");
        class_words(self.page.class(at)) + &class_words(id.unwrap_or(""))
    }

    /// The names of the element, and of the small ones around it.
    pub fn names_around(&self, element: usize) -> String {
        let is_small = |up: &usize| self.page.elements[*up].text.len() <= 200;
        self.page
            .lineage(element)
            .take(4)
            .take_while(is_small)
            .map(|up| self.names(up) + "| ")
            .collect()
    }

    pub fn is_named(&self, element: usize, words: &Words) -> bool {
        words.are_in(&self.names_around(element))
    }

    /// The length of the text of the innermost element that holds both cells.
    pub fn span(&self, a: usize, b: usize) -> usize {
        self.page.elements[common(self.page, &self[a], &self[b])].text.len()
    }
}

fn number<'a, 'b: 'a>(outwards: impl Iterator<Item = &'a mut Cell<'b>>) {
    let mut distance = 1;
    for cell in outwards {
        cell.distance = distance;
        distance += usize::from(cell.is_main());
    }
}

/// The innermost element that holds both. Of two such for one cell, the greater is the closer.
fn common(page: &Page, a: &Cell, b: &Cell) -> usize {
    page.lineage(a.element).find(|&up| page.holds(up, b.element)).unwrap_or(0)
}
