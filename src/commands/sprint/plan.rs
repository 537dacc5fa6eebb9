use std::fs;
use std::path::{Path, PathBuf};

use scrumline_api::Client;
use scrumline_api::backlog::AdoptLabelled;
use scrumline_api::runs::planning::{Draft, PlanSprints, Planned, Reads};
use scrumline_api::runs::report::Tally;
use scrumline_app::Workspace;
use scrumline_core::{Code, Error, Result, text};
use serde::Serialize;

use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal::{self, KEY, Page, styled};

/// Draft the next backlog files from the ranked backlog
#[derive(clap::Args)]
pub struct Args {
    /// How many sprints
    #[arg(long, default_value_t = 2)]
    count: usize,
    /// When the first begins: now, or a time like 2027-01-04T09:00:00Z [default: the next box]
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// The folder for the files [default: sprints, beside the settings]
    #[arg(long, value_name = "FOLDER")]
    to: Option<PathBuf>,
    #[command(flatten)]
    screening: ScreeningArgs,
}

#[derive(Serialize)]
struct Written {
    files: Vec<PathBuf>,
    #[serde(flatten)]
    planned: Planned,
}

pub fn run(
    Args {
        count,
        start,
        to,
        screening,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let client = invocation.client()?;
    // The agents and the files belong to this machine, wherever the record is.
    let workspace = invocation.workspace(Workspace::find_or_new)?;
    adopt_labelled(&*client);
    if workspace.settings.runner.agents.product_owner.is_some() {
        screening.settle_for_runner(invocation)?;
        match super::run::open_team(invocation).and_then(|team| team.shape()) {
            // That runner's product owner is already at it.
            Err(error) if error.code == Code::AlreadyRunning => {}
            shaped => drop(shaped?),
        }
    }
    let planned = client.call(PlanSprints {
        count: Some(count),
        start,
        team: invocation.global.team.clone(),
    })?;
    let folder = to.unwrap_or_else(|| workspace.settings_folder().join("sprints"));
    let shown = |file: PathBuf| {
        file.strip_prefix(&invocation.environment.current_folder)
            .map_or(file.clone(), Path::to_owned)
    };
    let files = planned
        .drafts
        .iter()
        .map(|draft| write(&folder, draft).map(shown))
        .collect::<Result<_>>()?;
    invocation.print(&Written { files, planned }, describe)
}

/// Planning goes on without the newest issues if their source cannot be asked.
pub(super) fn adopt_labelled(client: &dyn Client) {
    match client.call(AdoptLabelled::default()) {
        Ok(adoptions) => adoptions
            .lines()
            .for_each(|line| terminal::note(&text::one_line(&line))),
        Err(error) => terminal::warn("No issue was adopted:", error),
    }
}

/// An earlier draft may have been edited, so it is never written over.
fn write(folder: &Path, draft: &Draft) -> Result<PathBuf> {
    let names = (1..).map(|number| {
        if number == 1 {
            format!("{}.toml", draft.name)
        } else {
            format!("{}.{number}.toml", draft.name)
        }
    });
    let file = names
        .map(|name| folder.join(name))
        .find(|file| !file.exists())
        .unwrap_or_default();
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(&file, &draft.toml))
        .map_err(|error| {
            Error::failed(
                Code::Unwritable,
                format!("Cannot write {}: {error}", file.display()),
            )
            .hint("Name another folder with --to")
        })?;
    Ok(file)
}

fn describe(Written { files, planned }: &Written) -> String {
    let velocity = planned.velocity.map_or_else(
        || "there is no velocity yet".to_owned(),
        |velocity| format!("velocity is {velocity}"),
    );
    let mut page = Page::new(format!(
        "A sprint may commit {} points; {velocity}.",
        planned.capacity
    ));
    for (draft, file) in planned.drafts.iter().zip(files) {
        let keys = |Tally { points, keys }: &Tally| {
            if keys.is_empty() {
                "none".to_owned()
            } else {
                format!("{} ({points} points)", text::list(keys))
            }
        };
        let heading = format!(
            "{}: {} to {}",
            file.display(),
            terminal::time(draft.start),
            terminal::time(draft.end)
        );
        page.headed(
            &heading,
            [
                format!("To commit  {}", keys(&draft.stories)),
                format!("Overflow   {}", keys(&draft.overflow)),
            ],
        );
    }
    page.section("The four reads", planned.reads.iter().flat_map(reads));
    let unready = planned.unready.iter().map(|item| {
        let lack = item.needs.as_ref().map_or_else(
            || "drafted, and may change any file".to_owned(),
            |needs| format!("left out: it needs {needs}"),
        );
        format!(
            "{} {}: {lack}",
            styled(KEY, &item.key),
            text::shorten(&item.title, 60)
        )
    });
    page.section("Not shaped", unready);
    let next = if files.is_empty() {
        "Nothing is Ready. Add work with `scrumline add TITLE`, \
         and size it with `scrumline sprint shape KEY --points N --scope PATTERN`"
            .to_owned()
    } else {
        let files = Vec::from_iter(files.iter().map(|file| file.display().to_string()));
        format!(
            "Read and edit, then: scrumline sprint commit {}",
            files.join(" ")
        )
    };
    format!("{page}\n\n{}", terminal::hint(next))
}

fn reads(reads: &Reads) -> Vec<String> {
    let found = [
        (
            "Last change",
            &reads.log[reads.log.len().saturating_sub(1)..],
        ),
        ("Pull request", &reads.pull_requests),
        ("Comment", &reads.comments),
        ("Already on the branch?", &reads.on_main),
    ];
    let found = found.into_iter().flat_map(|(read, lines)| {
        lines
            .iter()
            .map(move |line| format!("  {read}  {}", text::one_line(line)))
    });
    [format!(
        "{} {}",
        styled(KEY, &reads.key),
        text::shorten(&reads.title, 80)
    )]
    .into_iter()
    .chain(found)
    .collect()
}
