//! How domain values become parameters and are read back from columns.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::{
    ActorKind, Category, Code, Error, Key, Level, Origin, Points, ProjectKey, Rank, Result,
    SprintId, SprintState, Urgency, Visibility,
};
use serde::Serialize;
use serde::de::value::StrDeserializer;
use serde::de::{Deserialize, DeserializeOwned};

use scrumline_core::budget::Cost;

/// Even NULL has a type, which PostgreSQL needs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Param<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Column<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
}

/// A value kept as JSON in a text column.
pub(crate) struct Json<T>(pub T);

/// A row whose columns are taken from left to right.
pub(crate) struct Row<'a> {
    columns: &'a dyn Columns,
    next: usize,
}

pub(crate) trait Columns {
    fn column(&self, index: usize) -> Result<Column<'_>>;
}

pub(crate) trait ToParam {
    const NULL: Param<'static>;

    fn to_param(&self) -> Param<'_>;
}

pub(crate) trait FromColumn: Sized {
    fn from_column(column: Column) -> Result<Self>;
}

/// An array of parameters, borrowing each value.
macro_rules! params {
    ($($value:expr),* $(,)?) => { [$($crate::db::ToParam::to_param(&$value)),*] };
}
pub(crate) use params;

/// `$first, …`, for `count` parameters.
pub(crate) fn placeholders(first: usize, count: usize) -> String {
    let mut list = String::with_capacity(6 * count);
    for number in first..first + count {
        let before = if number == first { "$" } else { ", $" };
        write!(list, "{before}{number}").expect("a string takes any text");
    }
    list
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::failed(
        Code::StoreDamaged,
        format!("The store holds something unreadable: {cause}"),
    )
    .hint("Run `scrumline doctor`, and restore from an export if it confirms the damage")
}

impl<'a> Row<'a> {
    pub(super) fn new(columns: &'a dyn Columns) -> Self {
        Self { columns, next: 0 }
    }

    pub(crate) fn take<T: FromColumn>(&mut self) -> Result<T> {
        self.next += 1;
        T::from_column(self.columns.column(self.next - 1)?)
    }

    pub(crate) fn take_str(&mut self) -> Result<&'a str> {
        self.next += 1;
        self.columns.column(self.next - 1)?.text()
    }

    pub(crate) fn take_json<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(self.take::<Json<T>>()?.0)
    }
}

impl<'a> Column<'a> {
    fn integer(self) -> Result<i64> {
        match self {
            Self::Integer(number) => Ok(number),
            _ => Err(damaged("a number is missing")),
        }
    }

    fn text(self) -> Result<&'a str> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(damaged("a text is missing")),
        }
    }
}

impl Param<'_> {
    /// For a value that does not outlive the call.
    pub(crate) fn of(value: impl ToParam) -> Param<'static> {
        value.to_param().into_owned()
    }

    pub(crate) fn into_owned(self) -> Param<'static> {
        match self {
            Self::Integer(number) => Param::Integer(number),
            Self::Text(text) => Param::Text(text.map(|text| text.into_owned().into())),
        }
    }
}

impl<T: Serialize> ToParam for Json<T> {
    const NULL: Param<'static> = Param::Text(None);

    fn to_param(&self) -> Param<'_> {
        Param::Text(Some(self.text().into()))
    }
}

impl<T: Serialize> Json<T> {
    fn text(&self) -> String {
        serde_json::to_string(&self.0).expect("stored types have only text keys")
    }
}

impl<T: Serialize> Display for Json<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl<T: DeserializeOwned> FromColumn for Json<T> {
    fn from_column(column: Column) -> Result<Self> {
        serde_json::from_str(column.text()?)
            .map(Self)
            .map_err(damaged)
    }
}

impl ToParam for str {
    const NULL: Param<'static> = Param::Text(None);

    fn to_param(&self) -> Param<'_> {
        // PostgreSQL cannot hold NUL, and both databases must hold the same.
        Param::Text(Some(if self.contains('\0') {
            self.replace('\0', "\u{fffd}").into()
        } else {
            self.into()
        }))
    }
}

impl<T: ToParam + ?Sized> ToParam for &T {
    const NULL: Param<'static> = T::NULL;

    fn to_param(&self) -> Param<'_> {
        (**self).to_param()
    }
}

impl<T: ToParam> ToParam for Option<T> {
    const NULL: Param<'static> = T::NULL;

    fn to_param(&self) -> Param<'_> {
        self.as_ref().map_or(T::NULL, T::to_param)
    }
}

impl<T: FromColumn> FromColumn for Option<T> {
    fn from_column(column: Column) -> Result<Self> {
        match column {
            Column::Null => Ok(None),
            _ => T::from_column(column).map(Some),
        }
    }
}

macro_rules! integer_column {
    ($type:ty, $write:expr, $read:expr) => {
        impl ToParam for $type {
            const NULL: Param<'static> = Param::Integer(None);

            fn to_param(&self) -> Param<'_> {
                Param::Integer(Some($write(*self)))
            }
        }

        impl FromColumn for $type {
            fn from_column(column: Column) -> Result<Self> {
                column.integer().and_then($read)
            }
        }
    };
}

integer_column!(i64, i64::from, Ok);
integer_column!(u32, i64::from, |number| u32::try_from(number)
    .map_err(damaged));
integer_column!(
    usize,
    |count| i64::try_from(count).unwrap_or(i64::MAX),
    |number| usize::try_from(number).map_err(damaged)
);
integer_column!(bool, i64::from, |number| Ok(number != 0));
integer_column!(Timestamp, Timestamp::as_millisecond, |number| {
    Timestamp::from_millisecond(number).map_err(damaged)
});
integer_column!(
    SignedDuration,
    |length: SignedDuration| i64::try_from(length.as_millis()).unwrap_or(i64::MAX),
    |number| Ok(SignedDuration::from_millis(number))
);
integer_column!(Points, Points::thousandths, |number| Ok(
    Points::from_thousandths(number)
));
integer_column!(Cost, |cost: Cost| cost.0, |number| Ok(Cost(number)));
integer_column!(SprintId, |id: SprintId| id.0, |number| Ok(SprintId(number)));

macro_rules! text_column {
    ($type:ty, |$value:ident| $write:expr, $read:expr) => {
        impl ToParam for $type {
            const NULL: Param<'static> = Param::Text(None);

            fn to_param(&self) -> Param<'_> {
                let $value = self;
                $write
            }
        }

        impl FromColumn for $type {
            fn from_column(column: Column) -> Result<Self> {
                column.text().and_then($read)
            }
        }
    };
}

text_column!(String, |text| text.as_str().to_param(), |text: &str| Ok(
    text.to_owned()
));
text_column!(Rank, |rank| rank.as_str().to_param(), |text: &str| Ok(text
    .to_owned()
    .into()));
text_column!(Key, |key| key.as_str().to_param(), |text: &str| text
    .parse()
    .map_err(damaged));
text_column!(ProjectKey, |key| key.as_str().to_param(), |text: &str| text
    .parse()
    .map_err(damaged));
text_column!(
    Date,
    |date| Param::Text(Some(date.to_string().into())),
    |text: &str| text.parse().map_err(damaged)
);

/// Plain enums are stored under their serde names.
macro_rules! named_columns {
    ($($type:ty),*) => {$( text_column!($type, |value| name_of(value), from_name); )*};
}

named_columns!(
    ActorKind,
    Category,
    Level,
    Origin,
    SprintState,
    Urgency,
    Visibility,
    scrumline_core::audit::Outcome
);
named_columns!(
    scrumline_core::audit::Command,
    scrumline_core::Scope,
    scrumline_core::proposal::Status
);

named_columns!(
    scrumline_core::version::Fate,
    scrumline_core::version::TextField
);

fn name_of(value: &impl Serialize) -> Param<'static> {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => Param::Text(Some(name.into())),
        _ => unreachable!("a plain enum serialises as its name"),
    }
}

fn from_name<'a, T: Deserialize<'a>>(name: &str) -> Result<T> {
    T::deserialize(StrDeserializer::<serde_json::Error>::new(name)).map_err(damaged)
}
