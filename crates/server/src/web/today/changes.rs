//! What changed since the viewer last looked.

use maud::{Markup, html};
use scrumline_core::insight::Changes;
use scrumline_core::insight::wording::{NO_CHANGES, Row};
use scrumline_core::{Calendar, text};

use crate::web::parts;
use crate::web::visit::Visit;

pub(super) fn panel(
    visit: &Visit,
    changes: &Changes,
    is_since_last_look: bool,
    calendar: &Calendar,
) -> Markup {
    let groups = changes.groups();
    let moves: Vec<_> = changes
        .forecasts
        .iter()
        .filter(|it| it.has_moved())
        .collect();
    html! {
        section #changes .panel.flush {
            div.bar {
                h2 title=(parts::moment(changes.since, calendar)) {
                    @if is_since_last_look {
                        "Since you last looked"
                    } @else {
                        "Since "
                        (calendar.date(changes.since).strftime("%A %-d %B"))
                    }
                }
                span.spring {}
                a href=(visit.href("/", &[("since", "7d")])) { "Past week" }
            }
            @if moves.is_empty() && groups.is_empty() {
                p.none { (NO_CHANGES) }
            }
            dl.changes {
                @for moved in moves {
                    dt { "Forecast" }
                    dd {
                        p.whole { (moved.sentence(|call| call.to_string())) }
                    }
                }
                @for group in groups {
                    dt { (group.heading) }
                    dd {
                        @for each in &group.rows {
                            p {
                                (row(each))
                                @if let Some(team) = each.team() { " " span.tag { (team) } }
                            }
                        }
                        @if group.left_out > 0 {
                            p.muted { "and " (group.left_out) " more" }
                        }
                    }
                }
            }
        }
    }
}

fn row(row: &Row) -> Markup {
    match row {
        Row::Item(item) => parts::item_link(&item.key, &item.title),
        Row::Noted(item, note) => html! {
            (parts::item_link(&item.key, &item.title))
            " "
            span.muted { (text::shorten(note, 100)) }
        },
        Row::Comment(said) => {
            parts::item_link(&said.key, &format!("{}: {}", said.author, said.text))
        }
    }
}
