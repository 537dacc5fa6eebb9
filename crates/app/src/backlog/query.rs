//! The parts of a query that the store cannot answer by itself: who "me" is, what day it is, and what is blocked.

use std::collections::HashSet;

use jiff::Timestamp;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::item_query::{Bounds, DueChoice, FieldValue, KeySet, asking_for};
use scrumline_core::{Actor, Item, ItemQuery, Project, ProjectKey, Result, text};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection, Window, values};
use scrumline_store::work::ChosenTeam;

use super::lookup::Remembering;
use super::ready;
use crate::Workspace;
use crate::teams::Rulebook;

/// Who asks for a list, and when.
#[derive(Clone, Copy)]
pub(super) struct Asking<'a> {
    pub tx: &'a Reader,
    pub workspace: &'a Workspace,
    pub actor: &'a Actor,
    pub team: Option<&'a ChosenTeam>,
    pub now: Timestamp,
}

impl Asking<'_> {
    /// The same query, in terms that the store knows.
    pub fn settle(self, project: &Project, mut query: ItemQuery) -> Result<ItemQuery> {
        if query.is_mine() {
            query.assignee = Some(asking_for(&self.name_in(&project.key)?));
        }
        if let Some(due) = query.due {
            let calendar = self.team.map_or_else(
                || self.workspace.calendar(project),
                |team| team.calendar.clone(),
            );
            if let Some(last) = due.last_day(calendar.date(self.now)) {
                query.due = Some(DueChoice::Within(Bounds {
                    least: None,
                    most: Some(last),
                }));
                query.open = true;
            }
        }
        if query.blocked {
            query.keys = Some(self.blocked(&project.key, query.keys.as_ref())?);
            query.blocked = false;
            query.open = true;
        }
        Ok(query)
    }

    /// A mirror knows the caller by another name, which their account under `[people]` leads to.
    fn name_in(self, project: &ProjectKey) -> Result<String> {
        let mut people = self.workspace.settings.people.iter();
        let listed = people.find(|(name, _)| text::same_name(name, &self.actor.name));
        let own = listed.map(|(name, ids)| ids.actor(name));
        let is_them = |actor: &Actor| own.as_ref().is_some_and(|own| own.is_same_person(actor));
        let known = values::in_use(self.tx, project)?
            .into_iter()
            .find_map(|value| match value {
                FieldValue::Assignee(actor) if is_them(&actor) => Some(actor.name),
                _ => None,
            });
        Ok(known.unwrap_or_else(|| self.actor.name.clone()))
    }

    /// The open items that are marked as blocked or wait for others, each by its team's rules.
    fn blocked(self, project: &ProjectKey, among: Option<&KeySet>) -> Result<KeySet> {
        let mut candidates = self.perhaps_marked(project)?;
        candidates.extend(self.perhaps_waiting(project)?);
        candidates.retain(|item| {
            item.category().is_open() && among.is_none_or(|keys| keys.contains(&item.key))
        });
        let keys = Vec::from_iter(candidates.iter().map(|item| item.key.clone()));
        let book = Rulebook::load(
            self.tx,
            self.workspace,
            self.team.map(|team| &**team),
            &keys,
        )?;
        let others = Remembering::around(self.tx, &candidates, &self.workspace.settings.blockers)?;
        let mut blocked = Vec::new();
        for item in &candidates {
            let rules = book.rules(&item.key);
            if rules.is_marked(item) || !ready::waiting_on(&others, item, rules)?.is_empty() {
                blocked.push(item.key.clone());
            }
        }
        Ok(blocked.into_iter().collect())
    }

    /// The open items with a flag, or with a label or a state that blocks for some team.
    fn perhaps_marked(self, project: &ProjectKey) -> Result<Vec<Item>> {
        let open = ItemQuery {
            open: true,
            ..ItemQuery::default()
        };
        let mut queries = vec![ItemQuery {
            flagged: true,
            ..open.clone()
        }];
        for value in values::in_use(self.tx, project)? {
            match value {
                FieldValue::Label(label)
                    if self.for_some_team(|rules| rules.is_blocking_label(&label)) =>
                {
                    queries.push(ItemQuery {
                        label: Some(label),
                        ..open.clone()
                    });
                }
                FieldValue::State(state)
                    if self.for_some_team(|rules| rules.is_blocked_state(&state.name)) =>
                {
                    queries.push(ItemQuery {
                        state: Some(state.name),
                        ..open.clone()
                    });
                }
                _ => {}
            }
        }
        let mut found = Vec::new();
        for query in &queries {
            found.extend(items::matching(
                self.tx,
                project,
                query,
                Window::first(usize::MAX),
            )?);
        }
        Ok(found)
    }

    /// The open items with a link that blocks for some team, and all that is below them.
    fn perhaps_waiting(self, project: &ProjectKey) -> Result<Vec<Item>> {
        let mut generation = items::load(self.tx, Selection::OpenAndLinked(project))?;
        generation
            .retain(|item| self.for_some_team(|rules| rules.blocking_links(item).next().is_some()));
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while !generation.is_empty() {
            // An import may have brought in a loop of parents.
            generation.retain(|item| seen.insert(item.key.clone()));
            let parents = Vec::from_iter(generation.iter().map(|item| item.key.clone()));
            found.append(&mut generation);
            generation = items::load(self.tx, Selection::ChildrenOf(&parents))?;
        }
        Ok(found)
    }

    fn for_some_team(self, holds: impl Fn(&BlockerRules) -> bool) -> bool {
        let settings = &self.workspace.settings;
        holds(&settings.blockers) || settings.teams.values().any(|team| holds(&team.blockers))
    }
}
