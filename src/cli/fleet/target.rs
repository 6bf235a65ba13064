//! The flags that say which server, and which crawl on it.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use garimpo_base::Result;
use garimpo_fleet::{Access, Server};

use crate::cli::terminal;

const LOCAL_SERVER: &str = "nats://127.0.0.1:4222";

// clap neither checks the URL nor reads the variables: its errors and help would print them.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Target {
    /// The NATS server, or a cluster's with commas between. A login goes in the URL, or in
    /// NATS_USER and NATS_PASSWORD, or NATS_TOKEN [default: NATS_URL, else nats://127.0.0.1:4222]
    #[arg(long, value_name = "NATS_URL")]
    server: Option<String>,
    /// Which crawl on that server
    #[arg(long, default_value = "default", value_parser = crawl_name)]
    pub name: String,
    /// A user's .creds file [default: NATS_CREDS]
    #[arg(long, value_name = "FILE", conflicts_with = "nkey")]
    creds: Option<PathBuf>,
    /// A file with a user's NKey seed [default: NATS_NKEY]
    #[arg(long, value_name = "FILE")]
    nkey: Option<PathBuf>,
    /// The PEM certificate of the authority that signed the server's [default: NATS_CA]
    #[arg(long, value_name = "FILE")]
    tlsca: Option<PathBuf>,
    /// A PEM certificate to show the server [default: NATS_CERT]
    #[arg(long, value_name = "FILE")]
    tlscert: Option<PathBuf>,
    /// Its PEM private key [default: NATS_KEY]
    #[arg(long, value_name = "FILE")]
    tlskey: Option<PathBuf>,
}

fn crawl_name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |sign: char| sign.is_ascii_alphanumeric() || "-_".contains(sign);
    let is_name = (1..=64).contains(&text.len()) && text.chars().all(is_allowed);
    is_name.then(|| text.to_owned()).ok_or("expected up to 64 letters a to z, digits, - and _")
}

impl Target {
    pub async fn connect(&self) -> Result<Server> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let file = |flag: &Option<PathBuf>, name| flag.clone().or(variable(name).map(Into::into));
        let (user, password) = match variable("NATS_USER") {
            Some(user) => (Some(user), variable("NATS_PASSWORD")),
            None => (variable("NATS_TOKEN"), None),
        };
        let access = Access {
            urls: self.server.clone().or(variable("NATS_URL")).unwrap_or(LOCAL_SERVER.to_owned()),
            user,
            password,
            creds: file(&self.creds, "NATS_CREDS").filter(|_| self.nkey.is_none()),
            nkey: file(&self.nkey, "NATS_NKEY"),
            authority: file(&self.tlsca, "NATS_CA"),
            certificate: file(&self.tlscert, "NATS_CERT"),
            key: file(&self.tlskey, "NATS_KEY"),
        };
        Server::connect(&access, Arc::new(terminal::warn)).await
    }
}
