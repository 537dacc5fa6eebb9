//! Confines each program that may run an agent's code. `docs/sandbox.md` gives the policy.
//!
//! One list of [grants](grants) serves every mechanism. The last step before the program is always the [entry].

mod access;
mod agent_files;
mod bubblewrap;
mod denial;
mod enclosure;
pub mod entry;
mod grants;
mod home;
#[cfg(target_os = "linux")]
mod landlock;
mod probe;
mod registries;
mod seatbelt;
mod toolchains;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::ControlFlow;
use std::path::PathBuf;

use scrumline_core::Result;
use scrumline_core::runs::{Confinement, Mechanism};
use scrumline_git::Variables;

pub(crate) use self::access::Access;
pub(crate) use self::agent_files::{has_login, login_secrets};
use self::enclosure::{Policy, Walls};
pub(crate) use self::toolchains::{find as find_program, is_program};
use crate::guard::NOT_STARTED;
use crate::machine::Machine;
use crate::process::{Finished, Launch, Launcher, Progress, note_in};

pub(crate) struct Sandbox {
    policy: Policy,
    /// `None` where the settings turn confinement off.
    walls: Option<Walls>,
}

impl Machine {
    /// The confinement that runs would have here, found by trying it.
    /// Fails, with the remedy, wherever the runner would refuse to start for want of one.
    pub fn confinement(&self) -> Result<Confinement> {
        Sandbox::find(self).map(|sandbox| sandbox.confinement())
    }
}

impl Sandbox {
    pub fn find(machine: &Machine) -> Result<Self> {
        let policy = Policy::of(machine)?;
        let walls = probe::choose(machine, &policy)?;
        Ok(Self { policy, walls })
    }

    pub fn confinement(&self) -> Confinement {
        match &self.walls {
            Some(walls) => walls.confinement(),
            None => Confinement {
                mechanism: Mechanism::Off,
                partial: false,
            },
        }
    }

    pub fn is_on(&self) -> bool {
        self.walls.is_some()
    }

    /// Whether an agent's own sandbox can work here.
    pub fn lets_agents_confine(&self) -> bool {
        matches!(
            self.walls,
            None | Some(Walls::Bubblewrap { nests: true, .. })
        )
    }

    /// Whether a run sees files that it may not read. Tools that look for settings above their folder then fail.
    pub fn shows_what_it_denies(&self) -> bool {
        matches!(self.walls, Some(Walls::Landlock { .. } | Walls::Seatbelt))
    }

    /// A run's own home folder, unless it has the user's.
    pub fn home(&self, access: &Access) -> Option<PathBuf> {
        self.is_on().then(|| access.home())
    }

    /// As [`Launcher::run`], with only that access.
    pub fn run<Reason>(
        &self,
        launcher: &Launcher,
        launch: &Launch,
        access: &Access,
        mut watch: impl FnMut(&Progress) -> ControlFlow<Reason>,
    ) -> io::Result<Finished<Reason>> {
        let variables = &with_a_port(launch.variables.clone());
        let launch = Launch {
            variables,
            ..*launch
        };
        let Some(walls) = &self.walls else {
            return launcher.run(&launch, watch);
        };
        let mut enclosure = self.policy.enclose(walls, &launch, access)?;
        let mut login = enclosure.login.take();
        let enclosed = Launch {
            command: &enclosure.command,
            variables: &enclosure.variables,
            is_wrapped: matches!(walls, Walls::Bubblewrap { .. }),
            ..launch
        };
        let finished = launcher.run(&enclosed, |progress| {
            login.iter_mut().for_each(|login| login.keep_up());
            watch(progress)
        });
        login.iter_mut().for_each(|login| login.settle());

        let mut finished = finished?;
        if finished.stopped.is_none() && finished.status != 0 && !enclosure.has_started() {
            finished.status = NOT_STARTED;
        }
        finished.denial = denial::explain(&finished.tail, &enclosure.grants, access);
        if let Some((denial, log)) = finished.denial.as_ref().zip(launch.log) {
            note_in(log, denial);
        }
        Ok(finished)
    }
}

/// `PORT` itself is left alone, since tests may expect their server on its usual one.
fn with_a_port(variables: Variables) -> Variables {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|free| free.local_addr()) {
        Ok(address) => variables.set("SCRUMLINE_PORT", address.port().to_string()),
        Err(_) => variables,
    }
}
