//! Beginning a sprint, or taking one up again.

use scrumline_api::runs::steps::{PrepareRun, Prepared, Saved, StartRun};
use scrumline_core::insight::is_bug;
use scrumline_core::runs::{Phase, Run, Story, StoryCard, StoryOrigin, Week, lint};
use scrumline_core::{Points, Result};
use scrumline_store::{facts, items};

use super::holder::{as_team, changed_meanwhile, team_run};
use super::{leases, notes, steps};
use crate::backlog::Editor;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::readiness::Readiness;
use crate::runs::{reverts, stored};

pub(in crate::runs) const TOOLS: &[Entry] = &[Entry::of::<PrepareRun>(), Entry::of::<StartRun>()];

impl Handler for PrepareRun {
    fn run(self, session: &mut Admitted) -> Result<Prepared> {
        let Self { runner, sprint } = &self;
        session.read(|tx, workspace| {
            let run = team_run(tx, runner, sprint)?.ok_or_else(|| changed_meanwhile(sprint))?;
            let readiness = Readiness {
                tx,
                workspace,
                project: &runner.project,
                team: &runner.team,
            };
            let previous = stored::last(tx, &runner.project, Some(&runner.team))?;
            Ok(Prepared {
                cards: cards(readiness, &run)?,
                previous: previous.map(Run::without_runner),
            })
        })
    }
}

impl Handler for StartRun {
    fn run(self, session: &mut Admitted) -> Result<Saved> {
        self.run.check_version("the server")?;
        as_team(session, &self.runner, |session| {
            session.change(|editor| start(editor, &self))
        })
    }
}

fn start(editor: &Editor, request: &StartRun) -> Result<Saved> {
    let StartRun {
        runner, run: sent, ..
    } = request;
    leases::take_needed(editor, request)?;
    let is_as_read = |stored: &Run| {
        !stored.is_over() && stored.revision == sent.revision && stored.backlog == sent.backlog
    };
    let stored = team_run(editor.tx, runner, sent.name())?
        .filter(is_as_read)
        .ok_or_else(|| changed_meanwhile(sent.name()))?;

    // Stretch work is left out where its repository is not free.
    let mut run = sent.clone();
    for repository in leases::repositories(sent.cards.iter().filter(|card| !card.is_in_sprint())) {
        let is_leased = match request.targets.get(repository) {
            Some(target) => leases::take_if_free(editor, runner, sent, target)?,
            None => false,
        };
        if !is_leased {
            run.cards
                .retain(|card| card.is_in_sprint() || card.story.repository != repository);
        }
    }
    if !request.reverts.is_empty() {
        reverts::note(editor, &runner.project, &runner.team, &request.reverts)?;
    }
    if stored.phase == Phase::Committed {
        notes::start(editor, &runner.project, &run)?;
    }
    steps::put(editor, runner, &stored, sent, run)
}

fn cards(readiness: Readiness, run: &Run) -> Result<Vec<StoryCard>> {
    if run.is_follow_up() {
        return Ok(Vec::new());
    }
    let next_overflow = stored::pending_of(readiness.tx, readiness.project, readiness.team)?
        .into_iter()
        .find(|other| other.name() != run.name())
        .map(|next| next.backlog.overflow)
        .unwrap_or_default();
    let lists = [
        (StoryOrigin::Committed, &run.backlog.stories),
        (StoryOrigin::Overflow, &run.backlog.overflow),
        (StoryOrigin::NextOverflow, &next_overflow),
        (StoryOrigin::Reserve, &reserve(readiness)?),
    ];
    let now = readiness.workspace.environment.now();
    let mut cards: Vec<StoryCard> = Vec::new();
    for (origin, stories) in lists {
        for story in stories {
            if cards.iter().all(|card| *card.key() != story.key)
                && let Some(item) = items::get(readiness.tx, &story.key)?
            {
                cards.push(StoryCard {
                    is_bug: is_bug(&item),
                    ..StoryCard::new(story.clone(), item.title.clone(), origin, now)
                });
            }
        }
    }
    Ok(cards)
}

/// The week's reserve stories that are small and sound.
fn reserve(readiness: Readiness) -> Result<Vec<Story>> {
    let week: Week = facts::get(readiness.tx, readiness.project)?.unwrap_or_default();
    let context = readiness.lint_context(&week.reserve)?;
    let mut reserve = Vec::new();
    for key in &week.reserve {
        let (story, _) = readiness.story(key)?;
        let faults = lint::story_faults(&story, context.now, &[].into(), &context);
        if story.points == Points::whole(1) && faults.is_empty() {
            reserve.push(story);
        }
    }
    Ok(reserve)
}
