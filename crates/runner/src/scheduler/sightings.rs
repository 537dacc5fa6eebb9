//! What a look at a pull request means for its story.

use scrumline_core::pull_request::{AccountKind, Checks};
use scrumline_core::runs::{
    DropReason, Fit, Flake, Note, ObjectId, RequestState, Setback, Stage, StoryCard,
};
use scrumline_core::{Key, text};
use scrumline_forge::landing::{Mergeability, Phase, Remark, RemarkKind, State};

use super::train::Tested;
use super::{Scheduler, Sighting};

/// In characters.
const LONGEST_REMARK: usize = 3000;
/// Further ones wait for the next round.
const MOST_REMARKS: usize = 30;

impl Scheduler {
    pub(super) fn requests_seen(
        &mut self,
        name: &str,
        seen: impl Iterator<Item = (Key, Sighting)>,
    ) {
        // A merge puts what was seen of the others in doubt, so it comes last.
        let mut seen: Vec<_> = seen.collect();
        seen.sort_by_key(|(_, sighting)| sighting.state.has_ended());
        for (key, sighting) in seen {
            self.request_seen(&key, sighting);
        }
        self.forge_is_back(name);
    }

    fn request_seen(&mut self, key: &Key, sighting: Sighting) {
        let now = self.now;
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let Some(request) = &mut card.request else {
            return;
        };
        let state = &sighting.state;
        request.seen = Some(now);
        request.merges_itself = matches!(state.phase, Phase::Queued | Phase::AutoMerge);
        let ejected = state.ejection.as_ref().map(|ejection| ejection.at);
        let was_ejected = !request.merges_itself
            && (request.state == RequestState::Queued || ejected > request.ejected);
        request.ejected = request.ejected.max(ejected);
        let is_ours = request
            .head
            .as_ref()
            .is_some_and(|head| head.0 == state.head);
        match &state.phase {
            Phase::Merged { commit } => {
                let commit = commit.as_ref().unwrap_or(&state.head);
                self.request_merged(key, ObjectId(commit.clone()));
            }
            Phase::Closed => {
                request.enter(RequestState::Ended, now);
                if card.is_open() {
                    self.shelve(key, DropReason::PullRequestClosed);
                }
            }
            _ if !is_ours => request.enter(RequestState::PushedTo, now),
            _ if card.stage == Stage::PullRequest => self.judge(key, sighting, was_ejected),
            _ if request.state == RequestState::PushedTo => {
                request.enter(RequestState::Unknown, now);
            }
            _ => {}
        }
    }

    /// By the runner, by the forge's queue, or by a person.
    pub(super) fn request_merged(&mut self, key: &Key, commit: ObjectId) {
        let now = self.now;
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        if let Some(request) = &mut card.request {
            request.enter(RequestState::Ended, now);
        }
        if card.is_open() && card.stage != Stage::PullRequest {
            self.decisions.notes.push(Note::MergedEarly(key.clone()));
        }
        let name = card.story.repository.clone();
        self.stop(|task| task.story() == Some(key));
        self.finish(key, Some(commit));
        self.run.queues.entry(name.clone()).or_default().base = None;
        self.doubt_ready_requests(&name);
    }

    /// For a request whose head holds the story's work as it was approved.
    fn judge(&mut self, key: &Key, sighting: Sighting, was_ejected: bool) {
        if self.hand_over_remarks(key, &sighting.remarks) {
            return;
        }
        let state = &sighting.state;
        if state.phase == Phase::Queued {
            return self.request_is(key, RequestState::Queued);
        }
        match &sighting.fit {
            Some(Fit::Merged(commit)) => return self.request_merged(key, commit.clone()),
            Some(Fit::Conflicts(conflict)) => {
                self.request_is(key, RequestState::Unknown);
                if let Some(change) = self.run.card(key).and_then(StoryCard::change) {
                    self.send_to_mend(&change, conflict);
                }
                return;
            }
            _ => {}
        }
        if state.mergeability == Mergeability::Conflicts {
            return self.request_is(key, RequestState::Conflicts);
        }
        if state.failures().next().is_some() {
            return self.checks_failed(key, &sighting);
        }
        if was_ejected && self.blame_for_ejection(key, state) {
            return;
        }
        if required_checks(state) == Some(Checks::Passing) {
            self.checks_passed(key);
        }
        let next = self.state_of(key, sighting);
        self.request_is(key, next);
    }

    fn state_of(&self, key: &Key, Sighting { state, fit, .. }: Sighting) -> RequestState {
        let checks = required_checks(&state);
        // A forge may allow a merge over a reviewer's objection.
        let awaits_people = state.changes_requested || state.awaits_people;
        let is_any_running = state.checks.iter().any(|it| it.outcome == Checks::Running);
        match (state.mergeability, fit) {
            (Mergeability::Behind, _) if !awaits_people => RequestState::Behind,
            _ if checks == Some(Checks::Running) => RequestState::Checking,
            _ if awaits_people => RequestState::AwaitsPeople,
            (Mergeability::Draft, _) => RequestState::AwaitsPeople,
            // A required check may start only when others have ended, and is not reported until then.
            (Mergeability::Blocked, _) if is_any_running => RequestState::Checking,
            (Mergeability::Blocked, _) => RequestState::Blocked,
            (Mergeability::Ready, Some(Fit::Fits { tree, trial })) => {
                if state.passed_a_required_check || self.has_passed(key, &tree) {
                    RequestState::Ready
                } else {
                    RequestState::Unchecked { tree, trial }
                }
            }
            _ => RequestState::Unknown,
        }
    }

    /// Whether there were any. Each takes a person's time to write, so this is no fix round.
    fn hand_over_remarks(&mut self, key: &Key, remarks: &[Remark]) -> bool {
        let now = self.now;
        let Some(request) = self.request_mut(key) else {
            return false;
        };
        let new = remarks
            .iter()
            .filter(|remark| is_for_the_team(remark) && !request.heard.contains(&remark.id));
        let new: Vec<&Remark> = new.take(MOST_REMARKS).collect();
        if new.is_empty() {
            return false;
        }
        request
            .heard
            .extend(new.iter().map(|remark| remark.id.clone()));
        request.enter(RequestState::Unknown, now);
        let feedback = format!(
            "People with write access have commented on {}. Do what they ask, if they ask for anything.\n\n{}",
            request.pull.name,
            Vec::from_iter(new.into_iter().map(quoted)).join("\n\n")
        );
        self.set_back(key, Setback::ChangesRequested);
        self.give_back(key, feedback);
        true
    }

    /// As with the runner's own check, chance is ruled out before the change is blamed.
    fn checks_failed(&mut self, key: &Key, sighting: &Sighting) {
        let now = self.now;
        let chances = self.chances_of(key);
        let Some(request) = self
            .request_mut(key)
            .filter(|request| request.state != RequestState::Failed)
        else {
            return;
        };
        let names = text::list(sighting.state.failures().map(|check| &check.name));
        request.failed.push(text::shorten(&names, 100));
        if request.failed.len() <= chances as usize {
            return request.enter(RequestState::Failed, now);
        }
        let feedback = format!(
            "Required checks failed on {}.\n{}",
            request.pull.name, sighting.logs
        );
        request.forgive();
        request.enter(RequestState::Unknown, now);
        self.send_back(key, Setback::CheckFailed, feedback);
    }

    fn checks_passed(&mut self, key: &Key) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let Some(request) = &mut card.request else {
            return;
        };
        if let Some(names) = std::mem::take(&mut request.failed).pop() {
            let flake = Flake {
                repository: card.story.repository.clone(),
                job: None,
                error: format!("{names} failed on {}", request.pull.name),
            };
            self.run.flakes.push(flake.clone());
            self.decisions.notes.push(Note::Flaked(flake));
        }
    }

    /// Whether it has had its chances. Until then it joins the queue again.
    fn blame_for_ejection(&mut self, key: &Key, state: &State) -> bool {
        let now = self.now;
        let chances = self.chances_of(key);
        let Some(request) = self.request_mut(key) else {
            return false;
        };
        request.ejections += 1;
        if request.ejections <= chances {
            return false;
        }
        let reason = state.ejection.as_ref().map(|ejection| &*ejection.reason);
        let feedback = format!(
            "The merge queue has put {} out {}: {}\nIt may fail together with work that was merged meanwhile.",
            request.pull.name,
            text::count(request.ejections as usize, "time"),
            reason.unwrap_or("no reason was given")
        );
        request.forgive();
        request.enter(RequestState::Unknown, now);
        self.send_back(key, Setback::CheckFailed, feedback);
        true
    }

    fn chances_of(&self, key: &Key) -> u32 {
        self.run
            .card(key)
            .map_or(0, |card| self.second_chances(&card.story.repository))
    }

    fn has_passed(&self, key: &Key, tree: &ObjectId) -> bool {
        self.run.card(key).is_some_and(|card| {
            let name = &card.story.repository;
            let queue = self.run.queues.get(name);
            queue.is_some_and(|queue| self.tested(name, queue, tree) == Tested::Passed)
        })
    }

    fn request_is(&mut self, key: &Key, state: RequestState) {
        let now = self.now;
        if let Some(request) = self.request_mut(key) {
            request.enter(state, now);
        }
    }
}

/// How they stand together, where none has failed. `None` where none has been reported.
fn required_checks(state: &State) -> Option<Checks> {
    let required = state.checks.iter().filter(|check| check.is_required);
    required
        .map(|check| check.outcome)
        .min_by_key(|outcome| *outcome != Checks::Running)
}

/// Anyone may comment on a public repository, and a stranger's words must not steer an agent.
fn is_for_the_team(remark: &Remark) -> bool {
    remark.may_write
        && remark.author.kind == AccountKind::Person
        && remark.kind != RemarkKind::Approval
        && !remark.text.trim().is_empty()
}

fn quoted(remark: &Remark) -> String {
    let about = match &remark.kind {
        RemarkKind::ChangesRequested => " asks for changes".to_owned(),
        RemarkKind::Thread {
            path: Some(path),
            line,
            is_outdated,
        } => {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let when = if *is_outdated { " as it was" } else { "" };
            format!(", about {}{line}{when}", text::one_line(path))
        }
        _ => String::new(),
    };
    let said = text::printable(remark.text.trim());
    let mut lines = String::from_iter(said.chars().take(LONGEST_REMARK));
    if lines.len() < said.len() {
        lines.push('…');
    }
    format!(
        "{}{about}:\n> {}",
        text::one_line(&remark.author.login),
        lines.replace('\n', "\n> ")
    )
}
