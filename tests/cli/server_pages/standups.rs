//! Posting and rereading standups, and leaving people and items in peace, from the pages of a mirror.

use scrumline_standins::chat::Fault;
use scrumline_standins::jira::Deployment;
use serde_json::json;

use super::{between, words};
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::served::{Served, field, outcome};
use crate::standup_days::with_chat;

/// Sends the page's first form for this tool.
#[track_caller]
fn submit(server: &Served, token: &str, page: &str, tool: &str, fields: &str) {
    let action = format!("action=\"/do/{tool}");
    assert!(page.contains(&action), "no form for {tool} in {page}");
    let path = format!("/do/{tool}{}", between(page, &action, "\""));
    let form = server.post(&words(&path)).bearer_auth(token);
    assert_eq!(outcome(form.body(fields.to_owned())), (303, String::new()));
}

#[test]
fn todays_report_is_posted_from_the_page_and_an_earlier_one_is_read_as_it_was() {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    let chat = with_chat(&mut sandbox, "");
    let first = sandbox.json(&["standup", "--post"])["reports"][0]["text"].take();
    jira.edit(|site| _ = site.issue("PAY-4").at(hour(NOW + 1)).title("Renamed"));
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 24).to_string());
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let today = || {
        between(
            &server.page(&token, "/standups"),
            "id=\"today\"",
            "</section>",
        )
        .to_owned()
    };

    assert!(today().contains("has not been posted; it would go to slack"));
    chat.fail_next(Fault::Answer(404, "no_service".into()));
    submit(&server, &token, &today(), "post_standup", "");
    assert!(today().contains("failed to reach slack") && !today().contains("good"));
    let before = chat.posts().len();
    submit(&server, &token, &today(), "post_standup", "");
    assert!(today().contains("was posted to slack"));
    let again = format!("force={}", field(&today(), "force"));
    submit(&server, &token, &today(), "post_standup", &again);
    assert_eq!(chat.posts().len(), before + 2);

    let reader = sandbox.token("bo", "read");
    let page = server.page(&reader, "/standups");
    assert!(page.contains("href=\"/standups/posted?day=2026-11-11\"") && !page.contains("/do/"));
    let earlier = server.page(&reader, "/standups/posted?day=2026-11-11");
    assert_eq!(words(between(&earlier, "<pre>", "</pre>")), first);
    assert!(earlier.contains("was posted to slack") && !earlier.contains("Renamed"));
    let none = server.page(&reader, "/standups/posted?day=2026-11-10");
    assert!(none.contains("Nothing is kept for that day"));
    let bad = server
        .get("/standups/posted?day=someday")
        .bearer_auth(&reader);
    assert_eq!(outcome(bad).1, "bad_date");
}

#[test]
fn away_and_snooze_are_set_listed_and_cancelled_with_nothing_written_to_jira() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("bo", "write");
    let server = sandbox.serve();
    let standups = || server.page(&token, "/standups");
    let panel = |id: &str| between(&standups(), &format!("id=\"{id}\""), "</section>").to_owned();
    assert!(panel("today").contains("no channel to go to") && !panel("today").contains("<form"));

    for days in [
        "from=2026-11-09&until=2026-11-13",
        "from=2026-12-01&until=2026-12-02",
    ] {
        submit(
            &server,
            &token,
            &standups(),
            "set_away",
            &format!("name=ana&{days}"),
        );
    }
    for (shown, left) in [("9 Nov to 13 Nov", 1), ("1 Dec to 2 Dec", 0)] {
        let away = panel("away");
        assert!(away.contains(shown), "{away}");
        let form = between(&away, "/do/cancel_away", "</form>");
        let mut fields = format!("name={}", field(form, "name"));
        if form.contains("name=\"from\"") {
            fields += &format!("&from={}", field(form, "from"));
        }
        submit(&server, &token, &away, "cancel_away", &fields);
        let absences = sandbox.json(&["away"])["absences"].take();
        assert_eq!(absences.as_array().unwrap().len(), left);
    }

    let item = || server.page(&token, "/items/PAY-6");
    let snooze = "key=PAY-6&until=2026-11-16&note=%3Cb%3EVendor";
    submit(&server, &token, &item(), "snooze_item", snooze);
    for shown in [item(), panel("snoozed")] {
        assert!(shown.contains("until 16 Nov") && shown.contains("&lt;b&gt;Vendor"));
    }
    assert!(between(&standups(), "<article", "</article>").contains("Vendor"));
    submit(&server, &token, &item(), "cancel_snooze", "key=PAY-6");
    assert_eq!(sandbox.json(&["snooze"])["snoozes"], json!([]));
    assert!(!server.page(&token, "/items/PAY-8").contains("snooze_item"));
    assert!(jira.take_requests().iter().all(|it| !it.is_write()));
}
