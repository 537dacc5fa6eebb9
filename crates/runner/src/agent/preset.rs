//! Command lines on which known agents work unattended: they never prompt, and their own sandboxes stay on where they can.

use std::path::{Path, PathBuf};

use scrumline_core::runs::settings::{AgentSettings, Product};
use scrumline_git::Variables;
use serde_json::json;

/// The sandbox that an agent may put around its commands.
#[derive(Clone, Copy)]
pub(crate) enum OwnSandbox<'a> {
    Works {
        /// Besides the worktree.
        writable: &'a [PathBuf],
    },
    /// It cannot start inside ours, which then confines the commands alone.
    Blocked,
}

pub(crate) fn command(
    agent: &AgentSettings,
    settings_folder: &Path,
    own_sandbox: OwnSandbox,
) -> Vec<String> {
    let preset = agent.preset.unwrap_or(Product::None);
    let (_, arguments) = program_and_arguments(preset);
    let mut command = program(agent, settings_folder);
    command.extend(arguments.split_whitespace().map(str::to_owned));
    if dialect(agent) == Product::Claude {
        command.extend(["--input-format", "stream-json"].map(str::to_owned));
    }
    if preset == Product::Claude {
        let hook = json!({"matcher": "Bash|Edit|Write|NotebookEdit|AskUserQuestion", "hooks": [{"type": "command", "command": "scrumline sprint hook"}]});
        command.extend([
            "--settings".to_owned(),
            json!({"hooks": {"PreToolUse": [hook]}}).to_string(),
        ]);
    }
    if preset == Product::Codex {
        command.extend(codex_sandbox(own_sandbox));
    }
    command.extend(agent.args.iter().cloned());
    command
}

/// What is added to the command so that it takes up that session, with a prompt on its input.
pub(super) fn resuming(agent: &AgentSettings, session: &str) -> Vec<String> {
    let words: &[&str] = match agent.preset {
        Some(Product::Codex) => &["resume", session, "-"],
        _ => &["-s", session],
    };
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// One that starts the program and calls no model. Only a preset is known to have one.
pub(crate) fn version_command(
    agent: &AgentSettings,
    settings_folder: &Path,
) -> Option<Vec<String>> {
    agent.preset.filter(|preset| *preset != Product::None)?;
    let mut command = program(agent, settings_folder);
    command.push("--version".to_owned());
    Some(command)
}

/// A relative program is looked for beside the settings, so that no story can change it.
fn program(agent: &AgentSettings, settings_folder: &Path) -> Vec<String> {
    let (program, _) = program_and_arguments(agent.preset.unwrap_or(Product::None));
    let mut command = agent.command.clone();
    match command.first_mut() {
        Some(first) if first.contains('/') && settings_folder.join(&first).is_file() => {
            *first = settings_folder.join(&first).to_string_lossy().into_owned();
        }
        Some(_) => {}
        None => command.push(program.to_owned()),
    }
    command
}

fn program_and_arguments(preset: Product) -> (&'static str, &'static str) {
    match preset {
        Product::Claude => (
            "claude",
            "--print --output-format stream-json --verbose --permission-mode dontAsk --strict-mcp-config --allowedTools Read,Edit,Write,Glob,Grep,Bash",
        ),
        // `--config` is deprecated, but `exec` ignores `--ask-for-approval`, and a profile lives in the user's own folder.
        Product::Codex => (
            "codex",
            "exec --json --skip-git-repo-check --config approval_policy=never",
        ),
        Product::Opencode => ("opencode", "run --format json --title Scrumline"),
        Product::Acp | Product::None => ("", ""),
    }
}

/// Where its sandbox cannot start, Codex fails each command and still exits with 0.
fn codex_sandbox(own_sandbox: OwnSandbox) -> Vec<String> {
    let OwnSandbox::Works { writable } = own_sandbox else {
        return vec!["--sandbox".to_owned(), "danger-full-access".to_owned()];
    };
    let mut words = vec!["--sandbox".to_owned(), "workspace-write".to_owned()];
    for folder in writable.iter().filter(|path| path.is_dir()) {
        words.extend([
            "--add-dir".to_owned(),
            folder.to_string_lossy().into_owned(),
        ]);
    }
    words
}

pub(super) fn configure(agent: &AgentSettings, variables: Variables) -> Variables {
    if maker(agent) != Some(Product::Opencode) {
        return variables;
    }
    // What it would ask about ends the whole run; what is denied is only refused, and the model goes on.
    variables.set(
        "OPENCODE_PERMISSION",
        json!({"external_directory": "deny", "doom_loop": "deny", "question": "deny"}).to_string(),
    )
}

pub(super) fn output(agent: &AgentSettings) -> Product {
    match agent.preset {
        Some(Product::Acp) => Product::Acp,
        preset => agent.output.or(preset).unwrap_or(Product::None),
    }
}

/// Whose way of being spoken to it has. That takes both the preset's command line, and output that can be followed.
pub(crate) fn dialect(agent: &AgentSettings) -> Product {
    match output(agent) {
        Product::Acp => Product::Acp,
        output if agent.preset == Some(output) => output,
        _ => Product::None,
    }
}

/// The product whose settings and login it needs. An ACP agent's command tells, as in `npx @scope/codex-acp@1`.
pub(super) fn maker(agent: &AgentSettings) -> Option<Product> {
    if output(agent) != Product::Acp {
        return agent.preset;
    }
    agent
        .command
        .iter()
        .find_map(|word| match word.rsplit('/').next()?.split('@').next()? {
            "opencode" | "opencode-ai" => Some(Product::Opencode),
            "claude-agent-acp" | "claude-code-acp" => Some(Product::Claude),
            "codex-acp" => Some(Product::Codex),
            _ => None,
        })
}
