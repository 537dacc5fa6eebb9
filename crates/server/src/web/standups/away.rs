//! Who is away, and so is left in peace by the standup.

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::standup::{CancelAway, SetAway};
use scrumline_core::absence::Absence;
use scrumline_core::text;

use crate::web::parts;
use crate::web::visit::Visit;

pub(super) fn panel(visit: &Visit, absences: &[Absence], today: Date) -> Markup {
    html! {
        section #away .panel.tile {
            div.line {
                h2 { "Away" }
                @if visit.can_write() { (form(visit, today)) }
            }
            @for absence in absences {
                div.line {
                    p {
                        (text::shorten(&absence.person.name, 60))
                        small { (parts::day(absence.from)) " to " (parts::day(absence.until)) }
                    }
                    @if visit.can_write() { (cancel(visit, absence, absences, today)) }
                }
            }
            @if absences.is_empty() {
                p.muted { "Nobody is away. People who are away are not notified, and their silence does not count." }
            }
        }
    }
}

fn form(visit: &Visit, today: Date) -> Markup {
    html! {
        details.menu {
            summary.button { (parts::icon("plus")) "Add" }
            form.panel.stack method="post" action=(visit.action::<SetAway>()) data-says="Saved" {
                label {
                    "Who"
                    input name="name" list="people" required autocomplete="off";
                }
                datalist #people {
                    @for name in visit.app.workspace.settings.people.keys() {
                        option value=(name) {}
                    }
                }
                label {
                    "First day away"
                    input type="date" name="from" value=(today) required;
                }
                label {
                    "Last day away"
                    input type="date" name="until" required;
                }
                button.primary { "Save" }
            }
        }
    }
}

fn cancel(visit: &Visit, absence: &Absence, all: &[Absence], today: Date) -> Markup {
    let person = &absence.person;
    // Naming no day keeps the days already spent away, but would drop the person's other absences.
    let is_only = all.iter().filter(|it| it.is_of(person)).count() == 1;
    html! {
        form method="post" action=(visit.action::<CancelAway>()) data-says="Cancelled" {
            input type="hidden" name="name" value=(person.account.as_ref().unwrap_or(&person.name));
            @if !is_only {
                input type="hidden" name="from" value=(absence.from);
            }
            button.quiet {
                @if absence.covers(today) { "Back now" } @else { "Cancel" }
            }
        }
    }
}
