//! Pages that stand in the place of a site.

use std::sync::LazyLock;

use garimpo_page::Page;
use garimpo_page::text::fold;
use regex::Regex;

/// A page with more text has content of its own, whatever it mentions.
const MAX_TEXT_BYTES: usize = 1_500;

static CHALLENGE: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "just a moment|checking your browser|attention required|(verify|verifying|confirm|prove) (that )?you( are|'re) \
        (a )?(human|not a (ro)?bot)|are you a (robot|human)|ddos.guard|ddos protection|unusual traffic|pardon our interruption|\
        press (&|and) hold|enable javascript and cookies|complete the (captcha|security check)|request unsuccessful|\
        bot verification|human verification|verificando seu navegador|nao e um robo|вы не робот";
    Regex::new(phrases).expect("a valid pattern")
});

static PARKED: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "domain( name)?( [a-z0-9.-]+)? (is|may be) for sale|buy this domain|domain (is )?parked|parked (free|domain)|\
        domain parking|domain( name)? (has )?expired|account has been suspended|dominio (esta )?(a|en) ven[dt]a|\
        dominio (expirado|estacionado)|domaine est a vendre|domain (steht zum verkauf|kaufen)|домен продается";
    Regex::new(phrases).expect("a valid pattern")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wall {
    /// A test for robots.
    Challenge,
    /// The domain is for sale, or its hosting has ended.
    Parked,
}

impl Wall {
    pub fn of(page: &Page) -> Option<Self> {
        if page.text.len() > MAX_TEXT_BYTES {
            return None;
        }
        let text = fold(&format!("{} {}", page.title, page.text));
        let is_challenge = page.links.len() < 15 && CHALLENGE.is_match(&text);
        is_challenge.then_some(Self::Challenge).or(PARKED.is_match(&text).then_some(Self::Parked))
    }
}
