//! Erasing passages from all that is kept about one item. The words around them stay.

use scrumline_core::proposal::{Action, Status};
use scrumline_core::prose::{Passages, WITHHELD};
use scrumline_core::work::PlanPart;
use scrumline_core::{ActorKind, Change, FullItem, History, Key, Result};
use scrumline_store::{Writer, backlog, full_items, projects, proposals, pull_requests, versions};

use super::imported::is_of_file;
use super::screening::is_from_csv;
use crate::runs;

/// What to look for in an item.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// In its title and description, and in whatever repeats those.
    pub in_own_text: &'a Passages,
    /// In what was said about it.
    pub in_remarks: &'a Passages,
    /// In what an agent proposed to write to it.
    pub names: &'a Passages,
}

/// Tells whether the item itself held any. `stand_in` is the title for one that has none left.
pub(super) fn erase_from_item(
    tx: &Writer,
    key: &Key,
    wanted: Wanted,
    stand_in: &Key,
) -> Result<bool> {
    let Some(old) = full_items::get(tx, key)? else {
        return Ok(false);
    };
    let mut new = old.clone();
    // What a file says of another issue, Jira shows there still.
    let is_imported =
        old.source_id.is_some() && is_from_csv(tx, &key.project())? && !is_adopted(&old);
    let erase_title = |title: &mut String| {
        if !is_imported && wanted.in_own_text.erase(title) && title == WITHHELD {
            *title = stand_in.to_string();
        }
    };
    erase_title(&mut new.history.item.title);
    if !is_imported && wanted.in_own_text.erase(&mut new.description) && new.description == WITHHELD
    {
        new.description.clear();
    }
    for comment in &mut new.comments {
        if !(is_imported && is_of_file(&comment.author)) {
            wanted.in_remarks.erase(&mut comment.text);
        }
    }
    for event in &mut new.history.events {
        if let Change::Title { from, to } = &mut event.change {
            [from, to].into_iter().for_each(&erase_title);
        }
        for remark in remarks(&mut event.change) {
            wanted.in_remarks.erase(remark);
        }
    }
    if new != old {
        full_items::update(tx, &old, &new)?;
    }
    let in_own_text = (!is_imported || key == stand_in).then_some(wanted.in_own_text);
    erase_from_versions(tx, key, in_own_text, wanted.in_remarks)?;
    runs::erasure::erase(tx, key, wanted.in_own_text, wanted.in_remarks)?;
    Ok(new != old)
}

fn is_adopted(item: &FullItem) -> bool {
    item.source_id
        .as_ref()
        .is_some_and(|id| id.starts_with(backlog::ADOPTED))
}

fn remarks(change: &mut Change) -> Vec<&mut String> {
    match change {
        Change::Planned(PlanPart::Feature {
            common_brief: text, ..
        })
        | Change::Impeded { question: text, .. }
        | Change::Answered { answer: text }
        | Change::StatusSet { line: text } => vec![text],
        Change::Learned { lessons } => lessons.iter_mut().collect(),
        Change::Reported(report) => {
            let report = &mut **report;
            let lists = [
                &mut report.tests,
                &mut report.decisions,
                &mut report.constraints,
                &mut report.left_undone,
            ];
            lists
                .into_iter()
                .flatten()
                .chain([&mut report.summary])
                .collect()
        }
        _ => Vec::new(),
    }
}

fn erase_from_versions(
    tx: &Writer,
    key: &Key,
    in_own_text: Option<&Passages>,
    in_comments: &Passages,
) -> Result<()> {
    let old = versions::of_item(tx, key)?;
    let mut new = old.clone();
    new.retain_mut(|version| {
        let passages = version.comment.map_or(in_own_text, |_| Some(in_comments));
        !(passages.is_some_and(|it| it.erase(&mut version.text)) && version.text == WITHHELD)
    });
    if new == old {
        return Ok(());
    }
    versions::erase(tx, key)?;
    versions::keep(tx, key, &new)
}

/// Takes from an adopted item the priority, points and due date that it was born with.
pub(super) fn erase_adopted_figures(History { item, events }: &mut History) {
    macro_rules! erase {
        ($($field:ident => $variant:ident),*) => {$(
            let first = events.iter_mut().find_map(|event| match &mut event.change {
                Change::$variant { from, .. } => Some(from),
                _ => None,
            });
            *first.unwrap_or(&mut item.$field) = None;
        )*};
    }
    erase!(priority => Priority, points => Points, due => Due);
}

/// A proposal that no longer says what was proposed cannot be approved.
pub(super) fn erase_from_proposals(
    tx: &Writer,
    key: &Key,
    wanted: Wanted,
    is_withheld: bool,
) -> Result<()> {
    for old in proposals::about(tx, key)? {
        let mut new = old.clone();
        if let Action::Comment { seen, .. } | Action::Transition { seen, .. } = &mut new.action {
            wanted.in_own_text.erase(&mut seen.title);
            if is_withheld {
                (seen.title, seen.assignee) = (String::new(), None);
            }
        }
        match &mut new.action {
            Action::Comment { text, .. } => {
                wanted.in_remarks.erase(text);
                if old.proposed_by.kind != ActorKind::Person {
                    wanted.names.erase(text);
                }
            }
            Action::Merge { detail, .. } => drop(wanted.in_own_text.erase(detail)),
            Action::Transition { .. } => {}
        }
        for remark in new.detail.iter_mut().chain(&mut new.reason) {
            wanted.in_remarks.erase(remark);
        }
        if let Some(reason) = new
            .reason
            .as_mut()
            .filter(|_| old.proposed_by.kind != ActorKind::Person)
        {
            wanted.names.erase(reason);
        }
        if let Some(failure) = &mut new.failure {
            for words in failure.hint.iter_mut().chain([&mut failure.message]) {
                wanted.in_remarks.erase(words);
            }
        }
        if new == old {
            continue;
        }
        proposals::reword(tx, &new)?;
        // A merge is of a commit, whatever describes it.
        if new.status == Status::Waiting && !matches!(new.action, Action::Merge { .. }) {
            (new.status, new.detail) = (
                Status::Outgrown,
                Some("some of its text has become restricted".to_owned()),
            );
            proposals::update(tx, &new)?;
        }
    }
    Ok(())
}

/// A branch that we suggested holds the first words of a title.
pub(super) fn erase_from_pull_requests(tx: &Writer, key: &Key, passages: &Passages) -> Result<()> {
    for mut request in pull_requests::of_item(tx, key)? {
        let is_runners = request.branch.ends_with(key.as_str());
        let at_merge = request
            .merge
            .as_mut()
            .is_some_and(|merge| passages.erase(&mut merge.title));
        if at_merge
            | passages.erase(&mut request.title)
            | (!is_runners && passages.erase(&mut request.branch))
        {
            pull_requests::put(tx, &request)?;
        }
    }
    Ok(())
}

/// People word a pull request's title in their own way, so no search would find all of the item's words in it.
pub(super) fn withhold_pull_requests(tx: &Writer, key: &Key) -> Result<()> {
    let projects = Vec::from_iter(projects::all(tx)?.into_iter().map(|project| project.key));
    for mut request in pull_requests::of_item(tx, key)? {
        request.keep_only_keys(&projects, WITHHELD);
        pull_requests::put(tx, &request)?;
    }
    Ok(())
}
