//! What the agents will be given: an idea, some items, or all that is ready.

use scrumline_api::backlog::{CreateItem, GetIssue, GetOverview, ItemFields};
use scrumline_api::runs::ready_work::{GetWorkForAgents, WorkForAgents};
use scrumline_core::{Code, Error, Key, Origin, ProjectKey, Result, text};

use super::outfit::Outfit;
use crate::commands::sprint::plan::adopt_labelled;
use crate::invocation::Invocation;
use crate::terminal::prompt;

const LONGEST_TITLE: usize = 100;
const LONGEST_KEY: usize = 10;

pub struct Work {
    /// It is not on the board yet.
    pub idea: Option<Idea>,
    pub on_board: WorkForAgents,
    /// To be started, where there is no backlog.
    pub new_project: Option<ProjectKey>,
    /// Empty for all that is ready.
    only: Vec<Key>,
}

pub struct Idea {
    pub title: String,
    text: String,
}

impl Work {
    /// With no work and no words, it asks for an idea if it `may_ask`.
    pub fn find(
        words: &[String],
        may_ask: bool,
        outfit: &Outfit,
        invocation: &Invocation,
    ) -> Result<Self> {
        let keys: Option<Vec<Key>> = words.iter().map(|word| Key::exactly(word)).collect();
        let only = keys.clone().unwrap_or_default();
        let on_board = look_at_board(&only, outfit, invocation)?;
        let new_project = on_board
            .is_none()
            .then(|| key_for(outfit, invocation))
            .transpose()?;
        let without_backlog = || WorkForAgents {
            to_adopt: outfit.workspace.settings.adopt_labels(),
            ..WorkForAgents::default()
        };
        let mut work = Self {
            idea: None,
            on_board: on_board.unwrap_or_else(without_backlog),
            new_project,
            only,
        };
        let idea = match keys {
            None => Some(words.join(" ")),
            Some(_) if words.is_empty() && work.is_empty() && may_ask => {
                prompt::line("No work is ready. What should the agents build? ")
            }
            Some(_) => None,
        };
        match idea.as_deref().map(str::trim) {
            Some("") if !words.is_empty() => return Err(nothing_ready(&work)),
            Some("") | None => {}
            Some(idea) => work.take_only(idea, outfit, invocation)?,
        }
        if !work.takes_all() {
            work.on_board.to_adopt.clear();
        }
        // A team that has run and finished everything has made no mistake.
        if work.is_empty() && (work.on_board.unfinished.is_none() || !work.only.is_empty()) {
            return Err(nothing_ready(&work));
        }
        Ok(work)
    }

    pub fn is_empty(&self) -> bool {
        let board = &self.on_board;
        let has_unfinished = board
            .unfinished
            .as_ref()
            .is_some_and(|keys| !keys.is_empty());
        self.idea.is_none()
            && board.to_adopt.is_empty()
            && board.stories.is_empty()
            && board.committed.is_empty()
            && !has_unfinished
    }

    pub fn takes_all(&self) -> bool {
        self.idea.is_none() && self.only.is_empty()
    }

    /// Adds the idea or the labelled issues, and gives the items that the runner is to keep to.
    pub fn put_on_board(self, invocation: &Invocation) -> Result<Vec<Key>> {
        if !self.on_board.to_adopt.is_empty() {
            adopt_labelled(&*invocation.client()?);
        }
        let Some(Idea { title, text }) = self.idea else {
            return Ok(self.only);
        };
        let item = invocation.client()?.call(CreateItem {
            fields: ItemFields {
                description: (text != title).then_some(text),
                ..ItemFields::default()
            },
            item_type: Some("Story".to_owned()),
            title,
            ..CreateItem::default()
        })?;
        Ok(vec![item.key])
    }

    /// The same words as last time, as after a stop, mean the story that they made then.
    fn take_only(&mut self, idea: &str, outfit: &Outfit, invocation: &Invocation) -> Result<()> {
        let title = text::shorten(idea.lines().next().unwrap_or_default(), LONGEST_TITLE);
        if let Some(key) = self.made_from(&title, idea, invocation)? {
            self.only = vec![key];
            self.on_board = look_at_board(&self.only, outfit, invocation)?.unwrap_or_default();
        } else {
            let WorkForAgents {
                committed,
                unfinished,
                ..
            } = std::mem::take(&mut self.on_board);
            self.on_board = WorkForAgents {
                committed,
                unfinished,
                ..WorkForAgents::default()
            };
            self.idea = Some(Idea {
                title,
                text: idea.to_owned(),
            });
        }
        Ok(())
    }

    fn made_from(&self, title: &str, idea: &str, invocation: &Invocation) -> Result<Option<Key>> {
        if self.new_project.is_some() {
            return Ok(None);
        }
        let board = &self.on_board;
        let ready = board
            .stories
            .iter()
            .filter(|story| story.title == title)
            .map(|story| &story.key);
        for key in ready
            .chain(&board.committed)
            .chain(board.unfinished.iter().flatten())
        {
            let request = GetIssue {
                key: key.to_string(),
                limit: Some(1),
                versions: false,
            };
            let issue = invocation.client()?.call(request)?;
            if issue.item.title == title && (idea == title || issue.description == idea) {
                return Ok(Some(key.clone()));
            }
        }
        Ok(None)
    }
}

/// `None` where there is no backlog yet.
fn look_at_board(
    only: &[Key],
    outfit: &Outfit,
    invocation: &Invocation,
) -> Result<Option<WorkForAgents>> {
    let workspace = &outfit.workspace;
    // Settings of its own will make this folder no longer fall back on the user's latest server.
    let server = invocation
        .connection()?
        .filter(|connection| !connection.is_fallback);
    if server.is_none() && !workspace.has_store() {
        return workspace.awaited_connection().map_or(Ok(None), Err);
    }
    if server.is_none() && has_only_mirrors(outfit, invocation) {
        return Ok(None);
    }
    let request = GetWorkForAgents {
        only: only.to_vec(),
    };
    let work = match invocation.client().and_then(|client| client.call(request)) {
        Err(error)
            if server.is_none()
                && [Code::StoreMissing, Code::ProjectMissing, Code::NoProject]
                    .contains(&error.code) =>
        {
            return Ok(None);
        }
        work => work?,
    };
    let unknown = outfit
        .repositories
        .iter()
        .find(|it| !work.repositories.contains(&it.name));
    match server.zip(unknown) {
        Some((connection, repository)) => Err(Error::invalid(
            Code::UnknownRepository,
            format!(
                "The settings of {} lack [repositories.{}]",
                connection.server, repository.name
            ),
        )
        .hint("The server lints each backlog, so add that section there, with its url and check")),
        None => Ok(Some(work)),
    }
}

/// All that is stored are the mirrors that the settings list.
fn has_only_mirrors(outfit: &Outfit, invocation: &Invocation) -> bool {
    let overview = invocation.client().and_then(|it| it.call(GetOverview {}));
    let listed = &outfit.workspace.settings.projects;
    overview.is_ok_and(|overview| {
        let mut projects = overview.projects.iter();
        projects.all(|it| it.origin == Origin::Mirror && listed.contains_key(&it.key))
    })
}

/// The first likely key that is no mirror's.
fn key_for(outfit: &Outfit, invocation: &Invocation) -> Result<ProjectKey> {
    let settings = &outfit.workspace.settings;
    let named = invocation.global.project.iter().chain(&settings.project);
    let name = outfit.repositories.first().map_or("", |it| &it.name);
    let word = name
        .split('-')
        .next()
        .filter(|word| (2..=LONGEST_KEY).contains(&word.len()));
    let made = word
        .into_iter()
        .chain(["APP"])
        .filter_map(|it| it.parse().ok());
    let mut keys = named.cloned().chain(made);
    keys.find(|key| !settings.projects.contains_key(key))
        .map_or_else(|| "AGENTS".parse(), Ok)
}

fn nothing_ready(work: &Work) -> Error {
    let left_out = work.on_board.left_out.first();
    let (message, hint) = match left_out {
        Some(item) => (
            format!("No work is ready for agents: {} needs {}", item.key, item.needs.as_deref().unwrap_or_default()),
            format!("See `scrumline sprint shape {} --help`", item.key),
        ),
        None if work.only.is_empty() => (
            "No work is ready for agents".to_owned(),
            "Say what to build, as in `scrumline sprint go \"Add a --version flag\"`, or add items with `scrumline add TITLE`".to_owned(),
        ),
        None => (
            format!("Nothing of {} is ready for agents", text::list(&work.only)),
            "`scrumline show KEY` says whether it is finished, blocked, flagged or held by someone".to_owned(),
        ),
    };
    Error::refused(Code::NothingReady, message).hint(hint)
}
