//! Sets the engine going in a folder.

use std::path::Path;
use std::sync::Arc;

use garimpo_base::{Progress, Result};
use garimpo_fetch::Client;

use crate::claim::sites_of;
use crate::{Crawl, Goal, Halt, Plan, Store, history, run};

/// Crawls into `folder`, or resumes the same crawl there. Cancelling ends it early, in good order.
///
/// A visit for entities stays open until the caller has written its files and closed it. With
/// `refresh`, a crawl whose last visit has ended gets a new one.
pub fn crawl(
    plan: &Plan,
    goal: &Goal,
    folder: &Path,
    refresh: bool,
    progress: &Progress,
) -> Result<Crawl> {
    garimpo_fetch::runtime()?.block_on(async {
        // A plan that cannot run leaves no folder behind.
        sites_of(plan, goal)?;
        let client = Client::new(&plan.fetch)?;
        let store = Arc::new(Store::open(folder)?);
        if !goal.is_topic() {
            history::prepare(&store, plan, goal, refresh)?;
        }
        run(plan, goal, store, &client, Halt::default(), progress).await
    })
}
