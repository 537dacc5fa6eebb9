//! A Jira CSV export becomes one project of ours for each project in it.

mod far_ends;
mod renumbering;

use std::collections::BTreeSet;

use scrumline_api::transfer::{Attempt, ImportFile, Imported, ImportedProject, Question};
use scrumline_core::imported_item::Known;
use scrumline_core::transfer::DateOrder;
use scrumline_core::{Code, Error, ImportedItem, Key, Origin, ProjectKey, Result, text};
use scrumline_jira::csv::{self, Export, Reading, Tally};
use scrumline_source::batches::read_ahead;
use scrumline_store::{Writer, imports, projects, sprints};

use self::far_ends::FarEnds;
use super::target::Target;
use crate::{Workspace, privacy};

const ELSEWHERE: &str =
    "Nothing was imported. Import in another folder, or name one with SCRUMLINE_DIR";

/// One project of the file, with nothing left to ask about it.
struct Prepared<'a> {
    export: &'a mut Export,
    target: Target<'a>,
    date_order: DateOrder,
    /// Items that were added here under keys that Jira has since used.
    in_the_way: Vec<Key>,
}

pub(super) fn import(
    tx: &Writer,
    workspace: &Workspace,
    named: Option<&ProjectKey>,
    file: &mut csv::File,
    options: &ImportFile,
) -> Result<Attempt> {
    let site = options.site.as_deref().map(site).transpose()?;
    let proved_order = file.date_order();
    let mut questions = BTreeSet::new();
    let mut prepared = Vec::new();
    for export in chosen(&mut file.exports, named)? {
        let mut target = Target::load(tx, workspace, &export.project, options)?;
        if target.project.origin == Origin::Local && !target.was_empty {
            let message = format!("{} is a backlog with items of its own", export.project);
            return Err(Error::refused(Code::NotFromJira, message).hint(ELSEWHERE));
        }
        target.project.origin = Origin::Export;
        target.project.site = site.clone().or(target.project.site);
        let date_order = options
            .date_order
            .map_or(proved_order.clone(), Ok)
            .unwrap_or_else(|date| {
                questions.extend(
                    target
                        .answers
                        .date_order
                        .is_none()
                        .then_some(Question::DateOrder(date)),
                );
                target.answers.date_order.unwrap_or(DateOrder::Dmy)
            });
        let mut in_the_way = Vec::new();
        imports::each_item(tx, &target.project.key, |item, source_id| {
            match jira_id(&item.key, source_id) {
                Some(id) => export.remember(item, id),
                None => in_the_way.extend(export.holds(&item.key).then(|| item.key.clone())),
            }
        })?;
        let unknown = export.unknown_statuses(&workspace.settings.jira, &target.answers.statuses);
        questions.extend(
            unknown
                .into_iter()
                .map(|(name, is_resolved)| Question::Status { name, is_resolved }),
        );
        prepared.push(Prepared {
            export,
            target,
            date_order,
            in_the_way,
        });
    }
    if !questions.is_empty() {
        return Ok(Attempt::Unclear(questions.into_iter().collect()));
    }
    let projects = prepared.into_iter().map(write).collect::<Result<_>>()?;
    Ok(Attempt::Imported(Imported::JiraCsv { projects }))
}

fn chosen<'a>(exports: &'a mut [Export], named: Option<&ProjectKey>) -> Result<&'a mut [Export]> {
    let Some(named) = named else {
        return Ok(exports);
    };
    let place = exports
        .iter()
        .position(|export| export.project == *named)
        .ok_or_else(|| {
            let held = text::list(exports.iter().map(|export| &export.project));
            Error::invalid(
                Code::UnknownProject,
                format!("The file has no issues of {named}, only of {held}"),
            )
            .hint("Leave --project out: issues keep their Jira keys")
        })?;
    Ok(&mut exports[place..=place])
}

fn write(
    Prepared {
        export,
        mut target,
        date_order,
        in_the_way,
    }: Prepared,
) -> Result<ImportedProject> {
    let tx = target.tx;
    let workspace = target.workspace;
    let project = export.project.clone();
    projects::put(tx, &target.project)?;
    let calendar = workspace.calendar(&target.project);
    let answers = target.answers.statuses.clone();
    let reading = Reading {
        settings: &workspace.settings.jira,
        zone: calendar.zone(),
        now: workspace.environment.now(),
        date_order,
        answers: &answers,
    };
    target.outcome.notes.push(if export.tells_activity() {
        let zone = calendar.zone().iana_name().unwrap_or("this machine's zone");
        format!("Times were read in {zone}; [calendar] time_zone sets another")
    } else {
        "The file has no Updated column, so the standup cannot tell which work is silent".to_owned()
    });
    target
        .outcome
        .notes
        .extend(export.notes().map(str::to_owned));
    renumbering::make_way(&mut target, &in_the_way, |key| export.holds(key))?;

    let mut sprints = sprints::all(tx, &project)?;
    export.relate(&reading, &mut sprints)?;
    take_in(export, &reading, &mut target)?;

    let mut tally = Tally::default();
    let mut missed = Vec::new();
    target.review(|item| {
        tally.add(&item.sprints, item.category);
        let is_missed = jira_id(&item.key, item.source_id.as_deref()).is_some()
            && item.category.is_open()
            && !export.holds(&item.key);
        missed.extend(is_missed.then(|| item.key.clone()));
    })?;
    target
        .outcome
        .note("Open here but not in the file, so left alone", &missed);
    let sprint = csv::choose_sprint(&mut sprints, &tally);
    target.project.kanban = sprints.is_empty();
    sprints
        .iter()
        .try_for_each(|sprint| sprints::put(tx, &project, sprint))?;
    let resolutions = Vec::from_iter(
        export
            .unknown_resolutions(reading.settings)
            .into_iter()
            .map(text::quoted),
    );
    target.outcome.note(
        "Resolutions taken as delivered, unless [jira] removed lists them",
        &resolutions,
    );
    if privacy::note_file(tx, export)? {
        target.outcome.notes.push("This file does not tell which issues are restricted, so you will be asked before the next post".to_owned());
    }
    Ok(ImportedProject {
        sprint,
        ..target.finish()?
    })
}

fn take_in(export: &Export, reading: &Reading, target: &mut Target) -> Result<()> {
    let mut far_ends = FarEnds::default();
    // Each row is read as a new issue, and read again if it turns out to be known.
    let read = |batch| {
        let rows = export.rows(batch)?;
        let as_new = Vec::from_iter(rows.iter().map(|row| export.issue(row, reading, None)));
        Ok((rows, as_new))
    };
    read_ahead(
        target.batch_size(),
        export.sizes(),
        read,
        |_, (rows, as_new)| {
            let known = target.known(&Vec::from_iter(rows.iter().map(|row| row.key.clone())))?;
            let mut issues = Vec::with_capacity(rows.len());
            for (row, as_new) in rows.iter().zip(as_new) {
                let known = known.get(&row.key);
                let mut issue = known.map_or(as_new, |_| export.issue(row, reading, known))?;
                require_same_issue(&issue, known)?;
                privacy::mark_comments(&mut issue.full_item);
                if !known.is_some_and(|known| issue.is_outdated_by(known, reading.now)) {
                    far_ends.note(&issue, known, |key| export.holds(key));
                }
                issues.push(issue);
            }
            target.take_in(issues, &known)
        },
    )?;
    far_ends.mend(target)
}

/// The id under which a Jira export brought an item, which is its key if the file had no ids.
fn jira_id<'a>(key: &Key, source_id: Option<&'a str>) -> Option<&'a str> {
    source_id.filter(|id| *id == key.as_str() || id.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A file may update only what an earlier export of the same Jira brought.
fn require_same_issue(issue: &ImportedItem, known: Option<&Known>) -> Result<()> {
    let key = &issue.full_item.history.item.key;
    let is_same = |known: &Known| {
        known.stored.source_id == issue.full_item.source_id
            || known.stored.source_id.as_deref() == Some(key.as_str())
    };
    if known.is_none_or(is_same) {
        return Ok(());
    }
    let message =
        format!("{key} in the file would overwrite another {key}, which came from another Jira");
    Err(Error::refused(Code::NotFromJira, message).hint(ELSEWHERE))
}

fn site(given: &str) -> Result<String> {
    let site = given.trim().trim_end_matches('/');
    let is_plain = |rest: &str| {
        !rest.contains(|c: char| c.is_whitespace() || c.is_control() || "@?#".contains(c))
    };
    if site
        .split_once("://")
        .is_some_and(|(scheme, rest)| matches!(scheme, "http" | "https") && is_plain(rest))
    {
        return Ok(site.to_owned());
    }
    Err(
        Error::invalid(Code::BadUrl, "--site is not the address of a Jira site")
            .hint("Use the form https://example.atlassian.net"),
    )
}
