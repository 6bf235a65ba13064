//! A small generated web of articles on several subjects, for a topic crawl.

use std::path::Path;

use garimpo_base::seed::{self, Rng};
use garimpo_base::{Result, files};
use rand::Rng as _;
use rand::seq::SliceRandom;

use super::{Server, Site};

const SITES: usize = 3;
const ARTICLES_A_SITE: usize = 160;
const SENTENCES: usize = 14;
const EXAMPLES: usize = 3;
/// How often a word, or a link, keeps to its article's subject.
const WORD_LOYALTY: f64 = 0.7;
const LINK_LOYALTY: f64 = 0.35;
/// Each subject has three corners. The examples are on the first subject.
const SUBJECTS: [[&str; 3]; 6] = [
    [
        "planet orbit moon comet asteroid crater eclipse gravity",
        "star galaxy nebula supernova quasar cluster redshift dwarf",
        "telescope mirror observatory lens spectrum aperture dome detector",
    ],
    [
        "bread flour yeast dough oven crust loaf pastry",
        "soup broth onion garlic pepper stew ladle herb",
        "cheese milk butter cream curd whey dairy yoghurt",
    ],
    [
        "football goal striker penalty league referee pitch keeper",
        "tennis racket serve volley court umpire baseline rally",
        "marathon runner sprint relay hurdle stadium lap medal",
    ],
    [
        "violin cello orchestra symphony bow concerto quartet conductor",
        "guitar drum band chord amplifier chorus album riff",
        "opera soprano aria tenor libretto choir stage overture",
    ],
    [
        "rose tulip petal bloom seed bulb pollen stem",
        "oak pine bark root forest timber sapling canopy",
        "soil compost spade weed mulch hedge lawn greenhouse",
    ],
    [
        "ship sail mast harbour anchor hull crew voyage",
        "train railway engine carriage platform signal tunnel track",
        "bicycle wheel pedal saddle gear brake chain tyre",
    ],
];
/// `*` is a word of the subject, and `@` a link.
const PATTERNS: [&str; 6] = [
    "The * of a * is often compared with @.",
    "People who study the * also know its *, as @ shows.",
    "A good * needs time, and so does every *.",
    "See @ for the history of the * and the *.",
    "Last year one * changed how we think of the *.",
    "Between the * and the * there is @.",
];

/// The sites while they are served. Their links hold their ports, so they serve only once.
pub struct TopicalWeb {
    pub servers: Vec<Server>,
    /// The URLs of the articles on the examples' subject.
    pub on_topic: Vec<String>,
    pub examples: Vec<String>,
}

struct Article {
    subject: usize,
    corner: usize,
    title: String,
    url: String,
}

fn word(subject: usize, corner: usize, rng: &mut Rng) -> &'static str {
    let words = Vec::from_iter(SUBJECTS[subject][corner].split(' '));
    words[rng.gen_range(0..words.len())]
}

fn prose(subject: usize, corner: usize, articles: &[Article], rng: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..SENTENCES {
        for mark in PATTERNS[rng.gen_range(0..PATTERNS.len())].chars().chain([' ']) {
            match mark {
                '*' if rng.gen_bool(WORD_LOYALTY) => text.push_str(word(subject, corner, rng)),
                '*' => {
                    let is_near = rng.gen_bool(WORD_LOYALTY);
                    let subject = if is_near { subject } else { rng.gen_range(0..SUBJECTS.len()) };
                    text.push_str(word(subject, rng.gen_range(0..3), rng));
                }
                '@' => {
                    let is_loyal = rng.gen_bool(LINK_LOYALTY);
                    let fitting = articles.iter().filter(|a| !is_loyal || a.subject == subject);
                    match Vec::from_iter(fitting).choose(rng) {
                        Some(to) => text.push_str(&format!("<a href={}>{}</a>", to.url, to.title)),
                        None => text.push_str("another"),
                    }
                }
                mark => text.push(mark),
            }
        }
    }
    text
}

impl TopicalWeb {
    /// Writes the sites into `folder` and serves them. The first one's home is on another subject.
    pub fn start(folder: &Path, seed: u64) -> Result<Self> {
        let rng = &mut seed::rng(seed, "topical web");
        let file = |site: usize, name: &str| folder.join(format!("site-{}/{name}", site + 1));
        let (mut servers, mut articles) = (Vec::new(), Vec::new());
        for site in 0..SITES {
            files::write(&file(site, "index.html"), "")?;
            let server = Server::start(Site::open(&file(site, ""))?, 0)?;
            for number in 0..ARTICLES_A_SITE {
                let (subject, corner) = (number % SUBJECTS.len(), rng.gen_range(0..3));
                let [first, second] = [(); 2].map(|()| word(subject, corner, rng));
                let url = format!("{}{number}.html", server.start_url());
                articles.push(Article {
                    subject,
                    corner,
                    title: format!("{first} and {second}"),
                    url,
                });
            }
            servers.push(server);
        }
        let page = |title: &str, text: String| {
            format!("<title>{title}</title><nav><a href=/>Home</a></nav><h1>{title}</h1><p>{text}")
        };
        for (site, own) in articles.chunks(ARTICLES_A_SITE).enumerate() {
            files::write(&file(site, "index.html"), page("Home", prose(site + 1, 0, own, rng)))?;
            for (number, article) in own.iter().enumerate() {
                let text = prose(article.subject, article.corner, &articles, rng);
                files::write(&file(site, &format!("{number}.html")), page(&article.title, text))?;
            }
        }
        articles.retain(|article| article.subject == 0);
        Ok(Self {
            servers,
            on_topic: articles.into_iter().map(|article| article.url).collect(),
            examples: (0..EXAMPLES).map(|corner| prose(0, corner, &[], rng)).collect(),
        })
    }
}
