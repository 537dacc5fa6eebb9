//! Runs a test's commands through a server as well as beside the store, from one source.
//!
//! A sandbox that is made on a thread in that mode keeps a server of its own, and sends each command to it with a token
//! for whoever the command would act as.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::process::Command;

use scrumline_api::access::CreateToken;
use scrumline_app::{Caller, Session, Workspace};
use scrumline_core::{ActorKind, Scope, Sight};

use crate::served::Served;

/// These set a store up, or are about the machine that they run on.
const BESIDE_THE_STORE: [&str; 6] = ["init", "serve", "token", "login", "demo", "--demo"];
/// A command that opened the store itself would fail on this.
const NO_DATABASE: &str = "no store is to be opened";

thread_local! {
    static THROUGH_SERVER: Cell<bool> = const { Cell::new(false) };
}

/// Runs each named test, a function of the enclosing module, beside the store and through a server.
macro_rules! both_ways {
    ($($test:ident),* $(,)?) => {
        mod beside_the_store {$(
            #[test]
            fn $test() {
                super::$test();
            }
        )*}

        mod through_a_server {$(
            #[test]
            fn $test() {
                $crate::both_ways::through_a_server(super::$test);
            }
        )*}
    };
}
pub(crate) use both_ways;

/// As `on_both_databases!`, and also through a server.
macro_rules! on_every_store {
    ($($scenario:ident),* $(,)?) => {
        scrumline_standins::on_both_databases!($($scenario),*);

        mod server {$(
            #[test]
            fn $scenario() {
                $crate::both_ways::through_a_server(|| super::$scenario(None));
            }
        )*}
    };
}
pub(crate) use on_every_store;

pub fn through_a_server(test: impl FnOnce()) {
    THROUGH_SERVER.set(true);
    insta::allow_duplicates!(test());
    THROUGH_SERVER.set(false);
}

pub fn is_through_a_server() -> bool {
    THROUGH_SERVER.get()
}

/// A sandbox's own server.
#[derive(Default)]
pub struct Relay {
    running: Option<(SetUp, Served)>,
    /// By kind and name.
    tokens: BTreeMap<(bool, String), String>,
}

/// What a server reads only as it starts.
#[derive(PartialEq)]
struct SetUp {
    settings: Option<Vec<u8>>,
    variables: BTreeMap<String, String>,
}

impl Relay {
    /// Points `command` at the server. Where there is nothing to serve yet, it stays as it is.
    pub fn redirect(
        &mut self,
        command: &mut Command,
        args: &[&str],
        workspace: Option<Workspace>,
        serve: impl FnOnce(&str) -> Served,
    ) {
        let first = args.iter().find(|arg| **arg != "--json");
        let workspace =
            workspace.filter(|_| first.is_some_and(|first| !BESIDE_THE_STORE.contains(first)));
        let Some((workspace, token)) =
            workspace.and_then(|it| self.token(&it, args).map(|token| (it, token)))
        else {
            return;
        };
        let text = |os: &std::ffi::OsStr| os.to_str().unwrap().to_owned();
        let mut variables: BTreeMap<_, _> = command
            .get_envs()
            .filter_map(|(name, value)| Some((text(name), text(value?))))
            .collect();
        let own_token = variables.remove("SCRUMLINE_TOKEN");
        variables.retain(|name, _| name != "SCRUMLINE_ACTOR" && name != "USER");
        let set_up = SetUp {
            settings: std::fs::read(&workspace.settings_file).ok(),
            variables,
        };
        if self
            .running
            .as_ref()
            .is_none_or(|(started_with, _)| *started_with != set_up)
        {
            // On the same port, for a runner that is still calling it.
            let address = self
                .running
                .take()
                .map_or("127.0.0.1:0".to_owned(), |(_, old)| {
                    old.address().to_owned()
                });
            self.running = Some((set_up, serve(&address)));
        }
        let (_, server) = self.running.as_ref().unwrap();
        command
            .env("SCRUMLINE_URL", &server.url)
            .env("SCRUMLINE_TOKEN", own_token.unwrap_or(token));
        command.env("SCRUMLINE_DATABASE_URL", NO_DATABASE);
    }

    fn token(&mut self, workspace: &Workspace, args: &[&str]) -> Option<String> {
        let flag = args
            .windows(2)
            .find(|pair| pair[0] == "--as")
            .map(|pair| pair[1]);
        let caller = match flag.or(workspace.environment.get("SCRUMLINE_ACTOR")) {
            Some(name) => Caller::named(workspace, name).ok()?,
            None => Caller::logged_in(workspace),
        };
        let agent = caller.actor().kind == ActorKind::Agent;
        let name = caller.actor().name.clone();
        if let Some(token) = self.tokens.get(&(agent, name.clone())) {
            return Some(token.clone());
        }
        let mut session = Session::open(workspace.clone(), caller, None).ok()?;
        let token = session
            .call(CreateToken {
                name: name.clone(),
                scope: Scope::Write,
                agent,
                only: Sight::ALL,
            })
            .unwrap()
            .token;
        Some(self.tokens.entry((agent, name)).or_insert(token).clone())
    }
}
