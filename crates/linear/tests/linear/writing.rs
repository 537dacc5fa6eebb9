//! A write is sent once, and its outcome is never guessed.

use scrumline_core::Code;
use scrumline_linear::LinearWriter;
use scrumline_source::{Edit, Sent, WriteId, Writer};
use scrumline_standins::linear::{Fault, Workspace};

use crate::mirror::{Bench, hour};

const ID: WriteId = WriteId([0xff; 16]);

fn bench() -> Bench {
    let mut workspace = Workspace::new("ENG");
    workspace.add("Work", hour(0));
    Bench::synced(workspace)
}

fn send(bench: &Bench, edit: Edit) -> Sent {
    let writer = LinearWriter::new(bench.access(), bench.scope.clone()).unwrap();
    let prepared = writer.prepare(bench.full_item(1), edit, ID).unwrap();
    assert!(bench.linear.take_requests().iter().all(|it| !it.is_write()));
    let sent = prepared();
    assert_eq!(
        bench
            .linear
            .take_requests()
            .iter()
            .filter(|it| it.is_write())
            .count(),
        1
    );
    sent
}

#[test]
fn a_comment_whose_answer_was_lost_is_not_posted_twice() {
    let bench = bench();
    let comment = Edit::Comment("[AI-AGENT] Ask @ana");
    bench.linear.fail("Comment", 1, Fault::AnswerLost);
    assert!(matches!(send(&bench, comment), Sent::Unknown(_)));
    assert!(matches!(send(&bench, comment), Sent::Written));
    assert_eq!(
        bench.linear.edit(|it| it.comments("ENG-1")),
        ["[AI-AGENT] Ask `@ana`"]
    );
}

#[test]
fn only_a_clear_no_is_a_refusal() {
    let bench = bench();
    for edit in [Edit::Comment("Hello"), Edit::Transition("Done")] {
        for (fault, is_refusal) in [
            (Fault::RateLimited(0), true),
            (Fault::SignedOut, true),
            (Fault::Error("FORBIDDEN"), true),
            (Fault::Error("INTERNAL_SERVER_ERROR"), false),
            (Fault::Error("SOMETHING_NEW"), false),
            (Fault::Status(502), false),
            (Fault::LoginPage, false),
        ] {
            bench.linear.fail_after(1, "", 1, fault);
            match send(&bench, edit) {
                Sent::Refused(_) => assert!(is_refusal, "{fault:?}"),
                Sent::Unknown(_) => assert!(!is_refusal, "{fault:?}"),
                Sent::Written => panic!("{fault:?} wrote nothing"),
            }
        }
    }
}

#[test]
fn a_move_needs_one_of_the_teams_states() {
    let bench = bench();
    assert!(matches!(
        send(&bench, Edit::Transition("in review")),
        Sent::Written
    ));
    assert_eq!(
        bench.linear.edit(|it| it.state_of("ENG-1").to_owned()),
        "In Review"
    );
    let writer = LinearWriter::new(bench.access(), bench.scope.clone()).unwrap();
    let refusal = writer
        .prepare(bench.full_item(1), Edit::Transition("Shipped"), ID)
        .err();
    assert_eq!(refusal.unwrap().code, Code::UnknownState);
}
