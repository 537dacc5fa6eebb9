//! An item as a card of the board or a row of a list. The stylesheet tells the two apart.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::backlog::{BoardCard, Flag, ItemView, Lane, Layout};
use scrumline_core::item_query::{Grouping, NONE, asking_for};
use scrumline_core::{Key, Sprint, Urgency, text};
use serde_json::{Map, Value};

use super::filters;
use super::parts::{self, icon};
use super::visit::Visit;

const MOST_LABELS: usize = 2;

/// The cards of a lane that is in this layout.
pub(super) fn list(visit: &Visit, lane: &Lane, layout: Layout, today: Date) -> Markup {
    list_with(visit, lane, layout, today, &HashMap::new())
}

/// Likewise, with something to draw `above` some of them.
pub(super) fn list_with(
    visit: &Visit,
    lane: &Lane,
    layout: Layout,
    today: Date,
    above: &HashMap<Key, Markup>,
) -> Markup {
    let can_edit = visit.can_edit();
    let sets = sets(lane, layout);
    let can_move = can_edit && (lane.is_ranked || !sets.is_empty());
    let grouping = lane.group.as_ref().map(|group| group.by);
    // An item can be in several of these groups.
    let suffix = matches!(grouping, Some(Grouping::Label | Grouping::Release))
        .then(|| format!("-in-{}", id_of(lane)));
    html! {
        ol  class=(if lane.state.is_some() { "cards" } else { "rows" })
            data-sets=[can_move.then(|| Value::from(sets).to_string())]
            data-ranked[can_move && lane.is_ranked]
        {
            @for card in &lane.cards {
                @let key = &card.item.key;
                li id={ (key) (suffix.as_deref().unwrap_or_default()) } draggable=[can_move.then_some("true")] {
                    @if let Some(line) = above.get(key) { (line) }
                    @if can_edit {
                        input.pick type="checkbox" form="bulk" name="keys" value=(key) aria-label={ "Select " (key) };
                    }
                    (face(&card.item, lane.state.is_none(), details(card, grouping, today)))
                }
            }
        }
    }
}

/// It is made from what the lane holds, so it stays the same wherever the lane is.
pub(super) fn id_of(lane: &Lane) -> String {
    let mut hasher = DefaultHasher::new();
    let group = lane
        .group
        .as_ref()
        .map(|group| group.value.as_deref().map(text::folded));
    (&lane.state, group).hash(&mut hasher);
    format!("lane-{:x}", hasher.finish() as u32)
}

/// The fields that a card gets by being dropped in the lane.
fn sets(lane: &Lane, layout: Layout) -> Map<String, Value> {
    let mut fields = Map::new();
    if let Some(state) = &lane.state {
        fields.insert("state".to_owned(), state.name.as_str().into());
    }
    if let Some(group) = &lane.group {
        let field = if group.by == Grouping::Epic {
            "parent"
        } else {
            group.by.as_str()
        };
        let value = group.value.as_deref();
        // A label is added or removed, so no word stands for none.
        let value = match group.by {
            Grouping::Label => value.unwrap_or_default().to_owned(),
            _ => value.map_or(NONE.to_owned(), asking_for),
        };
        fields.insert(field.to_owned(), value.into());
    } else if layout == Layout::Sprints {
        let sprint = lane
            .sprint
            .as_ref()
            .map_or(NONE.to_owned(), Sprint::id_reference);
        fields.insert("sprint".to_owned(), sprint.into());
    }
    fields
}

/// A list with no flags, which cannot be rearranged.
pub(super) fn plain_rows(items: &[ItemView]) -> Markup {
    let state = |item: &ItemView| {
        html! {
            span.tag { (item.state) }
        }
    };
    html! {
        ol.rows {
            @for item in items {
                li id={ "row-" (item.key) } { (face(item, true, state(item))) }
            }
        }
    }
}

fn face(item: &ItemView, shows_state: bool, details: Markup) -> Markup {
    html! {
        @if shows_state {
            span.mark role="img" aria-label=(item.state) title=(item.state) {
                (parts::category_icon(item.category))
            }
        }
        span.key { (item.key) }
        a.title href={ "/items/" (item.key) } { (parts::short_title(&item.title)) }
        span.tags { (details) }
        @match item.points {
            Some(points) => span.points title="Points" { (points) },
            None => span.points {},
        }
        @match item.assignee.as_ref().zip(item.assignee_kind) {
            Some((name, kind)) => (parts::avatar(name, kind)),
            None => span.avatar {},
        }
    }
}

/// What the heading of its group says is left out. A tag's second class is the field that a click on it edits.
fn details(card: &BoardCard, grouping: Option<Grouping>, today: Date) -> Markup {
    let BoardCard {
        item,
        urgency,
        flag,
        epic,
        inherited_releases,
    } = card;
    let is_open = item.category.is_open();
    let release = item.releases.iter().chain(inherited_releases).next();
    html! {
        @match flag {
            Some(Flag::Blocked(why)) => span.flag.bad {
                (icon("flag"))
                span.sr { "Blocked: " }
                (parts::capitalised(why))
            },
            Some(Flag::Silent(why)) => span.flag.warn {
                (icon("clock"))
                span.sr { "Silent: " }
                (parts::capitalised(why))
            },
            Some(Flag::Waiting(why)) => span.flag { (icon("clock")) "Waits " (why) },
            None => {}
        }
        @if let Some(priority) = item.priority.as_ref().filter(|_| urgency.is_high() && is_open) {
            span.tag.is-priority.urgent[*urgency == Urgency::Highest] { (icon("up")) (text::shorten(priority, 20)) }
        }
        @if !["Task", "Story"].contains(&item.item_type.as_str()) {
            span.tag.is-type { (text::shorten(&item.item_type, 20)) }
        }
        @if let Some(due) = item.due.filter(|_| is_open) {
            span.tag.is-due.urgent[due < today] { "Due " (parts::day(due)) }
        }
        @for label in item.labels.iter().take(MOST_LABELS) {
            span.tag.is-label { (text::shorten(label, 20)) }
        }
        @if let Some(epic) = epic.as_ref().filter(|_| grouping != Some(Grouping::Epic)) {
            span.tag.is-parent title={ "Part of " (epic.key) } { (text::shorten(&epic.title, 24)) }
        }
        @if let Some(release) = release.filter(|_| grouping != Some(Grouping::Release)) {
            span.tag.is-release title="Release" { (text::shorten(release, 20)) }
        }
    }
}

/// Leads to all of a lane's items, if it shows only some.
pub(super) fn more(visit: &Visit, lane: &Lane) -> Markup {
    let hidden = lane.total.saturating_sub(lane.cards.len());
    html! {
        @if hidden > 0 {
            a.more href=(filters::href(visit, "/items", &lane.query)) { (hidden) " more" }
        }
    }
}

pub(super) fn mirror_note(visit: &Visit) -> Markup {
    let project = visit.project().ok();
    html! {
        @if visit.is_mirror() {
            span.tag { "Read-only mirror" }
            @if let Some(project) = &project && let Some(url) = project.url() {
                a.button href=(url) { "Open in " (project.source_words()) (icon("out")) }
            }
        }
    }
}
