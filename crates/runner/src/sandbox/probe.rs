//! Finds the best mechanism that works here, by starting a program as a run would be started.

use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use scrumline_core::runs::{Network, SandboxChoice};
use scrumline_core::{Code, Error, Result, text};

use super::access::Access;
use super::bubblewrap::Bubblewrap;
use super::enclosure::{Policy, Walls};
use super::entry::landlock_version;
use super::toolchains;
use crate::machine::{Extra, Machine};
use crate::process::Launch;

const LONGEST_TRY: Duration = Duration::from_secs(20);
const GET_BUBBLEWRAP: &str = "Install the package bubblewrap. On Ubuntu 24.04, also load AppArmor's profile \
    bwrap-userns-restrict; in a container, allow user namespaces";

/// `None` only where the settings say so.
pub(super) fn choose(machine: &Machine, policy: &Policy) -> Result<Option<Walls>> {
    let found = match machine.settings.sandbox {
        SandboxChoice::Off => Ok(None),
        SandboxChoice::Bubblewrap => bubblewrap(policy).map(Some),
        SandboxChoice::Landlock => landlock(policy).map(Some),
        SandboxChoice::Confined if cfg!(target_os = "macos") => seatbelt(policy).map(Some),
        SandboxChoice::Confined => bubblewrap(policy)
            .or_else(|first| landlock(policy).map_err(|second| format!("{first}; {second}")))
            .map(Some),
    };
    let walls = found.map_err(|why| {
        let remedy = if cfg!(target_os = "linux") {
            GET_BUBBLEWRAP
        } else {
            "Start the runner outside any other sandbox, or on Linux"
        };
        Error::refused(
            Code::NoSandbox,
            format!("Agents cannot be confined on this machine: {why}"),
        )
        .hint(format!(
            "{remedy}. To let them do all that you can, set sandbox = \"off\" under [runner]"
        ))
    })?;
    for (name, repository) in &machine.repositories {
        try_network(policy, walls.as_ref(), repository.network).map_err(|why| {
            Error::refused(Code::NoSandbox, format!("The network of {name} cannot be limited: {why}")).hint(format!(
                "It needs bubblewrap, and for \"private\" the package passt. Otherwise remove network from [repositories.{name}]"
            ))
        })?;
    }
    Ok(walls)
}

fn bubblewrap(policy: &Policy) -> Result<Walls, String> {
    let find = |name| toolchains::find(name, &policy.variables);
    let programs = Bubblewrap {
        program: find("bwrap").ok_or("bubblewrap is not installed")?,
        pasta: find("pasta"),
    };
    let walls = |nests| Walls::Bubblewrap {
        programs: programs.clone(),
        nests,
        landlock: landlock_version(),
    };
    let nested = attempt(
        policy,
        &walls(false),
        Network::Shared,
        &programs.nested_command(),
    );
    if nested.is_err() {
        starts(policy, &walls(false), Network::Shared)
            .map_err(|said| format!("bubblewrap failed ({said})"))?;
    }
    Ok(walls(nested.is_ok()))
}

fn landlock(policy: &Policy) -> Result<Walls, String> {
    let version = landlock_version();
    // Before that, any file could be emptied.
    if version < 3 {
        return Err("Landlock needs Linux 6.2, and must be turned on".to_owned());
    }
    let walls = Walls::Landlock { version };
    starts(policy, &walls, Network::Shared).map_err(|said| format!("Landlock failed ({said})"))?;
    Ok(walls)
}

fn seatbelt(policy: &Policy) -> Result<Walls, String> {
    starts(policy, &Walls::Seatbelt, Network::Shared)
        .map_err(|said| format!("sandbox-exec failed ({said})"))?;
    Ok(Walls::Seatbelt)
}

/// A limit that was asked for is never dropped.
fn try_network(policy: &Policy, walls: Option<&Walls>, network: Network) -> Result<(), String> {
    match (network, walls) {
        (Network::Shared, _) => Ok(()),
        (Network::Private, Some(Walls::Bubblewrap { programs, .. }))
            if programs.pasta.is_none() =>
        {
            Err("pasta is not installed".to_owned())
        }
        (_, Some(walls @ Walls::Bubblewrap { .. })) => starts(policy, walls, network),
        (_, Some(walls)) => Err(format!("the sandbox is {}", walls.confinement())),
        (_, None) => Err("the sandbox is off".to_owned()),
    }
}

fn starts(policy: &Policy, walls: &Walls, network: Network) -> Result<(), String> {
    attempt(
        policy,
        walls,
        network,
        &["/bin/sh", "-c", ":"].map(str::to_owned),
    )
}

/// Fails with what the mechanism said.
fn attempt(
    policy: &Policy,
    walls: &Walls,
    network: Network,
    command: &[String],
) -> Result<(), String> {
    let complaint =
        complaint(policy, walls, network, command).unwrap_or_else(|error| Some(error.to_string()));
    complaint.map_or(Ok(()), |said| Err(text::shorten(&said, 300)))
}

fn complaint(
    policy: &Policy,
    walls: &Walls,
    network: Network,
    command: &[String],
) -> io::Result<Option<String>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().canonicalize()?;
    let access = Access {
        worktree: folder.join("work"),
        private: folder.join("private"),
        cache: folder.join("cache"),
        own: Extra::default(),
        granted: Extra::default(),
        network,
        product: None,
        is_resumed: false,
        section: String::new(),
    };
    fs::create_dir(&access.worktree)?;
    let launch = Launch::new(command, &access.worktree, &policy.variables);
    let enclosure = policy.enclose(walls, &launch, &access)?;
    let said = folder.join("said");
    let mut child = Command::new(&enclosure.command[0])
        .args(&enclosure.command[1..])
        .current_dir(&access.worktree)
        .env_clear()
        .envs(enclosure.variables.iter())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&said)?)
        .spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < LONGEST_TRY {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    let status = child.wait()?;
    if status.success() && enclosure.has_started() {
        return Ok(None);
    }
    let said = fs::read_to_string(said)?;
    Ok(Some(if said.trim().is_empty() {
        status.to_string()
    } else {
        said
    }))
}
