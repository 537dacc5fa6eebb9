//! What git is told about LFS.

use scrumline_git::Variables;

/// For the runner's git and the runs' alike, whatever the user has set up.
pub(super) const FILTER: [(&str, &str); 2] = [
    ("filter.lfs.process", "git-lfs filter-process"),
    ("filter.lfs.required", "true"),
];

/// For git on a worktree. A run may have written `.lfsconfig` there, so nothing is downloaded.
pub(super) fn offline(variables: Variables) -> Variables {
    let no_server = [
        ("lfs.url", "file:///dev/null"),
        ("lfs.skipdownloaderrors", "true"),
    ];
    let settings = [FILTER, no_server].concat();
    let counted = variables.set("GIT_CONFIG_COUNT", settings.len().to_string());
    settings
        .iter()
        .enumerate()
        .fold(counted, |all, (place, (name, value))| {
            all.set(&format!("GIT_CONFIG_KEY_{place}"), *name)
                .set(&format!("GIT_CONFIG_VALUE_{place}"), *value)
        })
}
