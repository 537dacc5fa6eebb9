//! Times everything that users do, and fails if a target is missed. Each target is a count, or a ratio of two times from
//! the same run, so none depends on the machine.
//!
//! `cargo bench -- PART…` runs only some parts. `SCRUMLINE_TEST_POSTGRES` adds PostgreSQL, `SCRUMLINE_TEST_DATA` a real
//! project's history, and `SCRUMLINE_BENCH_BASELINE` the program of version 0.2.0. `sqlite3`, `filigree` and `backlog` are
//! timed if they are on the `PATH`.

mod archive;
mod company;
mod company_pages;
mod everyday;
mod figures;
mod floor;
mod http;
mod import;
mod install;
mod jira;
mod links;
mod load;
mod mcp;
mod operations;
mod pages;
mod peers;
mod record;
mod remote;
mod runner;
mod scene;
mod soak;
mod sources;
mod writers;

use std::process::ExitCode;

use self::figures::Targets;

type Part = (&'static str, fn(&mut Targets));

const PARTS: &[Part] = &[
    ("sqlite", everyday::on_sqlite),
    ("postgres", everyday::on_postgres),
    ("floor", floor::compare),
    ("remote", remote::measure),
    ("peers", peers::compare),
    ("archive", archive::measure),
    ("pages", pages::compare),
    ("load", load::measure),
    ("writers", writers::measure),
    ("import", import::of_new_items),
    ("reimport", import::of_known_items),
    ("links", links::measure),
    ("jira", jira::measure),
    ("sources", sources::measure),
    ("company", company::measure),
    ("company_pages", company_pages::measure),
    ("runner", runner::measure),
    ("soak", soak::measure),
];

fn main() -> ExitCode {
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .collect();
    let names = Vec::from_iter(PARTS.iter().map(|(name, _)| *name));
    assert!(
        chosen.iter().all(|name| names.contains(&name.as_str())),
        "the parts are {names:?}"
    );
    operations::require_every_tool();
    let mut targets = Targets::default();
    for &(name, measure) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            println!("\n## {name}\n");
            measure(&mut targets);
        }
    }
    println!(
        "\n{} of {} targets were missed; they are in bold.",
        targets.missed, targets.checked
    );
    if targets.missed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
