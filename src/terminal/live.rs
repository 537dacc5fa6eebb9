//! The runner's sprint on one screen.

use jiff::Timestamp;
use scrumline_api::runs::control::RunnerStanding;
use scrumline_api::runs::live::{Column, Live, LiveSprint};
use scrumline_core::runs::{Presence, Timer, Window};
use scrumline_core::{Points, Result, text};

use super::{BAD, BOLD, DIM, KEY, Page, hint, styled, time};

const BAR: usize = 30;
const COLUMN: usize = 15;
const RISES: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn describe(live: &Live) -> String {
    let mut parts: Vec<String> = live.sprints.iter().map(sprint).collect();
    let next = live.upcoming.iter().map(|next| {
        format!(
            "Next: {} of {}, {} points, at {}",
            next.name,
            next.team,
            next.points,
            time(next.start)
        )
    });
    parts.push(next.collect::<Vec<_>>().join("\n"));
    let idle = live
        .runners
        .iter()
        .filter(|it| it.order.is_some() || !it.is_alive());
    parts.extend(idle.map(|it| hint(runner(it))));
    if live.sprints.is_empty() && live.upcoming.is_empty() {
        return format!(
            "The runner has no sprint yet.\n{}",
            hint("Draft one with `scrumline sprint plan`, or try `scrumline demo --sprint`")
        );
    }
    parts.join("\n\n")
}

/// Whether it is there, what it has been told, and what to do about that.
pub fn runner(runner: &RunnerStanding) -> String {
    let state = match (&runner.order, &runner.presence) {
        (Some(order), _) => format!("is {order}. `scrumline sprint resume` lets it work again"),
        (None, Presence::Alive) => "is running".to_owned(),
        (None, _) => "is not running. Start it with `scrumline sprint run`".to_owned(),
    };
    text::one_line(&format!("The runner of {} {state}", runner.team))
}

/// Draws over the last screen, line by line, so that it does not flicker.
pub fn redraw(screen: &str) -> Result<()> {
    super::print(&format!(
        "\x1b[H{}\x1b[K\x1b[J",
        screen.replace('\n', "\x1b[K\n")
    ))
}

pub fn sprint(sprint: &LiveSprint) -> String {
    let title = styled(
        BOLD,
        format!(
            "Sprint {} · {} · {}",
            sprint.name,
            sprint.team,
            sprint.status()
        ),
    );
    let mut page = Page::new(format!(
        "{title}\n{}\n\n{}",
        text::shorten(&sprint.goal, 78),
        columns(&sprint.columns)
    ));
    let flagged = sprint.columns.iter().flat_map(|column| &column.cards);
    page.section(
        "Flags",
        flagged.filter_map(|card| {
            Some(format!(
                "{} {}",
                styled(KEY, &card.key),
                text::shorten(card.flag.as_ref()?, 68)
            ))
        }),
    );
    let cards = sprint.columns.iter().flat_map(|column| &column.cards);
    let requests = cards.filter_map(|card| {
        let url = text::one_line(&card.pull_request.as_ref()?.url);
        Some(format!("{} {url}", styled(KEY, &card.key)))
    });
    page.section("Pull requests", requests);
    page.section(
        "Alarms",
        sprint
            .alarms
            .iter()
            .map(|alarm| styled(BAD, text::one_line(alarm))),
    );
    let even_pace = sprint.committed.as_f64() * sprint.share_at(sprint.now);
    let merged = format!(
        "Merged   {}  {} of {} points; even pace {even_pace:.0}",
        burn_up(sprint),
        sprint.merged,
        sprint.committed
    );
    let windows = [
        ("5 hours", sprint.windows.five_hour),
        ("7 days ", sprint.windows.seven_day),
    ];
    page.section(
        "Progress",
        [merged].into_iter().chain(
            windows
                .into_iter()
                .filter_map(|(name, it)| Some(format!("{name}  {}", window(it?)))),
        ),
    );
    let running = sprint.running.iter().map(|job| {
        let key = job
            .key
            .iter()
            .map(|key| format!("{} ", styled(KEY, key)))
            .collect::<String>();
        let last = job
            .log
            .last()
            .map(|line| styled(DIM, text::shorten(line, 44)))
            .unwrap_or_default();
        format!(
            "{key}{} ({})  {last}",
            job.what,
            Timer::between(job.started, sprint.now)
        )
    });
    page.section("Running", running);
    page.to_string()
}

fn columns(columns: &[Column]) -> String {
    let heading: String = columns
        .iter()
        .map(|column| styled(BOLD, format!("{:COLUMN$}", column.name)))
        .collect();
    let cell = |column: &Column, row: usize| match column.cards.get(row) {
        Some(card) if card.flag.is_some() => styled(
            BAD,
            format!("{:COLUMN$}", format!("{} ({}) !", card.key, card.points)),
        ),
        Some(card) => format!("{:COLUMN$}", format!("{} ({})", card.key, card.points)),
        None => " ".repeat(COLUMN),
    };
    let rows = (0..columns
        .iter()
        .map(|column| column.cards.len())
        .max()
        .unwrap_or(0))
        .map(|row| {
            columns
                .iter()
                .map(|column| cell(column, row))
                .collect::<String>()
                .trim_end()
                .to_owned()
        });
    [heading]
        .into_iter()
        .chain(rows)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The box from left to right, as high as the points merged by then. Dots are the time to come.
fn burn_up(sprint: &LiveSprint) -> String {
    let place = |time: Timestamp| ((sprint.share_at(time) * BAR as f64) as usize).min(BAR - 1);
    let most = sprint
        .committed
        .max(sprint.merged)
        .max(Points::whole(1))
        .as_f64();
    let cell = |cell: usize| {
        let merged = sprint
            .burn_up
            .iter()
            .rfind(|(time, _)| place(*time) <= cell)
            .map_or(0.0, |(_, points)| points.as_f64());
        if cell > place(sprint.now) {
            '·'
        } else {
            RISES[(merged / most * 8.0).ceil() as usize]
        }
    };
    (0..BAR).map(cell).collect()
}

fn window(window: Window) -> String {
    let full = (window.used.clamp(0.0, 1.0) * BAR as f64).round() as usize;
    format!(
        "{}{}  {:.0}% used",
        "█".repeat(full),
        "·".repeat(BAR - full),
        window.used * 100.0
    )
}
