//! A scratch folder to run the binary in.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary with `line` split at white space, in this folder.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolkit"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run_expecting(&self, code: i32, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "toolkit {line}\n{stderr}");
        Output { stdout: String::from_utf8(output.stdout).unwrap(), stderr }
    }

    pub fn run(&self, line: &str) -> Output {
        self.run_expecting(0, line)
    }

    /// Expects exit code 2 and a message that holds each of `words`.
    pub fn refuses(&self, line: &str, words: &[&str]) {
        let message = self.run_expecting(2, line).stderr;
        for word in words {
            assert!(message.contains(word), "no {word:?} in {message:?}");
        }
    }

    /// Starts `toolkit serve`, which prints the start URL on its first line.
    pub fn serve(&self, site: &str) -> Served {
        let mut command = self.command(&format!("serve {site} --port 0"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next();
        Served { process, url: url.expect("serve prints its URL").unwrap() }
    }
}

pub struct Served {
    process: Child,
    pub url: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
