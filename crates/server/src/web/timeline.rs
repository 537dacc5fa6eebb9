//! Releases and Epics: how far each has come, and when it will be finished.

mod axis;
pub(super) mod one;

use maud::{Markup, html};
use scrumline_api::backlog::{ChangeItems, CreateItem};
use scrumline_api::insight::{GetTimeline, ROWS_A_PAGE, Timeline, WorkOutlook};
use scrumline_core::insight::{CountedWork, Portion, Undated};
use scrumline_core::{Result, text};

use self::axis::Axis;
use super::advice;
use super::figures::{self, Figure};
use super::page::Page;
use super::pager::Pager;
use super::parts::{self, icon};
use super::visit::Visit;
use crate::http::problem::Answer;

const WHAT_IS_SHOWN: &str = "An Epic groups related work, and a release is what ships together. \
    Each appears here with its progress and the date by which it should be finished.";

pub(super) async fn page(visit: Visit) -> Answer {
    visit.show_shared(make(&visit)).await
}

async fn make(visit: &Visit) -> Result<Page> {
    let today = visit.calendar()?.date(visit.now());
    let pager = Pager::of(visit, ROWS_A_PAGE)?;
    let insight = visit.call(GetTimeline { skip: pager.skip }).await?;
    let Timeline {
        releases,
        epics,
        total_releases,
        total_epics,
        finished_releases,
    } = &insight.answer;
    let axis = Axis::around(today, releases.iter().chain(epics).map(|it| &it.forecast));
    let beside = html! {
        span.spring {}
        @if visit.can_edit() {
            div.actions { (new_release(visit)) (new_epic(visit)) }
        }
    };
    let content = html! {
        (parts::head("Timeline", beside))
        (advice::unseen(visit, &insight.unseen))
        @if total_releases + total_epics == 0 {
            (parts::empty("No Epic or release has open work.", WHAT_IS_SHOWN))
        } @else {
            div.stack {
                (group(visit, "Releases", releases, *total_releases, &axis))
                (group(visit, "Epics", epics, *total_epics, &axis))
            }
            (axis::legend())
        }
        (pager.links(visit, *total_releases.max(total_epics)))
        @if !finished_releases.is_empty() {
            h2.part { "Releases with no open work" }
            nav.tabs.subjects aria-label="Releases with no open work" {
                @for name in finished_releases {
                    a href=(figures::href(visit, &CountedWork::Release(name.clone()), Portion::All)) {
                        "Release " (text::shorten(name, 60))
                    }
                }
            }
        }
    };
    Ok(Page::new("/timeline", "Timeline", content))
}

fn group(visit: &Visit, heading: &str, rows: &[WorkOutlook], total: usize, axis: &Axis) -> Markup {
    html! {
        @if !rows.is_empty() {
            section.panel.flush.timeline id=(heading.to_lowercase()) {
                div.scale {
                    h2 { (heading) " " span.count { (total) } }
                    (axis.labels())
                }
                ol {
                    @for each in rows { (row(visit, each, axis)) }
                }
            }
        }
    }
}

fn row(visit: &Visit, outlook: &WorkOutlook, axis: &Axis) -> Markup {
    let WorkOutlook {
        title,
        figures,
        forecast,
        ..
    } = outlook;
    let figure = |portion| Figure::of(figures, portion);
    let (id, label) = match &figures.of {
        CountedWork::Epic(key) => (format!("epic-{key}"), key.as_str()),
        _ => (
            format!(
                "release-{}",
                String::from_iter(url::form_urlencoded::byte_serialize(title.as_bytes()))
            ),
            "Release",
        ),
    };
    html! {
        li id=(id) {
            div.what {
                a.item href=(figure(Portion::All).href(visit)) {
                    span.key { (label) }
                    " "
                    strong { (parts::short_title(title)) }
                }
                // A share of the whole needs the whole.
                @if forecast.undated != Some(Undated::UnseenWork) { (figures::progress(figures)) }
                small {
                    (figure(Portion::Done).link(visit, "done"))
                    " · "
                    (figure(Portion::Open).link(visit, "left"))
                    @if figure(Portion::Blocked).amount().items > 0 {
                        " · " (figure(Portion::Blocked).link(visit, "blocked"))
                    }
                }
            }
            div.when {
                (axis.track(forecast))
                (one::summary(outlook))
            }
        }
    }
}

fn new_epic(visit: &Visit) -> Markup {
    html! {
        details #new-epic .menu {
            summary.button { (icon("plus")) "New Epic" }
            form.panel.stack method="post" action=(visit.action::<CreateItem>()) data-says="Added" {
                input type="hidden" name="type" value="Epic";
                label {
                    "Title"
                    input name="title" required maxlength="500" autocomplete="off";
                }
                label {
                    "Due"
                    input type="date" name="due";
                }
                button.primary { "Create" }
            }
        }
    }
}

/// A release is a name that items have, so it begins with one.
fn new_release(visit: &Visit) -> Markup {
    html! {
        details #new-release .menu {
            summary.button { (icon("plus")) "New release" }
            form.panel.stack method="post" action=(visit.action::<ChangeItems>()) {
                label {
                    "Name"
                    input name="release" required maxlength="100" autocomplete="off";
                }
                (one::item_field(visit, "Its first item or Epic"))
                button.primary { "Create" }
            }
        }
    }
}
