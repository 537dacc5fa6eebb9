use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::work::{ImpedimentClass, PlanPart, Report, Verdict};
use crate::{
    Actor, ActorKind, Item, ItemType, Key, Link, Points, Priority, Relation, SprintId, State,
    Visibility,
};

/// Who changed what on an item, and when.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub actor: Actor,
    pub change: Change,
}

/// The serialised form is stored and exported: add variants, but rename nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Created,
    State {
        from: State,
        to: State,
    },
    Assignee {
        from: Option<Actor>,
        to: Option<Actor>,
    },
    Title {
        from: String,
        to: String,
    },
    Type {
        from: ItemType,
        to: ItemType,
    },
    Priority {
        from: Option<Priority>,
        to: Option<Priority>,
    },
    Points {
        from: Option<Points>,
        to: Option<Points>,
    },
    Parent {
        from: Option<Key>,
        to: Option<Key>,
    },
    Due {
        #[schemars(with = "Option<crate::schema::Day>")]
        from: Option<Date>,
        #[schemars(with = "Option<crate::schema::Day>")]
        to: Option<Date>,
    },
    Deferred {
        #[schemars(with = "Option<crate::schema::Time>")]
        from: Option<Timestamp>,
        #[schemars(with = "Option<crate::schema::Time>")]
        to: Option<Timestamp>,
    },
    Labels {
        from: Vec<String>,
        to: Vec<String>,
    },
    Releases {
        from: Vec<String>,
        to: Vec<String>,
    },
    Sprints {
        from: Vec<SprintId>,
        to: Vec<SprintId>,
    },
    Flagged,
    Unflagged,
    Linked {
        relation: Relation,
        key: Key,
    },
    Unlinked {
        relation: Relation,
        key: Key,
    },
    /// A blocker that is known only by the state on its link was finished or reopened.
    BlockerMoved {
        key: Key,
        from: State,
        to: State,
    },
    Ranked,
    /// `ours` marks a comment by Scrumline or on its account, which is no sign of work.
    Commented {
        ours: bool,
    },
    /// A field whose values we do not track, such as the description or a work log.
    Edited {
        field: String,
    },
    Visibility {
        from: Visibility,
        to: Visibility,
    },
    Attached {
        name: String,
    },
    /// What an imported file would have changed, had the field not been changed here too.
    SetAside(Box<Change>),
    /// A web address where some of the work can be seen.
    Referenced {
        url: String,
    },
    Planned(PlanPart),
    /// Created for something that a report on another item left undone.
    LeftOver {
        from: Key,
    },
    Reported(Box<Report>),
    Reviewed {
        verdict: Verdict,
    },
    Impeded {
        class: ImpedimentClass,
        question: String,
    },
    StatusSet {
        line: String,
    },
    Learned {
        lessons: Vec<String>,
    },
    /// A reply to the impediments that were open.
    Answered {
        answer: String,
    },
}

impl Event {
    /// Whether this shows that someone is working on the item.
    pub fn is_activity(&self) -> bool {
        let is_housekeeping = matches!(
            self.change,
            Change::Ranked
                | Change::Sprints { .. }
                | Change::Commented { ours: true }
                | Change::Visibility { .. }
        );
        // Both ends of a link record it, so any other may be the doing of someone who works on the other item.
        let is_about_another = matches!(
            &self.change,
            Change::Linked { relation, .. } | Change::Unlinked { relation, .. } if *relation != Relation::BlockedBy
        );
        !is_housekeeping && !is_about_another && self.actor.kind != ActorKind::System
    }
}

impl Change {
    /// The variant's serialised name, which the store can filter by.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// The changes that turn `old` into `new`.
    pub fn between(old: &Item, new: &Item) -> Vec<Self> {
        let mut changes = Vec::new();
        macro_rules! compare {
            ($($field:ident => $variant:ident),*) => {$(
                if old.$field != new.$field {
                    changes.push(Self::$variant { from: old.$field.clone(), to: new.$field.clone() });
                }
            )*};
        }
        compare!(title => Title, item_type => Type, assignee => Assignee, state => State, priority => Priority, points => Points);
        compare!(parent => Parent, due => Due, labels => Labels, releases => Releases, sprints => Sprints, visibility => Visibility);
        compare!(deferred_until => Deferred);
        if old.flagged != new.flagged {
            changes.push(if new.flagged {
                Self::Flagged
            } else {
                Self::Unflagged
            });
        }
        if old.rank != new.rank {
            changes.push(Self::Ranked);
        }
        if old.links != new.links {
            changes.extend(
                links_only_in(old, new).map(|(relation, key)| Self::Unlinked { relation, key }),
            );
            changes.extend(
                links_only_in(new, old).map(|(relation, key)| Self::Linked { relation, key }),
            );
        }
        changes
    }

    /// Puts `item` back as it was before this change. Rank and visibility stay as they are now.
    pub fn undo(&self, item: &mut Item) {
        match self {
            Self::State { from, .. } => item.state.clone_from(from),
            Self::Assignee { from, .. } => item.assignee.clone_from(from),
            Self::Title { from, .. } => item.title.clone_from(from),
            Self::Type { from, .. } => item.item_type.clone_from(from),
            Self::Priority { from, .. } => item.priority.clone_from(from),
            Self::Points { from, .. } => item.points = *from,
            Self::Parent { from, .. } => item.parent.clone_from(from),
            Self::Due { from, .. } => item.due = *from,
            Self::Deferred { from, .. } => item.deferred_until = *from,
            Self::Labels { from, .. } => item.labels.clone_from(from),
            Self::Releases { from, .. } => item.releases.clone_from(from),
            Self::Sprints { from, .. } => item.sprints.clone_from(from),
            Self::Flagged => item.flagged = false,
            Self::Unflagged => item.flagged = true,
            Self::Linked { relation, key } => {
                // The latest link is most often the last, which matters where there are thousands.
                if let Some(place) = item.links.iter().rposition(|link| link.is(relation, key)) {
                    item.links.remove(place);
                }
            }
            Self::Unlinked { relation, key } => {
                item.links.push(Link::new(relation.clone(), key.clone()))
            }
            Self::BlockerMoved { key, from, .. } => {
                let links = item.links.iter_mut().filter(|link| link.key == *key);
                for state in links.filter_map(|link| link.state.as_mut()) {
                    state.clone_from(from);
                }
            }
            // The rest hold no field of the item.
            _ => {}
        }
    }
}

fn links_only_in<'a>(
    item: &'a Item,
    other: &'a Item,
) -> impl Iterator<Item = (Relation, Key)> + 'a {
    let others: HashSet<_> = other
        .links
        .iter()
        .map(|link| (&link.relation, &link.key))
        .collect();
    let only = item
        .links
        .iter()
        .filter(move |link| !others.contains(&(&link.relation, &link.key)));
    only.map(|link| (link.relation.clone(), link.key.clone()))
}
