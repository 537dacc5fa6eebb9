//! What states an issue can be in. GitHub gives a Status no meaning, so one that is not stock is asked about.

use std::collections::BTreeMap;

use scrumline_core::{Category, Code, Error, State, text};

use crate::wire::{Choice, Reason};

/// Those of GitHub's own templates, and names that can mean only one thing.
const STOCK: [(Category, &[&str]); 4] = [
    (
        Category::Proposed,
        &[
            "todo",
            "backlog",
            "ready",
            "new",
            "triage",
            "totriage",
            "notstarted",
        ],
    ),
    (Category::InProgress, &["inprogress", "inreview"]),
    (Category::Done, &["done"]),
    (
        Category::Removed,
        &[
            "notplanned",
            "duplicate",
            "wontdo",
            "wontfix",
            "cancelled",
            "canceled",
        ],
    ),
];
const TO_DO: &str = "To Do";
const NO_STATUS: &str = "No Status";
const IN_PROGRESS: &str = "In Progress";
const DONE: &str = "Done";
const NOT_PLANNED: &str = "Not Planned";
const DUPLICATE: &str = "Duplicate";

/// With no options for a repository alone.
#[derive(Debug, Default)]
pub(crate) struct Statuses {
    /// Those whose meaning is known, in the board's order, each with its id.
    options: Vec<(String, State)>,
    pub unexplained: Vec<String>,
    answers: BTreeMap<String, Category>,
}

/// A status's name without its case, spaces, punctuation and pictures, unless it has nothing else.
pub fn status_key(name: &str) -> String {
    let letters = text::folded(name).replace(|c: char| !c.is_alphanumeric(), "");
    if letters.is_empty() {
        name.trim().to_owned()
    } else {
        letters
    }
}

impl Statuses {
    pub fn of(choices: &[Choice], answers: &BTreeMap<String, Category>) -> Self {
        let mut statuses = Self {
            answers: answers.clone(),
            ..Self::default()
        };
        for Choice { id, name } in choices {
            // After the started ones, "Ready" may well mean ready for release.
            let is_late =
                statuses.first(Category::InProgress).is_some() && status_key(name) == "ready";
            match answers
                .get(&status_key(name))
                .copied()
                .or_else(|| stock(name).filter(|_| !is_late))
            {
                Some(category) => statuses
                    .options
                    .push((id.clone(), State::new(name, category))),
                None => statuses.unexplained.push(name.clone()),
            }
        }
        statuses
    }

    /// Also finds one that the board no longer has, if its meaning is known.
    pub fn named(&self, name: &str) -> Option<State> {
        let key = status_key(name);
        if self.unexplained.iter().any(|it| status_key(it) == key) {
            return None;
        }
        let former = || {
            Some(State::new(
                name,
                self.answers.get(&key).copied().or_else(|| stock(name))?,
            ))
        };
        self.option(name)
            .map(|(_, state)| state.clone())
            .or_else(former)
    }

    /// Its id and its state.
    pub fn option(&self, name: &str) -> Option<&(String, State)> {
        let exact = self.options.iter().find(|(_, state)| state.name == name);
        exact.or_else(|| {
            self.options
                .iter()
                .find(|(_, state)| status_key(&state.name) == status_key(name))
        })
    }

    pub fn name_of(&self, option: &str) -> Option<&str> {
        let found = self.options.iter().find(|(id, _)| id == option);
        found.map(|(_, state)| state.name.as_str())
    }

    pub fn first(&self, category: Category) -> Option<State> {
        self.options
            .iter()
            .map(|(_, state)| state)
            .find(|state| state.category == category)
            .cloned()
    }

    /// Of an open issue that has no status and is not started.
    pub fn waiting(&self) -> State {
        State::new(
            if self.options.is_empty() {
                TO_DO
            } else {
                NO_STATUS
            },
            Category::Proposed,
        )
    }

    pub fn started(&self) -> State {
        self.first(Category::InProgress)
            .unwrap_or_else(|| State::new(IN_PROGRESS, Category::InProgress))
    }

    pub fn closed(&self, reason: Reason) -> State {
        match reason {
            Reason::Completed => self
                .first(Category::Done)
                .unwrap_or_else(|| State::new(DONE, Category::Done)),
            Reason::NotPlanned => State::new(NOT_PLANNED, Category::Removed),
            Reason::Duplicate => State::new(DUPLICATE, Category::Removed),
        }
    }

    /// In order of category, and within one in the board's.
    pub fn all(&self) -> Vec<State> {
        let mut states = Vec::from_iter(self.options.iter().map(|(_, state)| state.clone()));
        let waiting = self
            .first(Category::Proposed)
            .unwrap_or_else(|| self.waiting());
        let closed = [Reason::Completed, Reason::NotPlanned, Reason::Duplicate]
            .map(|reason| self.closed(reason));
        for state in [waiting, self.started()].into_iter().chain(closed) {
            if !states
                .iter()
                .any(|known| text::same_name(&known.name, &state.name))
            {
                states.push(state);
            }
        }
        states.sort_by_key(|state| state.category);
        states
    }

    /// The question, for where there is nobody to put it to.
    pub fn question(&self) -> Error {
        let names = text::list(self.unexplained.iter().map(|name| text::quoted(name)));
        let plural = if self.unexplained.len() == 1 {
            ""
        } else {
            "es"
        };
        Error::invalid(
            Code::UnknownStatus,
            format!("GitHub does not tell the category of the status{plural} {names}"),
        )
        .hint(self.how_to_answer())
    }

    pub fn how_to_answer(&self) -> String {
        // People paste these into a shell. Names are matched without their punctuation.
        let flag = |name: &String| {
            format!(
                "--status \"{}=CATEGORY\"",
                text::one_line(name).replace(['"', '$', '`', '\\', '!'], "")
            )
        };
        let flags = Vec::from_iter(self.unexplained.iter().map(flag)).join(" ");
        format!(
            "Run `scrumline sync {flags}`, with proposed, in_progress, done or removed in place of CATEGORY. Answers are remembered"
        )
    }
}

fn stock(name: &str) -> Option<Category> {
    let key = status_key(name);
    STOCK
        .iter()
        .find(|(_, keys)| keys.contains(&key.as_str()))
        .map(|(category, _)| *category)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unexplained(names: &[&str]) -> Vec<String> {
        let choices = names.iter().map(|name| Choice {
            id: (*name).to_owned(),
            name: (*name).to_owned(),
        });
        Statuses::of(&Vec::from_iter(choices), &BTreeMap::new()).unexplained
    }

    #[test]
    fn the_templates_need_no_answers_and_nothing_else_is_guessed() {
        assert_eq!(
            unexplained(&[
                "🆕 New",
                "📋 Backlog",
                "🔖 Ready",
                "🏗 In progress",
                "👀 In review",
                "✅ Done"
            ]),
            [""; 0]
        );
        assert_eq!(
            unexplained(&["Todo", "In Progress", "Ready", "Not done", "🚀"]),
            ["Ready", "Not done", "🚀"]
        );
    }
}
