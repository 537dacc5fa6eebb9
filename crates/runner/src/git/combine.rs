//! The tree that two commits give together, by the repository's own rules for merging files.

use std::fs;
use std::path::{Path, PathBuf};

use scrumline_core::Result;
use scrumline_core::runs::{Conflict, ObjectId};

use super::{ATTRIBUTES, Repository, changelog, succeeded};
use crate::folders::{io_error, remove_folder};

const MOST_CONFLICTS_TOLD: usize = 50;

pub(super) struct Combined {
    /// With any conflicts marked in its files.
    pub tree: ObjectId,
    pub conflict: Option<Conflict>,
}

impl Repository {
    pub(super) fn combine(&self, ours: &ObjectId, theirs: &ObjectId) -> Result<Combined> {
        let attributes = self.attributes()?;
        let merge = |setting: &str| self.merge_tree(&attributes, setting, ours, theirs);
        let plainly = merge("merge.conflictStyle=merge")?;
        let conflicted = plainly.conflict.iter().flat_map(|conflict| &conflict.paths);
        let logs: Vec<(&String, &str)> = conflicted
            .filter_map(|path| Some((path, changelog::name_of(path)?)))
            .collect();
        if logs.is_empty() {
            return Ok(plainly);
        }
        let with_base = merge("merge.conflictStyle=diff3")?.tree;
        let can_join = |path: &str| {
            self.text_of(&with_base, path)
                .is_some_and(|marked| changelog::only_gained_entries(&marked))
        };
        if !logs.iter().all(|(path, _)| can_join(path)) {
            return Ok(plainly);
        }
        let rules: Vec<String> = logs
            .iter()
            .map(|(_, name)| format!("{name} merge=union\n"))
            .collect();
        let file = attributes.with_extension(fastrand::u64(..).to_string());
        fs::write(&file, rules.concat()).map_err(io_error(&file))?;
        let joined = merge(&format!("core.attributesFile={}", file.display()));
        fs::remove_file(&file).map_err(io_error(&file))?;
        joined
    }

    /// As [`combine`](Self::combine), with only git's account of a conflict.
    pub(super) fn merged_tree(
        &self,
        ours: &ObjectId,
        theirs: &ObjectId,
    ) -> Result<(ObjectId, Option<String>)> {
        let Combined { tree, conflict } = self.combine(ours, theirs)?;
        Ok((tree, conflict.map(|conflict| conflict.account)))
    }

    /// What the branch's `.gitattributes` files set for a path.
    pub(super) fn attribute(&self, name: &str, path: &str) -> Result<Option<String>> {
        let arguments = ["check-attr", "-z", name, "--", path];
        let said = succeeded(
            &arguments,
            self.run(&self.clone, Some(&self.attributes()?), &arguments)?,
        )?;
        let value = said
            .split('\0')
            .nth(2)
            .filter(|value| *value != "unspecified");
        Ok(value.map(str::to_owned))
    }

    fn merge_tree(
        &self,
        attributes: &Path,
        setting: &str,
        ours: &ObjectId,
        theirs: &ObjectId,
    ) -> Result<Combined> {
        let command = [
            "merge-tree",
            "--write-tree",
            "--name-only",
            "-z",
            &ours.0,
            &theirs.0,
        ];
        let output = self.run(
            &self.clone,
            Some(attributes),
            &[&["-c", setting][..], &command].concat(),
        )?;
        let is_conflicted = output.status == Some(1) && !output.stdout.is_empty();
        let said = if is_conflicted {
            output.stdout
        } else {
            succeeded(&command, output)?
        };
        // The tree, the conflicted paths, an empty field, and then the fields of git's messages.
        let mut fields = said.split('\0');
        let tree = ObjectId(fields.next().unwrap_or_default().to_owned());
        let paths = fields
            .by_ref()
            .take_while(|field| !field.is_empty())
            .map(str::to_owned)
            .collect();
        let messages =
            fields.filter(|field| field.starts_with("CONFLICT") && field.contains("): "));
        let account =
            Vec::from_iter(messages.take(MOST_CONFLICTS_TOLD).map(str::trim_end)).join("\n");
        Ok(Combined {
            tree,
            conflict: is_conflicted.then_some(Conflict { account, paths }),
        })
    }

    /// A folder with nothing but the branch's `.gitattributes` files. Before version 2.41, git reads them only
    /// from a working copy. A story's own have no say until they are merged.
    pub(super) fn attributes(&self) -> Result<PathBuf> {
        let tip = self.last_tip()?;
        let folder = self.folder.join(ATTRIBUTES).join(&tip.0);
        if folder.exists() {
            return Ok(folder);
        }
        let draft = folder.with_extension(fastrand::u64(..).to_string());
        fs::create_dir_all(&draft).map_err(io_error(&draft))?;
        for path in self.files_of(&tip)? {
            let file = draft.join(&path);
            let is_inside = path.split('/').all(|part| !matches!(part, "" | ".."));
            if file.ends_with(".gitattributes") && is_inside {
                fs::create_dir_all(file.parent().unwrap_or(&draft))
                    .and_then(|()| fs::write(&file, self.text_of(&tip, &path).unwrap_or_default()))
                    .map_err(io_error(&file))?;
            }
        }
        // Another job may have made it meanwhile.
        if fs::rename(&draft, &folder).is_err() {
            remove_folder(&draft);
        }
        Ok(folder)
    }
}
