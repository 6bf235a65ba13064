//! The page itself, worked by its keys.

use std::net::TcpListener;

use super::chromium::Chromium;
use super::*;

const SAVED: &str = "document.querySelector('#frame iframe').contentDocument";

impl Chromium {
    /// The page on the screen, once the last key has had its effect.
    fn shown(&mut self) -> String {
        self.wait_for("document.body.ariaBusy == 'false'");
        self.value("document.body.dataset.page").as_str().unwrap().to_owned()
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
    browser.open(&format!("http://{}/", review.host));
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

    browser.open(&format!("{own}/"));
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
