//! Signing in: which kind of Jira this is, where its API lives, and who we are there.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use scrumline_core::ProjectKey;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::access::GATEWAY_PATH;
use crate::failure::optional;
use crate::http::{Http, Scheme};
use crate::{Access, Failure, Settings, paging, wire};

/// A token that Jira has accepted. Its copies share their connections.
#[derive(Clone)]
pub struct Account {
    pub(crate) http: Http,
    pub(crate) me: wire::User,
    server: Server,
    clock: Option<Timestamp>,
}

/// A reader of one project. It has no way to write, and reads only that project's issues whole.
#[derive(Clone)]
pub struct Client {
    pub account: Account,
    pub(crate) project: ProjectKey,
    pub(crate) settings: Settings,
}

/// What was learnt about `JIRA_URL`, worth remembering to save requests.
///
/// It holds no address to send a token to: that always follows from `JIRA_URL`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Server {
    url: String,
    pub deployment: Deployment,
    /// Set when the token turned out to work only at the gateway.
    cloud_id: Option<String>,
    /// Where people browse, with no final slash. Unknown if the gateway does not say.
    pub site: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deployment {
    Cloud,
    DataCenter,
}

impl Account {
    /// Proves the token with `/myself`, since most reads answer a bad one with an empty list.
    pub fn sign_in(
        access: &Access,
        settings: &Settings,
        remembered: Option<&Server>,
    ) -> Result<Account, Failure> {
        let mut http = Http::new(access, settings.timeout())?;
        let mut session = None;
        if let Some(server) = remembered.filter(|server| server.url == access.base()) {
            session = match ask_who(&mut http, access, server.clone()) {
                Err(Failure::NeedsEmail) => None,
                other => optional(other)?,
            };
        }
        let Session { server, me, clock } =
            session.map_or_else(|| discover(&mut http, access), Ok)?;
        Ok(Account {
            http,
            me,
            server,
            clock,
        })
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    pub fn name(&self) -> &str {
        self.me
            .display_name
            .as_deref()
            .or(self.me.id())
            .unwrap_or_default()
    }

    /// The zone in which Jira reads the dates of this account's queries.
    pub fn zone(&self) -> Option<TimeZone> {
        TimeZone::get(self.me.time_zone.as_deref()?).ok()
    }

    /// The server's time when we signed in.
    pub fn clock(&self) -> Option<Timestamp> {
        self.clock
    }

    /// For requests that we can do without, or can ask in another way. An outage still gets the usual attempts.
    pub(crate) fn giving_up_after(&self, attempts: usize) -> Account {
        let mut account = self.clone();
        account.http.most_on_strain = attempts;
        account
    }

    pub(crate) fn is_cloud(&self) -> bool {
        self.server.deployment == Deployment::Cloud
    }

    pub(crate) fn get<T: DeserializeOwned>(
        &self,
        operation: &str,
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        self.http
            .get(&self.server.deployment.path(operation), query)?
            .json()
    }

    pub(crate) fn agile<T: DeserializeOwned>(
        &self,
        operation: &str,
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        self.http
            .get(&format!("/rest/agile/1.0/{operation}"), query)?
            .json()
    }

    pub(crate) fn agile_list<T: DeserializeOwned>(
        &self,
        operation: &str,
        query: &[(&str, &str)],
        id: fn(&T) -> wire::Id,
    ) -> Result<Vec<T>, Failure> {
        let most = paging::AGILE_PAGE.to_string();
        let page = |start: &str| {
            self.agile(
                operation,
                &[query, &[("startAt", start), ("maxResults", &most)]].concat(),
            )
        };
        paging::all(page, id)
    }
}

impl Client {
    pub fn new(account: Account, project: &ProjectKey, settings: &Settings) -> Client {
        Client {
            account,
            project: project.clone(),
            settings: settings.clone(),
        }
    }

    pub(crate) fn giving_up_after(&self, attempts: usize) -> Client {
        Client::new(
            self.account.giving_up_after(attempts),
            &self.project,
            &self.settings,
        )
    }

    pub(crate) fn is_cloud(&self) -> bool {
        self.account.is_cloud()
    }

    pub(crate) fn get<T: DeserializeOwned>(
        &self,
        operation: &str,
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        self.account.get(operation, query)
    }
}

impl Deployment {
    pub(crate) fn path(self, operation: &str) -> String {
        format!(
            "/rest/api/{}/{operation}",
            if self == Deployment::Cloud { 3 } else { 2 }
        )
    }
}

struct Session {
    server: Server,
    me: wire::User,
    clock: Option<Timestamp>,
}

fn discover(http: &mut Http, access: &Access) -> Result<Session, Failure> {
    let server = identify(http, access)?;
    let refusal = match ask_who(http, access, server.clone()) {
        Err(refusal)
            if refusal.is_refusal()
                && server.deployment == Deployment::Cloud
                && !access.is_gateway() =>
        {
            refusal
        }
        other => return other,
    };
    // A scoped token looks like any other, and only the gateway accepts it.
    http.scheme = Scheme::Anonymous;
    let tenant = optional(
        http.get("/_edge/tenant_info", &[])
            .and_then(|answer| answer.json::<wire::TenantInfo>()),
    )?;
    let Some(tenant) = tenant else {
        return Err(refusal);
    };
    optional(ask_who(
        http,
        access,
        Server {
            cloud_id: Some(tenant.cloud_id),
            ..server
        },
    ))?
    .ok_or(refusal)
}

fn identify(http: &mut Http, access: &Access) -> Result<Server, Failure> {
    let url = access.base().to_owned();
    http.base.clone_from(&url);
    if access.is_gateway() {
        http.scheme = Scheme::Basic;
        access.email.as_ref().ok_or(Failure::NeedsEmail)?;
        let site = optional(server_info(http))?.and_then(|info| browsable(&info.base_url?));
        return Ok(Server {
            url,
            deployment: Deployment::Cloud,
            cloud_id: None,
            site,
        });
    }
    // Until the kind of server is known, so is not the way to present the token.
    let mut info = Err(Failure::NotJira);
    for scheme in access
        .email
        .as_ref()
        .map(|_| Scheme::Basic)
        .into_iter()
        .chain([Scheme::Bearer, Scheme::Anonymous])
    {
        http.scheme = scheme;
        info = server_info(http);
        if !info
            .as_ref()
            .is_err_and(|failure| failure.is_refusal() && !failure.has_status(&[404]))
        {
            break;
        }
    }
    let info = info.map_err(|failure| {
        if failure.has_status(&[404]) {
            Failure::NotJira
        } else {
            failure
        }
    })?;
    let is_cloud = info
        .deployment_type
        .is_some_and(|kind| kind.eq_ignore_ascii_case("cloud"));
    let deployment = if is_cloud {
        Deployment::Cloud
    } else {
        Deployment::DataCenter
    };
    Ok(Server {
        site: Some(url.clone()),
        url,
        deployment,
        cloud_id: None,
    })
}

fn server_info(http: &Http) -> Result<wire::ServerInfo, Failure> {
    http.get("/rest/api/2/serverInfo", &[])?.json()
}

fn ask_who(http: &mut Http, access: &Access, server: Server) -> Result<Session, Failure> {
    http.scheme = match server.deployment {
        Deployment::Cloud => access
            .email
            .as_ref()
            .map(|_| Scheme::Basic)
            .ok_or(Failure::NeedsEmail)?,
        Deployment::DataCenter => Scheme::Bearer,
    };
    http.base = server
        .cloud_id
        .as_ref()
        .and_then(|id| access.gateway(id))
        .unwrap_or_else(|| access.base().to_owned());
    let path = server.deployment.path("myself");
    let unauthorized = || Failure::Unauthorized { path: path.clone() };
    let answer = http.get(&path, &[]).map_err(|failure| {
        if failure.has_status(&[403]) {
            unauthorized()
        } else {
            failure
        }
    })?;
    let me: wire::User = answer.json()?;
    me.id().ok_or_else(unauthorized)?;
    Ok(Session {
        server,
        me,
        clock: answer.date(),
    })
}

/// The address goes into links, so it must be a plain web address and not the gateway's.
fn browsable(address: &str) -> Option<String> {
    let url = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "https" | "http"))?;
    let url = Some(url).filter(|url| !url.path().starts_with(GATEWAY_PATH))?;
    Some(format!(
        "{}{}",
        url.origin().ascii_serialization(),
        url.path().trim_end_matches('/')
    ))
}
