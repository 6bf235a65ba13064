//! `toolkit cluster`, on generated documents.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::mock::{Mock, Reply};
use crate::support::Folder;

const SUBJECTS: [&str; 4] = [
    "planets orbit telescope galaxies comet gravity nebula astronomers eclipse meteor lunar solar",
    "recipes flour butter oven baking sugar dough onions garlic simmer sauce pastry",
    "goalkeeper league striker penalty referee stadium tackles midfield trophy coach fans offside",
    "violin orchestra melodies symphony chord tempo composer piano concert opera rhythm choir",
];
const FILLER: &str = "the of and with this that which was are from people year large often known \
                      early several place number called important world different later";

/// Prose in which one word in three is of the subject.
fn prose(subject: usize, seed: usize) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64((seed * SUBJECTS.len() + subject) as u64);
    let [own, filler] = [SUBJECTS[subject], FILLER].map(|words| Vec::from_iter(words.split(' ')));
    let word = |n| *if n % 3 == 0 { &own } else { &filler }.choose(&mut rng).unwrap();
    (0..45).map(word).collect::<Vec<_>>().join(" ")
}

/// `texts/SUBJECT-N.txt`, with this many documents of each subject.
fn collection(sizes: &[usize]) -> Folder {
    let folder = Folder::new();
    for (subject, &size) in sizes.iter().enumerate() {
        (0..size)
            .for_each(|n| folder.write(&format!("texts/{subject}-{n}.txt"), prose(subject, n)));
    }
    folder
}

/// Path, cluster and whether it is representative.
fn rows(folder: &Folder, out: &str) -> Vec<(String, usize, u8)> {
    let text = folder.read(&format!("{out}/clusters.csv"));
    assert!(text.starts_with("path,cluster,representative\n"));
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// For each cluster, the subjects that start the names of its documents.
fn subjects(folder: &Folder, out: &str) -> Vec<String> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, cluster, _) in rows(folder, out) {
        found.entry(cluster).or_default().extend(path.rsplit('/').next().unwrap().chars().next());
    }
    found.into_values().map(String::from_iter).collect()
}

/// A PDF of one page, with more objects from number 6 and more entries in its trailer.
fn pdf(content: &str, resources: &str, more: &[&str], trailer: &str) -> String {
    let page = format!(
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R\
         /Resources<</Font<</F 5 0 R>>{resources}>>>>"
    );
    let first = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        &page,
        &stream("", content),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ];
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(first.iter().chain(more)) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (first.len() + more.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{offsets}\
         trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF\n"
    )
}

fn stream(entries: &str, content: &str) -> String {
    format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len())
}

fn showing(text: &str) -> String {
    format!("BT /F 12 Tf 20 700 Td ({text}) Tj ET")
}

#[test]
fn subjects_are_found_unaided_and_named_by_their_words() {
    for (seed, sizes) in [&[30, 20, 12][..], &[16, 14, 12, 10], &[5, 4]].iter().enumerate() {
        let folder = collection(sizes);
        let output = folder.run(&format!("cluster texts --out out --seed {seed}"));
        assert_eq!(subjects(&folder, "out"), ["0", "1", "2", "3"][..sizes.len()], "{sizes:?}");
        for (line, subject) in output.stdout.lines().skip(2).zip(SUBJECTS) {
            let mut words = line.split_whitespace().skip(2).take(5).map(|w| w.trim_matches(','));
            assert!(words.all(|word| subject.split(' ').any(|own| own == word)), "{line}");
        }
        let (rows, report) = (rows(&folder, "out"), folder.read("out/report.html"));
        assert_eq!(rows.len(), sizes.iter().sum::<usize>());
        for group in rows.chunk_by(|a, b| a.1 == b.1) {
            assert!(group[0].2 == 1 && report.contains(&group[0].0));
            assert!(group.iter().filter(|row| row.2 == 1).count() <= 3);
        }
        assert_eq!(folder.read("out/plots/clusters.svg").matches("<circle").count(), rows.len());
    }
}

#[test]
fn a_small_subject_keeps_its_own_group_beside_a_dominant_one() {
    let folder = collection(&[40, 8]);
    folder.run("cluster texts --out out");
    // The dominant one may come in pieces.
    let mut found = subjects(&folder, "out");
    found.retain(|subjects| subjects != "0");
    assert_eq!(found, ["1"]);
}

#[test]
fn the_groups_depend_on_neither_threads_nor_file_names() {
    let folder = collection(&[12, 12, 12]);
    let mut new_names = BTreeMap::new();
    for (subject, n) in (0..3).flat_map(|subject| (0..12).map(move |n| (subject, n))) {
        let name = format!("mixed/{}/{subject}.txt", 99 - n);
        folder.write(&name, prose(subject, n));
        new_names.insert(format!("texts/{subject}-{n}.txt"), name);
    }
    for (name, threads) in [("texts", "1"), ("mixed", "3")] {
        let mut command = folder.command(&format!("cluster {name} --clusters 7 --out {name}-out"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
    }
    let mut expected = rows(&folder, "texts-out");
    expected.iter_mut().for_each(|row| row.0 = new_names[&row.0].clone());
    assert_eq!(rows(&folder, "mixed-out"), expected);
    assert_eq!(subjects(&folder, "mixed-out").len(), 7);
}

#[test]
fn documents_beyond_the_sample_join_its_groups() {
    let folder = collection(&[1_700, 1_400]);
    folder.run("cluster texts --out out --clusters 2");
    assert_eq!(subjects(&folder, "out"), ["0", "1"]);
    assert_eq!(rows(&folder, "out").len(), 3_100);
}

#[test]
fn any_number_of_groups_is_made_of_a_few_documents() {
    for (sizes, wanted) in [(&[1][..], 1), (&[1, 1], 2), (&[3, 3], 5), (&[4, 3, 2], 9), (&[6], 1)] {
        let folder = collection(sizes);
        folder.run(&format!("cluster texts --out out --clusters {wanted}"));
        assert_eq!(subjects(&folder, "out").len(), wanted);
    }
    for sizes in [&[1][..], &[1, 1]] {
        let folder = collection(sizes);
        folder.run("cluster texts --out out");
        assert_eq!(subjects(&folder, "out").len(), 1);
    }
}

#[test]
fn copies_stay_together_and_too_many_groups_are_cut_down() {
    let folder = Folder::new();
    (0..6).for_each(|n| folder.write(&format!("texts/0-{n}.txt"), prose(0, 0)));
    folder.run("cluster texts --out out");
    assert_eq!(Vec::from_iter(rows(&folder, "out").iter().map(|row| row.2)), [1, 0, 0, 0, 0, 0]);
    folder.write("texts/1.txt", prose(1, 0));
    let output = folder.run("cluster texts --out out --clusters 500");
    assert!(output.stderr.contains("500 groups cannot be made of 2 distinct documents"));
    assert_eq!(subjects(&folder, "out"), ["0", "1"]);
}

#[test]
fn every_format_gives_the_same_text() {
    let folder = Folder::new();
    let text = "A eleição do presidente e a votação no congresso";
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    let utf16 = format!("\u{feff}{text}\r\n");
    let escaped: String = text.chars().map(|c| format!("\\{:03o}", c as u32)).collect();
    folder.write("texts/plain", text);
    folder.write("texts/windows.TXT", latin1);
    folder.write("texts/wide.txt", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    folder.write("texts/mac.txt", text.replace("ção", "c\u{327}a\u{303}o"));
    folder.write("texts/page.htm", format!("<nav>Contato</nav><p>{text}<script>var x</script>"));
    folder.write("texts/paper.pdf", pdf(&showing(&escaped), "", &[], ""));
    folder.write(
        "texts/notes.md",
        "---\nlayout: post\n---\n# A **eleição** do [presidente](http://a.test/perfil) e a votação \
         no congresso\n```\ncargo build\n```\n",
    );
    let output = folder.run("cluster texts --out out --clusters 7");
    assert!(output.stderr.contains("of 1 distinct document;"), "{}", output.stderr);
    assert_eq!(rows(&folder, "out").len(), 7);
    assert!(output.stdout.contains("eleição") && !output.stdout.contains("do,"));
}

#[test]
fn files_that_are_not_documents_are_listed_with_the_reason() {
    let folder = collection(&[2]);
    let drawn = |object: &str| pdf("/X Do", "/XObject<</X 6 0 R>>", &[object], "");
    let lock = format!("<</Filter/Standard/V 1/R 2/P -4/O<{0}>/U<{0}>>>", "ab".repeat(32));
    let whole = pdf(&showing("comet"), "", &[], "");
    let orphan = whole.replace("/Parent 2 0 R/MediaBox", "/Parent 3 0 R/MediaBag");
    let files = [
        ("empty.txt", " \n".to_owned(), "is empty"),
        ("digits.txt", "1 2 3".to_owned(), "has no words"),
        ("stop.txt", "the and of it".to_owned(), "has only stop words"),
        ("letter.docx", "PK\u{3}\u{4}\0\0\0\0\0word".to_owned(), "is not text, Markdown"),
        ("scan.pdf", drawn(&stream("/Subtype/Image", "(a) Tj")), "run OCR"),
        ("locked.pdf", pdf("", "", &[&lock], "/Encrypt 6 0 R/ID[<01><01>]"), "needs a password"),
        ("cut.pdf", whole[..200].to_owned(), "cannot be read"),
        ("fontless.pdf", pdf("BT /G 1 Tf (a) Tj ET", "", &[], ""), "cannot be read"),
        ("circular.pdf", drawn(&stream("/Subtype/Form", "/X Do")), "cannot be read"),
        ("orphan.pdf", orphan, "cannot be read"),
    ];
    files.iter().for_each(|(name, content, _)| folder.write(&format!("texts/{name}"), content));
    folder.write("texts/form.pdf", drawn(&stream("/Subtype/Form", &showing("comet"))));
    let output = folder.run("cluster texts --out out");
    assert!(output.stderr.contains("left out 10 in all") && !output.stderr.contains("panicked"));
    assert_eq!(rows(&folder, "out").len(), 3);
    let listed = folder.read("out/tables/left-out.csv");
    for (name, _, reason) in files {
        let line = listed.lines().find(|line| line.contains(name)).unwrap_or_default();
        assert!(line.contains(reason), "{name}: {line}");
    }
}

#[test]
fn bad_usage_is_refused_and_an_earlier_report_is_no_document() {
    let folder = collection(&[3]);
    folder.write("blank/a.txt", "");
    folder.write("stop/a.txt", "de que não para uma");
    folder.refuses("cluster nowhere --out out", &["nowhere", "check the path"]);
    folder.refuses("cluster blank --out out", &["no readable document", "a.txt is empty"]);
    folder.refuses("cluster stop --out out", &["stop word"]);
    folder.refuses("cluster texts --out out --clusters 0", &["--clusters"]);
    folder.refuses("cluster texts --out out --language elvish", &["elvish", "portuguese"]);
    folder.refuses("cluster texts --out ./texts/", &["another --out"]);
    assert!(!folder.path("out").exists());
    for _ in 0..2 {
        assert!(!folder.run("cluster texts --out texts/out").stderr.contains("left out"));
        assert_eq!(rows(&folder, "texts/out").len(), 3);
    }
}

#[test]
fn a_crawl_is_grouped_by_url_and_its_titles_stay_text() {
    let site = Mock::start(|hit| match hit.target[1..].split_once('-') {
        Some((subject, n)) => Reply::html(format!(
            "<title>&lt;script&gt;</title><nav>Home Contact</nav><p>{}",
            prose(subject.parse().unwrap(), n.parse().unwrap())
        )),
        None if hit.target == "/" => {
            Reply::html(String::from_iter((0..16).map(|n| format!("<a href=/{}-{n}></a>", n % 2))))
        }
        None => Reply::status(404),
    });
    let folder = Folder::new();
    folder.run(&format!("crawl {}/ --delay 0 --strategy bfs --out crawl", site.url));
    folder.run("cluster crawl --out out --all-pages");
    assert_eq!(BTreeSet::from_iter(subjects(&folder, "out")), ["0", "1"].map(String::from).into());
    assert_eq!(rows(&folder, "out").len(), 16);
    let report = folder.read("out/report.html");
    assert!(report.contains(&format!("href=\"{}/0-", site.url)) && !report.contains("<script"));
    folder.refuses("cluster crawl --out crawl", &["holds a crawl"]);

    folder.write("example.txt", prose(0, 99));
    folder.run(&format!("crawl {}/ --delay 0 --like example.txt --out topic", site.url));
    folder.run("cluster topic --out out");
    let found = folder.read("topic/documents.jsonl");
    assert!(rows(&folder, "out").iter().all(|row| found.contains(&row.0)));
    assert_eq!(rows(&folder, "out").len(), 16, "the pages off the topic are grouped too");
}
