//! Issues, with their comments and history.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::scalars::{Id, Serial, Time, integer, or_default, text};
use super::site::{Status, User};
use crate::adf;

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

#[derive(Debug, Deserialize)]
pub struct Issue {
    pub id: Id,
    pub key: String,
    pub fields: Fields,
    pub changelog: Option<Changelog>,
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

#[derive(Debug, Default, Deserialize)]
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
    /// False on a service desk's internal notes.
    pub jsd_public: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Changelog {
    #[serde(alias = "values")]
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
        self.field_id.as_ref().unwrap_or(&self.field).eq_ignore_ascii_case(field)
    }
}

/// A description or comment, made plain text as it is read so that no tree stays in memory.
#[derive(Debug)]
pub struct RichText(pub String);

impl<'de> Deserialize<'de> for RichText {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Parsed apart, so that one document nested past the parser's limit fails no other issue.
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let text = serde_json::from_str(json.get()).map(|document| adf::to_text(&document));
        Ok(RichText(text.unwrap_or_else(|_| "(This text can be read only in Jira.)".to_owned())))
    }
}

/// The ids in a Sprint field. Cloud sends objects, and Data Center strings like
/// `…Sprint@3daf[id=1,name=…]`, in which nothing is escaped and the order of members varies.
pub fn sprint_ids(value: &Value, is_known: impl Fn(Id) -> bool) -> Vec<Id> {
    let id = |sprint: &Value| match sprint.as_str() {
        None => integer(&sprint["id"]).map(Id),
        Some(legacy) => {
            let members = legacy.split_once('[')?.1.trim_end_matches(']').split(',');
            let ids: Vec<Id> = members.filter_map(|m| m.strip_prefix("id=")?.parse().ok()).map(Id).collect();
            match ids[..] {
                [only] => Some(only),
                // A name or goal holds ",id=" too. Sorted members put `name` right after the real one.
                _ if legacy.contains("[id=") => ids.first().copied(),
                _ => {
                    let before_name = |id: &Id| legacy.contains(&format!(",id={id},name="));
                    ids.iter().copied().max_by_key(|id| (is_known(*id), before_name(id)))
                }
            }
        }
    };
    let sprints = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    sprints.iter().filter_map(id).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_sprints_words_cannot_change_its_id(words in r"([a-z\[\],=\n ]|,id=7,){0,12}") {
            let value = json!([
                format!("a.Sprint@1f[id=42,state=ACTIVE,name={words},goal={words}]"),
                format!("a.Sprint@1f[endDate=<null>,goal={words},id=43,name={words},state=CLOSED]"),
                {"id": 44, "name": words},
            ]);
            prop_assert_eq!(sprint_ids(&value, |id| id.0 > 7), [Id(42), Id(43), Id(44)]);
        }
    }
}
