//! What a runner knows of its own machine. Every program that it starts is named here, and never by the record.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use scrumline_api::runs::steps::LeaseTargets;
use scrumline_core::Result;
use scrumline_core::runs::Role;
use scrumline_core::runs::settings::{self, AgentSettings, RepositorySettings, RunnerSettings};
use scrumline_forge::{Forge, Repository};
use scrumline_git::{Variables, may_be_secret};

/// Where this is set, `scrumline` does not use the logins that `connect` has saved.
pub const NO_LOGIN_VARIABLE: &str = "SCRUMLINE_NO_LOGIN";

/// Hiding a shorter value would garble logs, and no forge issues one.
const SHORTEST_TOKEN: usize = 8;
const CREDENTIAL_ENDINGS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];

/// Not `Debug`, since it holds secrets.
pub struct Machine {
    pub settings: RunnerSettings,
    pub repositories: BTreeMap<String, RepositorySettings>,
    pub environment: BTreeMap<String, String>,
    /// The variables that open the store. The settings may not pass them to an agent or a check.
    pub secret_variables: Vec<String>,
    /// The server's, so that it can be kept out of logs, commits and the record.
    pub token: Option<String>,
    /// Scrumline's own binary.
    pub program: PathBuf,
    /// What relative paths in the settings are read from.
    pub settings_folder: PathBuf,
    /// Holds each team's clones and logs.
    pub runners_folder: PathBuf,
    /// Holds each team's worktrees.
    pub work_folder: PathBuf,
}

/// Paths that are added to a sandbox.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

impl Extra {
    pub fn extend(&mut self, more: Self) {
        self.read.extend(more.read);
        self.write.extend(more.write);
    }
}

impl Machine {
    /// A repository that may be merged into.
    pub(crate) fn repository(&self, name: &str) -> Result<&RepositorySettings> {
        let repository = settings::usable_repository(&self.repositories, name)?;
        self.refuse_secrets(&repository.env)?;
        Ok(repository)
    }

    /// Where its stories land through pull requests, if its settings say.
    pub(crate) fn forge_repository(&self, name: &str) -> Result<Option<Repository>> {
        let Some((forge, path)) = forge_of(self.repository(name)?) else {
            return Ok(None);
        };
        let path = path.parse()?;
        Ok(Some(Repository { forge, path }))
    }

    pub(crate) fn agent(&self, role: Role) -> Result<&AgentSettings> {
        let agent = self.settings.usable_agent(role)?;
        self.refuse_secrets(&agent.env)?;
        Ok(agent)
    }

    /// A `read` and a `write` of the settings, as whole paths.
    pub(crate) fn granted(&self, read: &[PathBuf], write: &[PathBuf]) -> Extra {
        let whole = |path: &PathBuf| match (path.strip_prefix("~"), self.variable("HOME")) {
            (Ok(place), Some(home)) => Path::new(home).join(place),
            _ => self.settings_folder.join(path),
        };
        Extra {
            read: read.iter().map(whole).collect(),
            write: write.iter().map(whole).collect(),
        }
    }

    /// All that the settings grant, each with the name of its section.
    pub(crate) fn grants(&self) -> Vec<(String, Extra)> {
        let roles = [Role::Developer, Role::Reviewer, Role::ProductOwner].into_iter();
        let agents = roles.filter_map(|role| {
            let agent = self.settings.agent(role)?;
            let section = format!("runner.agents.{}", role.as_str());
            Some((section, self.granted(&agent.read, &agent.write)))
        });
        let repositories = self.repositories.iter().map(|(name, it)| {
            (
                format!("repositories.{name}"),
                self.granted(&it.read, &it.write),
            )
        });
        agents.chain(repositories).collect()
    }

    pub(crate) fn address_of(&self, repository: &RepositorySettings) -> String {
        scrumline_git::address(&repository.url, &self.settings_folder)
    }

    pub(crate) fn lease_target(&self, repository: &RepositorySettings) -> String {
        lease_target(&self.address_of(repository), &repository.branch)
    }

    pub(crate) fn lease_targets(&self) -> LeaseTargets {
        self.repositories
            .iter()
            .map(|(name, repository)| (name.clone(), self.lease_target(repository)))
            .collect()
    }

    /// For agents, checks and git on this machine.
    pub(crate) fn variables(&self, named: &[String]) -> Variables {
        Variables::bare(|name| self.variable(name), named)
            .set(NO_LOGIN_VARIABLE, "1")
            .withhold(self.credentials())
    }

    pub(crate) fn variables_for_remote(&self, named: &[String]) -> Variables {
        Variables::for_remote(|name| self.variable(name), named).withhold(self.credentials())
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str)
    }

    /// Whoever they are for, since a copied file or a set-up may show one program another's.
    fn credentials(&self) -> impl Iterator<Item = &str> {
        let is_credential = |name: &String| {
            CREDENTIAL_ENDINGS.iter().any(|it| name.ends_with(it))
                || name.contains("WEBHOOK_URL")
                || self.secret_variables.contains(name)
        };
        let variables = self.environment.iter();
        let named =
            variables.filter(move |(name, value)| is_credential(name) && may_be_secret(value));
        named.map(|(_, value)| value.as_str()).chain(self.tokens())
    }

    /// The server's and the forges'. With one of them, an agent could merge its own work.
    fn tokens(&self) -> impl Iterator<Item = &str> {
        let forges = self
            .forge_variables()
            .filter_map(|name| self.variable(name));
        let forges = forges
            .map(str::trim)
            .filter(|token| token.len() >= SHORTEST_TOKEN);
        self.token.as_deref().into_iter().chain(forges)
    }

    fn forge_variables(&self) -> impl Iterator<Item = &'static str> {
        let forges = self.repositories.values().filter_map(forge_of);
        forges.map(|(forge, _)| forge.token_variable())
    }

    /// A token is refused under any name.
    fn refuse_secrets(&self, named: &[String]) -> Result<()> {
        let holds_token = |value: &str| self.tokens().any(|token| value.contains(token));
        settings::refuse_secrets(named, |name| {
            self.secret_variables.iter().any(|secret| secret == name)
                || self.forge_variables().any(|secret| secret == name)
                || self.variable(name).is_some_and(holds_token)
        })
    }
}

fn forge_of(repository: &RepositorySettings) -> Option<(Forge, &str)> {
    match (&repository.github, &repository.gitlab) {
        (Some(path), _) => Some((Forge::GitHub, path)),
        (None, Some(path)) => Some((Forge::GitLab, path)),
        (None, None) => None,
    }
}

/// The SSH and HTTPS addresses of one repository give the same, with no port and no password.
fn lease_target(address: &str, branch: &str) -> String {
    let address = address.to_lowercase();
    let (host, path) = match address.split_once("://") {
        Some((_, url)) => url.split_once('/').unwrap_or((url, "")),
        None if address.starts_with('/') => ("", address.as_str()),
        None => address.split_once(':').unwrap_or(("", &address)),
    };
    let host = host.rsplit_once('@').map_or(host, |(_, host)| host);
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let path = path.trim_matches('/').trim_end_matches(".git");
    format!("{host}/{path} {branch}")
}

#[cfg(test)]
mod tests {
    use super::lease_target;

    #[test]
    fn every_address_of_a_repository_names_one_lease() {
        for address in [
            "git@git.example:Shop/app.git",
            "git.example:/shop/app",
            "ssh://git@git.example:2222/shop/app.git",
            "https://ana:secret@git.example/shop/app/",
        ] {
            assert_eq!(lease_target(address, "main"), "git.example/shop/app main");
        }
        for address in ["/srv/a@b:c/app.git", "file:///srv/a@b:c/app.git"] {
            assert_eq!(lease_target(address, "main"), "/srv/a@b:c/app main");
        }
    }
}
