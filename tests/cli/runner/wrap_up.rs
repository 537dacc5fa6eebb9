//! The message that asks an agent to wrap up, by each way that agents can take one.

use serde_json::{Value, json};

use super::acp::{heard, shop_with};
use super::shop::{APPROVES, Shop, numbers};

/// With a box of [`BOX`] seconds, the message is due after 4, and nothing else ends a run for a long time.
const EARLY_WRAP: &str = "runner.wrap_before = '596s'\nrunner.retries = 0\nrunner.grace = '3s'\n";
const BOX: i64 = 600;
const LEAVES_A_PART: &str = "scrumline report --status partial --summary 'Tests are left' >&2";

fn preset(name: &str, developer: &str) -> Shop {
    let shop = Shop::new(developer, APPROVES);
    shop.configure(&format!(
        "{EARLY_WRAP}runner.agents.developer.preset = '{name}'"
    ));
    shop
}

/// The story spills over with its work, and nobody is asked about it.
#[track_caller]
fn run_to_a_part(shop: &Shop) -> Value {
    shop.add(1);
    shop.commit("one", BOX, &[(1, "")]);
    let report = shop.run();
    assert_eq!(numbers(&report["spillover"]), [1], "{report}");
    assert_eq!([&report["impediments"], &report["alarms"]], [&json!([]); 2]);
    assert_eq!(shop.in_clone("show scrumline/APP-1:a.txt"), "half");
    assert!(
        shop.sandbox
            .json(&["show", "APP-1"])
            .to_string()
            .contains("Tests are left")
    );
    report
}

#[test]
fn claude_code_finds_it_on_its_input() {
    let developer = format!(
        r#"echo '{{"type":"system","subtype":"init"}}'; echo half > a.txt
        read -r line; printf %s "$line" > "$NOTES/message"; {LEAVES_A_PART}
        echo '{{"type":"result","is_error":false,"total_cost_usd":1.5}}'; cat; touch "$NOTES/closed""#
    );
    let shop = preset("claude", &developer);
    assert_eq!(run_to_a_part(&shop)["bill"]["dollars"], json!(1.5));
    for (note, start) in [
        ("developer-APP-1-1", "You are the developer"),
        ("message", "Wrap up now"),
    ] {
        let line: Value = serde_json::from_str(&shop.note(note)).unwrap();
        assert!(
            line["message"]["content"]
                .as_str()
                .unwrap()
                .starts_with(start)
        );
    }
    assert!(shop.path("notes/closed").exists());
}

#[test]
fn codex_and_opencode_are_resumed_with_it_when_a_step_ends() {
    let codex = [
        r#"{"type":"thread.started","thread_id":"one"}"#,
        r#"{"type":"item.started","item":{"id":"a","type":"command_execution"}}"#,
        r#"{"type":"item.completed","item":{"id":"a","type":"command_execution"}}"#,
    ];
    let opencode = [
        "",
        r#"{"type":"step_start","sessionID":"one"}"#,
        r#"{"type":"step_finish","part":{"reason":"tool-calls"}}"#,
    ];
    for (name, [opens, begins, ends], resumed) in [
        ("codex", codex, "resume one -"),
        ("opencode", opencode, "-s one"),
    ] {
        let developer = format!(
            r#"if [ $RUN = 2 ]; then echo "$@" > "$NOTES/arguments"; {LEAVES_A_PART}; exit; fi
            echo '{opens}'; echo '{begins}'; sleep 5; echo half > a.txt; echo '{ends}'; hang"#
        );
        let shop = preset(name, &developer);
        run_to_a_part(&shop);
        assert!(shop.note("arguments").trim().ends_with(resumed));
        assert!(shop.note("developer-APP-1-2").starts_with("Wrap up now"));
    }
}

#[test]
fn an_acp_agent_is_cancelled_and_prompted_once_its_command_has_ended() {
    let developer = format!(
        r#"open; update '"sessionUpdate":"tool_call","toolCallId":"c"'
        sleep 5; grep -c 'asks it to wrap up' "$NOTES"/../.scrumline/runner/blue/logs/one/*.log > "$NOTES/early"
        echo half > a.txt; update '"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed"'
        hear; end cancelled; hear; {LEAVES_A_PART}; end end_turn; hear"#
    );
    let shop = shop_with(&developer, EARLY_WRAP);
    run_to_a_part(&shop);
    let heard = heard(&shop, "developer-APP-1");
    assert_eq!(shop.note("early"), "0\n");
    assert_eq!(heard[3]["method"], "session/cancel");
    assert!(
        heard[4]["params"]["prompt"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("Wrap up now")
    );
}

#[test]
fn it_also_comes_before_a_runs_own_limit_and_finished_work_still_merges() {
    let developer = r#"open; update '"sessionUpdate":"usage_update","used":920,"size":9000'
        hear; end cancelled; hear; echo a > a.txt; done_ >&2; end end_turn; hear"#;
    let shop = shop_with(developer, "runner.agents.developer.token_limit = 1000");
    shop.stock(1);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    let markdown = shop.sandbox.run(&["sprint", "report", "--markdown"]).stdout;
    assert!(markdown.contains("\n- APP-1 Story 1"), "{markdown}");
}
