//! What the record keeps of how a job ended.

use jiff::Timestamp;
use scrumline_core::runs::{AttemptEnd, AttemptResult, Said, Spending, Task};

use crate::scheduler::{AgentRun, Ending, Outcome};

/// `None` for git's own jobs.
pub(crate) fn end_of(task: &Task, outcome: &Outcome, now: Timestamp) -> Option<AttemptEnd> {
    let (result, words) = match (task, outcome) {
        (_, Outcome::Agent(ran)) => {
            let (result, words) = result_of(ran);
            return Some(AttemptEnd {
                commit: ran
                    .diff
                    .as_ref()
                    .filter(|diff| !diff.paths.is_empty())
                    .map(|diff| diff.commit.clone()),
                spending: Spending {
                    tokens: ran.tokens,
                    bill: ran.bill,
                },
                ..AttemptEnd::new(result, words, now)
            });
        }
        (_, Outcome::Checked(None)) => (AttemptResult::Passed, ""),
        (_, Outcome::Checked(Some(excerpt))) => (AttemptResult::Failed, excerpt.as_str()),
        (Task::Check { .. }, Outcome::Trouble(why)) => (AttemptResult::NotRun, why.as_str()),
        (Task::Check { .. }, Outcome::Stopped) => (AttemptResult::Stopped, ""),
        _ => return None,
    };
    Some(AttemptEnd::new(result, words, now))
}

/// What an agent said counts before how its process ended, as it does for the scheduler.
fn result_of(ran: &AgentRun) -> (AttemptResult, &str) {
    match (&ran.said, &ran.question, &ran.ending) {
        (Some(Said::Approved(note)), ..) => (AttemptResult::Approved, note),
        (Some(Said::ChangesRequested(note)), ..) => (AttemptResult::ChangesRequested, note),
        (Some(Said::Done), ..) => (AttemptResult::Done, ""),
        (_, Some(asked), _) => (AttemptResult::Asked, &asked.question),
        (Some(Said::Blocked(_)), ..) => (AttemptResult::Asked, ""),
        (Some(Said::Partial(_)), _, Ending::Exited) => (AttemptResult::Partial, ""),
        (_, _, Ending::Exited) => (AttemptResult::Exited, ""),
        (_, _, Ending::Crashed(why)) => (AttemptResult::Crashed, why),
        (_, _, Ending::OverLimit(why)) => (AttemptResult::OverLimit, why),
        (_, _, Ending::Unusable(why)) => (AttemptResult::NotRun, why),
        (_, _, Ending::RateLimited(_)) => (AttemptResult::RateLimited, ""),
        (_, _, Ending::Stopped) => (AttemptResult::Stopped, ""),
    }
}
