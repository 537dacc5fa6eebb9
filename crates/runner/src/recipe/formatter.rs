//! Finds how a repository formats its code.

use serde_json::Value;

use super::files::Files;
use super::makefile::Makefile;

const NAMES: [&str; 2] = ["format", "fmt"];
const GOALS_IN: &[(&str, &str)] = &[
    ("Makefile", "make"),
    ("justfile", "just"),
    ("Justfile", "just"),
];
const HOOKS: &[&str] = &[
    ".githooks/pre-commit",
    ".hooks/pre-commit",
    "hooks/pre-commit",
    "scripts/pre-commit",
];

/// How a file at the root begins, what it holds, and the command that this suggests.
const SUGGESTED_BY: &[(&str, &str, &str)] = &[
    (".prettierrc", "", "npx --no-install prettier --write ."),
    (
        "prettier.config.",
        "",
        "npx --no-install prettier --write .",
    ),
    ("biome.json", "", "npx --no-install biome format --write ."),
    ("pyproject.toml", "[tool.black]", "black ."),
    ("pyproject.toml", "[tool.ruff", "ruff format --no-cache ."),
    ("ruff.toml", "", "ruff format --no-cache ."),
    ("Cargo.toml", "", "cargo fmt --all"),
    ("go.mod", "", "gofmt -w ."),
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Formatter {
    pub command: Vec<String>,
    /// The repository only has the tool's files, and may not follow it.
    pub is_guess: bool,
}

impl Formatter {
    pub fn of(files: &dyn Files) -> Option<Self> {
        let words = |command: &str| command.split(' ').map(str::to_owned).collect();
        if let Some(command) = declared(files) {
            return Some(Self {
                command: words(&command),
                is_guess: false,
            });
        }
        let at_root = || files.paths().iter().filter(|path| !path.contains('/'));
        let (.., command) = SUGGESTED_BY.iter().find(|(start, held, _)| {
            at_root().any(|path| {
                path.starts_with(start) && files.text(path).is_some_and(|text| text.contains(held))
            })
        })?;
        Some(Self {
            command: words(command),
            is_guess: true,
        })
    }
}

fn declared(files: &dyn Files) -> Option<String> {
    let has = |wanted: &str| files.paths().iter().any(|path| path == wanted);
    let text = |path: &str| {
        has(path)
            .then(|| files.text(path))
            .flatten()
            .unwrap_or_default()
    };
    let package: Value = serde_json::from_str(&text("package.json")).unwrap_or_default();
    if let Some(script) = NAMES
        .iter()
        .find(|name| package["scripts"][name].is_string())
    {
        return Some(format!("npm run {script}"));
    }
    for (file, program) in GOALS_IN {
        let mut makefile = Makefile::default();
        makefile.read(&text(file));
        let targets = || makefile.rules.iter().flat_map(|rule| &rule.targets);
        if let Some(goal) = NAMES
            .iter()
            .find(|name| targets().any(|target| target == *name))
        {
            return Some(format!("{program} {goal}"));
        }
    }
    if text(".husky/pre-commit").contains("lint-staged") {
        return Some("npx --no-install lint-staged --no-stash".to_owned());
    }
    if has(".husky/pre-commit") {
        return Some("sh -e .husky/pre-commit".to_owned());
    }
    let hook = HOOKS
        .iter()
        .find(|hook| has(hook))
        .map(|hook| format!("./{hook}"));
    hook.or_else(|| has(".pre-commit-config.yaml").then(|| "pre-commit run".to_owned()))
}
