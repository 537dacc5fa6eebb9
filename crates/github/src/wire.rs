//! The shapes of GitHub's answers. A field that a server may lack has a default.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use scrumline_source::Release;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Repository {
    pub id: String,
    pub name_with_owner: String,
    pub url: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Milestone {
    pub title: String,
    pub due_on: Option<Timestamp>,
    pub state: Option<Openness>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stamp {
    pub id: String,
    pub number: u32,
    pub updated_at: Timestamp,
    pub repository: Option<InRepository>,
    pub parent: Option<Identified>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Issue {
    pub id: String,
    pub number: u32,
    pub repository: InRepository,
    pub title: String,
    pub body: String,
    pub url: Option<String>,
    pub state: Openness,
    pub state_reason: Option<Reason>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub last_edited_at: Option<Timestamp>,
    pub editor: Option<Who>,
    pub author: Option<Who>,
    pub author_association: Option<Association>,
    pub issue_type: Option<Named>,
    pub milestone: Option<Milestone>,
    pub parent: Option<IssueRef>,
    pub sub_issues_summary: Option<ChildCounts>,
    pub issue_dependencies_summary: Option<BlockerCounts>,
    pub assignees: List<Who>,
    pub labels: List<Named>,
    #[serde(default)]
    pub blocked_by: List<IssueRef>,
    #[serde(default)]
    pub blocking: List<IssueRef>,
    #[serde(default)]
    pub sub_issues: List<IssueRef>,
    #[serde(default, rename = "closedByPullRequestsReferences")]
    pub pulls: List<Pull>,
    pub timeline_items: List<Entry>,
}

/// All that we ask of another issue.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IssueRef {
    pub id: Option<String>,
    pub number: u32,
    pub state: Openness,
    pub state_reason: Option<Reason>,
    pub closed_at: Option<Timestamp>,
    pub repository: InRepository,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InRepository {
    pub name_with_owner: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ChildCounts {
    pub total: usize,
    pub completed: usize,
}

#[derive(Debug, Deserialize)]
pub(crate) struct BlockerCounts {
    #[serde(rename = "blockedBy")]
    pub open: usize,
}

/// A pull request that closes an issue.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pull {
    pub state: Openness,
    pub created_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    pub author: Option<Who>,
    pub repository: Option<InRepository>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Openness {
    Open,
    Closed,
    Merged,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Reason {
    NotPlanned,
    Duplicate,
    /// Also where it gives none, or still says that it was reopened.
    #[default]
    #[serde(other)]
    Completed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Association {
    Owner,
    /// Of the organization or the repository, though perhaps only to read.
    #[serde(alias = "COLLABORATOR")]
    Member,
    #[serde(other)]
    Stranger,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Who {
    #[serde(rename = "__typename")]
    pub kind: Option<String>,
    #[serde(default)]
    pub login: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Named {
    pub name: String,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Identified {
    pub id: Option<String>,
}

/// One of a timeline's.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    pub created_at: Option<Timestamp>,
    #[serde(alias = "author")]
    pub actor: Option<Who>,
    #[serde(flatten)]
    pub deed: Deed,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub(crate) enum Deed {
    ClosedEvent {
        state_reason: Option<Reason>,
    },
    ReopenedEvent {},
    AssignedEvent {
        assignee: Option<Who>,
    },
    UnassignedEvent {
        assignee: Option<Who>,
    },
    LabeledEvent {
        label: Named,
    },
    UnlabeledEvent {
        label: Named,
    },
    MilestonedEvent {
        milestone_title: String,
    },
    DemilestonedEvent {
        milestone_title: String,
    },
    RenamedTitleEvent {
        previous_title: String,
        current_title: String,
    },
    BlockedByAddedEvent {
        blocking_issue: Option<IssueRef>,
    },
    BlockedByRemovedEvent {
        blocking_issue: Option<IssueRef>,
    },
    ParentIssueAddedEvent {
        parent: Option<IssueRef>,
    },
    ParentIssueRemovedEvent {
        parent: Option<IssueRef>,
    },
    ProjectV2ItemStatusChangedEvent(StatusChange),
    RemovedFromProjectV2Event {
        project: Option<Identified>,
    },
    IssueComment(Comment),
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StatusChange {
    pub project: Option<Identified>,
    pub previous_status: String,
    pub status: String,
    pub was_automated: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Comment {
    pub body: String,
    pub author_association: Option<Association>,
    pub last_edited_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Field {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub data_type: DataType,
    #[serde(default)]
    pub options: Vec<Choice>,
    pub configuration: Option<Iterations>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum DataType {
    SingleSelect,
    Iteration,
    Number,
    Date,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Choice {
    pub id: String,
    pub name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Iterations {
    pub iterations: Vec<Iteration>,
    pub completed_iterations: Vec<Iteration>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Iteration {
    pub id: String,
    pub title: String,
    pub start_date: Date,
    /// In days.
    pub duration: u16,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Card {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: CardKind,
    #[serde(flatten)]
    pub times: CardTimes,
    pub content: Option<Content>,
    #[serde(default)]
    pub field_values: List<FieldValue>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CardTimes {
    pub updated_at: Timestamp,
    pub is_archived: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum CardKind {
    Issue,
    PullRequest,
    DraftIssue,
    #[serde(other)]
    Redacted,
}

/// Empty unless it is an issue.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Content {
    pub id: Option<String>,
    pub state: Option<Openness>,
    pub repository: Option<InRepository>,
    pub parent: Option<Identified>,
}

/// Which of these it has depends on its field's type.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FieldValue {
    pub field: Option<Identified>,
    pub updated_at: Option<Timestamp>,
    pub name: Option<String>,
    pub option_id: Option<String>,
    pub iteration_id: Option<String>,
    pub number: Option<f64>,
    pub date: Option<String>,
    /// Holds the value, where the field is the organization's.
    pub issue_field_value: Option<Box<FieldValue>>,
}

/// All pages of a list, without the entries that the token may not see.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Option<Nodes<T>>")]
pub(crate) struct List<T> {
    pub entries: Vec<T>,
    pub has_hidden: bool,
}

#[derive(Deserialize)]
struct Nodes<T> {
    nodes: Option<Vec<Option<T>>>,
}

impl Milestone {
    pub fn release(&self) -> Release {
        Release {
            name: self.title.clone(),
            // GitHub keeps a date as some hour of that day in UTC.
            date: self
                .due_on
                .map(|time| TimeZone::UTC.to_datetime(time).date()),
            released: self.state == Some(Openness::Closed),
        }
    }
}

impl Card {
    pub fn value_of(&self, field: &str) -> Option<&FieldValue> {
        let is_of_field = |value: &&FieldValue| {
            value
                .field
                .as_ref()
                .is_some_and(|it| it.id.as_deref() == Some(field))
        };
        let value = self.field_values.entries.iter().find(is_of_field)?;
        Some(value.issue_field_value.as_deref().unwrap_or(value))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            has_hidden: false,
        }
    }
}

impl<T> From<Option<Nodes<T>>> for List<T> {
    fn from(page: Option<Nodes<T>>) -> Self {
        let nodes = page.and_then(|page| page.nodes).unwrap_or_default();
        Self {
            has_hidden: nodes.iter().any(Option::is_none),
            entries: nodes.into_iter().flatten().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use scrumline_forge::graphql::FieldError;
    use serde_json::Value;

    use super::*;

    #[derive(Default)]
    struct Parsed {
        cards: Vec<CardKind>,
        values: Vec<FieldValue>,
        fields: Vec<Field>,
        errors: Vec<FieldError>,
    }

    /// The recorded queries are not ours, so this parses each part that ours have too.
    fn gather(value: &Value, parsed: &mut Parsed) {
        if let Some(values) = value.get("fieldValues") {
            parsed
                .cards
                .push(CardKind::deserialize(&value["type"]).unwrap());
            parsed
                .values
                .extend(List::<FieldValue>::deserialize(values).unwrap().entries);
        }
        let has_no_ids = value["configuration"]["completedIterations"][0]
            .as_object()
            .is_some_and(|it| !it.contains_key("id"));
        if value.get("dataType").is_some() && !has_no_ids {
            parsed.fields.push(Field::deserialize(value).unwrap());
        }
        parsed.errors.extend(
            value
                .get("errors")
                .into_iter()
                .flat_map(|it| Vec::<FieldError>::deserialize(it).unwrap()),
        );
        let members = value.as_object().into_iter().flat_map(|it| it.values());
        members
            .chain(value.as_array().into_iter().flatten())
            .for_each(|it| gather(it, parsed));
    }

    #[test]
    #[ignore = "needs SCRUMLINE_TEST_DATA"]
    fn every_recording_parses() {
        let data =
            PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"));
        let mut parsed = Parsed::default();
        for file in fs::read_dir(data.join("sources/responses/github-graphql")).unwrap() {
            let path = file.unwrap().path();
            let recording: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let count =
                |parsed: &Parsed| parsed.cards.len() + parsed.fields.len() + parsed.errors.len();
            let before = count(&parsed);
            gather(&recording["body"], &mut parsed);
            assert!(count(&parsed) > before, "{path:?}");
        }
        for kind in [CardKind::Issue, CardKind::PullRequest, CardKind::DraftIssue] {
            assert!(parsed.cards.contains(&kind), "{kind:?}");
        }
        assert!(
            parsed
                .values
                .iter()
                .any(|it| it.iteration_id.as_deref() == Some("7f89f52c"))
        );
        assert!(parsed.values.iter().any(|it| it.number == Some(201.0)));
        let iterations = parsed
            .fields
            .iter()
            .find_map(|it| it.configuration.as_ref())
            .unwrap();
        assert_eq!(
            (
                iterations.iterations.len(),
                iterations.completed_iterations.len()
            ),
            (0, 3)
        );
        assert_eq!(parsed.errors.len(), 3);
    }
}
