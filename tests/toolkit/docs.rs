//! Runs every `toolkit` command in the manual and in `--help`, on generated stand-ins.
#![cfg(unix)]

mod desk;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regex::Regex;

use crate::support::Folder;
use desk::{Desk, StandIns};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others =
        ["README.md", "datasets/README.md", "reports/README.md"].map(|name| root.join(name));
    manual.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(others).collect()
}

fn commands_in<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines.map(str::trim).filter(|line| line.starts_with("toolkit ")).map(String::from).collect()
}

fn commands_of_page(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap().replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    commands_in(blocks.flat_map(str::lines))
}

/// The help of this subcommand, and of all below it.
fn helps(folder: &Folder, subcommand: &str) -> Vec<(String, String)> {
    let help = folder.run(&format!("{subcommand} --help")).stdout;
    let listed = help.split("Commands:\n").nth(1).and_then(|rest| rest.split("\n\n").next());
    let entries = listed.unwrap_or("").lines().filter(|line| !line.starts_with("   "));
    let names = entries.filter_map(|line| line.split_whitespace().next());
    let below = names.filter(|name| *name != "help");
    let mut all: Vec<_> =
        below.flat_map(|name| helps(folder, &format!("{subcommand} {name}"))).collect();
    all.push((format!("toolkit{subcommand}"), help));
    all
}

fn examples_of(help: &str) -> Vec<String> {
    commands_in(help.split("Examples:\n").nth(1).unwrap_or("").replace("\\\n", " ").lines())
}

#[test]
fn the_commands_of_the_manual_and_of_help_run() {
    let pages =
        pages().into_iter().map(|path| (path.display().to_string(), commands_of_page(&path)));
    let helps =
        helps(&Folder::new(), "").into_iter().map(|(name, help)| (name, examples_of(&help)));
    let scripts: Vec<_> = pages.chain(helps).collect();
    assert!(scripts.iter().map(|(_, commands)| commands.len()).sum::<usize>() > 100);
    let stand_ins = StandIns::new();
    let run = |(name, commands): &(String, Vec<String>)| {
        let mut desk = Desk::new(&stand_ins);
        let failure = commands.iter().find_map(|command| desk.run(command).err());
        failure.map(|failure| format!("{name}: {failure}"))
    };
    let failures: Vec<_> = scripts.par_iter().filter_map(run).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_subcommand_has_an_example_and_completions() {
    let folder = Folder::new();
    let scripts =
        ["bash", "zsh", "fish"].map(|shell| folder.run(&format!("completions {shell}")).stdout);
    let helps = helps(&folder, "");
    assert!(helps.iter().any(|(name, _)| name == "toolkit fleet submit"));
    for (name, help) in helps {
        assert!(
            examples_of(&help).iter().any(|line| line.starts_with(&name)),
            "{name} has no example"
        );
        let word = name.rsplit(' ').next().unwrap();
        assert!(scripts.iter().all(|script| script.contains(word)), "{name} is not completed");
    }
    folder.write("toolkit.bash", &scripts[0]);
    let ask = "source toolkit.bash; COMP_WORDS=(toolkit crawl --max-p); COMP_CWORD=2; \
               _toolkit toolkit --max-p crawl; echo ${COMPREPLY[@]}";
    let bash =
        std::process::Command::new("bash").args(["-c", ask]).current_dir(folder.path("")).output();
    assert!(String::from_utf8(bash.unwrap().stdout).unwrap().contains("--max-pages"));
}

#[test]
fn the_manual_names_only_flags_and_files_that_exist() {
    let all_help: String = helps(&Folder::new(), "").into_iter().map(|(_, help)| help).collect();
    let flag = Regex::new("--[a-z][a-z-]+").unwrap();
    let known: Vec<_> = flag.find_iter(&all_help).map(|found| found.as_str()).collect();
    let (quoted_flag, link) =
        (Regex::new("`(--[a-z][a-z-]+)").unwrap(), Regex::new(r"\]\(([^):]+)\)").unwrap());
    let mut wrong = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let flags = quoted_flag.captures_iter(&text).map(|found| found[1].to_owned());
        let links = link.captures_iter(&text).map(|found| found[1].to_owned());
        let missing = (flags.filter(|flag| !known.contains(&&**flag)))
            .chain(links.filter(|link| !leads_somewhere(&page, link)));
        wrong.extend(missing.map(|name| format!("{}: {name}", page.display())));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let anchor = |title: &str| {
        let kept = title.trim().replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let has_heading = |text: String| {
        text.lines()
            .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
    };
    target.exists() && (heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading))
}
