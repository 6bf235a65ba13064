use garimpo_base::{Error, Result};
use garimpo_learn::features::{
    FeatureSet, FeatureSettings, Observation, Task, Vocabulary, observe_link, observe_page,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FeatureOptions;
use super::input::{parse_page, parse_url};

/// A page or a link that is held in memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample<'a> {
    /// In any encoding. A link needs none.
    pub html: &'a [u8],
    /// A page needs none.
    pub url: Option<&'a str>,
    /// The text of the link; by default the page's title.
    pub anchor: Option<&'a str>,
    /// `Rich` keeps only the terms that several sites use.
    pub site: &'a str,
}

/// Turns pages or links into sparse feature vectors, for a learner of your own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Vectorizer(Vocabulary);

impl Vectorizer {
    /// Takes its vocabulary and its scales from the training side.
    pub fn fit(
        task: Task,
        set: FeatureSet,
        options: &FeatureOptions,
        training: &[Sample],
    ) -> Result<Self> {
        let settings = options.settings(set);
        let mut sites = Vec::from_iter(training.iter().map(|sample| sample.site));
        sites.sort_unstable();
        let seen = observe(task, &settings, training)?;
        let places =
            training.iter().map(|sample| sites.partition_point(|site| *site < sample.site));
        Ok(Self(Vocabulary::fit(task, &settings, &Vec::from_iter(seen.iter().zip(places)))))
    }

    /// Each column's name.
    pub fn names(&self) -> &[String] {
        self.0.names()
    }

    /// For each sample, the columns that are not 0, in rising order, with their values.
    pub fn transform(&self, samples: &[Sample]) -> Result<Vec<Vec<(u32, f32)>>> {
        Ok(observe(self.0.task(), self.0.settings(), samples)?
            .par_iter()
            .map(|seen| self.0.row(seen))
            .collect())
    }
}

fn observe(task: Task, settings: &FeatureSettings, samples: &[Sample]) -> Result<Vec<Observation>> {
    let one = |sample: &Sample| match task {
        Task::Link => {
            let url =
                parse_url(sample.url.ok_or_else(|| Error::input("a link needs a URL; give one"))?)?;
            let title = || parse_page(sample.html, None).map(|page| page.title);
            Ok(observe_link(
                &url,
                &sample.anchor.map_or_else(title, |own| Ok(own.to_owned()))?,
                settings,
            ))
        }
        _ => Ok(observe_page(&parse_page(sample.html, sample.url)?, settings)),
    };
    samples.par_iter().map(one).collect()
}
