//! The week across teams: reading it, and posting it.

mod wording;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::insight::{Digest, GetDigest, PostDigest, TeamWeek, Week};
use scrumline_core::insight::{self, Changes, Finish, ItemSummary};
use scrumline_core::proposal::Status;
use scrumline_core::team::{Team, Unseen};
use scrumline_core::{Level, ProjectKey, Result, Snapshot};
use scrumline_store::{Reader, proposals};

use super::context::Context;
use super::load::Loader;
use super::overview::{by_name, standing};
use super::releases::Catalogue;
use super::since::parse_since;
use super::unowned;
use crate::chat::{Chat, Delivery};
use crate::gate::{Admitted, Entry, Handler};
use crate::privacy::Audience;
use crate::session::Session;
use crate::teams::Directory;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetDigest>(), Entry::of::<PostDigest>()];

const A_WEEK: &str = "7d";
/// Each takes a simulation.
const MOST_RELEASES: usize = 8;

impl Handler for GetDigest {
    fn run(self, session: &mut Admitted) -> Result<Digest> {
        let audience = session.audience;
        digest(session, self.since.as_deref(), audience)
    }
}

impl Handler for PostDigest {
    fn run(self, session: &mut Admitted) -> Result<Digest> {
        let chat = Chat::for_digest(&session.workspace)?;
        let audience = Audience::outside(&session.workspace.settings);
        let digest = digest(session, self.since.as_deref(), audience)?;
        match chat.post(&digest.message, &format!("{:016x}", fastrand::u64(..))) {
            Delivery::Sent | Delivery::Accepted => Ok(Digest {
                posted_to: Some(chat.name()),
                ..digest
            }),
            Delivery::Failed(error) | Delivery::Unknown(error) => Err(error),
        }
    }
}

fn digest(session: &mut Session, since: Option<&str>, audience: Audience) -> Result<Digest> {
    let teams = by_name(session.teams_to_list()?);
    let first = match teams.first() {
        Some(team) => team.clone(),
        // It says why there is none, and what to do.
        None => session.team()?,
    };
    let stored = session.directory()?;
    let projects = BTreeSet::from_iter(teams.iter().flat_map(|team| stored.projects_of(team)));
    let directory = session.directory_for(audience)?;
    let at = session.now();
    let since = parse_since(since.unwrap_or(A_WEEK), at, &first.calendar)?;
    let waiting = session.store.read(|tx| {
        projects
            .iter()
            .try_for_each(|project| audience.admit(tx, project))?;
        proposals::with_status(tx, Status::Waiting)
    })?;
    let mut week = Week {
        since,
        at,
        teams: session.read_each(&teams, |tx, team| {
            team_week(tx, &Context::new(&directory, team, at), since)
        })?,
        releases: releases(session, &directory, &teams, at)?,
        approvals: waiting
            .iter()
            .filter(|it| projects.contains(&it.key.project()))
            .count(),
        unseen: Unseen::default(),
        unowned_emergencies: Vec::new(),
    };
    session.store.read(|tx| {
        for project in projects.iter().filter(|_| teams.len() > 1) {
            if let Some(gap) = directory.left_out(tx, project)? {
                week.unseen.extend([gap]);
                let emergencies = emergencies_of_no_team(tx, &directory, project, at)?;
                week.unowned_emergencies.extend(emergencies);
            }
        }
        Ok(())
    })?;
    let message = wording::message(&week, &first.calendar, first.addresses.clone());
    Ok(Digest {
        text: scrumline_chat::markdown(&message),
        message,
        week,
        posted_to: None,
    })
}

fn team_week(tx: &Reader, context: &Context, since: Timestamp) -> Result<TeamWeek> {
    let present = Loader::new(tx, context)?.present()?.snapshot()?;
    let risks = insight::risks(&present, context.norms);
    let own = present.histories().map(|history| &history.item);
    let unstarted_emergencies = insight::unstarted_emergencies(own, &present);

    let changed = Loader::new(tx, context)?.changed_since(since)?.snapshot()?;
    let changes = Changes::of(&changed, &[], since, context.norms);
    let level = |item: &ItemSummary| {
        changed
            .get(&item.key)
            .map(|history| history.item.item_type.level)
    };
    let mut shipped = changes.finished;
    shipped.retain(|item| level(item) != Some(Level::Subtask));
    shipped.sort_by_key(|item| (level(item) != Some(Level::Epic), Reverse(item.points)));
    Ok(TeamWeek {
        standing: standing(tx, context, &present, risks)?,
        shipped,
        sprints_closed: changes.sprints_closed,
        sprints_started: changes.sprints_started,
        added: changes.scope_in.into_iter().map(|it| it.item).collect(),
        removed: changes.scope_out.into_iter().map(|it| it.item).collect(),
        newly_blocked: changes
            .newly_blocked
            .into_iter()
            .map(|it| it.item)
            .collect(),
        reopened: changes.reopened,
        unstarted_emergencies,
        holds_up: insight::others_waiting(&present, context.norms.rules),
    })
}

fn emergencies_of_no_team(
    tx: &Reader,
    directory: &Directory,
    project: &ProjectKey,
    at: Timestamp,
) -> Result<Vec<ItemSummary>> {
    let unowned = unowned::emergencies(tx, directory, project)?;
    let no_team = Snapshot::new(at, Vec::new(), Vec::new());
    Ok(insight::unstarted_emergencies(&unowned, &no_team))
}

/// The soonest that have open work. As in `release`, those that share a name are one.
fn releases(
    session: &mut Session,
    directory: &Directory,
    teams: &[Team],
    at: Timestamp,
) -> Result<Vec<Finish>> {
    let projects = BTreeSet::from_iter(teams.iter().flat_map(|team| &team.projects));
    let projects = projects
        .into_iter()
        .filter_map(|key| directory.project(key));
    let catalogue = session.store.read(|tx| Catalogue::load(tx, projects))?;
    let mut open = catalogue.open();
    open.truncate(MOST_RELEASES);
    session.read_each(&open, |tx, &release| {
        let has_it = |team: &&Team| {
            release
                .projects()
                .any(|project| team.projects.contains(project))
        };
        let context = Context::new(
            directory,
            teams.iter().find(has_it).unwrap_or(&teams[0]),
            at,
        );
        let snapshot = Loader::new(tx, &context)?
            .present()?
            .with_releases(&[release])?
            .snapshot()?;
        Ok(release.readiness(&snapshot, &context).forecast)
    })
}
