//! Follows the check through goals, packages' scripts and script files, to all that it runs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use scrumline_core::runs::Paths;
use serde_json::Value;

use super::commands::{Scripts, commands, is_among, name_of};
use super::files::Files;
use super::kinds::Kind;
use super::makefile::Makefile;

/// Of each kind, nearest to the root first.
const MOST_FILES_READ: usize = 200;

const MAKEFILES: &str = "Makefile makefile GNUmakefile justfile Justfile .justfile";
const PACKAGES: &str = "package.json composer.json";
/// Other tools' files, in which any word may name a script.
const OTHER_RECIPES: &str =
    "tox.ini noxfile.py pyproject.toml Rakefile Taskfile.yml Makefile.toml CMakeLists.txt pom.xml
    build.gradle build.gradle.kts Directory.Build.targets phpunit.xml phpunit.xml.dist .rspec";
const OTHER_RECIPE_STARTS: &str = "jest.config. vitest.config. .mocharc playwright.config.";

const SHELL_ENDINGS: &str = "sh bash zsh ps1 bat";
const SCRIPT_ENDINGS: &str = "js mjs cjs ts mts py rb pl php";
const TOOL_FOLDERS: &str = "script scripts ci .ci tools tooling hack build-aux xtask";
const TOOL_WORDS: &str =
    "test tests check checks lint run runner ci verify setup bootstrap harness";
const PRODUCT_FOLDERS: &str = "src lib app dist";

#[derive(Default)]
pub(super) struct Reach {
    pub scripts: Scripts,
    /// Every word that may name a program.
    pub programs: BTreeSet<String>,
    /// Script and settings files, whether they exist or not.
    named: BTreeMap<String, Kind>,
    /// By wildcard.
    included: Paths,
    /// Goals that make would take for done if a file had their name.
    goals_like_files: BTreeSet<String>,
}

/// Who names a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Namer {
    /// The check, or a recipe that it runs.
    Recipe,
    /// A script, which as often runs the product as another tool.
    Script,
}

/// A word of a command, and what the command does with it.
#[derive(Clone, Copy)]
struct Mention<'a> {
    word: &'a str,
    namer: Namer,
    is_run: bool,
    is_settings: bool,
    is_observed: bool,
    is_for_make: bool,
}

/// Words that others may end with, as `--config=a.js` does with `a.js`.
struct Endings<'a> {
    words: HashSet<&'a str>,
    lengths: BTreeSet<usize>,
}

struct Follower<'a> {
    files: &'a dyn Files,
    paths: HashSet<&'a str>,
    reach: Reach,
    /// By folder.
    makefiles: BTreeMap<String, Makefile>,
    goals: BTreeSet<String>,
    /// Packages' scripts that have not been reached.
    unreached: Vec<PackageScript>,
    /// Where a command may have gone with `cd`.
    folders: BTreeSet<String>,
}

struct PackageScript {
    folder: String,
    name: String,
    text: String,
}

impl Reach {
    pub fn of(check: &[&[String]], files: &dyn Files) -> Self {
        let mut follower = Follower {
            files,
            paths: files.paths().iter().map(String::as_str).collect(),
            reach: Self::default(),
            makefiles: BTreeMap::new(),
            goals: BTreeSet::new(),
            unreached: Vec::new(),
            folders: BTreeSet::from([String::new()]),
        };
        for path in nearest(files, |name| is_among(name, MAKEFILES)) {
            follower.read_makefile(path, folder_of(path));
        }
        for path in nearest(files, |name| is_among(name, PACKAGES)) {
            follower.read_package(path);
        }
        let is_other = |name: &str| {
            is_among(name, OTHER_RECIPES)
                || OTHER_RECIPE_STARTS
                    .split(' ')
                    .any(|start| name.starts_with(start))
        };
        for path in nearest(files, is_other) {
            follower.read_other(path);
        }
        for manifest in nearest(files, |name| name == "Cargo.toml") {
            let build_script = joined(folder_of(manifest), "build.rs");
            follower
                .reach
                .named
                .extend(build_script.map(|path| (path, Kind::Whole)));
        }
        for command in check {
            follower.follow(&command.join(" "), "", Namer::Recipe);
        }
        // The check may be a script that is kept elsewhere, and this is what it would run.
        follower.make("test");
        while let Some(place) = follower
            .unreached
            .iter()
            .position(|script| follower.reach.scripts.include(&script.name))
        {
            let script = follower.unreached.swap_remove(place);
            follower.follow(&script.text, &script.folder, Namer::Recipe);
        }
        follower.reach
    }

    pub fn kind_of(&self, path: &str) -> Option<Kind> {
        let included = || self.included.cover(path).then_some(Kind::Whole);
        self.named.get(path).copied().or_else(included)
    }

    /// Whether the path makes a file or folder with a goal's name, where there was none.
    pub fn is_mistaken_for_goal(&self, path: &str, before: &dyn Files) -> bool {
        self.goals_like_files.iter().any(|goal| {
            let is_at_goal = |path: &str| {
                path.strip_prefix(goal.as_str())
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            is_at_goal(path) && !before.paths().iter().any(|old| is_at_goal(old))
        })
    }
}

impl Follower<'_> {
    /// An included file's paths are read from the `folder` of the one that includes it.
    fn read_makefile(&mut self, path: &str, folder: &str) {
        if self
            .reach
            .named
            .insert(path.to_owned(), Kind::Make)
            .is_some()
        {
            return;
        }
        let makefile = self.makefiles.entry(folder.to_owned()).or_default();
        makefile.read(&self.files.text(path).unwrap_or_default());
        let includes = std::mem::take(&mut makefile.includes).join(" ");
        let includes = makefile
            .expand(&includes)
            .replace("$(wildcard", "")
            .replace(')', "");
        for command in std::mem::take(&mut makefile.always) {
            self.follow(&command, folder, Namer::Script);
        }
        let patterns = includes
            .split_whitespace()
            .filter_map(|word| joined(folder, word)?.parse().ok());
        let included = Paths(patterns.collect());
        let files = self.files;
        for path in files.paths().iter().filter(|path| included.cover(path)) {
            self.read_makefile(path, folder);
        }
        self.reach.included.0.extend(included.0);
    }

    fn read_package(&mut self, path: &str) {
        let package: Value =
            serde_json::from_str(&self.files.text(path).unwrap_or_default()).unwrap_or_default();
        for (name, script) in package["scripts"].as_object().into_iter().flatten() {
            let lines = script
                .as_array()
                .map_or(std::slice::from_ref(script), Vec::as_slice);
            self.unreached.push(PackageScript {
                folder: folder_of(path).to_owned(),
                name: name.clone(),
                text: Vec::from_iter(lines.iter().filter_map(Value::as_str)).join("\n"),
            });
        }
        for runner in ["jest", "mocha", "ava"] {
            self.follow(&package[runner].to_string(), folder_of(path), Namer::Script);
        }
    }

    fn read_other(&mut self, path: &str) {
        let text = self.files.text(path).unwrap_or_default();
        self.follow(
            &text.replace(['<', '>', '='], " "),
            folder_of(path),
            Namer::Script,
        );
    }

    fn follow(&mut self, text: &str, folder: &str, namer: Namer) {
        let text = text.replace("\\\n", " ");
        for command in commands(&text) {
            self.folders
                .extend(command.folders().filter_map(|inner| joined(folder, inner)));
            self.reach
                .programs
                .extend(command.words.iter().map(|word| name_of(word).to_owned()));
            self.reach
                .scripts
                .0
                .extend(command.scripts().into_iter().map(str::to_owned));
            for module in command.modules().map(|module| module.replace('.', "/")) {
                for ending in [".py", "/__init__.py", "/__main__.py"] {
                    let files = self.places(&format!("{module}{ending}"), folder);
                    let new = files
                        .into_iter()
                        .filter(|path| !self.paths.contains(path.as_str()));
                    self.reach.named.extend(new.map(|path| (path, Kind::Whole)));
                }
            }
            let goals = command.goals();
            let programs = Endings::of(command.programs());
            let settings = Endings::of(command.settings());
            for word in &command.words {
                let mention = Mention {
                    word,
                    namer,
                    is_run: programs.end(word),
                    is_settings: settings.end(word),
                    is_observed: command.is_observed,
                    is_for_make: goals.is_some(),
                };
                for path in self.places(word.rsplit('=').next().unwrap_or(word), folder) {
                    self.consider(path, mention);
                }
            }
            for goal in goals
                .into_iter()
                .flat_map(|goals| self.or_default(goals))
                .collect::<Vec<_>>()
            {
                self.make(&goal);
            }
        }
    }

    /// Notes a file that a word of a command may name, if it is a tool and not what is tested.
    fn consider(&mut self, path: String, mention: Mention) {
        let Mention {
            word,
            namer,
            is_run,
            is_settings,
            is_observed,
            is_for_make,
        } = mention;
        let ending = name_of(&path)
            .rsplit_once('.')
            .map_or("", |(_, ending)| ending);
        let is_shell = is_among(ending, SHELL_ENDINGS);
        let is_there = self.paths.contains(path.as_str());
        let is_script = is_shell
            || is_among(ending, SCRIPT_ENDINGS)
            || is_run && word.contains('/') && ending.is_empty();
        let is_product =
            is_observed || is_among(path.split('/').next().unwrap_or_default(), PRODUCT_FOLDERS);
        let is_tool = match namer {
            Namer::Recipe if is_run && (is_there || is_script) => {
                !is_product || looks_like_tool(&path)
            }
            Namer::Recipe if is_there && is_settings => true,
            _ => {
                (is_script || is_settings && is_there)
                    && looks_like_tool(&path)
                    && !is_test_case(&path)
            }
        };
        if !is_tool || self.reach.named.contains_key(&path) {
            return;
        }
        if is_settings && is_for_make {
            return self.read_makefile(&path, folder_of(&path));
        }
        let stem = name_of(&path).split('.').next().unwrap_or_default();
        let holds_tests =
            is_test_case(&path) || is_among(stem, "test tests") && !is_in_tool_folder(&path);
        let kind = if holds_tests && is_among(ending, SCRIPT_ENDINGS) {
            Kind::Tests
        } else {
            Kind::Whole
        };
        self.reach.named.insert(path.clone(), kind);
        if is_there && let Some(text) = self.files.text(&path) {
            self.follow(&text, folder_of(&path), Namer::Script);
        }
    }

    fn make(&mut self, goal: &str) {
        if !self.goals.insert(goal.to_owned()) {
            return;
        }
        let mut needed = Vec::new();
        let mut recipes = Vec::new();
        for (folder, makefile) in &self.makefiles {
            for rule in makefile.rules_for(goal) {
                needed.extend(
                    makefile
                        .expand(&rule.needs)
                        .split_whitespace()
                        .map(|need| need.trim_matches(['(', ')']).to_owned()),
                );
                recipes.push((folder.clone(), makefile.expand(&rule.commands)));
                let is_make = ["Makefile", "makefile", "GNUmakefile"]
                    .iter()
                    .filter_map(|name| joined(folder, name))
                    .any(|path| self.paths.contains(path.as_str()));
                if is_make
                    && !makefile.is_phony(goal)
                    && rule.targets.iter().any(|target| target == goal)
                {
                    self.reach.goals_like_files.extend(joined(folder, goal));
                }
            }
        }
        for (folder, commands) in recipes {
            self.follow(&commands, &folder, Namer::Recipe);
        }
        needed.iter().for_each(|goal| self.make(goal));
    }

    fn or_default(&self, goals: Vec<&str>) -> Vec<String> {
        let goals = if goals.is_empty() {
            self.makefiles
                .values()
                .filter_map(Makefile::default_goal)
                .collect()
        } else {
            goals
        };
        goals.into_iter().map(str::to_owned).collect()
    }

    /// The paths that a word could mean. What a variable before it holds is guessed: one of the known folders.
    fn places(&self, word: &str, folder: &str) -> Vec<String> {
        let word = word.trim_start_matches(['@', '+', '-']);
        let is_variable = |start: &str| start.is_empty() || start.contains(['$', '{', '<']);
        let word = word
            .split_once('/')
            .filter(|(start, _)| is_variable(start))
            .map_or(word, |(_, rest)| rest);
        let folders = self.folders.iter().map(String::as_str).chain([folder]);
        let mut places: Vec<String> = folders.filter_map(|folder| joined(folder, word)).collect();
        // JavaScript's imports leave the ending out.
        if word.starts_with('.') {
            let spelt_out = ["js", "cjs", "mjs", "ts"]
                .iter()
                .filter_map(|ending| joined(folder, &format!("{word}.{ending}")));
            places.extend(spelt_out.filter(|path| self.paths.contains(path.as_str())));
        }
        places
    }
}

impl<'a> Endings<'a> {
    fn of(words: Vec<&'a str>) -> Self {
        Self {
            lengths: words.iter().map(|word| word.len()).collect(),
            words: words.into_iter().collect(),
        }
    }

    fn end(&self, word: &str) -> bool {
        let lengths = self.lengths.range(..=word.len());
        lengths
            .filter_map(|length| word.get(word.len() - length..))
            .any(|ending| self.words.contains(ending))
    }
}

fn nearest(files: &dyn Files, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
    let is_ours = |path: &str| {
        !path
            .split('/')
            .any(|part| is_among(part, "node_modules vendor third_party fixtures"))
    };
    let mut found: Vec<&str> = files
        .paths()
        .iter()
        .map(String::as_str)
        .filter(|path| is_wanted(name_of(path)) && is_ours(path))
        .collect();
    found.sort_by_key(|path| path.matches('/').count());
    found.truncate(MOST_FILES_READ);
    found
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `None` if it leads out of the repository.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            part => parts.push(part),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

fn is_in_tool_folder(path: &str) -> bool {
    folder_of(path)
        .split('/')
        .any(|folder| is_among(folder, TOOL_FOLDERS))
}

fn looks_like_tool(path: &str) -> bool {
    let is_product = is_among(path.split('/').next().unwrap_or_default(), PRODUCT_FOLDERS);
    let mut words = name_of(path).split(['.', '-', '_']);
    if is_product {
        words.any(|word| is_among(word, "test tests"))
    } else {
        is_in_tool_folder(path) || words.any(|word| is_among(word, TOOL_WORDS))
    }
}

fn is_test_case(path: &str) -> bool {
    let name = name_of(path);
    !is_in_tool_folder(path)
        && (name.starts_with("test_")
            || [".test.", ".spec.", "_test.", "_spec."]
                .iter()
                .any(|mark| name.contains(mark)))
}
