//! How many round trips to PostgreSQL a whole request to a server takes, from its token to its commit.

use scrumline_api::RequestId;
use scrumline_api::http::REQUEST_ID_HEADER;
use scrumline_standins::database::{Link, PostgresSchema};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::served::{Served, project};

/// More than a server has threads of one kind, so that some repeat finds all the connections that it needs open.
const REPEATS: usize = 8;

struct Counted {
    // The server stops before its store goes.
    server: Served,
    link: Link,
    person: String,
    sandbox: Sandbox,
    _schema: PostgresSchema,
}

impl Counted {
    fn start() -> Self {
        let schema = PostgresSchema::create();
        let link = Link::counting(schema.url());
        let sandbox = project(Some(link.url()));
        Self {
            person: sandbox.token("ana", "write"),
            server: sandbox.serve(),
            link,
            sandbox,
            _schema: schema,
        }
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.server.call(&self.person, tool, arguments)
    }

    fn create(&self, arguments: Value) -> Value {
        self.call("create_item", arguments)["key"].take()
    }

    /// Of a call with a request's id, as the command line sends it, so that a write leaves a receipt.
    fn trips(&self, token: &str, tool: &str, arguments: Value) -> Vec<String> {
        self.link.take_trips();
        let request = self
            .server
            .post(&format!("/api/v1/{tool}"))
            .bearer_auth(token);
        let request = request.header(REQUEST_ID_HEADER, RequestId::random().unwrap().as_str());
        let response = request.json(&arguments).send().unwrap();
        assert_eq!(response.status(), 200, "{}", response.text().unwrap());
        let mut trips = self.link.take_trips();
        // The watcher polls on a connection of its own.
        trips.retain(|sent| !sent.contains("SELECT xmin"));
        trips
    }

    /// A running sprint of Stories under an Epic. Each has a Task, and a blocker that is done.
    fn plan_sprint(&self) -> Value {
        self.call("create_sprint", json!({"name": "Now"}));
        self.call("start_sprint", json!({}));
        let epic = self.create(json!({"title": "Epic", "type": "Epic"}));
        let done = self.create(json!({"title": "Groundwork", "state": "done"}));
        for _ in 0..2 * REPEATS {
            let story = json!({"title": "Story", "type": "Story", "parent": epic, "sprint": "Now", "blocked_by": [done]});
            self.create(json!({"title": "Task", "type": "Task", "parent": self.create(story)}));
        }
        epic
    }
}

/// The schedule, and a thread that has yet to connect, can only add to a count.
#[track_caller]
fn at_most(most: usize, what: &str, mut count: impl FnMut() -> Vec<String>) {
    let fewest = (0..REPEATS).map(|_| count()).min_by_key(Vec::len).unwrap();
    println!("{what}: {} round trips", fewest.len());
    assert!((3..=most).contains(&fewest.len()), "{what}: {fewest:#?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn everyday_calls_take_few_round_trips() {
    let it = Counted::start();
    let mut agents = (0..).map(|number| {
        it.sandbox
            .token(&format!("agent-{number}"), "write --agent")
    });
    let agent = agents.next().unwrap();
    let ready = || it.trips(&agent, "find_work_to_pick_up", json!({}));

    at_most(10, "create", || {
        it.trips(&agent, "create_item", json!({"title": "Plain"}))
    });
    at_most(8, "ready", ready);
    at_most(15, "pick-up", || {
        it.trips(&agents.next().unwrap(), "pick_up", json!({}))
    });

    let epic = it.plan_sprint();
    at_most(8, "ready in a sprint", ready);
    at_most(15, "pick-up of a Task in a sprint", || {
        it.trips(&agents.next().unwrap(), "pick_up", json!({}))
    });
    at_most(15, "pick-up by key", || {
        let key =
            it.create(json!({"title": "Named", "type": "Story", "parent": epic, "sprint": "Now"}));
        it.trips(&agent, "pick_up", json!({"key": key}))
    });
    at_most(8, "ready for one who holds work", ready);
    let story = json!({"title": "Full", "type": "Story", "parent": epic, "sprint": "Now", "description": "Words", "labels": ["a"]});
    at_most(10, "create under an Epic in a sprint", || {
        it.trips(&agent, "create_item", story.clone())
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_long_chain_of_blockers_takes_no_round_trip_for_each_link() {
    let it = Counted::start();
    let first = it.create(json!({"title": "First"}));
    let mut last = first.clone();
    for _ in 0..40 {
        // A Story's Task waits for the Story before it.
        let story = it.create(json!({"title": "Story", "type": "Story"}));
        it.create(json!({"title": "Task", "type": "Task", "parent": story, "blocked_by": [last]}));
        last = story;
    }
    let link = format!("blocked-by {}", last.as_str().unwrap());
    let block = |key: &Value| json!({"key": key, "add_links": [link]});
    at_most(40, "a link to the end of a chain", || {
        let key = it.create(json!({"title": "Later"}));
        it.trips(&it.person, "update_item", block(&key))
    });
    let request = it
        .server
        .post("/api/v1/update_item")
        .bearer_auth(&it.person);
    let refusal: Value = request.json(&block(&first)).send().unwrap().json().unwrap();
    assert_eq!(refusal["error"]["code"], "cycle", "{refusal}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn changing_a_whole_sprint_takes_no_round_trip_for_each_item() {
    let it = Counted::start();
    it.call("create_sprint", json!({"name": "S0"}));
    let epic = it.create(json!({"title": "Epic", "type": "Epic"}));
    let mut keys = Vec::new();
    let mut sprint = 0;
    for size in [10, 200] {
        while keys.len() < size {
            let story = it.create(json!({"title": "Story", "type": "Story", "parent": epic, "sprint": format!("S{sprint}")}));
            keys.push(it.create(json!({"title": "Task", "type": "Task", "parent": story})));
            keys.push(story);
        }
        // Each time, every item has been in one sprint more.
        let mut starts = Vec::new();
        at_most(25, &format!("closing a sprint of {size}"), || {
            starts.push(it.trips(
                &it.person,
                "start_sprint",
                json!({"sprint": format!("S{sprint}")}),
            ));
            sprint += 1;
            it.trips(
                &it.person,
                "close_sprint",
                json!({"to": format!("S{sprint}"), "create": true}),
            )
        });
        at_most(15, &format!("starting a sprint of {size}"), || {
            starts.pop().unwrap()
        });
        let carried = it.call(
            "list_items",
            json!({"sprint": format!("S{sprint}"), "limit": 500}),
        );
        assert_eq!(carried["items"].as_array().unwrap().len(), size);

        let mut points = 1..;
        at_most(25, &format!("changing {size} items"), || {
            let change = json!({"keys": keys, "points": points.next(), "add_labels": ["bulk"]});
            it.trips(&it.person, "change_items", change)
        });
    }
}
