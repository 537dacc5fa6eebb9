//! Adding an item by its title alone, and showing it even where the list has no place for it.

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::backlog::{Board, BoardCard, CreateItem, GetBoard, Lane, Layout};
use scrumline_core::item_query::{EpicChoice, KeySet, is_none, name_asked_for};
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{ItemQuery, Key, Result, Sprint, Urgency};

use super::cards;
use super::filters::Listing;
use super::parts::icon;
use super::visit::Visit;

/// What the visitor has just added and the lanes do not show, because they are long or filtered.
pub(super) struct Added {
    cards: Vec<BoardCard>,
    today: Date,
}

/// What is added in a lane is given the fields that the lane asks for, so that it belongs there.
pub(super) fn form(visit: &Visit, lane: &Lane, sprint: Option<&Sprint>) -> Markup {
    let query = &lane.query;
    let place = match (&lane.group, sprint) {
        (Some(group), _) => &group.name,
        (None, Some(sprint)) => &sprint.name,
        (None, None) => "the backlog",
    };
    let id = match lane.group {
        Some(_) => cards::id_of(lane),
        None => sprint.map_or(0, |sprint| sprint.id.0).to_string(),
    };
    let chosen = visit
        .workflows()
        .item_type(query.item_type.as_deref().unwrap_or_default());
    let chosen = chosen
        .as_ref()
        .map_or(USUAL_TYPE, |item_type| &item_type.name);
    html! {
        form.add id={ "add-" (id) } method="post" action=(action(visit)) data-says="Added" {
            (icon("plus"))
            input
                name="title"
                required
                maxlength="500"
                placeholder="Add an item"
                aria-label={ "Add an item to " (place) }
                autocomplete="off"
                data-key="c";
            select name="type" aria-label="Type of the new item" {
                @for name in visit.workflows().type_names() {
                    option selected[name == chosen] { (name) }
                }
            }
            @if let Some(sprint) = sprint {
                input type="hidden" name="sprint" value=(sprint.id_reference());
            }
            @for (name, value) in fields_asked_for(query) {
                input type="hidden" name=(name) value=(value);
            }
        }
    }
}

/// With no script, the form comes back to this page with the new item as the one that was just added.
fn action(visit: &Visit) -> String {
    let pairs = visit.uri.query().unwrap_or_default().split('&');
    let kept = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("added="));
    let query = Vec::from_iter(kept.chain(["added={key}"])).join("&");
    let then = format!("{}?{query}", visit.uri.path());
    visit.href(&format!("/do/{}", CreateItem::NAME), &[("then", &then)])
}

fn fields_asked_for(query: &ItemQuery) -> Vec<(&'static str, &str)> {
    let epic = match &query.epic {
        Some(EpicChoice::Below(epic)) => Some(epic),
        _ => None,
    };
    let fields = [
        ("assignee", query.assignee.as_deref()),
        ("release", query.release.as_deref()),
        (
            "priority",
            query
                .priority
                .as_deref()
                .filter(|name| Urgency::of_name(name).is_some()),
        ),
        ("parent", query.parent.as_ref().or(epic).map(Key::as_str)),
    ];
    let given = fields
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    let label = query.label.as_deref().and_then(name_asked_for);
    given
        .filter(|(_, value)| !is_none(value))
        .chain(label.map(|label| ("labels[]", label)))
        .collect()
}

impl Added {
    pub async fn missing_from(visit: &Visit, listing: &Listing, board: &Board) -> Result<Self> {
        let today = visit.calendar()?.date(visit.now());
        let is_shown = |key: &Key| {
            board
                .lanes
                .iter()
                .flat_map(|lane| &lane.cards)
                .any(|card| card.item.key == *key)
        };
        let added = listing.added.iter().flat_map(KeySet::iter);
        let missing: KeySet = added.filter(|key| !is_shown(key)).cloned().collect();
        if missing == KeySet::default() {
            return Ok(Self {
                cards: Vec::new(),
                today,
            });
        }
        let query = ItemQuery {
            keys: Some(missing),
            open: true,
            ..ItemQuery::default()
        };
        let found = visit
            .call(GetBoard {
                layout: Layout::List,
                query,
                ..GetBoard::default()
            })
            .await?;
        let cards = found
            .lanes
            .into_iter()
            .flat_map(|lane| lane.cards)
            .collect();
        Ok(Self { cards, today })
    }

    /// All of them, above a list.
    pub fn panel(&self, visit: &Visit) -> Markup {
        html! {
            @if !self.cards.is_empty() {
                div #just-added .lane.panel.flush { (self.show(visit, Lane::default(), |_| true)) }
            }
        }
    }

    /// All of them, as cards.
    pub fn in_column(&self, visit: &Visit, lane: &Lane) -> Markup {
        self.show(
            visit,
            Lane {
                state: lane.state.clone(),
                ..Lane::default()
            },
            |_| true,
        )
    }

    /// Those that are in the lane's sprint, or like the lane in none.
    pub fn in_section(&self, visit: &Visit, board: &Board, lane: &Lane) -> Markup {
        self.show(visit, Lane::default(), |card| {
            let mut open = board.open_sprints.iter();
            open.find(|sprint| card.item.sprints.contains(&sprint.name)) == lane.sprint.as_ref()
        })
    }

    fn show(&self, visit: &Visit, mut lane: Lane, belongs: impl Fn(&BoardCard) -> bool) -> Markup {
        lane.cards = self
            .cards
            .iter()
            .filter(|card| belongs(card))
            .cloned()
            .collect();
        html! {
            @if !lane.cards.is_empty() {
                div.added {
                    small { "Just added" }
                    (cards::list(visit, &lane, Layout::List, self.today))
                }
            }
        }
    }
}
