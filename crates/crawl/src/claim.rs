//! Ties a store to one plan.

use garimpo_base::Result;
use garimpo_base::hex;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::plan::Wanted;
use crate::scope::Bounds;
use crate::{Goal, Plan, Store};

pub(super) fn sites_of(plan: &Plan, goal: &Goal) -> Result<Vec<Bounds>> {
    goal.check(plan)?;
    if goal.is_topic() {
        Ok(vec![plan.scope.web(&plan.starts)?])
    } else {
        plan.scope.sites(&plan.starts)
    }
}

/// Ties the store to this crawl. Limits and politeness are left out, so that a resumed crawl may change them.
pub fn claim(store: &Store, plan: &Plan, goal: &Goal) -> Result<()> {
    settings_of(plan, goal)?.iter().try_for_each(|(name, value)| match value {
        Value::Object(_) => store.claim(name, value),
        _ => store.set(name, value),
    })
}

/// What the store keeps of a plan. The objects make the crawl this crawl; the lists come last.
pub(super) fn settings_of(plan: &Plan, goal: &Goal) -> Result<Map<String, Value>> {
    let starts: std::collections::BTreeSet<_> = plan.starts.iter().collect();
    let (goal_kind, goal_digest) = goal.identity();
    let mut crawl = json!({
        "start_urls": starts,
        goal_kind: goal_digest,
        "strategy": plan.runs[0].name,
        "scope": plan.scope,
        "render": plan.fetch.render,
    });
    if plan.wanted != Wanted::default() {
        crawl["examples_or_language"] = hex(&Sha256::digest(json!(plan.wanted).to_string())).into();
    }
    for (site, own) in &plan.by_site {
        let model = own.model.as_ref().map(|model| model.digest());
        if model.is_some() || own.language.is_some() || own.render.is_some() {
            crawl["site_settings"][site] =
                json!({ "model": model, "language": own.language, "render": own.render });
        }
    }
    let mut settings = Map::from_iter([("crawl".to_owned(), crawl)]);
    settings.extend(plan.runs.iter().map(|run| (format!("run {}", run.name), json!(run))));
    let sites: Vec<_> = sites_of(plan, goal)?.into_iter().map(|bounds| bounds.name).collect();
    let lists = [
        ("starts", json!(plan.starts)),
        ("sites", json!(sites)),
        ("runs", json!(plan.runs)),
        ("wanted", json!([plan.wanted])),
    ];
    settings.extend(lists.map(|(name, list)| (name.to_owned(), list)));
    settings.extend(plan.taught.as_ref().map(|rows| ("taught".to_owned(), json!(rows))));
    settings.extend(plan.kept.clone());
    Ok(settings)
}
