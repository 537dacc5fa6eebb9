//! One comparison of a field with some values.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::words::Words;
use crate::jira::issue::Issue;
use crate::jira::site::Site;

pub(in crate::jira) enum Clause {
    UpdatedSince(Timestamp),
    Text(TextField, Test<String>),
    Number(NumberField, Test<u64>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::jira) enum TextField {
    Project,
    Labels,
    Components,
    Team,
    Type,
    Status,
    Category,
    Resolution,
    Release,
    Assignee,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::jira) enum NumberField {
    Id,
    Sprints,
    /// On Data Center only a sub-task has one.
    Parent,
    EpicLink,
}

pub(in crate::jira) struct Test<T> {
    operator: Operator,
    values: HashSet<T>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    In,
    /// As in Jira, an empty field does not pass this.
    NotIn,
    IsEmpty,
    IsNotEmpty,
}

impl Clause {
    pub fn parse(words: &mut Words, site: &Site) -> Result<Clause, String> {
        let name = words.take()?.to_lowercase();
        if name == "updated" {
            words.expect(">=")?;
            let value = words.take()?;
            return instant(&value, site)
                .map(Clause::UpdatedSince)
                .ok_or_else(|| unknown(&name, &value));
        }
        let operator = Operator::parse(words)?;
        let given = match operator {
            Operator::In | Operator::NotIn => words.values()?,
            Operator::IsEmpty | Operator::IsNotEmpty => Vec::new(),
        };
        if let Some(field) = TextField::called(&name) {
            let values = resolve(&name, &given, |value| field.values(value, site))?;
            return Ok(Clause::Text(field, Test { operator, values }));
        }
        let field =
            NumberField::called(&name).ok_or_else(|| format!("Field '{name}' does not exist."))?;
        let values = resolve(&name, &given, |value| field.values(value, site))?;
        Ok(Clause::Number(field, Test { operator, values }))
    }

    pub fn matches(&self, issue: &Issue, site: &Site) -> bool {
        match self {
            Clause::UpdatedSince(at) => issue.updated >= *at,
            Clause::Text(field, test) => field.passes(test, issue, site),
            Clause::Number(field, test) => field.passes(test, issue, site),
        }
    }

    pub fn mentions(&self, project: &str) -> bool {
        matches!(self, Clause::Text(TextField::Project, test) if test.operator == Operator::In && test.values.contains(project))
    }
}

impl Operator {
    fn parse(words: &mut Words) -> Result<Operator, String> {
        if words.skip("=") || words.skip("in") {
            return Ok(Operator::In);
        }
        if words.skip("is") {
            let operator = if words.skip("not") {
                Operator::IsNotEmpty
            } else {
                Operator::IsEmpty
            };
            return words.expect("empty").map(|()| operator);
        }
        if !words.skip("!=") {
            words.expect("not")?;
            words.expect("in")?;
        }
        Ok(Operator::NotIn)
    }

    /// `found` says of each of an issue's values whether it is among those given.
    fn passes(self, found: impl Iterator<Item = bool>) -> bool {
        let any = found.reduce(|any, this| any || this);
        match self {
            Operator::In => any == Some(true),
            Operator::NotIn => any == Some(false),
            Operator::IsEmpty => any.is_none(),
            Operator::IsNotEmpty => any.is_some(),
        }
    }
}

impl TextField {
    fn called(name: &str) -> Option<TextField> {
        Some(match name {
            "project" => TextField::Project,
            "labels" => TextField::Labels,
            "component" => TextField::Components,
            "team" | "team[team]" => TextField::Team,
            "issuetype" | "type" => TextField::Type,
            "status" => TextField::Status,
            "statuscategory" => TextField::Category,
            "resolution" => TextField::Resolution,
            "fixversion" => TextField::Release,
            "assignee" => TextField::Assignee,
            _ => return None,
        })
    }

    /// What a value in a query stands for, or `None` if there is no such thing.
    fn values(self, given: &str, site: &Site) -> Option<Vec<String>> {
        let value = match (self, given) {
            (TextField::Project, _) if !site.has_project(given) => return None,
            (TextField::Status, _) => {
                let mut statuses = site.statuses.iter();
                &statuses
                    .find(|status| status.id == given || status.name == given)?
                    .name
            }
            (TextField::Category, "To Do") => "new",
            (TextField::Category, "In Progress") => "indeterminate",
            (TextField::Category, "Done") => "done",
            (TextField::Category, _) => return None,
            (TextField::Release, "unreleasedVersions()") => {
                let unreleased = site.releases.iter().filter(|(_, _, is_out)| !is_out);
                return Some(unreleased.map(|(name, ..)| name.clone()).collect());
            }
            _ => given,
        };
        Some(vec![value.to_owned()])
    }

    fn passes(self, test: &Test<String>, issue: &Issue, site: &Site) -> bool {
        let any_of = |values: &[String]| {
            test.operator
                .passes(values.iter().map(|value| test.values.contains(value)))
        };
        let one = |value: &str| {
            test.operator
                .passes([test.values.contains(value)].into_iter())
        };
        match self {
            TextField::Project => one(issue.project()),
            TextField::Labels => any_of(&issue.labels),
            TextField::Components => any_of(&issue.components),
            TextField::Team => any_of(issue.team.as_slice()),
            TextField::Type => one(&issue.kind),
            TextField::Status => one(&site.status_by_id(&issue.status).name),
            TextField::Category => one(site.status_by_id(&issue.status).category),
            TextField::Resolution => any_of(issue.resolution.as_slice()),
            TextField::Release => any_of(issue.release.as_slice()),
            TextField::Assignee => any_of(issue.assignee.as_slice()),
        }
    }
}

impl NumberField {
    fn called(name: &str) -> Option<NumberField> {
        Some(match name {
            "key" | "id" => NumberField::Id,
            "sprint" => NumberField::Sprints,
            "parent" => NumberField::Parent,
            "epic link" | "cf[10014]" => NumberField::EpicLink,
            _ => return None,
        })
    }

    fn values(self, given: &str, site: &Site) -> Option<Vec<u64>> {
        let sprints = site.sprints.iter();
        match (self, given) {
            (NumberField::Sprints, "openSprints()") => Some(
                sprints
                    .filter(|sprint| sprint.state == "active")
                    .map(|sprint| sprint.id)
                    .collect(),
            ),
            (NumberField::Sprints, _) => {
                let id: u64 = given.parse().ok()?;
                sprints
                    .map(|sprint| sprint.id)
                    .find(|known| *known == id)
                    .map(|id| vec![id])
            }
            _ => Some(vec![site.visible(given)?.id]),
        }
    }

    fn passes(self, test: &Test<u64>, issue: &Issue, site: &Site) -> bool {
        let ids = match self {
            NumberField::Id => std::slice::from_ref(&issue.id),
            NumberField::Sprints => site.sprints_of(issue),
            NumberField::Parent if site.is_cloud() || issue.is_subtask() => issue.parent.as_slice(),
            NumberField::EpicLink if !issue.is_subtask() => issue.parent.as_slice(),
            NumberField::Parent | NumberField::EpicLink => &[],
        };
        test.operator
            .passes(ids.iter().map(|id| test.values.contains(id)))
    }
}

pub(super) fn unknown(field: &str, value: &str) -> String {
    format!("The value '{value}' does not exist for the field '{field}'.")
}

fn resolve<T: Eq + std::hash::Hash>(
    field: &str,
    given: &[String],
    meaning: impl Fn(&str) -> Option<Vec<T>>,
) -> Result<HashSet<T>, String> {
    let mut values = HashSet::new();
    for value in given {
        values.extend(meaning(value).ok_or_else(|| unknown(field, value))?);
    }
    Ok(values)
}

/// Dates are read in the account's zone, and a repeated hour as its later run.
fn instant(text: &str, site: &Site) -> Option<Timestamp> {
    if let Ok(milliseconds) = text.parse() {
        return Timestamp::from_millisecond(milliseconds)
            .ok()
            .filter(|_| site.is_cloud());
    }
    let local = DateTime::strptime("%Y-%m-%d %H:%M", text)
        .or_else(|_| Date::strptime("%Y-%m-%d", text).map(DateTime::from));
    site.account_zone
        .to_ambiguous_timestamp(local.ok()?)
        .later()
        .ok()
}
