//! The release program in a folder of its own, with nothing of this machine's environment but its `PATH`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use scrumline_app::{Caller, Environment, Session, Workspace};
use scrumline_core::{ActorKind, Scope, Sight};
use scrumline_standins::database::PostgresSchema;
use tempfile::TempDir;

use crate::figures::timed;

const PROGRAM: &str = env!("CARGO_BIN_EXE_scrumline");
const BASELINE: &str = "SCRUMLINE_BENCH_BASELINE";

pub struct Install {
    scrumline: String,
    folder: TempDir,
    variables: Vec<(String, String)>,
    _postgres: Option<PostgresSchema>,
}

impl Install {
    /// On SQLite, with no `postgres`.
    pub fn new(postgres: Option<PostgresSchema>) -> Self {
        let folder = TempDir::new().expect("a folder");
        let path = folder.path().to_str().expect("a plain path").to_owned();
        let url = postgres
            .as_ref()
            .map(|schema| ("SCRUMLINE_DATABASE_URL", schema.url().to_owned()));
        Self {
            scrumline: PROGRAM.to_owned(),
            folder,
            variables: Vec::new(),
            _postgres: postgres,
        }
        .with([
            ("HOME", path.clone()),
            ("SCRUMLINE_DIR", path),
            ("PATH", std::env::var("PATH").unwrap_or_default()),
        ])
        .with(url)
    }

    /// With another version's program in place of this one's.
    pub fn running(mut self, scrumline: &str) -> Self {
        self.scrumline = scrumline.to_owned();
        self
    }

    pub fn with(mut self, variables: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        self.variables.extend(
            variables
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value)),
        );
        self
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.variables.retain(|(name, _)| name != variable);
        self
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.folder().join(".scrumline/scrumline.db")
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder().join(file), content).expect("room for a file");
    }

    pub fn workspace(&self) -> Workspace {
        let environment = Environment::new(self.folder().into(), self.variables.clone())
            .expect("sound variables");
        Workspace::in_folder(self.folder(), environment).expect("sound settings")
    }

    pub fn token(&self, name: &str, kind: ActorKind, scope: Scope) -> String {
        let person = Caller::logged_in(&self.workspace())
            .confirmed(|| Ok(()))
            .expect("a person");
        let mut session = Session::open(self.workspace(), person, None).expect("a store");
        session
            .call(scrumline_api::access::CreateToken {
                name: name.to_owned(),
                scope,
                agent: kind == ActorKind::Agent,
                only: Sight::ALL,
            })
            .expect("a token")
            .token
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder())
            .env_clear()
            .envs(self.variables.clone())
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(&self.scrumline);
        command.args(line.split(' '));
        command
    }

    /// Another tool's name and version, if it is on the `PATH`.
    pub fn version_of(&self, program: &str) -> Option<String> {
        let output = self.program(program).arg("--version").output();
        let said = output
            .inspect_err(|_| println!("Not timed: {program} is not on the PATH."))
            .ok()?
            .stdout;
        let said = String::from_utf8_lossy(&said);
        let number = said
            .split_whitespace()
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(format!("`{program}` {number}"))
    }

    /// `$0` is the program.
    pub fn shell(&self, script: &str) -> Command {
        let mut shell = self.program("sh");
        shell.args(["-ec", script, &self.scrumline]);
        shell
    }

    /// In milliseconds.
    pub fn time(&self, line: &str) -> f64 {
        time(self.command(line))
    }

    /// The time, and the most memory used. Needs GNU time: a child of this large process would be charged for it.
    pub fn cost(&self, line: &str) -> Cost {
        let mut command = self.program("/usr/bin/time");
        command
            .args(["-f", "%M", "-o", "kilobytes", &self.scrumline])
            .args(line.split(' '));
        let milliseconds = time(command);
        let kilobytes =
            fs::read_to_string(self.folder().join("kilobytes")).expect("GNU time's report");
        Cost {
            milliseconds,
            megabytes: megabytes(&kilobytes),
        }
    }
}

/// The path of version 0.2.0's release program, if one was given.
pub fn baseline() -> Option<String> {
    let Ok(path) = std::env::var(BASELINE) else {
        println!("Not compared with 0.2.0: {BASELINE} is not set.\n");
        return None;
    };
    let path = fs::canonicalize(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    Some(path.to_str().expect("a plain path").to_owned())
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub megabytes: f64,
}

/// In milliseconds.
pub fn time(command: Command) -> f64 {
    timed(|| run(command)).1
}

/// Gives its standard output.
pub fn run(mut command: Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let arguments = Vec::from_iter(command.get_args());
    assert!(
        output.status.success(),
        "{arguments:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// A program that runs until it is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn peak_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).expect("Linux");
        megabytes(status.split_once("VmHWM:").expect("a peak").1)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn megabytes(kilobytes: &str) -> f64 {
    kilobytes
        .split_whitespace()
        .next()
        .and_then(|number| number.parse::<f64>().ok())
        .expect("a size")
        * 1024.0
        / 1e6
}
