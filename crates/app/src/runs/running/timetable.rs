//! What a runner does next, and the backlogs that it commits by itself.

use scrumline_api::runs::planning::PlanSprints;
use scrumline_api::runs::steps::{News, Runner};
use scrumline_api::runs::timetable::{
    CommitAhead, CommitFollowUp, FindRunTeam, GetShapingWork, GetTimetable, MarkRunMissed,
    MarkedMissed, NewSprints, RunTeam, ShapingWork, Timetable,
};
use scrumline_core::runs::lint::{self, Section, Severity, Standing};
use scrumline_core::runs::{Backlog, Phase, Run, Stage, StoryCard, Week};
use scrumline_core::{Code, Error, Result};
use scrumline_store::{documents, facts};

use super::holder::{as_team, team_run};
use super::{leases, steps};
use crate::Session;
use crate::backlog::Editor;
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::planning::plan;
use crate::runs::readiness::Readiness;
use crate::runs::{presence, stored};

pub(in crate::runs) const TOOLS: &[Entry] = &[
    Entry::of::<FindRunTeam>(),
    Entry::of::<GetTimetable>(),
    Entry::of::<MarkRunMissed>(),
    Entry::of::<GetShapingWork>(),
    Entry::of::<CommitAhead>(),
    Entry::of::<CommitFollowUp>(),
];

impl Handler for FindRunTeam {
    fn run(self, session: &mut Admitted) -> Result<RunTeam> {
        let team = session.runners_team(self.team.as_deref())?;
        if session.workspace.environment.get("SCRUMLINE_NOW").is_some() {
            return Err(Error::invalid(
                Code::FixedClock,
                "The runner's timers need a clock that moves",
            )
            .hint("Unset SCRUMLINE_NOW where the store is"));
        }
        Ok(RunTeam {
            project: session.runner_project()?.key,
            team,
        })
    }
}

impl Handler for GetTimetable {
    fn run(self, session: &mut Admitted) -> Result<Timetable> {
        let Runner { project, team, .. } = &self.runner;
        session.read(|tx, workspace| {
            let pending = stored::pending_of(tx, project, team)?;
            Ok(Timetable {
                pending: pending.len(),
                next: pending.into_iter().next().map(Run::without_runner),
                allowance: stored::last(tx, project, Some(team))?.map(|last| last.allowance),
                order: presence::supervision(tx, project, team)?.order,
                now: workspace.environment.now(),
            })
        })
    }
}

impl Handler for MarkRunMissed {
    fn run(self, session: &mut Admitted) -> Result<MarkedMissed> {
        session.change(|editor| {
            let was_missed =
                |run: &Run| run.phase == Phase::Committed && editor.now >= run.backlog.end;
            let Some(mut run) = team_run(editor.tx, &self.runner, &self.sprint)?.filter(was_missed)
            else {
                return Ok(MarkedMissed { missed: false });
            };
            run.phase = Phase::Missed;
            documents::put(editor.tx, &self.runner.project, &run)?;
            Ok(MarkedMissed { missed: true })
        })
    }
}

impl Handler for GetShapingWork {
    fn run(self, session: &mut Admitted) -> Result<ShapingWork> {
        let runner = &self.runner;
        as_team(session, runner, |session| {
            check_may_plan(session, runner)?;
            let request = PlanSprints {
                team: Some(runner.team.clone()),
                ..PlanSprints::default()
            };
            let week: Option<Week> = session.store.read(|tx| facts::get(tx, &runner.project))?;
            Ok(ShapingWork {
                unready: plan::draft(session, request, |_| false)?.unready,
                goals: week.unwrap_or_default().goals,
            })
        })
    }
}

impl Handler for CommitAhead {
    fn run(self, session: &mut Admitted) -> Result<NewSprints> {
        let runner = &self.runner;
        as_team(session, runner, |session| {
            let pending = session
                .store
                .read(|tx| stored::pending_of(tx, &runner.project, &runner.team))?;
            if pending.len() >= self.wanted {
                return Ok(NewSprints::default());
            }
            let last = session
                .store
                .read(|tx| stored::last(tx, &runner.project, Some(&runner.team)))?;
            let pause = last.and_then(|last| last.allowance.pause(session.now()));
            let soonest = pause
                .filter(|_| self.take.is_some())
                .map_or("now".to_owned(), |end| end.to_string());
            let request = PlanSprints {
                count: Some(self.wanted - pending.len()),
                start: pending.is_empty().then_some(soonest),
                team: Some(runner.team.clone()),
            };
            let drafted = plan::draft(session, request, |candidate| match &self.take {
                Some(wanted) => candidate.can_be_taken(wanted),
                None => candidate.is_shaped && candidate.is_sized() && !candidate.needs_decision,
            })?;
            session.change(|editor| {
                let mut cost = self.cost;
                let mut bill = self.bill;
                let mut names = Vec::new();
                for backlog in drafted.backlogs {
                    if let Some(backlog) = without_faults(readiness(editor, runner), backlog)? {
                        let mut run = Run::new(backlog, editor.now);
                        run.planning = cost.take();
                        run.bill = bill.take().unwrap_or_default();
                        documents::put(editor.tx, &runner.project, &run)?;
                        names.push(run.backlog.name);
                    }
                }
                Ok(NewSprints { names })
            })
        })
    }
}

impl Handler for CommitFollowUp {
    fn run(self, session: &mut Admitted) -> Result<NewSprints> {
        let runner = &self.runner;
        let Runner { project, team, .. } = runner;
        session.change(|editor| {
            let is_idle = stored::pending_of(editor.tx, project, team)?.is_empty();
            let Some(previous) = stored::last(editor.tx, project, Some(team))?.filter(|_| is_idle)
            else {
                return Ok(NewSprints::default());
            };
            let news = steps::news(editor.tx, editor.workspace, runner, &previous)?;
            if !previous.unfinished().any(|card| can_go_on(card, &news)) {
                return Ok(NewSprints::default());
            }
            let length = editor.workspace.settings.runner.sprint_length;
            let backlog = Backlog {
                name: readiness(editor, runner).free_name(editor.now, length)?,
                team: team.clone(),
                goal: format!("Finish what {} left", previous.name()),
                start: editor.now,
                end: length.after(editor.now),
                stories: Vec::new(),
                overflow: Vec::new(),
            };
            let names = vec![backlog.name.clone()];
            documents::put(editor.tx, project, &Run::new(backlog, editor.now))?;
            Ok(NewSprints { names })
        })
    }
}

/// While a team's sprint runs, only that runner's product owner plans for it.
pub(super) fn check_may_plan(session: &mut Session, runner: &Runner) -> Result<()> {
    let now = session.now();
    session.store.read(|tx| {
        for run in stored::pending_of(tx, &runner.project, &runner.team)? {
            if run.is_running() && leases::is_anothers(tx, runner, &run, now)? {
                return Err(Error::refused(
                    Code::AlreadyRunning,
                    format!("Another runner has {}, and plans for its team", run.name()),
                )
                .hint("Follow it with `scrumline sprint watch`"));
            }
        }
        Ok(())
    })
}

fn can_go_on(card: &StoryCard, news: &News) -> bool {
    let key = card.key();
    let is_answered = news.rulings.iter().any(|ruling| ruling.value.key == *key)
        || news.decisions.iter().any(|it| it.change.key == *key);
    let needs_answer = matches!(&card.stage, Stage::Held(hold) if !hold.may_pass());
    news.standings.get(key) == Some(&Standing::Free)
        && (is_answered || !needs_answer || card.request.is_some())
}

/// Leaves out each story that the lint finds fault with. `None` if the fault is the backlog's own.
fn without_faults(readiness: Readiness, mut backlog: Backlog) -> Result<Option<Backlog>> {
    loop {
        let context = readiness.lint_context(backlog.all_stories().map(|story| &story.key))?;
        let fault = lint::check(&backlog, &context)
            .into_iter()
            .find(|problem| problem.severity == Severity::Fault);
        match fault.map(|fault| fault.section) {
            Some(Section::Story(place)) => drop(backlog.stories.remove(place)),
            Some(Section::Overflow(place)) => drop(backlog.overflow.remove(place)),
            Some(Section::Head) => return Ok(None),
            None => return Ok(Some(backlog)),
        }
    }
}

fn readiness<'a>(editor: &'a Editor, runner: &'a Runner) -> Readiness<'a> {
    Readiness {
        tx: editor.tx,
        workspace: editor.workspace,
        project: &runner.project,
        team: &runner.team,
    }
}
