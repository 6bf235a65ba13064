//! The entities of earlier visits that the latest one has not read.

use garimpo_base::Result;
use garimpo_fields::Fields;

use super::answers::{Answer, Answers};
use crate::Crawl;
use crate::request::{Kind, Request};
use crate::step::{Step, Verdict};

pub struct Unread {
    pub site: String,
    /// As if it had been read. It has a response only if `has_page`.
    pub step: Step,
    pub has_page: bool,
    pub fields: Fields,
}

/// Those that are in the table, or that a label has taken out of it.
pub fn unread(crawl: &Crawl) -> Result<Vec<Unread>> {
    let (store, mut all) = (&crawl.store, Vec::new());
    for summary in crawl.summaries.iter().map(|runs| &runs[0]).filter(|_| store.visit() > 1) {
        let steps = store.page_steps(&summary.run, &summary.site)?;
        let answers = Answers::new(store, &summary.site, &steps)?;
        for entity in store.past(&summary.site)?.entities {
            let is_unread = matches!(answers.to(&entity.url), Answer::Unasked | Answer::Failed);
            if !is_unread || !(entity.is_listed() || entity.is_by_label) {
                continue;
            }
            let request = Request::unlinked(Kind::Page, entity.url, 0);
            let response = store.earlier_response(&summary.site, &request)?.map(|(row, _)| row);
            let probability = entity.probability;
            let verdict = Verdict { step: 0, entity: entity.id, probability, is_main: true };
            let step = Step {
                id: 0,
                response: response.unwrap_or(0),
                request,
                at: entity.last_seen,
                status: Some(200),
                is_revalidated: false,
                bytes: 0,
                redirect: None,
                title: entity.gist.fields.title.clone(),
                probability: Some(probability),
                problem: None,
                verdict: Some(verdict.clone()),
                detected: Some(verdict),
                label: None,
            };
            let (site, has_page) = (summary.site.clone(), response.is_some());
            all.push(Unread { site, step, has_page, fields: entity.gist.fields });
        }
    }
    Ok(all)
}
