use garimpo_base::seed;
use rand::Rng;
use rand::seq::SliceRandom;

use super::*;

const HEADER: &str = "@relation r\n@attribute 'área, m2' numeric\n@attribute pool {n,y}\n\
                      @attribute kind {flat,'town house',lot}\n@attribute class {pos,neg}\n@data\n";
const ROWS: &str = "1.5,y,flat,pos\n0,n,'town house',neg\n?,?,lot,pos\n";

fn read_named(files: &[(&str, &str)], options: &OpenOptions) -> Result<Arff> {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, text): &(&str, &str)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    read(&files.iter().map(write).collect::<Vec<_>>(), options)
}

fn read_text(text: &str) -> Result<Arff> {
    read_named(&[("a.arff", text)], &OpenOptions::default())
}

#[test]
fn every_form_of_a_file_gives_one_matrix() {
    let clean = format!("{HEADER}{ROWS}");
    let rows: [&[_]; 3] =
        [&[(0, 1.5), (1, 1.0), (2, 1.0)], &[(3, 1.0)], &[(4, 1.0), (5, 1.0), (6, 1.0)]];
    let names = "área, m2|pool=y|kind=flat|kind=town house|kind=lot|área, m2=?|pool=?";
    for text in [
        clean.clone(),
        format!("{HEADER}{{0 1.5, 1 y}}\n{{3 neg,2 \"town house\"}}\n{{0 ?,1 ?,2 lot}}\n"),
        format!(
            "\u{feff}My data\n\n{}",
            clean.replace("@attribute", "@ATTRIBUTE").replace('\n', " % it's so\r\n\r\n")
        ),
        format!(
            "{}1,5;Y;Flat;POS;\n0;n;town house;neg\n;?;lot;pos\n",
            HEADER.replace('\n', ";;;\n")
        ),
        format!("{HEADER}{}", ROWS.replace(',', "\t")),
    ] {
        let arff = read_text(&text).unwrap();
        assert_eq!(arff.names.join("|"), names, "{text}");
        assert_eq!(
            (arff.x, arff.y),
            (Matrix::from_rows(7, rows), vec![true, false, true]),
            "{text}"
        );
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (rows, problem) in [
        ("1,5,y,flat,pos", "line 7: 5 values for 4"),
        ("NaN,y,flat,pos", "line 7: \"NaN\" is not a finite number"),
        ("1,y,castle,pos", "line 7: \"castle\" is not among"),
        ("{4 1}", "line 7: \"4 1\" is not an index"),
        ("{0 1,0 2}", "line 7: index 0 is given twice"),
        ("{0 1,", "line 7: the row lacks its }"),
        ("1,y,flat,?", "no row with a class"),
    ] {
        let message = read_text(&format!("{HEADER}{rows}")).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn the_class_may_be_anywhere_and_have_any_values() {
    let text = |values| {
        format!(
            "@attribute @@class@@ {{{values}}}\n@attribute class numeric\n@data\n{{0 b}}\n{{1 2}}"
        )
    };
    let two = read_text(&text("a,b")).unwrap();
    assert_eq!((two.y, two.warnings.len()), (vec![true, false], 1));
    assert!(read_text(&text("a,b,c")).unwrap_err().to_string().contains("--positive"));
    let options = OpenOptions { positive: Some("A".into()), ..OpenOptions::default() };
    assert_eq!(read_named(&[("a.arff", &text("a,b,c"))], &options).unwrap().y, [false, true]);
}

#[test]
fn a_pair_is_ordered_by_its_names_and_must_share_a_header() {
    let (train, test) = (format!("{HEADER}{ROWS}"), format!("{HEADER}2,n,lot,neg"));
    let pair = |test| {
        read_named(&[("x_Test.arff", test), ("x_Train.arff", &train)], &OpenOptions::default())
    };
    let parts = [Part::Train, Part::Train, Part::Train, Part::Test].map(Some);
    assert_eq!(pair(&test).unwrap().parts, parts);
    assert!(pair(&test.replace("{n,y}", "{y,n}")).unwrap_err().to_string().contains("attribute 2"));
}

#[test]
fn what_is_written_is_read_back() {
    for seed in 0..50 {
        let mut rng = seed::rng(seed, "test");
        let mut name =
            || (0..6).map(|_| char::from(*b"a '\"%{},;\\\n?".choose(&mut rng).unwrap())).collect();
        let names: Vec<String> = (0..4).map(|_| name()).collect();
        let mut cell = |column| (column, rng.gen_range(-2..3) as f32 * rng.r#gen::<f32>());
        let x = Matrix::from_rows(4, (0..3).map(|_| [0, 1, 2, 3].map(&mut cell)));
        let (y, groups, mut file) = ([true, false, true], ["a.test", "a.test", "b c"], Vec::new());
        write(&mut file, "r", &names, &x, &y, &groups).unwrap();
        let arff = read_text(str::from_utf8(&file).unwrap()).unwrap();
        assert_eq!((arff.names, arff.x, arff.y), (names, x, y.to_vec()));
        assert_eq!(arff.groups.unwrap(), groups);
    }
}
