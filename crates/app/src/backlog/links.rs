//! Links between items. Both items carry their end of one.

use scrumline_core::{Change, Code, Error, Item, Key, Link, Origin, Relation, Result, text};
use scrumline_store::{items, projects};

use super::{Draft, Editor, history, item};

/// The links that can be made here.
const PHRASES: [&str; 5] = [
    "is blocked by",
    "blocks",
    "relates to",
    "duplicates",
    "is duplicated by",
];

/// Reads `blocked-by`, `blocks`, `relates_to` and the like.
pub(crate) fn relation_named(name: &str) -> Result<Relation> {
    let wanted = name.trim().to_lowercase().replace(['-', '_'], " ");
    let mut phrases = PHRASES.into_iter();
    let phrase = phrases
        .find(|phrase| *phrase == wanted || phrase.strip_prefix("is ") == Some(&wanted))
        .ok_or_else(|| {
            Error::invalid(
                Code::UnknownRelation,
                format!("{} is not a kind of link", text::quoted(name)),
            )
            .hint("Use blocked-by, blocks, relates-to, duplicates or duplicated-by")
        })?;
    Ok(phrase.to_owned().into())
}

impl Editor<'_> {
    pub fn link(&self, from: &mut Item, relation: Relation, to: &Key) -> Result<()> {
        if from.key == *to {
            return Err(Error::refused(
                Code::Cycle,
                format!("{to} cannot be linked to itself: {to} → {to}"),
            )
            .hint("Name another item"));
        }
        self.tx.sight().require(&to.project())?;
        item(self.tx, to)?;
        if !from.links.iter().any(|link| link.is(&relation, to)) {
            from.links.push(Link::new(relation, to.clone()));
        }
        Ok(())
    }

    pub fn unlink(&self, draft: &mut Draft, relation: &Relation, to: &Key) -> Result<()> {
        // The other item carries its end of the link.
        self.tx.sight().require(&to.project())?;
        if draft.stored().wave().is_some()
            && *relation == Relation::BlockedBy
            && draft.item.links.iter().any(|link| link.is(relation, to))
        {
            let other = history(self.tx, to)?;
            if other.item.parent == draft.item.parent
                && other.wave().is_some()
                && other.wave() < draft.stored().wave()
            {
                return Err(Error::refused(
                    Code::WaveOrder,
                    format!(
                        "{} waits for {to} because that is in an earlier wave",
                        draft.item.key
                    ),
                )
                .hint(format!("Finish or remove {to}")));
            }
        }
        draft.item.links.retain(|link| !link.is(relation, to));
        Ok(())
    }

    /// Gives the other items their ends of the links that were just added or removed.
    pub(super) fn mirror_links(&self, old: &Item, new: &Item) -> Result<()> {
        for change in Change::between(old, new) {
            let (Change::Linked { relation, key } | Change::Unlinked { relation, key }) = &change
            else {
                continue;
            };
            let is_ours = projects::get(self.tx, &key.project())?
                .is_some_and(|project| project.origin != Origin::Mirror);
            let (Some(inverse), Some(other)) = (
                relation.inverse(),
                items::get(self.tx, key)?.filter(|_| is_ours),
            ) else {
                continue;
            };
            let should_have = matches!(change, Change::Linked { .. });
            if other.links.iter().any(|link| link.is(&inverse, &new.key)) != should_have {
                self.update(key, |other| {
                    if should_have {
                        self.link(&mut other.item, inverse, &new.key)
                    } else {
                        self.unlink(other, &inverse, &new.key)
                    }
                })?;
            }
        }
        Ok(())
    }
}
