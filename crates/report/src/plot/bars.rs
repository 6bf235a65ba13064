use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{
    Area, Chart, Drawn, INK, Svg, WIDE, at_both_widths, chart_of_rows, colour, label, mesh, render,
    span, text_width, write,
};
use crate::{Estimate, escape};

/// The share of a category's room that its bars fill.
const FILL: f64 = 0.76;

/// A group of bars for each category, a bar for each series, with intervals where they are given.
#[derive(Debug, Clone)]
pub struct Bars {
    title: String,
    value_label: String,
    categories: Vec<String>,
    series: Vec<(String, Vec<Estimate>)>,
    is_horizontal: bool,
}

impl Bars {
    /// The bars stand upright if the categories' names fit side by side, and lie down otherwise.
    pub fn new(
        title: &str,
        value_label: &str,
        categories: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let categories: Vec<_> = categories.into_iter().map(|name| label(name.as_ref())).collect();
        Self {
            title: title.to_owned(),
            value_label: escape::one_line(value_label),
            is_horizontal: false,
            categories,
            series: Vec::new(),
        }
    }

    /// A value (`f64` or [`Estimate`]) for each category. NaN leaves a gap.
    pub fn series(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Estimate>>,
    ) -> Self {
        self.series.push((label(name), values.into_iter().map(Into::into).collect()));
        self
    }

    pub fn horizontal(self) -> Self {
        Self { is_horizontal: true, ..self }
    }

    pub fn svg(&self) -> Svg {
        let names = self.series.iter().enumerate().map(|(n, (name, _))| (name.clone(), colour(n)));
        let legend: Vec<_> = names.filter(|_| self.series.len() > 1).collect();
        let widest = self.categories.iter().map(|name| text_width(name) + 6).max().unwrap_or(0);
        at_both_widths(&self.title, |width| {
            let lies = self.is_horizontal || widest * self.categories.len() as i32 > width - 90;
            // A name may take two lines on a phone.
            let least = if width < WIDE && widest > width / 2 { 30 } else { 0 };
            let row_height = (10 + 10 * self.series.len()).max(least);
            let height = if lies { 56 + self.categories.len().max(1) * row_height } else { 330 };
            render(&self.title, &legend, (width, height as i32), |area| self.draw(area, lies))
        })
    }

    fn draw(&self, area: &Area, lies: bool) -> Drawn {
        let bars = self.series.iter().flat_map(|(_, bars)| bars);
        let values =
            span(bars.flat_map(|bar| bar.interval.into_iter().flatten().chain([bar.value])));
        if lies {
            let mut chart = chart_of_rows(area, &self.categories, values, &self.value_label)?;
            return self.draw_bars(&mut chart, |place, value| (value, -place));
        }
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_bottom(30)
            .y_label_area_size(62)
            .build_cartesian_2d(
            -0.5..self.categories.len().max(1) as f64 - 0.5,
            values.clone(),
        )?;
        mesh(&mut chart).disable_x_mesh().y_labels(8).y_desc(&self.value_label).draw()?;
        for (index, name) in self.categories.iter().enumerate() {
            let (x, y) = chart.backend_coord(&(index as f64, values.start));
            write(area, name, HPos::Center, (x, y - area.get_base_pixel().1 + 14))?;
        }
        self.draw_bars(&mut chart, |place, value| (place, value))
    }

    /// `at` turns a place along the categories and a value into the chart's x and y.
    fn draw_bars(&self, chart: &mut Chart, at: fn(f64, f64) -> (f64, f64)) -> Drawn {
        let width = FILL / self.series.len() as f64;
        for (index, (_, bars)) in self.series.iter().enumerate() {
            for (category, bar) in bars.iter().enumerate().filter(|(_, bar)| bar.value.is_finite())
            {
                let middle = category as f64 - FILL / 2.0 + (index as f64 + 0.5) * width;
                let corners =
                    [at(middle - 0.46 * width, 0.0), at(middle + 0.46 * width, bar.value)];
                chart.draw_series([Rectangle::new(corners, colour(index).filled())])?;
                if let Some([low, high]) = bar.interval {
                    let cap = |end| [-0.2, 0.2].map(|side| at(middle + side * width, end));
                    let stem = [at(middle, low), at(middle, high)];
                    let path = [cap(low), stem, cap(high)].concat();
                    chart.draw_series([PathElement::new(path, INK)])?;
                }
            }
        }
        Ok(())
    }
}
