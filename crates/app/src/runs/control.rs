//! Orders to a team's runner, and to one of its stories. They are stored, and the runner asks for them.

use scrumline_api::runs::control::{
    PauseRunner, ResumeRunner, RetryStory, RunnerStanding, StopRunner, StopStory,
};
use scrumline_api::runs::rulings::{Numbered, StoryOffer};
use scrumline_core::runs::{Order, OrderKind, Presence, Ruling, RulingKind, Supervision};
use scrumline_core::{Code, Error, Key, Result, text};
use scrumline_store::documents;

use super::outlook::Outlook;
use super::{presence, rulings, stored};
use crate::Session;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<PauseRunner>(),
    Entry::of::<StopRunner>(),
    Entry::of::<ResumeRunner>(),
    Entry::of::<StopStory>(),
    Entry::of::<RetryStory>(),
];

impl Handler for PauseRunner {
    fn run(self, session: &mut Admitted) -> Result<RunnerStanding> {
        give_order(session, self.team.as_deref(), Some(OrderKind::Pause))
    }
}

impl Handler for StopRunner {
    fn run(self, session: &mut Admitted) -> Result<RunnerStanding> {
        give_order(session, self.team.as_deref(), Some(OrderKind::Stop))
    }
}

impl Handler for ResumeRunner {
    fn run(self, session: &mut Admitted) -> Result<RunnerStanding> {
        give_order(session, self.team.as_deref(), None)
    }
}

impl Handler for StopStory {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        rule(session, &self.key, StoryOffer::Stop, RulingKind::Stop)
    }
}

impl Handler for RetryStory {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        rule(session, &self.key, StoryOffer::Retry, RulingKind::Retry)
    }
}

fn give_order(
    session: &mut Session,
    team: Option<&str>,
    kind: Option<OrderKind>,
) -> Result<RunnerStanding> {
    let project = &session.runner_project()?.key;
    let team = &session.runners_team(team)?;
    session.change(|editor| {
        let tx = editor.tx;
        let before = presence::standing(tx, project, team, editor.now)?;
        let is_known = before.presence != Presence::NeverHeard
            || before.order.is_some()
            || !stored::pending_of(tx, project, team)?.is_empty()
            || stored::last(tx, project, Some(team))?.is_some();
        if !is_known {
            let message = format!(
                "The team {} has no runner and no sprint",
                text::quoted(team)
            );
            return Err(Error::refused(Code::NothingCommitted, message)
                .hint("`scrumline sprint watch` shows the teams that have"));
        }
        let given = before.order.as_ref().map(|order| order.kind);
        // A pause that crosses somebody's stop must not undo it.
        if given == kind || (given == Some(OrderKind::Stop) && kind == Some(OrderKind::Pause)) {
            return Ok(before);
        }
        let order = kind.map(|kind| Order {
            kind,
            by: editor.actor.clone(),
            at: editor.now,
        });
        let kept = presence::supervision(tx, project, team)?;
        documents::put(
            tx,
            project,
            &Supervision {
                order: order.clone(),
                ..kept
            },
        )?;
        Ok(RunnerStanding { order, ..before })
    })
}

fn rule(
    session: &mut Session,
    key: &Key,
    offer: StoryOffer,
    verdict: RulingKind,
) -> Result<Numbered<Ruling>> {
    session.change(|editor| {
        let (run, outlook) = Outlook::offering(editor.tx, key, offer)?;
        // No runner carries over a story that was dropped. The ruling lifts its flag, and it is planned anew.
        let is_runners = run.is_running() || outlook.card.is_open();
        rulings::record(
            editor,
            key,
            is_runners.then_some(run),
            verdict,
            String::new(),
        )
    })
}
