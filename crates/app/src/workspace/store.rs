//! Opening a workspace's store. One that is missing is an error, unless the command means to start one.

use std::path::{Path, PathBuf};

use scrumline_core::{Code, Error, ProjectKey, Result, text};
use scrumline_store::{Address, Store};

use super::data::{DataFolders, STORE_FILE};
use super::{DATABASE_URL, Workspace, cannot_write, git};
use crate::{Environment, sync};

impl Workspace {
    /// The store that is there already.
    pub fn open_store(&self) -> Result<Store> {
        self.find_store()?.ok_or_else(|| self.missing_store())
    }

    /// For a command that starts a project, or restores one.
    pub fn open_or_create_store(&self) -> Result<Store> {
        self.with_store_file(|data, file| match database_address(&self.environment) {
            Some(address) => Store::connect(&address),
            None if file.exists() => Store::open(file),
            None => {
                self.lost_repository().map_or(Ok(()), Err)?;
                data.create(&data.home)
                    .map_err(|error| cannot_write(&data.home, &error))?;
                Store::open(file)
            }
        })
    }

    /// For a command that may come before the first sync. It makes no empty store in place of a backlog.
    pub fn open_or_prepare_store(&self) -> Result<Store> {
        if self.expects_store() {
            self.open_store()
        } else {
            self.open_or_create_store()
        }
    }

    /// For a command that syncs before it answers, if it can.
    pub fn open_store_for_answers(&self) -> Result<Store> {
        if sync::can_fetch_any(self) {
            self.open_or_prepare_store()
        } else {
            self.open_store()
        }
    }

    pub(crate) fn find_store(&self) -> Result<Option<Store>> {
        self.with_store_file(|_, file| match database_address(&self.environment) {
            Some(address) => Store::connect_existing(&address),
            None => Store::open_existing(file),
        })
    }

    pub fn has_store(&self) -> bool {
        self.store_file().is_none_or(|file| file.exists())
    }

    /// Where the store is, or would be. `None` with PostgreSQL.
    pub(crate) fn store_file(&self) -> Option<PathBuf> {
        (!self.uses_postgres()).then(|| self.data().current().join(STORE_FILE))
    }

    /// Where the store belongs, if it has yet to be moved there.
    pub(crate) fn awaited_move(&self) -> Option<PathBuf> {
        let data = self.data();
        (!self.uses_postgres() && data.current() != data.home).then_some(data.home)
    }

    /// The project of the settings, unless a source is there to fetch it from.
    pub(crate) fn expected_project(&self) -> Option<&ProjectKey> {
        self.settings
            .project
            .as_ref()
            .filter(|key| !sync::can_fetch(self, key))
    }

    /// Whether a store that is not there has been lost, rather than not begun.
    pub(crate) fn expects_store(&self) -> bool {
        let had_one = !self.uses_postgres() && self.data().home.is_dir();
        self.expected_project().is_some() || (had_one && !sync::can_fetch_any(self))
    }

    /// A clone of settings that name a server is no place to begin another store in passing.
    pub fn awaited_connection(&self) -> Option<Error> {
        let url = self.settings.server.url.as_ref()?;
        let is_clone = !self.uses_postgres() && !self.has_store() && !self.data().home.is_dir();
        if !is_clone {
            return None;
        }
        let server = url.0.as_str().trim_end_matches('/');
        let key = self
            .settings
            .project
            .as_ref()
            .map_or("KEY", ProjectKey::as_str);
        Some(Error::failed(Code::NotConnected, format!("This backlog is kept at {server}, and this machine is not connected to it")).hint(format!(
            "If that is your team's server, run `scrumline connect {server}`, which sends it your token. If this machine is to be that server, run `scrumline init {key}`"
        )))
    }

    pub(crate) fn missing_store(&self) -> Error {
        if let Some(error) = self.awaited_connection() {
            return error;
        }
        let whose = self.settings.project.as_ref();
        let whose = whose.map(|key| format!(" of {key}")).unwrap_or_default();
        let why = match self.store_file() {
            None => format!("the database that {DATABASE_URL} names holds none"),
            Some(file) if file.exists() => format!("{} is empty", file.display()),
            Some(file) => format!("there is no {}", file.display()),
        };
        self.lost_repository().unwrap_or_else(|| {
            Error::failed(
                Code::StoreMissing,
                format!("The store{whose} is missing: {why}"),
            )
            .hint(self.ways_on())
        })
    }

    /// For the project of the settings, in a store that holds only the `others`.
    pub(crate) fn missing_project(&self, key: &ProjectKey, others: &str) -> Error {
        let message = format!("The settings name the project {key}, but the store holds");
        if others.is_empty() {
            Error::failed(Code::ProjectMissing, format!("{message} none")).hint(self.ways_on())
        } else {
            Error::failed(Code::ProjectMissing, format!("{message} only {others}")).hint(format!(
                "To work on what is here, add --project KEY. {}",
                self.ways_on()
            ))
        }
    }

    fn ways_on(&self) -> String {
        let data = self.data();
        let left = data.left_behind();
        let to_find = if self.uses_postgres() {
            format!("Check that {DATABASE_URL} names the right database")
        } else if left.is_empty() {
            format!(
                "A clone does not bring the board with it: run `scrumline connect URL` if a server has it, \
                 name the folder that has it with SCRUMLINE_DIR, or set {DATABASE_URL} if it is in PostgreSQL"
            )
        } else {
            format!(
                "If this folder was renamed, rename its old data folder ({}) to {}",
                text::list(left.iter().map(|place| place.display())),
                data.home.display()
            )
        };
        let key = self.settings.project.as_ref();
        let key = key.map_or("KEY", ProjectKey::as_str);
        format!(
            "{to_find}. Or restore a backup with `scrumline import FILE`, or start anew with `scrumline init {key}`. \
             For a Jira project, set JIRA_URL, JIRA_API_TOKEN and (on Cloud) JIRA_EMAIL, and run `scrumline sync`"
        )
    }

    /// The store of such a worktree is wherever its repository went.
    fn lost_repository(&self) -> Option<Error> {
        let lost = git::lost_git_folder(&self.folder).filter(|_| !self.uses_postgres())?;
        let message = format!(
            "The store is kept with this worktree's repository, which is no longer at {}",
            lost.display()
        );
        Some(Error::failed(Code::StoreMissing, message).hint(
            "Run `git worktree repair` in the main checkout, or name another folder with SCRUMLINE_DIR",
        ))
    }

    pub fn uses_postgres(&self) -> bool {
        self.environment.get(DATABASE_URL).is_some()
    }

    fn with_store_file<T>(&self, open: impl FnOnce(&DataFolders, &Path) -> Result<T>) -> Result<T> {
        let data = self.data();
        let _turn = data.gather();
        if let [first, second, ..] = &data.stores()[..]
            && !self.uses_postgres()
        {
            return Err(two_stores(first, second));
        }
        let opened = open(&data, &data.current().join(STORE_FILE))?;
        if let Some(project) = &self.settings.project {
            // There may be no data folder, or one that we may only read.
            let _ = data.note_project(project);
        }
        Ok(opened)
    }
}

/// Where PostgreSQL is, if the store is there.
pub(crate) fn database_address(environment: &Environment) -> Option<Address> {
    let text = environment.secret(DATABASE_URL)?;
    Some(Address::new(text, |name| environment.secret(name)))
}

fn two_stores(first: &Path, second: &Path) -> Error {
    let message = format!(
        "This workspace has two stores, and neither has been touched: {} and {}",
        first.display(),
        second.display()
    );
    Error::failed(Code::TwoStores, message).hint(
        "Stop every running Scrumline, older ones too. Then move the folder of one store to OTHER/.scrumline, \
         outside the repository. `SCRUMLINE_DIR=OTHER scrumline list --all` shows what it holds",
    )
}
