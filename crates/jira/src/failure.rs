//! What can go wrong while talking to Jira, and how each is put to the user.

use std::fmt;
use std::time::Duration;

use scrumline_core::{Code, Error, ProjectKey, text};
use scrumline_net::Insecure;

/// Each connection may hold this much. Issues that come to more together are read one by one.
pub(crate) const MOST_MEGABYTES: u64 = 30;

const AGILE_SCOPES: &str =
    "read:board-scope:jira-software, read:sprint:jira-software and read:project:jira";

#[derive(Debug, Clone)]
pub enum Failure {
    NeedsEmail,
    NotJira,
    NoClient(Error),
    Insecure(Insecure),
    Redirected,
    Unauthorized {
        path: String,
    },
    /// Any other 4xx. `said` is in the account's language, so it is only ever shown.
    Refused {
        path: String,
        status: u16,
        said: String,
    },
    WebPage {
        path: String,
    },
    Unreadable {
        path: String,
        cause: String,
    },
    TooLarge {
        path: String,
    },
    Unavailable {
        cause: String,
        attempts: usize,
    },
    /// It keeps failing or timing out, perhaps only on this request.
    Strained {
        cause: String,
        attempts: usize,
    },
    Throttled {
        wait: Duration,
    },
    /// A list that cannot be read to its end.
    Incomplete(&'static str),
    /// A board that nothing can be said without.
    OfBoard {
        name: String,
        cause: Box<Failure>,
    },
    NoSprintField,
    UnknownProject(ProjectKey),
    RenamedProject {
        old: ProjectKey,
        new: String,
    },
    UnknownField {
        setting: &'static str,
        given: String,
    },
}

impl Failure {
    /// Data Center did not understand a query. Cloud finds nothing for one instead.
    pub fn is_bad_query(&self) -> bool {
        self.has_status(&[400])
    }

    /// A bulk read is not offered, or gives too much at once. Reading issue by issue may still serve.
    pub(crate) fn is_against_bulk(&self) -> bool {
        self.has_status(&[404, 405, 410, 501]) || matches!(self, Failure::TooLarge { .. })
    }

    /// A request about another board, or about fewer issues, may well succeed.
    pub(crate) fn may_be_particular(&self) -> bool {
        matches!(
            self,
            Failure::Strained { .. } | Failure::Unreadable { .. } | Failure::TooLarge { .. }
        )
    }

    /// As that of the board with this name.
    pub fn of_board(&self, name: &str) -> Failure {
        Failure::OfBoard {
            name: name.to_owned(),
            cause: Box::new(self.clone()),
        }
    }

    /// To follow the name of the one board or issue that could not be read.
    pub fn in_brief(&self) -> String {
        match self {
            Failure::Strained { cause, .. } => format!("Jira failed: {cause}"),
            Failure::Refused { status, .. } => format!("Jira answered {status}"),
            other => Error::from(other.clone()).message,
        }
    }

    pub(crate) fn has_status(&self, statuses: &[u16]) -> bool {
        matches!(self, Failure::Refused { status, .. } if statuses.contains(status))
    }

    /// Jira is up and will not give this answer, so asking again is of no use.
    pub(crate) fn is_refusal(&self) -> bool {
        use Failure::*;
        matches!(
            self,
            Unauthorized { .. } | Refused { .. } | Redirected | WebPage { .. } | Unreadable { .. }
        )
    }
}

/// For an answer that we can do without. An outage is still a failure.
pub(crate) fn optional<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(failure) if failure.is_refusal() => Ok(None),
        other => other.map(Some),
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        let sign_on = "Check JIRA_URL, with any path such as /jira; a proxy or single sign-on must let API tokens through";
        match failure {
            Failure::NeedsEmail => {
                Error::invalid(Code::JiraEmailMissing, "This is Jira Cloud, and JIRA_EMAIL is not set")
                    .hint("Set JIRA_EMAIL to the address of the account that made the token")
            }
            Failure::NotJira => Error::failed(Code::NotJira, "No Jira answers at JIRA_URL")
                .hint("Set it to the site's address, like https://acme.atlassian.net or https://example.com/jira"),
            Failure::NoClient(error) => error,
            Failure::Insecure(Insecure { cause, hint }) => {
                Error::failed(Code::JiraTls, format!("Cannot make a secure connection to Jira: {cause}")).hint(hint)
            }
            Failure::Redirected => {
                Error::failed(Code::JiraRedirected, "Jira sent the request elsewhere, perhaps to a login page")
                    .hint(sign_on)
            }
            Failure::Unauthorized { path } if path.contains("/agile/") => {
                Error::failed(Code::JiraUnauthorized, "Jira does not let this token read boards and sprints")
                    .hint(format!("A scoped token needs {AGILE_SCOPES}"))
            }
            Failure::Unauthorized { .. } => Error::failed(
                Code::JiraUnauthorized,
                "Jira did not accept the token: it is wrong, expired or lacks a scope",
            )
            .hint(
                "Put a new token in JIRA_API_TOKEN. On Cloud, JIRA_EMAIL must be its owner's, \
                     and a scoped token needs read:jira-work and read:jira-user",
            ),
            Failure::Refused { path, status, said } => {
                let said = if said.is_empty() { said } else { format!(": {said}") };
                Error::failed(Code::JiraRefused, format!("Jira answered {status} to {path}{said}"))
                    .hint("Check what the account may see in Jira, then run `scrumline doctor`")
            }
            Failure::WebPage { path } => {
                Error::failed(Code::JiraUnreadable, format!("Jira answered {path} with a web page, perhaps a login page"))
                    .hint(sign_on)
            }
            Failure::Unreadable { path, cause } => {
                Error::failed(Code::JiraUnreadable, format!("Cannot read Jira's answer to {path}: {cause}"))
                    .hint("Try again, and report this if it lasts")
            }
            Failure::TooLarge { path } => {
                Error::failed(Code::JiraTooLarge, format!("Jira's answer to {path} is over the limit of {MOST_MEGABYTES} MB"))
                    .hint("Check JIRA_URL. If that names one issue, shorten it in Jira or hide it from the account")
            }
            Failure::Unavailable { cause, attempts } | Failure::Strained { cause, attempts } => {
                let attempts = text::count(attempts, "attempt");
                Error::failed(Code::JiraUnavailable, format!("Jira is not available after {attempts}: {cause}")).hint(
                    "Check JIRA_URL and the network and try again; for a slow server, raise [jira] timeout_seconds",
                )
            }
            Failure::Throttled { wait } => {
                Error::failed(Code::JiraRateLimited, "Jira is limiting this account's requests (429)")
                    .hint(format!("Try again in {} s; what was already read is kept", wait.as_secs().max(1)))
            }
            Failure::Incomplete(why) => Error::failed(Code::JiraIncomplete, format!("The read is incomplete: {why}"))
                .hint("Try again; what was already read is kept"),
            Failure::OfBoard { name, cause } => {
                let message = format!("The board {} could not be read: {}", text::quoted(&name), cause.in_brief());
                Error { message, ..Error::from(*cause) }.hint("Check that the board opens in Jira, and try again")
            }
            Failure::NoSprintField => {
                Error::failed(Code::NoSprintField, "The board has sprints, but Jira shows this account no Sprint field")
                    .hint("Ask a Jira administrator for access to Jira Software, and to show Sprint in the project's field configuration")
            }
            Failure::UnknownProject(key) => {
                Error::invalid(Code::UnknownProject, format!("Jira has no project {key} that this account may browse"))
                    .hint("Check the key, which is the PAY of PAY-12, and the account's Browse Projects permission")
            }
            Failure::RenamedProject { old, new } => {
                let new = text::shorten(&new, 64);
                Error::invalid(Code::UnknownProject, format!("Project {old} is now called {new} in Jira"))
                    .hint(format!("Use --project {new}"))
            }
            Failure::UnknownField { setting, given } => {
                Error::invalid(Code::UnknownField, format!("Jira has no field {}", text::quoted(&given)))
                    .hint(format!("Set [jira] {setting} to a field's name, or to an id like customfield_10016"))
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Error::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for Failure {}
