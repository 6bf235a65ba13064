//! Putting a crawl's sites in the queue. Any part of it may be cut short and done again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use garimpo_base::{Error, Result};
use garimpo_crawl::{Goal, Plan, Sources, Truth};
use garimpo_learn::model::Model;
use garimpo_page::site_of;
use serde_json::{Value, json};

use super::format::{Record, encode, unique_name};
use super::{Board, Filed, Order, Server, State, Terms};

const IN_FLIGHT: usize = 64;

pub struct Submission {
    order: Order,
    model: Arc<Model>,
    truth: Option<Truth>,
    sites: Vec<Record>,
}

/// Counts of sites.
#[derive(Debug, Default)]
pub struct Receipt {
    pub added: usize,
    pub retried: usize,
    pub known: usize,
    /// Of those known.
    pub failed: usize,
}

impl Submission {
    /// Checks all that needs no server.
    pub fn new(mut plan: Plan, model: Model, sources: Sources, terms: Terms) -> Result<Self> {
        if plan.limits.max_total.is_some() {
            return Err(Error::input(
                "--max-total cannot hold on a fleet, whose workers share no count; cap each site \
                 with --max-pages",
            ));
        }
        if plan.fetch.replay.is_some() {
            return Err(Error::input(
                "--replay reads a file that the workers do not have; use `toolkit crawl`",
            ));
        }
        let model = Arc::new(model);
        Goal::of(model.clone()).check(&plan)?;
        plan.fetch.check()?;
        plan.scope.sites(&plan.starts)?;
        let mut sites = BTreeMap::new();
        for (place, start) in std::mem::take(&mut plan.starts).into_iter().enumerate() {
            let record = sites.entry(site_of(&start));
            record.or_insert_with_key(|site| Record::new(site.clone())).starts.push((place, start));
        }
        let mut sites: Vec<_> = sites.into_values().collect();
        sites.sort_by_key(|record| record.starts[0].0);
        let order = Order {
            id: unique_name(),
            toolkit: env!("CARGO_PKG_VERSION").to_owned(),
            model_name: sources.model,
            model_digest: model.digest(),
            plan,
            terms,
        };
        Ok(Self { order, model, truth: sources.truth, sites })
    }
}

/// Makes the crawl `name`, or adds to it the sites that it lacks.
pub async fn submit(
    server: &Server,
    name: &str,
    submission: Submission,
    retry_failed: bool,
) -> Result<Receipt> {
    let Submission { order, model, truth, sites } = submission;
    if let Some(record) = sites.iter().find(|site| encode(site).len() > server.max_payload() / 2) {
        return Err(Error::input(format!(
            "{} has more start URLs than fit in one message of {server}; give fewer, or raise its \
             max_payload",
            record.site
        )));
    }
    let board = match Board::find(server, name).await? {
        Some(board) => board,
        None => Board::create(server, name, &order, &model).await?,
    };
    check_settings(name, &board.order, &order)?;
    let known = board.records().await?;
    let places = known.iter().flat_map(|filed| &filed.record.starts).map(|(place, _)| place + 1);
    let first_place = places.max().unwrap_or(0);
    let known: BTreeMap<_, _> = known.iter().map(|filed| (&filed.record.site, filed)).collect();
    for record in &sites {
        known
            .get(&record.site)
            .map_or(Ok(()), |filed| check_starts(name, &filed.record, record))?;
    }
    if let Some(truth) = &truth {
        board.objects.put_truth(truth).await?;
    }
    let changes = stream::iter(sites).map(async |mut record| match known.get(&record.site) {
        Some(filed) => revisit(&board, filed, retry_failed).await,
        None => {
            record.starts.iter_mut().for_each(|(place, _)| *place += first_place);
            let is_new = board.write(&record, 0).await?.is_some();
            board.queue(&record.site).await?;
            Ok(if is_new { Change::Added } else { Change::None })
        }
    });
    let mut changes = std::pin::pin!(changes.buffered(IN_FLIGHT));
    let mut receipt = Receipt::default();
    while let Some(change) = changes.try_next().await? {
        match change {
            Change::Added => receipt.added += 1,
            Change::Retried => receipt.retried += 1,
            Change::None => receipt.known += 1,
            Change::LeftAside => {
                receipt.known += 1;
                receipt.failed += 1;
            }
        }
    }
    tracing::debug!(crawl = name, receipt.added, receipt.retried, receipt.known, "sites submitted");
    Ok(receipt)
}

enum Change {
    Added,
    Retried,
    LeftAside,
    None,
}

async fn revisit(board: &Board, filed: &Filed, retry_failed: bool) -> Result<Change> {
    let Filed { record, revision, .. } = filed;
    match record.state {
        State::Failed if retry_failed => {
            let state = State::Waiting;
            let afresh =
                Record { state, hold: None, failures: 0, workers_lost: 0, ..record.clone() };
            match board.write(&afresh, *revision).await? {
                Some(new) => board.queue_again(&record.site, new).await.map(|()| Change::Retried),
                None => Ok(Change::None),
            }
        }
        State::Failed => Ok(Change::LeftAside),
        // An earlier submit may have ended between the record and the job.
        State::Waiting => board.queue(&record.site).await.map(|()| Change::None),
        State::Running | State::Done => Ok(Change::None),
    }
}

/// Names what differs but gives no values, since a proxy or a header may hold a password.
fn check_settings(name: &str, stored: &Order, given: &Order) -> Result<()> {
    let [stored, given] = [stored, given].map(
        |order| json!({ "model": order.model_digest, "plan": order.plan, "terms": order.terms }),
    );
    let mut names = Vec::new();
    add_differences("", &stored, &given, &mut names);
    if names.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "the crawl `{name}` was submitted with other settings (it differs in: {}); repeat them to \
         add sites to it, or choose another --name",
        names.join(", ")
    )))
}

fn add_differences(name: &str, stored: &Value, given: &Value, names: &mut Vec<String>) {
    match (stored, given) {
        _ if stored == given => (),
        // A duration is an object too.
        (Value::Object(fields), _) if !fields.contains_key("secs") => {
            fields.iter().for_each(|(key, value)| add_differences(key, value, &given[key], names));
        }
        (Value::Array(old), Value::Array(new)) if name == "runs" && old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| add_differences(name, old, new, names));
        }
        _ => {
            let name = if name == "name" { "strategy".to_owned() } else { name.replace('_', " ") };
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
}

/// More start URLs would change a crawl that may be running or done.
fn check_starts(name: &str, stored: &Record, given: &Record) -> Result<()> {
    let known: BTreeSet<_> = stored.starts.iter().map(|(_, url)| url).collect();
    match given.starts.iter().find(|(_, url)| !known.contains(url)) {
        None => Ok(()),
        Some((_, url)) => Err(Error::input(format!(
            "the crawl `{name}` has {} with other start URLs than {}; nothing was added. Leave that \
             URL out, or submit it under another --name",
            stored.site,
            format_args!(
                "{}{}",
                url.origin().ascii_serialization(),
                &url[url::Position::BeforePath..]
            ),
        ))),
    }
}
