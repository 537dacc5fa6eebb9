//! Storing each step of a running sprint, and telling its runner what has happened outside it.

use scrumline_api::runs::steps::{
    ClosedRequests, GetClosedRequests, GetRunNews, MergeDecision, News, Runner, SaveRun, Saved,
};
use scrumline_core::proposal::Status;
use scrumline_core::pull_request::{self, PullRequest};
use scrumline_core::runs::{
    Hold, Job, JobId, Note, Role, Run, Stage, StoryCard, StoryChange, StoryOrigin,
};
use scrumline_core::{Code, Error, Result, text};
use scrumline_store::{Reader, documents};

use super::holder::{as_team, fingerprint, held_run, held_run_at};
use super::{attempts, leases, notes};
use crate::Workspace;
use crate::backlog::Editor;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::outlook::proposal_for;
use crate::runs::pull_request::heard_of;
use crate::runs::readiness::Readiness;
use crate::runs::rulings::numbered;
use crate::runs::{erasure, presence, wording};

pub(in crate::runs) const TOOLS: &[Entry] = &[
    Entry::of::<SaveRun>(),
    Entry::of::<GetRunNews>(),
    Entry::of::<GetClosedRequests>(),
];

impl Handler for SaveRun {
    fn run(self, session: &mut Admitted) -> Result<Saved> {
        self.run.check_version("the server")?;
        as_team(session, &self.runner, |session| {
            session.change(|editor| save(editor, &self))
        })
    }
}

impl Handler for GetRunNews {
    fn run(self, session: &mut Admitted) -> Result<News> {
        let news = session.read(|tx, workspace| {
            let run = held_run_at(tx, &self.runner, &self.sprint, self.revision)?;
            news(tx, workspace, &self.runner, &run)
        })?;
        presence::note(session, &self.runner.project, &self.runner.team)?;
        Ok(news)
    }
}

impl Handler for GetClosedRequests {
    fn run(self, session: &mut Admitted) -> Result<ClosedRequests> {
        session.store.read(|tx| {
            let mut stories = Vec::new();
            for card in held_run(tx, &self.runner, &self.sprint)?.cards {
                if card.stage == Stage::PullRequest && is_request_closed(tx, &card)? {
                    stories.push(card.story.key);
                }
            }
            Ok(ClosedRequests { stories })
        })
    }
}

fn save(editor: &Editor, request: &SaveRun) -> Result<Saved> {
    let SaveRun {
        runner,
        run: sent,
        notes,
        targets,
    } = request;
    let stored = held_run_at(editor.tx, runner, sent.name(), sent.revision)?;
    let mut run = sent.clone();
    erasure::catch_up(&mut run, &stored);

    let was_in_sprint =
        |card: &StoryCard| stored.card(card.key()).is_some_and(StoryCard::is_in_sprint);
    let added = run
        .cards
        .iter()
        .filter(|card| card.origin == StoryOrigin::Interrupt && !was_in_sprint(card));
    for target in leases::repositories(added)
        .into_iter()
        .filter_map(|repository| targets.get(repository))
    {
        // Without the lease its merge is refused, and an alarm says so.
        leases::take_if_free(editor, runner, &run, target)?;
    }
    for note in notes {
        check_reviewer(&stored, note)?;
        notes::record(editor, &runner.project, &run, note)?;
    }
    if notes.contains(&Note::Wrapped) {
        run.handoff = Some(wording::handoff(&run));
        leases::release(editor, runner, &run, targets)?;
    }
    put(editor, runner, &stored, sent, run)
}

/// Stores `run` as the runner's next step. `sent` is what the runner has in memory.
pub(super) fn put(
    editor: &Editor,
    runner: &Runner,
    stored: &Run,
    sent: &Run,
    mut run: Run,
) -> Result<Saved> {
    let amended = (run != *sent).then(|| run.clone());
    attempts::follow(editor, &runner.project, stored, &run)?;
    run.runner = Some(fingerprint(runner));
    run.revision += 1;
    documents::put(editor.tx, &runner.project, &run)?;
    Ok(Saved {
        revision: run.revision,
        amended,
    })
}

/// A review goes on the board under its reviewer's name, which must be that of one of the sprint's agents.
fn check_reviewer(stored: &Run, note: &Note) -> Result<()> {
    let Note::Reviewed { by, .. } = note else {
        return Ok(());
    };
    let is_reviewer = |(id, job): (&JobId, &Job)| {
        job.task.role() == Some(Role::Reviewer) && *by == stored.agent_name(Role::Reviewer, *id)
    };
    if stored.jobs.iter().any(is_reviewer) {
        return Ok(());
    }
    Err(Error::refused(
        Code::WrongRun,
        format!(
            "{} is not a reviewer of {}",
            text::quoted(by),
            stored.name()
        ),
    )
    .hint("Save a reviewer's job before its review"))
}

pub(super) fn news(tx: &Reader, workspace: &Workspace, runner: &Runner, run: &Run) -> Result<News> {
    let readiness = Readiness {
        tx,
        workspace,
        project: &runner.project,
        team: &runner.team,
    };
    let open = run.cards.iter().filter(|card| card.is_open());
    let mut decisions = Vec::new();
    for card in &run.cards {
        if let (Stage::Held(Hold::Approval), Some(change)) = (&card.stage, card.change()) {
            decisions.extend(decision(tx, change)?);
        }
    }
    let rulings = documents::after(tx, &runner.project, &runner.team, run.ruled_up_to)?;
    Ok(News {
        standings: readiness.standings(open.map(StoryCard::key))?,
        rulings: numbered(rulings),
        order: presence::supervision(tx, &runner.project, &runner.team)?.order,
        decisions,
        now: workspace.environment.now(),
    })
}

fn decision(tx: &Reader, change: StoryChange) -> Result<Option<MergeDecision>> {
    let latest = proposal_for(tx, &change)?;
    let approved = match latest.map(|proposal| proposal.status) {
        Some(Status::Approved) => true,
        Some(Status::Rejected) => false,
        _ => return Ok(None),
    };
    Ok(Some(MergeDecision { change, approved }))
}

fn is_request_closed(tx: &Reader, card: &StoryCard) -> Result<bool> {
    let requests = heard_of(tx, card)?;
    let is_closed = |request: &PullRequest| request.status == pull_request::Status::Closed;
    Ok(!requests.is_empty() && requests.iter().all(is_closed))
}
