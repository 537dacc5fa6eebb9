//! An export names sprints, but gives neither their dates nor which one is running.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use scrumline_core::transfer::SprintChoice;
use scrumline_core::{Category, Item, Result, Sprint, SprintId, SprintState};

use super::columns::Field;
use super::row::Row;

/// The sprints that a file names. Each row goes to [`add`](Self::add) before they are numbered and applied.
#[derive(Default)]
pub struct SprintNames {
    uses: BTreeMap<String, Use>,
    ids: HashMap<String, SprintId>,
}

/// What the rows in a sprint tell of its place among the others.
#[derive(Default)]
struct Use {
    created: Vec<Timestamp>,
    /// The sprints that work was carried over from.
    earlier: Vec<String>,
}

impl SprintNames {
    pub fn add(&mut self, row: &Row, created: impl FnOnce() -> Result<Timestamp>) -> Result<()> {
        if row.cells(Field::Sprint).next().is_none() {
            return Ok(());
        }
        let created = created()?;
        let mut before = None;
        for name in row.cells(Field::Sprint).map(|cell| cell.text) {
            let Use {
                created: times,
                earlier,
            } = self.uses.entry(name.to_owned()).or_default();
            times.push(created);
            if let Some(before) = before.replace(name)
                && !earlier.iter().any(|known| known == before)
            {
                earlier.push(before.to_owned());
            }
        }
        Ok(())
    }

    /// Adds those that `sprints` lacks, oldest first.
    pub fn number(&mut self, sprints: &mut Vec<Sprint>) {
        self.ids = sprints
            .iter()
            .map(|sprint| (sprint.name.clone(), sprint.id))
            .collect();
        let first_id = sprints.iter().map(|sprint| sprint.id.0).max().unwrap_or(0) + 1;
        let mut new = in_order(std::mem::take(&mut self.uses));
        new.retain(|name| !self.ids.contains_key(name));
        for (id, name) in (first_id..).map(SprintId).zip(new) {
            sprints.push(Sprint::future(id, &name));
            self.ids.insert(name, id);
        }
    }

    pub fn apply(&self, row: &Row, item: &mut Item) {
        if row.covers(Field::Sprint) {
            item.sprints = row
                .cells(Field::Sprint)
                .map(|cell| self.ids[cell.text])
                .collect();
            item.sprints.sort_unstable();
            item.sprints.dedup();
        }
    }
}

/// By how often work was carried over into them, and then by the age of their work.
/// Numbers in the names, where all have some, are better evidence than either.
fn in_order(mut uses: BTreeMap<String, Use>) -> Vec<String> {
    let mut names: Vec<_> = uses.keys().cloned().collect();
    if names.iter().all(|name| !numbers(name).is_empty()) {
        names.sort_by_cached_key(|name| numbers(name));
        return names;
    }
    uses.values_mut().for_each(|it| it.created.sort_unstable());
    names.sort_by_key(|name| Reverse(uses[name].created[uses[name].created.len() / 2]));
    let mut ordered = Vec::new();
    let mut placed = HashSet::new();
    while let Some(name) = names.pop() {
        // A sprint's predecessors go first. Each list is used once, so a cycle ends too.
        match uses.remove(&name) {
            Some(Use { earlier, .. }) => names.extend([name].into_iter().chain(earlier)),
            None if placed.insert(name.clone()) => ordered.push(name),
            None => {}
        }
    }
    ordered
}

/// How many of a project's items have each list of sprints and each category.
#[derive(Default)]
pub struct Tally(HashMap<(Vec<SprintId>, Category), usize>);

impl Tally {
    pub fn add(&mut self, sprints: &[SprintId], category: Category) {
        *self.0.entry((sprints.to_vec(), category)).or_default() += 1;
    }
}

/// The numbers in a name, a year first.
fn numbers(name: &str) -> Vec<u64> {
    let mut numbers: Vec<u64> = name
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|run| run.parse().ok())
        .collect();
    numbers.sort_by_key(|number| !(2000..2100).contains(number));
    numbers
}

/// Marks one of the undated `sprints` as running, those before it as closed and those after it as
/// future. If someone has started a sprint here, that one stands and nothing changes.
pub fn choose_sprint(sprints: &mut [Sprint], tally: &Tally) -> Option<SprintChoice> {
    if sprints
        .iter()
        .any(|sprint| sprint.start.is_some() && sprint.state == SprintState::Active)
    {
        return None;
    }
    let mut sprints: Vec<_> = sprints
        .iter_mut()
        .filter(|sprint| sprint.start.is_none())
        .collect();
    if sprints
        .iter()
        .all(|sprint| !numbers(&sprint.name).is_empty())
    {
        sprints.sort_by_cached_key(|sprint| numbers(&sprint.name));
    }
    let places: HashMap<_, _> = sprints
        .iter()
        .enumerate()
        .map(|(place, sprint)| (sprint.id, place))
        .collect();
    // An item counts in its last sprint alone: the others carried it over.
    let mut counts: HashMap<(usize, Category), usize> = HashMap::new();
    for ((held_in, category), items) in &tally.0 {
        if let Some(last) = held_in.iter().filter_map(|id| places.get(id)).max() {
            *counts.entry((*last, *category)).or_default() += items;
        }
    }
    let count = |place: &usize, category| counts.get(&(*place, category)).copied().unwrap_or(0);
    // A sprint is over once a later one has delivered something.
    let first = (0..sprints.len())
        .rfind(|place| count(place, Category::Done) > 0)
        .unwrap_or(0);
    let busiest = (first..sprints.len()).max_by_key(|place| count(place, Category::InProgress))?;
    let (chosen, why) = if count(&busiest, Category::InProgress) > 0 {
        (busiest, "it has the most work in progress")
    } else if let Some(next) =
        (first..sprints.len()).find(|place| count(place, Category::Proposed) > 0)
    {
        (next, "it is the next with work left to do")
    } else {
        (first, "it is the last in which work was finished")
    };
    for (place, sprint) in sprints.iter_mut().enumerate() {
        sprint.state = match place.cmp(&chosen) {
            std::cmp::Ordering::Less => SprintState::Closed,
            std::cmp::Ordering::Equal => SprintState::Active,
            std::cmp::Ordering::Greater => SprintState::Future,
        };
    }
    Some(SprintChoice {
        name: sprints[chosen].name.clone(),
        why: why.to_owned(),
    })
}
