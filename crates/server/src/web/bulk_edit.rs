//! Changing the selected items: the bar that offers it, and the pages that do it where there is no script.

use axum::body::Body;
use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::backlog::{
    ChangeItems, ItemChoices, ItemPatch, ItemsChanged, ListChoices, UndoChange,
};
use scrumline_core::item_query::{KeySet, ME, NONE, asking_for};
use scrumline_core::{Code, Error, ItemQuery, Key, Points, Result, SprintState, text};
use serde_json::json;

use super::page::Page;
use super::visit::Visit;
use super::{filters, parts, picker};
use crate::http::problem::Answer;
use crate::http::{api, body};

/// Each field of a patch that is offered, and its label.
const FIELDS: [(&str, &str); 12] = [
    ("state", "State"),
    ("assignee", "Assignee"),
    ("priority", "Priority"),
    ("sprint", "Sprint"),
    ("parent", "Epic"),
    ("release", "Release"),
    ("points", "Points"),
    ("type", "Type"),
    ("due", "Due"),
    ("add_labels", "Add a label"),
    ("remove_labels", "Remove a label"),
    ("flagged", "Flagged"),
];
const FIELDS_IN_THE_BAR: usize = 6;

/// The form that the cards' boxes belong to. The stylesheet shows it once one is ticked.
pub(super) fn bar(visit: &Visit) -> Markup {
    html! {
        @if visit.can_edit() {
            form #bulk .bulk.panel action="/edit" aria-label="Selected items" {
                (parts::place_fields(visit))
                strong #selected-count data-kept { "Selected" }
                @for (field, label) in &FIELDS[..FIELDS_IN_THE_BAR] {
                    button.quiet name="field" value=(field) { (label) }
                }
                button.quiet { "More…" }
                button.quiet type="reset" aria-label="Clear the selection" { "×" }
            }
        }
    }
}

/// What an address or a form's body asks for. Ticked boxes repeat `keys`.
#[derive(Default)]
struct Wanted {
    keys: Vec<Key>,
    field: Option<String>,
    value: String,
    undo: String,
}

impl Wanted {
    fn read(encoded: &[u8]) -> Result<Self> {
        let mut wanted = Self::default();
        for (name, text) in url::form_urlencoded::parse(encoded) {
            match &*name {
                "keys" => wanted.keys.extend(text.parse::<KeySet>()?.iter().cloned()),
                "field" => wanted.field = Some(text.into_owned()),
                "value" => wanted.value = text.into_owned(),
                "undo" => wanted.undo = text.into_owned(),
                _ => {}
            }
        }
        if wanted.keys.is_empty() {
            return Err(Error::invalid(Code::BadArguments, "No item is selected")
                .hint("Go back, and tick at least one"));
        }
        Ok(wanted)
    }

    fn patch(&self) -> Result<ItemPatch> {
        let value = self.value.trim();
        let field = self.field.as_deref().unwrap_or_default();
        let patch = match field {
            "points" if value.is_empty() || value == NONE => json!({ "clear_points": true }),
            "points" => json!({ field: value.parse::<Points>()? }),
            "add_labels" | "remove_labels" => json!({ field: [value] }),
            "flagged" => json!({ field: value == "yes" }),
            _ => json!({ field: value }),
        };
        serde_json::from_value(patch).map_err(|error| {
            Error::invalid(Code::BadArguments, text::shorten(&error.to_string(), 200))
                .hint("Go back, and give another value")
        })
    }

    fn set(&self) -> KeySet {
        self.keys.iter().cloned().collect()
    }

    fn list(&self, visit: &Visit) -> String {
        filters::href(
            visit,
            "/items",
            &ItemQuery {
                keys: Some(self.set()),
                ..ItemQuery::default()
            },
        )
    }
}

pub(super) async fn page(mut visit: Visit) -> Answer {
    let wanted = Wanted::read(visit.uri.query().unwrap_or_default().as_bytes())?;
    visit.enter(&wanted.keys[0]).await?;
    let choices = visit.call(ListChoices {}).await?;
    let title = format!("Edit {}", text::list_first(wanted.keys.iter(), 3));
    let is_wanted = |field: &str| wanted.field.as_deref().is_none_or(|wanted| wanted == field);
    let beside = html! {
        a href=(wanted.list(&visit)) { (text::count(wanted.keys.len(), "item")) }
    };
    let content = html! {
        (parts::head(&title, beside))
        @if visit.can_edit() {
            div.narrow.panel.stack {
                @for (field, label) in FIELDS.iter().filter(|(field, _)| is_wanted(field)) {
                    (field_form(&visit, &wanted, field, label, &choices))
                }
            }
        } @else {
            (parts::empty("These items cannot be changed here.", "You may only read them."))
        }
    };
    visit.show(&Page::new("/backlog", title, content))
}

fn field_form(
    visit: &Visit,
    wanted: &Wanted,
    field: &str,
    label: &str,
    choices: &ItemChoices,
) -> Markup {
    let list = format!("{field}-choices");
    html! {
        form.field id={ "edit-" (field) } method="post" action=(visit.href("/edit", &[])) data-plain {
            input type="hidden" name="keys" value=(wanted.set());
            input type="hidden" name="field" value=(field);
            label {
                span { (label) }
                input name="value" type=[(field == "due").then_some("date")] list=(list) required[field != "due"] autocomplete="off";
            }
            datalist id=(list) {
                @for choice in offered(field, choices) {
                    option value=(choice) {}
                }
            }
            button aria-label={ "Apply: " (label) } { "Apply" }
        }
    }
}

fn offered(field: &str, choices: &ItemChoices) -> Vec<String> {
    let or_none = |names: Vec<String>| {
        let names = names.iter().map(|name| asking_for(name));
        names.chain([NONE.to_owned()]).collect()
    };
    let open_sprints = choices
        .sprints
        .iter()
        .filter(|sprint| sprint.state != SprintState::Closed);
    let open_epics = choices.epics.iter().filter(|epic| epic.is_open);
    match field {
        "state" => choices
            .states
            .iter()
            .map(|state| state.name.clone())
            .collect(),
        "type" => choices.types.clone(),
        "assignee" => or_none([&[ME.to_owned()], &choices.assignees[..]].concat()),
        "priority" => or_none(choices.priorities.clone()),
        "sprint" => or_none(open_sprints.map(|sprint| sprint.reference()).collect()),
        "parent" => or_none(open_epics.map(|epic| epic.key.to_string()).collect()),
        "release" => or_none(choices.releases.clone()),
        "points" => or_none(choices.points.iter().map(Points::to_string).collect()),
        "add_labels" | "remove_labels" => choices.labels.clone(),
        "flagged" => vec!["yes".to_owned(), "no".to_owned()],
        _ => Vec::new(),
    }
}

/// Not at `/do`, whose redirect would lose the word on what was refused.
pub(super) async fn apply(visit: Visit, body: Body) -> Answer {
    api::permitted(&visit.who, ChangeItems::NAME)?;
    let wanted = Wanted::read(&body::read(body, body::LARGEST).await?)?;
    if wanted.field.as_deref() == Some("assignee") {
        picker::require_colleague(&visit, wanted.value.trim()).await?;
    }
    let outcome = visit
        .call(ChangeItems {
            keys: wanted.keys.clone(),
            patch: wanted.patch()?,
        })
        .await?;
    show_outcome(&visit, &wanted, &outcome)
}

pub(super) async fn undo(visit: Visit, body: Body) -> Answer {
    api::permitted(&visit.who, UndoChange::NAME)?;
    let wanted = Wanted::read(&body::read(body, body::LARGEST).await?)?;
    let undo = wanted.undo.clone();
    let outcome = visit.call(UndoChange { undo }).await?;
    show_outcome(&visit, &wanted, &outcome)
}

fn show_outcome(visit: &Visit, wanted: &Wanted, outcome: &ItemsChanged) -> Answer {
    let list = wanted.list(visit);
    let content = html! {
        (parts::head(&format!("{} changed", text::count(outcome.changed.len(), "item")), html! {}))
        div.narrow.panel.stack {
            p { (outcome.summary) }
            @if !outcome.refused.is_empty() {
                ul {
                    @for refused in &outcome.refused {
                        li { (parts::key_link(&refused.key)) " " (refused.reason.message) }
                    }
                }
            }
            div.actions {
                a.button href=(list) { "See the items" }
                @if let Some(id) = &outcome.undo {
                    form method="post" action=(visit.href("/edit/undo", &[])) data-plain {
                        input type="hidden" name="keys" value=(wanted.set());
                        input type="hidden" name="undo" value=(id);
                        button { "Undo" }
                    }
                }
            }
        }
    };
    visit.show(&Page::new("/backlog", "Changed", content))
}
