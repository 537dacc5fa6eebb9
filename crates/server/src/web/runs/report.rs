//! One of the runner's sprints: what came of it, why work spilled over, what it cost, and each story's attempts.

use std::time::Duration;

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::runs::live::GetLiveSprint;
use scrumline_api::runs::report::{GetRunReport, SprintReport, StoryLine};
use scrumline_api::runs::work::{AttemptView, ListAttempts};
use scrumline_core::runs::{Phase, Setback, Spending, Timer};
use scrumline_core::{Calendar, Key, text};

use super::attempts::{self, Attempts};
use super::{address, controls};
use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::visit::{Breadth, Visit};
use crate::web::{advice, parts};

/// With more attempts than this, a story's are on its own page.
const MOST_ATTEMPTS: usize = 600;

struct View<'a> {
    visit: &'a Visit,
    calendar: Calendar,
    report: &'a SprintReport,
    attempts: &'a [AttemptView],
    has_runner: bool,
}

pub(in crate::web) async fn page(mut visit: Visit, Path(name): Path<String>) -> Answer {
    visit.widen(Breadth::Project).await?;
    let report = visit.call(GetRunReport { name: Some(name) }).await?;
    let attempts = visit
        .call(ListAttempts {
            sprint: report.name.clone(),
        })
        .await?
        .attempts;
    let live = visit
        .call(GetLiveSprint {
            team: Some(report.team.clone()),
        })
        .await?;
    let view = View {
        visit: &visit,
        calendar: visit.calendar()?,
        report: &report,
        attempts: &attempts,
        has_runner: live.runners.iter().any(|runner| runner.is_alive()),
    };
    visit.show(&Page::new(
        "/sprint",
        format!("Sprint {}", report.name),
        view.content(),
    ))
}

impl View<'_> {
    fn content(&self) -> Markup {
        let report = self.report;
        let is_among = |keys: &[Key], story: &StoryLine| keys.contains(&story.key);
        let unfinished = if report.phase == Phase::Wrapped {
            "Spilled over"
        } else {
            "Unfinished"
        };
        let others = Vec::from_iter(
            self.attempts
                .iter()
                .filter(|view| view.attempt.stories.is_empty()),
        );
        html! {
            nav.crumbs aria-label="Path" {
                a href=(self.visit.href("/sprint", &[])) { "Runner" }
                a href=(self.visit.href("/runs", &[])) { "Past sprints" }
            }
            (parts::head(&format!("Sprint {}", report.name), html! { span.muted { (controls::team(&report.team)) } }))
            (self.outcome(unfinished))
            @for alarm in &report.alarms {
                p.callout.bad { (text::printable(alarm)) }
            }
            div.halves.uneven {
                div.stack {
                    (self.stories("spilled", unfinished, |story| is_among(&report.spillover.keys, story)))
                    (self.stories("merged", "Merged", |story| is_among(&report.merged.keys, story)))
                    (self.stories("left", "Left the sprint", |story| {
                        !is_among(&report.merged.keys, story) && !is_among(&report.spillover.keys, story)
                    }))
                    @if !others.is_empty() {
                        section #other-runs .panel.flush {
                            div.bar { h2 { "Rulings by an agent, and checks of the branch" } }
                            (self.list(None).list(others.into_iter().take(MOST_ATTEMPTS)))
                        }
                    }
                }
                div.stack {
                    (self.spent())
                    (self.questions())
                    (self.lessons())
                }
            }
        }
    }

    fn outcome(&self, unfinished: &str) -> Markup {
        let report = self.report;
        let moment = |at| parts::moment(at, &self.calendar);
        let merged = report.merged.points.as_f64();
        html! {
            section.panel.health aria-label="Outcome" {
                div {
                    p.lead { (text::shorten(&report.goal, 400)) }
                    p.muted {
                        "From " (moment(report.start)) ". "
                        @match (report.phase, report.wrapped) {
                            (_, Some(wrapped)) => { "It wrapped on " (moment(wrapped)) "." },
                            (Phase::Missed, _) => "Its time passed with no runner, so it was not run.",
                            (Phase::Committed, _) => "It has not begun.",
                            _ => "It has not wrapped yet.",
                        }
                        @if report.paused { " It was paused or cut short, so it does not count towards velocity." }
                    }
                }
                div {
                    div.figures {
                        p.figure { strong { (report.merged.points) } span { "points merged" } }
                        p.figure { strong { (report.spillover.points) } span { (unfinished.to_lowercase()) } }
                        p.figure { strong { (report.committed.points) } span { "committed" } }
                    }
                    (parts::progress(merged, 0.0, report.committed.points.as_f64().max(merged)))
                }
            }
        }
    }

    fn stories(&self, id: &str, heading: &str, which: impl Fn(&StoryLine) -> bool) -> Markup {
        let stories = Vec::from_iter(self.report.stories.iter().filter(|story| which(story)));
        html! {
            @if !stories.is_empty() {
                section.panel.flush id=(id) {
                    div.bar { h2 { (heading) span.count { (stories.len()) } } }
                    ul {
                        @for story in stories { (self.story(story)) }
                    }
                }
            }
        }
    }

    fn story(&self, story: &StoryLine) -> Markup {
        let key = &story.key;
        let own = Vec::from_iter(
            self.attempts
                .iter()
                .filter(|view| view.attempt.stories.contains(key)),
        );
        let spent: Spending = own.iter().map(|view| view.attempt.spending()).sum();
        let built = own
            .iter()
            .rev()
            .find_map(|view| view.attempt.commit_of(key));
        html! {
            li.outcome id={ "story-" (key) } {
                p.attempt {
                    span.spring { (parts::item_link(key, &story.title)) }
                    @if let Some(request) = &story.pull_request { a href=(request.url) { (request.name) } }
                    @if let Some(commit) = built {
                        a href=(address::change(self.visit, key, Some(commit), &[])) { "Change" span.sr { " of " (key) } }
                    }
                    span.points title="Points" { (story.points) }
                }
                @if !self.report.merged.keys.contains(key) {
                    p {
                        strong { (parts::capitalised(&story.standing)) ". " }
                        @if let Some(why) = &story.why { (text::shorten(why, 600)) }
                    }
                }
                @if !story.setbacks.is_empty() {
                    p.tags {
                        span.muted { "On the way:" }
                        @for setback in setbacks(&story.setbacks) { span.tag { (setback) } }
                    }
                }
                @if self.attempts.len() > MOST_ATTEMPTS && !own.is_empty() {
                    a href={ "/items/" (key) "#attempts" } { "See its " (text::count(own.len(), "attempt")) }
                } @else if !own.is_empty() {
                    details.fold id={ "attempts-" (key) } {
                        summary { (text::count(own.len(), "attempt")) " · " (spent) }
                        (self.list(Some(key)).list(own.into_iter()))
                    }
                }
            }
        }
    }

    fn list<'a>(&'a self, story: Option<&'a Key>) -> Attempts<'a> {
        Attempts {
            visit: self.visit,
            calendar: &self.calendar,
            story,
            has_runner: self.has_runner,
        }
    }

    fn spent(&self) -> Markup {
        let report = self.report;
        let tokens = report.spending.tokens;
        let counts = [
            ("Fresh input", tokens.map(|it| it.input)),
            ("Output", tokens.map(|it| it.output)),
            ("Cache writes", tokens.map(|it| it.cache_write)),
            ("Cache reads, not counted", tokens.map(|it| it.cache_read)),
            ("For planning and rulings", report.planning_tokens),
            ("For each merged point", report.tokens_per_merged_point),
        ];
        let times = [
            ("Median build", report.minutes.build),
            ("Median review", report.minutes.review),
            ("Median fix", report.minutes.fix),
            ("Median wait to merge", report.minutes.approved_to_merged),
        ];
        html! {
            section #spent .panel.tile {
                h2 { "Spent" }
                p { (attempts::spending(&report.spending)) }
                @if report.spending.bill.dollars.is_some() {
                    small { "The cost is the agents' own estimate." }
                }
                dl.facts {
                    @for (name, count) in counts {
                        @if let Some(count) = count { dt { (name) } dd { (text::grouped(count)) } }
                    }
                    @for (name, minutes) in times {
                        @if let Some(minutes) = minutes { dt { (name) } dd { (Timer(Duration::from_secs_f64(minutes * 60.0))) } }
                    }
                    @if let Some(velocity) = report.velocity { dt { "Velocity" } dd { (velocity.with_unit()) } }
                    @if let Some(sandbox) = report.sandbox { dt { "Sandbox" } dd { (sandbox) } }
                }
            }
        }
    }

    fn questions(&self) -> Markup {
        let report = self.report;
        html! {
            @if !report.impediments.is_empty() || !report.rulings.is_empty() {
                section #rulings .panel.tile {
                    h2 { "Questions and rulings" }
                    @for asked in report.impediments.iter().map(|it| &it.value) {
                        p {
                            @if let Some(key) = &asked.key { (parts::key_link(key)) " " }
                            (text::shorten(&asked.question.question, 300))
                            @if asked.is_open { " " span.flag.warn { "Open" } }
                        }
                    }
                    @for ruling in report.rulings.iter().map(|it| &it.value) {
                        p {
                            (parts::key_link(&ruling.key)) " "
                            (parts::named(&ruling.by.name, ruling.by.kind)) ": " (text::shorten(&ruling.verdict.to_string(), 200))
                            @if !ruling.note.is_empty() { small { (text::shorten(&ruling.note, 300)) } }
                        }
                    }
                }
            }
        }
    }

    fn lessons(&self) -> Markup {
        let report = self.report;
        html! {
            @if !report.findings.is_empty() || !report.flakes.is_empty() || !report.reverts.is_empty() {
                section #lessons .panel.tile {
                    h2 { "Retrospective" }
                    @for finding in &report.findings {
                        p { (parts::with_keys(self.visit, &text::shorten(&advice::reworded(&finding.to_string()), 400))) }
                    }
                    @for flake in &report.flakes {
                        p {
                            "The check failed by chance: " code { (text::shorten(&flake.error, 200)) } " "
                            @if let Some(job) = flake.job {
                                a href=(address::transcript(self.visit, &report.name, job, &[])) { "Read its log" }
                            }
                        }
                    }
                    @for revert in &report.reverts {
                        p { (parts::key_link(&revert.key)) " was reverted later, by " code { (revert.commit.short()) } }
                    }
                }
            }
        }
    }
}

/// Each kind once, with how often. They are past, and must not read as how the story stands.
fn setbacks(all: &[Setback]) -> Vec<String> {
    let mut sorted = all.to_vec();
    sorted.sort();
    let words = |same: &[Setback]| {
        let what = match same[0] {
            Setback::Crashed => "An agent crashed",
            Setback::OverLimit => "An agent passed a limit",
            Setback::NoResult => "A run gave no result",
            Setback::OutOfScope => "It went out of scope",
            Setback::Blocked => "It was held up by a question",
            Setback::ChangesRequested => "Changes were requested",
            Setback::CheckFailed => "The check failed",
            Setback::Conflict => "It had a conflict",
            Setback::SecretHeldBack => "A secret was held back",
        };
        if same.len() > 1 {
            format!("{what} × {}", same.len())
        } else {
            what.to_owned()
        }
    };
    sorted.chunk_by(PartialEq::eq).map(words).collect()
}
