//! Example documents, their language, and the thesaurus.

use super::{BREAD, STARS, article, endless, folder, leaf, lines, urls};
use crate::mock::{Mock, Reply};

#[test]
fn a_bad_example_is_named_with_its_fault_before_any_request() {
    let (folder, site) = (folder(), endless(STARS));
    folder.write("empty.txt", " \n");
    folder.write("stop.txt", "It is the 3 of them, and they were not.");
    folder.write("vazio/a.txt", "de que para com os das");
    folder.write("photo.txt", [0, 1, 2, 3, 0, 1, 2, 3, 200]);
    let missing = format!("{}/missing", site.url);
    for (like, words) in [
        ("empty.txt", ["empty.txt", "is empty"]),
        ("stop.txt", ["stop.txt", "only stop words"]),
        ("stars.txt --like vazio/a.txt", ["a.txt", "only stop words"]),
        ("vazio", ["a.txt", "only stop words"]),
        ("photo.txt", ["photo.txt", "is not text"]),
        ("notes.md", ["notes.md", "cannot be read"]),
        (&missing, [&missing, "404"]),
        ("stars.txt --thesaurus none.dat", ["none.dat", "cannot be read"]),
        ("stars.txt --without pagers", ["pagers", "adaptive only"]),
        ("stars.txt --strategy adaptive", ["adaptive", "looks for entities"]),
    ] {
        folder.refuses(&format!("crawl {}/1 --like {like} --delay 0 --out out", site.url), &words);
    }
    folder.refuses("crawl --like stars.txt --out out", &["start URL", "--searxng"]);
    assert!(site.count("/1") == 0 && !folder.path("out").exists());
}

#[test]
fn a_folder_s_bad_files_are_left_out_and_its_crawl_may_lie_inside_it() {
    let (folder, site) = (folder(), endless(STARS));
    folder.write("papers/a.md", format!("# Stars\n\n{STARS}"));
    folder.write("papers/b.html", format!("<nav>Login</nav><p>{STARS} Quasars too."));
    folder.write("papers/c.txt", "");
    folder.write("papers/d.txt", "and so it is");
    let line =
        format!("crawl {}/1 --like papers --max-total 2 --delay 0 --out papers/out", site.url);
    for _ in 0..2 {
        let said = folder.run(&line).stderr;
        assert!(
            said.contains("c.txt: is empty") && said.contains("d.txt: has only stop"),
            "{said}"
        );
        assert!(said.contains("2 examples, english") && !said.contains("login"), "{said}");
    }
}

#[test]
fn an_example_url_is_fetched_politely_and_only_once_and_is_the_start() {
    let site = Mock::start(|hit| match hit.target.as_str() {
        "/robots.txt" => Reply::text("User-agent: *\nDisallow: /private"),
        "/short" => Reply::redirect("/example"),
        "/example" => {
            let prose = format!("{STARS} {}", "Offer! ".repeat(hit.repeats));
            Reply::html(article("example", &prose, &[("/a", "more"), ("/b", "more")]))
        }
        target => leaf(target, STARS),
    });
    let folder = folder();
    folder.refuses(
        &format!("crawl --like {}/private --delay 0 --out out", site.url),
        &["robots.txt"],
    );
    for total in [3, 4] {
        folder.run(&format!(
            "crawl --like {}/short --max-total {total} --delay 0 --out out",
            site.url
        ));
    }
    assert_eq!(site.pages(), ["/short", "/example", "/short", "/example", "/a", "/b"]);
}

#[test]
fn stems_follow_the_language_and_a_thesaurus_joins_synonyms() {
    let site = Mock::start(|hit| match hit.target.as_str() {
        "/" => Reply::html(article("home", BREAD, &[("/stem", "um"), ("/synonym", "um")])),
        "/stem" => leaf("stem", "Jogadores venceram."),
        _ => leaf("synonym", "Um desafio, e a peleja."),
    });
    let folder = folder();
    folder.write("jogo.txt", "O jogador não vence a partida sem que os outros estejam com ele.");
    folder.write("synonyms.txt", "partida, peleja\n");
    let related = |flags: &str, out: &str| {
        folder.run(&format!("crawl {} --like jogo.txt --delay 0 {flags} --out {out}", site.url));
        let file = format!("{out}/documents.jsonl");
        let documents = urls(&folder, &file).into_iter().zip(lines(&folder, &file));
        let related = documents.filter(|(_, line)| line["similarity"].as_f64() > Some(0.0));
        Vec::from_iter(related.map(|(url, _)| url[site.url.len()..].to_owned()))
    };
    assert_eq!(related("", "detected"), ["/stem"]);
    assert_eq!(related("--thesaurus synonyms.txt", "widened"), ["/stem", "/synonym"]);
    assert!(!related("--language other", "unstemmed").contains(&"/stem".to_owned()));
}
