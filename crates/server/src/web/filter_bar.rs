//! The form by which a board or a list is filtered, sorted and grouped.

mod menu;

use maud::{Markup, html};
use scrumline_api::backlog::{Board, ItemChoices, Layout};
use scrumline_core::item_query::{Grouping, ME, NONE, asking_for};
use scrumline_core::{Calendar, Sprint, Stage, text};

use self::menu::Menu;
use super::filters::{self, Listing, progress_names};
use super::parts::{self, icon};
use super::visit::Visit;

const SORTS: [(&str, &str); 12] = [
    ("rank", "Rank"),
    ("priority", "Most urgent first"),
    ("due", "Due soonest first"),
    ("-points", "Largest first"),
    ("points", "Smallest first"),
    ("-key", "Newest first"),
    ("key", "Oldest first"),
    ("-updated", "Latest change first"),
    ("updated", "Longest untouched first"),
    ("title", "By title"),
    ("assignee", "By assignee"),
    ("state", "By state"),
];

const DUE: [(&str, &str); 6] = [
    ("overdue", "Overdue"),
    ("0d", "By today"),
    ("7d", "Within 7 days"),
    ("30d", "Within 30 days"),
    ("..", "Any day"),
    (NONE, "No due date"),
];

const BOXES: [(&str, &str); 4] = [
    ("blocked", "Blocked"),
    ("flagged", "Flagged"),
    ("open", "Unfinished only"),
    ("without_epics", "Without Epics"),
];

pub(super) fn bar(
    visit: &Visit,
    listing: &Listing,
    board: &Board,
    choices: &ItemChoices,
    calendar: &Calendar,
) -> Markup {
    let mut given = listing.parameters();
    let value = |name: &str| Some(given.iter().find(|(own, _)| own == name)?.1.clone());
    let words = value("words");
    let mut usual = usual_menus(listing, board, choices);
    usual.retain(|menu| menu.name != "assignee" || visit.uri.path() != filters::MINE);
    let further = further_menus(choices);
    let arranging = arranging_menus(listing.layout);
    let is_offered = |name: &str| {
        usual.iter().chain(&arranging).any(|menu| menu.name == name) || name == "words"
    };
    let is_further = |name: &str| {
        further.iter().any(|menu| menu.name == name) || BOXES.iter().any(|(own, _)| *own == name)
    };
    let controls = html! {
        @for menu in &usual { (menu.select(value(menu.name).as_deref())) }
        button #more-filters-button .quiet type="button" popovertarget="more-filters" { (icon("plus")) "More filters" }
        div #more-filters .panel popover role="group" aria-label="More filters" {
            @for menu in &further { (menu.select(value(menu.name).as_deref())) }
            @for (name, label) in BOXES {
                label {
                    input id={ "filter-" (name) } type="checkbox" name=(name) value="true" checked[value(name).is_some()];
                    (label)
                }
            }
        }
        span.spring {}
        @for menu in &arranging { (menu.select(value(menu.name).as_deref())) }
    };
    let without = |name: &str| {
        let mut rest = listing.parameters();
        rest.retain(|(own, _)| own != name && own != "title");
        filters::href_of(visit, visit.uri.path(), &rest)
    };
    given.retain(|(name, _)| !is_offered(name));
    let cleared = Listing {
        query: filters::cleared(&listing.query),
        title: None,
        ..listing.clone()
    };
    html! {
        form #filters action=(visit.uri.path()) aria-label="Filters" {
            (parts::place_fields(visit))
            @for (name, value) in given.iter().filter(|(name, _)| !is_further(name)) {
                input type="hidden" name=(name) value=(value);
            }
            div.filters {
                label.search {
                    (icon("filter"))
                    input #filter-words
                        type="search"
                        name="q"
                        value=[words]
                        placeholder="Filter by title"
                        aria-label="Filter by title"
                        data-key="f"
                        autocomplete="off";
                }
                (controls)
                noscript {
                    button { "Apply" }
                }
            }
            @if filters::narrows(&listing.query) {
                div #chips .chips {
                    @for (name, value) in &given {
                        @if let Some(words) = chip(name, value, listing, &further, calendar) {
                            a.chip id={ "chip-" (name) } href=(without(name)) aria-label={ "Remove the filter " (words) } {
                                (words)
                                span aria-hidden="true" { "×" }
                            }
                        }
                    }
                    a #clear-filters .clear href=(filters::href_of(visit, visit.uri.path(), &cleared.parameters())) { "Clear filters" }
                }
            }
        }
    }
}

/// Words for a filter whose control is out of sight, or that has none.
fn chip(
    name: &str,
    value: &str,
    listing: &Listing,
    further: &[Menu],
    calendar: &Calendar,
) -> Option<String> {
    if let Some(menu) = further.iter().find(|menu| menu.name == name) {
        return Some(format!("{}: {}", menu.label, menu.words_for(value)));
    }
    if let Some((_, label)) = BOXES.iter().find(|(own, _)| *own == name) {
        return Some((*label).to_owned());
    }
    let query = &listing.query;
    match name {
        "parent" => Some(format!("Children of {value}")),
        "keys" => query
            .keys
            .as_ref()
            .map(|keys| text::count(keys.iter().len(), "chosen item")),
        "finished_after" => query
            .finished_after
            .map(|at| format!("Finished since {}", parts::day(calendar.date(at)))),
        "nearest_epic" => Some("Not in a Feature within it".to_owned()),
        "all" => Some("With finished work".to_owned()),
        _ => None,
    }
}

fn usual_menus(listing: &Listing, board: &Board, choices: &ItemChoices) -> Vec<Menu> {
    let epics = choices.epics.iter().map(|epic| {
        let finished = if epic.is_open { "" } else { " (finished)" };
        (
            epic.key.to_string(),
            format!("{}{finished}", text::shorten(&epic.title, 60)),
        )
    });
    let mut menus = Vec::from_iter(sprint_menu(listing, board, choices));
    menus.extend([
        Menu::new("assignee", "Assignee")
            .with([(ME, "Me"), (NONE, "Unassigned")])
            .with(asked_for(&choices.assignees)),
        Menu::new("type", "Type").with_names(&choices.types),
        Menu::new("epic", "Epic")
            .with([(NONE, "No Epic")])
            .with(epics),
        Menu::new("release", "Release")
            .with([(NONE, "No release")])
            .with(asked_for(&choices.releases)),
        Menu::new("label", "Label")
            .with([(NONE, "No label")])
            .with(asked_for(&choices.labels)),
    ]);
    menus
}

fn asked_for(names: &[String]) -> impl Iterator<Item = (String, &String)> {
    names.iter().map(|name| (asking_for(name), name))
}

/// The Backlog page has a section for each sprint instead, until it is grouped in another way.
fn sprint_menu(listing: &Listing, board: &Board, choices: &ItemChoices) -> Option<Menu> {
    if choices.sprints.is_empty() || (listing.layout == Layout::Sprints && listing.group.is_none())
    {
        return None;
    }
    let entry = |sprint: &Sprint| match &sprint.team {
        Some(team) if sprint.has_namesake(&choices.sprints) => {
            (sprint.id_reference(), format!("{} ({team})", sprint.name))
        }
        _ => (sprint.reference(), sprint.name.clone()),
    };
    let sprints = choices.sprints.iter().map(entry);
    let menu = Menu::new("sprint", "Sprint")
        .with(sprints)
        .with([(Sprint::NONE, "In no sprint")]);
    let shown = board.sprint.as_ref().map(|sprint| entry(sprint).0);
    Some(match listing.layout {
        // With none chosen, a board shows the running sprint.
        Layout::States => {
            let chosen = shown.or(listing.query.sprint.clone().map(String::from));
            menu.with([(Sprint::ALL, "All work")])
                .without_blank()
                .showing(chosen.or(Some(Sprint::ALL.to_owned())))
        }
        _ => menu.showing(shown),
    })
}

fn further_menus(choices: &ItemChoices) -> Vec<Menu> {
    let stages = [
        Stage::Proposed,
        Stage::InProgress,
        Stage::Done,
        Stage::Removed,
    ];
    vec![
        Menu::new("state", "State").with_names(choices.states.iter().map(|state| &state.name)),
        Menu::new("progress", "Category").with(stages.map(progress_names)),
        Menu::new("priority", "Priority")
            .with_names(&choices.priorities)
            .with([(NONE, "No priority")]),
        Menu::new("points", "Points")
            .with([(NONE, "No estimate"), ("..", "Any estimate")])
            .with_names(&choices.points),
        Menu::new("due", "Due").with(DUE),
        Menu::new("held_by", "Held by").with([("people", "People"), ("agents", "Agents")]),
    ]
}

fn arranging_menus(layout: Layout) -> Vec<Menu> {
    let groupings = Grouping::ALL
        .into_iter()
        .filter(|by| layout != Layout::States || *by != Grouping::State);
    let words = |by: Grouping| match by {
        Grouping::Epic => (by.as_str(), "By Epic".to_owned()),
        _ => (by.as_str(), format!("By {}", by.as_str())),
    };
    vec![
        Menu::new("group", "Group").with(groupings.map(words)),
        Menu::new("sort", "Sort").with(SORTS),
    ]
}
