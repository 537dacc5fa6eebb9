//! Everything at once: a sandbox, npm or Cargo, a changelog, LFS, a flaky test, and a forge with a required check.
//!
//! With `SCRUMLINE_TEST_TRIAL=full` there are 24 stories, and packages from the registries that this machine is set
//! up for. Otherwise there are 3, and nothing leaves the machine.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use scrumline_standins::forge::{Check, Kind, Outcome};

use super::setting::Forged;
use crate::runner::shop::{Shop, numbers};

/// A team with no history may commit no more points. The rest is Overflow.
const COMMITTED: u32 = 13;
const FOR_REGISTRIES: [&str; 4] = [
    "HOME",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
];

/// Each is a shell script, but for the settings.
struct Project {
    files: &'static str,
    /// Adds packages from the registry, and a test that uses them.
    packages: &'static str,
    lock: &'static str,
    setup: &'static str,
    check: &'static str,
    /// Writes story number `$N`, and its test.
    story: &'static str,
}

const NPM: Project = Project {
    files: r#"mkdir src test; touch src/index.js; echo node_modules > .gitignore
        echo '{"name": "shop", "version": "1.0.0", "scripts": {"test": "node test/index.js"}}' > package.json
        echo 'require("fs").readdirSync(__dirname).forEach((file) => require(`./${file}`));' > test/index.js
        echo 'const test = require("node:test"), assert = require("assert"), fs = require("fs");
        test("the logo is there", () => assert.equal(fs.readFileSync("assets/logo.bin", "utf8").trim(), "logo"));
        test("timing", () => assert.ok(Math.random() >= 0.1));' > test/shop.js"#,
    packages: r#"npm install --no-audit --no-fund ms semver
        echo 'require("node:test")("packages", () => require("assert").ok(require("semver").gt("1.1.0", "1.0.0") && require("ms")("1s")));' > test/packages.js"#,
    lock: "npm install --no-audit --no-fund --no-update-notifier",
    setup: "npm ci --no-audit --no-fund --no-update-notifier --prefer-offline",
    check: "npm test --no-update-notifier",
    story: r#"echo "module.exports = (sum) => sum * $N;" > src/story$N.js
        echo "require('node:test')('story $N', () => require('assert').equal(require('../src/story$N')(1), $N));" > test/story$N.js"#,
};

const CARGO: Project = Project {
    files: r#"mkdir src; echo target > .gitignore
        printf '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n\n[dependencies]\n' > Cargo.toml
        for n in $(seq 24); do echo "pub mod story$n;"; echo '//! To be written.' > src/story$n.rs; done > src/lib.rs
        echo '#[test] fn the_logo_is_there() { assert_eq!(include_str!("../assets/logo.bin"), "logo\n"); }
        #[test] fn timing() {
            use std::hash::{BuildHasher, RandomState};
            assert_ne!(RandomState::new().hash_one(0) % 10, 0);
        }' >> src/lib.rs"#,
    packages: r#"cargo add itoa hex
        echo '#[test] fn packages() { assert_eq!(hex::encode(itoa::Buffer::new().format(7)), "37"); }' >> src/lib.rs"#,
    lock: "cargo generate-lockfile",
    setup: "cargo fetch --locked",
    check: "cargo test --offline",
    story: r#"echo "pub fn total(sum: u32) -> u32 { sum * $N }
        #[test] fn it_multiplies() { assert_eq!(total(1), $N); }" > src/story$N.rs"#,
};

/// Runs scripts as a person or the forge's machines would, outside any sandbox.
#[derive(Clone)]
struct Outside(Vec<(&'static str, String)>);

impl Outside {
    fn run(&self, folder: &Path, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(folder).env_clear();
        shell.envs(self.0.iter().cloned()).output().unwrap()
    }

    #[track_caller]
    fn must(&self, folder: &Path, script: &str) {
        let output = self.run(folder, script);
        assert!(
            output.status.success(),
            "{script}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

fn trial(project: &'static Project, kind: Kind) {
    let is_full = std::env::var("SCRUMLINE_TEST_TRIAL").is_ok_and(|size| size == "full");
    let stories = if is_full { 24 } else { 3 };
    let developer = format!(
        "set -e; N=${{KEY#APP-}}\n{}\n[ $((N % 3)) != 0 ] || echo $KEY > assets/$KEY.bin
        grep -q \"$KEY$\" CHANGELOG.md || sed -i \"/^## Unreleased/a - $KEY\" CHANGELOG.md; done_",
        project.story
    );
    let mut shop = Shop::new(&developer, "grep -q logo assets/logo.bin && approve");

    let tools = PathBuf::from(env!("CARGO")).with_file_name("");
    let mut variables = vec![(
        "PATH",
        format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()),
    )];
    if is_full {
        variables.extend(
            FOR_REGISTRIES
                .iter()
                .filter_map(|name| Some((*name, std::env::var(name).ok()?))),
        );
    } else {
        variables.push(("HOME", shop.path("../home").display().to_string()));
        shop.shell("mkdir -p ../home");
    }
    for (name, value) in &variables {
        shop.sandbox.set(name, value);
    }
    shop.sandbox.set("SCRUMLINE_NO_LOGIN", "1");
    let outside = Outside(variables);
    let packages = if is_full { project.packages } else { "" };
    outside.must(
        &shop.path("person"),
        &format!("{}\n{packages}\n{}", project.files, project.lock),
    );
    shop.push(
        "feat: open the shop",
        "git lfs install --local; git lfs track '*.bin'; mkdir assets; echo logo > assets/logo.bin
        printf '# Changelog\\n\\n## Unreleased\\n\\n## 1.0.0\\n- First\\n' > CHANGELOG.md",
    );

    shop.shell("git clone -q --no-checkout origin.git ci; cd ci; git lfs install --local; git checkout -qf main");
    let machine = shop.path("ci");
    outside.must(&machine, project.setup);
    let it = Forged::with_ci(kind, shop, move |commit| {
        let ran = outside.run(
            &machine,
            &format!(
                "git fetch -q; git checkout -qf {commit}; {} 2>&1",
                project.check
            ),
        );
        let outcome = if ran.status.success() {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        vec![Check::new(
            "test",
            outcome,
            &String::from_utf8_lossy(&ran.stdout),
        )]
    });
    let words = |command: &str| format!("{:?}", Vec::from_iter(command.split(' ')));
    it.configure(&format!(
        "runner.sandbox = 'bubblewrap'\nrunner.checks = 1\nrunner.poll = '1s'\nrepositories.app.write = ['notes']
        repositories.app.merge = 'squash'\nrepositories.app.setup = {}\nrepositories.app.check = {}",
        words(project.setup),
        words(project.check)
    ));
    it.add(stories as usize);
    let place = |number| {
        if number <= COMMITTED {
            "scope = ['**']"
        } else {
            "overflow\nscope = ['**']"
        }
    };
    it.commit(
        "one",
        7200,
        &Vec::from_iter((1..=stories).map(|number| (number, place(number)))),
    );

    let began = Instant::now();
    let report = it.sandbox.json(&["sprint", "run", "--once"])["sprints"][0].take();
    let flakes = report["flakes"].as_array().unwrap();
    let logs = it.sandbox.json(&["sprint", "log"]).to_string();
    println!(
        "{} of {stories} merged in {:.0?}: {} developer runs, {} reviews, {} checks, {} required checks, \
         {} flakes here and {} there, {} impediments, {} requests to the forge",
        numbers(&report["merged"]).len(),
        began.elapsed(),
        it.runs_of("developer"),
        it.runs_of("reviewer"),
        logs.matches("check of app").count(),
        it.forge.edit(|it| it
            .checks
            .values()
            .filter(|checks| !checks.is_empty())
            .count()),
        flakes
            .iter()
            .filter(|flake| !flake["job"].is_null())
            .count(),
        flakes.iter().filter(|flake| flake["job"].is_null()).count(),
        report["impediments"].as_array().unwrap().len(),
        it.forge.take_requests().len(),
    );
    assert_eq!(
        numbers(&report["merged"]),
        Vec::from_iter(1..=stories),
        "{report}"
    );
    assert_eq!(report["sandbox"]["mechanism"], "bubblewrap");
    let stories = stories as usize;
    assert!(
        it.runs_of("developer") <= (stories * 3).div_ceil(2),
        "{report}"
    );
    assert_eq!(it.requests(), (stories, stories));
    assert_eq!(
        it.file_on_main("CHANGELOG.md").matches("- APP-").count(),
        stories
    );
    let pulled = it.shell("cd person; git pull -q origin main; cat assets/APP-*.bin");
    assert_eq!(
        pulled
            .lines()
            .filter(|line| line.starts_with("APP-"))
            .count(),
        stories / 3
    );
}

#[test]
#[ignore = "needs bubblewrap, git-lfs and npm"]
fn good_stories_all_land_in_an_npm_project_on_github() {
    trial(&NPM, Kind::GitHub);
}

#[test]
#[ignore = "needs bubblewrap and git-lfs"]
fn good_stories_all_land_in_a_cargo_project_on_gitlab() {
    trial(&CARGO, Kind::GitLab);
}
