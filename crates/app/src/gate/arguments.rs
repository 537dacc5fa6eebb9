//! A tool's input, from the JSON that a caller sent.

use scrumline_api::{Metadata, Tool};
use scrumline_core::{Code, Error, ErrorKind, Result, text};
use serde_json::Value;

use super::sight::NAMES_OF_ITEMS;
use crate::Session;

/// Every other writer waits while a list is worked through.
const LONGEST_LIST: usize = 5000;

pub(super) fn read<T: Tool>(session: &mut Session, mut given: Value) -> Result<T> {
    let bad = |problem: String| {
        Error::invalid(
            Code::BadArguments,
            format!(
                "Bad arguments for {}: {}",
                T::NAME,
                text::shorten(&problem, 400)
            ),
        )
    };
    if let Value::Object(arguments) = &mut given {
        // Some models send null for each argument that they leave out.
        arguments.retain(|_, value| !value.is_null());
        for (name, value) in arguments {
            let values = match value {
                Value::Array(list) => list.as_mut_slice(),
                one => std::slice::from_mut(one),
            };
            if values.len() > LONGEST_LIST {
                let problem = format!(
                    "{name} has {} entries, and the limit is {LONGEST_LIST}",
                    values.len()
                );
                return Err(bad(problem).hint("Send them in several calls"));
            }
            // For an item, an id from before an import will do.
            if NAMES_OF_ITEMS.contains(&name.as_str()) {
                values
                    .iter_mut()
                    .try_for_each(|value| put_key(session, value))?;
            }
        }
    }
    serde_path_to_error::deserialize(&given).map_err(|error| {
        // An argument of a flattened struct has no path, and an unknown one beside it gets no list of the known.
        let has_path = error.path().iter().next().is_some();
        let problem = if has_path { None } else { misfit::<T>(&given) };
        bad(problem.unwrap_or_else(|| error.to_string()))
            .hint("Check them against the tool's input schema")
    })
}

/// The first argument whose name or type is not in the tool's schema.
fn misfit<T: Tool>(given: &Value) -> Option<String> {
    let (_, schema) = Metadata::of::<T>().definition();
    let known = schema["properties"].as_object()?;
    given.as_object()?.iter().find_map(|(name, value)| {
        let Some(property) = known.get(name) else {
            let names = text::list(known.keys().map(|name| format!("`{name}`")));
            return Some(format!("unknown field `{name}`, expected one of {names}"));
        };
        let wanted = property["type"].as_str()?;
        let fits = match value {
            Value::Null => true,
            Value::Bool(_) => wanted == "boolean",
            Value::Number(_) => wanted == "number" || wanted == "integer",
            Value::String(_) => wanted == "string",
            Value::Array(_) => wanted == "array",
            Value::Object(_) => wanted == "object",
        };
        (!fits).then(|| format!("{name}: expected a value of type {wanted}"))
    })
}

/// What names no item is left for the tool to judge.
fn put_key(session: &mut Session, name: &mut Value) -> Result<()> {
    match name.as_str().map(|name| session.key_of(name)) {
        Some(Ok(key)) => *name = key.as_str().into(),
        Some(Err(error)) if error.kind == ErrorKind::Failed => return Err(error),
        _ => {}
    }
    Ok(())
}
