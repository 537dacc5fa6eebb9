//! The manual says what the program does: its generated pages are current, and its commands run.

use std::path::Path;
use std::process::Command;

use scrumline_core::Code;
use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::jira::Deployment;
use scrumline_standins::model::{ModelServer, Wire};

use crate::jira_site::{signed_in, team};
use crate::sandbox::Sandbox;

fn page(name: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("docs")
            .join(name),
    )
    .unwrap()
}

/// The fenced blocks of one language.
pub fn blocks(name: &str, language: &str) -> Vec<String> {
    fenced(&page(name), language)
}

fn fenced(text: &str, language: &str) -> Vec<String> {
    let blocks = text.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(str::to_owned)
        .collect()
}

/// Follows a guide's first section, which is its first ten minutes.
#[track_caller]
pub fn follow(sandbox: &Sandbox, name: &str) {
    let text = page(name);
    let section = text.split("\n## ").nth(1).unwrap();
    run_lines(sandbox, name, &fenced(section, "sh").concat());
}

/// Follows one shell block, counted from 0.
#[track_caller]
pub fn follow_block(sandbox: &Sandbox, name: &str, number: usize) {
    run_lines(sandbox, name, &blocks(name, "sh")[number]);
}

/// Runs the lines that start the program. The sandbox stands in for the others.
#[track_caller]
fn run_lines(sandbox: &Sandbox, name: &str, block: &str) {
    let lines: Vec<_> = block
        .lines()
        .filter(|line| line.starts_with("scrumline "))
        .collect();
    assert!(!lines.is_empty(), "{name} shows no command");
    let program = sandbox.command(&[]);
    for line in lines {
        let mut shell = Command::new("/bin/sh");
        shell
            .arg("-c")
            .arg(line.replacen("scrumline", "\"$0\"", 1))
            .arg(program.get_program());
        shell.current_dir(sandbox.folder()).env_clear();
        shell.envs(
            program
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let ran = sandbox.ran(shell.output().unwrap());
        assert_eq!(ran.status, 0, "{name}: {line}\n{ran}");
    }
}

#[test]
fn the_guides_commands_run() {
    let jira = team(Deployment::Cloud).start();
    let chat = ChatServer::start(Kind::SlackWebhook);
    let model = ModelServer::start(Wire::Ollama);
    let mut sandbox = signed_in(&jira, None);
    for (name, value) in chat.environment().into_iter().chain(model.environment()) {
        sandbox.set(name, &value);
    }
    ["jira.md", "standup.md", "models.md"]
        .into_iter()
        .for_each(|name| follow(&sandbox, name));
    assert_eq!(chat.posts().len(), 1);
    follow(&Sandbox::new(), "insight.md");
    follow(&Sandbox::new(), "decisions.md");

    let sandbox = Sandbox::new();
    follow(&sandbox, "board.md");
    sandbox.write("plan.toml", &blocks("board.md", "toml")[0]);
    assert_eq!(
        sandbox.json(&["plan", "capture", "plan.toml"])["feature"],
        "APP-3"
    );
}

#[test]
fn the_generated_pages_are_current() {
    for kind in ["errors", "commands", "settings", "tools"] {
        let is_current =
            Sandbox::new().run(&["reference", kind]).stdout == page(&format!("{kind}.md"));
        assert!(is_current, "{kind}.md is out of date: run scripts/generate");
    }
}

#[test]
fn every_error_code_has_a_meaning_and_a_next_step() {
    let page = Sandbox::new().run(&["reference", "errors"]).stdout;
    for code in Code::ALL {
        let start = format!("| `{code}` | ");
        let row = page.lines().find_map(|line| line.strip_prefix(&start));
        let sentences = row.map(|row| row.matches(". |").count());
        assert_eq!(
            sentences,
            Some(2),
            "{code} needs a comment of two lines: its meaning, and the next step"
        );
        assert_eq!(serde_json::json!(code), code.to_string());
    }
}

/// As GitHub makes them from headings.
fn anchors(prose: &str) -> Vec<String> {
    let headings = prose
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches('#').trim());
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    headings
        .map(|heading| {
            heading
                .to_lowercase()
                .replace(is_dropped, "")
                .replace(' ', "-")
        })
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let prose = |file: &Path| {
        std::fs::read_to_string(file)
            .unwrap()
            .split("```")
            .step_by(2)
            .collect::<String>()
    };
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages: Vec<_> = pages
        .filter(|file| file.extension().is_some_and(|ending| ending == "md"))
        .collect();
    let readme = root.join("README.md");
    for file in &pages {
        let link = format!("](docs/{})", file.file_name().unwrap().display());
        assert!(
            prose(&readme).contains(&link),
            "the README does not lead to {}",
            file.display()
        );
    }
    for file in pages.iter().chain([&readme, &root.join("CHANGELOG.md")]) {
        // What stands between backticks is an example.
        let text = prose(file).split('`').step_by(2).collect::<String>();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() {
                file.clone()
            } else {
                file.with_file_name(path)
            };
            let is_found = target.exists()
                && (anchor.is_empty() || anchors(&prose(&target)).contains(&anchor.into()));
            assert!(is_found, "{} links to {link}", file.display());
        }
    }
}

#[test]
fn the_settings_shown_are_accepted() {
    let sandbox = Sandbox::new();
    sandbox.json(&["init", "PAY"]);
    for name in [
        "settings.md",
        "jira.md",
        "linear.md",
        "chat.md",
        "models.md",
        "server.md",
    ] {
        for block in blocks(name, "toml") {
            sandbox.write("scrumline.toml", &block);
            let ran = sandbox.run(&["audit"]);
            assert_eq!(ran.status, 0, "{name}: {block}{ran}");
        }
    }
}
