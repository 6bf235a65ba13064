//! Which of the sums on a page is the entity's price.

use super::content::{Cell, Content};
use super::price_words::{
    ASKED, OLD_NAMES, ON_REQUEST, OTHER_AFTER, PERIOD, PRICE, PRICE_NAMES, REGULAR,
    is_instalment_or_extra, last_clause, names_other_sum, unit_after,
};
use super::status::transaction_in;
use super::title::own_part;
use crate::Transaction;
use garimpo_page::text::Quantity;
use garimpo_page::text::{bare, share_in, tail, word_count};

/// A sum needs this much evidence, after its distance from the heading is taken off.
const LEAST_MERIT: f64 = 0.3;

#[derive(Debug, Clone)]
pub struct Price {
    pub value: f64,
    /// As [`Quantity::sign`]; a labelled number may have none.
    pub sign: Option<&'static str>,
    /// What its label or its period says.
    pub transaction: Option<Transaction>,
    pub cell: usize,
    /// With at most a few words on either side.
    is_alone: bool,
    /// With at most one word, which no slogan is.
    is_bare: bool,
    merit: f64,
}

pub fn read(content: &Content, is_property: bool) -> Option<Price> {
    let mut prices = Vec::new();
    for (at, cell) in content.cells.iter().enumerate() {
        if cell.is_struck || cell.is_link || !cell.text.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let sums = crate::text::sums(&cell.text);
        prices.extend((0..sums.len()).filter_map(|nth| weigh(content, at, &sums, nth)));
        if sums.is_empty() {
            prices.extend(unsigned(content, at));
        }
    }
    // A property at 1 is a placeholder.
    prices.retain(|price| price.value > if is_property { 9.0 } else { 0.0 });
    // `R`, `RS` and `Kc` are initials more often than they are rand, rupees and crowns.
    prices.retain(|price| match price.sign {
        Some("ZAR") => price.is_alone && price.value >= 1e3,
        Some("CZK") => {
            ["Kč", "KČ", "CZK"].iter().any(|sign| content.cells[price.cell].written.contains(sign))
        }
        Some("rs") => content.cells[price.cell].written.contains("Rs"),
        _ => true,
    });
    drop_old_prices(content, &mut prices, is_property);

    let in_title = crate::text::sums(&content.title);
    let merit = |price: &Price| {
        let is_echo = |other: &Price| other.value == price.value && other.cell != price.cell;
        let is_in_title = in_title.iter().any(|sum| sum.value == price.value);
        let is_only = price.is_bare
            && prices.iter().all(|other| !other.is_alone || other.value == price.value);
        price.merit
            + weight(is_only, 1.6)
            + weight(prices.iter().any(is_echo), 0.7)
            + weight(is_in_title, 2.0)
    };
    let merits = prices.iter().take(500).map(|price| (merit(price), price));
    match merits.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((merit, best)) if merit >= LEAST_MERIT => {
            (!is_on_request(content, best.cell)).then(|| best.clone())
        }
        _ => from_title(content, &in_title),
    }
}

/// The one sum in a `<title>`, where a page that draws its price with a script often has it.
fn from_title(content: &Content, sums: &[Quantity]) -> Option<Price> {
    let [sum] = sums else { return None };
    let label = tail(last_clause(&content.title[..sum.whole.start]), 5);
    let is_price = !names_other_sum(label, sum.value, true)
        && !label.ends_with(" de")
        && !label.ends_with("from")
        && OTHER_AFTER.leading(unit_after(&content.title[sum.whole.end..])).is_none()
        && share_in(&content.heading_text(), &content.title) >= 0.3
        && !matches!(sum.sign(), Some("ZAR" | "rs"));
    let (value, sign) = (sum.value, sum.sign());
    is_price.then_some(Price {
        value,
        sign,
        transaction: None,
        cell: 0,
        is_alone: true,
        is_bare: false,
        merit: 0.0,
    })
}

/// Whether the page shows this sum struck out, or marked as an old price.
pub fn is_former(content: &Content, value: f64) -> bool {
    content.near(40).into_iter().map(|at| &content.cells[at]).any(|cell| {
        crate::text::sums(&cell.text).iter().any(|sum| sum.value == value)
            && !cell.is_hidden
            && (cell.is_struck || content.is_named(cell.element, &OLD_NAMES))
    })
}

fn weight(holds: bool, weight: f64) -> f64 {
    if holds { weight } else { 0.0 }
}

/// The `nth` sum of a cell with its evidence, unless the words around it name something else.
fn weigh(content: &Content, at: usize, sums: &[Quantity], nth: usize) -> Option<Price> {
    let (cell, sum) = (&content.cells[at], &sums[nth]);
    let before =
        &cell.text[nth.checked_sub(1).map_or(0, |last| sums[last].whole.end)..sum.whole.start];
    let after =
        &cell.text[sum.whole.end..sums.get(nth + 1).map_or(cell.text.len(), |s| s.whole.start)];
    let is_range_end = nth > 0 && matches!(before.trim(), "-" | "–" | "a" | "to" | "~");
    let in_heading = content.heading_cells.contains(&at);

    // Prose goes on around a sum that is only set in bold.
    let flows = |other: usize| {
        let other = content.cells.get(other)?;
        let is_inline = matches!(
            content.page.elements[cell.element].tag.name(),
            "b" | "strong" | "span" | "em"
        );
        (is_inline && content.page.holds(other.element, cell.element)).then_some(&*other.text)
    };
    let lead = if word_count(before) == 0 && nth == 0 { flows(at.wrapping_sub(1)) } else { None };
    let before = lead.unwrap_or(before);
    let after = if after.is_empty() { flows(at + 1).unwrap_or(after) } else { after };
    let label = match content.label(at) {
        Some(label) if word_count(before) == 0 && nth == 0 => &label.text,
        _ => tail(last_clause(before), 5),
    };
    let unit = unit_after(after);
    let leads_on =
        nth + 1 < sums.len() && word_count(after) <= 2 || after.trim_end().ends_with(':');
    // In `R$ 900 Condomínio R$ 80` the word is the next sum's label.
    let is_its_own = !leads_on || after.contains('/');
    let is_other = names_other_sum(label, sum.value, in_heading)
        || OTHER_AFTER.leading(unit).is_some() && is_its_own
        || is_instalment_or_extra(before)
        || bare(tail(label, 1)) == "de" && has_later_price(content, at, sums.len() > nth + 1)
        || content.is_named(cell.element, &OLD_NAMES) && !ASKED.are_in(label);
    if is_other || is_range_end {
        return None;
    }
    let is_periodic = PERIOD.leading(unit).is_some();
    let is_alone = word_count(before) <= 3 && word_count(after) <= 3;
    let is_bare = word_count(before) + word_count(after) <= 1;
    let is_reduced = bare(label) == "por"
        && content.cells[at.saturating_sub(3)..=at]
            .iter()
            .any(|cell| cell.text.starts_with("de:") || cell.is_struck);
    let merit = weight(is_alone, 2.5)
        + weight(is_reduced, 1.5)
        + weight(PRICE.are_in(label) || ASKED.are_in(tail(label, 3)), 2.0)
        + weight(is_alone && content.is_named(cell.element, &PRICE_NAMES), 2.0)
        + weight(is_periodic && !is_alone, 1.0)
        + weight(in_heading, 2.0)
        - weight(REGULAR.are_in(label), 2.0)
        - remoteness(content, at);
    // A sum by the month under "for sale" is an instalment or a fee.
    if is_periodic
        && transaction_in(label).is_none()
        && transaction_in(&content.heading_text()).or_else(|| transaction_in(own_part(content)))
            == Some(Transaction::Sale)
    {
        return None;
    }
    let transaction = transaction_in(label).or(is_periodic.then_some(Transaction::Rent));
    Some(Price {
        value: sum.value,
        sign: sum.sign(),
        transaction,
        cell: at,
        is_alone,
        is_bare,
        merit,
    })
}

/// A number with no currency is a price only when it is labelled as one, as in `Price: 450,000`.
fn unsigned(content: &Content, at: usize) -> Option<Price> {
    let text = &content.cells[at].text;
    let (value, digits) = garimpo_page::text::numbers(text).next()?;
    let label = match &text[..digits.start] {
        "" => &content.label(at)?.text,
        before => before,
    };
    let is_price = digits.end == text.len()
        && text[digits].contains(['.', ',', ' '])
        && word_count(label) <= 3
        && PRICE.leading(label).is_some()
        && !names_other_sum(label, value, false);
    is_price.then(|| Price {
        value,
        sign: garimpo_page::text::trailing_sign(label.trim_end_matches([' ', ':', ')']))
            .map(|sign| sign.0),
        transaction: transaction_in(label),
        cell: at,
        is_alone: true,
        is_bare: false,
        merit: 3.5 - remoteness(content, at),
    })
}

fn remoteness(content: &Content, at: usize) -> f64 {
    let Cell { is_hidden, is_control, .. } = content.cells[at];
    let distance = content.distance(at) as f64;
    let is_above = at < content.heading_cells.start;
    (1.0 + distance / 2.0).ln() * if is_above { 1.2 } else { 0.9 }
        + weight(is_hidden, 1.5)
        + weight(is_control, 1.5)
}

/// Whether `de R$ 800` is followed by `por R$ 500`.
fn has_later_price(content: &Content, at: usize, is_in_cell: bool) -> bool {
    let mut later = content.cells[at + 1..].iter().take(2);
    is_in_cell || later.any(|cell| cell.text.starts_with("por"))
}

/// Of two prices side by side, with nothing to tell them apart, the higher is the old one.
fn drop_old_prices(content: &Content, prices: &mut Vec<Price>, is_property: bool) {
    let deepest_cut = if is_property { 0.7 } else { 0.25 };
    let mut old = Vec::new();
    for (at, pair) in prices.windows(2).enumerate() {
        let [a, b] = pair else { continue };
        let (first, second) = (&content.cells[a.cell], &content.cells[b.cell]);
        let is_pair = b.cell - a.cell <= 2
            && a.is_alone
            && b.is_alone
            && a.sign == b.sign
            && first.is_hidden == second.is_hidden
            && !second.is_control
            && (b.transaction.is_none() || a.transaction == b.transaction)
            && content.page.elements[content.common(first, second)].text.len() <= 120;
        let is_reduced = |old: &Price, new: &Price| {
            new.value < old.value && new.value >= old.value * deepest_cut
        };
        let is_next = b.cell - a.cell <= 1 || b.merit >= a.merit - 0.5;
        if is_pair && is_next && is_reduced(a, b) {
            old.push(at);
        } else if is_pair && is_reduced(b, a) {
            old.push(at + 1);
        }
    }
    let mut places = 0..;
    prices.retain(|_| places.next().is_some_and(|at| old.binary_search(&at).is_err()));
}

/// Whether the page says "price on request" nearer to the heading than the best sum stands.
fn is_on_request(content: &Content, best: usize) -> bool {
    let says_so = |at: usize| {
        let cell = &content.cells[at];
        let label = content.label(at).map_or("", |label| &label.text);
        let is_of_price = PRICE.are_in(&cell.text)
            || PRICE.are_in(label)
            || content.is_named(cell.element, &PRICE_NAMES)
            || ON_REQUEST.are_all_of(&cell.text) && word_count(&cell.text) > 1;
        let is_of_fee = [label, &cell.text].iter().any(|text| names_other_sum(text, 0.0, false));
        is_of_price && !is_of_fee && !cell.is_hidden && !cell.is_control && !cell.is_link
    };
    let is_phrase = |text: &str| word_count(text) <= 5 && ON_REQUEST.are_in(text);
    let is_labelled = content.label(best).is_some_and(|label| ASKED.are_in(&label.text));
    let rivals = content.near(30).into_iter().filter(|&at| at != best);
    !is_labelled
        && rivals
            .filter(|&at| {
                at > best && best < content.heading_cells.start
                    || content.distance(at) < content.distance(best)
            })
            .any(|at| is_phrase(&content.cells[at].text) && says_so(at))
}
