mod data;
mod git;
mod listening;
mod locate;
mod names;
mod server_note;
mod store;

use std::path::{Path, PathBuf};

use scrumline_core::{Actor, Calendar, Code, Error, Project, Result, text};

use self::data::{DataFolders, RUNNER_FOLDER};
use self::locate::Location;
use self::names::FOLDER_VARIABLE;
use crate::Environment;
use crate::settings::Settings;

pub(crate) use self::names::{DATA_FOLDER, SETTINGS_FILE};
pub(crate) use self::store::database_address;

const LONGEST_NAME: usize = 100;
pub(crate) const DATABASE_URL: &str = "SCRUMLINE_DATABASE_URL";

/// A team's settings, and the way to its store.
#[derive(Clone)]
pub struct Workspace {
    /// In a linked git worktree, this is the same folder of the main checkout.
    pub folder: PathBuf,
    pub settings_file: PathBuf,
    pub settings: Settings,
    pub environment: Environment,
    /// Its data stays in its folder, even inside a git repository.
    is_self_contained: bool,
}

impl Workspace {
    /// The workspace that the current folder belongs to.
    pub fn find(environment: Environment) -> Result<Self> {
        let location = Location::of(&environment);
        if !location.is_set_up() && environment.get(DATABASE_URL).is_none() {
            let message = format!(
                "There is no {SETTINGS_FILE} or {DATA_FOLDER} in {} or above it",
                location.folder.display()
            );
            return Err(Error::invalid(Code::NoWorkspace, message)
                .hint("Run `scrumline init KEY` for a backlog, `scrumline standup --project KEY` for Jira, or `scrumline demo` to look around; docs/sources.md shows how to read GitHub or Linear"));
        }
        Self::load(location, environment)
    }

    /// As [`find`](Self::find), but with none to be found it is the current folder.
    pub fn find_or_new(environment: Environment) -> Result<Self> {
        Self::load(Location::of(&environment), environment)
    }

    /// The workspace of exactly this folder, with all its data inside it.
    pub fn in_folder(folder: &Path, environment: Environment) -> Result<Self> {
        Ok(Self {
            is_self_contained: true,
            ..Self::load(Location::exactly(folder), environment)?
        })
    }

    /// The current folder's own workspace, even inside another.
    pub fn here(environment: Environment) -> Result<Self> {
        Self::load(Location::here(&environment), environment)
    }

    /// The folder of the store. It is created if need be, as are the two below.
    pub(crate) fn data_folder(&self) -> Result<PathBuf> {
        let data = self.data();
        created(&data, data.current())
    }

    /// `.scrumline`, for files that must not lie in git's own folder.
    pub(crate) fn local_folder(&self) -> Result<PathBuf> {
        let data = self.data();
        created(&data, &data.local)
    }

    /// Holds a folder for each team. `.scrumline/runner` leads to it.
    pub fn create_runners_folder(&self) -> Result<PathBuf> {
        let data = self.data();
        let folder = created(&data, data.with_runner())?;
        // The link is only for people, and some disks cannot hold one.
        let _ = data.link_runner();
        Ok(folder.canonicalize().unwrap_or(folder).join(RUNNER_FOLDER))
    }

    pub(crate) fn runners_folder(&self) -> PathBuf {
        self.data().with_runner().join(RUNNER_FOLDER)
    }

    /// False for a folder that has neither settings nor data.
    pub fn is_set_up(&self) -> bool {
        self.settings_file.is_file() || DataFolders::exist_for(&self.folder)
    }

    /// Whether `SCRUMLINE_DIR` chose it.
    pub fn was_named(&self) -> bool {
        self.environment.get(FOLDER_VARIABLE).is_some()
    }

    /// Whether `scrumline demo` made it.
    pub(crate) fn is_demo(&self) -> bool {
        self.is_self_contained
    }

    /// An agent, unless `[people]` lists the name.
    pub(crate) fn actor_named(&self, name: &str) -> Result<Actor> {
        let name = text::one_line(name);
        if name.is_empty() || name.chars().count() > LONGEST_NAME {
            return Err(Error::invalid(
                Code::BadName,
                format!("{} is not a usable name", text::quoted(&name)),
            )
            .hint(format!("Use 1 to {LONGEST_NAME} characters")));
        }
        Ok(self.person(&name).unwrap_or_else(|| Actor::agent(name)))
    }

    pub(crate) fn person(&self, name: &str) -> Option<Actor> {
        self.settings
            .people
            .keys()
            .find(|listed| text::same_name(listed, name))
            .map(Actor::person)
    }

    pub fn calendar(&self, project: &Project) -> Calendar {
        self.settings.calendar.calendar(project, &self.environment)
    }

    /// Looked for each time, since a process can outlive a move.
    fn data(&self) -> DataFolders {
        if self.is_self_contained {
            DataFolders::outside_git(&self.folder)
        } else {
            DataFolders::of(
                &self.folder,
                self.settings.project.as_ref(),
                &self.environment,
            )
        }
    }

    fn load(
        Location {
            folder,
            settings_file,
        }: Location,
        environment: Environment,
    ) -> Result<Self> {
        Ok(Self {
            settings: Settings::read(&settings_file)?,
            folder,
            settings_file,
            environment,
            is_self_contained: false,
        })
    }
}

fn created(data: &DataFolders, folder: &Path) -> Result<PathBuf> {
    data.create(folder)
        .map_err(|error| cannot_write(folder, &error))?;
    Ok(folder.to_owned())
}

pub(crate) fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::failed(
        Code::Unwritable,
        format!("Cannot write {}: {error}", path.display()),
    )
    .hint("Check the folder's permissions and free space, or name another with SCRUMLINE_DIR")
}
