//! One commit of a story, to read and to decide on: the evidence, every file, and the buttons.
//!
//! A live page keeps to the commit that it opened with, so that nobody approves what they have not been shown.

mod decision;

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::runs::logs::GetStoryDiff;
use scrumline_api::runs::rulings::StoryOffer;
use scrumline_api::runs::work::{GetStoryWork, StoryWork};
use scrumline_core::proposal::{Action, Proposal};
use scrumline_core::runs::{ObjectId, SPRINTS_OF_LOGS};
use scrumline_core::{Code, Error, Key, Result, text};
use serde::Deserialize;

use super::diff::{Choice, DiffView};
use super::evidence::Evidence;
use super::{address, said};
use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::parts;
use crate::web::visit::Visit;

#[derive(Deserialize)]
struct Wanted {
    commit: Option<String>,
}

pub(in crate::web) async fn page(mut visit: Visit, Path(key): Path<String>) -> Answer {
    let key: Key = key.parse()?;
    let Wanted { commit } = visit.query()?;
    let work = visit.call(GetStoryWork { key: key.clone() }).await?;
    visit.enter(&key).await?;
    let current = work.story.as_ref().and_then(|story| story.commit.as_ref());
    let attempted = work
        .attempts
        .iter()
        .filter_map(|view| view.attempt.commit_of(&key));
    let mut known = current
        .into_iter()
        .chain(work.commits.iter().rev())
        .chain(attempted);
    let found = known.find(|known| {
        commit
            .as_ref()
            .is_none_or(|wanted| known.0.starts_with(wanted))
    });
    let Some(commit) = found.filter(|_| work.story.is_some()) else {
        let message = format!("The runner has no such change of {key}");
        return Err(Error::invalid(Code::NoDiff, message)
            .hint("One appears once a developer has built it")
            .into());
    };
    let own_address = address::change(&visit, &key, Some(commit), &[]);
    visit.show(&make(&visit, &work, commit, "/sprint", own_address).await?)
}

/// `None` for a proposal that is no merge, or of whose story nothing more is known.
pub(in crate::web) async fn of_proposal(
    visit: &mut Visit,
    proposal: &Proposal,
) -> Result<Option<Page>> {
    let Action::Merge { commit, .. } = &proposal.action else {
        return Ok(None);
    };
    let work = visit
        .call(GetStoryWork {
            key: proposal.key.clone(),
        })
        .await?;
    if work.story.is_none() {
        return Ok(None);
    }
    visit.enter(&proposal.key).await?;
    let own_address = visit.href(&format!("/approvals/{}", proposal.id), &[]);
    make(
        visit,
        &work,
        &ObjectId(commit.clone()),
        "/approvals",
        own_address,
    )
    .await
    .map(Some)
}

async fn make(
    visit: &Visit,
    work: &StoryWork,
    commit: &ObjectId,
    section: &'static str,
    own_address: String,
) -> Result<Page> {
    let key = &work.key;
    let story = work.story.as_ref().expect("callers have looked");
    let choice: Choice = visit.query()?;
    let calendar = &visit.calendar()?;
    let diff = if work.commits.contains(commit) {
        Some(
            visit
                .call(GetStoryDiff {
                    key: key.clone(),
                    commit: Some(commit.0.clone()),
                })
                .await?,
        )
    } else {
        None
    };
    let evidence = Evidence {
        visit,
        work,
        story,
        commit,
    };
    let is_current = evidence.is_current();
    let comments = Vec::from_iter(work.comments.iter().filter(|it| it.value.commit == *commit));
    let view = diff.as_ref().map(|diff| DiffView {
        visit,
        calendar,
        diff,
        comments: &comments,
        guarded: if is_current { &story.guarded } else { &[] },
        takes_comments: is_current
            && visit.can_write()
            && story.offers.contains(&StoryOffer::SendBack),
        choice: &choice,
    });
    let live_address = view
        .as_ref()
        .and_then(DiffView::address_of_one_file)
        .unwrap_or(own_address);
    let content = html! {
        div.story-change data-live-address=(live_address) {
            nav.crumbs aria-label="Path" {
                a href=(address::run(visit, &story.sprint)) { (story.sprint) }
                (parts::key_link(key))
                span.key { (commit.short()) }
            }
            div.head {
                h1 { (text::printable(&work.title)) }
                span.muted { "into " (story.repository) }
                span.spring {}
                (commits(visit, work, commit))
            }
            @if !is_current {
                p #outdated .callout.warn {
                    "This is not the story's latest commit. "
                    a href=(address::change(visit, key, None, &[])) { "Read the latest" }
                }
            }
            @if choice.file.is_none() { (panels(&evidence)) }
            @match &view {
                Some(view) => (view.render()),
                None => (parts::empty("Its diff is not kept.", &format!(
                    "Diffs are kept for {SPRINTS_OF_LOGS} sprints, and are erased with restricted text."
                ))),
            }
            (decision::bar(&evidence, &comments, calendar))
        }
    };
    Ok(Page::new(
        section,
        format!("{key} {}", parts::short_title(&work.title)),
        content,
    ))
}

fn panels(evidence: &Evidence) -> Markup {
    let story = evidence.story;
    html! {
        @if evidence.is_current() {
            @if !story.guarded.is_empty() {
                section #why .panel.why {
                    h2 { "Why it needs a person's yes" }
                    (evidence.reasons())
                }
            }
            (evidence.warnings())
        }
        div.findings {
            section #report .panel {
                h2 { "Report" }
                (evidence.report())
                details #brief .fold {
                    summary { "What was asked for" }
                    (said::prose(&story.brief))
                }
            }
            section #reviews .panel {
                h2 { "Review" }
                (evidence.reviews())
            }
            section #check .panel {
                h2 { "Check" }
                (evidence.check())
            }
        }
    }
}

/// Each is the whole change as a developer left it.
fn commits(visit: &Visit, work: &StoryWork, shown: &ObjectId) -> Markup {
    html! {
        @if work.commits.len() > 1 {
            nav.rounds aria-label="Versions of the change" {
                @for (number, commit) in (1..).zip(&work.commits) {
                    a href=(address::change(visit, &work.key, Some(commit), &[])) aria-current=[(commit == shown).then_some("page")] {
                        "Version " (number)
                    }
                }
            }
        }
    }
}
