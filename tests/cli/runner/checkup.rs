//! What `doctor` tries before a token is spent.

use serde_json::Value;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};

crate::both_ways::both_ways!(doctor_tries_the_remote_the_check_and_the_agents,);

/// The first check of that name, as "status: message".
fn found(diagnosis: &Value, name: &str) -> String {
    let checks = diagnosis["checks"].as_array().unwrap();
    let check = checks.iter().find(|check| check["name"] == name);
    let check = check.unwrap_or_else(|| panic!("no {name} in {diagnosis}"));
    ["status", "message"]
        .map(|field| check[field].as_str().unwrap())
        .join(": ")
}

fn failing(shop: &Shop) -> Value {
    let ran = shop.sandbox.run(&["--json", "doctor"]);
    assert_eq!(ran.status, 1, "{ran}");
    serde_json::from_str(&ran.stdout).unwrap()
}

fn doctor_tries_the_remote_the_check_and_the_agents() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.configure("runner.agents.developer.preset = 'codex'");
    shop.program("developer", "#!/bin/sh\necho \"codex $*\"\n");
    let healthy = shop.sandbox.json(&["doctor"]);
    assert!(found(&healthy, "sandbox").starts_with("warning: off"));
    assert!(found(&healthy, "remote").starts_with("ok"));
    assert_eq!(found(&healthy, "check"), "ok: It passes on main of app");
    assert!(found(&healthy, "agent").starts_with("ok: The developer starts: codex --version."));
    assert_eq!(shop.note("runs"), "", "the reviewer's script was started");
    assert_eq!(shop.shell("git -C origin.git branch"), "* main");

    let fails_once = "rm $NOTES/during-check; exit 1";
    shop.sandbox.write("notes/during-check", fails_once);
    let flaky = found(&shop.sandbox.json(&["doctor"]), "check");
    assert!(flaky.starts_with("warning: It is flaky"), "{flaky}");

    shop.push("Break it", "echo BROKEN > shared.txt");
    shop.program("developer", "#!/bin/sh\necho node is missing; exit 1\n");
    let broken = failing(&shop);
    let check = found(&broken, "check");
    assert!(
        check.starts_with("failed") && check.contains("BROKEN"),
        "{check}"
    );
    let agent = found(&broken, "agent");
    assert!(
        agent.starts_with("failed") && agent.ends_with("node is missing"),
        "{agent}"
    );

    // The runner's clone must not stand in for a remote that has gone.
    shop.shell("mv origin.git gone.git");
    assert!(found(&failing(&shop), "remote").starts_with("failed: Cannot fetch main of app"));
}
