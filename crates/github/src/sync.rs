//! One sync of one repository, from its survey to its ending.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use scrumline_core::team::{Board, BoardId, Members};
use scrumline_core::{Code, Error, Held, Key, ProjectKey, Result, Sprint, SprintState, text};
use scrumline_source::{Batch, Ending, Extent, Mirror, Survey, TeamBoard, Unread, number_for};

use crate::client::{Client, Node, error, parse};
use crate::documents::{CARDS, Parts};
use crate::fetch::Wanted;
use crate::layout::Layout;
use crate::names::Names;
use crate::notes::{Content, Notes, Placing, Trouble};
use crate::refresh::{CardLists, Refresh, Refreshed};
use crate::settings::{Mirrored, Settings};
use crate::statuses::Statuses;
use crate::storing::Storing;
use crate::survey::SignedIn;
use crate::{look, shortfalls, sprints, wire};

/// Raise it when issues are to be understood differently, and every one is read again.
const VERSION: u32 = 1;
/// Of the issues on whose parts GitHub has failed, a sync asks again about so many.
const RETRIES: usize = 200;
const RENUMBERED_AT_ONCE: usize = 500;

struct Run<'a> {
    client: &'a Client,
    settings: &'a Mirrored,
    names: Names<'a>,
    signed_in: &'a SignedIn,
    layout: Option<&'a Layout>,
    sprints: Vec<Sprint>,
    held: HashMap<String, Held>,
    notes: Notes,
}

pub(crate) fn sync(
    client: &Client,
    all: &Settings,
    project: &ProjectKey,
    extent: Extent,
    lists: &mut CardLists,
    mirror: &mut dyn Mirror,
) -> Result<()> {
    let settings = all.of(project)?;
    let held = held_by_id(mirror)?;
    let stored_sprints = mirror.sprints()?;
    let before: Notes = mirror.notes()?.read().unwrap_or_default();
    let mut notes = before.clone();
    for (id, held) in &held {
        notes.issues.entry(id.clone()).or_default().number = held.key.number();
    }
    let now = mirror.now();
    let running = stored_sprints
        .iter()
        .filter(|it| it.start <= Some(now) && Some(now) <= it.end);
    let running = Vec::from_iter(running.map(|it| it.id));
    let refresh = |current| Refresh {
        client,
        settings,
        current,
        running: &running,
    };
    let current;
    let Refreshed {
        signed_in,
        layout,
        total,
        is_short,
    } = match extent {
        Extent::Report { since } if notes.has_ended => {
            client.assume_lacking(&notes.lacking);
            current = mirror.current(since)?;
            let names = Names {
                settings: all,
                project,
                repository: settings.repository.as_str(),
            };
            let is_elsewhere =
                |repository: &str| !names.is_own(repository) && names.shares_board(repository);
            refresh(&current[..]).some(&mut notes, lists, is_elsewhere)?
        }
        _ => {
            // People gain and lose access.
            notes.writers.clear();
            current = mirror.current(now)?;
            refresh(&current[..]).all(&mut notes, lists)?
        }
    };
    let names = Names {
        settings: all,
        project,
        repository: &signed_in.repository.name_with_owner,
    };
    let is_same_repository =
        before.repository.is_empty() || before.repository == signed_in.repository.id;
    let on_board = add_issues_of_cards(client, names, &mut notes)?;
    if total + on_board == 0 && !held.is_empty() && is_same_repository {
        return Err(suddenly_empty(names, held.len()));
    }
    if let Some(layout) = &layout
        && notes.board == before.board
        && notes.cards.is_empty()
        && !before.cards.is_empty()
    {
        return Err(suddenly_empty_board(layout, before.cards.len()));
    }
    let statuses = layout
        .as_ref()
        .map(|it| &it.statuses)
        .filter(|it| !it.unexplained.is_empty());
    if let Some(statuses) = statuses.filter(|_| !notes.has_ended) {
        return Err(statuses.question());
    }
    if notes.board != before.board {
        notes.forget_board();
    }

    let stored_sprints = if notes.board == before.board || before.board.is_none() {
        stored_sprints
    } else {
        Vec::new()
    };
    let sprints = layout
        .as_ref()
        .map(|it| sprints::of(it, &stored_sprints, &settings.calendar, now));
    let layout = layout.as_ref();
    let mut run = Run {
        client,
        settings,
        names,
        signed_in: &signed_in,
        layout,
        sprints: sprints.unwrap_or_default(),
        held,
        notes,
    };
    run.follow_rules(&stored_sprints, mirror)?;
    run.place_unseen_cards()?;
    let members = run.members();
    let survey = run.survey(&members);
    mirror.put_survey(survey.clone())?;
    run.drop_gone(mirror)?;
    let wanted = run.wanted(extent);
    run.store(&wanted, mirror)?;
    // The issues may have told more.
    let later_members = run.members();
    let later = run.survey(&later_members);
    if later_members != members
        || later.releases != survey.releases
        || later.issue_address != survey.issue_address
    {
        mirror.put_survey(later)?;
    }
    run.require_some_issue()?;

    run.notes.has_ended = true;
    // A sync that read no issue has not met all that the server lacks.
    let known = if wanted.is_empty() {
        before.lacking.clone()
    } else {
        Parts::new()
    };
    run.notes.lacking = &client.lacking() | &known;
    let notes = (run.notes != before).then(|| scrumline_source::Notes::of(&run.notes));
    mirror.put_ending(Ending {
        notes,
        ..run.ending(is_short)
    })?;
    // A report can go out with a note. A sync is where the question is put.
    let is_in_use = run
        .notes
        .issues
        .values()
        .any(|it| it.trouble == Some(Trouble::UnexplainedStatus));
    match statuses {
        Some(statuses) if is_in_use && extent == Extent::Whole => Err(statuses.question()),
        _ => Ok(()),
    }
}

pub(crate) fn held_by_id(mirror: &mut dyn Mirror) -> Result<HashMap<String, Held>> {
    Ok(mirror
        .held()?
        .into_iter()
        .map(|held| (held.source_id.clone(), held))
        .collect())
}

/// A repository may fail to list issues that its board has. Returns how many of its issues are on the board.
fn add_issues_of_cards(client: &Client, names: Names, notes: &mut Notes) -> Result<usize> {
    let own = notes.cards.values().filter_map(|card| match &card.content {
        Content::Issue { id, repository, .. } if names.is_own(repository) => Some(id.as_str()),
        _ => None,
    });
    let own = Vec::from_iter(own);
    let mut unlisted = own.clone();
    unlisted.retain(|id| !notes.issues.contains_key(*id));
    look::issues::at_ids(client, names.repository, &mut notes.issues, &unlisted).map_err(error)?;
    Ok(own
        .iter()
        .filter(|id| notes.issues.contains_key(**id))
        .count())
}

fn suddenly_empty_board(layout: &Layout, had: usize) -> Error {
    let message = format!(
        "GitHub lists no items on the Project {}, which had {had}",
        text::quoted(&layout.title)
    );
    Error::failed(Code::SourceEmpty, message).hint(
        "Nothing was changed. Check that GITHUB_TOKEN may still read it. If it was emptied on purpose, put one item on it",
    )
}

fn suddenly_empty(names: Names, held: usize) -> Error {
    let message = format!(
        "GitHub lists no issues in {}, of which {} holds {}",
        names.repository,
        names.project,
        text::count(held, "issue")
    );
    Error::failed(Code::SourceEmpty, message)
        .hint("Nothing was changed. Check that GITHUB_TOKEN may still read its issues")
}

impl Run<'_> {
    /// Has everything read again if what it is read by has changed, since that moves no stamp.
    fn follow_rules(&mut self, stored: &[Sprint], mirror: &mut dyn Mirror) -> Result<()> {
        let all = self.names.settings;
        let repositories =
            Vec::from_iter(all.projects.iter().map(|(key, it)| (key, &it.repository)));
        let layout = self.layout.map(Layout::rules);

        let rules = format!(
            "{VERSION} {layout:?} {repositories:?} {:?} {:?}",
            all.pull_repositories, all.account_kinds
        );
        let rules = number_for(&rules);
        let has_lost_sprint = stored
            .iter()
            .any(|old| self.sprints.iter().all(|it| it.id != old.id));
        if rules != self.notes.rules || has_lost_sprint {
            self.notes.forget_marks();
        }
        self.notes.rules = rules;

        self.notes
            .repository
            .clone_from(&self.signed_in.repository.id);

        let successors = sprints::successors(stored, &self.sprints);
        let keys = Vec::from_iter(
            self.held
                .values()
                .filter(|_| !successors.is_empty())
                .map(|held| held.key.clone()),
        );
        for keys in keys.chunks(RENUMBERED_AT_ONCE) {
            let mut issues = mirror.issues(keys)?;
            issues
                .iter_mut()
                .for_each(|it| sprints::renumber(&mut it.history, &successors));
            mirror.put_batch(Batch {
                issues,
                ..Batch::default()
            })?;
        }
        let watched = Vec::from_iter(
            self.notes
                .watched
                .iter()
                .filter_map(|id| successors.get(id))
                .copied(),
        );
        self.notes.watched.extend(watched);
        if has_lost_sprint {
            // Once the survey is stored, nothing shows that a sprint was lost.
            mirror.put_batch(Batch {
                notes: Some(scrumline_source::Notes::of(&self.notes)),
                ..Batch::default()
            })?;
        }

        if self.layout.is_some() {
            self.notes.watched_since.get_or_insert(mirror.now());
            let running = self
                .sprints
                .iter()
                .filter(|it| it.state == SprintState::Active);
            self.notes.watched.extend(running.map(|it| it.id));
        }
        Ok(())
    }

    /// Reads the status and iteration of cards that are not mirrored, so that answers can say what they may be missing.
    fn place_unseen_cards(&mut self) -> Result<()> {
        let Some(layout) = self.layout else {
            return Ok(());
        };
        let cards = self.notes.cards.iter();
        let unplaced = cards.filter(|(_, card)| {
            card.placing.is_none()
                && !card.times.is_archived
                && shortfalls::is_unseen(card, self.names)
        });
        let ids = Vec::from_iter(unplaced.map(|(id, _)| id.clone()));
        let found = self.client.many_nodes(
            CARDS,
            &Parts::new(),
            &Vec::from_iter(ids.iter().map(String::as_str)),
        );
        for (id, node) in ids.iter().zip(found.map_err(error)?) {
            match (node, self.notes.cards.get_mut(id)) {
                (Node::Found { value, .. }, Some(noted)) => {
                    let card: wire::Card = parse(&value).map_err(error)?;
                    noted.update(&card);
                    noted.placing = Some(Placing {
                        status: layout.status_of(&card).map(str::to_owned),
                        sprint: layout
                            .iteration_of(&card)
                            .map(|it| sprints::id_of(layout, it)),
                    });
                }
                (Node::Missing, _) => _ = self.notes.cards.remove(id),
                _ => {}
            }
        }
        Ok(())
    }

    /// Work that was finished when it left the board stays the team's, since it is the team's history.
    fn members(&self) -> BTreeSet<Key> {
        let cards = self.notes.cards.values();
        let on_board = cards
            .filter(|card| !card.times.is_archived)
            .filter_map(|card| self.notes.issues.get(card.issue()?));
        let issues = self.notes.issues.values();
        let history = issues.filter(|issue| issue.departure.is_some_and(|it| it.is_history));
        on_board
            .chain(history)
            .map(|issue| Key::new(self.names.project, issue.number))
            .collect()
    }

    /// The repository tells it, or else its issues, or else the address of the API.
    fn issue_address(&self) -> String {
        let told = self.signed_in.issue_address.as_ref();
        let told = told.or(self.notes.issue_address.as_ref()).cloned();
        told.unwrap_or_else(|| format!("{}/{}/issues/", self.signed_in.site, self.names.repository))
    }

    fn survey(&self, members: &BTreeSet<Key>) -> Survey {
        let sprints = self
            .layout
            .and_then(|it| it.iteration.as_ref())
            .map(|_| self.sprints.clone());
        let board = self
            .layout
            .zip(self.settings.board.as_ref())
            .map(|(layout, name)| {
                let projects = Vec::from_iter(
                    self.names
                        .settings
                        .on_board(name)
                        .into_iter()
                        .map(|(key, _)| key.clone()),
                );
                let board = Board {
                    id: BoardId(number_for(&layout.id)),
                    name: layout.title.clone(),
                    project: projects[0].clone(),
                    is_own: true,
                    is_standalone: true,
                    may_be_own_in: BTreeSet::new(),
                    projects: projects.into_iter().collect(),
                    members: Members::Listed,
                    sprints: sprints
                        .as_ref()
                        .map(|all| all.iter().map(|it| it.id).collect()),
                    columns: Vec::new(),
                    trouble: None,
                };
                TeamBoard {
                    board,
                    members: Some(members.clone()),
                }
            });
        Survey {
            identity: self.signed_in.repository.id.clone(),
            site: self.signed_in.site.clone(),
            issue_address: self.issue_address(),
            time_zone: None,
            states: self
                .layout
                .map_or_else(|| Statuses::default().all(), |it| it.statuses.all()),
            sprints,
            releases: self.notes.all_releases(),
            board,
        }
    }

    fn drop_gone(&mut self, mirror: &mut dyn Mirror) -> Result<()> {
        let gone = Vec::from_iter(
            self.held
                .extract_if(|id, _| !self.notes.issues.contains_key(id))
                .map(|(_, held)| held),
        );
        if gone.is_empty() {
            Ok(())
        } else {
            mirror.put_batch(Batch {
                gone,
                ..Batch::default()
            })
        }
    }

    /// The newest first, since they are likeliest to matter if the sync is cut short.
    fn wanted(&self, extent: Extent) -> Vec<Wanted> {
        let cards = self.notes.cards_by_issue();
        let families = self.notes.families();
        let mut issues = Vec::from_iter(&self.notes.issues);
        issues.sort_by_key(|(_, issue)| (issue.is_finished, Reverse(issue.number)));
        let mut retries = if extent == Extent::Whole { RETRIES } else { 0 };
        let mut wanted = Vec::new();
        for (id, issue) in issues {
            let card = cards.get(id.as_str()).copied();
            let card_mark = card.map(|id| self.notes.cards[id].mark(id));
            let is_stale = issue.marks.is_none()
                || issue.card != card_mark
                || issue.was_parent != families.contains_key(id)
                || !self.held.contains_key(id);
            let is_retried = !issue.erred.is_empty() && retries > 0;
            retries -= usize::from(is_retried);
            if is_stale || is_retried {
                wanted.push(Wanted {
                    issue: id.clone(),
                    card: card.map(str::to_owned),
                });
            }
        }
        wanted
    }

    fn store(&mut self, wanted: &[Wanted], mirror: &mut dyn Mirror) -> Result<()> {
        let storing = Storing {
            client: self.client,
            settings: self.settings,
            names: self.names,
            layout: self.layout,
            sprints: &self.sprints,
            login: &self.signed_in.login,
            held: &self.held,
        };
        storing.store(wanted, &mut self.notes, mirror)
    }

    /// A mirror with nothing in it would give an empty report.
    fn require_some_issue(&self) -> Result<()> {
        let mut troubles = self.notes.issues.values().map(|issue| &issue.trouble);
        match troubles.clone().next() {
            Some(Some(Trouble::Failed(why)))
                if self.held.is_empty() && troubles.all(Option::is_some) =>
            {
                let message = format!("No issue of {} could be read. {why}", self.names.repository);
                Err(Error::failed(Code::ForgeRefused, message).hint(
                    "Give the token the permissions that docs/github.md lists, or try again later",
                ))
            }
            _ => Ok(()),
        }
    }

    fn ending(&self, is_short: bool) -> Ending {
        let mut shortfalls = shortfalls::of_issues(self.names, &self.notes);
        shortfalls.extend(is_short.then(|| shortfalls::of_holes(self.names)));
        if let Some((layout, name)) = self.layout.zip(self.settings.board.as_ref()) {
            shortfalls.extend(shortfalls::of_unexplained(self.names, &self.notes, layout));
            // One project speaks for the board, so that nothing is said twice.
            if self.names.settings.on_board(name)[0].0 == self.names.project {
                shortfalls.extend(shortfalls::of_cards(self.names, &self.notes, layout));
            }
            shortfalls.extend(shortfalls::of_sprints(
                &self.notes,
                &self.sprints,
                &self.settings.calendar,
            ));
        }
        let mut unread =
            Vec::from_iter(
                self.notes
                    .issues
                    .values()
                    .filter_map(|issue| match &issue.trouble {
                        Some(Trouble::Failed(why)) => Some(Unread {
                            key: Key::new(self.names.project, issue.number),
                            why: why.clone(),
                        }),
                        _ => None,
                    }),
            );
        unread.sort_by(|a, b| a.key.cmp(&b.key));
        Ending {
            unread,
            shortfalls,
            ..Ending::default()
        }
    }
}
