//! The one form that makes an item with every field. Its address may fill some in. The script opens it in a dialog.

use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::backlog::{CreateItem, ItemChoices, ListChoices};
use scrumline_core::item_query::asking_for;
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{Key, Priority, SprintState, Urgency, text};
use serde::Deserialize;

use super::page::Page;
use super::parts;
use super::picker::{Among, Picker};
use super::visit::Visit;
use crate::http::problem::Answer;

#[derive(Deserialize)]
struct Filled {
    title: Option<String>,
    #[serde(rename = "type")]
    item_type: Option<String>,
    parent: Option<Key>,
    sprint: Option<String>,
    release: Option<String>,
    assignee: Option<String>,
    label: Option<String>,
}

pub(super) async fn page(mut visit: Visit) -> Answer {
    let filled: Filled = visit.query()?;
    if let Some(parent) = &filled.parent {
        visit.enter(parent).await?;
    }
    let project = visit.project()?;
    let body = if visit.is_mirror() {
        let advice = format!(
            "Make the item in {}, and it will appear here.",
            project.source_words()
        );
        parts::empty("This project is a read-only mirror.", &advice)
    } else if !visit.can_write() {
        parts::empty(
            "You may only read.",
            "Ask whoever invited you for a login that may write.",
        )
    } else {
        form(&visit, &filled, &visit.call(ListChoices {}).await?)
    };
    let content = html! {
        (parts::head(&format!("New item in {}", project.key), html! {}))
        div.narrow { (body) }
    };
    visit.show(&Page::new("/backlog", "New item", content))
}

fn form(visit: &Visit, filled: &Filled, choices: &ItemChoices) -> Markup {
    let then = "/items/{key}";
    let action = visit.href(&format!("/do/{}", CreateItem::NAME), &[("then", then)]);
    let item_type = filled.item_type.as_deref().unwrap_or(USUAL_TYPE);
    let is =
        |name: &str, given: Option<&str>| given.is_some_and(|given| text::same_name(name, given));
    let releases = Vec::from_iter(choices.releases.iter().map(|name| asking_for(name)));
    html! {
        form #new-item .new-item.stack method="post" action=(action) data-stays {
            label.whole {
                "Title"
                input name="title" value=[&filled.title] required maxlength="500" autocomplete="off" autofocus;
            }
            label.whole {
                "Description"
                textarea name="description" placeholder="Markdown works here" {}
            }
            label {
                "Type"
                select name="type" {
                    @for name in visit.workflows().type_names() {
                        option selected[is(name, Some(item_type))] { (name) }
                    }
                }
            }
            label {
                "State"
                select name="state" {
                    option value="" { "Not started" }
                    @for state in &choices.states {
                        option { (state.name) }
                    }
                }
            }
            label {
                "Priority"
                select name="priority" {
                    option value="" { "None" }
                    @for urgency in Urgency::ALL {
                        option { (Priority::from(urgency).name) }
                    }
                }
            }
            label {
                "Points"
                input name="points" type="number" min="0" step="any";
            }
            (picking(visit, "Assignee", "assignee", filled.assignee.as_deref(), Among::People))
            label {
                "Sprint"
                select name="sprint" {
                    option value="" { "Backlog" }
                    @for sprint in choices.sprints.iter().filter(|sprint| sprint.state != SprintState::Closed) {
                        @let given = filled.sprint.as_deref();
                        option value=(sprint.id_reference()) selected[is(&sprint.name, given) || is(&sprint.id_reference(), given)] {
                            (sprint.name)
                        }
                    }
                }
            }
            (picking(visit, "Epic or parent", "parent", filled.parent.as_ref().map(Key::as_str), Among::Parents { of_type: USUAL_TYPE, except: None }))
            (suggesting("Release", "release", filled.release.as_deref(), &releases))
            (suggesting("Labels", "labels", filled.label.as_deref(), &choices.labels))
            (picking(visit, "Blocked by", "blocked_by", None, Among::Items { except: None }))
            label {
                "Due"
                input name="due" type="date";
            }
            label {
                "Not before"
                input name="defer_until" type="date";
            }
            p.callout.bad.whole role="alert" {}
            div.actions.whole {
                label.tick {
                    input type="checkbox" name="flagged" value="true";
                    "Flagged"
                }
                span.spring {}
                button.primary { "Create" }
            }
        }
    }
}

fn picking(visit: &Visit, label: &str, name: &str, value: Option<&str>, among: Among) -> Markup {
    let picker = Picker {
        among,
        name,
        label,
        placeholder: "Search",
        value,
    };
    html! {
        label { (label) (picker.field(visit)) }
    }
}

/// A field that takes any text, and offers what is in use.
fn suggesting(label: &str, name: &str, value: Option<&str>, offered: &[String]) -> Markup {
    let list = format!("new-{name}-choices");
    html! {
        label {
            (label)
            input name=(name) value=[value] list=(list) autocomplete="off";
            datalist id=(list) {
                @for choice in offered {
                    option value=(choice) {}
                }
            }
        }
    }
}
