//! A loopback server that answers as a test tells it to, and logs what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

#[derive(Debug, Clone)]
pub struct Hit {
    pub method: String,
    /// Path and query, as sent.
    pub target: String,
    /// Names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub at: Instant,
    /// Earlier requests for the same target.
    pub repeats: usize,
}

impl Hit {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

pub enum Reply {
    Whole {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Writes what it likes to the socket, which is then closed.
    Raw(Box<dyn FnOnce(&mut TcpStream)>),
}

impl Reply {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole { status, headers: Vec::new(), body: body.into() }
            .with("Content-Type", content_type)
    }

    pub fn status(status: u16) -> Self {
        Self::new(status, "text/html", "")
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, "text/html; charset=utf-8", body)
    }

    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, "text/plain", body)
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302).with("Location", to)
    }

    /// A page with these links, and prose that no other `name` gives.
    pub fn page(name: &str, hrefs: &[impl AsRef<str>]) -> Self {
        let word: String = name.bytes().map(|byte| char::from(b'a' + byte % 26)).collect();
        let links: String = hrefs
            .iter()
            .map(|href| format!("<li><a href=\"{}\">more</a>", href.as_ref()))
            .collect();
        let prose = format!("The story of {word} is told here at some length. ").repeat(4);
        Self::html(format!("<title>About {word}</title><p>{prose}</p><ul>{links}</ul>"))
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }
}

pub struct Mock {
    /// As `http://127.0.0.1:PORT`, with no final slash.
    pub url: String,
    address: SocketAddr,
    log: Arc<Mutex<Vec<Hit>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Mock {
    /// `answer` runs on a thread for each connection, so it may sleep.
    pub fn start(answer: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mock = Self {
            url: format!("http://{address}"),
            address,
            log: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (answer, log, is_stopped) =
            (Arc::new(answer), mock.log.clone(), mock.is_stopped.clone());
        thread::spawn(move || {
            for stream in
                listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                let (answer, log) = (answer.clone(), log.clone());
                thread::spawn(move || converse(stream, &*answer, &log));
            }
        });
        mock
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.log.lock().unwrap().clone()
    }

    /// The targets asked for, in order, without robots.txt and sitemaps.
    pub fn pages(&self) -> Vec<String> {
        let targets = self.hits().into_iter().map(|hit| hit.target);
        targets.filter(|target| target != "/robots.txt" && !target.contains("sitemap")).collect()
    }

    /// How many requests had a target that starts so.
    pub fn count(&self, prefix: &str) -> usize {
        self.hits().iter().filter(|hit| hit.target.starts_with(prefix)).count()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

fn converse(
    mut stream: TcpStream,
    answer: &dyn Fn(&Hit) -> Reply,
    log: &Mutex<Vec<Hit>>,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    loop {
        let mut hit = read_request(&mut reader)?;
        {
            let mut log = log.lock().unwrap();
            hit.repeats = log.iter().filter(|earlier| earlier.target == hit.target).count();
            log.push(hit.clone());
        }
        match answer(&hit) {
            Reply::Whole { status, headers, body } => {
                let headers: String =
                    headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let head = format!(
                    "HTTP/1.1 {status} Mock\r\n{headers}Content-Length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(&[head.into_bytes(), body].concat()).ok()?;
            }
            Reply::Raw(write) => {
                write(&mut stream);
                return None;
            }
        }
    }
}

fn read_request(reader: &mut BufReader<TcpStream>) -> Option<Hit> {
    let lines: Vec<_> =
        reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = lines.first()?.split(' ').map(str::to_owned);
    let headers = lines[1..].iter().filter_map(|line| line.split_once(':'));
    let mut hit = Hit {
        method: words.next()?,
        target: words.next()?,
        headers: headers
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            .collect(),
        body: String::new(),
        at: Instant::now(),
        repeats: 0,
    };
    let length = hit.header("content-length").map_or(Ok(0), str::parse).ok()?;
    reader.take(length).read_to_string(&mut hit.body).ok()?;
    Some(hit)
}
