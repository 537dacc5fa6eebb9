//! An item's fields. Each is a form of its own, so that saving one never overwrites a colleague's change to another.

use maud::{Markup, html};
use scrumline_api::backlog::{ChangeItems, HandBack, PickUp, UpdateItem};
use scrumline_core::item_query::asking_for;
use scrumline_core::{ActorKind, Category, Priority, Sprint, SprintState, Urgency, text};

use super::view::{MOST_ENTRIES, View};
use crate::web::parts::{self, icon};
use crate::web::picker::{Among, Picker};

/// As the tool takes them, and as they read.
const RELATIONS: [(&str, &str); 3] = [
    ("blocked-by", "Add: is blocked by"),
    ("blocks", "Add: blocks"),
    ("relates-to", "Add: relates to"),
];

impl View<'_> {
    pub(super) fn fields(&self, sprints: &[Sprint]) -> Markup {
        let item = &self.issue.item;
        let visit = self.visit;
        let points = item.points.map(|points| points.to_string());
        let types = visit.workflows().type_names();
        let due = item.due.map(|due| due.to_string());
        let not_before = item
            .deferred_until
            .map(|until| self.calendar.date(until).to_string());
        let releases = Some(text::list(&item.releases)).filter(|list| !list.is_empty());
        html! {
            (self.main_action())
            dl.fields {
                dt { "State" }
                dd { (self.state()) }
                dt { "Assignee" }
                dd { (self.assignee()) }
                dt { "Priority" }
                dd { (self.priority()) }
                dt { "Points" }
                dd { (self.input("points", "number", points)) }
                dt { "Type" }
                dd { (self.select("type", Some(&item.item_type), types.into_iter())) }
                dt { "Sprint" }
                dd { (self.sprint(sprints)) }
                dt { "Parent" }
                dd { (self.parent()) }
                dt { "Due" }
                dd { (self.input("due", "date", due)) }
                dt { "Not before" }
                dd { (self.input("defer_until", "date", not_before)) }
                dt { "Release" }
                dd { (self.release(releases.as_deref())) }
                dt { "Labels" }
                dd.many { (self.labels()) }
                dt { "Links" }
                dd.many { (self.links()) }
            }
            @if visit.can_edit() && item.category.is_open() {
                form #quick-edits .actions method="post" action=(visit.action::<UpdateItem>()) data-says="Saved" {
                    (self.key_field())
                    button name="flagged" value=(!item.flagged) {
                        (icon("flag"))
                        @if item.flagged { "Unflag" } @else { "Flag" }
                    }
                    button name="rank" value="top" { "Rank first" }
                    button name="rank" value="bottom" { "Rank last" }
                }
            }
            p.muted.age {
                "Created "
                (parts::ago(self.issue.created, visit.now(), &self.calendar))
                " · changed "
                (parts::ago(self.issue.updated, visit.now(), &self.calendar))
            }
        }
    }

    fn state(&self) -> Markup {
        let item = &self.issue.item;
        let workflow = self.workflow();
        let states = workflow.states().iter().map(|state| state.name.as_str());
        html! {
            (parts::category_icon(item.category))
            (self.select("state", Some(&item.state), states))
        }
    }

    fn assignee(&self) -> Markup {
        let item = &self.issue.item;
        let holder = item.assignee.as_ref().zip(item.assignee_kind);
        html! {
            @if let Some((name, kind)) = holder { (parts::avatar(name, kind)) }
            (self.picker("assignee", Among::People, item.assignee.as_deref()))
            @if item.assignee_kind == Some(ActorKind::Agent) {
                span.tag { "agent" }
            }
        }
    }

    fn parent(&self) -> Markup {
        let item = &self.issue.item;
        let among = Among::Parents {
            of_type: &item.item_type,
            except: Some(&item.key),
        };
        self.picker(
            "parent",
            among,
            item.parent.as_ref().map(|key| key.as_str()),
        )
    }

    fn picker(&self, name: &str, among: Among, value: Option<&str>) -> Markup {
        let picker = Picker {
            among,
            name,
            label: &label_of(name),
            placeholder: "None",
            value,
        };
        self.field(name, value, picker.field(self.visit))
    }

    fn priority(&self) -> Markup {
        let names = Urgency::ALL.map(|urgency| Priority::from(urgency).name);
        let options = ["none"].into_iter().chain(names.iter().map(String::as_str));
        self.select("priority", self.issue.item.priority.as_deref(), options)
    }

    fn sprint(&self, sprints: &[Sprint]) -> Markup {
        let item = &self.issue.item;
        let open = sprints
            .iter()
            .filter(|sprint| sprint.state != SprintState::Closed);
        let chosen = if item.category.is_open() {
            open.clone()
                .find(|sprint| item.sprints.contains(&sprint.name))
                .map(Sprint::reference)
        } else {
            item.sprints.last().cloned()
        };
        let open: Vec<_> = open.map(Sprint::reference).collect();
        let options = [Sprint::NONE]
            .into_iter()
            .chain(open.iter().map(String::as_str));
        self.select("sprint", chosen.as_deref(), options)
    }

    /// It is changed as in a list, whose answer tells of the work that does not follow an Epic into its release.
    fn release(&self, value: Option<&str>) -> Markup {
        // It may still be in that of its Epic.
        let none = if self.issue.item.parent.is_some() {
            "None of its own"
        } else {
            "No release"
        };
        html! {
            @if self.visit.can_edit() {
                form #field-release method="post" action=(self.visit.action::<ChangeItems>()) data-auto {
                    input type="hidden" name="keys" value=(self.issue.item.key);
                    input.unset[value.is_none()] name="release" value=[value.map(asking_for)] aria-label="Release" placeholder=(none) autocomplete="off";
                    noscript {
                        button { "Save" }
                    }
                }
            } @else {
                span.value.muted[value.is_none()] { (value.unwrap_or(none)) }
            }
        }
    }

    fn labels(&self) -> Markup {
        html! {
            @for label in &self.issue.item.labels {
                span.tag { (label) (self.remove("labels", label)) }
            }
            @if self.visit.can_edit() {
                (self.field("add_labels", None, html! {
                    input name="add_labels" aria-label="Add a label" placeholder="Add a label" autocomplete="off";
                }))
            }
        }
    }

    fn links(&self) -> Markup {
        html! {
            @for link in self.issue.item.links.iter().take(MOST_ENTRIES) {
                @let phrase = format!("{} {}", link.relation, link.key);
                span.tag {
                    (link.relation)
                    (parts::key_link(&link.key))
                    (self.remove("links", &phrase))
                }
            }
            @if self.visit.can_edit() { (self.link_form()) }
        }
    }

    fn link_form(&self) -> Markup {
        let picker = Picker {
            among: Among::Items {
                except: Some(&self.issue.item.key),
            },
            name: "add_links+",
            label: "Item to link",
            placeholder: "Search for an item",
            value: None,
        };
        html! {
            form #add-link .linking method="post" action=(self.visit.action::<UpdateItem>()) data-adds {
                (self.key_field())
                select name="add_links+" aria-label="Kind of link" {
                    @for (value, words) in RELATIONS {
                        option value=(value) { (words) }
                    }
                }
                (picker.field(self.visit))
                noscript {
                    button { "Link" }
                }
            }
        }
    }

    fn main_action(&self) -> Markup {
        let item = &self.issue.item;
        let visit = self.visit;
        let is_mine = item
            .assignee
            .as_ref()
            .is_some_and(|name| text::same_name(name, &visit.who.caller.actor().name));
        let is_free = item.category.is_open() && item.assignee.is_none();
        let awaits_me = item.category == Category::Proposed && is_mine;
        html! {
            @if let Some(url) = item.url.as_ref().filter(|_| visit.is_mirror()) {
                a.button.wide href=(url) {
                    "Open in " (visit.project().map_or("its source", |project| project.source_words()))
                    (icon("out"))
                }
            } @else if item.record {
                p.muted { "A record, not work to pick up." }
            } @else if visit.can_edit() && (is_free || awaits_me) {
                form #pick-up .decision method="post" action=(visit.action::<PickUp>()) {
                    (self.key_field())
                    button.primary.wide { "Pick up" }
                }
            } @else if visit.can_edit() && item.category == Category::InProgress && is_mine {
                form #hand-back .decision method="post" action=(visit.action::<HandBack>()) {
                    (self.key_field())
                    button.wide { "Hand back" }
                }
            }
        }
    }

    fn select<'a>(
        &self,
        name: &str,
        value: Option<&'a str>,
        options: impl Iterator<Item = &'a str>,
    ) -> Markup {
        let chosen = value.unwrap_or("none");
        let mut options: Vec<_> = options.collect();
        if !options.contains(&chosen) {
            options.push(chosen);
        }
        let control = html! {
            select.unset[value.is_none()] name=(name) aria-label=(label_of(name)) {
                @for option in options {
                    option value=(option) selected[option == chosen] {
                        @if option == "none" { "None" } @else { (option) }
                    }
                }
            }
        };
        self.field(name, value, control)
    }

    fn input(&self, name: &str, kind: &str, value: Option<String>) -> Markup {
        let is_points = name == "points";
        let control = html! {
            input
                .unset[value.is_none()]
                type=(kind)
                name=(name)
                value=[&value]
                aria-label=(label_of(name))
                placeholder="None"
                autocomplete="off"
                step=[is_points.then_some("any")]
                min=[is_points.then_some(0)];
            @if is_points {
                input type="hidden" name="clear_points" value="true";
            }
        };
        self.field(name, value.as_deref(), control)
    }

    /// `list` is "labels" or "links".
    fn remove(&self, list: &str, value: &str) -> Markup {
        html! {
            @if self.visit.can_edit() {
                form
                    id={ "remove-" (list) "-" (url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>()) }
                    method="post"
                    action=(self.visit.action::<UpdateItem>())
                    data-undone-by={ "add_" (list) }
                {
                    (self.key_field())
                    button name={ "remove_" (list) "[]" } value=(value) aria-label={ "Remove " (value) } { "×" }
                }
            }
        }
    }

    fn field(&self, name: &str, value: Option<&str>, control: Markup) -> Markup {
        html! {
            @if self.visit.can_edit() {
                form
                    id={ "field-" (name) }
                    method="post"
                    action=(self.visit.action::<UpdateItem>())
                    data-auto
                    data-adds[name.starts_with("add_")]
                {
                    (self.key_field())
                    (control)
                    noscript {
                        button { "Save" }
                    }
                }
            } @else {
                span.value.muted[value.is_none()] { (value.unwrap_or("None")) }
            }
        }
    }
}

/// A field's name as the page writes it.
fn label_of(argument: &str) -> String {
    match argument {
        "defer_until" => "Not before".to_owned(),
        other => parts::capitalised(other),
    }
}
