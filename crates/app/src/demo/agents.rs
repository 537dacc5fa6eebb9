//! Made-up agents part of the way through a plan, so that every page of the server has something to show.

use scrumline_core::{Actor, Result};
use serde_json::{Value, json};

use crate::{Scope, Session, registry};

/// They work through the tools, as real ones do.
pub fn set_agents_to_work(session: &mut Session) -> Result<()> {
    let visitor = session.caller.clone();
    let mut call = |agent: &str, scope, tool: &str, arguments: Value| {
        session.caller = visitor.acting_as(Actor::agent(agent), scope);
        registry::named(tool)
            .expect("a tool of ours")
            .call(session, arguments)
    };
    let story = |wave, title, tasks: &[&str]| {
        let task = |title| json!({ "title": title, "brief": format!("{title}.\n\n- Keep card numbers out of our **logs**\n- Cover it with a test in `wallet/`") });
        json!({ "title": title, "wave": wave, "tasks": tasks.iter().map(task).collect::<Vec<_>>() })
    };
    let plan = json!({
        "feature": { "title": "Saved cards", "goal": "A returning buyer pays without typing a card number." },
        "common_brief": "The gateway keeps the card, and we keep only its token.",
        "stories": [
            story(1, "Keep a card's token", &["Add the wallet table", "Exchange a card for a token", "Forget a card on request"]),
            story(2, "Pay with a saved card", &["List saved cards at checkout", "Charge a token"]),
            story(2, "Manage saved cards", &["Show cards on the account page"]),
            story(3, "Warn of expiry", &["Send a reminder a month ahead"]),
        ],
    });
    let plan = call("planner", Scope::Write, "capture_plan", plan)?;
    let task = |place: usize| plan["stories"][0]["tasks"][place]["key"].clone();
    let report = |place, summary: &str, commit: &str| json!({ "key": task(place), "status": "done", "summary": summary, "commits": [commit], "tests": ["make test"] });
    for (agent, tool, arguments) in [
        (
            "builder-2",
            "report_task",
            report(0, "One row for each buyer and token.", "4f1c2ab"),
        ),
        (
            "reviewer",
            "log_review",
            json!({ "key": task(0), "verdict": "approved" }),
        ),
        (
            "builder-2",
            "report_task",
            report(1, "Calls the gateway's vault.", "9be07d3"),
        ),
        (
            "reviewer",
            "log_review",
            json!({ "key": task(1), "verdict": "changes_requested", "note": "A timeout leaves a token that we never stored." }),
        ),
        (
            "builder-2",
            "report_task",
            report(1, "Repeats the call under one idempotency key.", "c52a9e0"),
        ),
        ("builder-3", "pick_up", json!({ "key": task(2) })),
    ] {
        call(agent, Scope::Write, tool, arguments)?;
    }
    let question =
        "Nothing has moved here for three days. Has the bank said when the sandbox will be ready?";
    let sandbox = call(
        "delivery-agent",
        Scope::Read,
        "search_items",
        json!({ "query": "refund sandbox" }),
    )?;
    call(
        "delivery-agent",
        Scope::Propose,
        "add_comment",
        json!({ "key": sandbox["items"][0]["key"], "text": question, "reason": "Other work waits for it, and nothing has been heard of it" }),
    )?;
    session.caller = visitor;
    Ok(())
}
