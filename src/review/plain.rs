//! A saved page, built again from its text and its outline. No attribute, style or address of the
//! page reaches the browser, and no tag but those named here, so there is nothing to run or request.

use garimpo_page::{Layout, Page, Region, Tag};
use quick_xml::escape::escape;

pub const STYLE: &str = include_str!("assets/saved.css");

const KEPT: [&str; 30] = [
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "p",
    "ul",
    "ol",
    "li",
    "dl",
    "dt",
    "dd",
    "table",
    "thead",
    "tbody",
    "tfoot",
    "caption",
    "tr",
    "td",
    "th",
    "blockquote",
    "strong",
    "b",
    "em",
    "small",
    "del",
    "s",
    "sup",
    "a",
];
const INLINE: [&str; 16] = [
    "span", "i", "u", "font", "label", "abbr", "time", "ins", "bdi", "sub", "code", "mark", "cite",
    "big", "q", "data",
];
/// The length of the words that name a folded menu.
const SUMMARY_CHARACTERS: usize = 70;
const SHORT_BYTES: usize = 24;

pub fn of(page: &Page) -> String {
    let layout = Layout::of(page);
    let mut html = String::new();
    // For each open element: the index past its end, the end of its text, and its closing tags.
    let mut open: Vec<(usize, usize, String)> = Vec::new();
    let (mut at, mut written) = (0, 0);
    let mut text_to = |html: &mut String, end: usize, is_shown: bool| {
        html.push_str(&escape(if is_shown { &page.text[written.min(end)..end] } else { "" }));
        written = written.max(end);
    };
    loop {
        while let Some((_, text_end, closing)) = open.pop_if(|(end, ..)| *end <= at) {
            text_to(&mut html, text_end, true);
            html.push_str(&closing);
        }
        let Some(element) = page.elements.get(at) else { break };
        text_to(&mut html, element.text.start, true);
        let is_cell = matches!(element.tag.name(), "td" | "th");
        if element.tag == Tag::Select {
            let first = page.children(at).next().map_or("", |option| page.text_of(option));
            html.push_str(&format!(" <span class=field>{} ▾</span> ", escape(start_of(first))));
            text_to(&mut html, element.text.end, false);
            at = element.end;
        } else if element.text.is_empty() && !is_cell {
            // Without their wrappers, a gallery's pictures stand in a row.
            if layout[at].region != Region::Boilerplate {
                html.extend((at..element.end).map(|inner| placeholder(page, inner)));
            }
            at = element.end;
        } else {
            let (opening, closing) = tags(page, &layout, at);
            html.push_str(&opening);
            open.push((element.end, element.text.end, closing));
            at += 1;
        }
    }
    if page.text.is_empty() {
        html.push_str("<p class=notice>This page has no text. It may need scripts: see <code>toolkit crawl --render</code>.</p>");
    }
    document(&page.title, &html)
}

pub fn notice(message: &str) -> String {
    document("", &format!("<p class=notice>{}</p>", escape(message)))
}

fn document(title: &str, body: &str) -> String {
    format!(
        "<!doctype html><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\
         <title>{}</title><style>{STYLE}</style><body dir=auto>{body}",
        escape(title)
    )
}

/// What opens and what closes an element that has text.
fn tags(page: &Page, layout: &Layout, at: usize) -> (String, String) {
    let element = &page.elements[at];
    let region = layout[at].region;
    let starts_region = element.parent.is_some_and(|up| layout[up].region != region);
    let (tag, class) = match KEPT.into_iter().find(|kept| *kept == element.tag.name()) {
        Some(kept) => (kept, ""),
        None if element.tag == Tag::Button => ("span", "button"),
        None if element.tag == Tag::Textarea => ("span", "field"),
        None if INLINE.contains(&element.tag.name()) => ("span", ""),
        None => ("div", ""),
    };
    let is_in_table = matches!(tag, "thead" | "tbody" | "tfoot" | "tr" | "td" | "th");
    let class = match region {
        _ if layout.heading == Some(at) => "heading",
        Region::Card if starts_region && !is_in_table => "card",
        Region::Boilerplate if starts_region && !is_in_table => {
            let words = escape(start_of(page.text_of(at)));
            let opening = format!("<details><summary>{words}</summary><{tag}>");
            return (opening, format!("</{tag}></details>"));
        }
        // Stylesheets mostly set such snippets side by side.
        _ if matches!(tag, "div" | "li")
            && class.is_empty()
            && element.text.len() <= SHORT_BYTES =>
        {
            "short"
        }
        _ => class,
    };
    (format!("<{tag} class=\"{class}\">"), format!("</{tag}>"))
}

/// What stands for an element without text.
fn placeholder(page: &Page, at: usize) -> &'static str {
    match page.elements[at].tag.name() {
        "img" | "video" | "iframe" => "<span class=picture></span>",
        "br" => "<br>",
        "input" if page.is_control(at, &["hidden"]) => "",
        "input" if page.is_control(at, &["checkbox", "radio"]) => " ☐",
        "input" | "textarea" => " <span class=field></span> ",
        _ => "",
    }
}

fn start_of(text: &str) -> String {
    let end = text.char_indices().nth(SUMMARY_CHARACTERS);
    end.map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn any_markup_keeps_its_words_and_gives_only_our_own_tags() {
        let pieces = [
            "<p onclick=x>",
            "</p>",
            "<a href=//x.test>",
            "</a>",
            "<table><tr><td>",
            "</table>",
            "<nav>",
            "</nav>",
            "<svg><a xlink:href=x>",
            "</svg>",
            "<math><mtext>",
            "<noscript>",
            "</noscript>",
            "<img src=x>",
            "<meta http-equiv=refresh content=0>",
            "<form action=x>",
            "<textarea><script></textarea>",
            "<xmp><img src=x></xmp>",
            "&lt;link href=x&gt;",
            "<h1 class='\"><script>'>",
            "</h1>",
            "<style>@import 'x'</style>",
            "olá ",
            "word",
        ];
        let ours = regex::Regex::new(r#"</?([a-z1-6]+)( class=("[a-z]*"|[a-z]+))?>"#).unwrap();
        let mut rng = garimpo_base::seed::rng(1, "markup");
        for _ in 0..500 {
            let html: String = (0..25).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let page = Page::parse(html.as_bytes(), None).unwrap();
            let plain = of(&page);
            let body = plain.split_once("<body dir=auto>").unwrap().1;
            assert!(!ours.replace_all(body, "").contains('<'), "{html}");
            let added = ["div", "span", "br", "details", "summary", "code"];
            let is_ours = |tag: &str| KEPT.contains(&tag) || added.contains(&tag);
            assert!(ours.captures_iter(body).all(|tag| is_ours(&tag[1])), "{html}");
            assert!(body.matches("olá").count() >= page.text.matches("olá").count(), "{html}");
        }
    }
}
