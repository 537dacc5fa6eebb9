//! Refusing a call that names a project, or an item, that its caller may not see.
//!
//! The store gives such a caller no row of another project in any case. This keeps it from writing one, or from
//! having one fetched, and tells it why.

use scrumline_api::Tool;
use scrumline_core::{Key, Result, Sight};
use serde_json::Value;

use crate::session::Session;

/// The arguments that name items.
pub(super) const NAMES_OF_ITEMS: [&str; 4] = ["key", "keys", "parent", "blocked_by"];

pub(super) fn require<T: Tool>(session: &Session, input: &T) -> Result<()> {
    let sight = session.caller.sight();
    if sight.is_all() {
        return Ok(());
    }
    if T::FOR_ALL_PROJECTS {
        sight.require_all("this request")?;
    }
    if let Some(project) = &session.project {
        sight.require(project)?;
    }
    require_within(
        sight,
        "",
        &serde_json::to_value(input).expect("inputs have only text keys"),
    )
}

/// Looks at every depth, since a runner names its project, and a patch its links, inside other arguments.
fn require_within(sight: &Sight, name: &str, value: &Value) -> Result<()> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(name, value)| require_within(sight, name, value)),
        Value::Array(values) => values
            .iter()
            .try_for_each(|value| require_within(sight, name, value)),
        Value::String(text) if name == "project" => text
            .parse()
            .map_or(Ok(()), |project| sight.require(&project)),
        // `bd-12` may be an id from before an import, which the store looks up among what the caller sees.
        Value::String(text) if NAMES_OF_ITEMS.contains(&name) => {
            Key::exactly(text).map_or(Ok(()), |key| sight.require(&key.project()))
        }
        _ => Ok(()),
    }
}
