//! What an item's page shows of agents' work: its open questions, where it stands with the runner, and every attempt.

use maud::{Markup, html};
use scrumline_api::runs::rulings::{ImpededItem, StoryOffer};
use scrumline_api::runs::work::{RunStory, StoryWork};
use scrumline_core::proposal::Status;
use scrumline_core::work::Report;
use scrumline_core::{Calendar, text};

use super::attempts::{self, Attempts};
use super::{address, controls, diff, impediments, said};
use crate::web::parts;
use crate::web::visit::Visit;

/// What may need the reader, for the top of the page.
pub(in crate::web) fn standing(visit: &Visit, work: &StoryWork, calendar: &Calendar) -> Markup {
    let item = ImpededItem {
        key: work.key.clone(),
        title: work.title.clone(),
        is_runners: work.story.as_ref().is_some_and(|story| story.is_open),
        offers: work
            .story
            .iter()
            .flat_map(|story| story.offers.clone())
            .collect(),
    };
    html! {
        @if !work.impediments.is_empty() {
            section #impediments {
                h2.part { "Waits for an answer" }
                ul.panel.flush {
                    @for open in &work.impediments {
                        li.impediment id={ "impediment-" (open.id) } { (impediments::question(visit, open, Some(&item), calendar)) }
                    }
                }
            }
        }
        @if let Some(story) = &work.story { (with_the_runner(visit, work, story, calendar)) }
    }
}

/// Every attempt, and every report that belongs to none and is not the latest.
pub(in crate::web) fn history(visit: &Visit, work: &StoryWork, calendar: &Calendar) -> Markup {
    let earlier = Vec::from_iter(
        work.reports
            .iter()
            .rev()
            .skip(1)
            .filter(|filed| !is_an_attempts(work, &filed.report)),
    );
    let has_runner = work
        .story
        .as_ref()
        .is_some_and(|story| story.runner.is_alive());
    let list = Attempts {
        visit,
        calendar,
        story: Some(&work.key),
        has_runner,
    };
    html! {
        @if !earlier.is_empty() {
            section #earlier-reports {
                h2.part { "Earlier reports" }
                ol.panel.flush.attempts {
                    @for filed in earlier {
                        li {
                            p.attempt {
                                strong { (parts::named(&filed.by.name, filed.by.kind)) }
                                (said::report_flag(&filed.report))
                                (parts::ago(filed.at, visit.now(), calendar))
                            }
                            (said::report(&filed.report))
                        }
                    }
                }
            }
        }
        @if !work.attempts.is_empty() {
            section #attempts {
                h2.part { "Attempts" }
                div.panel.flush {
                    (list.list(work.attempts.iter()))
                    @if work.attempts.iter().any(|view| view.attempt.end.is_some()) {
                        p.none { (attempts::spending(&work.spending)) }
                    }
                }
            }
        }
    }
}

/// Whether a report is shown with the attempt that it came of.
pub(in crate::web) fn is_an_attempts(work: &StoryWork, report: &Report) -> bool {
    work.attempts
        .iter()
        .any(|view| view.report.as_ref() == Some(report))
}

fn with_the_runner(
    visit: &Visit,
    work: &StoryWork,
    story: &RunStory,
    calendar: &Calendar,
) -> Markup {
    let waiting = work
        .proposals
        .iter()
        .rfind(|it| it.proposal.status == Status::Waiting);
    let is_asked = waiting.is_some() || story.offers.contains(&StoryOffer::ApproveChange);
    // An open question has its own Retry.
    let offers = if work.impediments.is_empty() {
        &story.offers[..]
    } else {
        &[]
    };
    let added = work.files.iter().map(|file| file.added).sum();
    let removed = work.files.iter().map(|file| file.removed).sum();
    html! {
        section #runner {
            h2.part { "With the runner" }
            div.panel {
                div.runner {
                    p.spring {
                        strong { (parts::capitalised(&story.standing)) }
                        small {
                            "Sprint " a href=(address::run(visit, &story.sprint)) { (story.sprint) }
                            @if !work.files.is_empty() { " · " (text::count(work.files.len(), "file")) (diff::counts(added, removed)) }
                            @if let Some(request) = &story.pull_request { " · " a href=(request.url) { (request.name) } }
                        }
                    }
                    div.actions {
                        (controls::for_story(visit, &work.key, offers, "story"))
                        @if story.commit.is_some() {
                            a #read-change .button.primary[is_asked] href=(address::change(visit, &work.key, None, &[])) {
                                @if is_asked { "Review the change" } @else { "Read the change" }
                            }
                        }
                    }
                }
                @if story.waits_for_runner { (controls::absence(visit, &story.runner, calendar)) }
            }
        }
    }
}
