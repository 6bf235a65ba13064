//! Information gain as a table and a plot.

use garimpo_learn::eval::ranking::Ranked;

use super::{Bars, Document, Table};

pub fn table(ranking: &[Ranked]) -> Table {
    Table::new()
        .counts("rank", 1..=ranking.len())
        .text("feature", ranking.iter().map(|feature| &feature.name))
        .numbers("gain", 4, ranking.iter().map(|feature| feature.gain))
        .numbers("mean in entities", 3, ranking.iter().map(|feature| feature.entity_mean))
        .numbers("mean in others", 3, ranking.iter().map(|feature| feature.other_mean))
}

/// Plots the first `count` features.
pub fn plot(document: &mut Document, name: &str, ranking: &[Ranked], count: usize) {
    let best = &ranking[..count.min(ranking.len())];
    let title = format!("Information gain: the best {} of {} features", best.len(), ranking.len());
    let bars = Bars::new(&title, "bits", best.iter().map(|feature| &feature.name));
    document.plot(
        name,
        bars.series("gain", best.iter().map(|feature| feature.gain)).horizontal().svg(),
    );
}
