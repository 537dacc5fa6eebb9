//! Comments, and the history beneath them.

use maud::{Markup, html};
use scrumline_api::backlog::{AddComment, CommentView, EditComment};
use scrumline_core::text;

use super::view::{LONGEST_COMMENT, View};
use crate::web::parts;
use crate::web::picker::Among;

impl View<'_> {
    pub(super) fn activity(&self) -> Markup {
        let issue = self.issue;
        let visit = self.visit;
        let changes = issue
            .history
            .iter()
            .rev()
            .filter(|event| event.kind != "commented");
        html! {
            section #comments {
                h2.part { "Comments" }
                @if let Some(left_out) = &issue.left_out {
                    p.muted { (self.whole_link(&format!("Show {left_out}"))) }
                }
                div {
                    @for comment in &issue.comments { (self.comment(comment)) }
                }
                @if visit.can_edit() {
                    form #comment .compose method="post" action=(visit.action::<AddComment>()) {
                        (self.key_field())
                        textarea
                            name="text"
                            rows="2"
                            required
                            placeholder="Leave a comment…"
                            aria-label="Comment"
                            data-mentions=(Among::People.address(visit))
                            data-files=(self.upload_address())
                            data-key="c" {}
                        div.actions {
                            span.muted.spring { "Markdown works. Mention with @, or paste a picture." }
                            button.primary { "Comment" }
                        }
                    }
                } @else if issue.comments.is_empty() {
                    p.muted { "No comments." }
                }
            }
            section #history {
                h2.part { "History" }
                ol.history {
                    @for event in changes {
                        li {
                            (parts::avatar(&event.actor, event.actor_kind))
                            span {
                                strong { (parts::named(&event.actor, event.actor_kind)) }
                                " "
                                (text::shorten(&event.what, 300))
                            }
                            (parts::ago(event.at, visit.now(), &self.calendar))
                        }
                    }
                }
            }
        }
    }

    /// Only whether to offer the form: the tool has the last word.
    pub(super) fn is_own(&self, comment: &CommentView) -> bool {
        let visitor = self.visit.who.caller.actor();
        visitor.kind == comment.author_kind && text::same_name(&visitor.name, &comment.author)
    }

    fn comment(&self, comment: &CommentView) -> Markup {
        let number = comment.number.unwrap_or_default();
        let can_edit = self.visit.can_edit() && self.is_own(comment);
        let is_cut = !self.is_whole && comment.text.len() > LONGEST_COMMENT;
        let whole = self.whole_address(&[]);
        html! {
            div.comment id={ "comment-" (number) } {
                div.byline {
                    (parts::avatar(&comment.author, comment.author_kind))
                    strong { (parts::named(&comment.author, comment.author_kind)) }
                    (parts::ago(comment.at, self.visit.now(), &self.calendar))
                    @if comment.edited {
                        a href={ (whole) "#versions" } { "edited" }
                    }
                }
                div.editable {
                    div.shown { (self.prose(&comment.text, LONGEST_COMMENT)) }
                    @if can_edit && is_cut {
                        a.button.quiet.pen href={ (whole) "#comment-" (number) } aria-label="Show all of your comment, to edit it" {
                            (parts::icon("pen"))
                        }
                    } @else if can_edit {
                        (self.comment_editor(number, &comment.text))
                    }
                }
            }
        }
    }

    fn comment_editor(&self, number: usize, stored: &str) -> Markup {
        html! {
            details.edit id={ "edit-comment-" (number) } {
                summary.button.quiet.pen aria-label="Edit your comment" { (parts::icon("pen")) }
                form
                    .editor
                    id={ "write-comment-" (number) }
                    method="post"
                    action=(self.visit.action::<EditComment>())
                {
                    (self.key_field())
                    input type="hidden" name="number" value=(number);
                    (self.text_area("Your comment", stored, None))
                    div.actions {
                        button.primary { "Save" }
                        button type="reset" { "Cancel" }
                    }
                }
            }
        }
    }
}
