//! A folder with whatever files and servers a command of the manual takes for granted.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use regex::Regex;

use crate::fleet::nats::Nats;
use crate::support::{Folder, Served};
use crate::web::has;

/// A stand-in, and the names that the manual has for such a thing.
const NAMES: &[(&str, &str)] = &[
    ("corpus", "corpus CORPUS real-estate first-look/review products/review found/review"),
    ("other-corpus", "other-corpus"),
    ("saved-pages", "saved-pages pages pages/ papers articles examples"),
    ("corpus/manifest.csv", "urls.csv"),
    ("seeds.txt", "shops.txt agencies.txt sites.txt"),
    ("examples.csv", "examples.csv"),
    ("rows.csv", "rows.csv"),
    ("sites.toml", "sites.toml"),
    ("positive.txt", "positive.txt"),
    ("negative.txt", "negative.txt"),
    ("sites/site-001", "sites/site-001"),
    ("sites/site-001/entities.tsv", "entities.tsv"),
    ("found", "found crawl my-crawl first-look listings"),
    ("advert.html", "advert.html"),
    ("own.model", "cars.model shops.model"),
    ("few.train.arff", "train.arff diabetes.arff"),
    ("few.test.arff", "test.arff"),
];
/// Commands with these need real data, a search engine, a login, a download or another program, so only their flags are checked.
const NOT_RUN: &[&str] = &[
    "DATA",
    "datasets/",
    "/usr/share/",
    "localhost",
    "--searxng",
    "--mediawiki",
    "--creds",
    "--encoder",
    "--predictions",
];

pub struct StandIns {
    folder: Folder,
    site: Served,
}

impl StandIns {
    pub fn new() -> Self {
        let folder = Folder::new();
        folder.run("generate corpus --out corpus --sites 8 --pages 6");
        folder.run("generate corpus --out other-corpus --sites 2 --pages 6 --seed 1");
        let manifest = folder.read("other-corpus/manifest.csv");
        folder.write("other-corpus/manifest.csv", manifest.replace(".example,", ".test,"));
        folder.write("advert.html", "<h1>Flat with 2 rooms</h1><p>70 m², $140,000");
        let advert = folder.path("advert.html");
        folder.write("rows.csv", format!("path,Rooms\n{},2", advert.display()));
        folder.run("generate sites --out sites --sites 1 --listings 6");
        let site = folder.serve("sites/site-001");
        folder.write("seeds.txt", &site.url);
        folder.write("sites.toml", format!("[[site]]\nstart = '{}'", site.url));
        folder.write("negative.txt", &site.url);
        let truth = folder.read("sites/site-001/entities.tsv");
        folder
            .write("positive.txt", format!("{}{}", site.url, &truth[1..truth.find('\t').unwrap()]));
        folder.write("examples.csv", format!("url\n{}", folder.read("positive.txt")));
        folder.run(&format!("crawl {} --delay 0 --out found", site.url));
        folder.run("train corpus --out own.model");
        folder.run("split corpus --out split.csv");
        folder.run("features split.csv --features structural --out few.arff");
        for row in csv::Reader::from_path(folder.path("corpus/manifest.csv")).unwrap().deserialize()
        {
            let row: std::collections::HashMap<String, String> = row.unwrap();
            let class = if row["label"] == "1" { "pos" } else { "neg" };
            let name =
                format!("saved-pages/{}/{class}/{}", row["site"], row["path"].replace('/', "-"));
            folder.write(&name, fs::read(folder.path("corpus").join(&row["path"])).unwrap());
        }
        Self { folder, site }
    }
}

/// One reader's folder, in which a page's commands run in their order.
pub struct Desk<'a> {
    stand_ins: &'a StandIns,
    nats: Option<Nats>,
    folder: Folder,
}

impl<'a> Desk<'a> {
    pub fn new(stand_ins: &'a StandIns) -> Self {
        Self { stand_ins, nats: None, folder: Folder::new() }
    }

    pub fn run(&mut self, written: &str) -> Result<(), String> {
        let mut line = written.split(" #").next().unwrap().trim().to_owned();
        if NOT_RUN.iter().any(|sign| line.contains(sign)) {
            return self.finish(&format!("{line} --help"));
        }
        self.lay_out(&line);
        if line.starts_with("toolkit fleet") {
            if !has("nats-server") {
                return Ok(());
            }

            line = replace(&line, r"(nats|tls)://\S+", &self.server(line.contains(" submit ")));
        }
        let host = r" (https?://)?([\w.-]+\.example|127\.0\.0\.1:8000)\S*";
        line = replace(&line, host, &format!(" {}", self.stand_ins.site.url));
        line = replace(&line, r"--port \d+", "--port 0");
        let fetches = Regex::new("^toolkit (crawl|fleet submit|corpus import) ").unwrap();
        if !line.contains("--delay") {
            line = fetches.replace(&line, "$0 --delay 0 ").into_owned();
        }
        let stays_up = Regex::new("^toolkit (serve|review|fleet work)").unwrap();
        if stays_up.is_match(&line) && !line.contains("--until-empty") {
            self.start(line.split(" > ").next().unwrap())
        } else {
            self.finish(&line)
        }
    }

    /// The URL of this reader's NATS server. Unless they begin by submitting, it has finished crawls.
    fn server(&mut self, submits: bool) -> String {
        let nats = self.nats.get_or_insert_with(|| {
            let nats = Nats::start(&self.folder, "jetstream { store_dir: store }");
            for name in ["default", "shops"].into_iter().filter(|_| !submits) {
                let target = format!("--name {name} --server {}", nats.wire.url);
                self.folder
                    .run(&format!("fleet submit {} --delay 0 {target}", self.stand_ins.site.url));
                self.folder.run(&format!("fleet work --until-empty {target}"));
            }
            nats
        });
        nats.wire.url.clone()
    }

    /// Brings the stand-ins that the command reads, and clears the way for what it writes.
    fn lay_out(&self, line: &str) {
        let words: Vec<_> = line.split_whitespace().collect();
        for pair in words.windows(2) {
            let path = self.folder.path(pair[1].trim_start_matches("~/"));
            if pair[0] == ">" {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
            } else if pair[0] == "--out" && !line.contains("--refresh") && !line.contains("--check")
            {
                let _ = fs::remove_dir_all(path);
            } else if (!path.exists() || path.ends_with("review"))
                && pair[0] != "toolkit"
                && let Some((stand_in, _)) =
                    NAMES.iter().find(|(_, names)| names.split(' ').any(|name| name == pair[1]))
            {
                copy(&self.stand_ins.folder.path(stand_in), &path);
            }
        }
    }

    fn shell(&self, line: &str) -> Command {
        let mut shell = Command::new("sh");
        let program = format!("exec '{}'", env!("CARGO_BIN_EXE_toolkit"));
        shell
            .args(["-c", &line.replacen("toolkit", &program, 1)])
            .current_dir(self.folder.path(""));
        // Any host that was not replaced leads to the stand-in site, as a proxy, and no further.
        shell.env("HOME", self.folder.path("")).env_remove("NO_PROXY").env_remove("no_proxy");
        shell.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &self.stand_ins.site.url)));
        shell.envs(self.nats.as_ref().map(|nats| ("NATS_URL", &nats.wire.url)));
        shell
    }

    fn finish(&self, line: &str) -> Result<(), String> {
        let output = self.shell(line).output().unwrap();
        if output.status.success() {
            return Ok(());
        }
        Err(format!("{line}\n{}", String::from_utf8_lossy(&output.stderr)))
    }

    /// A server has started once it says anything that is no error.
    fn start(&self, line: &str) -> Result<(), String> {
        let mut process =
            self.shell(&format!("{line} 2>&1")).stdout(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let first = said.find(|said| !said.starts_with("warning"));
        let _ = process.kill();
        process.wait().unwrap();
        match first {
            Some(first) if !first.starts_with("error") => Ok(()),
            first => Err(format!("{line}\n{}", first.unwrap_or_default())),
        }
    }
}

fn replace(line: &str, pattern: &str, with: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(line, with).into_owned()
}

fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let below = entry.path().strip_prefix(from).unwrap();
            let target = if entry.depth() == 0 { to.to_owned() } else { to.join(below) };
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(entry.path(), target).unwrap();
        }
    }
}
