//! The tools that change what was written.

use scrumline_api::backlog::{EditComment, EditText, ItemView, OwnText, RestoreText};
use scrumline_core::version::TextField;
use scrumline_core::{Code, Comment, Error, Result, text};
use scrumline_store::versions;

use super::draft::Draft;
use super::editor::Editor;
use super::input;
use crate::gate::{Admitted, Entry, Handler};
use crate::privacy::is_of_file;

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<EditText>(),
    Entry::of::<EditComment>(),
    Entry::of::<RestoreText>(),
];

impl Handler for EditText {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        session.change_item(&self.key, |editor, draft| {
            let stored = match self.field {
                OwnText::Title => draft.item.shown_title(),
                OwnText::Description => &draft.description,
            };
            // A text that was not edited, or says what is stored, takes nothing from anybody.
            if is_same(self.field, &self.text, &self.based_on)
                || is_same(self.field, &self.text, stored)
            {
                return Ok(());
            }
            if !is_same(self.field, &self.based_on, stored) {
                let message = format!(
                    "The {} of {} changed while you were editing it",
                    self.field.as_str(),
                    self.key
                );
                return Err(Error::refused(Code::EditedMeanwhile, message)
                    .hint("Read the other text, and choose between the two or merge them"));
            }
            editor.set_text(draft, self.field, &self.text)
        })
    }
}

/// But for what a browser's field does to a text.
fn is_same(field: OwnText, one: &str, other: &str) -> bool {
    let plain = |given: &str| match field {
        OwnText::Title => given.replace(['\r', '\n'], ""),
        OwnText::Description => given.replace("\r\n", "\n").replace('\r', "\n"),
    };
    plain(one).replace('\0', "\u{fffd}") == plain(other).replace('\0', "\u{fffd}")
}

impl Handler for EditComment {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        session.change_item(&self.key, |editor, draft| {
            let latest = || {
                draft
                    .comments()
                    .iter()
                    .rposition(|it| editor.wrote(it))
                    .map(|place| place + 1)
            };
            let number = self.number.or_else(latest).ok_or_else(|| {
                Error::invalid(
                    Code::NotFound,
                    format!("You have not commented on {}", self.key),
                )
                .hint("Add a comment instead")
            })?;
            editor.reword_comment(draft, number, &self.text)
        })
    }
}

impl Handler for RestoreText {
    fn run(self, session: &mut Admitted) -> Result<ItemView> {
        let Self { key, version } = self;
        session.change_item(&key, |editor, draft| {
            let all = versions::of_item(editor.tx, &key)?;
            let earlier = version
                .checked_sub(1)
                .and_then(|place| all.get(place))
                .ok_or_else(|| {
                    let count = text::count(all.len(), "earlier version");
                    Error::invalid(
                        Code::NotFound,
                        format!("{key} has {count}, and none is number {version}"),
                    )
                    .hint(format!(
                        "`scrumline show {key} --versions` lists them, oldest first"
                    ))
                })?;
            match (earlier.field, earlier.comment) {
                (TextField::Title, _) => editor.set_text(draft, OwnText::Title, &earlier.text),
                (TextField::Description, _) => {
                    editor.set_text(draft, OwnText::Description, &earlier.text)
                }
                (_, Some(number)) => editor.reword_comment(draft, number, &earlier.text),
                (_, None) => Err(Error::refused(
                    Code::BadArguments,
                    "That text belongs to a sprint's plan, and not to the item",
                )
                .hint(format!("Give it to `scrumline sprint shape {key}`"))),
            }
        })
    }
}

impl Editor<'_> {
    fn set_text(&self, draft: &mut Draft, field: OwnText, given: &str) -> Result<()> {
        self.check_holder(draft)?;
        match field {
            OwnText::Title => draft.item.title = input::title(given)?,
            OwnText::Description => draft.description = input::long_text("A description", given)?,
        }
        Ok(())
    }

    /// A file's author may be a stranger of the same name.
    fn wrote(&self, comment: &Comment) -> bool {
        comment.author.is(self.actor) && !is_of_file(&comment.author)
    }

    fn reword_comment(&self, draft: &mut Draft, number: usize, given: &str) -> Result<()> {
        let key = &draft.item.key;
        let comment = number
            .checked_sub(1)
            .and_then(|place| draft.comments().get(place));
        let comment = comment.ok_or_else(|| {
            Error::invalid(Code::NotFound, format!("{key} has no comment {number}")).hint(format!(
                "`scrumline show {key} --json` gives each comment's number"
            ))
        })?;
        if !self.wrote(comment) {
            let message = format!("Comment {number} on {key} was not written here by you");
            return Err(Error::refused(Code::NotYours, message)
                .hint("Answer it with a comment of your own"));
        }
        draft.reword_comment(number, given)
    }
}
