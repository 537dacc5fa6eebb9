//! How domain types appear in the schemas of tools and settings: as plain values, without their doc comments.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::runs::{Paths, Timer};
use crate::{Code, Key, Points, ProjectKey, Relation, Scope};

macro_rules! plain_schemas {
    ($($type:ident: $json_type:literal),*) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": $json_type })
            }
        }
    )*};
}

plain_schemas!(Key: "string", ProjectKey: "string", Points: "number", Relation: "string", Timer: "string", Paths: "array");

/// Stand for `jiff`'s types, which have no schemas, in `#[schemars(with = "…")]`.
macro_rules! formatted_strings {
    ($($type:ident: $format:literal),*) => {$(
        pub struct $type;

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "format": $format })
            }
        }
    )*};
}

formatted_strings!(Time: "date-time", Day: "date");

/// A plain list. A derived schema would repeat the manual's advice on every code.
impl JsonSchema for Code {
    fn schema_name() -> Cow<'static, str> {
        "Code".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "enum": Self::ALL,
            "description": "What went wrong, for programs to match on. Codes are added, but never renamed.",
        })
    }
}

impl JsonSchema for Scope {
    fn schema_name() -> Cow<'static, str> {
        "Scope".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Self::ALL })
    }
}
