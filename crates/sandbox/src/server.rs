//! Serves one site on 127.0.0.1, from synchronous code.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse};
use axum::serve::ListenerExt;
use garimpo_base::{Error, Result};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use url::Url;

use super::response::Response;
use super::site::Site;

/// Shared by all servers, so that a thousand sites do not take a thousand threads.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(Runtime::new);

/// How long a dropped server waits for the responses that it has begun.
const GRACE: Duration = Duration::from_secs(1);
const BACKLOG: u32 = 1024;

/// A running server. Dropping it closes its port and its connections.
pub struct Server {
    start_url: Url,
    log: Arc<Mutex<Vec<Request>>>,
    /// Nothing is sent on these channels: closing one is the signal.
    running: Option<oneshot::Sender<Infallible>>,
    stopped: Mutex<mpsc::Receiver<Infallible>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: Method,
    /// The path and query, as sent.
    pub target: String,
    pub status: u16,
}

impl Server {
    /// Port 0 picks a free one.
    pub fn start(site: Site, port: u16) -> Result<Self> {
        let failed = |error: &io::Error| Error::Failed(format!("cannot start a server: {error}"));
        let runtime = RUNTIME.as_ref().map_err(failed)?;
        let _context = runtime.enter();
        let listener = listen(port).map_err(|error| match port {
            0 => failed(&error),
            _ => Error::input(format!("cannot listen on port {port} ({error}); choose another")),
        })?;
        let address = listener.local_addr().map_err(|error| failed(&error))?;
        let start_url = Url::parse(&format!("http://{address}{}", site.start_path()))
            .expect("any path makes a URL after an address");

        tracing::debug!(site = site.name(), %address, "server started");

        let log = Arc::<Mutex<Vec<Request>>>::default();
        let (site, shared_log) = (Arc::new(site), Arc::clone(&log));
        let router =
            Router::new().fallback(async move |method: Method, uri: Uri, asked: HeaderMap| {
                let target = uri.path_and_query().map_or("/", |target| target.as_str()).to_owned();
                let response = answer(&site, &method, &target, &asked);
                let request = Request { method, target, status: response.status().as_u16() };
                shared_log.lock().expect("pushing does not panic").push(request);
                response
            });
        // Nagle's algorithm would hold small responses back; failing to turn it off only costs time.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (running, dropped) = oneshot::channel();
        let (serving, stopped) = mpsc::channel();
        runtime.spawn(async move {
            let shutdown = async move { dropped.await.map_or((), |never| match never {}) };
            // axum retries a failed `accept` itself, so this gives no error.
            let _ = axum::serve(listener, router).with_graceful_shutdown(shutdown).await;
            drop(serving);
        });
        Ok(Self { start_url, log, running: Some(running), stopped: Mutex::new(stopped) })
    }

    pub fn start_url(&self) -> &Url {
        &self.start_url
    }

    /// The requests answered since the last call, in order.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.log.lock().expect("pushing does not panic"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.running = None;
        if let Ok(stopped) = self.stopped.get_mut() {
            let _ = stopped.recv_timeout(GRACE);
        }
    }
}

fn listen(port: u16) -> io::Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    // Lets a restarted server have its port back. On Windows it would let it take another's.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    socket.listen(BACKLOG)
}

fn answer(
    site: &Site,
    method: &Method,
    target: &str,
    asked: &HeaderMap,
) -> axum::response::Response {
    if method != Method::GET && method != Method::HEAD {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response();
    }
    match site.respond(target) {
        Response::Found { content_type, body } => {
            let validator = match site {
                Site::Changing(site) => site.validator(target, &body),
                _ => None,
            };
            let headers = validator.as_ref().map(|validator| [validator.header()]);
            if validator.is_some_and(|validator| validator.is_known_to(asked)) {
                return (StatusCode::NOT_MODIFIED, headers, ()).into_response();
            }
            (headers, [(header::CONTENT_TYPE, content_type)], body).into_response()
        }
        Response::Moved { location } => {
            (StatusCode::MOVED_PERMANENTLY, [(header::LOCATION, location)]).into_response()
        }
        Response::NotFound => (StatusCode::NOT_FOUND, Html("<h1>Not found</h1>")).into_response(),
        Response::Gone => (StatusCode::GONE, Html("<h1>Gone</h1>")).into_response(),
        Response::Unavailable => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        Response::Unreadable => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    use super::super::generated::{GeneratedSite, SiteRecipe};
    use super::*;

    #[test]
    fn a_server_logs_requests_and_stops_when_dropped() {
        let site = GeneratedSite::new(SiteRecipe { seed: 1, number: 1, listings: 5 });
        let server = Server::start(Site::Generated(site.clone()), 0).unwrap();
        let port = server.start_url().port().unwrap();
        let mut connection = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        connection.write_all(b"GET /nothing?a=1 HTTP/1.1\r\nHost: x\r\n\r\n").unwrap();
        connection.read_exact(&mut [0]).unwrap();

        let expected = Request { method: Method::GET, target: "/nothing?a=1".into(), status: 404 };
        assert_eq!(server.take_requests(), [expected]);
        assert_eq!(server.take_requests(), []);

        drop(server);
        connection.read_to_end(&mut Vec::new()).expect("the kept-alive connection is closed");
        Server::start(Site::Generated(site), port).expect("the port is free again");
    }
}
