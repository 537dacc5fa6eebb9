//! Every link that begins with a number opens exactly that much, on every page of some untidy projects.

use std::collections::{BTreeSet, HashMap};

use scrumline_standins::jira::BoardKind::{Kanban, Scrum};
use scrumline_standins::jira::{Deployment, Site};
use serde_json::json;

use super::{between, crawl, linked_keys, words};
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, project};

scrumline_standins::on_both_databases!(those_of_a_local_project_open_what_they_count);

/// What only a terminal can do.
const TERMINALS_OWN: [&str; 7] = [
    "login",
    "mcp install",
    "demo",
    "sprint plan",
    "sprint run",
    "sprint go",
    "teams",
];

struct Link {
    href: String,
    text: String,
    /// Where it is in the page.
    place: usize,
}

#[derive(Debug, Default)]
struct Listed {
    rows: f64,
    points: f64,
}

fn main_of(page: &str) -> &str {
    between(page, "<main", "</main>")
}

fn links(html: &str) -> Vec<Link> {
    let link = |(place, _)| {
        let (attributes, text) = between(&html[place..], "<a ", "</a>").split_once('>')?;
        let href = between(attributes, "href=\"", "\"").replace("&amp;", "&");
        Some(Link {
            href,
            text: words(&format!("<>{text}")),
            place,
        })
    };
    html.match_indices("<a ").filter_map(link).collect()
}

/// Those that lead to an item.
fn rows(html: &str) -> impl Iterator<Item = &str> {
    let entries = html
        .split("<li")
        .skip(1)
        .map(|rest| rest.split("</li>").next().unwrap());
    entries.filter(|entry| entry.contains("href=\"/items/"))
}

/// All that a page lists, with the pages that follow it.
fn listed(pages: &HashMap<String, String>, path: &str) -> Listed {
    let main = main_of(&pages[path]);
    let next = links(main).into_iter().find(|link| link.text == "Next");
    let mut found = next.map_or_else(Listed::default, |next| listed(pages, &next.href));
    if path.starts_with("/approvals") {
        found.rows += main.matches("<article class=\"panel proposal").count() as f64;
        return found;
    }
    for row in rows(main) {
        let points = between(between(row, "class=\"points\"", "/"), ">", "<");
        found.rows += 1.0;
        found.points += points.parse().unwrap_or(0.0);
    }
    found
}

/// Compares every figure with its list, and gives the words of each.
fn follow_every_figure(server: &Served, token: &str) -> BTreeSet<String> {
    let pages: HashMap<String, String> = crawl(server, token).into_iter().collect();
    let mut followed = BTreeSet::new();
    for (path, page) in &pages {
        let main = main_of(page);
        for Link { href, text, place } in links(main) {
            let mut said = text.split_whitespace();
            let Some(mut expected) = said.next().and_then(|word| word.parse::<f64>().ok()) else {
                continue;
            };
            // A title may begin with a number too, and so may a filter that a click removes.
            if href.starts_with("/items/") || text.ends_with('×') {
                continue;
            }
            let noun = said.next().unwrap_or_default();
            if text.contains("more group") {
                // These are no items.
                continue;
            }
            if noun == "more" {
                let lane = main[..place].rsplit("<ol").next().unwrap();
                expected += rows(lane).count() as f64;
            }
            let found = listed(&pages, &href);
            let actual = if noun.starts_with("point") {
                found.points
            } else {
                found.rows
            };
            assert_eq!(
                actual, expected,
                "\"{text}\" on {path} opens {href}, which has {found:?}"
            );
            followed.insert(text);
        }

        for command in main.split("<code>scrumline ").skip(1) {
            let needs_a_terminal = TERMINALS_OWN.iter().any(|own| command.starts_with(own));
            assert!(
                needs_a_terminal,
                "{path} advises {}",
                command.split('<').next().unwrap()
            );
        }
    }
    followed
}

#[track_caller]
fn assert_among(followed: &BTreeSet<String>, figures: &[&str]) {
    for figure in figures {
        assert!(
            followed.contains(*figure),
            "no page said {figure}: {followed:#?}"
        );
    }
}

/// Red and Blue share PAY, an Epic and a release. Red's last two sprints have one name. Green has no sprints.
fn company() -> Site {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.boards.clear();
    let old = hour(-40 * 24);
    let [red, blue] = ["red", "blue"].map(|name| {
        site.board_in(
            "PAY",
            name,
            Scrum,
            &format!("project = PAY AND component = {name}"),
        )
    });
    site.board_in(
        "PAY",
        "green",
        Kanban,
        "project = PAY AND component = green",
    );
    let first = site.sprint_on(red, "Red", hour(-14 * 24), hour(-2));
    site.close_sprint(first, hour(-2));
    let second = site.sprint_on(red, "Red", hour(0), hour(280));
    let blues = site.sprint_on(blue, "Blue 1", hour(0), hour(280));

    let epic = site
        .add("Checkout", old)
        .kind("Epic")
        .component("red")
        .release("2.0")
        .sprints(&[second])
        .status("In Progress")
        .key();
    site.add("Done in time", old)
        .component("red")
        .epic(&epic)
        .points(3.0)
        .sprints(&[first])
        .at(hour(-90))
        .status("In Progress")
        .at(hour(-50))
        .status("Done");
    let late = site
        .add("Done a sprint later, and larger", old)
        .component("red")
        .epic(&epic)
        .points(8.0)
        .sprints(&[first])
        .key();
    site.issue(&late)
        .at(hour(-2))
        .sprints(&[first, second])
        .at(hour(5))
        .points(13.0)
        .at(hour(40))
        .status("Done");
    site.add("Taken out", old)
        .component("red")
        .points(2.0)
        .sprints(&[first])
        .at(hour(-100))
        .sprints(&[]);
    site.add("Dropped", old)
        .component("red")
        .epic(&epic)
        .points(5.0)
        .sprints(&[second])
        .at(hour(9))
        .status("Done")
        .resolution("Won't Do");
    site.add("Joined late", old)
        .component("red")
        .points(0.5)
        .at(hour(30))
        .sprints(&[second]);
    site.add("Left its Epic's release", old)
        .component("red")
        .epic(&epic)
        .release("3.0");
    site.add("On no board", old)
        .epic(&epic)
        .status("In Progress");
    for (team, sprints) in [("red", &[second][..]), ("blue", &[blues]), ("green", &[])] {
        for number in 0..7 {
            let mut story = site.add("7 days of work", old);
            story
                .component(team)
                .sprints(sprints)
                .points(2.0)
                .epic(&epic)
                .assignee("ana");
            let key = story
                .at(hour(NOW - 5 - number))
                .status("In Progress")
                .flagged(number < 5)
                .key();
            site.add("A part", old)
                .component(team)
                .subtask_of(&key)
                .points(1.0)
                .at(hour(NOW - 4))
                .status("In Progress");
        }
    }
    for _ in 0..103 {
        site.add("Some day", old).component("green");
    }
    site
}

#[test]
fn those_of_a_mirror_with_sub_tasks_and_several_teams_open_what_they_count() {
    let jira = company().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    // Red's story, and Blue's two.
    for key in ["PAY-9", "PAY-23", "PAY-25"] {
        sandbox.json(&["comment", key, "Any news?", "--as", "robot"]);
    }
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let followed = follow_every_figure(&server, &token);
    assert_among(
        &followed,
        &[
            "3 points done in the last",
            "13 points committed",
            "8 points carried over",
            "2 points removed",
            "13 points done",
            "14 points started",
            "0.5 points added since the start",
            "7 items in progress",
            "103 items not started",
            "2 items done",
            "22 items left",
            "15 items blocked in all",
            "1 proposal to decide",
            "2 proposals to decide",
        ],
    );
    assert!(!server.page(&token, "/?team=green").contains("to decide"));

    let release = sandbox.json(&["release", "2.0"]);
    assert_eq!(
        [
            &release["forecast"]["done"],
            &release["forecast"]["remaining"]
        ],
        [2, 22]
    );
    let done = server.page(&token, "/sprints/1?team=red&portion=done");
    assert_eq!(linked_keys(main_of(&done)), ["PAY-2"]);
}

const EXPORT: &str = "\
Summary,Issue key,Issue id,Issue Type,Status,Resolution,Assignee,Created,Updated,Resolved,Sprint,Sprint,Custom field (Story Points),Parent,Fix Version/s
Payments,PAY-1,101,Epic,In Progress,,,04/Dec/26 9:00 AM,04/Dec/26 9:00 AM,,,,,,1.0
Ledger,PAY-2,102,Story,Done,Done,Ana,04/Dec/26 9:00 AM,20/Dec/26 4:00 PM,20/Dec/26 3:00 PM,Sprint 9,,3,101,
Tax,PAY-3,103,Story,Done,Done,Ana,04/Dec/26 9:00 AM,12/Jan/27 4:00 PM,12/Jan/27 3:00 PM,Sprint 9,Sprint 10,13,101,
Refunds,PAY-4,104,Story,In Progress,,Ben,04/Dec/26 9:00 AM,04/Jan/27 2:00 PM,,Sprint 9,Sprint 10,5,101,
Rounding,PAY-5,105,Sub-task,In Progress,,Cy,04/Dec/26 9:00 AM,04/Jan/27 9:00 AM,,,,1,104,
Receipts,PAY-6,106,Bug,In Review,,Ana,04/Dec/26 9:00 AM,05/Jan/27 5:00 PM,,Sprint 10,,2,,1.0
Fax,PAY-7,107,Task,Done,Won't Do,,04/Dec/26 9:00 AM,12/Jan/27 1:00 PM,12/Jan/27 1:00 PM,Sprint 10,,1,,
Wallets,PAY-8,108,Story,To Do,,,04/Dec/26 9:00 AM,04/Dec/26 9:00 AM,,Sprint 11,,8,,
Old,PAY-9,109,Story,In Progress,,Cy,04/Dec/26 9:00 AM,04/Dec/26 9:00 AM,,,,,,
";

#[test]
fn those_of_a_csv_file_open_what_they_count_and_today_says_what_its_standup_says() {
    let without_sprints = EXPORT.replace(",Sprint,Sprint,", ",Was,Then,");
    for (file, figures) in [
        (
            EXPORT,
            &["3 points done", "13 points done", "18 points carried over"][..],
        ),
        (&without_sprints, &["3 items in progress"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("jira.csv", file);
        sandbox.json(&["import", "jira.csv"]);
        let token = sandbox.token("ana", "write");
        let server = sandbox.serve();
        assert_among(&follow_every_figure(&server, &token), figures);

        let report = sandbox.json(&["standup"])["reports"][0].take();
        let today = server.page(&token, "/");
        let health = between(&today, "class=\"panel health\"", "</section>");
        let reason = report["health"]["reason"].as_str().unwrap();
        assert_eq!(report["health"]["call"], "off_track");
        assert!(
            health.contains("Off Track") && health.contains(reason),
            "{health}"
        );
        let blocked = links(health)
            .into_iter()
            .find(|link| link.text.contains("blocked or silent"));
        let list = server.page(&token, &blocked.unwrap().href);
        let blockers = BTreeSet::from_iter(keys(&report["blockers"]));
        assert!(!blockers.is_empty());
        assert_eq!(BTreeSet::from_iter(linked_keys(main_of(&list))), blockers);
    }
}

fn those_of_a_local_project_open_what_they_count(postgres: Option<&str>) {
    let mut sandbox = project(postgres);
    let run = |sandbox: &Sandbox, lines: &[&str]| {
        for line in lines {
            sandbox.json(&Vec::from_iter(line.split(' ')));
        }
    };
    sandbox.set("SCRUMLINE_NOW", "2026-12-14T09:00:00Z");
    run(
        &sandbox,
        &[
            "add Theme --type Epic --release 1.0/beta",
            "add Slice --type Feature --parent APP-1",
            "add First --type Story --parent APP-2 --points 3",
            "add Second --type Story --parent APP-1 --points 13",
            "add Part --parent APP-4 --points 1",
            "add Unsized",
            "sprint create One",
            "sprint add APP-3 APP-4 APP-6",
            "sprint start",
        ],
    );
    sandbox.set("SCRUMLINE_NOW", "2026-12-21T09:00:00Z");
    run(&sandbox, &["pick-up APP-3", "progress APP-3 --state done"]);
    sandbox.set("SCRUMLINE_NOW", "2027-01-04T09:00:00Z");
    run(
        &sandbox,
        &[
            "sprint close --to Two --create",
            "sprint start",
            "sprint create Three",
        ],
    );
    sandbox.set("SCRUMLINE_NOW", "2027-01-13T09:00:00Z");
    run(
        &sandbox,
        &[
            "progress APP-5 --state done",
            "progress APP-4 --state done",
            "init OPS",
        ],
    );
    sandbox.write("scrumline.toml", "project = 'APP'");
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    for number in 7..=14 {
        server.call(&token, "create_item", json!({ "title": "Late", "due": "2027-01-05", "assignee": "me", "sprint": "Three", "points": 2 }));
        server.call(
            &token,
            "update_item",
            json!({ "key": format!("APP-{number}"), "state": "In Progress" }),
        );
    }
    let followed = follow_every_figure(&server, &token);
    assert_among(
        &followed,
        &[
            "3 points done in the last",
            "13 points done",
            "16 points planned",
            "8 items in all",
            "8 in all",
            "2 items of Epic level",
        ],
    );
}
