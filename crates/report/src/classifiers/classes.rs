//! The tables of a corpus with more than two classes.

use garimpo_learn::eval::comparison::{Comparison, Measured};

use super::estimates::macro_f1;
use super::names::label;
use crate::{Document, Table};

pub fn write(document: &mut Document, name: &str, comparison: &Comparison) {
    let rows = Vec::from_iter(
        comparison.all().filter_map(|own| Some((own, own.figures.by_class.as_ref()?))),
    );
    let Some((_, first)) = rows.first() else { return };
    let named = |own: &Measured| label(comparison, own);
    let mut overview = Table::new()
        .text("classifier", rows.iter().map(|(own, _)| named(own)))
        .estimates("macro F1", comparison.all().filter_map(macro_f1));
    for (at, class) in first.classes.iter().enumerate() {
        let scores = rows.iter().map(|(_, figures)| figures.classes[at].f1);
        overview = overview.numbers(&format!("F1 of {}", class.class), 3, scores);
    }
    let each =
        || rows.iter().flat_map(|(own, all)| all.classes.iter().map(move |class| (own, class)));
    let details = Table::new()
        .text("classifier", each().map(|(own, _)| named(own)))
        .text("class", each().map(|(_, class)| &class.class))
        .numbers("precision", 3, each().map(|(_, class)| class.precision))
        .numbers("recall", 3, each().map(|(_, class)| class.recall))
        .numbers("F1", 3, each().map(|(_, class)| class.f1))
        .counts("tested", each().map(|(_, class)| class.support));
    document.subheading("All classes");
    document.table(&format!("{name} macro"), &overview).table(&format!("{name} classes"), &details);

    let learners = rows[..comparison.learners.len()].iter().rev();
    let Some((best, figures)) = learners.max_by(|a, b| a.0.score().total_cmp(&b.0.score())) else {
        return;
    };
    let mut matrix =
        Table::new().text("true class", figures.classes.iter().map(|class| &class.class));
    for (at, class) in figures.classes.iter().enumerate() {
        let counts = figures.confusion_matrix.iter().map(|row| row[at]);
        matrix = matrix.counts(&format!("as {}", class.class), counts);
    }
    document.paragraph(format!(
        "The confusion matrix of {}; metrics.json has each classifier's.",
        named(best)
    ));
    document.table(&format!("{name} confusion"), &matrix);
}
