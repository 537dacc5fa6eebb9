//! What is measured of each sprint, so that a fix is not graded by whoever made it.

use scrumline_api::runs::retro::{Movement, Trend};
use scrumline_core::runs::{Minutes, Run, Setback};
use scrumline_core::{Code, Error, Result, text};

use crate::runs::stored;

/// Sprints on each side of a fix.
pub(super) const COMPARED: usize = 3;
/// A smaller share is taken for chance.
const LEAST_MOVE: f64 = 0.1;

/// Something that a retrospective looks for. Its name is also a metric: how often it happened.
pub(super) struct Cause {
    pub name: &'static str,
    pub text: &'static str,
    pub advice: &'static str,
    pub count: fn(&Run) -> usize,
}

const fn cause(
    name: &'static str,
    text: &'static str,
    advice: &'static str,
    count: fn(&Run) -> usize,
) -> Cause {
    Cause {
        name,
        text,
        advice,
        count,
    }
}

pub(super) const CAUSES: &[Cause] = &[
    cause(
        "crashes",
        "Agents crashed",
        "Read their logs with `scrumline sprint log --sprint NAME`",
        |run| setbacks(run, Setback::Crashed),
    ),
    cause(
        "over_limit",
        "Agents hit a silence, time or token limit",
        "Split the stories, or raise the limit",
        |run| setbacks(run, Setback::OverLimit),
    ),
    cause(
        "no_result",
        "Agents ended without a result",
        "Check that the briefs can be acted on",
        |run| setbacks(run, Setback::NoResult),
    ),
    cause(
        "out_of_scope",
        "Stories needed files outside their scope",
        "Scope tests and docs along with the code",
        |run| setbacks(run, Setback::OutOfScope),
    ),
    cause(
        "blocked",
        "Stories stopped on a question",
        "Settle such questions at planning",
        |run| setbacks(run, Setback::Blocked),
    ),
    cause(
        "check_failures",
        "Changes failed the check",
        "Have developers run it before they report",
        |run| setbacks(run, Setback::CheckFailed),
    ),
    cause(
        "flakes",
        "The check failed by chance",
        "Mend the flaky tests, which each sprint's report names",
        |run| run.flakes.len(),
    ),
    cause(
        "conflicts",
        "Changes conflicted",
        "Link stories that share files as blockers",
        |run| setbacks(run, Setback::Conflict),
    ),
    cause(
        "secrets",
        "Agents left files that look like secrets",
        "Find out where they came from",
        |run| setbacks(run, Setback::SecretHeldBack),
    ),
    cause(
        "overruns",
        "The watchdog had to end the sprint",
        "Lower time_limit, or wrap earlier",
        |run| run.overran.into(),
    ),
    cause(
        "pauses",
        "The team had to pause",
        "Run fewer developers, or set sprint_tokens",
        |run| run.paused.into(),
    ),
    cause(
        "ran_dry",
        "The team ran out of work",
        "Keep more Overflow and a reserve Ready",
        |run| run.ran_dry.into(),
    ),
];

type Measure = fn(&Run) -> Option<f64>;

/// Of all metrics, only the first is better when higher.
const MEASURES: &[(&str, Measure)] = &[
    ("merged_points", |run| Some(run.merged_points().as_f64())),
    ("spillover", |run| {
        Some(
            run.cards
                .iter()
                .filter(|card| card.is_open() && card.is_in_sprint())
                .count() as f64,
        )
    }),
    ("changes_requested", |run| {
        Some(setbacks(run, Setback::ChangesRequested) as f64)
    }),
    ("tokens_per_point", |run| {
        stored::tokens_per_point(std::slice::from_ref(run)).map(|tokens| tokens as f64)
    }),
    ("build_minutes", |run| Minutes::of(run).build),
    ("review_minutes", |run| Minutes::of(run).review),
    ("merge_minutes", |run| Minutes::of(run).approved_to_merged),
];

/// The metric's mean over the latest sprints.
pub(super) fn baseline(metric: &str, history: &[Run]) -> Result<f64> {
    let names = || {
        CAUSES
            .iter()
            .map(|cause| cause.name)
            .chain(MEASURES.iter().map(|(name, _)| *name))
    };
    if !names().any(|name| name == metric) {
        return Err(Error::invalid(
            Code::UnknownMetric,
            format!("{} is not a metric", text::quoted(metric)),
        )
        .hint(format!("Use one of {}", text::list(names()))));
    }
    mean(metric, history.iter().rev().take(COMPARED)).ok_or_else(|| {
        Error::refused(
            Code::NoBaseline,
            format!("No sprint has measured {metric} yet"),
        )
        .hint("Name another metric, or none")
    })
}

/// `later` are the first sprints after the fix.
pub(super) fn movement(metric: &str, before: f64, later: &[Run]) -> Option<Movement> {
    let after = mean(metric, later.iter())?;
    let verdict = if (after - before).abs() <= before * LEAST_MOVE {
        Trend::Unmoved
    } else if (after > before) == (metric == MEASURES[0].0) {
        Trend::Better
    } else {
        Trend::Worse
    };
    Some(Movement {
        before,
        after,
        verdict,
        sprints: later.iter().map(|run| run.name().to_owned()).collect(),
    })
}

fn mean<'a>(metric: &str, runs: impl Iterator<Item = &'a Run>) -> Option<f64> {
    let counted = |run| {
        CAUSES
            .iter()
            .find(|cause| cause.name == metric)
            .map(|cause| (cause.count)(run) as f64)
    };
    let values: Vec<f64> = runs
        .filter_map(|run| {
            counted(run).or_else(|| MEASURES.iter().find(|(name, _)| *name == metric)?.1(run))
        })
        .collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn setbacks(run: &Run, kind: Setback) -> usize {
    run.cards
        .iter()
        .flat_map(|card| &card.setbacks)
        .filter(|setback| **setback == kind)
        .count()
}
