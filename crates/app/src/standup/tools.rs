//! The standup's tools.

use scrumline_api::standup::{GetStandup, PostStandup, RunStandup, Standups};
use scrumline_core::Result;

use super::job::{Job, Posting};
use super::run::run;
use super::view;
use crate::backlog::view::Viewer;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetStandup>(),
    Entry::of::<RunStandup>(),
    Entry::of::<PostStandup>(),
];

/// It asks neither a source nor a model, and is no run to audit.
impl Handler for GetStandup {
    fn run(self, session: &mut Admitted) -> Result<Standups> {
        let teams = session.teams()?;
        let audience = session.audience;
        let directory = session.directory()?;
        let notice = session.other_teams(&teams)?.map(|gap| gap.note);
        let request = RunStandup::default();
        let mut job = Job::new(session, &request, Posting::None)?;
        let mut standups = Standups {
            notice,
            ..Standups::default()
        };
        for team in &teams {
            let agenda = job.agenda(team, &directory)?;
            let viewer = Viewer {
                project: team.project.clone(),
                sprints: agenda.sprints.clone(),
            };
            for subject in &agenda.subjects {
                let standup = job.build(team, &directory, &agenda, *subject, audience)?;
                standups.reports.push(view::report(
                    &standup,
                    standup.post(team).message,
                    team,
                    &viewer,
                ));
            }
        }
        Ok(standups)
    }
}

impl Handler for RunStandup {
    fn run(self, session: &mut Admitted) -> Result<Standups> {
        run(session, &self, Posting::None)
    }
}

impl Handler for PostStandup {
    fn run(self, session: &mut Admitted) -> Result<Standups> {
        let posting = if self.force {
            Posting::Again
        } else {
            Posting::Once
        };
        run(session, &self.standup, posting)
    }
}
