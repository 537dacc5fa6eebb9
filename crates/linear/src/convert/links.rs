//! Relations as links. An issue's blockers are its inverse relations.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_core::{BlockerMove, Change, History, Item, Key, Link, Relation};

use super::converter::Converter;
use crate::wire::{self, FarEnd, Glance, RelationChange, RelationType};

const RELATES_TO: &str = "relates to";
const DUPLICATES: &str = "duplicates";
const IS_DUPLICATED_BY: &str = "is duplicated by";

/// Which end of a relation an issue is.
#[derive(Clone, Copy)]
enum Side {
    Issue,
    RelatedIssue,
}

impl Converter<'_> {
    /// Each with when it was made. `None` unless the glance has all of them.
    pub fn links(&self, glance: &Glance) -> Option<Vec<(Link, Timestamp)>> {
        let inverse = glance.inverse_relations.as_ref()?;
        let own = glance.relations.as_ref();
        if inverse.next.is_some() || own.is_some_and(|page| page.next.is_some()) {
            return None;
        }
        let mut own = Vec::from_iter(own.into_iter().flat_map(|page| &page.entries));
        if own.is_empty() {
            let apart = self.relations_apart.get(glance.identifier.as_str());
            own = apart.cloned().unwrap_or_default();
        }
        let own = own.into_iter().map(|it| (it, Side::Issue));
        let all = own.chain(inverse.entries.iter().map(|it| (it, Side::RelatedIssue)));
        let links = all.filter_map(|(it, side)| Some((self.link(it, side)?, it.created_at)));
        Some(links.collect())
    }

    /// When other teams' blockers were finished and reopened, by their own dates and by the issue's history.
    pub(super) fn add_blocker_moves(&self, issue: &wire::Issue, history: &mut History) {
        let relations = issue
            .glance
            .inverse_relations
            .iter()
            .flat_map(|page| &page.entries);
        let blocking = relations.filter(|it| matches!(it.kind, RelationType::Blocks));
        for blocker in blocking.filter_map(|it| it.issue.as_ref()) {
            let Some(key) = self.key(&blocker.identifier) else {
                continue;
            };
            let mut moves = Vec::new();
            // Linear gives the newest first.
            for entry in issue.history.entries.iter().rev() {
                let changes = entry.relation_changes.iter().flatten();
                for change in changes.filter(|it| it.identifier == blocker.identifier) {
                    let finishes = match change.code.as_str() {
                        "br" => true,
                        "bo" => false,
                        _ => continue,
                    };
                    let at = entry.created_at;
                    moves.push(BlockerMove { at, finishes });
                }
            }
            let finished = blocker.completed_at.or(blocker.canceled_at);
            moves.extend(finished.map(|at| BlockerMove { at, finishes: true }));
            history.add_blocker_moves(&key, moves);
        }
    }

    /// The links of each of the team's issues, from a list of the workspace's relations.
    pub fn links_among(&self, relations: &[wire::Relation]) -> HashMap<Key, Vec<Link>> {
        let mut links: HashMap<Key, Vec<Link>> = HashMap::new();
        for relation in relations {
            for (end, side) in [
                (&relation.issue, Side::Issue),
                (&relation.related_issue, Side::RelatedIssue),
            ] {
                let key = end.as_ref().and_then(|end| self.key(&end.identifier));
                if let Some(key) = key.filter(|key| key.is_in(self.project)) {
                    links
                        .entry(key)
                        .or_default()
                        .extend(self.link(relation, side));
                }
            }
        }
        links
    }

    /// `after` is the item just after the change. A change that does not fit it names an issue that is gone.
    pub(super) fn link_change(&self, change: &RelationChange, after: &Item) -> Option<Change> {
        let (verb, noun) = change.code.split_at_checked(1)?;
        let relation = match noun {
            "b" => Relation::BlockedBy,
            "x" => Relation::Blocks,
            "r" => other(RELATES_TO),
            "d" => other(DUPLICATES),
            "m" => other(IS_DUPLICATED_BY),
            _ => return None,
        };
        let key = self.key(&change.identifier)?;
        let is_linked = after.links.iter().any(|link| link.is(&relation, &key));
        match verb {
            "a" if is_linked => Some(Change::Linked { relation, key }),
            "r" if !is_linked => Some(Change::Unlinked { relation, key }),
            _ => None,
        }
    }

    fn link(&self, relation: &wire::Relation, side: Side) -> Option<Link> {
        let far_end = match side {
            Side::Issue => &relation.related_issue,
            Side::RelatedIssue => &relation.issue,
        };
        let far_end: &FarEnd = far_end.as_ref().filter(|it| it.trashed != Some(true))?;
        let relation = match (relation.kind, side) {
            (RelationType::Blocks, Side::Issue) => Relation::Blocks,
            (RelationType::Blocks, Side::RelatedIssue) => Relation::BlockedBy,
            (RelationType::Duplicate, Side::Issue) => other(DUPLICATES),
            (RelationType::Duplicate, Side::RelatedIssue) => other(IS_DUPLICATED_BY),
            (RelationType::Related, _) => other(RELATES_TO),
            (RelationType::Other, _) => return None,
        };
        let key = self.key(&far_end.identifier)?;
        Some(Link {
            relation,
            state: (!key.is_in(self.project)).then(|| far_end.state.state()),
            key,
        })
    }
}

fn other(phrase: &str) -> Relation {
    Relation::Other(phrase.to_owned())
}
