//! Whether an issue's own lists can be trusted. A server that does not keep one gives it empty, with no error.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::Client;
use crate::failure::Failure;
use crate::operations::{ALL_COMMENTS, TRIAL};
use crate::wire::Comment;

/// It is stored.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Trial {
    pub comments: OwnList,
    pub relations: OwnList,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum OwnList {
    /// There was nothing to list.
    #[default]
    Untried,
    Works,
    /// The workspace's list must stand in for it.
    Empty,
}

impl Trial {
    /// Takes one comment and one relation from the workspace's lists, and looks at their issues' own.
    pub fn make(client: &Client, team: &str) -> Result<Self, Failure> {
        let answer: Value = match client.query(TRIAL, &json!({ "team": team })) {
            Err(failure) if failure.is_of_this_request() => {
                return Ok(Self {
                    comments: OwnList::Empty,
                    relations: OwnList::Empty,
                });
            }
            answer => answer?,
        };
        let judge = |all: &str, own: &str| match &answer[all]["nodes"][0] {
            Value::Null => OwnList::Untried,
            entry if entry["issue"][own]["nodes"][0].is_null() => OwnList::Empty,
            _ => OwnList::Works,
        };
        Ok(Self {
            comments: judge("comments", "comments"),
            relations: judge("issueRelations", "relations"),
        })
    }

    pub fn is_passed(self) -> bool {
        self.comments == OwnList::Works && self.relations == OwnList::Works
    }

    /// By an issue's id, the comments that its own list would lack.
    pub fn comments_apart(
        self,
        client: &Client,
        team: &str,
    ) -> Result<HashMap<String, Vec<Comment>>, Failure> {
        let mut apart: HashMap<String, Vec<Comment>> = HashMap::new();
        if self.comments == OwnList::Empty {
            for comment in client.all::<Comment>(ALL_COMMENTS, json!({ "team": team }))? {
                if let Some(issue) = comment.stamp.issue_id.clone() {
                    apart.entry(issue).or_default().push(comment);
                }
            }
        }
        Ok(apart)
    }
}
