//! Tells the classes that are not entities apart, in a corpus of more than two.

use garimpo_base::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::features::{Row, View};
use crate::learner::{Scorer, Settings, Training, fit_with_views};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Classes {
    /// The entities' first.
    pub names: Vec<String>,
    /// For each other class of the training side: its place among the names, and its scorer against
    /// the rest of them. A lone one needs none.
    others: Vec<(usize, Option<Scorer>)>,
}

impl Classes {
    /// `places` has each training row's class.
    pub fn fit(
        names: &[String],
        places: &[usize],
        settings: &Settings,
        training: &Training,
        views: &[View],
    ) -> Result<Self> {
        let rows = Vec::from_iter((0..places.len()).filter(|&row| !training.y[row]));
        let mut present = Vec::from_iter(rows.iter().map(|&row| places[row]));
        present.sort_unstable();
        present.dedup();
        let others = training.with_rows(&rows, |others| {
            let fit = |&class: &usize| {
                let y = Vec::from_iter(rows.iter().map(|&row| places[row] == class));
                let scorer = || fit_with_views(settings, &Training { y: &y, ..*others }, views);
                Ok((class, (present.len() > 1).then(scorer).transpose()?))
            };
            present.par_iter().map(fit).collect::<Result<_>>()
        })?;
        Ok(Self { names: names.to_vec(), others })
    }

    /// The place of the likeliest class of a row that is no entity.
    pub fn other(&self, row: &Row) -> usize {
        let scored = self.others.iter().map(|(class, scorer)| {
            (scorer.as_ref().map_or(0.0, |scorer| scorer.log_odds(row)), *class)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, class)| class)
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        !self.others.is_empty()
            && self.others.iter().all(|(class, scorer)| {
                *class < self.names.len()
                    && scorer.as_ref().is_none_or(|scorer| scorer.validate(columns).is_ok())
            })
    }
}
