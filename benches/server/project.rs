//! A made-up project of five years. A fifth of it waits in the backlog, and its last sprint is half over.

use std::path::Path;

use fastrand::Rng;
use jiff::{Timestamp, ToSpan};
use scrumline_core::*;
use scrumline_store::{Store, dossiers, projects, sprints};

pub const NOW: &str = "2027-01-13T09:00:00Z";
const SPRINT_HOURS: i64 = 14 * 24;
const TOPICS: [&str; 8] = ["refunds", "payouts", "currency", "receipts", "checkout", "disputes", "limits", "exports"];

pub fn generate(folder: &Path, items: u32, sprint_count: i64) -> Result<()> {
    std::fs::create_dir(folder.join(".scrumline")).expect("a data folder");
    let (project, now) = (Project::new("PAY".parse()?, Origin::Local), NOW.parse::<Timestamp>().expect("a time"));
    let sprint = |id: i64| {
        let start = now - ((sprint_count - id) * SPRINT_HOURS + SPRINT_HOURS / 2).hours();
        let (start, end) = (Some(start), Some(start + SPRINT_HOURS.hours()));
        Sprint { state: SprintState::Closed, start, end, ..Sprint::future(SprintId(id), format!("Sprint {id}")) }
    };
    let mut random = Rng::with_seed(6);
    let dossier = |number| {
        let sprint = sprint(1 + i64::from(number - 1) * sprint_count / i64::from(items));
        let history =
            life(Key::new(&project.key, number), &sprint, &mut random).rewound(now).expect("it exists by now");
        Dossier { description: "What to do, and how we will know. ".repeat(8), ..history.into() }
    };
    let all: Vec<Dossier> = (1..=items).map(dossier).collect();
    Store::open(&folder.join(".scrumline/scrumline.db"))?.write(|tx| {
        projects::put(tx, &project)?;
        (1..=sprint_count).try_for_each(|id| sprints::put(tx, &project.key, &sprint(id).rewound(now)))?;
        dossiers::put(tx, &all).map(drop)
    })
}

fn life(key: Key, sprint: &Sprint, random: &mut Rng) -> History {
    let (mut at, owner) = (sprint.start.expect("dated"), Actor::person(format!("Person {}", random.u8(..40))));
    let title = format!("Improve {} for seller group {}", TOPICS[random.usize(..TOPICS.len())], random.u16(..));
    let mut item = Item::new(key, title, State::new("To Do", Category::Proposed), at - 100.hours());
    let mut events = vec![Event { at: item.created, actor: owner.clone(), change: Change::Created }];
    item.points = Some(Points::whole(random.u32(1..9)));
    item.labels = vec![format!("team-{}", random.u8(..12))];
    if random.u8(..5) > 0 {
        item.sprints.push(sprint.id);
        at += random.i64(0..200).hours();
        for (name, category) in
            [("In Progress", Category::InProgress), ("In Review", Category::InProgress), ("Done", Category::Done)]
        {
            at += random.i64(1..50).hours();
            let moved =
                Item { state: State::new(name, category), assignee: Some(owner.clone()), updated: at, ..item.clone() };
            let changes = Change::between(&item, &moved).into_iter().chain([Change::Commented { ours: false }]);
            events.extend(changes.map(|change| Event { at, actor: owner.clone(), change }));
            item = moved;
        }
    }
    History { item, events }
}
