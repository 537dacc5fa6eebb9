use scrumline_api::insight::{GetTeamOverview, TeamOverview, TeamStanding};
use scrumline_api::teams::{ListTeams, TeamView, Teams};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, Table, insight};

/// List the teams that were found, with settings to paste
#[derive(clap::Args)]
pub struct Args {
    /// Show each team's health, its biggest risk, and who waits on whom
    #[arg(long)]
    overview: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let client = insight::synced_client(invocation, None)?;
    if args.overview {
        invocation.print(&client.call(GetTeamOverview {})?, overview)
    } else {
        invocation.print(&client.call(ListTeams {})?, listing)
    }
}

fn listing(listing: &Teams) -> String {
    let mut table = Table::new(&["TEAM", "ITS WORK", "PROJECTS", "SPRINT"]);
    for team in &listing.teams {
        let sprint = match &team.running_sprints[..] {
            _ if team.kanban => "works without".to_owned(),
            [] => "none is running".to_owned(),
            running => text::list(running),
        };
        table.row([
            team.name.clone(),
            work(team),
            text::list(&team.projects),
            sprint,
        ]);
    }
    let mut lines = vec![table.to_string().trim_end().to_owned()];
    lines.extend(insight::notes(&listing.unseen));
    if !listing.settings.is_empty() {
        lines.push(terminal::hint(
            "\nTo give a team a channel, a calendar or more projects, paste its entry at the end of scrumline.toml:\n",
        ));
        lines.push(listing.settings.trim_end().to_owned());
    }
    lines.join("\n")
}

fn work(team: &TeamView) -> String {
    let board = team
        .board
        .as_deref()
        .map(|name| format!("the board {}", text::quoted(name)));
    let labels =
        (!team.labels.is_empty()).then(|| format!("labelled {}", text::list(&team.labels)));
    match text::list(board.into_iter().chain(labels)) {
        nothing if nothing.is_empty() => "everything".to_owned(),
        words => words,
    }
}

fn overview(overview: &TeamOverview) -> String {
    Vec::from_iter(overview.teams.iter().map(standing)).join("\n\n")
}

fn standing(team: &TeamStanding) -> String {
    let sprint = team
        .sprint
        .as_deref()
        .map(|name| format!("{}: ", text::one_line(name)));
    let mut lines = vec![
        format!(
            "{}  {}",
            insight::title(&team.name),
            insight::call(team.health.call)
        ),
        format!("{}{}.", sprint.unwrap_or_default(), team.health.reason),
    ];
    if let Some(risk) = &team.top_risk {
        lines.push(format!(
            "Top risk: {}",
            insight::card_with(&risk.item, &risk.why)
        ));
    }
    for wait in &team.waits {
        lines.push(format!("Waits on {}:", wait.on()));
        lines.extend(wait.items.iter().map(|item| format!("• {}", item.words())));
    }
    for failing in &team.failing_syncs {
        lines.push(insight::note(&failing.words()));
    }
    lines.extend(team.unseen.notes().map(insight::note));
    lines.join("\n")
}
