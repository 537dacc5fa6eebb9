//! What holds for Jira, GitHub and Linear alike, with one made-up team played on the stand-in of each.

mod adoption;
mod mishaps;
mod past;
mod promises;
mod same_team;
mod together;

use scrumline_standins::tracker::{Act, KINDS, Kind, Tracker};

use crate::jira_site::{NOW, hour};
use crate::sandbox::Sandbox;

/// The title and text of an issue in a project that nobody named.
const SECRET: &str = "Zanzibar rollout";
/// In hours, like every time here: midnight before the running sprint's first morning.
const SECOND_SPRINT: i64 = -9;
const FIRST_SPRINT: i64 = SECOND_SPRINT - 14 * 24;

struct Team {
    source: Tracker,
    sandbox: Sandbox,
}

/// Runs each named test, a function of the enclosing module, on each source.
/// One that has an attribute is given a module of its own.
macro_rules! on_every_source {
    (#[$attribute:meta] $module:ident: $test:ident) => {
        mod $module {
            use super::$test;
            $crate::sources::on_every_source!(@all #[$attribute] $test);
        }
    };
    ($($test:ident),* $(,)?) => {
        $crate::sources::on_every_source!(@all $($test),*);
    };
    (@all $($tests:tt)*) => {
        $crate::sources::on_every_source!(@on jira, Jira, $($tests)*);
        $crate::sources::on_every_source!(@on github, GitHub, $($tests)*);
        $crate::sources::on_every_source!(@on linear, Linear, $($tests)*);
    };
    (@on $module:ident, $kind:ident, $($(#[$attribute:meta])? $test:ident),*) => {
        mod $module {$(
            #[test]
            $(#[$attribute])?
            fn $test() {
                super::$test(scrumline_standins::tracker::Kind::$kind);
            }
        )*}
    };
}
use on_every_source;

impl Team {
    /// With no issues, and nothing read yet.
    fn new(kind: Kind) -> Self {
        let source = Tracker::start(kind);
        let mut sandbox = Sandbox::new();
        for (name, value) in source.env() {
            sandbox.set(name, &value);
        }
        sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
        let settings = format!("project = 'PAY'\n{}", source.settings("PAY"));
        sandbox.write("scrumline.toml", settings);
        Self { source, sandbox }
    }

    /// Two issues under way in a running sprint, of which nothing has been read.
    fn small(kind: Kind) -> Self {
        let mut team = Self::new(kind);
        team.source.add_sprint("Sprint 2", hour(SECOND_SPRINT), 14);
        for title in ["Refunds", "Receipts"] {
            let number = team.source.add(title, hour(-100));
            team.act(
                number,
                -50,
                &[
                    Act::Plan(Some("Sprint 2")),
                    Act::Describe("Mind the rounding"),
                ],
            );
            team.act(number, NOW - 3, &[Act::Assign("ana"), Act::Start]);
        }
        team
    }

    fn act(&mut self, number: u32, at: i64, acts: &[Act]) {
        self.source.act(number, hour(at), "ana", acts);
    }

    fn set_time(&mut self, at: i64) {
        self.sandbox.set("SCRUMLINE_NOW", &hour(at).to_string());
    }

    fn sync_at(&mut self, at: i64) -> serde_json::Value {
        self.set_time(at);
        self.sandbox.json(&["sync"])
    }

    fn writes(&self) -> Vec<scrumline_standins::jira::Request> {
        let requests = self.source.take_requests().into_iter();
        requests.filter(|request| request.is_write()).collect()
    }

    /// All that the store holds.
    fn stored(&self) -> String {
        self.sandbox.run(&["export"]).stdout
    }
}

fn each_source<T>(play: impl Fn(Kind) -> T) -> [T; 3] {
    KINDS.map(play)
}
