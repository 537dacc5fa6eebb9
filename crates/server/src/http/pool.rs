//! The threads that hold the store's connections. The store blocks, so nothing else touches it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use scrumline_api::{Effect, Load, Metadata};
use scrumline_app::gate::{Entry, Handler};
use scrumline_app::{Caller, Session, Workspace};
use scrumline_core::{Code, Error, ProjectKey, Result};
use serde_json::Value;
use tokio::sync::oneshot;

use super::identity::Identity;
use super::limit::Rate;
use super::problem::broken;

const LONGEST_QUEUE: usize = 2048;

/// Work of one kind queues apart, so that none waits behind a slower kind.
#[derive(Debug, Clone, Copy)]
pub(crate) enum WorkQueue {
    Read,
    /// The store has one writer at a time anyway.
    Write,
    /// Reads much of a project into memory, so one at a time.
    Analysis,
    /// Also an analysis, but the Today page waits for one of each, so they run side by side.
    Changes,
    /// Waits for Jira, git or a model.
    Outside,
}

/// How many serve each queue, in the order of [`WorkQueue`].
const THREADS: [usize; 5] = [3, 1, 1, 1, 4];

type Job = Box<dyn FnOnce(Result<&mut Session>) + Send>;

pub(crate) struct Pool {
    questions: Rate,
    work_queues: [SyncSender<Job>; THREADS.len()],
    project: Option<ProjectKey>,
}

/// A session that is opened when first needed, and again after the database has restarted.
pub(super) struct Connection {
    workspace: Arc<Workspace>,
    session: Option<Session>,
}

impl Pool {
    pub fn start(workspace: &Arc<Workspace>, project: Option<ProjectKey>) -> Self {
        let work_queue = |threads| {
            let (jobs, queue) = sync_channel(LONGEST_QUEUE);
            let queue = Arc::new(Mutex::new(queue));
            for _ in 0..threads {
                let queue = queue.clone();
                let connection = Connection::new(workspace.clone());
                std::thread::spawn(move || work(&queue, connection));
            }
            jobs
        };
        Self {
            questions: Rate::of_questions(),
            work_queues: THREADS.map(work_queue),
            project,
        }
    }

    pub async fn call<T: Handler<Output: Send> + Send + 'static>(
        &self,
        who: &Identity,
        input: T,
    ) -> Result<T::Output> {
        self.run(
            self.work_queue(who, &Metadata::of::<T>())?,
            Some(who),
            |session| session.call(input),
        )
        .await
    }

    pub async fn call_by_name(
        &self,
        who: &Identity,
        tool: &'static Entry,
        arguments: Value,
    ) -> Result<Value> {
        self.run(self.work_queue(who, tool)?, Some(who), |session| {
            tool.call(session, arguments)
        })
        .await
    }

    /// With no identity, the session is the server's own, and may only read through the gate.
    pub async fn run<T: Send + 'static>(
        &self,
        work_queue: WorkQueue,
        who: Option<&Identity>,
        work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let caller = who.map_or_else(Caller::system, |who| who.caller.clone());
        let default_project = who.and_then(|who| who.default_project.clone());
        let team = who.and_then(|who| who.team.clone());
        let own_project = self
            .project
            .clone()
            .filter(|own| default_project.is_none() && team.is_none() && caller.sight().sees(own));
        let project = who.and_then(|who| who.project.clone()).or(own_project);
        let (answer, answered) = oneshot::channel();
        let job = move |session: Result<&mut Session>| {
            // The client may have gone.
            let _ = answer.send(session.and_then(|session| {
                session.serve(caller, project);
                session.team = team;
                session.callers_default_project = default_project;
                work(session)
            }));
        };
        self.work_queues[work_queue as usize]
            .try_send(Box::new(job))
            .map_err(|_| {
                Error::failed(Code::ServerBusy, "The server has too much work waiting")
                    .hint("Try again in a moment")
            })?;
        answered
            .await
            .map_err(|_| broken("a request could not be finished"))?
    }

    pub fn work_queue(&self, who: &Identity, tool: &Metadata) -> Result<WorkQueue> {
        if tool.load == Load::Model {
            self.questions.admit(&who.caller.actor().name)?;
        }
        Ok(WorkQueue::of(tool))
    }
}

fn work(queue: &Mutex<Receiver<Job>>, mut connection: Connection) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some(job) = next() {
        if catch_unwind(AssertUnwindSafe(|| job(connection.session()))).is_err() {
            connection.session = None;
        }
    }
}

impl WorkQueue {
    fn of(tool: &Metadata) -> Self {
        match tool.load {
            Load::Light if tool.effect == Effect::Reads => Self::Read,
            Load::Light => Self::Write,
            Load::Analysis => Self::Analysis,
            Load::SideAnalysis => Self::Changes,
            Load::Outside | Load::Model => Self::Outside,
        }
    }
}

impl Connection {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self {
            workspace,
            session: None,
        }
    }

    pub fn session(&mut self) -> Result<&mut Session> {
        let open = || Session::open(self.workspace.clone(), Caller::system(), None);
        let session = self
            .session
            .take()
            .filter(Session::is_connected)
            .map_or_else(open, Ok)?;
        Ok(self.session.insert(session))
    }
}
