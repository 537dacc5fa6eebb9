//! What a standup says.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::audit::Outcome;
use scrumline_core::blocker::Severity;
use scrumline_core::insight::SprintResult;
use scrumline_core::message::Message;
use scrumline_core::pull_request::Stage;
use scrumline_core::standup::phrasing::Fault;
use scrumline_core::standup::{Flow, Health, News};
use scrumline_core::team::Unseen;
use scrumline_core::waiting::BlockerSummary;
use scrumline_core::{Error, Key, ProjectKey, Sprint};
use serde::{Deserialize, Serialize};

use crate::backlog::ItemView;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Standups {
    pub reports: Vec<Report>,
    /// Why a team has no report, where it needs none or the call was not about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The first thing that went wrong, such as why a report did not surely reach its channel. The reports are still
    /// worth showing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
    /// The teams whose reports could not be made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<FailedTeam>,
}

impl Standups {
    /// On a line of its own.
    pub fn add_notice(&mut self, words: &str) {
        self.notice = Some(match self.notice.take() {
            Some(earlier) => format!("{earlier}\n{words}"),
            None => words.to_owned(),
        });
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailedTeam {
    pub team: String,
    pub error: Error,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StandupReport")]
pub struct Report {
    #[serde(default)]
    pub team: String,
    pub project: ProjectKey,
    /// `None` for a board without sprints.
    pub sprint: Option<Sprint>,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    /// Where the news begins: at the last posted report, or the previous working day.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    pub health: Health,
    /// What the report cannot see, and how to add it.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
    /// For a board without sprints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<Flow>,
    /// How the sprints that have closed since the last post ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed_sprints: Vec<SprintResult>,
    pub in_progress: Vec<MovingView>,
    pub blockers: Vec<BlockerView>,
    pub done: Vec<ItemView>,
    pub removed: Vec<ItemView>,
    /// What has left the sprint since the last post.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taken_out: Vec<ItemView>,
    pub not_started: Vec<ItemView>,
    /// Work that nobody has started, and that is trouble already.
    #[serde(default)]
    pub attention: Vec<AttentionView>,
    /// Where unfinished items stand by their pull requests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pull_requests: Vec<StandingView>,
    pub actions: Vec<ActionView>,
    /// A model's sentence on the blockers as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<Wording>,
    /// The message, as Markdown.
    pub text: String,
    pub outcome: Outcome,
    /// What became of posting it, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The message in parts, for a terminal or a page to render.
    pub message: Message,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MovingView {
    #[serde(flatten)]
    pub item: ItemView,
    /// Working hours since anything happened to it.
    pub silent_hours: i64,
    pub quiet: bool,
    #[serde(flatten)]
    pub leave: LeaveView,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct BlockerView {
    #[serde(flatten)]
    pub item: ItemView,
    pub level: Severity,
    /// Nobody has said that it is blocked; it only shows no activity.
    #[serde(default)]
    pub silent: bool,
    /// How it compares with the last post.
    pub news: Option<News>,
    /// The first item that it waits on, if that can be seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_on: Option<BlockerSummary>,
    /// The latest comment or question on it, cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest: Option<RemarkView>,
    #[serde(flatten)]
    pub leave: LeaveView,
    pub why: String,
    /// A model's reading of its latest comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    /// Working hours for which it has been blocked.
    pub hours: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RemarkView {
    pub author: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AttentionView {
    #[serde(flatten)]
    pub item: ItemView,
    pub why: String,
    /// How it compares with the last post.
    pub news: News,
    #[serde(flatten)]
    pub leave: LeaveView,
}

/// Why an item's assignee is not asked about it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeaveView {
    /// The assignee's last day away.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub away_until: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub snoozed_until: Option<Date>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ActionView {
    pub key: Key,
    /// Who is asked. `None` is the team.
    pub assignee: Option<String>,
    pub ask: String,
    /// It was put in an earlier post, so this one notifies nobody of it.
    #[serde(default)]
    pub already_asked: bool,
    /// It is not put yet, as pull requests could not be read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
}

/// What a model did for a report.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Wording {
    pub model: String,
    /// How many of its sentences are in the report.
    pub kept: usize,
    /// Why each of the others gave way to the plain wording.
    pub replaced: Vec<Fault>,
    /// Nothing had changed, so no call was made.
    pub cached: bool,
    /// Why the whole report is the plain one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget_alert: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StandingView {
    pub key: Key,
    pub stage: Stage,
    /// The pull request's, such as `acme/web#12`.
    pub name: String,
    pub url: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    /// Whose review is awaited, or who asked for changes.
    pub reviewers: Vec<String>,
}
