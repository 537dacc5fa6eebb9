//! Beads' dependencies as parents and links. Beads are known here by their places in the file.

use std::collections::{HashMap, HashSet};

use scrumline_core::{Item, Key, Level, Link, Relation, text};
use scrumline_jira::csv::fold;

use super::file::Entry;
use crate::transfer::import::cycles::closing_edges;
use crate::transfer::import::outcome::Outcome;

pub(super) struct Relations<'a> {
    keys: &'a [Key],
    in_file: HashSet<&'a Key>,
    /// By child.
    parents: HashMap<usize, usize>,
    with_children: HashSet<usize>,
    /// Both ends of each link, in the order of `near`.
    ends: Vec<End>,
}

struct End {
    near: usize,
    relation: Relation,
    far: usize,
}

impl<'a> Relations<'a> {
    /// `keys` holds the key of each of `entries`.
    pub fn of(entries: &[Entry], keys: &'a [Key], outcome: &mut Outcome) -> Self {
        let places: HashMap<&str, usize> = entries
            .iter()
            .enumerate()
            .map(|(place, it)| (it.id.as_str(), place))
            .collect();
        let mut parents = HashMap::new();
        let mut ends = Vec::new();
        let mut dangling = Vec::new();
        let mut second_parents = Vec::new();
        for (near, entry) in entries.iter().enumerate() {
            let mut dependencies = Vec::from_iter(&entry.dependencies);
            // Of several parents, the one that the id names comes first: bd-a3f8 for bd-a3f8.1.
            dependencies.sort_by_key(|on| {
                entry
                    .id
                    .rsplit_once('.')
                    .is_none_or(|(parent, _)| parent != on.depends_on_id)
            });
            for dependency in dependencies {
                let Some(&far) = places
                    .get(dependency.depends_on_id.as_str())
                    .filter(|far| **far != near)
                else {
                    dangling.push(pair(&entry.id, &dependency.depends_on_id));
                    continue;
                };
                let is_parent = matches!(fold(&dependency.kind).as_str(), "parentchild" | "parent");
                if is_parent && *parents.entry(near).or_insert(far) == far {
                    continue;
                }
                second_parents
                    .extend(is_parent.then(|| pair(&entry.id, &dependency.depends_on_id)));
                let (forward, backward) = relations(&dependency.kind);
                ends.extend([
                    End {
                        near,
                        relation: forward,
                        far,
                    },
                    End {
                        near: far,
                        relation: backward,
                        far: near,
                    },
                ]);
            }
        }
        ends.sort_unstable_by_key(|end| (end.near, end.far));
        let cut = cut_blocking_cycles(&mut ends, entries.len());
        let cut: Vec<_> = cut
            .into_iter()
            .map(|(near, far)| pair(&entries[near].id, &entries[far].id))
            .collect();
        outcome.note(
            "Dependencies on no other issue in the file, left out",
            &dangling,
        );
        outcome.note("Second parents, kept as links", &second_parents);
        outcome.note("Blockers kept as plain links, to end a cycle", &cut);
        Self {
            keys,
            in_file: keys.iter().collect(),
            with_children: parents.values().copied().collect(),
            parents,
            ends,
        }
    }

    pub fn has_cycle_of_parents(&self) -> bool {
        let parent = |child| Vec::from_iter(self.parents.get(&child).copied());
        !closing_edges((0..self.keys.len()).map(parent).collect()).is_empty()
    }

    /// The file speaks only of its own issues, so the item's ties to others stay.
    pub fn apply(&self, place: usize, item: &mut Item) {
        let outside = item
            .parent
            .take()
            .filter(|parent| !self.in_file.contains(parent));
        item.parent = self
            .parents
            .get(&place)
            .map(|parent| self.keys[*parent].clone())
            .or(outside);
        item.links.retain(|link| !self.in_file.contains(&link.key));
        let first = self.ends.partition_point(|end| end.near < place);
        let ends = self.ends[first..]
            .iter()
            .take_while(|end| end.near == place);
        item.links
            .extend(ends.map(|end| Link::new(end.relation.clone(), self.keys[end.far].clone())));
        item.sort_links();
        // A feature is a piece of work in beads, and groups others only if it has children.
        if item.item_type.name == "Feature"
            && !item.is_record()
            && self.with_children.contains(&place)
        {
            item.item_type.level = Level::Epic;
        }
    }
}

/// What a dependency of this kind is to the bead that has it, and to the one that it names.
fn relations(kind: &str) -> (Relation, Relation) {
    let other = |phrase: &str| Relation::Other(phrase.to_owned());
    match fold(kind).as_str() {
        "parentchild" | "parent" => (other("is also part of"), other("also includes")),
        "blocks" | "conditionalblocks" | "waitsfor" => (Relation::BlockedBy, Relation::Blocks),
        "related" | "relatesto" => (other("relates to"), other("relates to")),
        "discoveredfrom" => (other("was discovered from"), other("led to")),
        _ => {
            let phrase = text::one_line(&kind.replace('-', " "));
            (other(&phrase), Relation::inward(&phrase))
        }
    }
}

/// Turns one blocking link of each cycle into a plain one, and returns the blocked beads and their blockers.
fn cut_blocking_cycles(ends: &mut [End], beads: usize) -> Vec<(usize, usize)> {
    let mut blockers = vec![Vec::new(); beads];
    for end in ends
        .iter()
        .filter(|end| end.relation == Relation::BlockedBy)
    {
        blockers[end.near].push(end.far);
    }
    let cut = closing_edges(blockers);
    let is_cut: HashSet<_> = cut.iter().copied().collect();
    for end in ends {
        let edge = match end.relation {
            Relation::BlockedBy => (end.near, end.far),
            Relation::Blocks => (end.far, end.near),
            Relation::Other(_) => continue,
        };
        if is_cut.contains(&edge) {
            end.relation = Relation::Other("is in a blocking cycle with".to_owned());
        }
    }
    cut
}

fn pair(id: &str, depends_on: &str) -> String {
    text::one_line(&format!("{id} on {depends_on}"))
}
