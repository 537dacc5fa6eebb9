//! Asking the repositories that the settings name for their pull requests. A forge's failure is noted, never returned.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use scrumline_api::sync::RepositoryRead;
use scrumline_core::pull_request::{PullRequest, Reading, Status};
use scrumline_core::{Code, Error, Key, ProjectKey, Result};
use scrumline_forge::{Access, Listed, Patience, Reader, Repository};
use scrumline_store::{facts, items, pull_requests};

use super::filing::Filer;
use super::state::{Poll, Polls, Reach};
use crate::backlog::{Editor, input};
use crate::{Session, Workspace};

/// Closed requests are read back to this long before the earliest time that was ever asked about.
const LOOK_BACK: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A forge's lists can lag behind its changes.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);
const FOR_A_REPORT: Duration = Duration::from_secs(15);
const FOR_A_SYNC: Duration = Duration::from_secs(5 * 60);

/// What the reading is for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Errand {
    /// A report about this time, which must not be kept waiting.
    Report(Timestamp),
    Sync,
}

/// What to read of each repository.
struct Plan<'a> {
    projects: &'a [ProjectKey],
    /// Closed requests that last changed before this are of no interest.
    from: Timestamp,
    /// Items whose closed requests can be left for a sync.
    finished: HashSet<Key>,
    patience: Patience,
}

/// One repository's turn.
struct Visit {
    repository: Repository,
    /// What all of the projects have of it.
    before: Poll,
    reach: Option<Reach>,
    readings: Vec<Reading>,
    /// Those that name none of the projects' items, though they may have.
    others: Vec<PullRequest>,
    trouble: Option<Error>,
}

/// Brings the pull requests of these projects, which must be stored, up to date.
pub(super) fn poll(
    session: &mut Session,
    projects: &[ProjectKey],
    errand: Errand,
) -> Result<Vec<RepositoryRead>> {
    let workspace = session.workspace.clone();
    let settings = &workspace.settings;
    // A mirrored repository is read unasked only where some of these projects' issues are on GitHub.
    let is_on_github = |key: &ProjectKey| {
        settings
            .projects
            .get(key)
            .is_some_and(|it| it.github.is_some())
    };
    let repositories = if projects.iter().any(is_on_github) {
        settings.pull_request_repositories()
    } else {
        settings.pull_requests.repositories()
    };
    let state = |tx: &scrumline_store::Reader, project| {
        facts::get::<Polls>(tx, project).map(Option::unwrap_or_default)
    };
    let states: Vec<Polls> = session
        .store
        .read(|tx| projects.iter().map(|project| state(tx, project)).collect())?;
    // A repository that is named no longer must have its trouble forgotten.
    let is_idle = repositories.is_empty() && states.iter().all(|polls| polls.0.is_empty());
    if is_idle || projects.is_empty() {
        return Ok(Vec::new());
    }

    let now = session.now();
    let plan = Plan::new(session, projects, errand)?;
    let mut visits = Vec::from_iter(
        repositories
            .into_iter()
            .map(|repository| Visit::new(repository, &states)),
    );
    thread::scope(|scope| {
        for visit in &mut visits {
            scope.spawn(|| visit.trouble = visit.read(&workspace, &plan).err());
        }
    });

    session.change(|editor| {
        // A request can name the items of several projects, and must not depend on who had it read.
        editor
            .tx
            .seeing_all(|| visits.iter().try_for_each(|visit| visit.file(editor, now)))?;
        let polls = Polls(visits.iter().map(|visit| visit.after(now)).collect());
        for (project, _) in projects
            .iter()
            .zip(&states)
            .filter(|(_, before)| **before != polls)
        {
            facts::put(editor.tx, project, &polls)?;
        }
        Ok(())
    })?;
    Ok(visits.into_iter().map(Visit::told).collect())
}

pub(super) fn reader(
    workspace: &Workspace,
    repository: &Repository,
    patience: Patience,
) -> Result<Reader> {
    let access = Access::from_variables(repository.forge, |name| workspace.environment.get(name))?;
    let projects = workspace.settings.projects.iter();
    let mirrors = projects.filter_map(|(key, it)| Some((it.github.clone()?, key.clone())));
    Ok(Reader::new(&access, &repository.path, patience)?.with_mirrors(mirrors.collect()))
}

impl<'a> Plan<'a> {
    fn new(session: &mut Session, projects: &'a [ProjectKey], errand: Errand) -> Result<Self> {
        let (about, time) = match errand {
            Errand::Report(at) => (at, FOR_A_REPORT),
            Errand::Sync => (session.now(), FOR_A_SYNC),
        };
        let from = about.checked_sub(LOOK_BACK).unwrap_or(about);
        let mut finished = HashSet::new();
        for project in projects
            .iter()
            .filter(|_| matches!(errand, Errand::Report(_)))
        {
            finished.extend(
                session
                    .store
                    .read(|tx| items::finished_between(tx, project, from, about))?,
            );
        }
        Ok(Self {
            projects,
            from,
            finished,
            patience: Patience::Until(Instant::now() + time),
        })
    }

    fn can_leave(&self, request: &PullRequest) -> bool {
        request.status != Status::Open
            && request
                .keys(self.projects)
                .iter()
                .all(|key| self.finished.contains(key))
    }
}

impl Visit {
    fn new(repository: Repository, states: &[Polls]) -> Self {
        let is_it = |poll: &&Poll| {
            poll.forge == repository.forge && poll.repository == repository.path.as_str()
        };
        let polls = Vec::from_iter(states.iter().map(|polls| polls.0.iter().find(is_it)));
        let reaches: Option<Vec<Reach>> = polls.iter().map(|poll| (*poll)?.reach).collect();
        let shared = |a: Reach, b: Reach| Reach {
            from: a.from.max(b.from),
            to: a.to.min(b.to),
        };
        let before = Poll {
            forge: repository.forge,
            repository: repository.path.to_string(),
            reach: reaches.and_then(|reaches| reaches.into_iter().reduce(shared)),
            read_at: polls.iter().map(|poll| (*poll)?.read_at).min().flatten(),
            trouble: None,
        };
        Self {
            repository,
            reach: before.reach,
            before,
            readings: Vec::new(),
            others: Vec::new(),
            trouble: None,
        }
    }

    /// Open requests come first, and then the others from the oldest, so that a reading that is cut short resumes.
    fn read(&mut self, workspace: &Workspace, plan: &Plan) -> Result<()> {
        let reader = reader(workspace, &self.repository, plan.patience)?;
        let from = plan.from;
        let start = self
            .reach
            .filter(|reach| (reach.from..=reach.to).contains(&from))
            .unwrap_or(Reach { from, to: from });
        let listing = reader.list(start.to.checked_sub(OVERLAP).unwrap_or(start.to))?;
        let newest = listing
            .requests
            .iter()
            .map(|it| it.request.updated)
            .fold(start.to, Timestamp::max);
        let (mut wanted, others): (Vec<Listed>, _) = listing
            .requests
            .into_iter()
            .partition(|it| !it.request.keys(plan.projects).is_empty());
        self.others = others.into_iter().map(|it| it.request).collect();
        wanted.sort_by_key(|it| match it.request.status {
            Status::Open => (false, Timestamp::MAX.duration_since(it.request.updated)),
            _ => (true, it.request.updated.duration_since(Timestamp::MIN)),
        });

        let due = Vec::from_iter(
            wanted
                .iter()
                .filter(|it| !plan.can_leave(&it.request))
                .cloned(),
        );
        let outcome = reader.read(&due, &mut self.readings);
        let links = self.drop_those_without_links();
        let read = HashSet::<&String>::from_iter(self.readings.iter().map(|it| &it.request.id));
        let first_unread = wanted
            .iter()
            .map(|it| &it.request)
            .find(|it| it.status != Status::Open && !read.contains(&it.id));
        self.reach = Some(Reach {
            to: first_unread.map_or(newest, |it| it.updated.max(start.from)),
            ..start
        });
        outcome?;
        links?;
        if listing.is_cut {
            return Err(Error::failed(
                Code::TooMany,
                "it has more pull requests than can be listed",
            )
            .hint(
                "Those that changed longest ago are left out; close the ones that nobody works on",
            ));
        }
        Ok(())
    }

    /// Filing would refuse them, and all the others with them.
    fn drop_those_without_links(&mut self) -> Result<()> {
        let count = self.readings.len();
        self.readings
            .retain(|it| input::web_address(&it.request.url).is_ok());
        if self.readings.len() == count {
            return Ok(());
        }
        Err(Error::failed(
            Code::ForgeUnreadable,
            "it gives a pull request a link that is no web address",
        )
        .hint("Ask whoever runs it to check its own address"))
    }

    fn file(&self, editor: &Editor, now: Timestamp) -> Result<()> {
        let filer = Filer::new(editor, self.repository.forge)?;
        for reading in &self.readings {
            let known = pull_requests::get(editor.tx, &reading.request.id)?;
            filer.file(
                known.as_ref(),
                reading
                    .clone()
                    .added_to(known.clone(), self.before.read_at, now),
            )?;
        }
        let ids = Vec::from_iter(self.others.iter().map(|request| request.id.as_str()));
        for known in pull_requests::with_ids(editor.tx, &ids)? {
            // Only its names were read, which is enough to take it from an item that it was given to by mistake.
            let Some(listed) = self.others.iter().find(|it| it.id == known.id) else {
                continue;
            };
            let mut renamed = known.clone();
            if listed.updated > known.updated {
                renamed.title.clone_from(&listed.title);
            }
            renamed.trail.closes = listed.trail.closes.clone().or(renamed.trail.closes);
            if renamed != known {
                filer.file(Some(&known), renamed)?;
            }
        }
        Ok(())
    }

    fn after(&self, now: Timestamp) -> Poll {
        let trouble = self.trouble.as_ref().map(|error| error.message.clone());
        let read_at = if trouble.is_none() {
            Some(now)
        } else {
            self.before.read_at
        };
        Poll {
            reach: self.reach,
            read_at,
            trouble,
            ..self.before.clone()
        }
    }

    fn told(self) -> RepositoryRead {
        RepositoryRead {
            repository: self.before.repository,
            read: self.readings.len(),
            failure: self.trouble,
        }
    }
}
