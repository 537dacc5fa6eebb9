use schemars::JsonSchema;
use scrumline_core::{Key, Result};
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::board::ready::{self, Among};
use crate::view::ShortRow;

/// Unassigned, unblocked, unstarted work in the current sprint, best first.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FindWorkToPickUp {
    #[serde(rename = "type")]
    pub item_type: Option<String>,
    /// Only work below this key
    pub parent: Option<Key>,
    /// Default 10
    pub limit: Option<usize>,
    /// Long titles are cut for agents, who pay for every byte.
    #[serde(skip)]
    pub whole_titles: bool,
}

#[derive(Debug, Serialize)]
pub struct ReadyWork {
    pub items: Vec<ShortRow>,
}

impl Tool for FindWorkToPickUp {
    const NAME: &'static str = "find_work_to_pick_up";
    const EFFECT: Effect = Effect::Reads;
    type Output = ReadyWork;

    fn run(self, session: &mut Admitted) -> Result<ReadyWork> {
        let project = session.project()?;
        let found = session.read(|tx, workspace| {
            let among = Among { item_type: self.item_type.as_deref(), parent: self.parent.as_ref() };
            ready::find(tx, &project, among, &workspace.settings, self.limit.unwrap_or(10))
        })?;
        let mut items: Vec<_> = found.iter().map(ShortRow::from).collect();
        if !self.whole_titles {
            ShortRow::fit(&mut items);
        }
        Ok(ReadyWork { items })
    }
}
