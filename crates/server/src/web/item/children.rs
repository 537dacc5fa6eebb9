//! The items that an item holds, and the form that adds one.

use maud::{Markup, html};
use scrumline_api::backlog::CreateItem;
use scrumline_core::Level;
use scrumline_core::workflow::USUAL_TYPE;

use super::view::View;
use crate::web::{cards, parts};

impl View<'_> {
    pub(super) fn children(&self) -> Markup {
        let item = &self.issue.item;
        let children = &self.issue.children;
        let can_add = self.visit.can_edit() && item.category.is_open() && !item.record;
        html! {
            @if can_add || !children.is_empty() {
                section #children {
                    h2.part { "Parts" }
                    @if self.is_epic() {
                        p.about {
                            a href={ "/epics/" (item.key) } { "See its progress and forecast" }
                        }
                    }
                    div.lane.panel.flush {
                        (cards::plain_rows(children))
                        @if can_add { (self.child_form()) }
                    }
                }
            }
        }
    }

    fn is_epic(&self) -> bool {
        let workflows = self.visit.workflows();
        let own = workflows.item_type(&self.issue.item.item_type);
        own.is_ok_and(|own| own.level == Level::Epic)
    }

    fn child_form(&self) -> Markup {
        let item = &self.issue.item;
        let workflows = self.visit.workflows();
        let own = workflows.item_type(&item.item_type).ok();
        let mut types = workflows.type_names();
        types.retain(|name| {
            let child = workflows.item_type(name);
            child.is_ok_and(|child| own.as_ref().is_none_or(|own| own.can_hold(&child)))
        });
        let usual = if self.is_epic() { "Story" } else { USUAL_TYPE };
        html! {
            form #add-child .add method="post" action=(self.visit.action::<CreateItem>()) data-says="Added" {
                (parts::icon("plus"))
                input type="hidden" name="parent" value=(item.key);
                input
                    name="title"
                    required
                    maxlength="500"
                    placeholder="Add a child"
                    aria-label="Add a child"
                    autocomplete="off";
                select name="type" aria-label="Type of the new child" {
                    @for name in types {
                        option selected[name == usual] { (name) }
                    }
                }
                noscript {
                    button { "Add" }
                }
            }
        }
    }
}
