//! A `nats-server`, and the wires to it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::SeqCst};
use std::thread;

use async_nats::jetstream::Context;
use futures_util::TryStreamExt;

use super::*;

static CONFLICTS: AtomicU16 = AtomicU16::new(0);

pub struct Nats {
    process: Option<Child>,
    home: PathBuf,
    /// 0 while it is down.
    port: Arc<AtomicU16>,
    pub wire: Wire,
}

impl Nats {
    pub fn start(folder: &Folder, config: &str) -> Self {
        folder.write("nats.conf", format!("listen: \"127.0.0.1:-1\"\n{config}"));
        let port = Arc::<AtomicU16>::default();
        let mut nats = Self { process: None, home: folder.path(""), wire: Wire::to(&port), port };
        nats.restart();
        nats
    }

    pub fn kill(&mut self) {
        self.port.store(0, SeqCst);
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        let log = self.home.join("nats.log");
        let mut command = Command::new("nats-server");
        command.args(["-c", "nats.conf"]).current_dir(&self.home);
        let process =
            self.process.insert(command.stderr(File::create(&log).unwrap()).spawn().unwrap());
        let read = || std::fs::read_to_string(&log).unwrap();
        wait_until("nats-server is ready", || {
            assert!(process.try_wait().unwrap().is_none(), "{}", read());
            read().contains("Server is ready")
        });
        let log = read();
        let (_, rest) = log.split_once("client connections on 127.0.0.1:").unwrap();
        self.port.store(rest.lines().next().unwrap().parse().unwrap(), SeqCst);
    }

    pub fn another_wire(&self) -> Wire {
        Wire::to(&self.port)
    }

    /// Uses the server as any other client could.
    pub fn with<T>(&self, work: impl AsyncFnOnce(Context) -> T) -> T {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let client = async_nats::connect(&self.wire.url).await.unwrap();
            work(async_nats::jetstream::new(client)).await
        })
    }

    /// Of the crawl `default`.
    pub fn objects(&self) -> Vec<String> {
        self.with(async |jetstream| {
            let bucket = jetstream.get_object_store("garimpo-default").await.unwrap();
            bucket.list().await.unwrap().map_ok(|object| object.name).try_collect().await.unwrap()
        })
    }

    pub fn jobs_ever_queued(&self) -> u64 {
        self.with(async |jetstream| {
            jetstream.get_stream("garimpo-default").await.unwrap().cached_info().state.last_sequence
        })
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Relays a port to the server. The port stays the test's while the server is down.
pub struct Wire {
    pub url: String,
    is_cut: Arc<AtomicBool>,
}

impl Wire {
    fn to(port: &Arc<AtomicU16>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("nats://{}", listener.local_addr().unwrap());
        let wire = Self { url, is_cut: Arc::default() };
        let (port, is_cut) = (port.clone(), wire.is_cut.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let port = Some(port.load(SeqCst)).filter(|port| *port != 0);
                let server = port.and_then(|port| TcpStream::connect(("127.0.0.1", port)).ok());
                let Some(server) = server else { continue };
                let ends = [client, server].map(Arc::new);
                for [from, to] in [ends.clone(), [ends[1].clone(), ends[0].clone()]] {
                    let is_cut = is_cut.clone();
                    thread::spawn(move || relay(&from, &to, &is_cut));
                }
            }
        });
        wire
    }

    /// While it is cut nothing passes and nothing closes. What was sent meanwhile arrives after.
    pub fn set_cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, SeqCst);
    }
}

fn relay(mut from: &TcpStream, mut to: &TcpStream, is_cut: &AtomicBool) {
    let _ = to.set_nodelay(true);
    let mut bytes = vec![0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut bytes) {
        while is_cut.load(SeqCst) {
            sleep(Duration::from_millis(20));
        }
        // One conflict in two gets the code that a replicated stream gives it.
        let code = bytes[..length].windows(16).position(|code| code == b"\"err_code\":10071");
        if let Some(at) = code.filter(|_| CONFLICTS.fetch_add(1, SeqCst).is_multiple_of(2)) {
            bytes[at + 11..at + 16].copy_from_slice(b"10164");
        }
        if to.write_all(&bytes[..length]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
}
