//! Whether a runner is there, what to do if it is not, and the buttons that pause, stop and retry.

use maud::{Markup, html};
use scrumline_api::runs::control::{
    PauseRunner, ResumeRunner, RetryStory, RunnerStanding, StopRunner, StopStory,
};
use scrumline_api::runs::rulings::StoryOffer;
use scrumline_core::runs::{Backlog, OrderKind, Presence};
use scrumline_core::{Calendar, Key, text};

use crate::web::parts;
use crate::web::visit::Visit;

const HOW_TO_START: &str = "Start it on its machine with `scrumline sprint run`.";
const HOW_TO_RESTART: &str = "Its agents ended with it, and their work is kept. Start it again with `scrumline sprint run`, \
    or on another machine with `scrumline sprint run --take-over`.";
const ARE_YOU_SURE: &str =
    "Stop the runner? Its agents are ended and their work is saved, and the sprint wraps now.";

/// For the Runner page. Nothing in it counts the time, since that would look like life.
pub(in crate::web) fn panel(visit: &Visit, runner: &RunnerStanding, calendar: &Calendar) -> Markup {
    let order = runner.order.as_ref().map(|order| order.kind);
    html! {
        section.panel.runner id={ "runner-" (runner.team) } aria-label={ "Runner of " (runner.team) } data-ticks[runner.is_alive()] {
            div.spring {
                h2 { (state(runner)) " " span.count { (team(&runner.team)) } }
                p.muted { (explanation(runner, calendar)) }
            }
            @if visit.can_write() {
                div.actions.decision data-shown={ (order.is_some()) " " (runner.is_alive()) } {
                    @if order.is_some() {
                        (resume(visit, runner))
                    } @else if runner.is_alive() {
                        form id={ "pause-" (runner.team) } method="post" action=(visit.action::<PauseRunner>()) data-says="Paused" {
                            input type="hidden" name="team" value=(runner.team);
                            button { "Pause" }
                        }
                    }
                    @if runner.is_alive() && order != Some(OrderKind::Stop) {
                        form id={ "stop-" (runner.team) } method="post" action=(visit.action::<StopRunner>()) data-says="Stopping" data-confirm=(ARE_YOU_SURE) {
                            input type="hidden" name="team" value=(runner.team);
                            button { "Stop" }
                        }
                    }
                }
            }
        }
    }
}

/// For beside work that needs nothing but a runner. It is empty while one is at work.
pub(super) fn absence(visit: &Visit, runner: &RunnerStanding, calendar: &Calendar) -> Markup {
    html! {
        @if runner.is_alive() && runner.order.is_none() {
            span data-ticks hidden {}
        } @else {
            div.callout.warn.absence role="note" {
                p.spring {
                    strong { (headline(runner)) ", so this waits. " }
                    (explanation(runner, calendar))
                }
                @if runner.order.is_some() && visit.can_write() {
                    a href=(visit.href("/sprint", &[])) { "Resume it" }
                }
            }
        }
    }
}

/// A runner's team, which need not have been given a name.
pub(in crate::web) fn team(name: &str) -> String {
    if name == Backlog::default_team() {
        "The agents' team".to_owned()
    } else if text::folded(name).starts_with("team") {
        parts::capitalised(name)
    } else {
        format!("Team {name}")
    }
}

pub(super) fn state(runner: &RunnerStanding) -> Markup {
    let is_missed = matches!(runner.presence, Presence::Missed { .. });
    let tone = match &runner.order {
        _ if is_missed => "bad",
        None if runner.is_alive() => "good",
        _ => "warn",
    };
    html! {
        span class={ "call " (tone) } { (headline(runner)) }
    }
}

/// `place` tells apart the buttons of a story that is on the page twice.
pub(in crate::web) fn for_story(
    visit: &Visit,
    key: &Key,
    offers: &[StoryOffer],
    place: &str,
) -> Markup {
    html! {
        @if visit.can_write() && offers.contains(&StoryOffer::Stop) {
            form.decision id={ "stop-" (place) "-" (key) } method="post" action=(visit.action::<StopStory>()) data-says="Stopped" {
                input type="hidden" name="key" value=(key);
                button aria-label={ "Stop " (key) } { "Stop" }
            }
        }
        @if visit.can_write() && offers.contains(&StoryOffer::Retry) {
            form.decision id={ "retry-" (place) "-" (key) } method="post" action=(visit.action::<RetryStory>()) data-says="Another try for" {
                input type="hidden" name="key" value=(key);
                button aria-label={ "Retry " (key) } { "Retry" }
            }
        }
    }
}

fn resume(visit: &Visit, runner: &RunnerStanding) -> Markup {
    html! {
        form id={ "resume-" (runner.team) } method="post" action=(visit.action::<ResumeRunner>()) data-says="Resumed" {
            input type="hidden" name="team" value=(runner.team);
            button.primary { "Resume" }
        }
    }
}

fn headline(runner: &RunnerStanding) -> &'static str {
    match (
        runner.order.as_ref().map(|order| order.kind),
        &runner.presence,
    ) {
        (Some(OrderKind::Stop), Presence::Alive) => "The runner is stopping",
        (Some(OrderKind::Stop), _) | (_, Presence::Missed { .. }) => "The runner has stopped",
        (Some(OrderKind::Pause), Presence::Alive) => "The runner is paused",
        (None, Presence::Alive) => "The runner is running",
        _ => "The runner is not running",
    }
}

pub(super) fn explanation(runner: &RunnerStanding, calendar: &Calendar) -> Markup {
    let when = |at| parts::moment(at, calendar);
    html! {
        @if let Some(order) = &runner.order {
            (parts::capitalised(&text::shorten(&order.to_string(), 80))) " on " (when(order.at)) ". "
            @match order.kind {
                OrderKind::Pause => "Nothing starts or merges until it is resumed, and the sprint's clock runs on. ",
                OrderKind::Stop => "It runs nothing until it is resumed. ",
            }
        }
        @match &runner.presence {
            Presence::Alive => @if runner.order.is_none() { "An approval or an answer takes effect at once in a running sprint, and otherwise in the next." },
            Presence::Missed { since } => {
                "It was last heard from on " (when(*since)) ", so it was killed or cannot reach the store. "
                (parts::with_code(HOW_TO_RESTART))
            },
            Presence::Exited(departure) => {
                @if runner.order.is_none() {
                    "It exited on " (when(departure.at)) ". " (parts::with_code(departure.why.trim_end_matches('.'))) ". "
                }
                (parts::with_code(HOW_TO_START))
            },
            Presence::NeverHeard => (parts::with_code(HOW_TO_START)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_team_is_called_one_only_once() {
        assert_eq!(
            ["team", "team-2", "blue"].map(super::team),
            ["The agents' team", "Team-2", "Team blue"]
        );
    }
}
