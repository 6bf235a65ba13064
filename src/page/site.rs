use url::{Host, Url};

/// A URL's site: its registrable domain or, for an IP address or localhost, its host and port.
pub fn site_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let is_local = host == "localhost" || host.ends_with(".localhost");
    if matches!(url.host(), Some(Host::Domain(_))) && !is_local {
        return by_public_suffix(host).0.to_owned();
    }
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}

/// Whether the host is a name under a suffix that the Public Suffix List knows.
pub fn is_public_name(host: &str) -> bool {
    by_public_suffix(host).1
}

/// The registrable domain, and whether its suffix is known. This is the only call of `psl`, whose
/// whole list is compiled again for each caller.
#[inline(never)]
fn by_public_suffix(host: &str) -> (&str, bool) {
    psl::domain(host.as_bytes()).map_or((host, false), |domain| {
        (std::str::from_utf8(domain.trim().as_bytes()).unwrap_or(host), domain.suffix().is_known())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_registrable_domains_or_addresses() {
        for (url, site) in [
            ("https://www.casa.example.com.br:8443/a", "example.com.br"),
            ("http://example.org./", "example.org"),
            ("http://127.0.0.1:8001/", "127.0.0.1:8001"),
            ("http://localhost/", "localhost:80"),
            ("https://[::1]/", "[::1]:443"),
        ] {
            assert_eq!(site_of(&Url::parse(url).unwrap()), site);
        }
    }
}
