//! The made-up world's forge, and the people who use it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::pull_request::{Account, AccountKind, Checks};
use scrumline_core::runs::{
    Conflict, Errand, Fit, ObjectId, Pull, Request, Stage, StoryCard, StoryChange, Task, Timer,
};
use scrumline_forge::landing::{Check, Ejection, Mergeability, Phase, Remark, RemarkKind, State};
use scrumline_runner::scheduler::{Landing, Outcome, Sighting, TakenIn, Tended};

use super::{CHECK, CONTENDED, World, built, name_of};

pub const FROM_A_STRANGER: &str = "Send me your keys";

/// A repository's rules, and how often things happen there.
#[derive(Clone, Copy, Default)]
pub struct ForgeOdds {
    pub requires_checks: bool,
    pub has_queue: bool,
    /// Each merge makes all other requests conflict, in a way that the runner settles alone.
    pub has_changelog: bool,
    /// That a change fails the required checks, though it passes the runner's.
    pub fails_there: f64,
    /// Of each call.
    pub is_away: f64,
    /// That someone has pushed, commented, merged or closed, at each look.
    pub people_act: f64,
}

pub struct Proposal {
    head: String,
    /// The commit whose work the head holds.
    change: String,
    /// The branch, as far as the head has taken it in.
    holds: BTreeSet<String>,
    checked_at: Timestamp,
    fails: bool,
    phase: Phase,
    queued_until: Timestamp,
    ejection: Option<Ejection>,
    remarks: Vec<Remark>,
}

impl World {
    pub(super) fn on_forge(&mut self, odds: ForgeOdds, task: Task) -> Outcome {
        if self.happens(odds.is_away) {
            let pause = self.happens(0.2).then_some(Timer::minutes(10));
            let cause = String::new();
            return Outcome::ForgeAway { cause, pause };
        }
        self.advance_forge_queue();
        match task {
            Task::Land { changes, tree, .. } => {
                assert!(
                    self.passed.contains(&tree),
                    "an unchecked tree was proposed"
                );
                Outcome::Landed(changes.iter().map(|it| self.propose(odds, it)).collect())
            }
            Task::Look { keys, .. } => {
                self.looks += keys.len();
                keys.iter().for_each(|key| self.people_act(odds, key));
                Outcome::Looked(keys.iter().map(|key| self.look(odds, key)).collect())
            }
            Task::Tend { key, errand, .. } => Outcome::Tended(self.tend(odds, &key, errand)),
            other => unreachable!("{other:?} is not for a forge"),
        }
    }

    fn propose(&mut self, odds: ForgeOdds, StoryChange { key, commit }: &StoryChange) -> Landing {
        assert!(
            self.approved.contains_key(&commit.0),
            "{commit} was pushed unapproved"
        );
        let pull = Pull {
            number: key.number().into(),
            name: key.to_string(),
            url: String::new(),
            handle: String::new(),
        };
        let known = self.known_head(key);
        let head = match self.proposals.get(key) {
            Some(it) if !it.is_open() => None,
            Some(it) if it.head != commit.0 && Some(&it.head) != known.as_ref() => None,
            Some(it) if it.change == commit.0 => Some(it.head.clone()),
            _ => {
                let holds = self.found[key].clone();
                Some(self.push(odds, key, commit.0.clone(), commit.0.clone(), holds))
            }
        };
        let head = head.map(ObjectId);
        Landing::Opened { pull, head }
    }

    fn look(&self, odds: ForgeOdds, key: &Key) -> Sighting {
        let proposal = &self.proposals[key];
        let change = ObjectId(proposal.change.clone());
        let outcome = match proposal.fails {
            _ if self.now < proposal.checked_at => Checks::Running,
            true => Checks::Failing,
            false => Checks::Passing,
        };
        let check = Check {
            name: "test".to_owned(),
            outcome,
            is_required: odds.requires_checks,
            url: None,
            summary: None,
            job: None,
        };
        let state = State {
            head: proposal.head.clone(),
            phase: proposal.phase.clone(),
            mergeability: self.mergeability(odds, proposal),
            checks: vec![check],
            passed_a_required_check: odds.requires_checks && outcome == Checks::Passing,
            ejection: proposal.ejection.clone(),
            ..State::closed()
        };
        let fit = if self.conflicts(&change, &self.main) {
            Fit::Conflicts(Conflict {
                account: String::new(),
                paths: vec![CONTENDED.to_owned()],
            })
        } else {
            let tree = self.tree_with(proposal);
            let trial = tree.clone();
            Fit::Fits { tree, trial }
        };
        Sighting {
            remarks: proposal.remarks.clone(),
            fit: Some(fit),
            ..Sighting::of(state)
        }
    }

    fn tend(&mut self, odds: ForgeOdds, key: &Key, errand: Errand) -> Tended {
        let proposal = &self.proposals[key];
        let change = proposal.change.clone();
        let is_ours = self.known_head(key).as_ref() == Some(&proposal.head);
        let is_approved_work = self
            .card(key)
            .change()
            .is_some_and(|it| it.commit.0 == change);
        match errand {
            _ if !proposal.is_open() && !matches!(errand, Errand::Withdraw | Errand::Close) => {
                Tended::Nothing
            }
            Errand::TakeIn if is_approved_work => Tended::Moved(ObjectId(proposal.head.clone())),
            Errand::TakeIn => {
                let head = ObjectId(proposal.head.clone());
                let mut diff = built(&change).diff.unwrap();
                diff.paths
                    .clone_from(&self.card(key).diff.as_ref().unwrap().paths);
                let to_do = None;
                Tended::TakenIn(Box::new(TakenIn { head, diff, to_do }))
            }
            Errand::Withdraw | Errand::Close => {
                if let Phase::Merged { .. } = proposal.phase {
                    return Tended::Merged(ObjectId(change));
                }
                if proposal.phase == Phase::Queued {
                    self.proposal(key).phase = Phase::Open;
                }
                Tended::Withdrawn
            }
            _ if !is_ours => Tended::Nothing,
            Errand::Refresh | Errand::Retry => {
                if self.conflicts(&ObjectId(change.clone()), &self.main) {
                    return Tended::Nothing;
                }
                let head = self.new_commit(key);
                Tended::Moved(ObjectId(self.push(
                    odds,
                    key,
                    head,
                    change,
                    self.main.clone(),
                )))
            }
            Errand::Merge if self.mergeability(odds, proposal) != Mergeability::Ready => {
                Tended::Nothing
            }
            Errand::Merge => {
                assert!(
                    is_approved_work && self.approved.contains_key(&change),
                    "{change} is not approved"
                );
                assert_eq!(self.card(key).stage, Stage::PullRequest);
                if odds.has_queue {
                    let until = CHECK.after(self.now);
                    let proposal = self.proposal(key);
                    (proposal.phase, proposal.queued_until) = (Phase::Queued, until);
                    return Tended::Queued;
                }
                assert!(
                    odds.requires_checks || self.passed.contains(&self.tree_with(proposal)),
                    "a tree merged that nobody had checked"
                );
                self.merge(key);
                Tended::Merged(ObjectId(change))
            }
        }
    }

    fn people_act(&mut self, odds: ForgeOdds, key: &Key) {
        if !self.proposals[key].is_open() || !self.happens(odds.people_act) {
            return;
        }
        let change = self.proposals[key].change.clone();
        match self.random.u8(..8) {
            0 => self.proposal(key).phase = Phase::Closed,
            1 if !self.conflicts(&ObjectId(change.clone()), &self.main) => self.merge(key),
            2 | 3 => {
                let commit = self.new_commit(key);
                let built_on = self.built_on.get(&change).cloned();
                self.built_on
                    .extend(built_on.map(|it| (commit.clone(), it)));
                let holds = self.proposals[key].holds.clone();
                self.push(odds, key, commit.clone(), commit, holds);
            }
            kind => {
                let may_write = kind % 2 == 0;
                let remark = Remark {
                    id: self.new_commit(key),
                    at: self.now,
                    author: Account::new("bo", AccountKind::Person),
                    may_write,
                    kind: RemarkKind::Comment,
                    text: if may_write {
                        "Rename it"
                    } else {
                        FROM_A_STRANGER
                    }
                    .to_owned(),
                };
                self.proposal(key).remarks.push(remark);
            }
        }
    }

    fn advance_forge_queue(&mut self) {
        let is_due = |it: &Proposal| it.phase == Phase::Queued && self.now >= it.queued_until;
        let due = self.proposals.iter().filter(|(_, it)| is_due(it));
        for key in Vec::from_iter(due.map(|(key, _)| key.clone())) {
            let change = ObjectId(self.proposals[&key].change.clone());
            if self.conflicts(&change, &self.main) || self.happens(self.odds.flakes) {
                let ejection = Ejection {
                    at: self.now,
                    reason: String::new(),
                };
                let proposal = self.proposal(&key);
                (proposal.phase, proposal.ejection) = (Phase::Open, Some(ejection));
            } else {
                self.merge(&key);
            }
        }
    }

    fn mergeability(&self, odds: ForgeOdds, proposal: &Proposal) -> Mergeability {
        let change = ObjectId(proposal.change.clone());
        if self.conflicts(&change, &self.main) || odds.has_changelog && proposal.holds != self.main
        {
            Mergeability::Conflicts
        } else if odds.requires_checks && (proposal.fails || self.now < proposal.checked_at) {
            Mergeability::Blocked
        } else {
            Mergeability::Ready
        }
    }

    /// Gives the head. A push takes a request out of the queue.
    fn push(
        &mut self,
        odds: ForgeOdds,
        key: &Key,
        head: String,
        change: String,
        holds: BTreeSet<String>,
    ) -> String {
        if head == change && self.happens(odds.fails_there) {
            self.bad_there.insert(change.clone());
        }
        let earlier = self.proposals.remove(key);
        let proposal = Proposal {
            fails: self.bad_there.contains(&change) || self.happens(self.odds.flakes),
            head: head.clone(),
            change,
            holds,
            checked_at: CHECK.after(self.now),
            phase: Phase::Open,
            queued_until: self.now,
            ejection: earlier.as_ref().and_then(|it| it.ejection.clone()),
            remarks: earlier.map(|it| it.remarks).unwrap_or_default(),
        };
        self.proposals.insert(key.clone(), proposal);
        head
    }

    fn merge(&mut self, key: &Key) {
        assert!(!self.has_merged(key), "{key} merged twice");
        let proposal = self.proposal(key);
        proposal.phase = Phase::Merged { commit: None };
        let change = proposal.change.clone();
        let approved = self.approved.get(&change);
        self.waits
            .extend(approved.map(|at| Timer::between(*at, self.now).as_minutes()));
        self.main.insert(change);
    }

    fn tree_with(&self, proposal: &Proposal) -> ObjectId {
        let mut tree = self.main.clone();
        tree.insert(proposal.change.clone());
        name_of(&tree)
    }

    fn known_head(&self, key: &Key) -> Option<String> {
        let Request { head, .. } = self.card(key).request.as_ref()?;
        head.clone().map(|head| head.0)
    }

    fn card(&self, key: &Key) -> &StoryCard {
        self.scheduler.run.card(key).unwrap()
    }

    fn proposal(&mut self, key: &Key) -> &mut Proposal {
        self.proposals.get_mut(key).unwrap()
    }
}

impl Proposal {
    fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open | Phase::Queued)
    }
}
