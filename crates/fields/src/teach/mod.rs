//! Teaching by example: one row as it should be gives those columns to every page of its template.

mod cut;
mod rule;
mod spot;
mod typed;

use std::collections::BTreeMap;

use garimpo_page::{Layout, Page};
use serde::{Deserialize, Serialize};

use self::rule::{Rule, Survey};
pub use self::typed::column_name;
use crate::candidate::letters;
use crate::cells::Cells;
use crate::{Ballot, Fields, Parts, Reading};

/// Of one column. The oldest are forgotten.
const MAX_EXAMPLES: usize = 50;

/// What one site's examples have taught, by column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lessons(BTreeMap<String, Vec<Lesson>>);

/// What one example has taught of one column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Lesson {
    typed: String,
    rules: Vec<Rule>,
    /// The untaught reading was right on the example, so it may stand where no rule finds anything.
    trusts_reader: bool,
}

/// A typed value that its page does not show.
#[derive(Debug, Clone, PartialEq)]
pub struct Untaught {
    pub column: String,
    pub typed: String,
}

impl std::fmt::Display for Untaught {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { column, typed } = self;
        write!(
            formatter,
            "column `{column}`: {typed:?} is not on the page; copy the value from the page, or empty the cell"
        )
    }
}

impl Lessons {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether this value has been learned for the column.
    pub fn knows(&self, column: &str, typed: &str) -> bool {
        self.0.get(column).is_some_and(|lessons| lessons.iter().any(|lesson| lesson.typed == typed))
    }

    pub fn forget(&mut self, column: &str) {
        self.0.remove(column);
    }

    /// Keeps the values that `older` has [learned](Self::knows) for a column, but not their places.
    pub fn remembering(mut self, older: &Self, column: &str) -> Self {
        let trusts_reader = self.0.get(column).is_some_and(|lessons| lessons[0].trusts_reader);
        let typed = older.0[column].iter().map(|lesson| Lesson {
            typed: lesson.typed.clone(),
            rules: Vec::new(),
            trusts_reader,
        });
        self.0.entry(column.to_owned()).or_default().extend(typed);
        self
    }

    /// Learns from a page and its values, by [`column_name`]. Gives those that it could not find.
    pub fn learn(&mut self, page: &Page, values: &[(String, String)]) -> Vec<Untaught> {
        let layout = Layout::of(page);
        let (cells, read) =
            (Cells::everywhere(page, &layout), Reading::of(page, &layout, Parts::All).fields);
        let (survey, mut untaught) = (Survey::of(&cells), Vec::new());
        for (column, typed) in values {
            let trusts_reader = read.agrees(column, typed);
            let is_constant = typed::is_constant(column);
            let mut rules = if is_constant {
                Vec::new()
            } else {
                survey.rules(typed::finder(column, typed, false))
            };
            if rules.is_empty()
                && !is_constant
                && letters(typed).chars().filter(|sign| sign.is_alphabetic()).count() <= 3
            {
                rules = survey.rules(typed::finder(column, typed, true));
            }
            if rules.is_empty() && !trusts_reader && !is_constant {
                untaught.push(Untaught { column: column.clone(), typed: typed.clone() });
                continue;
            }
            let (lessons, lesson) = (
                self.0.entry(column.clone()).or_default(),
                Lesson { typed: typed.clone(), rules, trusts_reader },
            );
            lessons.retain(|known| *known != lesson);
            lessons.insert(0, lesson);
            lessons.truncate(MAX_EXAMPLES);
        }
        untaught
    }

    /// Puts what the lessons find on a page in its fields, and takes those columns out of the vote.
    pub fn apply(&self, page: &Page, layout: &Layout, fields: &mut Fields, ballot: &mut Ballot) {
        if self.is_empty() {
            return;
        }
        let cells = Cells::everywhere(page, layout);
        let survey = Survey::of(&cells);
        let (constants, others): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(column, _)| typed::is_constant(column));
        for (column, lessons) in others {
            let found = best_value(&survey, lessons);
            if found.is_some() || !lessons.iter().all(|lesson| lesson.trusts_reader) {
                let (text, around) = found.unzip();
                fields.fill(column, text.as_deref(), &around.unwrap_or_default(), &cells);
                column.parse().into_iter().for_each(|column| ballot.strike(column));
            }
        }
        for (column, lessons) in
            constants.into_iter().filter(|(_, lessons)| !lessons[0].trusts_reader)
        {
            fields.fill(column, Some(&lessons[0].typed), "", &cells);
        }
    }
}

/// The value that the rules agree on, and the text around it.
fn best_value(survey: &Survey, lessons: &[Lesson]) -> Option<(String, String)> {
    let mut found = Vec::new();
    for lesson in lessons {
        found.extend(lesson.rules.iter().filter_map(|rule| {
            let (value, sureness, around) = survey.find(rule)?;
            // A place that still has the example's value may be a menu that happened to have it.
            let is_stale = letters(&value) == letters(&lesson.typed);
            Some((
                letters(&value),
                rule.weight * sureness.powi(2) * if is_stale { 0.6 } else { 1.0 },
                value,
                around,
            ))
        }));
    }
    let merit = |key: &String, own: f64| {
        own + 0.15 * found.iter().filter(|other| other.0 == *key).map(|other| other.1).sum::<f64>()
    };
    let best = found.iter().rev().max_by(|a, b| merit(&a.0, a.1).total_cmp(&merit(&b.0, b.1)))?;
    Some((best.2.clone(), best.3.clone()))
}
