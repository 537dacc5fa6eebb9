//! What the runner has done over several sprints, for someone who was away.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use scrumline_api::runs::report::{Approval, StoryLine};
use scrumline_api::runs::rulings::Numbered;
use scrumline_api::runs::summary::{
    AskedOfPeople, Awaited, GetRunSummary, RunSummary, WaitingStory,
};
use scrumline_core::runs::{Impediment, Ruling, Run, Stage, Timer};
use scrumline_core::{ProjectKey, Result};
use scrumline_store::Reader;
use scrumline_store::documents::{self, Stored};
use scrumline_store::items;

use super::outlook::Outlook;
use super::report::{self, story_line};
use super::{presence, stored};
use crate::Session;
use crate::gate::{Admitted, Entry, Handler};
use crate::insight::parse_since;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRunSummary>()];

/// After a rest this long, somebody has started the runner afresh.
const LONG_REST: Timer = Timer::minutes(3 * 60);
const LONGEST_STRETCH: Timer = Timer::minutes(7 * 24 * 60);
/// How many sprints are read at each try, until they reach back far enough.
const READS: [usize; 3] = [8, 64, 256];

impl Handler for GetRunSummary {
    fn run(self, session: &mut Admitted) -> Result<RunSummary> {
        sum_up(session, self.since.as_deref())
    }
}

pub(super) fn sum_up(session: &mut Session, since: Option<&str>) -> Result<RunSummary> {
    let project = session.runner_project()?;
    let calendar = session.workspace.calendar(&project);
    let project = &project.key;
    let now = session.now();
    let asked_since = since
        .map(|since| parse_since(since, now, &calendar))
        .transpose()?;
    let is_one_team = session.team.is_some() || session.workspace.settings.runner.team.is_some();
    let is_whole_project = session
        .named_team()
        .is_ok_and(|team| team.is_some_and(|team| team.is_whole_project));
    let team = (is_one_team && !is_whole_project)
        .then(|| session.runners_team(None))
        .transpose()?;
    session.store.read(|tx| {
        let Stretch {
            known,
            since,
            is_partial,
        } = Stretch::read(tx, project, team.as_deref(), asked_since, now)?;
        let is_in_time = |run: &&Run| run.wrapped.is_none_or(|at| at >= since);
        let runs = Vec::from_iter(known.iter().filter(is_in_time));
        let mut stories = Stories::default();
        let latest: BTreeMap<&str, &str> = known
            .iter()
            .map(|run| (run.backlog.team.as_str(), run.name()))
            .collect();
        for run in &known {
            let is_latest = latest[run.backlog.team.as_str()] == run.name();
            if is_latest || is_in_time(&run) {
                stories.add(tx, project, run, since, is_latest)?;
            }
        }
        let Stories {
            merged,
            unfinished,
            dropped,
        } = stories;
        let merged_keys = Vec::from_iter(merged.iter().map(|story| story.key.clone()));
        let (approvals, transitions) = report::waiting_proposals(tx, &merged_keys)?;
        let asked = asked(tx, project, team.as_deref(), &runs, since)?;
        let mut waiting = Vec::from_iter(
            unfinished
                .into_iter()
                .map(|story| waiting(story, &approvals, &asked)),
        );
        waiting.sort_by_key(|story| story.waits_for);
        let mut seen = BTreeSet::new();
        let alarms = runs
            .iter()
            .flat_map(|run| &run.alarms)
            .map(ToString::to_string);
        let name = |run: &&Run| run.name().to_owned();
        let mut abandoned = Vec::new();
        for run in runs.iter().filter(|run| run.is_running()) {
            let runner = presence::standing(tx, project, &run.backlog.team, now)?;
            abandoned.extend(runner.presence.gone_since().map(|_| name(run)));
        }
        Ok(RunSummary {
            abandoned,
            since,
            since_in_words: calendar
                .zone()
                .to_datetime(since)
                .strftime("%a %-d %b %H:%M")
                .to_string(),
            sprints: runs.iter().map(name).collect(),
            running: runs
                .iter()
                .filter(|run| run.is_running())
                .map(name)
                .collect(),
            is_partial,
            dropped,
            merged,
            waiting,
            transitions,
            asked,
            alarms: alarms.filter(|alarm| seen.insert(alarm.clone())).collect(),
            spent: runs.iter().map(|run| run.spending()).sum(),
            seconds: runs
                .iter()
                .map(|run| time_taken(run, now))
                .sum::<Duration>()
                .as_secs(),
        })
    })
}

struct Stretch {
    /// The latest sprints, oldest first. Some may have ended before it.
    known: Vec<Run>,
    since: Timestamp,
    is_partial: bool,
}

impl Stretch {
    fn read(
        tx: &Reader,
        project: &ProjectKey,
        team: Option<&str>,
        asked: Option<Timestamp>,
        now: Timestamp,
    ) -> Result<Self> {
        let mut running = stored::pending(tx, project)?;
        running.retain(|run| run.is_running() && team.is_none_or(|team| run.backlog.team == team));
        let mut stretch = Self {
            known: Vec::new(),
            since: now,
            is_partial: true,
        };
        for most in READS {
            let mut known = stored::latest(tx, project, team, most)?;
            let has_all = known.len() < most;
            known.extend(running.iter().cloned());
            let since = asked.or_else(|| last_start(&known, now)).unwrap_or(now);
            let reaches_back = known.first().is_some_and(|run| run.wrapped < Some(since));
            stretch = Self {
                known,
                since,
                is_partial: !has_all && !reaches_back,
            };
            if !stretch.is_partial {
                break;
            }
        }
        Ok(stretch)
    }
}

/// When the latest sprints that follow one another began. Waiting for a rate limit is no rest.
fn last_start(runs: &[Run], now: Timestamp) -> Option<Timestamp> {
    let latest = runs.last()?;
    let earliest = LONGEST_STRETCH.before(latest.wrapped.unwrap_or(now));
    let mut start = latest.started?;
    for run in runs.iter().rev() {
        let busy_until = run
            .wrapped
            .max(run.allowance.paused_until)
            .filter(|_| run.is_over())
            .unwrap_or(now);
        let started = run
            .started
            .filter(|started| *started >= earliest && LONG_REST.after(busy_until) > start);
        let Some(started) = started else { break };
        start = start.min(started);
    }
    Some(start)
}

#[derive(Default)]
struct Stories {
    merged: Vec<StoryLine>,
    unfinished: Vec<Unfinished>,
    dropped: Vec<StoryLine>,
}

struct Unfinished {
    story: StoryLine,
    stage: Stage,
}

impl Stories {
    /// Sprints are added oldest first. A team's latest carries all of its unfinished work.
    fn add(
        &mut self,
        tx: &Reader,
        project: &ProjectKey,
        run: &Run,
        since: Timestamp,
        is_latest: bool,
    ) -> Result<()> {
        let is_in_time = run.wrapped.is_none_or(|at| at >= since);
        for outlook in Outlook::of_all(tx, project, run)?
            .iter()
            .filter(|it| it.card.taken)
        {
            let card = &outlook.card;
            let story = story_line(run, outlook);
            self.dropped.retain(|earlier| earlier.key != story.key);
            if let Some(merge) = &card.merge {
                self.merged.extend((merge.at >= since).then_some(story));
            } else if !card.is_open() || is_latest && outlook.is_leaving() {
                self.dropped.extend(is_in_time.then_some(story));
            } else if is_latest
                && items::get(tx, card.key())?.is_some_and(|item| item.category().is_open())
            {
                self.unfinished.push(Unfinished {
                    story,
                    stage: card.stage.clone(),
                });
            }
        }
        Ok(())
    }
}

/// By the proposals and impediments, which show a person's answer before any runner has acted on it.
fn waiting(
    Unfinished { story, stage }: Unfinished,
    approvals: &[Approval],
    asked: &[AskedOfPeople],
) -> WaitingStory {
    let proposal = approvals
        .iter()
        .find(|it| it.key == story.key)
        .map(|it| it.id);
    let mut impediments = asked.iter().map(|it| &it.impediment.value);
    let waits_for = if proposal.is_some() {
        Awaited::Approval
    } else if impediments.any(|it| it.is_open && it.key.as_ref() == Some(&story.key)) {
        Awaited::Ruling
    } else if stage == Stage::PullRequest {
        Awaited::PullRequest
    } else {
        Awaited::Runner
    };
    WaitingStory {
        story,
        waits_for,
        proposal,
    }
}

/// Those that are open come first.
fn asked(
    tx: &Reader,
    project: &ProjectKey,
    team: Option<&str>,
    runs: &[&Run],
    since: Timestamp,
) -> Result<Vec<AskedOfPeople>> {
    let mut impediments: Vec<Stored<Impediment>> = documents::open(tx, project)?;
    impediments
        .retain(|it| it.value.is_of_a_run() && team.is_none_or(|team| it.value.team == team));
    let mut rulings: Vec<Stored<Ruling>> = Vec::new();
    for run in runs {
        let raised = documents::named::<Impediment>(tx, project, run.name())?.into_iter();
        impediments.extend(
            raised.filter(|it| !it.value.is_open && it.value.key.is_some() && it.value.at >= since),
        );
        rulings.extend(documents::named(tx, project, run.name())?);
    }
    let with_ruling = |Stored { id, value }: Stored<Impediment>| AskedOfPeople {
        ruling: rulings
            .iter()
            .find(|it| it.value.answers.contains(&id))
            .map(|it| it.value.clone()),
        impediment: Numbered { id, value },
    };
    Ok(impediments.into_iter().map(with_ruling).collect())
}

fn time_taken(run: &Run, now: Timestamp) -> Duration {
    Timer::between(run.started.unwrap_or(now), run.wrapped.unwrap_or(now)).0
}

#[cfg(test)]
mod tests {
    use scrumline_core::runs::{Backlog, Phase};

    use super::*;

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_second(hour * 3600).unwrap()
    }

    /// Of two hours.
    fn sprint(start: i64) -> Run {
        let backlog = Backlog {
            name: String::new(),
            team: String::new(),
            goal: String::new(),
            start: hour(start),
            end: hour(start + 2),
            stories: Vec::new(),
            overflow: Vec::new(),
        };
        Run {
            phase: Phase::Wrapped,
            started: Some(backlog.start),
            wrapped: Some(backlog.end),
            ..Run::new(backlog, hour(0))
        }
    }

    #[test]
    fn a_stretch_goes_back_to_a_long_rest_and_no_further_than_a_week() {
        let mut runs = [0, 18, 20, 27, 30].map(sprint);
        assert_eq!(last_start(&runs, hour(90)), Some(hour(27)));
        runs[2].allowance.paused_until = Some(hour(27));
        assert_eq!(last_start(&runs, hour(90)), Some(hour(18)));
        let unbroken = Vec::from_iter((0..100).map(|number| sprint(number * 2)));
        assert_eq!(last_start(&unbroken, hour(200)), Some(hour(200 - 168)));
    }
}
