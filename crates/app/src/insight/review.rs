//! A sprint's facts, for its review and retrospective.

use scrumline_api::insight::{GetSprintReport, SprintReview};
use scrumline_core::insight::Retrospective;
use scrumline_core::team::Topic;
use scrumline_core::{Code, Error, Result, Sprint, SprintState, text};

use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetSprintReport>()];

impl Handler for GetSprintReport {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let team = session.team_with_sprint(teams, self.name.as_deref())?;
        session.insight_across(&[team], None, |mut loader, context| {
            let sprint = chosen(&self, &loader.sprints)?.clone();
            let undated = || {
                let name = text::quoted(&sprint.name);
                Error::invalid(
                    Code::SprintUndated,
                    format!("{name} has no dates, so what happened during it is not known"),
                )
                .hint("A CSV export holds no sprint dates; `scrumline sync` reads them from Jira")
            };
            let start = sprint.start.ok_or_else(undated)?;
            if sprint.state == SprintState::Closed {
                loader.rewind_to(sprint.finished().ok_or_else(undated)?);
            }
            let loader = loader.sprints_since(start)?.sprint(sprint.id)?;
            let mut snapshot = loader.parents()?.parents()?.snapshot()?;
            let facts = Retrospective::of(&sprint, &snapshot, context.norms).ok_or_else(undated)?;
            let topic = Topic::Sprint(sprint.id);
            context.topic.set(topic);
            snapshot.unseen = snapshot.unseen.bearing_on(topic, &snapshot.sprints);
            let chapters =
                facts.chapters(&snapshot, context.norms.calendar, &context.team.addresses);
            let parts = Vec::from_iter(chapters.iter().map(scrumline_chat::markdown));
            Ok(SprintReview {
                facts,
                text: parts.join("\n"),
                chapters,
            })
        })
    }
}

fn chosen<'a>(request: &GetSprintReport, sprints: &'a [Sprint]) -> Result<&'a Sprint> {
    let not_begun = |message| {
        Error::invalid(Code::SprintNotClosed, message)
            .hint("For a sprint that is still to come, use `scrumline capacity`")
    };
    if let Some(name) = &request.name {
        let sprint = Sprint::named(sprints, name)?;
        if sprint.state == SprintState::Future {
            return Err(not_begun(format!(
                "{} has not begun",
                text::quoted(&sprint.name)
            )));
        }
        return Ok(sprint);
    }
    let in_state = |state| sprints.iter().filter(move |sprint| sprint.state == state);
    let closed = in_state(SprintState::Closed).max_by_key(|sprint| sprint.finished());
    // Of several, the one that ends first has the next review.
    let running =
        in_state(SprintState::Active).min_by_key(|sprint| (sprint.end.is_none(), sprint.end));
    let sprint = closed.filter(|_| !request.running).or(running);
    sprint.ok_or_else(|| not_begun("No sprint is running".to_owned()))
}
