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
pub(super) use super::landlock::version as landlock_version;

#[cfg(not(target_os = "linux"))]
pub(super) fn landlock_version() -> i32 {
    0
}

#[cfg(target_os = "linux")]
fn restrict(order: &Order) -> io::Result<()> {
    match order {
        Order::CloseSockets => super::landlock::close_sockets(),
        Order::AllowOnly { read, write } => super::landlock::allow_only(read, write),
    }
}

#[cfg(not(target_os = "linux"))]
fn restrict(order: &Order) -> io::Result<()> {
    match order {
        Order::CloseSockets => Ok(()),
        Order::AllowOnly { .. } => Err(io::Error::other("Landlock is a part of Linux")),
    }
}
