//! Keeping backlogs ready, for a team that has a product owner agent.

use scrumline_core::Result;
use scrumline_core::scrum::lint::{self, Section, Severity};
use scrumline_store::{documents, facts};

use super::Desk;
use crate::scrum::planning::{PlanSprints, Unready, Week};
use crate::scrum::readiness::Readiness;
use crate::scrum::{Run, Tokens};

impl Desk {
    pub fn week(&mut self) -> Result<Week> {
        Ok(self.session.store.read(|tx| facts::get(tx, &self.project))?.unwrap_or_default())
    }

    /// The highest-ranked items that are not shaped.
    pub fn unready(&mut self) -> Result<Vec<Unready>> {
        Ok(PlanSprints { team: Some(self.team.clone()), ..PlanSprints::default() }
            .draft(&mut self.session, |_| false)?
            .unready)
    }

    /// Drafts up to `count` backlogs of shaped stories and commits them, without any story that the lint finds fault
    /// with. With nothing committed, the first starts now. Returns their names.
    pub fn commit_ahead(&mut self, count: usize, mut cost: Option<Tokens>) -> Result<Vec<String>> {
        let start = self.pending()?.is_empty().then(|| "now".to_owned());
        let plan = PlanSprints { count: Some(count), start, team: Some(self.team.clone()) };
        let mut names = Vec::new();
        for draft in plan
            .draft(&mut self.session, |candidate| {
                candidate.is_shaped && candidate.is_sized() && !candidate.needs_decision
            })?
            .drafts
        {
            let mut backlog = draft.backlog;
            let committed = self.session.change(|board| {
                let readiness =
                    Readiness { tx: board.tx, workspace: board.workspace, project: &self.project, team: &self.team };
                loop {
                    let context = readiness.lint_context(backlog.all_stories().map(|story| &story.key))?;
                    match lint::check(&backlog, &context)
                        .into_iter()
                        .find(|problem| problem.severity == Severity::Fault)
                        .map(|fault| fault.section)
                    {
                        Some(Section::Story(place)) => drop(backlog.stories.remove(place)),
                        Some(Section::Overflow(place)) => drop(backlog.overflow.remove(place)),
                        Some(Section::Head) => return Ok(false),
                        None => break,
                    }
                }
                documents::put(board.tx, &self.project, &Run { planning: cost.take(), ..Run::new(backlog, board.now) })
                    .map(|()| true)
            })?;
            names.extend(committed.then_some(draft.name));
        }
        Ok(names)
    }
}
