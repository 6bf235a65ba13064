//! The loopback server. It answers its own page, and no other.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, LazyLock};

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use garimpo_base::{Error, Result};
use sha2::{Digest, Sha256};

use super::actions::Labelling;
use super::coach;
use super::plain;
use super::state::Review;
use super::view::Place;

const OWN_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A second guard behind [`plain`], which also holds when the page is opened outside its frame.
/// The origin is kept so that our page can hear keys in the frame; with no scripts it gives nothing.
static SAVED_POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = BASE64_STANDARD.encode(Sha256::digest(plain::STYLE));
    format!(
        "sandbox allow-same-origin; default-src 'none'; style-src 'sha256-{style}'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    )
});

const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", OWN_POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

const ASSETS: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("assets/index.html")),
    ("/app.css", "text/css; charset=utf-8", include_str!("assets/app.css")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("assets/app.js")),
    ("/draw.js", "text/javascript; charset=utf-8", include_str!("assets/draw.js")),
    ("/teach.js", "text/javascript; charset=utf-8", include_str!("assets/teach.js")),
    ("/dialogs.js", "text/javascript; charset=utf-8", include_str!("assets/dialogs.js")),
];

pub struct Server {
    listener: TcpListener,
    pub address: SocketAddr,
}

impl Server {
    /// Port 0 picks a free one.
    pub fn bind(port: u16) -> Result<Self> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok(Self { address: listener.local_addr()?, listener })
        });
        bound.map_err(|error| {
            Error::input(format!("cannot listen on port {port} ({error}); choose another"))
        })
    }

    /// Serves until `stop`, and leaves every file up to date.
    pub fn run(self, review: &Arc<Review>, stop: impl Future<Output = Result<()>>) -> Result<()> {
        coach::start(review);
        review.keep_publishing();
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, router(review.clone())).await
        };
        garimpo_fetch::runtime()?.block_on(async {
            tokio::select! {
                served = serve => served.map_err(|error| Error::Failed(format!("cannot serve: {error}"))),
                stopped = stop => stopped,
            }
        })?;
        review.publish()
    }
}

fn router(review: Arc<Review>) -> Router {
    type Own = State<Arc<Review>>;
    let view = |own: Own, Query(place)| answer(own, |review| review.view(place).map(Json));
    let status = |own: Own| answer(own, |review| Ok(Json(review.status())));
    let list = |own: Own, Query(place)| answer(own, move |review| Ok(Json(review.list(&place))));
    let template = |own: Own, Query(place): Query<Place>| {
        answer(own, move |review| review.template(place.page.as_deref()).map(Json))
    };
    let label = |own: Own, Json(labelling): Json<Labelling>| {
        answer(own, |review| review.view(review.label(labelling)?).map(Json))
    };
    let undo = |own: Own, Json(place)| answer(own, |r| r.view(r.undo(place)?).map(Json));
    let draw = |own: Own, Json(place)| answer(own, |r| r.view(r.draw(place)?).map(Json));
    let teach = |own: Own, Json(pointing)| answer(own, |r| r.view(r.teach(pointing)?).map(Json));
    let fields = |own: Own, Query(place): Query<Place>| {
        answer(own, move |review| review.fields(place.page.as_deref()).map(Json))
    };
    let saved = |own: Own, Query(place): Query<Place>| {
        answer(own, move |review| {
            let html = match review.pages.read(review.index_of(place.page.as_deref())?) {
                Ok(page) => plain::of(&page),
                Err(why) => plain::notice(&why.to_string()),
            };
            Ok(([(header::CONTENT_SECURITY_POLICY, SAVED_POLICY.as_str())], Html(html)))
        })
    };
    let assets = ASSETS.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    });
    assets
        .route("/saved", get(saved))
        .route("/api/view", get(view))
        .route("/api/status", get(status))
        .route("/api/list", get(list))
        .route("/api/template", get(template))
        .route("/api/label", post(label))
        .route("/api/undo", post(undo))
        .route("/api/draw", post(draw))
        .route("/api/fields", get(fields))
        .route("/api/teach", post(teach))
        .layer(middleware::from_fn(guard))
        .with_state(review)
}

/// Does the work off the async threads. A failure's message is for the person.
async fn answer<T: IntoResponse + Send + 'static>(
    State(review): State<Arc<Review>>,
    work: impl FnOnce(&Review) -> Result<T> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(move || work(&review)).await {
        Ok(Ok(answer)) => answer.into_response(),
        Ok(Err(error)) => (StatusCode::CONFLICT, error.to_string()).into_response(),
        Err(panic) => (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()).into_response(),
    }
}

async fn guard(request: Request, next: Next) -> Response {
    let mut response = match is_ours(request.headers(), request.uri().path()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "only this server's own page may ask").into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Posts are JSON besides, which a browser sends to another origin only with a consent that we
/// never give.
fn is_ours(headers: &HeaderMap, path: &str) -> bool {
    let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let host = value("host").unwrap_or_default();
    // A name that was rebound to our address still stands in Host. The port may be a tunnel's.
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = name.map_or(host, |(name, _)| name);
    let is_loopback =
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|n| name.eq_ignore_ascii_case(n));
    let is_own_origin = value("origin").is_none_or(|o| o.strip_prefix("http://") == Some(host));
    let is_own_site = value("sec-fetch-site").is_none_or(|s| matches!(s, "same-origin" | "none"));
    let is_link_to_us = path == "/" && value("sec-fetch-dest") == Some("document");
    is_loopback && is_own_origin && (is_own_site || is_link_to_us)
}
