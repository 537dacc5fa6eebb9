//! An item's title and description, each edited where it is shown.

use maud::{Markup, html};
use scrumline_api::backlog::{Issue, OwnText};
use scrumline_core::text;

use super::view::{LONGEST_DESCRIPTION, MOST_ENTRIES, View};
use crate::web::parts;

impl View<'_> {
    pub(super) fn text(&self) -> Markup {
        let Issue {
            item,
            description,
            waiting_on,
            ..
        } = self.issue;
        let can_edit = self.visit.can_edit();
        let is_cut = !self.is_whole && description.len() > LONGEST_DESCRIPTION;
        html! {
            div #title .editable {
                h1.shown data-edits[can_edit] { (text::one_line(&item.title)) }
                @if can_edit { (self.title_editor()) }
            }
            @if item.flagged {
                p #flagged .callout.bad { (parts::icon("flag")) "Flagged as blocked" }
            }
            @if !waiting_on.is_empty() {
                p #waits .callout.warn {
                    (parts::icon("clock"))
                    "Waits on"
                    @for key in waiting_on.iter().take(MOST_ENTRIES) {
                        " "
                        @if self.issue.unseen_blockers.contains(key) {
                            (key) " (state unknown)"
                        } @else {
                            (parts::key_link(key))
                        }
                    }
                }
            }
            @if let Some(status) = &item.status {
                p #status-line .callout { (status) }
            }
            div #description .editable {
                div.description.shown {
                    @if description.trim().is_empty() {
                        p.muted data-edits[can_edit] {
                            @if can_edit { "Add a description…" } @else { "No description." }
                        }
                    } @else {
                        h2.sr { "Description" }
                        (self.prose(description, LONGEST_DESCRIPTION))
                    }
                }
                // The editor needs all of the text, which would make every view of this page large.
                @if can_edit && is_cut {
                    a   .button.quiet.pen
                        href=(self.whole_address(&[("edit", "true")]))
                        aria-label="Edit the description"
                        data-key="e"
                    { (parts::icon("pen")) "Edit" }
                } @else if can_edit {
                    (self.description_editor())
                }
            }
        }
    }

    fn title_editor(&self) -> Markup {
        let title = &self.issue.item.title;
        let refused = self.refused_text(OwnText::Title);
        let field = html! {
            input
                name="text"
                value=(refused.unwrap_or(title))
                required
                maxlength="500"
                aria-label="Title"
                autocomplete="off"
                data-base="based_on";
        };
        html! {
            details #edit-title .edit open[refused.is_some()] {
                summary.button.quiet.pen aria-label="Edit the title" { (parts::icon("pen")) }
                (self.text_form(OwnText::Title, title, field))
            }
        }
    }

    fn description_editor(&self) -> Markup {
        let description = &self.issue.description;
        let refused = self.refused_text(OwnText::Description);
        let field = self.text_area(
            "Description",
            refused.unwrap_or(description),
            Some("based_on"),
        );
        html! {
            details #edit .edit open[self.opens_editor || refused.is_some()] {
                summary.button.quiet.pen aria-label="Edit the description" data-key="e" { (parts::icon("pen")) "Edit" }
                (self.text_form(OwnText::Description, description, field))
            }
        }
    }

    fn refused_text(&self, which: OwnText) -> Option<&str> {
        let refused = self.refused.filter(|edit| edit.field == which);
        refused.map(|edit| edit.text.as_str())
    }

    fn text_form(&self, which: OwnText, stored: &str, field: Markup) -> Markup {
        let action = self
            .visit
            .href(&format!("/items/{}/text", self.issue.item.key), &[]);
        let is_refused = self.refused_text(which).is_some();
        html! {
            form.editor id={ "write-" (which.as_str()) } method="post" action=(action) data-says="Saved" {
                input type="hidden" name="field" value=(which.as_str());
                input type="hidden" name="based_on" value=(stored);
                (field)
                div.actions {
                    button.primary { @if is_refused { "Save in place of theirs" } @else { "Save" } }
                    button type="reset" { "Cancel" }
                }
                (self.conflict(which, is_refused.then_some(stored)))
            }
        }
    }

    /// Below the buttons, so that it moves none. The script fills it in and shows it; without the script, `theirs` does.
    fn conflict(&self, which: OwnText, theirs: Option<&str>) -> Markup {
        html! {
            div.conflict.decision hidden[theirs.is_none()] data-shown=(self.issue.earlier_versions) {
                p {
                    strong { "The " (which.as_str()) " changed while you were editing it." }
                    " Yours is above, and is not saved yet. This is theirs:"
                }
                pre.theirs data-kept { (theirs.unwrap_or_default()) }
                @if theirs.is_none() {
                    div.actions {
                        @if which == OwnText::Description {
                            button type="button" data-choice="both" { "Merge the two" }
                        }
                        button type="button" data-choice="mine" { "Save mine" }
                        button type="button" data-choice="theirs" { "Keep theirs" }
                    }
                }
            }
        }
    }
}
