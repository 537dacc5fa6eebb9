//! Where Linear is, and who we are there.

use scrumline_core::{Code, Error, Result};
use secrecy::SecretString;
use url::Url;

pub const TOKEN_VARIABLE: &str = "LINEAR_API_KEY";
pub(crate) const ADDRESS_VARIABLE: &str = "LINEAR_API_URL";
const PUBLIC_ADDRESS: &str = "https://api.linear.app/graphql";

/// A token and an address, checked.
#[derive(Debug, Clone)]
pub struct Access {
    pub(crate) token: SecretString,
    pub(crate) kind: TokenKind,
    pub(crate) url: Url,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// It is sent as it is.
    PersonalKey,
    /// It is sent after `Bearer`.
    OAuth,
    Unknown,
}

impl Access {
    /// `variable` gives the value of an environment variable, or `None` for one that is unset or empty.
    pub fn from_variables<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Result<Self> {
        let given = variable(TOKEN_VARIABLE).map(str::trim).ok_or_else(|| {
            Error::invalid(Code::SourceNotSetUp, format!("{TOKEN_VARIABLE} is not set"))
                .hint("Set it to a personal API key, which Linear makes under Settings, Security & access")
        })?;
        let token = given.strip_prefix("Bearer ").unwrap_or(given);
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = format!("{TOKEN_VARIABLE} holds spaces or other odd characters");
            return Err(Error::invalid(Code::SourceNotSetUp, message)
                .hint("Copy the key again, with nothing around it"));
        }
        let kind = if token.starts_with("lin_api_") {
            TokenKind::PersonalKey
        } else if token.starts_with("lin_oauth_") || token != given {
            TokenKind::OAuth
        } else {
            TokenKind::Unknown
        };
        let address = variable(ADDRESS_VARIABLE).unwrap_or(PUBLIC_ADDRESS);
        let url = scrumline_net::secure_url(ADDRESS_VARIABLE, address)?;
        if !url.username().is_empty() || url.password().is_some() {
            let message = format!("{ADDRESS_VARIABLE} holds a user name or password");
            return Err(Error::invalid(Code::BadUrl, message).hint("Take them out"));
        }
        Ok(Self {
            token: token.into(),
            kind,
            url,
        })
    }
}
