use plotters::prelude::*;

use super::{
    Area, Drawn, INK, Svg, WIDE, at_both_widths, chart_of_rows, colour, label, render, span,
};

/// Box plots in panels, each with a scale of its own. A box holds the middle half of the values,
/// and its whiskers reach the furthest ones within one and a half box lengths.
#[derive(Debug, Clone)]
pub struct Boxes {
    title: String,
    panels: Vec<Panel>,
}

#[derive(Debug, Clone)]
struct Panel {
    value_label: String,
    names: Vec<String>,
    /// For each name that has values: whisker, quartile, median, quartile, whisker.
    boxes: Vec<Option<[f64; 5]>>,
}

impl Boxes {
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), panels: Vec::new() }
    }

    /// A panel with a box for each named group of values.
    pub fn panel(
        mut self,
        value_label: &str,
        groups: impl IntoIterator<Item = (impl AsRef<str>, Vec<f64>)>,
    ) -> Self {
        let groups =
            groups.into_iter().map(|(name, values)| (label(name.as_ref()), summary(values)));
        let (names, boxes) = groups.unzip();
        self.panels.push(Panel { value_label: label(value_label), names, boxes });
        self
    }

    pub fn svg(&self) -> Svg {
        let most_boxes = self.panels.iter().map(|panel| panel.names.len()).max().unwrap_or(0);
        at_both_widths(&self.title, |width| {
            let columns = if width < WIDE { 1 } else { self.panels.len().clamp(1, 2) };
            let rows = self.panels.len().div_ceil(columns).max(1);
            render(&self.title, &[], (width, (rows * (64 + 28 * most_boxes)) as i32), |area| {
                let cells = area.split_evenly((rows, columns));
                self.panels.iter().zip(&cells).try_for_each(|(panel, cell)| panel.draw(cell))
            })
        })
    }
}

impl Panel {
    fn draw(&self, area: &Area) -> Drawn {
        let area = area.margin(0, 8, 0, 0);
        let values = span(self.boxes.iter().flatten().flatten().copied());
        let mut chart = chart_of_rows(&area, &self.names, values, &self.value_label)?;
        for (index, summary) in self.boxes.iter().enumerate() {
            let Some([least, lower, median, upper, most]) = *summary else { continue };
            let y = -(index as f64);
            chart.draw_series([PathElement::new([(least, y), (most, y)], INK)])?;
            let corners = [(lower, y - 0.3), (upper, y + 0.3)];
            chart.draw_series([Rectangle::new(corners, colour(index).filled())])?;
            let marks = [(least, 0.15, 1), (median, 0.36, 2), (most, 0.15, 1)];
            chart.draw_series(marks.map(|(x, reach, width)| {
                PathElement::new([(x, y - reach), (x, y + reach)], INK.stroke_width(width))
            }))?;
        }
        Ok(())
    }
}

fn summary(mut values: Vec<f64>) -> Option<[f64; 5]> {
    values.retain(|value| value.is_finite());
    if values.is_empty() {
        return None;
    }
    let [low_fence, lower, median, upper, high_fence] = Quartiles::new(&values).values();
    let within = values.into_iter().filter(|&x| (low_fence..=high_fence).contains(&(x as f32)));
    let [lower, median, upper] = [lower, median, upper].map(f64::from);
    let (least, most) = within.fold((lower, upper), |(least, most), x| (x.min(least), x.max(most)));
    Some([least, lower, median, upper, most])
}

#[cfg(test)]
mod tests {
    #[test]
    fn whiskers_stop_short_of_outliers() {
        let summary = super::summary(vec![100.0, 1.0, 2.0, 3.0, 4.0]);
        assert_eq!(summary, Some([1.0, 2.0, 3.0, 4.0, 4.0]));
    }
}
