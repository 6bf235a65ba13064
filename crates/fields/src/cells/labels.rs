//! Which cell says what another's value is.

use std::cmp::Ordering;

use garimpo_page::text::{Words, bare};

use super::{Cells, common};

const MAX_LABEL_BYTES: usize = 60;

/// A value with its label.
pub struct Pair<'a> {
    /// Folded.
    pub label: &'a str,
    /// As written.
    pub value: &'a str,
    /// The value's cell.
    pub at: usize,
}

impl Cells<'_> {
    pub(super) fn find_labels(&mut self) {
        for at in 0..self.len() {
            self.cells[at].label = self.label_of(at);
        }
    }

    /// The folded label of cell `at`; empty if it has none.
    pub fn label(&self, at: usize) -> &str {
        self[at].label.map_or("", |label| &self[label].text)
    }

    /// The values whose whole label is one of `labels`: in the cell beside it, or after a colon.
    pub fn pairs<'a>(&'a self, labels: &'a Words) -> impl Iterator<Item = Pair<'a>> {
        self.near(usize::MAX).filter_map(|(at, cell)| {
            let start = &cell.text[..cell.text.floor_char_boundary(MAX_LABEL_BYTES)];
            let inside = labels
                .leading(start.trim_start_matches(|sign: char| !sign.is_alphanumeric()))
                .and_then(|_| {
                    let (label, (_, value)) =
                        (start.split_once(':')?.0, cell.written.split_once([':', '：'])?);
                    labels.are_all_of(label).then_some(Pair { label, value: value.trim(), at })
                });
            let beside = || {
                // What follows a label with a colon, or a value that is a word, may be taken for a label itself.
                let before = at.checked_sub(1).filter(|&before| self.leads(before, at));
                let mut named =
                    cell.label.into_iter().chain(before).map(|label| &*self[label].text);
                let label = named.find(|label| labels.are_all_of(label))?;
                Some(Pair {
                    label,
                    value: cell.written.trim_start_matches([':', ' ', '\u{200e}', '\u{200f}']),
                    at,
                })
            };
            inside
                .or_else(beside)
                .filter(|pair| !bare(pair.value).is_empty() && !pair.value.ends_with(':'))
        })
    }

    /// Whether markup binds a short cell to the next one at least as closely as to the one before.
    fn leads(&self, label: usize, value: usize) -> bool {
        self[label].words <= 5
            && self.bond(label, value) >= self.bond(label, label.wrapping_sub(1))
            && self[label].is_main()
    }

    fn bond(&self, at: usize, other: usize) -> Option<usize> {
        Some(common(self.page, &self[at], self.get(other)?))
    }

    /// The neighbour that markup binds closer.
    fn label_of(&self, at: usize) -> Option<usize> {
        let (before, after) = (at.wrapping_sub(1), at + 1);
        if self.is_label(before) && self[before].text.ends_with(':') {
            return Some(before);
        } else if !self.is_label(before) && !self.is_label(after) {
            return None;
        }
        // A link or a remark in brackets after a value does not name it.
        let is_aside = self.get(after).is_some_and(|next| {
            next.place.is_link && !self[at].place.is_link || next.text.starts_with(['(', '（'])
        });
        if is_aside && self[at].has_digit {
            let is_own = self.is_label(before)
                && self.bond(before, at) >= self.bond(before, before.wrapping_sub(1));
            return is_own.then_some(before);
        }
        let is_before = match self.bond(at, before).cmp(&self.bond(at, after)) {
            Ordering::Equal => self.labels_come_first(at, self.bond(at, before)?),
            order => order.is_gt(),
        };
        let label = if is_before { before } else { after };
        let names_the_next = || {
            self.get(after + 1).is_some_and(|next| next.element != self[after].element)
                && self.bond(after, after + 1) > self.bond(at, after)
        };
        let is_taken = !is_before && (self.get(after)?.text.ends_with(':') || names_the_next());
        (self.is_label(label) && !is_taken).then_some(label)
    }

    fn is_label(&self, at: usize) -> bool {
        self.get(at).is_some_and(|cell| {
            let has_number = || cell.text.replace("m2", "").contains(|c: char| c.is_ascii_digit());
            (1..=5).contains(&cell.words)
                && !(cell.has_digit && has_number())
                && !cell.place.is_control
                && cell.is_main()
                && !self.heading.contains(&at)
        })
    }

    /// In a flat row of labels and values, whichever starts the row comes first in every pair.
    fn labels_come_first(&self, mut at: usize, row: usize) -> bool {
        let in_row =
            |at: usize| self.get(at).is_some_and(|cell| self.page.holds(row, cell.element));
        for _ in 0..50 {
            if at == 0 || !in_row(at - 1) || !self.is_label(at - 1) {
                return false;
            }
            if at < 2 || !in_row(at - 2) || self.is_label(at - 2) || self[at - 2].words > 1 {
                break;
            }
            at -= 2;
        }
        true
    }
}
