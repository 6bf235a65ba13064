//! Generated sites whose true change is known, over three weeks.

use std::collections::BTreeSet;

use super::*;

#[test]
fn the_changes_are_the_true_ones_and_the_check_names_the_dead_sites() {
    let folder = Folder::new();
    folder.run("generate corpus --out corpus --sites 20 --pages 12");
    folder.run("train corpus --learner logistic --out generated.model");
    let generate =
        |week| folder.run(&format!("generate sites --out s --sites 5 --listings 14 --week {week}"));
    let names = Vec::from_iter(generate(1).stdout.lines().map(str::to_owned));
    let servers = Vec::from_iter(names.iter().map(|name| folder.serve(name)));
    folder
        .write("seeds.txt", String::from_iter(servers.iter().map(|site| site.url.clone() + "\n")));
    let line =
        "crawl --seeds seeds.txt --model generated.model --delay 0 --refresh --check --out out";
    folder.run(line);
    let mut outages = 0;
    for week in [2, 3] {
        generate(week);
        let down = folder.read("s/down.tsv");
        outages += down.lines().count();
        let message = folder.run_expecting(i32::from(!down.is_empty()), line).stderr;
        let mut expected = BTreeSet::new();
        for (name, server) in names.iter().zip(&servers) {
            let (origin, name) = (server.url.trim_end_matches('/'), &name["s/".len()..]);
            assert_eq!(
                message.contains(&format!("  {}: ", &origin["http://".len()..])),
                down.contains(name),
                "{message}"
            );
            for change in folder.read(&format!("s/{name}/changes.tsv")).lines() {
                let [target, _, change, detail] = Vec::from_iter(change.split('\t'))[..] else {
                    panic!()
                };
                let price = detail.parse::<u64>().ok().filter(|_| change != "gone");
                expected.insert((format!("{origin}{target}"), change.to_owned(), price));
            }
        }
        let found = lines(&folder, "out/changes.jsonl").into_iter().map(|line| {
            let text = |name: &str| line[name].as_str().unwrap().to_owned();
            (text("url"), text("change"), line["fields"]["price"]["new"].as_f64().map(|p| p as u64))
        });
        let mut found = Vec::from_iter(found);
        found.sort();
        assert!(expected.len() > 12);
        assert_eq!(found, Vec::from_iter(expected), "week {week}");
    }
    assert!(outages > 0);
}
