//! What a document could cost, going by the sizes of its pages, as GitHub works it out before it answers.

use graphql_parser::query::{
    self, Definition, Document, OperationDefinition, Selection, SelectionSet,
};
use serde_json::Value;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Cost {
    /// How many pages of lists it could need.
    pub fetches: usize,
    /// How many entries those could hold.
    pub nodes: usize,
}

impl Cost {
    /// Nothing, for a text that is no document.
    pub fn of(text: &str, variables: &Value) -> Self {
        let mut cost = Self::default();
        let Ok(document) = query::parse_query::<&str>(text) else {
            return cost;
        };
        for definition in &document.definitions {
            if let Definition::Operation(OperationDefinition::Query(query)) = definition {
                cost.add(&document, variables, &query.selection_set, 1);
            }
        }
        cost
    }

    /// For selections that are made `times` over.
    fn add<'d>(
        &mut self,
        document: &Document<'d, &'d str>,
        variables: &Value,
        selections: &SelectionSet<'d, &'d str>,
        times: usize,
    ) {
        for selection in &selections.items {
            match selection {
                Selection::Field(field) => {
                    let mut arguments = field
                        .arguments
                        .iter()
                        .filter(|(name, _)| matches!(*name, "first" | "last" | "ids"));
                    let size = arguments.find_map(|(_, value)| size_of(value, variables));
                    if let Some(size) = size {
                        self.fetches += times;
                        self.nodes += times * size;
                    }
                    self.add(
                        document,
                        variables,
                        &field.selection_set,
                        times * size.unwrap_or(1),
                    );
                }
                Selection::InlineFragment(fragment) => {
                    self.add(document, variables, &fragment.selection_set, times)
                }
                Selection::FragmentSpread(spread) => {
                    for definition in &document.definitions {
                        if let Definition::Fragment(fragment) = definition
                            && fragment.name == spread.fragment_name
                        {
                            self.add(document, variables, &fragment.selection_set, times);
                        }
                    }
                }
            }
        }
    }
}

fn size_of<'d>(value: &query::Value<'d, &'d str>, variables: &Value) -> Option<usize> {
    match value {
        query::Value::Int(number) => number.as_i64()?.try_into().ok(),
        query::Value::Variable(name) => match &variables[*name] {
            Value::Array(ids) => Some(ids.len()),
            number => number.as_u64()?.try_into().ok(),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example that GitHub's manual works through.
    #[test]
    fn nested_lists_multiply() {
        let document = "query A { viewer { repositories(first: 100) { nodes { issues(first: 50) { nodes { labels(first: 60) { nodes { name } } } } } } } }";
        assert_eq!(
            Cost::of(document, &Value::Null),
            Cost {
                fetches: 5101,
                nodes: 305_100
            }
        );
    }
}
