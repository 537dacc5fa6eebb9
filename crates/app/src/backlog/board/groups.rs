//! Dividing lanes by Epic, release, assignee and so on.

use std::collections::BTreeMap;

use scrumline_api::backlog::{GROUPS_ON_A_PAGE, Group, MOST_GROUPED};
use scrumline_core::item_query::{
    EpicChoice, FieldValue, Grouping, NONE, asking_for, is_none, name_asked_for,
};
use scrumline_core::{ItemQuery, Key, Points, Result, text};
use scrumline_store::Reader;
use scrumline_store::items::{self, Sketch};
use scrumline_store::work::Work;

use super::lineage::Lineage;
use super::outline::Outline;

pub(super) struct Divided {
    /// For each group of the page, one for each of the lanes that were divided.
    pub outlines: Vec<Outline>,
    /// On all pages.
    pub groups: usize,
    /// Some lane had more items than are put in groups.
    pub is_cut: bool,
}

/// What sorts the groups, and tells one from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    is_the_rest: bool,
    /// What comes before the name, such as an Epic's rank.
    precedence: String,
    folded_value: String,
}

struct Heading {
    value: Option<String>,
    name: String,
    precedence: String,
}

struct Members {
    group: Group,
    /// For each lane, in its order.
    keys: Vec<Vec<Key>>,
}

pub(super) fn divide(
    tx: &Reader,
    work: Work,
    lanes: &[Outline],
    by: Grouping,
    skip: usize,
) -> Result<Divided> {
    let mut groups: BTreeMap<Place, Members> = BTreeMap::new();
    let mut is_cut = false;
    for (nth, lane) in lanes.iter().enumerate() {
        let mut sketches =
            items::sketches(tx, work, &lane.query, lane.window(0, MOST_GROUPED + 1), by)?;
        is_cut |= sketches.len() > MOST_GROUPED;
        sketches.truncate(MOST_GROUPED);
        let inherits = matches!(by, Grouping::Epic | Grouping::Release);
        let lineage = Lineage::load(
            tx,
            sketches
                .iter()
                .filter(|_| inherits)
                .flat_map(|it| &it.parent),
        )?;
        for sketch in &sketches {
            for heading in headings(sketch, by, &lineage, &lane.query) {
                let members = groups.entry(heading.place()).or_insert_with(|| Members {
                    group: Group {
                        by,
                        value: heading.value,
                        name: heading.name,
                        total: 0,
                        points: Points::ZERO,
                    },
                    keys: vec![Vec::new(); lanes.len()],
                });
                members.add(nth, sketch);
            }
        }
    }
    let count = groups.len();
    let mut outlines = Vec::new();
    for Members { group, keys } in groups.into_values().skip(skip).take(GROUPS_ON_A_PAGE) {
        for (lane, keys) in lanes.iter().zip(keys) {
            outlines.push(Outline {
                query: narrowed(lane.query.clone(), &group)?,
                total: keys.len(),
                group: Some(group.clone()),
                members: Some(keys),
                ..lane.clone()
            });
        }
    }
    Ok(Divided {
        outlines,
        groups: count,
        is_cut,
    })
}

impl Members {
    fn add(&mut self, lane: usize, sketch: &Sketch) {
        // An item may have one label in two spellings.
        if self.keys[lane].last() != Some(&sketch.key) {
            self.keys[lane].push(sketch.key.clone());
            self.group.total += 1;
            self.group.points = self.group.points + sketch.points.unwrap_or_default();
        }
    }
}

/// At least one. An item with several labels or releases is under each, or under the one that the query asks for.
fn headings(sketch: &Sketch, by: Grouping, lineage: &Lineage, query: &ItemQuery) -> Vec<Heading> {
    let parent = sketch.parent.as_ref();
    let mut headings: Vec<Heading> = match by {
        Grouping::Epic => Vec::from_iter(lineage.epic(parent).map(|epic| Heading {
            value: Some(epic.key.to_string()),
            name: epic.shown_title().to_owned(),
            precedence: epic.rank.as_str().to_owned(),
        })),
        Grouping::Release if sketch.values.is_empty() => {
            let inherited = lineage.releases(&sketch.key.project(), parent);
            inherited.iter().map(|name| Heading::named(name)).collect()
        }
        _ => sketch.values.iter().map(Heading::of).collect(),
    };
    let asked = match by {
        Grouping::Label => query.label.as_deref().and_then(name_asked_for),
        Grouping::Release => query.release.as_deref().and_then(name_asked_for),
        _ => None,
    };
    let is_asked_for = |value: &str| asked.is_none_or(|asked| text::same_name(asked, value));
    let means_none = |value: &str| by == Grouping::Priority && is_none(value);
    headings.retain(|heading| {
        heading
            .value
            .as_deref()
            .is_some_and(|value| !means_none(value) && is_asked_for(value))
    });
    if headings.is_empty() {
        headings.push(Heading {
            value: None,
            name: name_of_the_rest(by).to_owned(),
            precedence: String::new(),
        });
    }
    headings
}

impl Heading {
    fn named(name: &str) -> Self {
        Self {
            value: Some(name.to_owned()),
            name: name.to_owned(),
            precedence: String::new(),
        }
    }

    fn of(value: &FieldValue) -> Self {
        let ranked = |name: &str, precedence: u8| Self {
            precedence: precedence.to_string(),
            ..Self::named(name)
        };
        match value {
            FieldValue::State(state) => ranked(&state.name, state.category as u8),
            FieldValue::Priority(priority) => ranked(&priority.name, priority.urgency as u8),
            FieldValue::Points(points) => Self::named(&points.to_string()),
            FieldValue::Assignee(actor) => Self::named(&actor.name),
            FieldValue::Type(name) | FieldValue::Label(name) | FieldValue::Release(name) => {
                Self::named(name)
            }
        }
    }

    fn place(&self) -> Place {
        Place {
            is_the_rest: self.value.is_none(),
            precedence: self.precedence.clone(),
            folded_value: text::folded(self.value.as_deref().unwrap_or_default()),
        }
    }
}

fn name_of_the_rest(by: Grouping) -> &'static str {
    match by {
        Grouping::Epic => "No Epic",
        Grouping::Release => "No release",
        Grouping::Assignee => "Unassigned",
        Grouping::Priority => "No priority",
        Grouping::Label => "No label",
        Grouping::Type | Grouping::State => "None",
    }
}

/// The query that finds a group's items alone.
fn narrowed(mut query: ItemQuery, group: &Group) -> Result<ItemQuery> {
    let value = group.value.as_deref().unwrap_or(NONE).to_owned();
    let quoted = group.value.as_deref().map_or(NONE.to_owned(), asking_for);
    match group.by {
        Grouping::Epic => {
            query.epic = Some(value.parse::<EpicChoice>()?);
            query.nearest_epic = group.value.is_some();
        }
        Grouping::Release => query.release = Some(quoted),
        Grouping::Assignee => query.assignee = Some(quoted),
        Grouping::Priority => query.priority = Some(value),
        Grouping::Type => query.item_type = Some(value),
        Grouping::State => {
            // Naming a state would bring finished items in.
            query.open = !query.reaches_finished();
            query.state = Some(value);
        }
        Grouping::Label => query.label = Some(quoted),
    }
    Ok(query)
}
