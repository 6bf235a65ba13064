//! Reads a site's entities in the light of the whole site: what it was taught, and its pages' vote.

use garimpo_base::Result;
use garimpo_base::hash::StableHash;
use garimpo_fields::{Lessons, Tally};
use garimpo_page::{Layout, Page};

use super::answers::{Answer, Answers};
use crate::Store;
use crate::memory::{Entity, Gist, Past};
use crate::plan::Taught;
use crate::step::Step;

/// How many known entities are looked at to tell whether the design has changed, and to learn it afresh.
const WITNESSES: usize = 8;

#[derive(Default)]
pub struct SiteReader {
    lessons: Lessons,
    teaching: u64,
    tally: Tally,
    /// The typed values that could not be learned.
    pub problems: Vec<String>,
}

impl SiteReader {
    /// It leaves its lessons in `past`.
    pub fn new(store: &Store, site: &str, answers: &Answers, past: &mut Past) -> Result<Self> {
        let rows = store.taught(Some(site))?;
        let teaching = digest(&rows);
        let known = std::mem::take(&mut past.lessons);
        let mut reader = Self { teaching, ..Self::default() };
        if teaching == past.teaching {
            reader.lessons = known;
        }
        for row in &rows {
            reader.learn(row, answers)?;
        }
        reader.follow_design(answers, &past.entities)?;
        (past.lessons, past.teaching) = (reader.lessons.clone(), teaching);
        past.taught_columns.extend(reader.lessons.columns().map(str::to_owned));

        // A visit that saw few of the entities must not overturn the vote.
        let listed =
            || past.entities.iter().filter(|entity| entity.is_listed() && entity.gist.reader > 0);
        if listed().count() > 2 * answers.accepted().count() {
            listed().for_each(|entity| reader.tally.add(&entity.gist.ballot));
        } else {
            for step in answers.accepted() {
                reader.tally.add(&store.gist(step)?.ballot);
            }
        }
        Ok(reader)
    }

    /// Values that were learned once may since have changed on the page.
    fn learn(&mut self, row: &Taught, answers: &Answers) -> Result<()> {
        let mut values = row.values.clone();
        values.retain(|(column, typed)| !self.lessons.knows(column, typed));
        let page = match (&row.page.html, row.page.url.as_ref().map(|url| answers.to(url))) {
            _ if values.is_empty() => return Ok(()),
            (Some(html), _) => Page::parse(html.as_bytes(), row.page.url.as_ref()).ok(),
            (_, Some(Answer::Page(step) | Answer::Elsewhere(step))) => answers.page(step)?,
            _ => None,
        };
        match page {
            Some(page) => {
                let untaught = self.lessons.learn(&page, &values);
                self.problems
                    .extend(untaught.iter().map(|untaught| format!("{}: {untaught}", row.origin)));
            }
            None => self.problems.push(format!(
                "{}: the crawl has no page at this URL; give the `url` of one of its rows",
                row.origin
            )),
        }
        Ok(())
    }

    /// Where the lessons have stopped finding a column, the last visit's rows are the examples.
    fn follow_design(&mut self, answers: &Answers, known: &[Entity]) -> Result<()> {
        let same_teaching = known.iter().filter(|entity| {
            self.teaching != 0 && entity.is_listed() && entity.gist.teaching == self.teaching
        });
        let shown = same_teaching.filter_map(|entity| {
            if let Answer::Page(step) = answers.to(&entity.url) {
                Some((entity, step))
            } else {
                None
            }
        });
        let mut witnesses = Vec::new();
        for (entity, step) in shown.take(WITNESSES) {
            witnesses.extend(
                answers
                    .page(step)?
                    .map(|page| (self.taught_gist(&page).fields, &entity.gist.fields, page)),
            );
        }
        for column in Vec::from_iter(self.lessons.columns().map(str::to_owned)) {
            let had = Vec::from_iter(
                witnesses.iter().filter(|(_, old, _)| !old.value(&column).is_null()),
            );
            let kept =
                had.iter().filter(|(new, old, _)| new.value(&column) == old.value(&column)).count();
            if 2 * kept >= had.len() {
                continue;
            }
            // What is learned from one must give the others' old values too.
            for (_, old, page) in &had {
                let value = old.value(&column);
                let mut afresh = self.lessons.clone();
                afresh.forget(&column);
                afresh.learn(
                    page,
                    &[(
                        column.clone(),
                        value.as_str().map_or_else(|| value.to_string(), str::to_owned),
                    )],
                );
                let trial = Self { lessons: afresh, ..Self::default() };
                let right = had.iter().filter(|(_, old, page)| {
                    trial.taught_gist(page).fields.value(&column) == old.value(&column)
                });
                if 2 * right.count() > had.len() {
                    self.lessons = trial.lessons.remembering(&self.lessons, &column);
                    break;
                }
            }
        }
        Ok(())
    }

    fn taught_gist(&self, page: &Page) -> Gist {
        let layout = Layout::of(page);
        let mut gist = Gist::of(page, &layout);
        self.lessons.apply(page, &layout, &mut gist.fields, &mut gist.ballot);
        gist
    }

    pub fn gist(&self, store: &Store, step: &Step) -> Result<Gist> {
        let page = (!self.lessons.is_empty()).then(|| store.page(step)).transpose()?.flatten();
        let mut gist = page.map_or_else(|| store.gist(step), |page| Ok(self.taught_gist(&page)))?;
        self.tally.elect(&mut gist.fields, &mut gist.ballot);
        gist.teaching = self.teaching;
        Ok(gist)
    }

    /// The columns that the site has changed. What only the vote, the teaching or the reader has is left out.
    pub fn changed(
        &self,
        store: &Store,
        step: &Step,
        [old, new]: [&Gist; 2],
        past: &Past,
    ) -> Result<Vec<String>> {
        let owned = |names: Vec<&str>| Vec::from_iter(names.into_iter().map(str::to_owned));
        if old.reader != new.reader {
            let as_then = store.stored_gist(step)?.filter(|stored| stored.reader == old.reader);
            return Ok(as_then
                .map(|stored| owned(stored.fields.changed(&old.fields)))
                .unwrap_or_default());
        }
        let mut names = owned(new.fields.changed(&old.fields));
        if !names.is_empty() {
            let mut again = old.clone();
            self.tally.elect(&mut again.fields, &mut again.ballot);
            let still = new.fields.changed(&again.fields);
            let is_taught = |name: &str| {
                let leader = match name {
                    "currency" | "rent_period" => "price",
                    "area_unit" | "land_area" => "area",
                    other => other,
                };
                past.taught_columns.contains(name) || past.taught_columns.contains(leader)
            };
            names.retain(|name| {
                still.contains(&&**name) && (old.teaching == new.teaching || !is_taught(name))
            });
        }
        Ok(names)
    }
}

fn digest(rows: &[Taught]) -> u64 {
    let values =
        rows.iter().flat_map(|row| row.values.iter().map(move |value| (&row.page.url, value)));
    let all = values.fold(StableHash::default(), |all, (url, (column, typed))| {
        all.text(url.as_ref().map_or("", |url| url.as_str())).text(column).text(typed)
    });
    all.value()
}
