//! Everything but the issues: the team, its cycles, and the workspace's names for what issues refer to by id.

use std::thread;

use scrumline_core::{Code, Error, ProjectKey, text};
use scrumline_net::parallel::join;
use serde_json::json;

use crate::access::TOKEN_VARIABLE;
use crate::client::Client;
use crate::failure::Failure;
use crate::operations::{CHILDREN_ELSEWHERE, CYCLES, LABELS, MILESTONES, PROJECTS, TEAM, USERS};
use crate::optional::Optional;
use crate::scope::Scope;
use crate::wire;

/// A team, and who is reading it.
pub(crate) struct Contact {
    pub team: wire::Team,
    pub viewer: wire::Named,
    /// Where people browse the workspace.
    pub site: String,
}

/// The same for every team.
pub(crate) struct Directory {
    pub users: Vec<wire::User>,
    pub labels: Vec<wire::Named>,
    pub projects: Vec<wire::Project>,
    pub milestones: Vec<wire::Milestone>,
}

pub(crate) struct Background {
    pub cycles: Vec<wire::Cycle>,
    /// Other teams' sub-issues of this team's issues. `None` if Linear would not list them.
    pub children_elsewhere: Option<Vec<wire::Child>>,
}

impl Contact {
    /// A team that is missing is an error, and never an empty one.
    pub fn make(client: &Client, scope: &Scope, project: &ProjectKey) -> Result<Self, Error> {
        let key = scope.team_of(project)?;
        let answer: wire::TeamAnswer = client.query(TEAM, &json!({ "key": key }))?;
        let mut teams = answer.teams.entries.into_iter();
        let team = teams.find(|team| team.key.eq_ignore_ascii_case(&key)).ok_or_else(|| {
            let key = text::quoted(&key);
            Error::failed(Code::UnknownProject, format!("Linear shows {TOKEN_VARIABLE} no team with the key {key}"))
                .hint(format!(
                    "Under [projects.{project}], `linear` is the ENG of ENG-12. A private team needs the key of one of its members"
                ))
        })?;
        Ok(Self {
            team,
            viewer: answer.viewer,
            site: format!("https://linear.app/{}", answer.organization.url_key),
        })
    }
}

impl Directory {
    pub fn read(client: &Client) -> Result<Self, Failure> {
        thread::scope(|threads| {
            let users = threads.spawn(|| client.all(USERS, json!({})));
            let projects = threads.spawn(|| client.all(PROJECTS, json!({})));
            let milestones = threads.spawn(|| client.all(MILESTONES, json!({})));
            let labels = match client.all(LABELS, json!({})) {
                // The issues that have them are asked instead.
                Err(failure) if failure.is_denial() => Vec::new(),
                labels => labels?,
            };
            let users = client.unless_denied(Optional::Authors, join(users))?;
            let projects = client.unless_denied(Optional::Releases, join(projects))?;
            let milestones = client.unless_denied(Optional::Releases, join(milestones))?;
            let mut projects: Vec<wire::Project> = projects.unwrap_or_default();
            let milestones: Vec<wire::Milestone> = milestones.unwrap_or_default();
            for project in milestones.iter().filter_map(|it| it.project.as_ref()) {
                if projects.iter().all(|known| known.id != project.id) {
                    projects.push(project.clone());
                }
            }
            Ok(Self {
                users: users.unwrap_or_default(),
                labels,
                projects,
                milestones,
            })
        })
    }
}

impl Background {
    pub fn read(client: &Client, team: &wire::Team) -> Result<Self, Failure> {
        thread::scope(|threads| {
            let children =
                threads.spawn(|| client.all(CHILDREN_ELSEWHERE, json!({ "team": team.id })));
            let cycles = if team.cycles_enabled {
                client.all(CYCLES, json!({ "team": team.id }))?
            } else {
                Vec::new()
            };
            let children = client.unless_denied(Optional::ChildrenElsewhere, join(children))?;
            Ok(Self {
                cycles,
                children_elsewhere: children,
            })
        })
    }
}
