//! A made-up world for the scheduler to run in, on a virtual clock. It also watches that the rules are kept.

mod forge;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use jiff::Timestamp;
use scrumline_core::runs::Said;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{
    Backlog, Conflict, Diff, Fit, JobId, Note, ObjectId, Paths, Pull, Request, Run, Stage, Story,
    StoryCard, StoryChange, StoryOrigin, Task, Timer,
};
use scrumline_core::{Key, Points};
use scrumline_runner::scheduler::{
    AgentRun, Ending, Event, Landing, Outcome, Pace, Scheduler, Stacked,
};

use self::forge::Proposal;
pub use self::forge::{FROM_A_STRANGER, ForgeOdds};

pub const START: Timestamp = Timestamp::UNIX_EPOCH;
const CHECK: Timer = Timer::minutes(7);
const CONTENDED: &str = "shared";
const GIT: Timer = Timer::seconds(2);

/// How often things go wrong.
#[derive(Clone, Copy, Default)]
pub struct Odds {
    pub fails_check: f64,
    /// Of each run of the check, whatever it is given.
    pub flakes: f64,
    /// That a story changes the one line that others change too.
    pub contends: f64,
    pub changes_requested: f64,
    pub agent_hangs: f64,
    pub agent_crashes: f64,
    pub runner_dies: f64,
    /// Set where stories land through pull requests.
    pub forge: Option<ForgeOdds>,
}

pub struct World {
    pub scheduler: Scheduler,
    pub now: Timestamp,
    /// Minutes from approval to merge, of each story that merged.
    pub waits: Vec<f64>,
    pub notes: Vec<Note>,
    pub developer_runs: usize,
    /// How often a pull request was looked at.
    pub looks: usize,
    proposals: BTreeMap<Key, Proposal>,
    /// Commits that only the forge's checks find fault with.
    bad_there: BTreeSet<String>,
    settings: RunnerSettings,
    odds: Odds,
    random: Rng,
    due: BTreeMap<JobId, (Timestamp, Task)>,
    commits: u32,
    /// A tree is the set of commits in it.
    main: BTreeSet<String>,
    bad: BTreeSet<String>,
    /// Stories that change the contended line, and for each commit of theirs, the branch that it was built on.
    contenders: BTreeSet<Key>,
    built_on: BTreeMap<String, BTreeSet<String>>,
    /// The branch as each story's latest developer found it.
    found: BTreeMap<Key, BTreeSet<String>>,
    /// Trees whose check is running or has passed.
    begun: BTreeSet<ObjectId>,
    passed: BTreeSet<ObjectId>,
    approved: BTreeMap<String, Timestamp>,
    /// Lets the queue see only the change that was approved first, as in a queue without batches or a head start.
    one_at_a_time: bool,
}

pub fn sprint(stories: u32) -> Run {
    let story = |number| Story {
        repository: "app".to_owned(),
        points: Points::whole(1),
        scope: Paths::parse(["**"]).unwrap(),
        ..Story::blank(format!("APP-{number}").parse::<Key>().unwrap())
    };
    let stories: Vec<Story> = (1..=stories).map(story).collect();
    let cards = stories
        .iter()
        .map(|story| StoryCard::new(story.clone(), String::new(), StoryOrigin::Committed, START))
        .collect();
    let end = Timer::minutes(120).after(START);
    let backlog = Backlog {
        name: "s".to_owned(),
        team: "t".to_owned(),
        goal: String::new(),
        start: START,
        end,
        stories,
        overflow: Vec::new(),
    };
    Run {
        cards,
        ..Run::new(backlog, START)
    }
}

pub fn built(commit: &str) -> AgentRun {
    let diff = Diff {
        base: ObjectId("base".to_owned()),
        commit: ObjectId(commit.to_owned()),
        paths: vec![commit.to_owned()],
        guarded: Vec::new(),
        held_back: Vec::new(),
        unresolved: Vec::new(),
        litter: Vec::new(),
    };
    AgentRun {
        said: Some(Said::Done),
        diff: Some(diff),
        ..AgentRun::new("developer".to_owned(), Ending::Exited)
    }
}

/// A sprint whose one story is approved, and has an open pull request at the commit `a`.
pub fn proposed() -> Run {
    let pull = Pull {
        number: 1,
        name: "acme/app#1".to_owned(),
        url: String::new(),
        handle: String::new(),
    };
    let mut request = Request::new(pull, START);
    request.move_to(ObjectId("a".to_owned()), START);
    let mut run = sprint(1);
    let card = &mut run.cards[0];
    (card.taken, card.stage) = (true, Stage::PullRequest);
    (card.diff, card.approvers) = (built("a").diff, vec!["reviewer".to_owned()]);
    (card.request, card.proposed) = (Some(request), Some(START));
    run
}

pub fn stacked(base: ObjectId, fits: Vec<Fit>) -> Stacked {
    Stacked {
        base_tree: base.clone(),
        base,
        fits,
        merged: Vec::new(),
        closed: Vec::new(),
    }
}

impl World {
    pub fn new(seed: u64, odds: Odds) -> Self {
        Self::with_checks(seed, odds, 3)
    }

    /// That many checks may run at once.
    pub fn with_checks(seed: u64, odds: Odds, checks: usize) -> Self {
        let settings = RunnerSettings {
            checks: Some(checks),
            ..RunnerSettings::default()
        };
        let run = sprint(12);
        let mut random = Rng::with_seed(seed);
        let keys = run.cards.iter().map(|card| card.key().clone());
        Self {
            contenders: keys.filter(|_| random.f64() < odds.contends).collect(),
            built_on: BTreeMap::new(),
            found: BTreeMap::new(),
            developer_runs: 0,
            looks: 0,
            proposals: BTreeMap::new(),
            bad_there: BTreeSet::new(),
            scheduler: Scheduler::begin(run, None, settings.clone(), Pace::WrapEarly, START),
            now: START,
            waits: Vec::new(),
            notes: Vec::new(),
            settings,
            odds,
            random,
            due: BTreeMap::new(),
            commits: 0,
            main: BTreeSet::new(),
            bad: BTreeSet::new(),
            begun: BTreeSet::new(),
            passed: BTreeSet::new(),
            approved: BTreeMap::new(),
            one_at_a_time: false,
        }
    }

    pub fn one_at_a_time(self) -> Self {
        Self {
            one_at_a_time: true,
            ..self
        }
    }

    pub fn run_to_wrap(mut self) -> Self {
        loop {
            let decisions = self.scheduler.decide(self.now);
            self.notes.extend(decisions.notes);
            for (id, task) in decisions.start {
                if let Task::Check { tree, .. } = &task {
                    assert!(
                        self.begun.insert(tree.clone()),
                        "{tree} was checked again for nothing"
                    );
                }
                if let Task::Develop(key) = &task {
                    self.developer_runs += 1;
                    self.found.insert(key.clone(), self.main.clone());
                }
                let takes = self.duration(&task);
                self.due.insert(id, (takes.after(self.now), task));
            }
            if self.scheduler.run.is_over() {
                assert!(self.due.is_empty(), "a job outlived the sprint");
                return self;
            }
            if !decisions.stop.is_empty() {
                decisions.stop.into_iter().for_each(|id| self.stop(id));
                continue;
            }
            let next = self.due.iter().map(|(id, (time, _))| (*time, *id)).min();
            let deadline = self.scheduler.next_deadline();
            self.now = next
                .map(|(time, _)| time)
                .into_iter()
                .chain(deadline)
                .min()
                .expect("the scheduler waits for nothing");
            if let Some((_, id)) = next.filter(|(time, _)| *time == self.now) {
                let (_, task) = self.due.remove(&id).unwrap();
                let outcome = self.outcome(task);
                if self.happens(self.odds.runner_dies) {
                    self.restart();
                } else {
                    self.scheduler.observe(Event::Ended(id, outcome), self.now);
                }
            }
        }
    }

    pub fn approved_but_unmerged(&self) -> usize {
        self.scheduler
            .run
            .cards
            .iter()
            .filter(|card| card.stage == Stage::Merging)
            .count()
    }

    pub fn has_merged(&self, key: &Key) -> bool {
        let prefix = format!("{key}.");
        self.main.iter().any(|merged| merged.starts_with(&prefix))
    }

    /// Only people merge any other commit than a story's latest.
    pub fn is_on_main(&self, card: &StoryCard) -> bool {
        card.change()
            .is_some_and(|change| self.main.contains(&change.commit.0))
    }

    /// Begins a long sprint that only finishes what this one left, and in which nothing goes wrong.
    pub fn followed_up(mut self) -> Self {
        let forge = self.odds.forge.map(|forge| ForgeOdds {
            fails_there: 0.0,
            is_away: 0.0,
            people_act: 0.0,
            ..forge
        });
        self.odds = Odds {
            forge,
            ..Odds::default()
        };
        let mut run = sprint(0);
        run.backlog.start = self.now;
        run.backlog.end = Timer::minutes(24 * 60).after(self.now);
        let previous = Some(&self.scheduler.run);
        self.scheduler = Scheduler::begin(
            run,
            previous,
            self.settings.clone(),
            Pace::WrapEarly,
            self.now,
        );
        self.begun.clear();
        self
    }

    fn new_commit(&mut self, key: &Key) -> String {
        self.commits += 1;
        format!("{key}.{}", self.commits)
    }

    /// An outcome has happened, and the runner never heard of it.
    fn restart(&mut self) {
        let stored = serde_json::to_string(&self.scheduler.run).unwrap();
        self.scheduler = Scheduler::resume(
            serde_json::from_str(&stored).unwrap(),
            self.settings.clone(),
            Pace::WrapEarly,
            self.now,
        );
        self.due.clear();
        let queue = self
            .scheduler
            .run
            .queues
            .get("app")
            .cloned()
            .unwrap_or_default();
        self.begun.retain(|tree| {
            queue
                .checked
                .get(tree)
                .is_some_and(|it| it.failure.is_none())
        });
    }

    fn stop(&mut self, id: JobId) {
        let outcome = match self.due.remove(&id).unwrap().1.role() {
            Some(_) => Outcome::Agent(Box::new(AgentRun::new(String::new(), Ending::Stopped))),
            None => Outcome::Stopped,
        };
        self.scheduler.observe(Event::Ended(id, outcome), self.now);
    }

    /// The medians and 75th percentiles of the paper's stages, as log-normal times.
    fn duration(&mut self, task: &Task) -> Timer {
        let (median, upper_quartile): (f64, f64) = match task {
            Task::Develop(_) | Task::Review(_) if self.happens(self.odds.agent_hangs) => {
                return Timer::minutes(100_000);
            }
            Task::Develop(key) if self.scheduler.run.card(key).unwrap().has_code() => (3.0, 11.0),
            Task::Develop(_) => (14.0, 20.0),
            Task::Review(_) => (2.0, 4.0),
            Task::Check { .. } => return CHECK,
            _ => return GIT,
        };
        let normal = (-2.0 * (1.0 - self.random.f64()).ln()).sqrt()
            * (std::f64::consts::TAU * self.random.f64()).cos();
        let spread = (upper_quartile / median).ln() / 0.6745;
        Timer(Duration::from_secs_f64(
            60.0 * median * (spread * normal).exp(),
        ))
    }

    fn outcome(&mut self, task: Task) -> Outcome {
        let agent = |ran| Outcome::Agent(Box::new(ran));
        match task {
            Task::Develop(_) | Task::Review(_) if self.happens(self.odds.agent_crashes) => {
                agent(AgentRun::new(String::new(), Ending::Crashed(String::new())))
            }
            Task::Develop(key) => {
                let commit = self.new_commit(&key);
                if self.happens(self.odds.fails_check) {
                    self.bad.insert(commit.clone());
                }
                let mut ran = built(&commit);
                if self.odds.forge.is_some_and(|forge| forge.has_changelog) {
                    ran.diff
                        .as_mut()
                        .unwrap()
                        .paths
                        .push("CHANGELOG.md".to_owned());
                }
                if self.contenders.contains(&key) {
                    self.built_on.insert(commit, self.found[&key].clone());
                    ran.diff.as_mut().unwrap().paths.push(CONTENDED.to_owned());
                }
                agent(ran)
            }
            Task::Review(change) => {
                let said = if self.happens(self.odds.changes_requested) {
                    Said::ChangesRequested(String::new())
                } else {
                    self.approved.insert(change.commit.0, self.now);
                    if self.one_at_a_time {
                        self.scheduler
                            .run
                            .queues
                            .values_mut()
                            .for_each(|queue| queue.base = None);
                    }
                    Said::Approved(String::new())
                };
                agent(AgentRun {
                    said: Some(said),
                    ..AgentRun::new("reviewer".to_owned(), Ending::Exited)
                })
            }
            Task::Stack { line, .. } => Outcome::Stacked(self.stack(&line)),
            Task::Check { tree, .. } => {
                let is_red = tree.0.split(' ').any(|commit| self.bad.contains(commit));
                let fails = is_red || self.happens(self.odds.flakes);
                if fails {
                    self.begun.remove(&tree);
                } else {
                    self.passed.insert(tree);
                }
                Outcome::Checked(fails.then(String::new))
            }
            Task::Land { .. } | Task::Look { .. } | Task::Tend { .. }
                if let Some(forge) = self.odds.forge =>
            {
                self.on_forge(forge, task)
            }
            Task::Look { .. } | Task::Tend { .. } => unreachable!("there is no forge"),
            Task::Land { tree, changes, .. } => {
                let landings = vec![Landing::Merged(tree.clone()); changes.len()];
                for StoryChange { key, commit } in changes {
                    assert!(!self.conflicts(&commit, &self.main), "{commit} conflicts");
                    assert!(!self.has_merged(&key), "{key} merged twice");
                    assert!(!self.bad.contains(&commit.0), "{commit} is red");
                    self.waits
                        .push(Timer::between(self.approved[&commit.0], self.now).as_minutes());
                    self.main.insert(commit.0);
                }
                assert!(
                    tree == name_of(&self.main) && self.passed.contains(&tree),
                    "an unchecked tree merged"
                );
                Outcome::Landed(landings)
            }
            Task::Rule => unreachable!("there is no product owner"),
        }
    }

    fn stack(&self, line: &[StoryChange]) -> Stacked {
        let mut tree = self.main.clone();
        let first = line
            .iter()
            .filter_map(|change| Some((self.approved.get(&change.commit.0)?, &change.commit)))
            .min();
        let fit = |change: &StoryChange| {
            if self.one_at_a_time && first.is_none_or(|(_, first)| *first != change.commit) {
                Fit::Waits
            } else if self.conflicts(&change.commit, &self.main) {
                Fit::Conflicts(Conflict {
                    account: String::new(),
                    paths: vec![CONTENDED.to_owned()],
                })
            } else if self.conflicts(&change.commit, &tree) {
                Fit::Waits
            } else if tree.insert(change.commit.0.clone()) {
                Fit::Fits {
                    tree: name_of(&tree),
                    trial: name_of(&tree),
                }
            } else {
                Fit::Merged(change.commit.clone())
            }
        };
        stacked(name_of(&self.main), line.iter().map(fit).collect())
    }

    /// Whether the tree has a change to the contended line that the commit was not built on.
    fn conflicts(&self, commit: &ObjectId, tree: &BTreeSet<String>) -> bool {
        let unseen = |seen| {
            tree.difference(seen)
                .any(|other| self.built_on.contains_key(other))
        };
        !tree.contains(&commit.0) && self.built_on.get(&commit.0).is_some_and(unseen)
    }

    fn happens(&mut self, odds: f64) -> bool {
        self.random.f64() < odds
    }
}

fn name_of(commits: &BTreeSet<String>) -> ObjectId {
    ObjectId(commits.iter().cloned().collect::<Vec<_>>().join(" "))
}
