use std::fmt;
use std::str::FromStr;

use glob::MatchOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result, text};

/// Paths from a repository's root. `*` stays inside a folder, `**` crosses folders,
/// and a plain folder name covers all that is in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(glob::Pattern);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paths(pub Vec<Pattern>);

impl Pattern {
    /// Covers this path, whatever characters its name holds.
    pub fn exactly(path: &str) -> Self {
        Self(glob::Pattern::new(&glob::Pattern::escape(path)).expect("an escaped pattern is valid"))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// A path that it covers, to ask other patterns about.
    pub(super) fn example(&self) -> String {
        self.as_str().replace("**", "x").replace(['*', '?'], "x")
    }

    fn covers(&self, path: &str, case_sensitive: bool) -> bool {
        let options = MatchOptions {
            case_sensitive,
            require_literal_separator: true,
            require_literal_leading_dot: false,
        };
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.0.matches_with(path, options)
            || !self.as_str().contains('*')
                && folders.any(|folder| self.0.matches_with(folder, options))
    }
}

impl Paths {
    pub fn parse(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        patterns
            .into_iter()
            .map(|pattern| pattern.as_ref().parse())
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For permissions, which are read narrowly.
    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(path, true))
    }

    /// For protections, since `claude.md` is `CLAUDE.md` on some file systems.
    pub fn cover_in_any_case(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(path, false))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let bad = |why: &str| {
            Error::invalid(
                Code::BadPattern,
                format!("{} is not a path pattern: {why}", text::quoted(given)),
            )
            .hint("Write paths from the repository's root, like src/refunds/** or **/*.md")
        };
        let pattern = given.trim().trim_start_matches("./").trim_matches('/');
        if pattern.is_empty() || pattern.split('/').any(|part| part == "..") {
            return Err(bad("it names nothing inside the repository"));
        }
        glob::Pattern::new(if pattern == "." { "**" } else { pattern })
            .map(Self)
            .map_err(|error| bad(error.msg))
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(given: String) -> Result<Self> {
        given.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.as_str().to_owned()
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::list(self.0.iter().map(Pattern::as_str)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_cover_what_people_expect() {
        for (pattern, path, covered) in [
            ("src/**", "src/a/b.rs", true),
            ("src/**", "srcs/a.rs", false),
            ("./src/", "src/a/b.rs", true),
            ("src/*.rs", "src/a/b.rs", false),
            ("*", "src/a.rs", false),
            ("**", ".github/x.yml", true),
            ("**/*.md", "README.md", true),
            ("src", "SRC/a.rs", false),
        ] {
            assert_eq!(
                Paths::parse([pattern]).unwrap().cover(path),
                covered,
                "{pattern} on {path}"
            );
        }
        let exact = Paths(vec![Pattern::exactly("app/[id]/*.tsx")]);
        assert!(exact.cover("app/[id]/*.tsx") && !exact.cover("app/i/a.tsx"));
        assert!(Paths::parse(["../x"]).is_err() && Paths::parse([""]).is_err());
    }
}
