//! The tools for people's sprints on a local project.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::backlog::{
    AddToSprint, CloseSprint, Closed, CreateSprint, ListSprints, Sprints, StartSprint, UpdateSprint,
};
use scrumline_api::insight::TeamZone;
use scrumline_core::SprintState::{Active, Future};
use scrumline_core::{Code, Error, Result, Sprint, SprintState, text};
use scrumline_store::sprints;
use scrumline_store::work::Work;

use super::input;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<CreateSprint>(),
    Entry::of::<UpdateSprint>(),
    Entry::of::<AddToSprint>(),
    Entry::of::<StartSprint>(),
    Entry::of::<CloseSprint>(),
    Entry::of::<ListSprints>(),
];

const USUAL_LENGTH: SignedDuration = SignedDuration::from_hours(14 * 24);

impl Handler for CreateSprint {
    fn run(self, session: &mut Admitted) -> Result<Sprint> {
        let project = session.project()?;
        session.change(|editor| {
            let team = editor
                .team
                .filter(|team| !team.is_whole_project)
                .map(|team| team.name.as_str());
            let mut sprint = editor.create_sprint(&project, team, &self.name)?;
            sprint.goal = goal(self.goal.as_deref())?;
            editor.plan_dates(&project, &mut sprint, self.start, self.end)?;
            editor.put_sprint(&project.key, sprint)
        })
    }
}

impl Handler for UpdateSprint {
    fn run(self, session: &mut Admitted) -> Result<Sprint> {
        let project = session.project()?;
        session.change(|editor| {
            editor.own(&project)?;
            let named = self.sprint.as_deref();
            let all = editor.work(&project.key).sprints(editor.tx)?;
            let mut sprint = match named.and_then(|name| Sprint::find(&all, name)) {
                Some(closed) if closed.state == SprintState::Closed => closed.clone(),
                _ => editor.open_sprint(&project.key, named, &[Active, Future])?,
            };
            if let Some(name) = &self.name {
                editor.rename_sprint(&project.key, &mut sprint, name)?;
            }
            if self.goal.is_some() {
                sprint.goal = goal(self.goal.as_deref())?;
            }
            editor.plan_dates(&project, &mut sprint, self.start, self.end)?;
            editor.put_sprint(&project.key, sprint)
        })
    }
}

/// A blank one is none.
fn goal(given: Option<&str>) -> Result<Option<String>> {
    let given = given.filter(|goal| !goal.trim().is_empty());
    given
        .map(|goal| input::line("A goal", goal, 1000))
        .transpose()
}

impl Handler for AddToSprint {
    fn run(self, session: &mut Admitted) -> Result<Sprint> {
        let project = session.project_of(self.keys.first())?;
        session.change(|editor| {
            editor.own(&project)?;
            let sprint =
                editor.open_sprint(&project.key, self.sprint.as_deref(), &[Active, Future])?;
            let homes = editor.homes_of_stored(&project.key, &sprint)?;
            editor.expect_updates(&self.keys)?;
            for key in &self.keys {
                if !homes.iter().any(|home| key.is_in(home)) {
                    return Err(Error::invalid(
                        Code::OtherProject,
                        format!("{key} is not in {}", project.key),
                    )
                    .hint("Add one project's items at a time"));
                }
                editor.update(key, |draft| {
                    editor
                        .check_holder(draft)
                        .and_then(|()| editor.schedule_with_parts(draft, Some(sprint.id)))
                })?;
            }
            Ok(sprint)
        })
    }
}

impl Handler for StartSprint {
    fn run(self, session: &mut Admitted) -> Result<Sprint> {
        let project = session.project()?;
        session.change(|editor| {
            editor.own(&project)?;
            let sprint =
                editor.open_sprint(&project.key, self.sprint.as_deref(), &[Future, Active])?;
            match sprints::unclosed(editor.tx, &project.key)?
                .into_iter()
                .find(|other| other.state == Active && other.shares_a_team_with(&sprint))
            {
                Some(running) if running.id == sprint.id => return Ok(running),
                Some(running) => {
                    return Err(Error::refused(
                        Code::SprintRunning,
                        format!("{} is still running", text::quoted(&running.name)),
                    )
                    .hint("Close it first with `scrumline sprint close`"));
                }
                None => {}
            }
            let end = self
                .end
                .map(|end| end.latest(editor.now, &editor.teams_calendar(&project)))
                .transpose()?;
            let length = sprint.length.unwrap_or(USUAL_LENGTH);
            let end = end
                .or(sprint.end)
                .unwrap_or(editor.now.checked_add(length).unwrap_or(Timestamp::MAX));
            editor.start_sprint(&project.key, sprint, end)
        })
    }
}

impl Handler for CloseSprint {
    fn run(self, session: &mut Admitted) -> Result<Closed> {
        let project = session.project()?;
        session.change(|editor| {
            editor.own(&project)?;
            let sprint = editor.open_sprint(&project.key, self.sprint.as_deref(), &[Active])?;
            if sprint.state != Active {
                return Err(Error::refused(
                    Code::NotStarted,
                    format!("{} has not started", text::quoted(&sprint.name)),
                )
                .hint("Start it with `scrumline sprint start`"));
            }
            let next = match self.to.as_deref() {
                Some(to) if text::same_name(to, Sprint::BACKLOG) => None,
                Some(to) => {
                    // Another team may have a sprint of the same name.
                    let mut fitting = sprints::all(editor.tx, &project.key)?;
                    fitting.retain(|other| other.shares_a_team_with(&sprint));
                    if self.create && Sprint::find(&fitting, to).is_none() {
                        fitting.push(editor.create_sprint(&project, sprint.team.as_deref(), to)?);
                    }
                    let to = Sprint::named(&fitting, to)?.id_reference();
                    Some(editor.open_sprint(&project.key, Some(&to), &[])?)
                }
                None => sprints::unclosed(editor.tx, &project.key)?
                    .into_iter()
                    .find(|next| next.state == Future && next.team == sprint.team),
            };
            let next = next.filter(|next| next.id != sprint.id);
            let (sprint, carried_over) =
                editor.close_sprint(&project.key, sprint, next.as_ref())?;
            Ok(Closed {
                sprint,
                carried_over,
                to: next.map(|next| next.name),
            })
        })
    }
}

impl Handler for ListSprints {
    fn run(self, session: &mut Admitted) -> Result<Sprints> {
        let (project, team) = session.project_and_team()?;
        let work = Work {
            project: &project.key,
            team: team.as_ref(),
        };
        let calendar = match &team {
            Some(team) => team.calendar.clone(),
            None => session.workspace.calendar(&project),
        };
        Ok(Sprints {
            time_zone: TeamZone::of(calendar.zone(), session.now()),
            sprints: session.store.read(|tx| work.sprints(tx))?,
        })
    }
}
