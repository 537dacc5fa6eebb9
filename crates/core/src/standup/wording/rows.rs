//! The words for each item and each ask.

use jiff::civil::Date;

use super::fit::{Folded, Row};
use crate::insight::RiskKind;
use crate::message::Line;
use crate::pull_request::Standing;
use crate::standup::actions::Action;
use crate::standup::entries::{
    Attention, Blocked, InPullRequest, Leave, MOST_UNSTARTED, Moving, Overdue, Step,
};
use crate::standup::memory::{News, Turn};
use crate::standup::question::Question;
use crate::standup::remark::Remark;
use crate::standup::report::Standup;
use crate::waiting::BlockerSummary;
use crate::{Calendar, Category, Item, Key, WorkingTime, text};

pub(super) const LONGEST_TITLE: usize = 60;
pub(super) const LONGEST_NAME: usize = 40;
const LONGEST_STATE: usize = 30;
const LONGEST_QUOTE: usize = 140;
const LONGEST_REASON: usize = 160;
/// On one person's line. Their other items share one more.
const MOST_QUESTIONS: usize = 4;
const MOST_REVIEWERS_AWAY: usize = 3;

/// What has news comes first.
pub(super) fn in_progress(standup: &Standup) -> Vec<Row> {
    let mut moving = Vec::from_iter(&standup.work.in_progress);
    moving.sort_by_key(|it| {
        (
            !standup.work.is_newly_overdue(&it.item.key),
            it.step.is_none(),
            it.step,
        )
    });
    let row = |moving: &Moving| {
        let standing = standup.work.standing(&moving.item.key);
        let is_told = moving.step.is_some() || is_worth_a_line(standup, &moving.item.key, standing);
        let label = match moving.step {
            _ if moving.leave.away_until.is_some() => "With someone who is away:",
            Some(Step::Started) => "Started:",
            _ => "Carrying on:",
        };
        let age = match &moving.pressure {
            Some(pressure) => format!("{}; {pressure}", moving.age),
            None => moving.age.to_string(),
        };
        let age = with_lateness(with_stage(age, standing), standup, &moving.item.key);
        Row {
            line: is_told.then(|| moving_line(standup, moving)),
            folded: Some(aged(label, &moving.item.key, &age)),
        }
    };
    let is_blocker = |key: &Key| standup.work.blockers.iter().any(|it| it.item.key == *key);
    let unstarted = standup
        .work
        .pull_requests
        .iter()
        .filter(|it| it.item.category() == Category::Proposed && !is_blocker(&it.item.key));
    moving
        .into_iter()
        .map(row)
        .chain(unstarted.map(|it| ahead_of_the_board(standup, it)))
        .collect()
}

/// Work that has a pull request, though its item has not been started.
fn ahead_of_the_board(
    standup: &Standup,
    InPullRequest {
        item,
        standing,
        leave,
        ..
    }: &InPullRequest,
) -> Row {
    let line = item_line(item)
        .words(": in ")
        .text(&item.state.name, LONGEST_STATE)
        .words("; ");
    let line = line
        .then(standing.words())
        .then(leave_words(standup, item, leave));
    Row {
        line: is_worth_a_line(standup, &item.key, Some(standing)).then_some(line),
        folded: Some(aged(
            "Ahead of the board:",
            &item.key,
            standing.stage.label(),
        )),
    }
}

fn is_worth_a_line(standup: &Standup, key: &Key, standing: Option<&Standing>) -> bool {
    standup.tells_all()
        || standup.work.is_newly_overdue(key)
        || is_asked_about(standup, key)
        || standing.is_some_and(|it| it.since > standup.since)
}

fn with_stage(age: String, standing: Option<&Standing>) -> String {
    match standing {
        Some(standing) => format!("{age}; {}", standing.stage.label()),
        None => age,
    }
}

fn with_lateness(facts: String, standup: &Standup, key: &Key) -> String {
    match standup.work.lateness(key) {
        Some(overdue) => format!("{facts}; {}", how_late(overdue)),
        None => facts,
    }
}

/// With the unstarted work that is trouble. What is new or worse comes first.
pub(super) fn blockers(standup: &Standup, calendar: &Calendar) -> Vec<Row> {
    let is_told =
        |news, item: &Item| news != News::Unchanged || is_worth_a_line(standup, &item.key, None);
    let is_old =
        |news: News, item: &Item| news > News::Worse && !standup.work.is_newly_overdue(&item.key);
    let blockers = standup.work.blockers.iter().map(|it| {
        // Of silence that is usual, the key says enough.
        let standing = it.blocker.standing.as_ref();
        let is_usual = it.is_young && standing.is_none() && !standup.tells_all();
        let line = (is_told(it.news, &it.item) && (!is_usual || it.news == News::New))
            .then(|| blocked_line(standup, it, calendar));
        let label = match it.is_silent() {
            _ if it.leave.snooze.is_some() => "Snoozed:",
            true if standing.is_some() => "Waiting on a pull request:",
            true if it.is_young => "Silent, but within the time that work here usually takes:",
            true if it.news == News::New => "Silent:",
            true => "Still silent:",
            false if it.news <= News::Worse => "Blocked:",
            false => "Still blocked:",
        };
        let row = Row {
            line,
            folded: Some(aged(
                label,
                &it.item.key,
                &with_lateness(
                    with_stage(age_or_snooze(it.blocker.lasted, &it.leave), standing),
                    standup,
                    &it.item.key,
                ),
            )),
        };
        (
            Order {
                is_old: is_old(it.news, &it.item),
                is_silent: it.is_silent(),
            },
            row,
        )
    });
    let attention = standup.work.attention.iter().map(|it| {
        let key = &it.item.key;
        let old = |what: &str| with_lateness(format!("{what}, {} old", it.age), standup, key);
        let facts = match (it.kind, standup.work.lateness(key)) {
            (RiskKind::Incident, _) => old("incident"),
            (RiskKind::TopPriorityBug, _) => old("top-priority bug"),
            (_, Some(overdue)) => how_late(overdue),
            (_, None) => old("waiting"),
        };
        let folded = match &it.leave.snooze {
            Some(snooze) => aged(
                "Snoozed:",
                key,
                &format!("{facts}, until {}", day(snooze.until)),
            ),
            None => aged("Still not started:", key, &facts),
        };
        let row = Row {
            line: is_told(it.news, &it.item).then(|| attention_line(standup, it)),
            folded: Some(folded),
        };
        (
            Order {
                is_old: is_old(it.news, &it.item),
                is_silent: false,
            },
            row,
        )
    });
    let mut rows = Vec::from_iter(blockers.chain(attention.take(MOST_UNSTARTED)));
    rows.sort_by_key(|(order, _)| *order);
    rows.into_iter().map(|(_, row)| row).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    is_old: bool,
    is_silent: bool,
}

/// With the work that was given up.
pub(super) fn done(standup: &Standup) -> Vec<Row> {
    let row = |line, label, item: &Item| Row {
        line: Some(line),
        folded: Some(Folded {
            label,
            words: Line::new().key(&item.key),
        }),
    };
    let lost = |label: &'static str, item: &Item| {
        let line = Line::new().strong(label).words(" ").then(item_line(item));
        row(line, label, item)
    };
    let work = &standup.work;
    let done = work.done.iter().map(|it| row(item_line(it), "Also:", it));
    let dropped = work
        .removed
        .iter()
        .map(|it| lost("Dropped, not delivered:", it));
    let taken_out = work
        .taken_out
        .iter()
        .map(|it| lost("Taken out of the sprint:", it));
    done.chain(dropped).chain(taken_out).collect()
}

/// All that one person, or the team, is asked: on one line, so that they are notified once.
pub(super) fn asks(actions: &[&Action]) -> Row {
    let mut questions: Vec<(&Question, Vec<Line>)> = Vec::new();
    for action in actions {
        match questions
            .iter_mut()
            .find(|(known, _)| **known == action.question)
        {
            Some((_, subjects)) => subjects.push(action.subject()),
            None => questions.push((&action.question, vec![action.subject()])),
        }
    }
    // An account tells best whom to notify.
    let people = actions
        .iter()
        .filter_map(|action| action.addressee.as_ref());
    let asked = match people.min_by_key(|person| person.account.is_none()) {
        Some(person) if actions.iter().any(|action| action.turn == Turn::Due) => {
            Line::new().mention(person)
        }
        Some(person) => Line::new().text(&person.name, LONGEST_NAME),
        None => Line::new().words("Team"),
    };
    let others = Vec::from_iter(
        questions
            .iter()
            .skip(MOST_QUESTIONS)
            .flat_map(|(_, subjects)| subjects)
            .cloned(),
    );
    let mut sentences = Vec::from_iter(
        questions
            .iter()
            .take(MOST_QUESTIONS)
            .map(|(question, subjects)| question.about(subjects)),
    );
    sentences.extend((!others.is_empty()).then(|| Question::AnyNews.about(&others)));
    Row {
        line: Some(asked.words(": ").then(Line::joined(sentences, " "))),
        folded: None,
    }
}

/// Whoever is asked should not have to look the key up.
fn is_asked_about(standup: &Standup, key: &Key) -> bool {
    standup
        .actions
        .iter()
        .any(|action| action.key == *key && action.turn.is_shown())
}

fn moving_line(standup: &Standup, moving: &Moving) -> Line {
    let Moving { item, silent, .. } = moving;
    let state = Line::new();
    let state = match moving.step {
        _ if moving.is_quiet => state.words(format!("quiet for {silent}, still active?")),
        Some(Step::Unblocked) => state.words("no longer blocked"),
        Some(Step::Started) => state.words("started"),
        Some(Step::Moved) => state
            .words("moved to ")
            .text(&item.state.name, LONGEST_STATE),
        _ if moving.leave.away_until.is_some() => {
            state.words(format!("started {} ago", moving.age))
        }
        // On a day off, all that happened since the last working day is no time ago.
        _ if *silent == WorkingTime::default() => state.words("recently active"),
        _ => state.words(format!("active {silent} ago")),
    };
    let mut facts = Vec::from_iter(standup.work.lateness(&item.key).map(missed_date));
    facts.extend(moving.pressure.iter().map(|why| Line::new().words(why)));
    // Quiet work has nothing after this, so its question ends the line.
    facts.push(state);
    facts.extend(standup.work.standing(&item.key).map(Standing::words));
    item_line(item)
        .words(": ")
        .then(Line::joined(facts, "; "))
        .then(leave_words(standup, item, &moving.leave))
}

fn missed_date(overdue: &Overdue) -> Line {
    Line::new().words(format!("{} (due {})", how_late(overdue), day(overdue.due)))
}

fn how_late(overdue: &Overdue) -> String {
    format!("overdue by {}", text::count(overdue.days, "day"))
}

fn blocked_line(standup: &Standup, blocked: &Blocked, calendar: &Calendar) -> Line {
    let is_first = standup.memory.is_blank();
    let label = match (blocked.is_silent(), blocked.news) {
        (false, News::New | News::Worse) if !is_first => "Newly blocked",
        (false, _) => "Blocked",
        (true, _) if blocked.blocker.standing.is_some() => "Waiting",
        (true, _) if standup.awaits_forge => "Seems silent",
        (true, News::New) if !is_first && !blocked.is_young => "Gone silent",
        (true, News::Worse | News::Unchanged) => "Still silent",
        (true, _) => "Silent",
    };
    let line = Line::new()
        .strong(label)
        .words(" ")
        .then(item_line(&blocked.item))
        .words(": ");
    let excuse = standup
        .usual
        .filter(|_| blocked.is_young && blocked.blocker.standing.is_none())
        .map(|usual| format!("; work here usually takes {usual}"));
    let line = line.then(blocked.blocker.why()).then(
        excuse
            .map(|words| Line::new().words(words))
            .unwrap_or_default(),
    );
    let late = standup.work.lateness(&blocked.item.key);
    let late = late.map(|it| Line::new().words("; ").then(missed_date(it)));
    let line = line
        .then(blocked.waits_on.as_ref().map(whose).unwrap_or_default())
        .then(late.unwrap_or_default())
        .then(leave_words(standup, &blocked.item, &blocked.leave));
    match (
        standup.phrasing.explanations.get(&blocked.item.key),
        &blocked.remark,
    ) {
        (Some(explanation), _) => line.words(". ").then(explanation.clone()),
        (None, Some(remark)) => line.words(". ").then(quote(remark, standup, calendar)),
        (None, None) => line,
    }
}

/// What an item waits on, after that has been named by its key.
fn whose(blocker: &BlockerSummary) -> Line {
    let mut facts = vec![Line::new().text(&blocker.title, LONGEST_TITLE)];
    facts.extend(
        blocker
            .assignee
            .iter()
            .map(|name| Line::new().words("with ").text(name, LONGEST_NAME)),
    );
    facts.extend(
        blocker
            .team
            .iter()
            .map(|name| Line::new().words("team ").text(name, LONGEST_NAME)),
    );
    Line::new()
        .words(" (")
        .then(Line::joined(facts, ", "))
        .words(")")
}

fn attention_line(standup: &Standup, attention: &Attention) -> Line {
    let line = Line::new()
        .strong("Not started")
        .words(" ")
        .then(item_line(&attention.item))
        .words(": ");
    line.text(&attention.why, LONGEST_REASON).then(leave_words(
        standup,
        &attention.item,
        &attention.leave,
    ))
}

fn quote(remark: &Remark, standup: &Standup, calendar: &Calendar) -> Line {
    let verb = if remark.is_question { "asked" } else { "wrote" };
    let when = match remark.at > standup.since {
        true => String::new(),
        false => format!(" on {}", day(calendar.date(remark.at))),
    };
    let author = match remark.author.is_anonymous() {
        true => Line::new().words("Someone"),
        false => Line::new().text(&remark.author.name, LONGEST_NAME),
    };
    author
        .words(format!(" {verb}{when}: “"))
        .text(&remark.text, LONGEST_QUOTE)
        .words("”")
}

/// Who is away of those that it waits for, and any snooze.
fn leave_words(standup: &Standup, item: &Item, leave: &Leave) -> Line {
    let pull = standup.work.pull_request(&item.key);
    let reviewers = pull.into_iter().flat_map(|it| &it.reviewers_away);
    let reviewers = reviewers
        .take(MOST_REVIEWERS_AWAY)
        .map(|it| (&it.person, it.until));
    let assignee = item.assignee.as_ref().zip(leave.away_until);
    let mut line = Line::new();
    for (person, until) in reviewers.chain(assignee) {
        line = line
            .words("; ")
            .text(&person.name, LONGEST_NAME)
            .words(format!(" is away until {}", day(until)));
    }
    if let Some(snooze) = &leave.snooze {
        line = line.words(format!("; snoozed until {}", day(snooze.until)));
        if let Some(note) = &snooze.note {
            line = line.words(" (").text(note, LONGEST_QUOTE).words(")");
        }
    }
    line
}

fn item_line(item: &Item) -> Line {
    let line = Line::new()
        .key(&item.key)
        .words(" ")
        .text(item.shown_title(), LONGEST_TITLE);
    match &item.assignee {
        Some(assignee) => line
            .words(" (")
            .text(&assignee.name, LONGEST_NAME)
            .words(")"),
        None if item.is_unassigned() && item.category().is_open() => line.words(" (unassigned)"),
        None => line,
    }
}

fn aged(label: &'static str, key: &Key, age: &str) -> Folded {
    Folded {
        label,
        words: Line::new().key(key).words(format!(" ({age})")),
    }
}

fn age_or_snooze(age: WorkingTime, leave: &Leave) -> String {
    match &leave.snooze {
        Some(snooze) => format!("{age}, until {}", day(snooze.until)),
        None => age.to_string(),
    }
}

pub(super) fn day(date: Date) -> String {
    date.strftime("%-d %b").to_string()
}
