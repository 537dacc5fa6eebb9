//! A team's place on this machine, which one runner at a time may use.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use scrumline_core::{Code, Error, Result};

use crate::machine::Machine;
use crate::untrusted;

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Agents run their commands in login shells, and some systems' profiles replace `PATH`.
const RESTORE_PATH: &str =
    r#"case ":$PATH:" in *":${SCRUMLINE_PATH%%:*}:"*) ;; *) PATH="$SCRUMLINE_PATH:$PATH" ;; esac"#;

/// Where worktrees lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Distance {
    BesideSettings,
    /// With none of the user's files in the folders above them.
    Distant,
}

pub(crate) struct Folders {
    root: PathBuf,
    /// Holds the worktrees.
    work: PathBuf,
    /// Where they were if the last runner had another kind of sandbox.
    former_work: Option<PathBuf>,
    _lock: File,
}

impl Folders {
    /// Waits for whatever a runner that died had running.
    pub fn claim(machine: &Machine, team: &str, distance: Distance) -> Result<Self> {
        let root = machine.runners_folder.join(team);
        let open = |name: &str| {
            fs::create_dir_all(root.join("bin"))
                .and_then(|()| File::create(root.join(name)))
                .map_err(io_error(&root))
        };
        let lock = open("runner.lock")?;
        // A program that the last runner was just starting can hold its lock for a moment longer.
        if !locks_within(&lock, Duration::from_secs(1)) {
            return Err(Error::refused(
                Code::AlreadyRunning,
                format!("A runner for the team {team} is already running here"),
            )
            .hint("Follow it with `scrumline sprint watch`"));
        }
        if !locks_within(&open("programs.lock")?, LONGEST_WAIT) {
            return Err(Error::failed(
                Code::StillRunning,
                "Programs that the last runner started have not ended",
            )
            .hint(format!(
                "End the processes that have {} open, and try again",
                root.join("programs.lock").display()
            )));
        }
        let program = root.join("bin/scrumline");
        let _ = fs::remove_file(&program);
        link(&machine.program, &program).map_err(io_error(&program))?;
        let near = machine.work_folder.join(team);
        let (work, former_work) = match distance {
            Distance::BesideSettings => (near, distant_folder(&root)),
            Distance::Distant => (create_distant_folder(&root)?, Some(near)),
        };
        let folders = Self {
            root,
            work,
            former_work,
            _lock: lock,
        };
        fs::write(folders.bash_startup(), RESTORE_PATH).map_err(io_error(&folders.root))?;
        Ok(folders)
    }

    /// The same after a restart, so that this machine takes its own leases up again.
    pub fn secret(&self) -> Result<String> {
        secret_in(&self.root)
    }

    /// What a runner of 0.2.0 held its leases under. Exports of that time show it, so it is no secret.
    pub fn former_id(&self) -> Option<String> {
        fs::read_to_string(self.root.join("id")).ok()
    }

    /// Holds the runner's own clone, and the files that are kept beside it.
    pub fn repository(&self, name: &str) -> PathBuf {
        self.root.join("repositories").join(name)
    }

    pub fn worktrees(&self, repository: &str) -> PathBuf {
        self.work.join(repository)
    }

    pub fn former_worktrees(&self, repository: &str) -> Option<PathBuf> {
        Some(self.former_work.as_ref()?.join(repository))
    }

    /// Holds a folder for each sprint.
    pub fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn planning_log(&self) -> PathBuf {
        self.root.join("planning.log")
    }

    pub fn checkup_log(&self, repository: &str) -> PathBuf {
        self.repository(repository).join("doctor.log")
    }

    pub fn programs_lock(&self) -> PathBuf {
        self.root.join("programs.lock")
    }

    /// Holds `scrumline`, for agents' `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    pub fn bash_startup(&self) -> PathBuf {
        self.root.join("bash-startup")
    }
}

impl Drop for Folders {
    fn drop(&mut self) {
        // It stays if it holds anything.
        let _ = fs::remove_dir(&self.work);
    }
}

/// Holds the distant worktrees of this user's teams. Unlike `/tmp`, it outlasts a restart of the machine.
/// `None` unless it is there, and is the user's own.
fn distant_parent() -> Option<PathBuf> {
    let folder = distant_parent_name();
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let about = folder.symlink_metadata().ok()?;
        (about.is_dir() && about.uid() == identity().0).then_some(())?;
    }
    Some(folder)
}

pub(crate) fn distant_parent_name() -> PathBuf {
    let lasting = Path::new("/var/tmp").canonicalize();
    let folder = lasting.unwrap_or_else(|_| std::env::temp_dir());
    folder.join(format!("scrumline-{}", identity().0))
}

/// Its name stays when the workspace is moved, and differs for a copy.
fn distant_folder(root: &Path) -> Option<PathBuf> {
    #[cfg(unix)]
    let name = std::os::unix::fs::MetadataExt::ino(&root.metadata().ok()?);
    #[cfg(not(unix))]
    let name = 0;
    let secret = fs::read_to_string(root.join("secret")).ok()?;
    // Numbers are used again, and on other disks. So little of the secret gives nothing away.
    Some(distant_parent()?.join(format!("{name}-{}", secret.get(..6)?)))
}

fn create_distant_folder(root: &Path) -> Result<PathBuf> {
    let parent = distant_parent_name();
    create_private(&parent).map_err(io_error(&parent))?;
    secret_in(root)?;
    distant_folder(root).ok_or_else(|| io_error(&parent)(io::Error::other("it is another user's")))
}

fn secret_in(root: &Path) -> Result<String> {
    let file = root.join("secret");
    match fs::read_to_string(&file) {
        Ok(secret) if !secret.is_empty() => Ok(secret),
        _ => {
            let secret = random_secret()?;
            fs::write(&file, &secret).map_err(io_error(&file))?;
            Ok(secret)
        }
    }
}

/// The user and the group.
pub(crate) fn identity() -> (u32, u32) {
    #[cfg(unix)]
    return (
        rustix::process::getuid().as_raw(),
        rustix::process::getgid().as_raw(),
    );
    #[cfg(not(unix))]
    (0, 0)
}

/// With the folders above it. Only its owner may look inside.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(crate) fn link(target: &Path, place: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, place);
    #[cfg(not(unix))]
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether a file can be moved from one to the other by renaming it.
pub(crate) fn share_a_disk(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    {
        let disk = |path: &Path| {
            path.metadata()
                .map(|it| std::os::unix::fs::MetadataExt::dev(&it))
        };
        if let (Ok(one), Ok(other)) = (disk(one), disk(other)) {
            return one == other;
        }
    }
    true
}

pub(crate) fn random_secret() -> Result<String> {
    let random = u128::from_le_bytes(scrumline_api::random_bytes()?);
    Ok(format!("{random:032x}"))
}

fn locks_within(file: &File, limit: Duration) -> bool {
    let started = Instant::now();
    while file.try_lock().is_err() {
        if started.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

/// What cannot be removed now is tried again when the next sprint starts.
pub(crate) fn remove_folder(folder: &Path) {
    let _ = untrusted::remove(folder);
}

pub fn io_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        Error::failed(
            Code::Unwritable,
            format!("Cannot write {}: {error}", path.display()),
        )
        .hint("Check the folder's permissions and free space")
    }
}
