//! Closing a plan's Stories and its Feature, and what it ended with.

use maud::{Markup, html};
use scrumline_api::backlog::{FinishFeature, Issue, PlanOverview, UpdateItem};
use scrumline_core::{Category, Key};

use crate::web::markdown;
use crate::web::visit::Visit;

const LESSONS_ASKED_FOR: usize = 3;

/// The goal, and then the form that ends the plan, or how it ended.
pub(super) fn panel(visit: &Visit, plan: &PlanOverview, feature: &Issue) -> Markup {
    let key = &plan.feature.key;
    // Finishing a Feature leaves its summary as a comment.
    let summary = feature
        .comments
        .iter()
        .rfind(|it| Some(it.at) == plan.feature.finished);
    html! {
        section #ending .panel.tile {
            h2 { "Goal" }
            @if feature.description.trim().is_empty() {
                p.muted { "None was written." }
            } @else {
                (markdown::render(&feature.description))
            }
            @if let Some(summary) = summary {
                h2 { "Result" }
                (markdown::render(&summary.text))
            }
            @if plan.feature.category == Category::Done || !plan.lessons.is_empty() {
                h2 { "Lessons" }
                @if plan.lessons.is_empty() {
                    p.muted { "None was recorded." }
                } @else {
                    div.prose {
                        ul {
                            @for lesson in &plan.lessons { li { (lesson) } }
                        }
                    }
                }
            }
            @if plan.ready_to_close.contains(key) && visit.can_edit() { (finish(visit, key)) }
        }
    }
}

/// The last row of a Story whose Tasks are all finished.
pub(super) fn of_story(visit: &Visit, key: &Key) -> Markup {
    html! {
        li id={ "closing-" (key) } {
            div.tags {
                span.flag.good { "Ready to close" }
                span.spring {}
                @if visit.can_edit() {
                    form.decision method="post" action=(visit.action::<UpdateItem>()) data-says="Closed" {
                        input type="hidden" name="key" value=(key);
                        input type="hidden" name="state" value=(Category::Done.as_str());
                        button { "Close " (key) }
                    }
                }
            }
        }
    }
}

fn finish(visit: &Visit, key: &Key) -> Markup {
    html! {
        form #finish .stack method="post" action=(visit.action::<FinishFeature>()) data-says="Finished" data-stays {
            input type="hidden" name="key" value=(key);
            label {
                "How the result meets the goal"
                textarea name="summary" {}
            }
            fieldset.lessons {
                legend { "What the next plan should do differently" }
                @for number in 1..=LESSONS_ASKED_FOR {
                    input id={ "lesson-" (number) } name="lessons[]" aria-label={ "Lesson " (number) } maxlength="2000" autocomplete="off";
                }
            }
            button.primary { "Finish the plan" }
        }
    }
}
