use url::Url;

/// A URL's path and query as a person reads them. The host would only name the site.
pub fn url_text(url: &Url) -> String {
    let written = &url[url::Position::BeforePath..url::Position::AfterQuery];
    percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned()
}
