//! Runs of agents and checks in order, each with what came of it and the way to its transcript.

use maud::{Markup, html};
use scrumline_api::runs::work::AttemptView;
use scrumline_core::runs::{Attempt, AttemptResult, Spending, Timer};
use scrumline_core::{Calendar, Key, text};

use super::{address, said};
use crate::web::parts;
use crate::web::visit::Visit;

/// What a list of attempts is drawn from, besides the attempts.
pub(super) struct Attempts<'a> {
    pub visit: &'a Visit,
    pub calendar: &'a Calendar,
    /// The story that they are listed under.
    pub story: Option<&'a Key>,
    /// Without it, one that has no end is not running either.
    pub has_runner: bool,
}

impl Attempts<'_> {
    pub fn list<'v>(&self, views: impl Iterator<Item = &'v AttemptView>) -> Markup {
        html! {
            ol.attempts {
                @for view in views { (self.entry(view)) }
            }
        }
    }

    fn entry(&self, view: &AttemptView) -> Markup {
        let attempt = &view.attempt;
        let under = self.story.map(Key::as_str).unwrap_or_default();
        let others = Vec::from_iter(
            attempt
                .stories
                .iter()
                .filter(|key| Some(*key) != self.story),
        );
        html! {
            li id={ "attempt-" (attempt.sprint) "-" (attempt.job.0) "-" (under) } {
                div.attempt {
                    strong { (parts::capitalised(attempt.who())) }
                    (result(attempt, self.has_runner))
                    span.muted.spring {
                        (parts::ago(attempt.started, self.visit.now(), self.calendar))
                        @for fact in facts(attempt) { " · " (fact) }
                        @if !others.is_empty() { " · with " (text::list_first(others.iter(), 5)) }
                    }
                    @if let Some((key, commit)) = self.story.and_then(|key| Some((key, attempt.commit_of(key)?))) {
                        a.key href=(address::change(self.visit, key, Some(commit), &[])) title="See this commit's change" { (commit.short()) }
                    }
                    (log_link(self.visit, view))
                }
                (account(self.visit, view))
            }
        }
    }
}

pub(super) fn result(attempt: &Attempt, has_runner: bool) -> Markup {
    let result = attempt
        .result()
        .or((!has_runner).then_some(AttemptResult::Interrupted));
    let tone = match result {
        None | Some(AttemptResult::Exited | AttemptResult::Stopped) => "",
        Some(AttemptResult::Done | AttemptResult::Approved | AttemptResult::Passed) => "good",
        Some(
            AttemptResult::Failed
            | AttemptResult::Crashed
            | AttemptResult::OverLimit
            | AttemptResult::NotRun,
        ) => "bad",
        Some(_) => "warn",
    };
    html! {
        span class={ "flag " (tone) } { (parts::capitalised(result.map_or("running", AttemptResult::label))) }
    }
}

/// How long it took, and what an agent used.
pub(super) fn facts(attempt: &Attempt) -> Vec<String> {
    let Some(end) = &attempt.end else {
        return Vec::new();
    };
    let took = (end.result != AttemptResult::Interrupted)
        .then(|| Timer::between(attempt.started, end.at).to_string());
    let is_told = |spent: &Spending| spent.tokens.is_some() || spent.bill.dollars.is_some();
    let used = Some(attempt.spending())
        .filter(is_told)
        .map(|spent| spent.to_string());
    took.into_iter().chain(used).collect()
}

pub(super) fn log_link(visit: &Visit, view: &AttemptView) -> Markup {
    let attempt = &view.attempt;
    html! {
        @if view.has_log {
            a href=(address::transcript(visit, &attempt.sprint, attempt.job, &[])) {
                @if attempt.role.is_some() { "Transcript" } @else { "Log" }
                span.sr { " of job " (attempt.job.0) }
            }
        }
    }
}

/// Its report, its note, or what went wrong.
pub(super) fn account(visit: &Visit, view: &AttemptView) -> Markup {
    html! {
        @if let Some(report) = &view.report { (said::report(report)) }
        (ending(visit, &view.attempt))
    }
}

pub(super) fn ending(visit: &Visit, attempt: &Attempt) -> Markup {
    html! {
        @if attempt.is_erased {
            p.muted { "What it said was erased with restricted text." }
        } @else if let Some(end) = &attempt.end {
            @match end.result {
                AttemptResult::Approved | AttemptResult::ChangesRequested | AttemptResult::Asked => (said::prose(&end.words)),
                _ => (said::output(visit, &end.words)),
            }
        }
    }
}

/// Tokens and cost, with what is unknown of them.
pub(in crate::web) fn spending(spent: &Spending) -> Markup {
    html! {
        (parts::capitalised(&spent.to_string())) "."
        @if let Some(gap) = spent.gap() {
            " " span.muted { (gap) "." }
        }
    }
}
