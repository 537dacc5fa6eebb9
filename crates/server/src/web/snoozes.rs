//! Items that the standup is not to ask about. Nothing is written to their source, so a mirror's can be snoozed too.

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::standup::{CancelSnooze, SnoozeItem};
use scrumline_core::snooze::Snooze;
use scrumline_core::{Key, text};

use super::parts;
use super::visit::Visit;

/// For the Standups page.
pub(super) fn panel(visit: &Visit, snoozes: &[Snooze]) -> Markup {
    html! {
        section #snoozed .panel.tile {
            h2 { "Snoozed" }
            @for snooze in snoozes { (entry(visit, snooze, parts::key_link(&snooze.key))) }
            @if snoozes.is_empty() {
                p.muted { "Nothing is snoozed. On an item's page, you can stop the standup from asking about it." }
            }
        }
    }
}

/// For the page of an open item.
pub(super) fn of_item(visit: &Visit, key: &Key, snoozes: &[Snooze], today: Date) -> Markup {
    let snooze = snoozes.iter().find(|snooze| snooze.key == *key);
    html! {
        @if let Some(snooze) = snooze {
            div #snoozed .callout { (entry(visit, snooze, html! { "Snoozed" })) }
        } @else if visit.can_write() {
            details #snooze .menu {
                summary.button { (parts::icon("clock")) "Snooze" }
                form.panel.stack method="post" action=(visit.action::<SnoozeItem>()) data-says="Snoozed" {
                    input type="hidden" name="key" value=(key);
                    p.muted { "The standup still lists it, and asks nobody about it." }
                    label {
                        "Up to and including"
                        input type="date" name="until" min=(today) required;
                    }
                    label {
                        "Why"
                        input name="note" autocomplete="off";
                    }
                    button.primary { "Snooze" }
                }
            }
        }
    }
}

fn entry(visit: &Visit, snooze: &Snooze, what: Markup) -> Markup {
    html! {
        div.line {
            p {
                (what) " until " (parts::day(snooze.until))
                small {
                    "By " (text::shorten(&snooze.by.name, 60))
                    @if let Some(note) = &snooze.note { ": " (note) }
                }
            }
            @if visit.can_write() {
                form method="post" action=(visit.action::<CancelSnooze>()) data-says="Cancelled" {
                    input type="hidden" name="key" value=(snooze.key);
                    button.quiet { "Cancel" }
                }
            }
        }
    }
}
