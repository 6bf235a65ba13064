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

/// Whether the host is a name with a suffix that the Public Suffix List knows.
pub fn is_public_name(host: &str) -> bool {
    // One word is an intranet's name, even if it is also a suffix, as `shop` is.
    host.contains('.') && by_public_suffix(host).1
}

/// The registrable domain, and whether its suffix is known. This is the only call of `psl`, whose
/// whole list is compiled again for each caller.
#[inline(never)]
fn by_public_suffix(host: &str) -> (&str, bool) {
    let Some(suffix) = psl::suffix(host.as_bytes()) else { return (host, false) };
    let before = host.len().saturating_sub(suffix.as_bytes().len() + 1);
    let start = host.as_bytes()[..before].iter().rposition(|byte| *byte == b'.');
    (&host[start.map_or(0, |dot| dot + 1)..], suffix.is_known())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_registrable_domains_or_addresses() {
        for (url, site) in [
            ("https://www.casa.example.com.br:8443/a", "example.com.br"),
            ("http://example.org./", "example.org"),
            ("https://gov.br/", "gov.br"),
            ("http://wiki.office.internal/", "office.internal"),
            ("http://shop/", "shop"),
            ("http://127.0.0.1:8001/", "127.0.0.1:8001"),
            ("http://localhost/", "localhost:80"),
            ("https://[::1]/", "[::1]:443"),
        ] {
            assert_eq!(site_of(&Url::parse(url).unwrap()), site);
        }
        assert_eq!(
            ["gov.br", "a.com", "shop", "a.html"].map(is_public_name),
            [true, true, false, false]
        );
    }
}
