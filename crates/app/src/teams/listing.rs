//! Telling which teams there are, and how to name them.

use std::collections::BTreeSet;

use scrumline_api::teams::{ListTeams, TeamView, Teams};
use scrumline_core::team::{Board, Team, Unseen};
use scrumline_core::{Result, SprintState, text};
use scrumline_store::Reader;

use super::directory::Directory;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<ListTeams>()];

impl Handler for ListTeams {
    fn run(self, session: &mut Admitted) -> Result<Teams> {
        let teams = session.teams_to_list()?;
        let directory = session.directory()?;
        let taken = session.workspace.settings.teams.keys().cloned().collect();
        let mut runners = if session.team.is_none() {
            session.runners_teams()?
        } else {
            Vec::new()
        };
        runners.retain(|runners| {
            teams
                .iter()
                .any(|team| team.projects.contains(&runners.project.key))
        });
        let listed = [&teams[..], &runners].concat();
        let mut listing = session.store.read(|tx| describe(tx, &directory, &listed))?;
        listing.settings = settings(&teams, taken);
        Ok(listing)
    }
}

/// Without settings to paste.
pub(crate) fn describe(tx: &Reader, directory: &Directory, teams: &[Team]) -> Result<Teams> {
    let mut views = Vec::new();
    for team in teams {
        let mut unseen = directory.unseen(tx, team)?;
        unseen.extend(directory.unseen_children(tx, team)?);
        let mut sprints = directory.sprints(tx, team)?;
        sprints.retain(|sprint| sprint.state == SprintState::Active);
        views.push(TeamView {
            name: team.name.clone(),
            named: team.is_named,
            board: team.board.as_ref().map(|board| board.name.clone()),
            board_id: team.board.as_ref().map(|board| board.id),
            projects: team.projects.clone(),
            labels: team.labels.clone(),
            kanban: team.is_kanban(),
            running_sprints: sprints.into_iter().map(|sprint| sprint.name).collect(),
            unseen,
        });
    }
    let mut unseen = Unseen::from_iter(views.iter().flat_map(|it| it.unseen.gaps()).cloned());
    for project in BTreeSet::from_iter(teams.iter().flat_map(|it| directory.projects_of(it))) {
        unseen.extend(directory.left_out(tx, &project)?);
    }
    Ok(Teams {
        teams: views,
        unseen,
        settings: String::new(),
    })
}

/// A board is given by its id, which outlasts a new name and is never another's.
fn settings(teams: &[Team], mut taken: BTreeSet<String>) -> String {
    let mut entries = Vec::new();
    for team in teams.iter().filter(|team| !team.is_named) {
        let Some(board) = &team.board else { continue };
        let mut name = entry_name(board);
        while taken.iter().any(|known| text::same_name(known, &name)) {
            name = format!("{name}_{}", board.id);
        }
        let home = &team.project.key;
        let others = board.projects.iter().filter(|project| *project != home);
        let projects = [home].into_iter().chain(others);
        entries.push(format!(
            "[teams.{name}]\nboard = {} # {}\nprojects = [{}]\n",
            board.id,
            text::one_line(&board.name),
            text::list(projects.map(|project| format!("\"{project}\"")))
        ));
        taken.insert(name);
    }
    entries.join("\n")
}

/// Fit to end the name of an environment variable, as a team's channel needs.
fn entry_name(board: &Board) -> String {
    let name = board.name.to_ascii_lowercase();
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.is_ascii() && !["", "board"].contains(word));
    match Vec::from_iter(words).join("_") {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        _ => format!("team_{}", board.id),
    }
}
