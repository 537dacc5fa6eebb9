//! What has been posted: whether and where today's report went, and any earlier day's.

use std::collections::BTreeSet;

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::standup::{ListPostedStandups, PostStandup, PostedStandup, TodaysPost};
use scrumline_core::audit::Outcome;
use scrumline_core::insight::wording;
use scrumline_core::{Calendar, text};
use serde::Deserialize;

use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::visit::{Visit, address_for};
use crate::web::{advice, message, parts};

const PATH: &str = "/standups/posted";
const WHAT_IS_KEPT: &str =
    "Each report is kept when it is posted.  Choose one of the days beside this.";
const HOW_TO_GIVE_A_CHANNEL: &str =
    "Start the server with a chat channel, such as `SLACK_WEBHOOK_URL`, to post from here.";

#[derive(Deserialize)]
struct Choices {
    day: Option<String>,
}

/// One day's reports, as they were posted.
pub(in crate::web) async fn page(visit: Visit) -> Answer {
    let Choices { day } = visit.query()?;
    let day = day.unwrap_or_else(|| "today".to_owned());
    let wanted = ListPostedStandups {
        day: Some(day.clone()),
        limit: None,
    };
    let reports = visit.call(wanted).await?.reports;
    let latest = visit.call(ListPostedStandups::default()).await?.reports;
    let day = reports.first().map(|it| it.report.day).or(day.parse().ok());
    let title = match day {
        Some(day) => format!("Standup of {}", wording::date(day)),
        None => "Posted standups".to_owned(),
    };
    let calendar = visit.calendar()?;
    let back = html! {
        a href=(visit.href("/standups", &[])) { "See it as it stands now" }
    };
    let content = html! {
        (parts::head(&title, back))
        div.halves.uneven {
            div.stack {
                @for PostedStandup { report, text } in &reports {
                    p.muted {
                        "It " (report.outcome.fate(&report.channel))
                        " at " (parts::moment(report.posted, &calendar)) "."
                    }
                    (message::article(&report.message))
                    (message::to_copy(text))
                }
                @if reports.is_empty() {
                    (parts::empty("Nothing is kept for that day.", WHAT_IS_KEPT))
                }
            }
            div.stack { (earlier(&visit, &latest, day)) }
        }
    };
    visit.show(&Page::new("/standups", title, content))
}

/// Leads to the days of the `latest` reports, and to any other.
pub(super) fn earlier(visit: &Visit, latest: &[PostedStandup], shown: Option<Date>) -> Markup {
    let days = BTreeSet::from_iter(latest.iter().map(|it| it.report.day));
    html! {
        section #earlier .panel.tile {
            h2 { "Posted reports" }
            @if days.is_empty() {
                p.muted { "None yet. Each is kept here when it is posted." }
            } @else {
                nav.tabs aria-label="Days" {
                    @for day in days.into_iter().rev() {
                        a   href=(visit.href(PATH, &[("day", &day.to_string())]))
                            aria-current=[(Some(day) == shown).then_some("true")]
                        { (day.strftime("%a %-d %b")) }
                    }
                }
                form.actions action=(PATH) {
                    (parts::place_fields(visit))
                    input type="date" name="day" value=[shown] required aria-label="Day";
                    button { "Read" }
                }
            }
        }
    }
}

pub(super) fn today(visit: &Visit, posts: &[TodaysPost], calendar: &Calendar) -> Markup {
    let has_no_channel = |post: &TodaysPost| post.channel.is_none() && post.detail.is_none();
    html! {
        section #today .panel.tile {
            h2 { "Today's post" }
            @for of_team in posts.chunk_by(|a, b| a.team == b.team) {
                @for post in of_team {
                    p.callout
                        .good[post.outcome == Some(Outcome::Posted)]
                        .warn[post.outcome == Some(Outcome::Unknown)]
                        .bad[post.outcome == Some(Outcome::Failed)]
                    { (advice::reworded(&post.sentence(|at| parts::moment(at, calendar)))) }
                }
                @if visit.can_write() && !of_team.iter().all(has_no_channel) {
                    (button(visit, of_team))
                }
            }
            @if posts.iter().any(has_no_channel) {
                p.muted { (parts::with_code(HOW_TO_GIVE_A_CHANNEL)) }
            }
        }
    }
}

/// The form says nothing of its own: the page then shows what became of the post, which may have failed.
fn button(visit: &Visit, of_team: &[TodaysPost]) -> Markup {
    let name = &of_team[0].team;
    let Some(team) = visit
        .teams
        .iter()
        .find(|it| text::same_name(&it.name, name))
    else {
        return html! {};
    };
    let was_sent = of_team
        .iter()
        .all(|it| it.outcome.is_some_and(Outcome::was_sent));
    let question = "It has been sent today already. Post it again?";
    html! {
        form
            method="post"
            action=(address_for(team, &format!("/do/{}", PostStandup::NAME)))
            data-confirm=[was_sent.then_some(question)]
        {
            @if was_sent {
                button name="force" value="true" { "Post it again" }
            } @else {
                button.primary { (parts::icon("chat")) "Post it now" }
            }
        }
    }
}
