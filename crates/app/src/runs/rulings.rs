//! The product owner's tools for impediments.

use std::collections::BTreeSet;

use scrumline_api::runs::rulings::{
    GetImpediments, ImpededItem, Impediments, Numbered, Rule, SettleImpediment, VerdictName,
};
use scrumline_core::insight::is_bug;
use scrumline_core::runs::{
    Impediment, Paths, Pattern, Ruling, RulingKind, Run, StoryCard, StoryOrigin, lint,
};
use scrumline_core::{Change, Code, Error, Item, Key, Points, Result, text};
use scrumline_store::documents::{self, Stored};
use scrumline_store::items::{self, Selection};
use scrumline_store::work::Work;
use scrumline_store::{Reader, run_documents};

use super::outlook::Outlook;
use super::readiness::Readiness;
use super::stored;
use crate::backlog::{Editor, input, item};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetImpediments>(),
    Entry::of::<Rule>(),
    Entry::of::<SettleImpediment>(),
];

const RULINGS_SHOWN: usize = 20;
const ITEMS_SHOWN: usize = 50;

impl Handler for GetImpediments {
    fn run(self, session: &mut Admitted) -> Result<Impediments> {
        let project = session.runner_project()?.key;
        let team = session.named_team()?.filter(|team| !team.is_whole_project);
        let work = Work {
            project: &project,
            team: team.as_ref(),
        };
        session.store.read(|tx| {
            let mut open = Vec::new();
            for stored in documents::open::<Impediment>(tx, &project)? {
                let is_asked_for = match (&team, &stored.value.key) {
                    (None, _) => true,
                    (Some(_), Some(key)) if !stored.value.is_of_a_run() => {
                        work.includes(tx, key)?
                    }
                    (Some(team), _) => team.is_called(&stored.value.team),
                };
                open.extend(is_asked_for.then_some(stored));
            }
            let name = team.as_ref().map(|team| team.name.as_str());
            let keys = open
                .iter()
                .take(ITEMS_SHOWN)
                .filter_map(|it| it.value.key.clone());
            let impeded = items::load(tx, Selection::Keys(&Vec::from_iter(keys)))?;
            Ok(Impediments {
                items: impeded
                    .into_iter()
                    .map(|item| impeded_item(tx, item))
                    .collect::<Result<_>>()?,
                impediments: numbered(open),
                rulings: numbered(documents::closed(tx, &project, name, RULINGS_SHOWN)?),
            })
        })
    }
}

impl Handler for Rule {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        session.change(|editor| rule(editor, &self))
    }
}

impl Handler for SettleImpediment {
    fn run(self, session: &mut Admitted) -> Result<Numbered<Ruling>> {
        let Self {
            key,
            id,
            verdict,
            note,
        } = self;
        session.change(|editor| {
            if open_on(editor, &key)?.iter().all(|open| open.id != id) {
                let message =
                    format!("That impediment of {key} is no longer open, so nothing was ruled");
                return Err(Error::refused(Code::AlreadyDecided, message)
                    .hint(format!("See what became of it with `scrumline show {key}`")));
            }
            rule(
                editor,
                &Rule {
                    key,
                    verdict,
                    note,
                    paths: Vec::new(),
                    displace: None,
                    team: None,
                },
            )
        })
    }
}

fn impeded_item(tx: &Reader, item: Item) -> Result<ImpededItem> {
    let outlook = Outlook::of_story(tx, &item.key)?.map(|(_, outlook)| outlook);
    Ok(ImpededItem {
        is_runners: outlook
            .as_ref()
            .is_some_and(|outlook| outlook.card.is_open()),
        offers: outlook.iter().flat_map(Outlook::offers).collect(),
        key: item.key,
        title: item.title,
    })
}

fn rule(editor: &Editor, rule: &Rule) -> Result<Numbered<Ruling>> {
    let note = input::long_text("A note", &rule.note)?;
    if rule.verdict == VerdictName::Add {
        let run = sprint_to_add_to(rule, editor)?;
        let verdict = addition(rule, editor, &run)?;
        return record(editor, &rule.key, Some(run), verdict, note);
    }
    let run = sprint_to_rule_in(rule, editor)?;
    record(editor, &rule.key, run, on_story(rule, editor, &note)?, note)
}

/// Adds a ruling to the log and to its item, and closes the impediments that it answers.
pub(super) fn record(
    editor: &Editor,
    key: &Key,
    run: Option<Run>,
    verdict: RulingKind,
    note: String,
) -> Result<Numbered<Ruling>> {
    let project = &key.project();
    if editor.is_agent()
        && Outlook::of_story(editor.tx, key)?
            .is_some_and(|(_, outlook)| outlook.is_stopped_by_a_person())
    {
        return Err(Error::refused(
            Code::NeedsPerson,
            format!("A person stopped {key}, so only a person can rule on it"),
        )
        .hint("Leave it open"));
    }
    let is_outside_a_run = run.is_none();
    let (team, sprint) = run
        .map(|run| (run.backlog.team, run.backlog.name))
        .unwrap_or_default();
    let is_answered = |open: &Impediment| match &open.key {
        Some(impeded) => impeded == key,
        None => matches!(verdict, RulingKind::Add { .. }) && open.team == team,
    };
    let answers = run_documents::close_impediments(editor.tx, project, is_answered)?;
    let ruled = format!(
        "{verdict}.{}{note}",
        if note.contains('\n') { "\n\n" } else { " " }
    );
    let ruled = ruled.trim_end().to_owned();
    editor.update(key, |draft| {
        // Outside a run, a flag alone is a question too.
        if is_outside_a_run || !answers.is_empty() {
            draft.item.flagged = false;
            let answer = if verdict == RulingKind::Answer {
                &note
            } else {
                &ruled
            };
            draft.note(Change::Answered {
                answer: answer.clone(),
            });
        }
        // A story that was dropped has a flag, and no question.
        draft.item.flagged &= verdict != RulingKind::Retry;
        draft.comment(&format!("Ruling · {ruled}"))
    })?;
    let ruling = Ruling {
        at: editor.now,
        by: editor.actor.clone(),
        team,
        sprint,
        key: key.clone(),
        answers,
        verdict,
        note,
    };
    Ok(Numbered {
        id: documents::append(editor.tx, project, &ruling)?,
        value: ruling,
    })
}

fn open_on(editor: &Editor, key: &Key) -> Result<Vec<Stored<Impediment>>> {
    let mut open = documents::open::<Impediment>(editor.tx, &key.project())?;
    open.retain(|open| open.value.key.as_ref() == Some(key));
    Ok(open)
}

fn running(editor: &Editor, key: &Key) -> Result<Vec<Run>> {
    let mut runs = stored::pending(editor.tx, &key.project())?;
    runs.retain(Run::is_running);
    Ok(runs)
}

fn sprint_to_add_to(rule: &Rule, editor: &Editor) -> Result<Run> {
    let team = rule
        .team
        .as_ref()
        .or(editor.workspace.settings.runner.team.as_ref());
    let mut runs = running(editor, &rule.key)?;
    runs.retain(|run| team.is_none_or(|team| run.backlog.team == *team));
    let Ok([run]) = <[Run; 1]>::try_from(runs) else {
        return Err(Error::refused(
            Code::NoSprint,
            "There is not exactly one running sprint to add to",
        )
        .hint("Name its team with --team, or put the story in the next backlog"));
    };
    Ok(run)
}

/// The latest sprint that had the story, if it is unfinished there. Any other flagged item can only be answered.
fn sprint_to_rule_in(rule: &Rule, editor: &Editor) -> Result<Option<Run>> {
    let key = &rule.key;
    let run = stored::latest_with(editor.tx, key)?
        .filter(|run| run.card(key).is_some_and(StoryCard::is_open));
    if run.is_some() {
        return Ok(run);
    }
    if !items::get(editor.tx, key)?.is_some_and(|item| item.flagged) {
        let message =
            format!("{key} has no open impediment, and is no unfinished story of the runner's");
        return Err(Error::refused(Code::NotInSprint, message)
            .hint("`scrumline sprint impediments` lists what waits for a ruling"));
    }
    if rule.verdict != VerdictName::Answer {
        return Err(Error::refused(
            Code::NotInSprint,
            format!("The runner has no unfinished story {key}"),
        )
        .hint(format!(
            "Answer it with `scrumline sprint rule {key} --answer TEXT`"
        )));
    }
    Ok(None)
}

fn on_story(rule: &Rule, editor: &Editor, note: &str) -> Result<RulingKind> {
    match rule.verdict {
        VerdictName::Allow if rule.paths.is_empty() => {
            let open = open_on(editor, &rule.key)?;
            let asked = open.iter().flat_map(|open| &open.value.question.paths);
            Some(Paths(asked.map(|path| Pattern::exactly(path)).collect()))
                .filter(|paths| !paths.is_empty())
                .map(RulingKind::Allow)
                .ok_or_else(|| {
                    Error::invalid(
                        Code::NoPaths,
                        format!("No impediment of {} names a path", rule.key),
                    )
                    .hint("Name each with --path")
                })
        }
        VerdictName::Allow => Paths::parse(&rule.paths).map(RulingKind::Allow),
        VerdictName::Answer if note.trim().is_empty() => {
            Err(Error::invalid(Code::NoNote, "An answer needs a note")
                .hint("Give --answer TEXT, or one of --allow, --drop and --add"))
        }
        VerdictName::Answer | VerdictName::Add => Ok(RulingKind::Answer),
        VerdictName::Drop => Ok(RulingKind::Drop),
    }
}

/// New work must be Ready, and displace a story or fit the interrupt budget.
fn addition(rule: &Rule, editor: &Editor, run: &Run) -> Result<RulingKind> {
    let key = &rule.key;
    let project = &key.project();
    let readiness = Readiness {
        tx: editor.tx,
        workspace: editor.workspace,
        project,
        team: &run.backlog.team,
    };
    let (story, _) = readiness.story(key)?;
    let faults = lint::story_faults(
        &story,
        editor.now,
        &BTreeSet::new(),
        &readiness.lint_context([key])?,
    );
    if !faults.is_empty() {
        return Err(Error::refused(
            Code::NotReady,
            faults
                .into_iter()
                .map(|(_, fault)| fault)
                .collect::<Vec<_>>()
                .join("; "),
        )
        .hint(format!("Make it Ready with `scrumline sprint shape {key}`")));
    }
    let mut added = vec![(key.clone(), story.points, rule.displace.clone())];
    for Stored { value, .. } in documents::named::<Ruling>(editor.tx, project, run.name())? {
        if let RulingKind::Add {
            story, displaces, ..
        } = value.verdict
        {
            added.push((story.key, story.points, displaces));
        }
    }
    if run.card(key).is_some_and(StoryCard::is_in_sprint)
        || added[1..].iter().any(|earlier| earlier.0 == *key)
    {
        return Err(Error::refused(
            Code::AlreadyInSprint,
            format!("{key} is already in {}", run.name()),
        )
        .hint("Follow it with `scrumline sprint watch`"));
    }
    if let Some(displaced) = &rule.displace {
        let is_unbegun = run.card(displaced).is_some_and(|card| {
            card.origin == StoryOrigin::Committed && card.is_open() && !card.taken
        });
        if !is_unbegun || added[1..].iter().any(|earlier| earlier.2 == rule.displace) {
            return Err(Error::refused(
                Code::CannotDisplace,
                format!("{displaced} is not a committed story that has yet to begin"),
            )
            .hint("Choose one from Ready in `scrumline sprint watch`"));
        }
    }
    let points_of = |key: &Option<Key>| {
        key.as_ref()
            .and_then(|key| run.card(key))
            .map_or(Points::ZERO, |card| card.story.points)
    };
    let net: f64 = added
        .iter()
        .map(|(_, points, displaced)| (points.as_f64() - points_of(displaced).as_f64()).max(0.0))
        .sum();
    let budget =
        run.backlog.committed_points().as_f64() * editor.workspace.settings.runner.interrupt_budget;
    if net > budget + 1e-9 {
        return Err(Error::refused(
            Code::OverBudget,
            format!(
                "That would make {} of interrupts, and the sprint's budget is {budget:.1}",
                text::count(net as usize, "point")
            ),
        )
        .hint("Displace a story with --displace KEY, or put it in the next backlog"));
    }
    let item = item(editor.tx, key)?;
    Ok(RulingKind::Add {
        story: Box::new(story),
        is_bug: is_bug(&item),
        title: item.title,
        displaces: rule.displace.clone(),
    })
}

pub(super) fn numbered<T>(records: Vec<Stored<T>>) -> Vec<Numbered<T>> {
    records
        .into_iter()
        .map(|Stored { id, value }| Numbered { id, value })
        .collect()
}
