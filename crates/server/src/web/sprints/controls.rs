//! The forms that create, edit, start and close a sprint. Each names it by its id, which a renaming does not change.

use jiff::Timestamp;
use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::backlog::{CloseSprint, CreateSprint, StartSprint, UpdateSprint};
use scrumline_core::insight::{CountedWork, Portion};
use scrumline_core::{Calendar, Sprint, SprintState, text};

use crate::web::figures;
use crate::web::parts::icon;
use crate::web::visit::Visit;

/// Its name is suggested from that of the `latest`.
pub(in crate::web) fn create(visit: &Visit, latest: Option<&Sprint>) -> Markup {
    html! {
        @if visit.can_edit() {
            details #new-sprint .menu {
                summary.button { (icon("plus")) "New sprint" }
                form.panel.stack method="post" action=(visit.action::<CreateSprint>()) data-says="Created" {
                    (name_and_goal(latest.and_then(|it| name_after(&it.name)).as_deref(), None))
                    div.pair {
                        (day("First day", "start", None))
                        (day("Last day", "end", None))
                    }
                    button.primary { "Create" }
                }
            }
        }
    }
}

/// `unclosed` are all the sprints that are running or to come.
pub(in crate::web) fn all(
    visit: &Visit,
    sprint: &Sprint,
    unclosed: &[Sprint],
    calendar: &Calendar,
) -> Markup {
    let fitting = unclosed
        .iter()
        .filter(|other| other.id != sprint.id && other.shares_a_team_with(sprint));
    let others = Vec::from_iter(fitting);
    let is_next = others
        .iter()
        .all(|other| other.state != SprintState::Active);
    html! {
        @if visit.can_edit() {
            div.actions {
                (edit(visit, sprint, calendar))
                @match sprint.state {
                    SprintState::Active => (close(visit, sprint, &others)),
                    SprintState::Future if is_next => (start(visit, sprint)),
                    SprintState::Future | SprintState::Closed => {}
                }
            }
        }
    }
}

fn edit(visit: &Visit, sprint: &Sprint, calendar: &Calendar) -> Markup {
    let date = |time: Option<Timestamp>| time.map(|time| calendar.date(time).to_string());
    html! {
        details.menu id={ "edit-sprint-" (sprint.id) } {
            summary.button.quiet {
                (icon("pen"))
                "Edit"
                span.sr { " " (sprint.name) }
            }
            form.panel.stack method="post" action=(visit.action::<UpdateSprint>()) data-says="Saved" {
                (reference(sprint))
                (name_and_goal(Some(&sprint.name), sprint.goal.as_deref()))
                @if sprint.state != SprintState::Closed {
                    div.pair {
                        @if sprint.state == SprintState::Future { (day("First day", "start", date(sprint.start))) }
                        (day("Last day", "end", date(sprint.end)))
                    }
                }
                button.primary { "Save" }
            }
        }
    }
}

fn start(visit: &Visit, sprint: &Sprint) -> Markup {
    html! {
        form.decision id={ "start-sprint-" (sprint.id) } method="post" action=(visit.action::<StartSprint>()) data-says="Started" {
            (reference(sprint))
            button { "Start sprint" }
        }
    }
}

/// It leads to the sprint's result.
fn close(visit: &Visit, sprint: &Sprint, others: &[&Sprint]) -> Markup {
    let result = figures::href(visit, &CountedWork::Sprint(sprint.id), Portion::All);
    let action = visit.href(&format!("/do/{}", CloseSprint::NAME), &[("then", &result)]);
    let to_come = Vec::from_iter(others.iter().filter(|it| it.state == SprintState::Future));
    let latest = to_come.last().map_or(&sprint.name, |it| &it.name);
    let new_name =
        name_after(latest).filter(|name| others.iter().all(|it| !text::same_name(&it.name, name)));
    html! {
        details.menu id={ "close-sprint-" (sprint.id) } {
            summary.button { "Close sprint" }
            form.panel.stack.decision method="post" action=(action) data-then=(result) {
                (reference(sprint))
                input type="hidden" name="create" value="true";
                label {
                    "Carry its open work over to"
                    select name="to" {
                        @for next in &to_come {
                            option value=(next.id_reference()) { (text::shorten(&next.name, 60)) }
                        }
                        option value=(Sprint::BACKLOG) { "The backlog" }
                        @if let Some(name) = &new_name {
                            option value=(name) { "A new sprint, " (text::shorten(name, 60)) }
                        }
                    }
                }
                p.muted { "A closed sprint cannot be reopened." }
                button.primary { "Close " (text::shorten(&sprint.name, 30)) }
            }
        }
    }
}

fn reference(sprint: &Sprint) -> Markup {
    html! {
        input type="hidden" name="sprint" value=(sprint.id_reference());
    }
}

fn name_and_goal(name: Option<&str>, goal: Option<&str>) -> Markup {
    html! {
        label {
            "Name"
            input name="name" value=[name] required maxlength="100" autocomplete="off";
        }
        label {
            "Goal"
            input name="goal" value=[goal] maxlength="1000" autocomplete="off";
        }
    }
}

fn day(label: &str, name: &str, value: Option<String>) -> Markup {
    html! {
        label {
            (label)
            input type="date" name=(name) value=[value];
        }
    }
}

/// "Sprint 10" after "Sprint 9". `None` for a name that does not end in a number.
fn name_after(name: &str) -> Option<String> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &name[stem.len()..];
    let next = digits.parse::<u32>().ok()?.checked_add(1)?;
    Some(format!("{stem}{next:0width$}", width = digits.len()))
}
