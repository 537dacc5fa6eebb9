//! One request from someone who is logged in, and all that a page may do on their behalf.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use jiff::Timestamp;
use scrumline_api::backlog::Overview;
use scrumline_api::insight::{GetRecordStatus, RecordStatus};
use scrumline_api::{Metadata, Tool};
use scrumline_app::gate::{Entry, Handler};
use scrumline_app::{Scope, Session};
use scrumline_core::team::Team;
use scrumline_core::workflow::Workflows;
use scrumline_core::{Calendar, Code, Error, Key, Origin, Project, ProjectKey, Result, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::viewpoint::{self, Opening, Viewpoint};
use crate::app::App;
use crate::http::access::{self, Credential, LOGIN_COOKIE};
use crate::http::body;
use crate::http::identity::Identity;
use crate::http::live::Version;
use crate::http::pool::WorkQueue;
use crate::http::problem::{Answer, Problem};

#[derive(Clone)]
pub(super) struct Visit {
    pub app: Arc<App>,
    pub who: Identity,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub overview: Overview,
    /// All that the visitor may see, in order of name.
    pub teams: Arc<[Team]>,
    /// The one that links keep. With none, they keep the project.
    pub team: Option<Team>,
    pub breadth: Breadth,
    /// Of whatever the page is about.
    pub status: RecordStatus,
    /// What is read for this visit is at least this new.
    pub version: Version,
    /// What was worked out before this erasure of restricted text may not be shown.
    pub latest_erasure: i64,
    /// The page holds an analysis that was read before it was made, and so is no newer than `version`.
    pub has_read_ahead: bool,
    /// The team in the address.
    named_team: Option<String>,
}

/// Whose work a page shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    Team,
    Project,
    AllTeams,
}

#[derive(Deserialize)]
struct InAddress {
    project: Option<ProjectKey>,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        Self::arrive(parts, app, Opening::Team).await
    }
}

/// A visit that is to every team from the start, so that nothing is asked about one team in vain.
pub(super) struct OfAllTeams(pub Visit);

/// Likewise, unless the address or the settings lead to one team or project.
pub(super) struct OfOneOrAll(pub Visit);

impl FromRequestParts<Arc<App>> for OfAllTeams {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        Visit::arrive(parts, app, Opening::AllTeams).await.map(Self)
    }
}

impl FromRequestParts<Arc<App>> for OfOneOrAll {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        Visit::arrive(parts, app, Opening::OneOrAll).await.map(Self)
    }
}

impl Visit {
    async fn arrive(parts: &mut Parts, app: &Arc<App>, opening: Opening) -> Answer<Self> {
        let cookie = || {
            app.cookie(&parts.headers, LOGIN_COOKIE)
                .map(|cookie| Credential::Cookie(cookie.to_owned()))
        };
        let credential = access::bearer(&parts.headers).or_else(cookie);
        if matches!(credential, Some(Credential::Cookie(_))) && !parts.method.is_safe() {
            access::require_own_page(&parts.headers)?;
        }
        let who = app.identify(parts, credential).await?;
        Ok(Self::begin(app, who, &parts.uri, &parts.headers, opening).await?)
    }

    async fn begin(
        app: &Arc<App>,
        mut who: Identity,
        uri: &Uri,
        headers: &HeaderMap,
        opening: Opening,
    ) -> Result<Self> {
        let live = app.live.clone();
        let names_a_project = who.project.is_some();
        let look = app.pool.run(WorkQueue::Read, Some(&who), move |session| {
            Ok((
                live.version(),
                session.latest_erasure()?,
                Viewpoint::find(session, names_a_project, opening)?,
            ))
        });
        let (version, latest_erasure, found) = look.await?;
        let named_team = who.team.take();
        who.team = found.team.as_ref().and_then(viewpoint::name_for_tools);
        who.project = found.project;
        Ok(Self {
            app: app.clone(),
            who,
            uri: uri.clone(),
            headers: headers.clone(),
            breadth: match found.team {
                _ if found.is_of_all_teams => Breadth::AllTeams,
                Some(_) => Breadth::Team,
                None => Breadth::Project,
            },
            overview: found.overview,
            teams: found.teams.into(),
            team: found.team,
            status: found.status,
            version,
            latest_erasure,
            has_read_ahead: false,
            named_team,
        })
    }

    pub async fn call<T: Handler<Output: Send> + Send + 'static>(
        &self,
        input: T,
    ) -> Result<T::Output> {
        let tool = Metadata::of::<T>();
        self.run(&tool, move |session| session.call(input)).await
    }

    /// For several light reads, which then wait for the store only once.
    pub async fn look<T: Send + 'static>(
        &self,
        calls: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in(WorkQueue::Read, calls).await
    }

    pub async fn call_by_name(&self, tool: &'static Entry, arguments: Value) -> Result<Value> {
        self.run(tool, move |session| tool.call(session, arguments))
            .await
    }

    async fn run<T: Send + 'static>(
        &self,
        tool: &Metadata,
        call: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let queue = self.app.pool.work_queue(&self.who, tool)?;
        self.run_in(queue, call).await
    }

    async fn run_in<T: Send + 'static>(
        &self,
        queue: WorkQueue,
        call: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let who = self.asker();
        let project = who.project.clone();
        let answer = self.app.pool.run(queue, Some(&who), move |session| {
            // Not even the server's own project narrows a page of all teams.
            session.project = project;
            call(session)
        });
        answer.await
    }

    /// The visitor, with the project and the team that the page is about.
    pub fn asker(&self) -> Identity {
        let mut who = self.who.clone();
        who.team.take_if(|_| self.breadth != Breadth::Team);
        who.project.take_if(|_| self.breadth == Breadth::AllTeams);
        who
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        body::query(&self.uri)
    }

    pub fn project(&self) -> Result<&Project> {
        self.overview.project.as_ref().ok_or_else(|| {
            if self.status.unread.is_empty() {
                return Error::invalid(Code::NoProject, "There is no project here yet")
                    .hint("Start a backlog with `scrumline init KEY`, or mirror a project of Jira, GitHub or Linear with `scrumline sync --project KEY`");
            }
            let message = format!("{} has not been read yet", text::list(&self.status.unread));
            let failure = self.status.failing_syncs.first();
            Error::invalid(Code::NoProject, message).hint(match failure {
                Some(failure) => format!("The sync is failing: {}", failure.error.message),
                None => "Try again once the first sync has begun".to_owned(),
            })
        })
    }

    /// Makes the visit one to the item's project, if that is here, and to its team.
    /// A team in the address is kept if it works in that project.
    pub async fn enter(&mut self, item: &Key) -> Result<()> {
        let project = item.project();
        let team = self.team.as_ref();
        let is_there = team.is_some_and(|it| it.is_whole_project && it.project.key == project);
        if is_there || !self.overview.projects.iter().any(|it| it.key == project) {
            return Ok(());
        }
        let works_there = team.is_some_and(|it| it.projects.contains(&project));
        let mut who = Identity {
            project: Some(project),
            team: self.named_team.clone().filter(|_| works_there),
            ..self.who.clone()
        };
        if who.team.is_none() {
            let item = item.clone();
            let pool = &self.app.pool;
            let owner = pool.run(WorkQueue::Read, Some(&who), move |it| it.owner_of(&item));
            who.team = owner.await?.map(|team| team.name);
        }
        *self = Self::begin(&self.app, who, &self.uri, &self.headers, Opening::Team).await?;
        Ok(())
    }

    /// Those that work in the project that the address names, or else all.
    pub fn teams_in_address(&self) -> Result<Vec<Team>> {
        let InAddress { project } = self.query()?;
        let is_there = |team: &&Team| {
            project
                .as_ref()
                .is_none_or(|key| team.projects.contains(key))
        };
        Ok(self.teams.iter().filter(is_there).cloned().collect())
    }

    /// Makes a visit that is to no team one to the only team that it could mean, if there is one.
    pub async fn settle_on_a_team(&mut self) -> Result<()> {
        if self.team.is_some() {
            return Ok(());
        }
        let teams = self.teams_in_address()?;
        let [team] = &teams[..] else {
            return Ok(());
        };
        let who = Identity {
            project: None,
            team: Some(team.name.clone()),
            ..self.who.clone()
        };
        *self = Self::begin(&self.app, who, &self.uri, &self.headers, Opening::Team).await?;
        Ok(())
    }

    /// For a page that shows more than one team's work. Its links still keep the team.
    pub async fn widen(&mut self, breadth: Breadth) -> Result<()> {
        let before = self.asker();
        self.breadth = breadth;
        let after = self.asker();
        if (before.project, before.team) != (after.project, after.team) {
            self.status = self.call(GetRecordStatus {}).await?;
        }
        Ok(())
    }

    pub fn is_mirror(&self) -> bool {
        self.project()
            .is_ok_and(|project| project.origin == Origin::Mirror)
    }

    /// Only whether to offer forms: the gate has the last word.
    pub fn can_write(&self) -> bool {
        self.who.caller.scope() >= Scope::Write
    }

    /// Likewise, for forms that change an item or a sprint.
    pub fn can_edit(&self) -> bool {
        self.can_write() && !self.is_mirror()
    }

    pub fn workflows(&self) -> &Workflows {
        &self.app.workspace.settings.states
    }

    pub fn now(&self) -> Timestamp {
        self.app.workspace.environment.now()
    }

    /// The team's, or else the project's.
    pub fn calendar(&self) -> Result<Calendar> {
        match &self.team {
            Some(team) => Ok(team.calendar.clone()),
            None => Ok(self.app.workspace.calendar(self.project()?)),
        }
    }

    /// What an address needs in order to stay with this team and project.
    pub fn place(&self) -> Vec<(&'static str, &str)> {
        let mut project = self.who.project.as_ref();
        let mut team = None;
        match &self.team {
            Some(chosen) if !chosen.is_whole_project => {
                team = Some(chosen.name.as_str());
                project = project.filter(|key| **key != chosen.project.key);
            }
            Some(_) if self.teams.len() == 1 => project = None,
            _ => {}
        }
        let team = team.map(|name| ("team", name));
        let project = project.map(|key| ("project", key.as_str()));
        team.into_iter().chain(project).collect()
    }

    /// An address that stays with this team and project.
    pub fn href(&self, path: &str, parameters: &[(&str, &str)]) -> String {
        address(path, &[&self.place()[..], parameters].concat())
    }

    /// Where a form posts to call a tool.
    pub fn action<T: Tool>(&self) -> String {
        self.href(&format!("/do/{}", T::NAME), &[])
    }
}

pub(super) fn address(path: &str, parameters: &[(&str, &str)]) -> String {
    if parameters.is_empty() {
        return path.to_owned();
    }
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(parameters)
        .finish();
    format!("{path}?{query}")
}

/// The address of one team's page.
pub(super) fn address_for(team: &Team, path: &str) -> String {
    match team.shown_name() {
        Some(name) => address(path, &[("team", name)]),
        None => address(path, &[("project", team.project.key.as_str())]),
    }
}
