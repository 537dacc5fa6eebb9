use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result, text};

const LONGEST_PROJECT_KEY: usize = 64;

/// The `PAY` of `PAY-12`. Only ASCII letters, digits and `_`, so it is safe in a query or an address.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectKey(CompactString);

/// An item's name, such as `PAY-12`. Parses in any letter case; sorts by project, then number.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "CompactString")]
pub struct Key(CompactString);

impl ProjectKey {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Key {
    pub fn new(project: &ProjectKey, number: u32) -> Self {
        Self(format_compact!("{project}-{number}"))
    }

    /// If it is written just as we write keys. `bd-12` may be an id from before an import, but `BD-12` is a key.
    pub fn exactly(given: &str) -> Option<Self> {
        given.parse().ok().filter(|key: &Self| key.0 == given)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn project(&self) -> ProjectKey {
        ProjectKey(self.parts().0.into())
    }

    pub fn is_in(&self, project: &ProjectKey) -> bool {
        self.parts().0 == project.0
    }

    pub fn number(&self) -> u32 {
        self.parts().1.parse().expect("checked when parsed")
    }

    fn parts(&self) -> (&str, &str) {
        split(&self.0).expect("checked when parsed")
    }
}

/// At the first hyphen. For so short a text, `split_once` takes longer to set up than to search.
fn split(key: &str) -> Option<(&str, &str)> {
    let hyphen = key.bytes().position(|byte| byte == b'-')?;
    Some((&key[..hyphen], &key[hyphen + 1..]))
}

fn is_project_key(text: &str) -> bool {
    text.len() <= LONGEST_PROJECT_KEY
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
        && text.starts_with(|c: char| c.is_ascii_digit())
        && (text == "0" || !text.starts_with('0'))
}

impl FromStr for ProjectKey {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        if is_project_key(given) {
            return Ok(Self(given.to_ascii_uppercase().into()));
        }
        Err(Error::invalid(
            Code::BadProjectKey,
            format!("{} is not a project key", text::quoted(given)),
        )
        .hint("Use a letter followed by letters, digits or _, like the PAY of PAY-12"))
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        match split(given) {
            Some((project, number)) if is_project_key(project) && is_number(number) => {
                let mut key = CompactString::new(given);
                key.make_ascii_uppercase();
                Ok(Self(key))
            }
            _ => Err(Error::invalid(
                Code::BadKey,
                format!("{} is not an item key", text::quoted(given)),
            )
            .hint("A key looks like PAY-12. `scrumline search WORDS` finds one")),
        }
    }
}

impl TryFrom<String> for ProjectKey {
    type Error = Error;

    fn try_from(given: String) -> Result<Self> {
        given.parse()
    }
}

impl TryFrom<CompactString> for Key {
    type Error = Error;

    fn try_from(given: CompactString) -> Result<Self> {
        given.parse()
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        let ours = self.parts();
        let theirs = other.parts();
        (ours.0, ours.1.len(), ours.1).cmp(&(theirs.0, theirs.1.len(), theirs.1))
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ProjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_parse_in_any_case_and_sort_by_number() {
        let mut keys: Vec<Key> = ["pay-10", " PAY-9 ", "App_2-100"]
            .map(|k| k.parse().unwrap())
            .into();
        keys.sort();
        assert_eq!(
            keys.iter().map(Key::as_str).collect::<Vec<_>>(),
            ["APP_2-100", "PAY-9", "PAY-10"]
        );
    }

    #[test]
    fn anything_that_could_escape_a_query_is_refused() {
        for bad in [
            "",
            "PAY",
            "PAY-",
            "-1",
            "1A-1",
            "PAY-+1",
            "PAY-01",
            "PAY-1-2",
            "P\"Y-1",
            "PAY-99999999999",
        ] {
            assert!(bad.parse::<Key>().is_err(), "{bad}");
        }
        assert!("PAY OR 1=1".parse::<ProjectKey>().is_err());
    }
}
