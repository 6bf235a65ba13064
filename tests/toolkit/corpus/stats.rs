use crate::support::Folder;

/// A page whose layout depends on `template` alone, and whose text on `story` alone.
fn page(template: char, story: usize) -> String {
    let block = |c| format!("<div class='{template}-{c}'><p>w{story}{c} x{story}{c}</p></div>");
    format!("<title>T</title>{}", ('a'..='z').map(block).collect::<String>())
}

/// Four sites of ten pages with nothing wrong, two to train on and two to test on.
fn sound_corpus() -> (Folder, String) {
    let (folder, mut manifest) = (Folder::new(), String::from("path,url,site,split,label\n"));
    for n in 0..40 {
        let (site, side) = (char::from(b'a' + n / 10), if n < 20 { "train" } else { "test" });
        folder.write(&format!("{n}.html"), page(site, n.into()));
        manifest += &format!("{n}.html,http://{site}.test/{n},{site}.test,{side},{}\n", n % 2);
    }
    folder.write("manifest.csv", &manifest);
    (folder, manifest)
}

/// The one finding of `corpus stats`.
fn finding(folder: &Folder) -> String {
    let output = folder.run("corpus stats .").stdout;
    let findings: Vec<_> = output.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(findings.len(), 1, "{output}");
    findings[0].to_owned()
}

#[test]
fn a_sound_corpus_is_counted_and_gets_no_warning() {
    let (folder, _) = sound_corpus();
    std::fs::remove_file(folder.path("7.html")).unwrap();
    let output = folder.run("corpus stats . --sites");
    let text = output.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in
        ["pages 40 entities 20 others 20 sites 4", "unreadable 1", "c.test 10 25.0% 5 5", "No sign"]
    {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert!(output.stderr.contains("7.html: no such file"), "{}", output.stderr);
}

#[test]
fn a_near_duplicate_across_the_split_is_found() {
    let (folder, _) = sound_corpus();
    folder.write("31.html", page('d', 1) + "again");
    let found = finding(&folder);
    assert!(
        found.contains("Near-duplicates on both sides") && found.contains("1.html and 31.html")
    );
}

#[test]
fn a_template_is_a_leak_only_across_the_split() {
    let (folder, _) = sound_corpus();
    folder.write("11.html", page('a', 11));
    assert!(folder.run("corpus stats .").stdout.contains("No sign"));
    folder.write("21.html", page('a', 21));
    assert!(
        finding(&folder).contains("template on both sides of the split: (a.test, b.test, c.test)")
    );
}

#[test]
fn faults_of_the_manifest_are_found() {
    let (folder, manifest) = sound_corpus();
    for (from, to, expected) in [
        ("/3,a.test,train", "/3,a.test,test", "both sides of the split: 1 (a.test)"),
        ("http://a.test/3,", "http://a.test/2,", "2.html against 3.html"),
        ("b.test,train,0", "b.test,train,1", "one class only: 1 of 4, with 10 of the 40 pages"),
    ] {
        folder.write("manifest.csv", manifest.replace(from, to));
        assert!(finding(&folder).contains(expected), "{expected}");
    }
}

#[test]
fn a_missing_title_that_tracks_the_label_is_found() {
    let (folder, _) = sound_corpus();
    for n in (0..20).step_by(2) {
        let name = format!("{n}.html");
        folder.write(&name, folder.read(&name).replace("<title>T</title>", ""));
    }
    assert!(finding(&folder).contains("title tracks the label: 0% of entities lack one, and 50%"));
}
