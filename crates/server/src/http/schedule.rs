//! The thread that asks, every second, what is due, and gives each turn a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use scrumline_app::Workspace;
use scrumline_app::schedule::{self, Ran, Turn};
use scrumline_core::{ProjectKey, Result};
use tokio::sync::oneshot;

use super::pool::Connection;
use super::problem::broken;

const TICK: Duration = Duration::from_secs(1);
/// Turns of one job that are taken at once. Each holds a connection to the store.
const MOST_AT_ONCE: usize = 8;

/// Nothing is sent on either channel: each side signals by dropping its sender.
pub(super) struct Schedule {
    keep_running: mpsc::Sender<()>,
    stopped: oneshot::Receiver<()>,
}

struct Dispatcher {
    workspace: Arc<Workspace>,
    project: Option<ProjectKey>,
    connection: Connection,
    in_hand: Vec<InHand>,
}

struct InHand {
    turn: Arc<Turn>,
    thread: JoinHandle<Result<()>>,
}

pub(super) fn start(workspace: Arc<Workspace>, project: Option<ProjectKey>) -> Schedule {
    let (keep_running, told_to_stop) = mpsc::channel();
    let (running, stopped) = oneshot::channel();
    std::thread::spawn(move || {
        let dispatcher = Dispatcher {
            connection: Connection::new(workspace.clone()),
            workspace,
            project,
            in_hand: Vec::new(),
        };
        dispatcher.tick_until(&told_to_stop);
        drop(running);
    });
    Schedule {
        keep_running,
        stopped,
    }
}

impl Schedule {
    /// Ends once the turns in hand have.
    pub async fn stop(self) {
        drop(self.keep_running);
        let _ = self.stopped.await;
    }
}

impl Dispatcher {
    fn tick_until(mut self, told_to_stop: &mpsc::Receiver<()>) {
        let mut was_failing = false;
        loop {
            let ticked = self.gather_finished().and(self.start_due());
            // An outage is logged once, not every second.
            if let Err(error) = &ticked
                && !was_failing
            {
                tracing::error!(error = error.message, "the schedule is waiting");
            }
            was_failing = ticked.is_err();
            if told_to_stop.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected) {
                break;
            }
        }
        for error in self.in_hand.into_iter().filter_map(|it| it.finish().err()) {
            tracing::error!(error = error.message, "a scheduled job was not recorded");
        }
    }

    fn gather_finished(&mut self) -> Result<()> {
        let finished = self.in_hand.extract_if(.., |it| it.thread.is_finished());
        Vec::from_iter(finished.map(InHand::finish))
            .into_iter()
            .collect()
    }

    fn start_due(&mut self) -> Result<()> {
        let session = self.connection.session()?;
        session.project.clone_from(&self.project);
        for InHand { turn, .. } in &self.in_hand {
            turn.renew(session)?;
        }
        for turn in schedule::due(session)? {
            let alike = self.in_hand.iter().filter(|it| it.turn.job == turn.job);
            let is_in_hand = alike.clone().any(|it| it.turn.is_same_as(&turn));
            if !is_in_hand && alike.count() < MOST_AT_ONCE {
                self.in_hand.push(InHand::start(turn, &self.workspace));
            }
        }
        Ok(())
    }
}

impl InHand {
    fn start(turn: Turn, workspace: &Arc<Workspace>) -> Self {
        let turn = Arc::new(turn);
        let taken = turn.clone();
        let mut connection = Connection::new(workspace.clone());
        let thread = std::thread::spawn(move || {
            taken.take(connection.session()?)?.iter().for_each(log);
            Ok(())
        });
        Self { turn, thread }
    }

    fn finish(self) -> Result<()> {
        let ended = self.thread.join();
        ended.map_err(|_| broken("a scheduled job could not be finished"))?
    }
}

fn log(ran: &Ran) {
    let job = ran.job.as_str();
    let project = ran.project.as_str();
    let team = ran.team.as_deref();
    match &ran.outcome {
        Ok(outcome) => tracing::info!(job, project, team, outcome, "scheduled job"),
        Err(error) => {
            let error = error.to_string();
            tracing::error!(job, project, team, error, "scheduled job");
        }
    }
}
