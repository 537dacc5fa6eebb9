//! What each part of an item's page draws on.

use maud::{Markup, html};
use scrumline_api::backlog::{EditText, Issue};
use scrumline_core::workflow::Workflow;
use scrumline_core::{Actor, Calendar, text};

use crate::web::markdown::{self, Context};
use crate::web::picker::Among;
use crate::web::visit::Visit;

/// Unless the whole item is asked for, these keep its page small.
pub(super) const MOST_ENTRIES: usize = 30;
pub(super) const LONGEST_DESCRIPTION: usize = 16_000;
pub(super) const LONGEST_COMMENT: usize = 2_000;

pub(super) struct View<'a> {
    pub visit: &'a Visit,
    pub issue: &'a Issue,
    pub calendar: Calendar,
    /// Those whose mentions are marked.
    pub colleagues: Vec<Actor>,
    pub is_whole: bool,
    pub opens_editor: bool,
    /// What a plain form sent after someone else had changed that text.
    pub refused: Option<&'a EditText>,
}

impl View<'_> {
    pub fn workflow(&self) -> Workflow {
        self.visit.workflows().of_name(&self.issue.item.item_type)
    }

    pub fn prose(&self, source: &str, longest: usize) -> Markup {
        let shown = if self.is_whole {
            source
        } else {
            &source[..source.floor_char_boundary(longest)]
        };
        let context = Context {
            projects: &self.visit.overview.projects,
            colleagues: &self.colleagues,
            files: Some((&self.issue.item.key, &self.issue.attachments)),
        };
        html! {
            (markdown::render_in(&context, &text::printable(shown)))
            @if shown.len() < source.len() {
                p { (self.whole_link("Show all of it")) }
            }
        }
    }

    pub fn whole_address(&self, more: &[(&str, &str)]) -> String {
        let path = format!("/items/{}", self.issue.item.key);
        self.visit
            .href(&path, &[&[("whole", "true")], more].concat())
    }

    pub fn whole_link(&self, words: &str) -> Markup {
        html! {
            a href=(self.whole_address(&[])) { (words) }
        }
    }

    pub fn key_field(&self) -> Markup {
        html! {
            input type="hidden" name="key" value=(self.issue.item.key);
        }
    }

    /// Where pasted and dropped files go.
    pub fn upload_address(&self) -> String {
        format!("/items/{}/files", self.issue.item.key)
    }

    /// For editing a text. With a `base`, the script sends under that name what the edit was begun from.
    pub fn text_area(&self, label: &str, stored: &str, base: Option<&str>) -> Markup {
        html! {
            textarea
                name="text"
                aria-label=(label)
                data-base=[base]
                data-mentions=(Among::People.address(self.visit))
                data-files=(self.upload_address())
            {
                // A browser drops the first line break.
                "\n" (stored)
            }
        }
    }
}
