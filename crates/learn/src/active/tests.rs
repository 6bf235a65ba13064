use std::collections::BTreeSet;

use garimpo_page::Page;

use super::*;

const ADVERT: &str = "<h1>Flat</h1><p>$500, 40 m²<img><img><textarea></textarea>";
const OTHERS: [&str; 3] = [
    "<h1>News</h1><time>May</time><h2>One</h2><h2>Two</h2>",
    "<h1>Search</h1><select></select><a href=/1>1</a><a href=/2>2</a>",
    "<h1>Who we are</h1><p>Why us?<p>Why now?<table><tr><td>Ann</table>",
];

fn is_advert(page: usize) -> bool {
    page.is_multiple_of(20)
}

/// Three sites, whose adverts are one page in twenty.
fn pool(hint: impl Fn(usize) -> Option<f64>) -> Vec<Candidate> {
    let candidate = |number: usize| {
        let html = if is_advert(number) { ADVERT } else { OTHERS[number / 3 % 3] };
        let page = Page::parse(html.as_bytes(), None).unwrap();
        Candidate::new(&page, &format!("site {}", number % 3), html, hint(number))
    };
    (0..200).map(candidate).collect()
}

fn answered(pages: Vec<usize>) -> Vec<(usize, bool)> {
    pages.into_iter().map(|page| (page, is_advert(page))).collect()
}

#[test]
fn four_questions_meet_all_four_kinds_of_page_and_classify_the_rest() {
    for seed in 0..5 {
        let mut learner = ActiveLearner::new(pool(|_| None), seed);
        let asked = learner.next(4, |_| false);
        assert_eq!(BTreeSet::from_iter(asked.iter().map(|page| page % 3)).len(), 3, "sites");
        learner.learn(&answered(asked));
        assert!((0..200).all(|page| (learner.scores[page] > 0.5) == is_advert(page)));
    }
}

#[test]
fn a_good_hint_finds_an_entity_at_once_and_a_bad_one_only_delays_it() {
    for seed in 0..5 {
        let first_advert = |is_good: bool| {
            let hint = |page| Some(if is_advert(page) == is_good { 0.999 } else { 1e-9 });
            ActiveLearner::new(pool(hint), seed).next(8, |_| false).into_iter().position(is_advert)
        };
        assert_eq!(first_advert(true), Some(0));
        assert!(first_advert(false).is_some());
    }
}

#[test]
fn the_questions_depend_on_the_labels_alone_and_leave_no_page_out() {
    let mut learner = ActiveLearner::new(pool(|_| None), 1);
    let first = learner.next(5, |_| false);
    let mut labels = answered((0..30).collect());
    learner.learn(&labels);
    let asked = learner.next(usize::MAX, |page| page == 30);
    assert_eq!((asked.len(), BTreeSet::from_iter(asked.clone())), (169, (31..200).collect()));
    labels.reverse();
    learner.learn(&labels);
    assert_eq!(learner.next(usize::MAX, |page| page == 30), asked);
    learner.learn(&[]);
    assert_eq!((learner.next(5, |_| false), learner.scores.first()), (first, None));
    assert!(ActiveLearner::new(Vec::new(), 1).next(5, |_| false).is_empty());
}

#[test]
fn a_shortlist_keeps_small_sites_and_templates_whole() {
    let mut pages = vec![("large", "advert"); 100_000];
    pages[..10].fill(("large", "about"));
    pages[10..50].fill(("small", "advert"));
    let kept = shortlist(&pages, 1);
    assert_eq!((kept.len(), kept[49]), (MOST_PAGES, 49));
    assert_ne!(kept, shortlist(&pages, 2));
}
