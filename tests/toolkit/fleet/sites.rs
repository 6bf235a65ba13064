//! Generated sites, each behind a server that logs who asked and can hold its answers back.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::{Arc, Condvar, Mutex};

use super::*;
use crate::mock::Hit;

/// A request, as a rule sees it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub worker: String,
    pub site: usize,
    /// Counts this worker's requests to this site, from 1.
    pub nth: usize,
}

type Rule = Box<dyn Fn(&Call) -> bool + Send>;

#[derive(Default)]
struct Gate {
    holds: Option<Rule>,
    seen: BTreeSet<Call>,
}

pub struct Sites {
    pub mocks: Vec<Mock>,
    gate: Arc<(Mutex<Gate>, Condvar)>,
    server: Child,
}

impl Sites {
    /// Their URLs are in `seeds.txt`.
    pub fn generate(folder: &Folder, count: usize, listings: usize) -> Self {
        let made = folder
            .run(&format!("generate sites --out sites --sites {count} --listings {listings}"));
        let mut serve = folder.command(&format!("serve {}", made.stdout));
        let mut server = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let urls = BufReader::new(server.stdout.take().unwrap()).lines().take(count);
        let gate = Arc::<(Mutex<Gate>, Condvar)>::default();
        let front = |(site, url): (usize, std::io::Result<String>)| {
            let (gate, url) = (gate.clone(), url.unwrap());
            Mock::start(move |hit| {
                pass(&gate, worker_of(hit), site);
                forward(&url, hit)
            })
        };
        let mocks: Vec<_> = urls.enumerate().map(front).collect();
        let seeds: String = mocks.iter().map(|mock| format!("{}/\n", mock.url)).collect();
        folder.write("seeds.txt", seeds);
        Self { mocks, gate, server }
    }

    /// From now on, answers wait for as long as the rule says so.
    pub fn hold(&self, rule: impl Fn(&Call) -> bool + Send + 'static) {
        self.gate.0.lock().unwrap().holds = Some(Box::new(rule));
        self.gate.1.notify_all();
    }

    pub fn release(&self) {
        self.hold(|_| false);
    }

    /// The sites that have had such a request.
    pub fn having(&self, is_such: impl Fn(&Call) -> bool) -> BTreeSet<usize> {
        let gate = self.gate.0.lock().unwrap();
        gate.seen.iter().filter(|call| is_such(call)).map(|call| call.site).collect()
    }

    pub fn requests_of(&self, worker: &str) -> Vec<Hit> {
        self.mocks.iter().flat_map(Mock::hits).filter(|hit| worker_of(hit) == worker).collect()
    }

    /// Asserts that each site had one worker at a time, and gives the number of changes. A worker
    /// starts with robots.txt, so any other request after another's is from one that did not stop.
    #[track_caller]
    pub fn assert_turns(&self, least_gap: Duration) -> usize {
        let mut changes = 0;
        for hits in self.mocks.iter().map(Mock::hits) {
            for pair in hits.windows(2).filter(|pair| worker_of(&pair[0]) != worker_of(&pair[1])) {
                assert_eq!(pair[1].target, "/robots.txt", "{pair:#?}");
                assert!(pair[1].at - pair[0].at >= least_gap, "{pair:#?}");
                changes += 1;
            }
        }
        changes
    }
}

impl Drop for Sites {
    fn drop(&mut self) {
        self.release();
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn worker_of(hit: &Hit) -> &str {
    hit.header("x-worker").unwrap_or_default()
}

fn pass((gate, changed): &(Mutex<Gate>, Condvar), worker: &str, site: usize) {
    let mut gate = gate.lock().unwrap();
    let mut call = Call { worker: worker.to_owned(), site, nth: 1 };
    while !gate.seen.insert(call.clone()) {
        call.nth += 1;
    }
    drop(changed.wait_while(gate, |gate| gate.holds.as_ref().is_some_and(|holds| holds(&call))));
}

fn forward(url: &str, hit: &Hit) -> Reply {
    let address = url.trim_start_matches("http://").trim_end_matches('/').to_owned();
    let host = hit.header("host").unwrap();
    let request =
        format!("GET {} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n", hit.target);
    Reply::Raw(Box::new(move |client| {
        // The test may be over, or the worker dead.
        let _ = TcpStream::connect(address).and_then(|mut site| {
            site.write_all(request.as_bytes())?;
            std::io::copy(&mut site, client)
        });
    }))
}
