//! Working out what a team's standup says, from the record.

use std::collections::BTreeMap;

use jiff::Timestamp;
use scrumline_core::blocker::Cause;
use scrumline_core::proposal::{Action, Status};
use scrumline_core::standup::{Background, Standup, Subject};
use scrumline_core::team::Team;
use scrumline_core::{Comment, Key, Result, Snapshot, Sprint, SprintId, SprintState};
use scrumline_store::{Reader, full_items, items, proposals, snoozes, sprints};

use super::job::Job;
use crate::insight::snapshot::{self, Work};
use crate::insight::staleness;
use crate::privacy::Audience;
use crate::teams::Directory;

/// After a long time with no post, only the latest sprints to close are announced.
const MOST_CLOSED: usize = 2;

/// What one team's reports are about.
pub(super) struct Agenda {
    /// All of the team's, as they were at the time of the report.
    pub sprints: Vec<Sprint>,
    /// One for each report, where `None` is a board without sprints.
    pub subjects: Vec<Option<SprintId>>,
}

impl Job<'_> {
    /// It has no subjects if the team has sprints and none is running.
    pub(super) fn agenda(&mut self, team: &Team, directory: &Directory) -> Result<Agenda> {
        let request = self.request;
        self.session.store.read(|tx| {
            let stored = directory.sprints(tx, team)?;
            let named = request
                .sprint
                .as_ref()
                .map(|name| Sprint::named(&stored, name))
                .transpose()?
                .map(|sprint| sprint.id);
            let sprints = Vec::from_iter(stored.into_iter().map(|sprint| match request.at {
                Some(at) => sprint.rewound(at),
                None => sprint,
            }));
            let subjects = match named {
                Some(id) => vec![Some(id)],
                None if has_no_sprints(tx, team, &sprints)? => vec![None],
                None => running(tx, team, &sprints)?.into_iter().map(Some).collect(),
            };
            Ok(Agenda { sprints, subjects })
        })
    }

    pub(super) fn build(
        &mut self,
        team: &Team,
        directory: &Directory,
        agenda: &Agenda,
        subject: Option<SprintId>,
        audience: Audience,
    ) -> Result<Standup> {
        let now = self.entry.at;
        let sprint = agenda
            .sprints
            .iter()
            .find(|sprint| Some(sprint.id) == subject);
        let is_named = self.request.sprint.is_some();
        let past = self
            .request
            .at
            .or_else(|| sprint.filter(|_| is_named)?.last_moment());
        let at = past.unwrap_or(now);

        let running = agenda
            .sprints
            .iter()
            .filter(|it| it.state == SprintState::Active);
        let running = Vec::from_iter(running.map(|it| it.id));
        let recall = self.recall(team, at)?;
        let since = recall.since(subject, &running);
        let memory = self
            .ledger()
            .read(|tx| recall.memory(tx, subject, &running))?;
        // Of parallel sprints, the first tells of those that closed, and of the backlog.
        let is_first = agenda.subjects.first() == Some(&subject);
        let closed = match sprint {
            Some(sprint) if is_first => closed_between(&agenda.sprints, sprint, since, at),
            _ => Vec::new(),
        };

        let ids = Vec::from_iter(subject.into_iter().chain(closed.iter().map(|it| it.id)));
        let work = if subject.is_some() {
            Work::Sprints(&ids, at)
        } else {
            Work::Flow { since, as_of: at }
        };
        let (snapshot, background) = self.session.store.read(|tx| {
            let mut snapshot = snapshot::of_team(tx, directory, team, work, now)?;
            if let Some(time) = past {
                snapshot = snapshot.rewound(time);
            }
            if self.request.offline {
                snapshot.unseen.extend(staleness(tx, team, at)?);
            }
            let today = team.calendar.date(at);
            let mut snoozes = snoozes::since(tx, today)?;
            snoozes.retain(|snooze| snooze.holds_at(at, &team.calendar));
            let background = Background {
                since,
                memory,
                tells_of_backlog: is_first,
                snoozes,
                comments: comments_on_blocks(tx, &snapshot, team, past, audience)?,
                proposals: waiting_moves(tx, past)?,
            };
            Ok((snapshot, background))
        })?;
        let subject = match snapshot
            .sprints
            .iter()
            .find(|sprint| Some(sprint.id) == subject)
        {
            Some(sprint) => Subject::Sprint {
                sprint,
                closed: &closed,
            },
            None => Subject::Board {
                columns: team.board.as_ref().map_or(&[], |board| &board.columns),
            },
        };
        Ok(Standup::of(&snapshot, subject, team.norms(), background))
    }
}

/// An empty backlog has nothing to report, and may yet use sprints.
fn has_no_sprints(tx: &Reader, team: &Team, sprints: &[Sprint]) -> Result<bool> {
    Ok(
        team.goes_by_flow(sprints)
            && (team.is_kanban() || !items::is_empty(tx, &team.project.key)?),
    )
}

/// A board that several projects share also runs the others' sprints, which hold nothing of ours.
fn running(tx: &Reader, team: &Team, sprints: &[Sprint]) -> Result<Vec<SprintId>> {
    let running = sprints
        .iter()
        .filter(|sprint| sprint.state == SprintState::Active);
    let mut running = Vec::from_iter(running.map(|sprint| sprint.id));
    if running.len() > 1 {
        let mut used = Vec::new();
        for project in &team.projects {
            used.extend(sprints::ever_used(tx, project)?);
        }
        running.retain(|id| used.contains(id));
    }
    Ok(running)
}

fn closed_between<'a>(
    sprints: &'a [Sprint],
    besides: &Sprint,
    since: Timestamp,
    at: Timestamp,
) -> Vec<&'a Sprint> {
    let has_closed = |sprint: &&Sprint| {
        sprint
            .finished()
            .is_some_and(|closed| since < closed && closed <= at)
    };
    let mut closed = Vec::from_iter(
        sprints
            .iter()
            .filter(has_closed)
            .filter(|it| it.id != besides.id),
    );
    closed.sort_by_key(|sprint| sprint.finished());
    closed.split_off(closed.len().saturating_sub(MOST_CLOSED))
}

/// For each item, the number of a proposal to move it that waits for approval.
fn waiting_moves(tx: &Reader, past: Option<Timestamp>) -> Result<BTreeMap<Key, u32>> {
    let moves = proposals::with_status(tx, Status::Waiting)?
        .into_iter()
        .filter(|it| matches!(it.action, Action::Transition { .. }))
        .filter(|it| past.is_none_or(|time| it.proposed_at <= time));
    Ok(moves.map(|it| (it.key, it.id)).collect())
}

/// Those of each item that someone has said is blocked, as far as the audience may read them.
fn comments_on_blocks(
    tx: &Reader,
    snapshot: &Snapshot,
    team: &Team,
    past: Option<Timestamp>,
    audience: Audience,
) -> Result<BTreeMap<Key, Vec<Comment>>> {
    let blocked = snapshot.histories().filter(|history| {
        let blocker = team.rules.blocker(history, snapshot, &team.calendar);
        blocker.is_some_and(|blocker| blocker.cause != Cause::Silent)
    });
    let keys = Vec::from_iter(blocked.map(|history| history.item.key.clone()));
    let mut found = BTreeMap::new();
    for mut full_item in full_items::load(tx, items::Selection::Keys(&keys))? {
        let key = full_item.history.item.key;
        full_item
            .comments
            .retain(|comment| past.is_none_or(|time| comment.at <= time));
        let comments = audience.sift(tx, &key, full_item.comments)?;
        found.insert(key, comments);
    }
    Ok(found)
}
