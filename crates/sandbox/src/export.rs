//! Writes generated corpora and site folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Error, Progress, Result, files};
use rayon::prelude::*;

use super::description::{Description, GENERATOR_VERSION};
use super::generated::{GeneratedSite, SiteRecipe};

/// Sites to crawl are numbered up to this and a corpus's sites past it, so that no crawl meets a
/// training site, whatever the seeds.
pub const MAX_SITES: u32 = 1_000_000;
/// A corpus's sites have at least this many listings, so that they have pagination too.
const MIN_CORPUS_LISTINGS: u32 = 60;
const NOTICE_FILE: &str = "GENERATED.txt";

#[derive(Debug, Clone, Copy)]
pub struct CorpusRecipe {
    pub seed: u64,
    pub sites: u32,
    /// Pages of each site; half are adverts.
    pub pages: u32,
}

/// Writes the pages and `manifest.csv`, and returns the number of entity pages.
pub fn write_corpus(folder: &Path, recipe: &CorpusRecipe, progress: &Progress) -> Result<usize> {
    let CorpusRecipe { seed, sites, pages } = *recipe;
    claim(folder, &format!("corpus --sites {sites} --pages {pages} --seed {seed}"))?;
    // The manifest goes first and comes back last, so that it never lists a half-written page.
    let manifest = folder.join("manifest.csv");
    if manifest.exists() {
        fs::remove_file(&manifest).map_err(|error| unwritable(&manifest, &error))?;
    }
    let done = AtomicUsize::new(0);
    let write_site = |number: u32| -> Result<Vec<[String; 4]>> {
        let listings = pages.max(MIN_CORPUS_LISTINGS);
        let site = GeneratedSite::new(SiteRecipe { seed, number: MAX_SITES + number, listings });
        let host = site.host();
        files::create_folder(&folder.join(&host))?;
        let rows = site.labelled_pages(pages).enumerate().map(|(index, page)| {
            let path = format!("{host}/{}.html", index + 1);
            let file = folder.join(&path);
            fs::write(&file, page.html).map_err(|error| unwritable(&file, &error))?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            progress.step("generating pages", done, sites as usize * pages as usize)?;
            let url = format!("https://{host}{}", page.target);
            Ok([path, url, host.clone(), u8::from(page.is_entity).to_string()])
        });
        rows.collect()
    };
    let rows: Vec<_> = (1..=sites).into_par_iter().map(write_site).collect::<Result<_>>()?;
    files::write_with(&manifest, |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(["path", "url", "site", "label"])?;
        rows.iter().flatten().try_for_each(|row| writer.write_record(row))?;
        writer.flush()
    })?;
    Ok(rows.iter().flatten().filter(|[.., label]| label == "1").count())
}

/// Writes a folder for each site, with its recipe and its truth, and returns those folders.
pub fn write_sites(folder: &Path, seed: u64, sites: u32, listings: u32) -> Result<Vec<PathBuf>> {
    claim(folder, &format!("sites --sites {sites} --listings {listings} --seed {seed}"))?;
    let write = |number| write_site(folder, SiteRecipe { seed, number, listings }, None);
    (1..=sites).into_par_iter().map(|number| Ok(write(number)?.0)).collect()
}

/// As [`write_sites`], for sites that change, with `down.tsv` beside their folders.
pub fn write_week(
    folder: &Path,
    seed: u64,
    sites: u32,
    listings: u32,
    week: u32,
) -> Result<Vec<PathBuf>> {
    claim(
        folder,
        &format!("sites --sites {sites} --listings {listings} --seed {seed} --week {week}"),
    )?;
    let write = |number| {
        let (folder, site) = write_site(folder, SiteRecipe { seed, number, listings }, Some(week))?;
        files::write_with(&folder.join("changes.tsv"), |file| {
            site.changes().iter().try_for_each(|change| writeln!(file, "{}", change.join("\t")))
        })?;
        Ok((folder, site.outage().map(|outage| format!("{}\t{outage}\n", site.name()))))
    };
    let (folders, down): (_, Vec<_>) =
        (1..=sites).into_par_iter().map(write).collect::<Result<_>>()?;
    files::write(&folder.join("down.tsv"), String::from_iter(down.into_iter().flatten()))?;
    Ok(folders)
}

fn write_site(
    parent: &Path,
    recipe: SiteRecipe,
    week: Option<u32>,
) -> Result<(PathBuf, GeneratedSite)> {
    let site = GeneratedSite::in_week(recipe, week);
    let folder = parent.join(site.name());
    files::write_with(&folder.join("entities.tsv"), |file| {
        site.truth().try_for_each(|(target, id)| writeln!(file, "{target}\t{id}"))
    })?;
    let description = Description {
        start_path: "/".to_owned(),
        generator_version: Some(GENERATOR_VERSION),
        generated: Some(recipe),
        week,
    };
    files::write_json(&folder.join("site.json"), &description)?;
    Ok((folder, site))
}

/// Marks `folder` as generated. One that holds anything else is refused, as it may be real data.
fn claim(folder: &Path, arguments: &str) -> Result<()> {
    let notice = folder.join(NOTICE_FILE);
    let in_use = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
    if in_use && !notice.exists() {
        let problem = "holds files that were not generated; choose a new or empty folder";
        return Err(Error::in_file(folder, problem));
    }
    let text = format!(
        "Generated data: every agency, person, address and price here is made up.\n\
         Made by: toolkit generate {arguments}\n"
    );
    files::write(&notice, text)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::in_file(path, format!("cannot be written ({error}); check the path and the free space"))
}
