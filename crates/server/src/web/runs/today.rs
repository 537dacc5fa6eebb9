//! What Today shows of the runner. It is read from the same answers as the Runner page, so the two agree.

use maud::{Markup, html};
use scrumline_api::runs::live::{GetLiveSprint, Live, LiveSprint};
use scrumline_api::runs::rulings::{GetImpediments, Impediments};
use scrumline_core::runs::Phase;
use scrumline_core::{Calendar, Result, text};

use super::{controls, impediments};
use crate::web::parts;
use crate::web::visit::Visit;

const MOST_QUESTIONS: usize = 3;

pub(in crate::web) struct RunnersDay {
    /// Only running sprints are kept in it.
    live: Live,
    open: Impediments,
}

impl RunnersDay {
    /// Of the visit's team.
    pub async fn read(visit: &Visit) -> Result<Self> {
        let team = visit.team.as_ref();
        let (live, open) = tokio::join!(
            visit.call(GetLiveSprint::default()),
            visit.call(GetImpediments {})
        );
        let mut live = live?;
        let mut open = open?;
        // Beside a mirror, the runner's tools answer for the local project.
        let is_ours = !visit.is_mirror();
        let is_teams =
            |name: &str| team.is_none_or(|team| team.is_whole_project || team.is_called(name));
        live.sprints
            .retain(|sprint| is_ours && sprint.phase < Phase::Wrapped && is_teams(&sprint.team));
        open.impediments
            .retain(|it| is_ours && it.value.key.is_some());
        Ok(Self { live, open })
    }

    /// The runner knows how its sprint stands, so Today makes no forecast of it.
    pub fn runs(&self, sprint: &str) -> bool {
        self.live
            .sprints
            .iter()
            .any(|it| text::same_name(&it.name, sprint))
    }

    pub fn sprints(&self, visit: &Visit, calendar: &Calendar) -> Markup {
        html! {
            @for sprint in &self.live.sprints { (self.sprint(visit, sprint, calendar)) }
        }
    }

    pub fn questions(&self, visit: &Visit, calendar: &Calendar) -> Markup {
        let count = self.open.impediments.len();
        html! {
            @if count > 0 {
                section #questions .panel.flush {
                    div.bar {
                        h2 { "Waiting for an answer" }
                        span.spring {}
                        @if count > MOST_QUESTIONS {
                            a href={ (visit.href("/sprint", &[])) "#needs-you" } { "See all " (count) }
                        }
                    }
                    ul { (impediments::list(visit, &self.open, MOST_QUESTIONS, calendar)) }
                }
            }
        }
    }

    fn sprint(&self, visit: &Visit, sprint: &LiveSprint, calendar: &Calendar) -> Markup {
        let runner = self
            .live
            .runners
            .iter()
            .find(|runner| runner.team == sprint.team);
        html! {
            section.panel.health id={ "run-" (sprint.name) } aria-label={ "Health of " (sprint.name) } data-ticks[sprint.runner_missed_since.is_none()] {
                div {
                    h2 {
                        @if let Some(runner) = runner { (controls::state(runner)) }
                        a href=(visit.href("/sprint", &[])) { (sprint.name) }
                    }
                    p.lead { (text::shorten(&sprint.goal, 200)) }
                    p.muted {
                        (timing(sprint, calendar)) " "
                        @if let Some(runner) = runner.filter(|it| !it.is_alive() || it.order.is_some()) {
                            (controls::explanation(runner, calendar))
                        }
                    }
                }
                (progress(sprint))
            }
        }
    }
}

/// When the sprint ends, or ended. It counts no seconds, and nothing at all for a runner that is gone.
pub(in crate::web) fn timing(sprint: &LiveSprint, calendar: &Calendar) -> String {
    let end = parts::moment(sprint.end, calendar);
    match sprint.phase {
        Phase::Wrapped => format!("It wrapped on {}.", parts::moment(sprint.now, calendar)),
        _ if sprint.now >= sprint.end => {
            format!("Its time ran out on {end}, and it has yet to wrap.")
        }
        _ if sprint.runner_missed_since.is_some() => format!("Its time runs out on {end}."),
        Phase::Working => match sprint.paused_until {
            Some(until) => format!(
                "A rate limit pauses it until {}. It ends on {end}.",
                parts::moment(until, calendar)
            ),
            None => format!("It ends on {end}."),
        },
        _ => format!("It is wrapping up, and ends by {end}."),
    }
}

pub(in crate::web) fn progress(sprint: &LiveSprint) -> Markup {
    let committed = sprint.committed.as_f64();
    let merged = sprint.merged.as_f64();
    html! {
        div.merged {
            div.figures {
                p.figure { strong { (sprint.merged) } span { "points merged" } }
                p.figure { strong { (sprint.committed) } span { "committed" } }
            }
            (parts::progress(merged, 0.0, committed.max(merged)))
        }
    }
}
