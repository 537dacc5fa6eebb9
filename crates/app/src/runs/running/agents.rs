//! Answering a runner's agents. What one may do follows from its job in the stored sprint, never from what it says.

use scrumline_api::Tool;
use scrumline_api::backlog::{GetBrief, ItemView, LogReview, ReportTask, Reported, Reviewed};
use scrumline_api::runs::agents::{
    AgentAnswer, CallForAgent, GetStoryBackground, RunAgent, StoryBackground, StoryIssue,
};
use scrumline_api::runs::rulings::RaiseImpediment;
use scrumline_api::runs::steps::Runner;
use scrumline_core::proposal::Proposal;
use scrumline_core::runs::{Question, Role, Said};
use scrumline_core::work::{ReportStatus, Verdict};
use scrumline_core::{Actor, Code, Error, Item, Key, Result, text};
use scrumline_store::{Reader, full_items, items, projects, proposals};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::holder::{acting_as, as_team, held_run};
use super::timetable::check_may_plan;
use crate::backlog::view::Viewer;
use crate::backlog::{history, not_found, open_descendants};
use crate::gate::{Admitted, Entry, Handler};
use crate::runs::{stored, wording};
use crate::{Session, Workspace, registry};

pub(in crate::runs) const TOOLS: &[Entry] = &[
    Entry::of::<GetStoryBackground>(),
    Entry::of::<CallForAgent>(),
];

const LONGEST_NOTE: usize = 16_000;

struct Agent {
    name: String,
    role: Role,
    /// The only item that it may name. A product owner has none.
    story: Option<Key>,
}

impl Handler for GetStoryBackground {
    fn run(self, session: &mut Admitted) -> Result<StoryBackground> {
        let Self {
            runner,
            sprint,
            key,
        } = &self;
        as_team(session, runner, |session| {
            let run = session.store.read(|tx| held_run(tx, runner, sprint))?;
            let card = run.card(key).ok_or_else(|| not_found(key))?;
            let brief = session.call(GetBrief { key: key.clone() })?;
            session.read(|tx, workspace| {
                let mut parts = Vec::new();
                for part in open_descendants(tx, key)? {
                    parts.extend(full_items::get(tx, &part)?);
                }
                let previous = stored::last(tx, &runner.project, Some(&runner.team))?;
                Ok(StoryBackground {
                    board: wording::background(&card.story, &brief, &parts),
                    issue: issue_of(tx, workspace, key)?,
                    handoff: previous.and_then(|previous| previous.handoff),
                    rejections: proposals::about(tx, key)?
                        .iter()
                        .filter_map(Proposal::merge_rejection)
                        .collect(),
                })
            })
        })
    }
}

fn issue_of(tx: &Reader, workspace: &Workspace, story: &Key) -> Result<Option<StoryIssue>> {
    let story = items::get(tx, story)?;
    let Some(key) = story.as_ref().and_then(Item::adopted_from) else {
        return Ok(None);
    };
    let entry = workspace.settings.projects.get(&key.project());
    let repository = entry.and_then(|entry| entry.github.as_ref());
    Ok(Some(StoryIssue {
        key: key.clone(),
        url: projects::get(tx, &key.project())?.and_then(|project| project.url_of(key)),
        github: repository.map(|repository| format!("{repository}#{}", key.number())),
    }))
}

impl Handler for CallForAgent {
    fn run(self, session: &mut Admitted) -> Result<AgentAnswer> {
        let agent = Agent::at_work(session, &self.runner, &self.agent)?;
        agent.check_story(&self.arguments)?;
        let entry = registry::named(&self.tool)
            .filter(|entry| entry.in_a_run.allows(agent.role))
            .ok_or_else(|| agent.may_not_call(&self.tool))?;
        let actor = Actor::agent(&agent.name);
        acting_as(session, &self.runner, actor, |session| match entry.name {
            ReportTask::NAME => report(session, parse(self.arguments)?),
            LogReview::NAME => review(session, parse(self.arguments)?),
            RaiseImpediment::NAME => ask(session, parse(self.arguments)?),
            _ => entry.call(session, self.arguments).map(answered),
        })
    }
}

impl Agent {
    fn at_work(session: &mut Session, runner: &Runner, agent: &RunAgent) -> Result<Self> {
        let RunAgent::Job { sprint, id } = agent else {
            check_may_plan(session, runner)?;
            return Ok(Self {
                name: Role::planner_name(&runner.team),
                role: Role::ProductOwner,
                story: None,
            });
        };
        let run = session.store.read(|tx| held_run(tx, runner, sprint))?;
        if let Some(job) = run.jobs.get(id)
            && let Some(role) = job.task.role()
        {
            return Ok(Self {
                name: run.agent_name(role, *id),
                role,
                story: job.task.story().cloned(),
            });
        }
        let message = format!("{} has no agent at work on job {}", run.name(), id.0);
        Err(Error::refused(Code::WrongRun, message).hint("This run is over; stop here"))
    }

    fn check_story(&self, arguments: &Value) -> Result<()> {
        let named = arguments["key"].as_str().and_then(|key| key.parse().ok());
        match &self.story {
            Some(story) if named.as_ref() != Some(story) => Err(Error::refused(
                Code::NotYourStory,
                format!("This run may act only on {story}"),
            )
            .hint(format!("Name {story}"))),
            _ => Ok(()),
        }
    }

    fn may_not_call(&self, tool: &str) -> Error {
        let message = format!(
            "A {} may not call {}",
            self.role.as_str(),
            text::shorten(tool, 40)
        );
        Error::refused(Code::NotYourRole, message)
            .hint("Your prompt lists the commands that you may use")
    }
}

/// The report is kept with its item, but moves nothing: the diff, the review and the check do.
fn report(session: &mut Session, input: ReportTask) -> Result<AgentAnswer> {
    let key = input.key.clone();
    let report = input.into_report();
    let summary = clipped(&report.summary);
    let said = match report.status {
        ReportStatus::Done => Said::Done,
        ReportStatus::Partial => Said::Partial(summary),
        ReportStatus::Blocked if summary.is_empty() => {
            Said::Blocked(format!("{key} is blocked; its developer did not say why"))
        }
        ReportStatus::Blocked => Said::Blocked(summary),
    };
    let mut created = Vec::new();
    let item = session.change_item(&key, |editor, draft| {
        created = editor.file_report(draft, report)?;
        Ok(())
    })?;
    Ok(AgentAnswer {
        said: Some(said),
        ..answered(Reported { item, created })
    })
}

/// A verdict reaches the board when its reviewer has ended, if the commit is still the story's.
fn review(session: &mut Session, input: LogReview) -> Result<AgentAnswer> {
    let note = clipped(&input.note);
    let said = match input.verdict {
        Verdict::Approved => Said::Approved(note),
        Verdict::ChangesRequested => Said::ChangesRequested(note),
    };
    let (item, review_rounds) = unchanged(session, &input.key)?;
    Ok(AgentAnswer {
        said: Some(said),
        ..answered(Reviewed {
            item,
            review_rounds,
            can_close: None,
        })
    })
}

/// A question reaches the board when its agent has ended.
fn ask(session: &mut Session, input: RaiseImpediment) -> Result<AgentAnswer> {
    let (item, _) = unchanged(session, &input.key)?;
    Ok(AgentAnswer {
        question: Some(Question::new(input.class, clipped(&input.question))),
        ..answered(item)
    })
}

/// The item as it is, and how often it has been sent back.
fn unchanged(session: &mut Session, key: &Key) -> Result<(ItemView, usize)> {
    session.store.read(|tx| {
        let history = history(tx, key)?;
        let view = Viewer::of(tx, &history, &[])?.history(&history);
        Ok((view, history.review_rounds()))
    })
}

fn answered(answer: impl Serialize) -> AgentAnswer {
    AgentAnswer {
        answer: serde_json::to_value(answer).expect("answers have only text keys"),
        said: None,
        question: None,
    }
}

fn clipped(note: &str) -> String {
    note.trim().chars().take(LONGEST_NOTE).collect()
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| {
        let problem = text::shorten(&error.to_string(), 400);
        Error::invalid(Code::BadArguments, format!("Bad arguments: {problem}"))
            .hint("Add --help to the command")
    })
}

#[cfg(test)]
mod tests {
    use scrumline_api::{InARun, Load};

    use crate::registry;

    /// An agent's call is made inside the transaction that keeps its receipt.
    #[test]
    fn no_tool_for_agents_waits_for_another_service() {
        for tool in registry::all().filter(|tool| tool.in_a_run != InARun::Nobody) {
            assert!(
                !matches!(tool.load, Load::Outside | Load::Model),
                "{}",
                tool.name
            );
        }
    }
}
