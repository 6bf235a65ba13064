//! Small fingerprints that tell how alike two pages are, in words and in layout.

use garimpo_base::hash::hash;

use super::Page;

const BINS: usize = 64;
const EMPTY: u32 = u32::MAX;

/// A one-permutation minhash: the least hash that fell in each bin.
pub type MinHash = [u32; BINS];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sketch {
    /// Of the runs of three words. A bin that nothing fell in holds `u32::MAX`.
    pub text: MinHash,
    /// Of [`Page::layout_parts`].
    pub layout: MinHash,
}

impl Sketch {
    pub fn of(page: &Page) -> Self {
        let mut run = [0_u64; 3];
        let runs = page.text.split_ascii_whitespace().map(|word| {
            run = [run[1], run[2], hash(word)];
            mix(run)
        });
        Self { text: min_hash(runs), layout: min_hash(page.layout_parts()) }
    }

    /// Estimated Jaccard similarity, 0 to 1.
    pub fn text_similarity(&self, other: &Self) -> f64 {
        similarity(&self.text, &other.text)
    }

    /// Estimated Jaccard similarity, 0 to 1.
    pub fn layout_similarity(&self, other: &Self) -> f64 {
        similarity(&self.layout, &other.layout)
    }
}

impl Page {
    /// A hash for each element, of its own and its parent's tag and classes.
    pub fn layout_parts(&self) -> Vec<u64> {
        let own = Vec::from_iter(self.elements.iter().enumerate().map(|(at, element)| {
            // A class with a digit is usually an id, and one past the first usually a state.
            let mut classes = self.class(at).split_ascii_whitespace();
            let class = classes.find(|class| !class.bytes().any(|byte| byte.is_ascii_digit()));
            hash((element.tag.name(), class))
        }));
        let parts = self.elements.iter().zip(&own);
        parts.map(|(element, hash)| mix((element.parent.map(|up| own[up]), hash))).collect()
    }
}

/// A hash whose every bit depends on the whole value, which [`hash`] alone does not give.
fn mix(value: impl std::hash::Hash) -> u64 {
    let hash = hash(value);
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ (hash >> 29)
}

fn min_hash(hashes: impl IntoIterator<Item = u64>) -> MinHash {
    let mut least = [EMPTY; BINS];
    for hash in hashes {
        let bin = &mut least[hash as usize % BINS];
        *bin = (*bin).min((hash >> 32) as u32);
    }
    least
}

fn similarity(a: &MinHash, b: &MinHash) -> f64 {
    let used = a.iter().zip(b).filter(|(a, b)| **a != EMPTY || **b != EMPTY);
    let (same, all) = used.fold((0, 0), |(same, all), (a, b)| (same + u32::from(a == b), all + 1));
    f64::from(same) / f64::from(all.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sketch(class: &str, words: std::ops::Range<usize>) -> Sketch {
        let text: String = words.map(|n| format!("w{n} ")).collect();
        let html = format!("<div class='{class}'><h1>a</h1><p>{text}</p><ul><li>b</ul></div>");
        Sketch::of(&Page::parse(html.as_bytes(), None).unwrap())
    }

    #[test]
    fn words_and_layout_are_told_apart() {
        let page = sketch("advert", 0..600);
        assert!((page.text_similarity(&sketch("advert", 300..900)) - 1.0 / 3.0).abs() < 0.15);
        assert_eq!(page.layout_similarity(&sketch("id-7 advert", 700..900)), 1.0);
        assert_eq!(page.text_similarity(&sketch("news", 0..600)), 1.0);
        assert!(page.layout_similarity(&sketch("news", 0..600)) < 0.5);
    }
}
