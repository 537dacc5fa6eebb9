//! What people do in the pages, while the server is killed or its disk is full. Each write is whole or absent.

use std::process::Stdio;
use std::time::Instant;

use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};

use super::assert_whole;
use crate::sandbox::Sandbox;
use crate::served::{Served, project};

scrumline_standins::on_both_databases!(a_killed_server_leaves_each_write_whole_or_absent);

const ITEMS: usize = 12;
const WRITES: [Write; 7] = [
    Write::Change,
    Write::Undo,
    Write::Change,
    Write::Paste,
    Write::SaveView,
    Write::Mention,
    Write::MarkRead,
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Write {
    Change,
    Undo,
    Paste,
    SaveView,
    Mention,
    MarkRead,
}

/// All that the writes change.
#[derive(Debug, Clone, Default, PartialEq)]
struct Record {
    points: [u64; ITEMS],
    pictures: usize,
    views: usize,
    comments: usize,
    mentions: usize,
    unread: usize,
}

/// Ana and Bo, who make the writes in turn.
struct Pair {
    ana: String,
    bo: String,
    made: usize,
    record: Record,
    /// What takes the last change back, and the points that it brings back.
    undo: (Value, u64),
}

impl Pair {
    fn at(sandbox: &Sandbox) -> Self {
        sandbox.write(
            "scrumline.toml",
            "project = 'APP'\npeople.ana = {}\npeople.bo = {}\n",
        );
        let ana = sandbox.token("ana", "write");
        let server = sandbox.serve();
        for _ in 0..ITEMS {
            server.call(&ana, "create_item", json!({"title": "Work"}));
        }
        Self {
            ana,
            bo: sandbox.token("bo", "write"),
            made: 0,
            record: Record::default(),
            undo: (Value::Null, 0),
        }
    }

    fn next(&self) -> Write {
        WRITES[self.made % WRITES.len()]
    }

    /// The same until it is [noted](Self::note), so that it can be sent again.
    fn request(&self, server: &Served) -> RequestBuilder {
        let call = |token, tool, arguments| {
            let request = server.post(&format!("/api/v1/{tool}")).bearer_auth(token);
            let id = format!("the-write-with-the-number-{}", self.made);
            request.header("Idempotency-Key", id).json(&arguments)
        };
        match self.next() {
            Write::Change => {
                let keys = Vec::from_iter((1..=ITEMS).map(|number| format!("APP-{number}")));
                call(
                    &self.ana,
                    "change_items",
                    json!({"keys": keys, "points": self.made + 1}),
                )
            }
            Write::Undo => call(&self.ana, "undo_change", json!({"undo": self.undo.0})),
            Write::SaveView => call(
                &self.ana,
                "save_view",
                json!({"name": self.made.to_string()}),
            ),
            Write::Mention => call(
                &self.ana,
                "add_comment",
                json!({"key": "APP-1", "text": "Look, @bo"}),
            ),
            Write::MarkRead => call(&self.bo, "mark_mentions", json!({"up_to": 9999})),
            Write::Paste => {
                let name = self.record.pictures;
                let head = format!(
                    "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}.gif\""
                );
                let request = server.post("/items/APP-1/files").bearer_auth(&self.ana);
                request
                    .header("Content-Type", "multipart/form-data; boundary=b")
                    .body(format!("{head}\r\n\r\n{}\r\n--b--\r\n", picture()))
            }
        }
    }

    fn record_after_next(&self) -> Record {
        let mut record = self.record.clone();
        match self.next() {
            Write::Change => record.points.fill(self.made as u64 + 1),
            Write::Undo => record.points.fill(self.undo.1),
            Write::Paste => record.pictures += 1,
            Write::SaveView => record.views += 1,
            Write::Mention => {
                record.comments += 1;
                record.mentions += 1;
                record.unread += 1;
            }
            Write::MarkRead => record.unread = 0,
        }
        record
    }

    #[track_caller]
    fn note(&mut self, response: Response) {
        let status = response.status().as_u16();
        let answer = response.text().unwrap();
        assert!(status < 400, "{:?}: {answer}", self.next());
        if self.next() == Write::Change {
            let mut changed: Value = serde_json::from_str(&answer).unwrap();
            self.undo = (changed["undo"].take(), self.record.points[0]);
        }
        self.advance();
    }

    fn advance(&mut self) {
        self.record = self.record_after_next();
        self.made += 1;
    }

    fn read(&self, server: &Served) -> Record {
        let count = |list: &Value| list.as_array().map_or(0, Vec::len);
        let items = server.call(&self.ana, "list_items", json!({}));
        let first = server.call(&self.ana, "get_issue", json!({"key": "APP-1"}));
        let inbox = server.call(&self.bo, "get_inbox", json!({"all": true}));
        let pictures = count(&first["attachments"]);
        if let Some(last) = pictures.checked_sub(1) {
            let path = format!("/items/APP-1/picture?name={last}.gif");
            assert!(server.page(&self.bo, &path) == picture());
        }
        let points = |place: usize| items["items"][place]["points"].as_f64().unwrap_or(0.0) as u64;
        Record {
            points: std::array::from_fn(points),
            pictures,
            views: count(&server.call(&self.ana, "list_views", json!({}))["views"]),
            comments: count(&first["comments"]),
            mentions: count(&inbox["mentions"]),
            unread: inbox["unread"].as_u64().unwrap() as usize,
        }
    }
}

fn picture() -> String {
    format!("GIF89a{}", "pixels".repeat(20_000))
}

fn a_killed_server_leaves_each_write_whole_or_absent(postgres: Option<&str>) {
    let sandbox = project(postgres);
    let mut pair = Pair::at(&sandbox);
    let mut server = sandbox.serve();
    let takes = WRITES.map(|_| {
        let began = Instant::now();
        pair.note(pair.request(&server).send().unwrap());
        began.elapsed()
    });
    let mut random = fastrand::Rng::with_seed(4);
    for whole_write in takes.repeat(3) {
        let request = pair.request(&server);
        let sending = std::thread::spawn(|| request.send().and_then(Response::error_for_status));
        std::thread::sleep(whole_write.mul_f64(random.f64()));
        drop(server);
        let is_acknowledged = sending.join().unwrap().is_ok();

        server = sandbox.serve();
        let found = pair.read(&server);
        let is_absent = found == pair.record && !is_acknowledged;
        assert!(
            is_absent || found == pair.record_after_next(),
            "{:?}: {found:?}",
            pair.next()
        );
        if is_absent || pair.next() != Write::Paste {
            // One that was made already is only answered again.
            pair.note(pair.request(&server).send().unwrap());
        } else {
            pair.advance();
        }
    }
    assert_eq!(pair.read(&server), pair.record);
    assert_whole(&sandbox);
}

#[test]
#[ignore = "needs Linux namespaces"]
fn a_full_disk_refuses_each_write_whole_and_the_pages_stay_up() {
    let sandbox = project(None);
    let mut pair = Pair::at(&sandbox);
    // `cat` ends with the test. Until then, its working folder is our way to the small disk.
    let script = r#"cp -a .scrumline kept; mount -t tmpfs -o size=8m tmpfs .scrumline; cp -a kept/. .scrumline
        exec 3<&0; cat <&3 > /dev/null & echo $! > inside; exec "$0" serve --json --listen 127.0.0.1:0"#;
    let mut command = super::in_own_mounts(&sandbox, script);
    command.stdin(Stdio::piped());
    let server = Sandbox::serve_by(command);
    let inside = std::fs::read_to_string(sandbox.folder().join("inside")).unwrap();
    let filler = format!("/proc/{}/cwd/.scrumline/filler", inside.trim());

    for _ in WRITES {
        std::fs::write(&filler, vec![0; 8 << 20]).unwrap_err();
        let filler = std::fs::File::options().write(true).open(&filler).unwrap();
        let mut refusals = 0;
        // A little more room each time, so that the write fails at one point after another.
        let accepted = loop {
            let response = pair.request(&server).send().unwrap();
            if response.status().as_u16() < 400 {
                break response;
            }
            let answer = response.text().unwrap();
            assert!(
                answer.contains("disk is full"),
                "{:?}: {answer}",
                pair.next()
            );
            assert_eq!(pair.read(&server), pair.record, "{:?}", pair.next());
            if refusals == 0 {
                for path in ["/board", "/inbox", "/views", "/items/APP-1"] {
                    server.page(&pair.bo, path);
                }
            }
            refusals += 1;
            filler
                .set_len(filler.metadata().unwrap().len() - refusals * 8192)
                .unwrap();
        };
        assert!(refusals > 0, "{:?} needed no room", pair.next());
        pair.note(accepted);
        assert_eq!(pair.read(&server), pair.record);
    }
}
