//! One named crawl on the server: its order, its records and its queue.

use std::collections::BTreeMap;
use std::time::SystemTime;

use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::context::GetStreamErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::jetstream::{self, ErrorCode, kv};
use futures_util::{StreamExt, TryStreamExt};
use garimpo_base::{Error, Result};
use garimpo_learn::model::Model;
use tokio::time::timeout;

use super::Server;
use super::format::{Job, Order, Record, decode, encode, key_of};
use super::objects::Objects;
use super::room::Room;
use super::server::PATIENCE;

const PREFIX: &str = "garimpo-";
const ORDER_KEY: &str = "order";
const CONSUMER: &str = "workers";

pub struct Board {
    pub order: Order,
    pub(super) server: Server,
    pub(super) objects: Objects,
    /// Of the queue's stream and of both buckets.
    name: String,
    records: kv::Store,
}

/// A record as the server has it.
pub struct Filed {
    pub record: Record,
    pub(super) revision: u64,
    /// By the server's clock.
    pub written: SystemTime,
}

impl Filed {
    fn of(entry: &kv::Entry) -> Result<Self> {
        let record = decode(&entry.value)?;
        Ok(Self { record, revision: entry.revision, written: entry.created.into() })
    }
}

impl Server {
    async fn has_stream(&self, stream: &str) -> Result<bool> {
        let Err(error) = self.jetstream.get_stream(stream).await else { return Ok(true) };
        match error.kind() {
            GetStreamErrorKind::JetStream(why)
                if why.error_code() == ErrorCode::STREAM_NOT_FOUND =>
            {
                Ok(false)
            }
            _ => Err(self.failed("look for the crawl", error)),
        }
    }

    /// Says that `name` is not here, and which crawls are.
    pub async fn no_such_crawl(&self, name: &str) -> Error {
        let streams = self.jetstream.stream_names().try_collect::<Vec<_>>().await;
        let mut streams = streams.unwrap_or_default();
        streams.sort();
        let names: Vec<_> = streams.iter().filter_map(|name| name.strip_prefix(PREFIX)).collect();
        let remedy = match names.is_empty() {
            true => "`toolkit fleet submit` makes one".to_owned(),
            false => format!("choose a --name from: {}", names.join(", ")),
        };
        Error::input(format!("{self} has no crawl named `{name}`; {remedy}"))
    }

    /// Deletes all of a crawl, or what is left of one.
    pub async fn remove(&self, name: &str) -> Result<()> {
        let mut found = false;
        for kind in ["KV_", "OBJ_", ""] {
            let stream = format!("{kind}{PREFIX}{name}");
            if self.has_stream(&stream).await? {
                let deleted = self.jetstream.delete_stream(&stream).await;
                deleted.map_err(|error| self.failed("remove the crawl", error))?;
                found = true;
            }
        }
        if found { Ok(()) } else { Err(self.no_such_crawl(name).await) }
    }
}

impl Board {
    pub async fn open(server: &Server, name: &str) -> Result<Self> {
        match Self::find(server, name).await? {
            Some(board) => Ok(board),
            None => Err(server.no_such_crawl(name).await),
        }
    }

    pub(super) async fn find(server: &Server, name: &str) -> Result<Option<Self>> {
        let name = format!("{PREFIX}{name}");
        if !server.has_stream(&format!("KV_{name}")).await? {
            return Ok(None);
        }
        let records = server.jetstream.get_key_value(&name).await;
        let records = records.map_err(|error| server.failed("open the crawl", error))?;
        let order = records.get(ORDER_KEY).await;
        let Some(order) = order.map_err(|error| server.failed("read the crawl", error))? else {
            return Ok(None);
        };
        let (order, objects) = (decode(&order)?, Objects::open(server, &name).await?);
        Ok(Some(Self { order, server: server.clone(), objects, name, records }))
    }

    /// The order is written last, so a crawl is there whole or not at all. Of two at once, one wins.
    pub(super) async fn create(
        server: &Server,
        name: &str,
        order: &Order,
        model: &Model,
    ) -> Result<Self> {
        let (bucket, num_replicas) = (format!("{PREFIX}{name}"), order.terms.replicas);
        let room = Room::on(server, &order.terms).await?;
        let queue = server.jetstream.create_stream(stream::Config {
            name: bucket.clone(),
            subjects: vec![format!("{bucket}.*")],
            retention: RetentionPolicy::WorkQueue,
            max_bytes: room.each_other,
            discard: stream::DiscardPolicy::New,
            num_replicas,
            ..Default::default()
        });
        queue.await.map_err(|error| server.failed("make the queue", error))?;
        Objects::create(server, &bucket, num_replicas, room.objects)
            .await?
            .put_model(model)
            .await?;
        // The bucket that `create_key_value` would make, which fails on a server before 2.10.
        let records = server.jetstream.create_stream(stream::Config {
            name: format!("KV_{bucket}"),
            subjects: vec![format!("$KV.{bucket}.>")],
            max_messages_per_subject: 1,
            max_bytes: room.each_other,
            discard: stream::DiscardPolicy::New,
            allow_rollup: true,
            allow_direct: true,
            deny_delete: true,
            num_replicas,
            ..Default::default()
        });
        records.await.map_err(|error| server.failed("make the records' bucket", error))?;
        let records = server.jetstream.get_key_value(bucket).await;
        let records = records.map_err(|error| server.failed("open the crawl", error))?;
        match records.update(ORDER_KEY, encode(order), 0).await {
            Err(error) if !is_conflict(&error) => Err(server.failed("store the settings", error)),
            _ => Self::open(server, name).await,
        }
    }

    pub(super) async fn record(&self, site: &str) -> Result<Option<Filed>> {
        let entry = self.records.entry(key_of(site)).await;
        let entry = entry.map_err(|error| self.server.failed("read a record", error))?;
        entry.as_ref().map(Filed::of).transpose()
    }

    /// Writes a record over `revision`, or over none if that is 0, and gives the new revision.
    /// Gives none if the server has another. After an error it may have been written, or may yet be.
    pub(super) async fn write(&self, record: &Record, revision: u64) -> Result<Option<u64>> {
        match self.records.update(key_of(&record.site), encode(record), revision).await {
            Ok(revision) => Ok(Some(revision)),
            Err(error) if is_conflict(&error) => Ok(None),
            Err(error) => Err(self.server.failed("write a record", error)),
        }
    }

    /// Every site, in the order submitted.
    pub async fn records(&self) -> Result<Vec<Filed>> {
        let failed = |error: &dyn std::fmt::Display| self.server.failed("read the records", error);
        let state = self.records.stream.get_info().await.map_err(|error| failed(&error))?.state;
        let entries = self.records.watch_from_revision(">", 1).await;
        let mut entries = entries.map_err(|error| failed(&error))?;
        // The bucket has one message for each key, and one that is rewritten moves to the end.
        let (mut found, mut revision) = (BTreeMap::new(), 0);
        while revision < state.last_sequence || found.len() as u64 + 1 < state.messages {
            let entry = timeout(PATIENCE, entries.next()).await.map_err(|error| failed(&error))?;
            let entry = entry.ok_or_else(|| failed(&"they ended early"))?;
            let entry = entry.map_err(|error| failed(&error))?;
            revision = entry.revision;
            if entry.key != ORDER_KEY {
                found.insert(entry.key.clone(), Filed::of(&entry)?);
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|filed| filed.record.starts.first().map(|(place, _)| *place));
        Ok(found)
    }

    /// Queues a job for the site, unless the queue has one. This needs no duplicate window.
    pub(super) async fn queue(&self, site: &str) -> Result<()> {
        self.publish(site, PublishMessage::build().expected_last_subject_sequence(0)).await
    }

    /// Queues a job beside any that the site has, which may be stuck or about to be acknowledged.
    /// The duplicate window only spares the queue the same job from several workers.
    pub(super) async fn queue_again(&self, site: &str, revision: u64) -> Result<()> {
        self.publish(site, PublishMessage::build().message_id(revision.to_string())).await
    }

    async fn publish(&self, site: &str, message: PublishMessage) -> Result<()> {
        let job = encode(&Job { crawl: self.order.id.clone(), site: site.to_owned() });
        let subject = format!("{}.{}", self.name, key_of(site));
        let jetstream = &self.server.jetstream;
        match async { jetstream.send_publish(subject, message.payload(job)).await?.await }.await {
            Err(error) if !is_conflict(&error) => Err(self.server.failed("queue a job", error)),
            _ => Ok(()),
        }
    }

    /// The one consumer that all workers pull from.
    pub(super) async fn consumer(&self) -> Result<PullConsumer> {
        let config = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.order.terms.deadline,
            // Records count the tries: the server would count hand-backs too, and give no reason.
            max_deliver: -1,
            // The defaults, 1,000 and 512, would cap the whole fleet.
            max_ack_pending: -1,
            max_waiting: 10_000,
            ..Default::default()
        };
        let queue = self.server.jetstream.get_stream(&self.name).await;
        let queue = queue.map_err(|error| self.server.failed("open the queue", error))?;
        let consumer = queue.get_or_create_consumer(CONSUMER, config).await;
        consumer.map_err(|error| self.server.failed("join the queue", error))
    }

    /// Whether no job is waiting or out with a worker. After a crash of the server, the stream and
    /// its consumer may disagree; the word of either will do, since the records have the last.
    pub(super) async fn is_queue_empty(&self) -> Result<bool> {
        let queue = self.server.jetstream.get_stream(&self.name).await;
        let queue = queue.map_err(|error| self.server.failed("open the queue", error))?;
        let jobs = queue.consumer_info(CONSUMER).await;
        let jobs = jobs.map_err(|error| self.server.failed("count the jobs", error))?;
        Ok(queue.cached_info().state.messages == 0
            || jobs.num_pending == 0 && jobs.num_ack_pending == 0)
    }
}

/// Whether another write came first. A replicated stream has a code of its own for that.
fn is_conflict(error: &(dyn std::error::Error + 'static)) -> bool {
    let codes =
        [ErrorCode::STREAM_WRONG_LAST_SEQUENCE, ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT];
    let causes = std::iter::successors(Some(error), |error| error.source());
    let mut answers = causes.filter_map(|cause| cause.downcast_ref::<jetstream::Error>());
    answers.any(|answer| codes.contains(&answer.error_code()))
}
