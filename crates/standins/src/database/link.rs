//! A link to PostgreSQL on this machine that is as slow as a network, or that counts round trips.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// How Scrumline ends a transaction that only read.
const END: &[u8] = b"Q\0\0\0\x08END\0";

/// It serves until the process ends. The connections must not be encrypted.
pub struct Link {
    url: String,
    trips: Trips,
}

/// The text of all that was sent in each.
type Trips = Arc<Mutex<Vec<String>>>;

impl Link {
    /// Adds `delay` to each round trip to the database at `url`, half on the way there and half on the way back.
    pub fn slow(url: &str, delay: Duration) -> Self {
        Self::open(url, move |client, server, _| {
            carry(server.try_clone()?, client.try_clone()?, delay / 2);
            carry(client, server, delay / 2);
            Ok(())
        })
    }

    /// A round trip begins when a client that has had all its answers sends something.
    ///
    /// The end of a transaction that only read is no round trip, since the client does not wait for it. To prove that, the
    /// link keeps it back until the client sends something more.
    pub fn counting(url: &str) -> Self {
        Self::open(url, |client, server, trips| {
            let unanswered = Arc::new(AtomicUsize::new(0));
            let to_client = client.try_clone()?;
            let from_server = server.try_clone()?;
            let answered = unanswered.clone();
            thread::spawn(move || {
                let _ = pass_answers(&from_server, &to_client, &answered);
                to_client.shutdown(Shutdown::Both)
            });
            thread::spawn(move || {
                let _ = pass_requests(&client, &server, &unanswered, &trips);
                server.shutdown(Shutdown::Both)
            });
            Ok(())
        })
    }

    /// A value for `SCRUMLINE_DATABASE_URL`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What was sent in each round trip since the last call, as far as it is text.
    pub fn take_trips(&self) -> Vec<String> {
        let mut trips = self.trips.lock().unwrap();
        std::mem::take(&mut trips)
    }

    fn open(
        url: &str,
        join: impl Fn(TcpStream, TcpStream, Trips) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let authority = url.split('/').nth(2).expect("the address is a URL");
        let host = authority.rsplit('@').next().unwrap_or(authority);
        let database = if host.contains(':') {
            host.to_owned()
        } else {
            format!("{host}:5432")
        };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let ours = listener.local_addr().unwrap();
        let link = Self {
            url: url.replacen(&format!("{host}/"), &format!("{ours}/"), 1),
            trips: Trips::default(),
        };
        let trips = link.trips.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                // The client then sees a connection that was closed.
                let _ = TcpStream::connect(&database).and_then(|server| {
                    client.set_nodelay(true)?;
                    server.set_nodelay(true)?;
                    join(client, server, trips.clone())
                });
            }
        });
        link
    }
}

/// Reading goes on while earlier bytes are on their way, as on a real network.
fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration) {
    let (sender, on_the_way) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if sender
                .send((Instant::now() + delay, buffer[..length].to_vec()))
                .is_err()
            {
                break;
            }
        }
    });
    thread::spawn(move || {
        for (due, bytes) in on_the_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if to.write_all(&bytes).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both)
    });
}

fn pass_requests(
    client: &TcpStream,
    mut server: &TcpStream,
    unanswered: &AtomicUsize,
    trips: &Trips,
) -> io::Result<()> {
    let mut client = BufReader::with_capacity(1 << 22, client);
    // The first message alone has no tag. Its answer ends as a query's does.
    unanswered.fetch_add(1, SeqCst);
    server.write_all(&message(&mut client, 0)?)?;
    let mut batch = Vec::new();
    let mut asked = 0;
    loop {
        let request = message(&mut client, 1)?;
        asked += usize::from(matches!(request[0], b'Q' | b'S'));
        batch.extend(request);
        // What arrived together goes on together, so that no answer can come between its parts.
        if !client.buffer().is_empty() || batch == END {
            continue;
        }
        if unanswered.fetch_add(asked, SeqCst) == 0 && asked > 0 {
            let text = String::from_utf8_lossy(&batch).replace(char::is_control, " ");
            trips.lock().unwrap().push(text);
        }
        server.write_all(&batch)?;
        batch.clear();
        asked = 0;
    }
}

fn pass_answers(
    server: &TcpStream,
    mut client: &TcpStream,
    unanswered: &AtomicUsize,
) -> io::Result<()> {
    let mut server = BufReader::new(server);
    loop {
        let answer = message(&mut server, 1)?;
        // The server is ready for the next query, or for the rows of a COPY.
        if matches!(answer[0], b'Z' | b'G') {
            unanswered.fetch_sub(1, SeqCst);
        }
        client.write_all(&answer)?;
    }
}

/// A tag, a length that counts itself, and the rest.
fn message(from: &mut impl Read, tag_bytes: usize) -> io::Result<Vec<u8>> {
    let mut message = vec![0; tag_bytes + 4];
    from.read_exact(&mut message)?;
    let length = u32::from_be_bytes(message[tag_bytes..].try_into().expect("four bytes"));
    message.resize(tag_bytes + length as usize, 0);
    from.read_exact(&mut message[tag_bytes + 4..])?;
    Ok(message)
}
