//! Works in folders that a run may have written, without following its links or waiting on its pipes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

#[cfg(not(unix))]
pub(crate) use self::elsewhere::OpenFolder;
#[cfg(unix)]
pub(crate) use self::unix::OpenFolder;

impl OpenFolder {
    /// The folder `inside` a `root` that no run can replace.
    pub fn below(root: &Path, inside: &Path) -> io::Result<Self> {
        inside
            .iter()
            .try_fold(Self::open(root)?, |folder, name| folder.inner(name))
    }
}

/// Opens a regular file, even while its run is changing the folders around it.
pub(crate) fn open_file(root: &Path, inside: &Path) -> io::Result<File> {
    let name = inside.file_name().ok_or(io::ErrorKind::InvalidInput)?;
    OpenFolder::below(root, inside.parent().unwrap_or(Path::new("")))?.file(name)
}

/// The whole path, unless a link leads to it. The run must have ended.
pub(crate) fn within(root: &Path, inside: &Path) -> Option<PathBuf> {
    let mut folders = inside.ancestors().skip(1);
    folders
        .all(|folder| is_folder(&root.join(folder)))
        .then(|| root.join(inside))
}

/// Frees a path, with real folders above it, and returns it whole. The run must have ended.
pub(crate) fn vacate(root: &Path, inside: &Path) -> io::Result<PathBuf> {
    let mut path = root.to_owned();
    for name in inside {
        if !is_folder(&path) {
            remove(&path)?;
            fs::create_dir(&path)?;
        }
        path.push(name);
    }
    remove(&path).map(|()| path)
}

/// Whatever it is, and never what it leads to.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let removed = if is_folder(path) {
        fs::remove_dir_all(path).or_else(|_| {
            walk(path, &mut |_, _| ());
            fs::remove_dir_all(path)
        })
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Git would wait for ever on a pipe that is named like one of its files. The run must have ended.
pub(crate) fn remove_pipes(folder: &Path) {
    walk(folder, &mut |path, kind| {
        if !kind.is_file() && !kind.is_dir() && !kind.is_symlink() {
            let _ = fs::remove_file(path);
        }
    });
}

/// Shows all that lies below a folder, and unlocks the folders that a run has locked. The run must have ended.
pub(crate) fn walk(folder: &Path, visit: &mut dyn FnMut(&Path, fs::FileType)) {
    let mut waiting = vec![folder.to_owned()];
    while let Some(folder) = waiting.pop() {
        if !is_folder(&folder) {
            continue;
        }
        #[cfg(unix)]
        unix::unlock(&folder);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            visit(&entry.path(), kind);
            waiting.extend(kind.is_dir().then(|| entry.path()));
        }
    }
}

/// Not merely a link to one.
pub(crate) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|about| about.is_dir())
}

/// Not merely a link to one.
pub(crate) fn is_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|about| about.is_file())
}

#[cfg(unix)]
mod unix {
    use std::ffi::{OsStr, OsString};
    use std::fs::{self, File, Permissions};
    use std::io::{self, Write};
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, openat, renameat, unlinkat};

    /// A folder that stays the same one, whatever a run puts in its place meanwhile.
    pub(crate) struct OpenFolder(OwnedFd);

    impl OpenFolder {
        /// Refuses a link.
        pub fn open(path: &Path) -> io::Result<Self> {
            open(CWD, path.as_os_str(), OFlags::DIRECTORY).map(Self)
        }

        pub fn inner(&self, name: &OsStr) -> io::Result<Self> {
            open(&self.0, name, OFlags::DIRECTORY).map(Self)
        }

        pub fn names(&self) -> impl Iterator<Item = OsString> + use<> {
            let entries = Dir::read_from(&self.0).into_iter().flatten().flatten();
            entries.map(|entry| OsStr::from_bytes(entry.file_name().to_bytes()).to_owned())
        }

        /// Refuses all but a regular file.
        pub fn file(&self, name: &OsStr) -> io::Result<File> {
            let file = File::from(open(&self.0, name, OFlags::NONBLOCK)?);
            if file.metadata()?.is_file() {
                Ok(file)
            } else {
                Err(io::Error::other("it is not a regular file"))
            }
        }

        /// The file appears whole, and only its owner may read it.
        pub fn put(&self, name: &OsStr, content: &[u8]) -> io::Result<()> {
            let draft = format!("{:016x}.draft", fastrand::u64(..));
            let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
            File::from(open(&self.0, draft.as_ref(), new)?).write_all(content)?;
            Ok(renameat(&self.0, &draft, &self.0, name)?)
        }

        pub fn remove(&self, name: &OsStr) -> io::Result<()> {
            Ok(unlinkat(&self.0, name, AtFlags::empty())?)
        }
    }

    fn open(folder: impl AsFd, name: &OsStr, how: OFlags) -> io::Result<OwnedFd> {
        let how = how | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(openat(folder, name, how, Mode::RUSR | Mode::WUSR)?)
    }

    pub(super) fn unlock(folder: &Path) {
        if let Ok(mode) = folder.metadata().map(|about| about.permissions().mode())
            && mode & 0o700 != 0o700
        {
            let _ = fs::set_permissions(folder, Permissions::from_mode(mode | 0o700));
        }
    }
}

/// The runner does not start on other systems, so no folder is ever opened.
#[cfg(not(unix))]
mod elsewhere {
    use std::ffi::{OsStr, OsString};
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub(crate) enum OpenFolder {}

    impl OpenFolder {
        pub fn open(_: &Path) -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub fn inner(&self, _: &OsStr) -> io::Result<Self> {
            match *self {}
        }

        pub fn names(&self) -> std::iter::Empty<OsString> {
            match *self {}
        }

        pub fn file(&self, _: &OsStr) -> io::Result<File> {
            match *self {}
        }

        pub fn put(&self, _: &OsStr, _: &[u8]) -> io::Result<()> {
            match *self {}
        }

        pub fn remove(&self, _: &OsStr) -> io::Result<()> {
            match *self {}
        }
    }
}
