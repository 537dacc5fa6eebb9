//! The sprint runner, with real git and agents that are shell scripts.

mod acp;
mod agents;
mod checkup;
mod classes;
#[cfg(target_os = "linux")]
mod confinement;
mod crashes;
mod erasure;
mod forges;
mod full_disk;
mod go;
mod history;
mod impediments;
mod journey;
mod large_files;
mod learning;
mod leftovers;
mod logs;
mod merging;
mod planning;
mod preparation;
mod progress;
mod remote_planning;
mod shared;
pub mod shop;
mod stalls;
mod teams;
mod wrap_up;
