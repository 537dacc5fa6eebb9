//! The diffs of the runner's stories.

use scrumline_core::proposal::Status;
use scrumline_core::runs::{ChangedFile, ObjectId, StoryDiff};
use scrumline_core::{Key, ProjectKey, Result};

use crate::db::{Json, Reader, Row, Writer, params};

/// It replaces any of the same commit, and becomes the story's latest.
pub fn put(
    tx: &Writer,
    project: &ProjectKey,
    team: &str,
    sprint: &str,
    diff: &StoryDiff,
) -> Result<()> {
    tx.execute(
        "DELETE FROM story_diffs WHERE key = $1 AND commit_id = $2",
        &params![diff.key, diff.commit.0],
    )?;
    let id = tx.next_id("story_diffs")?;
    tx.insert(
        "story_diffs (id, project, team, sprint, key, commit_id, base_id, patch, is_cut, files, files_left_out)",
        [params![
            id,
            project,
            team,
            sprint,
            diff.key,
            diff.commit.0,
            diff.base.0,
            diff.patch,
            diff.is_cut,
            Json(&diff.files),
            diff.files_left_out
        ]],
    )
}

/// Each diff's id and commit, oldest first.
pub fn of_story(tx: &Reader, key: &Key) -> Result<Vec<(i64, ObjectId)>> {
    tx.query(
        "SELECT id, commit_id FROM story_diffs WHERE key = $1 ORDER BY id",
        &params![key],
        |row| Ok((row.take()?, ObjectId(row.take()?))),
    )
}

pub fn ids(tx: &Reader) -> Result<Vec<i64>> {
    tx.query("SELECT id FROM story_diffs", &[], |row| row.take())
}

pub fn get(tx: &Reader, id: i64) -> Result<Option<StoryDiff>> {
    tx.query_one(
        "SELECT key, commit_id, base_id, patch, is_cut, files, files_left_out FROM story_diffs WHERE id = $1",
        &params![id],
        |row| {
            Ok(StoryDiff {
                key: row.take()?,
                commit: ObjectId(row.take()?),
                base: ObjectId(row.take()?),
                patch: row.take()?,
                is_cut: row.take()?, files: take_files(row)?, files_left_out: row.take::<Option<usize>>()?.unwrap_or_default(),
            })
        },
    )
}

/// Without reading the patch. Empty if no list is kept.
pub fn files(tx: &Reader, key: &Key, commit: &ObjectId) -> Result<Vec<ChangedFile>> {
    let sql = "SELECT files FROM story_diffs WHERE key = $1 AND commit_id = $2";
    Ok(tx
        .query_one(sql, &params![key, commit.0], take_files)?
        .unwrap_or_default())
}

pub fn remove(tx: &Writer, id: i64) -> Result<()> {
    tx.execute("DELETE FROM story_diffs WHERE id = $1", &params![id])
}

/// Removes those of all but a team's latest `kept` sprints. A story that waits for a yes keeps its diffs.
pub fn prune(tx: &Writer, project: &ProjectKey, team: &str, kept: usize) -> Result<()> {
    tx.execute(
        "DELETE FROM story_diffs WHERE project = $1 AND team = $2 \
         AND sprint NOT IN (SELECT sprint FROM story_diffs WHERE project = $1 AND team = $2 \
             GROUP BY sprint ORDER BY MAX(id) DESC LIMIT $3) \
         AND key NOT IN (SELECT key FROM proposals WHERE status = $4)",
        &params![project, team, kept, Status::Waiting],
    )
}

fn take_files(row: &mut Row) -> Result<Vec<ChangedFile>> {
    let files = row.take::<Option<Json<Vec<ChangedFile>>>>()?;
    Ok(files.map(|files| files.0).unwrap_or_default())
}
