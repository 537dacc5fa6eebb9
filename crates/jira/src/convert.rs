//! From Jira's issues to our items and events.

mod changes;
mod estimates;
mod gaps;
mod issue;
mod links;
mod people;
mod states;

use std::collections::{BTreeMap, HashSet};

pub(crate) use changes::level_by_name;
use estimates::BoardField;
pub use estimates::Estimate;
pub(crate) use links::BLOCKING_TYPES;
use scrumline_core::{Item, ProjectKey, SprintId, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub(crate) use states::{declared_state, is_undelivered};

use crate::fields::{CustomField, CustomFields};
use crate::{Account, Settings, wire};

/// All that decides how an issue is stored. When it changes, stored issues have to be read again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    project: ProjectKey,
    /// The token's account.
    account: String,
    pub fields: CustomFields,
    /// The project's statuses, by id.
    statuses: BTreeMap<String, State>,
    bots: Vec<String>,
    removed: Vec<String>,
    keep_restricted: bool,
    /// Only their properties tell the project's internal notes from its other comments.
    #[serde(default)]
    pub(crate) has_unmarked_notes: bool,
    /// Empty unless the project's boards estimate in different fields.
    #[serde(default)]
    board_fields: Vec<BoardField>,
    #[serde(default)]
    points_setting: Option<String>,
    #[serde(default)]
    flagged_setting: Option<String>,
}

pub struct Converter {
    rules: Rules,
    /// Every status of the site, by id.
    statuses: BTreeMap<String, State>,
    sprints: HashSet<SprintId>,
    estimates: Vec<Estimate>,
}

impl Rules {
    pub fn new(
        project: ProjectKey,
        account: &str,
        fields: CustomFields,
        statuses: BTreeMap<String, State>,
        settings: &Settings,
    ) -> Rules {
        let Settings {
            bots,
            removed,
            keep_restricted,
            points_field,
            flagged_field,
            ..
        } = settings.clone();
        Rules {
            project,
            account: account.to_owned(),
            fields,
            statuses,
            bots,
            removed,
            keep_restricted,
            has_unmarked_notes: false,
            board_fields: Vec::new(),
            points_setting: points_field,
            flagged_setting: flagged_field,
        }
    }

    /// For a service desk on Data Center.
    #[must_use]
    pub(crate) fn with_unmarked_notes(self) -> Rules {
        Rules {
            has_unmarked_notes: !self.keep_restricted,
            ..self
        }
    }

    /// Whether they are what this account and these settings would give, if nothing has changed in Jira.
    pub fn follow(&self, account: &Account, settings: &Settings) -> bool {
        let Rules {
            project,
            fields,
            statuses,
            ..
        } = self.clone();
        let now = Rules::new(
            project,
            account.me.id().unwrap_or_default(),
            fields,
            statuses,
            settings,
        );
        *self
            == Rules {
                has_unmarked_notes: self.has_unmarked_notes,
                board_fields: self.board_fields.clone(),
                ..now
            }
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.statuses.values()
    }

    /// The ids of the project's statuses that are so.
    pub fn status_ids(&self, is_so: impl Fn(&State) -> bool) -> Vec<wire::Id> {
        let chosen = self.statuses.iter().filter(|(_, state)| is_so(state));
        chosen
            .filter_map(|(id, _)| id.parse().ok().map(wire::Id))
            .collect()
    }
}

impl Converter {
    pub fn new(
        rules: Rules,
        site_statuses: &BTreeMap<String, State>,
        sprints: impl Iterator<Item = SprintId>,
    ) -> Self {
        let mut statuses = site_statuses.clone();
        statuses.extend(rules.statuses.clone());
        Converter {
            rules,
            statuses,
            sprints: sprints.collect(),
            estimates: Vec::new(),
        }
    }

    #[must_use]
    pub(crate) fn with_estimates(mut self, mut estimates: Vec<Estimate>) -> Self {
        let points = &self.rules.fields.points;
        estimates.retain(|estimate| points.iter().any(|field| field.id == estimate.field));
        if Estimate::differ(&estimates) {
            self.rules.board_fields = estimates.iter().map(BoardField::from).collect();
            self.estimates = estimates;
        }
        self
    }

    fn points_fields(&self, item: &Item) -> &[CustomField] {
        estimates::fields_for(
            &item.key,
            &item.sprints,
            &self.estimates,
            &self.rules.fields.points,
        )
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}

/// The first of some fields in which the issue has a value.
fn filled<'a>(
    candidates: &'a [CustomField],
    values: &'a BTreeMap<String, Value>,
) -> Option<(&'a CustomField, &'a Value)> {
    let values = candidates
        .iter()
        .filter_map(|field| Some((field, values.get(&field.id)?)));
    values
        .into_iter()
        .find(|(_, value)| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()))
}
