//! Shows what `sprint go` would take.

use std::collections::HashMap;

use scrumline_api::runs::planning::{PlanSprints, Unready};
use scrumline_api::runs::ready_work::{
    GetWorkForAgents, StoryForAgents, WorkForAgents, WorkToTake,
};
use scrumline_core::Result;

use super::plan::{self, MOST_SPRINTS, MOST_UNREADY};
use crate::backlog::find_full_item;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::stored;

pub(in crate::runs) const TOOLS: &[Entry] = &[Entry::of::<GetWorkForAgents>()];

impl Handler for GetWorkForAgents {
    fn run(self, session: &mut Admitted) -> Result<WorkForAgents> {
        let project = session.runner_project()?.key;
        let team = session.runners_team(None)?;
        let wanted = WorkToTake {
            only: self.only,
            unsized_too: true,
        };
        let request = PlanSprints {
            count: Some(MOST_SPRINTS),
            start: None,
            team: Some(team.clone()),
        };
        let drafted =
            plan::draft_for_any_repository(session, request, |it| it.can_be_taken(&wanted))?;

        let by_key: HashMap<_, _> = drafted.candidates.iter().map(|it| (&it.key, it)).collect();
        let stories = drafted.backlogs.iter().flat_map(|backlog| &backlog.stories);
        let stories = Vec::from_iter(stories.map(|story| StoryForAgents {
            key: story.key.clone(),
            title: by_key[&story.key].title.clone(),
            points: story.points,
            is_sized: by_key[&story.key].is_sized(),
        }));
        let chosen = || {
            drafted
                .candidates
                .iter()
                .filter(|it| it.is_among(&wanted.only))
        };
        let left_out = chosen().filter_map(|it| {
            let needs = it.need_before_taking()?.to_owned();
            Some(Unready {
                key: it.key.clone(),
                title: it.title.clone(),
                needs: Some(needs),
            })
        });
        let mut to_adopt = session.workspace.settings.adopt_labels();
        to_adopt.retain(|mirror, _| session.caller.sight().sees(mirror));
        session.read(|tx, workspace| {
            for key in &wanted.only {
                find_full_item(tx, key)?;
            }
            let pending = stored::pending_of(tx, &project, &team)?;
            let last = stored::last(tx, &project, Some(&team))?;
            Ok(WorkForAgents {
                committed: pending
                    .into_iter()
                    .flat_map(|run| run.backlog.stories)
                    .map(|story| story.key)
                    .collect(),
                later: chosen().filter(|it| it.can_be_taken(&wanted)).count() - stories.len(),
                sprints: drafted.backlogs.len(),
                stories,
                left_out: left_out.take(MOST_UNREADY).collect(),
                unfinished: last
                    .map(|run| run.unfinished().map(|card| card.key().clone()).collect()),
                repositories: workspace.settings.repositories.keys().cloned().collect(),
                to_adopt: to_adopt.clone(),
            })
        })
    }
}
