//! The rules of Makefiles and justfiles, read far enough to tell what a goal runs.

use std::collections::BTreeMap;

/// Variables may name each other, or themselves.
const DEEPEST_EXPANSION: usize = 4;
const LONGEST_EXPANSION: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Makefile {
    pub rules: Vec<Rule>,
    variables: BTreeMap<String, String>,
    /// As written, with variables and wildcards.
    pub includes: Vec<String>,
    /// What runs whatever the goal: `$(shell …)` and the like.
    pub always: Vec<String>,
}

pub(crate) struct Rule {
    pub targets: Vec<String>,
    pub needs: String,
    pub commands: String,
}

impl Makefile {
    /// Adds a file's rules to those that are known.
    pub fn read(&mut self, text: &str) {
        let mut defining: Option<String> = None;
        for line in text
            .replace("\\\n", " ")
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
        {
            let (first_word, rest) = line
                .trim()
                .split_once([' ', '\t'])
                .unwrap_or((line.trim(), ""));
            let colon = line.find(':').unwrap_or(line.len());
            let equals = line.find('=').filter(|equals| {
                line[colon.min(*equals)..*equals]
                    .trim_matches(':')
                    .is_empty()
            });
            if let Some(name) = &defining {
                self.assign(name, &format!("{line}\n"));
                defining.take_if(|_| first_word == "endef");
            } else if line.starts_with([' ', '\t'])
                && let Some(rule) = self.rules.last_mut()
            {
                rule.commands.push_str(&format!("{line}\n"));
            } else if first_word == "define" {
                defining = Some(rest.trim_end_matches([' ', '=']).to_owned());
            } else if ["include", "-include", "sinclude", "import", "import?"].contains(&first_word)
            {
                self.includes.push(rest.replace(['\'', '"'], ""));
            } else if let Some(equals) = equals
                && !is_recipe_with_defaults(line, equals)
            {
                let name = line[..equals].trim_end_matches([':', '+', '?', '!', ' ', '\t']);
                let value = line[equals + 1..].trim();
                self.assign(
                    name.rsplit(' ').next().unwrap_or(name),
                    value.trim_matches(['"', '\'']),
                );
                self.always
                    .extend(value.split("$(shell ").skip(1).map(str::to_owned));
            } else if let Some((targets, rest)) = line.split_once(':') {
                let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
                self.rules.push(Rule {
                    targets: targets
                        .trim_start_matches('@')
                        .split_whitespace()
                        .map(str::to_owned)
                        .collect(),
                    needs: needs.trim_start_matches(':').to_owned(),
                    commands: format!("{command}\n"),
                });
            }
        }
    }

    pub fn rules_for<'a>(&'a self, goal: &'a str) -> impl Iterator<Item = &'a Rule> {
        self.rules.iter().filter(move |rule| {
            let targets = self.expand(&rule.targets.join(" "));
            targets
                .split_whitespace()
                .any(|target| match target.split_once('%') {
                    Some((start, end)) => goal.starts_with(start) && goal.ends_with(end),
                    None => target == goal,
                })
        })
    }

    /// What is made when no goal is given.
    pub fn default_goal(&self) -> Option<&str> {
        let mut targets = self.rules.iter().filter_map(|rule| rule.targets.first());
        let first = targets.find(|target| !target.starts_with('.') && !target.contains('%'));
        self.variables
            .get(".DEFAULT_GOAL")
            .or(first)
            .map(|goal| goal.trim())
    }

    pub fn is_phony(&self, goal: &str) -> bool {
        self.rules_for(".PHONY").any(|rule| {
            self.expand(&rule.needs)
                .split_whitespace()
                .any(|phony| phony == goal)
        })
    }

    pub fn expand(&self, text: &str) -> String {
        let mut text = text.replace("$(MAKE)", "make").replace("$(CURDIR)", ".");
        for _ in 0..DEEPEST_EXPANSION {
            for (name, value) in &self.variables {
                if text.len() < LONGEST_EXPANSION && text.contains(name.as_str()) {
                    let spellings = [
                        "$(NAME)",
                        "$(call NAME",
                        "${NAME}",
                        "{{NAME}}",
                        "{{ NAME }}",
                    ];
                    text = spellings.iter().fold(text, |text, it| {
                        text.replace(&it.replace("NAME", name), value)
                    });
                }
            }
        }
        text
    }

    /// Which assignment holds may depend on conditions, so all of them are kept.
    fn assign(&mut self, name: &str, value: &str) {
        let known = self.variables.entry(name.to_owned()).or_default();
        if !known.is_empty() {
            known.push(' ');
        }
        known.push_str(value);
    }
}

/// As in just's `test filter="":`.
fn is_recipe_with_defaults(line: &str, equals: usize) -> bool {
    let head: Vec<&str> = line[..equals].split(' ').collect();
    matches!(head[..], [name, .., parameter] if name != "export" && parameter.starts_with(char::is_alphabetic))
        && line[equals..].contains(':')
}
