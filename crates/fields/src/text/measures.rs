//! A property's area and bedrooms.

use std::ops::Range;

use super::content::Content;
use crate::AreaUnit;
use garimpo_page::text::starts_with_digit;
use garimpo_page::text::{Words, bare, tail, word_count};

/// How many cells from the heading a measure may stand.
const REACH: usize = 250;
const MOST_BEDROOMS: f64 = 50.0;

static LIVING: Words = Words::new(
    "util, uteis, privativ*, construid*, constr, cubiert*, living, floor area, floor size, \
     home area, interior, internal, built*, habitable, wohnflache, woonopp*, bewoonba*, uzytkowa, \
     uzitna, 専有面積, 建物面積",
);
static AREA: Words = Words::new(
    "area, size, superficie, surface, flache, grosse, große, oppervlakte, powierzchnia, plocha, \
     metragem, tamanho, площадь, площа, 面積, sqft, sq ft, square f*, m2",
);
static LAND: Words = Words::new(
    "terreno, lote, lot, land, plot, site, parcela, terrain, grundstuck*, grond*, perceel*, \
     działk*, pozem*,  участ*, 土地",
);
static PART: Words = Words::new(
    "balcon*, balkon*, terra*, varanda, sacada, garden, jardi*, garten*, tuin, garage*, keller*, \
     cellar, basement, kitchen, cozinha, cocina, keuken, sala, living room, pool, piscina, lazer, \
     comum, кухн*, バルコニー, 私道, min, max, ate, price, preco, valor, precio, preis, prijs, cena",
);
static BEDROOMS: Words = Words::new(
    "quarto, quartos, qto, qtos, qts, dormitorio*, dorm, dorms, bedroom*, bed, beds, bd, bds, \
     bdrm*, br, bhk, habitacion, habitaciones, hab, habs, recamara*, rec, alcoba*, chambre, \
     chambres, camere da letto, camere, schlafzimmer, slaapkamer*, slpk*, sypialn*, loznic*, \
     спальн*, ldk, sldk",
);
static COUNT_OF: Words = Words::new(
    "numero de, no de, n de, qtd, total, number of, no. of, aantal, anzahl, liczba, nombre de",
);

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Floor,
    Land,
    /// A balcony, a room, or the area in a rate.
    Part,
}

struct Area {
    value: f64,
    unit: AreaUnit,
    extent: Option<Extent>,
    is_span: bool,
    cell: usize,
}

/// The floor area where the page tells it from the land's; else the one nearest to the heading.
pub fn area(content: &Content, has_bedrooms: bool) -> Option<(f64, AreaUnit)> {
    let heading = content.heading_text();
    let is_plot = !has_bedrooms && LAND.are_in(&heading) && !heading.contains("m2");
    let near = content.near(REACH).into_iter().filter(|&at| !content.cells[at].is_link);
    let areas: Vec<_> = near.flat_map(|at| areas_in(content, at)).take(200).collect();
    let merit = |area: &Area| {
        // A summary's bare figure is what the details call it.
        let mut alike = areas.iter().filter(|other| other.value == area.value);
        let rank = match area.extent.or_else(|| alike.find_map(|other| other.extent)) {
            Some(Extent::Floor) => 2.5,
            Some(Extent::Land) if is_plot => 2.5,
            Some(Extent::Land) => -4.0,
            _ => 0.0,
        };
        let distance = content.distance(area.cell);
        let is_prose = distance > 0 && word_count(&content.cells[area.cell].text) > 8;
        rank - if is_prose { 3.0 } else { 0.0 } - (2.0 + distance as f64).ln() / 2.0
    };
    let whole = areas.iter().rev().filter(|area| area.extent != Some(Extent::Part));
    let (_, best) = whole.map(|area| (merit(area), area)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (!best.is_span).then_some((best.value, best.unit))
}

fn areas_in(content: &Content, at: usize) -> Vec<Area> {
    let cell = &content.cells[at];
    let (mut areas, mut claimed) = (Vec::new(), 0);
    for (value, digits) in garimpo_page::text::numbers(&cell.text) {
        let Some(before) = cell.text.get(claimed..digits.start) else { continue };
        let rest = cell.text[digits.end..].trim_start();
        let label = || match word_count(before) {
            0 => content.label(at).map_or("", |label| &label.text),
            _ => tail(before.rsplit([',', ';']).next().unwrap_or(before), 4),
        };
        let (unit, after) = match garimpo_page::text::leading_area_unit(rest) {
            // Without accents, Portuguese `há` reads as hectares.
            Some((AreaUnit::Hectares, 2)) if cell.written.contains("há") => continue,
            Some((unit, length)) => (unit, &rest[length..]),
            // As in `Area (m²): 70`.
            None if rest.is_empty() && (before.is_empty() || before.trim_end().ends_with(':')) => {
                let unit = garimpo_page::text::area_unit_in(label());
                let Some(unit) = unit.filter(|_| !label().contains(['/', '$'])) else { continue };
                (unit, rest)
            }
            None => continue,
        };
        let (by_label, by_sequel) = (extent(label()), extent(opening(after)));
        let extent = match unit {
            AreaUnit::Hectares | AreaUnit::Acres => Some(Extent::Land),
            _ if AREA.are_in(label()) || before.trim_end().ends_with(':') => by_label,
            _ => by_sequel.or(by_label),
        };
        // In English `2.123 acres` is a little over two.
        let decimal = cell.text[digits.clone()].parse().ok().filter(|_| unit == AreaUnit::Acres);
        let value = decimal.unwrap_or(value);
        claimed = cell.text.len() - after.len();
        // Forms that demand an area get a 1.
        if value > 0.0 && (value != 1.0 || extent == Some(Extent::Land)) {
            // `32 / 15 / 5 m²` lists the whole and its parts.
            let is_listed = before
                .trim_end()
                .strip_suffix('/')
                .is_some_and(|rest| rest.trim_end().ends_with(|c: char| c.is_ascii_digit()));
            let is_span = is_listed
                || is_in_range(&cell.text, &digits)
                || after.strip_prefix(" to ").is_some_and(starts_with_digit);
            areas.push(Area { value, unit, extent, is_span, cell: at });
        }
    }
    areas
}

fn extent(words: &str) -> Option<Extent> {
    if LAND.are_in(words) {
        Some(Extent::Land)
    } else if LIVING.are_in(words) && !words.contains("room") {
        Some(Extent::Floor)
    } else {
        PART.are_in(words).then_some(Extent::Part)
    }
}

/// The words that go with the measure before them, as in `70 m² de área útil, 2 vagas`.
fn opening(after: &str) -> &str {
    let clause =
        after.split(|c: char| c.is_ascii_digit() || ",;|-(".contains(c)).next().unwrap_or("");
    let clause = clause.trim_start_matches(['.', ' ']);
    let count = if clause.starts_with("de ") || clause.starts_with("of ") { 3 } else { 1 };
    let end = clause.match_indices(' ').nth(count - 1).map_or(clause.len(), |(at, _)| at);
    if word_count(clause) <= 2 && !clause.starts_with("com ") { clause } else { &clause[..end] }
}

/// Whether the number ends a span such as `2 a 4` or `246 - 391`, which is no one value.
fn is_in_range(text: &str, digits: &Range<usize>) -> bool {
    let before = text[..digits.start].trim_end();
    let marks = ["-", "–", " a", " to", " e", " ou", " or", " y", " and", " bis", "~", "〜", "&"];
    let start = marks.iter().find_map(|mark| before.strip_suffix(mark)).map(str::trim_end);
    let low = start.and_then(|start| {
        garimpo_page::text::numbers(start).last().filter(|n| n.1.end == start.len())
    });
    let high = garimpo_page::text::value_of(&text[digits.clone()]).unwrap_or(0.0);
    low.is_some_and(|(low, at)| {
        low < high && low * 5.0 > high && !text[..at.start].ends_with(char::is_alphanumeric)
    })
}

pub fn bedrooms(content: &Content) -> Option<u32> {
    let mut near = content.near(REACH);
    near.retain(|&at| !content.cells[at].is_link && !content.cells[at].is_control);
    // A description counts the rooms of a floor or a wing too, so it is asked last.
    near.sort_by_key(|&at| word_count(&content.cells[at].text) > 8 && content.distance(at) > 0);
    let in_cell = |at: usize| count_in(&content.cells[at].text, || Some(&content.label(at)?.text));
    let count = near.into_iter().find_map(in_cell).or_else(|| count_in(&content.title, || None))?;
    count.filter(|count| *count > 0)
}

/// The count of bedrooms in `text`; `Some(None)` if it gives a span, or several.
fn count_in<'a>(text: &str, label: impl Fn() -> Option<&'a str>) -> Option<Option<u32>> {
    let is_label = |label: &str| {
        let label = bare(label).trim_end_matches("(s");
        BEDROOMS.are_all_of(&label[COUNT_OF.leading(label).unwrap_or(0)..])
    };
    let mut counts = garimpo_page::text::numbers(text).filter_map(|(value, digits)| {
        let (before, after) = (&text[..digits.start], &text[digits.end..]);
        let word = after.trim_start_matches([' ', '-']);
        let is_captioned = before.trim_end().ends_with(':');
        let is_counted = BEDROOMS.leading(word).is_some_and(|end| {
            // In `Baths: 2 Beds: 3` the word is the next number's.
            !word[end..].trim_start().starts_with(':') || !starts_with_digit(bare(&word[end..]))
        });
        let is_typology = before.rsplit(' ').next() == Some("t")
            && !after.starts_with(char::is_alphanumeric)
            && ["apartamento t", "moradia t"].iter().any(|kind| before.ends_with(kind));
        let is_count = is_typology
            || is_counted && !before.ends_with(|c: char| c.is_ascii_alphabetic())
            || (is_captioned || word_count(before) == 1 && after.is_empty())
                && is_label(tail(before, 1))
            || before.is_empty()
                && word_count(after) <= 3
                && !after.starts_with('+')
                && label().is_some_and(is_label);
        (is_count && value.fract() == 0.0 && value <= MOST_BEDROOMS)
            .then(|| (!is_in_range(text, &digits)).then_some(value as u32))
    });
    let first = counts.next()?;
    Some(first.filter(|_| counts.all(|other| other == first)))
}
