//! The runner's way to the record, and the record's clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use scrumline_api::patient::{self, Patient};
use scrumline_api::version::Version;
use scrumline_api::{Call, Client, Tool};
use scrumline_core::runs::{Run, lint};
use scrumline_core::{Code, Error, Result, text};
use serde_json::value::RawValue;

/// How long the server or its database may be away.
pub(crate) const PATIENCE: Duration = Duration::from_mins(15);

pub(crate) struct Record {
    direct: Arc<dyn Client>,
    patient: Box<dyn Client>,
    /// How far the record's clock is ahead of this machine's.
    lead: Mutex<SignedDuration>,
}

/// Tells of each outage once, since the runner is otherwise silent while it waits.
struct Watched {
    client: Arc<dyn Client>,
    on_outage: fn(&Error),
    is_away: AtomicBool,
}

impl Record {
    pub fn new(client: Arc<dyn Client>, on_outage: fn(&Error)) -> Self {
        let watched = Watched {
            client: client.clone(),
            on_outage,
            is_away: AtomicBool::new(false),
        };
        Self {
            direct: client,
            patient: Box::new(Patient {
                client: Arc::new(watched),
                patience: PATIENCE,
            }),
            lead: Mutex::default(),
        }
    }

    /// Waits out an outage.
    pub fn call<T: Tool>(&self, input: T) -> Result<T::Output> {
        self.patient.call(input)
    }

    /// For what a sprint should not wait for, such as a post to chat.
    pub fn call_once<T: Tool>(&self, input: T) -> Result<T::Output> {
        self.direct.call(input)
    }

    /// As [`call`](Self::call), for a tool whose answer tells the time. Our clock is moved as little as that allows.
    pub fn call_and_set_clock<T: Tool>(
        &self,
        input: T,
        time_of: fn(&T::Output) -> Timestamp,
    ) -> Result<T::Output> {
        let asked = self.now();
        let answer = self.call(input)?;
        let error = clock_error(asked, time_of(&answer), self.now());
        *self.lead.lock().unwrap_or_else(PoisonError::into_inner) += error;
        Ok(answer)
    }

    /// Boxes and leases are in the record's time, so the runner keeps that time too. To the millisecond, as it is stored.
    pub fn now(&self) -> Timestamp {
        let lead = *self.lead.lock().unwrap_or_else(PoisonError::into_inner);
        let own = Timestamp::now();
        let now = own.checked_add(lead).unwrap_or(own);
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }
}

impl Client for Watched {
    fn send(&self, call: &Call) -> Result<Box<RawValue>> {
        let answer = self.client.send(call);
        let outage = answer.as_ref().err().filter(|it| patient::may_pass(it));
        let was_away = self.is_away.swap(outage.is_some(), Ordering::Relaxed);
        if let Some(error) = outage
            && !was_away
        {
            (self.on_outage)(error);
        }
        answer
    }

    fn other_version(&self) -> Option<Version> {
        self.client.other_version()
    }
}

/// A sprint's name becomes a folder here, and its commits become git's arguments.
pub(crate) fn check_run(run: &Run) -> Result<()> {
    run.check_version("this machine")?;
    check_name(run.name())?;
    let diffs = run.cards.iter().filter_map(|card| card.diff.as_ref());
    let merges = run.cards.iter().filter_map(|card| card.merge.as_ref());
    let mut commits = diffs
        .flat_map(|diff| [&diff.commit, &diff.base])
        .chain(merges.filter_map(|merge| merge.commit.as_ref()));
    match commits.find(|commit| !commit.0.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        Some(commit) => Err(unfit(&commit.0, "a commit")),
        None => Ok(()),
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    if lint::is_plain_name(name) {
        Ok(())
    } else {
        Err(unfit(name, "a plain name"))
    }
}

fn unfit(given: &str, wanted: &str) -> Error {
    Error::failed(
        Code::BadAnswer,
        format!(
            "The record gives {} where the runner needs {wanted}",
            text::quoted(given)
        ),
    )
    .hint("Run `scrumline doctor`, and check who has a token that may write")
}

/// How far behind a clock must be that read `asked` before the record said `told`, and `answered` after.
fn clock_error(asked: Timestamp, told: Timestamp, answered: Timestamp) -> SignedDuration {
    told.duration_since(told.max(asked).min(answered))
}

#[cfg(test)]
mod tests {
    use scrumline_api::runs::steps::Runner;
    use scrumline_api::runs::timetable::{GetTimetable, Timetable};

    use super::*;

    struct ClockAt(Timestamp);

    impl Client for ClockAt {
        fn send(&self, _: &Call) -> Result<Box<RawValue>> {
            let timetable = Timetable {
                now: self.0,
                next: None,
                pending: 0,
                allowance: None,
                order: None,
            };
            Ok(serde_json::value::to_raw_value(&timetable).unwrap())
        }
    }

    #[test]
    fn the_runner_keeps_the_records_time() {
        for year in ["2001", "2101"] {
            let time = format!("{year}-06-01T00:00:00Z").parse().unwrap();
            let record = Record::new(Arc::new(ClockAt(time)), |_| {});
            let runner = Runner {
                project: "APP".parse().unwrap(),
                team: "blue".to_owned(),
                secret: String::new(),
            };
            record
                .call_and_set_clock(GetTimetable { runner }, |timetable| timetable.now)
                .unwrap();
            assert!(record.now().to_string().starts_with(year));
        }
    }

    #[test]
    fn a_slow_answer_does_not_move_a_clock_that_is_right() {
        let at = |second| Timestamp::from_second(second).unwrap();
        assert!(clock_error(at(10), at(11), at(50)).is_zero());
    }
}
