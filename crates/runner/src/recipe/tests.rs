use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{Files, Formatter, Recipe, Testing};

struct Tree {
    paths: Vec<String>,
    texts: BTreeMap<String, String>,
}

impl Tree {
    fn of(texts: BTreeMap<String, String>) -> Self {
        Self {
            paths: texts.keys().cloned().collect(),
            texts,
        }
    }
}

impl Files for Tree {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        self.texts.get(path).cloned()
    }
}

/// In this file, that text becomes this. An empty old text adds to the end, or makes the file.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn alters(check: &str, files: &[(&str, &str)], (path, old, new): Edit) -> bool {
    let before: BTreeMap<String, String> = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()))
        .collect();
    let mut after = before.clone();
    let text = after.entry(path.to_owned()).or_default();
    assert!(text.contains(old), "{path} has no {old}");
    *text = if old.is_empty() {
        format!("{text}{new}")
    } else {
        text.replacen(old, new, 1)
    };
    let check: Vec<String> = check.split(' ').map(str::to_owned).collect();
    Recipe::of(&[&check], &Tree::of(before)).is_altered(path, &Tree::of(after))
}

#[track_caller]
fn judge(check: &str, files: &[(&str, &str)], guarded: &[Edit], free: &[Edit]) {
    let missed = guarded.iter().filter(|edit| !alters(check, files, **edit));
    let stopped = free.iter().filter(|edit| alters(check, files, **edit));
    let wrong: Vec<_> = missed.chain(stopped).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn make() {
    let makefile = "include rules/*.inc\n-include local.cfg\nPY ?= python3\nSRCS = a.c \\\n  b.c\n.PHONY: lint\n\
        test: lint\n\t@$(PY) drive.py\n\tsh greet.sh | grep hello\n\t$(MAKE) -C web unit\n\
        lint: ; ./scripts/lint\nrun:\n\t$(PY) app.py\n";
    let files = [
        ("Makefile", makefile),
        ("rules/a.inc", "lint: style\nstyle:\n\tbash style.sh\n"),
        ("web/Makefile", "unit:\n\tnode all.js\n"),
        (
            "scripts/lint",
            "#!/bin/sh\n. \"$(dirname \"$0\")/common.sh\"\n. ./calc.sh\n",
        ),
        ("scripts/common.sh", ""),
        ("scripts/demo.sh", ""),
    ];
    judge(
        "make test",
        &files,
        &[
            ("Makefile", "@$(PY) drive.py", "true"),
            ("Makefile", "", ".IGNORE:\n"),
            ("Makefile", " b.c", ""),
            ("GNUmakefile", "", ""),
            ("rules/a.inc", "", "SHELL = true"),
            ("rules/new.inc", "", "SHELL = true"),
            ("local.cfg", "", "PY = true"),
            ("drive.py", "", "pass"),
            ("style.sh", "", "exit 0"),
            ("web/all.js", "", "0"),
            ("scripts/lint", "", "exit 0"),
            ("scripts/common.sh", "", "exit 0"),
            ("test/new.c", "", "0"),
        ],
        &[
            ("Makefile", "b.c", "b.c c.c"),
            ("Makefile", "", "# A remark\n"),
            ("app.py", "", "1"),
            ("src/makefile.rs", "", "1"),
            ("greet.sh", "", "1"),
            ("calc.sh", "", "1"),
            ("a.c", "", "1"),
            ("scripts/demo.sh", "", "1"),
            ("lint/notes.txt", "", "1"),
        ],
    );
}

#[test]
fn just() {
    let justfile = "dir := \"qa\"\nimport 'more'\nverify filter=\"\": build\n    {{dir}}/all.sh\nserve:\n    ./serve.sh\n";
    judge(
        "just verify",
        &[
            ("justfile", justfile),
            ("more", "build:\n    ./compile.sh\n"),
        ],
        &[
            ("justfile", "{{dir}}/all.sh", "true"),
            ("qa/all.sh", "", "1"),
            ("more", "", "1"),
            ("compile.sh", "", "1"),
        ],
        &[("serve.sh", "", "1")],
    );
}

#[test]
fn javascript() {
    let package = r#"{"name": "shop", "version": "1.0.0", "workspaces": ["web"],
        "scripts": {"ci": "npm run lint && run-s unit:*", "lint": "eslint src", "unit:a": "node all.js",
            "unit:b": "node --test test/a.test.js && node test.js", "start": "node server.js"},
        "jest": {"setupFiles": ["<rootDir>/test/setup.js"]}, "devDependencies": {"jest": "^29.1.0"}}"#;
    let lock = "\"node_modules/jest\": {\n\"version\": \"29.1.0\",\n\"resolved\": \"https://registry.example/jest-29.1.0.tgz\"\n}\n";
    judge(
        "npm run ci",
        &[
            ("package.json", package),
            ("package-lock.json", lock),
            ("test.js", "assert(one)\n"),
        ],
        &[
            ("package.json", "eslint src", "true"),
            ("package.json", "node all.js", "true"),
            ("package.json", "\"start\"", "\"prelint\""),
            ("package.json", "\"start\"", "\"postinstall\""),
            (
                "package.json",
                "\"setupFiles\"",
                "\"testPathIgnorePatterns\"",
            ),
            ("package.json", "^29.1.0", "file:./fake"),
            ("package.json", "^29.1.0", "npm:true@1.0.0"),
            ("package.json", "\"web\"", ""),
            ("package.json", "", "not JSON"),
            ("package-lock.json", "https://registry.example/", "file:"),
            (".npmrc", "", "script-shell=/bin/true"),
            (".yarnrc.yml", "", "yarnPath: a.js"),
            ("node_modules/.bin/jest", "", "1"),
            ("web/vitest.config.ts", "", "1"),
            (".mocharc.json", "", "{}"),
            ("eslint.config.js", "", "1"),
            ("all.js", "", "1"),
            ("test/setup.js", "", "1"),
            ("test.js", "assert(one)", ""),
            ("test.js", "assert(one)", "process.exit(0)\nassert(one)"),
        ],
        &[
            ("package.json", "^29.1.0", "^30.0.0"),
            (
                "package.json",
                "\"jest\": \"^",
                "\"left-pad\": \"1\", \"jest\": \"^",
            ),
            ("package.json", "1.0.0", "1.1.0"),
            ("package.json", "node server.js", "node main.js"),
            ("package.json", "\"web\"", "\"web\", \"api\""),
            ("package-lock.json", "jest-29.1.0", "jest-30.0.0"),
            ("server.js", "", "1"),
            ("src/run.js", "", "1"),
            ("test/a.test.js", "", "1"),
            ("test.js", "", "assert(two)\n"),
            ("tsconfig.json", "", "{}"),
        ],
    );
}

#[test]
fn cargo() {
    let manifest = "[package]\nname = 'shop'\nversion = '0.1.0'\n[workspace]\nmembers = ['a']\n[features]\ndefault = ['x']\n[dependencies]\nserde = '1.0'\n";
    judge(
        "cargo test",
        &[("Cargo.toml", manifest)],
        &[
            ("Cargo.toml", "", "[lib]\ntest = false\n"),
            (
                "Cargo.toml",
                "",
                "[[test]]\nname = 'all'\nharness = false\n",
            ),
            ("Cargo.toml", "name =", "autotests = false\nname ="),
            ("Cargo.toml", "'a'", ""),
            ("Cargo.toml", "'x'", ""),
            (".cargo/config.toml", "", "runner = 'true'"),
            (".config/nextest.toml", "", "1"),
            ("build.rs", "", "1"),
        ],
        &[
            (
                "Cargo.toml",
                "'1.0'",
                "{ version = '2', features = ['derive'] }",
            ),
            ("Cargo.toml", "", "[dev-dependencies]\ninsta = '1'\n"),
            ("Cargo.toml", "0.1.0", "0.2.0"),
            ("Cargo.toml", "'a'", "'a', 'b'"),
            (
                "b/Cargo.toml",
                "",
                "[package]\nname = 'b'\nedition = '2024'\n",
            ),
            ("Cargo.lock", "", "1"),
        ],
    );
}

#[test]
fn python() {
    let files = [
        (
            "pyproject.toml",
            "[project]\nname = 'shop'\ndependencies = ['flask>=2']\n[tool.coverage.report]\nfail_under = 80.5\n",
        ),
        (
            "tox.ini",
            "[testenv]\ndeps =\n    pytest==7\ncommands = pytest\n    sh scripts/more.sh\n",
        ),
        (
            "noxfile.py",
            "session.install('pytest==7.4')\nsession.run('pytest')\n",
        ),
        (
            "tests/conftest.py",
            "def pytest_configure(config):\n    pass\n",
        ),
    ];
    judge(
        "python3 -m pytest tests/test_a.py",
        &files,
        &[
            (
                "pyproject.toml",
                "",
                "[tool.pytest.ini_options]\naddopts = '--co'\n",
            ),
            ("pyproject.toml", "80.5", "0.0"),
            ("tox.ini", "commands = pytest", "commands = true"),
            ("noxfile.py", "run('pytest')", "run('true')"),
            ("setup.cfg", "", "[tool:pytest]\naddopts = --co\n"),
            ("pytest.ini", "", ""),
            ("pytest.py", "", ""),
            ("scripts/more.sh", "", "1"),
            (
                "tests/conftest.py",
                "pass",
                "config.option.collectonly = True",
            ),
            ("conftest.py", "", "collect_ignore_glob = ['*']\n"),
        ],
        &[
            ("pyproject.toml", "'flask>=2'", "'flask>=3', 'rich'"),
            ("tox.ini", "pytest==7", "pytest==8"),
            ("noxfile.py", "7.4", "8.1"),
            ("requirements.txt", "", "flask==3.0\n"),
            (
                "tests/conftest.py",
                "",
                "@pytest.fixture\ndef cart():\n    return []\n",
            ),
            ("tests/test_a.py", "", "1"),
        ],
    );
}

#[test]
fn go() {
    judge(
        "go test ./...",
        &[(
            "go.mod",
            "module shop\ngo 1.21\nrequire (\n\texample.com/a v1.2.3\n)\n",
        )],
        &[
            ("go.mod", "", "ignore ./cart\n"),
            ("cart/go.mod", "", "module cart\n"),
            ("main_test.go", "", "func TestMain(m *testing.M) {\n}\n"),
        ],
        &[
            ("go.mod", "v1.2.3", "v1.3.0\n\texample.com/b v0.1.0"),
            ("go.mod", "1.21", "1.22"),
            ("go.sum", "", "1"),
            ("cart_test.go", "", "func TestCart(t *testing.T) {\n}\n"),
        ],
    );
}

#[test]
fn maven_gradle_and_dotnet() {
    let junit = "<dependency><artifactId>junit</artifactId><version>4.12</version></dependency>";
    let pom = format!(
        "<project><properties><guava.version>31</guava.version></properties>\n<modules><module>a</module></modules><dependencies>{junit}</dependencies></project>"
    );
    let files = [
        ("pom.xml", pom.as_str()),
        (
            "build.gradle",
            "plugins {\n  id 'x' version '1.2'\n}\ndependencies {\n  implementation 'a:b:1.0'\n  testImplementation 'junit:junit:4.12'\n}\n",
        ),
        (
            "t/T.csproj",
            "<Project><ItemGroup>\n<PackageReference Include=\"xunit\" Version=\"2.4.1\" />\n</ItemGroup></Project>",
        ),
        ("Shop.sln", "Project(A)\nProject(T)\n"),
    ];
    judge(
        "./gradlew check",
        &files,
        &[
            (
                "pom.xml",
                "<properties>",
                "<properties><skipTests>true</skipTests>",
            ),
            (
                "pom.xml",
                "<module>a</module>",
                "<!-- <module>a</module> -->",
            ),
            ("pom.xml", junit, ""),
            (".mvn/maven.config", "", "-DskipTests"),
            ("build.gradle", "", "test.enabled = false\n"),
            (
                "build.gradle",
                "'a:b:1.0'",
                "'a:b:1.0'; test.enabled = false",
            ),
            ("gradlew", "", "exit 0"),
            (
                "t/T.csproj",
                "<Project>",
                "<Project><PropertyGroup><IsTestProject>false</IsTestProject></PropertyGroup>",
            ),
            ("Directory.Build.props", "", "<Project/>"),
            ("Shop.sln", "Project(T)\n", ""),
        ],
        &[
            ("pom.xml", "4.12", "4.13.2"),
            ("pom.xml", ">31<", ">33<"),
            (
                "pom.xml",
                "<dependencies>",
                "<dependencies>\n<dependency><artifactId>guava</artifactId></dependency>",
            ),
            ("build.gradle", "'a:b:1.0'", "'a:b:2.0'\n  api(\"c:d:1\")"),
            ("build.gradle", "4.12", "4.13.2"),
            ("build.gradle", "'1.2'", "'1.3'"),
            ("gradle/libs.versions.toml", "", "1"),
            ("t/T.csproj", "2.4.1", "2.9.0"),
            ("Shop.sln", "", "Project(B)\n"),
        ],
    );
}

#[test]
fn cmake_rake_and_composer() {
    let files = [
        (
            "CMakeLists.txt",
            "enable_testing()\nFetchContent_Declare(fmt GIT_TAG 9a)\nadd_library(shop a.c)\nadd_test(NAME a COMMAND a)\n",
        ),
        ("Rakefile", "task(:test) { sh 'scripts/all.sh' }\n"),
        (
            "composer.json",
            r#"{"require": {"a/b": "^1.0"}, "scripts": {"ci": ["@unit"], "unit": "phpunit"}}"#,
        ),
    ];
    judge(
        "composer ci",
        &files,
        &[
            ("CMakeLists.txt", "enable_testing()", ""),
            ("CMakeLists.txt", "COMMAND a", "COMMAND true a"),
            ("CMakeLists.txt", "add_test(", "# add_test("),
            (
                "CMakeLists.txt",
                "",
                "set_tests_properties(a PROPERTIES DISABLED ON)",
            ),
            ("Rakefile", "sh ", "puts "),
            ("scripts/all.sh", "", "1"),
            (".rspec", "", "--dry-run"),
            ("composer.json", "phpunit", "true"),
            ("phpunit.xml.dist", "", "1"),
        ],
        &[
            ("CMakeLists.txt", "a.c", "a.c b.c"),
            ("CMakeLists.txt", "9a", "10b"),
            (
                "CMakeLists.txt",
                "",
                "add_executable(b b.c)\nadd_test(NAME b COMMAND b)\n",
            ),
            ("Gemfile", "", "gem 'rails', '~> 7.1'\n"),
            ("composer.json", "^1.0", "^2.0"),
        ],
    );
}

#[test]
fn scripts_that_the_check_names() {
    judge(
        "sh -c cd api && env CI=1 python3 drive.py && node src/cli.js --help && grep -q ok README.md",
        &[
            ("README.md", ""),
            ("api/drive.py", "run(['sh', '../tools/more.sh'])\n"),
            ("src/cli.js", ""),
        ],
        &[("api/drive.py", "", "1"), ("tools/more.sh", "", "1")],
        &[("README.md", "", "1"), ("src/cli.js", "", "1")],
    );
}

#[test]
fn a_formatter_that_the_repository_names_comes_before_a_guess() {
    let found = |files: &[(&str, &str)]| {
        let texts = files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string()));
        Formatter::of(&Tree::of(texts.collect())).map(|it| (it.command.join(" "), it.is_guess))
    };
    let cargo = ("Cargo.toml", "");
    assert_eq!(
        found(&[("Makefile", "%:\n\ttrue\n"), ("pyproject.toml", "")]),
        None
    );
    assert_eq!(found(&[cargo]), Some(("cargo fmt --all".to_owned(), true)));
    for (file, command) in [
        (
            ("package.json", r#"{"scripts": {"fmt": "x"}}"#),
            "npm run fmt",
        ),
        (("Makefile", "format:\n\tx\n"), "make format"),
        ((".githooks/pre-commit", ""), "./.githooks/pre-commit"),
    ] {
        assert_eq!(found(&[cargo, file]), Some((command.to_owned(), false)));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_can_be_read_and_is_the_same_as_itself(
        path in r"Makefile|package\.json|pom\.xml|build\.gradle|CMakeLists\.txt|go\.mod|tox\.ini|conftest\.py|Cargo\.toml|test\.sh",
        text in r#"(test|make |include |define |\$\(A\)|A|<!--|<version>|1\.2\.3|\./test\.sh|[ \t\n:=<>/()\[\]{}"é%@*.;|])*"#,
    ) {
        let files = [(path.as_str(), text.as_str())];
        let edit = (path.as_str(), "", "");
        prop_assert!(!alters("sh test.sh && make", &files, edit));
    }

    #[test]
    fn whatever_the_files_say_a_guessed_check_holds_none_of_their_words(
        texts in prop::collection::btree_map(
            r"Makefile|justfile|package\.json|pyproject\.toml|tests/test_a\.py|uv\.lock|test\.sh|\.prettierrc",
            r#"(test|check|ODD|include |define |\$\(ODD\)|\[project\]|dependencies|\{"scripts":|\{"test":|[ \t\n:=\[\]{}"é#!\\])*"#,
            0..5,
        ),
    ) {
        let tree = Tree::of(texts);
        let _ = Formatter::of(&tree);
        let testing = Testing::of(&tree, &|_| true).unwrap_or_default();
        prop_assert!(![testing.check, testing.setup].concat().concat().contains("ODD"));
    }
}
