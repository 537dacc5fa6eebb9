//! A person's review of a story's change: comments on its lines, and then a yes or another round.

use scrumline_api::runs::review::{ApproveChange, CommentOnLine, SendBack, WithdrawLineComment};
use scrumline_api::runs::rulings::{Numbered, StoryOffer};
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::runs::{
    FilePatch, LineComment, LineCommentStatus, Ruling, RulingKind, StoryCard, StoryChange,
};
use scrumline_core::{Code, Error, Result, text};
use scrumline_store::documents::{self, Stored};
use scrumline_store::{Reader, proposals};

use super::outlook::{Outlook, proposal_for};
use super::{logs, rulings};
use crate::backlog::input;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<CommentOnLine>(),
    Entry::of::<WithdrawLineComment>(),
    Entry::of::<SendBack>(),
    Entry::of::<ApproveChange>(),
];

/// On one commit.
const MOST_COMMENTS: usize = 100;
/// In characters, as is a quoted line.
const LONGEST_COMMENT: usize = 4000;
const LONGEST_QUOTE: usize = 200;

impl Handler for CommentOnLine {
    fn run(self, session: &mut Admitted) -> Result<Numbered<LineComment>> {
        let key = &self.key;
        let said = input::required_text("A comment", &self.text)?;
        if said.chars().count() > LONGEST_COMMENT {
            let message = format!("A comment on a line may have {LONGEST_COMMENT} characters");
            return Err(Error::invalid(Code::TooLong, message)
                .hint("Put the rest in the note when you send it back"));
        }
        session.change(|editor| {
            let (_, outlook) = Outlook::offering(editor.tx, key, StoryOffer::SendBack)?;
            let change = as_read(&outlook.card, self.commit.as_deref())?;
            let comment = LineComment {
                key: key.clone(),
                quote: quote(editor.tx, &change, &self)?,
                commit: change.commit.clone(),
                path: self.path.clone(),
                side: self.side,
                line: self.line,
                text: said,
                by: editor.actor.clone(),
                at: editor.now,
                status: LineCommentStatus::Unsent,
            };
            let unsent = unsent(editor.tx, &change)?;
            let is_same = |it: &&Stored<LineComment>| {
                it.value
                    == LineComment {
                        at: it.value.at,
                        ..comment.clone()
                    }
            };
            if let Some(same) = unsent.iter().find(is_same) {
                return Ok(Numbered {
                    id: same.id,
                    value: same.value.clone(),
                });
            }
            if unsent.len() >= MOST_COMMENTS {
                let message = format!("A change may have {MOST_COMMENTS} unsent comments");
                return Err(
                    Error::refused(Code::TooLong, message).hint("Send it back, or withdraw some")
                );
            }
            Ok(Numbered {
                id: documents::append(editor.tx, &key.project(), &comment)?,
                value: comment,
            })
        })
    }
}

impl Handler for WithdrawLineComment {
    fn run(self, session: &mut Admitted) -> Result<Numbered<LineComment>> {
        let Self { key, id } = self;
        session.change(|editor| {
            let all = documents::named::<LineComment>(editor.tx, &key.project(), key.as_str())?;
            let Some(Stored { mut value, .. }) = all.into_iter().find(|it| it.id == id) else {
                return Err(Error::invalid(
                    Code::NotFound,
                    format!("{key} has no comment {id} on a line"),
                )
                .hint("Look at its change again"));
            };
            if !value.by.is(editor.actor) || value.status == LineCommentStatus::Sent {
                return Err(Error::refused(
                    Code::NotAllowed,
                    "Only its author can withdraw a comment, and only before it is sent",
                )
                .hint(format!(
                    "Say what you think with `scrumline comment {key} TEXT`"
                )));
            }
            value.status = LineCommentStatus::Withdrawn;
            documents::replace(editor.tx, id, &value)?;
            Ok(Numbered { id, value })
        })
    }
}

impl Handler for SendBack {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        let key = &self.key;
        let note = input::long_text("A note", &self.note)?;
        session.change(|editor| {
            let tx = editor.tx;
            let (run, outlook) = Outlook::offering(tx, key, StoryOffer::SendBack)?;
            let change = as_read(&outlook.card, self.commit.as_deref())?;
            let mut comments = unsent(tx, &change)?;
            comments.sort_by_key(|it| (it.value.path.clone(), it.value.line));
            let mut paragraphs = Vec::from_iter((!note.trim().is_empty()).then_some(note));
            for Stored { id, value } in comments {
                paragraphs.push(value.in_words());
                documents::replace(
                    tx,
                    id,
                    &LineComment {
                        status: LineCommentStatus::Sent,
                        ..value
                    },
                )?;
            }
            if paragraphs.is_empty() {
                return Err(Error::invalid(
                    Code::NoNote,
                    "A developer must be told what to change",
                )
                .hint("Write a note, or comment on a line"));
            }
            if let Some(proposal) =
                proposal_for(tx, &change)?.filter(|it| it.status == Status::Waiting)
            {
                let sent_back = Proposal {
                    status: Status::Outgrown,
                    decided_by: Some(editor.actor.clone()),
                    decided_at: Some(editor.now),
                    detail: Some(format!("{} sent it back to a developer", editor.actor.name)),
                    ..proposal
                };
                proposals::update(tx, &sent_back)?;
            }
            let verdict = RulingKind::SendBack {
                commit: change.commit,
            };
            rulings::record(editor, key, Some(run), verdict, paragraphs.join("\n\n"))
        })
    }
}

impl Handler for ApproveChange {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        let key = &self.key;
        session.change(|editor| {
            let (run, outlook) = Outlook::offering(editor.tx, key, StoryOffer::ApproveChange)?;
            let change = as_read(&outlook.card, Some(&self.commit))?;
            if outlook.card.approvers.contains(&editor.actor.name) {
                return Err(Error::refused(
                    Code::AlreadyDecided,
                    format!("You have approved {key} already"),
                )
                .hint("It waits for another reviewer"));
            }
            let verdict = RulingKind::Approve {
                commit: change.commit,
            };
            rulings::record(editor, key, Some(run), verdict, String::new())
        })
    }
}

/// The story's present change, if that is the one that was `read`.
fn as_read(card: &StoryCard, read: Option<&str>) -> Result<StoryChange> {
    // Git's shortest names.
    let is_read = |change: &StoryChange| {
        read.is_none_or(|read| read.len() >= 4 && change.commit.0.starts_with(read))
    };
    card.change().filter(is_read).ok_or_else(|| {
        let message = format!(
            "{} has another commit than {} by now",
            card.key(),
            text::quoted(read.unwrap_or_default())
        );
        Error::refused(Code::ChangedSinceShown, message).hint("Read its latest change, then decide")
    })
}

fn unsent(tx: &Reader, change: &StoryChange) -> Result<Vec<Stored<LineComment>>> {
    let mut all = documents::named::<LineComment>(tx, &change.key.project(), change.key.as_str())?;
    all.retain(|it| {
        it.value.commit == change.commit && it.value.status == LineCommentStatus::Unsent
    });
    Ok(all)
}

fn quote(tx: &Reader, change: &StoryChange, comment: &CommentOnLine) -> Result<String> {
    let diff = logs::stored_diff(tx, &change.key, &change.commit.0)?;
    let files = diff.read();
    let of_path = files.iter().filter(|it| it.file.path == comment.path);
    let line = of_path
        .flat_map(FilePatch::lines)
        .find(|line| line.place() == (comment.side, comment.line));
    line.map(|line| text::shorten(line.text, LONGEST_QUOTE))
        .ok_or_else(|| {
            let message = format!(
                "The change shows no line {} of {}",
                comment.line,
                text::quoted(&comment.path)
            );
            Error::invalid(Code::NotFound, message).hint(format!(
                "Name a line that `scrumline sprint diff {}` shows",
                change.key
            ))
        })
}
