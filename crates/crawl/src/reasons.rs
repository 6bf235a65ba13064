//! The codes of the output files, in plain words.

/// Of `drops`, `failures`, `stopped` and a change's `reason`. A code that it lacks is given as it is.
pub fn in_words(code: &str) -> String {
    let words = match code {
        "off_site" => "it is on another site",
        "outside_path" => "it is outside the start URL's folder, under --scope path",
        "excluded" => "it matches --exclude",
        "not_included" => "it matches no --include",
        "url_too_long" => "its URL is over 2,048 bytes",
        "frontier_full" => "the site has too many links",
        "action" => "it would change something, as adding to a basket or logging out does",
        "robots" => "robots.txt forbids it",
        "robots_unavailable" => "robots.txt could not be read",
        "private_address" => "it is at a private address",
        "leaves_loopback" => "it would leave loopback",
        "bad_url" => "it is no URL that can be requested",
        "not_a_page" => "it is a picture, a document or an archive",
        "repeating_url" => "its URL repeats itself, as in a crawler trap",
        "url_variant" => "it differs from a page that was read only in parts that change nothing",
        "link_of_a_copy" => "it leads on from a page that was served three times",
        "barren_region" => "pages with its URL pattern had nothing new",
        "other_language" => "it is in another language",
        "known_entity" => "it seems to repeat a known entity",
        "nothing_new" => "links of its kind stopped leading to new entities",

        "unknown_host" => "the host name was not found",
        "connection" => "the connection failed",
        "tls" => "no secure connection could be made",
        "broken_response" => "the response was broken",
        "timeout" => "it took longer than --timeout",
        "body_too_large" => "it is larger than --max-body",
        "too_large" => "it is over 16 MB, or has over 500,000 elements",
        "too_many_links" => "it has over 50,000 links",
        "too_many_redirects" => "it redirects more than ten times",
        "undecodable" => "it could not be decompressed",
        "unreadable" => "it could not be parsed",
        "not_html" => "it is not an HTML page",
        "data" => "it is JSON or a script, which was read for its links",
        "not_recorded" => "it is not in the WARC file",

        "exhausted" => "no link was left that might lead to a new entity",
        "max_pages" => "--max-pages was reached",
        "max_total" => "--max-total was reached",
        "max_time" => "--max-time was reached",
        "dried_up" => "--stop-when-dry was reached",
        "unreachable" => "no start URL gave a page",
        "server_down" => "the server stopped answering",
        "interrupted" => "the crawl was interrupted",

        "redirect" => "it redirects to another page",
        "ended" => "its page says that it is sold or withdrawn",
        "other_page" => "its page no longer shows it",
        "http_404" => "the page was not found (404)",
        "http_410" => "the page was removed (410)",
        _ => return code.replace("http_", "the server answered with status "),
    };
    words.to_owned()
}
