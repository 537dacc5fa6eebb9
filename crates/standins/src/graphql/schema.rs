//! Checks a document's fields, arguments, variables and fragments against a published schema.

use std::collections::{BTreeSet, HashMap};

use graphql_parser::query::{
    self, Definition, OperationDefinition, Selection, SelectionSet, TypeCondition, Value,
    VariableDefinition,
};
use graphql_parser::schema::{self, Field, InputValue, Type, TypeDefinition};

pub struct Schema<'a> {
    types: HashMap<&'a str, TypeDefinition<'a, &'a str>>,
}

struct Check<'s, 'a> {
    schema: &'s Schema<'a>,
    document: &'s query::Document<'a, &'a str>,
    variables: &'s [VariableDefinition<'a, &'a str>],
    /// The variables and fragments that were met.
    used: BTreeSet<&'a str>,
    faults: Vec<String>,
}

impl<'a> Schema<'a> {
    pub fn parse(text: &'a str) -> Self {
        let definitions = schema::parse_schema::<&str>(text)
            .expect("a schema")
            .definitions
            .into_iter();
        let types = definitions.filter_map(|definition| match definition {
            schema::Definition::TypeDefinition(definition) => {
                Some((name_of(&definition), definition))
            }
            _ => None,
        });
        Self {
            types: types.collect(),
        }
    }

    /// What is wrong with a document of one operation. Using a deprecated field is a fault too.
    pub fn faults(&self, text: &str) -> Vec<String> {
        // The parser ties the lives of its texts together, and a test's are few.
        let document =
            query::parse_query::<&str>(String::leak(text.to_owned())).expect("a document");
        let (root, variables, selections) = match &document.definitions[0] {
            Definition::Operation(OperationDefinition::Query(it)) => {
                ("Query", &it.variable_definitions, &it.selection_set)
            }
            Definition::Operation(OperationDefinition::Mutation(it)) => {
                ("Mutation", &it.variable_definitions, &it.selection_set)
            }
            _ => return vec!["it does not begin with an operation".to_owned()],
        };
        let mut check = Check {
            schema: self,
            document: &document,
            variables,
            used: BTreeSet::new(),
            faults: Vec::new(),
        };
        check.selections(root, selections);
        let defined = variables
            .iter()
            .map(|variable| variable.name)
            .chain(check.fragments().map(|fragment| fragment.name));
        let unused: Vec<_> = defined
            .filter(|name| !check.used.contains(name))
            .map(|name| format!("{name} is not used"))
            .collect();
        [check.faults, unused].concat()
    }

    fn fields(&self, owner: &str) -> &[Field<'a, &'a str>] {
        match self.types.get(owner) {
            Some(TypeDefinition::Object(object)) => &object.fields,
            Some(TypeDefinition::Interface(interface)) => &interface.fields,
            _ => &[],
        }
    }

    /// The object types that a value of this type can have. A scalar or an enum has none.
    fn objects(&self, name: &str) -> BTreeSet<&'a str> {
        if let Some(TypeDefinition::Union(union)) = self.types.get(name) {
            return union.types.iter().copied().collect();
        }
        let objects = self
            .types
            .values()
            .filter_map(|definition| match definition {
                TypeDefinition::Object(it)
                    if it.name == name || it.implements_interfaces.contains(&name) =>
                {
                    Some(it.name)
                }
                _ => None,
            });
        objects.collect()
    }
}

impl<'s, 'a> Check<'s, 'a> {
    fn fragments(
        &self,
    ) -> impl Iterator<Item = &'s query::FragmentDefinition<'a, &'a str>> + use<'s, 'a> {
        self.document
            .definitions
            .iter()
            .filter_map(|definition| match definition {
                Definition::Fragment(fragment) => Some(fragment),
                Definition::Operation(_) => None,
            })
    }

    fn selections(&mut self, owner: &'a str, selections: &SelectionSet<'a, &'a str>) {
        for selection in &selections.items {
            match selection {
                Selection::Field(field) if field.name == "__typename" => {}
                Selection::Field(field) => self.field(owner, field),
                Selection::InlineFragment(fragment) => {
                    let on = fragment
                        .type_condition
                        .as_ref()
                        .map_or(owner, |TypeCondition::On(name)| name);
                    self.fragment(owner, on, &fragment.selection_set);
                }
                Selection::FragmentSpread(spread) => {
                    match self.fragments().find(|it| it.name == spread.fragment_name) {
                        Some(fragment) => {
                            self.used.insert(fragment.name);
                            let TypeCondition::On(on) = fragment.type_condition;
                            self.fragment(owner, on, &fragment.selection_set);
                        }
                        None => self
                            .faults
                            .push(format!("there is no fragment {}", spread.fragment_name)),
                    }
                }
            }
        }
    }

    fn fragment(&mut self, owner: &str, on: &'a str, selections: &SelectionSet<'a, &'a str>) {
        if self
            .schema
            .objects(owner)
            .is_disjoint(&self.schema.objects(on))
        {
            self.faults.push(format!("a {owner} is never a {on}"));
        }
        self.selections(on, selections);
    }

    fn field(&mut self, owner: &str, field: &query::Field<'a, &'a str>) {
        let is_current = |it: &&Field<'a, &'a str>| {
            it.name == field.name && it.directives.iter().all(|it| it.name != "deprecated")
        };
        let schema = self.schema;
        let Some(definition) = schema.fields(owner).iter().find(is_current) else {
            return self
                .faults
                .push(format!("{owner} has no field {}", field.name));
        };
        self.inputs(
            field.name,
            &definition.arguments,
            field
                .arguments
                .iter()
                .map(|(name, value)| (*name, value))
                .collect(),
        );
        let of = innermost(&definition.field_type);
        if schema.objects(of).is_empty() != field.selection_set.items.is_empty() {
            self.faults.push(format!(
                "{} is a {of}, and its selection does not fit",
                field.name
            ));
        }
        self.selections(of, &field.selection_set);
    }

    fn inputs(
        &mut self,
        owner: &str,
        definitions: &[InputValue<'a, &'a str>],
        mut given: HashMap<&str, &Value<'a, &'a str>>,
    ) {
        for definition in definitions {
            match given.remove(definition.name) {
                Some(value) if self.fits(value, &definition.value_type) => {}
                None if definition.default_value.is_some()
                    || !matches!(definition.value_type, Type::NonNullType(_)) => {}
                _ => self.faults.push(format!(
                    "{owner} needs {} as {}",
                    definition.name, definition.value_type
                )),
            }
        }
        self.faults
            .extend(given.keys().map(|name| format!("{owner} takes no {name}")));
    }

    fn fits(&mut self, value: &Value<'a, &'a str>, wanted: &Type<'a, &'a str>) -> bool {
        let schema = self.schema;
        match (value, wanted) {
            (Value::Variable(name), _) => {
                self.used.insert(name);
                self.variables
                    .iter()
                    .any(|it| it.name == *name && is_within(&it.var_type, wanted))
            }
            (_, Type::NonNullType(inner)) => *value != Value::Null && self.fits(value, inner),
            (Value::List(list), Type::ListType(inner)) => {
                list.iter().all(|entry| self.fits(entry, inner))
            }
            (_, Type::ListType(_)) => false,
            (_, Type::NamedType(name)) => match (value, schema.types.get(name)) {
                (Value::Enum(value), Some(TypeDefinition::Enum(it))) => {
                    it.values.iter().any(|known| known.name == *value)
                }
                (Value::Object(fields), Some(TypeDefinition::InputObject(it))) => {
                    self.inputs(
                        name,
                        &it.fields,
                        fields.iter().map(|(name, value)| (*name, value)).collect(),
                    );
                    true
                }
                (Value::Int(_), _) => matches!(*name, "Int" | "Float"),
                (Value::Boolean(_), _) => *name == "Boolean",
                (Value::String(_), Some(TypeDefinition::Scalar(_))) => true,
                (Value::String(_), _) => matches!(*name, "String" | "ID"),
                _ => false,
            },
        }
    }
}

fn is_within<'a>(given: &Type<'a, &'a str>, wanted: &Type<'a, &'a str>) -> bool {
    match (given, wanted) {
        (Type::NonNullType(given), Type::NonNullType(wanted))
        | (Type::ListType(given), Type::ListType(wanted)) => is_within(given, wanted),
        (Type::NonNullType(given), _) => is_within(given, wanted),
        _ => given == wanted,
    }
}

fn innermost<'a>(of: &Type<'a, &'a str>) -> &'a str {
    match of {
        Type::NamedType(name) => name,
        Type::ListType(inner) | Type::NonNullType(inner) => innermost(inner),
    }
}

fn name_of<'a>(definition: &TypeDefinition<'a, &'a str>) -> &'a str {
    match definition {
        TypeDefinition::Scalar(it) => it.name,
        TypeDefinition::Object(it) => it.name,
        TypeDefinition::Interface(it) => it.name,
        TypeDefinition::Union(it) => it.name,
        TypeDefinition::Enum(it) => it.name,
        TypeDefinition::InputObject(it) => it.name,
    }
}
