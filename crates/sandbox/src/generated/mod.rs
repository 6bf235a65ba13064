//! Made-up real-estate sites. A page is a pure function of the recipe and the URL, so a site of
//! any size takes no room.

mod grammar;
mod links;
mod listing;
mod names;
mod pages;
mod respond;
mod route;
mod site;
mod stock;
#[cfg(test)]
mod tests;
mod truth;
mod weeks;
mod writer;

pub use site::{GeneratedSite, MAX_LISTINGS, SiteRecipe};
pub use weeks::{MAX_CHANGING_LISTINGS, MAX_WEEK};
