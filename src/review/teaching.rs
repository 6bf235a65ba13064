//! Teaching a column by pointing at its value on a page.

use std::collections::BTreeMap;
use std::path::Path;

use garimpo_base::{Error, Result, files, lock};
use garimpo_crawl::{Example, Taught};
use garimpo_fields::{Ballot, Fields, Lessons, Parts, Reading, column_name};
use garimpo_page::text::decode;
use garimpo_page::{Layout, Page};
use serde::Deserialize;
use serde_json::{Value, json};

use super::journal::{Event, Teaching};
use super::state::Review;
use super::view::Place;

pub const EXAMPLES: &str = "examples.csv";

#[derive(Deserialize)]
pub struct Pointing {
    #[serde(flatten)]
    place: Place,
    column: String,
    /// With none, the column is forgotten.
    value: Option<String>,
}

impl Review {
    pub(super) fn teach(&self, Pointing { place, column, value }: Pointing) -> Result<Place> {
        let index = self.index_of(place.page.as_deref())?;
        let column = column_name(&column)
            .ok_or_else(|| Error::input("that cannot be a column's name; type another"))?;
        if let Some(value) = &value {
            self.pages
                .bytes(index)?
                .ok_or_else(|| Error::input("this page is not stored; choose another"))?;
            let row = [(column.clone(), value.clone())];
            if let Some(untaught) = Lessons::default().learn(&self.pages.read(index)?, &row).first()
            {
                let problem =
                    format!("{:?} is not on the page; click the value there", untaught.typed);
                return Err(Error::input(problem));
            }
        }
        self.change(|folder| {
            let (page, site) =
                (folder.record(&self.pages, index, true)?, self.pages.items[index].site.clone());
            folder.add(&self.pages, Event::Teach(Teaching { page, site, column, value }.into()))
        })?;
        Ok(place)
    }

    /// A page's fields, with what its site has been taught here.
    pub(super) fn fields(&self, key: Option<&str>) -> Result<Value> {
        let index = self.index_of(key)?;
        let (mut lessons, site) = (Lessons::default(), &self.pages.items[index].site);
        let rows = rows(&self.folder(), &lock(&self.folder).labels.taught)?;
        for Taught { page, values, .. } in rows.iter().filter(|row| row.site == *site) {
            let saved =
                Page::parse(page.html.as_deref().unwrap_or_default().as_bytes(), page.url.as_ref());
            saved.iter().for_each(|saved| _ = lessons.learn(saved, values));
        }
        let page = self.pages.read(index)?;
        let layout = Layout::of(&page);
        let mut fields = Reading::of(&page, &layout, Parts::All).fields;
        lessons.apply(&page, &layout, &mut fields, &mut Ballot::default());
        let built_in = Vec::from_iter(Fields::NAMES.into_iter().chain(Fields::MORE_NAMES));
        let own = lessons.columns().filter(|name| !built_in.contains(name));
        let columns = own.chain(built_in.iter().copied()).map(|name| {
            let is_taught = lessons.columns().any(|taught| taught == name);
            json!({ "name": name, "value": fields.value(name), "is_taught": is_taught })
        });
        Ok(columns.collect())
    }
}

/// As a crawl stores them. Each has its page as it was when it was taught.
pub fn rows(folder: &Path, taught: &[Teaching]) -> Result<Vec<Taught>> {
    let row = |Teaching { page, site, column, value }: &Teaching| {
        let copy = folder.join(page.copy.as_deref().unwrap_or_default());
        let html = decode(&files::read(&copy, garimpo_page::MAX_BYTES)?).into_owned();
        Ok(Taught {
            site: site.clone(),
            page: Example { url: page.url(), html: Some(html) },
            values: Vec::from_iter(value.clone().map(|value| (column.clone(), value))),
            origin: format!("{}, in review", page.page),
        })
    };
    taught.iter().map(row).collect()
}

/// As `--examples` takes them.
pub fn write_examples(path: &Path, taught: &[Teaching]) -> Result<()> {
    let mut by_page = BTreeMap::<_, BTreeMap<_, _>>::new();
    for Teaching { page, column, value, .. } in taught {
        let key = [page.url().map(String::from), page.copy.clone()].map(Option::unwrap_or_default);
        by_page.entry(key).or_default().insert(&**column, value.as_deref().unwrap_or_default());
    }
    let columns = std::collections::BTreeSet::from_iter(taught.iter().map(|row| &*row.column));
    let cell = garimpo_report::Table::spreadsheet_cell;
    files::write_with(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        table.write_record(["url", "path"].into_iter().chain(columns.iter().copied()).map(cell))?;
        for (page, values) in &by_page {
            let values =
                columns.iter().map(|column| values.get(column).copied().unwrap_or_default());
            table.write_record(page.iter().map(String::as_str).chain(values).map(cell))?;
        }
        table.flush()
    })
}
