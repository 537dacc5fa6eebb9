//! Posting a sprint's report and its alarms to chat.

use scrumline_api::runs::report::{GetRunChat, PostRunAlarm, PostRunReport, RunChat};
use scrumline_api::runs::summary::PostRunSummary;
use scrumline_core::message::{Line, Message, Section};
use scrumline_core::runs::Run;
use scrumline_core::{AGENT_TAG, Addresses, Code, Error, ProjectKey, Result};
use scrumline_store::{Reader, documents};

use super::report::{self, no_run};
use super::summary;
use crate::chat::{Chat, Delivery};
use crate::gate::{Admitted, Entry, Handler};
use crate::privacy::Audience;
use crate::{Session, Workspace};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<PostRunReport>(),
    Entry::of::<PostRunSummary>(),
    Entry::of::<PostRunAlarm>(),
    Entry::of::<GetRunChat>(),
];

impl Handler for PostRunReport {
    fn run(self, session: &mut Admitted) -> Result<RunChat> {
        post(session, &self.name, |tx, project, run| {
            Ok(report::of_run(tx, project, run)?.message())
        })
    }
}

impl Handler for PostRunSummary {
    fn run(self, session: &mut Admitted) -> Result<RunChat> {
        let project = session.runner_project()?.key;
        session.read(|tx, workspace| Audience::outside(&workspace.settings).admit(tx, &project))?;
        let message = summary::sum_up(session, self.since.as_deref())?.message();
        send(&session.workspace, &message)
    }
}

impl Handler for PostRunAlarm {
    fn run(self, session: &mut Admitted) -> Result<RunChat> {
        post(session, &self.sprint, |_, _, run| {
            // Otherwise anyone who may write could say anything in the channel, in our name.
            if run
                .alarms
                .iter()
                .all(|alarm| alarm.to_string() != self.alarm)
            {
                return Err(Error::invalid(
                    Code::NoRun,
                    format!("{} has no such alarm", run.name()),
                )
                .hint("`scrumline sprint report NAME` lists its alarms"));
            }
            Ok(Message {
                title: Line::new()
                    .words(format!("{AGENT_TAG} Sprint "))
                    .text(run.name(), 60),
                sections: vec![Section {
                    bullets: vec![Line::new().text(&self.alarm, 500)],
                    ..Section::new("Alarm")
                }],
                addresses: Addresses::default(),
            })
        })
    }
}

impl Handler for GetRunChat {
    fn run(self, session: &mut Admitted) -> Result<RunChat> {
        Ok(RunChat {
            channel: chat(&session.workspace)?.name(),
        })
    }
}

fn post(
    session: &mut Session,
    sprint: &str,
    compose: impl FnOnce(&Reader, &ProjectKey, &Run) -> Result<Message>,
) -> Result<RunChat> {
    let project = session.runner_project()?.key;
    let message = session.read(|tx, workspace| {
        Audience::outside(&workspace.settings).admit(tx, &project)?;
        let run = documents::get(tx, &project, sprint.trim())?.ok_or_else(no_run)?;
        compose(tx, &project, &run)
    })?;
    send(&session.workspace, &message)
}

fn send(workspace: &Workspace, message: &Message) -> Result<RunChat> {
    let chat = chat(workspace)?;
    match chat.post(message, &format!("{:016x}", fastrand::u64(..))) {
        Delivery::Sent | Delivery::Accepted => Ok(RunChat {
            channel: chat.name(),
        }),
        Delivery::Failed(error) | Delivery::Unknown(error) => Err(error),
    }
}

fn chat(workspace: &Workspace) -> Result<Chat> {
    Chat::configured(workspace)?.ok_or_else(|| {
        Error::invalid(Code::NoChat, "No chat channel is set up")
            .hint("Set SLACK_WEBHOOK_URL, or another of those in docs/chat.md")
    })
}
