//! The ways in to a server, without their secrets.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ActorKind, Scope, Sight};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Token {
    pub id: u32,
    /// The actor that its bearer is.
    pub name: String,
    pub kind: ActorKind,
    pub scope: Scope,
    /// The projects that it may see, if not all.
    #[serde(default, skip_serializing_if = "Sight::is_all")]
    pub only: Sight,
    #[schemars(with = "crate::schema::Time")]
    pub created_at: Timestamp,
}

/// A one-time link that has not been used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LoginLink {
    /// Names it in lists, and lets nobody in.
    pub id: String,
    /// The person whom it logs in.
    pub name: String,
    pub scope: Scope,
    /// The projects that it may see, if not all.
    #[serde(default, skip_serializing_if = "Sight::is_all")]
    pub only: Sight,
    #[schemars(with = "crate::schema::Time")]
    pub expires_at: Timestamp,
}
