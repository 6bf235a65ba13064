//! Made-up words. Each number has its own, which can be read back, so a URL needs no digits.

use garimpo_base::seed::Rng;
use rand::Rng as _;
use unicode_normalization::UnicodeNormalization;

const CONSONANTS: &[u8; 12] = b"bcdfglmnrstv";
const VOWELS: &[u8; 5] = b"aeiou";
const SYLLABLES: u64 = 60;
/// The first number with three syllables.
const SHORTEST: u64 = SYLLABLES * SYLLABLES;
const MAX_LETTERS: usize = 16;
/// Each syllable is shifted by this times the one before, so that near numbers do not rhyme.
const SHIFT: u64 = 23;

pub fn spell(number: u64) -> String {
    let (mut rest, mut syllable, mut word) = (number + SHORTEST, 0, String::new());
    while rest > 0 {
        syllable = (rest + syllable * SHIFT) % SYLLABLES;
        word.push(CONSONANTS[syllable as usize / VOWELS.len()].into());
        word.push(VOWELS[syllable as usize % VOWELS.len()].into());
        rest /= SYLLABLES;
    }
    word
}

/// The number that [`spell`] gives `word` for.
pub fn read(word: &str) -> Option<u64> {
    if word.len() > MAX_LETTERS {
        return None;
    }
    let (mut number, mut place, mut previous) = (0, 1, 0);
    for pair in word.as_bytes().chunks(2) {
        let consonant = CONSONANTS.iter().position(|letter| Some(letter) == pair.first())?;
        let vowel = VOWELS.iter().position(|letter| Some(letter) == pair.get(1))?;
        let syllable = (consonant * VOWELS.len() + vowel) as u64;
        number += (syllable + SYLLABLES - previous * SHIFT % SYLLABLES) % SYLLABLES * place;
        place *= SYLLABLES;
        previous = syllable;
    }
    number.checked_sub(SHORTEST)
}

/// A proper name from a power law with a very long tail, so that a corpus keeps meeting new words
/// as it grows (Heaps' law).
pub fn rare(rng: &mut Rng) -> String {
    let draw: f64 = rng.gen_range(0.01..1.0);
    let rank = 600.0 * (1.0 / (draw * draw * draw) - 1.0);
    capitalised(spell(rank as u64))
}

pub fn capitalised(mut word: String) -> String {
    word[..1].make_ascii_uppercase();
    word
}

/// `Casa à venda` gives `casa-a-venda`.
pub fn slug(text: &str) -> String {
    let plain: String = text.nfd().filter(char::is_ascii).collect();
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelled_number_reads_back() {
        for number in (0..5000).chain((0..40).map(|power| 1 << power)) {
            assert_eq!(read(&spell(number)), Some(number));
        }
        assert_eq!([read(""), read("casas"), read(&"ba".repeat(40))], [None; 3]);
    }
}
