//! Who a caller is, and the tokens and login links that let callers in.

use jiff::Timestamp;
use schemars::JsonSchema;
pub use scrumline_core::token::{LoginLink, Token};
use scrumline_core::{ActorKind, Code, Error, Result, Scope, Sight};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// Who you are here, and what you may do.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhoAmI {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct You {
    pub name: String,
    pub kind: ActorKind,
    pub scope: Scope,
    /// The projects that you may see, if not all.
    #[serde(default, skip_serializing_if = "Sight::is_all")]
    pub only: Sight,
    /// Of the Scrumline that answered.
    pub version: String,
}

impl Tool for WhoAmI {
    const NAME: &str = "who_am_i";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = You;
}

/// Create an access token. It is shown this once.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateToken {
    /// Who its bearer is, in the history
    pub name: String,
    pub scope: Scope,
    /// The projects that it may see; default all that you may
    #[serde(default, skip_serializing_if = "Sight::is_all")]
    pub only: Sight,
    /// It is for an agent, and so can never approve
    #[serde(default)]
    pub agent: bool,
}

/// Not `Debug`, since it holds the token.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedToken {
    pub token: String,
    #[serde(flatten)]
    pub record: Token,
}

impl Tool for CreateToken {
    const NAME: &str = "create_token";
    const EFFECT: Effect = Effect::Adds;
    const FOR_KEYHOLDERS: bool = true;
    type Output = CreatedToken;
}

impl CreateToken {
    pub fn holder(&self) -> Result<ActorKind> {
        if self.agent && self.scope == Scope::Approve {
            return Err(Error::refused(
                Code::AgentsCannotApprove,
                "An agent's token can never approve",
            )
            .hint("Give the agent --scope write; its changes to a mirror will wait for a person"));
        }
        Ok(if self.agent {
            ActorKind::Agent
        } else {
            ActorKind::Person
        })
    }
}

/// List the tokens that work, and the login links that are unused.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTokens {}

/// Ways in. A browser that is logged in holds one of the tokens.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Access {
    pub tokens: Vec<Token>,
    /// Login links that have not been used.
    pub links: Vec<LoginLink>,
}

impl Tool for ListTokens {
    const NAME: &str = "list_tokens";
    const EFFECT: Effect = Effect::Reads;
    const FOR_KEYHOLDERS: bool = true;
    type Output = Access;
}

impl Access {
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty() && self.links.is_empty()
    }
}

/// Stop tokens and login links from working. It answers with those that were stopped.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevokeToken {
    /// An id, or a name to end all of its tokens, logins and links
    pub which: String,
}

impl Tool for RevokeToken {
    const NAME: &str = "revoke_token";
    const EFFECT: Effect = Effect::Overwrites;
    const FOR_KEYHOLDERS: bool = true;
    type Output = Access;
}

/// Create a link that logs a person's browser in, once. For anyone but yourself, it takes what create_token does.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateLogin {
    /// Whom it is for; default you
    pub name: Option<String>,
    pub scope: Scope,
    /// The projects that it may see; default all that you may
    #[serde(default, skip_serializing_if = "Sight::is_all")]
    pub only: Sight,
}

/// Not `Debug`, since it holds the link's secret.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedLogin {
    /// Follows the server's address in the link.
    pub path: String,
    /// For revoke_token.
    pub id: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub expires_at: Timestamp,
}

impl Tool for CreateLogin {
    const NAME: &str = "create_login";
    const EFFECT: Effect = Effect::Adds;
    type Output = CreatedLogin;
}
