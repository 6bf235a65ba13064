//! `--examples` and `--language`, as a plan holds them.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_crawl::{Example, Plan, Run, Store, Taught, Wanted};
use garimpo_fields::column_name;
use garimpo_learn::corpus::{ExampleRow, read_example_rows};
use garimpo_page::text::decode;

/// Each is compared with every page of its site.
const MOST_PER_SITE: usize = 50;

/// A row's values under the names of their columns.
pub fn typed_values(row: &ExampleRow) -> Vec<(String, String)> {
    row.values
        .iter()
        .filter_map(|(heading, typed)| Some((column_name(heading)?, typed.clone())))
        .collect()
}

/// Every row shows what its site's entities are like, and one with values also teaches those.
pub fn add_examples(path: &Path, plan: &mut Plan) -> Result<()> {
    let sites = plan.scope.sites(&plan.starts)?;
    let (mut taught, mut counts) = (Vec::new(), vec![0; sites.len()]);
    for row in read_example_rows(path)? {
        let entry = &row.entry;
        let wrong = |problem: &str| {
            Error::at_line(path, row.line, format!("the example {} {problem}", entry.name()))
        };
        let site = match &entry.url {
            Some(url) => sites.iter().position(|site| site.has_host_of(url)).ok_or_else(|| {
                wrong("is on none of the sites; add its site's start URL, or remove it")
            })?,
            None if sites.len() == 1 => 0,
            None => return Err(wrong("could be of any of the sites; fill in its `url`")),
        };
        counts[site] += 1;
        if counts[site] > MOST_PER_SITE {
            return Err(wrong(&format!(
                "is over the limit of {MOST_PER_SITE} for one site; one is usually enough"
            )));
        }
        let saved = entry.path.is_some().then(|| entry.read()).transpose();
        let html = saved
            .map_err(|problem| Error::at_line(path, row.line, problem))?
            .map(|(bytes, _)| decode(&bytes).into());
        let (page, values) = (Example { url: entry.url.clone(), html }, typed_values(&row));
        if !values.is_empty() {
            let origin = format!("{}, line {}", path.display(), row.line);
            taught.push(Taught {
                site: sites[site].name.clone(),
                page: page.clone(),
                values,
                origin,
            });
        }
        plan.wanted.examples.push(page);
    }
    plan.taught.get_or_insert_default().extend(taught);
    Ok(())
}

/// Fits a plan to the crawl in `out`. A row that teaches a site which has entities leaves the
/// choice of them alone, and without a file of examples a crawl that `goes_on` keeps the last.
pub fn carry_over(plan: &mut Plan, out: &Path, goes_on: bool) -> Result<()> {
    let Some(store) = Store::is_in(out).then(|| Store::open(out)).transpose()? else {
        return Ok(());
    };
    let [last] = store.get::<[Wanted; 1]>("wanted")?.unwrap_or_default();
    if let Some(taught) = &plan.taught {
        let runs = store.get::<Vec<Run>>("runs")?.unwrap_or_default();
        let mut only_teaching = Vec::new();
        for row in taught.iter().filter(|row| !last.examples.contains(&row.page)) {
            let summary =
                runs.first().map(|run| store.summary(&run.name, &row.site)).transpose()?;
            let has_none = summary.flatten().is_some_and(|summary| summary.entities == 0);
            only_teaching.extend((!has_none).then_some(&row.page));
        }
        plan.wanted.examples.retain(|page| !only_teaching.contains(&page));
        if plan.wanted.examples.is_empty() && !taught.is_empty() {
            plan.wanted.examples = last.examples;
        }
    } else if goes_on {
        plan.wanted.examples.extend(last.examples);
    }
    if goes_on {
        plan.wanted.language = plan.wanted.language.take().or(last.language);
    }
    Ok(())
}

pub fn language_tag(text: &str) -> Result<String> {
    let tag = text.trim().to_ascii_lowercase().replace('_', "-");
    let (code, _) = tag.split_once('-').unwrap_or((&tag, ""));
    if (2..=3).contains(&code.len())
        && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    {
        return Ok(tag);
    }
    Err(Error::input(format!(
        "{text:?} is no language code; give --language one such as de or pt-BR"
    )))
}
