//! The closed sprints, drawn from a fixed seed.

use scrumline_core::{Key, SprintId};

use super::team::{CLOSED_SPRINTS, SPRINT_DAYS, Team};

const CHANGES: [&str; 10] = [
    "Paginate",
    "Cache",
    "Validate",
    "Translate",
    "Add metrics to",
    "Speed up",
    "Add an audit trail to",
    "Add search to",
    "Redesign",
    "Document",
];
const FAULTS: [&str; 4] = [
    "Wrong totals in",
    "Time-outs in",
    "Duplicate rows in",
    "Blank page in",
];
const PARTS: [&str; 11] = [
    "the order list",
    "the basket",
    "saved cards",
    "invoices",
    "the payout report",
    "discount codes",
    "shipping rates",
    "tax rules",
    "gift cards",
    "the receipt e-mail",
    "the dispute queue",
];

pub(super) struct Epics {
    pub checkout: Key,
    pub refunds: Key,
    pub payouts: Key,
}

/// What sets one team's past apart from another's.
pub(super) struct Habits<'a> {
    pub seed: u64,
    /// Of its product.
    pub parts: [&'static str; 11],
    pub members: &'static [&'static str],
    pub epics: [&'a Key; 2],
}

impl Epics {
    /// Those of the team whose Epics these are.
    pub fn habits(&self) -> Habits<'_> {
        Habits {
            seed: 11,
            parts: PARTS,
            members: &["Ana", "Ben", "Chidi", "Dana", "builder-1"],
            epics: [&self.checkout, &self.payouts],
        }
    }
}

pub(super) fn epics(team: &mut Team) -> Epics {
    let founded = team.at(team.first_day(SprintId(1)) + 5, 10);
    let mut epic = |title| team.add("Epic", title, founded).key();
    Epics {
        checkout: epic("A faster checkout"),
        refunds: epic("Refunds"),
        payouts: epic("Seller payouts"),
    }
}

pub(super) fn sprints(team: &mut Team, habits: &Habits) {
    let members = habits.members;
    let mut random = fastrand::Rng::with_seed(habits.seed);
    let mut titles: Vec<_> = CHANGES
        .iter()
        .chain(&FAULTS)
        .flat_map(|change| habits.parts.map(|part| (*change, part)))
        .collect();
    random.shuffle(&mut titles);
    for sprint in (1..=CLOSED_SPRINTS).map(SprintId) {
        let first_day = team.first_day(sprint);
        for (change, part) in titles.split_off(titles.len() - random.usize(11..16)) {
            // Days are counted from the sprint's first, and the last closed sprint leaves nothing over.
            let start = random.i64(0..SPRINT_DAYS - 1);
            let last_day = if sprint.0 == CLOSED_SPRINTS {
                SPRINT_DAYS - 1
            } else {
                SPRINT_DAYS + 5
            };
            let finish = (start + 1 + random.i64(0..3) * random.i64(1..3)).min(last_day);
            let at = |day, hour| team.at(first_day - day, hour);
            let created = at(-random.i64(1..5), 14);
            let started = at(start, random.i64(10..16));
            let carried = at(SPRINT_DAYS - 1, 17);
            let reviewed = at(finish, 10);
            let finished = at(finish, random.i64(11..17));

            let story = team.add(
                if FAULTS.contains(&change) {
                    "Bug"
                } else {
                    "Story"
                },
                &format!("{change} {part}"),
                created,
            );
            let epic = habits.epics[usize::from(!random.bool())];
            story.planned(epic, [1, 2, 3, 3, 5, 8][random.usize(..6)], Some(sprint));
            if random.u8(..25) == 0 {
                story.removed(started);
                continue;
            }
            story
                .started(started, members[random.usize(..members.len())])
                .in_review(reviewed)
                .done(finished);
            if finish >= SPRINT_DAYS {
                story.joins(carried, SprintId(sprint.0 + 1));
            }
        }
    }
}
