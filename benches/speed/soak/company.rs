//! Fifty teams in Jira, their repository and chat, and agents on a backlog of the server's own, all on a clock that we move.

use std::fs;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use reqwest::blocking::{Client, RequestBuilder};
use scrumline_core::{ActorKind, Scope};
use scrumline_standins::chat::{self, ChatServer};
use scrumline_standins::forge::{self, Forge, Repository};
use scrumline_standins::jira::{Deployment, Jira, Layout, Site};
use serde_json::{Value, json};

use crate::company::TEAMS;
use crate::http::Server;
use crate::install::{Install, run};

pub const SHIFTS_A_DAY: usize = 4;
const SHIFT: SignedDuration = SignedDuration::from_hours(24 / SHIFTS_A_DAY as i64);
const LAYOUT: Layout = Layout::ProjectEach;
const ISSUES_EACH: usize = 80;
const OPEN_PAGES: usize = 10;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const AGENTS: usize = 3;
const PAGES: [&str; 9] = [
    "/",
    "/board",
    "/backlog",
    "/flow",
    "/standups",
    "/risks",
    "/sprints",
    "/timeline",
    "/inbox",
];
const SETTINGS: &str = "[calendar]\ntime_zone = \"UTC\"\n[pull_requests]\ngithub = [\"acme/web\"]\n\
    [schedule]\nsync_every = \"5h\"\nstandup = \"30 9 * * *\"\ndigest = \"0 15 * * FRI\"\n";

pub struct BusyCompany {
    // The server comes first, so that it stops before its store goes.
    pub server: Server,
    pub install: Install,
    jira: Jira,
    forge: Forge,
    chat: ChatServer,
    client: Client,
    person: String,
    agents: Vec<String>,
    open_pages: Vec<Box<dyn Iterator<Item = ()>>>,
    now: Timestamp,
    shifts: usize,
}

impl BusyCompany {
    pub fn new() -> Self {
        let made = Timestamp::now();
        let jira = Site::company(Deployment::Cloud, LAYOUT, TEAMS, ISSUES_EACH, made).start();
        let forge = Forge::start(forge::Kind::GitHub, Repository::new("acme/web"));
        let chat = ChatServer::start(chat::Kind::SlackWebhook);
        let install = Install::new(None)
            .with(jira.env())
            .with(forge.env())
            .with(chat.environment());
        run(install.command("init APP"));
        let teams = String::from_iter((1..=TEAMS).map(|team| {
            let project = LAYOUT.project(team);
            format!("[teams.t{team}]\nboard = \"Team {team}\"\nprojects = [\"{project}\"]\n")
        }));
        install.write("scrumline.toml", format!("{SETTINGS}{teams}"));
        run(install.command("sync"));
        let agent = |nth| install.token(&format!("agent-{nth}"), ActorKind::Agent, Scope::Write);
        let agents = Vec::from_iter((1..=AGENTS).map(agent));
        let person = install.token("ana", ActorKind::Person, Scope::Write);

        // Late in the evening, so that no standup is due yet, and each day's second shift begins just after its time.
        let evening = TimeZone::UTC.to_datetime(made).date().at(21, 40, 0, 0);
        let now =
            TimeZone::UTC.to_timestamp(evening).expect("a time") + SignedDuration::from_hours(24);
        let install = with_a_clock(install);
        set_clock(&install, now);
        let server = Server::start(&install);
        let client = scrumline_net::http_client(&server.url().parse().expect("an address"));
        Self {
            client: client.expect("a client").build().expect("a client"),
            server,
            install,
            jira,
            forge,
            chat,
            person,
            agents,
            open_pages: Vec::new(),
            now,
            shifts: 0,
        }
    }

    pub fn work_a_shift(&mut self) {
        self.shifts += 1;
        let team = self.shifts % TEAMS + 1;
        self.work_elsewhere(team);
        let posted = self.chat.posts().len();
        self.now += SHIFT;
        set_clock(&self.install, self.now);
        self.browse(team);
        self.wait_for_standups(posted);
        for (nth, token) in self.agents.iter().enumerate() {
            self.do_a_task(token, &format!("{}-{nth}", self.shifts));
        }
        // The stand-ins would otherwise grow themselves.
        self.jira.take_requests();
        self.forge.take_requests();
    }

    /// A server that does nothing stays flat too.
    pub fn assert_all_was_done(&self, weeks: usize) {
        let log = fs::read_to_string(self.install.folder().join("log")).expect("a log");
        let trouble = log
            .lines()
            .find(|line| !line.contains("\"level\":\"INFO\""));
        assert_eq!(trouble, None);
        // Each team's five standups, and the digest. A report may take several messages.
        assert!(self.chat.posts().len() >= weeks * (5 * TEAMS + 1));
    }

    /// On a busy machine the clock would otherwise pass the hours in which a standup is still worth posting.
    fn wait_for_standups(&self, posted_before: usize) {
        let time = TimeZone::UTC.to_datetime(self.now);
        let is_due = time.hour() == 9 && time.weekday().to_monday_one_offset() <= 5;
        let began = Instant::now();
        while is_due && self.chat.posts().len() < posted_before + TEAMS {
            assert!(
                began.elapsed() < LONGEST_WAIT,
                "a standup of {time} is missing"
            );
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// In Jira and at the forge, for the next round of syncs to find.
    fn work_elsewhere(&self, team: usize) {
        let key = format!("{}-{}", LAYOUT.project(team), 5 + self.shifts % 60);
        let status = ["In Progress", "In Review", "Done"][self.shifts % 3];
        self.jira.edit(|site| {
            site.issue(&key)
                .at(self.now)
                .status(status)
                .comment("On it");
        });
        self.forge.edit(|repository| {
            let opened = repository.open(&format!("{key} Settle refunds"), "ana", self.now);
            opened.by("ben").approve().merge();
        });
    }

    /// Last shift's pages are closed without a word, and others are opened.
    fn browse(&mut self, team: usize) {
        let open = |_| Box::new(self.server.connect(&self.person).into_events()) as Box<_>;
        self.open_pages = Vec::from_iter((0..OPEN_PAGES).map(open));
        let mut connection = self.server.connect(&self.person);
        for page in PAGES {
            connection.get(&format!("{page}?team=t{team}"));
        }
        connection.get(&format!("/search?project=APP&q={}", self.shifts));
        if self.shifts.is_multiple_of(SHIFTS_A_DAY) {
            connection.get("/teams");
        }
    }

    fn do_a_task(&self, token: &str, name: &str) {
        let write = |tool: &str, arguments: Value| {
            let request = self.post(token, &format!("/api/v1/{tool}"));
            let id = format!("a-request-of-the-soak-{name}-{tool}");
            answer(request.header("Idempotency-Key", id).json(&arguments))
        };
        let key = write("create_item", json!({"title": format!("Task {name}")}))["key"].take();
        let call = json!({"name": "pick_up", "arguments": {"key": key}});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
        let request = self.post(token, "/mcp");
        let accepting = request.header("Accept", "application/json, text/event-stream");
        let taken = answer(accepting.json(&message));
        assert_eq!(taken["result"]["isError"], false, "{taken}");
        write("add_comment", json!({"key": key, "text": "@ana it works"}));
        write("change_items", json!({"keys": [key], "priority": "high"}));
        write("update_item", json!({"key": key, "state": "Done"}));
    }

    fn post(&self, token: &str, path: &str) -> RequestBuilder {
        let url = format!("{}{path}?project=APP", self.server.url());
        self.client.post(url).bearer_auth(token)
    }
}

fn answer(request: RequestBuilder) -> Value {
    let response = request.send().expect("the server answers");
    let status = response.status();
    let answer: Value = response.json().expect("JSON");
    assert!(status.is_success(), "{answer}");
    answer
}

/// Its programs then take the date from a file, while their waits and time limits stay real.
fn with_a_clock(install: Install) -> Install {
    let library = run(install.shell("faketime -m -f +0 printenv LD_PRELOAD"));
    let file = install.folder().join("clock");
    install.with([
        (
            "LD_PRELOAD",
            String::from_utf8_lossy(&library).trim().to_owned(),
        ),
        ("FAKETIME_TIMESTAMP_FILE", file.display().to_string()),
        ("FAKETIME_CACHE_DURATION", "1".to_owned()),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".to_owned()),
        ("NO_FAKE_STAT", "1".to_owned()),
    ])
}

fn set_clock(install: &Install, to: Timestamp) {
    let ahead = to.duration_since(Timestamp::now()).as_secs();
    // Renamed into place, so that nobody reads half of it.
    install.write("next clock", format!("{ahead:+}"));
    let folder = install.folder();
    fs::rename(folder.join("next clock"), folder.join("clock")).expect("the same folder");
}
