use std::sync::Arc;

use jiff::Timestamp;
use scrumline_core::{Code, Error, Key, Project, ProjectKey, Result, Sight, text};
use scrumline_store::{Reader, Store, projects};

use crate::Workspace;
use crate::access::caller::Caller;
use crate::backlog::{key_named, not_found};
use crate::privacy::Audience;

/// One caller's connection to a workspace: what every use case starts from.
pub struct Session {
    pub workspace: Arc<Workspace>,
    pub(crate) caller: Caller,
    /// The project that the caller named, if any.
    pub project: Option<ProjectKey>,
    /// The team that the caller named, if any.
    pub team: Option<String>,
    /// The project in the settings of a caller on another machine. It takes the place of the one in ours.
    pub callers_default_project: Option<ProjectKey>,
    pub(crate) store: Store,
    pub(crate) audience: Audience,
}

impl Session {
    pub fn open(
        workspace: impl Into<Arc<Workspace>>,
        caller: Caller,
        project: Option<ProjectKey>,
    ) -> Result<Self> {
        let workspace = workspace.into();
        Ok(Self::on(
            workspace.open_store()?,
            workspace,
            caller,
            project,
        ))
    }

    pub fn on(
        store: Store,
        workspace: impl Into<Arc<Workspace>>,
        caller: Caller,
        project: Option<ProjectKey>,
    ) -> Self {
        let mut session = Self {
            workspace: workspace.into(),
            caller,
            project,
            team: None,
            callers_default_project: None,
            store,
            audience: Audience::Here,
        };
        // An upgrade, a crash or a long read may have left one. The next sync or import says why if it still fails.
        let _ = session.finish_erasures();
        session.store.limit_to(session.caller.sight());
        session
    }

    /// False once the database has dropped this session's connection, or its file has been moved or replaced.
    pub fn is_connected(&self) -> bool {
        self.store.is_connected()
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// A server keeps its sessions open, and uses each for one caller after another.
    pub fn serve(&mut self, caller: Caller, project: Option<ProjectKey>) {
        self.store.limit_to(caller.sight());
        self.caller = caller;
        self.project = project;
    }

    /// For keeping the record in order, which is Scrumline's own work whoever calls: `work` reads every project.
    /// It must tell the caller nothing of a hidden one but keys and states.
    pub(crate) fn seeing_all<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let sight = self.store.limit_to(&Sight::ALL);
        let outcome = work(self);
        self.store.limit_to(&sight);
        outcome
    }

    /// For calls that read a little each, and need not see what others change meanwhile.
    pub fn in_one_look<T>(&mut self, calls: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.store.begin_shared_read()?;
        let outcome = calls(self);
        self.store.end_shared_read();
        outcome
    }

    pub fn now(&self) -> Timestamp {
        self.workspace.environment.now()
    }

    pub(crate) fn named_project(&self) -> Option<&ProjectKey> {
        self.project.as_ref().or(self.default_project())
    }

    pub(crate) fn default_project(&self) -> Option<&ProjectKey> {
        // A server's own default is of no use to a caller who may not see it.
        let ours = self
            .workspace
            .settings
            .project
            .as_ref()
            .filter(|project| self.caller.sight().sees(project));
        self.callers_default_project.as_ref().or(ours)
    }

    /// The key that `name` stands for: an id from before an import, or else a key itself.
    /// What is written just as we write keys is taken for one, which spares the usual call a look-up.
    pub fn key_of(&mut self, name: &str) -> Result<Key> {
        Key::exactly(name).map_or_else(|| self.store.read(|tx| key_named(tx, name)), Ok)
    }

    /// The project named by the caller or the settings, or else the store's only one. It may not be stored yet.
    pub fn project_key(&mut self) -> Result<ProjectKey> {
        match self.named_project() {
            Some(named) => self.caller.sight().require(named).map(|()| named.clone()),
            None => self.store.glance(only_project),
        }
    }

    /// The project to work on, or all of them where there are several and none is named.
    pub fn projects(&mut self) -> Result<Vec<Project>> {
        let all = if self.named_project().is_some() {
            Vec::new()
        } else {
            self.store.read(projects::all)?
        };
        if all.is_empty() {
            Ok(vec![self.project()?])
        } else {
            Ok(all)
        }
    }

    /// The project that holds `item`, or with none the one to work on.
    pub(crate) fn project_of(&mut self, item: Option<&Key>) -> Result<Project> {
        let Some(key) = item else {
            return self.project();
        };
        self.store
            .glance(|tx| projects::get(tx, &key.project()))?
            .ok_or_else(|| not_found(key))
    }

    /// A read transaction that can also see the settings.
    pub(crate) fn read<T>(
        &mut self,
        work: impl FnOnce(&Reader, &Workspace) -> Result<T>,
    ) -> Result<T> {
        self.store.read(|tx| work(tx, &self.workspace))
    }

    /// The project to work on.
    pub fn project(&mut self) -> Result<Project> {
        let key = self.project_key()?;
        self.store.glance(|tx| match projects::get(tx, &key)? {
            Some(project) => Ok(project),
            None if self.callers_default_project.as_ref() == Some(&key) => {
                let message = format!("The settings name the project {key}, but the server holds only {}", project_list(tx)?);
                Err(Error::failed(Code::ProjectMissing, message).hint(format!(
                    "Mend `project` in scrumline.toml, add --project KEY, or run `scrumline init {key}` on the server's machine"
                )))
            }
            None if self.workspace.settings.project.as_ref() == Some(&key) => {
                Err(self.workspace.missing_project(&key, &project_list(tx)?))
            }
            None => Err(unknown_project(tx, &key)?),
        })
    }
}

fn only_project(tx: &Reader) -> Result<ProjectKey> {
    match projects::all(tx)?.as_slice() {
        [only] => Ok(only.key.clone()),
        [] => Err(Error::invalid(Code::NoProject, "No project is named").hint(
            "Add --project KEY for a Jira project, name one of GitHub or Linear under [projects] in scrumline.toml, read a file with `scrumline import FILE`, or start a backlog with `scrumline init KEY`",
        )),
        several => Err(Error::invalid(
            Code::WhichProject,
            format!(
                "There are several projects: {}",
                text::list(several.iter().map(|project| &project.key))
            ),
        )
        .hint("Add --project KEY, or set `project` in scrumline.toml")),
    }
}

pub(crate) fn project_list(tx: &Reader) -> Result<String> {
    Ok(text::list(
        projects::all(tx)?.iter().map(|project| &project.key),
    ))
}

pub(crate) fn unknown_project(tx: &Reader, key: &ProjectKey) -> Result<Error> {
    let known = project_list(tx)?;
    let message = if known.is_empty() {
        format!("There is no project {key} here")
    } else {
        format!("There is no project {key} here, only {known}")
    };
    Ok(Error::invalid(Code::UnknownProject, message).hint(format!(
        "For Jira, set JIRA_URL, JIRA_API_TOKEN and (on Cloud) JIRA_EMAIL, and run `scrumline sync --project {key}`; for GitHub or Linear, add [projects.{key}] to scrumline.toml; for a backlog, run `scrumline init {key}`"
    )))
}
