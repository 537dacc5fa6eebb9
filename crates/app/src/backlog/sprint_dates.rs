//! When a local sprint is planned to start and to end.

use jiff::Timestamp;
use scrumline_api::backlog::{OrNone, When};
use scrumline_core::{Calendar, Code, Error, Project, Result, Sprint, SprintState, text};

use super::editor::Editor;

impl Editor<'_> {
    /// Naming the day that a sprint starts or ends on already keeps its hour.
    pub fn plan_dates(
        &self,
        project: &Project,
        sprint: &mut Sprint,
        start: Option<OrNone<When>>,
        end: Option<OrNone<When>>,
    ) -> Result<()> {
        let calendar = self.teams_calendar(project);
        if let Some(OrNone(start)) = start.filter(|it| !is_on_its_day(it, sprint.start, &calendar))
        {
            if sprint.state != SprintState::Future {
                return Err(fixed(sprint, "has started, so its start cannot move"));
            }
            sprint.start = start
                .map(|start| start.earliest(self.now, &calendar))
                .transpose()?;
        }
        let Some(OrNone(end)) = end.filter(|it| !is_on_its_day(it, sprint.end, &calendar)) else {
            return Ok(());
        };
        match (sprint.state, end) {
            (SprintState::Closed, _) => {
                return Err(fixed(sprint, "is closed, so its end cannot move"));
            }
            (SprintState::Active, None) => {
                return Err(fixed(sprint, "is running, so it needs an end"));
            }
            // A length counts from the start, which is not known yet.
            (SprintState::Future, Some(When::After(length))) => {
                sprint.end = None;
                sprint.length = Some(length);
            }
            (_, end) => {
                let start = sprint.start.unwrap_or(self.now);
                sprint.end = end.map(|end| end.latest(start, &calendar)).transpose()?;
                sprint.length = None;
            }
        }
        Ok(())
    }
}

fn is_on_its_day(given: &OrNone<When>, known: Option<Timestamp>, calendar: &Calendar) -> bool {
    known.is_some_and(|time| given.0 == Some(When::Day(calendar.date(time))))
}

fn fixed(sprint: &Sprint, why: &str) -> Error {
    Error::refused(
        Code::BadDates,
        format!("{} {why}", text::quoted(&sprint.name)),
    )
    .hint("Leave that date as it is")
}
