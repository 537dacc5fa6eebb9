//! Impediments, and the product owner's rulings on them.

use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::runs::{Impediment, Ruling};
use scrumline_core::work::ImpedimentClass;
use serde::{Deserialize, Serialize};

use crate::backlog::ItemView;
use crate::{Effect, InARun, Set, Tool};

/// Flag an item with a question for a person. Do not wait for the answer.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RaiseImpediment {
    pub key: Key,
    #[serde(default)]
    pub class: ImpedimentClass,
    pub question: String,
}

impl Tool for RaiseImpediment {
    const NAME: &str = "raise_impediment";
    const EFFECT: Effect = Effect::Sets;
    const SETS: &[Set] = &[Set::Work];
    const COMMANDS: &[&str] = &["impediment"];
    const IN_A_RUN: InARun = InARun::DeveloperOrReviewer;
    type Output = ItemView;
}

/// Open impediments, and the latest rulings.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetImpediments {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Impediments {
    pub impediments: Vec<Numbered<Impediment>>,
    pub rulings: Vec<Numbered<Ruling>>,
    /// Those that the first 50 impediments are about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<ImpededItem>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImpededItem {
    pub key: Key,
    pub title: String,
    /// It is an unfinished story of the runner's, and so can be allowed more or dropped.
    pub is_runners: bool,
    pub offers: Vec<StoryOffer>,
}

impl Tool for GetImpediments {
    const NAME: &str = "get_impediments";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint impediments"];
    const IN_A_RUN: InARun = InARun::ProductOwner;
    type Output = Impediments;
}

/// Rule on an item. allow widens its scope; answer replies with the note; add puts a shaped item in the running sprint.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub key: Key,
    pub verdict: VerdictName,
    #[serde(default)]
    pub note: String,
    /// Default: those asked for
    #[serde(default)]
    pub paths: Vec<String>,
    pub displace: Option<Key>,
    pub team: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VerdictName {
    Allow,
    Answer,
    Drop,
    Add,
}

impl Tool for Rule {
    const NAME: &str = "rule";
    const EFFECT: Effect = Effect::Adds;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint rule"];
    const IN_A_RUN: InARun = InARun::ProductOwner;
    type Output = Numbered<Ruling>;
}

/// Rule on one impediment. Refused if it is no longer open, as when somebody else has just ruled on it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettleImpediment {
    pub key: Key,
    pub id: i64,
    pub verdict: VerdictName,
    #[serde(default)]
    pub note: String,
}

impl Tool for SettleImpediment {
    const NAME: &str = "settle_impediment";
    const EFFECT: Effect = Effect::Sets;
    type Output = Numbered<Ruling>;
}

/// Something that can be done with one of the runner's stories.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoryOffer {
    ApproveChange,
    SendBack,
    Stop,
    Retry,
}

/// A record with the id that others refer to it by.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Numbered{T}")]
pub struct Numbered<T> {
    pub id: i64,
    #[serde(flatten)]
    pub value: T,
}
