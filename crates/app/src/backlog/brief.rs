//! Gathers all that someone needs to start on an item cold.

use scrumline_api::backlog::{Ancestor, Brief, CommentView, EarlierWork, GetBrief};
use scrumline_core::blocker::BlockerRules;
use scrumline_core::{Actor, ActorKind, FullItem, History, Item, Key, Result};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, attachments};

use super::find::find_full_item;
use super::plan::{Plan, PlannedStory};
use super::view::{self, Viewer, latest};
use super::{ready, turns};
use crate::access::caller::Caller;
use crate::gate::{Admitted, Entry, Handler};
use crate::privacy::{Audience, withhold_outsiders};
use crate::settings::Settings;
use crate::teams;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetBrief>()];

const MOST_COMMENTS: usize = 30;

const FOR_WORK: &str = "Work on the branch. End with report_task: status (done, partial or blocked), summary, commits, tests, \
    decisions, constraints for later work, and left_undone. Someone else then reviews it. To leave a note for later work, \
    comment on that item.";
const FOR_FIX: &str = "A reviewer sent this back: the latest review among the comments says why. Mend each point on the branch, \
    or say why you did not. Then call report_task again, with the new commits and tests.";
const FOR_REVIEW: &str = "You are reviewing this, so change nothing. The brief is what was asked, and the last report is what \
    its implementer claims. Read the commits on the branch and run the tests yourself. Check that all that was asked is done, \
    that the tests would fail without the change, that earlier work's constraints hold, and that earlier reviews are met. \
    Then call log_review with this revision and the verdict: approved, or changes_requested with a note that names each \
    fault and where it is. At a shell, that is `scrumline review KEY --approve` or `--request-changes --note TEXT`.";
const FOR_WAITING: &str = "Your work waits for someone else's review. Take other work meanwhile; find_work_to_pick_up tells \
    you if this comes back.";
const FOR_STORY: &str = "You lead this Story. Have each Task picked up, reported, and reviewed by someone other than its \
    implementer. After two rounds that still have blockers, raise an impediment. Give left-over Tasks an owner, or remove them \
    with the reason. When none is open, move the Story to done with update_progress, which opens the next wave.";
const FOR_FEATURE: &str = "Run the waves in order; the Stories of one wave can run at once. Keep the status line current with \
    set_status. At the end, check the work against the goal and call finish_feature with what was learned.";

impl Handler for GetBrief {
    fn run(self, session: &mut Admitted) -> Result<Brief> {
        let key = &self.key;
        let audience = session.audience;
        let reader = session.caller.clone();
        let team = session.team_for_rules()?;
        session.read(|tx, workspace| {
            let FullItem {
                history,
                description,
                comments,
                ..
            } = read(tx, key, &reader)?;
            let comments = audience.sift(tx, key, comments)?;
            let plan = Plan::around(tx, &history)?;
            let own_plan = plan.as_ref().filter(|plan| plan.feature.item.key == *key);
            let own_story = plan
                .as_ref()
                .and_then(|plan| plan.story_of(key))
                .filter(|planned| planned.story.item.key == *key);
            let for_a_lead = own_plan
                .map(|_| FOR_FEATURE)
                .or(own_story.map(|_| FOR_STORY));
            let rules = &teams::rules_for(tx, workspace, team.as_ref(), key)?;
            let above = ready::ancestors(tx, &history.item)?;
            Ok(Brief {
                item: Viewer::of(tx, &history, &[])?.history(&history),
                brief: description,
                common_brief: plan
                    .as_ref()
                    .and_then(|plan| plan.feature.common_brief())
                    .map(str::to_owned),
                context: above
                    .iter()
                    .rev()
                    .map(|item| context(tx, &item.key, &reader, audience))
                    .collect::<Result<_>>()?,
                waiting_on: ready::waiting_on(tx, &history.item, rules)?
                    .into_iter()
                    .map(|wait| wait.key)
                    .collect(),
                notes: notes(tx, &history.item, plan.as_ref(), rules)?,
                comments: latest(&comments, MOST_COMMENTS)
                    .iter()
                    .map(CommentView::from)
                    .collect(),
                earlier_comments: comments
                    .len()
                    .checked_sub(MOST_COMMENTS)
                    .filter(|earlier| *earlier > 0),
                attachments: attachments::of_item(tx, key)?
                    .into_iter()
                    .map(view::attachment)
                    .collect(),
                last_report: history.latest_report().cloned(),
                story: own_story.map(PlannedStory::status),
                waves: own_plan.map(Plan::waves).unwrap_or_default(),
                current_wave: own_plan.and_then(Plan::current_wave),
                branch: for_a_lead.is_none().then(|| history.item.branch_name()),
                instructions: instructions(
                    &history,
                    for_a_lead,
                    reader.actor(),
                    &workspace.settings,
                )
                .to_owned(),
            })
        })
    }
}

/// What the reader is to do with the item as it stands.
fn instructions(
    history: &History,
    for_a_lead: Option<&'static str>,
    reader: &Actor,
    settings: &Settings,
) -> &'static str {
    // The runner holds its stories itself, and reads their briefs for its reviewers.
    let is_own_work = reader.kind != ActorKind::System && history.is_implemented_by(reader);
    match (turns::is_in_review(history, settings), for_a_lead) {
        (true, _) if is_own_work => FOR_WAITING,
        (true, _) => FOR_REVIEW,
        (false, Some(for_a_lead)) => for_a_lead,
        (false, None) if history.owes_a_fix() && history.item.category().is_open() => FOR_FIX,
        (false, None) => FOR_WORK,
    }
}

fn read(tx: &Reader, key: &Key, reader: &Caller) -> Result<FullItem> {
    let mut item = find_full_item(tx, key)?;
    withhold_outsiders(&mut item, reader);
    Ok(item)
}

fn context(tx: &Reader, key: &Key, reader: &Caller, audience: Audience) -> Result<Ancestor> {
    let FullItem {
        history,
        description,
        comments,
        ..
    } = read(tx, key, reader)?;
    let comments = latest(&audience.sift(tx, key, comments)?, MOST_COMMENTS)
        .iter()
        .map(CommentView::from)
        .collect();
    Ok(Ancestor {
        key: history.item.key,
        title: history.item.title,
        brief: description,
        comments,
    })
}

fn notes(
    tx: &Reader,
    item: &Item,
    plan: Option<&Plan>,
    rules: &BlockerRules,
) -> Result<Vec<EarlierWork>> {
    let wave = plan
        .and_then(|plan| plan.story_of(&item.key))
        .map(|planned| planned.wave);
    let stories = plan.into_iter().flat_map(|plan| &plan.stories);
    let mut earlier: Vec<&History> = stories
        .filter(|planned| Some(planned.wave) < wave)
        .flat_map(|planned| planned.items())
        .collect();
    let keys: Vec<Key> = rules
        .blocking_links(item)
        .map(|link| &link.key)
        .filter(|key| earlier.iter().all(|known| known.item.key != **key))
        .cloned()
        .collect();
    let blockers = items::histories(tx, Selection::Keys(&keys))?;
    earlier.extend(&blockers);
    Ok(earlier.into_iter().filter_map(note).collect())
}

/// A later report replaces the summary, but need not repeat what an earlier one decided.
fn note(history: &History) -> Option<EarlierWork> {
    let note = EarlierWork {
        from: history.item.key.clone(),
        summary: history.latest_report()?.summary.clone(),
        decisions: history.ever_reported(|report| &report.decisions),
        constraints: history.ever_reported(|report| &report.constraints),
    };
    (!note.summary.is_empty() || !note.decisions.is_empty() || !note.constraints.is_empty())
        .then_some(note)
}
