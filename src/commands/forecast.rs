use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::insight::{Forecasts, GetForecast, Insight};
use scrumline_core::insight::wording::sprint_name;
use scrumline_core::insight::{Call, Forecast, NoForecast, percent};
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, chart, insight};

/// Say how likely the sprint is to deliver, or when an Epic, a release or the backlog will be finished
#[derive(clap::Args)]
pub struct Args {
    /// Forecast this sprint, running or to come [default: those that are running]
    #[arg(long, value_name = "NAME", group = "subject", conflicts_with = "by")]
    sprint: Option<String>,
    /// Give finish dates for this Epic or Feature
    #[arg(long, value_name = "KEY", group = "subject")]
    epic: Option<Key>,
    /// Give finish dates for this release
    #[arg(long, value_name = "NAME", group = "subject")]
    release: Option<String>,
    /// Give finish dates for all open work; the default when no sprint is running
    #[arg(long, group = "subject")]
    backlog: bool,
    /// Say how many items fit by this date, and the chance that all do
    #[arg(long, value_name = "YYYY-MM-DD")]
    by: Option<Date>,
    /// Suppose that these items were taken out; nothing is changed
    #[arg(long, value_name = "KEY", num_args = 1.., value_delimiter = ',')]
    without: Vec<String>,
    /// Answer as it would have then (RFC 3339)
    #[arg(long, value_name = "TIME", value_parser = crate::input::time)]
    at: Option<Timestamp>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let without = args.without.iter().map(|name| invocation.key(name));
    let tool = GetForecast {
        team: None,
        sprint: args.sprint,
        epic: args.epic,
        release: args.release,
        backlog: args.backlog,
        by: args.by,
        without: without.collect::<Result<_>>()?,
        at: args.at,
    };
    insight::answer(invocation, args.at, tool, describe)
}

fn describe(Insight { answer, .. }: &Insight<Forecasts>) -> Vec<String> {
    let mut blocks = Vec::new();
    if !answer.without.is_empty() {
        blocks.push(format!("Without {}:", text::list(&answer.without)));
    }
    blocks.extend(answer.sprints.iter().map(sprint));
    blocks.extend(answer.no_forecast.iter().map(NoForecast::sentence));
    blocks.extend(answer.finish.iter().chain(&answer.backlogs).map(|it| {
        format!(
            "{}\n{}",
            insight::title(&it.name),
            insight::finish(it).join("\n")
        )
    }));
    if answer
        .sprints
        .iter()
        .any(|forecast| forecast.earlier_sprints > 0)
    {
        let is_in_trouble = answer
            .sprints
            .iter()
            .any(|forecast| forecast.call >= Call::AtRisk);
        let next = if is_in_trouble {
            "`scrumline cut` says what could go"
        } else {
            "`scrumline risks` says what to watch"
        };
        blocks.push(terminal::hint(format!(
            "{next}; `scrumline backtest` says how far to trust this"
        )));
    }
    vec![blocks.join("\n\n")]
}

fn sprint(forecast: &Forecast) -> String {
    let Forecast {
        holds,
        unit,
        range: [low, high],
        ..
    } = forecast;
    let row = |label: &str, share: f64, words: String| {
        format!(
            "{label:<10} {} {:>4}  {words}",
            chart::bar(share, 1.0, 1.0, 25),
            percent(share)
        )
    };
    let added = (holds.added.items > 0)
        .then(|| format!(", {} added since the start", holds.added.number(*unit)));
    let done = format!(
        "{}, {} in progress{}",
        holds.progress(),
        holds.in_progress.number(*unit),
        added.unwrap_or_default()
    );
    let mut lines = vec![
        format!(
            "{}  {}",
            insight::title(&sprint_name(&forecast.name, forecast.team.as_deref())),
            insight::call(forecast.call)
        ),
        format!("{}.\n", forecast.chance()),
        row("Time gone", forecast.elapsed, String::new())
            .trim_end()
            .to_owned(),
        row(
            "Done",
            holds.done.number(*unit) / holds.held().number(*unit),
            done,
        ),
        row(
            "Expected",
            forecast.expected_share,
            format!("probably {} to {}", percent(*low), percent(*high)),
        ),
    ];
    match (forecast.capacity, forecast.usual_share) {
        (Some(capacity), _) => lines.extend(capacity.notes()),
        (None, Some(usual)) => {
            let earlier = text::count(forecast.earlier_sprints, "earlier sprint");
            let record = format!("{} of {earlier} reached 80%", forecast.earlier_delivered);
            lines.push(row("Usual", usual, record));
        }
        (None, None) => lines.push(
            "With no earlier sprint to compare, this goes by the sprint's own pace and by other teams."
                .to_owned(),
        ),
    }
    lines.join("\n")
}
