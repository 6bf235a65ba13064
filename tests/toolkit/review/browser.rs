//! The page itself, worked by its keys.

use std::net::TcpListener;

use super::*;
use crate::chromium::Chromium;

const SAVED: &str = "document.querySelector('#frame iframe').contentDocument";

impl Chromium {
    /// The page on the screen, once the last key has had its effect.
    fn shown(&mut self) -> String {
        self.wait_for("document.body.ariaBusy == 'false'");
        self.value("document.body.dataset.page").as_str().unwrap().to_owned()
    }

    fn visit(&mut self, review: &Reviewing) {
        self.call("Page.navigate", json!({ "url": format!("http://{}/", review.host) }));
        self.shown();
    }

    fn reload(&mut self) {
        self.value("window.isOld = true; location.reload()");
        self.wait_for("!window.isOld");
        self.shown();
    }

    fn type_key(&mut self, key: &str) -> String {
        self.press(key);
        self.shown()
    }

    fn find(&mut self, words: &str) -> String {
        self.press("/");
        self.value("document.getElementById('search').value = ''");
        words.chars().for_each(|letter| self.press(&letter.to_string()));
        self.press("Enter");
        self.wait_for("!document.querySelector('dialog[open]')");
        self.shown()
    }
}

#[test]
fn labels_typed_in_chromium_outlive_a_kill_and_train_a_model() {
    let Some(mut browser) = Chromium::start() else { return };
    let (folder, site) = crawled();
    let review = Reviewing::start(&folder, "out");
    browser.visit(&review);
    let (mut page, mut expected) = (browser.shown(), BTreeMap::new());
    for _ in 0..6 {
        let (right, wrong, label) =
            if page.contains("/flat/") { ("e", "o", "1 seen") } else { ("o", "e", "0 seen") };
        assert_ne!(browser.type_key(wrong), page);
        assert_eq!(browser.type_key("u"), page);
        expected.insert(page, label.to_owned());
        page = browser.type_key(right);
    }
    browser
        .wait_for("document.getElementById('facts').innerText.includes('Learnt from your labels')");

    let stories = (0..STORIES).map(|n| format!("{}/news/{n}", site.url));
    let story = stories.clone().find(|story| !expected.contains_key(story)).unwrap();
    assert_eq!(browser.find(&story[site.url.len()..]), story);
    browser.press("t");
    browser.wait_for("document.querySelector('#template[open] .other:enabled')");
    assert_eq!(browser.value("document.querySelectorAll('#samples iframe').length"), 6);
    browser.type_key("o");
    let port = review.host.rsplit(':').next().unwrap().to_owned();
    drop(review);

    let mut with_template = BTreeMap::from_iter(stories.map(|story| (story, "0 template".into())));
    with_template.extend(expected.clone());
    assert_eq!(labels(&folder), with_template);
    browser.type_key("u");
    browser.wait_for("document.getElementById('alert').innerText.includes('does not answer')");
    let _review = Reviewing::start(&folder, &format!("out --port {port} --sample 1"));
    assert_eq!(labels(&folder), with_template);
    folder.run("train out/review --out mine.model");
    let predicted = folder.run("predict out/review --model mine.model").stdout;
    let flats = expected.values().filter(|label| *label == "1 seen").count();
    assert_eq!(predicted.lines().filter(|row| row.ends_with(",1")).count(), flats);
    assert_eq!(browser.type_key("u"), story);
    assert_eq!(labels(&folder), expected);

    browser.type_key("a");
    let mut page = browser.type_key("Enter");
    while !page.is_empty() {
        assert_eq!(
            browser.value("document.querySelector('#facts :is(.tag, .reason)')"),
            Value::Null
        );
        page = browser.type_key(if page.contains("/flat/") { "e" } else { "o" });
    }
    browser.wait_for("document.getElementById('blank').innerText.includes('100.0%')");
}

#[test]
fn a_saved_page_reaches_no_other_server_and_another_page_cannot_reach_ours() {
    let Some(mut browser) = Chromium::start() else { return };
    // A bare listener, because a preconnect opens a connection and sends nothing.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let other = format!("http://{}", listener.local_addr().unwrap());
    let hints = ["stylesheet", "preconnect", "prefetch", "icon", "manifest", "modulepreload"];
    let markup = hints.map(|rel| format!("<link rel={rel} href={other}/{rel}>")).concat()
        + &format!(
            "<title>&lt;img src={other}/title&gt;</title><h1>Olá, flat</h1><a href={other}/link>Away</a>\
             <form action={other}/form><button>Send</button></form>\
             <script src={other}/script></script><script>fetch('{other}/fetch')</script>\
             <img src={other}/img onerror=\"fetch('{other}/onerror')\"><img srcset='{other}/srcset 1x'>\
             <style>@import '{other}/import'; @font-face {{ font-family: f; src: url({other}/font) }}\
             body {{ font-family: f; background: url({other}/background) }}</style>\
             <iframe src={other}/frame></iframe><object data={other}/object></object>\
             <video src={other}/video poster={other}/poster></video><svg><image href={other}/svg /></svg>\
             <noscript><img src={other}/noscript></noscript><meta http-equiv=refresh content='0;{other}/refresh'>"
        );
    let folder = Folder::new();
    folder.write("saved/a.html", &markup);
    let review = Reviewing::start(&folder, "saved");
    let own = format!("http://{}", review.host);

    let middle = |document: &str, frame: &str, selector: &str| {
        format!(
            "(box => [box.x + box.width / 2 + {frame}.x, box.y + box.height / 2 + {frame}.y])\
             ({document}.querySelector('{selector}').getBoundingClientRect())"
        )
    };
    browser.open(&format!("{own}/saved?page=a.html"));
    for selector in ["a", ".button"] {
        browser.click(&middle("document", "new DOMPoint()", selector));
    }
    assert_eq!(browser.value("document.querySelector('h1').innerText"), "Olá, flat");
    assert_eq!(browser.value("getComputedStyle(document.body).fontSize"), "15px");

    let stranger = Mock::start(|_| Reply::html("<p>Another page"));
    browser.open(&format!("{}/", stranger.url));
    let attempts = format!(
        "const body = JSON.stringify({{page: 'a.html', answer: 'other'}}), method = 'POST';
         Promise.allSettled([fetch('{own}/api/view'), fetch('{own}/api/label', {{method, body, mode: 'no-cors'}}),
           fetch('{own}/api/label', {{method, body, headers: {{'Content-Type': 'application/json'}}}})])
         .then(all => all.map(each => each.status))"
    );
    assert_eq!(browser.value(&attempts), json!(["rejected", "rejected", "rejected"]));
    assert_eq!(review.get("view", &[])["can_undo"], false);

    browser.visit(&review);
    browser.wait_for(&format!("{SAVED}.body.innerText.includes('Olá, flat')"));
    for selector in ["a", ".button"] {
        browser.click(&middle(
            SAVED,
            "document.getElementById('frame').getBoundingClientRect()",
            selector,
        ));
    }
    // The clicks have put the focus in the frame, where keys must still work.
    browser.type_key("e");
    assert_eq!(review.get("view", &[])["counts"]["entities"], 1);
    assert!(listener.accept().is_err(), "the saved page reached another server");

    let unguarded = Mock::start(move |_| Reply::html(markup.clone()));
    browser.value(&format!("location = '{}/'", unguarded.url));
    until("the same markup, served as it is, to connect", || listener.accept().ok());
}

fn middle_of(selector: &str) -> String {
    format!(
        "(box => [box.x + box.width / 2, box.y + box.height / 2])(document.querySelector('{selector}').getBoundingClientRect())"
    )
}

fn reviewing() -> Option<(Chromium, Reviewing, Folder, Mock)> {
    let (mut browser, (folder, site)) = (Chromium::start()?, crawled());
    let review = Reviewing::start(&folder, "out");
    browser.visit(&review);
    Some((browser, review, folder, site))
}

#[test]
fn a_double_click_or_a_held_key_labels_one_page() {
    let Some((mut browser, _review, folder, _site)) = reviewing() else { return };
    for count in [1, 2] {
        browser.click_as(count, &middle_of("#answers .other"));
        browser.shown();
    }
    browser.value("document.querySelector('#answers .entity').focus()");
    for is_repeat in [false, true, true] {
        let key =
            json!({ "type": "keyDown", "key": "Enter", "text": "\r", "autoRepeat": is_repeat });
        browser.call("Input.dispatchKeyEvent", key);
        browser.shown();
    }
    assert_eq!(labels(&folder).len(), 2);
}

#[test]
fn an_answer_that_is_not_saved_is_said_to_be_so_and_kept() {
    let Some((mut browser, review, folder, _site)) = reviewing() else { return };
    let page = browser.shown();
    std::fs::create_dir_all(folder.path("out/review/manifest.csv/in-the-way")).unwrap();
    assert_eq!(browser.type_key("o"), page);
    browser.reload();
    browser.wait_for("document.body.innerText.includes('Not saved') && !document.body.innerText.includes('are saved')");
    assert_eq!(review.get("view", &[])["counts"]["others"], 0);
    std::fs::remove_dir_all(folder.path("out/review/manifest.csv")).unwrap();
    assert_ne!(browser.type_key("Enter"), page);
    assert_eq!(labels(&folder), [(page, "0 seen".to_owned())].into());
}

#[test]
fn a_tab_keeps_its_place_and_undoes_only_its_own_answers() {
    let Some((mut browser, review, folder, site)) = reviewing() else { return };
    let story = |n| format!("{}/news/{n}", site.url);
    assert_eq!(browser.find("/news/"), story(0));
    assert_eq!(browser.type_key("o"), story(1));
    browser.press("/");
    ["Escape"; 2].iter().for_each(|key| drop(browser.type_key(key)));
    browser.reload();
    assert_eq!(browser.shown(), story(1));
    assert_eq!(browser.type_key("ArrowRight"), story(2));

    let mut other = Chromium::start().unwrap();
    other.visit(&review);
    let theirs = other.find("/flat/3");
    other.type_key("e");
    assert_eq!(browser.type_key("u"), story(0));
    browser.type_key("u");
    assert_eq!(Vec::from_iter(labels(&folder).into_keys()), [theirs]);
}

#[test]
fn a_click_on_a_value_teaches_a_column_that_outlives_a_refresh() {
    let Some((mut browser, review, folder, site)) = reviewing() else { return };
    browser.find("/flat/3");
    browser.press("v");
    browser.wait_for(&format!("document.getElementById('fields').innerText.includes('330000') && {SAVED}.querySelector('li')"));
    browser.click(&format!(
        "((box, frame) => [frame.x + box.x + 8, frame.y + box.y + box.height / 2])\
         ({SAVED}.querySelectorAll('li')[2].getBoundingClientRect(), document.getElementById('frame').getBoundingClientRect())"
    ));
    assert_eq!(browser.value("document.getElementById('teach-value').value"), "73 m²");
    "Size".chars().for_each(|letter| browser.press(&letter.to_string()));
    browser.press("Enter");
    browser.wait_for("document.getElementById('fields').innerText.includes('Forget')");
    let untaught = json!({ "page": browser.shown(), "column": "Size", "value": "ninety" });
    assert!(
        review
            .try_api("POST /api/teach", &untaught.to_string())
            .unwrap_err()
            .contains("not on the page")
    );
    review.settle();
    drop(review);
    let taught = || folder.read("out/entities.jsonl").matches(r#""custom":{"Size":"7"#).count();
    assert_eq!(taught(), FLATS);
    crawl(&folder, &site, "--refresh");
    assert_eq!((taught(), &*folder.read("out/changes.jsonl")), (FLATS, ""));
    let page =
        std::fs::read_dir(folder.path("out/review/pages")).unwrap().next().unwrap().unwrap().path();
    let again =
        folder.run(&format!("fields {} --examples out/review/examples.csv", page.display()));
    assert!(again.stdout.contains(r#""Size":"73 m²""#));
}
