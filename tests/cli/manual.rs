//! The manual says what the program does: its generated pages are current, and its commands run.

use std::path::Path;
use std::process::Command;

use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::jira::Deployment;
use scrumline_standins::model::{ModelServer, Wire};

use crate::jira_site::{signed_in, team};
use crate::sandbox::Sandbox;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)).unwrap()
}

/// The fenced blocks of one language.
pub fn blocks(name: &str, language: &str) -> Vec<String> {
    let text = page(name);
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(&format!("{language}\n"))).map(str::to_owned).collect()
}

/// Runs the lines of a page's first shell block that start the program. The sandbox stands in for the others.
#[track_caller]
pub fn follow(sandbox: &Sandbox, name: &str) {
    let block = &blocks(name, "sh")[0];
    let lines: Vec<_> = block.lines().filter(|line| line.starts_with("scrumline ")).collect();
    assert!(!lines.is_empty(), "{name} shows no command");
    let program = sandbox.command(&[]);
    for line in lines {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(line.replacen("scrumline", "\"$0\"", 1)).arg(program.get_program());
        shell.current_dir(sandbox.folder()).env_clear();
        shell.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let ran = sandbox.ran(shell.output().unwrap());
        assert_eq!(ran.status, 0, "{name}: {line}\n{ran}");
    }
}

#[test]
fn the_guides_commands_run() {
    let (jira, chat, model) =
        (team(Deployment::Cloud).start(), ChatServer::start(Kind::SlackWebhook), ModelServer::start(Wire::Ollama));
    let mut sandbox = signed_in(&jira, None);
    for (name, value) in chat.environment().into_iter().chain(model.environment()) {
        sandbox.set(name, &value);
    }
    ["jira.md", "standup.md", "models.md"].into_iter().for_each(|name| follow(&sandbox, name));
    assert_eq!(chat.posts().len(), 1);
    follow(&Sandbox::new(), "insight.md");

    let sandbox = Sandbox::new();
    follow(&sandbox, "board.md");
    sandbox.write("plan.toml", &blocks("board.md", "toml")[0]);
    assert_eq!(sandbox.json(&["plan", "capture", "plan.toml"])["feature"], "APP-3");
}

#[test]
fn the_generated_pages_are_current() {
    for kind in ["commands", "tools"] {
        let is_current = Sandbox::new().run(&["reference", kind]).stdout == page(&format!("{kind}.md"));
        assert!(is_current, "run `cargo run -- reference {kind} > docs/{kind}.md`");
    }
}

/// The program names every key of a section when it refuses an unknown one.
#[test]
fn every_setting_is_in_the_manual() {
    let pages = ["settings.md", "runner.md", "jira.md", "chat.md", "models.md", "server.md"];
    let (sandbox, manual) = (Sandbox::new(), pages.map(page).concat());
    let named = [
        "people.a.",
        "states.a.",
        "repositories.a.",
        "runner.agents.",
        "runner.agents.developer.",
        "models.'ollama:a'.",
    ];
    let plain = [
        "",
        "calendar.",
        "blockers.",
        "board.",
        "server.",
        "schedule.",
        "jira.",
        "standup.",
        "runner.",
        "ask.",
        "budget.",
    ];
    for section in plain.into_iter().chain(named) {
        sandbox.write("scrumline.toml", format!("{section}unknown = 1"));
        let complaint = sandbox.run(&["list"]).stderr;
        let (_, expected) = complaint.split_once("expected").unwrap_or_else(|| panic!("{section}: {complaint}"));
        for key in expected.split('`').skip(1).step_by(2) {
            let forms =
                [format!("{key} = "), format!("`{key}`"), format!("[{key}"), format!(".{key}"), format!(", {key}")];
            assert!(forms.iter().any(|form| manual.contains(form)), "{section}{key} is not in the manual");
        }
    }
}

#[test]
fn the_settings_shown_are_accepted() {
    let sandbox = Sandbox::new();
    for name in ["settings.md", "jira.md", "chat.md", "models.md", "server.md"] {
        for block in blocks(name, "toml") {
            sandbox.write("scrumline.toml", &block);
            let ran = sandbox.run(&["audit"]);
            assert_eq!(ran.status, 0, "{name}: {block}{ran}");
        }
    }
}
