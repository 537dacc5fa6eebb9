//! Landlock, the part of Linux with which a process restricts itself and all that it starts.

use std::io;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

/// The newest whose rights we use. An older kernel enforces those that it knows.
const WANTED: ABI = ABI::V9;

/// As far as it matters to us: 3, 6, 9, or 0 for less.
pub(super) fn version() -> i32 {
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

/// Abstract ones, where the kernel can.
pub(super) fn close_sockets() -> io::Result<()> {
    let restricted = scoped().and_then(|rules| rules.create()?.restrict_self());
    restricted.map(drop).map_err(io::Error::other)
}

pub(super) fn allow_only(read: &[PathBuf], write: &[PathBuf]) -> io::Result<()> {
    let restricted = scoped().and_then(|rules| {
        rules
            .handle_access(AccessFs::from_all(WANTED))?
            .create()?
            .add_rules(path_beneath_rules(read, AccessFs::from_read(WANTED)))?
            .add_rules(path_beneath_rules(write, AccessFs::from_all(WANTED)))?
            .restrict_self()
    });
    if restricted.map_err(io::Error::other)?.ruleset == RulesetStatus::NotEnforced {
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

/// No signal and no abstract socket reaches outside.
fn scoped() -> Result<Ruleset, RulesetError> {
    Ruleset::default().scope(Scope::from_all(WANTED))
}
