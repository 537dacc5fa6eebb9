use scrumline_app::tools::get_issue::{GetIssue, Issue};
use scrumline_app::view::ItemView;
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, BOLD, DIM, KEY, items, styled};

/// Show an item with its comments and history
#[derive(clap::Args)]
pub struct Args {
    key: Key,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(GetIssue { key: args.key }, describe)
}

fn describe(issue: &Issue) -> String {
    let item = &issue.item;
    let mut parts =
        vec![format!("{} {}\n{}", styled(KEY, &item.key), styled(BOLD, text::one_line(&item.title)), fields(item))];
    if !issue.description.is_empty() {
        parts.push(text::printable(issue.description.trim_end()).into_owned());
    }
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            parts.push(format!("{}\n{}", styled(BOLD, heading), lines.join("\n")));
        }
    };
    section(
        "Children",
        Vec::from_iter((!issue.children.is_empty()).then(|| items::table(&issue.children).to_string())),
    );
    let comments = issue.comments.iter().map(|comment| {
        let text = text::printable(comment.text.trim_end()).replace('\n', "\n  ");
        format!(
            "{} {}\n  {text}",
            styled(DIM, terminal::time(comment.at)),
            items::who(&comment.author, comment.author_kind)
        )
    });
    section("Comments", comments.collect());
    let history = issue.history.iter().map(|event| {
        format!(
            "{} {}  {}",
            styled(DIM, terminal::time(event.at)),
            items::who(&event.actor, event.actor_kind),
            text::shorten(&event.what, 200)
        )
    });
    section("History", history.collect());
    parts.join("\n\n")
}

fn fields(item: &ItemView) -> String {
    let links = item.links.iter().map(|link| match &link.state {
        Some(state) => format!("{} {} ({state})", link.relation, link.key),
        None => format!("{} {}", link.relation, link.key),
    });
    let fields = [
        ("Type", item.item_type.clone()),
        ("State", format!("{}{}", item.state, if item.flagged { ", flagged" } else { "" })),
        ("Assignee", text::list(items::assignee(item))),
        ("Priority", text::list(&item.priority)),
        ("Points", text::list(item.points)),
        ("Parent", text::list(&item.parent)),
        ("Sprints", text::list(&item.sprints)),
        ("Labels", text::list(&item.labels)),
        ("Due", text::list(item.due)),
        ("Releases", text::list(&item.releases)),
        ("Links", text::list(links)),
        ("Jira", text::list(&item.url)),
    ];
    let set = fields.iter().filter(|(_, value)| !value.is_empty());
    set.map(|(name, value)| format!("{} {}", styled(DIM, format!("{name:9}")), text::one_line(value)))
        .collect::<Vec<_>>()
        .join("\n")
}
