//! Plans, and the waves of one.

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::backlog::{ListPlans, PlanItem, PlanOverview, PlanStatus, WaveStatus};
use scrumline_core::{Category, Key, Result, State, text};

use super::page::Page;
use super::parts;
use super::visit::Visit;
use crate::http::problem::Answer;

const HOW_TO_PLAN: &str = "A plan breaks a Feature into Stories in waves, and Tasks with briefs. \
    An agent makes one with `capture_plan`, or you do with `scrumline plan capture FILE`.";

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
                a.panel.tile href={ "/plans/" (plan.feature.key) } {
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
    let plan = visit.call(PlanStatus { key }).await?;
    let content = html! {
        nav.crumbs aria-label="Path" {
            a href=(visit.href("/plans", &[])) { "Plans" }
            (parts::key_link(&plan.feature.key))
        }
        (parts::head(&plan.feature.title, html! {}))
        div.standing { (standing(&plan)) }
        div.board tabindex="0" role="group" aria-label="Waves" {
            @for each in &plan.waves { (wave(each, plan.current_wave)) }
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
        }
    }
}

fn wave(wave: &WaveStatus, current: Option<u32>) -> Markup {
    html! {
        section.column {
            h2 {
                "Wave "
                (wave.wave)
                @match current {
                    Some(current) if current == wave.wave => span.flag.good { "Open for work" },
                    Some(current) if current < wave.wave => span.flag { "Waits for wave " (current) },
                    _ => span.flag { "Finished" },
                }
            }
            @for story in &wave.stories {
                ol.story {
                    (task(&story.story))
                    @for each in &story.tasks { (task(each)) }
                }
            }
        }
    }
}

fn task(task: &PlanItem) -> Markup {
    html! {
        li {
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
                    (parts::avatar(name, kind))
                }
            }
        }
    }
}
