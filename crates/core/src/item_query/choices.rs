//! The values of a query that are more than a name. In JSON, in an address and on the command line each is a short text.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Code, Error, Key, Points, ProjectKey, Result, text};

/// In place of a value, it asks for the items that have none.
pub const NONE: &str = "none";

/// From `least` to `most`, both included: `3`, `3..8`, `..8` or `3..`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds<T> {
    pub least: Option<T>,
    pub most: Option<T>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PointsChoice {
    None,
    Within(Bounds<Points>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DueChoice {
    None,
    /// Unfinished, and due before today.
    Overdue,
    /// Unfinished, and due at most this many days from today.
    InDays(u16),
    Within(Bounds<Date>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EpicChoice {
    None,
    Below(Key),
}

/// Written as `PAY-1,2,API-7`: a bare number is in the project before it, which keeps addresses short.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeySet(BTreeSet<Key>);

/// A field, with `-` before it for the reverse order. Items that lack the field come last either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sort {
    pub field: SortField,
    pub is_reversed: bool,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum SortField {
    Rank,
    /// The most urgent first.
    Priority,
    Points,
    Due,
    Key,
    Created,
    Updated,
    Title,
    Assignee,
    State,
}

pub fn is_none(given: &str) -> bool {
    text::same_name(given, NONE)
}

/// What a query or a patch says to mean this label, release or assignee. The name "none" is put in quotes, and so is one that looks like that.
pub fn asking_for(name: &str) -> String {
    if is_none(name.trim_matches('"')) {
        format!("\"{name}\"")
    } else {
        name.to_owned()
    }
}

/// The reverse of [`asking_for`]. `None` means that there is none.
pub fn name_asked_for(given: &str) -> Option<&str> {
    let inner = given
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    let quoted = inner.filter(|name| is_none(name.trim_matches('"')));
    quoted.or((!is_none(given)).then_some(given))
}

impl<T: FromStr + PartialOrd> Bounds<T> {
    fn read(given: &str) -> Option<Self> {
        let end = |given: &str| match given.trim() {
            "" => Some(None),
            given => given.parse().ok().map(Some),
        };
        let (least, most) = given.split_once("..").unwrap_or((given, given));
        let bounds = Self {
            least: end(least)?,
            most: end(most)?,
        };
        let is_backwards = bounds.most.is_some() && bounds.least > bounds.most;
        (!is_backwards).then_some(bounds)
    }
}

impl<T: fmt::Display + PartialEq> fmt::Display for Bounds<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |end: &Option<T>| end.as_ref().map(T::to_string).unwrap_or_default();
        match &self.least {
            Some(only) if self.least == self.most => only.fmt(f),
            _ => write!(f, "{}..{}", written(&self.least), written(&self.most)),
        }
    }
}

impl FromStr for PointsChoice {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if is_none(given) {
            return Ok(Self::None);
        }
        Bounds::read(given).map(Self::Within).ok_or_else(|| {
            let message = format!("{} is not a range of points", text::quoted(given));
            Error::invalid(Code::BadPoints, message).hint("Use 3, 3..8, 5.. or none")
        })
    }
}

impl fmt::Display for PointsChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str(NONE),
            Self::Within(bounds) => bounds.fmt(f),
        }
    }
}

impl DueChoice {
    /// For a choice that depends on the day, the last day that it takes.
    pub fn last_day(self, today: Date) -> Option<Date> {
        match self {
            Self::Overdue => Some(today.saturating_sub(1.day())),
            Self::InDays(days) => Some(today.saturating_add(i32::from(days).days())),
            Self::None | Self::Within(_) => None,
        }
    }
}

impl FromStr for DueChoice {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if is_none(given) {
            return Ok(Self::None);
        }
        if text::same_name(given, "overdue") {
            return Ok(Self::Overdue);
        }
        let days = given
            .trim()
            .strip_suffix('d')
            .and_then(|days| days.parse().ok());
        let choice = days
            .map(Self::InDays)
            .or_else(|| Bounds::read(given).map(Self::Within));
        choice.ok_or_else(|| {
            let message = format!("{} is not a range of days", text::quoted(given));
            Error::invalid(Code::BadDate, message)
                .hint("Use overdue, 7d, 2027-01-31, 2027-01-01..2027-01-31 or none")
        })
    }
}

impl fmt::Display for DueChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str(NONE),
            Self::Overdue => f.write_str("overdue"),
            Self::InDays(days) => write!(f, "{days}d"),
            Self::Within(bounds) => bounds.fmt(f),
        }
    }
}

impl FromStr for EpicChoice {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        if is_none(given) {
            Ok(Self::None)
        } else {
            given.parse().map(Self::Below)
        }
    }
}

impl fmt::Display for EpicChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str(NONE),
            Self::Below(key) => f.write_str(key.as_str()),
        }
    }
}

impl KeySet {
    /// By project, then by number.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Key> {
        self.0.iter()
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.0.contains(key)
    }

    pub fn projects(&self) -> BTreeSet<ProjectKey> {
        self.iter().map(Key::project).collect()
    }
}

impl FromIterator<Key> for KeySet {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        Self(keys.into_iter().collect())
    }
}

impl FromStr for KeySet {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let mut keys: Vec<Key> = Vec::new();
        for word in given
            .split([',', ' '])
            .filter(|word| !word.is_empty() && !is_none(word))
        {
            let key = match (keys.last(), word.parse()) {
                (Some(previous), Ok(number)) => Key::new(&previous.project(), number),
                _ => word.parse()?,
            };
            keys.push(key);
        }
        Ok(keys.into_iter().collect())
    }
}

impl fmt::Display for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous: Option<&Key> = None;
        for key in &self.0 {
            match previous {
                None => write!(f, "{key}")?,
                Some(previous) if key.is_in(&previous.project()) => write!(f, ",{}", key.number())?,
                Some(_) => write!(f, ",{key}")?,
            }
            previous = Some(key);
        }
        // A blank parameter would count as absent, and so select everything.
        if self.0.is_empty() {
            f.write_str(NONE)
        } else {
            Ok(())
        }
    }
}

impl FromStr for Sort {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let reversed = given.trim().strip_prefix('-');
        let field = reversed.unwrap_or(given.trim()).parse().map_err(|_| {
            let fields = text::list(<SortField as strum::VariantNames>::VARIANTS);
            Error::invalid(
                Code::BadArguments,
                format!("Items cannot be sorted by {}", text::quoted(given)),
            )
            .hint(format!(
                "Use one of {fields}, with - before it for the reverse order"
            ))
        })?;
        Ok(Self {
            field,
            is_reversed: reversed.is_some(),
        })
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.is_reversed { "-" } else { "" },
            self.field
        )
    }
}

/// In JSON, points are naturally a number and keys a list.
#[derive(Deserialize)]
#[serde(untagged)]
enum Given {
    Text(String),
    Number(f64),
    List(Vec<String>),
}

fn from_text<'de, T: FromStr<Err = Error>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let text = match Given::deserialize(deserializer)? {
        Given::Text(text) => text,
        Given::Number(number) => number.to_string(),
        Given::List(texts) => texts.join(","),
    };
    text.parse().map_err(|error: Error| {
        de::Error::custom(format!(
            "{}. {}",
            error.message,
            error.hint.unwrap_or_default()
        ))
    })
}

macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                from_text(deserializer)
            }
        }
    )*};
}

as_text!(PointsChoice, DueChoice, EpicChoice, KeySet, Sort);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written<T: FromStr<Err = Error> + fmt::Display>(given: &str) -> Option<String> {
        given.parse::<T>().ok().map(|value| value.to_string())
    }

    #[test]
    fn each_form_is_written_as_it_was_read_and_nonsense_is_refused() {
        for given in ["3", "0.5..8", "..8", "3..", "none"] {
            assert_eq!(written::<PointsChoice>(given).as_deref(), Some(given));
        }
        for given in [
            "overdue",
            "7d",
            "2027-01-31",
            "2027-01-01..2027-01-31",
            "none",
        ] {
            assert_eq!(written::<DueChoice>(given).as_deref(), Some(given));
        }
        assert_eq!(written::<Sort>(" -Points").as_deref(), Some("-points"));
        assert_eq!(written::<PointsChoice>("8..3"), None);
        assert_eq!(written::<DueChoice>("soon"), None);
        assert_eq!(written::<KeySet>("1,2"), None);
    }

    proptest! {
        #[test]
        fn a_set_of_keys_survives_its_short_form(keys in prop::collection::vec("(A|AB|B_1)-[1-9][0-9]{0,2}", 0..12)) {
            let keys: KeySet = keys.iter().map(|key| key.parse::<Key>().unwrap()).collect();
            prop_assert_eq!(keys.to_string().parse::<KeySet>().unwrap(), keys);
        }
    }
}
