use scrumline_api::backlog::{GetIssue, Issue};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, DIM, Page, items, styled};

/// Show an item with its comments and history
#[derive(clap::Args)]
pub struct Args {
    /// Its key, or its id from before an import
    key: String,
    /// Print its earlier titles and descriptions in full
    #[arg(long)]
    versions: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let describe = if args.versions { versions } else { describe };
    invocation.call(GetIssue::whole(args.key), describe)
}

fn versions(issue: &Issue) -> String {
    let mut page = Page::new(items::heading(&issue.item));
    if issue.versions.is_empty() {
        page.headed("No text of it has been replaced", []);
    }
    for version in &issue.versions {
        page.prose(
            &format!("{} {}", terminal::time(version.at), version.caption()),
            &version.text,
        );
    }
    page.to_string()
}

fn describe(issue: &Issue) -> String {
    let mut page = Page::new(items::heading(&issue.item));
    page.prose("Description", &issue.description);
    page.prose("Waiting on", &text::list(&issue.waiting_on));
    let blockers = Vec::from_iter(issue.blockers.iter().map(ToString::to_string));
    page.prose("Blockers in other teams or projects", &blockers.join("\n"));
    page.prose(
        "Blockers of unknown state, not in this store",
        &text::list(&issue.unseen_blockers),
    );
    page.prose("References", &issue.references.join("\n"));
    let requests = issue
        .pull_requests
        .iter()
        .map(|it| format!("{} ({}) {}", it.name, it.label(), it.url));
    let standing = issue.standing.iter().map(|it| format!("{}.", it.words));
    page.prose(
        "Pull requests",
        &Vec::from_iter(requests.chain(standing)).join("\n"),
    );
    page.section(
        "Children",
        (!issue.children.is_empty()).then(|| items::table(&issue.children).to_string()),
    );
    page.section(
        "Attachments",
        issue.attachments.iter().map(items::attachment),
    );
    page.section("Last report", issue.report.iter().flat_map(items::report));
    page.section("Comments", issue.comments.iter().map(items::comment));
    let history = issue.history.iter().map(|event| {
        format!(
            "{} {}  {}",
            styled(DIM, terminal::time(event.at)),
            items::who(&event.actor, event.actor_kind),
            text::shorten(&event.what, 200)
        )
    });
    page.section("History", history);
    let versions = issue.versions.iter().map(|version| {
        format!(
            "{} {}: {}",
            styled(DIM, terminal::time(version.at)),
            version.caption(),
            text::shorten(&version.text, 80)
        )
    });
    let in_full = format!(
        "`scrumline show {} --versions` prints them in full",
        issue.item.key
    );
    page.section(
        "Earlier versions",
        versions.chain((!issue.versions.is_empty()).then(|| terminal::hint(in_full))),
    );
    page.to_string()
}
