use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use proptest::prelude::*;
use proptest::sample::select;
use scrumline_core::budget::Cost;
use scrumline_core::runs::settings::Product;
use serde_json::{Value, json};

use super::Client;
use crate::agent::hook::Referee;
use crate::agent::output::Transcript;
use crate::process::Input;
use crate::scheduler::Ending;

const GREETS: &str = r#"{"id":1,"result":{"protocolVersion":1}}"#;
const OPENS: &str = r#"{"id":2,"result":{"sessionId":"s"}}"#;

struct Peer<'a> {
    client: Client<'a>,
    transcript: Transcript,
    sent: Receiver<Input>,
}

fn with_peer<T>(test: impl FnOnce(&mut Peer) -> T) -> T {
    let referee = Referee::new(None, Path::new("/repo"));
    let (input, sent) = mpsc::channel();
    test(&mut Peer {
        client: Client::start(input, &referee, Some("Create hello.txt".to_owned())),
        transcript: Transcript::default(),
        sent,
    })
}

impl Peer<'_> {
    /// Gives all that the client has sent since the last time. The end of its input is null.
    fn says(&mut self, lines: &[&str]) -> Vec<Value> {
        for line in lines {
            self.transcript.read(Product::Acp, line);
            self.client.hear(line, &mut self.transcript);
        }
        let as_json = |input| match input {
            Input::Line(line) => serde_json::from_str(&line).unwrap(),
            Input::Close => Value::Null,
        };
        self.sent.try_iter().map(as_json).collect()
    }

    fn ending(&self) -> Ending {
        let seen = self.transcript.ending().unwrap_or(Ending::Exited);
        self.client.ending(seen, &self.transcript)
    }
}

fn ending_after(lines: &[&str]) -> String {
    with_peer(|peer| {
        peer.says(lines);
        format!("{:?}", peer.ending())
    })
}

#[test]
fn failures_are_told_apart() {
    let failed = |error: Value| {
        ending_after(&[GREETS, OPENS, &json!({"id": 3, "error": error}).to_string()])
    };
    let internal = |message: &str, data: Value| {
        failed(json!({"code": -32603, "message": message, "data": data}))
    };
    let stopped = |why: &str| {
        ending_after(&[
            GREETS,
            OPENS,
            &json!({"id": 3, "result": {"stopReason": why}}).to_string(),
        ])
    };
    for (ending, wanted) in [
        (
            ending_after(&[GREETS, r#"{"id":2,"error":{"code":-32000,"message":"No"}}"#]),
            "not signed in",
        ),
        (
            internal("Internal error: Incorrect API key provided", json!({})),
            "not signed in",
        ),
        (
            internal("Internal error", json!({"errorName": "ProviderAuthError"})),
            "not signed in",
        ),
        (
            internal(
                "Internal error",
                json!({"details": "Credit balance is too low"}),
            ),
            "out of credit",
        ),
        (
            internal("Internal error", json!("You exceeded your current quota")),
            "out of credit",
        ),
        (
            failed(json!({"code": -32000, "message": "You've hit your usage limit"})),
            "RateLimited",
        ),
        (
            failed(json!({"code": 429, "message": "Slow down"})),
            "RateLimited",
        ),
        (
            internal("Internal error", json!({"details": "The disk is full"})),
            "The disk is full",
        ),
        (failed(json!("odd")), "Crashed"),
        (stopped("end_turn"), "Exited"),
        (stopped("refusal"), "Crashed"),
        (stopped("max_turn_requests"), "OverLimit"),
        (ending_after(&[GREETS, OPENS]), "before the end of its turn"),
        (
            ending_after(&[GREETS, r#"{"id":2,"result":null}"#]),
            "opened no session",
        ),
        (
            ending_after(&[r#"{"id":1,"result":{"protocolVersion":2}}"#]),
            "version 1",
        ),
        (
            ending_after(&[r#"{"id":1,"error":{"code":-32601,"message":"What?"}}"#]),
            "does not speak",
        ),
        (ending_after(&["Usage: agent [OPTIONS]"]), "does not speak"),
    ] {
        assert!(ending.contains(wanted), "{wanted}: {ending}");
    }
}

#[test]
fn a_request_that_crosses_a_cancel_is_cancelled_and_an_error_in_reply_to_it_is_forgiven() {
    with_peer(|peer| {
        peer.says(&[GREETS, OPENS]);
        peer.client.cancel(Some("Wrap up".to_owned()));
        let asks = r#"{"id":3,"method":"session/request_permission","params":{"options":[{"optionId":"y","kind":"allow_once"}]}}"#;
        let sent = peer.says(&[
            asks,
            r#"{"id":3,"error":{"code":-32800,"message":"Aborted"}}"#,
        ]);
        assert_eq!(sent[0]["method"], "session/cancel");
        assert_eq!(
            sent[1]["result"]["outcome"],
            json!({"outcome": "cancelled"})
        );
        assert_eq!(sent[2]["params"]["prompt"][0]["text"], "Wrap up");
        assert_eq!(
            peer.says(&[r#"{"id":4,"result":{"stopReason":"end_turn"}}"#]),
            [Value::Null]
        );
        assert_eq!(peer.ending(), Ending::Exited);
    });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_request_is_answered_once_under_its_own_id(
        id in select(&["0", "3", "-1", "\"3\"", "\"a\\nb\""][..]),
        method in select(&["session/request_permission", "fs/read_text_file", "terminal/create", "_mine"][..]),
        params in select(&[
            "null", "7", "{}", r#"{"options":[]}"#, r#"{"options":[{"optionId":"a"}],"toolCall":[]}"#,
            r#"{"options":[{"optionId":"a","kind":"allow_always"}],"toolCall":{"kind":"edit","locations":[{"path":"/etc/x"}]}}"#,
        ][..]),
        depth in 0..400_usize,
        noise in r#"[\[\]{}":,\\a-z0 é]{0,30}"#,
    ) {
        let deep = format!("{}0{}", "[".repeat(depth), "]".repeat(depth));
        let request = format!(r#"{{"_meta":{deep},"id":{id},"method":"{method}","params":{params}}}"#);
        let (sent, is_working) = with_peer(|peer| {
            peer.says(&[GREETS, OPENS]);
            (peer.says(&[&noise, &request, &request[1..]]), peer.client.is_working())
        });
        prop_assert!(is_working && sent.len() == 1);
        prop_assert_eq!(sent[0]["id"].to_string(), id);
        prop_assert!(sent[0]["error"]["code"] == -32601 || sent[0]["result"]["outcome"]["outcome"] == "cancelled");
    }
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn the_recording_of_opencode_gets_the_answers_that_were_recorded() {
    let folder =
        std::env::var("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA names the recordings");
    let file = format!("{folder}/agents/acp/scripted-opencode-permission-cancel.jsonl");
    let recording = std::fs::read_to_string(file).unwrap();
    let lines = recording
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let first_session = lines.take_while(|line| line["msg"]["id"] != 4);
    let (ours, theirs): (Vec<_>, Vec<_>) =
        first_session.partition(|line| line["dir"] == "to_agent");
    with_peer(|peer| {
        let theirs = Vec::from_iter(theirs.iter().map(|line| line["msg"].to_string()));
        let sent = peer.says(&Vec::from_iter(theirs.iter().map(String::as_str)));
        let recorded = ours
            .iter()
            .map(|line| line["msg"].clone())
            .chain([Value::Null]);
        // Our greeting also says who we are.
        assert_eq!(sent[1..], Vec::from_iter(recorded.skip(1)));
        assert_eq!(peer.ending(), Ending::Exited);
        assert_eq!(peer.transcript.tokens().unwrap().counted(), 650);
        let bill = peer.transcript.bill();
        assert_eq!((bill.dollars, bill.uncounted_runs), (Some(Cost(1700)), 1));
    });
}
