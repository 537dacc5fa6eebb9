//! An item is under way once one of its parts is, though nobody has picked it up.

use scrumline_core::{Actor, Category, Item, Result};

use super::{Draft, Editor, children, parent_of, ready};

impl Editor<'_> {
    /// After a part has been saved. Removing or restoring it moves nothing, since its whole may be being edited then.
    pub(super) fn move_whole(&self, old: &Item, part: &Item) -> Result<()> {
        let is_begun =
            |item: &Item| matches!(item.category(), Category::InProgress | Category::Done);
        let has_moved = (old.category(), &old.parent) != (part.category(), &part.parent);
        let is_given_up = is_begun(old) && part.category() == Category::Proposed;
        if part.part_of().is_none() || !has_moved || !(is_begun(part) || is_given_up) {
            return Ok(());
        }
        let Some(whole) = parent_of(self.tx, part)? else {
            return Ok(());
        };
        let category = if is_given_up {
            let is_untouched = whole.is_left_to_its_parts()
                && !children(self.tx, &whole.item.key)?.iter().any(is_begun);
            is_untouched.then_some(Category::Proposed)
        } else {
            let can_start = whole.item.category() == Category::Proposed
                && ready::obstacle(
                    self.tx,
                    &whole.item,
                    &self.blocker_rules(&whole.item.key)?,
                    self.now,
                )?
                .is_none();
            can_start.then_some(Category::InProgress)
        };
        let Some(category) = category else {
            return Ok(());
        };
        let follow = |draft: &mut Draft| {
            draft.item.state = self.workflow(&draft.item).first(category);
            Ok(())
        };
        Editor {
            actor: &Actor::system(),
            ..*self
        }
        .update(&whole.item.key, follow)
        .map(drop)
    }
}
