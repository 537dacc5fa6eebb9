//! What a forge does by itself: noticing pushes, running checks, and merging by the rules.

use super::ME;
use super::pull::{Act, Check, Outcome, Pull, Status};
use super::repository::{Method, Repository, Wish, made_up_commit};

/// What keeps a request from being merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    Conflicts,
    Draft,
    Behind,
    ChangesRequested,
    Checks,
    Approvals,
}

impl Repository {
    pub(super) fn obstacle(&self, pull: &Pull) -> Option<Obstacle> {
        let bases = self
            .git
            .as_ref()
            .and_then(|git| Some((git, git.tip(&pull.base)?)));
        let conflicts = bases
            .as_ref()
            .is_some_and(|(git, base)| git.merged_tree(base, &pull.head).is_none());
        let is_behind = self.rules.up_to_date
            && bases.is_some_and(|(git, base)| !git.contains(&pull.head, &base));
        [
            (conflicts, Obstacle::Conflicts),
            (pull.is_draft, Obstacle::Draft),
            (is_behind, Obstacle::Behind),
            (self.has_objection(pull), Obstacle::ChangesRequested),
            (!self.pass(self.checks_of(pull)), Obstacle::Checks),
            (self.approvals_left(pull) > 0, Obstacle::Approvals),
        ]
        .into_iter()
        .find_map(|(holds, obstacle)| holds.then_some(obstacle))
    }

    pub(super) fn has_objection(&self, pull: &Pull) -> bool {
        pull.verdicts()
            .iter()
            .any(|verdict| verdict.act != Act::Approve && self.writers.contains(&verdict.by))
    }

    pub(super) fn approvals_left(&self, pull: &Pull) -> usize {
        self.rules.approvals.saturating_sub(
            pull.verdicts()
                .iter()
                .filter(|verdict| verdict.act == Act::Approve)
                .count(),
        )
    }

    /// The error holds the forge's words.
    pub(super) fn create(
        &mut self,
        branch: &str,
        base: &str,
        title: &str,
        body: &str,
    ) -> Result<u64, &'static str> {
        if self
            .git
            .as_ref()
            .is_some_and(|git| git.tip(branch).is_none())
        {
            return Err("Head ref must be a branch");
        }
        if self
            .pulls
            .iter()
            .any(|pull| pull.status == Status::Open && pull.branch == branch && !pull.is_from_fork)
        {
            return Err("A pull request already exists for this branch");
        }
        let pull = self.add(title, branch, ME, self.now());
        pull.base = base.to_owned();
        pull.body = body.to_owned();
        Ok(pull.number)
    }

    pub(super) fn act(&mut self, number: u64, act: Act) {
        let now = self.now();
        if act == Act::Close {
            self.pull_mut(number).status = Status::Closed;
            self.withdraw(number);
        }
        self.pull_mut(number).record(now, ME, act);
    }

    pub(super) fn withdraw(&mut self, number: u64) {
        self.waiting.retain(|wish| wish.number != number);
    }

    /// Overrides every rule, as an administrator can. False if it conflicts.
    pub(super) fn merge_now(&mut self, wish: &Wish) -> bool {
        self.trial_merge(wish)
            .map(|commit| self.land(wish.number, commit))
            .is_some()
    }

    /// One step of time, taken before each request is answered.
    pub(crate) fn advance(&mut self) {
        self.advance_queue();
        for number in 1..=self.pulls.len() as u64 {
            if self.pull_mut(number).status == Status::Open {
                self.notice_push(number);
                self.advance_checks(number);
            }
        }
        for wish in self
            .waiting
            .clone()
            .into_iter()
            .filter(|wish| !wish.is_queued)
        {
            if self
                .find(wish.number)
                .is_some_and(|pull| self.obstacle(pull).is_some())
            {
                continue;
            }
            self.withdraw(wish.number);
            if self.rules.queue {
                self.waiting.push(Wish {
                    is_queued: true,
                    ..wish
                });
            } else {
                self.merge_now(&wish);
            }
        }
    }

    fn notice_push(&mut self, number: u64) {
        let now = self.now();
        let pull = &mut self.pulls[number as usize - 1];
        let Some(git) = self.git.as_ref().filter(|_| !pull.is_from_fork) else {
            return;
        };
        if let Some(tip) = git.tip(&pull.branch).filter(|tip| *tip != pull.head) {
            pull.record(now, &git.committer(&tip), Act::Push { committed: now });
            pull.head = tip;
            self.waiting
                .retain(|wish| wish.number != number || !wish.is_queued);
        }
    }

    fn advance_checks(&mut self, number: u64) {
        let head = self.pull_mut(number).head.clone();
        let Some(ci) = &mut self.ci else {
            return;
        };
        let checks = match self.checks.get(&head) {
            None => Vec::new(),
            Some(checks) if checks.is_empty() => ci(&head),
            Some(_) => return,
        };
        self.checks.insert(head, checks);
    }

    fn advance_queue(&mut self) {
        let Some(wish) = self
            .waiting
            .iter()
            .find(|wish| wish.is_queued && !self.is_queue_held)
            .cloned()
        else {
            return;
        };
        self.withdraw(wish.number);
        let Some(commit) = self.trial_merge(&wish) else {
            return self.act(wish.number, Act::Eject("merge conflict".to_owned()));
        };
        let checks = self.ci.as_mut().map(|ci| ci(&commit));
        if checks.is_none_or(|checks| self.pass(&checks)) {
            self.land(wish.number, commit);
        } else {
            self.act(wish.number, Act::Eject("failed checks".to_owned()));
        }
    }

    fn pass(&self, checks: &[Check]) -> bool {
        let has_passed = |name: &String| {
            checks
                .iter()
                .any(|check| check.name == *name && check.outcome == Outcome::Passed)
        };
        self.rules.required_checks.iter().all(has_passed)
    }

    fn trial_merge(&self, wish: &Wish) -> Option<String> {
        let pull = self.find(wish.number)?;
        let Some(git) = &self.git else {
            return Some(made_up_commit(pull.number, usize::MAX));
        };
        let base = git.tip(&pull.base)?;
        let tree = git.merged_tree(&base, &pull.head)?;
        let parents = [base.as_str(), &pull.head];
        let message = wish
            .message
            .clone()
            .unwrap_or_else(|| format!("{} (#{})", pull.title, pull.number));
        Some(git.commit(
            &tree,
            if wish.method == Method::Squash {
                &parents[..1]
            } else {
                &parents
            },
            &message,
        ))
    }

    fn land(&mut self, number: u64, commit: String) {
        if let Some((git, pull)) = self.git.as_ref().zip(self.find(number)) {
            git.set_tip(&pull.base, &commit);
        }
        self.withdraw(number);
        self.pull_mut(number).status = Status::Merged { commit };
        self.act(number, Act::Merge);
    }
}
