//! The standup with a model: what it is told, what is believed, and what that costs.

use scrumline_standins::chat::ClosedPort;
use scrumline_standins::jira::{Deployment, Jira};
use scrumline_standins::model::{KEY, ModelServer, Move, Wire};
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::sandbox::Sandbox;

on_every_store!(the_budget_alerts_once_then_stops_calls_until_next_month);
both_ways!(
    sound_sentences_are_kept_and_the_model_learns_no_name_or_secret,
    a_key_in_the_environment_turns_nothing_on,
    only_a_change_in_the_sprint_makes_a_second_call,
    a_failing_model_leaves_the_plain_report_and_the_audit_says_why,
    sixty_talkative_blockers_fit_the_token_and_word_limits,
);

/// PAY-4, PAY-5 and PAY-6 are blockers, and only PAY-5 has comments.
pub fn with_model(wire: Wire, postgres: Option<&str>) -> (Jira, ModelServer, Sandbox) {
    let mut site = team(Deployment::Cloud);
    site.issue("PAY-5")
        .at(hour(NOW - 2))
        .by("priya")
        .comment("Priya told Ana that the sandbox keys wait for OPS-1.");
    let jira = site.start();
    let model = ModelServer::start(wire);
    let mut sandbox = signed_in(&jira, postgres);
    for (name, value) in model.environment() {
        sandbox.set(name, &value);
    }
    configure(&sandbox, wire, "");
    (jira, model, sandbox)
}

/// `more` continues `[standup]`.
pub fn configure(sandbox: &Sandbox, wire: Wire, more: &str) {
    let model = wire.model();
    sandbox.write(
        "scrumline.toml",
        format!(
            "project = \"PAY\"\n[ask]\nmodel = \"{model}\"\n[standup]\nmodel = \"{model}\"\n{more}"
        ),
    );
}

fn sound() -> Move {
    let pay_5 =
        json!({"why": "The sandbox keys wait for OPS-1.", "ask": "Please chase the sandbox keys"});
    Move::say(json!({"PAY-5": pay_5, "headline": "Sandbox keys hold up 9 tickets."}))
}

fn report(sandbox: &Sandbox) -> Value {
    sandbox.json(&["standup"])["reports"][0].take()
}

fn sound_sentences_are_kept_and_the_model_learns_no_name_or_secret() {
    for wire in Wire::ALL {
        let (_jira, model, sandbox) = with_model(wire, None);
        model.play([sound()]);
        let report = report(&sandbox);
        let told = model.take_requests()[0].to_string();
        assert!(
            told.contains("someone told someone that the sandbox keys"),
            "{told}"
        );
        assert!(
            ["Ana", "Priya", KEY, scrumline_standins::jira::TOKEN]
                .iter()
                .all(|secret| !told.contains(secret))
        );

        let text = report["text"].as_str().unwrap();
        assert!(
            text.contains(". The sandbox keys wait for [OPS-1](")
                && text.contains("Please chase the sandbox keys. ([PAY-5]("),
            "{text}"
        );
        assert!(!text.contains("9 tickets"), "{text}");
        assert_eq!(
            (&report["wording"]["kept"], &report["wording"]["replaced"]),
            (&json!(2), &json!(["figure"]))
        );
        assert_eq!(sandbox.json(&["audit"])["runs"][0]["tokens"], 750);
        let cost = if wire == Wire::Ollama {
            "$0.00"
        } else {
            "cost unknown"
        };
        assert!(
            sandbox
                .run(&["usage"])
                .stdout
                .contains(&format!("1 call, 750 tokens, {cost}"))
        );
    }
}

fn a_key_in_the_environment_turns_nothing_on() {
    let (_jira, model, sandbox) = with_model(Wire::Anthropic, None);
    sandbox.write("scrumline.toml", "project = \"PAY\"\n");
    assert_eq!(
        (&report(&sandbox)["wording"], model.take_requests()),
        (&Value::Null, vec![])
    );
}

fn only_a_change_in_the_sprint_makes_a_second_call() {
    let (jira, model, mut sandbox) = with_model(Wire::Ollama, None);
    model.play([sound()]);
    assert_eq!(report(&sandbox)["blockers"][2]["level"], "stale");
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 24).to_string());
    let later = report(&sandbox);
    assert_eq!(
        (&later["blockers"][2]["level"], &later["wording"]["kept"]),
        (&json!("critical"), &json!(2))
    );
    assert_eq!(model.take_requests().len(), 1);

    jira.edit(|site| {
        _ = site
            .issue("PAY-5")
            .at(hour(NOW + 23))
            .comment("The keys are here.")
    });
    report(&sandbox);
    assert!(
        model.take_requests()[0]
            .to_string()
            .contains("The keys are here.")
    );
    sandbox.json(&["standup", "--at", &hour(NOW).to_string()]);
    assert!(
        !model.take_requests()[0]
            .to_string()
            .contains("The keys are here.")
    );
}

fn a_failing_model_leaves_the_plain_report_and_the_audit_says_why() {
    let (_jira, model, mut sandbox) = with_model(Wire::OpenAi, None);
    configure(&sandbox, Wire::OpenAi, "timeout_seconds = 1");
    let plain = sandbox.json(&["standup", "--model", "rules"])["reports"][0]["text"].take();
    let check = |sandbox: &Sandbox, why: &str| {
        assert_eq!(report(sandbox)["text"], plain, "{why}");
        let note = sandbox.json(&["audit"])["runs"][0]["note"].to_string();
        assert!(
            note.contains("Plain wording") && note.contains(why),
            "{note}"
        );
    };
    for (spoken, why) in [
        (Move::Stall, "timed out"),
        (Move::CutOff(sound().into()), "cut off"),
        (Move::say(""), "empty"),
        (Move::say("{}"), "empty"),
        (Move::say("Sure! Here is your standup."), "cannot be read"),
        (Move::Refuse, "declined"),
        (Move::Answer(400, String::new()), "400"),
    ] {
        model.play([spoken]);
        check(&sandbox, why);
    }
    let closed = ClosedPort::reserve();
    check(
        sandbox.set("OPENAI_BASE_URL", &closed.url()),
        "cannot be reached",
    );
    sandbox.set("OPENAI_API_KEY", "two words");
    check(&sandbox, "OPENAI_API_KEY");
}

fn the_budget_alerts_once_then_stops_calls_until_next_month(postgres: Option<&str>) {
    let (_jira, model, mut sandbox) = with_model(Wire::Anthropic, postgres);
    // A call costs 700 × $1 + 50 × $6, for a million tokens each: a tenth of a cent.
    let prices = format!(
        "[models.\"{}\"]\ninput_price = 1\noutput_price = 6",
        Wire::Anthropic.model()
    );
    configure(
        &sandbox,
        Wire::Anthropic,
        "[budget]\nmonthly_dollars = 0.01",
    );
    assert_eq!(report(&sandbox)["wording"]["fallback"]["code"], "no_prices");

    configure(
        &sandbox,
        Wire::Anthropic,
        &format!("[budget]\nmonthly_dollars = 0.01\n{prices}"),
    );
    model.play([Move::CutOff(sound().into())]);
    let wordings: Vec<_> = (0..11)
        .map(|_| report(&sandbox)["wording"].take())
        .collect();
    assert_eq!(
        Vec::from_iter((0..11).filter(|run| wordings[*run]["budget_alert"].is_string())),
        [7]
    );
    assert_eq!(
        (
            wordings[10]["fallback"]["code"].as_str(),
            model.take_requests().len()
        ),
        (Some("over_budget"), 10)
    );
    let usage = sandbox.json(&["usage"]);
    assert_eq!(
        [&usage["tokens"], &usage["cost"], &usage["share"]],
        [&json!(7500), &json!(0.01), &json!(1.0)]
    );
    assert_eq!(sandbox.json(&["audit"])["runs"][1]["cost"], 0.001);

    let chat = crate::standup_days::with_chat(&mut sandbox, "");
    for _ in 0..2 {
        sandbox.json(&["standup", "--post", "--force"]);
    }
    let is_alert = |post: &Value| post.to_string().contains("Models have used 100%");
    assert_eq!(
        Vec::from_iter(chat.posts().iter().map(is_alert)),
        [false, true, false]
    );

    sandbox.set("SCRUMLINE_NOW", "2026-12-01T09:00:00Z");
    report(&sandbox);
    assert_eq!(model.take_requests().len(), 1);
}

fn sixty_talkative_blockers_fit_the_token_and_word_limits() {
    // Each with the tokens that SmolLM2, which knows little but English, makes of a hundred of its bytes.
    for (talk, rate) in [
        ("The vendor has still not sent us the keys. ", 24),
        (
            "Der Lieferant hat die Zugangsschlüssel noch nicht geschickt. ",
            39,
        ),
        ("供应商还没有发送沙盒密钥。", 72),
        ("a3f9 0x77 /v2/{id} ", 80),
        ("🦩🪁🫐", 75),
    ] {
        let (jira, model, sandbox) = with_model(Wire::Ollama, None);
        jira.edit(|site| {
            let running = site.sprints[1].id;
            for _ in 0..60 {
                let mut issue = site.add(&talk.repeat(5), hour(0));
                issue
                    .sprints(&[running])
                    .assignee("ana")
                    .at(hour(1))
                    .flagged(true);
                issue.comment(&talk.repeat(500)).comment(&talk.repeat(400));
            }
        });
        let long = "It is held up until the vendor gets round to sending what it promised, and so it goes on and on.";
        let reply = Value::from_iter(
            (15..75).map(|number| (format!("PAY-{number}"), json!({"why": long, "ask": long}))),
        );
        model.play([Move::say(reply)]);
        let report = report(&sandbox);
        let request = &model.take_requests()[0];
        let [instructions, tickets] = [0, 1].map(|place| {
            request["messages"][place]["content"]
                .as_str()
                .unwrap()
                .len()
        });
        let tokens =
            (instructions + request["format"].to_string().len()) * 2 / 7 + tickets * rate / 100;
        assert!(tokens <= 1500, "{tokens}: {request}");
        assert!(
            report["wording"]["kept"].as_u64() >= Some(2),
            "{}",
            report["wording"]
        );
        assert!(report["text"].as_str().unwrap().split_whitespace().count() < 400);
    }
}
