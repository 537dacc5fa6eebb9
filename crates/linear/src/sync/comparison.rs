//! Which issues differ from what we hold.

use std::collections::{BTreeSet, HashMap};

use scrumline_core::{ActorKind, Held, Item, Key, Link};

use super::sweep::Sweep;
use crate::client::Listing;
use crate::convert::Converter;
use crate::optional::Optional;
use crate::wire::{Glance, Relation};

#[derive(Default)]
pub(super) struct Comparison {
    /// The ids of the issues that must be read in full.
    pub wanted: BTreeSet<String>,
    pub trashed: Vec<Held>,
    /// By id, what glances tell of issues.
    pub outlines: HashMap<String, Item>,
}

/// The links that a list of the workspace's relations gives each issue.
struct Listed {
    links: HashMap<Key, Vec<Link>>,
    is_whole: bool,
}

impl Comparison {
    pub fn of(
        converter: &Converter,
        sweep: &Sweep,
        relations: Option<&Listing<Relation>>,
        held: &HashMap<&str, &(Held, Item)>,
        lacking: &BTreeSet<Optional>,
    ) -> Self {
        let listed = relations.map(|listing| Listed {
            links: converter.links_among(&listing.entries),
            is_whole: listing.is_whole,
        });
        let mut comparison = Self {
            wanted: &sweep.faulty | &sweep.missing,
            ..Self::default()
        };
        for (id, glance) in &sweep.glances {
            let held = held.get(id.as_str());
            if glance.is_trashed() {
                comparison
                    .trashed
                    .extend(held.map(|(held, _)| held.clone()));
                continue;
            }
            let Some(mut outline) = converter.outline(glance) else {
                continue;
            };
            let is_as_held = held.is_some_and(|(_, held)| {
                outline.sprints = converter
                    .cycles
                    .with_closed(&outline.sprints, &held.sprints);
                keep_what_is_lacking(&mut outline, held, lacking);
                has_same_fields(&outline, held)
                    && has_same_links(converter, glance, listed.as_ref(), held)
            });
            if !is_as_held {
                comparison.wanted.insert(id.clone());
            }
            comparison.outlines.insert(id.clone(), outline);
        }
        comparison
    }
}

/// A field that Linear would not give is not empty: it stays as it was last read.
pub(super) fn keep_what_is_lacking(item: &mut Item, held: &Item, lacking: &BTreeSet<Optional>) {
    if lacking.contains(&Optional::Releases)
        && item.releases.iter().all(|it| held.releases.contains(it))
    {
        item.releases.clone_from(&held.releases);
    }
    if lacking.contains(&Optional::Delegates) && item.assignee.is_none() {
        item.assignee = held
            .assignee
            .clone()
            .filter(|it| it.kind == ActorKind::Agent);
    }
    if lacking.contains(&Optional::Labels) && item.labels.iter().all(|it| held.labels.contains(it))
    {
        item.labels.clone_from(&held.labels);
    }
    if lacking.contains(&Optional::Order) {
        item.rank.clone_from(&held.rank);
    }
}

fn has_same_fields(outline: &Item, held: &Item) -> bool {
    let with_the_rest = Item {
        title: held.title.clone(),
        item_type: held.item_type.clone(),
        links: held.links.clone(),
        created: held.created,
        // A blocker's end moves our stamp, and not Linear's.
        updated: outline.updated.max(held.updated),
        ..outline.clone()
    };
    with_the_rest == *held
}

fn has_same_links(
    converter: &Converter,
    glance: &Glance,
    listed: Option<&Listed>,
    held: &Item,
) -> bool {
    let (links, is_whole) = match listed {
        _ if glance.inverse_relations.is_some() => match converter.links(glance) {
            Some(links) => (
                Vec::from_iter(links.into_iter().map(|(link, _)| link)),
                true,
            ),
            // It has more than a glance shows.
            None => return false,
        },
        // The list may leave out the relations of an archived issue.
        Some(listed) if glance.archived_at.is_none() => (
            listed.links.get(&held.key).cloned().unwrap_or_default(),
            listed.is_whole,
        ),
        _ => return true,
    };
    let is_within = |some: &[Link], all: &[Link]| some.iter().all(|link| all.contains(link));
    is_within(&links, &held.links) && (!is_whole || is_within(&held.links, &links))
}
