//! A small process that stands between the runner and each program that it starts.
//!
//! Its standard input is a lifeline. A line on it is for the program's input, or else asks for the program to be
//! stopped. Its end means that the runner has died, however suddenly. Nothing that the program started outlives the guard.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::process::ChildStdin;
use std::sync::mpsc;
use std::time::Duration;

#[cfg(unix)]
use rustix::process::Pid;

/// The exit status when the program could not be started, and only then. A shell's 127 would not do, since a
/// script that ran may pass that on.
pub(crate) const NOT_STARTED: i32 = 213;

/// Begins a line that is for the program.
pub(crate) const RELAY: &str = ">";
/// The line that closes the program's input.
pub(crate) const CLOSE: &str = "close";
/// How many lines may wait for a program that does not read them. Later ones are dropped.
const MOST_UNREAD: usize = 4096;

pub struct Guard {
    /// Held while anything runs, so that a restarted runner can wait for the last one's programs.
    pub lock: PathBuf,
    /// The program's standard input.
    pub input: PathBuf,
    /// Its standard input is instead what the runner relays.
    pub is_relayed: bool,
    /// Between signals.
    pub grace: Duration,
    /// How long the program may go on after the runner has died.
    pub linger: Duration,
    /// The command starts with bubblewrap, which would answer a polite signal by killing the program.
    pub is_wrapped: bool,
    pub command: Vec<String>,
}

/// Keeps other processes of this account, such as agents, from reading this one's environment and memory.
pub fn conceal_process() {
    // Only a kernel filter refuses the call, and the program is still of use under one.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

impl Guard {
    /// Returns the exit status to leave with.
    pub fn run(self) -> i32 {
        self.watch().unwrap_or_else(|error| {
            eprintln!(
                "Cannot start {}: {error}",
                self.command.first().map_or("", String::as_str)
            );
            NOT_STARTED
        })
    }

    #[cfg(not(unix))]
    fn watch(&self) -> std::io::Result<i32> {
        Err(std::io::Error::other(
            "the sprint runner needs Linux, macOS or WSL",
        ))
    }

    #[cfg(unix)]
    fn watch(&self) -> std::io::Result<i32> {
        use std::fs::File;
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        use rustix::process::{self, Signal, WaitOptions};

        // With no terminal, nothing below can prompt, or answer a prompt in a person's name.
        process::setsid()?;
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        let lock = File::open(&self.lock)?;
        lock.lock_shared()?;
        let (program, arguments) = self
            .command
            .split_first()
            .ok_or(io::ErrorKind::InvalidInput)?;
        let input = if self.is_relayed {
            Stdio::piped()
        } else {
            File::open(&self.input)?.into()
        };
        let mut command = std::process::Command::new(program);
        let mut spawned = command
            .args(arguments)
            .stdin(input)
            .process_group(0)
            .spawn()?;
        let pipe = spawned.stdin.take();
        let child = Pid::from_child(&spawned);
        // `killall scrumline` ends the guard too. Then this shell, in the program's group, sees its input close.
        // It holds the lock as its output, and fails to start only if the group has already gone.
        let _deputy = std::process::Command::new("/bin/sh")
            .args([
                "-c",
                "trap '' INT TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0",
            ])
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .stdin(Stdio::piped())
            .stdout(lock.try_clone()?)
            .stderr(Stdio::null())
            .process_group(child.as_raw_nonzero().get())
            .spawn();

        let Self {
            grace,
            linger,
            is_wrapped,
            ..
        } = *self;
        std::thread::spawn(move || {
            let asked = relay_until_stop(pipe);
            if !asked {
                std::thread::sleep(linger);
            }
            let polite: &[Signal] = if asked {
                &[Signal::INT, Signal::TERM]
            } else {
                &[Signal::TERM]
            };
            for signal in polite.iter().chain(&[Signal::KILL]) {
                let is_spared = is_wrapped && *signal != Signal::KILL;
                let inside = is_spared.then(|| session_below(child)).flatten();
                // It fails only if the group has already gone.
                let _ = process::kill_process_group(inside.unwrap_or(child), *signal);
                std::thread::sleep(if asked {
                    grace
                } else {
                    grace.min(Duration::from_millis(500))
                });
            }
        });

        let status = loop {
            match process::wait(WaitOptions::empty())? {
                Some((pid, status)) if pid == child => break status,
                _ => {}
            }
        };
        // Git's helpers got the same signal, and may still be removing their locks from a repository on this machine.
        if !linger.is_zero() && status.terminating_signal().is_some() {
            std::thread::sleep(grace.min(Duration::from_millis(500)));
        }
        let _ = process::kill_process_group(child, Signal::KILL);
        // Processes that left the group have become our children. Ending each hands us its own.
        while let Ok(reaped) = process::wait(WaitOptions::NOHANG) {
            if reaped.is_none() {
                for pid in children_of(process::getpid()) {
                    let _ = process::kill_process(pid, Signal::KILL);
                }
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        Ok(status
            .exit_status()
            .or(status.terminating_signal().map(|signal| 128 + signal))
            .filter(|status| *status != NOT_STARTED)
            .unwrap_or(1))
    }
}

/// Follows the lifeline, which no program can hold up by not reading. False if it ended with no request to stop.
fn relay_until_stop(pipe: Option<ChildStdin>) -> bool {
    let mut relay = pipe.map(|mut pipe| {
        let (relay, lines) = mpsc::sync_channel::<String>(MOST_UNREAD);
        std::thread::spawn(move || {
            lines
                .iter()
                .try_for_each(|line| pipe.write_all(line.as_bytes()))
        });
        relay
    });
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        if line == CLOSE {
            relay = None;
        } else if let Some(said) = line.strip_prefix(RELAY) {
            let _ = relay
                .as_ref()
                .map(|relay| relay.try_send(format!("{said}\n")));
        } else {
            return true;
        }
    }
    false
}

/// The leader of the session that bubblewrap makes for its program.
#[cfg(unix)]
fn session_below(wrapper: Pid) -> Option<Pid> {
    children_of(wrapper).into_iter().find_map(|child| {
        if rustix::process::getsid(Some(child)) == Ok(child) {
            Some(child)
        } else {
            session_below(child)
        }
    })
}

#[cfg(unix)]
fn children_of(parent: Pid) -> Vec<Pid> {
    let parent = parent.as_raw_nonzero().to_string();
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The parent's id is the second field after the program's name, which may hold anything.
        (String::from_utf8_lossy(&stat)
            .rsplit_once(") ")?
            .1
            .split(' ')
            .nth(1)?
            == parent)
            .then_some(pid)
    };
    std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(child)
        .collect()
}
