//! All that a caller who starts afresh needs to know, in one answer.

use scrumline_api::backlog::{FindWorkToPickUp, ReadyWork, ShortRow};
use scrumline_core::{Item, Origin, Result, text};
use scrumline_store::Reader;
use scrumline_store::work::Work;

use super::ready::{self, Among};
use super::replies;
use super::turns::{self, Holdings, MOST_NAMED};
use crate::Workspace;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<FindWorkToPickUp>()];

const USUAL_LIMIT: usize = 10;
/// For an answer that is not asked for in full, as escaped JSON inside a text result.
const MOST_BYTES: usize = 1200;
const MOST_IN_A_LIST: usize = 3;
/// Shared among the replies.
const BYTES_FOR_REPLIES: usize = 420;
/// The most that titles give up to make room. Beyond it rows are dropped, since a stub of a title says nothing.
const BYTES_FROM_TITLES: usize = 300;

impl Handler for FindWorkToPickUp {
    fn run(self, session: &mut Admitted) -> Result<ReadyWork> {
        let team = session.named_team()?;
        let projects = session.projects_of(team.as_ref())?;
        let works = Work::in_each(&projects, team.as_ref());
        let caller = session.caller.actor.clone();
        let now = session.now();
        let audience = session.audience;
        let mirrored = projects
            .iter()
            .all(|project| project.origin == Origin::Mirror);
        let among = Among {
            item_type: self.item_type.as_deref(),
            parent: self.parent.as_ref(),
            team: team.as_ref(),
        };
        let look = |tx: &Reader, workspace: &Workspace| {
            let settings = &workspace.settings;
            let free = ready::find(
                tx,
                &projects,
                among,
                settings,
                now,
                self.limit.unwrap_or(USUAL_LIMIT),
            )?;
            let holdings = Holdings::of(tx, &works, &caller, settings, now)?;
            let key = |item: &Item| item.key.clone();
            let mut sent_back = Vec::new();
            for item in holdings.sent_back.iter().take(MOST_NAMED) {
                sent_back.extend(replies::latest_review(tx, &item.key, audience)?);
            }
            let mut answered = Vec::new();
            for project in &projects {
                answered.extend(replies::answers(tx, &project.key, &caller, audience)?);
            }
            answered.truncate(MOST_NAMED);
            Ok(ReadyWork {
                you: caller.name.clone(),
                yours: holdings.to_work_on().take(MOST_NAMED).map(key).collect(),
                waiting: holdings.waiting.iter().take(MOST_NAMED).map(key).collect(),
                in_review: holdings
                    .in_review
                    .iter()
                    .take(MOST_NAMED)
                    .cloned()
                    .collect(),
                sent_back,
                answered,
                to_review: if mirrored {
                    Vec::new()
                } else {
                    turns::reviews(tx, &works, &caller, settings)?
                },
                items: free.iter().map(ShortRow::from).collect(),
                mirrored,
            })
        };
        let mut work = session.read(|tx, workspace| tx.in_rounds(|| look(tx, workspace)))?;
        if !self.full {
            shorten(&mut work);
            while self.limit.is_none() && work.items.len() > 1 && bytes(&work) > MOST_BYTES {
                work.items.pop();
            }
        }
        Ok(work)
    }
}

/// Agents pay for every byte.
fn shorten(work: &mut ReadyWork) {
    for keys in [&mut work.yours, &mut work.waiting, &mut work.to_review] {
        keys.truncate(MOST_IN_A_LIST);
    }
    work.in_review.clear();
    work.sent_back.truncate(MOST_IN_A_LIST);
    work.answered.truncate(MOST_IN_A_LIST);
    let share = BYTES_FOR_REPLIES / (work.sent_back.len() + work.answered.len()).max(1);
    for reply in work.sent_back.iter_mut().chain(&mut work.answered) {
        let fitting = reply.text[..reply.text.floor_char_boundary(share)]
            .chars()
            .count();
        reply.text = text::shorten(&reply.text, fitting);
    }
    let mut rows = std::mem::take(&mut work.items);
    ShortRow::fit(&mut rows, bytes(work).min(BYTES_FROM_TITLES));
    work.items = rows;
}

fn bytes(work: &ReadyWork) -> usize {
    let json = serde_json::to_string(work).unwrap_or_default();
    serde_json::Value::from(json).to_string().len()
}
