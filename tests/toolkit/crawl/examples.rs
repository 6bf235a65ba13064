//! `--examples`: entities of a kind that no model knows.

use super::*;

const RECIPES: usize = 15;

fn word(number: usize) -> String {
    char::from(b'a' + number as u8).to_string().repeat(5)
}

fn recipes() -> impl Iterator<Item = String> {
    (0..RECIPES).map(|number| format!("/recipe/{}", word(number)))
}

fn html(target: &str) -> Option<String> {
    let list = |folder: &str, count: usize| {
        let card = |number| {
            format!(
                "<div class=teaser><a href=/{folder}/{0}><img src=t.jpg><h3>About {0} today</h3></a></div>",
                word(number)
            )
        };
        String::from_iter((0..count).map(card))
    };
    let prose = |name: &str| {
        format!("Stir the {name} slowly until it thickens, and leave it to rest. ").repeat(4)
    };
    let body = match target[1..].split_once('/') {
        Some(("recipe", name)) => format!(
            "<article class=recipe><h1>Soup of {name}</h1><ul class=ingredients><li>Salt<li>{name}</ul><ol class=steps><li>{}</ol></article>",
            prose(name)
        ),
        Some(("cook", name)) => format!(
            "<section class=person><h1>Chef {name}</h1><img class=portrait src=p.jpg><p class=bio>{name} {}</section>",
            prose("pot")
        ),
        _ if target == "/recipes" => list("recipe", RECIPES),
        _ if target == "/cooks" => list("cook", 6),
        _ => (target == "/").then(|| "<h1>Our kitchen</h1>".to_owned())?,
    };
    Some(format!(
        "<title>Kitchen {target}</title><nav><a href=/recipes>Dishes</a> <a href=/cooks>People</a></nav><main>{body}</main>"
    ))
}

fn kitchen() -> (Mock, Folder) {
    (
        Mock::start(|hit| html(&hit.target).map_or_else(|| Reply::status(404), Reply::html)),
        Folder::new(),
    )
}

#[test]
fn the_suggested_example_finds_all_of_its_kind_and_lasts_through_a_refresh() {
    let (site, folder) = kitchen();
    folder.run(&command(&site, ""));
    let first = summary(&folder);
    assert_eq!((&first["entities"], &first["coverage"]), (&0.into(), &"unknown".into()));
    let suggestion = first["doubts"]
        .as_array()
        .unwrap()
        .iter()
        .find(|doubt| doubt["kind"] == "other_stock")
        .unwrap();
    folder.write(
        "examples.csv",
        format!("\u{feff}URL;note\r\n\r\n{};soup\r\n", suggestion["url"].as_str().unwrap()),
    );
    folder.refuses(&command(&site, "--examples examples.csv"), &["different crawl", "examples"]);

    for flags in ["--examples examples.csv --refresh", "--refresh"] {
        folder.run(&command(&site, flags));
        assert_entities(&folder, recipes());
        assert_eq!(summary(&folder)["coverage"], "complete");
    }
}

#[test]
fn a_saved_page_is_an_example_too() {
    let (site, folder) = kitchen();
    folder.write("soup.html", html("/recipe/leek").unwrap());
    folder.write("examples.csv", "path\nsoup.html\n");
    folder.run(&command(&site, "--examples examples.csv"));
    assert_entities(&folder, recipes());
}

#[test]
fn a_bad_example_is_named() {
    let (site, folder) = kitchen();
    folder.write("examples.csv", "url\nhttp://elsewhere.example/recipe/1\n");
    folder.refuses(
        &command(&site, "--examples examples.csv"),
        &["examples.csv", "elsewhere.example", "start URL"],
    );
    assert!(site.hits().is_empty());
    folder.write("examples.csv", format!("url\n{}/gone\n", site.url));
    assert!(
        folder
            .run(&command(&site, "--examples examples.csv"))
            .stderr
            .contains("the example gave no page")
    );
}
