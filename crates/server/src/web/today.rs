//! Today: how delivery stands, in words first and charts after.

pub(super) mod changes;
mod health;
pub(super) mod needs;
pub(super) mod risks;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use axum::response::IntoResponse;
use jiff::{SignedDuration, Timestamp};
use maud::html;
use scrumline_api::insight::{GetChanges, GetDashboard};
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, text};
use serde::Deserialize;

use super::analysis::Patience;
use super::page::Page;
use super::runs::today::RunnersDay;
use super::visit::{OfOneOrAll, Visit};
use super::{ask, charts, parts, teams};
use crate::http::problem::Answer;

const PATIENCE: Patience = Patience::Brief(Duration::from_millis(70));
/// Looking again sooner than this is part of the same look.
const LONGEST_GLANCE: SignedDuration = SignedDuration::from_mins(30);
const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_CHANGES: usize = 4;
/// So few leave room below them for what needs the visitor.
const FEW_RISKS: usize = 2;
const FIRST_SYNC: &str = "Its figures appear here as its first sync goes on.";

#[derive(Deserialize)]
struct Choices {
    project: Option<ProjectKey>,
    since: Option<String>,
}

/// With no one team to show, it is the overview of the teams.
pub(super) async fn page(OfOneOrAll(mut visit): OfOneOrAll) -> Answer {
    visit.settle_on_a_team().await?;
    if visit.team.is_none() && !visit.teams_in_address()?.is_empty() {
        let project = visit.query::<Choices>()?.project;
        return teams::show(visit, project).await;
    }
    if visit.overview.project.is_none() && !visit.status.unread.is_empty() {
        let what = format!(
            "{} has not been read yet.",
            text::list(&visit.status.unread)
        );
        let content = html! {
            (parts::head("Today", html! {}))
            (parts::empty(&what, FIRST_SYNC))
        };
        return visit.show(&Page::new("/", "Today", content));
    }
    figures(visit).await
}

async fn figures(mut visit: Visit) -> Answer {
    let Choices { since, .. } = visit.query()?;
    let project = visit.project()?.key.clone();
    let cookie = cookie_name(&project, visit.team.as_ref());
    let last_look = last_look(visit.app.cookie(&visit.headers, &cookie), visit.now());
    let is_since_last_look = since.is_none() && last_look.is_some();
    let since = since.or(last_look.map(|at| at.to_string()));
    let variant = since.clone().unwrap_or_default();
    let wanted = GetChanges {
        team: None,
        since,
        until: None,
        limit: Some(MOST_CHANGES),
    };
    let (dashboard, changes, proposals, runner) = tokio::join!(
        visit.analyse(|caches| &caches.dashboards, "", GetDashboard {}, PATIENCE),
        visit.analyse(|caches| &caches.changes, &variant, wanted, PATIENCE),
        needs::proposals(&visit),
        RunnersDay::read(&visit),
    );
    let dashboard = dashboard?;
    let changes = changes?;
    let proposals = proposals?;
    let runner = runner?;
    let updating = visit.updating_unless(dashboard.is_current && changes.is_current);
    let dashboard = dashboard.answer;
    let gaps = dashboard.unseen.gaps().iter().cloned();
    visit.status.unseen.extend(gaps);
    // The figures may be older than the record.
    visit.status.mirror = dashboard.mirror.clone();
    let changes = &changes.answer.answer;
    let calendar = &visit.calendar()?;
    let figures = &dashboard.answer;
    let beside = html! {
        span.muted { (calendar.date(visit.now()).strftime("%A %-d %B")) }
        span.spring {}
        (updating)
    };
    let changes = changes::panel(&visit, changes, is_since_last_look, calendar);
    let needs = needs::panel(&visit, figures, proposals);
    let has_room = figures.risks.len() <= FEW_RISKS;
    let content = html! {
        (parts::head("Today", beside))
        (runner.sprints(&visit, calendar))
        (health::panels(&visit, figures, &runner, calendar))
        (ask::panel(&visit, html! {}))
        div.halves {
            div.stack {
                (runner.questions(&visit, calendar))
                (risks::panel(&visit, &dashboard.subject(), figures))
                @if has_room { (needs) }
            }
            div.stack {
                @if !has_room { (needs) }
                (changes)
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

/// A team's name is anyone's text, which a cookie's name cannot hold.
fn cookie_name(project: &ProjectKey, team: Option<&Team>) -> String {
    let Some(team) = team.and_then(Team::own_id) else {
        return format!("looked_{project}");
    };
    let mut hasher = DefaultHasher::new();
    team.hash(&mut hasher);
    format!("looked_{project}_{:x}", hasher.finish())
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
