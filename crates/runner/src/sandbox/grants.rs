//! The paths that a run may read or write. Everything else is hidden.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// As in Linux.
const MOST_LINKS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Read,
    Write,
}

/// What no grant may give away. No path here has a link in it.
#[derive(Clone, Default)]
pub(super) struct Guarded {
    pub home: Option<PathBuf>,
    /// The store and the runs' folders.
    pub data: Vec<PathBuf>,
    /// The user's own files, which a system folder may happen to hold.
    pub checkouts: Vec<PathBuf>,
    /// What some run may write, so that no link in it can be trusted.
    pub writable: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Grants {
    pub guarded: Guarded,
    /// With no link in them.
    paths: BTreeMap<PathBuf, Mode>,
    /// The links on the way to those, each with what it says.
    links: BTreeMap<PathBuf, PathBuf>,
    /// As they were asked for, but for the runner's own.
    named: BTreeSet<PathBuf>,
}

impl Guarded {
    /// What a grant of this real path would give away.
    pub fn exposed_by(&self, path: &Path) -> Option<&'static str> {
        let overlaps = |data: &PathBuf| data.starts_with(path) || path.starts_with(data);
        if self.home.iter().any(|home| home.starts_with(path)) {
            Some("your home folder")
        } else if self.data.iter().any(overlaps) {
            Some("Scrumline's store and other runs' files")
        } else {
            None
        }
    }
}

impl Grants {
    pub fn new(guarded: Guarded) -> Self {
        Self {
            guarded,
            paths: BTreeMap::new(),
            links: BTreeMap::new(),
            named: BTreeSet::new(),
        }
    }

    /// Leaves out what is not there, what is guarded, and what a run's link leads to.
    pub fn add(&mut self, path: &Path, mode: Mode) {
        let Some(Route { end, links }) = Route::to(path) else {
            return;
        };
        let is_planted = |(link, _): &(PathBuf, PathBuf)| {
            let writable = &self.guarded.writable;
            writable.iter().any(|folder| link.starts_with(folder))
        };
        if self.guarded.exposed_by(&end).is_none() && !links.iter().any(is_planted) {
            self.named.insert(path.to_owned());
            self.insert(Route { end, links }, mode);
        }
    }

    /// For the runner's own folders, which lie among its data.
    pub fn add_own(&mut self, path: &Path, mode: Mode) {
        if let Some(route) = Route::to(path) {
            self.insert(route, mode);
        }
    }

    /// All of a system folder but the user's files, as when a project lies in `/usr/src`.
    pub fn add_system(&mut self, folder: &Path) {
        let Guarded {
            home,
            data,
            checkouts,
            ..
        } = &self.guarded;
        let users = || home.iter().chain(data).chain(checkouts);
        if folder.is_symlink() || !users().any(|it| it.starts_with(folder)) {
            self.add(folder, Mode::Read);
        } else if !users().any(|it| it == folder) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                self.add_system(&entry.path());
            }
        }
    }

    /// Of a real path.
    pub fn mode_of(&self, path: &Path) -> Option<Mode> {
        let around = path.ancestors().filter_map(|it| self.paths.get(it));
        around.max().copied()
    }

    /// Each folder before what it holds, and nothing that a folder around it already gives.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, Mode)> {
        let all = self.paths.iter().map(|(path, mode)| (&**path, *mode));
        all.filter(|(path, mode)| path.parent().and_then(|it| self.mode_of(it)) < Some(*mode))
    }

    pub fn with_mode(&self, wanted: Mode) -> impl Iterator<Item = &Path> {
        self.paths()
            .filter_map(move |(path, mode)| (mode == wanted).then_some(path))
    }

    /// Those that no granted folder holds, each with what it says.
    pub fn links(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        let all = self.links.iter();
        all.filter(|(link, _)| self.mode_of(link).is_none())
    }

    /// Each folder before what it holds.
    pub fn named(&self) -> impl Iterator<Item = &PathBuf> {
        self.named.iter()
    }

    fn insert(&mut self, route: Route, mode: Mode) {
        self.links.extend(route.links);
        let held = self.paths.entry(route.end).or_insert(mode);
        *held = mode.max(*held);
    }
}

/// How a path leads to a file.
struct Route {
    end: PathBuf,
    links: Vec<(PathBuf, PathBuf)>,
}

impl Route {
    fn to(path: &Path) -> Option<Self> {
        let mut route = Self {
            end: PathBuf::new(),
            links: Vec::new(),
        };
        path.is_absolute().then_some(())?;
        route.follow(path)?;
        Some(route)
    }

    fn follow(&mut self, path: &Path) -> Option<()> {
        for part in path.components() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir => drop(self.end.pop()),
                _ => self.end.push(part),
            }
            if self.end.symlink_metadata().ok()?.is_symlink() {
                let target = self.end.read_link().ok()?;
                self.links.push((self.end.clone(), target.clone()));
                (self.links.len() <= MOST_LINKS).then_some(())?;
                self.end.pop();
                self.follow(&target)?;
            }
        }
        Some(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_grant_reaches_what_is_guarded() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let at = |name: &str| root.join(name);
        for name in
            "usr/bin usr/src/linux usr/src/app/.scrumline/runner home/.ssh shared sdk".split(' ')
        {
            fs::create_dir_all(at(name)).unwrap();
        }
        symlink("../home/.ssh", at("shared/planted")).unwrap();
        symlink("home", at("to-home")).unwrap();
        symlink("usr/../sdk", at("to-sdk")).unwrap();
        symlink("loop", at("loop")).unwrap();
        let mut grants = Grants::new(Guarded {
            home: Some(at("home")),
            data: vec![at("usr/src/app/.scrumline")],
            checkouts: vec![at("usr/src/app")],
            writable: vec![at("shared")],
        });

        grants.add_system(&at("usr"));
        for name in
            ". to-home shared/planted loop absent usr/src/app/.scrumline/runner to-sdk".split(' ')
        {
            grants.add(&at(name), Mode::Read);
        }
        let paths: Vec<_> = grants.with_mode(Mode::Read).collect();
        assert_eq!(paths, [at("sdk"), at("usr/bin"), at("usr/src/linux")]);
        assert!(grants.links().map(|(link, _)| link).eq([&at("to-sdk")]));
    }
}
