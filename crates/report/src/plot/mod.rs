//! Plots as SVG. No font is loaded, so room for text is reckoned from its length.

mod bars;
mod boxes;
mod lines;
mod ranks;
mod scatter;

use std::ops::Range;

use plotters::chart::MeshStyle;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::escape;

pub use self::{
    bars::Bars, boxes::Boxes, lines::Lines, ranks::critical_difference, scatter::Scatter,
};

/// A finished plot.
#[derive(Debug, Clone)]
pub struct Svg {
    pub title: String,
    pub markup: String,
    /// The same, laid out for a phone.
    pub narrow: String,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const WIDE: i32 = 820;
const NARROW: i32 = 360;
const TITLE_MARGIN: i32 = 14;
const LINE_HEIGHT: i32 = 20;
const CHARACTER_WIDTH: i32 = 7;
const TITLE_CHARACTER_WIDTH: i32 = 9;
const LONGEST_LABEL: usize = 44;
// `page.css` has the dark counterparts of these colours.
const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const GREY: RGBColor = RGBColor(0x7b, 0x87, 0x94);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);

/// Okabe and Ito's colours for colour-blind readers, with wine for their faint yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x22, 0x22, 0x22),
];

/// Past the last colour they come again, paler.
fn colour(series: usize) -> RGBAColor {
    COLOURS[series % COLOURS.len()].mix(if series < COLOURS.len() { 1.0 } else { 0.45 })
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15.5).into_font().color(&INK)
}

fn label(text: &str) -> String {
    escape::shortened(text, LONGEST_LABEL)
}

fn text_width(text: &str) -> i32 {
    text.chars().count() as i32 * CHARACTER_WIDTH
}

fn write(area: &Area, text: &str, side: HPos, at: (i32, i32)) -> Drawn {
    area.draw_text(text, &font().pos(Pos::new(side, VPos::Center)), at)
}

/// A tick's number, without the noise of binary fractions.
fn tick(value: &f64) -> String {
    let text = format!("{:.6}", value + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// From 0 or the least value to a little past the greatest. Never empty, which plotters cannot draw.
fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let (low, high) = finite.fold((0.0, 0.0), |(low, high), x| (x.min(low), x.max(high)));
    if high - low < 1e-9 { 0.0..1.0 } else { low * 1.04..high * 1.04 }
}

/// The grid and axes that every plot starts from.
fn mesh<'a, 'b, 'c>(
    chart: &'b mut Chart<'c, 'a>,
) -> MeshStyle<'c, 'b, RangedCoordf64, RangedCoordf64, SVGBackend<'a>> {
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).light_line_style(TRANSPARENT).bold_line_style(GRID).axis_style(GREY);
    mesh.label_style(font()).x_label_formatter(&tick).y_label_formatter(&tick);
    mesh
}

/// `draw` is given each width.
fn at_both_widths(title: &str, draw: impl Fn(i32) -> String) -> Svg {
    Svg { title: escape::shortened(title, 95), markup: draw(WIDE), narrow: draw(NARROW) }
}

/// In lines of at most `length` characters, unless a word is longer.
fn wrapped(text: &str, length: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < length => {
                line.extend([" ", word])
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Draws the title and the legend, then lets `draw` fill `height` pixels below them.
fn render(
    title: &str,
    legend: &[(String, RGBAColor)],
    (width, height): (i32, i32),
    draw: impl FnOnce(&Area) -> Drawn,
) -> String {
    let title = wrapped(&escape::shortened(title, 95), (width / TITLE_CHARACTER_WIDTH) as usize);
    let (mut x, mut top) = (width, TITLE_MARGIN + LINE_HEIGHT * title.len() as i32);
    let mut places = Vec::new();
    for (name, _) in legend {
        let room = text_width(name) + 36;
        if x + room > width {
            (x, top) = (8, top + LINE_HEIGHT);
        }
        places.push((x, top - LINE_HEIGHT / 2));
        x += room;
    }
    let mut markup = String::new();
    let size = (width as u32, (top + height) as u32);
    let canvas = SVGBackend::with_string(&mut markup, size).into_drawing_area();
    let draw_all = move || {
        canvas.fill(&WHITE)?;
        let bold = ("sans-serif", 18.6, FontStyle::Bold).into_font().color(&INK);
        for (row, line) in (0..).zip(&title) {
            canvas.draw_text(line, &bold, (8, 10 + row * LINE_HEIGHT))?;
        }
        for ((name, colour), (x, y)) in legend.iter().zip(places) {
            canvas.draw(&Rectangle::new([(x, y - 4), (x + 16, y + 4)], colour.filled()))?;
            write(&canvas, name, HPos::Left, (x + 22, y))?;
        }
        draw(&canvas.margin(top, 0, 0, 0))?;
        canvas.present()
    };
    draw_all().expect("drawing to a string cannot fail");
    markup.replace(" opacity=\"1\"", "")
}

/// A chart with a named row for each of `rows`, from the top: row `n` is centred on y = -n.
fn chart_of_rows<'a, 'b>(
    area: &'a Area<'b>,
    rows: &[String],
    values: Range<f64>,
    value_label: &str,
) -> Result<Chart<'a, 'b>, DrawingAreaErrorKind<std::io::Error>> {
    // Names take at most half the room, in two lines if need be.
    let length = area.dim_in_pixel().0 as usize / 2 / CHARACTER_WIDTH as usize;
    let fitted = |row: &String| {
        let mut lines = wrapped(row, length);
        let rest = lines.split_off(1).join(" ");
        Vec::from_iter(
            lines
                .iter()
                .chain([&rest])
                .filter(|line| !line.is_empty())
                .map(|line| escape::shortened(line, length)),
        )
    };
    let rows = Vec::from_iter(rows.iter().map(fitted));
    let names_width = rows.iter().flatten().map(|line| text_width(line)).max().unwrap_or(0) + 20;
    let mut chart = ChartBuilder::on(area)
        .margin_top(6)
        .margin_right(24)
        .margin_left(names_width)
        .x_label_area_size(44)
        .build_cartesian_2d(values.clone(), 0.5 - rows.len().max(1) as f64..0.5)?;
    let (width, height) = (area.dim_in_pixel().0 as i32, area.dim_in_pixel().1 as i32);
    mesh(&mut chart)
        .disable_y_mesh()
        .x_labels(((width - names_width) / 45).max(3) as usize)
        .draw()?;
    let middle = ((names_width + width - 24) / 2).min(width - text_width(value_label) / 2);
    write(area, value_label, HPos::Center, (middle.max(width / 2), height - 9))?;
    let (left, top) = area.get_base_pixel();
    for (index, row) in rows.iter().enumerate() {
        let (x, y) = chart.backend_coord(&(values.start, -(index as f64)));
        for (at, line) in (0..).zip(row) {
            let down = 13 * at - 6 * (row.len() as i32 - 1);
            write(area, line, HPos::Right, (x - left - 8, y - top + down))?;
        }
    }
    Ok(chart)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_and_broken_data_still_give_a_plot() {
        for values in [vec![], vec![0.0], vec![3.0, 3.0], vec![f64::NAN, f64::INFINITY, -1.0]] {
            let names = || values.iter().map(|_| "a\u{0}<b>");
            let plots = [
                Lines::new("t", "x", "y").series("s", values.iter().map(|&v| (v, v))).svg(),
                Bars::new("t", "y", names()).series("s", values.clone()).svg(),
                Bars::new("t", "y", names()).series("s", values.clone()).horizontal().svg(),
                Boxes::new("t").panel("p", [("s", values.clone())]).svg(),
                Scatter::new("t").series("<b>", values.iter().map(|&v| (v, v))).svg(),
            ];
            for markup in plots.into_iter().flat_map(|plot| [plot.markup, plot.narrow]) {
                assert!(markup.trim_end().ends_with("</svg>"));
                assert!(!["NaN", "<b>", "\0"].iter().any(|bad| markup.contains(bad)), "{markup}");
            }
        }
    }
}
