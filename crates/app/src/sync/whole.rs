//! Mirroring a whole project.

use std::collections::HashSet;

use jiff::SignedDuration;
use scrumline_api::Progress;
use scrumline_api::sync::{SyncProject, Synced};
use scrumline_core::{ItemQuery, Result, Visibility};
use scrumline_jira::{Content, Query};
use scrumline_store::items;

use super::refresh::is_from_jira;
use super::run::{Depth, SyncRun, then_erase};
use crate::Session;
use crate::forge;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<SyncProject>()];

impl Handler for SyncProject {
    fn run(self, session: &mut Admitted) -> Result<Synced> {
        let project = session.project_key()?;
        let has_repositories = !session
            .workspace
            .settings
            .pull_requests
            .repositories()
            .is_empty();
        if has_repositories && !is_from_jira(session)? {
            return read_only_pull_requests(session);
        }
        let extras = session.extras;
        let synced = then_erase(session, |session| {
            read_all(session, &|news| extras.tell(news))
        })?;
        Ok(Synced {
            pull_requests: forge::sync(session, &project)?,
            ..synced
        })
    }
}

/// A local project has nothing else to read, so it is a failure if no repository answers.
fn read_only_pull_requests(session: &mut Session) -> Result<Synced> {
    let project = session.project()?.key;
    let pull_requests = forge::sync(session, &project)?;
    let is_fruitless = pull_requests
        .iter()
        .all(|it| it.read == 0 && it.failure.is_some());
    if let Some(failure) = pull_requests
        .first()
        .and_then(|it| it.failure.clone())
        .filter(|_| is_fruitless)
    {
        return Err(failure);
    }
    let all = ItemQuery {
        all: true,
        ..ItemQuery::default()
    };
    let issues = session.store.read(|tx| items::count(tx, &project, &all))?;
    Ok(Synced {
        project,
        issues,
        added: 0,
        updated: 0,
        gone: 0,
        pull_requests,
    })
}

fn read_all(session: &mut Session, progress: &dyn Fn(Progress)) -> Result<Synced> {
    let mut run = SyncRun::begin(session, Depth::Whole)?;
    let mut queries = vec![Query::Everything];
    if run.holds_any() {
        // Going by Jira's own times as well covers a clock that runs ahead of them.
        let after_newest = run
            .newest_update()
            .filter(|_| run.was_complete())
            .map(|at| at + SignedDuration::from_mins(1));
        queries.push(Query::UpdatedSince(
            after_newest.map_or(run.cursor(), |at| at.min(run.cursor())),
        ));
    }
    let mut lists = run.client.list(&queries)?.into_iter();
    let everything = lists.next().unwrap_or_default();
    let changed = lists.next().unwrap_or_default();
    run.doubt_if_empty(&everything)?;

    let listed: HashSet<_> = everything.iter().map(|issue| issue.id).collect();
    run.want_held(|id, _| !listed.contains(&id));
    run.want_lacking(everything);
    run.want(changed);

    // A sub-task takes its parent's security level, and need not count as updated for that.
    let mut seen = HashSet::new();
    let mut beneath = HashSet::new();
    run.fetch(progress, |found| {
        seen.insert(found.id);
        if matches!(&found.content, Content::Whole(it) if it.history.item.visibility == Visibility::Restricted) {
            beneath.extend(found.subtasks.iter().cloned());
        }
    })?;
    run.want_held(|id, key| beneath.contains(key) && !seen.contains(&id));
    run.fetch(&|_| {}, |_| {})?;
    run.finish(&[])
}
