//! Refuses a tool call before it is made, with a reason, for agents that have hooks or ask for permission.
//! This saves wasted work and is no barrier: the diff is judged again before any merge.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use scrumline_core::runs::StoryCard;
use scrumline_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::channel::Channel;

/// The name under which the hook reaches the runner.
pub(super) const HOOK: &str = "before_tool_use";

const MOST_WANTED: usize = 100;
const LONGEST_PATH: usize = 4096;

/// Judges the tool calls of one run.
pub(crate) struct Referee<'a> {
    pub(super) worktree: &'a Path,
    /// The story, if the agent is its developer.
    building: Option<&'a StoryCard>,
    /// Paths that were refused, which a ruling on scope would allow.
    wanted: Mutex<Vec<String>>,
    has_concluded: AtomicBool,
}

/// As Claude Code sends it.
#[derive(Serialize, Deserialize)]
pub(super) struct ToolUse {
    tool_name: String,
    #[serde(default)]
    tool_input: Input,
}

#[derive(Serialize, Deserialize, Default)]
struct Input {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
}

/// The agent's end. Only what is judged is sent, so the size of a file's content changes nothing.
pub fn ask(channel: &Channel, input: &[u8]) -> Result<()> {
    let tool_use = serde_json::from_slice::<ToolUse>(input).and_then(serde_json::to_value);
    match tool_use.map(|tool_use| channel.ask(HOOK, tool_use)) {
        // Exit status 2 is what refuses the call; any other lets it through.
        Ok(Err(error)) if error.code == Code::NotAllowed => {
            Err(Error::invalid(Code::NotAllowed, error.message))
        }
        _ => Ok(()),
    }
}

impl<'a> Referee<'a> {
    pub fn new(building: Option<&'a StoryCard>, worktree: &'a Path) -> Self {
        Self {
            worktree,
            building,
            wanted: Mutex::default(),
            has_concluded: AtomicBool::new(false),
        }
    }

    pub(super) fn objection(&self, tool_use: &ToolUse) -> Option<String> {
        let objection = tool_use.objection(self.building, self.worktree)?;
        let mut wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
        let path = tool_use.path_in(self.worktree);
        let new = path.filter(|path| path.len() <= LONGEST_PATH && !wanted.contains(path));
        wanted.extend(new);
        wanted.truncate(MOST_WANTED);
        Some(objection)
    }

    pub(super) fn wanted(&self) -> Vec<String> {
        self.wanted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Notes that the agent has given its report, verdict or question, and so needs no more telling.
    pub(super) fn conclude(&self) {
        self.has_concluded.store(true, Ordering::Relaxed);
    }

    pub(super) fn has_concluded(&self) -> bool {
        self.has_concluded.load(Ordering::Relaxed)
    }
}

impl ToolUse {
    pub(super) fn running(command: String) -> Self {
        Self {
            tool_name: "Bash".to_owned(),
            tool_input: Input {
                command: Some(command),
                file_path: None,
            },
        }
    }

    pub(super) fn writing(file: PathBuf) -> Self {
        Self {
            tool_name: "Write".to_owned(),
            tool_input: Input {
                command: None,
                file_path: Some(file),
            },
        }
    }

    /// The file that it writes, if that is in the worktree.
    fn path_in(&self, worktree: &Path) -> Option<String> {
        let file = worktree.join(self.tool_input.file_path.as_ref()?);
        let climbs = file.components().any(|part| part == Component::ParentDir);
        Some(
            file.strip_prefix(worktree)
                .ok()
                .filter(|_| !climbs)?
                .to_string_lossy()
                .into_owned(),
        )
    }

    /// `building` is the story, if the agent is its developer.
    fn objection(&self, building: Option<&StoryCard>, worktree: &Path) -> Option<String> {
        if self.tool_name == "AskUserQuestion" {
            return Some(
                "Nobody is there to answer. Decide, or run `scrumline impediment KEY QUESTION` and stop".to_owned(),
            );
        }
        let commands = self
            .tool_input
            .command
            .iter()
            .flat_map(|line| line.split(['\n', ';', '&', '|']));
        if commands
            .map(|command| command.split_whitespace().take(2))
            .any(|words| words.eq(["git", "push"]))
        {
            return Some(
                "The runner commits, pushes and merges. Leave your work in this folder".to_owned(),
            );
        }
        self.tool_input.file_path.as_ref()?;
        let Some(path) = self.path_in(worktree) else {
            return Some(format!("Write only inside {}", worktree.display()));
        };
        let Some(card) = building else {
            return Some(
                "Your changes would be thrown away. Say what should change instead".to_owned(),
            );
        };
        // Putting back a file that has already strayed is allowed.
        (!card.may_change(&path) && !card.strays().contains(&path)).then(|| {
            format!(
                "{path} is outside this story's scope ({}). If it must change, run `scrumline impediment {} --class scope \"May it also change {path}?\"`, do what you can without it, and stop",
                card.story.scope,
                card.key()
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;
    use scrumline_core::runs::StoryOrigin;
    use scrumline_core::runs::{Paths, Story};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_write_is_let_through_only_inside_the_scope(
            path in r"(/work/|/works/|/|\./)?((src|srcs|lib|\.\.|\.)/{1,2}){0,4}a",
            field in "file_path|notebook_path",
            depth in 0..400_usize,
        ) {
            let story = Story { scope: Paths::parse(["src/**"]).unwrap(), ..Story::blank("APP-1".parse().unwrap()) };
            let card = StoryCard::new(story, String::new(), StoryOrigin::Committed, Timestamp::UNIX_EPOCH);
            let content = format!("{}0{}", "[".repeat(depth), "]".repeat(depth));
            let input = format!(r#"{{"tool_input":{{"content":{content},"{field}":"{path}"}},"tool_name":"Write"}}"#);
            let tool_use: ToolUse = serde_json::from_str(&input).unwrap();

            let worktree = Path::new("/work");
            let is_inside = worktree.join(&path).starts_with("/work/src") && !path.contains("..");
            prop_assert_eq!(tool_use.objection(Some(&card), worktree).is_none(), is_inside);
            prop_assert!(tool_use.objection(None, worktree).is_some());
        }
    }
}
