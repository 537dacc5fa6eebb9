//! Finds how a repository runs its tests, from the files at its root.

use serde_json::Value;

use super::commands::name_of;
use super::files::Files;
use super::makefile::Makefile;

/// A goal that the team wrote comes before what its language would suggest.
const GOALS: [&str; 3] = ["test", "check", "tests"];
const GOALS_IN: &[(&str, &str)] = &[
    ("GNUmakefile", "make"),
    ("Makefile", "make"),
    ("makefile", "make"),
    ("justfile", "just"),
    ("Justfile", "just"),
];

/// A file, the set-up that it suggests, and the check.
const LOCKED_PACKAGES: &[(&str, &str, &str)] = &[
    (
        "pnpm-lock.yaml",
        "pnpm install --frozen-lockfile",
        "pnpm test",
    ),
    (".yarnrc.yml", "yarn install --immutable", "yarn test"),
    ("yarn.lock", "yarn install --frozen-lockfile", "yarn test"),
    ("bun.lock", "bun install --frozen-lockfile", "bun run test"),
    ("bun.lockb", "bun install --frozen-lockfile", "bun run test"),
    ("package-lock.json", "npm ci", "npm test"),
    ("npm-shrinkwrap.json", "npm ci", "npm test"),
];
/// Likewise. Packages are fetched by the set-up, since some agents run their commands offline.
const BUILD_TOOLS: &[(&str, &str, &str)] = &[
    ("Cargo.toml", "cargo fetch", "cargo test --workspace"),
    ("go.mod", "go mod download", "go test ./..."),
    ("gradlew", "", "./gradlew test"),
    ("build.gradle", "", "gradle test"),
    ("build.gradle.kts", "", "gradle test"),
    ("mvnw", "", "./mvnw --batch-mode test"),
    ("pom.xml", "", "mvn --batch-mode test"),
    ("mix.exs", "mix deps.get", "mix test"),
    ("deno.json", "", "deno test --allow-all"),
    ("Package.swift", "", "swift test"),
    (".rspec", "bundle install", "bundle exec rspec"),
    ("Rakefile", "bundle install", "bundle exec rake test"),
    ("phpunit.xml", "composer install", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "composer install", "vendor/bin/phpunit"),
];
const SCRIPTS: &str = "test.sh check.sh run-tests.sh run_tests.sh script/test scripts/test scripts/test.sh scripts/check \
    scripts/check.sh";
const REQUIREMENTS: [&str; 3] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Testing {
    /// Empty if only the set-up could be told.
    pub check: Vec<String>,
    pub setup: Vec<String>,
}

struct Root<'a> {
    files: &'a dyn Files,
    is_installed: &'a dyn Fn(&str) -> bool,
}

impl Testing {
    pub(crate) fn of(files: &dyn Files, is_installed: &dyn Fn(&str) -> bool) -> Option<Self> {
        let root = Root {
            files,
            is_installed,
        };
        let languages = [root.node(), root.build_tool(), root.python(), root.dotnet()];
        // A package.json with no tests may only hold another language's tooling.
        let language = languages
            .into_iter()
            .flatten()
            .min_by_key(|it| it.check.is_empty());
        let Self { check, setup } = language.unwrap_or_default();
        let check = root
            .goal()
            .or(Some(check).filter(|it| !it.is_empty()))
            .or_else(|| root.script());
        (check.is_some() || !setup.is_empty()).then(|| Self {
            check: check.unwrap_or_default(),
            setup,
        })
    }

    fn new(setup: &str, check: &str) -> Self {
        Self {
            check: words(check),
            setup: words(setup),
        }
    }
}

impl Root<'_> {
    fn goal(&self) -> Option<Vec<String>> {
        GOALS_IN.iter().find_map(|(file, program)| {
            let mut makefile = Makefile::default();
            makefile.read(&self.text(file)?);
            let targets = || makefile.rules.iter().flat_map(|rule| &rule.targets);
            let goal = GOALS
                .iter()
                .find(|goal| targets().any(|target| target == *goal))?;
            Some(words(&format!("{program} {goal}")))
        })
    }

    fn script(&self) -> Option<Vec<String>> {
        let script = SCRIPTS.split_whitespace().find(|script| self.has(script))?;
        let has_interpreter = self.text(script)?.starts_with("#!");
        Some(words(&if has_interpreter {
            format!("./{script}")
        } else {
            format!("sh {script}")
        }))
    }

    fn node(&self) -> Option<Testing> {
        let package: Value = serde_json::from_str(&self.text("package.json")?).ok()?;
        let lists = ["dependencies", "devDependencies"].map(|list| package[list].as_object());
        let has_packages = lists.into_iter().flatten().any(|list| !list.is_empty())
            || !package["workspaces"].is_null();
        let (setup, check) = match LOCKED_PACKAGES.iter().find(|(file, ..)| self.has(file)) {
            Some((_, setup, check)) => (*setup, *check),
            None if has_packages => ("npm install --no-package-lock", "npm test"),
            None => ("", "npm test"),
        };
        // `npm init` writes a script that says this, and fails.
        let has_tests = package["scripts"]["test"]
            .as_str()
            .is_some_and(|it| !it.contains("no test specified"));
        Some(Testing::new(setup, if has_tests { check } else { "" }))
    }

    fn build_tool(&self) -> Option<Testing> {
        let (_, setup, check) = BUILD_TOOLS.iter().find(|(file, ..)| self.has(file))?;
        Some(Testing::new(setup, check))
    }

    fn dotnet(&self) -> Option<Testing> {
        let is_project = |path: &String| {
            !path.contains('/')
                && [".sln", ".slnx", ".csproj"]
                    .iter()
                    .any(|it| path.ends_with(it))
        };
        self.files
            .paths()
            .iter()
            .any(is_project)
            .then(|| Testing::new("dotnet restore", "dotnet test"))
    }

    fn python(&self) -> Option<Testing> {
        let is_test = |path: &&String| {
            let name = name_of(path);
            name.ends_with("_test.py") || name.starts_with("test") && name.ends_with(".py")
        };
        let tests = || self.files.paths().iter().filter(is_test);
        let first = tests().min_by_key(|path| path.matches('/').count())?;
        let project = self.text("pyproject.toml").unwrap_or_default();
        // unittest would find none of pytest's plain functions, and could pass for that.
        let is_unittest = |path: &String| {
            name_of(path).starts_with("test")
                && self.text(path).is_some_and(|it| it.contains("TestCase"))
        };
        let uses_pytest = project.contains("pytest")
            || self.has("pytest.ini")
            || !tests().take(20).all(is_unittest);
        let runner = match first.split_once('/') {
            _ if uses_pytest => "-m pytest".to_owned(),
            Some((folder @ ("test" | "tests"), _))
                if !self.has(&format!("{folder}/__init__.py")) =>
            {
                format!("-m unittest discover -s {folder}")
            }
            _ => "-m unittest discover".to_owned(),
        };
        if self.has("uv.lock") {
            return Some(Testing::new(
                "uv sync --frozen --all-extras",
                &format!("uv run --no-sync python {runner}"),
            ));
        }
        if self.has("poetry.lock") {
            return Some(Testing::new(
                "poetry install",
                &format!("poetry run python {runner}"),
            ));
        }
        let mut wanted = self.python_packages(&project);
        if wanted.is_empty() && (!uses_pytest || (self.is_installed)("pytest")) {
            return Some(Testing::new("", &format!("python3 {runner}")));
        }
        wanted.extend(uses_pytest.then(|| "pytest".to_owned()));
        let setup = format!(
            "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q {}",
            wanted.join(" ")
        );
        Some(Testing {
            setup: vec!["sh".to_owned(), "-c".to_owned(), setup],
            check: words(&format!(".venv/bin/python {runner}")),
        })
    }

    /// As pip's arguments.
    fn python_packages(&self, pyproject: &str) -> Vec<String> {
        let lists = REQUIREMENTS.iter().filter(|file| self.has(file));
        let mut wanted = Vec::from_iter(lists.map(|file| format!("-r {file}")));
        let settings: Value = toml::from_str(pyproject).unwrap_or_default();
        let project = &settings["project"];
        let extra = ["test", "tests", "dev"]
            .into_iter()
            .find(|name| project["optional-dependencies"][name].is_array());
        let has_packages = project["dependencies"]
            .as_array()
            .is_some_and(|list| !list.is_empty());
        let is_in_src = project.is_object()
            && self
                .files
                .paths()
                .iter()
                .any(|path| path.starts_with("src/"));
        match extra {
            Some(extra) => wanted.push(format!("-e '.[{extra}]'")),
            None if has_packages || is_in_src || self.has("setup.py") => {
                wanted.push("-e .".to_owned())
            }
            None => {}
        }
        wanted
    }

    fn has(&self, wanted: &str) -> bool {
        self.files.paths().iter().any(|path| path == wanted)
    }

    fn text(&self, path: &str) -> Option<String> {
        self.has(path).then(|| self.files.text(path))?
    }
}

fn words(command: &str) -> Vec<String> {
    command.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Listed<'a>(Vec<String>, &'a [(&'a str, &'a str)]);

    impl Files for Listed<'_> {
        fn paths(&self) -> &[String] {
            &self.0
        }

        fn text(&self, path: &str) -> Option<String> {
            Some(self.1.iter().find(|(name, _)| *name == path)?.1.to_owned())
        }
    }

    #[test]
    fn each_kind_of_project_gets_its_own_commands() {
        let tested = (
            "package.json",
            r#"{"scripts":{"test":"jest"},"devDependencies":{"jest":"1"}}"#,
        );
        let untested = (
            "package.json",
            r#"{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}"#,
        );
        let unittest = ("tests/test_a.py", "class A(unittest.TestCase): pass");
        let pytest = ("tests/test_b.py", "def test_b(): pass");
        let cases: &[(&[(&str, &str)], &str)] = &[
            (&[tested, ("package-lock.json", "")], "npm ci; npm test"),
            (&[tested], "npm install --no-package-lock; npm test"),
            (
                &[tested, ("pnpm-lock.yaml", ""), ("package-lock.json", "")],
                "pnpm install --frozen-lockfile; pnpm test",
            ),
            (
                &[tested, ("yarn.lock", ""), (".yarnrc.yml", "")],
                "yarn install --immutable; yarn test",
            ),
            (
                &[
                    tested,
                    ("yarn.lock", ""),
                    ("Makefile", "all:\ncheck: all\n\tyarn test"),
                ],
                "yarn install --frozen-lockfile; make check",
            ),
            (
                &[untested, ("Cargo.toml", ""), ("Makefile", "build:\n\tcc")],
                "cargo fetch; cargo test --workspace",
            ),
            (
                &[("go.mod", ""), ("test.sh", "")],
                "go mod download; go test ./...",
            ),
            (&[unittest], "; python3 -m unittest discover -s tests"),
            (&[unittest, pytest], "; python3 -m pytest"),
            (
                &[pytest, ("uv.lock", "")],
                "uv sync --frozen --all-extras; uv run --no-sync python -m pytest",
            ),
            (
                &[pytest, ("requirements.txt", "")],
                "install -q -r requirements.txt pytest; .venv/bin/python -m pytest",
            ),
            (
                &[
                    pytest,
                    (
                        "pyproject.toml",
                        "[project.optional-dependencies]\ntest = []",
                    ),
                ],
                "-e '.[test]' pytest; .venv/bin/python -m pytest",
            ),
            (&[("check.sh", "#!/bin/bash")], "; ./check.sh"),
            (&[untested, ("package-lock.json", "")], "npm ci; "),
            (&[untested, ("web/Cargo.toml", "")], "nothing"),
            (&[("package.json", "{")], "nothing"),
        ];
        for &(files, wanted) in cases {
            let files = Listed(
                files.iter().map(|(path, _)| (*path).to_owned()).collect(),
                files,
            );
            let found = Testing::of(&files, &|_| true)
                .map(|it| format!("{}; {}", it.setup.join(" "), it.check.join(" ")));
            let found = found.as_deref().unwrap_or("nothing");
            assert!(found.ends_with(wanted), "{wanted}: {found}");
        }
    }
}
