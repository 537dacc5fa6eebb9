//! The values of a patch. In JSON, in a form and on the command line each is a short text, which is read here alone.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use scrumline_core::item_query::{NONE, asking_for, name_asked_for};
use scrumline_core::runs::Timer;
use scrumline_core::{Calendar, Code, Error, Key, Priority, Result, Urgency, text};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A field's new value, or none: `none` and a blank text clear the field. What is itself called none is in double quotes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OrNone<T>(pub Option<T>);

/// A priority that rules know, by one of its usual names or by a number from 0 to 4.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KnownPriority(pub Urgency);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Day(pub Date);

/// A moment, which may depend on the time now or on a project's time zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    Day(Date),
    At(Timestamp),
    After(SignedDuration),
}

/// Where to put an item in the backlog. The other item is named by its key, or by its id from before an import.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    Top,
    Bottom,
    Before(String),
    After(String),
}

/// One end of a link, such as `blocked-by APP-1`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinkTo {
    /// Not a closed set, since an import brings kinds of link that can only be removed.
    pub relation: String,
    /// A key, or an id from before an import.
    pub item: String,
}

impl<T: FromStr> FromStr for OrNone<T> {
    type Err = T::Err;

    fn from_str(given: &str) -> Result<Self, T::Err> {
        let value = name_asked_for(given).filter(|value| !value.trim().is_empty());
        value.map(str::parse).transpose().map(Self)
    }
}

impl<T: fmt::Display> fmt::Display for OrNone<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => f.write_str(&asking_for(&value.to_string())),
            None => f.write_str(NONE),
        }
    }
}

impl FromStr for KnownPriority {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let urgency = Urgency::of_name(given).or_else(|| Urgency::of_name(&format!("p{given}")));
        urgency.map(Self).ok_or_else(|| {
            unreadable(Code::BadPriority, given, "a priority")
                .hint("Use highest, high, medium, low or lowest, or 0 to 4")
        })
    }
}

impl fmt::Display for KnownPriority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Priority::from(self.0).name)
    }
}

impl FromStr for Day {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let date = given.trim().parse();
        date.map(Self)
            .map_err(|_| unreadable(Code::BadDate, given, "a date").hint("Use the form 2027-01-31"))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl When {
    /// A day stands for its first moment.
    pub fn earliest(self, now: Timestamp, calendar: &Calendar) -> Result<Timestamp> {
        let time = match self {
            Self::Day(day) => calendar.start_of(day),
            Self::At(time) => time,
            Self::After(length) => now.checked_add(length).map_err(|_| self.too_far())?,
        };
        // The store keeps milliseconds.
        Timestamp::from_millisecond(time.as_millisecond()).map_err(|_| self.too_far())
    }

    /// A day stands for its last second.
    pub fn latest(self, now: Timestamp, calendar: &Calendar) -> Result<Timestamp> {
        let Self::Day(day) = self else {
            return self.earliest(now, calendar);
        };
        day.tomorrow()
            .and_then(|next| {
                calendar
                    .start_of(next)
                    .checked_sub(SignedDuration::from_secs(1))
            })
            .map_err(|_| self.too_far())
    }

    fn too_far(self) -> Error {
        Error::invalid(Code::BadDate, format!("{self} is too far ahead"))
            .hint("Choose an earlier time")
    }
}

impl FromStr for When {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        let time = given.parse().ok().map(Self::At);
        let length = || {
            let length = given.parse().ok().map(Timer::signed);
            length.filter(SignedDuration::is_positive).map(Self::After)
        };
        // A time of day with no offset would otherwise be read as its date.
        let day = || {
            given
                .parse()
                .ok()
                .filter(|_| !given.contains(':'))
                .map(Self::Day)
        };
        time.or_else(length).or_else(day).ok_or_else(|| {
            unreadable(Code::BadDate, given, "a day, a time or a length of time")
                .hint("Use a day like 2027-01-15, a time like 2027-01-15T17:00:00+01:00, or a length like 2w")
        })
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => write!(f, "{day}"),
            Self::At(time) => write!(f, "{time}"),
            Self::After(length) => write!(f, "{length:#}"),
        }
    }
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        let (word, other) = given.split_once(' ').unwrap_or((given, ""));
        match (word.to_lowercase().as_str(), other.trim()) {
            ("top", "") => Ok(Self::Top),
            ("bottom", "") => Ok(Self::Bottom),
            ("before", other) => Ok(Self::Before(other.to_owned())),
            ("after", other) => Ok(Self::After(other.to_owned())),
            _ => Err(unreadable(Code::BadRank, given, "a place in the backlog")
                .hint("Use top, bottom, before KEY or after KEY")),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top => f.write_str("top"),
            Self::Bottom => f.write_str("bottom"),
            Self::Before(other) => write!(f, "before {other}"),
            Self::After(other) => write!(f, "after {other}"),
        }
    }
}

impl LinkTo {
    pub fn blocked_by(blocker: &Key) -> Self {
        Self {
            relation: "blocked-by".to_owned(),
            item: blocker.to_string(),
        }
    }
}

impl FromStr for LinkTo {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let (relation, item) = given.trim().rsplit_once(' ').ok_or_else(|| {
            unreadable(Code::UnknownRelation, given, "a link")
                .hint("Give its kind and the other item, like blocked-by APP-1")
        })?;
        Ok(Self {
            relation: relation.to_owned(),
            item: item.to_owned(),
        })
    }
}

impl fmt::Display for LinkTo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.relation, self.item)
    }
}

fn unreadable(code: Code, given: &str, what: &str) -> Error {
    Error::invalid(code, format!("{} is not {what}", text::quoted(given)))
}

/// Makes a type a plain string in JSON and in schemas.
macro_rules! as_text {
    ($($type:ident $(<$inner:ident>)?),*) => {$(
        impl$(<$inner: fmt::Display>)? Serialize for $type$(<$inner>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de $(, $inner: FromStr<Err: fmt::Display>)?> Deserialize<'de> for $type$(<$inner>)? {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }

        impl$(<$inner>)? JsonSchema for $type$(<$inner>)? {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                String::json_schema(generator)
            }
        }
    )*};
}

as_text!(OrNone<T>, When, Place, LinkTo);

#[cfg(test)]
mod tests {
    use super::*;

    fn read<T: FromStr<Err: fmt::Debug> + fmt::Display + PartialEq + fmt::Debug>(given: &str) -> T {
        let value: T = given.parse().unwrap();
        assert_eq!(value.to_string().parse::<T>().unwrap(), value, "{given}");
        value
    }

    #[test]
    fn each_form_is_read_and_survives_being_sent_on() {
        assert_eq!(read::<Place>(" TOP "), Place::Top);
        assert_eq!(read::<Place>("after  bd-a1"), Place::After("bd-a1".into()));
        assert_eq!(
            read::<LinkTo>("is cloned by APP-1").relation,
            "is cloned by"
        );
        assert_eq!(
            read::<When>("2w"),
            When::After(SignedDuration::from_hours(336))
        );
        assert!(matches!(read("2027-01-15"), When::Day(_)));
        assert!(matches!(read("2027-01-15T17:00:00+01:00"), When::At(_)));
        assert_eq!(
            read::<OrNone<KnownPriority>>("1"),
            OrNone(Some(KnownPriority(Urgency::High)))
        );
        assert_eq!(read::<OrNone<Day>>("None"), OrNone(None));
        assert_eq!(read::<OrNone<String>>(" "), OrNone(None));
    }

    #[test]
    fn what_is_not_understood_is_refused() {
        assert_eq!("middle".parse::<Place>().unwrap_err().code, Code::BadRank);
        assert_eq!(
            "APP-1".parse::<LinkTo>().unwrap_err().code,
            Code::UnknownRelation
        );
        for given in ["2027-01-15T17:00", "-2w", "soon"] {
            assert_eq!(given.parse::<When>().unwrap_err().code, Code::BadDate);
        }
    }
}
