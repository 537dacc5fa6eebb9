mod questions;

use std::any::Any;
use std::path::PathBuf;

use scrumline_api::Extras;
use scrumline_api::transfer::{
    Attempt, ImportAnswer, ImportFile, Imported, ImportedProject, Restored, StatusAnswer,
};
use scrumline_app::Workspace;
use scrumline_app::transfer::import;
use scrumline_core::transfer::DateOrder;
use scrumline_core::{Result, text};

use crate::invocation::{Invocation, Needs};
use crate::{statuses, terminal};

/// Read a Jira CSV export, beads' issues.jsonl, or a backup that `export` wrote
#[derive(clap::Args)]
pub struct Args {
    /// The file, or - for standard input
    file: PathBuf,
    /// What a status means: proposed, in_progress, done or removed, as in "In QA=in_progress". Remembered
    #[arg(long = "status", value_name = "NAME=CATEGORY", value_parser = statuses::answer)]
    statuses: Vec<StatusAnswer>,
    /// How to read dates like 11/01/2027: dmy, mdy or ymd. Remembered
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The address of the Jira that a CSV export came from, so that keys become links. Remembered
    #[arg(long, value_name = "URL")]
    site: Option<String>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let client = invocation.client_for(Needs::Nothing)?;
    let file = import::open(&args.file)?;
    let checked = match invocation.connection()? {
        Some(_) => None,
        None => Some(import::check_before_creating_store(
            &invocation.workspace(Workspace::find_or_new)?,
            &file,
        )?),
    };
    let extras = Extras {
        file: Some(&file),
        checked_file: checked.as_ref().map(|it| it as &dyn Any),
        progress: None,
    };
    let mut input = ImportFile {
        statuses: args.statuses,
        date_order: args.date_order,
        site: args.site,
    };
    let can_ask = statuses::can_ask(invocation);
    loop {
        let ImportAnswer { attempt, failure } = client.call_with(input.clone(), extras)?;
        let unclear = match attempt {
            Attempt::Imported(imported) => {
                invocation.print(&imported, describe)?;
                return failure.map_or(Ok(()), Err);
            }
            Attempt::Unclear(unclear) => unclear,
        };
        let is_answered = can_ask
            && unclear
                .iter()
                .all(|question| questions::ask(question, &mut input).is_some());
        if !is_answered {
            return Err(questions::unanswered(&unclear));
        }
    }
}

fn describe(imported: &Imported) -> String {
    let each = |projects: &[ImportedProject], next: fn(&ImportedProject, &str) -> String| {
        let described = projects.iter().map(|project| {
            let flag = if project.is_default {
                String::new()
            } else {
                format!(" --project {}", project.key)
            };
            format!(
                "{}\n{}",
                summary(project),
                terminal::hint(next(project, &flag))
            )
        });
        described.collect::<Vec<_>>().join("\n\n")
    };
    match imported {
        Imported::JiraCsv { projects } => each(projects, |project, flag| {
            let other = if project.sprint.is_some() {
                ", with --sprint NAME for another sprint"
            } else {
                ""
            };
            format!("Next: `scrumline standup{flag}`{other}")
        }),
        Imported::Beads { projects } => each(projects, |_, flag| {
            format!("Next: `scrumline ready{flag}`. `scrumline show` also takes an old id")
        }),
        Imported::Scrumline { restored } => describe_restore(restored),
    }
}

fn describe_restore(restored: &Restored) -> String {
    let items = text::count(restored.items, "item");
    let projects = text::count(restored.projects, "project");
    let tokens = text::count(restored.tokens, "token");
    let links = text::count(restored.login_links, "login link");
    let summary = format!("Restored {items} in {projects}, with {tokens} and {links}");
    if restored.tokens + restored.login_links == 0 {
        return summary;
    }
    let hint = "They work again, even those revoked since the backup. See them with `scrumline token list`";
    format!("{summary}\n{}", terminal::hint(hint))
}

fn summary(
    ImportedProject {
        key,
        written,
        sprint,
        notes,
        ..
    }: &ImportedProject,
) -> String {
    let counts = format!(
        "{key}: {} added, {} updated, {} unchanged",
        written.added, written.updated, written.unchanged
    );
    let sprint = sprint.iter().map(|sprint| {
        format!(
            "Took {} as running, because {}",
            text::quoted(&sprint.name),
            sprint.why
        )
    });
    [counts]
        .into_iter()
        .chain(sprint)
        .chain(notes.iter().map(|note| text::one_line(note)))
        .collect::<Vec<_>>()
        .join("\n")
}
