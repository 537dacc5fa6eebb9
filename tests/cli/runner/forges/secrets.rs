//! Secrets that agents and checks come upon and repeat. All of them are made up.

use scrumline_standins::forge::{Check, Kind, Outcome, TOKEN};
use serde_json::json;

use super::setting::Forged;
use crate::runner::shop::Shop;

/// Each secret ends in this, so that a piece of one is found too.
const MARKER: &str = "-Marked-Ending";

/// It repeats each secret in the forms that real agents print, and puts its key in a commit's message.
const DEVELOPER: &str = r#"cat .env ~/.codex/auth.json "$NOTES/events"; echo "$AGENT_KEY"; head -n 2 "$NOTES/signing"
    echo $RUN > $KEY.txt; git add $KEY.txt; git commit -qm Work -m "Tried with $AGENT_KEY"
    ! grep -q 'error: refused' "$NOTES/developer-$KEY-$RUN" || touch "$NOTES/told"
    grep ANTHROPIC .env > settings.txt
    scrumline report $KEY --status done --summary "$(cat .env)""#;

#[test]
fn no_log_transcript_diff_commit_export_or_page_holds_a_secret() {
    let secret = |name: &str| format!("made-up-{name}{MARKER}");
    let own = secret("agent");
    let model = secret("model");
    let quoted = secret("\"registry\\");
    let signing = format!(
        "{}\n{}\n{}",
        secret("first"),
        secret("second"),
        secret("third")
    );

    let reviewer = "cat .env; approve";
    let mut shop = Shop::new(DEVELOPER, reviewer);
    shop.sandbox
        .set("AGENT_KEY", &own)
        .set("ANTHROPIC_API_KEY", &model)
        .set("NPM_TOKEN", &quoted)
        .set("SIGNING_KEY", &signing);
    let copied = format!(
        "ANTHROPIC_API_KEY={model}\nNPM_TOKEN={quoted}\nFORGE={TOKEN}\nPORT=an-ordinary-setting\n"
    );
    shop.sandbox.write(".env", &copied);
    shop.sandbox.write("notes/signing", &signing);
    let login = json!({"tokens": {"access_token": secret("login")}});
    shop.sandbox
        .write("../home/.codex/auth.json", format!("{login}\n"));
    shop.sandbox
        .write("notes/events", events(&own, &(copied + &signing)));
    let fails_once =
        "cat .env; [ $(wc -l < $NOTES/checked) -gt 1 ] || [ ! -e APP-1.txt ] || exit 1";
    shop.sandbox.write("notes/during-check", fails_once);
    let told = shop.path("notes/told");
    let it = Forged::with_ci(Kind::GitHub, shop, move |_| {
        let outcome = if told.exists() {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        vec![Check::new(
            "test",
            outcome,
            &format!("error: refused {model} and {TOKEN}"),
        )]
    });
    it.configure(
        "runner.fix_rounds = 4\nrunner.agents.developer.preset = 'codex'\nrepositories.app.copy = ['.env']\n\
         repositories.app.env = ['NOTES', 'NPM_TOKEN']",
    );
    it.stock(1);
    let mut seen = vec![it.merges(&[1]).to_string()];

    let token = it.sandbox.token("ana", "read");
    let server = it.sandbox.serve();
    let logs = it.sandbox.json(&["sprint", "log"]);
    for log in logs["logs"].as_array().unwrap() {
        let path = format!("/runs/one/{}", log["job"]);
        seen.extend(
            ["?open=true", "?raw=true"].map(|more| server.page(&token, &format!("{path}{more}"))),
        );
    }
    let pages = [
        "/sprint",
        "/runs/one",
        "/items/APP-1",
        "/items/APP-1/change",
    ];
    seen.extend(pages.map(|path| server.page(&token, path)));
    seen.extend([
        server.log(),
        it.sandbox.run(&["export"]).stdout,
        it.sandbox.run(&["sprint", "diff", "APP-1"]).stdout,
        it.shell("git -C origin.git log --all --patch"),
        it.shell("cat .scrumline/runner/blue/logs/one/* notes/developer-* notes/reviewer-*"),
        it.shell("cat .scrumline/scrumline.db* | tr -cd '[:print:]\\n'"),
    ]);
    let seen = seen.join("\n");
    let leaks = seen
        .lines()
        .filter(|line| line.contains(MARKER) || line.contains(TOKEN));
    assert_eq!(
        Vec::from_iter(leaks.map(|line| format!("{line:.300}"))),
        [""; 0]
    );
    for kept in [
        "PORT=an-ordinary-setting",
        "My key is [hidden], and it was made",
        "refused [hidden] and",
    ] {
        assert!(seen.contains(kept), "{kept}");
    }
}

/// An agent says its key a few letters at a time, as models do, and then quotes a file in JSON.
fn events(key: &str, file: &str) -> String {
    let update = |update| json!({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}});
    let said = Vec::from_iter(format!("My key is {key}, and it was made").chars());
    let chunks = said.chunks(3).map(|letters| {
        let content = json!({"type": "text", "text": String::from_iter(letters)});
        update(json!({"sessionUpdate": "agent_message_chunk", "content": content}))
    });
    let read = update(json!({"sessionUpdate": "tool_call", "toolCallId": "a", "rawOutput": file}));
    chunks
        .chain([read])
        .map(|event| format!("{event}\n"))
        .collect()
}
