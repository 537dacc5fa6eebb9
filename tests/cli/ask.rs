//! The delivery agent.

use scrumline_standins::chat::ClosedPort;
use scrumline_standins::jira::Jira;
use scrumline_standins::model::{KEY, ModelServer, Move, Wire};
use serde_json::{Value, json};

use crate::approvals::{at_terminal, writes};
use crate::both_ways::{both_ways, is_through_a_server, on_every_store};
use crate::sandbox::Sandbox;
use crate::served::{Served, outcome};
use crate::worded_standup::{self, configure};

both_ways!(
    the_model_sees_each_result_and_no_credential_and_every_step_is_audited,
    a_slip_is_put_back_twice_and_then_the_answer_is_plain,
    steps_tokens_time_and_the_budget_are_capped,
    a_model_that_is_not_there_is_an_error_before_any_step,
    a_write_is_denied_in_read_mode_and_waits_in_approve_mode_even_beside_a_token,
    each_step_is_shown_beside_the_answer,
);
on_every_store!(a_local_item_changes_only_once_approved);

/// A server needs a store to serve. Beside the store, `ask` makes one by its own first sync.
fn with_model(wire: Wire, postgres: Option<&str>) -> (Jira, ModelServer, Sandbox) {
    let (jira, model, sandbox) = worded_standup::with_model(wire, postgres);
    if is_through_a_server() {
        sandbox.json(&["sync"]);
    }
    (jira, model, sandbox)
}

/// Sends the sandbox's commands to a server of its store, which knows of Jira and the model while they no longer do.
fn connect(sandbox: &mut Sandbox, model: &ModelServer, token: &str) -> Served {
    let server = sandbox.serve();
    for (name, _) in model.environment() {
        sandbox.set(name, "");
    }
    sandbox.set("JIRA_URL", "").set("JIRA_API_TOKEN", "");
    sandbox
        .set("SCRUMLINE_URL", &server.url)
        .set("SCRUMLINE_TOKEN", token);
    server
}

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array()
        .unwrap()
        .iter()
        .filter_map(|row| row[field].as_str())
        .collect()
}

fn comment() -> Move {
    Move::call("add_comment", json!({"key": "PAY-6", "text": "Any news?"}))
}

#[test]
fn rules_go_from_the_metrics_to_the_most_important_issue() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json(&["ask", "--demo"]);
    let top = sandbox.json(&["risks", "--demo"])["risks"][0]["key"].take();
    assert_eq!(
        column(&answer["steps"], "tool"),
        ["get_delivery_metrics", "get_risks", "get_issue"]
    );
    assert_eq!(answer["steps"][2]["arguments"]["key"], top);
    assert!(
        answer["answer"]
            .as_str()
            .unwrap()
            .contains(&format!("1. {}", top.as_str().unwrap()))
    );
    let about_nothing = sandbox.json(&["ask", "--demo", "How is demo-9999?"]);
    assert!(
        about_nothing["answer"]
            .as_str()
            .unwrap()
            .starts_with("There is no item DEMO-9999.")
    );
}

fn the_model_sees_each_result_and_no_credential_and_every_step_is_audited() {
    for wire in Wire::ALL {
        let (_jira, model, sandbox) = with_model(wire, None);
        let said = "PAY-5 waits for OPS-1, at a cost of 31337 euros. PAY-77 is worse.";
        model.play([
            Move::call("get_issue", json!({"key": "pay-5"})),
            Move::say(said),
        ]);
        let answer = sandbox.json(&["ask", "Why is PAY-5 stuck?"]);
        let told = model.take_requests()[1].to_string();
        assert!(
            told.contains("sandbox keys wait for OPS-1") && !told.contains("add_comment"),
            "{told}"
        );
        assert!(!told.contains(KEY) && !told.contains(scrumline_standins::jira::TOKEN));

        assert_eq!(
            answer["answer"],
            "PAY-5 waits for OPS-1, at a cost of 31337 euros."
        );
        assert!(
            answer["notes"][1]
                .as_str()
                .unwrap()
                .ends_with("check them: 31337."),
            "{answer}"
        );
        let run = &sandbox.json(&["audit"])["runs"][0];
        assert_eq!(
            [&run["outcome"], &run["tokens"]],
            [&json!("answered"), &json!(1500)]
        );
        assert_eq!(
            run["steps"][1],
            json!({"tool": "get_issue", "key": "PAY-5", "outcome": "ok"})
        );
    }
}

fn a_slip_is_put_back_twice_and_then_the_answer_is_plain() {
    let risks = Move::call("get_risks", json!({}));
    for (slip, why) in [
        (Move::call("pick_up", json!({})), "does not exist"),
        (Move::call("get_issue", json!(["PAY-5"])), "same call"),
        (risks.clone(), "same call"),
        (Move::say(" "), "no answer"),
        (Move::say("PAY-77 is the worst."), "no answer"),
        (Move::CutOff(Move::say("PAY-5 is").into()), "cut off"),
    ] {
        // Afresh, since a server takes only ten questions a minute.
        let (_jira, model, sandbox) = with_model(Wire::Anthropic, None);
        model.play([
            risks.clone(),
            slip.clone(),
            slip.clone(),
            Move::say("Look at PAY-5."),
        ]);
        assert_eq!(
            sandbox.json(&["ask"])["answer"],
            "Look at PAY-5.",
            "{slip:?}"
        );
        model.take_requests();

        model.play([risks.clone(), slip]);
        let answer = sandbox.json(&["ask"])["answer"].to_string();
        assert!(
            answer.contains(why)
                && answer.contains("plain answer")
                && answer.contains("The biggest risks"),
            "{answer}"
        );
        assert_eq!(model.take_requests().len(), 4);
    }
}

fn steps_tokens_time_and_the_budget_are_capped() {
    let (_jira, model, sandbox) = with_model(Wire::Ollama, None);
    for (limit, why, most_calls) in [
        ("[ask]\nmax_steps = 3", "limit of 3 steps", 4),
        ("[ask]\nmax_tokens = 3000", "limit of 3000 tokens", 4),
        ("[ask]\ntimeout_seconds = 0", "timed out", 0),
        ("[budget]\nmonthly_tokens = 1", "is spent", 0),
    ] {
        let mut number = 0;
        model.improvise(move |_| {
            number += 1;
            Move::call("search_items", json!({"query": format!("word{number}")}))
        });
        sandbox.write("scrumline.toml", format!("project = \"PAY\"\n{limit}"));
        let answer = sandbox.json(&["ask", "--model", Wire::Ollama.model()]);
        assert!(
            answer["fallback"]["message"]
                .as_str()
                .unwrap()
                .contains(why),
            "{answer}"
        );
        assert!(model.take_requests().len() <= most_calls);
    }
}

fn a_model_that_is_not_there_is_an_error_before_any_step() {
    let (_jira, model, mut sandbox) = with_model(Wire::Ollama, None);
    let closed = ClosedPort::reserve();
    sandbox.set("OLLAMA_HOST", &closed.url());
    assert_eq!(sandbox.failure(&["ask"]), (1, "model_failed".into()));
    for (name, value) in model.environment() {
        sandbox.set(name, &value);
    }
    assert!(
        sandbox
            .run(&["ask", "--model", "ollama:phi4"])
            .stderr
            .contains("ollama pull phi4")
    );
    assert_eq!(
        sandbox.failure(&["ask", "--model", "gpt-6"]),
        (2, "usage".into())
    );
    assert_eq!(
        column(&sandbox.json(&["audit"])["runs"], "outcome"),
        ["failed"; 2]
    );
}

fn a_write_is_denied_in_read_mode_and_waits_in_approve_mode_even_beside_a_token() {
    let (jira, model, mut sandbox) = with_model(Wire::OpenAi, None);
    sandbox.json(&["sync"]);
    let token = sandbox.approve_token("bo");
    sandbox.set("SCRUMLINE_TOKEN", &token);
    for (mode, outcome, note, waiting) in [
        ("read", "read_only", "was denied", 0),
        ("approve", "waiting", "not done", 1),
    ] {
        model.play([comment(), Move::say("I have commented.")]);
        let answer = sandbox.json(&["ask", "Chase it", "--mode", mode]);
        assert_eq!(column(&answer["steps"], "outcome"), [outcome]);
        assert!(
            answer["notes"][0].as_str().unwrap().contains(note),
            "{answer}"
        );
        assert_eq!(
            column(&sandbox.json(&["approvals"])["proposals"], "text"),
            vec!["[AI-AGENT] Any news?"; waiting]
        );
    }
    let reason = sandbox.json(&["approvals"])["proposals"][0]["reason"].to_string();
    assert!(reason.contains("It came of a request by "), "{reason}");
    assert!(writes(&jira).is_empty());
}

fn a_local_item_changes_only_once_approved(postgres: Option<&str>) {
    let (_jira, model, mut sandbox) = worded_standup::with_model(Wire::Ollama, postgres);
    sandbox.set("JIRA_URL", "").set("JIRA_API_TOKEN", "");
    configure(&sandbox, Wire::Ollama, "");
    sandbox.json(&["init", "PAY"]);
    sandbox.json(&["add", "Refunds"]);
    let finish = Move::call("transition_issue", json!({"key": "PAY-1", "state": "done"}));
    model.play([
        finish,
        Move::call("add_comment", json!({"key": "PAY-1", "text": "Shipped"})),
        Move::say("Proposed."),
    ]);
    let before = sandbox.json(&["show", "PAY-1"]);
    sandbox.json(&["ask", "Finish it", "--mode", "approve"]);
    assert_eq!(sandbox.json(&["show", "PAY-1"]), before);

    let token = sandbox.approve_token("bo");
    sandbox
        .set("SCRUMLINE_TOKEN", &token)
        .json(&["approve", "1"]);
    sandbox.json(&["approve", "2"]);
    let after = sandbox.json(&["show", "PAY-1"]);
    assert_eq!(
        [&after["state"], &after["comments"][0]["text"]],
        ["Done", "[AI-AGENT] Shipped"]
    );
}

#[test]
#[ignore = "needs util-linux's script"]
fn at_a_terminal_each_write_is_asked_about_and_follow_ups_continue() {
    let (jira, model, sandbox) = with_model(Wire::Anthropic, None);
    refuse_then_approve(&jira, &model, &sandbox);
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_terminal_that_is_connected_to_a_server_is_asked_too() {
    let (jira, model, mut sandbox) = with_model(Wire::Anthropic, None);
    sandbox.json(&["sync"]);
    let token = sandbox.approve_token("bo");
    let _server = connect(&mut sandbox, &model, &token);
    refuse_then_approve(&jira, &model, &sandbox);
}

fn refuse_then_approve(jira: &Jira, model: &ModelServer, sandbox: &Sandbox) {
    model.play([
        comment(),
        Move::say("You said no."),
        comment(),
        Move::say("Sent."),
    ]);
    let ran = at_terminal(
        sandbox,
        "ask Chase it --mode approve",
        "n\nDo it after all\ny\n\n",
    );
    assert_eq!(
        ran.stdout.matches("│ [AI-AGENT] Any news?").count(),
        2,
        "{ran}"
    );
    assert_eq!(
        column(
            &sandbox.json(&["approvals", "--all"])["proposals"],
            "status"
        ),
        ["rejected", "done"]
    );
    assert_eq!(writes(jira).len(), 1);
    let follow_up = model.take_requests()[2]["messages"].to_string();
    assert!(
        ["Chase it", "You said no.", "Do it after all"]
            .iter()
            .all(|said| follow_up.contains(said)),
        "{follow_up}"
    );
}

fn each_step_is_shown_beside_the_answer() {
    let (_jira, model, sandbox) = with_model(Wire::Ollama, None);
    model.play([
        Move::call("get_risks", json!({})),
        comment(),
        Move::say("Look at PAY-6."),
    ]);
    let ran = sandbox.run(&["ask"]);
    let shown: Vec<_> = ran.stderr.lines().collect();
    let expected = [
        "Mode   read: nothing can be changed",
        &format!("Model  {}: ready", Wire::Ollama.model()),
        "Data   PAY from Jira, just synced: 14 issues",
        "Step   get_risks → ok",
        r#"Step   add_comment {"key":"PAY-6","text":"Any news?"} → denied"#,
    ];
    assert_eq!(shown, expected, "{ran}");
    assert!(ran.stdout.contains("Look at PAY-6."), "{ran}");
}

#[test]
fn only_beside_the_store_does_a_caller_choose_where_the_record_goes() {
    let (_jira, model, mut sandbox) = with_model(Wire::OpenAi, None);
    sandbox.json(&["sync"]);
    let closed = ClosedPort::reserve();
    let elsewhere = ["ask", "--model-url", &closed.url()];
    assert_eq!(sandbox.failure(&elsewhere), (1, "model_failed".into()));

    let token = sandbox.token("bo", "read");
    let _server = connect(&mut sandbox, &model, &token);
    assert_eq!(sandbox.failure(&elsewhere), (3, "needs_store".into()));
    assert_eq!(
        sandbox.failure(&["ask", "--model", "openai:dearer"]),
        (3, "bad_model".into())
    );
    assert_eq!(
        sandbox.failure(&["ask", "--mode", "approve"]),
        (3, "read_only".into())
    );
    assert_eq!(sandbox.json(&["ask", "--model", "rules"])["model"], "rules");
    assert_eq!(model.take_requests().len(), 0);

    model.play([
        Move::call("get_risks", json!({})),
        Move::say("Look at PAY-6."),
    ]);
    let ran = sandbox.run(&["ask", "--model", Wire::OpenAi.model()]);
    assert!(
        ran.stdout.contains("Look at PAY-6.") && ran.stderr.contains("as last synced on"),
        "{ran}"
    );
}

#[test]
fn a_paused_question_outlasts_a_restart_and_goes_on_once_for_its_asker() {
    let (jira, model, sandbox) = with_model(Wire::Anthropic, None);
    sandbox.json(&["sync"]);
    let [asker, other] = ["bo", "cy"].map(|name| sandbox.approve_token(name));
    model.play([comment(), Move::say("Sent.")]);
    let question = json!({"question": "Chase it", "mode": "approve", "pause_at_proposals": true});
    let paused = sandbox.serve().call(&asker, "converse", question);

    let server = sandbox.serve();
    server.call(
        &asker,
        "approve_proposal",
        json!({"id": paused["paused_at"]}),
    );
    let resume = json!({"conversation": paused["conversation"]});
    let try_as = |token| {
        outcome(
            server
                .post("/api/v1/resume_answer")
                .bearer_auth(token)
                .json(&resume),
        )
        .1
    };
    assert_eq!(try_as(&other), "not_found");
    let answer = &server.call(&asker, "resume_answer", resume.clone())["answered"];
    assert_eq!(column(&answer["steps"], "outcome"), ["done"]);
    assert!(
        model.take_requests()[1]
            .to_string()
            .contains("approved and done")
    );
    assert_eq!(try_as(&asker), "not_found");
    assert_eq!(writes(&jira).len(), 1);

    let runs = &sandbox.json(&["audit"])["runs"];
    assert_eq!(column(runs, "outcome"), ["answered"]);
    assert_eq!(runs[0]["steps"].as_array().unwrap().len(), 3);
}

#[cfg(unix)]
#[test]
#[ignore = "needs util-linux's script"]
fn at_a_terminal_a_first_question_starts_a_mirror_whatever_login_is_saved() {
    let (_jira, _model, sandbox) = with_model(Wire::Anthropic, None);
    std::fs::remove_file(sandbox.folder().join("scrumline.toml")).unwrap();
    let closed = ClosedPort::reserve();
    let url = closed.url();
    let (server, _) = url.rsplit_once('/').unwrap();
    let login = format!("latest = '{server}'\nservers.'{server}'.token = 'made-up'");
    sandbox.write("../home/.config/scrumline/servers.toml", login);
    let ran = at_terminal(&sandbox, "ask --project PAY --model rules Any risks?", "");
    assert_eq!(ran.status, 0, "{ran}");
    assert!(ran.stdout.contains("PAY-"), "{ran}");
}
