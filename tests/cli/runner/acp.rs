//! Agents that speak the Agent Client Protocol. They are scripts; `scripts/check-agents` runs a real one.

use serde_json::{Value, json};

use super::shop::{APPROVES, Shop, numbers};

crate::both_ways::both_ways!(an_untidy_agent_plays_every_role);

/// `hear` notes the client's next line, and `reply` answers the last request that was heard.
const PROTOCOL: &str = r#"
hear() {
    read -r line || exit 1; printf '%s\n' "$line" >> "$NOTES/heard-$SCRUMLINE_ROLE-$KEY"
    case $line in *'"method"'*) number=$(printf %s "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\),.*/\1/p'); id=${number:-$id} ;; esac
}
reply() { echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$1}"; }
update() { echo "{\"jsonrpc\":\"2.0\",\"method\":\"session/update\",\"params\":{\"sessionId\":\"s\",\"update\":{$1}}}"; }
ask() { echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"method\":\"$1\",\"params\":{$2}}"; hear; }
may() { ask session/request_permission "\"toolCall\":{$1},\"options\":[{\"optionId\":\"ever\",\"kind\":\"allow_always\"},{\"optionId\":\"no\",\"kind\":\"reject_once\"},{\"optionId\":\"yes\",\"kind\":\"allow_once\"}]"; }
greet() { hear; reply '"result":{"protocolVersion":1}'; hear; }
open() { greet; reply '"result":{"sessionId":"s"}'; hear; }
end() { reply "\"result\":{\"stopReason\":\"$1\"$2}"; }
"#;

/// Its developer speaks ACP.
pub fn shop_with(developer: &str, settings: &str) -> Shop {
    let shop = Shop::new(&format!("{PROTOCOL}{developer}"), APPROVES);
    shop.configure(&format!("{}{settings}", speaking_acp("developer")));
    shop
}

/// What the runner sent to that run, as in `developer-APP-1`.
pub fn heard(shop: &Shop, by: &str) -> Vec<Value> {
    let lines = shop.note(&format!("heard-{by}"));
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn speaking_acp(role: &str) -> String {
    format!(
        "runner.agents.{role}.preset = 'acp'\nrunner.agents.{role}.command = ['./{role}', 'acp']\n"
    )
}

fn an_untidy_agent_plays_every_role() {
    let developer = r#"echo 'Starting up…'; open
        echo '{"jsonrpc":"2.0","id":'; echo '{"id":99,"result":{}}'; echo '{"id":null,"error":{"code":-32700,"message":"rate limit"}}'
        head -c 17000000 /dev/zero | tr '\0' a; echo
        update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"I hit my usage limit"}'
        ask fs/write_text_file '"path":"/etc/passwd"'
        ask terminal/create ''
        may '"kind":"execute","rawInput":{"command":"make test"}'
        may '"kind":"execute","rawInput":{"command":"git push"}'
        may "\"kind\":\"edit\",\"locations\":[{\"path\":\"$PWD/src/b.rs\"}]"
        end end_turn ',"usage":{"inputTokens":100,"outputTokens":20,"cachedReadTokens":900}'; hear
        echo a > a.txt; done_ >&2
        update '"sessionUpdate":"usage_update","used":10,"size":99,"cost":{"amount":0.25,"currency":"USD"}'
        end end_turn ',"usage":{"inputTokens":30}'; hear"#;
    let others = speaking_acp("reviewer") + &speaking_acp("product_owner");
    let shop = shop_with(
        developer,
        &format!("{others}runner.agents.product_owner.env = ['NOTES']\nrunner.retries = 0"),
    );
    // This one stays when its input is closed.
    shop.script(
        "reviewer",
        &format!("{PROTOCOL}open; approve >&2; end end_turn; hang"),
    );
    let shapes = "open; scrumline sprint shape APP-1 --points 1 --scope '*.txt' >&2; end end_turn";
    shop.script("product_owner", &format!("{PROTOCOL}{shapes}"));
    shop.sandbox.json(&["add", "Say \"hello\""]);
    let report = shop.run();

    assert_eq!(numbers(&report["merged"]), [1]);
    let heard = heard(&shop, "developer-APP-1");
    assert_eq!(heard[0]["params"]["clientCapabilities"]["terminal"], false);
    let said = |place: usize| {
        heard[place]["params"]["prompt"][0]["text"]
            .as_str()
            .unwrap()
    };
    assert!(said(2).contains("Say \"hello\"\n"));
    assert_eq!(
        [&heard[3]["error"]["code"], &heard[4]["error"]["code"]],
        [-32601; 2]
    );
    let chosen = [5, 6, 7].map(|place| &heard[place]["result"]["outcome"]["optionId"]);
    assert_eq!(chosen, ["yes", "no", "no"]);
    assert!(said(8).contains("src/b.rs is outside this story's scope"));
    assert_eq!(report["bill"]["dollars"], json!(0.25));
    let shown = shop.sandbox.run(&["sprint", "report"]).stdout;
    assert!(
        shown.contains("per merged point: at least 150") && shown.contains("at least $0.25"),
        "{shown}"
    );
    assert!(
        shop.sandbox
            .run(&["sprint", "log", "APP-1"])
            .stdout
            .contains("The runner refused")
    );
}

#[test]
fn a_refusal_stops_the_runner_with_its_reason_and_costs_no_retry() {
    let signed_out = r#"greet; reply '"error":{"code":-32000,"message":"Run agent login"}'; hear"#;
    let unpaid = r#"open; reply '"error":{"code":-32603,"message":"Internal error","data":{"details":"Insufficient credits"}}'; hear"#;
    for (developer, reason, doctor_sees_it) in [
        (signed_out, "not signed in: Run agent login", true),
        (unpaid, "out of credit", false),
        (
            "echo 'Unknown command: acp'; exit 2",
            "does not speak the Agent Client Protocol",
            true,
        ),
    ] {
        let shop = shop_with(developer, "runner.developers = 1\nrunner.retries = 0");
        let doctor = shop.sandbox.run(&["doctor"]);
        assert_eq!(doctor.stdout.contains(reason), doctor_sees_it, "{doctor}");
        assert_eq!(doctor.status, i32::from(doctor_sees_it), "{doctor}");
        assert!(!shop.note("heard-developer-").contains("session/prompt"));

        shop.stock(2);
        let ran = shop.sandbox.run(&["sprint", "run", "--once"]);
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{ran}");
        assert_eq!(shop.runs_of("developer APP"), 1);
        assert_eq!(
            shop.sandbox.json(&["sprint", "impediments"])["impediments"],
            json!([])
        );
    }
}

#[test]
fn a_rate_limit_pauses_and_a_run_over_its_limit_is_cancelled() {
    let developer = r#"open; case $KEY-$RUN in
        APP-1-1) reply '"error":{"code":-32603,"message":"Rate limit reached"}' ;;
        APP-1-2) echo a > a.txt; done_ >&2; end end_turn ;;
        APP-2-1) update '"sessionUpdate":"usage_update","used":5000,"size":9000'; hear; end cancelled ;;
        esac; hear"#;
    let settings = "runner.retries = 0\nrunner.grace = '5s'\nrunner.rate_limit_pause = '1s'\nrunner.agents.developer.token_limit = 1000";
    let shop = shop_with(developer, settings);
    shop.stock(2);
    let report = shop.run();
    assert_eq!(numbers(&report["merged"]), [1]);
    assert_eq!(report["paused"], true);
    assert_eq!(
        heard(&shop, "developer-APP-2")[3]["method"],
        "session/cancel"
    );
    assert!(report["impediments"].to_string().contains("token_limit"));
}

#[test]
fn a_program_that_is_missing_or_cannot_be_run_is_refused_before_any_work() {
    let shop = shop_with("", "");
    shop.stock(1);
    shop.shell("chmod -x developer");
    shop.push("Add an agent", "echo true > agent");
    for (settings, fault) in [
        ("", "is not executable"),
        (
            "runner.agents.developer.command = ['./agent']",
            "is not executable",
        ),
        (
            "runner.agents.developer.command = []\nrunner.agents.developer.preset = 'acp'",
            "No developer agent",
        ),
    ] {
        shop.configure(settings);
        let ran = shop.sandbox.run(&["sprint", "run", "--once"]);
        assert!(ran.status == 2 && ran.stderr.contains(fault), "{ran}");
    }
}
