//! Many machines on one crawl, through NATS JetStream.
