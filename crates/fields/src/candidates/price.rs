//! The sums of money on a page, as candidates for what it asks of an ordinary buyer for the whole thing.

use garimpo_page::Tag;
use garimpo_page::text::{
    Quantity, bare, numbers, prices, share_in, tail, trailing_sign, word_count,
};

use super::availability::BUY;
use super::deal::transaction_in;
use super::offers;
use super::price_words::{
    ASKED, FORMER, FROM, NOW_NAMES, OLD_NAMES, ON_REQUEST, OTHER_AFTER, OTHER_NAMES, PRICE,
    PRICE_NAMES, RECOMMENDED, RESTRICTED, WITH_TAX, WITHOUT_TAX, currency, is_instalment_or_extra,
    last_clause, names_other_sum, period_at, period_in, unit_after,
};
use super::title::own_part;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::column::Datum;
use crate::declared::Declared;
use crate::{Source, Transaction};

const FALLOFF: f64 = -0.9;
const MAX_SUMS: usize = 120;

const ALONE: &str = "with few words around it";
const BARE: &str = "with at most one word";
pub const OTHER_SUM: &str = "labelled as a fee, a tax, a rate or a saving";
pub const NET: &str = "without tax";
pub const FOR_MEMBERS: &str = "for members, or for used goods";
const GROSS: &str = "with tax";
const FORMER_LABEL: &str = "labelled as a former price";
const RECOMMENDED_LABEL: &str = "labelled as the maker's price";
const FORMER_CLASS: &str = "its class names an old price";
const HIGHER: &str = "the higher of two side by side";
const RANGE_END: &str = "the upper end of a range";
const BESIDE_GROSS: &str = "beside the same price with tax";
/// These define the price, so they are not fitted to labels that may define it otherwise.
pub const DEFINING: [&str; 7] =
    [NET, GROSS, BESIDE_GROSS, FOR_MEMBERS, HIGHER, RANGE_END, offers::OUTDONE];
/// The signals of a price before a sale.
pub const FORMER_SIGNS: [&str; 5] =
    ["struck out", FORMER_LABEL, RECOMMENDED_LABEL, FORMER_CLASS, HIGHER];

pub fn all(cells: &Cells, declared: &Declared, is_property: bool) -> Vec<Candidate> {
    let mut all = Vec::new();
    for (at, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.has_digit) {
        if all.len() >= MAX_SUMS {
            break;
        }
        let sums = Vec::from_iter(prices(&cell.text).take(10));
        all.extend((0..sums.len()).map(|nth| weigh(cells, at, &sums, nth)));
        all.extend(sums.is_empty().then(|| unsigned(cells, at)).flatten());
    }
    compare_neighbours(cells, &mut all, is_property);
    let in_title = Vec::from_iter(prices(&cells.title));
    let is_rival = |sum: &&Candidate| {
        sum.has(ALONE)
            && !["beside the main content", "struck out", NET, OTHER_SUM, FOR_MEMBERS]
                .iter()
                .any(|sign| sum.has(sign))
    };
    let rivals = Vec::from_iter(all.iter().filter(is_rival).map(|sum| sum.choice.datum.clone()));
    let request = on_request(cells);
    for sum in &mut all {
        let (value, at) = (sum.choice.datum.number().unwrap_or(0.0), sum.cell.unwrap_or(0));
        let is_only = sum.has(BARE)
            && cells[at].is_main()
            && rivals.iter().all(|rival| rival.number() == Some(value));
        let is_beyond = |&request: &usize| {
            request > at && at < cells.heading.start || cells[request].distance < cells[at].distance
        };
        sum.add("the only one that stands alone", is_only.into(), 1.6);
        sum.add("in the title too", in_title.iter().any(|sum| sum.value == value).into(), 2.0);
        sum.add("too little for a property", (is_property && value <= 9.0).into(), -9.0);
        let is_passed = request.iter().any(is_beyond) && !ASKED.are_in(cells.label(at));
        sum.add("\"on request\" is nearer to the heading", is_passed.into(), -9.0);
    }
    all.extend(from_title(cells, &in_title));
    let offered = offers::all(cells, declared, &all, is_property);
    all.splice(..0, offered);
    all
}

/// The `nth` sum of a cell.
fn weigh(cells: &Cells, at: usize, sums: &[Quantity], nth: usize) -> Candidate {
    let (cell, sum, is_last) = (&cells[at], &sums[nth], nth + 1 == sums.len());
    let before =
        &cell.text[nth.checked_sub(1).map_or(0, |last| sums[last].whole.end)..sum.whole.start];
    let after = &cell.text
        [sum.whole.end..sums.get(nth + 1).map_or(cell.text.len(), |next| next.whole.start)];
    let is_dash =
        |text: &str| matches!(text.trim(), "-" | "–" | "—" | "a" | "to" | "~" | "bis" | "ate");
    let follows_sum = || {
        at >= 2
            && is_dash(&cells[at - 1].text)
            && cells.span(at - 2, at) <= 60
            && prices(&cells[at - 2].text).any(|low| low.value < sum.value)
    };
    let is_range_end = nth > 0 && is_dash(before) && sums[nth - 1].value < sum.value
        || before.is_empty() && follows_sum();
    let in_heading = cells.heading.contains(&at);

    // Prose goes on around a sum that is only set in bold.
    let is_inline =
        matches!(cells.page.elements[cell.element].tag, Tag::B | Tag::Strong | Tag::Span | Tag::Em)
            && !(cells.label(at).ends_with(':') && PRICE_NAMES.are_in(&cells.names(cell.element)));
    let flows = |other: usize| {
        cells
            .get(other)
            .filter(|other| is_inline && cells.page.holds(other.element, cell.element))
            .map(|other| &*other.text)
    };
    let stands_first = nth == 0 && word_count(before) == 0;
    let before = if stands_first { flows(at.wrapping_sub(1)).unwrap_or(before) } else { before };
    let after = if after.is_empty() && is_last { flows(at + 1).unwrap_or(after) } else { after };
    let (words_before, words_after) =
        (word_count(tail(before, 6)), word_count(&after[..after.floor_char_boundary(80)]));
    let label =
        if nth == 0 && words_before == 0 { cells.label(at) } else { tail(last_clause(before), 5) };
    // In `R$ 900 Condomínio R$ 80` the word is the next sum's label.
    let leads_on = !is_last && words_after <= 2 && !after.contains(['/', '('])
        || after.trim_end().ends_with(':');
    let unit = if leads_on && !WITHOUT_TAX.are_all_of(after) { "" } else { unit_after(after) };
    let period = period_at(unit).or_else(|| period_in(label));
    let names = cells.names_around(cell.element);
    let (is_alone, is_asked) =
        (words_before <= 3 && words_after <= 3, ASKED.are_in(tail(label, 3)));
    let is_net = WITHOUT_TAX.are_in(label) || WITHOUT_TAX.leading(unit).is_some();
    let is_gross = !is_net && (WITH_TAX.are_in(label) || WITH_TAX.leading(unit).is_some());
    let is_former = FORMER.are_in(label)
        || bare(tail(label, 1)) == "de"
            && (!is_last
                || cells[at + 1..].iter().take(2).any(|cell| cell.text.starts_with("por")));
    let is_recommended = RECOMMENDED.are_in(label);
    // A label under its sum may run over two lines.
    let rest_of_label = cells
        .get(at + 2)
        .filter(|rest| label == cells[at + 1].text && rest.element == cells[at + 1].element);
    let levels = levels_apart(cells, cell.element);
    let said = transaction_in(label);
    let is_for_sale = || {
        transaction_in(&cells.heading_text).or_else(|| transaction_in(own_part(cells)))
            == Some(Transaction::Sale)
    };
    let sign = sum.sign().unwrap_or_default();

    let mut candidate = Candidate::shown(cells, at, sum.value, "a sum in the text", -0.3, FALLOFF)
        .under(label)
        .in_unit(currency(cells, sign))
        .when(ALONE, is_alone, 2.5)
        .when(BARE, words_before + words_after <= 1, 0.05)
        .when(
            "labelled as the price",
            (PRICE.are_in(label) || is_asked) && !is_former && !is_recommended,
            2.0,
        )
        .when("the least of several offers", FROM.are_all_of(tail(label, 1)) && !is_asked, -1.0)
        .when(
            "in one block with the heading",
            !cell.is_main() && at >= cells.heading.end && cell.distance <= 2 && levels <= 3.0,
            5.0,
        )
        .when("its class names a price", is_alone && PRICE_NAMES.are_in(&names), 2.0)
        .when("its class names the current price", is_alone && NOW_NAMES.are_in(&names), 0.7)
        .when("a rent in a sentence", period.is_some() && !is_alone, 1.0)
        .when("in the heading", in_heading, 2.0)
        .when(
            "near a button to buy",
            is_alone
                && cells[at + 1..]
                    .iter()
                    .take(12)
                    .any(|cell| cell.words <= 5 && BUY.are_in(&cell.text)),
            0.7,
        )
        .when("in a link", cell.place.is_link, -4.0)
        .when(
            OTHER_SUM,
            names_other_sum(label, sum.value, in_heading) && !is_net && !is_gross
                || rest_of_label.is_some_and(|rest| names_other_sum(&rest.text, sum.value, false))
                || OTHER_AFTER.leading(unit).is_some()
                || is_instalment_or_extra(before) && !is_range_end && !in_heading,
            -9.0,
        )
        .when("its class names another sum", OTHER_NAMES.are_in(&names) && !is_asked, -4.0)
        .when(FORMER_LABEL, is_former, -2.0)
        .when(RECOMMENDED_LABEL, is_recommended, -0.3)
        .when(FORMER_CLASS, OLD_NAMES.are_in(&names) && !is_asked, -3.0)
        .when(RANGE_END, is_range_end, -7.0)
        .when(NET, is_net, -1.0)
        .when(GROSS, is_gross, 1.5)
        .when(
            FOR_MEMBERS,
            RESTRICTED.are_in(label) && !label.contains("non")
                || is_alone && RESTRICTED.are_in(unit),
            -5.0,
        )
        .when("in brackets", before.trim_end().ends_with('(') && words_before == 0, -1.5)
        .when(
            "paid by the month, under \"for sale\"",
            period.is_some() && said.is_none() && is_for_sale(),
            -9.0,
        )
        .when(
            "its sign is likelier to be initials",
            is_initials(sign, &cell.written) || sign == "ZAR" && !is_alone,
            -9.0,
        )
        .by("levels away from the heading", levels, -0.05);
    (candidate.choice.period, candidate.deal) =
        (period, said.or(period.map(|_| Transaction::Rent)));
    candidate
}

fn is_initials(sign: &str, written: &str) -> bool {
    let spellings: &[&str] = match sign {
        "CZK" => &["Kč", "KČ", "CZK"],
        "rs" => &["Rs"],
        _ => return false,
    };
    !spellings.iter().any(|spelling| written.contains(spelling))
}

/// How far up from the heading one must go to take in the element.
fn levels_apart(cells: &Cells, element: usize) -> f64 {
    let levels = cells.layout.heading.and_then(|heading| {
        cells.page.lineage(heading).position(|up| cells.page.holds(up, element))
    });
    levels.unwrap_or(0).min(8) as f64
}

/// A number with no currency, as in `Price: 450,000`.
fn unsigned(cells: &Cells, at: usize) -> Option<Candidate> {
    let text = &cells[at].text;
    let (value, digits) =
        numbers(text).next().filter(|(value, digits)| digits.end == text.len() && *value > 0.0)?;
    let label = if digits.start == 0 { cells.label(at) } else { &text[..digits.start] };
    let is_labelled = word_count(label) <= 3 && PRICE.leading(label).is_some();
    let is_named = || digits.start == 0 && PRICE_NAMES.are_in(&cells.names(cells[at].element));
    let is_price = text[digits.clone()].contains(['.', ',', ' ']) && (is_labelled || is_named());
    let sign = trailing_sign(label.trim_end_matches([' ', ':', ')']));
    is_price.then(|| Candidate {
        deal: transaction_in(label),
        ..Candidate::shown(cells, at, value, "a number with no currency", 1.5, FALLOFF)
            .in_unit(sign.and_then(|(sign, _)| currency(cells, sign)))
            .when("labelled as the price", is_labelled, 2.0)
            .when("in a link", cells[at].place.is_link, -4.0)
            .when(OTHER_SUM, names_other_sum(label, value, false), -9.0)
    })
}

/// The one sum in a `<title>`, where a page that draws its price with a script often has it.
fn from_title(cells: &Cells, sums: &[Quantity]) -> Option<Candidate> {
    let [sum] = sums else { return None };
    let label = tail(last_clause(&cells.title[..sum.whole.start]), 5);
    let unit = unit_after(&cells.title[sum.whole.end..]);
    let candidate = Candidate::new(sum.value, Source::Text, "the one sum in the title", 0.2)
        .in_unit(currency(cells, sum.sign()?))
        .when(
            OTHER_SUM,
            names_other_sum(label, sum.value, true) || OTHER_AFTER.leading(unit).is_some(),
            -9.0,
        )
        .when(
            "the title is not about the heading",
            share_in(&cells.heading_text, &cells.title) < 0.3
                || label.ends_with(" de")
                || label.ends_with("from"),
            -4.0,
        )
        .when(
            "its sign is likelier to be initials",
            matches!(sum.sign(), Some("ZAR" | "rs")),
            -9.0,
        );
    Some(candidate)
}

/// Of two prices side by side, the higher is the old one, unless it is the one with tax.
fn compare_neighbours(cells: &Cells, sums: &mut [Candidate], is_property: bool) {
    let deepest_cut = if is_property { 0.7 } else { 0.25 };
    for second in 1..sums.len() {
        let [.., a, b] = &mut sums[..=second] else { continue };
        let Some((first, last)) = a.cell.zip(b.cell) else { continue };
        let is_pair = last - first <= 3
            && [&a, &b].iter().all(|sum| {
                sum.has(ALONE)
                    && ![OTHER_SUM, RANGE_END, FOR_MEMBERS].iter().any(|sign| sum.has(sign))
            })
            && a.choice.unit == b.choice.unit
            && (b.deal.is_none() || a.deal == b.deal)
            && cells[first].place.is_hidden == cells[last].place.is_hidden
            && !cells[last].place.is_control;
        let is_close = cells.span(first, last) <= 120 && last - first <= 2;
        let (high, low) =
            if a.choice.datum.number() > b.choice.datum.number() { (a, b) } else { (b, a) };
        let ratio = low
            .choice
            .datum
            .number()
            .zip(high.choice.datum.number())
            .map_or(1.0, |(low, high)| low / high);
        if !is_pair || ratio >= 1.0 || low.has("struck out") {
            continue;
        } else if low.has(NET) && !high.has(NET)
            || high.has(GROSS) && !low.has(GROSS) && !high.has("struck out")
        {
            low.add(BESIDE_GROSS, 1.0, -4.0);
        } else if FORMER_SIGNS.iter().any(|sign| high.has(sign)) {
            high.add(HIGHER, 1.0, -4.0);
            low.add("beside a former price", 1.0, 1.5);
        } else if is_close
            && ratio >= deepest_cut
            && !high.has("labelled as the price") | low.has("labelled as the price")
        {
            high.add(HIGHER, 1.0, -4.0);
        }
    }
}

/// The cell nearest to the heading that says "price on request".
fn on_request(cells: &Cells) -> Option<usize> {
    let saying = cells.near(30).filter(|&(at, cell)| {
        let (place, label) = (cell.place, cells.label(at));
        let is_of_price = || {
            PRICE.are_in(&cell.text)
                || PRICE.are_in(label)
                || cells.is_named(cell.element, &PRICE_NAMES)
                || ON_REQUEST.are_all_of(&cell.text) && cell.words > 1
        };
        cell.words <= 5
            && ON_REQUEST.are_in(&cell.text)
            && !(place.is_hidden || place.is_control || place.is_link)
            && is_of_price()
            && ![label, &cell.text].iter().any(|text| names_other_sum(text, 0.0, false))
    });
    saying.min_by_key(|(_, cell)| cell.distance).map(|(at, _)| at)
}

/// The sums that the price may be set against.
pub fn list_prices(sums: &[Candidate], price: Option<&Candidate>) -> Vec<Candidate> {
    let Some((price, value)) = price.and_then(|price| Some((price, price.choice.datum.number()?)))
    else {
        return Vec::new();
    };
    let places = Vec::from_iter(
        sums.iter().filter(|sum| sum.choice.datum == price.choice.datum).filter_map(|sum| sum.cell),
    );
    let former = |sum: &Candidate| {
        let higher = sum
            .choice
            .datum
            .number()
            .filter(|higher| (value..value * 20.0).contains(higher) && *higher > value)?;
        let signs =
            FORMER_SIGNS.iter().chain([&offers::LISTED]).filter(|sign| sum.has(sign)).count();
        let is_apart = sum.cell.is_some_and(|at| places.iter().all(|place| place.abs_diff(at) > 5))
            || sum.has("beside the main content") && !price.has("beside the main content");
        let candidate =
            Candidate::new(Datum::Number(higher), sum.choice.source, "a higher sum", -1.0)
                .by("marked as a former price", signs as f64, 2.0)
                .when("not beside the price", is_apart, -6.0)
                .when("hidden", sum.has("hidden"), -1.5)
                .when(
                    "in another currency",
                    sum.choice
                        .unit
                        .as_ref()
                        .zip(price.choice.unit.as_ref())
                        .is_some_and(|(a, b)| a != b),
                    -6.0,
                );
        (signs > 0).then_some(Candidate { cell: sum.cell, ..candidate })
    };
    sums.iter().filter_map(former).collect()
}
