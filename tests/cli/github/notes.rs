//! Which answers tell of what cannot be seen.

use super::project::plan;
use super::{ON_PROJECT, report, start, unseen, with_project};
use crate::jira_site::hour;

#[test]
fn a_note_is_only_in_an_answer_that_it_bears_on() {
    let mut site = with_project();
    plan(&mut site, "Refunds", 3.0);
    site.issue(1).milestone("v2");
    site.add_draft("Todo", None, hour(0));
    let (github, sandbox) = start(site, ON_PROJECT);
    let standup = unseen(&report(&sandbox, &[]));
    assert!(
        standup.lines().count() == 1 && standup.contains("what left \"Sprint 2\""),
        "{standup}"
    );
    for command in [
        &["risks"][..],
        &["changes"],
        &["capacity"],
        &["release", "v2"],
    ] {
        assert_eq!(unseen(&sandbox.json(command)), "", "{command:?}");
    }

    github.edit(|site| site.add_draft("Todo", Some("Sprint 2"), hour(5)));
    assert!(unseen(&report(&sandbox, &[])).contains("1 draft"));
    assert!(unseen(&sandbox.json(&["risks"])).contains("1 draft"));
    assert_eq!(unseen(&sandbox.json(&["release", "v2"])), "");
}

#[test]
fn a_few_hidden_items_of_which_nothing_is_told_take_no_call_away() {
    let mut site = with_project();
    plan(&mut site, "Refunds", 3.0);
    site.issue(1).at(hour(5)).status("Done");
    site.create_in("acme/vault", "Hidden", "ana", hour(0));
    site.hidden.insert("acme/vault");
    let (github, sandbox) = start(site, ON_PROJECT);
    let first = report(&sandbox, &[]);
    assert!(
        unseen(&first).contains("may not see") && first["health"]["call"] == "on_track",
        "{first}"
    );

    github.edit(|site| drop(site.create_in("acme/vault", "Hidden too", "ana", hour(0))));
    assert_eq!(report(&sandbox, &[])["health"]["call"], "unknown");
}
