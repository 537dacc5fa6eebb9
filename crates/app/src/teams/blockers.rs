//! Saying whose an item's blockers are.

use scrumline_api::backlog::Issue;
use scrumline_core::Result;
use scrumline_core::waiting::BlockerSummary;
use scrumline_store::items::{self, Selection};

use crate::session::Session;

impl Session {
    /// Describes the blockers that are another team's or in another project, and drops those that their own team
    /// counts as done.
    pub(crate) fn with_blockers(&mut self, mut issue: Issue) -> Result<Issue> {
        if issue.waiting_on.is_empty() {
            return Ok(issue);
        }
        let directory = self.directory()?;
        self.store.read(|tx| {
            let key = issue.item.key.clone();
            let keys = [&issue.waiting_on[..], std::slice::from_ref(&key)].concat();
            let owners = directory.owners(tx, &keys)?;
            let own_team = owners.get(&key);
            for blocker in items::load(tx, Selection::Keys(&issue.waiting_on))? {
                if directory.project(&blocker.key.project()).is_none() {
                    continue;
                }
                let mut team = owners.get(&blocker.key);
                if let Some(own) = own_team
                    && directory.work(tx, own)?.includes(tx, &blocker.key)?
                {
                    team = own_team;
                }
                let mut state = blocker.state.clone();
                if let Some(team) = team {
                    directory.work(tx, team)?.counting.recount_state(&mut state);
                }
                let is_ours = team.map(|it| &it.name) == own_team.map(|it| &it.name);
                if state != blocker.state && state.category.is_finished() {
                    issue.waiting_on.retain(|key| *key != blocker.key);
                } else if !is_ours || !blocker.key.is_in(&key.project()) {
                    let team = team.filter(|team| !is_ours || !team.is_whole_project);
                    let name = team.map(|team| team.name.as_str());
                    issue.blockers.push(BlockerSummary::of(&blocker, name));
                }
            }
            Ok(issue)
        })
    }
}
