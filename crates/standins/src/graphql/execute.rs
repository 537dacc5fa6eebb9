//! Answers a document with exactly the fields that it asks for.

use graphql_parser::query::{
    self, Definition, Document, OperationDefinition, Selection, SelectionSet, TypeCondition,
};
use serde_json::{Map, Value, json};

/// Makes the field null.
pub struct FieldError {
    /// GitHub's `type`.
    pub kind: &'static str,
    pub message: String,
}

/// Gives a field's value from its object, its name and its arguments. The root object is null.
type Resolver<'a> = dyn FnMut(&Value, &str, &Value) -> Result<Value, FieldError> + 'a;

struct Execution<'a, 'd> {
    document: &'a Document<'d, &'d str>,
    variables: &'a Value,
    resolve: &'a mut Resolver<'a>,
    errors: Vec<Value>,
}

/// Runs a document's first operation. An object matches a fragment on its `__typename`, or on a name in its `__also`.
pub fn execute(
    text: &str,
    variables: &Value,
    mut resolve: impl FnMut(&Value, &str, &Value) -> Result<Value, FieldError>,
) -> Value {
    let document = match query::parse_query::<&str>(text) {
        Ok(document) => document,
        Err(error) => return json!({ "errors": [{ "message": error.to_string() }] }),
    };
    let selections = document
        .definitions
        .iter()
        .find_map(|definition| match definition {
            Definition::Operation(OperationDefinition::Query(query)) => Some(&query.selection_set),
            Definition::Operation(OperationDefinition::Mutation(mutation)) => {
                Some(&mutation.selection_set)
            }
            _ => None,
        });
    let mut execution = Execution {
        document: &document,
        variables,
        resolve: &mut resolve,
        errors: Vec::new(),
    };
    let mut data = Map::new();
    execution.select(
        &Value::Null,
        selections.expect("a named operation"),
        &[],
        &mut data,
    );
    if execution.errors.is_empty() {
        json!({ "data": data })
    } else {
        json!({ "data": data, "errors": execution.errors })
    }
}

/// An entry of a list that comes out as null, with this error.
pub fn failing_entry(error: &FieldError) -> Value {
    json!({ "__error": error.kind, "message": error.message })
}

/// The page of `all` that `first`, `last` and `after` ask for.
pub fn connection(all: &[Value], arguments: &Value) -> Result<Value, FieldError> {
    let size = |name: &str| {
        arguments[name]
            .as_u64()
            .filter(|size| (1..=100).contains(size))
            .map(|size| size as usize)
    };
    let after = arguments["after"]
        .as_str()
        .and_then(|cursor| cursor.parse().ok())
        .unwrap_or(0)
        .min(all.len());
    let range = match (size("first"), size("last")) {
        (Some(first), _) => after..(after + first).min(all.len()),
        (None, Some(last)) => all.len().saturating_sub(last)..all.len(),
        (None, None) => {
            return Err(FieldError {
                kind: "MISSING_PAGINATION_BOUNDARIES",
                message: "Give first or last, from 1 to 100".to_owned(),
            });
        }
    };
    let page_info = json!({ "__typename": "PageInfo", "hasNextPage": range.end < all.len(), "endCursor": range.end.to_string() });
    Ok(
        json!({ "pageInfo": page_info, "totalCount": all.len(), "nodes": all[range.clone()], "edges": all[range] }),
    )
}

impl<'d> Execution<'_, 'd> {
    fn select(
        &mut self,
        object: &Value,
        selections: &SelectionSet<'d, &'d str>,
        path: &[Value],
        answer: &mut Map<String, Value>,
    ) {
        let is = |TypeCondition::On(name): &TypeCondition<'d, &'d str>| {
            object["__typename"] == *name
                || object["__also"]
                    .as_array()
                    .is_some_and(|names| names.contains(&json!(name)))
        };
        let document = self.document;
        for selection in &selections.items {
            match selection {
                Selection::Field(field) => {
                    let name = field.alias.unwrap_or(field.name);
                    let path = [path, &[json!(name)]].concat();
                    let arguments = field
                        .arguments
                        .iter()
                        .map(|(name, value)| (name.to_string(), self.value(value)))
                        .collect();
                    let value = (self.resolve)(object, field.name, &Value::Object(arguments)).unwrap_or_else(|error| {
                        self.errors.push(json!({ "type": error.kind, "path": path, "message": error.message }));
                        Value::Null
                    });
                    answer.insert(
                        name.to_owned(),
                        self.complete(value, &field.selection_set, &path),
                    );
                }
                Selection::InlineFragment(fragment)
                    if fragment.type_condition.as_ref().is_none_or(is) =>
                {
                    self.select(object, &fragment.selection_set, path, answer);
                }
                Selection::InlineFragment(_) => {}
                Selection::FragmentSpread(spread) => {
                    let fragment =
                        document
                            .definitions
                            .iter()
                            .find_map(|definition| match definition {
                                Definition::Fragment(fragment)
                                    if fragment.name == spread.fragment_name =>
                                {
                                    Some(fragment)
                                }
                                _ => None,
                            });
                    let fragment = fragment.expect("the document defines its fragments");
                    if is(&fragment.type_condition) {
                        self.select(object, &fragment.selection_set, path, answer);
                    }
                }
            }
        }
    }

    fn complete(
        &mut self,
        value: Value,
        selections: &SelectionSet<'d, &'d str>,
        path: &[Value],
    ) -> Value {
        match value {
            Value::Array(list) => {
                let entries = list.into_iter().enumerate();
                entries
                    .map(|(place, entry)| {
                        self.complete(entry, selections, &[path, &[json!(place)]].concat())
                    })
                    .collect()
            }
            Value::Object(entry) if entry.contains_key("__error") => {
                self.errors.push(
                    json!({ "type": entry["__error"], "path": path, "message": entry["message"] }),
                );
                Value::Null
            }
            Value::Object(_) => {
                let mut answer = Map::new();
                self.select(&value, selections, path, &mut answer);
                answer.into()
            }
            leaf => leaf,
        }
    }

    fn value(&self, value: &query::Value<'d, &'d str>) -> Value {
        match value {
            query::Value::Variable(name) => self.variables[*name].clone(),
            query::Value::Int(number) => json!(number.as_i64()),
            query::Value::Float(number) => json!(number),
            query::Value::String(text) => json!(text),
            query::Value::Boolean(truth) => json!(truth),
            query::Value::Null => Value::Null,
            query::Value::Enum(name) => json!(name),
            query::Value::List(list) => list.iter().map(|entry| self.value(entry)).collect(),
            query::Value::Object(fields) => Value::Object(
                fields
                    .iter()
                    .map(|(name, it)| (name.to_string(), self.value(it)))
                    .collect(),
            ),
        }
    }
}
