//! The environments of the programs that we start. Each is a list of what may pass, never of what may not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

const BARE: &str = "PATH HOME USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ TMPDIR XDG_CONFIG_HOME XDG_CACHE_HOME
    XDG_DATA_HOME XDG_STATE_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CARGO_HOME RUSTUP_HOME JAVA_HOME GOPATH
    CODEX_HOME CLAUDE_CONFIG_DIR GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM";

const FOR_REMOTES: &str =
    "SSH_AUTH_SOCK GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_SSL_CAINFO DBUS_SESSION_BUS_ADDRESS
    XDG_RUNTIME_DIR GH_HOST GITLAB_HOST NO_PROXY no_proxy";
const SECRET_FOR_REMOTES: &str =
    "GH_TOKEN GITHUB_TOKEN GITLAB_TOKEN HTTPS_PROXY https_proxy HTTP_PROXY http_proxy";

/// Shorter values are settings like `1` or `true`, and hiding them would garble the output.
const SHORTEST_SECRET: usize = 12;

/// Gives a variable of this process by its name.
pub trait Lookup<'a>: Fn(&str) -> Option<&'a str> + Copy {}

impl<'a, F: Fn(&str) -> Option<&'a str> + Copy> Lookup<'a> for F {}

/// Not `Debug`, since it may hold secrets.
#[derive(Clone, Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    /// Each in every form that output may give it, the longest first.
    secrets: Vec<String>,
    /// Secrets that the program is not given, but might find.
    withheld: Vec<String>,
}

impl Variables {
    /// For agents and checks: what any program needs, and the variables that the settings name.
    pub fn bare<'a>(environment: impl Lookup<'a>, named: &[String]) -> Self {
        let bare = Self::default().pass(environment, BARE.split_whitespace());
        bare.pass_secrets(environment, named.iter().map(String::as_str))
            .set("TERM", "dumb")
            .set("GIT_TERMINAL_PROMPT", "0")
    }

    /// For programs that reach a repository's remote, and run no agent's code.
    pub fn for_remote<'a>(environment: impl Lookup<'a>, named: &[String]) -> Self {
        let variables =
            Self::bare(environment, named).pass(environment, FOR_REMOTES.split_whitespace());
        variables.pass_secrets(environment, SECRET_FOR_REMOTES.split_whitespace())
    }

    #[must_use]
    pub fn set(mut self, name: &str, value: impl Into<String>) -> Self {
        self.values.insert(name.to_owned(), value.into());
        self
    }

    /// Keeps a value that is there already.
    #[must_use]
    pub fn or_set(mut self, name: &str, value: impl Into<String>) -> Self {
        self.values.entry(name.to_owned()).or_insert(value.into());
        self
    }

    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.values.remove(name);
        self
    }

    /// Treats `secrets` as it does the credentials that it passes, without passing them.
    #[must_use]
    pub fn withhold(mut self, secrets: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for secret in secrets {
            self.add_secret(secret.as_ref());
            self.withheld.push(secret.as_ref().to_owned());
        }
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.values.iter()
    }

    /// For what a program wrote, on its way to a log or the store.
    pub fn hide_secrets(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| {
            if text.contains(secret) {
                text.replace(secret, "[hidden]")
            } else {
                text
            }
        })
    }

    /// The longest end of the text that more text could turn into a secret.
    pub fn unfinished_secret<'a>(&self, text: &'a str) -> &'a str {
        let longest = self.secrets.first().map_or(0, String::len);
        let starts = text.len().saturating_sub(longest)..text.len();
        let mut ends = starts.filter_map(|start| text.get(start..));
        ends.find(|end| self.secrets.iter().any(|secret| secret.starts_with(end)))
            .unwrap_or_default()
    }

    /// Whether the text holds a variable that is named like a credential. A model's name or an address may be in code.
    pub fn leak_in(&self, text: &str) -> bool {
        let is_credential = |name: &str| {
            ["KEY", "TOKEN", "SECRET", "PASSWORD"]
                .iter()
                .any(|word| name.contains(word))
        };
        self.withheld.iter().any(|secret| text.contains(secret))
            || self.iter().any(|(name, value)| {
                is_credential(name) && self.secrets.contains(value) && text.contains(value)
            })
    }

    fn pass<'a, 'e>(
        self,
        environment: impl Lookup<'e>,
        names: impl Iterator<Item = &'a str>,
    ) -> Self {
        names
            .filter_map(|name| Some((name, environment(name)?)))
            .fold(self, |all, (name, value)| all.set(name, value))
    }

    fn pass_secrets<'a, 'e>(
        mut self,
        environment: impl Lookup<'e>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        for value in names.clone().filter_map(&environment) {
            if may_be_secret(value) {
                self.add_secret(value);
            }
        }
        self.pass(environment, names)
    }

    /// Agents quote what they read in JSON, and a secret of several lines arrives a line at a time.
    fn add_secret(&mut self, secret: &str) {
        let lines = secret.lines().map(str::trim);
        for part in lines
            .filter(|line| line.len() >= SHORTEST_SECRET)
            .chain([secret])
        {
            let quoted = part
                .replace('\\', r"\\")
                .replace('"', r#"\""#)
                .replace('\n', r"\n");
            for form in [part.to_owned(), quoted] {
                if !self.secrets.contains(&form) {
                    self.secrets.push(form);
                }
            }
        }
        // Hiding one that is part of another would leave the rest of that showing.
        self.secrets.sort_by_key(|secret| Reverse(secret.len()));
    }
}

/// Whether a value is neither a short setting nor a path.
pub fn may_be_secret(value: &str) -> bool {
    value.len() >= SHORTEST_SECRET && !value.starts_with('/')
}
