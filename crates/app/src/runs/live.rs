//! A sprint as it runs, for the terminal and the web page.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::runs::live::{
    Column, GetLiveSprint, Live, LiveCard, LiveSprint, Running, Upcoming,
};
use scrumline_api::runs::transcript::TranscriptEntry;
use scrumline_core::runs::{Hold, JobLog, Run, Stage, StoryCard, Supervision, Timer};
use scrumline_core::{Points, ProjectKey, Result, text};
use scrumline_store::Reader;
use scrumline_store::documents::{self, Stored};
use scrumline_store::run_documents::job_logs;

use super::outlook::Outlook;
use super::{logs, presence, stored, transcript};
use crate::Workspace;
use crate::backlog::view::latest;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetLiveSprint>()];

const LOG_BYTES: usize = 64 << 10;
const LOG_LINES: usize = 6;

const COLUMNS: [&str; 5] = ["Ready", "Build", "Review", "Merging", "Done"];

impl Handler for GetLiveSprint {
    fn run(self, session: &mut Admitted) -> Result<Live> {
        let project = session.runner_project()?.key;
        let team = self.team.as_deref();
        session.read(|tx, workspace| {
            let pending = stored::pending(tx, &project)?
                .into_iter()
                .filter(|run| team.is_none_or(|team| run.backlog.team == team));
            let (mut shown, upcoming): (Vec<Run>, Vec<Run>) = pending.partition(Run::is_running);
            if shown.is_empty() {
                shown.extend(stored::last(tx, &project, team)?);
            }
            let ordered = documents::open::<Supervision>(tx, &project)?;
            let mut teams =
                BTreeSet::from_iter(shown.iter().chain(&upcoming).map(|run| &run.backlog.team));
            teams.extend(
                ordered
                    .iter()
                    .map(|it| &it.value.team)
                    .filter(|name| team.is_none_or(|team| *name == team)),
            );
            let now = workspace.environment.now();
            let runners = teams
                .into_iter()
                .map(|team| presence::standing(tx, &project, team, now))
                .collect::<Result<_>>()?;
            let upcoming = upcoming.into_iter().map(|Run { backlog, .. }| Upcoming {
                points: backlog.committed_points(),
                name: backlog.name,
                team: backlog.team,
                start: backlog.start,
            });
            Ok(Live {
                project: project.clone(),
                sprints: shown
                    .iter()
                    .map(|run| live_sprint(tx, workspace, &project, run))
                    .collect::<Result<_>>()?,
                upcoming: upcoming.collect(),
                runners,
            })
        })
    }
}

fn live_sprint(
    tx: &Reader,
    workspace: &Workspace,
    project: &ProjectKey,
    run: &Run,
) -> Result<LiveSprint> {
    let now = workspace.environment.now();
    let runner = presence::standing(tx, project, &run.backlog.team, now)?;
    let gone_since = runner.presence.gone_since().filter(|_| run.is_running());
    let mut running = Vec::new();
    // Jobs end with their runner.
    for (id, job) in run.jobs.iter().filter(|_| gone_since.is_none()) {
        let Some(what) = logs::label(&job.task) else {
            continue;
        };
        let log = job_logs::get(tx, project, run.name(), *id)?;
        let written = log.as_ref().map(|log| log.value.heard);
        let limit = job
            .task
            .role()
            .and_then(|role| workspace.settings.runner.agent(role))
            .map(|agent| agent.silence_limit(run.backlog.length()));
        let silent = written
            .zip(limit)
            .is_some_and(|(written, limit)| Timer::between(written, now).0 > limit.0 / 3);
        running.push(Running {
            what,
            job: Some(*id),
            key: job.task.story().cloned(),
            started: job.started,
            silent,
            log: log.map_or(Ok(Vec::new()), |log| last_lines(tx, &log))?,
        });
    }
    let outlooks = Outlook::of_all(tx, project, run)?;
    let live = |outlook: &Outlook| {
        let card = &outlook.card;
        let is_silent = running
            .iter()
            .any(|it| it.silent && it.key.as_ref() == Some(card.key()));
        let is_blocked = matches!(card.stage, Stage::Held(_) | Stage::PullRequest)
            || card.stage == Stage::Ready && card.waiting.is_some();
        let is_interrupted = gone_since.is_some()
            && run
                .jobs
                .values()
                .any(|job| job.task.story() == Some(card.key()));
        let flag = if is_blocked || outlook.is_decided() {
            Some(outlook.standing())
        } else if is_interrupted {
            Some("interrupted".to_owned())
        } else {
            is_silent.then(|| "silent".to_owned())
        };
        LiveCard {
            key: card.key().clone(),
            title: card.title.clone(),
            points: card.story.points,
            flag,
            waits_for_runner: outlook.waits_for_runner(),
            offers: outlook.offers(),
            pull_request: super::pull_request::link(card),
        }
    };
    let cards = |place| {
        outlooks
            .iter()
            .filter(|it| column_of(&it.card) == Some(place))
            .map(live)
            .collect()
    };
    let mut burn_up: Vec<(Timestamp, Points)> = run
        .cards
        .iter()
        .filter_map(|card| Some((card.merge.as_ref()?.at, card.story.points)))
        .collect();
    burn_up.sort();
    (1..burn_up.len()).for_each(|place| burn_up[place].1 = burn_up[place].1 + burn_up[place - 1].1);
    Ok(LiveSprint {
        name: run.name().to_owned(),
        team: run.backlog.team.clone(),
        goal: run.backlog.goal.clone(),
        phase: run.phase,
        start: run.backlog.start,
        end: run.backlog.end,
        now: run.wrapped.unwrap_or(now),
        committed: run.backlog.committed_points(),
        merged: run.merged_points(),
        columns: COLUMNS
            .into_iter()
            .enumerate()
            .map(|(place, name)| Column {
                name: name.to_owned(),
                cards: cards(place),
            })
            .collect(),
        burn_up,
        windows: run.allowance.fullest(now),
        paused_until: run.allowance.pause(now),
        runner_missed_since: gone_since,
        order: runner.order,
        spending: run.spending(),
        running,
        alarms: run.alarms.iter().map(ToString::to_string).collect(),
    })
}

fn column_of(card: &StoryCard) -> Option<usize> {
    match card.stage {
        Stage::Ready if !card.taken => Some(0),
        Stage::Review | Stage::Held(Hold::Review(_) | Hold::Stopped { is_built: true, .. }) => {
            Some(2)
        }
        Stage::Ready
        | Stage::Build
        | Stage::Held(Hold::Scope | Hold::Build(_) | Hold::Stopped { .. }) => Some(1),
        Stage::Merging
        | Stage::PullRequest
        | Stage::Held(Hold::Approval | Hold::RedBranch(_) | Hold::Refused(_)) => Some(3),
        Stage::Done => Some(4),
        Stage::Dropped(_) => None,
    }
}

fn last_lines(tx: &Reader, log: &Stored<JobLog>) -> Result<Vec<String>> {
    let end = log.value.bytes;
    let tail = job_logs::text(tx, log.id, end.saturating_sub(LOG_BYTES), end)?;
    // Its first line may be the end of an event.
    let whole = if end > LOG_BYTES {
        tail.split_once('\n').map_or("", |(_, rest)| rest)
    } else {
        &tail
    };
    let lines = Vec::from_iter(transcript::read(whole).into_iter().flat_map(gist));
    Ok(latest(&lines, LOG_LINES)
        .iter()
        .map(|line| text::shorten(line, 240))
        .collect())
}

/// Plain lines as they are, and of an agent's event only what a person would want to know.
fn gist(entry: TranscriptEntry) -> Vec<String> {
    match entry {
        TranscriptEntry::Output { text } => text.lines().map(str::to_owned).collect(),
        TranscriptEntry::Action(action) if action.subject.is_empty() => vec![action.tool],
        TranscriptEntry::Action(action) => vec![action.subject],
        TranscriptEntry::Said { text }
        | TranscriptEntry::Thought { text }
        | TranscriptEntry::Told { text }
        | TranscriptEntry::Error { text } => vec![text],
    }
}
