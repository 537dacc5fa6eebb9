//! Shares out a length that people read among a report's lists.

use crate::Key;
use crate::message::{Line, Message, Section};
use crate::standup::question::named;

/// Under 400, with room for a chat service's own additions.
const MOST_WORDS: usize = 390;
/// Kept back from the blockers' keys, so that a report with a hundred of them still asks and tells something.
const KEPT_FOR_THE_REST: usize = 50;
/// A folded line names no more items than this, so that a service with short lines can take it.
const MOST_IN_A_FOLD: usize = 12;
/// Of "and 3 more", with its bullet.
const WORDS_FOR_THE_COUNT: usize = 4;

/// One thing to tell: on a line of its own if it is news and there is room, and otherwise folded in with its like.
pub(super) struct Row {
    pub line: Option<Line>,
    pub folded: Option<Folded>,
}

pub(super) struct Folded {
    /// Begins the line that it shares.
    pub label: &'static str,
    pub words: Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Not,
    Folded,
    OnItsOwn,
}

pub(super) struct List {
    heading: &'static str,
    rows: Vec<Row>,
    shown: Vec<Shown>,
    pub if_empty: Option<&'static str>,
    pub notes: Vec<Line>,
}

pub(super) struct Lists {
    pub in_progress: List,
    pub blockers: List,
    pub done: List,
    pub actions: List,
}

impl Lists {
    /// Adds them to the message, as far as the words go. Returns how many of the actions found room, which are the first.
    pub fn fill(self, message: &mut Message) -> usize {
        let Self {
            mut in_progress,
            mut blockers,
            mut done,
            mut actions,
        } = self;
        let fixed: usize = [&in_progress, &blockers, &done, &actions]
            .map(List::fixed_words)
            .iter()
            .sum();
        let mut room = MOST_WORDS.saturating_sub(message.word_count() + fixed + KEPT_FOR_THE_REST);
        // Every blocker is named before anything is told at length.
        blockers.fold(&mut room);
        room += KEPT_FOR_THE_REST;
        while blockers.unfold_next(&mut room)
            | actions.unfold_next(&mut room)
            | done.unfold_next(&mut room)
            | in_progress.unfold_next(&mut room)
        {}
        done.fold(&mut room);
        in_progress.fold(&mut room);
        let addressed = actions
            .shown
            .iter()
            .filter(|shown| **shown == Shown::OnItsOwn)
            .count();
        message
            .sections
            .extend([in_progress, blockers, done, actions].map(List::section));
        addressed
    }
}

impl List {
    pub fn new(heading: &'static str, rows: Vec<Row>, if_empty: &'static str) -> Self {
        Self {
            heading,
            shown: vec![Shown::Not; rows.len()],
            rows,
            if_empty: Some(if_empty),
            notes: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Notes why these items, if there are any, have no row. The list then does not say that it has none.
    pub fn explain(&mut self, words: &str, keys: &[&Key]) {
        if !keys.is_empty() {
            self.if_empty = None;
            self.notes
                .push(Line::new().words(words).then(named(keys)).words("."));
        }
    }

    fn fixed_words(&self) -> usize {
        let notes: usize = self.notes.iter().map(Line::word_count).sum();
        Line::new().words(self.heading).word_count() + notes + WORDS_FOR_THE_COUNT
    }

    /// Folds in the rows that are not yet shown.
    fn fold(&mut self, room: &mut usize) {
        let mut labels = Vec::new();
        for (row, shown) in self.rows.iter().zip(&mut self.shown) {
            let Some(folded) = row.folded.as_ref().filter(|_| *shown == Shown::Not) else {
                continue;
            };
            let begins_a_line = labels
                .iter()
                .filter(|label| **label == folded.label)
                .count()
                % MOST_IN_A_FOLD
                == 0;
            let cost = folded.word_count()
                + if begins_a_line {
                    Line::new().words(folded.label).word_count()
                } else {
                    0
                };
            let Some(left) = room.checked_sub(cost) else {
                return;
            };
            *room = left;
            *shown = Shown::Folded;
            labels.push(folded.label);
        }
    }

    /// Gives the next row that has news a line of its own. False if there is none, or no room for it.
    fn unfold_next(&mut self, room: &mut usize) -> bool {
        let mut waiting = self
            .rows
            .iter()
            .zip(&mut self.shown)
            .filter(|(_, shown)| **shown != Shown::OnItsOwn);
        let Some((row, line, shown)) =
            waiting.find_map(|(row, shown)| Some((row, row.line.as_ref()?, shown)))
        else {
            return false;
        };
        let freed = row
            .folded
            .as_ref()
            .filter(|_| *shown == Shown::Folded)
            .map_or(0, Folded::word_count);
        let Some(left) = (*room + freed).checked_sub(line.word_count()) else {
            return false;
        };
        *room = left;
        *shown = Shown::OnItsOwn;
        true
    }

    fn section(self) -> Section {
        let mut section = Section::new(self.heading);
        let mut folds: Vec<(&str, Vec<Line>)> = Vec::new();
        let mut left_out = 0;
        for (row, shown) in self.rows.into_iter().zip(self.shown) {
            match (shown, row.folded) {
                (Shown::OnItsOwn, _) => section.bullets.extend(row.line),
                (Shown::Folded, Some(Folded { label, words })) => {
                    match folds.iter_mut().find(|(known, _)| *known == label) {
                        Some((_, parts)) => parts.push(words),
                        None => folds.push((label, vec![words])),
                    }
                }
                _ => left_out += 1,
            }
        }
        for (label, parts) in folds {
            let line = |parts: &[Line]| {
                Line::new()
                    .words(format!("{label} "))
                    .then(Line::joined(parts.to_vec(), ", "))
            };
            section
                .bullets
                .extend(parts.chunks(MOST_IN_A_FOLD).map(line));
        }
        if left_out > 0 {
            section
                .notes
                .push(Line::new().words(format!("and {left_out} more")));
        } else if section.bullets.is_empty() {
            section
                .notes
                .extend(self.if_empty.map(|words| Line::new().words(words)));
        }
        section.notes.extend(self.notes);
        section
    }
}

impl Folded {
    /// It has no bullet of its own.
    fn word_count(&self) -> usize {
        self.words.word_count() - 1
    }
}
