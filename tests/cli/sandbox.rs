//! Runs the program in a private folder, with nothing from the outside environment.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use scrumline_app::{Environment, Workspace};
use serde_json::Value;
use tempfile::TempDir;

use crate::both_ways::{Relay, is_through_a_server};
use crate::erasure::files;
use crate::jira_site::put_off_scheduled_sync;

/// A Wednesday.
pub const NOW: &str = "2027-01-13T09:00:00Z";

pub struct Sandbox {
    /// Set if its commands go through a server. It comes first, so that the server stops before its folder goes.
    relay: Option<Mutex<Relay>>,
    root: TempDir,
    variables: BTreeMap<String, String>,
}

/// How a run ended. Its `Display` is for snapshots.
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let mut sandbox = Self {
            relay: is_through_a_server().then(Mutex::default),
            root: TempDir::new().unwrap(),
            variables: BTreeMap::new(),
        };
        std::fs::create_dir(sandbox.folder()).unwrap();
        let home = sandbox.root.path().join("home");
        sandbox
            .set("HOME", home.to_str().unwrap())
            .set("USER", "ana")
            .set("TZ", "UTC")
            .set("SCRUMLINE_NOW", NOW);
        sandbox
    }

    /// With PostgreSQL as its store, if an address is given.
    pub fn on(postgres: Option<&str>) -> Self {
        let mut sandbox = Self::new();
        sandbox.set("SCRUMLINE_DATABASE_URL", postgres.unwrap_or_default());
        sandbox
    }

    /// An empty value unsets the variable.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Where the program runs.
    pub fn folder(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// Some fields of an item, in that order.
    pub fn fields(&self, key: &str, names: &[&str]) -> Value {
        let item = self.json(&["show", key]);
        names.iter().map(|name| item[name].clone()).collect()
    }

    /// Another machine, whose commands go to a server.
    pub fn connected_to(url: &str, token: &str) -> Self {
        let mut machine = Self::new();
        machine
            .set("SCRUMLINE_URL", url)
            .set("SCRUMLINE_TOKEN", token);
        machine
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.folder().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }

    /// Whether any file of the store's folder holds this text, even in a page that is no longer used.
    pub fn disk_holds(&self, text: &str) -> bool {
        let holds = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(text);
        let files = files(&self.folder().join(".scrumline"));
        // A server may remove one meanwhile.
        files
            .iter()
            .any(|file| std::fs::read(file).is_ok_and(holds))
    }

    pub fn workspace(&self) -> Option<Workspace> {
        let variables = self.variables.clone().into_iter();
        Workspace::find(Environment::new(self.folder(), variables).ok()?).ok()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.local_command(args);
        if let Some(relay) = &self.relay {
            let serve = |address: &str| {
                put_off_scheduled_sync(&self.workspace().unwrap());
                self.serve_at(&["serve", "--as", "server"], address)
            };
            relay
                .lock()
                .unwrap()
                .redirect(&mut command, args, self.workspace(), serve);
        }
        command
    }

    /// Beside the store, even in a test that goes through a server.
    pub fn local_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scrumline"));
        command
            .args(args)
            .current_dir(self.folder())
            .stdin(Stdio::null());
        command
            .env_clear()
            .envs(self.variables.iter().filter(|(_, value)| !value.is_empty()));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.ran(self.command(args).output().unwrap())
    }

    pub fn ran(&self, output: Output) -> Ran {
        let text = |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .replace(self.root.path().to_str().unwrap(), "$SANDBOX")
        };
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The JSON of a run that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.run(&[&["--json"], args].concat());
        assert_eq!(ran.status, 0, "{args:?}: {ran}");
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// The exit status and the error code of a run that must fail.
    #[track_caller]
    pub fn failure(&self, args: &[&str]) -> (i32, String) {
        let ran = self.run(&[&["--json"], args].concat());
        let error: Value =
            serde_json::from_str(&ran.stderr).unwrap_or_else(|_| panic!("{args:?}: {ran}"));
        assert!(
            error["error"]["hint"].is_string(),
            "{args:?} gives no hint: {ran}"
        );
        (
            ran.status,
            error["error"]["code"].as_str().unwrap().to_owned(),
        )
    }
}

/// The `key` of each row.
#[track_caller]
pub fn keys(rows: &Value) -> Vec<&str> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row["key"].as_str().unwrap())
        .collect()
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}[exit {}]", self.stdout, self.stderr, self.status)
    }
}
