//! `--settings`, and what a bare `--refresh` repeats.

use super::*;

#[test]
fn each_site_has_its_own_settings_and_a_bare_refresh_repeats_them() {
    let ([first, second, third], folder) = ([(); 3].map(|()| Site::new()), Folder::new());
    super::plans::train_on_news(&folder);
    let settings = format!(
        "\u{feff}[defaults]\r\ndelay = 0\r\nexclude = '/imovel/7000'\r\n\
         [[site]]\nstart = '{}'\nexamples = 'rows.csv'\n\
         [[site]]\nstart = ['{}']\nexclude = ['700[12]']\ndelay = 0.05\n\
         [[site]]\nstart = '{}'\nmodel = '../news.model'\nmax_pages = 30",
        first.mock.url, second.mock.url, third.mock.url
    );
    folder.write("job/sites.toml", settings);
    folder.write("job/rows.csv", format!("url,Unit\n{}{},102\n", first.mock.url, path(1)));
    for flags in ["--settings job/sites.toml", "--refresh"] {
        folder.run(&format!("crawl {flags} --out out"));
        let counts =
            Vec::from_iter(sites(&folder).into_iter().map(|site| site["entities"].clone()));
        assert_eq!(counts, ["11", "10", "6"], "{flags}");
        assert_eq!(lines(&folder, "out/entities.jsonl")[1]["custom"]["Unit"], "103");
    }
    assert_changes(&folder, &[]);
    assert_eq!((first.mock.count(&path(0)), second.mock.count(&path(0))), (0, 2));
    let hits = second.mock.hits();
    assert!(
        hits.windows(2)
            .filter(|pair| pair[1].target != "/robots.txt")
            .all(|pair| (pair[1].at - pair[0].at).as_millis() >= 50)
    );

    folder.run("crawl --refresh --exclude nothing --delay 0 --out out");
    assert_changes(&folder, &[("new", 0), ("new", 1), ("new", 2)]);
}

#[test]
fn secrets_are_not_stored_and_come_from_the_environment() {
    let (site, folder) = (Site::new(), Folder::new());
    site.visit(&folder, "--header X-Key:hunter2 --header Accept-Language:pt --user-agent mine");
    let stored = std::fs::read(folder.path("out/crawl.sqlite")).unwrap();
    assert!(!stored.windows(7).any(|bytes| bytes == b"hunter2"));
    let sent = |name: &str| site.mock.hits().last().unwrap().header(name).map(String::from);

    let said = folder.run("crawl --refresh --out out").stderr;
    assert!(said.contains("X-Key") && said.contains("GARIMPO_HEADERS"), "{said}");
    assert_eq!(
        ["x-key", "accept-language", "user-agent"].map(sent),
        [None, Some("pt".into()), Some("mine".into())]
    );
    let done = folder
        .command("crawl --refresh --out out")
        .env("GARIMPO_HEADERS", "X-Key: other\n")
        .output();
    assert!(!String::from_utf8_lossy(&done.unwrap().stderr).contains("GARIMPO_HEADERS"));
    assert_eq!(sent("x-key").as_deref(), Some("other"));
}

#[test]
fn a_wrong_settings_file_is_named_with_its_line_and_makes_no_folder() {
    let (folder, site) = (Folder::new(), "[[site]]\nstart = 'http://127.0.0.1:1/'\n");
    for (text, words) in [
        (format!("{site}exlude = 'a'"), ["line 3", "`exclude`"]),
        (format!("{site}delay = -1"), ["line 3", "seconds"]),
        (format!("{site}\n[[site]]\nmodel = 'products'"), ["line 4", "`start`"]),
        (format!("{site}exclude = '('"), ["line 1", "regular expression"]),
        (format!("{site}timeout = 3"), ["line 1", "[defaults]"]),
        (format!("{site}model = 'none'"), ["none", "no such model"]),
        (site.repeat(2), ["127.0.0.1:1", "twice"]),
    ] {
        folder.write("sites.toml", text);
        folder.refuses("crawl --settings sites.toml --out out", &words);
    }
    assert!(!folder.path("out").exists());
}
