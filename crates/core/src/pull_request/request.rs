//! One pull request, and the items that it names.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trail::{Deed, Trail};
use crate::{Key, ProjectKey};

const MOST_KEYS: usize = 50;

/// The serialised form is stored: add fields, but rename nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PullRequest {
    /// The forge's host, the repository's id and the number, none of which a rename changes.
    pub id: String,
    /// As its forge writes it, such as `team/app#12`.
    pub name: String,
    pub url: String,
    pub title: String,
    pub branch: String,
    pub status: Status,
    /// By the forge's clock.
    #[schemars(with = "crate::schema::Time")]
    pub updated: Timestamp,
    pub occasion: Occasion,
    /// Known only from the news of the merge itself, since a title can be edited afterwards.
    pub merge: Option<Merge>,
    #[serde(default)]
    pub trail: Trail,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "PullRequestStatus")]
pub enum Status {
    Open,
    Closed,
    Merged,
}

/// Why the forge spoke. Its clock counts whole seconds, and within one these come in this order.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Opened,
    Other,
    Edited,
    /// We asked.
    Read,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Merge {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub title: String,
    pub into_default_branch: bool,
}

impl PullRequest {
    /// What is known once `news` is added. A merge is final; otherwise the later word stands.
    #[must_use]
    pub fn with(self, news: Self) -> Self {
        let order = |it: &Self| {
            (
                it.status == Status::Merged,
                it.updated,
                it.status,
                it.occasion,
            )
        };
        let merge = self.merge.clone().or(news.merge.clone());
        let (older, mut newer) = if order(&news) > order(&self) {
            (self, news)
        } else {
            (news, self)
        };
        newer.trail.author = newer.trail.author.or(older.trail.author);
        newer.trail.closes = newer.trail.closes.or(older.trail.closes);
        newer.trail.add(older.trail.moments);
        Self { merge, ..newer }
    }

    /// `None` before it was opened.
    pub fn status_at(&self, time: Timestamp) -> Option<Status> {
        let moments = self.trail.until(time);
        let mut later = self.trail.moments[moments.len()..].iter();
        if time >= self.updated {
            return Some(self.status);
        }
        if moments.is_empty() || later.clone().any(|moment| moment.deed == Deed::Opened) {
            return None;
        }
        let before_next_turn = later.find_map(|moment| match moment.deed {
            Deed::Closed | Deed::Merged => Some(Status::Open),
            Deed::Reopened => Some(Status::Closed),
            _ => None,
        });
        Some(before_next_turn.unwrap_or(self.status))
    }

    /// Puts `mark` in place of its title and branch, which often repeat an item's title. They keep the keys.
    pub fn keep_only_keys(&mut self, projects: &[ProjectKey], mark: &str) {
        let revert = if self.is_revert() { "Revert " } else { "" };
        let keys = |text: &str| {
            keys_in(text, projects)
                .iter()
                .map(|key| format!("{key} "))
                .collect::<String>()
        };
        let title = |text: &str| {
            format!("{revert}{}{mark}", keys(text))
                .trim_end()
                .to_owned()
        };
        self.title = title(&self.title);
        self.branch = keys(&self.branch).trim_end().to_owned();
        if let Some(merge) = &mut self.merge {
            merge.title = title(&merge.title);
        }
    }

    /// The items of these projects that it closes, names, or named when it was merged.
    pub fn keys(&self, projects: &[ProjectKey]) -> BTreeSet<Key> {
        let texts = [&self.branch, &self.title]
            .into_iter()
            .chain(self.merge.as_ref().map(|merge| &merge.title));
        let closed = self
            .closes()
            .filter(|key| projects.iter().any(|it| key.is_in(it)));
        let named = texts.flat_map(|text| keys_in(text, projects));
        closed.cloned().chain(named).take(MOST_KEYS).collect()
    }

    fn closes(&self) -> impl Iterator<Item = &Key> {
        self.trail.closes.iter().flatten()
    }

    pub(super) fn is_revert(&self) -> bool {
        let title = self
            .merge
            .as_ref()
            .map_or(&self.title, |merge| &merge.title)
            .to_lowercase();
        let mut words = title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        self.branch.starts_with("revert-") || matches!(words.next(), Some("revert" | "reverts"))
    }

    /// When it brought `key` into the default branch, or took it out again.
    pub(super) fn landed(&self, key: &Key) -> Option<Timestamp> {
        let merge = self
            .merge
            .as_ref()
            .filter(|merge| merge.into_default_branch)?;
        let names_it = |text: &String| keys_in(text, &[key.project()]).contains(key);
        let is_its =
            names_it(&merge.title) || names_it(&self.branch) || self.closes().any(|it| it == key);
        is_its.then_some(merge.at)
    }
}

/// In any letter case, and only as a whole: neither `APP-123` nor the version `app-12.1` holds `APP-12`.
pub(super) fn keys_in(text: &str, projects: &[ProjectKey]) -> Vec<Key> {
    let text = text.to_ascii_uppercase();
    let is_joined = |c: char| c.is_ascii_alphanumeric();
    let mut keys = Vec::new();
    for project in projects {
        for (start, prefix) in text.match_indices(&format!("{project}-")) {
            let rest = &text[start + prefix.len()..];
            let (number, after) = rest.split_at(rest.find(|c| !is_joined(c)).unwrap_or(rest.len()));
            let is_version = after
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            if !text[..start].ends_with(is_joined) && !is_version {
                keys.extend(format!("{prefix}{number}").parse::<Key>());
            }
        }
    }
    keys
}

impl Status {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
