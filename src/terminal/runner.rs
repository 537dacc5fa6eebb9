//! What the runner says as it goes.

use jiff::tz::TimeZone;
use scrumline_core::runs::{Note, Run};
use scrumline_core::{Error, Key, text};
use scrumline_runner::Happening;

use super::{BAD, BOLD, DIM, GOOD, KEY, message, styled, time};
use crate::invocation::Invocation;

pub fn tell(happening: &Happening, invocation: &Invocation) {
    let clock = TimeZone::system()
        .to_datetime(invocation.environment.now())
        .strftime("%H:%M:%S")
        .to_string();
    let line = match (happening, describe(happening)) {
        (Happening::Wrapped(_) | Happening::Ended(_), Some(report)) => format!("\n{report}"),
        (_, Some(line)) => format!("{}  {line}", styled(DIM, clock)),
        (_, None) => return,
    };
    say(&line, invocation);
}

/// Under `--json` it goes to standard error, so that standard output stays one object.
pub fn say(line: &str, invocation: &Invocation) {
    // A sprint goes on when nobody reads its output any more.
    if invocation.global.json {
        super::note(line)
    } else {
        drop(super::print(line))
    }
}

pub fn tell_of_outage(error: &Error) {
    super::note(&format!(
        "{} {}. The runner waits for it, and its agents go on",
        styled(BAD, "Warning:"),
        text::one_line(&error.message)
    ));
}

pub fn describe(happening: &Happening) -> Option<String> {
    Some(match happening {
        Happening::Waiting(run) => format!(
            "Waiting for {}, which starts at {}",
            run.name(),
            time(run.backlog.start)
        ),
        Happening::Missed(run) => format!(
            "{} was not run: its box ended at {}",
            run.name(),
            time(run.backlog.end)
        ),
        Happening::Paused(order) => {
            format!("The runner is {order}, and waits for `scrumline sprint resume`")
        }
        Happening::Started(run) => styled(
            BOLD,
            format!(
                "Sprint {}, until {}: {}",
                run.name(),
                time(run.backlog.end),
                text::shorten(&run.backlog.goal, 100)
            ),
        ),
        Happening::Noted(run, note) => noted(run, note)?,
        Happening::Tick(_) => return None,
        Happening::Wrapped(report) => message::render(&report.message()),
        Happening::Ended(summary) => message::render(&summary.message()),
        Happening::Warning(error) => format!(
            "{} {}",
            styled(BAD, "Warning:"),
            text::one_line(&error.to_string())
        ),
    })
}

fn noted(run: &Run, note: &Note) -> Option<String> {
    let about =
        |key: &Key, what: &str| format!("{} {}", styled(KEY, key), text::shorten(what, 160));
    Some(match note {
        Note::Began(key) => about(key, &format!("has a developer: {}", run.card(key)?.title)),
        Note::Built(key) => about(key, "is built"),
        Note::Reviewed {
            change,
            approved: true,
            ..
        } => about(&change.key, "is approved"),
        Note::Reviewed { change, note, .. } => {
            about(&change.key, &format!("needs changes: {note}"))
        }
        Note::SentBack(key, why) => about(key, &format!("goes back. {why}")),
        Note::Impeded(Some(key), asked) => {
            about(key, &format!("needs a ruling: {}", asked.question))
        }
        Note::Impeded(None, asked) => text::one_line(&asked.question),
        Note::Returned(key) => about(key, "goes back to a developer, as a reader asked"),
        Note::Resumed(key) => about(key, "is tried again"),
        Note::NeedsApproval(key) => about(key, "needs a person's yes: see `scrumline approvals`"),
        Note::Proposed(key) => match &run.card(key)?.request {
            Some(request) => about(key, &format!("has a pull request: {}", request.pull.url)),
            None => about(key, "has a pull request"),
        },
        Note::Overtaken(key) => about(key, "has someone else's commits, and is reviewed again"),
        Note::MergedEarly(key) => {
            about(key, "had its pull request merged before the team was done")
        }
        Note::Done(key) => format!(
            "{} {}",
            styled(KEY, key),
            styled(
                GOOD,
                if run.card(key)?.has_code() {
                    "is merged"
                } else {
                    "is closed"
                }
            )
        ),
        Note::Dropped(key) => about(
            key,
            &format!(
                "leaves the sprint: {}",
                run.card(key).filter(|card| card.is_in_sprint())?.standing()
            ),
        ),
        Note::Flaked(flake) => format!(
            "The check is flaky, and passed when run again: {}",
            text::one_line(&flake.error)
        ),
        Note::Alarm(alarm) => format!(
            "{} {}",
            styled(BAD, "Alarm:"),
            text::one_line(&alarm.to_string())
        ),
        Note::Shelved(_) | Note::Wrapped => return None,
    })
}
