//! A standup as a tool's answer.

use scrumline_api::standup::{
    ActionView, AttentionView, BlockerView, LeaveView, MovingView, RemarkView, Report, StandingView,
};
use scrumline_core::audit::Outcome;
use scrumline_core::message::Message;
use scrumline_core::standup::{
    Action, Attention, Blocked, InPullRequest, Leave, Moving, Remark, Standup, Turn,
};
use scrumline_core::team::Team;
use scrumline_core::{Item, text};

use crate::backlog::view::Viewer;

const LONGEST_REMARK: usize = 280;

pub(super) fn report(standup: &Standup, message: Message, team: &Team, viewer: &Viewer) -> Report {
    let views = |items: &[Item]| items.iter().map(|item| viewer.item(item)).collect();
    let moving = |moving: &Moving| MovingView {
        item: viewer.item(&moving.item),
        silent_hours: moving.silent.hours(),
        quiet: moving.is_quiet,
        leave: leave(&moving.leave),
    };
    let blocked = |blocked: &Blocked| BlockerView {
        item: viewer.item(&blocked.item),
        level: blocked.blocker.severity,
        silent: blocked.is_silent(),
        news: Some(blocked.news),
        waits_on: blocked.waits_on.clone(),
        latest: blocked.remark.as_ref().map(remark),
        leave: leave(&blocked.leave),
        why: blocked.blocker.why().to_string(),
        explanation: standup
            .phrasing
            .explanations
            .get(&blocked.item.key)
            .map(ToString::to_string),
        since: blocked.blocker.since,
        hours: blocked.blocker.lasted.hours(),
    };
    let attention = |attention: &Attention| AttentionView {
        item: viewer.item(&attention.item),
        why: attention.why.clone(),
        news: attention.news,
        leave: leave(&attention.leave),
    };
    let work = &standup.work;
    Report {
        team: team.name.clone(),
        project: team.project.key.clone(),
        sprint: standup.sprint.clone(),
        at: standup.at,
        since: standup.since,
        health: standup.health.clone(),
        unseen: standup.unseen.clone(),
        flow: standup.flow.clone(),
        closed_sprints: standup.closed.clone(),
        in_progress: work.in_progress.iter().map(moving).collect(),
        blockers: work.blockers.iter().map(blocked).collect(),
        done: views(&work.done),
        removed: views(&work.removed),
        taken_out: views(&work.taken_out),
        not_started: views(&work.not_started),
        attention: work.attention.iter().map(attention).collect(),
        pull_requests: work.pull_requests.iter().map(standing).collect(),
        actions: standup.actions.iter().map(action).collect(),
        headline: standup.phrasing.headline.as_ref().map(ToString::to_string),
        wording: None,
        text: scrumline_chat::markdown(&message),
        outcome: Outcome::Printed,
        note: None,
        message,
    }
}

fn action(action: &Action) -> ActionView {
    ActionView {
        key: action.key.clone(),
        assignee: action.addressee.as_ref().map(|person| person.name.clone()),
        ask: action.words().to_string(),
        already_asked: matches!(action.turn, Turn::Repeated | Turn::Resting),
        held: action.turn == Turn::Held,
    }
}

fn standing(InPullRequest { item, standing, .. }: &InPullRequest) -> StandingView {
    StandingView {
        key: item.key.clone(),
        stage: standing.stage,
        name: standing.request.clone(),
        url: standing.url.clone(),
        since: standing.since,
        reviewers: standing
            .reviewers
            .iter()
            .map(|it| it.actor().name)
            .collect(),
    }
}

fn remark(remark: &Remark) -> RemarkView {
    RemarkView {
        author: remark.author.name.clone(),
        at: remark.at,
        text: text::shorten(&remark.text, LONGEST_REMARK),
    }
}

fn leave(leave: &Leave) -> LeaveView {
    LeaveView {
        away_until: leave.away_until,
        snoozed_until: leave.snooze.as_ref().map(|snooze| snooze.until),
    }
}
