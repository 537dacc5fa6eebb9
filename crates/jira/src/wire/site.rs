//! Answers about the site, the project and its boards.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::scalars::{Id, Time, or_default, text};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    pub deployment_type: Option<String>,
    pub base_url: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TenantInfo {
    pub cloud_id: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub account_id: Option<String>,
    pub account_type: Option<String>,
    /// Data Center's user name.
    pub name: Option<String>,
    /// Data Center's permanent id, which history uses.
    pub key: Option<String>,
    pub display_name: Option<String>,
    pub time_zone: Option<String>,
}

impl User {
    /// What `[people]` knows the user by.
    pub fn id(&self) -> Option<&str> {
        self.account_id
            .as_deref()
            .or(self.name.as_deref())
            .or(self.key.as_deref())
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub key: String,
    #[serde(default, deserialize_with = "text")]
    pub id: Option<String>,
    pub name: Option<String>,
    /// `software`, `business` or `service_desk`.
    pub project_type_key: Option<String>,
    /// Team-managed.
    pub simplified: Option<bool>,
    #[serde(default, deserialize_with = "or_default")]
    pub versions: Vec<Version>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub name: String,
    pub released: Option<bool>,
    pub release_date: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    pub untranslated_name: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub clause_names: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub schema: FieldSchema,
}

#[derive(Debug, Default, Deserialize)]
pub struct FieldSchema {
    pub custom: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(default, deserialize_with = "text")]
    pub id: Option<String>,
    pub name: String,
    pub untranslated_name: Option<String>,
    pub status_category: Option<StatusCategory>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct StatusCategory {
    pub key: String,
}

#[derive(Debug, Deserialize)]
pub struct TypeStatuses {
    pub statuses: Vec<Status>,
}

/// A page of a list that goes by offset.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", bound = "T: Deserialize<'de>")]
pub struct Page<T> {
    /// A board with no sprints may leave it out.
    #[serde(
        alias = "comments",
        default = "Vec::new",
        deserialize_with = "or_default"
    )]
    pub values: Vec<T>,
    pub is_last: Option<bool>,
    pub total: Option<usize>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Board {
    pub id: Id,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    /// `scrum`, `kanban` or `simple`.
    #[serde(rename = "type", default, deserialize_with = "or_default")]
    pub kind: String,
    #[serde(default, deserialize_with = "or_default")]
    pub location: BoardLocation,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardLocation {
    pub project_key: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardConfiguration {
    pub estimation: Option<Estimation>,
    pub filter: Option<Filter>,
    pub sub_query: Option<SubQuery>,
    #[serde(default, deserialize_with = "or_default")]
    pub column_config: ColumnConfig,
}

#[derive(Debug, Deserialize)]
pub struct SubQuery {
    #[serde(default, deserialize_with = "text")]
    pub query: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnConfig {
    #[serde(default, deserialize_with = "or_default")]
    pub columns: Vec<Column>,
    /// `none` turns the columns' limits off.
    pub constraint_type: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Column {
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub statuses: Vec<ColumnStatus>,
    pub min: Option<usize>,
    pub max: Option<usize>,
}

#[derive(Debug, Deserialize)]
pub struct ColumnStatus {
    #[serde(default, deserialize_with = "text")]
    pub id: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct SavedFilter {
    pub jql: Option<String>,
}

/// The saved search that decides which issues a board shows.
#[derive(Debug, Deserialize)]
pub struct Filter {
    pub id: Id,
}

#[derive(Debug, Deserialize)]
pub struct Estimation {
    pub field: Option<EstimationField>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EstimationField {
    pub field_id: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sprint {
    pub id: Id,
    pub name: String,
    /// `future`, `active` or `closed`.
    pub state: String,
    #[serde(default, deserialize_with = "text")]
    pub goal: Option<String>,
    pub origin_board_id: Option<Id>,
    pub start_date: Option<Time>,
    /// Data Center only.
    pub activated_date: Option<Time>,
    pub end_date: Option<Time>,
    pub complete_date: Option<Time>,
}

/// An error's body. Every member is optional, and the words are in the account's language.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Errors {
    #[serde(deserialize_with = "or_default")]
    error_messages: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    warning_messages: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    errors: BTreeMap<String, String>,
    message: Option<String>,
}

impl Errors {
    pub fn into_text(self) -> String {
        let by_field = self
            .errors
            .into_iter()
            .map(|(field, text)| format!("{field}: {text}"));
        let general = self
            .error_messages
            .into_iter()
            .chain(self.warning_messages)
            .chain(self.message);
        general.chain(by_field).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_error_is_shown_whichever_of_its_members_are_null() {
        let body = br#"{"errorMessages": null, "warningMessages": null, "errors": {"comment": "Too long"}}"#;
        assert_eq!(
            crate::wire::parse::<super::Errors>(body)
                .unwrap()
                .into_text(),
            "comment: Too long"
        );
    }
}
