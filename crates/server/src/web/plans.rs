//! Plans, and the waves of one.

mod ending;

use std::collections::BTreeSet;

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::backlog::{GetIssue, ListPlans, PlanItem, PlanOverview, PlanStatus, WaveStatus};
use scrumline_core::{Category, Key, Result, State, text};

use super::page::Page;
use super::parts;
use super::visit::Visit;
use crate::http::problem::Answer;

const HOW_TO_PLAN: &str = "A plan breaks a Feature into Stories in waves, and Tasks with briefs. \
    Ask an agent that is connected to this board to plan one.";

pub(super) async fn list(visit: Visit) -> Answer {
    visit.show_shared(all(&visit)).await
}

async fn all(visit: &Visit) -> Result<Page> {
    let plans = visit.call(ListPlans {}).await?.plans;
    let content = html! {
        (parts::head("Plans", html! {}))
        @if plans.is_empty() { (parts::empty("No plans yet.", HOW_TO_PLAN)) }
        div.tiles {
            @for plan in &plans {
                a.panel.tile id={ "plan-" (plan.feature.key) } href={ "/plans/" (plan.feature.key) } {
                    span.key { (plan.feature.key) }
                    h2 { (parts::short_title(&plan.feature.title)) }
                    (standing(plan))
                }
            }
        }
    };
    Ok(Page::new("/plans", "Plans", content))
}

pub(super) async fn page(mut visit: Visit, Path(key): Path<String>) -> Answer {
    let key: Key = key.parse()?;
    visit.enter(&key).await?;
    let read = visit.look(|session| {
        let plan = session.call(PlanStatus { key })?;
        let feature = session.call(GetIssue {
            key: plan.feature.key.to_string(),
            limit: None,
            versions: false,
        })?;
        Ok((plan, feature))
    });
    let (plan, feature) = read.await?;
    let content = html! {
        nav.crumbs aria-label="Path" {
            a href=(visit.href("/plans", &[])) { "Plans" }
            (parts::key_link(&plan.feature.key))
        }
        (parts::head(&plan.feature.title, html! {}))
        div.halves {
            div #standing .standing {
                (standing(&plan))
                (workers(&plan))
            }
            (ending::panel(&visit, &plan, &feature))
        }
        div.board tabindex="0" role="group" aria-label="Waves" {
            @for each in &plan.waves { (wave(&visit, each, &plan)) }
            @if !plan.extras.is_empty() {
                section.column {
                    h2 { "Outside the waves" }
                    ol.story {
                        @for extra in &plan.extras { (task(extra)) }
                    }
                }
            }
        }
    };
    visit.show(&Page::new("/plans", &plan.feature.title, content))
}

fn standing(plan: &PlanOverview) -> Markup {
    let tasks = plan
        .waves
        .iter()
        .flat_map(|wave| &wave.stories)
        .flat_map(|story| &story.tasks);
    let count = |category| {
        tasks
            .clone()
            .filter(|task| task.category == category)
            .count()
    };
    let done = count(Category::Done);
    let started = count(Category::InProgress);
    let total = tasks.clone().count() - count(Category::Removed);
    html! {
        @if let Some(status) = &plan.status {
            p { (text::shorten(status, 300)) }
        }
        (parts::progress(done as f64, started as f64, total as f64))
        p.muted {
            (done)
            " of "
            (text::count(total, "task"))
            " done · "
            @match plan.current_wave {
                Some(wave) => { "in wave " (wave) }
                None => "every wave is finished",
            }
            @if plan.feature.category.is_finished() {
                " " span.flag { (plan.feature.state) }
            } @else if !plan.ready_to_close.is_empty() {
                " " span.flag.good { "Ready to close: " (text::list(&plan.ready_to_close)) }
            }
        }
    }
}

/// Everyone who holds or held some of its work, and everyone who reviewed some.
fn workers(plan: &PlanOverview) -> Markup {
    let stories = plan.waves.iter().flat_map(|wave| &wave.stories);
    let items = stories
        .flat_map(|story| [&story.story].into_iter().chain(&story.tasks))
        .chain(&plan.extras);
    let holders = items
        .clone()
        .filter_map(|item| Some(parts::named(item.assignee.as_ref()?, item.assignee_kind?)));
    let reviewers = items.filter_map(|item| Some(text::shorten(item.reviewer.as_ref()?, 60)));
    html! {
        @for (part, names) in [("Worked on by ", BTreeSet::from_iter(holders)), ("Reviewed by ", BTreeSet::from_iter(reviewers))] {
            @if !names.is_empty() {
                p.muted { (part) (text::list(names)) "." }
            }
        }
    }
}

fn wave(visit: &Visit, wave: &WaveStatus, plan: &PlanOverview) -> Markup {
    html! {
        section.column id={ "wave-" (wave.wave) } {
            h2 {
                "Wave "
                (wave.wave)
                @match plan.current_wave {
                    Some(current) if current == wave.wave => span.flag.good { "Open for work" },
                    Some(current) if current < wave.wave => span.flag { "Waits for wave " (current) },
                    _ => span.flag { "Finished" },
                }
            }
            @for story in &wave.stories {
                ol.story {
                    (task(&story.story))
                    @for each in &story.tasks { (task(each)) }
                    @if plan.ready_to_close.contains(&story.story.key) { (ending::of_story(visit, &story.story.key)) }
                }
            }
        }
    }
}

fn task(task: &PlanItem) -> Markup {
    html! {
        li id={ "planned-" (task.key) } {
            (parts::item_link(&task.key, &task.title))
            div.tags {
                (parts::state(&State::new(&task.state, task.category)))
                @if task.flagged {
                    span.flag.bad { (parts::icon("flag")) "Flagged" }
                }
                @if task.review_rounds > 0 {
                    span.tag { (text::count(task.review_rounds, "fix round")) }
                }
                @if !task.commits.is_empty() {
                    span.tag { (text::count(task.commits.len(), "commit")) }
                }
                @if task.left_over_from.is_some() {
                    span.tag { "Left over" }
                }
                span.spring {}
                @if let Some((name, kind)) = task.assignee.as_ref().zip(task.assignee_kind) {
                    span.muted.holder { (text::shorten(name, 30)) (parts::avatar(name, kind)) }
                }
            }
        }
    }
}
