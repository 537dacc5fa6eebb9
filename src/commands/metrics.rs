use jiff::Timestamp;
use scrumline_api::insight::{GetMetrics, Insight, TeamZone};
use scrumline_core::insight::{BurnUp, Metrics, percent};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card_with, days, heading};
use crate::terminal::{self, chart};

const MOST_ITEMS: usize = 5;
const LONGEST_NAME: usize = 24;

/// Chart the burn-up, velocity, throughput, cycle time, ageing work, flow and time blocked
#[derive(clap::Args)]
pub struct Args {
    /// Answer as it would have then (RFC 3339)
    #[arg(long, value_name = "TIME", value_parser = crate::input::time)]
    at: Option<Timestamp>,
}

pub fn run(Args { at }: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(invocation, at, GetMetrics { at }, describe)
}

fn describe(insight: &Insight<Metrics>) -> Vec<String> {
    let Insight {
        at,
        answer: metrics,
        time_zone,
        ..
    } = insight;
    let subject = insight.subject();
    let mut lines = vec![insight::title(&format!(
        "{subject} on {}",
        insight::time(*at, time_zone)
    ))];
    lines.extend(
        metrics
            .burn_ups
            .iter()
            .flat_map(|it| burn_up(it, time_zone)),
    );
    [
        lines,
        velocity(metrics),
        flow(metrics, time_zone),
        ageing(metrics),
        blocked(metrics),
    ]
    .concat()
}

fn burn_up(burn_up: &BurnUp, time_zone: &TeamZone) -> Vec<String> {
    let mut lines = vec![heading(&format!("Burn-up: {}", burn_up.name))];
    let series: Vec<_> = burn_up
        .series
        .iter()
        .map(|point| (point.done, point.scope))
        .collect();
    lines.extend(chart::columns(&series, 5));
    if let (Some((_, first)), Some((done, scope))) = (series.first(), series.last()) {
        let unit = burn_up.unit.as_str();
        let end = insight::date(time_zone.local_time(burn_up.end).date());
        lines.push(format!(
            "{done} of {scope} {unit} done; it started with {first} and ends on {end}."
        ));
    }
    lines
}

fn velocity(Metrics { velocity, .. }: &Metrics) -> Vec<String> {
    let Some(average) = velocity.average else {
        return Vec::new();
    };
    let unit = velocity.unit;
    let sprints = &velocity.sprints;
    let most = sprints
        .iter()
        .flat_map(|it| [it.committed.unwrap_or_default(), it.done])
        .map(|it| it.number(unit))
        .fold(0.0, f64::max);
    let width = sprints
        .iter()
        .map(|it| it.name.chars().count())
        .max()
        .unwrap_or(0)
        .min(LONGEST_NAME);
    let mut lines = vec![heading(&format!(
        "Velocity: {} done of those committed",
        unit.as_str()
    ))];
    lines.extend(sprints.iter().map(|sprint| {
        let done = sprint.done.number(unit);
        let name = text::shorten(&sprint.name, LONGEST_NAME);
        let plan = [sprint.committed, sprint.committed_done, sprint.carried_over]
            .map(|it| it.map(|it| it.number(unit)));
        let [Some(committed), Some(kept), Some(carried)] = plan else {
            return format!("{name:<width$} {done} done; what it committed to is not known");
        };
        let bar = chart::bar(kept, committed, most, 25);
        format!(
            "{name:<width$} {bar} {kept:>3} of {committed:<3} {}",
            terminal::hint(format!("{done} done in all, {carried} carried over"))
        )
    }));
    let carried = velocity
        .carry_over
        .map(|share| format!(", with {} of the work carried over", percent(share)));
    lines.push(format!(
        "{average} {} a sprint on average, added work included{}.",
        unit.as_str(),
        carried.unwrap_or_default()
    ));
    lines
}

fn flow(metrics: &Metrics, time_zone: &TeamZone) -> Vec<String> {
    let weekly = chart::sparkline(metrics.throughput.iter().map(|week| week.items as f64));
    let this_week = metrics.throughput.last().map_or(0, |week| week.items);
    let usual = metrics
        .weekly_throughput()
        .map(|mean| format!("{mean} items a week; "))
        .unwrap_or_default();
    let cycle_time = metrics
        .cycle_time
        .days
        .map_or("nothing was started and finished".to_owned(), |it| {
            insight::cycle_time(&it)
        });
    let mut lines = vec![
        heading(&format!(
            "Flow since {}",
            insight::date(time_zone.local_time(metrics.from).date())
        )),
        format!("Cycle time   {cycle_time}"),
        format!("Throughput   {weekly}  {usual}{this_week} so far this week"),
    ];
    let weeks = || {
        metrics
            .cumulative_flow
            .chunks(7)
            .filter_map(<[_]>::last)
            .map(|it| [it.proposed, it.in_progress, it.done])
    };
    for (band, name) in ["Not started", "In progress", "Done"]
        .into_iter()
        .enumerate()
    {
        let line = chart::sparkline(weeks().map(|counts| counts[band] as f64));
        lines.push(format!(
            "{name:<12} {line}  {} now",
            weeks().next_back().map_or(0, |counts| counts[band])
        ));
    }
    lines
}

fn ageing(Metrics { ageing, .. }: &Metrics) -> Vec<String> {
    let rows = ageing.iter().take(MOST_ITEMS).map(|it| {
        let usual = it
            .usual_days_in_state
            .filter(|usual| it.days_in_state > *usual);
        let usual = usual
            .map(|usual| format!(", usually under {}", days(usual)))
            .unwrap_or_default();
        format!(
            "{:>6}  {}",
            days(it.days),
            card_with(
                &it.item,
                &format!("{} for {}{usual}", it.item.state, days(it.days_in_state))
            )
        )
    });
    let title = heading(&format!(
        "Oldest of the {} in progress",
        text::count(ageing.len(), "item")
    ));
    (!ageing.is_empty())
        .then_some(title)
        .into_iter()
        .chain(rows)
        .collect()
}

fn blocked(
    Metrics {
        time_blocked: blocked,
        ..
    }: &Metrics,
) -> Vec<String> {
    let rows = blocked
        .items
        .iter()
        .take(MOST_ITEMS)
        .map(|it| format!("{:>6}  {}", days(it.days), insight::card(&it.item)));
    let title = heading(&format!(
        "Time blocked: {} over {}",
        days(blocked.days),
        text::count(blocked.items.len(), "item")
    ));
    (!blocked.items.is_empty())
        .then_some(title)
        .into_iter()
        .chain(rows)
        .collect()
}
