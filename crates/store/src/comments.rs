use std::collections::HashMap;

use scrumline_core::{Comment, Key, Result};

use crate::db::{Json, Param, Reader, ToParam, Writer, params};
use crate::events::of_items;
use crate::items::id::ItemId;
use crate::search::{self, Rows};

pub(crate) fn load(tx: &Reader, ids: &[ItemId]) -> Result<HashMap<ItemId, Vec<Comment>>> {
    of_items(tx, "comments", "at, author, text", ids, |row| {
        Ok(Comment {
            at: row.take()?,
            author: row.take_json()?,
            text: row.take()?,
        })
    })
}

pub(crate) fn insert<'a>(
    tx: &Writer,
    comments: impl IntoIterator<Item = (ItemId, &'a Comment)>,
) -> Result<()> {
    let mut comments = comments.into_iter().peekable();
    if comments.peek().is_none() {
        return Ok(());
    }
    let first = tx.next_id("comments")?;
    let rows = (first..).zip(comments).map(|(id, (item, comment))| {
        [
            Param::of(id),
            Param::of(item),
            Param::of(comment.at),
            Param::of(Json(&comment.author)),
            comment.text.to_param(),
        ]
    });
    tx.insert("comments (id, item_id, at, author, text)", rows)?;
    search::add(tx, Rows::CommentsFrom(first))
}

/// Mentions and earlier texts name a comment by its number, which rises when an import brings an earlier comment.
pub(crate) fn renumber(tx: &Writer, key: &Key, old: &[Comment], new: &[Comment]) -> Result<()> {
    if new.len() <= old.len() {
        return Ok(());
    }
    let moved = |number: usize| {
        let place = number.checked_sub(1)?;
        let comment = old.get(place)?;
        let later = new[place..].iter().position(|it| it == comment)?;
        (later > 0).then_some(number + later)
    };
    for table in ["mentions", "versions"] {
        let sql = format!("SELECT id, comment FROM {table} WHERE key = $1 AND comment IS NOT NULL");
        let rows: Vec<(i64, usize)> =
            tx.query(&sql, &params![key], |row| Ok((row.take()?, row.take()?)))?;
        for (id, number) in rows {
            if let Some(number) = moved(number) {
                let sql = format!("UPDATE {table} SET comment = $2 WHERE id = $1");
                tx.execute(&sql, &params![id, number])?;
            }
        }
    }
    Ok(())
}
