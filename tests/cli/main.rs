//! The program, as people and scripts run it.

mod approvals;
mod ask;
mod backup;
mod basics;
mod board;
mod both_ways;
mod browsing;
mod chromium;
mod claims;
mod clocks;
#[cfg(unix)]
mod cluster;
mod connect;
mod controls;
mod decisions;
mod erasure;
mod faults;
mod github;
mod hostile_models;
mod import_again;
mod import_beads;
mod import_csv;
mod import_languages;
mod import_real;
mod inbox;
mod insight;
mod insight_compass;
mod jira_company;
mod jira_compass;
mod jira_gaps;
mod jira_site;
mod jira_standup;
mod jira_sync;
mod linear;
mod lists;
mod local_teams;
mod lossy_link;
mod manual;
mod mcp;
mod missing_store;
mod openapi;
#[cfg(target_os = "linux")]
mod oversized;
mod plans;
#[cfg(unix)]
mod postgres_addresses;
#[cfg(unix)]
mod postgres_hosting;
mod postgres_races;
mod postgres_trips;
mod pull_requests;
mod readiness;
mod releases;
mod reviews;
#[cfg(unix)]
mod runner;
mod sandbox;
mod screening;
mod served;
mod server_access;
mod server_accessibility;
mod server_api;
mod server_browser;
mod server_item;
mod server_limits;
mod server_live;
mod server_logins;
mod server_outage;
mod server_pages;
mod server_planning;
#[cfg(unix)]
mod server_restart;
mod server_schedule;
#[cfg(unix)]
mod server_sight;
mod server_webhooks;
mod slow_link;
mod sources;
mod sprint_names;
mod standup;
mod standup_archive;
mod standup_compass;
mod standup_days;
mod standup_leave;
mod standup_teams;
#[cfg(unix)]
mod store_in_git;
#[cfg(target_os = "linux")]
mod supervising;
mod tls;
mod tokens;
mod versions;
mod worded_standup;

/// A file that is not declared above would silently never run.
#[test]
fn every_file_here_is_a_module() {
    let declared = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(module) = name.strip_suffix(".rs").filter(|module| *module != "main") {
            assert!(
                declared.contains(&format!("mod {module};")),
                "{name} is not declared in main.rs"
            );
        }
    }
}
