//! Paired tests and mean ranks, of classifiers and of crawl strategies alike.

use garimpo_learn::eval::paired::{DRAWS, LEVEL};
use garimpo_learn::eval::ranks::Ranks;

use crate::plot::critical_difference;
use crate::{Document, Estimate, Table};

pub struct Tested<'a> {
    pub names: [&'a str; 2],
    pub gap: Estimate,
    pub p: f64,
    pub p_adjusted: f64,
}

pub fn table(figure: &str, tests: &[Tested]) -> Table {
    let verdict = |test: &Tested| match test.p_adjusted <= LEVEL {
        true => format!("{} is better", test.names[usize::from(test.gap.value < 0.0)]),
        false => "no clear difference".to_owned(),
    };
    Table::new()
        .text("a", tests.iter().map(|test| test.names[0]))
        .text("b", tests.iter().map(|test| test.names[1]))
        .estimates(&format!("{figure} of a less b"), tests.iter().map(|test| test.gap))
        .numbers("p", 4, tests.iter().map(|test| test.p))
        .numbers("Holm p", 4, tests.iter().map(|test| test.p_adjusted))
        .text("at 0.05", tests.iter().map(verdict))
}

/// `units` is how many independent sites the tests rest on.
pub fn add_tests(
    document: &mut Document,
    name: &str,
    figure: &str,
    tests: &[Tested],
    units: usize,
) {
    if tests.is_empty() {
        return;
    }
    let least = (2.0 / 2.0_f64.powi(units.min(64) as i32)).max(1.0 / (DRAWS + 1) as f64);
    let mut text =
        "Each p is two-sided, from swapping the two methods' results on whole sites. Holm's \
                    correction covers all the pairs of this table."
            .to_owned();
    if least * tests.len() as f64 > LEVEL {
        text += " With so few sites and so many pairs, no difference can reach 0.05: add sites, or name fewer pairs.";
    }
    document.subheading("Paired tests").paragraph(text);
    document.table(&format!("{name} tests"), &table(figure, tests));
}

/// `over` names the data sets, in the plural.
pub fn add_ranks(document: &mut Document, name: &str, over: &str, ranks: &Ranks) {
    let Ranks { mean_ranks, data_sets, p, critical_difference: least } = ranks;
    let table = Table::new().text("method", mean_ranks.iter().map(|(name, _)| name)).numbers(
        "mean rank",
        2,
        mean_ranks.iter().map(|(_, rank)| *rank),
    );
    let title = format!("Mean ranks over {data_sets} {over}");
    document.subheading(&title).paragraph(format!(
        "Rank 1 is the best. Friedman's test that all are alike gives p = {p:.4}. By Nemenyi's test, two \
         methods differ at 0.05 if their mean ranks are {least:.2} or more apart; a bar joins those that do not."
    ));
    let name = format!("{name} ranks");
    document.plot(&name, critical_difference(&title, ranks)).table(&name, &table);
}
