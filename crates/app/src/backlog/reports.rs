//! Reports on work, and their reviews.

use scrumline_api::backlog::{LogReview, ReportTask, Reported, Reviewed};
use scrumline_core::runs::Question;
use scrumline_core::work::{ImpedimentClass, Report, ReportStatus, Verdict};
use scrumline_core::{ActorKind, Category, Change, Code, Error, Key, Result, text};
use scrumline_store::projects;

use super::claims::refuse_finished;
use super::find::parent_of;
use super::{Draft, Editor, Taking, children, input};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<ReportTask>(), Entry::of::<LogReview>()];

const MOST_LEFT_UNDONE: usize = 25;
const LONGEST_REPORT: usize = 64 * 1024;

impl Handler for ReportTask {
    fn run(self, session: &mut Admitted) -> Result<Reported> {
        let key = self.key.clone();
        let report = self.into_report();
        let team = session.named_team()?;
        session.change_in(&key.project(), team.as_ref(), |editor| {
            let mut created = Vec::new();
            let history = editor.update(&key, |draft| {
                editor
                    .report(draft, report.clone())
                    .map(|keys| created = keys)
            })?;
            Ok(Reported {
                item: editor.view(&history)?,
                created,
            })
        })
    }
}

impl Handler for LogReview {
    fn run(self, session: &mut Admitted) -> Result<Reviewed> {
        let team = session.named_team()?;
        session.change_in(&self.key.project(), team.as_ref(), |editor| {
            let history = editor.update(&self.key, |draft| {
                editor.check_unchanged_by_others(draft, self.revision)?;
                editor.review(draft, self.verdict, &self.note)
            })?;
            let can_close = match parent_of(editor.tx, &history.item)?.map(|parent| parent.item) {
                Some(parent) if parent.category().is_open() => children(editor.tx, &parent.key)?
                    .iter()
                    .all(|child| child.category().is_finished())
                    .then_some(parent.key),
                _ => None,
            };
            Ok(Reviewed {
                item: editor.view(&history)?,
                review_rounds: history.review_rounds(),
                can_close,
            })
        })
    }
}

impl Editor<'_> {
    /// Records a report and moves the item as it says. Returns the Tasks made of what was left undone.
    pub fn report(&self, draft: &mut Draft, report: Report) -> Result<Vec<Key>> {
        check(&report)?;
        if self.is_repeat(draft, &report) {
            return Ok(Vec::new());
        }
        refuse_finished(&draft.item)?;
        self.check_holder(draft)?;
        let is_unstarted =
            draft.item.assignee.is_none() || draft.item.category() == Category::Proposed;
        if is_unstarted && report.status != ReportStatus::Blocked {
            self.pick_up(draft, Taking::IfFree)?;
        }
        let workflow = self.workflow(&draft.item);
        match report.status {
            ReportStatus::Done => {
                self.refuse_open_parts(draft.stored())?;
                (draft.item.state, draft.item.flagged) = (workflow.review(), false);
            }
            ReportStatus::Partial if self.is_in_review(draft.stored()) => {
                draft.item.state = workflow.first(Category::InProgress)
            }
            ReportStatus::Partial => {}
            ReportStatus::Blocked => {
                self.return_to_pool(&mut draft.item);
                let why = match report.summary.trim() {
                    "" => "Reported as blocked, with no reason",
                    summary => summary,
                };
                self.open_impediment(draft, Question::new(ImpedimentClass::Blocker, why))?;
            }
        }
        self.file_report(draft, report)
    }

    /// Keeps a report and what it leaves undone, and moves nothing.
    pub fn file_report(&self, draft: &mut Draft, report: Report) -> Result<Vec<Key>> {
        check(&report)?;
        let left_over = self.create_left_over(draft, &report)?;
        draft.comment(&headed(
            &format!("Report · {}", report.status.label()),
            &report.summary,
        ))?;
        draft.note(Change::Reported(Box::new(report)));
        Ok(left_over)
    }

    /// A review is of the work that its reviewer read, which a later report or edit may have replaced.
    pub fn check_unchanged_by_others(&self, draft: &Draft, read: Option<usize>) -> Result<()> {
        let mut since = read
            .into_iter()
            .flat_map(|revision| draft.stored().changes_since(revision));
        let Some(change) = since.find(|event| !event.actor.is(self.actor)) else {
            return Ok(());
        };
        let key = &draft.item.key;
        let state = &draft.item.state.name;
        let by = &change.actor.name;
        Err(Error::refused(
            Code::ChangedSinceShown,
            format!("{by} has changed {key} since it was shown, and it is {state}. Your review was not recorded"),
        )
        .hint("Read it again, then decide"))
    }

    pub fn review(&self, draft: &mut Draft, verdict: Verdict, note: &str) -> Result<()> {
        let stored = draft.stored();
        let key = &draft.item.key;
        if stored
            .item
            .assignee
            .as_ref()
            .is_some_and(|holder| holder.kind == ActorKind::System)
        {
            return Err(Error::refused(
                Code::RunnerHolds,
                format!("{key} is the sprint runner's, and is done only once it has merged"),
            )
            .hint("Leave a comment, or see `scrumline approvals` and `scrumline sprint rule`"));
        }
        if stored.is_implemented_by(self.actor) {
            return Err(Error::refused(
                Code::OwnWork,
                format!(
                    "{} worked on {key}, and so cannot review it",
                    self.actor.name
                ),
            )
            .hint("Ask another agent or person to review it"));
        }
        if !self.is_in_review(stored) {
            if stored
                .latest_review()
                .is_some_and(|(reviewer, given)| reviewer.is(self.actor) && given == verdict)
                && stored.standing_report().is_none()
            {
                // A repeat counts no second round, but a further finding is kept.
                let comment = review_comment(verdict, note);
                return if draft.comments().iter().any(|known| known.text == comment) {
                    Ok(())
                } else {
                    draft.comment(&comment)
                };
            }
            return Err(Error::refused(
                Code::NotInReview,
                format!(
                    "{key} is {}, and not waiting for a review",
                    stored.item.state.name
                ),
            )
            .hint(format!(
                "Its implementer first runs `scrumline report {key} --status done`"
            )));
        }
        let category = match verdict {
            Verdict::Approved => self.refuse_open_parts(stored).map(|()| Category::Done)?,
            Verdict::ChangesRequested => Category::InProgress,
        };
        draft.item.state = self.workflow(&draft.item).first(category);
        draft.note(Change::Reviewed { verdict });
        draft.comment(&review_comment(verdict, note))
    }

    /// A client that lost our answer sends the same report again, perhaps after its approval.
    fn is_repeat(&self, draft: &Draft, report: &Report) -> bool {
        let stored = draft.stored();
        let last = if stored.item.category() == Category::Done {
            stored.reports().next_back()
        } else {
            stored.standing_report()
        };
        last.is_some_and(|(event, last)| event.actor.is(self.actor) && last == report)
    }

    /// Each thing left undone becomes a Task beside the item, unless it has before.
    fn create_left_over(&self, draft: &Draft, report: &Report) -> Result<Vec<Key>> {
        if report.left_undone.is_empty() {
            return Ok(Vec::new());
        }
        let source = &draft.item;
        let project = projects::get(self.tx, &source.key.project())?
            .ok_or_else(|| super::not_found(&source.key))?;
        let mut known: Vec<String> = draft
            .stored()
            .reports()
            .flat_map(|(_, earlier)| &earlier.left_undone)
            .map(|thing| title_of(thing))
            .collect();
        if let Some(parent) = &source.parent {
            known.extend(
                children(self.tx, parent)?
                    .into_iter()
                    .filter(|sibling| sibling.category().is_open())
                    .map(|sibling| sibling.title),
            );
        }
        let mut created = Vec::new();
        for thing in &report.left_undone {
            let title = title_of(thing);
            if title.is_empty() || known.iter().any(|known| text::same_name(known, &title)) {
                continue;
            }
            let mut task = self.new_item(&project, "Task", &title)?;
            self.set_parent(&mut task, source.parent.as_ref())?;
            let description = format!("Left undone by {} ({}): {thing}", source.key, source.title);
            created.push(
                self.create(
                    task,
                    &description,
                    Some(Change::LeftOver {
                        from: source.key.clone(),
                    }),
                )?
                .item
                .key,
            );
            known.push(title);
        }
        Ok(created)
    }
}

fn check(report: &Report) -> Result<()> {
    let Report {
        summary,
        commits,
        tests,
        decisions,
        constraints,
        left_undone,
        ..
    } = report;
    if left_undone.len() > MOST_LEFT_UNDONE {
        let message = format!(
            "The report leaves {} things undone, and the limit is {MOST_LEFT_UNDONE}",
            left_undone.len()
        );
        return Err(
            Error::invalid(Code::TooMuchUndone, message).hint("Group related things into one")
        );
    }
    let size: usize = [commits, tests, decisions, constraints, left_undone]
        .into_iter()
        .flatten()
        .chain([summary])
        .map(|text| text.len() + 1)
        .sum();
    if size > LONGEST_REPORT {
        return Err(Error::invalid(
            Code::TooLong,
            format!("The report has {size} bytes, and the limit is {LONGEST_REPORT}"),
        )
        .hint("Attach long output as a file"));
    }
    Ok(())
}

fn title_of(thing: &str) -> String {
    text::shorten(thing, input::LONGEST_TITLE)
}

fn review_comment(verdict: Verdict, note: &str) -> String {
    headed(&format!("Review · {}", verdict.label()), note)
}

fn headed(heading: &str, text: &str) -> String {
    if text.trim().is_empty() {
        heading.to_owned()
    } else {
        format!("{heading}: {text}")
    }
}
