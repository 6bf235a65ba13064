use std::path::Path;

use garimpo_base::{Result, seed};
use rand::Rng;

use super::*;

fn thesaurus(bytes: impl AsRef<[u8]>, language: Language) -> Result<Thesaurus> {
    Thesaurus::parse(bytes.as_ref(), language, Path::new("synonyms"))
}

#[test]
fn a_language_is_detected_or_named() {
    let detect = |text| Language::detect([text]);
    let portuguese = "O governo anunciou ontem que não vai aumentar os impostos das famílias \
                      mais pobres, e a oposição pediu uma votação no congresso ainda este mês.";
    assert_eq!(detect(portuguese), Language::Portuguese);
    assert_eq!(detect("de que não para uma"), Language::Portuguese);
    assert_eq!(detect("the rings of Saturn"), Language::English);
    assert_eq!(detect("今天天气很好，我们去公园散步吧"), Language::Other);
    for name in ["pt", "pt_BR", "Portuguese"] {
        assert_eq!(Language::named(name), Ok(Language::Portuguese));
    }
    for &language in Language::ALL {
        assert_eq!(language.stop_words().is_empty(), language == Language::Other, "{language}");
    }
}

#[test]
fn inflections_case_and_accents_give_one_term_with_its_usual_word() {
    let analyser = Analyser::new(Language::Portuguese);
    let terms = analyser.terms("Nao há 3 MÉDICOS, e o me\u{301}dico é um dos médicos");
    assert_eq!(
        Vec::from_iter(terms.iter().map(|each| each.0)),
        [analyser.term("medicos").unwrap(); 3]
    );
    let mut spellings = Spellings::default();
    spellings.add(terms.iter().copied());
    assert_eq!(spellings.word(terms[0].0), Some("médicos"));
}

#[test]
fn tf_idf_has_its_known_value() {
    let analyser = Analyser::new(Language::English);
    let bags = ["cat cats dog", "dog"].map(|text| analyser.bag(text));
    let mut frequencies = Frequencies::default();
    bags.iter().for_each(|bag| frequencies.add(bag));
    let (cat, dog) = ((1.0 + 2f64.ln()) * 2f64.ln(), 1.2f64.ln());
    let cosine = frequencies.vector(&bags[0]).cosine(&frequencies.vector(&bags[1]));
    assert!((cosine - dog / cat.hypot(dog)).abs() < 1e-6);
}

#[test]
fn the_cosine_is_the_plain_sum_for_vectors_of_any_sizes() {
    let (analyser, mut rng) = (Analyser::new(Language::Other), seed::rng(0, "vectors"));
    let mut vector = |size| -> Vector {
        let weighted = |_| {
            let word: String = (0..2).map(|_| rng.gen_range('a'..='t')).collect();
            (analyser.term(&word).unwrap(), rng.gen_range(0.1..1.0))
        };
        (0..size).map(weighted).collect()
    };
    for size in [0, 1, 3, 10, 50, 300] {
        let (a, b) = (vector(size), vector(500));
        let pairs = a.iter().flat_map(|x| b.iter().map(move |y| (x, y)));
        let sum: f32 = pairs.filter(|(x, y)| x.0 == y.0).map(|(x, y)| x.1 * y.1).sum();
        assert!((a.cosine(&b) - f64::from(sum)).abs() < 1e-5 && a.cosine(&b) == b.cosine(&a));
        assert!((b.cosine(&b) - 1.0).abs() < 1e-5);
    }
}

#[test]
fn mythes_gives_close_synonyms_only() {
    let file = "UTF-8\ncar|2\n(noun)|Auto|machine|vehicle (generic term)|bike (antonym)\n\
                (noun)|cable car\nmachine|3\n(noun)|device\n(noun)|robot\n(noun)|car\n";
    let thesaurus = thesaurus(file, Language::English).unwrap();
    assert_eq!(thesaurus.synonyms("Cars"), ["auto", "cable car"]);
    assert!(thesaurus.synonyms("boat").is_empty());
}

#[test]
fn mythes_is_read_in_the_encoding_that_it_declares() {
    let thesaurus = thesaurus(b"ISO8859-2\r\nlodka|1\r\n-|\xb3ajba\r\n", Language::Other).unwrap();
    assert_eq!(thesaurus.synonyms("lodka"), ["łajba"]);
}

#[test]
fn a_plain_list_is_read_as_people_save_it() {
    for list in [
        "carro, automóvel, veículo",
        "\u{feff}# meus sinônimos\r\n\r\n\"Carro\";\"AUTOMÓVEL\";veículo;;\r\n",
        "Sinônimos\ncarro\tautomo\u{301}vel\tveículo\n",
        "carro: automóvel\rveículo => carro",
        "carro  automóvel\u{a0}veículo",
    ] {
        let thesaurus = thesaurus(list, Language::Portuguese).unwrap();
        assert_eq!(thesaurus.synonyms("carros"), ["automóvel", "veículo"], "{list}");
    }
}

#[test]
fn a_bad_thesaurus_is_refused_with_the_cause() {
    for (file, cause) in [
        ("", "has no synonyms"),
        ("UTF-8\n2\nauto|6\ncar|25\n", "the .dat file"),
        ("UTF-8\ncar|2\n(noun)|auto\n", "line 2: the file ends"),
        ("UTF-8\ncar|1\n(noun)|auto\n(noun)|wagon\n", "line 4: expected a word"),
        ("PK\u{3}\u{4}\0\0\0\0", "is not text"),
    ] {
        let message = thesaurus(file, Language::English).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn synonyms_are_one_concept_and_do_not_chain() {
    let thesaurus = thesaurus("car, wagon\nwagon, cart\ncart, trolley", Language::English).unwrap();
    let analyser =
        Analyser::new(Language::English).with_synonyms(&thesaurus, ["car", "wagon", "cart"]);
    assert_eq!(analyser.bag("wagons trolley"), analyser.bag("cars cart"));
    assert_ne!(analyser.term("car"), analyser.term("cart"));
}

#[test]
#[ignore = "needs Snowball's Portuguese vocabulary: set STEMS to a file of word, tab, stem"]
fn stems_agree_with_snowball() {
    let file = std::fs::read_to_string(std::env::var("STEMS").unwrap()).unwrap();
    let pairs = Vec::from_iter(file.lines().map(|line| line.split_once('\t').unwrap()));
    let wrong = pairs.iter().filter(|(word, stem)| Language::Portuguese.stem(word) != *stem);
    assert_eq!(wrong.count(), 0, "of {}", pairs.len());
    assert!(!pairs.is_empty());
}
