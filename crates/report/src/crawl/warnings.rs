//! What a user should know before trusting a crawl.

use garimpo_base::counted;
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::{SiteSummary, in_words};

use crate::coverage::{doubt_line, is_warning};

const SIZE_LIMITS: [&str; 3] = ["body_too_large", "too_large", "too_many_links"];

pub fn warnings(comparison: &Comparison) -> Vec<String> {
    let sites = comparison.of_run(0).map(|site| &site.summary);
    let doubts = sites.flat_map(|site| {
        site.doubts
            .iter()
            .filter(|doubt| is_warning(doubt))
            .map(|doubt| doubt_line(&site.site, doubt))
    });
    problems(comparison).into_iter().chain(doubts).collect()
}

/// The warnings that are no doubts.
pub(super) fn problems(comparison: &Comparison) -> Vec<String> {
    let mut warnings = Vec::new();
    for SiteSummary { site, render_problem, failures, .. } in
        comparison.of_run(0).map(|site| &site.summary)
    {
        warnings.extend(render_problem.iter().map(|problem| {
            format!("{site} has pages that were read without their scripts: {problem}")
        }));
        warnings.extend(SIZE_LIMITS.iter().filter_map(|&limit| {
            let pages = counted(*failures.get(limit)?, "page");
            Some(format!(
                "{site}: refused {pages} as too large: {}; see `{limit}` in pages.jsonl",
                in_words(limit)
            ))
        }));
    }
    let is_matched = comparison.sites.iter().flatten().any(|site| !site.found_at.is_empty());
    if comparison.has_truth && !is_matched {
        warnings.push(
            "no page that was fetched is in the truth file; check that its URLs are of these sites"
                .to_owned(),
        );
    }
    warnings
}
