//! A runner's team is a team like any other.

use serde_json::Value;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};
use crate::both_ways::both_ways;
use crate::sandbox::keys;

both_ways!(
    a_team_without_an_entry_has_its_own_sprints_and_figures,
    a_team_with_labels_drafts_only_its_own_work
);

fn a_team_without_an_entry_has_its_own_sprints_and_figures() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    let sandbox = &shop.sandbox;
    shop.add(4);
    assert_eq!(
        sandbox.failure(&["metrics", "--team", "blue"]).1,
        "unknown_team"
    );
    shop.commit("one", 600, &[(1, ""), (2, "")]);
    shop.run();
    sandbox.write(
        "sprint.toml",
        shop.backlog("two", 600, &[(3, "")])
            .replace("'blue'", "'red'"),
    );
    sandbox.json(&["sprint", "commit", "sprint.toml"]);
    sandbox.json(&["sprint", "run", "--once", "--team", "red"]);

    let listed = sandbox.json(&["teams"]);
    assert_eq!(
        Vec::from_iter(
            listed["teams"]
                .as_array()
                .unwrap()
                .iter()
                .map(|team| &team["name"])
        ),
        ["APP", "blue", "red"]
    );
    let names = |answer: Value| {
        Vec::from_iter(
            answer["velocity"]["sprints"]
                .as_array()
                .unwrap()
                .iter()
                .map(|sprint| sprint["name"].clone()),
        )
    };
    assert_eq!(names(sandbox.json(&["metrics"])), ["one", "two"]);
    for (team, sprint, work) in [
        ("blue", "one", &["APP-1", "APP-2"][..]),
        ("red", "two", &["APP-3"]),
    ] {
        assert_eq!(names(sandbox.json(&["metrics", "--team", team])), [sprint]);
        assert_eq!(
            keys(&sandbox.json(&["list", "--all", "--team", team])["items"]),
            work
        );
        assert_eq!(
            sandbox.json(&["sprint", "report", "--team", team])["name"],
            sprint
        );
        let standup = sandbox.json(&["standup", "--team", team, "--sprint", sprint]);
        assert_eq!(standup["reports"][0]["sprint"]["name"], sprint);
    }
    assert_eq!(
        sandbox
            .failure(&["standup", "--team", "red", "--sprint", "one"])
            .1,
        "unknown_sprint"
    );
    assert_eq!(
        sandbox.failure(&["add", "More", "--team", "red"]).1,
        "no_sprint"
    );
}

fn a_team_with_labels_drafts_only_its_own_work() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    let sandbox = &shop.sandbox;
    shop.configure("teams.blue.labels = ['web']\nteams.red.labels = ['api']\n");
    for team in ["red", "blue", "red"] {
        sandbox.json(&["add", "Work", "--points", "1", "--team", team]);
    }
    let drafted = |team| {
        let planned = sandbox.json(&["sprint", "plan", "--team", team]);
        let file = planned["files"][0].as_str().unwrap();
        let draft = std::fs::read_to_string(shop.path(file)).unwrap();
        Vec::from_iter((1..=3).filter(|number| draft.contains(&format!("APP-{number}"))))
    };
    assert_eq!(drafted("Blue"), [2]);
    assert_eq!(drafted("red"), [1, 3]);
    assert_eq!(drafted("green"), [1, 2, 3]);

    // A story that a backlog file gives to the team becomes its work.
    shop.add(1);
    shop.commit("one", 600, &[(2, ""), (4, "")]);
    shop.run();
    assert_eq!(
        keys(&sandbox.json(&["list", "--all", "--team", "blue"])["items"]),
        ["APP-2", "APP-4"]
    );
}
