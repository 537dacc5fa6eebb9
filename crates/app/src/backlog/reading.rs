//! The tools that read, list and search items.

use std::collections::HashMap;

use scrumline_api::backlog::{
    CommentView, FindKey, Found, FoundKey, GetIssue, GetOverview, Issue, ListItems, Listing,
    Overview, PullRequestView, SearchItems, VersionView, WorkStanding,
};
use scrumline_core::item_query::name_asked_for;
use scrumline_core::proposal::Status;
use scrumline_core::pull_request::standing;
use scrumline_core::{FullItem, Item, Key, Result, SprintChoice, text};
use scrumline_store::items::{self, Order, Window};
use scrumline_store::work::Work;
use scrumline_store::{
    Reader, attachments, glimpses, mentions, projects, proposals, pull_requests, search, versions,
};

use super::find::{children, find_full_item, key_of, not_found};
use super::query::Asking;
use super::view::{self, Viewer, latest};
use super::{input, ready};
use crate::gate::{Admitted, Entry, Handler};
use crate::insight::require_release;
use crate::privacy::{Audience, withhold_outsiders};
use crate::{sync, teams};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetIssue>(),
    Entry::of::<FindKey>(),
    Entry::of::<ListItems>(),
    Entry::of::<SearchItems>(),
    Entry::of::<GetOverview>(),
];

const DEFAULT_LIMIT: usize = 50;

impl Handler for GetIssue {
    fn run(self, session: &mut Admitted) -> Result<Issue> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        let audience = session.audience;
        let reader = session.caller.clone();
        let now = session.now();
        let team = session.team_for_rules()?;
        let issue = session.read(|tx, workspace| {
            let key = key_of(tx, &self.key)?.ok_or_else(|| not_found(text::quoted(&self.key)))?;
            let mut issue = find_full_item(tx, &key)?;
            let of_outsiders = withhold_outsiders(&mut issue, &reader);
            let FullItem {
                history,
                description,
                comments,
                ..
            } = issue;
            let stored = comments.len();
            let may_read = audience.may_read(tx, &key.project())?;
            let edited = versions::edited_comments(tx, &key)?;
            let comments = Vec::from_iter(
                (1..)
                    .zip(&comments)
                    .filter(|(_, comment)| may_read(comment)),
            );
            let unshared = (stored > comments.len()).then(|| {
                format!(
                    "{} from a CSV file, which may be restricted",
                    text::count(stored - comments.len(), "comment")
                )
            });
            let children = children(tx, &key)?;
            let viewer = Viewer::of(tx, &history, &children)?;
            let lists = [
                (comments.len(), "earlier comment"),
                (history.events.len(), "earlier change"),
                (children.len(), "more item"),
            ];
            let left_out = text::list(
                lists
                    .into_iter()
                    .filter(|(length, _)| *length > limit)
                    .map(|(length, what)| text::count(length - limit, what))
                    .chain(unshared)
                    .chain(of_outsiders)
                    .chain(unseen_children(tx, &key, limit)?),
            );
            let versions = if self.versions {
                versions::of_item(tx, &key)?
            } else {
                Vec::new()
            };
            let waits = if history.item.category().is_open() {
                let rules = teams::rules_for(tx, workspace, team.as_ref(), &key)?;
                ready::waiting_on(tx, &history.item, &rules)?
            } else {
                Vec::new()
            };
            let requests = pull_requests::of_item(tx, &key)?;
            Ok(Issue {
                earlier_versions: versions::count(tx, &key)?,
                versions: versions.into_iter().map(VersionView::from).collect(),
                item: viewer.history(&history),
                created: history.item.created,
                updated: history.item.updated,
                description,
                unseen_blockers: waits
                    .iter()
                    .filter(|wait| wait.is_unseen)
                    .map(|wait| wait.key.clone())
                    .collect(),
                waiting_on: waits.into_iter().map(|wait| wait.key).collect(),
                blockers: Vec::new(),
                references: history.references().map(str::to_owned).collect(),
                standing: standing(&history, &requests, now).map(WorkStanding::from),
                pull_requests: requests.into_iter().map(PullRequestView::from).collect(),
                attachments: attachments::of_item(tx, &key)?
                    .into_iter()
                    .map(view::attachment)
                    .collect(),
                report: history.latest_report().cloned(),
                children: children
                    .iter()
                    .take(limit)
                    .map(|child| viewer.item(child))
                    .collect(),
                comments: latest(&comments, limit)
                    .iter()
                    .map(|(number, comment)| CommentView {
                        number: Some(*number),
                        edited: edited.contains(number),
                        ..CommentView::from(*comment)
                    })
                    .collect(),
                history: latest(&history.events, limit)
                    .iter()
                    .map(|event| viewer.event(event))
                    .collect(),
                left_out: Some(left_out).filter(|words| !words.is_empty()),
            })
        })?;
        session.with_blockers(issue)
    }
}

/// Names those of an item's children that lie in a project which nobody named, or which the caller may not see.
fn unseen_children(tx: &Reader, parent: &Key, most: usize) -> Result<Option<String>> {
    let unseen = glimpses::children_of(tx, std::slice::from_ref(parent))?;
    let keys = text::list(unseen.iter().take(most).map(|child| &child.key));
    let words = format!(
        "{} in other projects ({keys})",
        text::count(unseen.len(), "item")
    );
    Ok((!unseen.is_empty()).then_some(words))
}

impl Handler for FindKey {
    fn run(self, session: &mut Admitted) -> Result<FoundKey> {
        Ok(FoundKey {
            key: session.key_of(&self.name)?,
        })
    }
}

impl Handler for ListItems {
    fn run(self, session: &mut Admitted) -> Result<Listing> {
        let Self { query, limit } = self;
        let team = session.named_team()?;
        // A sprint's name means something only within a project or a team.
        let projects = if team.is_some()
            || query
                .sprint
                .as_ref()
                .is_some_and(SprintChoice::is_one_sprint)
        {
            session.projects_of(team.as_ref())?
        } else {
            session.projects()?
        };
        let actor = session.caller.actor.clone();
        let now = session.now();
        session.read(|tx, workspace| {
            let asking = Asking {
                tx,
                workspace,
                actor: &actor,
                team: team.as_ref(),
                now,
            };
            let mut listing = Listing {
                items: Vec::new(),
                total: 0,
            };
            for project in &projects {
                let room = limit.unwrap_or(DEFAULT_LIMIT) - listing.items.len();
                let work = Work {
                    project: &project.key,
                    team: team.as_ref(),
                };
                let query = asking.settle(project, query.clone())?;
                let window = Window {
                    order: Order::of(&query, Order::Rank),
                    ..Window::first(room)
                };
                let found = items::matching(tx, work, &query, window)?;
                listing.total += if found.len() < room {
                    found.len()
                } else {
                    items::count(tx, work, &query)?
                };
                let viewer = Viewer::of_items(tx, project.clone(), &found)?;
                listing
                    .items
                    .extend(found.iter().map(|item| viewer.item(item)));
            }
            let release = query.release.as_deref().and_then(name_asked_for);
            if let Some(name) = release.filter(|_| listing.total == 0) {
                require_release(tx, &projects, name)?;
            }
            Ok(listing)
        })
    }
}

impl Handler for SearchItems {
    fn run(self, session: &mut Admitted) -> Result<Found> {
        let team = session.named_team()?;
        // A hosted model is admitted to one project at a time.
        let projects = if team.is_none() && session.audience == Audience::Here {
            session.projects()?
        } else {
            session.projects_of(team.as_ref())?
        };
        let query = input::line("A search", &self.query, 1000)?;
        let limit = self.limit.unwrap_or(20);
        session.store.read(|tx| {
            let parts = Work::in_each(&projects, team.as_ref());
            let most = limit.saturating_add(1);
            let mut found = Vec::new();
            // With no team, several projects are all that there are.
            if team.is_none() && projects.len() > 1 {
                found = search::find_anywhere(tx, &query, most)?;
            } else {
                for work in &parts {
                    found.extend(search::find(tx, *work, &query, most)?);
                }
            }
            // A key, or an id from before an import, finds that item first.
            if let Some(key) = key_of(tx, &query)?
                && let Some(work) = parts.iter().find(|it| key.is_in(it.project))
                && work.includes(tx, &key)?
            {
                found.retain(|item| item.key != key);
                found.splice(..0, items::get(tx, &key)?);
            }
            let more = found.len() > limit;
            found.truncate(limit);
            let mut viewers = HashMap::new();
            for project in &projects {
                if found.iter().any(|item| item.key.is_in(&project.key)) {
                    let viewer = Viewer::of_items(tx, project.clone(), &found)?;
                    viewers.insert(&project.key, viewer);
                }
            }
            let view = |item: &Item| Some(viewers.get(&item.key.project())?.item(item));
            let items = found.iter().filter_map(view).collect();
            Ok(Found { more, items })
        })
    }
}

impl Handler for GetOverview {
    fn run(self, session: &mut Admitted) -> Result<Overview> {
        let (projects, waiting) = session.store.read(|tx| {
            Ok((
                projects::all(tx)?,
                proposals::with_status(tx, Status::Waiting)?,
            ))
        })?;
        let project = if session.named_project().is_none() {
            projects.first().cloned()
        } else {
            let key = session.project_key()?;
            let is_stored = projects.iter().any(|project| project.key == key);
            let is_to_come = !is_stored
                && sync::can_fetch(&session.workspace, &key)
                && sync::every_mirror(session)?.contains(&key);
            (!is_to_come).then(|| session.project()).transpose()?
        };
        let caller = &session.caller.actor.clone();
        Ok(Overview {
            unread_mentions: session
                .store
                .read(|tx| mentions::count_unread(tx, caller))?,
            project,
            projects,
            waiting_proposals: waiting.len(),
        })
    }
}
