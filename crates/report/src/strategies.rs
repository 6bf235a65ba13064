//! The report on crawl strategies that were run over several seeds.

use garimpo_base::counted;
use garimpo_crawl::repeated::{Overall, Repeated, StrategyPair};
use garimpo_learn::eval::ranks::Ranks;
use serde_json::Value;

use super::significance::{Tested, add_ranks, add_tests};
use super::{Bars, Document, Estimate, Table, settings_line};

const BUDGETS: [usize; 4] = [50, 100, 250, 500];

fn headline(overall: &Overall) -> Estimate {
    Estimate { value: overall.all.headline(), interval: overall.headline_interval }
}

fn headline_name(study: &Repeated) -> &'static str {
    if study.oracles.is_some() { "efficiency" } else { "harvest to 90%" }
}

pub fn table(study: &Repeated) -> Table {
    let overall = study.overall();
    let all = || overall.iter().map(|each| &each.all);
    Table::new()
        .text("strategy", study.names())
        .numbers("to 50%", 0, all().map(|each| each.requests_to_50))
        .numbers("to 90%", 0, all().map(|each| each.requests_to_90))
        .numbers("requests", 0, all().map(|each| each.requests))
        .estimates(headline_name(study), overall.iter().map(headline))
        .numbers("precision", 3, all().map(|each| each.precision))
        .numbers("recall", 3, all().map(|each| each.recall))
}

/// `settings` is an object, whose `strategies` and `sites` are lists of objects.
pub fn write(
    document: &mut Document,
    study: &Repeated,
    pairs: &[StrategyPair],
    ranks: Option<&Ranks>,
    settings: &Value,
    details: bool,
) {
    let overall = study.overall();
    let name = headline_name(study);
    let meaning = match study.oracles {
        Some(_) => {
            "Efficiency is the requests that a crawler that knows the whole site needs for 90% of its true entities, \
                    over the strategy's own without redirects; it is 1 at most"
        }
        None => {
            "Harvest to 90% is the distinct true entities per request until 90% of a site's are fetched"
        }
    };
    document.heading("Crawl strategies").paragraph(format!(
        "{} served on loopback, each crawled with {}. {meaning}, and 0 for a crawl that never gets there. It and the \
         detector's precision and recall are means over the sites; requests are sums, with a dash if a crawl fell short. \
         Brackets are 95% intervals from resampling the sites.",
        counted(study.site_names().count(), "site"),
        counted(study.seeds(), "seed"),
    ));
    let bars = Bars::new(&format!("Mean {name} over the sites"), name, study.names());
    document
        .table("crawls", &table(study))
        .plot("crawls", bars.series(name, overall.iter().map(headline)).horizontal().svg());

    let gap = |each: &Overall| Estimate {
        value: each.headline_gap,
        interval: each.headline_gap_interval,
    };
    let paired = Table::new()
        .text("strategy", study.names())
        .estimates(&format!("gap in {name}"), overall.iter().map(gap))
        .numbers("SD over seeds", 3, overall.iter().map(|each| each.headline_deviation));
    document.paragraph("Each beside the best, paired by site:").table("crawls paired", &paired);

    let tests = Vec::from_iter(pairs.iter().map(|pair| Tested {
        names: [&pair.a, &pair.b],
        gap: Estimate { value: pair.gap, interval: pair.gap_interval },
        p: pair.p,
        p_adjusted: pair.p_adjusted,
    }));
    add_tests(document, "crawls", name, &tests, study.site_names().count());
    ranks.iter().for_each(|ranks| add_ranks(document, "crawls", "sites", ranks));
    document.subheading("Harvest and requests");

    let strategies = 0..study.strategies;
    let budgets = BUDGETS
        .map(|budget| (budget, budget.to_string()))
        .into_iter()
        .chain([(usize::MAX, "all".to_owned())]);
    let mut harvests = Table::new().text("strategy", study.names());
    for (budget, name) in budgets {
        for (index, kind) in ["distinct", "raw"].into_iter().enumerate() {
            let cells =
                strategies.clone().map(|strategy| study.harvest_at(strategy, budget)[index]);
            harvests = harvests.numbers(&format!("{name} {kind}"), 3, cells);
        }
    }
    document
        .paragraph("Harvest ratio over all sites after so many requests to each: by distinct entity, and raw, where every duplicate of an entity counts.")
        .table("crawls harvest", &harvests);

    let mut sites = Table::new()
        .text("site", study.site_names())
        .counts("entities", study.comparison.of_run(0).map(|site| site.entities_to_find));
    if let Some(oracles) = &study.oracles {
        sites = sites.counts("oracle", oracles.iter().copied());
    }
    for (strategy, name) in study.names().enumerate() {
        sites =
            sites.numbers(name, 0, study.by_site(strategy).iter().map(|site| site.requests_to_90));
    }
    document
        .paragraph("Requests to 90% on each site, as the mean over the seeds:")
        .table("crawls by site", &sites);

    if details {
        document.heading("The first seed in detail");
        super::crawl::add_comparison(document, &study.first_seed());
    }
    let listed = ["strategies", "sites"];
    let items = listed.iter().filter_map(|list| settings[list].as_array()).flatten();
    let lines = [settings].into_iter().chain(items).map(|item| settings_line(item, &listed));
    document.heading("Crawl settings").code(&lines.collect::<Vec<_>>().join("\n"));
}
