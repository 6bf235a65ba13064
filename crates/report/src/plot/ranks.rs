use garimpo_learn::eval::ranks::Ranks;
use plotters::prelude::*;

use super::{GREY, INK, Svg, at_both_widths, chart_of_rows, colour, label, render};

const ROW_HEIGHT: usize = 28;
/// The rows that one bar takes.
const BAR_ROWS: f64 = 0.4;

/// Demšar's diagram: each method drops a line from its mean rank to the bars that join equals.
pub fn critical_difference(title: &str, ranks: &Ranks) -> Svg {
    let (methods, cliques) = (&ranks.mean_ranks, ranks.cliques());
    let mut rows = vec!["critical difference".to_owned()];
    rows.extend(methods.iter().map(|(name, _)| label(name)));
    let first_bar = rows.len() as f64 - BAR_ROWS;
    rows.resize(rows.len() + (cliques.len() as f64 * BAR_ROWS).ceil() as usize, String::new());
    let reach = (methods.len() as f64).max(1.0 + ranks.critical_difference);
    at_both_widths(title, |width| {
        render(title, &[], (width, (56 + rows.len() * ROW_HEIGHT) as i32), |area| {
            let mut chart = chart_of_rows(area, &rows, 0.8..reach + 0.2, "mean rank")?;
            let ends = [1.0, 1.0 + ranks.critical_difference];
            let ruler = ends.iter().flat_map(|&x| [0.0, 0.2, -0.2, 0.0].map(|y| (x, y)));
            chart.draw_series([PathElement::new(Vec::from_iter(ruler), INK.stroke_width(2))])?;
            for (row, (_, rank)) in (1..).map(f64::from).zip(methods) {
                let drop = [(*rank, -row), (*rank, 0.5 - rows.len() as f64)];
                chart.draw_series([PathElement::new(drop, GREY)])?;
                chart.draw_series([Circle::new(drop[0], 5, colour(0).filled())])?;
            }
            for (bar, [first, last]) in (0..).map(f64::from).zip(&cliques) {
                let y = -first_bar - bar * BAR_ROWS;
                let ends = [(methods[*first].1 - 0.05, y), (methods[*last].1 + 0.05, y)];
                chart.draw_series([PathElement::new(ends, colour(1).stroke_width(5))])?;
            }
            Ok(())
        })
    })
}
