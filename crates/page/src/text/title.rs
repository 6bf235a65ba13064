//! Splits a `<title>` where it joins the entity's name to the site's name or slogan.

const SEPARATORS: [&str; 7] = [" | ", " - ", " – ", " — ", " :: ", " » ", "｜"];

pub fn title_parts(title: &str) -> Vec<&str> {
    SEPARATORS.iter().fold(vec![title], |parts, separator| {
        parts.into_iter().flat_map(|part| part.split(separator)).collect()
    })
}

pub fn longest_part(title: &str) -> &str {
    title_parts(title).into_iter().rev().max_by_key(|part| part.len()).unwrap_or(title).trim()
}

/// A `<title>` without a last part that is shorter than the rest, which is the site's name.
pub fn without_site(title: &str) -> &str {
    let cut = SEPARATORS.iter().find_map(|separator| title.rsplit_once(separator));
    cut.filter(|(name, site)| name.len() >= site.len()).map_or(title, |(name, _)| name).trim()
}
