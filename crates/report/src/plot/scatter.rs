use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Drawn, GRID, INK, Svg, at_both_widths, colour, label, render, text_width, write,
};

type Point = (f64, f64);

const HEIGHT: i32 = 520;
const MARGIN: i32 = 28;

/// A map of points in series. Its axes mean nothing, so it shows none. Each series is tagged with
/// its number from 1, since colours run out.
#[derive(Debug, Clone, Default)]
pub struct Scatter {
    title: String,
    series: Vec<(String, Vec<Point>)>,
}

impl Scatter {
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), series: Vec::new() }
    }

    /// Points that are not finite are left out.
    pub fn series(mut self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        self.series.push((label(&format!("{} {name}", self.series.len() + 1)), points.collect()));
        self
    }

    pub fn svg(&self) -> Svg {
        let legend = self.series.iter().enumerate().map(|(n, (name, _))| (name.clone(), colour(n)));
        let legend = Vec::from_iter(legend);
        at_both_widths(&self.title, |width| {
            let size = (width, HEIGHT.min(width));
            render(&self.title, &legend, size, |area| self.draw(area, size))
        })
    }

    fn draw(&self, area: &Area, (width, height): (i32, i32)) -> Drawn {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let across = scale(points().map(|point| point.0), width);
        let down = scale(points().map(|point| point.1), height);
        let pixels =
            |points: &[Point]| Vec::from_iter(points.iter().map(|p| (across(p.0), down(p.1))));
        let radius = match points().count() {
            0..100 => 5,
            100..1_000 => 3,
            _ => 2,
        };
        area.draw(&Rectangle::new([(8, 6), (width - 8, height - 6)], GRID))?;
        for (index, (_, points)) in self.series.iter().enumerate() {
            for at in pixels(points) {
                area.draw(&Circle::new(at, radius, colour(index).filled()))?;
            }
        }
        for (index, (_, points)) in self.series.iter().enumerate() {
            let Some((x, y)) = most_central(&pixels(points)) else { continue };
            // Beside a few points, so as not to hide them.
            let y = if points.len() < 20 { y - 16 } else { y };
            let tag = (index + 1).to_string();
            let half = text_width(&tag) / 2 + 6;
            let corners = [(x - half, y - 9), (x + half, y + 9)];
            area.draw(&Rectangle::new(corners, WHITE.mix(0.9).filled()))?;
            area.draw(&Rectangle::new(corners, INK))?;
            write(area, &tag, HPos::Center, (x, y))?;
        }
        Ok(())
    }
}

/// From the range of `values` to pixels within the margins; to the middle if they are all alike.
fn scale(values: impl Iterator<Item = f64>, pixels: i32) -> impl Fn(f64) -> i32 {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), x| (x.min(low), x.max(high)));
    move |value| {
        let share = if high > low { (value - low) / (high - low) } else { 0.5 };
        MARGIN + (share * f64::from(pixels - 2 * MARGIN)) as i32
    }
}

/// A real point, since the mean of a series in two parts lies in neither.
fn most_central(points: &[(i32, i32)]) -> Option<(i32, i32)> {
    let distance =
        |a: &(i32, i32), b: &(i32, i32)| i64::from((a.0 - b.0).abs() + (a.1 - b.1).abs());
    points.iter().min_by_key(|a| points.iter().map(|b| distance(a, b)).sum::<i64>()).copied()
}
