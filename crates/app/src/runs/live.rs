//! A sprint as it runs, for the terminal and the web page.

use jiff::Timestamp;
use scrumline_api::runs::live::{
    Column, GetLiveSprint, Live, LiveCard, LiveSprint, Running, Upcoming,
};
use scrumline_core::runs::{Hold, JobLog, Run, Stage, StoryCard, Timer};
use scrumline_core::{Points, ProjectKey, Result, text};
use scrumline_store::Reader;
use scrumline_store::documents::Stored;
use scrumline_store::run_documents::job_logs;

use super::{logs, presence, stored};
use crate::Workspace;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetLiveSprint>()];

const LOG_BYTES: usize = 64 << 10;
const LOG_LINES: usize = 6;
/// Where the events of Claude Code, Codex and opencode say what is being done.
const GISTS: [&str; 9] = [
    "/message/content/0/text",
    "/message/content/0/input/command",
    "/message/content/0/input/file_path",
    "/item/text",
    "/item/command",
    "/part/text",
    "/part/state/input/command",
    "/part/state/input/filePath",
    "/error/message",
];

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
            let upcoming = upcoming.into_iter().map(|Run { backlog, .. }| Upcoming {
                points: backlog.committed_points(),
                name: backlog.name,
                team: backlog.team,
                start: backlog.start,
            });
            Ok(Live {
                sprints: shown
                    .iter()
                    .map(|run| live_sprint(tx, workspace, &project, run))
                    .collect::<Result<_>>()?,
                upcoming: upcoming.collect(),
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
    let mut running = Vec::new();
    for (id, job) in &run.jobs {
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
            key: job.task.story().cloned(),
            started: job.started,
            silent,
            log: log.map_or(Ok(Vec::new()), |log| last_lines(tx, &log))?,
        });
    }
    let live = |card: &StoryCard| {
        let is_silent = running
            .iter()
            .any(|it| it.silent && it.key.as_ref() == Some(card.key()));
        let is_blocked = matches!(card.stage, Stage::Held(_) | Stage::PullRequest)
            || card.stage == Stage::Ready && card.waiting.is_some();
        let flag = is_blocked
            .then(|| card.standing())
            .or(is_silent.then(|| "silent".to_owned()));
        LiveCard {
            key: card.key().clone(),
            title: card.title.clone(),
            points: card.story.points,
            flag,
            pull_request: super::pull_request::link(card),
        }
    };
    let cards = |place| {
        run.cards
            .iter()
            .filter(|card| card.is_in_sprint() && column_of(card) == Some(place))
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
        runner_missed_since: presence::missed_since(tx, project, run, now)?,
        running,
        alarms: run.alarms.iter().map(ToString::to_string).collect(),
    })
}

fn column_of(card: &StoryCard) -> Option<usize> {
    match card.stage {
        Stage::Ready if !card.taken => Some(0),
        Stage::Ready | Stage::Build | Stage::Held(Hold::Scope | Hold::Build(_)) => Some(1),
        Stage::Review | Stage::Held(Hold::Review(_)) => Some(2),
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
    let mut lines: Vec<String> = tail
        .lines()
        .rev()
        .filter_map(gist)
        .take(LOG_LINES)
        .collect();
    lines.reverse();
    Ok(lines)
}

/// A plain line as it is, and of an agent's event only what a person would want to know.
fn gist(line: &str) -> Option<String> {
    match serde_json::from_str::<serde_json::Value>(line) {
        Ok(event) if event["type"].is_string() => GISTS
            .iter()
            .find_map(|place| event.pointer(place)?.as_str())
            .map(|gist| text::shorten(gist, 240)),
        _ => Some(text::shorten(line, 240)),
    }
}
