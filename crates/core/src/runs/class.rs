//! Who may merge a change, from the paths that it touches.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Paths;

/// The rules that govern agents: their instructions, the gates, and Scrumline's own settings.
const PRODUCT_OWNER: &str =
    "**/AGENTS.md **/AGENTS.override.md **/CLAUDE.md **/CLAUDE.local.md **/GEMINI.md **/SKILL.md
    **/.claude/** **/.codex/** **/.agents/** **/.cursor/** **/.gemini/** **/.opencode/** **/.cursorrules
    **/.windsurfrules **/.clinerules **/opencode.json **/opencode.jsonc **/.mcp.json
    .claude .codex .agents .cursor .gemini .opencode
    .github .gitlab .gitlab-ci.yml .circleci .buildkite .ci .woodpecker .forgejo .travis.yml azure-pipelines.yml
    bitbucket-pipelines.yml **/Jenkinsfile .husky .githooks .pre-commit-config.yaml **/CODEOWNERS **/.gitattributes
    .hooks hooks/pre-commit .gitmodules .lfsconfig **/scrumline.toml **/.scrumline/**";

/// Folders and files of these names hold money, auth, production data or releases.
const HUMAN_NAMES: &str =
    "auth authn authz authentication authorization oauth billing payment payments payouts
    migration migrations migrate release releases deploy";
const HUMAN: &str =
    ".github/workflows/*release* .github/workflows/*deploy* .github/workflows/*publish*
    **/.goreleaser.* **/.releaserc* **/alembic/versions/**";

const SECRETS: &str = "**/.env **/.env.* **/*.env **/*.pem **/*.key **/*.p12 **/*.pfx **/*.jks **/*.keystore **/id_rsa
    **/id_dsa **/id_ecdsa **/id_ed25519 **/.netrc **/.pypirc **/.pgpass **/.git-credentials **/.aws/credentials
    **/credentials.json **/.credentials.json **/secrets.json **/secrets.yml **/secrets.yaml **/secrets.toml **/*.tfstate";
const SAMPLES: &str = "**/*.example **/*.sample **/*.template **/*.dist";

/// Credentials that say what they are: a prefix, and how many characters at least follow it.
const TOKEN_SHAPES: &[(&str, usize)] = &[
    ("AKIA", 16),
    ("ghp_", 36),
    ("gho_", 36),
    ("ghs_", 36),
    ("github_pat_", 40),
    ("glpat-", 20),
    ("xoxb-", 24),
    ("xoxp-", 24),
    ("sk-ant-", 32),
    ("sk-proj-", 32),
    ("sk_live_", 20),
];

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum MergeClass {
    #[default]
    Team,
    ProductOwner,
    Human,
}

/// The safe defaults, and what a repository adds to them.
#[derive(Debug, Clone)]
pub struct MergeRules {
    product_owner: Paths,
    human: Paths,
}

impl MergeRules {
    pub fn with(product_owner: &Paths, human: &Paths) -> Self {
        let named = HUMAN_NAMES
            .split_whitespace()
            .map(|name| format!(" **/{name} **/{name}/** **/{name}.*"));
        let mut rules = Self {
            product_owner: built_in(PRODUCT_OWNER),
            human: built_in(&format!("{HUMAN}{}", named.collect::<String>())),
        };
        rules
            .product_owner
            .0
            .extend(product_owner.0.iter().cloned());
        rules.human.0.extend(human.0.iter().cloned());
        rules
    }

    pub fn class_of(&self, path: &str) -> MergeClass {
        // Only a symbolic link's target can lie outside the repository.
        if path.starts_with('/') || path.starts_with("..") || self.human.cover_in_any_case(path) {
            MergeClass::Human
        } else if self.product_owner.cover_in_any_case(path) {
            MergeClass::ProductOwner
        } else {
            MergeClass::Team
        }
    }
}

/// Whether a file should stay out of a commit, by its name or by the text being added to it.
pub fn looks_secret(path: &str, added: &str) -> bool {
    static NAMES: LazyLock<(Paths, Paths)> =
        LazyLock::new(|| (built_in(SECRETS), built_in(SAMPLES)));
    let is_token = |word: &str| {
        TOKEN_SHAPES.iter().any(|(prefix, least)| {
            word.strip_prefix(prefix)
                .is_some_and(|rest| rest.len() >= *least)
        })
    };
    NAMES.0.cover_in_any_case(path) && !NAMES.1.cover_in_any_case(path)
        || added
            .lines()
            .any(|line| line.contains("-----BEGIN ") && line.contains("PRIVATE KEY"))
        || added
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
            .any(is_token)
}

pub(super) fn built_in(patterns: &str) -> Paths {
    Paths::parse(patterns.split_whitespace()).expect("built-in patterns are valid")
}

#[cfg(test)]
mod tests {
    use super::MergeClass::{Human, ProductOwner, Team};
    use super::*;

    #[test]
    fn a_repository_adds_to_the_defaults() {
        let rules = MergeRules::with(&built_in("docs/agents/**"), &built_in("ledger"));
        for (path, class) in [
            ("src/author.rs", Team),
            ("src/refunds/api.rs", Team),
            ("web/claude.md", ProductOwner),
            (".github/workflows/test.yml", ProductOwner),
            ("scrumline.toml", ProductOwner),
            ("docs/agents/style.md", ProductOwner),
            (".github/workflows/release.yml", Human),
            ("src/auth.rs", Human),
            ("db/migrations/7.sql", Human),
            ("ledger/a/b.rs", Human),
            ("../outside", Human),
        ] {
            assert_eq!(rules.class_of(path), class, "{path}");
        }
    }

    #[test]
    fn secrets_show_by_name_or_by_content() {
        assert!(looks_secret("api/.env.local", "") && looks_secret("id_rsa", ""));
        assert!(looks_secret(
            "a.py",
            &format!("token = 'ghp_{}'", "a".repeat(36))
        ));
        assert!(
            !looks_secret(".env.example", "KEY=")
                && !looks_secret("src/key.rs", "tokens start with ghp_")
        );
    }
}
