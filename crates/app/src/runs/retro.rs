//! The retrospective. Code finds what cost time, sees that each finding ends in something, and judges each fix.

mod metric;

use scrumline_api::runs::retro::{FindingView, Findings, Retrospect};
use scrumline_core::runs::{Ending, Finding, Run};
use scrumline_core::{Code, Error, ProjectKey, Result, text};
use scrumline_store::documents::{self, Document, Stored};
use scrumline_store::{Reader, projects};

use self::metric::{CAUSES, COMPARED};
use super::stored;
use crate::backlog::{Editor, input, item, not_found};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<Retrospect>()];

const MOST_FINDINGS: usize = 500;

const SEEN_ONCE: &str = "Seen in one sprint only; it becomes an item if it comes back";

/// At the wrap. A cause that comes back becomes one item, however often it does.
pub(super) fn learn(editor: &Editor, project: &ProjectKey, run: &Run) -> Result<()> {
    for cause in CAUSES.iter().filter(|cause| (cause.count)(run) > 0) {
        let new = Finding {
            name: cause.name.to_owned(),
            team: run.backlog.team.clone(),
            text: cause.text.to_owned(),
            sprints: Vec::new(),
            ending: Ending::Reason(SEEN_ONCE.to_owned()),
            is_provisional: Some(true),
            ended_at: editor.now,
        };
        let known = documents::get::<Finding>(editor.tx, project, &new.label().name)?;
        let needs_item = match &known {
            Some(Finding {
                ending: Ending::Item(key),
                ..
            }) => item(editor.tx, key)?.category().is_finished(),
            Some(known) => is_provisional(known),
            None => false,
        };
        let mut finding = known.unwrap_or(new);
        finding.sprints.push(run.name().to_owned());
        if needs_item {
            let project = projects::get(editor.tx, project)?.ok_or_else(|| not_found(project))?;
            let mut task =
                editor.new_item(&project, "Task", &format!("Retrospective: {}", cause.text))?;
            task.labels.push("retrospective".to_owned());
            let description = format!(
                "{}.\n\nSeen in the sprints {}.",
                cause.advice,
                text::list(finding.sprints.iter().rev().take(10))
            );
            finding.ending = Ending::Item(editor.create(task, &description, None)?.item.key);
            finding.ended_at = editor.now;
            finding.is_provisional = Some(false);
        }
        documents::put(editor.tx, project, &finding)?;
    }
    Ok(())
}

/// In a finding of 0.2.0, only the words tell.
fn is_provisional(finding: &Finding) -> bool {
    finding
        .is_provisional
        .unwrap_or_else(|| finding.ending == Ending::Reason(SEEN_ONCE.to_owned()))
}

/// Those seen in it, and the fixes that it is among the first tests of.
pub(super) fn of_sprint(tx: &Reader, project: &ProjectKey, run: &Run) -> Result<Vec<FindingView>> {
    let mut findings = all(tx, project, &run.backlog.team)?;
    findings.retain(|view| {
        view.finding
            .sprints
            .iter()
            .chain(view.moved.iter().flat_map(|moved| &moved.sprints))
            .any(|name| name == run.name())
    });
    Ok(findings)
}

fn all(tx: &Reader, project: &ProjectKey, team: &str) -> Result<Vec<FindingView>> {
    let view = |Stored { value: finding, .. }: Stored<Finding>| {
        let moved = match &finding.ending {
            Ending::Fix {
                metric: Some(metric),
                before: Some(before),
                ..
            } => metric::movement(
                metric,
                *before,
                &stored::since(tx, project, team, finding.ended_at, COMPARED)?,
            ),
            _ => None,
        };
        Ok(FindingView { finding, moved })
    };
    documents::closed(tx, project, Some(team), MOST_FINDINGS)?
        .into_iter()
        .map(view)
        .collect()
}

impl Handler for Retrospect {
    fn run(self, session: &mut Admitted) -> Result<Findings> {
        let project = session.runner_project()?.key;
        let team = session.runners_team(self.team.as_deref())?;
        if self.only_lists() {
            let findings = session.store.read(|tx| all(tx, &project, &team))?;
            return Ok(Findings { findings });
        }
        session.change(|editor| {
            let history = stored::wrapped(editor.tx, &project, Some(&team))?;
            let text = input::line(
                "A finding",
                self.finding.as_deref().ok_or_else(no_ending)?,
                200,
            )?;
            let ending = chosen_ending(self, editor.tx, &history)?;
            let is_it = |known: &Finding| {
                text::same_name(&known.name, &text) || text::same_name(&known.text, &text)
            };
            let known = all(editor.tx, &project, &team)?
                .into_iter()
                .map(|view| view.finding)
                .find(is_it);
            let last_sprint = history.last().map(|last| last.name().to_owned());
            let (name, text, sprints) = match known {
                Some(known) => (known.name, known.text, known.sprints),
                None => (text.clone(), text, Vec::from_iter(last_sprint)),
            };
            let finding = Finding {
                name,
                team: team.clone(),
                text,
                sprints,
                ending,
                is_provisional: Some(false),
                ended_at: editor.now,
            };
            documents::put(editor.tx, &project, &finding)?;
            Ok(Findings {
                findings: vec![FindingView {
                    finding,
                    moved: None,
                }],
            })
        })
    }
}

fn chosen_ending(given: Retrospect, tx: &Reader, history: &[Run]) -> Result<Ending> {
    match (given.item, given.reason, given.fix, given.metric) {
        (Some(key), None, None, None) => Ok(Ending::Item(item(tx, &key)?.key)),
        (None, Some(reason), None, None) => {
            Ok(Ending::Reason(input::line("A reason", &reason, 500)?))
        }
        (None, None, Some(fix), metric) => Ok(Ending::Fix {
            before: metric
                .as_deref()
                .map(|metric| metric::baseline(metric, history))
                .transpose()?,
            text: input::line("A fix", &fix, 500)?,
            metric,
        }),
        _ => Err(no_ending()),
    }
}

fn no_ending() -> Error {
    Error::invalid(Code::NoEnding, "A finding ends in one item, fix or reason")
        .hint("Name the finding, and give --item KEY, --fix TEXT [--metric NAME] or --reason TEXT")
}
