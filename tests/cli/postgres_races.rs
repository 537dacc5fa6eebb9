//! Writers in several projects at once, on a link slow enough for their transactions to overlap.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::time::Duration;

use scrumline_api::RequestId;
use scrumline_api::http::REQUEST_ID_HEADER;
use scrumline_standins::database::{Link, PostgresSchema};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::served::{Served, outcome, project};

const PROJECTS: [&str; 4] = ["APP", "WEB", "OPS", "PAY"];

struct Race {
    server: Served,
    sandbox: Sandbox,
    token: String,
}

impl Race {
    fn start(schema: &PostgresSchema) -> Self {
        let sandbox = project(Some(schema.url()));
        for key in &PROJECTS[1..] {
            sandbox.json(&["init", key]);
        }
        let link = Link::slow(schema.url(), Duration::from_millis(4));
        let mut serve = sandbox.local_command(&["serve", "--json", "--listen", "127.0.0.1:0"]);
        serve.env("SCRUMLINE_DATABASE_URL", link.url());
        Self {
            server: Sandbox::serve_by(serve),
            token: sandbox.token("ana", "write"),
            sandbox,
        }
    }

    fn call(&self, project: &str, tool: &str, arguments: Value) -> Value {
        self.server
            .call(&self.token, &format!("{tool}?project={project}"), arguments)
    }

    fn create(&self, project: &str) -> String {
        let created = self.call(project, "create_item", json!({"title": "Work"}));
        created["key"].as_str().unwrap().to_owned()
    }

    /// With a request's id, so that its receipt shares its transaction. Gives the error's code, if any.
    fn attempt(&self, id: &RequestId, tool: &str, arguments: &Value) -> String {
        let request = self
            .server
            .post(&format!("/api/v1/{tool}"))
            .bearer_auth(&self.token);
        outcome(
            request
                .header(REQUEST_ID_HEADER, id.as_str())
                .json(arguments),
        )
        .1
    }

    fn assert_sound(&self) {
        self.sandbox.json(&["doctor"]);
    }
}

fn at_once<I: Sync, T: Send>(inputs: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let start = Barrier::new(inputs.len());
    std::thread::scope(|scope| {
        let run = |input| {
            start.wait();
            work(input)
        };
        let threads = Vec::from_iter(inputs.iter().map(|input| scope.spawn(move || run(input))));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
#[ignore = "needs PostgreSQL"]
fn racing_agents_in_four_projects_each_get_an_item_of_their_own() {
    let schema = PostgresSchema::create();
    let race = Race::start(&schema);
    let places = PROJECTS.repeat(4);
    let created = BTreeSet::from_iter(at_once(&places, |project| race.create(project)));
    assert_eq!(created.len(), places.len());

    let agents = Vec::from_iter(places.iter().zip(0..).map(|(project, number)| {
        (
            project,
            race.sandbox
                .token(&format!("agent-{number}"), "write --agent"),
        )
    }));
    let taken = at_once(&agents, |(project, token)| {
        let picked = race
            .server
            .call(token, &format!("pick_up?project={project}"), json!({}));
        picked["key"].as_str().unwrap().to_owned()
    });
    assert_eq!(BTreeSet::from_iter(taken), created);
    race.assert_sound();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn racing_links_make_no_cycle_through_two_projects() {
    let schema = PostgresSchema::create();
    let race = Race::start(&schema);
    let link = |(waiter, blocker): &(&String, &String)| {
        let edit = json!({"key": waiter, "add_links": [format!("blocked-by {blocker}")]});
        race.attempt(&RequestId::random().unwrap(), "update_item", &edit)
    };
    let assert_one_is_refused = |mut codes: Vec<String>| {
        codes.sort();
        assert_eq!(codes, ["", "cycle"]);
    };
    for _ in 0..4 {
        let keys = at_once(&["APP", "WEB", "APP", "WEB", "APP", "WEB"], |project| {
            race.create(project)
        });
        let [app, web, app_1, web_1, app_2, web_2] = &keys[..] else {
            unreachable!()
        };
        assert_one_is_refused(at_once(&[(app, web), (web, app)], link));

        // Each of the links that race lies within one project, and only together do they close the loop.
        assert_eq!(
            [(app_2, web_1), (web_2, app_1)].each_ref().map(link),
            ["", ""]
        );
        assert_one_is_refused(at_once(&[(app_1, app_2), (web_1, web_2)], link));
    }
    race.assert_sound();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn blockers_that_finish_at_once_in_three_projects_free_what_waits_in_a_fourth() {
    let schema = PostgresSchema::create();
    let race = Race::start(&schema);
    let blockers = at_once(&PROJECTS[1..], |project| race.create(project));
    let waiter = race.call(
        "APP",
        "create_item",
        json!({"title": "Waits", "blocked_by": blockers}),
    );
    let ready = || race.call("APP", "find_work_to_pick_up", json!({}))["items"][0]["key"].clone();
    assert_eq!(ready(), Value::Null);

    at_once(&blockers, |key| {
        race.call(
            "APP",
            "update_progress",
            json!({"key": key, "state": "done"}),
        )
    });
    assert_eq!(ready(), waiter["key"]);
    race.assert_sound();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_that_is_sent_four_times_at_once_is_made_once() {
    let schema = PostgresSchema::create();
    let race = Race::start(&schema);
    let id = RequestId::random().unwrap();
    let codes = at_once(&[(); 4], |()| {
        race.attempt(&id, "create_item?project=WEB", &json!({"title": "Once"}))
    });
    assert_eq!(codes, [""; 4]);
    assert_eq!(race.create("WEB"), "WEB-2");
}
