//! Linear's answers, as `queries/` asks for them.

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::{Category, State};
use scrumline_net::graphql::Connection;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Deserialize)]
#[serde(from = "Option<Connection<T>>", bound = "T: Deserialize<'de>")]
pub struct Page<T> {
    pub entries: Vec<T>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

#[derive(Deserialize)]
pub struct Id {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Identified {
    pub identifier: String,
}

#[derive(Deserialize)]
pub struct TeamAnswer {
    pub viewer: Named,
    pub organization: Organization,
    pub teams: Page<Team>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Organization {
    pub url_key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Team {
    pub id: String,
    pub key: String,
    pub name: String,
    pub timezone: Option<String>,
    pub cycles_enabled: bool,
    pub issue_estimation_type: String,
    pub states: Page<WorkflowState>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowState {
    pub id: String,
    #[serde(flatten)]
    pub named: NamedState,
    pub position: f64,
    pub archived_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct NamedState {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: StateType,
}

/// Within a category, the usual one comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StateType {
    Unstarted,
    Backlog,
    Triage,
    Started,
    Completed,
    Canceled,
    Duplicate,
    #[serde(other)]
    Other,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub id: String,
    pub name: String,
    /// Unique in the workspace.
    #[serde(default, deserialize_with = "unless_blank")]
    pub display_name: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub email: Option<String>,
    #[serde(default)]
    pub app: bool,
}

/// Someone with no account, who wrote through an integration.
#[derive(Deserialize)]
pub struct ExternalUser {
    pub id: String,
    #[serde(default, deserialize_with = "unless_blank")]
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub struct Bot {
    pub name: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: String,
    pub name: String,
    pub target_date: Option<Date>,
    pub status: ProjectStatus,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProjectStatus {
    #[serde(rename = "type")]
    pub progress: Progress,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Milestone {
    pub id: String,
    pub name: String,
    pub target_date: Option<Date>,
    pub status: Progress,
    pub project: Option<Project>,
}

/// Of a project or a milestone.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    #[serde(alias = "done")]
    Completed,
    Canceled,
    #[serde(other)]
    Open,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cycle {
    pub id: String,
    pub number: f64,
    pub name: Option<String>,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub completed_at: Option<Timestamp>,
}

/// An issue's fields, without its text or its history.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Glance {
    pub id: String,
    pub identifier: String,
    pub updated_at: Timestamp,
    pub archived_at: Option<Timestamp>,
    pub trashed: Option<bool>,
    pub priority: f64,
    pub estimate: Option<f64>,
    pub due_date: Option<Date>,
    pub label_ids: Vec<String>,
    pub state: NamedState,
    pub assignee: Option<User>,
    pub cycle: Option<Id>,
    pub parent: Option<Identified>,
    pub sort_order: Option<f64>,
    pub delegate: Option<User>,
    pub project: Option<Id>,
    pub project_milestone: Option<Id>,
    pub relations: Option<Page<Relation>>,
    /// Not every query asks for relations.
    pub inverse_relations: Option<Page<Relation>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    #[serde(flatten)]
    pub glance: Glance,
    pub title: String,
    pub description: Option<String>,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub canceled_at: Option<Timestamp>,
    pub added_to_cycle_at: Option<Timestamp>,
    pub creator: Option<User>,
    pub external_user_creator: Option<ExternalUser>,
    pub history: Page<Entry>,
    pub comments: Page<Comment>,
}

/// `issue` blocks or duplicates `related_issue`. An issue's own lists give only the far end.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    #[serde(rename = "type")]
    pub kind: RelationType,
    pub created_at: Timestamp,
    pub issue: Option<FarEnd>,
    pub related_issue: Option<FarEnd>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RelationType {
    Blocks,
    Duplicate,
    Related,
    /// Such as `similar`, which is Linear's guess.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FarEnd {
    pub identifier: String,
    pub trashed: Option<bool>,
    pub completed_at: Option<Timestamp>,
    pub canceled_at: Option<Timestamp>,
    pub state: NamedState,
}

#[derive(Deserialize)]
pub struct Child {
    #[serde(flatten)]
    pub issue: FarEnd,
    pub parent: Option<Identified>,
}

/// An entry of history. A field has changed if either side of it is set.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub actor_id: Option<String>,
    pub bot_actor: Option<Bot>,
    pub updated_description: Option<bool>,
    pub from_state_id: Option<String>,
    pub to_state_id: Option<String>,
    pub from_assignee_id: Option<String>,
    pub to_assignee_id: Option<String>,
    pub from_cycle_id: Option<String>,
    pub to_cycle_id: Option<String>,
    pub from_estimate: Option<f64>,
    pub to_estimate: Option<f64>,
    pub from_priority: Option<f64>,
    pub to_priority: Option<f64>,
    pub from_parent_id: Option<String>,
    pub to_parent_id: Option<String>,
    pub from_project_id: Option<String>,
    pub to_project_id: Option<String>,
    pub from_project_milestone: Option<Id>,
    pub to_project_milestone: Option<Id>,
    pub to_team_id: Option<String>,
    pub from_title: Option<String>,
    pub from_due_date: Option<Date>,
    pub to_due_date: Option<Date>,
    pub added_label_ids: Option<Vec<String>>,
    pub removed_label_ids: Option<Vec<String>>,
    pub relation_changes: Option<Vec<RelationChange>>,
}

#[derive(Deserialize)]
pub struct RelationChange {
    /// Like `ab`, for a blocker that was added.
    #[serde(rename = "type")]
    pub code: String,
    pub identifier: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    #[serde(flatten)]
    pub stamp: CommentStamp,
    pub body: String,
    pub user: Option<User>,
    pub bot_actor: Option<Bot>,
    pub external_user: Option<ExternalUser>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommentStamp {
    pub id: String,
    pub issue_id: Option<String>,
    pub created_at: Timestamp,
    updated_at: Option<Timestamp>,
    pub edited_at: Option<Timestamp>,
    pub archived_at: Option<Timestamp>,
}

/// The answer to a query for one issue.
#[derive(Deserialize)]
pub struct OfIssue<T> {
    pub issue: T,
}

#[derive(Deserialize)]
pub struct InProject {
    pub project: Option<Project>,
}

impl CommentStamp {
    pub fn changed(&self) -> Timestamp {
        let later = self.updated_at.max(self.edited_at);
        later.map_or(self.created_at, |later| later.max(self.created_at))
    }
}

/// A list that is null without an error is one that the server does not keep.
impl<T> From<Option<Connection<T>>> for Page<T> {
    fn from(connection: Option<Connection<T>>) -> Self {
        let next = connection.as_ref().and_then(Connection::next);
        Self {
            next: next.map(str::to_owned),
            entries: connection
                .into_iter()
                .flat_map(Connection::into_nodes)
                .collect(),
        }
    }
}

/// Blank text tells nothing, and must not make two people alike.
fn unless_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.filter(|text| !text.trim().is_empty()))
}

impl NamedState {
    pub fn state(&self) -> State {
        let category = match self.kind {
            StateType::Unstarted | StateType::Backlog | StateType::Triage | StateType::Other => {
                Category::Proposed
            }
            StateType::Started => Category::InProgress,
            StateType::Completed => Category::Done,
            StateType::Canceled | StateType::Duplicate => Category::Removed,
        };
        State::new(&self.name, category)
    }
}

impl Milestone {
    pub fn is_of(&self, project: &Project) -> bool {
        self.project.as_ref().is_some_and(|it| it.id == project.id)
    }
}

impl Glance {
    pub fn is_trashed(&self) -> bool {
        self.trashed == Some(true)
    }
}

impl Team {
    /// Those that an issue can be moved to, in the order of the workflow.
    pub fn usable_states(&self) -> Vec<&WorkflowState> {
        let mut states = Vec::from_iter(
            self.states
                .entries
                .iter()
                .filter(|it| it.archived_at.is_none()),
        );
        states.sort_by(|a, b| {
            a.named
                .kind
                .cmp(&b.named.kind)
                .then(a.position.total_cmp(&b.position))
        });
        states
    }

    pub fn estimates(&self) -> bool {
        self.issue_estimation_type != "notUsed"
    }
}
