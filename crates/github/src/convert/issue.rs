//! Putting an issue's fields and events together.

use scrumline_core::{Change, Comment, Event, FullItem, History, Item, Key, Rank};
use scrumline_source::{Remark, add_comments};

use super::context::{Context, login_of};
use super::course::{Course, Edit, Turn};
use super::planning::Planning;
use super::state::States;
use super::{departure, labels, levels, relations};
use crate::documents::Part;
use crate::fetch::Read;
use crate::notes::{self, Departure};
use crate::wire::Deed;

/// Issues that are not on the board rank below all that are.
const BELOW_THE_BOARD: usize = 1_000_000_000;

/// `rank` is its card's, and `noted` is from its last reading. `None` if its status has not been explained.
pub(crate) fn full_item(
    context: &Context,
    read: &Read,
    rank: Option<Rank>,
    held: Option<&History>,
    noted: &notes::Issue,
) -> Option<(FullItem, Option<Departure>)> {
    let issue = &read.issue;
    let created = issue.created_at;
    let held_item = held.map(|held| &held.item);
    let held_if = |part: Part| held_item.filter(|_| read.erred.contains(&part));
    let deeds = deeds(context, read);

    let logins = issue
        .assignees
        .entries
        .iter()
        .map(|who| login_of(who).to_owned());
    let assignees = Course::of_deeds(logins.collect(), &deeds, |deed| match deed {
        Deed::AssignedEvent { assignee } => {
            Some(Edit::Add(login_of(assignee.as_ref()?).to_owned()))
        }
        Deed::UnassignedEvent { assignee } => {
            Some(Edit::Remove(login_of(assignee.as_ref()?).to_owned()))
        }
        _ => None,
    });
    let assignee = assignees.map(|logins| logins.first().map(|login| context.assignee(login)));
    let names = issue.labels.entries.iter().map(|label| label.name.clone());
    let labels = Course::of_deeds(names.collect(), &deeds, |deed| match deed {
        Deed::LabeledEvent { label } => Some(Edit::Add(label.name.clone())),
        Deed::UnlabeledEvent { label } => Some(Edit::Remove(label.name.clone())),
        _ => None,
    });
    let milestone = Vec::from_iter(issue.milestone.iter().map(|it| it.title.clone()));
    let releases = Course::of_deeds(
        held_if(Part::Milestone).map_or(milestone, |it| it.releases.clone()),
        &deeds,
        |deed| match deed {
            Deed::MilestonedEvent { milestone_title } => Some(Edit::Add(milestone_title.clone())),
            Deed::DemilestonedEvent { milestone_title } => {
                Some(Edit::Remove(milestone_title.clone()))
            }
            _ => None,
        },
    );
    let left = departure::time(context, read, held, noted, &deeds);
    let state = States {
        context,
        read,
        held,
        left,
        deeds: &deeds,
        assigned: assignee.map(Option::is_some),
    }
    .course()?;
    let departure = left.map(|at| departure::of(at, &state, held, noted));
    let parent = relations::parent(context, read, held_item, &deeds);
    let flagged = labels.map(|it| labels::is_flagged(it));
    let planning = context.layout.map(|layout| Planning {
        context,
        layout,
        read,
        held,
        departure,
        had_left: noted.departure.is_some(),
    });
    let planning = planning.as_ref();
    let sprints = planning
        .map_or_else(|| Course::new(Vec::new()), Planning::sprints)
        .beginning_at(created);
    let points = planning
        .map_or_else(|| Course::new(None), Planning::points)
        .beginning_at(created);
    let due = planning.map_or_else(|| Course::new(None), Planning::due);
    let priority = planning
        .and_then(Planning::priority)
        .unwrap_or_else(|| labels.map(|it| labels::priority(it)));

    let mut item = Item {
        rank: rank.unwrap_or_else(|| Rank::nth(BELOW_THE_BOARD + issue.number as usize)),
        assignee: assignee.now().clone(),
        labels: labels.now().clone(),
        releases: releases.now().clone(),
        parent: parent.now().clone(),
        links: relations::links(context, read, held_item),
        flagged: *flagged.now(),
        sprints: sprints.now().clone(),
        points: *points.now(),
        due: *due.now(),
        priority: priority.now().clone(),
        ..Item::new(
            Key::new(context.names.project, issue.number),
            &issue.title,
            state.now().clone(),
            created,
        )
    };
    item.sort_links();
    let given_type = issue.issue_type.as_ref().map(|it| it.name.as_str());
    let held_type = held_if(Part::Type).map(|it| it.item_type.name.as_str());
    let type_name = given_type
        .or(held_type)
        .or_else(|| labels::type_name(&item.labels));
    let is_parent = context.families.contains_key(&issue.id);
    item.item_type = levels::own_type(type_name, issue, &item, is_parent);

    let author = context.author(issue.author.as_ref(), issue.author_association);
    let mut events = vec![Event {
        at: created,
        actor: author,
        change: Change::Created,
    }];
    events.extend(text_events(context, read, &deeds));
    events.extend(assignee.events(|from, to| [Change::Assignee { from, to }]));
    events.extend(labels.events(|from, to| [Change::Labels { from, to }]));
    events.extend(flagged.events(|_, to| {
        [if to {
            Change::Flagged
        } else {
            Change::Unflagged
        }]
    }));
    events.extend(priority.events(|from, to| [Change::Priority { from, to }]));
    events.extend(releases.events(|from, to| [Change::Releases { from, to }]));
    events.extend(parent.events(|from, to| [Change::Parent { from, to }]));
    events.extend(relations::blocker_events(context, &item, &deeds));
    events.extend(points.events(|from, to| [Change::Points { from, to }]));
    events.extend(due.events(|from, to| [Change::Due { from, to }]));
    events.extend(sprints.events(|from, to| [Change::Sprints { from, to }]));
    events.extend(state.events(|from, to| [Change::State { from, to }]));
    events
        .iter_mut()
        .for_each(|event| event.at = event.at.max(created));
    events.sort_by_key(|event| event.at);

    let stamps = read
        .card
        .iter()
        .map(|card| card.times.updated_at)
        .chain(events.last().map(|event| event.at));
    item.updated = stamps.fold(issue.updated_at, Ord::max);
    let mut full_item = FullItem {
        history: History { item, events },
        source_id: Some(issue.id.clone()),
        description: issue.body.replace("\r\n", "\n"),
        comments: Vec::new(),
    };
    relations::add_blocker_moves(context, read, &mut full_item.history);
    add_comments(
        &mut full_item,
        remarks(context, read),
        &scrumline_source::account("github", context.login),
    );
    Some((full_item, departure))
}

/// The timeline, oldest first.
fn deeds<'a>(context: &Context, read: &'a Read) -> Vec<Turn<&'a Deed>> {
    let entries = read.issue.timeline_items.entries.iter();
    let deeds = entries.filter_map(|entry| {
        Some(Turn {
            at: entry.created_at?,
            actor: context.actor(entry.actor.as_ref()),
            to: &entry.deed,
        })
    });
    let mut deeds = Vec::from_iter(deeds);
    deeds.sort_by_key(|deed| deed.at);
    deeds
}

/// Each change of the title, and the last of the description.
fn text_events(context: &Context, read: &Read, deeds: &[Turn<&Deed>]) -> Vec<Event> {
    let mut events = Vec::new();
    for Turn { at, actor, to } in deeds {
        if let Deed::RenamedTitleEvent {
            previous_title,
            current_title,
        } = to
        {
            let change = Change::Title {
                from: previous_title.clone(),
                to: current_title.clone(),
            };
            events.push(Event {
                at: *at,
                actor: actor.clone(),
                change,
            });
        }
    }
    if let Some(at) = read.issue.last_edited_at {
        let change = Change::Edited {
            field: "description".to_owned(),
        };
        events.push(Event {
            at,
            actor: context.actor(read.issue.editor.as_ref()),
            change,
        });
    }
    events
}

fn remarks(context: &Context, read: &Read) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for entry in &read.issue.timeline_items.entries {
        let (Deed::IssueComment(comment), Some(at)) = (&entry.deed, entry.created_at) else {
            continue;
        };

        let author = context.author(entry.actor.as_ref(), comment.author_association);
        remarks.push(Remark {
            comment: Comment {
                at,
                author,
                text: comment.body.replace("\r\n", "\n"),
            },
            edited: comment.last_edited_at,
        });
    }
    remarks
}
