//! The one rule for whether an item waits on a blocker. `kinds` is always `[blockers] links`.

use std::collections::{HashMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Item, Key, Link, Relation, Result, Visibility, text};

/// A blocker that still holds an item back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wait {
    pub key: Key,
    /// Nothing in the record says what state it is in.
    pub is_unseen: bool,
}

/// A blocker, as those who wait on it need to know it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BlockerSummary {
    pub key: Key,
    pub title: String,
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    /// Whose it is, where there is more than one team to speak of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
}

/// Finds the items with some keys. Unknown keys are left out.
pub trait Find: Fn(&[Key]) -> Result<Vec<Item>> {}
impl<F: Fn(&[Key]) -> Result<Vec<Item>>> Find for F {}

impl Wait {
    /// Whether a blocking link holds, given what the record has of the item at its other end.
    pub fn through(link: &Link, blocker: Option<&Item>) -> Option<Self> {
        if blocker.is_some_and(|blocker| blocker.visibility == Visibility::Gone) {
            return None;
        }
        // A state on the link came with the waiting item, so it is as fresh as that item is.
        let state = link
            .state
            .as_ref()
            .or(blocker.map(|blocker| &blocker.state));
        // A blocker that we cannot see is not known to be finished.
        state
            .is_none_or(|state| state.category.is_open())
            .then(|| Self {
                key: link.key.clone(),
                is_unseen: state.is_none(),
            })
    }

    /// What to say after its key.
    pub fn remark(&self) -> &'static str {
        if self.is_unseen {
            " (state unknown)"
        } else {
            ""
        }
    }
}

impl BlockerSummary {
    pub fn of(item: &Item, team: Option<&str>) -> Self {
        Self {
            key: item.key.clone(),
            title: item.shown_title().to_owned(),
            state: item.state.name.clone(),
            assignee: item.assignee.as_ref().map(|actor| actor.name.clone()),
            team: team.map(str::to_owned),
        }
    }
}

/// `API-5 Rate limits (In Review, Ben, team Owls)`.
impl fmt::Display for BlockerSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let team = self.team.as_ref().map(|team| format!("team {team}"));
        let facts = [&self.state].into_iter().chain(&self.assignee).chain(&team);
        let facts = text::list(facts.map(|fact| text::shorten(fact, 40)));
        write!(
            f,
            "{} {} ({facts})",
            self.key,
            text::shorten(&self.title, 70)
        )
    }
}

pub fn is_blocking(relation: &Relation, kinds: &[Relation]) -> bool {
    kinds
        .iter()
        .any(|kind| text::same_name(kind.as_str(), relation.as_str()))
}

/// The links of a blocking kind, whether or not they still hold.
pub fn blocking_links<'a>(item: &'a Item, kinds: &[Relation]) -> impl Iterator<Item = &'a Link> {
    item.links
        .iter()
        .filter(|link| is_blocking(&link.relation, kinds))
}

/// What an item waits on by its own links, each once: in rank order, and then those that the record lacks.
pub fn own(item: &Item, kinds: &[Relation], find: &impl Find) -> Result<Vec<Wait>> {
    Ok(holding([item], kinds, find)?
        .into_iter()
        .map(|(wait, _)| wait)
        .collect())
}

/// What keeps an item from starting: its own blockers, and those of the open items above it.
pub fn all(item: &Item, kinds: &[Relation], find: &impl Find) -> Result<Vec<Wait>> {
    let above = ancestors(item, find)?;
    let open = above.iter().filter(|it| it.category().is_open());
    let is_linked =
        |item: &Item, key: &Key| blocking_links(item, kinds).any(|link| link.key == *key);
    let own = HashSet::<&Key>::from_iter(blocking_links(item, kinds).map(|link| &link.key));
    let mut waits = Vec::new();
    for (wait, blocker) in holding([item].into_iter().chain(open), kinds, find)? {
        // Imported backlogs have parents that are blocked by their own children, who must stay free to go.
        let family = match blocker.filter(|_| !own.contains(&wait.key)) {
            Some(inherited) => ancestors(&inherited, find)?,
            None => Vec::new(),
        };
        if !family.iter().any(|it| is_linked(it, &wait.key)) {
            waits.push(wait);
        }
    }
    Ok(waits)
}

/// Nearest first.
pub fn ancestors(item: &Item, find: &impl Find) -> Result<Vec<Item>> {
    let (mut found, mut seen) = (Vec::<Item>::new(), HashSet::from([item.key.clone()]));
    while let Some(parent) = found
        .last()
        .unwrap_or(item)
        .parent
        .clone()
        .filter(|parent| seen.insert(parent.clone()))
    {
        found.extend(find(&[parent])?);
    }
    Ok(found)
}

/// Each wait of some items, with the blocker if the record has it.
fn holding<'a>(
    waiters: impl IntoIterator<Item = &'a Item>,
    kinds: &[Relation],
    find: &impl Find,
) -> Result<Vec<(Wait, Option<Item>)>> {
    let links: Vec<&Link> = waiters
        .into_iter()
        .flat_map(|item| blocking_links(item, kinds))
        .collect();
    let keys: Vec<Key> = links.iter().map(|link| link.key.clone()).collect();
    let mut blockers: HashMap<Key, Item> = find(&keys)?
        .into_iter()
        .map(|item| (item.key.clone(), item))
        .collect();
    let mut waits: Vec<Wait> = links
        .iter()
        .filter_map(|link| Wait::through(link, blockers.get(&link.key)))
        .collect();
    let place = |wait: &Wait| {
        let rank = blockers.get(&wait.key).map(|blocker| &blocker.rank);
        (rank.is_none(), rank)
    };
    waits.sort_by(|a, b| (place(a), &a.key).cmp(&(place(b), &b.key)));
    waits.dedup_by(|a, b| a.key == b.key);
    let with_blocker = |wait: Wait| {
        let blocker = blockers.remove(&wait.key);
        (wait, blocker)
    };
    Ok(waits.into_iter().map(with_blocker).collect())
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.key, self.remark())
    }
}
