//! Fits the field ranker, and scores it by folds of sites. `docs/fields.md` has the steps.
//!
//!     cargo run --example fit_fields -- FOLDS OUT.json SET...
//!
//! A set is a folder with `truth.jsonl`, or a corpus with `manifest.csv`, whose declared prices
//! serve as labels for its text.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use garimpo_base::hash::StableHash;
use garimpo_fields::fitting::{FITTED, Labelled, fit, read};
use garimpo_fields::{Parts, Ranker};
use garimpo_page::Page;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Row {
    path: String,
    url: Option<String>,
    site: String,
    #[serde(default)]
    fields: BTreeMap<String, Vec<Value>>,
    #[serde(default)]
    absent: Vec<String>,
    #[serde(default)]
    label: u8,
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [folds, out, sets @ ..] = &arguments[..] else {
        return Err("give FOLDS OUT.json SET...".into());
    };
    let (folds, mut pages) = (folds.parse::<u64>()?, Vec::new());
    for set in sets {
        pages.extend(open(Path::new(set))?);
    }
    pages.sort_by(|a, b| (&a.set, &a.site).cmp(&(&b.set, &b.site)));
    let pages = Vec::from_iter(&pages);
    let whole = fit(&pages);
    fs::write(out, serde_json::to_string_pretty(&whole)? + "\n")?;

    // By set and column: true, filled and right, with the priors alone, by folds, and as fitted on all.
    let mut counts = BTreeMap::<_, [[u32; 3]; 3]>::new();
    let mut score = |way: usize, ranker: &Ranker, tested: &[&Labelled]| {
        for (page, fields) in tested.iter().zip(read(ranker, tested)) {
            for (column, verdict) in
                FITTED.iter().filter_map(|&column| Some((column, page.judge(column, &fields)?)))
            {
                let sums = &mut counts.entry((page.set.clone(), column.name())).or_default()[way];
                sums.iter_mut().zip(verdict).for_each(|(sum, holds)| *sum += u32::from(holds));
            }
        }
    };
    score(0, &Ranker::default(), &pages);
    for fold in 0..folds {
        let (tested, others): (Vec<_>, Vec<_>) =
            pages.iter().partition(|page| fold_of(&page.site, folds) == fold);
        score(1, &fit(&others), &tested);
    }
    score(2, &whole, &pages);
    println!("{:32}{:14}labels  priors  by folds  fitted on all", "set", "field");
    for ((set, column), ways) in counts {
        let [priors, by_folds, on_all] = ways.map(|[true_ones, filled, right]| {
            2.0 * f64::from(right) / f64::from(true_ones + filled)
        });
        println!("{set:32}{column:14}{:6}{priors:8.3}{by_folds:10.3}{on_all:15.3}", ways[0][0]);
    }
    Ok(())
}

/// One shop's sites in several countries and sets share a fold: `auto-shop`, `shop.de` and `shop`.
fn fold_of(site: &str, folds: u64) -> u64 {
    let name = site.split('.').next().filter(|_| site.contains('.')).or(site.rsplit('-').next());
    StableHash::default().text(name.unwrap_or(site)).value() % folds
}

fn open(folder: &Path) -> Result<Vec<Labelled>> {
    let (name, truth) =
        (folder.file_name().unwrap_or_default().to_string_lossy(), folder.join("truth.jsonl"));
    let rows: Vec<Row> = match truth.exists() {
        true => fs::read_to_string(&truth)?
            .lines()
            .map(serde_json::from_str)
            .collect::<std::result::Result<_, _>>()?,
        false => csv::Reader::from_path(folder.join("manifest.csv"))?
            .deserialize()
            .collect::<csv::Result<_>>()?,
    };
    let mut pages = Vec::new();
    for Row { path, url, site, mut fields, absent, label } in rows {
        let page = Page::parse(
            &fs::read(folder.join(path))?,
            url.and_then(|url| Url::parse(&url).ok()).as_ref(),
        )?;
        absent.into_iter().for_each(|column| _ = fields.entry(column).or_default());
        if truth.exists() {
            pages.push(Labelled {
                page,
                set: name.to_string(),
                site,
                labels: fields,
                parts: Parts::All,
            });
        } else if label == 1 {
            pages.extend(Labelled::by_declared_price(
                page,
                &format!("{name} (declared prices)"),
                &site,
            ));
        }
    }
    Ok(pages)
}
