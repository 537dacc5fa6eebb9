//! The parts of a query that the store cannot answer by itself: who "me" is, what day it is, and what is blocked.

use jiff::Timestamp;
use scrumline_core::item_query::{Bounds, DueChoice, FieldValue, KeySet};
use scrumline_core::{Actor, ItemQuery, Key, Project, ProjectKey, Result, text};
use scrumline_store::Reader;
use scrumline_store::items::values;
use scrumline_store::work::ChosenTeam;

use super::lookup::OpenWork;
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
            query.assignee = Some(self.name_in(&project.key)?);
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
        let settings = &self.workspace.settings;
        // The blockers of every kind of link that some team goes by.
        let mut widest = settings.blockers.clone();
        widest.links.extend(
            settings
                .teams
                .values()
                .flat_map(|team| team.blockers.links.iter().cloned()),
        );
        let work = OpenWork::load(self.tx, project, &widest)?;
        let keys: Vec<Key> = work.open().iter().map(|item| item.key.clone()).collect();
        let book = Rulebook::load(
            self.tx,
            self.workspace,
            self.team.map(|team| &**team),
            &keys,
        )?;
        let mut blocked = Vec::new();
        for item in work
            .open()
            .iter()
            .filter(|item| among.is_none_or(|keys| keys.contains(&item.key)))
        {
            let rules = book.rules(&item.key);
            if ready::is_marked(item, rules) || !ready::waiting_on(&work, item, rules)?.is_empty() {
                blocked.push(item.key.clone());
            }
        }
        Ok(blocked.into_iter().collect())
    }
}
