use serde::{Deserialize, Serialize};

/// Why a URL gave no response. It is a value to count, not an error that ends a crawl.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("robots.txt disallows it")]
    Disallowed,
    #[error("robots.txt could not be read, so no page may be requested: {0}")]
    RobotsUnavailable(String),
    #[error(
        "it is at a private or loopback address; if it is your own site, start there with \
         --allow-private"
    )]
    PrivateAddress,
    #[error("a crawl that starts on loopback stays on loopback")]
    LeavesLoopback,
    #[error("it is not a URL that HTTP can request")]
    BadUrl,
    #[error("its host name was not found ({0})")]
    UnknownHost(String),
    #[error("the connection failed ({0})")]
    Connection(String),
    #[error("no secure connection could be made ({0}){remedy}", remedy = tls_remedy(.0))]
    Tls(String),
    #[error("the response was broken ({0})")]
    Broken(String),
    #[error("it took longer than --timeout")]
    TimedOut { again: bool },
    #[error("its body is over the limit of {0} bytes")]
    TooLarge(usize),
    #[error("its body could not be decompressed")]
    Undecodable,
    #[error("it is not in the WARC file")]
    NotRecorded,
    #[error("the browser failed ({0})")]
    Browser(String),
    /// No page can be rendered, so this one ends the crawl.
    #[error("Chromium cannot be used: {0}. Mend that, or give another with --chromium")]
    NoBrowser(String),
}

/// By the words of rustls's messages.
fn tls_remedy(cause: &str) -> &'static str {
    let says = |words: &[&str]| words.iter().any(|word| cause.contains(word));
    if says(&["UnknownIssuer"]) {
        "; the server may leave out an intermediate certificate, or use an authority of its own. Add \
         that certificate to a copy of the system's roots, and name the file in SSL_CERT_FILE"
    } else if says(&["HandshakeFailure", "InsufficientSecurity", "ProtocolVersion", "incompatible"])
    {
        "; it has no cipher or TLS version in common with us, who speak TLS 1.2 and 1.3 with AES-GCM \
         or ChaCha20. Start at its http:// address, or ask its owner to update it"
    } else if says(&["not valid for name", "NotValidForName"]) {
        "; start at a host name that its certificate has, as with or without www"
    } else if says(&["xpired", "not valid yet", "NotValidYet"]) {
        "; check this machine's clock, or ask the site's owner to renew the certificate"
    } else {
        "; if the site has no HTTPS, start at its http:// address"
    }
}

impl Failure {
    /// A short, stable key to count by.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Disallowed => "robots",
            Self::RobotsUnavailable(_) => "robots_unavailable",
            Self::PrivateAddress => "private_address",
            Self::LeavesLoopback => "leaves_loopback",
            Self::BadUrl => "bad_url",
            Self::UnknownHost(_) => "unknown_host",
            Self::Connection(_) => "connection",
            Self::Tls(_) => "tls",
            Self::Broken(_) => "broken_response",
            Self::TimedOut { .. } => "timeout",
            Self::TooLarge(_) => "body_too_large",
            Self::Undecodable => "undecodable",
            Self::NotRecorded => "not_recorded",
            Self::Browser(_) | Self::NoBrowser(_) => "browser",
        }
    }

    /// Whether another attempt may go better. Timeouts are costly, so a URL gets only two.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::UnknownHost(_)
                | Self::Connection(_)
                | Self::Broken(_)
                | Self::TimedOut { again: false }
        )
    }

    /// False if the URL was refused before any request for it was tried.
    pub fn was_requested(&self) -> bool {
        !matches!(
            self,
            Self::Disallowed
                | Self::RobotsUnavailable(_)
                | Self::PrivateAddress
                | Self::LeavesLoopback
                | Self::BadUrl
        )
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let first: &dyn std::error::Error = &error;
        let root = std::iter::successors(Some(first), |error| error.source()).last();
        let cause = root.unwrap_or(first).to_string();
        // reqwest has no kind for a refused handshake; these words are from rustls's messages.
        let is_tls = ["certificate", "fatal alert", "corrupt message", "peer is incompatible"];
        if error.is_builder() {
            Self::BadUrl
        } else if !error.is_connect() {
            Self::Broken(cause)
        } else if is_tls.iter().any(|words| cause.contains(words)) {
            Self::Tls(cause)
        } else {
            Self::Connection(cause)
        }
    }
}
