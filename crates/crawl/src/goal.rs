//! What a crawl looks for.

use std::sync::Arc;

use garimpo_base::{Error, Result};
use garimpo_learn::features::Task;
use garimpo_learn::model::Model;
use garimpo_page::{Layout, Page};
use garimpo_topic::Profile;

use super::reading::Reading;
use super::steering::Hooks;
use super::{Plan, Reach, StrategyName};
use crate::method::Detector;

#[derive(Clone)]
pub enum Goal {
    /// Each site is crawled by itself.
    Entities(Arc<Model>, Hooks),
    /// All sites share one frontier.
    Topic(Arc<Profile>),
}

impl Goal {
    pub fn of(model: Arc<Model>) -> Self {
        Self::Entities(model, Hooks::default())
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        match self {
            Self::Entities(model, _) => Some(model),
            Self::Topic(_) => None,
        }
    }

    /// With the site's own model, if it has one.
    pub(crate) fn on(&self, site: &str, plan: &Plan) -> Self {
        match (self, plan.by_site.get(site).and_then(|own| own.model.clone())) {
            (Self::Entities(_, hooks), Some(model)) => Self::Entities(model, hooks.clone()),
            _ => self.clone(),
        }
    }

    pub(crate) fn hooks(&self) -> Option<&Hooks> {
        if let Self::Entities(_, hooks) = self { Some(hooks) } else { None }
    }

    pub fn is_topic(&self) -> bool {
        self.model().is_none()
    }

    /// A program's `own_score` stands in for the model's.
    pub(crate) fn read(&self, page: &Page, own_score: Option<f64>, seeks_hidden: bool) -> Reading {
        let layout = Layout::of(page);
        match self {
            Self::Entities(model, _) => Reading::of(
                page,
                &layout,
                own_score.unwrap_or_else(|| model.laid_out_probability(page, &layout)),
                None,
                seeks_hidden,
            ),
            Self::Topic(profile) => {
                let topic = profile.read(page, &layout);
                Reading::of(page, &layout, topic.similarity, Some(topic), false)
            }
        }
    }

    /// The name and value by which a stored crawl knows its goal.
    pub(super) fn identity(&self) -> (&'static str, String) {
        match self {
            Self::Entities(_, hooks) if hooks.page_scorer.is_some() => {
                ("model", "a program's own".to_owned())
            }
            Self::Entities(model, _) => ("model", model.digest()),
            Self::Topic(profile) => ("topic", profile.digest()),
        }
    }

    /// Refuses a plan that cannot serve this goal.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        if let Some(model) = self.model() {
            let own = plan.by_site.values().filter_map(|site| site.model.as_ref());
            own.chain([model]).try_for_each(|model| model.require(Task::Page).map(drop))?;
            if plan.scope.reach == Reach::Web {
                return Err(Error::input("--scope web needs --like; choose site, host or path"));
            }
        }
        if !plan.wanted.examples.is_empty() && plan.runs[0].detector != Detector::Templates {
            return Err(Error::input(
                "--examples are matched by template; add --detector templates",
            ));
        }
        let mut parts = plan.runs.iter().flat_map(|run| &run.without);
        if let Some(part) = parts.find(|part| !part.serves(self.is_topic())) {
            let method = if self.is_topic() { "adaptive" } else { "topic" };
            return Err(Error::input(format!(
                "{part} is a part of the strategy {method} only; leave it out"
            )));
        }
        for strategy in plan.runs.iter().map(|run| run.strategy) {
            let problem = match strategy {
                StrategyName::Adaptive | StrategyName::Andaluz if self.is_topic() => {
                    "looks for entities; with --like, choose topic, soares, bfs or random"
                }
                StrategyName::Topic | StrategyName::Soares if !self.is_topic() => {
                    "follows a topic; give example documents with --like"
                }
                StrategyName::Custom
                    if self.hooks().is_none_or(|hooks| hooks.strategy.is_none()) =>
                {
                    "is for programs that bring their own through the library; choose another"
                }
                _ => continue,
            };
            return Err(Error::input(format!("the strategy {strategy} {problem}")));
        }
        Ok(())
    }
}
