//! A run's own home folder. It leads to the package cache and to what is granted, and goes when the run does.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use scrumline_git::Variables;

use super::access::Access;
use super::grants::Grants;
use super::registries::Registries;
use crate::folders::link;
use crate::untrusted::vacate;

/// Where package managers keep what they fetch, and the cache's folder for each. Their settings are not among them.
const CACHED: [(&str, &str); 12] = [
    (".cache", GENERAL),
    ("Library/Caches", GENERAL),
    (".npm", "npm"),
    (".yarn/berry", "yarn"),
    (".local/share/pnpm/store", "pnpm"),
    (".bun/install/cache", "bun"),
    (".cargo/registry", "cargo-registry"),
    (".cargo/git", "cargo-git"),
    ("go/pkg", "go"),
    (".m2/repository", "maven"),
    (".gradle/wrapper", "gradle-wrapper"),
    (".gradle/caches", "gradle"),
];
const GENERAL: &str = "general";
/// Runs that share Cargo's packages must share its locks.
const CARGO_LOCKS: [&str; 2] = [".package-cache", ".package-cache-mutate"];

/// Variables that move a part of the home folder elsewhere.
const MOVED: [(&str, &str); 8] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("CARGO_HOME", ".cargo"),
    ("CODEX_HOME", ".codex"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("GOPATH", "go"),
];

/// Where the user keeps what would by default lie at `place` in their home folder.
pub(super) fn of_user(variables: &Variables, place: &str) -> PathBuf {
    let moved = MOVED.iter().find_map(|(name, part)| {
        let rest = Path::new(place).strip_prefix(part).ok()?;
        Some(Path::new(variables.get(name)?).join(rest))
    });
    moved.unwrap_or_else(|| Path::new(variables.get("HOME").unwrap_or("/nonexistent")).join(place))
}

pub(super) fn add_packages(access: &Access, registries: &Registries) -> io::Result<()> {
    let home = access.home();
    for (place, name) in CACHED {
        let folder = access.cache.join(name);
        // It is there already, but for the first time.
        let _ = fs::create_dir(&folder);
        link(&folder, &vacate(&home, Path::new(place))?)?;
    }
    for name in CARGO_LOCKS {
        let place = vacate(&home, &Path::new(".cargo").join(name))?;
        link(&access.cache.join(name), &place)?;
    }
    // Set-up may have added to them.
    let missing = |(place, _): &(&&str, _)| !home.join(place).exists();
    for (place, content) in registries.files.iter().filter(missing) {
        fs::write(vacate(&home, Path::new(place))?, content)?;
    }
    Ok(())
}

/// What is granted in the user's home folder appears at the same place in the run's.
pub(super) fn add_grants(home: &Path, user: &Variables, grants: &Grants) -> io::Result<()> {
    let Some(users_home) = user.get("HOME") else {
        return Ok(());
    };
    let mut last = None;
    for path in grants.named() {
        if let Ok(place) = path.strip_prefix(users_home)
            && place.iter().all(|name| name != "..")
            && last.is_none_or(|last| !path.starts_with(last))
        {
            link(path, &vacate(home, place)?)?;
            last = Some(path);
        }
    }
    Ok(())
}

/// A variable that leads to the user's own files stays only if the settings grant those.
pub(super) fn point_at(access: &Access, temporary: &Path, variables: Variables) -> Variables {
    let home = access.home();
    let is_granted = |value: &str| {
        let mut granted = access.granted.read.iter().chain(&access.granted.write);
        granted.any(|path| Path::new(value).starts_with(path))
    };
    let mut variables = variables;
    for name in MOVED
        .map(|(name, _)| name)
        .into_iter()
        .chain(["GIT_CONFIG_GLOBAL"])
    {
        if !variables.get(name).is_some_and(is_granted) {
            variables = variables.without(name);
        }
    }
    // Java asks the system for these folders, and ignores the variables.
    let for_java = format!(
        "-Duser.home={} -Djava.io.tmpdir={}",
        home.display(),
        temporary.display()
    );
    variables
        .set("HOME", home.to_string_lossy())
        .set("TMPDIR", temporary.to_string_lossy())
        .set("CLAUDE_CODE_TMPDIR", temporary.to_string_lossy())
        .or_set(
            "XDG_CACHE_HOME",
            access.cache.join(GENERAL).to_string_lossy(),
        )
        .or_set("GRADLE_USER_HOME", home.join(".gradle").to_string_lossy())
        .or_set("MAVEN_OPTS", for_java)
}
