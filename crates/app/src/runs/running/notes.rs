//! Keeps the board in step with a running sprint.

use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::runs::{Impediment, Note, Question, Run, StoryCard};
use scrumline_core::work::Verdict;
use scrumline_core::{
    Actor, Category, Change, Key, Level, ProjectKey, Result, Sprint, SprintState, State, text,
};
use scrumline_store::{documents, projects, proposals, sprints};

use crate::backlog::{Draft, Editor, children, not_found, open_descendants, parent_of};
use crate::runs::{pull_request, retro};

/// Opens the sprint on the board, and assigns its stories to the team so that nobody else pulls them.
pub(super) fn start(editor: &Editor, project: &ProjectKey, run: &Run) -> Result<()> {
    let sprint = match on_board(editor, project, run)? {
        Some(sprint) => sprint,
        None => editor.create_sprint(
            &projects::get(editor.tx, project)?.ok_or_else(|| not_found(project))?,
            Some(&run.backlog.team),
            run.name(),
        )?,
    };
    let goal = Some(run.backlog.goal.clone());
    let sprint = editor.put_sprint(
        project,
        Sprint {
            goal,
            state: SprintState::Active,
            start: Some(editor.now),
            end: Some(run.backlog.end),
            length: None,
            closed: None,
            ..sprint
        },
    )?;
    run.cards
        .iter()
        .filter(|card| card.is_in_sprint())
        .try_for_each(|card| {
            ours(editor, card.key(), |draft| {
                draft.item.assignee = Some(editor.actor.clone());
                editor.schedule_with_parts(draft, Some(sprint.id))
            })
        })
}

pub(super) fn record(editor: &Editor, project: &ProjectKey, run: &Run, note: &Note) -> Result<()> {
    let card = |key: &Key| run.card(key).ok_or_else(|| not_found(key));
    let review = |draft: &Draft| editor.workflow(&draft.item).review();
    match note {
        Note::Began(key) => {
            let sprint = on_board(editor, project, run)?.map(|sprint| sprint.id);
            settle_impediments(editor, key)?;
            outgrow_proposals(editor, key, "its story went back to a developer")?;
            ours(editor, key, |draft| {
                hold(
                    editor,
                    draft,
                    editor.workflow(&draft.item).first(Category::InProgress),
                );
                draft.item.points = draft.item.points.or(Some(card(key)?.story.points));
                editor.schedule_with_parts(draft, sprint)
            })
        }
        Note::Built(key) => ours(editor, key, |draft| {
            hold(editor, draft, review(draft));
            let Some(diff) = &card(key)?.diff else {
                return Ok(());
            };
            for (paths, what) in [
                (&diff.held_back, "secrets"),
                (&diff.litter, "a tool's leftovers"),
            ] {
                if !paths.is_empty() {
                    draft.comment(&format!(
                        "Not committed, since they look like {what}: {}",
                        text::list(paths)
                    ))?;
                }
            }
            Ok(())
        }),
        Note::Reviewed {
            change,
            by,
            approved,
            note,
        } => {
            let verdict = if *approved {
                Verdict::Approved
            } else {
                Verdict::ChangesRequested
            };
            ours(editor, &change.key, |draft| {
                hold(editor, draft, review(draft));
                Ok(())
            })?;
            let reviewer = Editor {
                actor: &Actor::agent(by),
                ..*editor
            };
            let reviewed = |draft: &mut Draft| {
                draft.note(Change::Reviewed { verdict });
                draft.comment(
                    format!(
                        "Review · {} at {}: {note}",
                        verdict.label(),
                        change.commit.short()
                    )
                    .trim_end_matches([':', ' ']),
                )
            };
            reviewer.update(&change.key, reviewed).map(drop)
        }
        Note::SentBack(key, why) => ours(editor, key, |draft| draft.comment(why)),
        Note::Returned(key) => {
            settle_impediments(editor, key)?;
            outgrow_proposals(editor, key, "its story went back to a developer")
        }
        Note::Impeded(key, question) => impede(editor, project, run, key.as_ref(), question),
        Note::Resumed(key) => settle_impediments(editor, key),
        Note::NeedsApproval(key) => propose(editor, card(key)?),
        Note::Proposed(key) => ours(editor, key, |draft| {
            pull_request::tell_of_opening(draft, card(key)?)
        }),
        Note::Overtaken(key) => {
            outgrow_proposals(editor, key, "someone pushed to its pull request")?;
            ours(editor, key, |draft| {
                pull_request::tell_of_push(draft, card(key)?)
            })
        }
        Note::MergedEarly(key) => editor
            .update(key, |draft| {
                pull_request::tell_of_early_merge(draft, card(key)?)
            })
            .map(drop),
        Note::Done(key) => finish(editor, card(key)?),
        Note::Dropped(key) => {
            settle_impediments(editor, key)?;
            outgrow_proposals(editor, key, "its story left the sprint")?;
            let_go(editor, card(key)?)
        }
        Note::Shelved(key) => ours(editor, key, |draft| {
            draft.item.flagged = true;
            draft.comment(&format!(
                "Flagged, so that no sprint takes it up again. “Unflag” on its page undoes that, as does `scrumline edit {key} --unflag`."
            ))
        }),
        Note::Flaked(_) | Note::Alarm(_) => Ok(()),
        Note::Wrapped => wrap(editor, project, run),
    }
}

/// Edits an item unless someone else has taken or finished it, which the next look at the board will tell the runner.
fn ours(editor: &Editor, key: &Key, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    let is_ours = |draft: &Draft| {
        draft.item.category().is_open()
            && draft
                .item
                .assignee
                .as_ref()
                .is_none_or(|holder| holder.is(editor.actor))
    };
    editor
        .update(
            key,
            |draft| if is_ours(draft) { edit(draft) } else { Ok(()) },
        )
        .map(drop)
}

fn hold(editor: &Editor, draft: &mut Draft, state: State) {
    (draft.item.assignee, draft.item.state) = (Some(editor.actor.clone()), state);
}

fn let_go(editor: &Editor, card: &StoryCard) -> Result<()> {
    ours(editor, card.key(), |draft| {
        if draft.item.assignee.is_some() {
            editor.return_to_pool(&mut draft.item);
        }
        let saved = card.diff.as_ref().filter(|_| card.has_code());
        let notice = saved.map(|diff| {
            format!(
                "Unfinished: {}. Its work is saved on {} at {}.",
                card.standing(),
                card.branch(),
                diff.commit.short()
            )
        });
        draft.remark(notice.as_deref().filter(|notice| {
            draft
                .comments()
                .last()
                .is_none_or(|last| last.text != *notice)
        }))
    })
}

fn impede(
    editor: &Editor,
    project: &ProjectKey,
    run: &Run,
    key: Option<&Key>,
    question: &Question,
) -> Result<()> {
    let meanwhile = if key.is_some() {
        "The team goes on with other work, and the story spills over"
    } else {
        "The team rests until the box ends"
    };
    let team = run.backlog.team.clone();
    let sprint = run.name().to_owned();
    let impediment = Impediment {
        at: editor.now,
        team,
        sprint,
        key: key.cloned(),
        question: question.clone(),
        meanwhile: meanwhile.to_owned(),
        is_open: true,
    };
    if let Some(key) = key {
        settle_impediments(editor, key)?;
        if run.card(key).is_some_and(StoryCard::needs_a_yes) {
            // As when a stop takes back a yes. It is asked for again if the story goes on.
            outgrow_proposals(editor, key, "its story waits for a ruling")?;
        }
        ours(editor, key, |draft| {
            draft.item.flagged = true;
            draft.note(Change::Impeded {
                class: question.class,
                question: question.question.clone(),
            });
            draft.comment(
                format!(
                    "Impediment · {}: {}\n{}",
                    question.class.label(),
                    question.question,
                    question.evidence
                )
                .trim_end(),
            )
        })?;
    }
    documents::append(editor.tx, project, &impediment).map(drop)
}

/// A story has one open impediment at most, and none once it has moved on.
fn settle_impediments(editor: &Editor, key: &Key) -> Result<()> {
    if scrumline_store::run_documents::close_impediments(editor.tx, &key.project(), |open| {
        open.key.as_ref() == Some(key)
    })?
    .is_empty()
    {
        return Ok(());
    }
    let unflag = |draft: &mut Draft| {
        draft.item.flagged = false;
        Ok(())
    };
    editor.update(key, unflag).map(drop)
}

fn propose(editor: &Editor, card: &StoryCard) -> Result<()> {
    let (Some(change), Some(class)) = (
        card.change(),
        card.undecided().map(|(_, class)| *class).max(),
    ) else {
        return Ok(());
    };
    let detail = format!(
        "{}\nNeeds a yes for: {}\nSee it: scrumline sprint diff {} {}",
        card.title,
        text::list(card.undecided().map(|(path, _)| path).take(50)),
        card.key(),
        change.commit.short()
    );
    settle_impediments(editor, card.key())?;
    let action = Action::Merge {
        repository: card.story.repository.clone(),
        commit: change.commit.0,
        class,
        detail,
    };
    proposals::raise(
        editor.tx,
        card.key(),
        action,
        None,
        editor.actor,
        editor.now,
    )
    .map(drop)
}

fn outgrow_proposals(editor: &Editor, key: &Key, why: &str) -> Result<()> {
    let waiting = merges(editor, key)?.into_iter().filter(|proposal| {
        proposal.status == Status::Waiting || proposal.status == Status::Approved
    });
    waiting
        .map(|proposal| Proposal {
            status: Status::Outgrown,
            detail: Some(why.to_owned()),
            ..proposal
        })
        .try_for_each(|proposal| proposals::update(editor.tx, &proposal))
}

fn merges(editor: &Editor, key: &Key) -> Result<Vec<Proposal>> {
    Ok(proposals::about(editor.tx, key)?
        .into_iter()
        .filter(|proposal| matches!(proposal.action, Action::Merge { .. }))
        .collect())
}

/// Finishes the story with its parts, and a plan's Story once nothing in it is open, which lets the next wave begin.
fn finish(editor: &Editor, card: &StoryCard) -> Result<()> {
    let key = card.key();
    settle_impediments(editor, key)?;
    for proposal in merges(editor, key)?
        .into_iter()
        .filter(|proposal| proposal.status == Status::Approved)
    {
        proposals::update(
            editor.tx,
            &Proposal {
                status: Status::Done,
                ..proposal
            },
        )?;
    }
    outgrow_proposals(editor, key, "its story is done")?;
    let close = |draft: &mut Draft| {
        if draft.item.category().is_open() {
            draft.item.state = editor.workflow(&draft.item).first(Category::Done);
        }
        Ok(())
    };
    for part in open_descendants(editor.tx, key)? {
        editor.update(&part, close)?;
    }
    let merge = card.merge.as_ref().and_then(|merge| merge.commit.as_ref());
    let notice = merge.map_or_else(
        || "Closed without code.".to_owned(),
        |commit| {
            format!(
                "Merged into {} as {}.",
                card.story.repository,
                commit.short()
            )
        },
    );
    let item = editor
        .update(key, |draft| {
            close(draft).and_then(|()| draft.comment(&notice))
        })?
        .item;
    if let Some(parent) =
        parent_of(editor.tx, &item)?.filter(|parent| parent.item.item_type.level != Level::Epic)
        && children(editor.tx, &parent.item.key)?
            .iter()
            .all(|child| child.category().is_finished())
    {
        editor.update(&parent.item.key, close)?;
    }
    Ok(())
}

fn wrap(editor: &Editor, project: &ProjectKey, run: &Run) -> Result<()> {
    // Approved work stays the team's, in review, until it merges.
    run.cards
        .iter()
        .filter(|card| card.is_open() && card.is_in_sprint() && !card.is_on_its_way())
        .try_for_each(|card| let_go(editor, card))?;
    scrumline_store::run_documents::close_impediments(editor.tx, project, |open| {
        open.key.is_none() && open.team == run.backlog.team
    })?;
    if let Some(sprint) =
        on_board(editor, project, run)?.filter(|sprint| sprint.state != SprintState::Closed)
    {
        editor.close_sprint(project, sprint, None)?;
    }
    retro::learn(editor, project, run)
}

fn on_board(editor: &Editor, project: &ProjectKey, run: &Run) -> Result<Option<Sprint>> {
    Ok(sprints::all(editor.tx, project)?
        .into_iter()
        .filter(|sprint| sprint.team.is_none() || sprint.is_of(&run.backlog.team))
        .find(|sprint| text::same_name(&sprint.name, run.name())))
}
