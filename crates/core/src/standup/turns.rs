//! When an ask is put: at once if it is new or worse, and otherwise only after a pause.

use jiff::civil::Date;

use super::actions::Action;
use super::memory::{Asked, Memory, Turn};
use crate::Calendar;

pub(super) fn assign(actions: &mut [Action], memory: &Memory, today: Date, calendar: &Calendar) {
    let fresh = actions
        .iter()
        .filter(|action| !action.awaits_forge)
        .filter(|action| earlier(action, memory).is_none());
    let asked_anyway = Vec::from_iter(fresh.map(Action::whom));
    for action in actions {
        let whom = action.whom();
        // A mere reminder waits until it can go with another ask, or its addressee has had some days of peace.
        let may_disturb =
            asked_anyway.contains(&whom) || !memory.has_just_asked(whom, today, calendar);
        let turn = match earlier(action, memory) {
            None => Turn::Due,
            Some(asked) if asked.on == today => Turn::Repeated,
            Some(asked)
                if action.question.bears_repeating()
                    && asked.is_due_a_reminder(today, calendar)
                    && may_disturb =>
            {
                Turn::Due
            }
            Some(_) => Turn::Resting,
        };
        action.turn = match turn {
            Turn::Due if action.awaits_forge => Turn::Held,
            turn => turn,
        };
    }
}

/// What to remember once a report is posted. `was_put` tells the asks that were due and found room in it.
pub(super) fn after(
    actions: &[Action],
    was_put: impl Fn(&Action) -> bool,
    memory: &Memory,
    today: Date,
    calendar: &Calendar,
) -> Vec<Asked> {
    let put = actions
        .iter()
        .filter(|action| was_put(action))
        .map(|action| {
            let reminded = earlier(action, memory);
            Asked {
                key: action.key.clone(),
                whom: action.whom(),
                topic: action.topic,
                gravity: action.gravity,
                on: today,
                reminders: reminded.map_or(0, |asked| asked.reminders + 1),
            }
        });
    let mut asked = Vec::from_iter(put);
    for old in &memory.asked {
        let is_replaced = asked
            .iter()
            .any(|new| new.key == old.key && new.whom == old.whom && new.topic == old.topic);
        let still_stands = actions.iter().any(|action| action.repeats(old));
        // Trouble that goes away and is back the next day is not new to the one who was asked.
        if !is_replaced && (still_stands || old.is_recent(today, calendar)) {
            asked.push(old.clone());
        }
    }
    asked
}

/// When its addressee was last asked about the item, unless it has got worse since.
fn earlier<'a>(action: &Action, memory: &'a Memory) -> Option<&'a Asked> {
    memory
        .asked
        .iter()
        .find(|asked| action.repeats(asked))
        .filter(|asked| asked.gravity >= action.gravity)
}
