//! Refuses a tool call before it is made, with a reason, for agents that have hooks.
//! This saves wasted work and is no barrier: the diff is judged again before any merge.

use std::path::{Component, Path, PathBuf};

use scrumline_app::scrum::Card;
use serde::Deserialize;

/// The name under which the hook reaches the runner.
pub const HOOK: &str = "before_tool_use";

/// As Claude Code sends it.
#[derive(Deserialize)]
pub(super) struct ToolUse {
    tool_name: String,
    #[serde(default)]
    tool_input: Input,
}

#[derive(Deserialize, Default)]
struct Input {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
}

impl ToolUse {
    /// The file that it writes, if that is in the worktree.
    pub fn path_in(&self, worktree: &Path) -> Option<String> {
        let file = worktree.join(self.tool_input.file_path.as_ref()?);
        let climbs = file.components().any(|part| part == Component::ParentDir);
        Some(file.strip_prefix(worktree).ok().filter(|_| !climbs)?.to_string_lossy().into_owned())
    }

    /// `building` is the story, if the agent is its developer.
    pub fn objection(&self, building: Option<&Card>, worktree: &Path) -> Option<String> {
        if self.tool_name == "AskUserQuestion" {
            return Some(
                "Nobody is there to answer. Decide, or run `scrumline impediment KEY QUESTION` and stop".to_owned(),
            );
        }
        let commands = self.tool_input.command.iter().flat_map(|line| line.split(['\n', ';', '&', '|']));
        if commands.map(|command| command.split_whitespace().take(2)).any(|words| words.eq(["git", "push"])) {
            return Some("The runner commits, pushes and merges. Leave your work in this folder".to_owned());
        }
        self.tool_input.file_path.as_ref()?;
        let Some(path) = self.path_in(worktree) else {
            return Some(format!("Write only inside {}", worktree.display()));
        };
        let Some(card) = building else {
            return Some("Your changes would be thrown away. Say what should change instead".to_owned());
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
