//! What a site answers, before it is put into HTTP.

pub const HTML: &str = "text/html; charset=utf-8";

#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    Found { content_type: &'static str, body: Vec<u8> },
    Moved { location: String },
    NotFound,
    Gone,
    Unavailable,
    Unreadable,
}
