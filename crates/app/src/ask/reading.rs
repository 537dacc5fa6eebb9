//! Reads a question with the names that the record holds.

use scrumline_core::question::{Intent, Names, name_in};
use scrumline_core::text::Words;
use scrumline_core::{ProjectKey, Result, prose};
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
    // An item's key does not name the team that is called after its project, nor a red flag the team Red.
    let words = question
        .split_whitespace()
        .filter(|word| prose::keys(word).next().is_none());
    let words = Vec::from_iter(words)
        .join(" ")
        .to_lowercase()
        .replace("red flag", "flag");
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
    let directory = session.directory()?;
    let names = session.store.read(|tx| {
        let stored = projects::all(tx)?;
        let theirs = stored.iter().filter(|project| {
            teams
                .iter()
                .any(|team| team.projects.contains(&project.key))
        });
        let (releases, next_release) = release_names(tx, theirs)?;
        let mut sprints = Vec::new();
        for team in &teams {
            sprints.extend(directory.sprints(tx, team)?);
        }
        Ok(Names {
            sprints,
            projects: stored.iter().map(|project| project.key.clone()).collect(),
            releases,
            next_release,
        })
    })?;
    let today = teams[0].calendar.date(session.now());
    let intent = match Intent::of(question, &names, today) {
        // "What is Falcon working on?"
        Intent::WhoIsOn(Some(who)) if named.is_some_and(|it| Words::of(&it.name).contain(&who)) => {
            Intent::WhoIsOn(None)
        }
        intent => intent,
    };
    Ok(Reading {
        intent,
        project: teams[0].project.key.clone(),
        team: named.map(|team| team.name.clone()),
    })
}
