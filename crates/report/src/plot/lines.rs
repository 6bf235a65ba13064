use std::ops::Range;

use plotters::prelude::*;

use super::{Area, Drawn, GREY, Svg, at_both_widths, colour, label, mesh, render, span};
use crate::escape;

type Point = (f64, f64);

/// Series this short have a dot at each point.
const MOST_DOTS: usize = 15;
/// A long series keeps the lowest and the highest point of each of this many stretches.
const STRETCHES: usize = 120;

/// Curves on shared axes, which hold 0 and all the points unless a range is given.
#[derive(Debug, Clone, Default)]
pub struct Lines {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<(String, Vec<Point>)>,
    reference: Option<(String, Reference)>,
    x_range: Option<Range<f64>>,
    y_range: Option<Range<f64>>,
}

#[derive(Debug, Clone, Copy)]
enum Reference {
    Level(f64),
    Diagonal,
}

impl Lines {
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        let [title, x_label, y_label] = [title, x_label, y_label].map(escape::one_line);
        Self { title, x_label, y_label, ..Self::default() }
    }

    /// Points that are not finite are left out.
    pub fn series(mut self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        self.series.push((label(name), thinned(points.collect())));
        self
    }

    /// A dashed level line at `y`.
    pub fn reference(self, name: &str, y: f64) -> Self {
        let reference = y.is_finite().then(|| (label(name), Reference::Level(y)));
        Self { reference, ..self }
    }

    /// A dashed line where y equals x.
    pub fn diagonal(self, name: &str) -> Self {
        Self { reference: Some((label(name), Reference::Diagonal)), ..self }
    }

    pub fn x_range(self, range: Range<f64>) -> Self {
        Self { x_range: Some(range).filter(|range| !range.is_empty()), ..self }
    }

    pub fn y_range(self, range: Range<f64>) -> Self {
        Self { y_range: Some(range).filter(|range| !range.is_empty()), ..self }
    }

    pub fn svg(&self) -> Svg {
        let series = self.series.iter().enumerate().map(|(n, (name, _))| (name.clone(), colour(n)));
        let reference = self.reference.iter().map(|(name, _)| (name.clone(), GREY.to_rgba()));
        let legend = Vec::from_iter(series.chain(reference));
        at_both_widths(&self.title, |width| {
            render(&self.title, &legend, (width, 360.min(width * 4 / 5)), |area| self.draw(area))
        })
    }

    fn draw(&self, area: &Area) -> Drawn {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let level = self.reference.iter().filter_map(|(_, reference)| match reference {
            Reference::Level(y) => Some(*y),
            Reference::Diagonal => None,
        });
        let xs = self.x_range.clone().unwrap_or_else(|| span(points().map(|p| p.0)));
        let ys = self.y_range.clone().unwrap_or_else(|| span(points().map(|p| p.1).chain(level)));
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(24)
            .x_label_area_size(42)
            .y_label_area_size(62)
            .build_cartesian_2d(xs.clone(), ys)?;
        let ticks = (area.dim_in_pixel().0 as usize / 65).min(10);
        mesh(&mut chart)
            .x_labels(ticks)
            .y_labels(8)
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;
        if let Some((_, reference)) = self.reference {
            let ends = [xs.start, xs.end].map(|x| match reference {
                Reference::Level(y) => (x, y),
                Reference::Diagonal => (x, x),
            });
            chart.draw_series(DashedLineSeries::new(ends, 14, 10, GREY.stroke_width(1)))?;
        }
        // The first series matters most, so it is drawn last, on top.
        for (index, (_, points)) in self.series.iter().enumerate().rev() {
            let colour = colour(index);
            chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
            if points.len() <= MOST_DOTS {
                chart.draw_series(points.iter().map(|&at| Circle::new(at, 3, colour.filled())))?;
            }
        }
        Ok(())
    }
}

/// Few enough points for a small file, with the ends, peaks and dips kept.
fn thinned(points: Vec<Point>) -> Vec<Point> {
    if points.len() <= 2 * STRETCHES {
        return points;
    }
    let length = points.len().div_ceil(STRETCHES);
    let mut kept = vec![0, points.len() - 1];
    for start in (0..points.len()).step_by(length) {
        let stretch = start..points.len().min(start + length);
        let by_height = |a: &usize, b: &usize| points[*a].1.total_cmp(&points[*b].1);
        kept.extend(stretch.clone().min_by(by_height).into_iter().chain(stretch.max_by(by_height)));
    }
    kept.sort_unstable();
    kept.dedup();
    kept.into_iter().map(|index| points[index]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_ends_and_a_lone_peak() {
        let height = |n: u32| if n == 31_337 { 9.0 } else { 1.0 };
        let points = thinned((0..100_000).map(|n| (f64::from(n), height(n))).collect());
        assert!(points.len() <= 2 * STRETCHES + 2);
        assert!(points.contains(&(31_337.0, 9.0)) && points.is_sorted());
        assert_eq!((points[0].0, points[points.len() - 1].0), (0.0, 99_999.0));
    }
}
