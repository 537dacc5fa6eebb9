//! A query's complexity by Linear's formula: 0.1 a scalar, 1 an object, and a list's children times its page size.

use graphql_parser::query::{
    self, Definition, Document, OperationDefinition, Selection, SelectionSet,
};
use serde_json::Value;

const USUAL_PAGE: u64 = 50;

struct Pricing<'a, 'd> {
    document: &'a Document<'d, &'d str>,
    variables: &'a Value,
}

/// `None` if the text is no document.
pub(super) fn complexity(text: &str, variables: &Value) -> Option<u64> {
    let document = query::parse_query::<&str>(text).ok()?;
    let selections = match document.definitions.first()? {
        Definition::Operation(OperationDefinition::Query(it)) => &it.selection_set,
        Definition::Operation(OperationDefinition::Mutation(it)) => &it.selection_set,
        _ => return None,
    };
    let pricing = Pricing {
        document: &document,
        variables,
    };
    Some(pricing.tenths(selections).div_ceil(10))
}

impl<'d> Pricing<'_, 'd> {
    fn tenths(&self, selections: &SelectionSet<'d, &'d str>) -> u64 {
        let each = selections.items.iter().map(|selection| match selection {
            Selection::Field(field) if field.selection_set.items.is_empty() => 1,
            Selection::Field(field) => match self.page_size(field) {
                Some(size) => size * self.tenths(&field.selection_set),
                None => 10 + self.tenths(&field.selection_set),
            },
            Selection::InlineFragment(fragment) => self.tenths(&fragment.selection_set),
            Selection::FragmentSpread(spread) => self.fragment(spread.fragment_name),
        });
        each.sum()
    }

    fn fragment(&self, name: &str) -> u64 {
        let each = self
            .document
            .definitions
            .iter()
            .map(|definition| match definition {
                Definition::Fragment(it) if it.name == name => self.tenths(&it.selection_set),
                _ => 0,
            });
        each.sum()
    }

    /// `None` unless the field is a list.
    fn page_size(&self, field: &query::Field<'d, &'d str>) -> Option<u64> {
        let mut inner = field.selection_set.items.iter();
        inner.find(|it| matches!(it, Selection::Field(it) if it.name == "nodes"))?;
        let given = match field.arguments.iter().find(|(name, _)| *name == "first") {
            Some((_, query::Value::Int(size))) => size.as_i64().map(i64::unsigned_abs),
            Some((_, query::Value::Variable(name))) => self.variables[*name].as_u64(),
            _ => None,
        };
        Some(given.unwrap_or(USUAL_PAGE))
    }
}
