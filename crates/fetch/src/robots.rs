//! robots.txt, as RFC 9309 defines it, with Crawl-delay and Sitemap.

use std::fmt::Write;
use std::time::Duration;

use encoding_rs::Encoding;
use url::{Position, Url};

/// The RFC asks for at least 500 KiB to be read.
pub const MAX_BYTES: usize = 512 << 10;
const MAX_CRAWL_DELAY_SECONDS: f64 = 300.0;

/// What one file says to one crawler. The default allows everything.
#[derive(Debug, Default)]
pub struct Robots {
    /// The rule that prevails comes first.
    rules: Vec<Rule>,
    pub crawl_delay: Duration,
    pub sitemaps: Vec<Url>,
}

#[derive(Debug, Clone)]
struct Rule {
    /// The text between wildcards.
    pieces: Vec<String>,
    anchored: bool,
    length: usize,
    allows: bool,
}

/// All the groups for one name, merged.
#[derive(Default)]
struct Group {
    exists: bool,
    takes_rules: bool,
    takes_delay: bool,
    rules: Vec<Rule>,
    crawl_delay: Duration,
}

impl Robots {
    pub fn parse(body: &[u8], url: &Url, user_agent: &str) -> Self {
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let is_cut = body.len() >= MAX_BYTES;
        // Without a byte order mark, rules are matched as the very bytes that they are.
        let marked = Encoding::for_bom(body).map(|(encoding, _)| encoding.decode(body).0);
        let mut body = marked.as_deref().map_or(body, str::as_bytes);
        if is_cut {
            // Half a rule would say something else.
            body = &body[..body.iter().rposition(is_line_end).unwrap_or(0)];
        }
        let names = [own_name(user_agent), "*"];
        let mut groups = [Group::default(), Group::default()];
        let mut sitemaps = Vec::new();
        // Only a rule ends a group's list of agents (section 2.2.4), but whoever writes a
        // Crawl-delay means it for the agents just above it.
        let (mut after_rule, mut after_delay) = (false, false);
        for (key, value) in body.split(is_line_end).filter_map(record) {
            let text = String::from_utf8_lossy(value);
            match key.as_slice() {
                b"user-agent" | b"useragent" | b"user agent" => {
                    for (group, name) in groups.iter_mut().zip(names) {
                        let named =
                            !name.is_empty() && product_token(&text).eq_ignore_ascii_case(name);
                        group.exists |= named;
                        group.takes_rules = named || (group.takes_rules && !after_rule);
                        group.takes_delay =
                            named || (group.takes_delay && !after_rule && !after_delay);
                    }
                    (after_rule, after_delay) = (false, false);
                }
                b"allow" | b"disallow" => {
                    after_rule = true;
                    for group in groups.iter_mut().filter(|group| group.takes_rules) {
                        group.rules.extend(Rule::new(value, key == b"allow"));
                    }
                }
                b"crawl-delay" => {
                    after_delay = true;
                    for group in groups.iter_mut().filter(|group| group.takes_delay) {
                        group.crawl_delay = group.crawl_delay.max(crawl_delay(&text));
                    }
                }
                b"sitemap" if !text.is_empty() => {
                    sitemaps.extend(super::response::link(url, &text))
                }
                _ => {}
            }
        }
        let [own, anyone] = groups;
        let Group { mut rules, crawl_delay, .. } = if own.exists { own } else { anyone };
        rules.sort_by_key(|rule| std::cmp::Reverse((rule.length, rule.allows)));
        Self { rules, crawl_delay, sitemaps }
    }

    pub fn allows(&self, url: &Url) -> bool {
        let target = &url[Position::BeforePath..Position::AfterQuery];
        if self.rules.is_empty() || target == "/robots.txt" {
            return true;
        }
        let mut spellings = vec![normalise(target.as_bytes())];
        // In a query, unlike a path, a slash and its escape are the same (section 2.2.2).
        if let Some((path, query)) = spellings[0].split_once('?') {
            let others =
                [("/", "%2F"), ("%2F", "/")].into_iter().filter(|(a, _)| query.contains(a));
            let others: Vec<_> =
                others.map(|(a, b)| format!("{path}?{}", query.replace(a, b))).collect();
            spellings.extend(others);
        }
        let applies = |rule: &&Rule| spellings.iter().any(|target| rule.matches(target));
        self.rules.iter().find(applies).is_none_or(|rule| rule.allows)
    }
}

impl Rule {
    fn new(pattern: &[u8], allows: bool) -> Option<Self> {
        if pattern.is_empty() {
            return None;
        }
        let open = pattern.strip_suffix(b"$");
        let pieces = open.unwrap_or(pattern).split(|&byte| byte == b'*').map(normalise).collect();
        Some(Self { pieces, anchored: open.is_some(), length: normalise(pattern).len(), allows })
    }

    /// Taking each piece at its first place is enough, so no pattern makes this backtrack.
    fn matches(&self, target: &str) -> bool {
        let Some(mut rest) = target.strip_prefix(self.pieces[0].as_str()) else { return false };
        let Some((last, middle)) = self.pieces[1..].split_last() else {
            return !self.anchored || rest.is_empty();
        };
        for piece in middle {
            let Some((_, after)) = rest.split_once(piece.as_str()) else { return false };
            rest = after;
        }
        if self.anchored { rest.ends_with(last.as_str()) } else { rest.contains(last.as_str()) }
    }
}

/// A line's key, in lower case, and its value. A forgotten colon is forgiven.
fn record(line: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let line = line.split(|&byte| byte == b'#').next()?.trim_ascii();
    let colon = line.iter().position(|&byte| byte == b':');
    let cut = colon.or_else(|| line.iter().position(u8::is_ascii_whitespace))?;
    Some((line[..cut].trim_ascii().to_ascii_lowercase(), line[cut + 1..].trim_ascii()))
}

/// `bot` in both `bot/1.0` and `Mozilla/5.0 (compatible; bot/1.0)`.
fn own_name(user_agent: &str) -> &str {
    product_token(user_agent.split_once("compatible;").map_or(user_agent, |(_, bot)| bot).trim())
}

fn product_token(text: &str) -> &str {
    if text.split_whitespace().next() == Some("*") {
        return "*";
    }
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().unwrap_or("")
}

fn crawl_delay(text: &str) -> Duration {
    let seconds = text.replace(',', ".").parse().ok().filter(|s: &f64| s.is_finite() && *s > 0.0);
    Duration::from_secs_f64(seconds.unwrap_or(0.0).min(MAX_CRAWL_DELAY_SECONDS))
}

/// One spelling for each octet: itself if it is printable ASCII, else its escape in upper case.
/// An escaped delimiter is not that delimiter, so it stays escaped.
fn normalise(mut bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let [first, rest @ ..] = bytes {
        let escaped = match bytes {
            [b'%', high, low, ..] => digit(high).zip(digit(low)).map(|(h, l)| (h * 16 + l) as u8),
            _ => None,
        };
        let byte = escaped.unwrap_or(*first);
        bytes = if escaped.is_some() { &rest[2..] } else { rest };
        let is_data = byte == b'%' || (escaped.is_some() && b"/?&=".contains(&byte));
        if byte.is_ascii_graphic() && !is_data {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

/// Whether a robots.txt lets this user agent request a URL of its own origin.
pub fn robots_allow(file: &[u8], url: &Url, user_agent: &str) -> bool {
    Robots::parse(file, url, user_agent).allows(url)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn url(target: &str) -> Url {
        Url::parse(&format!("http://a.test{target}")).unwrap()
    }

    fn parse(file: &str) -> Robots {
        Robots::parse(file.as_bytes(), &url("/robots.txt"), "Mozilla/5.0 (compatible; Our-Bot/2.1)")
    }

    #[track_caller]
    fn check(file: &str, allowed: &str, disallowed: &str) {
        let robots = parse(file);
        for (targets, expected) in [(allowed, true), (disallowed, false)] {
            for target in targets.split_whitespace() {
                assert_eq!(robots.allows(&url(target)), expected, "{target}");
            }
        }
    }

    #[test]
    fn our_groups_are_merged_and_replace_the_general_one() {
        let file = "Disallow: /early\nUser-agent: *\nDisallow: /\nUSER-AGENT : our-bot/1.0\n\n\
                    Sitemap: /map.xml\nUser-agent: other\nDisallow: /a # note\rUser-agent: our\r\n\
                    Disallow: /b\nUser-agent: OUR-BOT\nnonsense\nDisallow /c\n\
                    User-agent: our-bot-news\nDisallow: /d";
        check(file, "/ /early /b /d /A", "/a /c");
        check("User-agent: *\nDisallow: /\nUser-agent: our-bot\nDisallow:", "/a", "");
        check("User-agent: *\nDisallow: /\nUser-agent: our-bot", "/a", "");
        check("\u{feff}User-agent: *\nDisallow:\nDisallow: /", "/robots.txt", "/ /a");
        check("<html><p>Not found</p></html>", "/a", "");
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        let file = "User-agent: *\nDisallow: /s/\nAllow: /s/o/\nDisallow: /s/o/x\nDisallow: /t\n\
                    Allow: /t\nDisallow: /*-old$\nDisallow: /*?by=\nDisallow: /(a+$b";
        check(file, "/s/o/w /t /p-older /l?t=3 /(aa", "/s/s /s/o/x1 /p-old-old /l?by=p /(a+$b");
    }

    #[test]
    fn escapes_are_compared_by_what_they_mean() {
        let file = "User-agent: *\nDisallow: /imóveis\nDisallow: /%62az\nDisallow: /~joe\n\
                    Disallow: /a%2fb\nDisallow: /star%2A\nDisallow: /cost%24\nDisallow: /%e3%83%84\n\
                    Disallow: /go?to=https://b.test\nDisallow: /two words";
        let disallowed = "/im%c3%b3veis /baz /%7Ejoe /a%2Fb /star* /cost$1 /ツ /two%20words \
                          /go?to=https%3A%2F%2Fb.test";
        check(file, "/a/b /starry /cost /imoveis", disallowed);
    }

    #[test]
    fn crawl_delay_is_that_of_our_group_and_is_capped() {
        let delay = |rest: &str| parse(&format!("User-agent: *\n{rest}")).crawl_delay.as_secs_f64();
        assert_eq!(delay("Crawl-delay: 0.5\nUser-agent: other\nCrawl-delay: 60"), 0.5);
        assert_eq!(delay("Disallow:\nCrawl-delay: 9\nUser-agent: our-bot\nCrawl-delay: 2"), 2.0);
        assert_eq!(delay("Crawl-delay: 1e30"), MAX_CRAWL_DELAY_SECONDS);
        assert_eq!(delay("Crawl-delay: -1\nCrawl-delay: NaN\nCrawl-delay: soon"), 0.0);
    }

    #[test]
    fn wildcards_agree_with_a_regular_expression() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut text = |letters: &[u8]| -> String {
            let length = random.gen_range(0..7);
            (0..length).map(|_| char::from(letters[random.gen_range(0..letters.len())])).collect()
        };
        for end in ["", "$"].repeat(200) {
            let pattern = format!("/{}{end}", text(b"ab/**"));
            let oracle = regex::Regex::new(&format!("^{}", pattern.replace('*', ".*"))).unwrap();
            let rule = Rule::new(pattern.as_bytes(), false).unwrap();
            for target in (0..30).map(|_| format!("/{}", text(b"ab/"))) {
                assert_eq!(rule.matches(&target), oracle.is_match(&target), "{pattern} {target}");
            }
        }
    }
}
