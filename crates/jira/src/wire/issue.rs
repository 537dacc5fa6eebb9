//! Issues, with their comments and history.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::rich_text::RichText;
use super::scalars::{Id, Serial, Time, or_default, text};
use super::site::{Status, User};

/// A page of search results on either deployment, or a bulk read.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issues<T> {
    pub issues: Vec<T>,
    pub total: Option<usize>,
    pub is_last: Option<bool>,
    #[serde(default, deserialize_with = "text")]
    pub next_page_token: Option<String>,
    /// Failures worth another try. They are not deletions.
    #[serde(default, deserialize_with = "or_default")]
    pub issue_errors: Vec<Value>,
}

/// An issue as a search lists it.
#[derive(Debug, Deserialize)]
pub struct Hit {
    pub id: Id,
    #[serde(flatten)]
    pub issue: Reference,
}

/// An issue as another issue names it.
#[derive(Clone, Debug, Deserialize)]
pub struct Reference {
    pub key: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub fields: ReferenceFields,
}

/// The title is there too, but is never read: it may be another project's.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ReferenceFields {
    pub status: Option<Status>,
    pub updated: Option<Time>,
}

/// An issue of a project that is not read: its state, and where it lies.
#[derive(Debug, Deserialize)]
pub struct Outline {
    pub id: Id,
    pub key: String,
    pub fields: OutlineFields,
}

#[derive(Debug, Deserialize)]
pub struct OutlineFields {
    pub status: Status,
    pub parent: Option<Reference>,
    #[serde(flatten)]
    pub custom: BTreeMap<String, Value>,
}

#[derive(Debug, Deserialize)]
pub struct Issue {
    pub id: Id,
    pub key: String,
    pub fields: Fields,
    pub changelog: Option<Changelog>,
}

impl Issue {
    /// Searches leave such an issue out, but it can still be read by its key.
    pub fn is_archived(&self) -> bool {
        self.fields
            .custom
            .get("archiveddate")
            .is_some_and(|date| !date.is_null())
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fields {
    pub summary: Option<String>,
    pub description: Option<RichText>,
    pub issuetype: Option<IssueType>,
    pub status: Status,
    pub resolution: Option<Named>,
    pub resolutiondate: Option<Time>,
    /// Cloud only.
    pub statuscategorychangedate: Option<Time>,
    pub priority: Option<Named>,
    pub assignee: Option<User>,
    pub creator: Option<User>,
    pub security: Option<Value>,
    pub duedate: Option<String>,
    pub created: Option<Time>,
    pub updated: Time,
    pub parent: Option<Reference>,
    pub comment: Option<Comments>,
    #[serde(default, deserialize_with = "or_default")]
    pub labels: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub fix_versions: Vec<Named>,
    #[serde(default, deserialize_with = "or_default")]
    pub subtasks: Vec<Reference>,
    #[serde(default, deserialize_with = "or_default")]
    pub issuelinks: Vec<Link>,
    #[serde(flatten)]
    pub custom: BTreeMap<String, Value>,
}

#[derive(Debug, Deserialize)]
pub struct Named {
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueType {
    pub name: String,
    pub subtask: Option<bool>,
    pub hierarchy_level: Option<i8>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    #[serde(rename = "type")]
    pub kind: LinkType,
    pub inward_issue: Option<Reference>,
    pub outward_issue: Option<Reference>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct LinkType {
    pub name: String,
    pub inward: String,
    pub outward: String,
}

#[derive(Debug, Deserialize)]
pub struct Comments {
    pub comments: Vec<Comment>,
    pub total: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    #[serde(default)]
    pub id: Serial,
    pub author: Option<User>,
    pub body: Option<RichText>,
    pub created: Time,
    pub updated: Option<Time>,
    pub update_author: Option<User>,
    pub visibility: Option<Value>,
    /// Cloud only. False on a service desk's internal notes.
    pub jsd_public: Option<bool>,
    /// Sent only by an issue's own list of comments, and only if asked for.
    #[serde(default, deserialize_with = "or_default")]
    pub properties: Vec<Property>,
}

#[derive(Debug, Deserialize)]
pub struct Property {
    pub key: String,
    #[serde(default)]
    pub value: Value,
}

impl Comment {
    /// Whether it is for a role or a group, or is a service desk's internal note.
    pub fn is_restricted(&self) -> bool {
        // Scripts that write the property give the word as often as the value.
        let says_internal = |Property { key, value }: &Property| {
            key == "sd.public.comment" && (value["internal"] == true || value["internal"] == "true")
        };
        self.visibility.is_some()
            || self.jsd_public == Some(false)
            || self.properties.iter().any(says_internal)
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct Changelog {
    pub histories: Vec<History>,
    pub total: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changelogs {
    pub issue_change_logs: Vec<IssueChangelog>,
    #[serde(default, deserialize_with = "text")]
    pub next_page_token: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueChangelog {
    pub issue_id: Id,
    #[serde(default, deserialize_with = "or_default")]
    pub change_histories: Vec<History>,
}

#[derive(Debug, Deserialize)]
pub struct History {
    #[serde(default)]
    pub id: Serial,
    pub author: Option<User>,
    pub created: Time,
    #[serde(default, deserialize_with = "or_default")]
    pub items: Vec<ChangeItem>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChangeItem {
    #[serde(deserialize_with = "or_default")]
    pub field: String,
    pub field_id: Option<String>,
    #[serde(deserialize_with = "text")]
    pub from: Option<String>,
    #[serde(deserialize_with = "text")]
    pub from_string: Option<String>,
    #[serde(deserialize_with = "text")]
    pub to: Option<String>,
    #[serde(deserialize_with = "text")]
    pub to_string: Option<String>,
}

impl ChangeItem {
    /// Whether this changes a system field. A custom field may bear the same name.
    pub fn is_of(&self, field: &str) -> bool {
        self.field_id
            .as_ref()
            .unwrap_or(&self.field)
            .eq_ignore_ascii_case(field)
    }
}
