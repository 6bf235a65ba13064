//! Which addresses a crawl may reach, and name look-ups that cannot be turned against that.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use garimpo_base::lock;
use garimpo_page::is_public_name;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustc_hash::FxHashMap;
use url::{Host, Url};

use super::Failure;

const LOOK_UP_AGAIN_AFTER: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    Loopback,
    /// All that is neither this machine nor the public internet.
    Private,
    Public,
}

impl Zone {
    pub fn of_address(address: IpAddr) -> Self {
        match address.to_canonical() {
            // A connection to the unspecified address reaches this machine.
            address if address.is_loopback() || address.is_unspecified() => Self::Loopback,
            IpAddr::V4(address) if is_public_v4(address) => Self::Public,
            IpAddr::V6(address) if is_public_v6(address) => Self::Public,
            _ => Self::Private,
        }
    }

    /// What the URL's host claims to be, with no look-up.
    pub fn of_url(url: &Url) -> Self {
        if let Some(address) = fixed_address(url) {
            return Self::of_address(address);
        }
        let name = url.host_str().unwrap_or_default().trim_end_matches('.');
        if is_public_name(name) && !name.ends_with(".arpa") { Self::Public } else { Self::Private }
    }

    /// Whether a crawl that started in this zone may send a request to `target`.
    pub fn admits(self, target: Self) -> Result<(), Failure> {
        match (self, target) {
            (Self::Loopback, Self::Private | Self::Public) => Err(Failure::LeavesLoopback),
            _ if target < self => Err(Failure::PrivateAddress),
            _ => Ok(()),
        }
    }
}

/// The address of a URL that needs no look-up: a literal, or localhost (RFC 6761).
pub fn fixed_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(name) => is_localhost(name).then_some(Ipv4Addr::LOCALHOST.into()),
    }
}

fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

/// From IANA's registry of special-purpose addresses.
fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 127 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(is_special || address.is_private() || address.is_link_local() || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

/// The answers that connections use. A name stays in the zone of its first answer, so a second
/// answer cannot move it between the check and the connection (DNS rebinding).
#[derive(Default)]
pub struct Names(Mutex<FxHashMap<String, Answer>>);

#[derive(Clone)]
struct Answer {
    /// At least one, all in one zone.
    addresses: Arc<[IpAddr]>,
    at: Instant,
}

impl Names {
    /// One of the name's addresses, which stands for the zone of them all.
    pub async fn look_up(&self, name: &str) -> Result<IpAddr, Failure> {
        let known = lock(&self.0).get(name).cloned();
        if let Some(answer) = known.filter(|answer| answer.at.elapsed() < LOOK_UP_AGAIN_AFTER) {
            return Ok(answer.addresses[0]);
        }
        let (found, problem) = match tokio::net::lookup_host((name, 0)).await {
            Ok(found) => (found.map(|socket| socket.ip()).collect(), "no address".into()),
            Err(error) => (Vec::new(), error.to_string()),
        };
        self.note(name, found).ok_or(Failure::UnknownHost(problem))
    }

    fn note(&self, name: &str, mut found: Vec<IpAddr>) -> Option<IpAddr> {
        let mut answers = lock(&self.0);
        let earlier = answers.get(name).map(|answer| answer.addresses.clone());
        let zones = earlier.as_deref().unwrap_or(&found).iter().copied().map(Zone::of_address);
        let zone = zones.max()?;
        found.retain(|&address| Zone::of_address(address) == zone);
        // Sorted, so that sites on one set of servers share one cap however DNS rotates it.
        found.sort_unstable();
        let addresses = if found.is_empty() { earlier? } else { found.into() };
        let first = addresses[0];
        answers.insert(name.to_owned(), Answer { addresses, at: Instant::now() });
        Some(first)
    }
}

impl Resolve for Names {
    fn resolve(&self, name: Name) -> Resolving {
        let addresses = if is_localhost(name.as_str()) {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        } else {
            lock(&self.0).get(name.as_str()).map_or(Vec::new(), |answer| answer.addresses.to_vec())
        };
        let sockets: Addrs = Box::new(addresses.into_iter().map(|ip| SocketAddr::new(ip, 0)));
        Box::pin(std::future::ready(Ok(sockets)))
    }
}

#[cfg(test)]
mod tests {
    use super::Zone::{Loopback, Private, Public};
    use super::*;

    #[test]
    fn every_spelling_of_a_host_has_its_zone() {
        let loopback = "127.0.0.1 127.9.9.9 127.1 2130706433 0x7f.1 0177.0.0.1 0.0.0.0 0 [::1] [::] \
                        [::ffff:127.0.0.1] localhost LOCALHOST. shop.localhost";
        let private = "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.7 100.64.0.1 0.1.2.3 \
                       192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 [fc00::1] [fe80::1] [fec0::1] \
                       [ff02::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [2001::1] \
                       [64:ff9b::127.0.0.1] [2002:c0a8:101::] intranet wiki.internal printer.local \
                       router.home.arpa";
        let public = "172.32.0.1 100.128.0.1 11.0.0.1 [2600::1] [::ffff:11.0.0.1] [64:ff9b::11.0.0.1] \
                      example.com www.example.com.br. localhost.example.org";
        for (hosts, zone) in [(loopback, Loopback), (private, Private), (public, Public)] {
            for host in hosts.split_whitespace() {
                let url = Url::parse(&format!("http://{host}/")).unwrap();
                assert_eq!(Zone::of_url(&url), zone, "{host}");
            }
        }
    }

    #[test]
    fn no_site_leads_inwards_and_loopback_is_never_left() {
        let (inwards, outwards) = (Err(Failure::PrivateAddress), Err(Failure::LeavesLoopback));
        let admitted = |start: Zone| [Loopback, Private, Public].map(|target| start.admits(target));
        assert_eq!(admitted(Public), [inwards.clone(), inwards.clone(), Ok(())]);
        assert_eq!(admitted(Private), [inwards, Ok(()), Ok(())]);
        assert_eq!(admitted(Loopback), [Ok(()), outwards.clone(), outwards]);
    }

    #[tokio::test]
    async fn a_name_never_moves_to_another_zone() {
        let names = Names::default();
        let note = |answer: &str| {
            names.note("example.com", answer.split(' ').map(|ip| ip.parse().unwrap()).collect())
        };
        assert_eq!(note("10.0.0.1 11.0.0.2"), "11.0.0.2".parse().ok());
        assert_eq!(note("127.0.0.1"), "11.0.0.2".parse().ok());
        assert_eq!(note("127.0.0.1 11.0.0.3"), "11.0.0.3".parse().ok());
        let used = names.resolve("example.com".parse().unwrap()).await.unwrap();
        assert_eq!(used.map(|socket| socket.to_string()).collect::<Vec<_>>(), ["11.0.0.3:0"]);
    }
}
