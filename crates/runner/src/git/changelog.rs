//! Most stories add a line at the same place in the changelog. Git calls that a conflict, but both lines are wanted.

const NAMES: &[&str] = &[
    "changelog",
    "changes",
    "history",
    "news",
    "releases",
    "release-notes",
    "release_notes",
    "releasenotes",
];
const ENDINGS: &[&str] = &["", ".md", ".markdown", ".txt", ".rst", ".adoc"];

/// The file's name, if it is a changelog's.
pub(super) fn name_of(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    let folded = name.to_lowercase();
    let mut endings = NAMES.iter().filter_map(|stem| folded.strip_prefix(stem));
    endings
        .any(|ending| ENDINGS.contains(&ending))
        .then_some(name)
}

/// Whether, in each conflict that is marked in git's `diff3` style, both sides only added entries.
pub(super) fn only_gained_entries(marked: &str) -> bool {
    let lines: Vec<&str> = marked.lines().collect();
    let conflicts: Vec<&[&str]> = lines
        .split(|line| line.starts_with("<<<<<<< "))
        .skip(1)
        .collect();
    !conflicts.is_empty()
        && conflicts
            .iter()
            .all(|conflict| sides(conflict).is_some_and(|(ours, theirs)| are_entries(ours, theirs)))
}

/// `None` if there was anything in that place before.
fn sides<'a>(conflict: &'a [&'a str]) -> Option<(&'a [&'a str], &'a [&'a str])> {
    let base = conflict
        .iter()
        .position(|line| line.starts_with("||||||| "))?;
    let end = conflict
        .iter()
        .position(|line| line.starts_with(">>>>>>> "))?;
    let theirs = conflict.get(base + 1..end)?.strip_prefix(&["======="])?;
    Some((&conflict[..base], theirs))
}

/// A heading that only one side added, such as a release's, could take the other's entry under it.
fn are_entries(ours: &[&str], theirs: &[&str]) -> bool {
    let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    !ours[shared..]
        .iter()
        .chain(&theirs[shared..])
        .any(|line| is_heading(line))
}

fn is_heading(line: &str) -> bool {
    let line = line.trim_end();
    let is_underline = line.len() >= 3 && line.chars().all(|c| "=-~^*".contains(c));
    let number = line.trim_start_matches(['v', '[', '*']);
    let is_version = number.starts_with(|c: char| c.is_ascii_digit())
        && number
            .split(' ')
            .next()
            .is_some_and(|word| word.trim_end_matches('.').contains(['.', '-']));
    line.starts_with(['#', '=']) || line.starts_with("Version ") || is_underline || is_version
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_entries_that_both_sides_added_are_kept_together() {
        let joins = |ours: &str, base: &str, theirs: &str| {
            only_gained_entries(&format!(
                "# Log\n<<<<<<< a\n{ours}||||||| b\n{base}=======\n{theirs}>>>>>>> c\n- old\n"
            ))
        };
        assert!(joins("- a\n  more\n", "", "- b\n"));
        assert!(joins("### Added\n- a\n", "", "### Added\n- b\n"));
        assert!(!joins("- a\n", "- was\n", "- b\n"));
        for release in ["\n## 1.2.0\n", "1.2.0 (today)\n", "Soon\n----\n"] {
            assert!(!joins(release, "", "- b\n"), "{release}");
        }
        assert!(!only_gained_entries("- deleted on one side\n"));
        assert_eq!(
            ["web/ChangeLog.md", "src/history.rs"].map(name_of),
            [Some("ChangeLog.md"), None]
        );
    }
}
