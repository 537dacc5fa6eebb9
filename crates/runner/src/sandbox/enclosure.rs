//! Turns a command and its access into the command that runs it confined.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use scrumline_core::runs::{Confinement, Mechanism, SandboxChoice};
use scrumline_core::{Code, Error, Result};
use scrumline_git::Variables;
use tempfile::TempDir;

use super::access::Access;
use super::agent_files::{self, Login};
use super::bubblewrap::Bubblewrap;
use super::entry::Order;
use super::grants::{Grants, Guarded, Mode};
use super::registries::Registries;
use super::{home, seatbelt, toolchains};
use crate::folders::{create_private, distant_parent_name};
use crate::machine::Machine;
use crate::process::Launch;

const ORDER: &str = ".scrumline-order";
/// Terminals are left out, since Landlock could not tell a run's from the user's.
const DEVICES: &str = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/shm";

/// A mechanism that works on this machine.
#[derive(Clone)]
pub(super) enum Walls {
    Bubblewrap {
        programs: Bubblewrap,
        /// Whether bubblewrap also works inside it.
        nests: bool,
        landlock: i32,
    },
    Landlock {
        version: i32,
    },
    Seatbelt,
}

/// What all runs on this machine have in common.
pub(super) struct Policy {
    /// The user's own.
    pub variables: Variables,
    /// Scrumline's own binary, which is also the entry.
    pub program: PathBuf,
    grants: Grants,
    registries: Registries,
}

/// For one start of one program.
pub(super) struct Enclosure {
    pub command: Vec<String>,
    pub variables: Variables,
    pub grants: Grants,
    pub login: Option<Login>,
    temporary: TempDir,
}

impl Walls {
    pub fn confinement(&self) -> Confinement {
        let (mechanism, partial) = match *self {
            Self::Bubblewrap { landlock, .. } => (Mechanism::Bubblewrap, landlock < 6),
            Self::Landlock { version } => (Mechanism::Landlock, version < 9),
            Self::Seatbelt => (Mechanism::Seatbelt, false),
        };
        Confinement { mechanism, partial }
    }
}

impl Policy {
    pub fn of(machine: &Machine) -> Result<Self> {
        let variables = machine.variables(&[]);
        let registries = Registries::of(&machine.environment, |place| {
            home::of_user(&variables, place)
        });
        let mut grants = Grants::new(guarded(machine));
        if machine.settings.sandbox != SandboxChoice::Off {
            refuse_bad_grants(machine, &grants.guarded)?;
            toolchains::add_all(&mut grants, &variables);
            for path in registries.paths() {
                grants.add(path, Mode::Read);
            }
            grants.add_own(&machine.program, Mode::Read);
        }
        Ok(Self {
            variables,
            program: machine.program.clone(),
            grants,
            registries,
        })
    }

    pub fn enclose(
        &self,
        walls: &Walls,
        launch: &Launch,
        access: &Access,
    ) -> io::Result<Enclosure> {
        let home = access.home();
        for folder in [&access.private, &home, &access.cache] {
            create_private(folder)?;
        }
        let temporary = TempDir::with_prefix_in("t", &access.private)?;
        let mut grants = self.grants_for(launch, access);
        let temporary_inside = match walls {
            Walls::Bubblewrap { .. } => Path::new("/tmp"),
            Walls::Landlock { .. } | Walls::Seatbelt => {
                grants.add_own(temporary.path(), Mode::Write);
                temporary.path()
            }
        };
        if let (Walls::Seatbelt, Some(users_home)) = (walls, self.variables.get("HOME")) {
            seatbelt::add_keychain(&mut grants, access, Path::new(users_home));
        }

        home::add_packages(access, &self.registries)?;
        let login = match access.product {
            Some(product) => agent_files::add(product, access, &self.variables, &mut grants)?,
            None => None,
        };
        home::add_grants(&home, &self.variables, &grants)?;
        let mut variables = home::point_at(access, temporary_inside, launch.variables.clone());
        for (name, value) in &self.registries.variables {
            variables = variables.or_set(name, value);
        }

        let (mut command, order) = match walls {
            Walls::Bubblewrap { programs, .. } => (
                programs.command(&grants, access, temporary.path()),
                Order::CloseSockets,
            ),
            Walls::Landlock { .. } => (Vec::new(), landlock_order(&grants)),
            Walls::Seatbelt => (seatbelt::command(&grants, access), Order::CloseSockets),
        };
        fs::write(temporary.path().join(ORDER), serde_json::to_vec(&order)?)?;
        command.extend([
            self.program.to_string_lossy().into_owned(),
            "sprint".to_owned(),
            "enter".to_owned(),
            temporary_inside.join(ORDER).to_string_lossy().into_owned(),
            "--".to_owned(),
        ]);
        command.extend_from_slice(launch.command);
        Ok(Enclosure {
            command,
            variables,
            grants,
            login,
            temporary,
        })
    }

    fn grants_for(&self, launch: &Launch, access: &Access) -> Grants {
        let mut grants = self.grants.clone();
        let own = [access.worktree.clone(), access.home(), access.cache.clone()];
        for path in own.iter().chain(&access.own.write) {
            grants.add_own(path, Mode::Write);
        }
        // A script may open its input again, as `/dev/stdin`.
        let read = access.own.read.iter().map(PathBuf::as_path);
        for path in read.chain(launch.input) {
            grants.add_own(path, Mode::Read);
        }
        for path in &access.granted.write {
            grants.add(path, Mode::Write);
        }
        for path in &access.granted.read {
            grants.add(path, Mode::Read);
        }
        toolchains::add_command(&mut grants, launch.command, &self.variables);
        grants
    }
}

impl Enclosure {
    pub fn has_started(&self) -> bool {
        !self.temporary.path().join(ORDER).exists()
    }
}

fn landlock_order(grants: &Grants) -> Order {
    let list = |mode, always: &str| {
        let always = always.split(' ').map(PathBuf::from);
        always
            .chain(grants.with_mode(mode).map(Path::to_owned))
            .collect()
    };
    Order::AllowOnly {
        read: list(Mode::Read, "/proc"),
        write: list(Mode::Write, DEVICES),
    }
}

fn guarded(machine: &Machine) -> Guarded {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folders = [&machine.runners_folder, &machine.work_folder];
    let mut data: Vec<PathBuf> = folders
        .iter()
        .filter_map(|it| it.parent())
        .map(real)
        .collect();
    let in_git = data.iter().filter_map(|it| it.parent());
    let checkouts = in_git
        .filter_map(|it| it.parent().filter(|_| it.ends_with(".git")))
        .chain([&*machine.settings_folder])
        .map(real)
        .collect();
    data.push(distant_parent_name());
    let granted = machine.grants().into_iter().flat_map(|(_, it)| it.write);
    Guarded {
        home: machine
            .environment
            .get("HOME")
            .map(|it| real(Path::new(it))),
        writable: granted
            .map(|path| real(&path))
            .chain(data.clone())
            .collect(),
        data,
        checkouts,
    }
}

fn refuse_bad_grants(machine: &Machine, guarded: &Guarded) -> Result<()> {
    for (section, granted) in machine.grants() {
        for (setting, paths) in [("read", granted.read), ("write", granted.write)] {
            for path in paths {
                let named = format!("{setting} under [{section}] names {}", path.display());
                let real = path.canonicalize().map_err(|error| {
                    Error::invalid(Code::BadSettings, format!("{named}: {error}"))
                        .hint("Create it, or remove it from scrumline.toml")
                })?;
                if let Some(exposed) = guarded.exposed_by(&real) {
                    let message = format!("{named}, which would give agents {exposed}");
                    return Err(Error::refused(Code::GrantTooWide, message)
                        .hint("Name only the files or folders that they need"));
                }
            }
        }
    }
    Ok(())
}
