use schemars::JsonSchema;
use scrumline_core::Actor;
use scrumline_source::account;
use serde::Deserialize;

/// A person's ids in other services.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Person {
    /// Their account id, or user name on Data Center.
    pub jira: Option<String>,
    /// Their login.
    pub github: Option<String>,
    /// Their user name.
    pub gitlab: Option<String>,
    /// Their display name, e-mail address or id.
    pub linear: Option<String>,
    /// Their member id.
    pub slack: Option<String>,
    /// Their sign-in address or Entra object id.
    pub teams: Option<String>,
    /// Their user id.
    pub discord: Option<String>,
    /// Their user name.
    pub mattermost: Option<String>,
    /// Their user id, which is all digits.
    pub google_chat: Option<String>,
}

impl Person {
    /// Under their entry's `name`, with their account at each source.
    pub fn actor(&self, name: &str) -> Actor {
        let others = [("github", &self.github), ("linear", &self.linear)];
        let others = others
            .into_iter()
            .filter_map(|(service, id)| Some(account(service, id.as_ref()?)));
        let mut accounts = self.jira.clone().into_iter().chain(others);
        Actor {
            account: accounts.next(),
            other_accounts: accounts.collect(),
            ..Actor::person(name)
        }
    }
}
