//! Carrying out an approved proposal: a comment, or a move.

use std::time::Duration;

use scrumline_core::{Category, Code, Error, FullItem, Item, Key, Result, State, text};
use scrumline_forge::graphql::{Graphql, Mutation, Mutator};
use scrumline_forge::{Access, Cause, Patience};
use scrumline_source::{Edit, Prepared, Sent, WriteId, as_markdown_text};
use serde_json::{Value, json};

use crate::client::{Client, Node, error, parse};
use crate::documents::{CARDS_OF_ISSUE, Part, Parts, TIES};
use crate::layout::Layout;
use crate::look::cards;
use crate::notes::Notes;
use crate::settings::Settings;
use crate::statuses::Statuses;
use crate::survey;
use crate::wire::{Openness, Reason};

const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(30));

const COMMENT: Mutation = Mutation {
    name: "IssueComment",
    document: "mutation IssueComment($issue: ID!, $body: String!) { addComment(input: { subjectId: $issue, body: $body }) { clientMutationId } }",
};
const CLOSE: Mutation = Mutation {
    name: "CloseIssue",
    document: "mutation CloseIssue($issue: ID!, $reason: IssueClosedStateReason!) {
        closeIssue(input: { issueId: $issue, stateReason: $reason }) { clientMutationId } }",
};
const REOPEN: Mutation = Mutation {
    name: "ReopenIssue",
    document: "mutation ReopenIssue($issue: ID!) { reopenIssue(input: { issueId: $issue }) { clientMutationId } }",
};
const SET_FIELD: Mutation = Mutation {
    name: "SetField",
    document: "mutation SetField($project: ID!, $item: ID!, $field: ID!, $value: ProjectV2FieldValue!) {
        updateProjectV2ItemFieldValue(input: { projectId: $project, itemId: $item, fieldId: $field, value: $value }) { clientMutationId } }",
};
#[cfg(test)]
pub(crate) const MUTATIONS: [Mutation; 4] = [COMMENT, CLOSE, REOPEN, SET_FIELD];

/// GitHub asks for this much time between writes.
const BETWEEN_WRITES: Duration = Duration::from_secs(1);

pub struct Writer {
    client: Client,
    mutator: Mutator,
    settings: Settings,
}

struct Step {
    mutation: Mutation,
    variables: Value,
}

impl Writer {
    /// Sends nothing yet.
    pub fn new(access: &Access, settings: Settings) -> Result<Self> {
        let graphql = || Graphql::new(access, PATIENCE);
        Ok(Self {
            client: Client::new(graphql()?, access.site()),
            mutator: Mutator {
                graphql: graphql()?,
            },
            settings,
        })
    }

    fn steps_to(&self, issue: &FullItem, id: &str, name: &str) -> Result<Vec<Step>> {
        let key = &issue.history.item.key;
        let layout = survey::layout_of(&self.client, self.settings.of(&key.project())?)?;
        let plain = Statuses::default();
        let statuses = layout.as_ref().map_or(&plain, |it| &it.statuses);
        let is_closed = self.is_closed(id)?;
        let reopen = || Step {
            mutation: REOPEN,
            variables: json!({ "issue": id }),
        };

        if let Some((layout, (option, state))) = layout.as_ref().zip(statuses.option(name))
            && let Some(field) = &layout.status
            && let Some(card) = self.card_of(id, layout)?
        {
            let value = json!({ "singleSelectOptionId": option });
            let set = Step {
                mutation: SET_FIELD,
                variables: json!({ "project": layout.id, "item": card, "field": field.id, "value": value }),
            };
            // How it was closed would outweigh the new status.
            let is_outweighed = state.category.is_open()
                || (state.category == Category::Done
                    && issue.history.item.category() == Category::Removed);
            return Ok((is_closed && is_outweighed)
                .then(reopen)
                .into_iter()
                .chain([set])
                .collect());
        }
        let reasons = [
            (Reason::Completed, "COMPLETED"),
            (Reason::NotPlanned, "NOT_PLANNED"),
            (Reason::Duplicate, "DUPLICATE"),
        ];
        if let Some((_, reason)) = reasons
            .iter()
            .find(|(reason, _)| text::same_name(&statuses.closed(*reason).name, name))
        {
            return Ok(vec![Step {
                mutation: CLOSE,
                variables: json!({ "issue": id, "reason": reason }),
            }]);
        }
        let is_waiting = text::same_name(&statuses.waiting().name, name)
            || statuses
                .option(name)
                .is_some_and(|(_, it)| it.category == Category::Proposed);
        if is_closed && is_waiting {
            return Ok(vec![reopen()]);
        }
        Err(no_way(key, name, layout.is_some()))
    }

    /// Its state does not tell, since it may be finished by its status alone.
    fn is_closed(&self, id: &str) -> Result<bool> {
        let found = self
            .client
            .nodes(TIES, &Part::all(), &[id])
            .map_err(error)?
            .pop();
        match found {
            Some(Node::Found { value, .. }) => {
                Ok(parse::<Openness>(&value["state"]).map_err(error)? != Openness::Open)
            }
            Some(Node::Failed(failure)) => Err(error(failure)),
            Some(Node::Missing) | None => Err(Error::failed(
                Code::ForgeRefused,
                "GitHub no longer shows the issue",
            )
            .hint("Run `scrumline sync`")),
        }
    }

    /// An issue does not list another owner's board among its own, so then the board is searched.
    fn card_of(&self, issue: &str, layout: &Layout) -> Result<Option<String>> {
        if let Ok(Some(Node::Found { value, .. })) = self
            .client
            .nodes(CARDS_OF_ISSUE, &Parts::new(), &[issue])
            .map(|mut it| it.pop())
        {
            let mut cards = value["projectItems"]["nodes"]
                .as_array()
                .into_iter()
                .flatten();
            if let Some(id) = cards
                .find(|card| card["project"]["id"] == layout.id)
                .and_then(|card| card["id"].as_str())
            {
                return Ok(Some(id.to_owned()));
            }
        }
        let mut cards = cards::list(&self.client, &layout.id)
            .map_err(error)?
            .cards
            .into_iter();
        let found = cards.find(|card| {
            card.content
                .as_ref()
                .is_some_and(|it| it.id.as_deref() == Some(issue))
        });
        Ok(found.map(|card| card.id))
    }

    fn send(&self, steps: Vec<Step>) -> Sent {
        for (
            done,
            Step {
                mutation,
                variables,
            },
        ) in steps.into_iter().enumerate()
        {
            if done > 0 {
                std::thread::sleep(BETWEEN_WRITES);
            }
            let Err(failure) = self.mutator.mutate::<Value>(mutation, variables) else {
                continue;
            };
            // An error with no type may have come after the write was made.
            let may_be_made = matches!(
                failure.cause,
                Cause::Unavailable(_) | Cause::TooSlow | Cause::Unreadable(_) | Cause::Refused(_)
            );
            return if may_be_made || done > 0 {
                Sent::Unknown(error(failure))
            } else {
                Sent::Refused(error(failure))
            };
        }
        Sent::Written
    }
}

impl scrumline_source::Writer for Writer {
    fn prepare(&self, issue: &FullItem, edit: Edit, _: WriteId) -> Result<Prepared<'_>> {
        let id = issue.source_id.as_deref().unwrap_or_default();
        let steps = match edit {
            Edit::Comment(text) => vec![Step {
                mutation: COMMENT,
                variables: json!({ "issue": id, "body": as_markdown_text(text) }),
            }],
            Edit::Transition(state) => self.steps_to(issue, id, state)?,
        };
        Ok(Box::new(move || self.send(steps)))
    }
}

/// Refuses a move that cannot be made, going by what the last sync noted. An issue with no card is only open or closed.
pub fn check_move(notes: &scrumline_source::Notes, issue: &Item, to: &State) -> Result<()> {
    let notes: Notes = notes.read().unwrap_or_default();
    let mut carded = notes
        .cards
        .values()
        .filter_map(|card| notes.issues.get(card.issue()?));
    let has_card = carded.any(|it| it.number == issue.key.number());
    let reopens = to.category == Category::Proposed && issue.category().is_finished();
    if has_card || reopens || to.category.is_finished() {
        Ok(())
    } else {
        Err(no_way(&issue.key, &to.name, notes.board.is_some()))
    }
}

fn no_way(key: &Key, state: &str, has_board: bool) -> Error {
    let hint = if has_board {
        "Only an issue that is on the Project has a status. Add it there, run `scrumline sync`, and propose the move again"
    } else {
        "Without a Project an issue can only be closed or reopened. It is in progress while it is assigned and has an open pull request"
    };
    let message = format!("GitHub has no way to move {key} to {}", text::quoted(state));
    Error::refused(Code::UnknownState, message).hint(hint)
}
