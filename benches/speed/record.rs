//! Made-up records, with about ten events, a description and a comment for each item. A fifth wait in the backlog.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::*;
use scrumline_standins::database::PostgresSchema;
use scrumline_store::{Writer, full_items, projects, sprints};

use crate::install::Install;

/// Half way through a sprint.
pub const NOW: &str = "2027-01-13T09:00:00Z";
pub const SETTINGS: &str =
    "project = 'PAY'\nserver.requests_per_second = 1000000\npeople.lead = {}\n";
const SPRINT_HOURS: i64 = 14 * 24;
/// Every fifth item is in the backlog.
const BACKLOG_EVERY: u32 = 5;
const CHAIN: u32 = 1_000;
const WRITTEN_AT_ONCE: usize = 5_000;
pub const RARE_WORD: &str = "zeppelin";
pub const RELEASE: &str = "next";
pub const MIRRORED_ITEMS: u32 = 200;

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    pub items: u32,
    /// Its age, in sprints of two weeks.
    pub fortnights: i64,
    pub has_sprints: bool,
    /// Whether nine tenths of the backlog, those ranked first, wait on each other in chains of 1,000.
    pub is_chained: bool,
    /// On the item that operations are about.
    pub comments: usize,
    /// Each has 1,900 items.
    pub other_projects: u32,
    /// How many of the oldest items were all finished, so that none is in the backlog.
    pub archived: u32,
    /// Whether those, and their sprints, are left out of the record.
    pub lacks_archive: bool,
}

pub const SMALL: Shape = Shape {
    name: "1,000",
    items: 1_000,
    fortnights: 130,
    has_sprints: true,
    is_chained: false,
    comments: 5,
    other_projects: 0,
    archived: 0,
    lacks_archive: false,
};
pub const MEDIUM: Shape = Shape {
    name: "10,000",
    items: 10_000,
    ..SMALL
};
pub const LARGE: Shape = Shape {
    name: "100,000",
    items: 100_000,
    ..SMALL
};
pub const DENSE: Shape = Shape {
    name: "One year",
    fortnights: 26,
    ..LARGE
};
pub const UNPLANNED: Shape = Shape {
    name: "No sprints",
    has_sprints: false,
    is_chained: true,
    ..LARGE
};
pub const AWKWARD: Shape = Shape {
    name: "Awkward",
    items: 6_500,
    fortnights: 10,
    is_chained: true,
    comments: 2_000,
    other_projects: 49,
    ..SMALL
};

impl Shape {
    /// With the clock stopped.
    pub fn install(self, postgres: Option<PostgresSchema>) -> Install {
        let install = Install::new(postgres).with([("SCRUMLINE_NOW", NOW.to_owned())]);
        self.store(&install);
        install
    }

    /// The project is PAY. JIRA is a small mirror.
    pub fn store(self, install: &Install) {
        install.write("scrumline.toml", SETTINGS);
        let workspace = install.workspace();
        let now = workspace.environment.now();
        let written = workspace
            .open_or_create_store()
            .expect("a store")
            .write(|tx| {
                Self {
                    items: MIRRORED_ITEMS,
                    ..SMALL
                }
                .write(tx, "JIRA", Origin::Mirror, now)?;
                self.write(tx, "PAY", Origin::Local, now)?;
                let other = Self {
                    items: 1_900,
                    ..SMALL
                };
                (1..=self.other_projects)
                    .try_for_each(|nth| other.write(tx, &format!("TEAM{nth}"), Origin::Local, now))
            });
        written.expect("the record is stored");
    }

    /// The item that operations are about: in the backlog, and at the end of a chain if there are chains.
    pub fn subject(self) -> u32 {
        (CHAIN * BACKLOG_EVERY).min(self.items)
    }

    pub fn full_items(
        self,
        project: &ProjectKey,
        now: Timestamp,
    ) -> impl Iterator<Item = FullItem> {
        let mut random = Rng::with_seed(4);
        let all = (1..=self.items).map(move |number| {
            let history = self.history(Key::new(project, number), now, &mut random);
            let at = history.item.created;
            let seed = number as usize;
            let comment = |nth| Comment {
                at,
                author: Actor::person("Person 1"),
                text: words(seed + nth, 20),
            };
            let comments = (0..if number == self.subject() {
                self.comments
            } else {
                1
            })
                .map(comment)
                .collect();
            let rare = if number % (self.items / 5) == 7 {
                RARE_WORD
            } else {
                ""
            };
            FullItem {
                description: format!("common {} {rare}", words(seed + 1, 40)),
                comments,
                ..history.into()
            }
        });
        all.skip(self.first_item() as usize - 1)
    }

    fn first_item(self) -> u32 {
        if self.lacks_archive {
            self.archived + 1
        } else {
            1
        }
    }

    fn sprint_of(self, number: u32) -> i64 {
        1 + i64::from(number - 1) * self.fortnights / i64::from(self.items)
    }

    fn write(self, tx: &Writer, key: &str, origin: Origin, now: Timestamp) -> Result<()> {
        let project = Project {
            source: (origin == Origin::Mirror).then(|| SourceName("Jira".to_owned())),
            ..Project::new(key.parse()?, origin)
        };
        projects::put(tx, &project)?;
        for id in (self.sprint_of(self.first_item())..=self.fortnights).filter(|_| self.has_sprints)
        {
            sprints::put(tx, &project.key, &self.sprint(id, now).rewound(now))?;
        }
        let mut all = self.full_items(&project.key, now).peekable();
        while all.peek().is_some() {
            full_items::put(tx, &Vec::from_iter(all.by_ref().take(WRITTEN_AT_ONCE)))?;
        }
        Ok(())
    }

    fn sprint(self, id: i64, now: Timestamp) -> Sprint {
        let start = now - hours((self.fortnights - id) * SPRINT_HOURS + SPRINT_HOURS / 2);
        let (start, end) = (Some(start), Some(start + hours(SPRINT_HOURS)));
        Sprint {
            state: SprintState::Closed,
            start,
            end,
            ..Sprint::future(SprintId(id), format!("S{id}"))
        }
    }

    fn history(self, key: Key, now: Timestamp, random: &mut Rng) -> History {
        let project = key.project();
        let number = key.number();
        let sprint = self.sprint(self.sprint_of(number), now);
        let start = sprint.start.expect("dated");
        let owner = Actor::person(format!("Person {}", random.u8(..40)));
        let blocked_by = |number| Link::new(Relation::BlockedBy, Key::new(&project, number));

        let todo = State::new("To Do", Category::Proposed);
        let mut item = Item::new(key, words(number as usize, 6), todo, start - hours(200));
        item.priority = Some(
            if random.u8(..10) == 0 {
                Urgency::High
            } else {
                Urgency::Medium
            }
            .into(),
        );
        item.labels.push(format!("team-{}", random.u8(..12)));
        match number % 100 {
            1 => item.item_type = ItemType::new("Epic", Level::Epic),
            _ => item.parent = Some(Key::new(&project, (number - 1) / 100 * 100 + 1)),
        }
        let mut events = vec![Event {
            at: item.created,
            actor: owner.clone(),
            change: Change::Created,
        }];
        let mut record = |at: Timestamp, other: Option<Change>, edit: &dyn Fn(&mut Item)| {
            let old = item.clone();
            edit(&mut item);
            item.updated = at;
            let changes = Change::between(&old, &item).into_iter().chain(other);
            events.extend(changes.map(|change| Event {
                at,
                actor: owner.clone(),
                change,
            }));
        };

        let points = Points::whole(random.u32(1..9));
        let edited = Change::Edited {
            field: "description".into(),
        };
        record(start - hours(100), Some(edited), &|item| {
            item.points = Some(points)
        });
        if number > self.archived && number.is_multiple_of(BACKLOG_EVERY) {
            if self.is_chained && number <= self.items / 10 * 9 {
                let is_first = number / BACKLOG_EVERY % CHAIN == 1;
                let blocker = if is_first {
                    self.items
                } else {
                    number - BACKLOG_EVERY
                };
                record(start, None, &|item| item.links.push(blocked_by(blocker)));
            }
        } else {
            let release = match (self.fortnights - sprint.id.0) / 2 {
                0 => RELEASE.to_owned(),
                earlier => format!("before-{earlier}"),
            };
            record(start - hours(2), Some(Change::Ranked), &|item| {
                item.sprints.extend(self.has_sprints.then_some(sprint.id));
                item.releases.push(release.clone());
            });
            if number > 1 && number != self.archived + 1 && random.u8(..20) == 0 {
                record(start, None, &|item| item.links.push(blocked_by(number - 1)));
            }
            let mut at = start + hours(random.i64(0..200));
            for (name, category) in [
                ("In Progress", Category::InProgress),
                ("In Review", Category::InProgress),
                ("Done", Category::Done),
            ] {
                at += hours(random.i64(1..60));
                record(at, Some(Change::Commented { ours: false }), &|item| {
                    (item.state, item.assignee) = (State::new(name, category), Some(owner.clone()));
                });
            }
        }
        History { item, events }
            .rewound(now)
            .expect("it was created in the past")
    }
}

/// From a vocabulary of 5,000, different for each seed.
pub fn words(seed: usize, count: usize) -> String {
    (1..=count)
        .map(|place| format!("w{:x}", (seed * 31 + place * place * 97) % 5_000))
        .collect::<Vec<_>>()
        .join(" ")
}

fn hours(hours: i64) -> SignedDuration {
    SignedDuration::from_hours(hours)
}
