//! The write transaction in which the backlog's verbs run.

use jiff::Timestamp;
use scrumline_api::backlog::ItemView;
use scrumline_core::workflow::Workflow;
use scrumline_core::{
    Actor, ActorKind, Calendar, Code, Error, History, Item, Key, Origin, Project, ProjectKey,
    Result,
};
use scrumline_store::work::ChosenTeam;
use scrumline_store::{Writer, projects};

use super::find::not_found;
use super::view::Viewer;
use crate::{Session, Workspace};

/// One actor's turn at changing the backlog.
pub(crate) struct Editor<'a> {
    pub tx: &'a Writer,
    pub workspace: &'a Workspace,
    pub actor: &'a Actor,
    pub now: Timestamp,
    /// The team that the caller named, if any.
    pub team: Option<&'a ChosenTeam>,
}

impl Session {
    /// All of `work`, or none of it.
    pub(crate) fn change<T>(&mut self, work: impl FnOnce(&Editor) -> Result<T>) -> Result<T> {
        let team = self.named_team()?;
        self.change_for(team.as_ref(), work)
    }

    /// As [`change`](Self::change), for a caller that has looked the named team up already.
    pub(super) fn change_for<T>(
        &mut self,
        team: Option<&ChosenTeam>,
        work: impl FnOnce(&Editor) -> Result<T>,
    ) -> Result<T> {
        let workspace = &*self.workspace;
        let actor = &self.caller.actor;
        // The time is read once it is our turn, so that events are in order across processes.
        self.store.write(|tx| {
            work(&Editor {
                tx,
                workspace,
                actor,
                team,
                now: workspace.environment.now(),
            })
        })
    }

    /// As [`change_for`](Self::change_for), for work that usually stays among one project's items, and so need not hold up
    /// other projects' writers. Where it goes further it is run again, so it must change nothing but the store.
    pub(crate) fn change_in<T>(
        &mut self,
        project: &ProjectKey,
        team: Option<&ChosenTeam>,
        work: impl Fn(&Editor) -> Result<T>,
    ) -> Result<T> {
        if team.is_some_and(|team| team.projects.iter().any(|other| other != project)) {
            return self.change_for(team, work);
        }
        let workspace = &*self.workspace;
        let actor = &self.caller.actor;
        self.store.write_in(project, |tx| {
            work(&Editor {
                tx,
                workspace,
                actor,
                team,
                now: workspace.environment.now(),
            })
        })
    }

    /// As [`change`](Self::change), but nothing is kept.
    pub(crate) fn rehearse<T>(&mut self, work: impl FnOnce(&Editor) -> Result<T>) -> Result<T> {
        let team = self.named_team()?;
        let workspace = &*self.workspace;
        let actor = &self.caller.actor;
        self.store.rehearse(|tx| {
            work(&Editor {
                tx,
                workspace,
                actor,
                team: team.as_ref(),
                now: workspace.environment.now(),
            })
        })
    }
}

impl Editor<'_> {
    pub fn view(&self, history: &History) -> Result<ItemView> {
        Ok(Viewer::of(self.tx, history, &[])?.history(history))
    }

    pub fn workflow(&self, item: &Item) -> Workflow {
        self.workspace.settings.states.of(&item.item_type)
    }

    /// That of the item's project.
    pub fn calendar(&self, key: &Key) -> Result<Calendar> {
        let project = projects::get(self.tx, &key.project())?.ok_or_else(|| not_found(key))?;
        Ok(self.workspace.calendar(&project))
    }

    pub fn is_agent(&self) -> bool {
        self.actor.kind == ActorKind::Agent
    }

    /// Refuses a mirror.
    pub fn own(&self, project: &Project) -> Result<()> {
        refuse_mirror(project, "KEY")
    }
}

pub(super) fn refuse_mirror(project: &Project, key: &str) -> Result<()> {
    if project.origin == Origin::Mirror {
        let source = project.source_words();
        return Err(Error::refused(
            Code::Mirrored,
            format!(
                "{} is a mirror of {source}, and only sync changes it",
                project.key
            ),
        )
        .hint(format!(
            "Change it in {source}, or make a local item to work on with `scrumline adopt {key}`"
        )));
    }
    Ok(())
}
