//! The standups that were posted, and whether today's has been.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::audit::Outcome;
use scrumline_core::standup::Archived;
use scrumline_core::text;
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// The standups as they were posted, and whether and where each team's went today.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListPostedStandups {
    /// Only that working day's, like 2027-01-13; or today, or yesterday
    pub day: Option<String>,
    /// The most reports to give. Default: 10
    pub limit: Option<usize>,
}

impl Tool for ListPostedStandups {
    const NAME: &str = "list_posted_standups";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["standups"];
    type Output = PostedStandups;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PostedStandups {
    /// One for each team, or for each of its sprints that it has tried to post.
    pub today: Vec<TodaysPost>,
    /// Newest first.
    pub reports: Vec<PostedStandup>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PostedStandup {
    #[serde(flatten)]
    pub report: Archived,
    /// The message, as Markdown.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TodaysPost {
    pub team: String,
    pub sprint: Option<String>,
    /// On a day off, the working day before it.
    #[schemars(with = "scrumline_core::schema::Day")]
    pub day: Date,
    /// Where it went, or else where it would go. `None` if no channel is set up.
    pub channel: Option<String>,
    /// `None` if nobody has tried to post it.
    pub outcome: Option<Outcome>,
    /// When that was.
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub at: Option<Timestamp>,
    /// What went wrong, or what is wrong with the channel's set-up.
    pub detail: Option<String>,
}

impl TodaysPost {
    /// Whether and where it went. `show_time` lets a front end write a time in its own way.
    pub fn sentence(&self, show_time: impl Fn(Timestamp) -> String) -> String {
        let names = [&self.team].into_iter().chain(&self.sprint);
        let subject = text::list(names.map(|name| text::one_line(name)));
        let state = match (self.outcome.zip(self.at), &self.channel) {
            (Some((outcome, at)), Some(channel)) => {
                format!("{} at {}", outcome.fate(channel), show_time(at))
            }
            (None, Some(channel)) => format!("has not been posted; it would go to {channel}"),
            (_, None) => "has not been posted, and has no channel to go to".to_owned(),
        };
        let detail = self
            .detail
            .as_ref()
            .map(|detail| format!(": {}", text::one_line(detail)))
            .unwrap_or_default();
        format!("{subject}: the report for {} {state}{detail}.", self.day)
    }
}
