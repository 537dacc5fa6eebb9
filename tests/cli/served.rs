//! A running `scrumline serve`, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use scrumline_api::access::CreateToken;
use scrumline_app::{Caller, Session};
use scrumline_core::{Scope, Sight};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::sandbox::Sandbox;

pub struct Served {
    pub url: String,
    /// The link that it printed.
    pub login: Option<String>,
    child: Child,
    client: Client,
    log: NamedTempFile,
}

/// A sandbox with the project APP.
pub fn project(postgres: Option<&str>) -> Sandbox {
    let sandbox = Sandbox::on(postgres);
    sandbox.json(&["init", "APP"]);
    sandbox
}

pub fn client() -> Client {
    let builder = scrumline_net::http_client(&"http://127.0.0.1".parse().unwrap()).unwrap();
    builder
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(
            began.elapsed() < Duration::from_secs(30),
            "it never happened that {what}"
        );
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// The status, and the error's code if there is one.
pub fn outcome(request: RequestBuilder) -> (u16, String) {
    let response = request.send().unwrap();
    let status = response.status().as_u16();
    let is_error = status >= 400;
    let body: Value = if is_error {
        response.json().unwrap_or_default()
    } else {
        Value::Null
    };
    (
        status,
        body["error"]["code"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    )
}

/// As a browser would send it back.
pub fn cookie_of(response: &Response) -> String {
    response.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .to_owned()
}

/// Opens a login link, and gives the post that its button makes.
pub fn button_of(link: &str) -> RequestBuilder {
    let page = client().get(link).send().unwrap().text().unwrap();
    let origin = link.split_once("/login").unwrap().0;
    let fields = ["code", "page_secret"].map(|name| format!("{name}={}", field(&page, name)));
    client()
        .post(format!("{origin}/login"))
        .header("origin", origin)
        .body(fields.join("&"))
}

/// The value of a page's first field of this name.
#[track_caller]
pub fn field<'a>(page: &'a str, name: &str) -> &'a str {
    let (_, rest) = page
        .split_once(&format!("name=\"{name}\" value=\""))
        .unwrap_or_else(|| panic!("no {name} in {page}"));
    rest.split('"').next().unwrap()
}

impl Sandbox {
    pub fn serve(&self) -> Served {
        self.serve_with(&["serve"])
    }

    pub fn serve_with(&self, args: &[&str]) -> Served {
        self.serve_at(args, "127.0.0.1:0")
    }

    pub fn serve_at(&self, args: &[&str], address: &str) -> Served {
        Self::serve_by(self.local_command(&[args, &["--json", "--listen", address]].concat()))
    }

    /// `command` must start a server with `--json`.
    pub fn serve_by(mut command: Command) -> Served {
        let log = NamedTempFile::new().unwrap();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let mut served = Served {
            url: String::new(),
            login: None,
            child,
            client: client(),
            log,
        };
        let said: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("{}", served.log()));
        served.url = format!("http://{}", said["address"].as_str().unwrap());
        served.login = said["login"].as_str().map(str::to_owned);
        served
    }

    pub fn token(&self, name: &str, flags: &str) -> String {
        let args: Vec<_> = ["token", "create", name, "--scope"]
            .into_iter()
            .chain(flags.split(' '))
            .collect();
        self.json(&args)["token"].as_str().unwrap().to_owned()
    }

    /// For what the command line does only after a person's yes.
    pub fn confirmed_session(&self) -> Session {
        let workspace = self.workspace().unwrap();
        let person = Caller::logged_in(&workspace).confirmed(|| Ok(())).unwrap();
        Session::open(workspace, person, None).unwrap()
    }

    pub fn approve_token(&self, name: &str) -> String {
        let wanted = CreateToken {
            name: name.to_owned(),
            scope: Scope::Approve,
            agent: false,
            only: Sight::ALL,
        };
        self.confirmed_session().call(wanted).unwrap().token
    }
}

impl Served {
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    /// The answer of a call that must succeed.
    #[track_caller]
    pub fn call(&self, token: &str, tool: &str, arguments: Value) -> Value {
        let response = self
            .post(&format!("/api/v1/{tool}"))
            .bearer_auth(token)
            .json(&arguments)
            .send()
            .unwrap();
        assert_eq!(
            response.status(),
            200,
            "{tool}: {}",
            response.text().unwrap()
        );
        response.json().unwrap()
    }

    #[track_caller]
    pub fn page(&self, token: &str, path: &str) -> String {
        let response = self.get(path).bearer_auth(token).send().unwrap();
        assert_eq!(
            response.status(),
            200,
            "{path}: {}",
            response.text().unwrap()
        );
        response.text().unwrap()
    }

    /// Each version that the event stream tells of.
    pub fn versions(&self, token: &str) -> impl Iterator<Item = u64> + use<> {
        let lines = BufReader::new(self.get("/events").bearer_auth(token).send().unwrap()).lines();
        lines
            .map_while(Result::ok)
            .filter_map(|line| line.strip_prefix("data: ")?.parse().ok())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// As a service manager would. Returns the exit status.
    pub fn terminate(&mut self) -> Option<i32> {
        Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", self.child.id())])
            .status()
            .unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
