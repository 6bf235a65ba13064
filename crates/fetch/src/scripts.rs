//! Tells, without running them, whether a page's scripts hide content or links.

use std::sync::LazyLock;

use garimpo_base::Memo;
use garimpo_page::{Element, Link, Page, Tag};
use regex::Regex;

// The browser finds its controls by these patterns too, so they suit both regex dialects. Each
// meets text in lower case and without accents.
pub const MORE: &str = "^[^a-z0-9]*((load|show|view|see|display) ([0-9]+ )?more|more (results|\
    listings|items|products|properties|homes)|(carregar|carregue|mostrar|exibir|ver|veja|cargar) \
    (mais|mas)|(mais|mas) (resultados|imoveis|produtos|anuncios|inmuebles)|(charger|afficher|voir) \
    plus|(mehr|weitere)( [a-z]+)? (laden|anzeigen)|(carica|mostra) altr[io]|meer (laden|tonen)|\
    (toon|laad) meer|(pokaz|zaladuj) wiecej)( [a-z]+)?[^a-z]*$";
pub const NEXT: &str = "^([>›»→❯]|>>|[^a-z0-9]*((go to )?next|proxim[ao]|seguinte|avancar|\
    siguiente|suivante?|weiter|nachste|successiv[ao]|volgende|nastepna|(pagina|page) (seguinte|\
    siguiente|suivante|successiva))( (page|pagina|seite|strona|[0-9]+))?[^a-z0-9]*)$";
/// The class of pagination or of its controls.
pub const PAGINATION: &str = "pagin|pager|paging|page-?(link|item|num|nav)|(load|show)[-_]?more";
/// The class of something else that has "next" or "more".
pub const NOT_PAGINATION: &str = "carousel|carrossel|slide|swiper|slick|owl-|galler|galeri|lightbox|\
    pswp|fancybox|calendar|datepick|wizard|review|comment|descri|read-?more|dropdown|cookie";

const MAX_LABEL_BYTES: usize = 40;
/// The text that may follow the link in the last card of a list.
const MAX_CARD_BYTES: usize = 300;
/// A page with less text than this and few links is a shell, if it has a script that could fill it.
const SHELL_TEXT_BYTES: usize = 200;
/// With less, "Loading…" or an empty web component stands for the content.
const PLACEHOLDER_TEXT_BYTES: usize = 1_000;
const SHELL_LINKS: usize = 3;
/// Up to this many links may be only a menu and a footer around an empty list.
const BOILERPLATE_LINKS: usize = 30;

struct Patterns {
    more: Regex,
    load: Regex,
    next: Regex,
    pagination: Regex,
    not_pagination: Regex,
    handler: Regex,
    endless: Regex,
    empty_list: Regex,
    placeholder: Regex,
    writes_html: Regex,
    writes_links: Regex,
    watches_scroll: Regex,
    loads: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let new = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    Patterns {
        more: new(MORE),
        load: new("load|carreg|cargar|charger|laden|carica|laad|zaladuj"),
        next: new(NEXT),
        pagination: new(&format!("(?i-u){PAGINATION}")),
        not_pagination: new(&format!("(?i-u){NOT_PAGINATION}")),
        handler: new(r"^.{0,30}?location(\.href)? *=|Page\$([0-9]|Next)"),
        endless: new(
            r"(?i-u)(infinite|endless)[-_]?(scroll|load)|sentinel|#[\w-]{0,20}(infinite|load-?more)",
        ),
        empty_list: new(
            "(?i-u)^(app|root|__next|__nuxt|([a-z]+[-_])?(results?|resultados?|list(a|ings?|agem)?|items|feed|grid|\
             cards|catalog|products|produtos|properties|imoveis))$",
        ),
        placeholder: new(
            r"^ ?(?i-u:loading|carregando|cargando|chargement)(?-u: \w+)?(\.\.\.|…)?$",
        ),
        writes_html: new(r"innerHTML|insertAdjacentHTML|\.(html|append)\("),
        writes_links: new(r#"<a [^>]*href|createElement\(["']a["']"#),
        watches_scroll: new(r#"IntersectionObserver|onscroll|["']scroll["']|\.scroll\("#),
        loads: new(r"(?-u:\b)fetch\(|XMLHttpRequest|\.(ajax|getJSON)\(|\$\.(get|post)\(|axios"),
    }
});

/// What a short text on a control asks for.
#[derive(Clone, Copy)]
struct Label {
    is_more: bool,
    is_next: bool,
    says_load: bool,
}

thread_local! {
    static LABELS: Memo<Label> = Memo::default();
    static IS_ENDLESS: Memo<bool> = Memo::default();
}

impl Label {
    fn of(text: &str) -> Self {
        let read = || {
            let (patterns, text) = (&*PATTERNS, garimpo_page::text::fold(text));
            let [is_more, is_next, says_load] = [&patterns.more, &patterns.next, &patterns.load]
                .map(|pattern| pattern.is_match(&text));
            Self { is_more, is_next, says_load }
        };
        LABELS.with(|memo| memo.get(text, read))
    }
}

/// Whether the page looks like an empty app shell, or has scripted pagination, "load more" or
/// endless scroll.
pub fn needs_scripts(page: &Page) -> bool {
    // Where a plain link leads on, scripts only offer a second way.
    let leads_on = page.links.iter().any(|link| link.is_next);
    is_shell(page) || (!leads_on && (has_script_control(page) || has_script_signs(page)))
}

fn is_shell(page: &Page) -> bool {
    let (patterns, is_sparse) = (&*PATTERNS, page.text.len() < PLACEHOLDER_TEXT_BYTES);
    if scripts(page).next().is_none() {
        return false;
    }
    let mut runs = page.runs.iter().map(|(text, _)| &page.text[text.clone()]);
    if !page.routes.is_empty() && page.links.len() <= page.routes.len()
        || is_sparse
            && runs.any(|run| run.ends_with(['.', '…']) && patterns.placeholder.is_match(run))
    {
        return true;
    }
    let is_unfilled = |(at, element): (usize, &Element)| {
        let is_list = || {
            matches!(
                element.tag,
                Tag::Div | Tag::Ul | Tag::Ol | Tag::Main | Tag::Section | Tag::Tbody
            ) && page.attribute(element, "id").is_some_and(|id| patterns.empty_list.is_match(id))
        };
        element.end == at + 1
            && (is_sparse && element.tag == Tag::Custom || is_list())
            && (element.text.is_empty() || patterns.placeholder.is_match(page.text_of(at)))
    };
    let fills = |code| {
        patterns.writes_links.is_match(code)
            || patterns.loads.is_match(code) && patterns.writes_html.is_match(code)
    };
    page.links.len() <= BOILERPLATE_LINKS
        && (page.text.len() < SHELL_TEXT_BYTES && page.links.len() <= SHELL_LINKS
            || page.elements.iter().enumerate().any(is_unfilled)
            || scripts(page).any(fills))
}

/// The inline code of each script that runs; empty for one that is a file.
fn scripts(page: &Page) -> impl Iterator<Item = &str> {
    let is_data = |kind: &str| ["json", "html", "template"].iter().any(|word| kind.contains(word));
    let running = page
        .tagged(Tag::Script)
        .filter(move |script| !page.attribute(script, "type").is_some_and(is_data));
    running.map(|script| page.code(script))
}

fn has_script_signs(page: &Page) -> bool {
    let (patterns, mut handlers) = (&*PATTERNS, 0);
    let is_endless =
        |name: &str| IS_ENDLESS.with(|memo| memo.get(name, || patterns.endless.is_match(name)));
    // On the body itself, such a class only says what the theme supports.
    let mut attributes = page.elements.iter().skip(1).flat_map(|element| page.attributes(element));
    attributes.any(|(name, value)| match name {
        "class" => is_endless(value),
        "id" => is_endless(&["#", value].concat()),
        "onclick" | "href" if name == "onclick" || value.starts_with("javascript:") => {
            handlers += usize::from(patterns.handler.is_match(value));
            handlers >= 3
        }
        _ => false,
    }) || scripts(page)
        .any(|code| patterns.watches_scroll.is_match(code) && patterns.loads.is_match(code))
}

/// A "more", "next" or page number that is no link to another page.
fn has_script_control(page: &Page) -> bool {
    let patterns = &*PATTERNS;
    let leads_elsewhere = |element: usize| {
        // Links in the head come first, and the rest in the order of their elements.
        let found = page.links.binary_search_by_key(&Some(element), |link| link.element);
        found.is_ok_and(|link| Some(&*page.links[link].url) != page.url.as_ref())
    };
    let is_within = |element: usize, class: &Regex| {
        let near = page.lineage(element).take(4);
        near.filter(|&each| each > 0).any(|each| class.is_match(page.class(each)))
    };
    let (mut numbers, mut has_plain_pagination, mut has_next) = (Vec::new(), false, false);
    for (index, element) in page.elements.iter().enumerate() {
        if !(1..=MAX_LABEL_BYTES).contains(&element.text.len()) {
            continue;
        }
        let text = page.text_of(index);
        let has_handler = element.end == index + 1
            && page.attributes(element).any(|(name, _)| matches!(name, "onclick" | "data-page"));
        if !has_handler && !matches!(element.tag, Tag::A | Tag::Button) {
            continue;
        }
        let number = text.parse::<u16>().ok();
        if leads_elsewhere(index) {
            has_plain_pagination |= number.is_some() && is_within(index, &patterns.pagination);
            continue;
        }
        let Label { is_more, is_next, says_load } = Label::of(text);
        if !(is_more || is_next || number.is_some()) || is_within(index, &patterns.not_pagination) {
            continue;
        }
        let is_in_pagination = is_within(index, &patterns.pagination);
        // Elsewhere, "show more" unfolds a description and "next" turns a photograph.
        if !(is_in_pagination || says_load || follows_list(page, index)) {
            continue;
        }
        if is_more {
            return true;
        }
        has_next |= is_next;
        // Plain numbered buttons beside a word are more often a filter, as for bedrooms.
        let has_caption =
            || page.text_of(element.parent.unwrap_or(0)).contains(char::is_alphabetic);
        if is_in_pagination || has_handler || element.tag == Tag::A || !has_caption() {
            numbers.extend(number);
        }
    }
    let counts_up = numbers.windows(2).any(|pair| pair[0].checked_add(1) == Some(pair[1]));
    !has_plain_pagination && (has_next || counts_up || numbers == [2])
}

/// Whether two links or more come just before the control, in a block that it shares with them.
fn follows_list(page: &Page, control: usize) -> bool {
    let before = page.links.partition_point(|link| link.element < Some(control));
    let [.., Link { element: Some(earlier), .. }, Link { element: Some(last), .. }] =
        page.links[..before]
    else {
        return false;
    };
    let gap = page.elements[control].text.start.saturating_sub(page.elements[last].text.end);
    gap <= MAX_CARD_BYTES && page.ancestors(control).take(3).any(|block| block < earlier)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs(html: &str) -> bool {
        let url = url::Url::parse("http://a.test/list").unwrap();
        needs_scripts(&Page::parse(html.as_bytes(), Some(&url)).unwrap())
    }

    fn ordinary(extra: &str) -> String {
        let cards = "<li><a href=/flat>A bright flat with two rooms by the harbour</a>".repeat(9);
        format!("<script src=/site.js></script><ul>{cards}</ul>{extra}")
    }

    #[test]
    fn shells_and_script_controls_need_scripts() {
        assert!(needs("<app-root></app-root><script src=/main.js></script>"));
        for extra in [
            "<div id=root></div>",
            "<div id='search-results'>Carregando...</div>",
            "<button>Carregar mais imóveis</button>",
            "<a href=# onclick='go(2)'>Próxima »</a>",
            "<b>1</b> <a href='javascript:go(2)'>2</a> <a href='javascript:go(3)'>3</a>",
            "<nav class=pagination><button>1</button><button>2</button></nav>",
            "<script>addEventListener('scroll', () => fetch('/more'))</script>",
            "<p>Page <span onclick='go(1)'>1</span> <span onclick='go(2)'>2</span>",
            "<div><button>1</button><button>2</button></div>",
            "<div id=scroll-sentinel></div>",
            "<script>fetch('/list').then(async (r) => box.innerHTML = await r.text())</script>",
            "<div class='infinite-scroll'></div>",
        ] {
            assert!(needs(&ordinary(extra)), "{extra}");
        }
    }

    #[test]
    fn ordinary_pages_do_not() {
        assert!(!needs("<p>Sold.</p><script type='application/ld+json'>{}</script>"));
        for extra in [
            "",
            "<a href='?page=2'>Next</a> <a href=/flats>Ver mais</a>",
            "<div class=carousel><button>Next</button><a href=#>1</a><a href=#>2</a></div>",
            "<main><section><div><p>A garden<button>Show more</button></div></section></main>",
            "<p>Bedrooms <button>1</button><button>2</button><button>3</button>",
            "<nav class=pager><a href='?page=1'>1</a><a>2</a><a>Next</a></nav>",
            "<a rel=next href='?page=2'>2</a><button>Load more</button>",
            "<script>addEventListener('scroll', shrinkHeader)</script><div id=modal-root></div>",
        ] {
            assert!(!needs(&ordinary(extra)), "{extra}");
        }
    }
}
