//! Drafting the next backlogs, and the four reads of their stories.

use std::collections::{BTreeMap, btree_map};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use scrumline_api::runs::planning::{Draft, PlanSprints, Planned, Reads, Unready};
use scrumline_core::pull_request::Status;
use scrumline_core::runs::{Backlog, Timer, Week};
use scrumline_core::{Code, Error, FullItem, Origin, Points, Project, Result, text};
use scrumline_store::{facts, pull_requests};

use crate::Session;
use crate::backlog::find_full_item;
use crate::backlog::view::{Viewer, latest};
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::draft::Candidate;
use crate::runs::mainline::Mainline;
use crate::runs::readiness::Readiness;
use crate::runs::stored;

pub(in crate::runs) const TOOLS: &[Entry] = &[Entry::of::<PlanSprints>()];

pub(super) const MOST_SPRINTS: usize = 12;
pub(super) const MOST_UNREADY: usize = 20;

/// Backlogs as they are drafted, before the four reads.
pub(in crate::runs) struct Drafted {
    pub backlogs: Vec<Backlog>,
    pub unready: Vec<Unready>,
    pub candidates: Vec<Candidate>,
    capacity: Points,
    velocity: Option<Points>,
    tokens_per_point: Option<u64>,
}

impl Handler for PlanSprints {
    fn run(self, session: &mut Admitted) -> Result<Planned> {
        let drafted = draft(session, self, Candidate::is_sized)?;
        Ok(Planned {
            capacity: drafted.capacity,
            velocity: drafted.velocity,
            tokens_per_point: drafted.tokens_per_point,
            reads: four_reads(session, &drafted.backlogs)?,
            drafts: drafted.backlogs.iter().map(as_file).collect(),
            unready: drafted.unready,
        })
    }
}

/// Fills backlogs with the candidates that are `usable`. It reads only the store.
pub(in crate::runs) fn draft(
    session: &mut Session,
    request: PlanSprints,
    usable: impl Fn(&Candidate) -> bool,
) -> Result<Drafted> {
    session.workspace.require_repositories()?;
    draft_for_any_repository(session, request, usable)
}

/// Where none is set up yet, its stories name none.
pub(super) fn draft_for_any_repository(
    session: &mut Session,
    request: PlanSprints,
    usable: impl Fn(&Candidate) -> bool,
) -> Result<Drafted> {
    let Project {
        key: project,
        origin,
        ..
    } = session.runner_project()?;
    let team = session.runners_team(request.team.as_deref())?;
    let now = session.now();
    let count = request.count.unwrap_or(2);
    if !(1..=MOST_SPRINTS).contains(&count) {
        return Err(Error::invalid(
            Code::BadCount,
            format!("Draft from 1 to {MOST_SPRINTS} sprints"),
        )
        .hint("The four reads stay fresh for 12 hours"));
    }
    if origin == Origin::Mirror {
        let message = format!("{project} is a mirror, and agents work on local items");
        return Err(Error::refused(Code::Mirrored, message).hint(
            "Start a local project with `scrumline init KEY` or name one with --project, \
             and `scrumline adopt` issues into it",
        ));
    }
    let asked = request
        .start
        .map(|start| parse_start(&start, now))
        .transpose()?;
    session.read(|tx, workspace| {
        let settings = &workspace.settings.runner;
        let readiness = Readiness {
            tx,
            workspace,
            project: &project,
            team: &team,
        };
        let week: Week = facts::get(tx, &project)?.unwrap_or_default();
        let velocity = stored::velocity(tx, &project, &team, None)?;
        let tokens_per_point =
            stored::tokens_per_point(&stored::wrapped(tx, &project, Some(&team))?);
        let affordable = settings
            .sprint_tokens
            .zip(tokens_per_point)
            .map(|(budget, rate)| Points::whole((budget / rate.max(1)).clamp(1, 1000) as u32));
        let capacity = affordable
            .into_iter()
            .fold(velocity.capacity(), Points::min);
        let last_end = stored::pending(tx, &project)?
            .iter()
            .filter(|run| run.backlog.team == team)
            .map(|run| run.backlog.end)
            .max();
        let start = asked
            .or(last_end.filter(|end| *end > now))
            .unwrap_or_else(|| {
                next_box(
                    now,
                    settings.sprint_length,
                    &workspace.environment.time_zone(),
                )
            });

        let candidates = readiness.candidates(&week)?;
        let chosen = Vec::from_iter(candidates.iter().filter(|it| usable(it)));
        let unready = candidates
            .iter()
            .filter(|it| !(it.is_shaped && it.is_sized()))
            .take(MOST_UNREADY)
            .map(|it| Unready {
                key: it.key.clone(),
                title: it.title.clone(),
                needs: it.need().map(str::to_owned),
            });
        Ok(Drafted {
            backlogs: readiness.fill(&chosen, &week, capacity, start, count)?,
            unready: unready.collect(),
            candidates,
            capacity,
            velocity: velocity.mean(),
            tokens_per_point,
        })
    })
}

fn as_file(backlog: &Backlog) -> Draft {
    Draft {
        name: backlog.name.clone(),
        toml: toml::to_string(backlog).expect("a backlog is a table"),
        start: backlog.start,
        end: backlog.end,
        stories: backlog.stories.iter().collect(),
        overflow: backlog.overflow.iter().collect(),
    }
}

fn four_reads(session: &mut Session, backlogs: &[Backlog]) -> Result<Vec<Reads>> {
    let project = &session.runner_project()?.key;
    let mut mainlines = BTreeMap::new();
    let mut reads = Vec::<Reads>::new();
    for story in backlogs
        .iter()
        .flat_map(Backlog::all_stories)
        .filter(|story| story.key.is_in(project))
    {
        if reads.iter().any(|done| done.key == story.key) {
            continue;
        }
        let mainline = match mainlines.entry(&story.repository) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(new) => {
                new.insert(Mainline::fetch(session, &story.repository)?)
            }
        };
        reads.push(session.store.read(|tx| {
            let FullItem {
                history, comments, ..
            } = find_full_item(tx, &story.key)?;
            let viewer = Viewer::of(tx, &history, &[])?;
            let open = pull_requests::of_item(tx, &story.key)?
                .into_iter()
                .filter(|request| request.status == Status::Open);
            Ok(Reads {
                key: story.key.clone(),
                title: history.item.title.clone(),
                log: latest(&history.events, 3)
                    .iter()
                    .map(|event| format!("{}: {}", event.actor.name, viewer.event(event).what))
                    .collect(),
                pull_requests: open.map(|request| request.url).collect(),
                comments: latest(&comments, 3)
                    .iter()
                    .map(|comment| {
                        format!(
                            "{}: {}",
                            comment.author.name,
                            text::shorten(&comment.text, 160)
                        )
                    })
                    .collect(),
                on_main: mainline.mentions(&history.item),
            })
        })?);
    }
    Ok(reads)
}

fn parse_start(given: &str, now: Timestamp) -> Result<Timestamp> {
    let start = if text::same_name(given, "now") {
        Timestamp::from_second(now.as_second())
    } else {
        given.trim().parse()
    };
    start.map_err(|_| {
        Error::invalid(
            Code::BadTime,
            format!("{} is not a time", text::quoted(given)),
        )
        .hint("Use now, or the form 2027-01-04T09:00:00Z")
    })
}

/// Boxes are counted from one o'clock, so those of two hours start at odd hours.
fn next_box(now: Timestamp, length: Timer, zone: &TimeZone) -> Timestamp {
    let length = i64::try_from(length.0.as_secs()).unwrap_or(1).max(1);
    let into_box =
        (now.as_second() + i64::from(zone.to_offset(now).seconds()) - 3600).rem_euclid(length);
    Timestamp::from_second(now.as_second() + length - into_box).unwrap_or(now)
}
