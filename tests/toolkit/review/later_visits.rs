//! Labels on copies, and what labels do to later visits and exports.

use super::*;
use crate::crawl::agency::Agency;

/// An agency whose first advert and first story each have a copy, which only `/sobre` links to.
fn with_copies() -> (Folder, Mock) {
    let site = Mock::start(|hit| match &*hit.target {
        "/sobre" => Reply::page("about", &["/a-copy-of-the-advert", "/a-copy-of-the-story"]),
        "/a-copy-of-the-advert" => Agency::new(6, 1).answer("/imovel/7000"),
        "/a-copy-of-the-story" => Agency::new(6, 1).answer("/noticias/0"),
        other => Agency::new(6, 1).answer(other),
    });
    let folder = Folder::new();
    crawl(&folder, &site, "--exhaustive");
    assert_eq!(entities(&folder).len(), 6);
    (folder, site)
}

fn label(folder: &Folder, site: &Mock, targets: &[&str], answer: &str) {
    let review = Reviewing::start(folder, "out");
    targets.iter().for_each(|target| drop(review.label(&format!("{}{target}", site.url), answer)));
    review.settle();
}

#[test]
fn a_row_rejected_through_a_copy_stays_out_of_a_visit_that_does_not_read_that_copy() {
    let (folder, site) = with_copies();
    label(&folder, &site, &["/a-copy-of-the-advert"], "other");
    for _ in 0..2 {
        crawl(&folder, &site, "--refresh --max-pages 8");
        assert_eq!(entities(&folder).len(), 5);
    }
    assert_eq!((site.count("/imovel/7000"), site.count("/a-copy-of-the-advert")), (3, 1));
}

#[test]
fn two_copies_that_are_called_entities_give_one_row() {
    let (folder, site) = with_copies();
    label(&folder, &site, &["/noticias/0", "/a-copy-of-the-story"], "entity");
    assert_eq!(entities(&folder).len(), 7);
    crawl(&folder, &site, "--refresh --exhaustive");
    assert_eq!(entities(&folder).len(), 7);
}

#[test]
fn an_entity_that_a_visit_did_not_get_to_can_be_found_and_rejected_and_is_marked_in_sqlite() {
    let (folder, site) = with_copies();
    folder.run("export out --out t.sqlite");
    crawl(&folder, &site, "--refresh --max-pages 4");
    assert_eq!(site.count("/imovel/7005"), 1);
    let review = Reviewing::start(&folder, "out");
    let page = review.get("list", &[("search", "7005")])["rows"][0]["key"].take();
    assert!(
        review.get("view", &[("page", page.as_str().unwrap())])["page"]["title"]
            .to_string()
            .contains("Torre")
    );
    entities(&folder).iter().for_each(|page| drop(review.label(page, "other")));
    review.settle();
    assert_eq!(folder.read("out/entities.jsonl"), "");
    assert!(folder.run("export out --out t.sqlite").stderr.contains("6 marked as gone"));
}
