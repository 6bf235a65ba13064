//! Strategies, budgets and comparisons.

use super::agency::Agency;
use super::*;

#[test]
fn a_comparison_requests_nothing_twice_and_counts_by_the_truth() {
    let agency = Agency::new(20, 30);
    let (site, folder) = (Mock::start(move |hit| agency.answer(&hit.target)), Folder::new());
    folder.write("truth.tsv", agency.truth());
    folder.run(&command(&site, "--compare-baseline --truth truth.tsv"));

    assert!(site.hits().iter().all(|hit| hit.repeats == 0));
    assert_entities(&folder, agency.targets());
    assert_eq!(targets(&folder, "out/pages.jsonl"), site.pages());
    let sites = folder.json("out/summary.json")["sites"].take();
    for (run, pages) in [(0, "out/pages.jsonl"), (1, "out/baseline/pages.jsonl")] {
        let hits: Vec<_> = (1..)
            .zip(targets(&folder, pages))
            .filter(|(_, to)| to.starts_with("/imovel/"))
            .collect();
        assert_eq!(sites[run]["requests_to_50"], hits[9].0);
        assert_eq!(sites[run]["requests_to_90"], hits[17].0);
        assert_eq!((&sites[run]["precision"], &sites[run]["recall"]), (&1.0.into(), &1.0.into()));
        assert_eq!(sites[run]["requests"], site.pages().len());
    }
    // The home page, three pages of the index, and eighteen flats: nothing wasted.
    assert_eq!(sites[0]["requests_to_90"], 22);
    assert_eq!(sites[1]["requests_to_90"], 54);
    let report = folder.read("out/report.html");
    assert!(report.contains("true labels") && report.matches("<figure").count() == 3);
}

#[test]
fn without_truth_the_report_says_what_its_figures_rest_on() {
    let (_, folder) = crawl("--compare-baseline", |hit| Agency::new(4, 2).answer(&hit.target));
    assert!(folder.read("out/report.html").contains("rest on the detector"));
    assert_eq!(folder.json("out/summary.json")["labels"], "detector");
    assert_eq!(folder.json("out/baseline/summary.json")["sites"][0]["strategy"], "bfs");
}

#[test]
fn every_strategy_gets_everything_in_an_order_that_its_seed_fixes() {
    let agency = Agency::new(8, 8);
    let order = |flags: String| {
        let (site, folder) = crawl(&flags, move |hit| agency.answer(&hit.target));
        assert_entities(&folder, agency.targets());
        site.pages()
    };
    for strategy in STRATEGIES {
        assert_eq!(
            order(format!("--strategy {strategy}")),
            order(format!("--strategy {strategy}"))
        );
    }
    assert_ne!(order("--strategy random".into()), order("--strategy random --seed 1".into()));
}

#[test]
fn budgets_hold_for_each_site_and_over_all() {
    let sites = [0; 3].map(|_| Mock::start(|hit| Agency::new(20, 20).answer(&hit.target)));
    let folder = Folder::new();
    folder.write(
        "seeds.txt",
        format!(
            "\u{feff}# ours\r\n{}\r\n\r\n{}\r\n",
            sites[1].url,
            &sites[2].url["http://".len()..]
        ),
    );
    folder.run(&command(&sites[0], "--seeds seeds.txt --max-pages 7 --concurrency 4"));
    assert_eq!(sites.each_ref().map(|site| site.pages().len()), [7; 3]);
    assert_eq!(summary(&folder)["stopped"], "max_pages");

    folder.run(&command(&sites[0], "--seeds seeds.txt --max-total 30 --concurrency 4"));
    assert_eq!(sites.iter().map(|site| site.pages().len()).sum::<usize>(), 30);
}

#[test]
fn andaluz_takes_images_last_and_penalises_search_urls() {
    let answer = |hit: &Hit| match &*hit.target {
        "/" => Reply::page("home", &["/imovel/7000.jpg", "/imovel/7000", "/imovel/7000?busca"]),
        _ => Reply::html(format!("<title>Casa</title>{}", agency::advert(0))),
    };
    let score = |flags: &str, target: &str| {
        let (site, folder) = crawl(&format!("--strategy andaluz --no-guards {flags}"), answer);
        assert_eq!(site.pages()[3], "/imovel/7000.jpg");
        let at = site.pages().iter().position(|page| page == target).unwrap();
        lines(&folder, "out/pages.jsonl")[at]["probability"].as_f64().unwrap()
    };
    let penalty = score("--detector page", "/imovel/7000?busca") - score("", "/imovel/7000?busca");
    assert!((penalty - 0.085).abs() < 2e-4, "{penalty}");
}

#[test]
fn changing_focus_parks_links_of_other_pages_until_nothing_else_is_left() {
    let answer = |hit: &Hit| match &*hit.target {
        "/" => Reply::page(
            "home",
            &[vec!["/imovel/7000".to_owned()], (0..70).map(|n| format!("/n/{n}")).collect()]
                .concat(),
        ),
        "/imovel/7000" => Reply::html(agency::advert(0) + "<a href=/near>Veja</a>"),
        other => Reply::page(other, &["/"]),
    };
    let place = |flags: &str| {
        let (site, _) = crawl(&format!("--strategy bfs --no-guards {flags}"), answer);
        assert_eq!(site.pages().len(), 73);
        site.pages().iter().position(|page| page == "/near").unwrap()
    };
    assert_eq!((place(""), place("--changing-focus")), (72, 2 + 50));
}

#[test]
fn a_dry_site_is_left_and_a_cut_crawl_estimates_what_it_missed() {
    let (site, folder) = crawl("--stop-when-dry 10", |hit| Agency::new(12, 60).answer(&hit.target));
    assert_eq!(
        (summary(&folder)["stopped"].take(), site.pages().len()),
        ("dried_up".into(), 1 + 2 + 12 + 10)
    );
    assert_eq!(summary(&folder)["estimated_missing"], 0);

    let (_, folder) = crawl("--max-pages 5", |hit| Agency::new(12, 0).answer(&hit.target));
    let summary = summary(&folder);
    assert_eq!(
        (&summary["entities"], &summary["patterns"][0]["pattern"]),
        (&3.into(), &"/imovel/{n}".into())
    );
    // Three flats in sight, and a page of six behind the pager.
    assert_eq!(summary["estimated_missing"], 9);
}

#[test]
fn bad_flags_are_refused_before_any_request() {
    let (site, folder) = (Mock::start(|_| Reply::status(404)), Folder::new());
    folder.write("penalties.toml", "red-word = ['x']");
    for (flags, word) in [
        ("--strategy dfs", "choose from adaptive"),
        ("--max-pages 0", "--max-pages"),
        ("--max-time NaN", "seconds"),
        ("--include (", "regular expressions"),
        ("--truth missing.tsv", "missing.tsv"),
        ("--model missing.model", "missing.model"),
        ("--penalties penalties.toml", "red-words"),
        ("ftp://127.0.0.1/", "http or https"),
    ] {
        folder.refuses(&command(&site, flags), &[word]);
    }
    assert!(site.hits().is_empty() && !folder.path("out").exists());
}
