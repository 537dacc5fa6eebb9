//! The tools for people's sprints on a local project.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::backlog::{
    AddToSprint, CloseSprint, Closed, CreateSprint, ListSprints, Sprints, StartSprint, When,
};
use scrumline_core::SprintState::{Active, Future};
use scrumline_core::{Code, Error, Result, Sprint, text};
use scrumline_store::sprints;
use scrumline_store::work::Work;

use super::input;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<CreateSprint>(),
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
            let goal = self
                .goal
                .map(|goal| input::line("A goal", &goal, 1000))
                .transpose()?;
            let calendar = editor.teams_calendar(&project);
            let team = editor
                .team
                .filter(|team| !team.is_whole_project)
                .map(|team| team.name.as_str());
            let end = self
                .end
                .map(|end| end.latest(editor.now, &calendar))
                .transpose()?;
            // A length counts from the start, which is not known yet.
            let (end, length) = match self.end {
                Some(When::After(length)) => (None, Some(length)),
                _ => (end, None),
            };
            editor.put_sprint(
                &project.key,
                Sprint {
                    goal,
                    end,
                    length,
                    ..editor.create_sprint(&project, team, &self.name)?
                },
            )
        })
    }
}

impl Handler for AddToSprint {
    fn run(self, session: &mut Admitted) -> Result<Sprint> {
        let project = session.project_of(self.keys.first())?;
        session.change(|editor| {
            editor.own(&project)?;
            let sprint =
                editor.open_sprint(&project.key, self.sprint.as_deref(), &[Active, Future])?;
            let homes = editor.homes_of_stored(&project.key, &sprint)?;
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
        let project = session.project()?;
        let team = session.named_team()?;
        let work = Work {
            project: &project.key,
            team: team.as_ref(),
        };
        Ok(Sprints {
            sprints: session.store.read(|tx| work.sprints(tx))?,
        })
    }
}
