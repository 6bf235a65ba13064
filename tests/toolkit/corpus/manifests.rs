use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::rows;
use crate::support::Folder;

const PAGES: [[&str; 4]; 4] = [
    ["páginas/Casa, térrea.html", "https://a.test/casa?x=1,2;3", "Casa; \"nova\"", "1"],
    ["páginas/b.html", "https://a.test/", "Início", "0"],
    ["páginas/c.html", "https://b.test/1", "=São João", "1"],
    ["páginas/d.html", "https://b.test/2", "Imóveis à venda", "0"],
];

fn with_pages() -> Folder {
    let folder = Folder::new();
    PAGES.iter().for_each(|page| folder.write(page[0], "<p>text"));
    folder
}

/// `PAGES` in one of the many ways that people and spreadsheets would save them.
fn saved_somehow(rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut pick = |choices: &[&'static str]| *choices.choose(rng).unwrap();
    let (separator, end) = (pick(&[",", ";", "\t", "|"]), pick(&["\n", "\r\n", "\r"]));
    let title = pick(&["", "Corpus de imóveis, 2024", "sep=;", "# path, url, label", "Site"]);
    let header = [
        pick(&["path", "Arquivo", " PATH "]),
        pick(&["url", "URL", "Página", "Endereço"]),
        pick(&["anchor", "Âncora"]),
        pick(&["label", "Rótulo", "Class"]),
    ];
    let labels = pick(&["1/0", "pos/neg", "TRUE/FALSE", "Sim/Não", "+1/-1", "1,0/0,0", "yes/no"]);
    let (labels, slash) = (labels.split_once('/').unwrap(), pick(&["/", "\\"]));
    let (padding, encoding) = (pick(&["", separator]), pick(&["utf-8", "bom", "utf-16", "latin"]));
    let mut order = [0, 1, 2, 3];
    order.shuffle(rng);
    let line = |cells: [&str; 4]| {
        let quoted = |cell: &str| match cell.contains(separator) || cell.contains('"') {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.to_owned(),
        };
        order.map(|column| quoted(cells[column])).join(separator) + padding + end
    };
    let mut text = format!("{title}{end}{}", line(header));
    for [path, url, anchor, label] in PAGES {
        let path = if rng.gen_bool(0.3) { path.to_uppercase() } else { path.to_owned() };
        let label = if label == "1" { labels.0 } else { labels.1 };
        text += &line([&path.replace('/', slash), url, anchor, label]);
        text += &line([""; 4]).repeat(rng.gen_range(0..2));
    }
    text += &line(["Total", "", "", "2"]).repeat(usize::from(order[0] == 0));
    match encoding {
        "bom" => format!("\u{feff}{text}").into(),
        "utf-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "latin" => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        _ => text.into(),
    }
}

#[test]
fn any_way_of_saving_gives_the_same_corpus() {
    let folder = with_pages();
    let expected = PAGES.map(|page| page.join(" ").replace(" =", " '="));
    for seed in 0..60 {
        folder.write("in.csv", saved_somehow(&mut ChaCha8Rng::seed_from_u64(seed)));
        assert_eq!(folder.run("split in.csv --out out.csv").stderr, "", "seed {seed}");
        assert_eq!(rows(&folder, "out.csv", "path url anchor label"), expected, "seed {seed}");
    }
}

#[test]
fn damaged_manifests_get_a_message_and_never_a_panic() {
    let folder = with_pages();
    for seed in 0..60 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut bytes = saved_somehow(&mut rng);
        for _ in 0..3 {
            let at = rng.gen_range(0..bytes.len());
            bytes[at] = *b"\",;\n\0\xff#/".choose(&mut rng).unwrap();
        }
        folder.write("in.csv", bytes);
        let output = folder.command("split in.csv --out out.csv").output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 2)), "seed {seed}: {output:?}");
    }
}

#[test]
fn faults_are_named_with_their_line() {
    let folder = Folder::new();
    for (manifest, words) in [
        ("Title\n\npath,label\n\na,1\nb,maybe\n", &["line 6", "\"maybe\"", "--positive"][..]),
        ("path,kind\na,1\n", &["line 1", "--label-column"]),
        ("url,label\nhttp://a.test/1,2,1\n", &["line 2", "3 cells"]),
        ("path,label,note\na,1,\"open\nb,0,\n", &["line 2", "never closed"]),
        ("path,label,Label\na,1,0\n", &["both \"label\" and \"Label\""]),
        ("path,label,split\na,1,dev\n", &["line 2", "\"dev\""]),
        ("path,label\na,1\nb,0\nc,-1\n", &["0 and -1"]),
        ("url,label\nnowhere,1\n", &["line 2", "not an HTTP URL"]),
        ("a.html,1\nb.html,0\n", &["no header"]),
        ("path,label\n", &["empty corpus"]),
        ("", &["is empty"]),
        ("PK\x03\x04\x14\0\0\0\x08\0", &["workbook"]),
    ] {
        folder.write("in.csv", manifest);
        folder.refuses("corpus stats in.csv", words);
    }
    folder.refuses("corpus stats gone.csv", &["gone.csv", "cannot be read"]);
    folder.refuses("corpus stats .", &["corpus import"]);
}

#[test]
fn flags_name_other_columns_and_the_positive_label() {
    let folder = Folder::new();
    let manifest = "where;kind;label\na.test/1;Anúncio;x\na.test/2;lista;x\n\
                    b.test/1;anuncio;x\nb.test/2;blog;x\nb.test/3;;x\n";
    folder.write("in.csv", manifest);
    let split = "split in.csv --out out.csv --url-column where --label-column Kind --positive";
    let warnings = folder.run(&format!("{split} anuncio")).stderr;
    assert_eq!(
        rows(&folder, "out.csv", "site label"),
        ["a.test 1", "a.test 0", "b.test 1", "b.test 0"]
    );
    assert!(warnings.contains("1 row left out for want of a label (line 6)"), "{warnings}");
    assert!(warnings.contains("blog, lista"), "{warnings}");
    folder.refuses(&format!("{split} advert"), &["\"advert\"", "anuncio, blog, lista"]);
}

#[test]
fn a_site_keeps_one_name_however_it_is_written() {
    let folder = Folder::new();
    let manifest = "Site,Página,Rótulo\nLoja,http://a.test/1,1\n,http://www.a.test/2,0\n\
                    https://www.B.test/,http://b.test/1,1\nWWW.b.test,http://b.test/2,0\n";
    folder.write("in.csv", manifest);
    folder.run("split in.csv --out out.csv");
    assert_eq!(rows(&folder, "out.csv", "site"), ["loja", "loja", "b.test", "b.test"]);
}
