//! Reads a question with the names that the record holds.

use scrumline_core::question::{Intent, Names, name_in};
use scrumline_core::{ProjectKey, Result};
use scrumline_store::projects;

use crate::insight::release_names;
use crate::session::Session;

pub(super) struct Reading {
    pub intent: Intent,
    pub project: ProjectKey,
    /// The one that the question names, where the caller named none.
    pub team: Option<String>,
}

pub(super) fn read(session: &mut Session, question: &str) -> Result<Reading> {
    let all = session.all_teams()?;
    // People say "Falcon" for "Falcon board".
    let short = |name: &'_ str| {
        name.trim_end_matches(" board")
            .trim_end_matches(" Board")
            .to_owned()
    };
    let nameable = Vec::from_iter(
        all.iter()
            .filter(|team| !team.is_whole_project)
            .map(|team| (short(&team.name), team)),
    );
    // An item's key does not name the team that is called after its project.
    let words = Vec::from_iter(
        question
            .split_whitespace()
            .filter(|word| !word.contains('-')),
    )
    .join(" ");
    let named = name_in(&words, nameable.iter().map(|(name, _)| name.as_str()))
        .filter(|_| session.team.is_none());
    let named = nameable
        .iter()
        .find(|(name, _)| Some(name.as_str()) == named)
        .map(|(_, team)| *team);
    let teams = match named {
        Some(team) => vec![team.clone()],
        None => session.teams()?,
    };
    let names = session.store.read(|tx| {
        let stored = projects::all(tx)?;
        let theirs = stored.iter().filter(|project| {
            teams
                .iter()
                .any(|team| team.projects.contains(&project.key))
        });
        let (releases, next_release) = release_names(tx, theirs)?;
        Ok(Names {
            projects: stored.iter().map(|project| project.key.clone()).collect(),
            releases,
            next_release,
        })
    })?;
    Ok(Reading {
        intent: Intent::of(question, &names),
        project: teams[0].project.key.clone(),
        team: named.map(|team| team.name.clone()),
    })
}
