//! Reaching the NATS server. No message here repeats anything that may be a secret.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_nats::jetstream::context::RequestErrorKind;
use async_nats::jetstream::response::Response;
use async_nats::{ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr, jetstream};
use garimpo_base::{Error, Result, files};
use garimpo_page::text;
use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;
use url::Url;

use super::Log;

/// A connection that was cut without notice is found out after three of these.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// For the next message of a long answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const MAX_KEY_FILE: usize = 1 << 20;

/// Where the server is, and who we are. It has no `Debug`, so that it cannot be logged.
#[derive(Default)]
pub struct Access {
    /// One URL, or a cluster's with commas between. What they say of the user comes first.
    pub urls: String,
    /// Without a password it is a token, as in NATS's own tools.
    pub user: Option<String>,
    pub password: Option<String>,
    pub creds: Option<PathBuf>,
    pub nkey: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Server {
    pub(super) jetstream: jetstream::Context,
    /// Hosts and ports only.
    address: String,
}

impl Server {
    /// Connects, and from then on reconnects for as long as it takes.
    pub async fn connect(access: &Access, log: Log) -> Result<Self> {
        let urls = parse_urls(&access.urls)?;
        let servers = urls.iter().map(without_login).collect::<Result<Vec<_>>>()?;
        let named = servers.iter().map(|server| format!("{}:{}", server.host(), server.port()));
        let address = named.collect::<Vec<_>>().join(",");
        let options = with_tls(with_login(access, &urls)?, access)?
            .name("garimpo")
            .ping_interval(PING_INTERVAL)
            .request_timeout(Some(REQUEST_TIMEOUT))
            .event_callback(move |event| {
                match event {
                    Event::Disconnected => log("lost the NATS server; reconnecting".to_owned()),
                    Event::ServerError(error) => log(format!("the NATS server says: {error}")),
                    _ => (),
                }
                std::future::ready(())
            });
        let client = options.connect(servers).await.map_err(|error| refused(&address, &error))?;
        let server = Self { jetstream: jetstream::new(client), address };
        // Not `query_account`, which cannot parse the answer of a server before 2.10.
        let problem = match server.jetstream.request("INFO", &()).await {
            Ok(Response::Ok(IgnoredAny)) => return Ok(server),
            Ok(Response::Err { error }) => error.to_string(),
            Err(error) if error.kind() == RequestErrorKind::NoResponders => error.to_string(),
            Err(error) => {
                return Err(server.failed("use JetStream; this user may lack permission", error));
            }
        };
        Err(Error::Failed(format!(
            "{server} offers no JetStream ({problem}); start it as `nats-server -js`, or enable \
             JetStream for this account"
        )))
    }

    pub(super) fn is_connected(&self) -> bool {
        self.jetstream.client().connection_state() == async_nats::connection::State::Connected
    }

    pub(super) fn max_payload(&self) -> usize {
        self.jetstream.client().max_payload()
    }

    pub(super) fn failed(&self, to: &str, error: impl Display) -> Error {
        Error::Failed(format!("{self}: cannot {to} ({error})"))
    }
}

impl Display for Server {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the NATS server at {}", self.address)
    }
}

fn bad_url() -> Error {
    Error::input(
        "--server (or NATS_URL) is not a NATS URL; write nats://HOST:PORT or tls://HOST:PORT, with \
         USER:PASSWORD@ or TOKEN@ before the host if need be, and their , / ? # percent-encoded",
    )
}

fn parse_urls(text: &str) -> Result<Vec<Url>> {
    // An unescaped sign in a password would make part of it a host, to be looked up and printed.
    let needs_schemes = text.contains('@') && text.contains(',');
    let parse = |part: &str| {
        let scheme = if part.contains("://") || needs_schemes { "" } else { "nats://" };
        Url::parse(&format!("{scheme}{}", part.trim())).ok().filter(|url| {
            matches!(url.scheme(), "nats" | "tls")
                && url.has_host()
                && matches!(url.path(), "" | "/")
                && url.query().or(url.fragment()).is_none()
        })
    };
    text.split(',').map(|part| parse(part).ok_or_else(bad_url)).collect()
}

fn without_login(url: &Url) -> Result<ServerAddr> {
    let mut url = url.clone();
    url.set_password(None).and(url.set_username("")).map_err(|()| bad_url())?;
    ServerAddr::from_url(url).map_err(|_| bad_url())
}

/// async-nats does not read a login from the URL by itself.
fn with_login(access: &Access, urls: &[Url]) -> Result<ConnectOptions> {
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let login = match urls.iter().find(|url| !url.username().is_empty()) {
        Some(url) => (Some(decoded(url.username())), url.password().map(decoded)),
        None => (access.user.clone(), access.password.clone()),
    };
    let mut options = match login {
        (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
        (Some(token), None) => ConnectOptions::with_token(token),
        (None, _) => ConnectOptions::new(),
    };
    if let Some(path) = &access.creds {
        options = options.credentials(&key_file(path, "--creds")?).map_err(|_| {
            Error::in_file(path, "is not a NATS .creds file, with a user's JWT and seed")
        })?;
    } else if let Some(path) = &access.nkey {
        let text = key_file(path, "--nkey")?;
        let seed = text.lines().find(|line| line.starts_with("SU")).ok_or_else(|| {
            Error::in_file(path, "has no user's NKey seed, which is a line that starts with SU")
        })?;
        options = options.nkey(seed.to_owned());
    }
    Ok(options)
}

/// Its lines, trimmed. A path that cannot be read is not repeated: it may be the key itself.
fn key_file(path: &Path, flag: &str) -> Result<String> {
    if !path.exists() {
        return Err(Error::input(format!(
            "{flag} (or its variable) names no file; check the path"
        )));
    }
    let bytes = files::read(path, MAX_KEY_FILE)?;
    let text = text::decode(&bytes);
    let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

fn with_tls(mut options: ConnectOptions, access: &Access) -> Result<ConnectOptions> {
    let pem = |path: &PathBuf, flag| match key_file(path, flag)?.contains("-----BEGIN ") {
        true => Ok(path.clone()),
        false => Err(Error::in_file(path, format!("is not a PEM file, which {flag} takes"))),
    };
    if let Some(path) = &access.authority {
        options = options.add_root_certificates(pem(path, "--tlsca")?);
    }
    match (&access.certificate, &access.key) {
        (Some(certificate), Some(key)) => {
            Ok(options
                .add_client_certificate(pem(certificate, "--tlscert")?, pem(key, "--tlskey")?))
        }
        (None, None) => Ok(options),
        _ => Err(Error::input("--tlscert and --tlskey (NATS_CERT and NATS_KEY) go together")),
    }
}

fn refused(address: &str, error: &ConnectError) -> Error {
    let is_tls = ["certificate", "alert"].iter().any(|word| error.to_string().contains(word));
    let remedy = match error.kind() {
        ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
            "check the user and password or token (in the URL, or NATS_USER, NATS_PASSWORD and \
             NATS_TOKEN), --creds or --nkey"
        }
        kind if kind == ConnectErrorKind::Tls || is_tls => {
            "check --tlsca, and --tlscert and --tlskey if it asks for a client's certificate"
        }
        _ => "check --server, and that `nats-server -js` is running there",
    };
    Error::Failed(format!("cannot connect to the NATS server at {address} ({error}); {remedy}"))
}
