//! An item being edited. Saving turns its differences into events, so no change can go unrecorded.

use jiff::Timestamp;
use scrumline_api::backlog::ItemView;
use scrumline_core::version::{TextField, Version};
use scrumline_core::{Change, Comment, Event, FullItem, History, Item, Key, Result};
use scrumline_store::{full_items, projects, sprints, versions};

use super::editor::{Editor, refuse_mirror};
use super::find::find_full_item;
use super::find::not_found;
use super::view::Viewer;
use super::{clock, input};
use crate::Session;

pub(crate) struct Draft {
    stored: FullItem,
    pub item: Item,
    pub description: String,
    /// Changes that are not a difference in a field.
    notes: Vec<Change>,
    comments: Vec<String>,
    /// The number of a stored comment, and its new text.
    reworded: Option<(usize, String)>,
}

impl Draft {
    /// As it was when opened.
    pub fn stored(&self) -> &History {
        &self.stored.history
    }

    pub fn comments(&self) -> &[Comment] {
        &self.stored.comments
    }

    pub fn note(&mut self, change: Change) {
        self.notes.push(change);
    }

    pub fn comment(&mut self, text: &str) -> Result<()> {
        self.comments.push(input::required_text("A comment", text)?);
        Ok(())
    }

    /// `number` is that of one of its comments, from 1.
    pub(super) fn reword_comment(&mut self, number: usize, text: &str) -> Result<()> {
        let text = input::required_text("A comment", text)?;
        if text != self.stored.comments[number - 1].text {
            self.note(Change::Edited {
                field: "comment".to_owned(),
            });
            self.reworded = Some((number, text));
        }
        Ok(())
    }

    /// Comments only if there is something to say.
    pub fn remark(&mut self, text: Option<&str>) -> Result<()> {
        text.filter(|text| !text.trim().is_empty())
            .map_or(Ok(()), |text| self.comment(text))
    }
}

impl Session {
    /// Opens an item, lets `edit` change it, saves it and returns it.
    pub(crate) fn change_item(
        &mut self,
        key: &Key,
        edit: impl FnOnce(&Editor, &mut Draft) -> Result<()>,
    ) -> Result<ItemView> {
        self.change(|editor| editor.view(&editor.update(key, |draft| edit(editor, draft))?))
    }

    /// As [`change_item`](Self::change_item), with only its project's turn, as for [`change_in`](Self::change_in).
    pub(crate) fn change_item_in_project(
        &mut self,
        key: &Key,
        edit: impl Fn(&Editor, &mut Draft) -> Result<()>,
    ) -> Result<ItemView> {
        let team = self.named_team()?;
        self.change_in(&key.project(), team.as_ref(), |editor| {
            editor.view(&editor.update(key, |draft| edit(editor, draft))?)
        })
    }
}

impl Editor<'_> {
    /// Reads together what updating these items would read for each in turn.
    pub fn expect_updates(&self, keys: &[Key]) -> Result<()> {
        full_items::keep_at_hand(self.tx, keys, |history| {
            let item = &history.item;
            sprints::among(self.tx, &item.key.project(), item.sprints.iter().copied())?;
            self.far_ahead(&Viewer::of(self.tx, history, &[])?.project)
                .map(drop)
        })
    }

    pub fn update(
        &self,
        key: &Key,
        edit: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<History> {
        self.expect_updates(std::slice::from_ref(key))?;
        let project = projects::get(self.tx, &key.project())?.ok_or_else(|| not_found(key))?;
        self.correct_far_times(&project)?;
        let open = || find_full_item(self.tx, key);
        let mut stored = open()?;
        refuse_mirror(&project, key.as_str())?;
        if clock::is_ahead(stored.history.item.updated, self.now) {
            self.correct_times(std::slice::from_ref(key))?;
            stored = open()?;
        }
        let item = stored.history.item.clone();
        let description = stored.description.clone();
        let mut draft = Draft {
            stored,
            item,
            description,
            notes: Vec::new(),
            comments: Vec::new(),
            reworded: None,
        };
        edit(&mut draft)?;
        self.save(draft)
    }

    fn save(
        &self,
        Draft {
            stored,
            item,
            description,
            notes,
            comments,
            reworded,
        }: Draft,
    ) -> Result<History> {
        let mut changes = Change::between(&stored.history.item, &item);
        changes.extend((description != stored.description).then(|| Change::Edited {
            field: "description".to_owned(),
        }));
        changes.extend(
            notes
                .into_iter()
                .chain(comments.iter().map(|_| Change::Commented { ours: false })),
        );
        if changes.is_empty() {
            return Ok(stored.history);
        }
        // Another machine's clock may be a little ahead of ours, and a history must stay in order.
        let at = self.now.max(
            stored
                .history
                .events
                .last()
                .map_or(item.created, |event| event.at),
        );
        let mut saved = FullItem {
            description,
            ..stored.clone()
        };
        saved.history.item = Item {
            updated: at,
            ..item
        };
        saved
            .history
            .events
            .extend(changes.into_iter().map(|change| Event {
                at,
                actor: self.actor.clone(),
                change,
            }));
        saved
            .comments
            .extend(comments.into_iter().map(|text| Comment {
                at,
                author: self.actor.clone(),
                text,
            }));
        if let Some((number, text)) = reworded {
            saved.comments[number - 1].text = text;
        }
        full_items::update(self.tx, &stored, &saved)?;
        self.follow_comments(&stored, &saved, at)?;
        self.tell_mentioned(
            &saved.history.item.key,
            None,
            &stored.description,
            &saved.description,
        )?;
        versions::keep(
            self.tx,
            &saved.history.item.key,
            &Version::between(&stored, &saved, at, self.actor),
        )?;

        let old = &stored.history.item;
        let new = &saved.history.item;
        self.track_claim(&stored.history, &saved.history)?;
        self.close_lapsed_impediments(old, new)?;
        self.refuse_cycles(old, new)?;
        self.mirror_links(old, new)?;
        self.move_whole(old, new)?;
        crate::approvals::after_saving(self, old, new)?;
        Ok(saved.history)
    }

    /// Keeps the earlier text of a reworded comment, and tells those whom a new text mentions.
    fn follow_comments(&self, stored: &FullItem, saved: &FullItem, at: Timestamp) -> Result<()> {
        let key = &saved.history.item.key;
        for (place, comment) in saved.comments.iter().enumerate() {
            let number = Some(place + 1);
            let old = stored.comments.get(place).map_or("", |old| &old.text);
            if let Some(earlier) =
                Version::replaced(TextField::Comment, old, &comment.text, at, self.actor)
            {
                versions::keep(
                    self.tx,
                    key,
                    &[Version {
                        comment: number,
                        ..earlier
                    }],
                )?;
            }
            self.tell_mentioned(key, number, old, &comment.text)?;
        }
        Ok(())
    }
}
