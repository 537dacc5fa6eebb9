//! A tool's metadata as a value, for code that handles any tool.

use schemars::{Schema, SchemaGenerator};
use scrumline_core::Scope;
use serde_json::{Map, Value};

use crate::schema;
use crate::set::Set;
use crate::tool::{Effect, FileUse, InARun, Load, Tool};

/// [`Tool`] explains each field.
#[derive(Debug, Clone, Copy)]
pub struct Metadata {
    pub name: &'static str,
    pub effect: Effect,
    /// It writes, but has a form that changes nothing and is open to readers.
    pub also_reads: bool,
    pub scope: Scope,
    pub for_keyholders: bool,
    pub sets: &'static [Set],
    pub commands: &'static [&'static str],
    pub load: Load,
    pub in_a_run: InARun,
    pub file: FileUse,
    pub largest_input: usize,
    unlisted: &'static [&'static str],
    definition: fn() -> (String, Map<String, Value>),
    answer_schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Metadata {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            effect: T::EFFECT,
            also_reads: T::ONLY_READS.is_some(),
            scope: T::SCOPE,
            for_keyholders: T::FOR_KEYHOLDERS,
            sets: T::SETS,
            commands: T::COMMANDS,
            load: T::LOAD,
            in_a_run: T::IN_A_RUN,
            file: T::FILE,
            largest_input: T::LARGEST_INPUT,
            unlisted: T::UNLISTED,
            definition: schema::describe::<T>,
            answer_schema: SchemaGenerator::subschema_for::<T::Output>,
        }
    }

    /// Its description, and the JSON Schema of its input.
    pub fn definition(&self) -> (String, Map<String, Value>) {
        (self.definition)()
    }

    /// As [`definition`](Self::definition), without the arguments that models are not told of.
    pub fn definition_for_models(&self) -> (String, Map<String, Value>) {
        let (description, mut input) = self.definition();
        if let Some(Value::Object(arguments)) = input.get_mut("properties") {
            arguments.retain(|name, _| !self.unlisted.contains(&name.as_str()));
        }
        (description, input)
    }

    /// The JSON Schema of its answer. The types that this refers to are added to `types`.
    pub fn answer_schema(&self, types: &mut SchemaGenerator) -> Schema {
        (self.answer_schema)(types)
    }
}
