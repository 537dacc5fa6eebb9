//! Today: how delivery stands, in words first and charts after.

mod changes;
mod health;
mod needs;
mod risks;

use std::time::Duration;

use axum::response::IntoResponse;
use jiff::{SignedDuration, Timestamp};
use maud::html;
use scrumline_api::insight::{GetChanges, GetDashboard};
use serde::Deserialize;

use super::page::Page;
use super::visit::Visit;
use super::{ask, charts, parts};
use crate::http::problem::Answer;

const PATIENCE: Duration = Duration::from_millis(70);
/// Looking again sooner than this is part of the same look.
const LONGEST_GLANCE: SignedDuration = SignedDuration::from_mins(30);
const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_CHANGES: usize = 4;

#[derive(Deserialize)]
struct Choices {
    since: Option<String>,
    #[serde(default)]
    all_risks: bool,
}

pub(super) async fn page(mut visit: Visit) -> Answer {
    let Choices { since, all_risks } = visit.query()?;
    let project = visit.project()?.key.clone();
    let cookie = format!("looked_{project}");
    let last_look = last_look(visit.app.cookie(&visit.headers, &cookie), visit.now());
    let is_since_last_look = since.is_none() && last_look.is_some();
    let since = since.or(last_look.map(|at| at.to_string()));
    let variant = since.clone().unwrap_or_default();
    let wanted = GetChanges {
        team: None,
        since,
        limit: Some(MOST_CHANGES),
    };
    let (dashboard, changes) = tokio::join!(
        visit.analyse(|caches| &caches.dashboards, "", GetDashboard {}, PATIENCE),
        visit.analyse(|caches| &caches.changes, &variant, wanted, PATIENCE),
    );
    let dashboard = dashboard?;
    let changes = changes?;
    let updating = visit.updating_unless(dashboard.is_current && changes.is_current);
    let dashboard = dashboard.answer;
    let changes = &changes.answer.answer;
    let calendar = &visit.calendar()?;
    let figures = &dashboard.answer;
    let beside = html! {
        span.muted { (calendar.date(visit.now()).strftime("%A %-d %B")) }
        @if let Some(team) = &dashboard.team { span.tag { (team) } }
        span.spring {}
        (updating)
        @if let Some(mirror) = dashboard.mirror {
            span.muted {
                "Read from Jira "
                (parts::ago(mirror.synced, visit.now(), calendar))
                @if !mirror.complete { ", in part" }
            }
        }
    };
    let content = html! {
        (parts::head("Today", beside))
        @for note in dashboard.unseen.notes() { p.callout.warn role="note" { (note) } }
        (health::panels(&visit, figures, &dashboard.unseen, calendar))
        (ask::panel(&visit, html! {}))
        div.halves {
            div.stack { (risks::panel(&visit, &project, figures, all_risks)) }
            div.stack {
                (needs::panel(&visit, figures))
                (changes::panel(&visit, changes, is_since_last_look, calendar))
            }
        }
        (charts::all(&visit, figures, calendar))
    };
    let looked = format!(
        "{}_{}",
        last_look.map_or(0, Timestamp::as_second),
        visit.now().as_second()
    );
    let remember = visit.app.set_cookie(&cookie, &looked, LONGEST_ABSENCE);
    Ok((remember, visit.show(&Page::new("/", "Today", content))?).into_response())
}

/// The end of this browser's previous look. Its cookie holds that, and when it was last here.
fn last_look(cookie: Option<&str>, now: Timestamp) -> Option<Timestamp> {
    let time = |second: &str| Timestamp::from_second(second.parse().ok()?).ok();
    let (previous, latest) = cookie?.split_once('_')?;
    let look = if now.duration_since(time(latest)?) > LONGEST_GLANCE {
        time(latest)
    } else {
        time(previous)
    };
    look.filter(|look| *look <= now && now.duration_since(*look) <= LONGEST_ABSENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_lasts_until_half_an_hour_passes_without_one() {
        let at = |second: i64| Timestamp::from_second(9_000_000 + second).unwrap();
        assert_eq!(last_look(Some("9000000_9090000"), at(90_060)), Some(at(0)));
        assert_eq!(
            last_look(Some("9000000_9090000"), at(92_000)),
            Some(at(90_000))
        );
        for first_or_spoilt in [
            None,
            Some("0_9000000"),
            Some("x_y"),
            Some("9999999_9999999"),
        ] {
            assert_eq!(last_look(first_or_spoilt, at(60)), None);
        }
    }
}
