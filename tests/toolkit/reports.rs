//! The reports as pages, in a real Chromium.

use serde_json::json;

use crate::chromium::Chromium;
use crate::crawl::agency::{self, Agency};
use crate::mock::{Mock, Reply};
use crate::support::Folder;

const FLATS: usize = 30;
const HOSTILE: &str = "</script><img src=x> São Tomé";

fn crawled(flags: &str) -> (Folder, Mock) {
    let site = Mock::start(|hit| match Agency::new(FLATS, 2).html(&hit.target) {
        Some(page) if hit.target == "/imovel/7027" => {
            Reply::html(page.replace(&agency::title(27), &HOSTILE.replace('<', "&lt;")))
        }
        page => page.map_or_else(|| Reply::status(404), Reply::html),
    });
    let folder = Folder::new();
    folder.run(&format!("crawl {}/ --delay 0 --out out {flags}", site.url));
    (folder, site)
}

fn open(browser: &mut Chromium, folder: &Folder) {
    browser.open(&format!("file://{}", folder.path("out/report.html").display()));
}

#[test]
fn a_crawls_report_opens_with_its_findings_and_its_entities_can_be_searched_and_sorted() {
    let Some(mut browser) = Chromium::start() else { return };
    let (folder, site) = crawled("--compare-baseline");
    let requests = site.hits().len();
    open(&mut browser, &folder);
    let headings =
        browser.value("[...document.querySelectorAll('h2')].map(h => h.innerText).join()");
    assert_eq!(headings, "What was found,Entities,Links and requests,Settings,Strategies compared");
    browser.wait_for("document.body.innerText.includes('that is all of them')");
    let (first, shown) =
        ("document.querySelector('#rows tbody tr')", "document.getElementById('shown').innerText");
    assert_eq!(browser.value(shown), "1 to 25 of 30");
    browser.value("document.querySelectorAll('#rows th button')[1].click(); document.querySelectorAll('#rows th button')[1].click()");
    assert_eq!(browser.value(&format!("{first}.cells[1].innerText")), "503,000 BRL");
    browser.value("document.getElementById('search').focus()");
    "sao tome".chars().for_each(|letter| browser.press(&letter.to_string()));
    assert_eq!(browser.value(shown), "1 to 1 of 1");
    let link = browser.value(&format!("(a => [a.innerText, a.href])({first}.querySelector('a'))"));
    assert_eq!(link, json!([HOSTILE, format!("{}/imovel/7027", site.url)]));
    assert_eq!((browser.value("document.images.length"), site.hits().len()), (json!(0), requests));
}

#[test]
fn a_report_is_legible_on_a_phone_and_in_the_dark() {
    let Some(mut browser) = Chromium::start() else { return };
    let (folder, _site) = crawled("--compare-baseline");
    let phone = json!({ "width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": true });
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let dark = json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] });
    browser.call("Emulation.setEmulatedMedia", dark);
    open(&mut browser, &folder);
    assert_eq!(browser.value("document.documentElement.scrollWidth"), 375);
    let texts = "[...document.querySelectorAll('svg text')].filter(text => text.getBoundingClientRect().width)";
    let sizes = "text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a";
    let least = browser.value(&format!("Math.min(...{texts}.map({sizes}))"));
    assert!(least.as_f64().is_some_and(|pixels| pixels >= 11.0), "{least}");
    let colours = format!(
        "[getComputedStyle(document.body).backgroundColor, ...new Set({texts}.map(text => getComputedStyle(text).fill))]"
    );
    assert_eq!(browser.value(&colours), json!(["rgb(22, 27, 33)", "rgb(223, 229, 235)"]));
}

#[test]
fn a_later_run_removes_the_last_ones_tables_and_no_file_of_the_users() {
    let (folder, _site) = crawled("--compare-baseline");
    assert!(folder.path("out/plots/ratio.svg").exists());
    folder.write("out/tables/mine.csv", "kept");
    folder.run("crawl --refresh --out out");
    assert!(!folder.path("out/plots/ratio.svg").exists());
    assert_eq!(folder.read("out/tables/mine.csv"), "kept");
}
