use crate::support::Folder;
use crate::train::{advert, corpus, index, labels};

const PRODUCT: &str = r#"<title>Steel kettle 1.7 L</title><meta property=og:type content=product>
    <body class=product-page><div class=gallery><img><img><img><img><img></div><div class=product-info>
    <h1 class=product-title>Steel kettle 1.7 L</h1><p class=price>$39.90</p><p>In stock</p>
    <form><input name=quantity><button name=add-to-cart>Add to cart</button></form>
    <ul><li>SKU: 1704<li>Weight: 1.1 kg<li>Colour: black<li>Warranty: 2 years</ul></div>"#;

fn pages() -> Folder {
    let folder = Folder::new();
    folder.write("advert.html", advert(7));
    folder.write("index.html", index(7));
    folder.write("product.html", PRODUCT);
    folder
}

#[test]
fn a_missing_page_is_named_with_the_cause() {
    Folder::new().refuses("predict advert.html", &["advert.html", "No such file"]);
}

#[test]
fn the_bundled_models_need_no_training() {
    let folder = pages();
    assert_eq!(labels(&folder, "advert.html index.html"), "10");
    assert_eq!(labels(&folder, "index.html product.html --model products"), "01");
}

#[test]
fn a_file_named_like_a_bundled_model_is_not_passed_over_in_silence() {
    let folder = corpus();
    folder.run("train corpus.csv --out products");
    folder.refuses("predict advert1.html --model products", &["./products"]);
    assert_eq!(labels(&folder, "advert1.html --model ./products"), "1");
}

#[test]
fn every_row_is_printed_in_order_with_its_path_as_given() {
    let folder = pages();
    folder.write("sub/a,b.html", advert(1));
    folder.write("empty.html", [0; 50]);
    folder.write("sub/list.csv", "path\n../index.html\n../empty.html\n\"a,b.html\"\n");
    let output = folder.run("predict sub/list.csv");
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!((lines.len(), lines[0], lines[2]), (4, "path,probability,label", "../empty.html,,"));
    assert!(lines[1].starts_with("../index.html,0.") && lines[1].ends_with(",0"), "{lines:?}");
    assert!(lines[3].starts_with("\"a,b.html\",") && lines[3].ends_with(",1"), "{lines:?}");
    assert!(output.stderr.contains("1 row") && output.stderr.contains("empty.html"));
    folder.refuses("predict empty.html", &["empty.html", "binary"]);
    folder.refuses("predict missing.html", &["missing.html"]);
}

#[test]
fn explain_names_what_moved_the_score() {
    let folder = corpus();
    folder.run("train corpus.csv --out m --features classic --learner logistic --without url,body");
    let printed = folder.run("predict advert1.html index1.html --model m --explain").stdout;
    let lines: Vec<_> = printed.lines().collect();
    assert_eq!(lines[0], "path,probability,label,reasons");
    assert!(lines[1].contains("title:bedrooms=1 (+"), "{printed}");
    assert!(lines[2].contains("title:results=1 (-"), "{printed}");
}

#[test]
fn a_measurement_that_the_page_lacks_is_never_a_reason() {
    let printed = pages().run("predict advert.html index.html --explain").stdout;
    assert!(printed.contains("shape:") && !printed.contains("shape:url_"), "{printed}");
}

/// The fixtures were trained on generated pages, each when its version was current. A change that
/// moves these figures changes what saved models mean, and needs a new version.
#[test]
fn models_of_each_version_still_give_their_scores() {
    let folder = pages();
    folder.write("rich", include_bytes!("../fixtures/model-v1-rich.model"));
    folder.write("classic", include_bytes!("../fixtures/model-v1-classic.model"));
    folder.write("classes", include_bytes!("../fixtures/model-v2-classes.model"));
    folder.write("one.csv", "path,url\nproduct.html,http://shop.test/flat/kettle-17\n");
    for (flags, row) in [
        ("--model rich", "0.980972,1"),
        ("--model rich --task link", "0.728434,1"),
        ("--model classic", "0.415846,0"),
        ("--model classic --task link", "0.820605,1"),
        ("--model classes", "0.256771,0,other"),
        ("--model classes --task link", "0.434232,0,other"),
    ] {
        let printed = folder.run(&format!("predict one.csv {flags}")).stdout;
        assert_eq!(printed.lines().nth(1).unwrap(), format!("product.html,{row}"), "{flags}");
    }
}
