//! The last step into the sandbox: a process that restricts itself, and then becomes the program.
//!
//! Its order is a file, which it removes. One that is still there afterwards shows that the program never started,
//! which no exit status could.

use std::convert::Infallible;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::guard::NOT_STARTED;

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// Something else hides the files. Where it can, Landlock closes abstract sockets, which still lets sandboxes nest.
    CloseSockets,
    AllowOnly {
        read: Vec<PathBuf>,
        write: Vec<PathBuf>,
    },
}

/// Returns only if the program could not be started, with the exit status to leave with.
pub fn enter(order: &Path, command: &[String]) -> i32 {
    let Err(error) = start(order, command);
    let program = command.first().map_or("", String::as_str);
    eprintln!("Cannot start {program} in the sandbox: {error}");
    let _ = fs::write(order, "");
    NOT_STARTED
}

fn start(order: &Path, command: &[String]) -> io::Result<Infallible> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    restrict(&serde_json::from_slice(&fs::read(order)?)?)?;
    fs::remove_file(order)?;
    let mut command = Command::new(program);
    command.args(arguments);
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
pub(super) use self::linux::landlock_version;
#[cfg(target_os = "linux")]
use self::linux::restrict;

#[cfg(not(target_os = "linux"))]
pub(super) fn landlock_version() -> i32 {
    0
}

#[cfg(not(target_os = "linux"))]
fn restrict(order: &Order) -> io::Result<()> {
    match order {
        Order::CloseSockets => Ok(()),
        Order::AllowOnly { .. } => Err(io::Error::other("Landlock is a part of Linux")),
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io;

    use landlock::{
        ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, RulesetStatus, Scope, path_beneath_rules,
    };
    use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

    use super::Order;

    /// The newest whose rights we use. An older kernel enforces those that it knows.
    const WANTED: ABI = ABI::V9;

    /// As far as it matters to us: 3, 6, 9, or 0 for less.
    pub(in crate::sandbox) fn landlock_version() -> i32 {
        let is_supported = |version: &i32| {
            let rules = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
            let files = rules.handle_access(AccessFs::from_all((*version).into()));
            match version {
                3 => files.is_ok(),
                _ => files
                    .and_then(|it| it.scope(Scope::from_all(WANTED)))
                    .is_ok(),
            }
        };
        [9, 6, 3].into_iter().find(is_supported).unwrap_or(0)
    }

    pub(super) fn restrict(order: &Order) -> io::Result<()> {
        let status = apply(order).map_err(io::Error::other)?;
        if matches!(order, Order::AllowOnly { .. }) && status == RulesetStatus::NotEnforced {
            return Err(io::Error::other("the kernel does not enforce Landlock"));
        }
        // Landlock has forbidden new privileges, so not even root gets these back.
        let none = CapabilitySets {
            effective: CapabilitySet::empty(),
            permitted: CapabilitySet::empty(),
            inheritable: CapabilitySet::empty(),
        };
        Ok(set_capabilities(None, none)?)
    }

    fn apply(order: &Order) -> Result<RulesetStatus, RulesetError> {
        let scoped = Ruleset::default().scope(Scope::from_all(WANTED))?;
        let rules = match order {
            Order::CloseSockets => scoped.create()?,
            Order::AllowOnly { read, write } => scoped
                .handle_access(AccessFs::from_all(WANTED))?
                .create()?
                .add_rules(path_beneath_rules(read, AccessFs::from_read(WANTED)))?
                .add_rules(path_beneath_rules(write, AccessFs::from_all(WANTED)))?,
        };
        Ok(rules.restrict_self()?.ruleset)
    }
}
