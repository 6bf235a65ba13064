//! One request, made with good manners: robots.txt, pace, address policy and limits.

mod address;
mod body;
mod browser;
mod client;
mod cookies;
mod failure;
mod pace;
mod replay;
mod response;
mod robots;
mod scripts;
mod settings;
pub mod sitemap;
mod validators;
mod visit;
pub mod warc;

pub use address::Zone;
pub use client::Client;
pub use failure::Failure;
pub use response::Response;
pub use scripts::needs_scripts;
pub use settings::{Settings, parse_header};
pub use validators::Validators;
pub use visit::Visit;

/// No lock here is held across work that could leave its value half changed.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
