//! What a story's commit changes, in a size that can be kept.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::class::built_in;
use super::patch::{self, ChangedFile, FilePatch};
use super::{LONGEST_PATCH, ObjectId, Paths};
use crate::Key;

const MOST_FILES: usize = 5000;
const GENERATED: &str = "**/*.lock **/package-lock.json **/npm-shrinkwrap.json **/pnpm-lock.yaml **/go.sum
    **/packages.lock.json **/*.lockfile **/*.min.js **/*.min.css **/*.js.map **/*.css.map **/*.pb.go **/*_pb2.py
    **/*.generated.* **/node_modules/** vendor/** dist/**";

/// What a story's commit changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoryDiff {
    pub key: Key,
    pub commit: ObjectId,
    /// The commit of the target branch that it is compared with.
    pub base: ObjectId,
    /// A line for each file, then the changes as git gives them.
    pub patch: String,
    /// The patch was too long, and the ends of its longest files are missing.
    pub is_cut: bool,
    /// In the patch's order, counted before any cut.
    #[serde(default)]
    pub files: Vec<ChangedFile>,
    /// How many more there were.
    #[serde(default)]
    pub files_left_out: usize,
}

impl StoryDiff {
    /// The longest files give way, so that one of them cannot hide those that come after it.
    pub fn fitted(key: Key, commit: ObjectId, base: ObjectId, whole: &str) -> Self {
        static BY_NAME: LazyLock<Paths> = LazyLock::new(|| built_in(GENERATED));
        let (head, mut parts) = patch::split(whole);
        let files_left_out = parts.len().saturating_sub(MOST_FILES);
        parts.truncate(MOST_FILES);
        let share = fair_share(&parts, LONGEST_PATCH.saturating_sub(head.len()));
        let mut patch = head.to_owned();
        let mut files = Vec::new();
        let mut is_full = false;
        for part in parts {
            let mut kept = beginning(part, share);
            // Files are known by their order, so none may follow one that was left out.
            is_full |= patch.len() + kept.len() > LONGEST_PATCH;
            if is_full {
                kept = "";
            }
            patch.push_str(kept);
            let mut file = FilePatch::read(part).file;
            file.is_cut = kept.len() < part.len();
            file.is_generated = BY_NAME.cover(&file.path);
            files.push(file);
        }
        let is_cut = files_left_out > 0 || files.iter().any(|file| file.is_cut);
        Self {
            key,
            commit,
            base,
            patch,
            is_cut,
            files,
            files_left_out,
        }
    }

    /// Every file, with as many of its lines as were kept.
    pub fn read(&self) -> Vec<FilePatch<'_>> {
        let mut read = Vec::from_iter(patch::split(&self.patch).1.into_iter().map(FilePatch::read));
        // One that an earlier version stored has no list, and was cut at its end.
        if self.files.is_empty() {
            read.last_mut()
                .into_iter()
                .for_each(|last| last.file.is_cut = self.is_cut);
            return read;
        }
        read.resize_with(self.files.len(), FilePatch::default);
        for (part, file) in read.iter_mut().zip(&self.files) {
            part.file = file.clone();
        }
        read
    }
}

/// The most that any part may have, if all are to fit in `room`.
fn fair_share(parts: &[&str], mut room: usize) -> usize {
    let mut sizes = Vec::from_iter(parts.iter().map(|part| part.len()));
    sizes.sort_unstable();
    for (place, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - place);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// Whole lines, and at least the first.
fn beginning(part: &str, most: usize) -> &str {
    if part.len() <= most {
        return part;
    }
    let last_newline = part[..part.floor_char_boundary(most)].rfind('\n');
    last_newline
        .or(part.find('\n'))
        .map_or(part, |end| &part[..=end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(path: &str, lines: usize) -> String {
        let content = "+0123456789012345678\n".repeat(lines);
        format!(
            "diff --git a/{path} b/{path}\nnew file mode 100644\n@@ -0,0 +1,{lines} @@\n{content}"
        )
    }

    fn fitted(whole: &str) -> StoryDiff {
        let id = ObjectId(String::new());
        StoryDiff::fitted("APP-1".parse().unwrap(), id.clone(), id, whole)
    }

    #[test]
    fn a_huge_file_hides_none_that_follow_it() {
        let diff = fitted(&(added("Cargo.lock", 150_000) + &added("src/auth.rs", 3)));
        assert!(diff.is_cut && diff.patch.len() <= LONGEST_PATCH);
        let [lock, source] = &diff.read()[..] else {
            panic!()
        };
        assert!(
            lock.file.is_cut && lock.file.is_generated && lock.lines().count() < lock.file.added
        );
        assert!(!source.file.is_cut && !source.file.is_generated);
        assert_eq!((lock.file.added, source.lines().count()), (150_000, 3));
    }

    #[test]
    fn files_beyond_the_most_are_counted_and_long_names_keep_their_own_lines() {
        let name = |number| format!("{}{number}", "folder/".repeat(60));
        let whole: String = (0..MOST_FILES + 7)
            .map(|number| added(&name(number), 1))
            .collect();
        let diff = fitted(&whole);
        assert!(diff.is_cut && diff.patch.len() <= LONGEST_PATCH);
        assert_eq!((diff.read().len(), diff.files_left_out), (MOST_FILES, 7));
        assert_eq!(diff.read()[MOST_FILES - 1].file.path, name(MOST_FILES - 1));
    }
}
