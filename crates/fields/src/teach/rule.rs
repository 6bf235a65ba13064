//! One place where an example had a column's value, and the search for it on other pages.

use garimpo_page::text::plain;
use garimpo_page::{Page, Region, Tag};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cut::Cut;
use super::spot::{Piece, Spot, Surveyor};
use crate::candidates::picture_address;
use crate::cells::Cells;
use crate::declared::values::text_of;

/// A piece that is less alike is another place.
const LEAST_LIKENESS: f64 = 0.56;
const MAX_RULES: usize = 6;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    place: Place,
    cut: Cut,
    /// How likely the place is to hold the column, and not the same words by chance.
    pub weight: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Place {
    Text(Spot),
    /// The address of a link or of a picture.
    Address(Spot),
    /// The keys that lead to it in JSON-LD.
    Declared(Vec<String>),
    Meta(String),
}

/// A page, ready to be searched.
pub struct Survey<'a> {
    cells: &'a Cells<'a>,
    pieces: Vec<Piece>,
    surveyor: Surveyor<'a>,
}

impl<'a> Survey<'a> {
    pub fn of(cells: &'a Cells<'a>) -> Self {
        Self { cells, pieces: Piece::all(cells), surveyor: Surveyor::new(cells) }
    }

    /// The best places for which `cut_to` gives a cut. What a reader sees comes before what is declared.
    pub fn rules(&self, cut_to: impl Fn(&str) -> Option<Cut>) -> Vec<Rule> {
        let (cells, page, mut rules, mut taken) =
            (self.cells, self.cells.page, Vec::new(), Vec::<&Piece>::new());
        // Of an element and those inside it, the innermost that has the value describes it best.
        let (single, blocks) = self.pieces.split_at(cells.len());
        for piece in single.iter().chain(blocks.iter().rev()) {
            let holds_taken = taken.iter().any(|inner| {
                piece.cells.start <= inner.cells.start && inner.cells.end <= piece.cells.end
            });
            let Some(cut) = (!holds_taken).then(|| cut_to(&piece.text(cells))).flatten() else {
                continue;
            };
            taken.push(piece);
            let (spot, place) = (self.surveyor.spot(piece), cells.layout[piece.element]);
            let leftover = cut
                .apply(&piece.text(cells))
                .map_or(0, |(value, _)| piece.text(cells).len() - value.len());
            let doubts = [
                (leftover as f64 / 15.0).min(1.5),
                f64::from(place.region != Region::Main) * 0.7,
                f64::from(place.is_hidden || place.is_control) * 0.5,
                f64::from(!spot.is_labelled() && !spot.is_heading()) * 0.4,
                (1.0 + cells.get(piece.cells.start).map_or(0, |cell| cell.distance) as f64).ln()
                    * 0.06,
            ];
            rules.push(Rule {
                place: Place::Text(spot),
                cut,
                weight: (-doubts.iter().sum::<f64>()).exp(),
            });
        }
        if rules.is_empty() {
            let whole =
                |place, text: &str| cut_to(text).map(|cut| Rule { place, cut, weight: 1.0 });
            rules.extend(self.pieces.iter().filter_map(|piece| {
                let cut = cut_to(&address_at(page, piece)?)?;
                Some(Rule {
                    place: Place::Address(self.surveyor.spot(piece)),
                    cut: if let Cut::Number(..) = cut { cut } else { Cut::Whole },
                    weight: 1.0,
                })
            }));
            let mut declared = Vec::new();
            page.json_ld().for_each(|value| leaves(value, &mut Vec::new(), &mut declared));
            rules.extend(
                declared.into_iter().filter_map(|(keys, text)| whole(Place::Declared(keys), &text)),
            );
            rules.extend(page.tagged(Tag::Meta).filter_map(|meta| {
                let get = |name| page.attribute(meta, name);
                whole(Place::Meta(get("property").or(get("name"))?.to_owned()), get("content")?)
            }));
        }
        rules.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let least = rules.first().map_or(0.0, |best| best.weight * 0.3);
        rules.into_iter().take_while(|rule| rule.weight >= least).take(MAX_RULES).collect()
    }

    /// What the rule finds here, with how sure that is, and the folded text around it.
    pub fn find(&self, rule: &Rule) -> Option<(String, f64, String)> {
        let page = self.cells.page;
        let cut = |text: &str, likeness: f64| {
            let (value, fit) = rule.cut.apply(text)?;
            Some((value.to_owned(), likeness * fit, plain(text)))
                .filter(|found| found.1 >= LEAST_LIKENESS)
        };
        let spot = match &rule.place {
            Place::Text(spot) | Place::Address(spot) => spot,
            Place::Meta(name) => return cut(page.meta(name).next()?, 1.0),
            Place::Declared(keys) => {
                let mut declared = Vec::new();
                page.json_ld().for_each(|value| leaves(value, &mut Vec::new(), &mut declared));
                return declared
                    .iter()
                    .filter(|(own, _)| own == keys)
                    .find_map(|(_, text)| cut(text, 1.0));
            }
        };
        let alike = self.pieces.iter().filter(|piece| spot.may_be(piece, &self.surveyor));
        let found = alike.filter_map(|piece| {
            let likeness = Some(spot.likeness(&self.surveyor.spot(piece)))
                .filter(|likeness| *likeness >= LEAST_LIKENESS)?;
            match rule.place {
                Place::Address(_) => cut(&address_at(page, piece)?, likeness),
                _ => cut(&piece.text(self.cells), likeness),
            }
        });
        found.rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn address_at(page: &Page, piece: &Piece) -> Option<String> {
    let element = &page.elements[piece.element];
    let link = || {
        page.lineage(piece.element)
            .take(3)
            .find_map(|up| page.attribute(&page.elements[up], "href"))
    };
    let written = if element.tag == Tag::Img { picture_address(page, element) } else { link() }?;
    Some(page.resolve(written).map_or_else(|| written.to_owned(), String::from))
}

/// Each text in a JSON value, under the type of its outermost node and its keys.
fn leaves(value: &Value, keys: &mut Vec<String>, found: &mut Vec<(Vec<String>, String)>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| leaves(value, keys, found)),
        Value::Object(fields) => {
            let kind = fields.get("@type").and_then(Value::as_str).unwrap_or("");
            for (key, value) in fields {
                keys.push(format!("{kind}.{key}"));
                leaves(value, keys, found);
                keys.pop();
            }
        }
        _ => found.extend(text_of(value).map(|text| (keys.clone(), text))),
    }
}
