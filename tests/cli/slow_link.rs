//! A link to a server on which each answer takes time to arrive, and which notes the writes that pass.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct SlowLink {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    /// Taken in turn, round and round.
    delays: Vec<u64>,
    requests: usize,
    writes: Vec<String>,
}

impl SlowLink {
    /// With no delay at first.
    pub fn to(address: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            shared: Arc::default(),
        };
        let address = address.to_owned();
        let shared = link.shared.clone();
        std::thread::spawn(move || {
            for browser in listener.incoming().flatten() {
                if let Ok(server) = TcpStream::connect(&address) {
                    join(browser, server, shared.clone());
                }
            }
        });
        link
    }

    /// Milliseconds for a request and its answer, half of them on the way there.
    pub fn delay(&self, ms: u64) {
        self.delay_in_turn(vec![ms]);
    }

    /// Each request takes the next of these, so that answers overtake each other.
    pub fn delay_in_turn(&self, delays: Vec<u64>) {
        self.shared.lock().unwrap().delays = delays;
    }

    /// The tool of each form or call that has been sent, in order.
    pub fn writes(&self) -> Vec<String> {
        self.shared.lock().unwrap().writes.clone()
    }
}

impl Shared {
    /// Gives the delay for each direction.
    fn note(&mut self, request_line: &str) -> Duration {
        if let Some(rest) = request_line.strip_prefix("POST /do/") {
            self.writes
                .extend(rest.split([' ', '?']).next().map(str::to_owned));
        }
        if self.delays.is_empty() || request_line.starts_with("GET /assets/") {
            return Duration::ZERO;
        }
        self.requests += 1;
        Duration::from_millis(self.delays[self.requests % self.delays.len()] / 2)
    }
}

/// Either side may go at any time, which ends the connection just as well as anything.
fn join(browser: TcpStream, server: TcpStream, shared: Arc<Mutex<Shared>>) {
    let delay = Arc::new(Mutex::new(Duration::ZERO));
    let from_browser = browser.try_clone().unwrap();
    let to_server = server.try_clone().unwrap();
    let chosen = delay.clone();
    std::thread::spawn(move || {
        let _ = pass_requests(&from_browser, &to_server, &shared, &chosen);
        to_server.shutdown(Shutdown::Both)
    });
    std::thread::spawn(move || {
        let _ = pass_answers(&server, &browser, &delay);
        browser.shutdown(Shutdown::Both)
    });
}

fn pass_requests(
    browser: &TcpStream,
    mut server: &TcpStream,
    shared: &Mutex<Shared>,
    chosen: &Mutex<Duration>,
) -> io::Result<()> {
    server.set_nodelay(true)?;
    let mut browser = BufReader::new(browser);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if browser.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let delay = shared.lock().unwrap().note(&head);
        *chosen.lock().unwrap() = delay;
        std::thread::sleep(delay);
        server.write_all(head.as_bytes())?;
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
        io::copy(&mut browser.by_ref().take(length.unwrap_or(0)), &mut server)?;
    }
}

fn pass_answers(
    mut server: &TcpStream,
    mut browser: &TcpStream,
    delay: &Mutex<Duration>,
) -> io::Result<()> {
    browser.set_nodelay(true)?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = server.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        if buffer.starts_with(b"HTTP/") {
            let delay = *delay.lock().unwrap();
            std::thread::sleep(delay);
        }
        browser.write_all(&buffer[..length])?;
    }
}
