//! Reading the issues that have changed, and giving them to the mirror in batches.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Category, Error, FullItem, Held, Key, Result, Sprint, Visibility};
use scrumline_net::parallel;
use scrumline_source::{Batch, Mirror};

use crate::client::{Client, error};
use crate::convert::{self, Context};
use crate::documents::Part;
use crate::fetch::{Fetched, Fetcher, Read, Wanted};
use crate::layout::Layout;
use crate::names::{Names, hidden_key};
use crate::notes::{self, Families, Notes, Trouble};
use crate::settings::Mirrored;
use crate::statuses::Statuses;
use crate::survey;
use crate::wire::{Issue, Openness};

/// GitHub gives a request ten seconds. With its seven lists for each issue, this many still cost two points.
const BATCH: usize = 35;
const BATCHES_AT_ONCE: usize = 6;
/// The notes are long, so in a long sync they are stored about this many times.
const SAVINGS: usize = 20;
/// GitHub's stamps count whole seconds, so an issue that has only just changed may change again and not show it.
const JUST_NOW: SignedDuration = SignedDuration::from_secs(2);

pub(crate) struct Storing<'a> {
    pub client: &'a Client,
    pub settings: &'a Mirrored,
    pub names: Names<'a>,
    pub layout: Option<&'a Layout>,
    pub sprints: &'a [Sprint],
    /// The token's account.
    pub login: &'a str,
    /// By their ids.
    pub held: &'a HashMap<String, Held>,
}

impl Storing<'_> {
    /// What was stored before a failure is in the mirror's notes too, so it is not read again.
    pub fn store(
        &self,
        wanted: &[Wanted],
        notes: &mut Notes,
        mirror: &mut dyn Mirror,
    ) -> Result<()> {
        let fetcher = Fetcher {
            client: self.client,
            path: &self.settings.repository,
            names: self.names,
            has_board: self.layout.is_some(),
            writers: Mutex::new(notes.writers.clone()),
        };
        let families = notes.families();
        let batches = Vec::from_iter(wanted.chunks(BATCH));
        let mut stored = 0;
        let mut read = 0;
        let mut store_failed = false;
        let outcome = parallel::stream(
            BATCHES_AT_ONCE,
            &batches,
            |wanted| {
                fetcher
                    .fetch(wanted)
                    .map(|fetched| (wanted.to_vec(), fetched))
                    .map_err(error)
            },
            |(asked, fetched)| {
                read += asked.len();
                stored += 1;
                notes.writers = fetcher.writers();
                let saves_notes =
                    stored % (batches.len() / SAVINGS + 1) == 0 && read < wanted.len();
                let put = self
                    .batch(asked, fetched, &families, notes, mirror)
                    .and_then(|batch| {
                        mirror.put_batch(Batch {
                            notes: saves_notes.then(|| scrumline_source::Notes::of(&*notes)),
                            ..batch
                        })
                    });
                store_failed = put.is_err();
                mirror.tell_progress(read, wanted.len());
                put
            },
        );
        if outcome.is_err() && !store_failed {
            mirror.put_batch(Batch {
                notes: Some(scrumline_source::Notes::of(&*notes)),
                ..Batch::default()
            })?;
        }
        outcome
    }

    fn batch(
        &self,
        asked: Vec<Wanted>,
        fetched: Vec<Fetched>,
        families: &Families,
        notes: &mut Notes,
        mirror: &mut dyn Mirror,
    ) -> Result<Batch> {
        let keys = Vec::from_iter(
            asked
                .iter()
                .filter_map(|it| self.held.get(&it.issue))
                .map(|held| held.key.clone()),
        );
        let mut earlier = if keys.is_empty() {
            Vec::new()
        } else {
            mirror.issues(&keys)?
        };
        earlier.retain(|it| it.history.item.visibility != Visibility::Gone);
        let plain = Statuses::default();
        let writers = notes.writers.clone();
        let context = Context {
            names: self.names,
            layout: self.layout,
            statuses: self.layout.map_or(&plain, |it| &it.statuses),
            sprints: self.sprints,
            calendar: &self.settings.calendar,
            login: self.login,
            writers: &writers,
            families,
            now: mirror.now(),
        };
        let mut batch = Batch::default();
        let mut children = Vec::new();
        for (wanted, fetched) in asked.into_iter().zip(fetched) {
            let trouble = match fetched {
                Fetched::Gone => {
                    notes.issues.remove(&wanted.issue);
                    batch.gone.extend(self.held.get(&wanted.issue).cloned());
                    continue;
                }
                Fetched::Failed(failure) => Trouble::Failed(Error::from(failure).message),
                Fetched::Read(read) => {
                    let held = earlier
                        .iter()
                        .find(|it| it.source_id.as_ref() == Some(&wanted.issue));
                    if let Some(issue) = self.take_in(&context, &wanted, &read, held, notes) {
                        let keys = read
                            .issue
                            .sub_issues
                            .entries
                            .iter()
                            .map(|it| self.names.key_of(it));
                        children.extend(keys.filter(|key| key.is_in(self.names.project)));
                        let numbers = families.get(&wanted.issue).into_iter().flatten();
                        children.extend(numbers.map(|it| Key::new(self.names.project, *it)));
                        batch.issues.push(issue);
                        continue;
                    }
                    Trouble::UnexplainedStatus
                }
            };
            let noted = notes.issues.entry(wanted.issue).or_default();
            noted.marks = None;
            noted.trouble = Some(trouble);
        }
        convert::settle_levels(&mut batch.issues, &children, mirror)?;
        Ok(batch)
    }

    /// Converts an issue, and notes it as read. `None` if its status has not been explained.
    fn take_in(
        &self,
        context: &Context,
        wanted: &Wanted,
        read: &Read,
        held: Option<&FullItem>,
        notes: &mut Notes,
    ) -> Option<FullItem> {
        let mut card_mark = None;
        let mut rank = None;
        match (&wanted.card, &read.card) {
            (Some(id), Some(card)) => {
                if let Some(noted) = notes.cards.get_mut(id) {
                    noted.update(card);
                    card_mark = Some(noted.mark(id));
                    rank = Some(noted.rank.clone());
                }
            }
            (Some(id), None) => _ = notes.cards.remove(id),
            (None, _) => {}
        }
        let earlier = notes.issues.get(&wanted.issue).cloned().unwrap_or_default();
        let held = held.map(|it| &it.history);
        let (issue, departure) = convert::full_item(context, read, rank, held, &earlier)?;
        let item = &issue.history.item;
        let stamp = read
            .card
            .iter()
            .map(|card| card.times.updated_at)
            .fold(read.issue.updated_at, Timestamp::max);
        let is_just_now =
            (-JUST_NOW..SignedDuration::from_mins(1)).contains(&stamp.duration_since(context.now));
        if let Some(address) = survey::issue_address(&read.issue) {
            notes.issue_address = Some(address);
        }
        let parent = if read.erred.contains(&Part::Parent) {
            earlier.parent
        } else {
            read.issue.parent.as_ref().and_then(|it| it.id.clone())
        };
        let milestone = if read.erred.contains(&Part::Milestone) {
            earlier.milestone
        } else {
            read.issue.milestone.as_ref().map(|it| it.release())
        };
        let noted = notes::Issue {
            parent,
            was_parent: context.families.contains_key(&read.issue.id),
            milestone: milestone.filter(|_| notes.releases.is_empty()),
            departure,
            number: read.issue.number,
            marks: (!is_just_now).then_some(read.marks),
            card: card_mark,
            is_finished: item.category().is_finished(),
            goes_by_pulls: self
                .layout
                .zip(read.card.as_ref())
                .and_then(|(layout, card)| layout.status_of(card))
                .is_none(),
            trouble: None,
            erred: read.erred.clone(),
            unseen_children: if item.category().is_open() {
                self.unseen_children(&read.issue)
            } else {
                Vec::new()
            },
            unseen_pulls: if item.category() == Category::InProgress {
                self.unseen_pulls(&read.issue)
            } else {
                BTreeSet::new()
            },
        };
        notes.issues.insert(read.issue.id.clone(), noted);
        Some(issue)
    }

    fn unseen_children(&self, issue: &Issue) -> Vec<Key> {
        let open = Vec::from_iter(
            issue
                .sub_issues
                .entries
                .iter()
                .filter(|it| it.state == Openness::Open),
        );
        let unnamed = open.iter().filter(|it| {
            self.names
                .project_of(&it.repository.name_with_owner)
                .is_none()
        });
        let has_hidden = match &issue.sub_issues_summary {
            Some(counts) => {
                counts.total > issue.sub_issues.entries.len()
                    && counts.total.saturating_sub(counts.completed) > open.len()
            }
            None => issue.sub_issues.has_hidden,
        };
        unnamed
            .map(|it| self.names.key_of(it))
            .chain(has_hidden.then(hidden_key))
            .collect()
    }

    fn unseen_pulls(&self, issue: &Issue) -> BTreeSet<String> {
        let open = issue
            .pulls
            .entries
            .iter()
            .filter(|it| it.state == Openness::Open);
        let repositories = open.filter_map(|it| Some(it.repository.clone()?.name_with_owner));
        repositories
            .filter(|it| !it.is_empty() && !self.names.reads_pulls_of(it))
            .collect()
    }
}
