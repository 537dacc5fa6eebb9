//! Says which setting would allow what a run was denied. No mechanism reports its denials, so this reads the run's
//! own complaints. It only words a hint, and nothing is decided by it.

use std::path::{Path, PathBuf};

use scrumline_core::runs::Network;

use super::access::Access;
use super::grants::{Grants, Mode};

const OF_FILES: [&str; 13] = [
    "no such file",
    "not found",
    "nonexistent",
    "cannot find",
    "cannot open",
    "can't open",
    "permission denied",
    "not permitted",
    "read-only file system",
    "enoent",
    "eacces",
    "eperm",
    "erofs",
];
const OF_WRITING: [&str; 7] = [
    "read-only",
    "erofs",
    "create",
    "mkdir",
    "touch",
    "write",
    "nonexistent",
];
const OF_NETWORK: [&str; 7] = [
    "unreachable",
    "refused",
    "could not resolve",
    "couldn't resolve",
    "name resolution",
    "eai_again",
    "failed to connect",
];

pub(super) fn explain(output: &str, grants: &Grants, access: &Access) -> Option<String> {
    let section = &access.section;
    let complaints = output.lines().rev().filter(|line| says(line, &OF_FILES));
    let mut wanted = complaints.flat_map(|line| {
        let mode = if says(line, &OF_WRITING) {
            Mode::Write
        } else {
            Mode::Read
        };
        paths_in(line).filter_map(move |path| lacking(path, mode, grants, access))
    });
    if let Some((path, mode)) = wanted.next() {
        let path = toml::Value::from(&*path.to_string_lossy());
        let setting = match mode {
            Mode::Read => "read",
            Mode::Write => "write",
        };
        return Some(format!(
            "The sandbox does not let it {setting} {path}. If it should, add {setting} = [{path}] under [{section}]."
        ));
    }
    (access.network != Network::Shared && says(output, &OF_NETWORK)).then(|| {
        "The sandbox limits its network. If it needs more, set network = \"shared\" for its repository.".to_owned()
    })
}

/// The grant that would have helped, if the path is one that the sandbox withholds.
fn lacking(path: &Path, mode: Mode, grants: &Grants, access: &Access) -> Option<(PathBuf, Mode)> {
    let path = match path.strip_prefix(access.home()) {
        Ok(place) => grants.guarded.home.as_ref()?.join(place),
        Err(_) => path.to_owned(),
    };
    // A file that is yet to be made needs its folder.
    let mut places = path
        .ancestors()
        .take(if mode == Mode::Write { 2 } else { 1 });
    let real = places.find_map(|it| it.canonicalize().ok())?;
    let is_withheld = grants.mode_of(&real) < Some(mode);
    let is_always_there = ["/proc", "/dev"].iter().any(|it| real.starts_with(it));
    let may_be_granted = grants.guarded.exposed_by(&real).is_none();
    (is_withheld && !is_always_there && may_be_granted).then_some((real, mode))
}

/// Without the name of the program or script that speaks.
fn paths_in(line: &str) -> impl Iterator<Item = &Path> {
    let words = line.rsplit(|c: char| c.is_whitespace() || "'\"`‘’():,;=[]<>".contains(c));
    let first = line.split(':').next().unwrap_or_default();
    let is_speaker = move |word: &str| word == first && line.matches(": ").count() > 1;
    words
        .filter(move |word| word.starts_with('/') && !is_speaker(word))
        .map(Path::new)
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
