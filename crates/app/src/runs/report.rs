//! What came of a sprint that the runner ran.

use scrumline_api::runs::report::{Approval, GetRunReport, SprintReport, StoryLine, Tally};
use scrumline_api::runs::rulings::StoryOffer;
use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::runs::{Hold, Minutes, Phase, Run, Stage, StoryCard, StoryOrigin, Tokens};
use scrumline_core::{Code, Error, Key, ProjectKey, Relation, Result, text};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, documents, proposals, sprints};

use super::outlook::Outlook;
use super::rulings::numbered;
use super::{retro, stored};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRunReport>()];

impl Handler for GetRunReport {
    fn run(self, session: &mut Admitted) -> Result<SprintReport> {
        let project = session.runner_project()?.key;
        // The last sprint of all may have been one of people's, here or in the mirror beside this one.
        let asked = session.project.clone().unwrap_or_else(|| project.clone());
        let own = session.named_project().unwrap_or(&project).clone();
        let named = session.named_team()?;
        let team = named
            .as_ref()
            .filter(|team| !team.is_whole_project)
            .map(|team| team.name.clone())
            .or(session.workspace.settings.runner.team.clone());
        session.store.read(|tx| {
            let run = match &self.name {
                Some(name) => documents::get(tx, &project, name.trim())?,
                None => {
                    let last = [sprints::all(tx, &asked)?, sprints::all(tx, &own)?]
                        .concat()
                        .into_iter()
                        .filter(|it| {
                            it.closed.is_some()
                                && named.as_ref().is_none_or(|team| team.works_in(it))
                        })
                        .max_by_key(|it| it.closed);
                    let is_a_run = documents::get::<Run>(
                        tx,
                        &project,
                        &last.map(|last| last.name).unwrap_or_default(),
                    )?
                    .is_some();
                    stored::last(tx, &project, team.as_deref())?.filter(|_| is_a_run)
                }
            };
            let run = run.ok_or_else(no_run)?;
            of_run(tx, &project, &run)
        })
    }
}

pub(super) fn of_run(tx: &Reader, project: &ProjectKey, run: &Run) -> Result<SprintReport> {
    let cards = || run.cards.iter().filter(|card| card.is_in_sprint());
    let tally = |which: fn(&StoryCard) -> bool| -> Tally {
        cards()
            .filter(|card| which(card))
            .map(|card| &card.story)
            .collect()
    };
    let merged = tally(|card| card.stage == Stage::Done);
    let (mut approvals, transitions) = waiting_proposals(tx, &merged.keys)?;
    approvals.retain(|approval| run.card(&approval.key).is_some());
    Ok(SprintReport {
        name: run.name().to_owned(),
        team: run.backlog.team.clone(),
        goal: run.backlog.goal.clone(),
        phase: run.phase,
        start: run.backlog.start,
        end: run.backlog.end,
        wrapped: run.wrapped,
        paused: run.paused,
        committed: run.backlog.stories.iter().collect(),
        approved: tally(|card| card.is_approved() && !matches!(card.stage, Stage::Dropped(_))),
        merged,
        spillover: tally(StoryCard::is_open),
        goal_points: tally(|card| {
            card.stage == Stage::Done && card.origin != StoryOrigin::Interrupt
        })
        .points,
        interrupt_points: tally(|card| {
            card.stage == Stage::Done && card.origin == StoryOrigin::Interrupt
        })
        .points,
        stories: Outlook::of_all(tx, project, run)?
            .iter()
            .map(|it| story_line(run, it))
            .collect(),
        impediments: numbered(documents::named(tx, project, run.name())?),
        rulings: numbered(documents::named(tx, project, run.name())?),
        approvals,
        transitions,
        pull_requests: tally(|card| card.stage == Stage::PullRequest).keys,
        minutes: Minutes::of(run),
        velocity: stored::velocity(tx, project, &run.backlog.team, run.wrapped)?.mean(),
        tokens: Tokens::total(run.cards.iter().map(|card| card.tokens)),
        tokens_per_merged_point: stored::tokens_per_point(std::slice::from_ref(run)),
        planning_tokens: run.planning.map(Tokens::counted),
        bill: run.bill,
        spending: run.spending(),
        reverts: documents::named(tx, project, run.name())?
            .into_iter()
            .map(|stored| stored.value)
            .collect(),
        alarms: run.alarms.iter().map(ToString::to_string).collect(),
        flakes: run.flakes.clone(),
        findings: retro::of_sprint(tx, project, run)?,
        handoff: run.handoff.clone(),
        sandbox: run.sandbox,
    })
}

/// The merges that wait for a yes, and the moves of the issues that those `merged` stories were adopted from.
pub(super) fn waiting_proposals(
    tx: &Reader,
    merged: &[Key],
) -> Result<(Vec<Approval>, Vec<Approval>)> {
    let items = items::load(tx, Selection::Keys(merged))?;
    let is_adopted = |key: &Key| {
        items
            .iter()
            .flat_map(|item| &item.links)
            .any(|link| link.key == *key && link.relation == Relation::adopts())
    };
    let mut merges = Vec::new();
    let mut transitions = Vec::new();
    for Proposal {
        id, key, action, ..
    } in proposals::with_status(tx, Status::Waiting)?
    {
        match action {
            Action::Merge { .. } => merges.push(Approval { id, key }),
            Action::Transition { .. } if is_adopted(&key) => transitions.push(Approval { id, key }),
            _ => {}
        }
    }
    Ok((merges, transitions))
}

pub(super) fn story_line(run: &Run, outlook: &Outlook) -> StoryLine {
    let card = &outlook.card;
    let saved = card
        .change()
        .filter(|_| card.has_code() && card.merge.is_none())
        .map(|change| change.commit);
    StoryLine {
        key: card.key().clone(),
        title: card.title.clone(),
        points: card.story.points,
        origin: card.origin,
        standing: outlook.standing(),
        can_be_retried: outlook.offers().contains(&StoryOffer::Retry),
        why: why_unfinished(run, card),
        setbacks: card.setbacks.clone(),
        pull_request: super::pull_request::link(card),
        branch: saved.as_ref().map(|_| card.branch()),
        commit: card
            .merge
            .as_ref()
            .and_then(|merge| merge.commit.clone())
            .or(saved),
        held_back: card
            .diff
            .iter()
            .flat_map(|diff| diff.held_back.clone())
            .collect(),
    }
}

fn why_unfinished(run: &Run, card: &StoryCard) -> Option<String> {
    match &card.stage {
        Stage::Done | Stage::Dropped(_) | Stage::PullRequest => None,
        Stage::Held(Hold::Scope) => Some(format!(
            "It changed files outside its scope: {}",
            text::list_first(card.strays().iter(), 10)
        )),
        Stage::Held(Hold::Approval) => {
            let paths = Vec::from_iter(card.undecided().map(|(path, _)| path));
            Some(format!(
                "Only a person can allow a change to {}",
                text::list_first(paths.iter(), 10)
            ))
        }
        Stage::Held(hold) => hold
            .clone()
            .question_mut()
            .map(|asked| asked.question.clone()),
        _ if card.waiting.is_some() || run.phase != Phase::Wrapped => None,
        _ => Some(match &run.halt {
            Some(halt) => halt.to_string(),
            None if run.overran => {
                "The sprint ran past its end, and the watchdog ended what was left".to_owned()
            }
            None if run.paused => "The sprint was paused, and its time ran out".to_owned(),
            None if card.stage == Stage::Merging => {
                "The sprint wrapped before it had passed the check and reached the branch"
                    .to_owned()
            }
            None if card.taken => "The sprint's time ran out while it was under way".to_owned(),
            None => "The sprint's time ran out before a developer was free".to_owned(),
        }),
    }
}

pub(super) fn no_run() -> Error {
    Error::invalid(Code::NoRun, "The runner has run no such sprint")
        .hint("`scrumline sprint list` shows the sprints")
}
