//! The files that build tools read without being told to, and how much of each matters to the check.

use std::collections::BTreeSet;

use scrumline_core::runs::Paths;

use super::commands::Scripts;
use super::essence::{Essence, blocks, without_versions};
use super::{builds, manifests};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Whole,
    /// All but its version numbers.
    Pinned,
    /// Lines may be added.
    List,
    /// A file of tests that is run by name. It may gain tests.
    Tests,
    /// A file of tests or fixtures, of which only the hooks into the test runner matter.
    Hooks(&'static [&'static str]),
    Package,
    Cargo,
    Pyproject,
    Ini,
    Requirements,
    GoMod,
    Xml,
    Gradle,
    Cmake,
    Make,
}

const PYTEST_HOOKS: &[&str] = &[
    "pytest_",
    "collect_ignore",
    "autouse",
    "exit(",
    "skip",
    "xfail",
    "import *",
    "_pytest",
];

/// The first that fits counts. Each pattern holds in any folder.
const FILES: &[(Kind, &str)] = &[
    (Kind::Make, "Makefile GNUmakefile Makefile.am Makefile.in *.mk *.mak"),
    (Kind::Whole, "justfile .justfile *.just Taskfile*.yml Taskfile*.yaml Makefile.toml magefile.go magefiles/** .bazelrc"),
    (Kind::Pinned, "mise.toml .mise.toml"),
    // JavaScript
    (Kind::Whole, "node_modules/** .npmrc .pnpmfile.cjs .pnp.* .yarn/plugins/** .yarn/releases/** bunfig.toml turbo.json nx.json"),
    (Kind::Package, "package.json composer.json"),
    (Kind::Pinned, ".yarnrc .yarnrc.yml pnpm-workspace.yaml lerna.json deno.json deno.jsonc"),
    (
        Kind::Whole,
        "jest.config.* jest.*.config.* jest.setup.* vitest.config.* vitest.*.config.* vitest.workspace.* vitest.setup.*
        .mocharc* mocha.opts ava.config.* karma.conf.* playwright.config.* cypress.config.* jasmine.json jasmine.mjs
        .taprc .nycrc* nyc.config.* .c8rc* node.config.json setupTests.* Gruntfile.* gulpfile.*",
    ),
    (Kind::Requirements, "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml requirements*.txt Gemfile"),
    // Rust
    (Kind::Cargo, "Cargo.toml"),
    (Kind::Whole, ".cargo/** .config/nextest.toml"),
    (Kind::Pinned, "rust-toolchain rust-toolchain.toml"),
    // Python
    (Kind::Pyproject, "pyproject.toml"),
    (Kind::Ini, "tox.ini setup.cfg"),
    (Kind::Hooks(PYTEST_HOOKS), "conftest.py"),
    (Kind::Hooks(&["load_tests"]), "__init__.py"),
    (Kind::Hooks(&["cmdclass", "test_suite", "pytest11"]), "setup.py"),
    (Kind::Pinned, "noxfile.py tox.toml hatch.toml"),
    (Kind::Whole, "pytest.ini .pytest.ini pytest.toml .pytest.toml .coveragerc sitecustomize.py usercustomize.py toxfile.py"),
    // Go
    (Kind::GoMod, "go.mod"),
    (Kind::Hooks(&["func TestMain"]), "*_test.go"),
    (Kind::Pinned, "go.work"),
    // Java and .NET
    (Kind::Xml, "pom.xml *.csproj *.fsproj *.vbproj *.props *.targets"),
    (Kind::Gradle, "*.gradle *.gradle.kts"),
    (Kind::Pinned, "gradle.properties gradle-wrapper.properties maven-wrapper.properties global.json build.sbt"),
    (
        Kind::Whole,
        ".mvn/** mvnw gradlew gradle-wrapper.jar buildSrc/** build-logic/** junit-platform.properties testng.xml
        *.runsettings xunit.runner.json testconfig.json Directory.Build.rsp MSBuild.rsp *.slnf nuget.config",
    ),
    (Kind::List, "*.sln *.slnx"),
    // C and C++
    (Kind::Cmake, "CMakeLists.txt *.cmake"),
    (Kind::Whole, "CMakePresets.json CMakeUserPresets.json CTestCustom.* meson.build"),
    // Ruby and PHP
    (Kind::Whole, "Rakefile Rakefile.rb *.rake .rspec .rspec-local .simplecov spec_helper.rb rails_helper.rb test_helper.rb .bundle/config"),
    (Kind::Whole, "phpunit.xml* phpunit.dist.xml tests/Pest.php tests/bootstrap.php codeception.yml behat.yml*"),
];

/// Settings that matter only where the check runs one of these programs.
const SETTINGS_OF: &[(&str, &str)] = &[
    ("vitest", "vite.config.*"),
    ("jest", "babel.config.* .babelrc*"),
    ("eslint", "eslint.config.* .eslintrc* .eslintignore"),
    ("tsc vue-tsc", "tsconfig*.json"),
    ("prettier", ".prettierrc* prettier.config.* .prettierignore"),
    ("biome", "biome.json biome.jsonc"),
    ("clippy", "clippy.toml .clippy.toml"),
    ("fmt rustfmt", "rustfmt.toml .rustfmt.toml"),
    ("ruff", "ruff.toml .ruff.toml"),
    ("flake8", ".flake8"),
    ("mypy", "mypy.ini .mypy.ini"),
    ("pyright", "pyrightconfig.json"),
    ("pylint", "pylintrc .pylintrc"),
    ("golangci-lint", ".golangci.*"),
    ("rubocop", ".rubocop*.yml"),
    ("phpstan", "phpstan*.neon*"),
    (
        "compose docker-compose",
        "compose*.yaml compose*.yml docker-compose*.yaml docker-compose*.yml",
    ),
];

pub(super) struct Kinds(Vec<(Kind, Paths)>);

impl Kinds {
    pub fn for_programs(programs: &BTreeSet<String>) -> Self {
        let in_use = SETTINGS_OF
            .iter()
            .filter(|(names, _)| names.split(' ').any(|name| programs.contains(name)));
        let files = FILES
            .iter()
            .copied()
            .chain(in_use.map(|(_, files)| (Kind::Whole, *files)));
        let anywhere = |names: &str| {
            Paths::parse(names.split_whitespace().map(|name| format!("**/{name}")))
                .expect("built-in patterns are valid")
        };
        Self(files.map(|(kind, names)| (kind, anywhere(names))).collect())
    }

    pub fn of(&self, path: &str) -> Option<Kind> {
        let found = self
            .0
            .iter()
            .find(|(_, paths)| paths.cover_in_any_case(path));
        found.map(|(kind, _)| *kind)
    }
}

impl Kind {
    /// `text` is `None` where there is no such file. All of a file counts if it cannot be read as its kind.
    pub fn essence(self, text: Option<&str>, scripts: &Scripts) -> Essence {
        let Some(text) = text else {
            return Essence::default();
        };
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
        let essence = match self {
            Self::Whole => None,
            Self::Pinned => Some(Essence::fixed(text.lines().map(without_versions))),
            Self::List | Self::Tests => Some(Essence {
                fixed: lines()
                    .filter(|line| ends_tests_early(line))
                    .map(str::to_owned)
                    .collect(),
                listed: lines().map(str::to_owned).collect(),
            }),
            Self::Hooks(hooks) => {
                let is_hook = |block: &String| hooks.iter().any(|hook| block.contains(hook));
                Some(Essence::fixed(
                    blocks(text)
                        .into_iter()
                        .filter(is_hook)
                        .map(|block| without_versions(&block)),
                ))
            }
            Self::Package => manifests::package(text, |name| scripts.include(name)),
            Self::Cargo => manifests::cargo(text),
            Self::Pyproject => manifests::pyproject(text),
            Self::Ini => Some(manifests::ini(text)),
            Self::Requirements => Some(manifests::requirements(text)),
            Self::GoMod => Some(manifests::go_mod(text)),
            Self::Xml => Some(builds::xml(text)),
            Self::Gradle => Some(builds::gradle(text)),
            Self::Cmake => Some(builds::cmake(text)),
            Self::Make => Some(builds::make(text)),
        };
        let mut essence = essence.unwrap_or_else(|| Essence::fixed([text]));
        if matches!(self, Self::Make | Self::Pinned) {
            // Even an empty one is read in place of another, as `GNUmakefile` is of `Makefile`.
            essence.fixed.push(String::new());
        }
        essence
    }
}

fn ends_tests_early(line: &str) -> bool {
    line.contains("exit")
        || line.starts_with("return;")
        || line.starts_with("/*") && !line.contains("*/")
}
