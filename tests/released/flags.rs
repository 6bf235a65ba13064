//! Every subcommand, flag and listed value of the released `--help`.

use crate::fixtures;
use crate::support::Folder;

/// The parser reads from the left and stops at `--help`, so it checks the line and runs nothing.
fn refusal(folder: &Folder, line: &str) -> Option<String> {
    let output = folder.command(line).arg("--help").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    (!output.status.success()).then(|| format!("toolkit {line}: {message}"))
}

#[test]
fn every_released_flag_and_value_is_accepted() {
    let (folder, lines) = (Folder::new(), fixtures::read("command-lines.txt"));
    assert!(lines.lines().count() > 400);
    let refusals = Vec::from_iter(lines.lines().filter_map(|line| refusal(&folder, line)));
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}

#[test]
fn the_check_notices_what_the_parser_does_not_take() {
    let folder = Folder::new();
    for line in [
        "no-such-command",
        "fleet no-such-command",
        "crawl --no-such-flag",
        "crawl -Z",
        "crawl --strategy no-such-strategy",
        "crawl --without pagers,no-such-part",
        "crawl --max-pages",
        "export one two",
        "fields page.html --text-only=value",
        "train --learner no-such-learner",
        "completions no-such-shell",
    ] {
        assert!(refusal(&folder, line).is_some(), "toolkit {line}");
    }
}

#[test]
fn help_and_version_answer_in_every_spelling() {
    let folder = Folder::new();
    for line in ["help crawl", "crawl -h", "crawl --help", "fleet help submit"] {
        assert!(folder.run(line).stdout.contains("--max-pages"), "{line}");
    }
    for line in ["-V", "--version"] {
        assert!(folder.run(line).stdout.starts_with("toolkit "), "{line}");
    }
}
