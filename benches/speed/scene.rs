//! A record with its servers running, and the steps that put it in the state that an operation needs.

use scrumline_core::{ActorKind, Scope};
use scrumline_standins::database::PostgresSchema;
use serde_json::{Value, json};

use crate::http::{Connection, Server};
use crate::install::{Install, run};
use crate::mcp;
use crate::record::Shape;

pub const AGENT: &str = "timer";

pub struct Scene {
    // Servers come first, so that they stop before their store goes.
    pub server: Server,
    pub mcp: mcp::Client,
    pub install: Install,
    pub shape: Shape,
    /// The keys of the item that reads are about, and of a Feature.
    pub subject: String,
    pub plan: String,
    pub agent_token: String,
    pub person_token: String,
    sprint: Option<String>,
    serial: u32,
}

impl Scene {
    pub fn new(shape: Shape, postgres: Option<PostgresSchema>) -> Self {
        let install = shape.install(postgres);
        let agent_token = install.token(AGENT, ActorKind::Agent, Scope::Write);
        let person_token = install.token("lead", ActorKind::Person, Scope::Approve);
        let install = install.with([
            ("SCRUMLINE_ACTOR", AGENT.to_owned()),
            ("SCRUMLINE_TOKEN", person_token.clone()),
        ]);
        run(install.shell(
            "git init -q -b main seed; git -C seed -c user.name=b -c user.email=b commit -q --allow-empty -m Begin
            git clone -q --bare seed origin.git; printf %4000s . > notes.txt
            echo \"repositories.app = { url = 'origin.git', check = ['true'] }\" >> scrumline.toml",
        ));
        let mut scene = Self {
            server: Server::start(&install),
            mcp: mcp::Client::start(&install),
            subject: format!("PAY-{}", shape.subject()),
            plan: String::new(),
            sprint: shape.has_sprints.then(|| format!("S{}", shape.fortnights)),
            serial: 0,
            install,
            shape,
            agent_token,
            person_token,
        };
        scene.plan = scene.new_plan();
        run(scene
            .install
            .command(&format!("attach {} notes.txt", scene.subject)));
        scene
    }

    pub fn agent(&self) -> Connection {
        self.server.connect(&self.agent_token)
    }

    pub fn person(&self) -> Connection {
        self.server.connect(&self.person_token)
    }

    pub fn newcomer(&mut self) -> Connection {
        let token = self.new_token();
        self.server.connect(&token)
    }

    pub fn new_token(&mut self) -> String {
        let name = format!("newcomer-{}", self.number());
        self.install.token(&name, ActorKind::Agent, Scope::Write)
    }

    /// The name on a new token.
    pub fn token_holder(&mut self) -> String {
        let name = format!("leaver-{}", self.number());
        self.install.token(&name, ActorKind::Agent, Scope::Read);
        name
    }

    /// One that has not been given before.
    pub fn number(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub fn ready_item(&self) -> String {
        text(
            &self.agent().call(
                "create_item",
                json!({"title": "Fresh", "sprint": self.sprint}),
            )["key"],
        )
    }

    pub fn held_item(&self) -> String {
        let key = self.ready_item();
        self.agent().call("pick_up", json!({"key": key}));
        key
    }

    pub fn item_to_review(&self) -> String {
        let key = self.ready_item();
        let mut other = self.person();
        other.call("pick_up", json!({"key": key}));
        other.call(
            "report_task",
            json!({"key": key, "status": "done", "summary": "Built"}),
        );
        key
    }

    /// It is also in `plan.json`.
    pub fn plan_to_capture(&mut self) -> Value {
        let plan = plan(&format!("Feature {}", self.number()));
        self.install.write("plan.json", plan.to_string());
        plan
    }

    pub fn new_plan(&mut self) -> String {
        let plan = self.plan_to_capture();
        text(&self.agent().call("capture_plan", plan)["feature"])
    }

    pub fn plan_to_finish(&mut self) -> String {
        let feature = self.new_plan();
        let mut agent = self.agent();
        for story in agent.call("list_items", json!({"parent": feature}))["items"]
            .as_array()
            .expect("Stories")
        {
            agent.call(
                "update_item",
                json!({"key": story["key"], "state": "removed"}),
            );
        }
        feature
    }

    /// Its name and its text, which is also in `backlog.toml`. No backlog is committed.
    pub fn backlog(&self) -> (String, String) {
        let mut agent = self.agent();
        for waiting in agent.call("get_live_sprint", json!({}))["upcoming"]
            .as_array()
            .into_iter()
            .flatten()
        {
            agent.call("withdraw_backlog", json!({"name": waiting["name"]}));
        }
        let first = agent.call("create_item", json!({"title": "Small", "points": 1}));
        agent.call("update_item", json!({"key": first["key"], "rank": "top"}));
        let draft = &agent.call("plan_sprints", json!({"count": 1}))["drafts"][0];
        self.install.write("backlog.toml", text(&draft["toml"]));
        (text(&draft["name"]), text(&draft["toml"]))
    }

    pub fn proposal(&mut self) -> Value {
        let comment = json!({"key": "JIRA-5", "text": format!("Note {}", self.number())});
        self.agent().call("add_comment", comment)["proposal"]["id"].take()
    }

    /// A future one. The present one is running.
    pub fn next_sprint(&mut self) -> String {
        let name = format!("Next{}", self.number());
        let mut person = self.person();
        if let Some(present) = self.sprint.replace(name.clone()) {
            person.call("start_sprint", json!({"sprint": present}));
        }
        person.call("create_sprint", json!({"name": name}));
        name
    }
}

/// Five Stories of four Tasks.
pub fn plan(title: &str) -> Value {
    let tasks = Value::from_iter(
        (1..=4).map(|nth| json!({"title": format!("Task {nth}"), "brief": "Build it"})),
    );
    let stories =
        (1..=5).map(|wave| json!({"title": format!("Story {wave}"), "wave": wave, "tasks": tasks}));
    json!({"feature": {"title": title}, "stories": Value::from_iter(stories)})
}

fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
        .to_owned()
}
