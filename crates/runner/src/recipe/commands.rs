//! Reads command lines loosely. It may see more than a shell would run, which costs only a person's yes.

use std::collections::{BTreeSet, HashSet};

const INTERPRETERS: &str = "sh bash dash zsh . source node nodejs tsx ts-node deno bun zx python python2 python3 ruby perl php pwsh go";
/// Words after which the program is still to come.
const PREFIXES: &str = "env exec time sudo timeout xvfb-run cross-env npx then do else if while ! run uv poetry pipenv pdm bundle";
const SETTINGS_FLAGS: &str = "-c -f -r --file --makefile --justfile --config --configuration --require --import --loader
    --rcfile --env-file --settings --init-script --project --setupFiles --test-global-setup --bootstrap";
const PACKAGE_RUNNERS: &str =
    "npm yarn pnpm bun composer run-s run-p npm-run-all concurrently turbo lerna nx wireit --run";
const MAKERS: &str = "make gmake just";

/// Scripts that a package manager runs without being asked for them by name.
const LIFECYCLE: &str =
    "test install prepare prepublish dependencies pre-install-cmd post-install-cmd pre-update-cmd
    post-update-cmd pre-autoload-dump post-autoload-dump";

/// One simple command.
pub(super) struct Command<'a> {
    pub words: Vec<&'a str>,
    /// Its output is captured or piped, as that of a program under test is.
    pub is_observed: bool,
}

/// The names of the packages' scripts that are asked for. A name may end in `*`.
#[derive(Debug, Default)]
pub(super) struct Scripts(pub BTreeSet<String>);

impl Scripts {
    pub fn include(&self, script: &str) -> bool {
        let names = [
            Some(script),
            script.strip_prefix("pre"),
            script.strip_prefix("post"),
        ];
        let asked = || {
            self.0
                .iter()
                .map(String::as_str)
                .chain(LIFECYCLE.split_whitespace())
        };
        names.into_iter().flatten().any(|name| {
            asked().any(|asked| {
                asked
                    .split_once('*')
                    .map_or(asked == name, |(start, _)| name.starts_with(start))
            })
        })
    }
}

pub(super) fn commands(text: &str) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
    {
        let mut rest = line;
        let mut opener = None;
        while !rest.is_empty() {
            let end = rest
                .find([';', '&', '|', '(', ')', '`'])
                .unwrap_or(rest.len());
            let (command, after) = rest.split_at(end);
            let words = command.split(|c: char| c.is_whitespace() || "\"',[]".contains(c));
            let is_piped =
                after.starts_with('|') && !after.starts_with("||") || command.contains('>');
            commands.push(Command {
                words: words.filter(|word| !word.is_empty()).collect(),
                is_observed: is_piped || matches!(opener, Some('(' | '`')),
            });
            opener = after.chars().next();
            rest = after.get(1..).unwrap_or_default();
        }
    }
    commands
}

impl<'a> Command<'a> {
    /// The words that would be run if they were files: the program, and an interpreter's script.
    pub fn programs(&self) -> Vec<&'a str> {
        let mut programs = Vec::new();
        let settings: HashSet<&str> = self.settings().into_iter().collect();
        for word in self
            .words
            .iter()
            .map(|word| word.trim_start_matches(['@', '+']))
        {
            let word = if word.starts_with("-.") {
                &word[1..]
            } else {
                word
            };
            if word == "--test" {
                break;
            }
            if word.starts_with('-')
                || word.contains('=')
                || word.parse::<u32>().is_ok()
                || is_among(word, PREFIXES)
            {
                continue;
            }
            programs.push(word);
            if !is_among(name_of(word), INTERPRETERS) && !settings.contains(word) {
                break;
            }
        }
        programs
    }

    /// The files that it is told to take settings or code from.
    pub fn settings(&self) -> Vec<&'a str> {
        let is_flag = |word: &str| is_among(word, SETTINGS_FLAGS);
        // For the shell's `test`, these flags ask about a file.
        let is_question = |flag: &str| {
            ["-f", "-r"].contains(&flag)
                && self
                    .words
                    .iter()
                    .take(2)
                    .any(|word| is_among(word, "test rm cp if -f -r"))
        };
        let apart = self
            .words
            .windows(2)
            .filter(|pair| is_flag(pair[0]) && !is_question(pair[0]))
            .map(|pair| pair[1]);
        let joined = self
            .words
            .iter()
            .filter_map(|word| word.split_once('='))
            .filter(|(flag, _)| is_flag(flag));
        apart.chain(joined.map(|(_, value)| value)).collect()
    }

    /// What follows `cd`, `make -C` and the like.
    pub fn folders(&self) -> impl Iterator<Item = &'a str> {
        self.after_one_of("cd pushd -C --prefix --cwd --dir")
    }

    /// What follows `python -m`, which a file of that name would stand in for.
    pub fn modules(&self) -> impl Iterator<Item = &'a str> {
        self.after_one_of("-m").filter(|_| {
            self.words
                .iter()
                .any(|word| name_of(word).starts_with("python"))
        })
    }

    /// What it asks make or just for, if it runs one of them. Empty means the first rule.
    pub fn goals(&self) -> Option<Vec<&'a str>> {
        let arguments = self.arguments_of(MAKERS)?;
        let values: HashSet<&str> = self.settings().into_iter().chain(self.folders()).collect();
        Some(arguments.filter(|word| !values.contains(word)).collect())
    }

    /// The packages' scripts that it may ask for.
    pub fn scripts(&self) -> Vec<&'a str> {
        let asked = self.arguments_of(PACKAGE_RUNNERS).into_iter().flatten();
        // Composer's scripts call each other as `@name`.
        let called = self.words.iter().filter_map(|word| word.strip_prefix('@'));
        asked
            .map(|word| word.trim_start_matches("npm:"))
            .chain(called)
            .collect()
    }

    fn after_one_of(&self, words: &'static str) -> impl Iterator<Item = &'a str> {
        self.words
            .windows(2)
            .filter(move |pair| is_among(pair[0].trim_start_matches('@'), words))
            .map(|pair| pair[1])
    }

    fn arguments_of(&self, programs: &str) -> Option<impl Iterator<Item = &'a str>> {
        let place = self
            .words
            .iter()
            .position(|word| is_among(name_of(word.trim_start_matches(['@', '+'])), programs))?;
        let arguments = self.words[place + 1..].iter().copied();
        Some(arguments.filter(|word| !word.starts_with('-') && !word.contains('=')))
    }
}

pub(super) fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}
