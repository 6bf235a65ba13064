//! Holds the one-pass tree to html5ever's, which follows the HTML standard to the letter.

use ego_tree::iter::Edge;
use garimpo_page::text::decode;
use garimpo_page::{Page, Syntax, Tag};
use html5ever::tendril::TendrilSink;
use rand::seq::SliceRandom;
use scraper::{Html, HtmlTreeSink, Node};

const HIDING: [&str; 8] =
    ["iframe", "noembed", "noframes", "noscript", "script", "style", "template", "title"];
/// The elements whose nesting the readers of a page rely on.
const OUTLINED: [&str; 16] = [
    "a", "div", "p", "li", "dd", "table", "tr", "td", "h1", "h2", "form", "option", "button",
    "img", "svg", "nav",
];

/// A page's words, with the tags of [`OUTLINED`] among them.
fn browsers(html: &str) -> Vec<String> {
    let mut options = html5ever::ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let sink = HtmlTreeSink::new(Html::new_document());
    let document = html5ever::parse_document(sink, options).one(html);
    let is_body = |node: &Node| node.as_element().is_some_and(|element| element.name() == "body");
    let body = document.tree.root().descendants().find(|node| is_body(node.value()));
    let (mut outline, mut hidden) = (Vec::new(), 0);
    for edge in body.iter().flat_map(|body| body.traverse()) {
        let (node, step, mark) = match edge {
            Edge::Open(node) => (node, 1, "<"),
            Edge::Close(node) => (node, -1, "</"),
        };
        match node.value() {
            Node::Element(element) if HIDING.contains(&element.name()) => hidden += step,
            Node::Element(element) if OUTLINED.contains(&element.name()) => {
                outline.push(format!("{mark}{}>", element.name()));
            }
            Node::Text(text) if hidden == 0 && step == 1 => {
                outline.extend(text.split_whitespace().map(str::to_owned));
            }
            _ => {}
        }
    }
    outline
}

fn parse(html: &str, syntax: Syntax) -> Page {
    Page::parse_as(html.as_bytes(), encoding_rs::UTF_8, syntax, None).unwrap()
}

fn ours(html: &str) -> Vec<String> {
    fn add(page: &Page, at: usize, outline: &mut Vec<String>) {
        let element = &page.elements[at];
        let name = Some(element.tag.name()).filter(|name| OUTLINED.contains(name));
        outline.extend(name.map(|name| format!("<{name}>")));
        let mut start = element.text.start;
        for child in page.children(at) {
            let inner = &page.elements[child].text;
            outline.extend(page.text[start..inner.start].split_whitespace().map(str::to_owned));
            add(page, child, outline);
            start = inner.end;
        }
        outline.extend(page.text[start..element.text.end].split_whitespace().map(str::to_owned));
        outline.extend(name.map(|name| format!("</{name}>")));
    }
    let mut outline = Vec::new();
    add(&parse(html, Syntax::Html), 0, &mut outline);
    outline
}

#[test]
fn common_mistakes_are_mended_as_in_a_browser() {
    for html in [
        "<p>one<p>two<div>three</p>four",
        "<ul><li>a<li>b<ul><li>c</ul><li>d</ul><dl><dt>e<dd>f<dt>g",
        "<table><td>a<td>b<tr><th>c<table><td>d</table>e</table>f<td>g",
        "<!doctype html><p>a<table><form><tr><td><input>b</form></table>",
        "<p><a href=1>a<div>b</div></a></p>c",
        "<a href=1><div><img><h2>a</h2><div>b<a href=2>c</a>d</div></div></a>e",
        "<li><a href=1>a</li> <li>b</a>c",
        "<div><form><div>a</form>b</div>c<form>d<form>e",
        "<select><option>a<optgroup><option>b</select><button>c<button>d",
        "<svg><path/><title>a</title><a>b</a><style>c</style><p>d",
        "<head><noscript><img></noscript><title>a</title></head><body class=x>b</body>c</html>d",
        "<h1>a<h2>b</h1>c</br>d<span><div>e</span>f</div>",
        "<script><!--<script></script>a--></script>b<textarea><p>c&amp;</textarea>",
        "a</b>b<!-- c -->d&nbsp;e\u{2003}f&copy\0g",
    ] {
        assert_eq!(ours(html).join(" "), browsers(html).join(" "), "{html}");
    }
}

#[test]
fn any_soup_gives_a_sound_tree_with_every_word() {
    let tags = "a a a b i p div li ul table tr td caption col form select option svg math h1 span \
                template object button body html foreignObject font x-y";
    let tags = Vec::from_iter(tags.split(' '));
    let mut rng = garimpo_base::seed::rng(1, "soup");
    for round in 0..3_000 {
        let piece = |_| {
            let tag = tags.choose(&mut rng).unwrap();
            let shapes =
                [format!("<{tag}>"), format!("</{tag}>"), format!("<{tag}/>é "), " é ".into()];
            shapes.choose(&mut rng).unwrap().clone()
        };
        let deep = if round % 20 == 0 { "<div>".repeat(505) } else { String::new() };
        let html = deep + &String::from_iter((0..40).map(piece));
        let page = parse(&html, if round % 3 == 0 { Syntax::Xhtml } else { Syntax::Html });
        assert_eq!((page.elements[0].tag, page.elements[0].end), (Tag::Body, page.elements.len()));
        for (at, element) in page.elements.iter().enumerate().skip(1) {
            let parent = element.parent.unwrap();
            let (outer, inner) = (&page.elements[parent].text, &element.text);
            assert!(page.children(parent).any(|child| child == at), "{html}");
            assert!(element.end <= page.elements[parent].end, "{html}");
            assert!([outer.start, inner.start, inner.end, outer.end].is_sorted(), "{html}");
        }
        for (run, holder) in &page.runs {
            let own = &page.elements[*holder].text;
            assert!(own.start <= run.start && run.end <= own.end, "{html}");
        }
        if !html.contains("<template") {
            assert_eq!(page.text.matches('é').count(), html.matches('é').count(), "{html}");
        }
    }
}

#[test]
fn what_is_too_deep_is_flattened() {
    let adverts = "<div><font><a href=/flat>Flat</a>".repeat(3_500);
    let page = parse(&format!("{adverts}<p>End"), Syntax::Html);
    assert_eq!((page.links.len(), page.text.matches("Flat").count()), (3_500, 3_500));
    assert!(page.links.iter().all(|link| link.anchor == "Flat"));
    assert!(page.ancestors(page.elements.len() - 1).count() < 512);

    let closed = format!("<nav>{}{}a</nav>b", "<div>".repeat(900), "</div>".repeat(900));
    assert_eq!(parse(&closed, Syntax::Html).text_of(1), "a");
}

#[test]
fn a_script_closes_itself_only_in_xhtml() {
    let html = "<head><script src='a.js'/><title/></head><body><a href='/a'>One</a></body>";
    assert_eq!(parse(html, Syntax::Html).text, "");
    assert_eq!(parse(html, Syntax::Xhtml).links[0].anchor, "One");
    let saved = format!("<?xml version='1.0'?>{html}");
    assert_eq!(Page::parse(saved.as_bytes(), None).unwrap().text, "One");
}

#[test]
#[ignore = "needs a folder of real pages, named in REAL_PAGES"]
fn real_pages_have_a_browsers_tree() {
    let folder = std::env::var("REAL_PAGES").unwrap();
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let (mut pages, mut same_words, mut same_tree) = (0, 0, 0);
    for file in files.filter(|file| file.path().extension().is_some_and(|end| end == "html")) {
        let bytes = std::fs::read(file.path()).unwrap();
        let outlines = [ours, browsers].map(|outline| outline(&decode(&bytes)));
        let [a, b] = outlines.clone().map(|mut words| {
            words.retain(|word| !(word.starts_with('<') && word.ends_with('>')));
            words.sort_unstable();
            words
        });
        pages += 1;
        same_words += usize::from(a == b);
        same_tree += usize::from(outlines[0] == outlines[1]);
        if let Some(at) = outlines[0].iter().zip(&outlines[1]).position(|(a, b)| a != b) {
            let around = outlines.each_ref().map(|all| all[at.saturating_sub(6)..].iter().take(12));
            println!(
                "{}: {:?}",
                file.path().display(),
                around.map(|all| Vec::from_iter(all.cloned()).join(" "))
            );
        }
    }
    println!("of {pages} pages, {same_words} have the same words and {same_tree} the same tree");
    assert!(pages > 0 && same_words * 1_000 >= pages * 999 && same_tree * 100 >= pages * 99);
}
