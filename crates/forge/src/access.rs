//! Where a forge is, and who we are there.

use scrumline_core::{Code, Error, Result};
use secrecy::SecretString;
use url::Url;

use crate::repository::Forge;

const GRAPHQL_VARIABLE: &str = "GITHUB_GRAPHQL_URL";

/// A forge's token and addresses, checked.
#[derive(Debug, Clone)]
pub struct Access {
    pub(crate) forge: Forge,
    pub(crate) token: SecretString,
    /// The root of the REST API.
    pub(crate) rest: Url,
    /// Only GitHub's is used.
    pub(crate) graphql: Url,
}

impl Access {
    /// `variable` gives the value of an environment variable, or `None` for one that is unset or empty.
    pub fn from_variables<'a>(
        forge: Forge,
        variable: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<Self> {
        let name = forge.token_variable();
        let token = variable(name).map(str::trim).ok_or_else(|| {
            Error::invalid(Code::ForgeNotSetUp, format!("{name} is not set")).hint(format!(
                "Set it to a {forge} token; docs/pull-requests.md says which kind"
            ))
        })?;
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid(
                Code::ForgeNotSetUp,
                format!("{name} holds spaces or other odd characters"),
            )
            .hint("Copy the token again, with nothing around it"));
        }
        let given = |name| variable(name).map(|text| address(name, text)).transpose();
        let root = given(forge.address_variable())?;
        let (rest, graphql) = match forge {
            Forge::GitHub => github_addresses(root, given(GRAPHQL_VARIABLE)?),
            Forge::GitLab => {
                let site = root.unwrap_or_else(|| public("https://gitlab.com"));
                (
                    with_ending(&site, "/api/v4", "/api/v4"),
                    with_ending(&site, "/api/v4", "/api/graphql"),
                )
            }
        };
        Ok(Self {
            forge,
            token: token.into(),
            rest,
            graphql,
        })
    }

    /// The server's name, with its port if that is unusual.
    pub fn host(&self) -> &str {
        self.rest.authority()
    }

    /// Where people browse it, as far as the address of its API tells. Like `https://github.com`.
    pub fn site(&self) -> String {
        let host = self.host();
        let is_hosted = host == "api.github.com" || host.ends_with(".ghe.com");
        let site = host.strip_prefix("api.").filter(|_| is_hosted);
        format!("{}://{}", self.rest.scheme(), site.unwrap_or(host))
    }
}

/// Either follows from the other, so a token for a server of one's own never goes to the public one.
fn github_addresses(rest: Option<Url>, graphql: Option<Url>) -> (Url, Url) {
    let rest = rest.unwrap_or_else(|| match &graphql {
        Some(url) if path(url).ends_with("/api/graphql") => with_ending(url, "/graphql", "/v3"),
        Some(url) => with_ending(url, "/graphql", ""),
        None => public("https://api.github.com"),
    });
    let graphql = graphql.unwrap_or_else(|| with_ending(&rest, "/v3", "/graphql"));
    (rest, graphql)
}

fn address(variable: &str, text: &str) -> Result<Url> {
    let whole = if text.contains("://") {
        text.to_owned()
    } else {
        format!("https://{text}")
    };
    let mut url = scrumline_net::secure_url(variable, &whole)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            Code::BadUrl,
            format!("{variable} holds a user name or password"),
        )
        .hint("Take them out"));
    }
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

fn public(address: &str) -> Url {
    Url::parse(address).expect("a whole address")
}

fn path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

/// With `new` at the end of its path, in place of `old` if that is there.
fn with_ending(url: &Url, old: &str, new: &str) -> Url {
    let mut changed = url.clone();
    changed.set_path(&format!(
        "{}{new}",
        path(url).strip_suffix(old).unwrap_or(path(url))
    ));
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(forge: Forge, name: &str, value: &str) -> Result<Access> {
        Access::from_variables(forge, |asked| {
            if asked == name {
                Some(value)
            } else {
                asked.ends_with("TOKEN").then_some("hunter2")
            }
        })
    }

    #[test]
    fn either_of_githubs_addresses_gives_the_other() {
        for (rest, graphql) in [
            (
                "https://git.example.com/api/v3",
                "https://git.example.com/api/graphql",
            ),
            (
                "https://api.acme.example.com/",
                "https://api.acme.example.com/graphql",
            ),
        ] {
            for (name, value) in [("GITHUB_API_URL", rest), (GRAPHQL_VARIABLE, graphql)] {
                let access = access(Forge::GitHub, name, value).unwrap();
                assert_eq!(
                    [access.rest.as_str(), access.graphql.as_str()],
                    [rest, graphql]
                );
            }
        }
    }

    #[test]
    fn gitlab_is_named_by_its_site_or_its_api() {
        for given in [
            "example.com/gitlab",
            "https://example.com/gitlab/",
            "https://example.com/gitlab/api/v4/",
        ] {
            assert_eq!(
                access(Forge::GitLab, "GITLAB_URL", given)
                    .unwrap()
                    .rest
                    .as_str(),
                "https://example.com/gitlab/api/v4"
            );
        }
    }

    #[test]
    fn secrets_are_not_repeated() {
        for (name, value) in [
            ("GITLAB_URL", "http://example.com/hunter2"),
            ("GITLAB_URL", "https://a:hunter2@example.com"),
            ("GITLAB_TOKEN", "hunter2 x"),
        ] {
            assert!(
                !access(Forge::GitLab, name, value)
                    .unwrap_err()
                    .to_string()
                    .contains("hunter2")
            );
        }
        assert!(!format!("{:?}", access(Forge::GitHub, "", "")).contains("hunter2"));
    }
}
