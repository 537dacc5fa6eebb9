//! All that the runner has done since it last rested, for someone who was away.

use maud::{Markup, html};
use scrumline_api::runs::report::StoryLine;
use scrumline_api::runs::summary::RunSummary;
use scrumline_core::text;

use super::attempts;
use crate::web::parts;

/// Of each list. The sprints' reports have the rest.
const MOST: usize = 100;

/// Empty unless it covers more than the one sprint that the page shows anyway.
pub(in crate::web) fn panel(summary: &RunSummary) -> Markup {
    let waiting = Vec::from_iter(summary.waiting.iter().map(|it| &it.story));
    let lists = [
        ("merged", "Merged", Vec::from_iter(&summary.merged)),
        ("waiting", "Waiting", waiting),
        ("dropped", "Dropped", Vec::from_iter(&summary.dropped)),
    ];
    html! {
        @if summary.sprints.len() > 1 {
            section #summary .panel.tile {
                h2 { "Since " (summary.since_in_words) " " span.count { (text::count(summary.sprints.len(), "sprint")) } }
                @if summary.is_partial {
                    p.muted { "There were more sprints than this, and the earliest are left out." }
                }
                p { (attempts::spending(&summary.spent)) }
                @for (id, heading, stories) in lists.iter().filter(|(.., stories)| !stories.is_empty()) {
                    details.fold id={ "summary-" (id) } {
                        summary { (heading) ": " (stories.len()) }
                        @for each in stories.iter().take(MOST) { (story(each)) }
                    }
                }
                @if !summary.asked.is_empty() {
                    details.fold #summary-asked {
                        summary { "Asked: " (summary.asked.len()) }
                        @for asked in summary.asked.iter().take(MOST) {
                            @let impediment = &asked.impediment.value;
                            p {
                                @if let Some(key) = &impediment.key { (parts::key_link(key)) " " }
                                (text::shorten(&impediment.question.question, 200))
                                @if let Some(ruling) = &asked.ruling {
                                    small { (text::shorten(&format!("{}: {}. {}", ruling.by.name, ruling.verdict, ruling.note), 200)) }
                                }
                            }
                        }
                    }
                }
                @for alarm in summary.alarms.iter().take(MOST) {
                    p.muted { "Alarm: " (text::shorten(alarm, 300)) }
                }
            }
        }
    }
}

fn story(story: &StoryLine) -> Markup {
    html! {
        p.attempt {
            span.spring { (parts::item_link(&story.key, &story.title)) }
            @if let Some(request) = &story.pull_request { a href=(request.url) { (request.name) } }
            span.muted { (story.standing) }
        }
    }
}
