//! An item's earlier texts.

use maud::{Markup, html};
use scrumline_api::backlog::{RestoreText, VersionView};
use scrumline_core::text;
use scrumline_core::version::TextField;

use super::view::View;
use crate::web::parts;

impl View<'_> {
    pub(super) fn versions(&self) -> Markup {
        let issue = self.issue;
        let count = text::count(issue.earlier_versions, "earlier version");
        html! {
            @if issue.earlier_versions > 0 {
                section #versions {
                    h2.part { "Earlier versions" }
                    @if issue.versions.is_empty() {
                        p {
                            a href={ (self.whole_address(&[])) "#versions" } { "Show " (count) }
                        }
                    }
                    @for (place, version) in issue.versions.iter().enumerate().rev() {
                        (self.version(place + 1, version))
                    }
                }
            }
        }
    }

    /// As it was typed and not rendered, so that a part of it can be copied back.
    fn version(&self, number: usize, version: &VersionView) -> Markup {
        let is_own_comment = || {
            let mut comments = self.issue.comments.iter();
            comments.any(|it| it.number == version.comment && self.is_own(it))
        };
        let can_restore = match version.field {
            TextField::Title | TextField::Description => true,
            TextField::Comment => is_own_comment(),
            TextField::Brief | TextField::StopRule => false,
        };
        html! {
            div.version id={ "version-" (number) } {
                div.byline {
                    strong { (version.caption()) }
                    (parts::ago(version.at, self.visit.now(), &self.calendar))
                    span.spring {}
                    @if can_restore && self.visit.can_edit() {
                        form
                            id={ "restore-" (number) }
                            method="post"
                            action=(self.visit.action::<RestoreText>())
                            data-says="Restored an earlier text of"
                        {
                            (self.key_field())
                            button name="version" value=(number) { "Restore" }
                        }
                    }
                }
                pre { (text::printable(&version.text)) }
            }
        }
    }
}
