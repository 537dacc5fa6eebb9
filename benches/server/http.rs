//! The least HTTP that will do, since the client shares its processors with the server that it times.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

pub struct Connection {
    stream: BufReader<TcpStream>,
    /// A whole header line.
    credential: String,
}

#[derive(Default)]
pub struct Answer {
    pub body: String,
    pub server_ms: f64,
    cookie: String,
}

impl Connection {
    pub fn open(address: &str, credential: String) -> Self {
        Self { stream: BufReader::new(TcpStream::connect(address).expect("the server listens")), credential }
    }

    pub fn logged_in(address: &str, link: &str) -> Self {
        let mut connection = Self::open(address, "Accept: */*".to_owned());
        connection.credential =
            format!("Cookie: {}", connection.get(link.split_once(address).expect("its link").1).cookie);
        connection
    }

    pub fn get(&mut self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    pub fn call(&mut self, tool: &str, arguments: &str) -> Answer {
        self.send("POST", &format!("/api/v1/{tool}"), arguments)
    }

    pub fn into_events(mut self) -> impl Iterator<Item = ()> {
        self.get("/events");
        self.stream.lines().map_while(Result::ok).filter(|line| line.starts_with("data:")).map(drop)
    }

    fn send(&mut self, method: &str, path: &str, body: &str) -> Answer {
        let head = format!("Host: localhost\r\n{}\r\nContent-Length: {}", self.credential, body.len());
        let request = format!("{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{body}");
        self.stream.get_mut().write_all(request.as_bytes()).expect("the server reads");
        let mut lines = self.stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let (status, mut answer, mut length) = (lines.next().expect("an answer"), Answer::default(), 0);
        for line in lines {
            match line.split_once(": ").expect("a header") {
                ("content-length", value) => length = value.parse().expect("a length"),
                ("server-timing", value) => {
                    answer.server_ms = value.trim_start_matches("total;dur=").parse().expect("a time")
                }
                ("set-cookie", value) => value.split(';').next().expect("a cookie").clone_into(&mut answer.cookie),
                _ => {}
            }
        }
        answer.body.reserve(length as usize);
        self.stream.by_ref().take(length).read_to_string(&mut answer.body).expect("text");
        assert!(status.contains(" 200 ") || status.contains(" 303 "), "{path}: {status} {}", answer.body);
        answer
    }
}
