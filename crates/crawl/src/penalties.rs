//! Andaluz's Algorithms 1 and 2: penalties for words in a URL.

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Penalties {
    /// A link with one of these has its probability multiplied by `file_factor`.
    pub file_words: Vec<String>,
    pub file_factor: f64,
    /// Any other link gains a uniform draw from this range.
    pub jitter: [f64; 2],
    pub yellow_words: Vec<String>,
    pub red_words: Vec<String>,
    /// With yellow and red words, a page loses the first figure, and the second for each word.
    pub yellow_and_red: [f64; 2],
    pub red_alone: [f64; 2],
    pub image_words: Vec<String>,
    pub image: f64,
}

impl Default for Penalties {
    fn default() -> Self {
        let words = |list: &str| list.split(' ').map(str::to_owned).collect();
        Self {
            file_words: words("jpg jpeg png css"),
            file_factor: 0.1,
            jitter: [0.10, 0.40],
            yellow_words: words("amp% amp;"),
            red_words: words("filtragem filter busca"),
            yellow_and_red: [0.075, 0.0125],
            red_alone: [0.065, 0.02],
            image_words: words(".jpg"),
            image: 0.09,
        }
    }
}

impl Penalties {
    /// Algorithm 1, with `draw` uniform from 0 to 1.
    pub fn link_score(&self, url: &Url, probability: f64, draw: f64) -> f64 {
        if occurrences(url, &self.file_words) > 0.0 {
            return probability * self.file_factor;
        }
        probability + self.jitter[0] + draw * (self.jitter[1] - self.jitter[0])
    }

    /// Algorithm 2.
    pub fn page_score(&self, url: &Url, probability: f64) -> f64 {
        let (yellow, red) =
            (occurrences(url, &self.yellow_words), occurrences(url, &self.red_words));
        let for_words = match (yellow > 0.0, red > 0.0) {
            (true, true) => self.yellow_and_red[0] + self.yellow_and_red[1] * (yellow + red),
            (false, true) => self.red_alone[0] + self.red_alone[1] * red,
            (_, false) => 0.0,
        };
        let for_image = if occurrences(url, &self.image_words) > 0.0 { self.image } else { 0.0 };
        (probability - for_words - for_image).clamp(0.0, 1.0)
    }
}

/// In any letter case: the thesis's own example ends in `.JPG`.
fn occurrences(url: &Url, words: &[String]) -> f64 {
    let url = url.as_str().to_lowercase();
    words.iter().map(|word| url.matches(&word.to_lowercase()).count() as f64).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse(&format!("http://a.test{path}")).unwrap()
    }

    #[test]
    fn algorithm_1() {
        let score = |path, draw| Penalties::default().link_score(&url(path), 0.5, draw);
        assert!((score("/fotos/COZINHA.JPG", 0.9) - 0.05).abs() < 1e-12);
        assert!((score("/casa", 0.0) - 0.6).abs() < 1e-12);
        assert!((score("/casa", 1.0) - 0.9).abs() < 1e-12);
    }

    #[test]
    fn algorithm_2() {
        for (path, probability, expected) in [
            ("/casa?a=1&amp;b=2", 0.9, 0.9),
            ("/busca?filter=1", 0.9, 0.9 - 0.065 - 2.0 * 0.02),
            ("/busca?a&amp;b&amp%3Bc", 0.9, 0.9 - 0.075 - 3.0 * 0.0125),
            ("/busca/1.jpg", 0.9, 0.9 - 0.085 - 0.09),
            ("/busca/1.jpg", 0.1, 0.0),
        ] {
            let score = Penalties::default().page_score(&url(path), probability);
            assert!((score - expected).abs() < 1e-12, "{path}: {score}");
        }
    }
}
