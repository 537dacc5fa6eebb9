//! Where an item's work really stands, going by its pull requests.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::request::{PullRequest, Status};
use super::ruling::delivery;
use super::trail::{Account, AccountKind, Checks, Deed, Moment};
use crate::message::Line;
use crate::{Actor, Change, History, Level, Visibility, text};

const MOST_NAMES: usize = 3;

/// What an unfinished item's pull requests wait for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub stage: Stage,
    pub since: Timestamp,
    /// The name of the request that it is about, such as `team/app#12`.
    pub request: String,
    pub url: String,
    /// Whose review is awaited, or who asked for changes. Nobody is named for a restricted item.
    pub reviewers: Vec<Account>,
    pub author: Option<Account>,
}

/// Of an item's several requests, the one whose stage comes first here speaks for it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "PullRequestStage")]
pub enum Stage {
    ChangesRequested,
    ChecksFailing,
    WaitingForReview,
    /// It is ready for a review, and nobody has been asked for one.
    NeedsReviewer,
    Approved,
    /// The work is in the default branch, and nobody has moved the item since.
    Merged,
}

/// `history` must be as it was at `time`. Drafts wait for nothing, so they give `None`.
pub fn standing(history: &History, requests: &[PullRequest], time: Timestamp) -> Option<Standing> {
    if requests.is_empty() {
        return None;
    }
    // An Epic is more than any pull request that names it.
    if history.item.category().is_finished() || history.item.item_type.level == Level::Epic {
        return None;
    }
    let open: Vec<_> = requests
        .iter()
        .filter(|request| request.status_at(time) == Some(Status::Open))
        .collect();
    let mut standing = if open.is_empty() {
        merged(history, requests, time)?
    } else {
        let standings = open
            .into_iter()
            .filter_map(|request| standing_of_open(request, time));
        standings.min_by_key(|standing| (standing.stage, standing.since))?
    };
    if history.item.visibility != Visibility::Visible {
        standing.reviewers.clear();
        standing.author = None;
    }
    Some(standing)
}

/// What one open request waits for.
pub fn standing_of_open(request: &PullRequest, time: Timestamp) -> Option<Standing> {
    let moments = request.trail.until(time);
    // Of a request that was only ever heard of by name, nothing can be said.
    let opened = moments
        .iter()
        .find(|moment| moment.deed == Deed::Opened)?
        .at;
    if is_draft(request, time) {
        return None;
    }
    let ready = moments
        .iter()
        .rfind(|moment| matches!(moment.deed, Deed::MadeReady | Deed::Reopened));
    let ready = ready.map_or(opened, |moment| moment.at);
    let at_stage =
        |stage, since: Timestamp, reviewers| Some(Standing::new(request, stage, since, reviewers));

    let verdicts = verdicts(moments);
    let mut awaited = awaited(request, &verdicts, time, ready);
    let push = moments
        .iter()
        .rfind(|moment| moment.deed == Deed::Pushed && moment.is_activity());
    let mut objections = Vec::new();
    for verdict in verdicts
        .iter()
        .filter(|verdict| verdict.deed == Deed::RequestedChanges)
    {
        if awaited
            .iter()
            .any(|wait| wait.reviewer.is(verdict.reviewer))
        {
            continue;
        }
        match push.filter(|push| push.at > verdict.at) {
            // A push answers it, whether or not anyone remembered to ask again.
            Some(push) => awaited.push(Wait {
                reviewer: verdict.reviewer,
                since: push.at,
            }),
            None => objections.push(verdict),
        }
    }

    if let Some(first) = objections.first() {
        return at_stage(
            Stage::ChangesRequested,
            first.at,
            objections.iter().map(|it| it.reviewer.clone()).collect(),
        );
    }
    if let Some((Checks::Failing, since)) = request.trail.checks(time) {
        return at_stage(Stage::ChecksFailing, since.max(ready), Vec::new());
    }
    let approval = verdicts
        .iter()
        .rfind(|verdict| verdict.deed == Deed::Approved);
    let by_its_rules = request
        .trail
        .is_approved
        .filter(|_| time >= request.updated);
    if by_its_rules.unwrap_or(approval.is_some() && awaited.is_empty()) {
        return at_stage(
            Stage::Approved,
            approval.map_or(ready, |it| it.at),
            Vec::new(),
        );
    }
    match awaited.iter().map(|wait| wait.since).min() {
        Some(since) => at_stage(
            Stage::WaitingForReview,
            since,
            awaited.iter().map(|it| it.reviewer.clone()).collect(),
        ),
        None => at_stage(Stage::NeedsReviewer, ready, Vec::new()),
    }
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::ChangesRequested => "changes requested",
            Self::ChecksFailing => "checks failing",
            Self::WaitingForReview => "waiting for review",
            Self::NeedsReviewer => "no reviewer",
            Self::Approved => "approved",
            Self::Merged => "merged",
        }
    }
}

impl Standing {
    fn new(request: &PullRequest, stage: Stage, since: Timestamp, reviewers: Vec<Account>) -> Self {
        Self {
            stage,
            since,
            request: request.name.clone(),
            url: request.url.clone(),
            reviewers,
            author: request.trail.author.clone(),
        }
    }

    /// What would move it on.
    pub fn next_step(&self) -> String {
        let request = text::shorten(&self.request, 60);
        match (self.stage, self.reviewers.first()) {
            (Stage::WaitingForReview, Some(reviewer)) => {
                format!(
                    "Ask {} to review {request}",
                    text::shorten(&reviewer.actor().name, 40)
                )
            }
            (Stage::WaitingForReview | Stage::NeedsReviewer, _) => {
                format!("Find a reviewer for {request}")
            }
            (Stage::ChangesRequested, _) => {
                format!("Have the changes made that were requested on {request}")
            }
            (Stage::ChecksFailing, _) => format!("Have the checks of {request} mended"),
            (Stage::Approved, _) => format!("Have {request} merged"),
            (Stage::Merged, _) => format!("Move it on, since {request} is merged"),
        }
    }

    /// "team/app#12 is waiting for review by Bo". It notifies nobody.
    pub fn words(&self) -> Line {
        let words = match self.stage {
            Stage::ChangesRequested => " has changes requested",
            Stage::ChecksFailing => " has checks failing",
            Stage::WaitingForReview => " is waiting for review",
            Stage::NeedsReviewer => " has no reviewer",
            Stage::Approved => " is approved but not merged",
            Stage::Merged => " is merged, but the item has not moved",
        };
        let mut line = Line::new().text(&self.request, 60).words(words);
        for (place, reviewer) in self.reviewers.iter().take(MOST_NAMES).enumerate() {
            line = line
                .words(if place == 0 { " by " } else { ", " })
                .text(&reviewer.actor().name, 40);
        }
        match self.reviewers.len().saturating_sub(MOST_NAMES) {
            0 => line,
            more => line.words(format!(" and {more} more")),
        }
    }
}

fn merged(history: &History, requests: &[PullRequest], time: Timestamp) -> Option<Standing> {
    let (landed, request) = delivery(history, requests, time)?;
    let (_, later) = history.split_at(landed);
    // Whoever moved it on to testing, or back, knows more than we do. So does a rule of the team's.
    let has_moved = later.iter().any(|event| {
        matches!(event.change, Change::State { .. }) && !event.actor.is(&Actor::system())
    });
    (!has_moved && landed >= history.item.created)
        .then(|| Standing::new(request, Stage::Merged, landed, Vec::new()))
}

fn is_draft(request: &PullRequest, time: Timestamp) -> bool {
    let later = &request.trail.moments[request.trail.until(time).len()..];
    let next = later
        .iter()
        .find(|moment| matches!(moment.deed, Deed::MadeDraft | Deed::MadeReady));
    next.map_or(request.trail.is_draft, |moment| {
        moment.deed == Deed::MadeReady
    })
}

struct Verdict<'a> {
    reviewer: &'a Account,
    deed: Deed,
    at: Timestamp,
}

/// Each reviewer's last verdict that still holds, oldest first. A bot's is none.
fn verdicts(moments: &[Moment]) -> Vec<Verdict<'_>> {
    let mut verdicts: Vec<Verdict> = Vec::new();
    for moment in moments {
        match (moment.deed, &moment.by, &moment.reviewer) {
            (Deed::Approved | Deed::RequestedChanges, Some(reviewer), _) if !reviewer.is_bot() => {
                verdicts.retain(|verdict| !verdict.reviewer.is(reviewer));
                verdicts.push(Verdict {
                    reviewer,
                    deed: moment.deed,
                    at: moment.at,
                });
            }
            (Deed::WithdrewReview, _, Some(reviewer)) => {
                verdicts.retain(|verdict| !verdict.reviewer.is(reviewer))
            }
            _ => {}
        }
    }
    verdicts
}

struct Wait<'a> {
    reviewer: &'a Account,
    since: Timestamp,
}

/// The forge says who is awaited now. Who was, before its last update, follows from the moments.
fn awaited<'a>(
    request: &'a PullRequest,
    verdicts: &[Verdict],
    time: Timestamp,
    ready: Timestamp,
) -> Vec<Wait<'a>> {
    let trail = &request.trail;
    let moments = trail.until(time);
    let is_past = time < request.updated;
    let asks = trail
        .moments
        .iter()
        .filter(|moment| is_past && moment.deed == Deed::AskedForReview);
    let mut waits: Vec<Wait> = Vec::new();
    for reviewer in trail
        .asked
        .iter()
        .chain(asks.filter_map(|ask| ask.reviewer.as_ref()))
    {
        let is_ask =
            |moment: &Moment| moment.deed == Deed::AskedForReview && is_about(moment, reviewer);
        let ask = moments.iter().rposition(is_ask);
        let since = ask.map_or(ready, |place| moments[place].at.max(ready));
        let is_open = match ask {
            _ if !is_past => true,
            Some(place) => !moments[place..]
                .iter()
                .any(|moment| ends_wait(moment, reviewer)),
            None => !trail.moments.iter().any(is_ask),
        };
        // GitLab goes on listing a reviewer who has approved.
        let has_approved = verdicts
            .iter()
            .any(|it| it.deed == Deed::Approved && it.reviewer.is(reviewer) && it.at >= since);
        if is_open
            && !has_approved
            && !reviewer.is_bot()
            && !waits.iter().any(|wait| wait.reviewer.is(reviewer))
        {
            waits.push(Wait { reviewer, since });
        }
    }
    waits
}

fn is_about(moment: &Moment, reviewer: &Account) -> bool {
    moment.reviewer.as_ref().is_some_and(|it| it.is(reviewer))
}

fn ends_wait(moment: &Moment, reviewer: &Account) -> bool {
    let is_theirs = moment.by.as_ref().is_some_and(|by| by.is(reviewer));
    match moment.deed {
        Deed::StoppedAsking => is_about(moment, reviewer),
        Deed::Commented => is_theirs,
        Deed::Approved | Deed::RequestedChanges => is_theirs || reviewer.kind == AccountKind::Team,
        _ => false,
    }
}
