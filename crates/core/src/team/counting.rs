//! When a team counts work as done: in its board's last column, whatever the source calls the state.

use super::board::Column;
use crate::blocker::BlockerRules;
use crate::{Category, Change, History, ShortHistory, State};

/// The states that a board counts otherwise than their source does. For most boards there are none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Counting {
    /// In the last column, like "Ready for release".
    pub done: Vec<String>,
    /// In an earlier column, like a "Resolved" that still awaits its test.
    pub unfinished: Vec<String>,
}

impl Counting {
    /// `known` are the source's states, as far as it has told them.
    pub fn of(columns: &[Column], known: &[State], rules: &BlockerRules) -> Self {
        let is_always = |name: &str, holds: fn(Category) -> bool| {
            let mut namesakes = known.iter().filter(|state| state.name == name).peekable();
            namesakes.peek().is_some() && namesakes.all(|state| holds(state.category))
        };
        // Teams park "Blocked" or "Won't do" at the right edge, and mean no delivery by it.
        let could_deliver = |name: &String| {
            !rules.is_blocked_state(name) && !is_always(name, |it| it == Category::Removed)
        };
        let last = columns
            .iter()
            .rposition(|column| column.states.iter().any(could_deliver));
        let (earlier, rest) = columns.split_at(last.unwrap_or(0));
        let before = Vec::from_iter(earlier.iter().flat_map(|column| &column.states));
        // A board of one column says nothing of what is done.
        let Some(last) = rest.first().filter(|_| !before.is_empty()) else {
            return Self::default();
        };
        // Two states can share a name, which then does not tell the column.
        let done = last.states.iter().filter(|name| {
            could_deliver(name) && !before.contains(name) && !is_always(name, Category::is_finished)
        });
        let unfinished = before
            .iter()
            .copied()
            .filter(|name| !last.states.contains(name))
            .filter(|name| !is_always(name, |it| it != Category::Done));
        Self {
            done: done.cloned().collect(),
            unfinished: unfinished.cloned().collect(),
        }
    }

    /// It agrees with the source throughout.
    pub fn is_plain(&self) -> bool {
        self.done.is_empty() && self.unfinished.is_empty()
    }

    /// Work that was dropped is never delivered, in whichever column it lies.
    pub fn category(&self, state: &str, at_source: Category) -> Category {
        let is_among = |names: &[String]| names.iter().any(|name| name == state);
        match at_source {
            Category::Done if is_among(&self.unfinished) => Category::InProgress,
            Category::Proposed | Category::InProgress if is_among(&self.done) => Category::Done,
            _ => at_source,
        }
    }

    pub fn recount_state(&self, state: &mut State) {
        state.category = self.category(&state.name, state.category);
    }

    pub fn recount(&self, history: &mut History) {
        self.recount_state(&mut history.item.state);
        for event in &mut history.events {
            if let Change::State { from, to } = &mut event.change {
                self.recount_state(from);
                self.recount_state(to);
            }
        }
    }

    pub fn recount_short(&self, short_history: &mut ShortHistory) {
        if !self.is_plain() {
            short_history.recount(|state, category| self.category(state, category));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Category::{Done, InProgress, Proposed, Removed};

    const STATES: [(&str, Category); 7] = [
        ("To Do", Proposed),
        ("Doing", InProgress),
        ("Blocked", InProgress),
        ("Ready", InProgress),
        ("Resolved", Done),
        ("Closed", Done),
        ("Cancelled", Removed),
    ];

    /// The states that are done on a board with these columns.
    fn done_with(columns: &[&[&str]]) -> Vec<&'static str> {
        let column = |states: &&[&str]| Column {
            name: "A column".to_owned(),
            states: states.iter().map(ToString::to_string).collect(),
            least: None,
            most: None,
        };
        let columns = Vec::from_iter(columns.iter().map(column));
        let known = STATES.map(|(name, category)| State::new(name, category));
        let counting = Counting::of(&columns, &known, &BlockerRules::default());
        let done = STATES
            .into_iter()
            .filter(|(name, category)| counting.category(name, *category) == Done);
        done.map(|(name, _)| name).collect()
    }

    #[test]
    fn the_last_column_is_done_and_no_other() {
        assert_eq!(
            done_with(&[
                &["To Do"],
                &["Resolved"],
                &["Ready", "Closed", "Cancelled"],
                &[]
            ]),
            ["Ready", "Closed"]
        );
    }

    #[test]
    fn a_last_column_that_delivers_nothing_is_passed_over() {
        for parked in ["Blocked", "Cancelled"] {
            assert_eq!(
                done_with(&[&["To Do"], &["Resolved", "Closed"], &[parked]]),
                ["Resolved", "Closed"]
            );
        }
    }

    #[test]
    fn columns_that_tell_nothing_leave_it_to_the_source() {
        let namesakes: &[&[&str]] = &[&["Doing"], &["Doing", "Closed"]];
        for columns in [&[], &[&["To Do", "Doing", "Closed"][..]][..], namesakes] {
            assert_eq!(done_with(columns), ["Resolved", "Closed"]);
        }
    }
}
