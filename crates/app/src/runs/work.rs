//! All that agents have done on one item or in one sprint, and the sprints that are past.

use std::collections::BTreeMap;

use jiff::Timestamp;
use scrumline_api::runs::work::{
    AttemptView, Attempts, FiledReport, GetStoryWork, ListAttempts, ListPastRuns, PastRun,
    PastRuns, RunStory, StoryWork,
};
use scrumline_core::proposal::Action;
use scrumline_core::runs::{Attempt, Impediment, LineComment, LineCommentStatus, Role, Run};
use scrumline_core::work::Report;
use scrumline_core::{History, Key, ProjectKey, Result};
use scrumline_store::items::{self, Selection};
use scrumline_store::run_documents::{attempts, job_logs, story_diffs};
use scrumline_store::{Reader, documents, proposals};

use super::outlook::Outlook;
use super::rulings::numbered;
use super::{presence, pull_request};
use crate::approvals::listed;
use crate::backlog::history;
use crate::backlog::view::latest;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetStoryWork>(),
    Entry::of::<ListAttempts>(),
    Entry::of::<ListPastRuns>(),
];

const MOST_ATTEMPTS: usize = 200;
const MOST_REPORTS: usize = 50;
const USUAL_RUNS: usize = 20;
const MOST_RUNS: usize = 100;

impl Handler for GetStoryWork {
    fn run(self, session: &mut Admitted) -> Result<StoryWork> {
        let key = &self.key;
        let project = &key.project();
        let now = session.now();
        let caller = session.caller.actor().clone();
        session.store.read(|tx| {
            let history = history(tx, key)?;
            let story = run_story(tx, key, now)?;
            let all = attempts::of_story(tx, key)?;
            let reports = history.reports().map(|(event, report)| FiledReport {
                at: event.at,
                by: event.actor.clone(),
                report: report.clone(),
            });
            let mut reports = Vec::from_iter(reports.rev().take(MOST_REPORTS));
            reports.reverse();
            let mut comments = documents::named::<LineComment>(tx, project, key.as_str())?;
            comments.retain(|it| it.value.status != LineCommentStatus::Withdrawn);
            let mut impediments = documents::open::<Impediment>(tx, project)?;
            impediments.retain(|it| it.value.key.as_ref() == Some(key));
            let mut merges = proposals::about(tx, key)?;
            merges.retain(|it| matches!(it.action, Action::Merge { .. }));
            let files = match story.as_ref().and_then(|story| story.commit.as_ref()) {
                Some(commit) => story_diffs::files(tx, key, commit)?,
                None => Vec::new(),
            };
            Ok(StoryWork {
                key: key.clone(),
                title: history.item.title.clone(),
                is_callers_work: history.is_implemented_by(&caller),
                story,
                attempts: views(
                    tx,
                    project,
                    latest(&all, MOST_ATTEMPTS),
                    std::slice::from_ref(&history),
                )?,
                spending: all.iter().map(Attempt::spending).sum(),
                reports,
                commits: story_diffs::of_story(tx, key)?
                    .into_iter()
                    .map(|(_, commit)| commit)
                    .collect(),
                files,
                comments: numbered(comments),
                impediments: numbered(impediments),
                proposals: merges.into_iter().map(listed).collect(),
            })
        })
    }
}

impl Handler for ListAttempts {
    fn run(self, session: &mut Admitted) -> Result<Attempts> {
        let project = session.runner_project()?.key;
        session.store.read(|tx| {
            let all = attempts::of_sprint(tx, &project, self.sprint.trim())?;
            let mut keys = Vec::from_iter(all.iter().flat_map(|it| &it.stories).cloned());
            keys.sort();
            keys.dedup();
            let histories = items::histories(tx, Selection::Keys(&keys))?;
            Ok(Attempts {
                attempts: views(tx, &project, &all, &histories)?,
            })
        })
    }
}

impl Handler for ListPastRuns {
    fn run(self, session: &mut Admitted) -> Result<PastRuns> {
        let project = session.runner_project()?.key;
        let team = session.named_team()?.filter(|team| !team.is_whole_project);
        let team = team.as_ref().map(|team| team.name.as_str());
        let limit = self.limit.unwrap_or(USUAL_RUNS).clamp(1, MOST_RUNS);
        session.store.read(|tx| {
            let found = documents::closed_page::<Run>(tx, &project, team, self.skip, limit + 1)?;
            let next = (found.len() > limit).then(|| self.skip + limit);
            let runs = found.into_iter().take(limit).map(|run| past_run(run.value));
            Ok(PastRuns {
                runs: runs.collect(),
                next,
            })
        })
    }
}

fn run_story(tx: &Reader, key: &Key, now: Timestamp) -> Result<Option<RunStory>> {
    let Some((run, outlook)) = Outlook::of_story(tx, key)? else {
        return Ok(None);
    };
    let card = &outlook.card;
    Ok(Some(RunStory {
        sprint: run.name().to_owned(),
        repository: card.story.repository.clone(),
        brief: card.story.brief.clone(),
        is_open: card.is_open(),
        standing: outlook.standing(),
        waits_for_runner: outlook.waits_for_runner(),
        commit: card
            .change()
            .filter(|_| card.has_code())
            .map(|change| change.commit),
        pull_request: pull_request::link(card),
        failed_on_forge: card
            .request
            .iter()
            .flat_map(|it| it.failed.clone())
            .collect(),
        guarded: card.undecided().cloned().collect(),
        strays: card.strays(),
        held_back: card
            .diff
            .iter()
            .flat_map(|diff| diff.held_back.clone())
            .collect(),
        approvers: card.approvers.clone(),
        reviewers: card.story.reviewers,
        offers: outlook.offers(),
        runner: presence::standing(tx, &key.project(), &run.backlog.team, now)?,
    }))
}

fn views(
    tx: &Reader,
    project: &ProjectKey,
    attempts: &[Attempt],
    histories: &[History],
) -> Result<Vec<AttemptView>> {
    let mut logs = BTreeMap::new();
    let mut views = Vec::new();
    for attempt in attempts {
        if !logs.contains_key(&attempt.sprint) {
            logs.insert(
                &attempt.sprint,
                job_logs::of_sprint(tx, project, &attempt.sprint)?,
            );
        }
        let mut kept = logs[&attempt.sprint]
            .iter()
            .filter(|log| !log.value.is_erased);
        views.push(AttemptView {
            has_log: kept.any(|log| log.value.job == attempt.job),
            report: report_of(attempt, histories).cloned(),
            attempt: attempt.clone(),
        });
    }
    Ok(views)
}

/// Reports stay with their item. An agent's name comes again in each sprint, so the time counts too.
fn report_of<'a>(attempt: &Attempt, histories: &'a [History]) -> Option<&'a Report> {
    let agent = attempt
        .agent
        .as_ref()
        .filter(|_| attempt.role == Some(Role::Developer))?;
    let history = histories
        .iter()
        .find(|it| attempt.stories.contains(&it.item.key))?;
    let ended = attempt.end.as_ref().map_or(Timestamp::MAX, |end| end.at);
    let mut reports = history.reports();
    let found = reports.rfind(|(event, _)| {
        event.actor.name == *agent && (attempt.started..=ended).contains(&event.at)
    });
    found.map(|(_, report)| report)
}

fn past_run(run: Run) -> PastRun {
    PastRun {
        phase: run.phase,
        start: run.started.unwrap_or(run.backlog.start),
        committed: run.backlog.committed_points(),
        merged: run.merged_points(),
        spilled: run.left_over().count(),
        spending: run.spending(),
        name: run.backlog.name,
        team: run.backlog.team,
        goal: run.backlog.goal,
    }
}
