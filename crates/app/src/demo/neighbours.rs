//! The company's two other teams. Mobile waits on both of its neighbours, and all three have work in one release.

use scrumline_core::{Key, Link, Relation, SprintId};

use super::past::{self, Habits};
use super::risks::RELEASE;
use super::team::{DAYS_INTO_SPRINT, RUNNING, Team};

const APP_PARTS: [&str; 11] = [
    "the home screen",
    "the wish list",
    "product photos",
    "the barcode scanner",
    "order tracking",
    "the sign-in screen",
    "store opening hours",
    "saved searches",
    "the size guide",
    "product reviews",
    "the tablet layout",
];
const CHORES: [&str; 6] = [
    "Upgrade",
    "Add alerts for",
    "Rehearse a failure of",
    "Rotate the secrets of",
    "Cut the cost of",
    "Write a runbook for",
];
const SYSTEMS: [&str; 7] = [
    "the order database",
    "the message queue",
    "the build farm",
    "the search cluster",
    "the image cache",
    "the log store",
    "the staging site",
];
const OPERATORS: [&str; 2] = ["Hana", "Ivo"];

/// It works without sprints. Returns the item that Mobile waits for.
pub(super) fn platform(team: &mut Team) -> Key {
    let mut random = fastrand::Rng::with_seed(5);
    let mut chores = Vec::from_iter(CHORES.iter().flat_map(|it| SYSTEMS.map(|on| (it, on))));
    random.shuffle(&mut chores);
    for (place, (chore, system)) in chores.into_iter().enumerate() {
        // Two are finished in every three days, up to yesterday.
        let finish = 1 + place as i64 * 3 / 2;
        let start = finish + random.i64(1..6);
        let created = team.at(start + random.i64(1..6), 14);
        let started = team.at(start, 10);
        let finished = team.at(finish, 15);
        team.add("Task", &format!("{chore} {system}"), created)
            .started(started, OPERATORS[place % OPERATORS.len()])
            .done(finished);
    }

    let asked = team.at(DAYS_INTO_SPRINT + 1, 14);
    let [h3, h9, h20] = [3, 9, 20].map(|hours| team.hours_ago(hours));
    team.add("Task", "Move the nightly backups to a second region", asked)
        .started(h9, "Ivo");
    team.add("Task", "Load-test the refund service", asked)
        .with(|item| item.releases = vec![RELEASE.to_owned()]);
    team.add("Task", "Retire the old mail relay", asked);
    team.add("Task", "Set up the push notification gateway", asked)
        .with(|item| item.releases = vec![RELEASE.to_owned()])
        .started(h20, "Hana")
        .comment(h3, "It runs on staging. Production is next.")
        .key()
}

/// Its running sprint needs Platform's `gateway`, and Checkout's work on `partial_refunds`.
/// Returns the links that those two get in turn.
pub(super) fn mobile(team: &mut Team, gateway: &Key, partial_refunds: &Key) -> [Link; 2] {
    let founded = team.at(team.first_day(SprintId(1)) + 5, 10);
    let [browsing, account, refunds] = [
        "Browsing in the app",
        "Accounts in the app",
        "Refunds in the app",
    ]
    .map(|title| team.add("Epic", title, founded).key());
    team.story(&refunds)
        .with(|item| item.releases = vec![RELEASE.to_owned()]);
    let habits = Habits {
        seed: 3,
        parts: APP_PARTS,
        members: &["Eli", "Farah", "Goran"],
        epics: [&browsing, &account],
    };
    past::sprints(team, &habits);

    let planned = team.at(DAYS_INTO_SPRINT + 2, 14);
    let sprint = Some(RUNNING);
    for (title, epic, points, owner, start, finish) in [
        ("Ask for a refund from an order", &refunds, 8, "Eli", 0, 3),
        ("Show a refund's status", &refunds, 5, "Farah", 0, 2),
        ("Attach a photo of the damage", &refunds, 5, "Goran", 1, 4),
        ("Remember the last search", &browsing, 3, "Farah", 2, 4),
        ("Sign in with a fingerprint", &account, 5, "Eli", 3, 5),
    ] {
        let started = team.at(DAYS_INTO_SPRINT - start, 11);
        let finished = team.at(DAYS_INTO_SPRINT - finish, 15);
        team.add("Story", title, planned)
            .planned(epic, points, sprint)
            .started(started, owner)
            .done(finished);
    }
    let [h4, h7] = [4, 7].map(|hours| team.hours_ago(hours));
    team.add("Story", "Print a return label", planned)
        .planned(&refunds, 3, sprint)
        .started(h7, "Goran");
    team.add("Story", "Compare two products", planned).planned(
        &browsing,
        5,
        Some(SprintId(RUNNING.0 + 1)),
    );
    team.add("Story", "Delete an account from the app", planned)
        .planned(&account, 3, None);

    let waits_on = |key: &Key| Link::new(Relation::BlockedBy, key.clone());
    let notice = team
        .add("Story", "Notify the buyer when a refund is paid", planned)
        .planned(&refunds, 2, sprint)
        .started(h7, "Farah")
        .edit(h4, |item| item.links.push(waits_on(gateway)))
        .key();
    let choice = team
        .add("Story", "Choose which items to return", planned)
        .planned(&refunds, 2, sprint)
        .with(|item| item.links.push(waits_on(partial_refunds)))
        .key();
    [notice, choice].map(|key| Link::new(Relation::Blocks, key))
}
