//! Imports and backups.

use schemars::JsonSchema;
use scrumline_core::imported_item::Conflict;
use scrumline_core::transfer::{DateOrder, SprintChoice, Written};
use scrumline_core::{Category, Error, Key, ProjectKey, Scope};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, FileUse, Load, Tool};

/// Read a Jira CSV export, beads' issues.jsonl, or a backup, whole or not at all. Answers are remembered.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImportFile {
    /// What statuses mean
    pub statuses: Vec<StatusAnswer>,
    /// How to read dates like 11/01/2027
    pub date_order: Option<DateOrder>,
    /// The address of the Jira that a CSV export came from, so that keys become links
    pub site: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusAnswer {
    pub status: String,
    pub category: Category,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImportAnswer {
    #[serde(flatten)]
    pub attempt: Attempt,
    /// The file is in, but text that it showed to be restricted has yet to be erased from the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    Imported(Imported),
    /// Nothing has changed. Call again with these answered.
    Unclear(Vec<Question>),
}

/// What a file cannot tell and the user can.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ImportQuestion")]
pub enum Question {
    /// Whether the day or the month comes first in this date.
    DateOrder(String),
    /// The category of this status.
    Status {
        name: String,
        /// Every issue in it is resolved, which suggests that it means done.
        is_resolved: bool,
    },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "format", rename_all = "snake_case")]
pub enum Imported {
    JiraCsv { projects: Vec<ImportedProject> },
    Beads { projects: Vec<ImportedProject> },
    Scrumline { restored: Restored },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImportedProject {
    pub key: ProjectKey,
    #[serde(flatten)]
    pub written: Written,
    /// Whether commands work on it without `--project`.
    pub is_default: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprint: Option<SprintChoice>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflicted>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

/// An item with fields that were changed both here and in the file.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conflicted {
    pub key: Key,
    pub fields: Vec<Conflict>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Restored {
    pub projects: usize,
    pub items: usize,
    /// Those that work again. They replace all that the store had.
    pub tokens: usize,
    pub login_links: usize,
}

impl Tool for ImportFile {
    const NAME: &str = "import_file";
    /// A repeat would find all unchanged, or the store not empty, so a call that is sent again gets the first answer.
    const EFFECT: Effect = Effect::Adds;
    const FOR_ALL_PROJECTS: bool = true;
    const COMMANDS: &[&str] = &["import"];
    const LOAD: Load = Load::Outside;
    const FILE: FileUse = FileUse::Upload;
    type Output = ImportAnswer;
}

/// Everything in the store at one moment, as a backup that import_file restores.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportBackup {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exported {
    pub bytes: usize,
}

impl Tool for ExportBackup {
    const NAME: &str = "export_backup";
    const EFFECT: Effect = Effect::Reads;
    const FOR_ALL_PROJECTS: bool = true;
    /// A backup holds what no reader is shown, such as who has which token.
    const SCOPE: Scope = Scope::Write;
    const COMMANDS: &[&str] = &["export"];
    const LOAD: Load = Load::Outside;
    const FILE: FileUse = FileUse::Download;
    type Output = Exported;
}
