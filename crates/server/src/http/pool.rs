//! The threads that hold the store's connections. The store blocks, so nothing else touches it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use scrumline_api::{Effect, Load, Metadata};
use scrumline_app::gate::Entry;
use scrumline_app::{Caller, Session, Workspace};
use scrumline_core::{Code, Error, ProjectKey, Result, text};
use serde_json::Value;
use tokio::sync::oneshot;

use super::identity::Identity;
use super::limit::Rate;
use super::problem::broken;
use super::queue::{FairQueue, Party};

/// Work of one kind queues apart, so that none waits behind a slower kind. In each queue, teams take turns.
#[derive(Debug, Clone, Copy)]
pub(crate) enum WorkQueue {
    /// All of a job's reads may share one transaction.
    Read,
    /// One at a time on SQLite, which has one writer at a time anyway.
    Write,
    /// Reads much of a project into memory, so one at a time for each team.
    Analysis,
    /// Also an analysis, but the Today page waits for one of each, so they run side by side.
    Changes,
    /// Waits for a source, git or a model.
    Outside,
}

/// How many serve a queue.
struct Threads {
    in_all: usize,
    for_one_team: usize,
}

const fn shared(threads: usize) -> Threads {
    Threads {
        in_all: threads,
        for_one_team: threads,
    }
}

/// However much one team asks for, a thread is left for the others.
const ONE_EACH: Threads = Threads {
    in_all: 2,
    for_one_team: 1,
};

/// In the order of [`WorkQueue`].
const THREADS: [Threads; QUEUES] = [shared(3), shared(1), ONE_EACH, ONE_EACH, shared(4)];
const QUEUES: usize = 5;
/// There, writers in different projects need not wait for each other.
const WRITERS_ON_POSTGRES: Threads = shared(4);

type Job = Box<dyn FnOnce(Result<&mut Session>) + Send>;

pub(crate) struct Pool {
    questions: Rate,
    work_queues: [Arc<FairQueue<Job>>; QUEUES],
    project: Option<ProjectKey>,
}

/// A session that is opened when first needed, and again after the database has restarted.
pub(super) struct Connection {
    workspace: Arc<Workspace>,
    session: Option<Session>,
}

impl Pool {
    pub fn start(workspace: &Arc<Workspace>, project: Option<ProjectKey>) -> Self {
        let work_queue = |threads: Threads| {
            let queue = Arc::new(FairQueue::new(threads.for_one_team));
            for _ in 0..threads.in_all {
                let queue = queue.clone();
                let connection = Connection::new(workspace.clone());
                std::thread::spawn(move || work(&queue, connection));
            }
            queue
        };
        let mut threads = THREADS;
        if workspace.uses_postgres() {
            threads[WorkQueue::Write as usize] = WRITERS_ON_POSTGRES;
        }
        Self {
            questions: Rate::of_questions(),
            work_queues: threads.map(work_queue),
            project,
        }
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
        let party = match (&team, project.as_ref().or(default_project.as_ref())) {
            (Some(team), _) => Party::Team(text::folded(team.trim())),
            (None, Some(project)) => Party::Project(project.clone()),
            (None, None) => Party::Nobody,
        };
        let (answer, answered) = oneshot::channel();
        let job = move |session: Result<&mut Session>| {
            // The client may have gone.
            let _ = answer.send(session.and_then(|session| {
                session.serve(caller, project);
                session.team = team;
                session.callers_default_project = default_project;
                match work_queue {
                    WorkQueue::Read => session.in_one_look(work),
                    _ => work(session),
                }
            }));
        };
        self.work_queues[work_queue as usize]
            .add(party, Box::new(job))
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

fn work(queue: &FairQueue<Job>, mut connection: Connection) {
    loop {
        queue.serve_next(|job| {
            if catch_unwind(AssertUnwindSafe(|| job(connection.session()))).is_err() {
                connection.session = None;
            }
        });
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

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use scrumline_app::Environment;

    use super::*;

    #[tokio::test]
    async fn one_teams_analyses_hold_up_no_other_teams() {
        let folder = tempfile::tempdir().unwrap();
        let environment = Environment::new(folder.path().to_owned(), []).unwrap();
        let workspace = Workspace::in_folder(folder.path(), environment).unwrap();
        workspace.open_or_create_store().unwrap();
        let pool = Pool::start(&Arc::new(workspace), None);
        let [busy, quiet] = ["busy", "quiet"].map(|team| Identity {
            caller: Caller::system(),
            project: None,
            team: Some(team.to_owned()),
            default_project: None,
        });
        for queue in [WorkQueue::Analysis, WorkQueue::Changes] {
            // The busy team's work cannot end until the quiet team's has.
            let gate = Arc::new(tokio::sync::RwLock::new(()));
            let closed = gate.write().await;
            let heavy = (0..16).map(|_| {
                let gate = gate.clone();
                pool.run(queue, Some(&busy), move |_| {
                    drop(gate.blocking_read());
                    Ok(())
                })
            });
            let page = async {
                let answer = pool.run(queue, Some(&quiet), |session| Ok(session.team.clone()));
                let answer = answer.await;
                drop(closed);
                answer
            };
            let (heavy, page) = tokio::join!(join_all(heavy), page);
            assert_eq!(page.unwrap().as_deref(), Some("quiet"));
            assert!(heavy.into_iter().all(|ended| ended.is_ok()));
        }
    }
}
