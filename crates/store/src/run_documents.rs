//! How the runner's records are filed.

pub mod attempts;
pub mod job_logs;
pub mod story_diffs;

use jiff::Timestamp;
use scrumline_core::runs::{
    Finding, Impediment, LineComment, Revert, Ruling, Run, Supervision, Week,
};
use scrumline_core::{ProjectKey, Result};

use serde::Deserialize;

use crate::db::{Writer, damaged};
use crate::documents::{self, Document, Label, Stored};
use crate::facts::Fact;

/// Closes the open impediments that `which` picks, and returns their ids.
pub fn close_impediments(
    tx: &Writer,
    project: &ProjectKey,
    which: impl Fn(&Impediment) -> bool,
) -> Result<Vec<i64>> {
    let close = |Stored { id, value }| {
        documents::replace(
            tx,
            id,
            &Impediment {
                is_open: false,
                ..value
            },
        )
        .map(|()| id)
    };
    documents::open(tx, project)?
        .into_iter()
        .filter(|open| which(&open.value))
        .map(close)
        .collect()
}

impl Document for Impediment {
    const KIND: &'static str = "impediment";

    fn label(&self) -> Label {
        Label {
            name: self.sprint.clone(),
            team: self.team.clone(),
            at: self.at,
            is_open: self.is_open,
        }
    }
}

impl Document for Ruling {
    const KIND: &'static str = "ruling";

    fn label(&self) -> Label {
        Label {
            name: self.sprint.clone(),
            team: self.team.clone(),
            at: self.at,
            is_open: false,
        }
    }
}

impl Document for Run {
    const KIND: &'static str = "run";

    fn parse(stored: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        const HERE: &str = "the machine that opens the store";
        match serde_json::from_str::<Self>(stored) {
            Ok(run) => run.check_version(HERE).map(|()| run),
            Err(error) => {
                if let Ok(Versioned { version }) = serde_json::from_str(stored) {
                    Self::refuse_newer(version, HERE)?;
                }
                Err(damaged(error))
            }
        }
    }

    fn label(&self) -> Label {
        let at = self.wrapped.unwrap_or(self.backlog.start);
        Label {
            name: self.backlog.name.clone(),
            team: self.backlog.team.clone(),
            at,
            is_open: !self.is_over(),
        }
    }
}

impl Document for Finding {
    const KIND: &'static str = "finding";

    fn label(&self) -> Label {
        Label {
            name: format!("{}/{}", self.team, self.name),
            team: self.team.clone(),
            at: self.ended_at,
            is_open: false,
        }
    }
}

impl Document for Revert {
    const KIND: &'static str = "revert";

    fn label(&self) -> Label {
        Label {
            name: self.sprint.clone(),
            team: String::new(),
            at: Timestamp::UNIX_EPOCH,
            is_open: false,
        }
    }
}

impl Document for LineComment {
    const KIND: &'static str = "line_comment";

    fn label(&self) -> Label {
        Label {
            name: self.key.to_string(),
            team: String::new(),
            at: self.at,
            is_open: false,
        }
    }
}

impl Document for Supervision {
    const KIND: &'static str = "supervision";

    fn label(&self) -> Label {
        Label {
            name: self.team.clone(),
            team: self.team.clone(),
            at: Timestamp::UNIX_EPOCH,
            is_open: self.order.is_some(),
        }
    }
}

impl Fact for Week {
    const NAME: &'static str = "week";
}

#[cfg(test)]
mod tests {
    use scrumline_core::Code;
    use scrumline_core::runs::{Story, Waiting};

    use super::*;

    /// In the form of 0.2.0, with no version and with reasons as words.
    const HALF_DONE: &str = r#"{
        "backlog": {"name": "one", "team": "blue", "goal": "Ship it",
            "start": "2027-01-04T09:00:00Z", "end": "2027-01-04T11:00:00Z"},
        "committed": "2027-01-04T08:00:00Z", "phase": "working", "runner": "00112233aabbccdd",
        "cards": [CARDS], "queues": {}, "jobs": {}, "jobs_started": 3, "allowance": {"windows": {}},
        "paused": false, "alarms": ["Nothing can merge in app for now. It is away"],
        "overran": false, "ran_dry": false, "unshown": false, "ruled_up_to": 0}"#;

    fn half_done() -> String {
        let story = serde_json::to_string(&Story::blank("APP-1".parse().unwrap())).unwrap();
        let card = |stage: &str, waiting: &str| {
            format!(
                r#"{{"story": {story}, "title": "Cart", "origin": "committed", "stage": {stage}, "waiting": {waiting},
                "since": "2027-01-04T09:00:00Z", "taken": false, "approvers": [], "cleared": false, "rulings": [],
                "granted": [], "fix_rounds": 0, "failures": 0, "setbacks": [],
                "spent": {{"build": 0, "review": 0, "fix": 0, "merging": 0}}}}"#
            )
        };
        let cards = [
            card(r#""ready""#, r#""waits for APP-2""#),
            card(r#"{"dropped": "dropped by ana"}"#, "null"),
            card(r#""pull_request""#, r#""finished on the board""#),
        ];
        HALF_DONE.replace("CARDS", &cards.join(","))
    }

    #[test]
    fn a_half_done_run_of_the_last_release_opens_and_reads_as_it_did() {
        let run = Run::parse(&half_done()).unwrap();
        assert_eq!(run.cards[0].standing(), "waits for APP-2");
        assert_eq!(run.cards[1].standing(), "dropped by ana");
        assert_eq!(run.cards[2].waiting, Some(Waiting::FinishedOnBoard));
        assert_eq!(
            run.alarms[0].to_string(),
            "Nothing can merge in app for now. It is away"
        );
        assert_eq!(
            Run::parse(&serde_json::to_string(&run).unwrap()).unwrap(),
            run
        );
    }

    #[test]
    fn a_later_version_is_refused_whether_or_not_it_could_be_read() {
        let readable = half_done().replacen('{', r#"{"version": 99,"#, 1);
        for stored in [&readable, r#"{"version": 99}"#] {
            assert_eq!(Run::parse(stored).unwrap_err().code, Code::RunTooNew);
        }
        assert_eq!(Run::parse("{}").unwrap_err().code, Code::StoreDamaged);
    }
}
