use std::fmt;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result, text};

/// Before a sprint's id, in place of its name.
const ID_PREFIX: &str = "id:";

/// Unique within a project. A mirror's follow from its source's ids.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct SprintId(pub i64);

/// A time box. Future sprints, and those read from a CSV export, may have no dates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sprint {
    pub id: SprintId,
    pub name: String,
    pub goal: Option<String>,
    pub state: SprintState,
    #[schemars(with = "Option<crate::schema::Time>")]
    pub start: Option<Timestamp>,
    /// The planned end.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub end: Option<Timestamp>,
    /// Planned in place of an end, until the sprint starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub length: Option<SignedDuration>,
    /// When it was really closed.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub closed: Option<Timestamp>,
    /// The local team whose sprint it is. One with none is its whole project's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SprintState {
    Future,
    Active,
    Closed,
}

impl SprintId {
    /// As [`Sprint::find`] reads it.
    pub fn reference(self) -> String {
        format!("{ID_PREFIX}{self}")
    }
}

impl Sprint {
    /// Those that have not closed, with the running ones first.
    pub fn open_among(sprints: &[Self]) -> Vec<Self> {
        let open = sprints.iter().filter(|it| it.state != SprintState::Closed);
        let mut open = Vec::from_iter(open.cloned());
        open.sort_by_key(|it| it.state != SprintState::Active);
        open
    }

    /// Words that stand in place of a sprint's name.
    pub const ALL: &str = "all";
    pub const NONE: &str = "none";
    pub const BACKLOG: &str = "backlog";

    /// Whether a sprint could not be told by this name everywhere.
    pub fn is_reserved_name(name: &str) -> bool {
        let words = [Self::ALL, Self::NONE, Self::BACKLOG];
        words.iter().any(|word| text::same_name(word, name)) || explicit_id(name).is_some()
    }

    /// The sprint that a person means by a name, an id, or `id:7`. Of several with one name, the latest.
    pub fn find<'a>(sprints: &'a [Self], given: &str) -> Option<&'a Self> {
        let with_id = |id| sprints.iter().find(|sprint| sprint.id == id);
        let given = text::one_line(given);
        let alike = || {
            sprints
                .iter()
                .rfind(|sprint| text::same_name(&text::one_line(&sprint.name), &given))
        };
        explicit_id(&given)
            .and_then(with_id)
            .or_else(|| sprints.iter().rfind(|sprint| sprint.name == given))
            .or_else(alike)
            .or_else(|| with_id(SprintId(given.parse().ok()?)))
    }

    /// As [`find`](Self::find), but refuses a name that no sprint has.
    pub fn named<'a>(sprints: &'a [Self], name: &str) -> Result<&'a Self> {
        Self::find(sprints, name).ok_or_else(|| {
            let latest = sprints
                .iter()
                .rev()
                .take(8)
                .map(|sprint| text::quoted(&sprint.name));
            let hint = if sprints.is_empty() {
                "This project or team has no sprints".to_owned()
            } else {
                format!("The latest are {}", text::list(latest))
            };
            Error::invalid(
                Code::UnknownSprint,
                format!("There is no sprint named {}", text::quoted(name)),
            )
            .hint(hint)
        })
    }

    /// What to give wherever a sprint is named: its name, unless that means something else.
    pub fn reference(&self) -> String {
        if Self::is_reserved_name(&self.name) {
            self.id_reference()
        } else {
            self.name.clone()
        }
    }

    /// Whether another team has a sprint of the same name.
    pub fn has_namesake(&self, all: &[Self]) -> bool {
        all.iter()
            .any(|other| other.name == self.name && other.team != self.team)
    }

    pub fn id_reference(&self) -> String {
        self.id.reference()
    }

    pub fn future(id: SprintId, name: impl Into<String>) -> Self {
        Self {
            id,
            name: name.into(),
            goal: None,
            state: SprintState::Future,
            start: None,
            end: None,
            length: None,
            closed: None,
            team: None,
        }
    }

    /// Whether it is the own sprint of the local team with this name.
    pub fn is_of(&self, team: &str) -> bool {
        self.team
            .as_ref()
            .is_some_and(|own| text::same_name(own, team))
    }

    /// Whether some team would work in both: they are one team's, or either is the whole project's.
    pub fn shares_a_team_with(&self, other: &Self) -> bool {
        match (&self.team, &other.team) {
            (Some(team), Some(_)) => other.is_of(team),
            _ => true,
        }
    }

    /// When a closed sprint ended, by the plan if the real time is not known.
    pub fn finished(&self) -> Option<Timestamp> {
        self.closed
            .or(self.end)
            .filter(|_| self.state == SprintState::Closed)
    }

    /// When to look at a closed sprint: just before it closed and its work was moved on.
    pub fn last_moment(&self) -> Option<Timestamp> {
        self.finished()?
            .checked_sub(SignedDuration::from_millis(1))
            .ok()
    }

    /// The sprint as it looked at a past `time`: one that closed later is still running.
    pub fn rewound(mut self, time: Timestamp) -> Self {
        // People give times to the second; a source may keep milliseconds.
        if self
            .start
            .is_some_and(|start| start.as_second() > time.as_second())
        {
            (self.state, self.closed) = (SprintState::Future, None);
        } else if self.finished().is_some_and(|finished| finished > time) {
            (self.state, self.closed) = (SprintState::Active, None);
        }
        self
    }
}

fn explicit_id(given: &str) -> Option<SprintId> {
    given.strip_prefix(ID_PREFIX)?.parse().ok().map(SprintId)
}

impl SprintState {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for SprintId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sprint_can_be_told_from_the_others() {
        let names = [
            "Alpha",
            "alpha",
            "1",
            "Two  spaces",
            "None",
            "Twin",
            "Twin",
            "id:1",
        ];
        let sprints: Vec<_> = (1..)
            .zip(names)
            .map(|(id, name)| Sprint::future(SprintId(id), name))
            .collect();
        let found = |given: &str| Sprint::find(&sprints, given).map(|sprint| sprint.id.0);
        for (given, id) in [
            ("Alpha", 1),
            ("ALPHA", 2),
            ("1", 3),
            ("2", 2),
            ("two spaces", 4),
            ("Twin", 7),
            ("id:6", 6),
            ("id:1", 1),
        ] {
            assert_eq!(found(given), Some(id), "{given}");
        }
        assert_eq!(found("id:9"), None);
        assert_eq!([4, 7].map(|at| sprints[at].reference()), ["id:5", "id:8"]);
    }
}
