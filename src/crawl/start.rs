//! Ties a plan to a folder, and sets the engine going.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::scope::Bounds;
use super::{Crawl, Goal, Halt, Plan, Sink, Store, history, run};
use crate::error::{Error, Result};
use crate::fetch::Client;

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Runtime::new()
        .map_err(|error| Error::Failed(format!("cannot start threads: {error}")))
}

/// Crawls into `folder`, or resumes the same crawl there. Ctrl-C ends it early, in good order.
pub fn crawl(plan: &Plan, goal: &Goal, folder: &Path, sink: Sink) -> Result<Crawl> {
    crawl_after(plan, goal, folder, sink, |_| Ok(()))
}

/// As [`crawl`], in a visit that stays open until the caller has written its files and closed it.
/// With `refresh`, a crawl whose last visit has ended gets a new one.
pub fn visit(plan: &Plan, goal: &Goal, folder: &Path, refresh: bool, sink: Sink) -> Result<Crawl> {
    crawl_after(plan, goal, folder, sink, |store| history::prepare(store, plan, goal, refresh))
}

fn crawl_after(
    plan: &Plan,
    goal: &Goal,
    folder: &Path,
    sink: Sink,
    prepare: impl FnOnce(&Arc<Store>) -> Result<()>,
) -> Result<Crawl> {
    runtime()?.block_on(async {
        // A plan that cannot run leaves no folder behind.
        sites_of(plan, goal)?;
        let client = Client::new(&plan.fetch)?;
        let store = Arc::new(Store::open(folder)?);
        prepare(&store)?;
        run(plan, goal, store, &client, Halt::on_ctrl_c(), sink).await
    })
}

pub(super) fn sites_of(plan: &Plan, goal: &Goal) -> Result<Vec<Bounds>> {
    goal.check(plan)?;
    if goal.is_topic() {
        Ok(vec![plan.scope.web(&plan.starts)?])
    } else {
        plan.scope.sites(&plan.starts)
    }
}

/// Ties the store to this crawl. Limits and manners are left out, so that a resumed crawl may change them.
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
    let crawl = json!({
        "start_urls": starts,
        goal_kind: goal_digest,
        "strategy": plan.runs[0].name,
        "scope": plan.scope,
        "render": plan.fetch.render,
    });
    let mut settings = Map::from_iter([("crawl".to_owned(), crawl)]);
    settings.extend(plan.runs.iter().map(|run| (format!("run {}", run.name), json!(run))));
    let sites: Vec<_> = sites_of(plan, goal)?.into_iter().map(|bounds| bounds.name).collect();
    let lists =
        [("starts", json!(plan.starts)), ("sites", json!(sites)), ("runs", json!(plan.runs))];
    settings.extend(lists.map(|(name, list)| (name.to_owned(), list)));
    Ok(settings)
}
