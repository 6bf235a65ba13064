//! `toolkit features`.

use std::fs::File;

use polars::prelude::{ParquetReader, SerReader};

use crate::support::Folder;

const FLAGS: &str = "--without url,title --min-frequency 1 --no-log-smoothing";

fn corpus() -> Folder {
    let folder = Folder::new();
    for (n, text) in ["flat flat pé", "news", "flat unseen", "unseen"].iter().enumerate() {
        folder.write(&format!("{n}.html"), format!("<p>{text}"));
    }
    let rows = "0.html,a,train,1\n1.html,b,train,0\n2.html,c,test,1\n3.html,c,test,0\n";
    folder.write("manifest.csv", format!("path,site,split,label\n{rows}"));
    folder
}

#[test]
fn an_arff_pair_has_the_training_sides_vocabulary() {
    let folder = corpus();
    folder.run(&format!("features . --out x.arff {FLAGS}"));
    let header = "@relation 'page-classic'\n\n@attribute 'body:flat' numeric\n\
                  @attribute 'body:news' numeric\n@attribute 'body:p<e9>' numeric\n\
                  @attribute class {0,1}\n\n@data\n";
    let train = format!("{header}% site: a\n{{0 2,2 1,3 1}}\n% site: b\n{{1 1,3 0}}\n");
    assert_eq!(folder.read("x.train.arff"), train);
    assert_eq!(folder.read("x.test.arff"), format!("{header}% site: c\n{{0 1,3 1}}\n{{3 0}}\n"));
}

#[test]
fn both_libsvm_files_show_the_full_width() {
    let folder = corpus();
    folder.run(&format!("features . --out x.libsvm {FLAGS}"));
    assert_eq!(folder.read("x.train.libsvm"), "1 1:2 3:1\n0 2:1\n");
    assert_eq!(folder.read("x.test.libsvm"), "1 1:1 3:0\n0\n");
    assert_eq!(folder.read("x.names"), "body:flat\nbody:news\nbody:pé\n");
}

#[test]
fn parquet_has_a_column_for_each_feature() {
    let folder = corpus();
    folder.write("manifest.csv", "path,site,label\n0.html,a,1\n1.html,b,0\ngone.html,b,0\n");
    let warnings = folder.run(&format!("features . --out x.parquet {FLAGS}")).stderr;
    assert!(warnings.contains("1 unreadable page:\n  gone.html"), "{warnings}");
    let frame = ParquetReader::new(File::open(folder.path("x.parquet")).unwrap()).finish().unwrap();
    let cell = |column, row| frame.column(column).unwrap().get(row).unwrap().to_string();
    assert_eq!(frame.shape(), (2, 8));
    assert_eq!([cell("label", 0), cell("body:flat", 0), cell("site", 1)], ["1", "2.0", "\"b\""]);
}

#[test]
fn an_unknown_format_is_refused() {
    corpus().refuses("features . --out x.csv", &[".arff, .libsvm or .parquet"]);
}
