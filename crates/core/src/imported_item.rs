//! Taking in an item from a file that has no history: the fields that the file changed, and the events it proves.

mod baseline;
mod fields;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use self::baseline::{is_imported, is_local};
use self::fields::Fields;
use crate::blocker::BlockerRules;
use crate::version::{Fate, TextField, Version};
use crate::{Actor, Category, Change, Comment, Event, FullItem, History, Item, State, is_tagged};

pub use self::baseline::Baseline;
pub use self::fields::Conflict;

/// A time that is read in the wrong zone is at most this far ahead.
const WIDEST_ZONE_GAP: SignedDuration = SignedDuration::from_hours(26);

/// An item as an exported file shows it: how it stands, but not how it got there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportedItem {
    /// Holds no events.
    pub full_item: FullItem,
    pub creator: Option<Actor>,
    /// When it entered its present category, if the file says.
    pub category_since: Option<Timestamp>,
}

/// An item that an earlier import brought.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Known {
    pub stored: FullItem,
    pub baseline: Baseline,
}

/// What is to be stored once an imported item has been taken in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    pub full_item: FullItem,
    /// `None` where the full item itself shows what the file said.
    pub baseline: Option<Baseline>,
    pub conflicts: Vec<Conflict>,
    /// The texts that the file replaced, and those of its own that were set aside.
    pub versions: Vec<Version>,
}

impl ImportedItem {
    /// As the last file showed it.
    pub fn of(known: &Known) -> Self {
        let history = History {
            item: known.baseline.item.clone(),
            events: Vec::new(),
        };
        let full_item = FullItem {
            source_id: known.stored.source_id.clone(),
            description: known.baseline.description.clone(),
            ..history.into()
        };
        Self {
            full_item,
            creator: None,
            category_since: None,
        }
    }

    /// Whether a later file has been imported already.
    pub fn is_outdated_by(&self, known: &Known, now: Timestamp) -> bool {
        let item = &self.full_item.history.item;
        let last = &known.baseline.item;
        last.created == item.created && last.updated > item.updated && !known.is_misdated(now)
    }

    /// The item's record, carrying on from what is `known`.
    pub fn merge(mut self, known: Option<&Known>, rules: &BlockerRules, now: Timestamp) -> Merged {
        let is_misdated = self.bring_back_from_the_future(known, now);
        let file = &self.full_item;
        let baseline = || Baseline {
            item: file.history.item.clone(),
            description: file.description.clone(),
            is_misdated,
        };
        let Some(known) = known else {
            let baseline = is_misdated.then(baseline);
            let mut events = self.first_events(rules);
            let mut full_item = self.full_item;
            full_item.comments.sort_by_key(|comment| comment.at);
            events.extend(full_item.comments.iter().map(commented));
            full_item.history.events = in_order(events, full_item.history.item.updated);
            return Merged {
                full_item,
                baseline,
                conflicts: Vec::new(),
                versions: Vec::new(),
            };
        };

        let Fields {
            mut item,
            description,
            conflicts,
        } = fields::merge(&known.baseline, &known.stored, file);
        let (mut events, comments) = self.continued(known, &item, rules, now);
        if description != known.stored.description {
            events.push(derived(
                item.updated,
                Change::Edited {
                    field: "description".to_owned(),
                },
            ));
        }
        let is_set_aside = |change: &Change| {
            Conflict::about(change).is_some_and(|field| conflicts.contains(&field))
        };
        for change in Change::between(&item, &file.history.item)
            .into_iter()
            .filter(is_set_aside)
        {
            let at = item.updated.max(known.stored.history.item.updated);
            events.push(Event {
                at,
                actor: Actor::import(),
                change: Change::SetAside(Box::new(change)),
            });
        }
        let events = in_order(events, item.updated);
        item.updated = events
            .last()
            .map_or(item.updated, |last| last.at.max(item.updated));
        let is_as_in_file = Change::between(&item, &file.history.item).is_empty()
            && description == file.description;
        let baseline =
            (is_misdated || !is_as_in_file || events.iter().any(is_local)).then(baseline);
        let full_item = FullItem {
            history: History { item, events },
            source_id: file.source_id.clone(),
            description,
            comments,
        };
        let mut versions = Version::between(&known.stored, &full_item, now, &Actor::import());
        versions.extend(
            conflicts
                .iter()
                .filter_map(|conflict| set_aside(file, *conflict, now)),
        );
        Merged {
            full_item,
            baseline,
            conflicts,
            versions,
        }
    }

    /// A time that cannot be true would hide the item from every report until then. Returns whether there was one.
    fn bring_back_from_the_future(&mut self, known: Option<&Known>, now: Timestamp) -> bool {
        let horizon = now.saturating_add(WIDEST_ZONE_GAP).unwrap_or(now);
        let last = known.map(|known| &known.baseline);
        // The same file, imported again, must change nothing.
        let first_seen = last
            .filter(|last| last.is_misdated)
            .map_or(now, |last| last.item.updated);
        let mut is_misdated = false;
        let mut bring_back = |time: &mut Timestamp, to| {
            if *time > horizon {
                (*time, is_misdated) = (to, true);
            }
        };
        let FullItem {
            history, comments, ..
        } = &mut self.full_item;
        bring_back(
            &mut history.item.created,
            last.map_or(now, |last| last.item.created),
        );
        let comment_times = comments.iter_mut().map(|comment| &mut comment.at);
        for time in comment_times
            .chain(&mut self.category_since)
            .chain([&mut history.item.updated])
        {
            bring_back(time, first_seen.max(history.item.created));
        }
        is_misdated
    }

    /// From its creation to how the file shows it.
    fn first_events(&self, rules: &BlockerRules) -> Vec<Event> {
        let item = &self.full_item.history.item;
        let actor = self.creator.clone().unwrap_or_else(Actor::unknown);
        let mut events = vec![Event {
            at: item.created,
            actor,
            change: Change::Created,
        }];
        events.extend(self.events_between(&as_created(item, rules), item, rules));
        events
    }

    /// The events and comments of an item that is stored already, and is now to be `item`.
    fn continued(
        &self,
        known: &Known,
        item: &Item,
        rules: &BlockerRules,
        now: Timestamp,
    ) -> (Vec<Event>, Vec<Comment>) {
        let FullItem {
            history: stored,
            comments: old_comments,
            ..
        } = &known.stored;
        let mut before = Item {
            updated: known.baseline.item.updated,
            ..stored.item.clone()
        };
        let in_file = &self.full_item.comments;
        let mut comments = [
            comments_missing_from(in_file, old_comments),
            in_file.clone(),
        ]
        .concat();
        comments.sort_by_key(|comment| comment.at);
        let is_same_clock = stored.item.created == item.created;
        if is_same_clock && !known.is_misdated(now) {
            let mut events = stored.events.clone();
            for event in self.events_between(&before, item, rules) {
                // It leads on from the value here, so it must follow the change that gave that value.
                let last = stored
                    .events
                    .iter()
                    .rfind(|old| is_local(old) && old.change.kind() == event.change.kind());
                events.push(Event {
                    at: last.map_or(event.at, |last| last.at.max(event.at)),
                    ..event
                });
            }
            events.extend(
                comments_missing_from(old_comments, in_file)
                    .iter()
                    .map(commented),
            );
            return (events, comments);
        }

        // The earlier file's times were wrong: it was misdated, or read in another zone or date order.
        let mut events = Vec::new();
        if is_same_clock {
            let is_misdated = |event: &Event| is_imported(event) && event.at > item.updated;
            for event in stored
                .events
                .iter()
                .rev()
                .filter(|event| is_misdated(event))
            {
                event.change.undo(&mut before);
            }
            let is_comment = |event: &Event| matches!(event.change, Change::Commented { .. });
            events.extend(
                stored
                    .events
                    .iter()
                    .filter(|event| !is_misdated(event) && !is_comment(event))
                    .cloned(),
            );
            before.updated = events
                .iter()
                .rfind(|event| is_imported(event))
                .map_or(item.created, |event| event.at);
            events.extend(self.events_between(&before, item, rules));
        } else {
            events.extend(self.first_events(rules));
            events.extend(
                stored
                    .events
                    .iter()
                    .filter(|event| is_local(event))
                    .cloned(),
            );
        }
        events.extend(comments.iter().map(commented));
        (events, comments)
    }

    /// A change that has no time of its own is dated at the last update, by when it had certainly happened:
    /// "flagged for 2d" never overstates.
    fn events_between(&self, before: &Item, after: &Item, rules: &BlockerRules) -> Vec<Event> {
        let own_time = self
            .category_since
            .filter(|since| (before.updated..=after.updated).contains(since));
        let dated = |change: Change| match &change {
            Change::Ranked => None,
            // A move into a blocked state need not have changed the category.
            Change::State { from, to }
                if from.category != to.category && !rules.is_blocked_state(&to.name) =>
            {
                Some(derived(own_time.unwrap_or(after.updated), change))
            }
            _ => Some(derived(after.updated, change)),
        };
        Change::between(before, after)
            .into_iter()
            .filter_map(dated)
            .collect()
    }
}

impl Known {
    fn is_misdated(&self, now: Timestamp) -> bool {
        self.baseline.is_misdated || self.stored.history.item.updated > now
    }
}

/// Not started, and not yet blocked in any way.
fn as_created(item: &Item, rules: &BlockerRules) -> Item {
    let mut first = Item {
        updated: item.created,
        ..item.clone()
    };
    if item.category() != Category::Proposed || rules.is_blocked_state(&item.state.name) {
        first.state = State::new("To Do", Category::Proposed);
    }
    if item.category().is_open() {
        first.flagged = false;
        first.labels.retain(|label| !rules.is_blocking_label(label));
        let blocking: HashSet<_> = rules
            .blocking_links(item)
            .map(|link| (&link.relation, &link.key))
            .collect();
        first
            .links
            .retain(|link| !blocking.contains(&(&link.relation, &link.key)));
    }
    first
}

/// Sorts the events, and adds one for the file's last update if nothing else shows it.
fn in_order(mut events: Vec<Event>, updated: Timestamp) -> Vec<Event> {
    events.sort_by_key(|event| event.at);
    if events.last().is_none_or(|last| last.at < updated) {
        events.push(derived(
            updated,
            Change::Edited {
                field: "item".to_owned(),
            },
        ));
    }
    events
}

/// Those of `comments` that `held` lacks. A file may give one again at another time, or under another form of its
/// author's name. One whose text was edited counts as another, so that both texts are kept.
fn comments_missing_from<'a>(held: &'a [Comment], comments: &'a [Comment]) -> Vec<Comment> {
    let times_of = |comments: &'a [Comment]| -> HashSet<_> {
        comments.iter().map(|it| (&it.text, it.at)).collect()
    };
    let held_times = times_of(held);
    let given_times = times_of(comments);
    // Someone may have said the same thing twice, so only a comment that has no twin yet can have moved.
    let unmatched = held
        .iter()
        .filter(|it| !given_times.contains(&(&it.text, it.at)));
    let moved: HashSet<_> = unmatched.map(|it| (&it.text, &it.author.name)).collect();
    let is_held = |it: &Comment| {
        held_times.contains(&(&it.text, it.at)) || moved.contains(&(&it.text, &it.author.name))
    };
    comments.iter().filter(|it| !is_held(it)).cloned().collect()
}

fn set_aside(file: &FullItem, conflict: Conflict, at: Timestamp) -> Option<Version> {
    let (field, text) = match conflict {
        Conflict::Title => (TextField::Title, &file.history.item.title),
        Conflict::Description => (TextField::Description, &file.description),
        _ => return None,
    };
    let actor = Actor::import();
    (!text.is_empty()).then(|| Version {
        field,
        comment: None,
        text: text.clone(),
        fate: Fate::SetAside,
        at,
        actor,
    })
}

fn derived(at: Timestamp, change: Change) -> Event {
    Event {
        at,
        actor: Actor::unknown(),
        change,
    }
}

fn commented(comment: &Comment) -> Event {
    let ours = is_tagged(&comment.text);
    Event {
        at: comment.at,
        actor: comment.author.clone(),
        change: Change::Commented { ours },
    }
}
