//! A property's floor area and its plot.

use std::ops::Range;

use garimpo_page::text::{
    Words, area_unit_in, leading_area_unit, numbers, plain, starts_with_digit, tail, value_of,
    word_count,
};
use serde_json::Value;

use crate::AreaUnit;
use crate::candidate::{Candidate, PROSE_WORDS};
use crate::cells::Cells;
use crate::column::Datum;
use crate::declared::Declared;
use crate::declared::values::{all as each, number, text_in, text_of};

/// How many cells from the heading a measure may stand.
pub const REACH: usize = 250;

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
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Floor,
    Land,
    /// A balcony, a room, or the area in a rate.
    Part,
}

pub struct Area<'a> {
    value: f64,
    unit: AreaUnit,
    extent: Option<Extent>,
    is_span: bool,
    cell: usize,
    label: &'a str,
}

pub fn all<'a>(cells: &'a Cells) -> Vec<Area<'a>> {
    let near = cells.near(REACH).filter(|(_, cell)| cell.has_digit && !cell.place.is_link);
    let mut areas = Vec::from_iter(near.flat_map(|(at, _)| areas_in(cells, at)).take(100));
    // A summary's bare figure is what the details call it.
    for at in 0..areas.len() {
        let mut alike = areas.iter().filter(|other| other.value == areas[at].value);
        areas[at].extent = areas[at].extent.or_else(|| alike.find_map(|other| other.extent));
    }
    areas
}

impl Area<'_> {
    fn candidate(&self, cells: &Cells, prior: f64) -> Candidate {
        let datum = if self.is_span { Datum::Withheld } else { self.value.into() };
        let cell = &cells[self.cell];
        Candidate::shown(cells, self.cell, datum, "an area in the text", prior, -0.5)
            .under(self.label)
            .in_unit(Some(self.unit))
            .when("in a sentence", cell.distance > 0 && cell.words > PROSE_WORDS, -3.0)
    }
}

/// The floor area, or a plot's if that is all there is.
pub fn of_floor(cells: &Cells, declared: &Declared, areas: &[Area]) -> Vec<Candidate> {
    let is_plot = LAND.are_in(&cells.heading_text)
        && !cells.heading_text.contains("m2")
        && !super::counts::BEDROOMS.are_named(cells);
    let shown = areas.iter().map(|area| {
        area.candidate(cells, 6.5)
            .when("the floor area", area.extent == Some(Extent::Floor), 2.5)
            .when("the land's area", area.extent == Some(Extent::Land) && !is_plot, -4.0)
            .when("the area of a plot on offer", area.extent == Some(Extent::Land) && is_plot, 2.5)
            .when("a part's area", area.extent == Some(Extent::Part), -12.0)
    });
    declared_areas(declared, &["floorSize"]).chain(shown).collect()
}

pub fn of_land(cells: &Cells, declared: &Declared, areas: &[Area]) -> Vec<Candidate> {
    let plots = areas.iter().filter(|area| area.extent == Some(Extent::Land));
    declared_areas(declared, &["lotSize"])
        .chain(plots.map(|area| area.candidate(cells, 5.0)))
        .collect()
}

fn declared_areas(
    declared: &Declared,
    names: &'static [&'static str],
) -> impl Iterator<Item = Candidate> {
    declared.all(names).filter_map(|(source, _, size)| {
        let unit = unit_of(size).or_else(|| area_unit_in(&text_of(size)?))?;
        let value = each(size, "value").chain([size]).find_map(number)?;
        Some(Candidate::new(value, source, "a declared area", 8.5).in_unit(Some(unit)))
    })
}

/// From a UN/CEFACT code, or as people write it.
pub fn unit_of(node: &Value) -> Option<AreaUnit> {
    let mut names = ["unitCode", "unitText"].into_iter().filter_map(|name| text_in(node, name));
    names.find_map(|name| match &*plain(&name) {
        "mtk" => Some(AreaUnit::SquareMetres),
        "ftk" | "sqf" => Some(AreaUnit::SquareFeet),
        "har" => Some(AreaUnit::Hectares),
        "acr" => Some(AreaUnit::Acres),
        name => area_unit_in(name),
    })
}

fn areas_in<'a>(cells: &'a Cells, at: usize) -> Vec<Area<'a>> {
    let cell = &cells[at];
    let (mut areas, mut claimed) = (Vec::new(), 0);
    for (value, digits) in numbers(&cell.text) {
        let Some(before) = cell.text.get(claimed..digits.start) else { continue };
        let rest = cell.text[digits.end..].trim_start();
        let label = || match word_count(tail(before, 2)) {
            0 => cells.label(at),
            _ => tail(before.rsplit([',', ';']).next().unwrap_or(before), 4),
        };
        let (unit, after) = match leading_area_unit(rest) {
            // Without accents, Portuguese `há` reads as hectares.
            Some((AreaUnit::Hectares, 2)) if cell.written.contains("há") => continue,
            Some((unit, length)) => (unit, &rest[length..]),
            // As in `Area (m²): 70`.
            None if rest.is_empty() && (before.is_empty() || before.trim_end().ends_with(':')) => {
                let unit = area_unit_in(label());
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
            areas.push(Area { value, unit, extent, is_span, cell: at, label: label() });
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
pub fn is_in_range(text: &str, digits: &Range<usize>) -> bool {
    let before = text[..digits.start].trim_end();
    let marks = ["-", "–", " a", " to", " e", " ou", " or", " y", " and", " bis", "~", "〜", "&"];
    let start = marks.iter().find_map(|mark| before.strip_suffix(mark)).map(str::trim_end);
    let low = start.and_then(|start| numbers(start).last().filter(|n| n.1.end == start.len()));
    let high = value_of(&text[digits.clone()]).unwrap_or(0.0);
    low.is_some_and(|(low, at)| {
        low < high && low * 5.0 > high && !text[..at.start].ends_with(char::is_alphanumeric)
    })
}
