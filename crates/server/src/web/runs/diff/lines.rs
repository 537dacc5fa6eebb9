//! One file's lines, with the comments on them and the form for another.

use std::ops::Range;

use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::runs::review::{CommentOnLine, WithdrawLineComment};
use scrumline_api::runs::rulings::Numbered;
use scrumline_core::Calendar;
use scrumline_core::runs::{DiffLine, FilePatch, LineComment, LineCommentStatus, Side, StoryDiff};
use scrumline_core::text::is_unseen;

use super::emphasis;
use crate::web::parts;
use crate::web::runs::said;
use crate::web::visit::Visit;

pub(super) struct Lines<'a> {
    pub visit: &'a Visit,
    pub calendar: &'a Calendar,
    /// The file's, in the change's list.
    pub place: usize,
    pub patch: &'a FilePatch<'a>,
    pub comments: &'a [&'a Numbered<LineComment>],
    /// `None` for a visitor who cannot comment.
    pub editor: Option<Editor<'a>>,
    /// The id of the line under which it is open.
    pub editing: Option<&'a str>,
}

/// The form for a comment on a line.
pub(super) struct Editor<'a> {
    pub visit: &'a Visit,
    pub diff: &'a StoryDiff,
    /// The page's address, which has a query.
    pub page: String,
}

impl Lines<'_> {
    /// `wanted` counts the file's lines through all its hunks.
    pub fn table(&self, wanted: Range<usize>) -> Markup {
        let mut rows = Vec::new();
        let mut count = 0;
        for hunk in &self.patch.hunks {
            let emphases = emphasis::of_hunk(&hunk.lines);
            for (place, (line, emphasis)) in hunk.lines.iter().zip(emphases).enumerate() {
                if wanted.contains(&count) {
                    let follows_a_gap = place == 0 && line.old.or(line.new) > Some(1);
                    rows.extend(follows_a_gap.then(|| gap(hunk.heading)));
                    rows.push(self.row(line, emphasis));
                }
                count += 1;
            }
        }
        html! {
            table.code data-path=(self.patch.file.path) {
                colgroup { col; col; col; }
                thead {
                    tr {
                        th { span.sr { "Line before" } }
                        th { span.sr { "Line after" } }
                        th { span.sr { "Text" } }
                    }
                }
                tbody {
                    @for row in rows { (row) }
                }
            }
        }
    }

    fn row(&self, line: &DiffLine, emphasis: Option<Range<usize>>) -> Markup {
        let (side, number) = line.place();
        let id = format!("f{}-{}-{number}", self.place, side_name(side));
        let path = &self.patch.file.path;
        let is_on_it = |it: &&&Numbered<LineComment>| {
            (it.value.side, it.value.line) == (side, number) && it.value.path == *path
        };
        let is_same = line.old.is_some() && line.new.is_some();
        let own_number = html! {
            @match &self.editor {
                Some(editor) => a href={ (editor.page) "&at=" (id) "#" (id) } tabindex=[is_same.then_some(-1)] title="Comment on this line" { (number) },
                None => (number),
            }
        };
        let content = html! {
            @match emphasis.filter(|range| !range.is_empty()) {
                Some(range) => {
                    (spelled_out(&line.text[..range.start]))
                    mark { (spelled_out(&line.text[range.clone()])) }
                    (spelled_out(&line.text[range.end..]))
                },
                None => (spelled_out(line.text)),
            }
            @if line.is_unended { span.unseen { "no newline at the end" } }
        };
        html! {
            @match (line.old, line.new) {
                (Some(old), Some(_)) => tr id=(id) { td { (old) } td { (own_number) } td { (content) } },
                (None, _) => tr.plus id=(id) { td {} td { (own_number) } td { ins { (content) } } },
                (_, None) => tr.minus id=(id) { td { (own_number) } td {} td { del { (content) } } },
            }
            @for comment in self.comments.iter().filter(is_on_it) { (self.comment(comment)) }
            @if let Some(editor) = self.editor.as_ref().filter(|_| self.editing == Some(&id)) {
                (editor.row(&id, path, Some((side, number))))
            }
        }
    }

    fn comment(&self, Numbered { id, value: comment }: &Numbered<LineComment>) -> Markup {
        let by = &comment.by;
        let is_unsent = comment.status == LineCommentStatus::Unsent;
        html! {
            tr.remark id={ "line-comment-" (id) } {
                td colspan="3" {
                    div.panel {
                        div.byline {
                            (parts::avatar(&by.name, by.kind))
                            strong { (parts::named(&by.name, by.kind)) }
                            (parts::ago(comment.at, self.visit.now(), self.calendar))
                            span.flag.warn[is_unsent] { @if is_unsent { "Not sent yet" } @else { "Sent to a developer" } }
                            span.spring {}
                            @if is_unsent && self.visit.can_write() && by.is(self.visit.who.caller.actor()) {
                                form id={ "withdraw-" (id) } method="post" action=(self.visit.action::<WithdrawLineComment>()) {
                                    input type="hidden" name="key" value=(comment.key);
                                    input type="hidden" name="id" value=(id);
                                    button.quiet { "Withdraw" }
                                }
                            }
                        }
                        (said::prose(&comment.text))
                    }
                }
            }
        }
    }
}

impl Editor<'_> {
    /// With no line, it is the blank that `review.js` fills in.
    pub fn row(&self, line_id: &str, path: &str, line: Option<(Side, u32)>) -> Markup {
        let action = self.visit.href(
            &format!("/do/{}", CommentOnLine::NAME),
            &[("then", &self.page)],
        );
        html! {
            tr.remark.writing id=[line.map(|_| format!("editor-{line_id}"))] data-line=(line_id) {
                td colspan="3" {
                    form.compose method="post" action=(action) data-stays {
                        input type="hidden" name="key" value=(self.diff.key);
                        input type="hidden" name="commit" value=(self.diff.commit);
                        input type="hidden" name="path" value=(path);
                        input type="hidden" name="side" value=[line.map(|(side, _)| side_name(side))];
                        input type="hidden" name="line" value=[line.map(|(_, number)| number)];
                        textarea name="text" rows="2" required autofocus[line.is_some()] placeholder="What should be different here?" aria-label="Comment on this line" {}
                        div.actions {
                            span.muted.spring { "It goes to a developer when the change is sent back." }
                            a.button.quiet.cancel href=(self.page) { "Cancel" }
                            button.primary { "Add the comment" }
                        }
                    }
                }
            }
        }
    }
}

/// Whoever approves a change must see every character of it, so none is dropped or obeyed.
pub(super) fn spelled_out(text: &str) -> Markup {
    html! {
        @for part in text.split_inclusive(is_unseen) {
            @let seen = part.trim_end_matches(is_unseen);
            (seen)
            @if seen.len() < part.len() {
                span.unseen { (part[seen.len()..].escape_default()) }
            }
        }
    }
}

fn side_name(side: Side) -> &'static str {
    match side {
        Side::Old => "old",
        Side::New => "new",
    }
}

fn gap(heading: &str) -> Markup {
    html! {
        tr.gap {
            td colspan="2" { "⋯" }
            td { (spelled_out(heading)) }
        }
    }
}
