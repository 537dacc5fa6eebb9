//! The times that a question speaks of.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::sentence::{Sentence, is_number, tokens};

const NUMBERS: [&str; 7] = ["one", "two", "three", "four", "five", "six", "seven"];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Words that a date may follow.
const LEADS: [&str; 11] = [
    "by", "before", "on", "for", "in", "within", "until", "till", "make", "hit", "meet",
];
/// After "by" or "before", these name no date of the asker's own.
const NO_DATE: [&str; 15] = [
    "release", "shipping", "launch", "its", "our", "it", "we", "i", "when", "how", "what", "due",
    "deadline", "date", "target",
];

/// The day by which a question wants something finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Deadline {
    None,
    On(Date),
    /// Such as "by Easter".
    Unreadable,
}

impl Deadline {
    /// `release` is the one that the question names.
    pub fn of(question: &str, release: Option<&str>, today: Date) -> Self {
        let release = tokens(release.unwrap_or_default());
        let tokens = tokens(question);
        let mut words = Vec::from_iter(tokens.iter().map(String::as_str));
        words.retain(|word| !["the", "of"].contains(word));
        let mut deadline = Self::None;
        for (place, word) in words.iter().enumerate() {
            let rest = &words[place + 1..];
            let is_limit = matches!(*word, "by" | "before");
            let day = match *word {
                "this" | "next" => end_of_span(&words[place..], today),
                _ if is_limit => day(rest, today).or_else(|| month(rest, today)),
                "in" => day(rest, today).or_else(|| month(rest, today).map(Date::last_of_month)),
                _ if LEADS.contains(word) => day(rest, today),
                _ => None,
            };
            if let Some(day) = day {
                return Self::On(day);
            }
            let is_cause = matches!(words[..place].last(), Some(&("blocked" | "up")));
            let could_be_date =
                |next: &&str| !NO_DATE.contains(next) && release.iter().all(|it| it != next);
            if is_limit && !is_cause && rest.first().is_some_and(could_be_date) {
                deadline = Self::Unreadable;
            }
        }
        deadline
    }

    pub fn date(self) -> Option<Date> {
        match self {
            Self::On(date) => Some(date),
            Self::None | Self::Unreadable => None,
        }
    }
}

/// The day that some words begin with. With no year, it is the next such day.
fn day(words: &[&str], today: Date) -> Option<Date> {
    match *words {
        [year, month, day, ..] if year_of(year).is_some() => {
            Date::new(year_of(year)?, month.parse().ok()?, day.parse().ok()?).ok()
        }
        ["today", ..] => Some(today),
        ["tomorrow", ..] => today.tomorrow().ok(),
        ["end", ref span @ ..] => {
            end_of_span(span, today).or_else(|| month(span, today).map(Date::last_of_month))
        }
        [name, ref rest @ ..] if WEEKDAYS.contains(&name) => {
            let place = WEEKDAYS.iter().position(|it| *it == name)?;
            let weekday = Weekday::from_monday_zero_offset(place as i8).ok()?;
            if let ["next", "week", ..] = rest {
                return on_or_after(weekday, today.nth_weekday(1, Weekday::Monday).ok()?);
            }
            day(rest, today).or_else(|| on_or_after(weekday, today))
        }
        [count, unit @ ("days" | "week" | "weeks"), ..] => {
            let days = count_of(count)?.checked_mul(if unit == "days" { 1 } else { 7 })?;
            let days = i16::try_from(days).ok()?;
            today.checked_add(days.days()).ok()
        }
        [first, second, ref rest @ ..] => {
            let (month, day) = match month_of(first) {
                Some(month) => (month, second),
                None => (month_of(second)?, first),
            };
            let day = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
            let in_year = |year| Date::new(year, month, day).ok();
            match rest.first().and_then(|word| year_of(word)) {
                Some(year) => in_year(year),
                None => in_year(today.year())
                    .filter(|date| *date >= today)
                    .or_else(|| in_year(today.year() + 1)),
            }
        }
        _ => None,
    }
}

/// The first day of the month that some words begin with. One with a day is no bare month.
fn month(words: &[&str], today: Date) -> Option<Date> {
    let month = month_of(words.first()?)?;
    let year = match words.get(1).filter(|word| is_number(word)) {
        Some(word) => year_of(word)?,
        None => today.year() + i16::from(month < today.month()),
    };
    Date::new(year, month, 1).ok()
}

/// Of "this week", "next month" or "year". A week ends on its Friday.
fn end_of_span(words: &[&str], today: Date) -> Option<Date> {
    let (ahead, span) = match *words {
        ["next", span, ..] => (1_i32, span),
        ["this", span, ..] | [span, ..] => (0, span),
        [] => return None,
    };
    match span {
        "week" => on_or_after(Weekday::Friday, today)?
            .checked_add(ahead.weeks())
            .ok(),
        "month" => today
            .checked_add(ahead.months())
            .ok()
            .map(Date::last_of_month),
        "year" => today
            .checked_add(ahead.years())
            .ok()
            .map(Date::last_of_year),
        _ => None,
    }
}

fn on_or_after(weekday: Weekday, day: Date) -> Option<Date> {
    day.yesterday().ok()?.nth_weekday(1, weekday).ok()
}

/// In full, or by its first three letters or more.
fn month_of(word: &str) -> Option<i8> {
    let is_meant = |name: &&str| word.len() >= 3 && name.starts_with(word);
    MONTHS
        .iter()
        .position(is_meant)
        .map(|place| place as i8 + 1)
}

fn year_of(word: &str) -> Option<i16> {
    word.parse().ok().filter(|_| word.len() == 4)
}

fn count_of(word: &str) -> Option<usize> {
    let spelt = NUMBERS.iter().position(|number| *number == word);
    spelt.map(|place| place + 1).or(word.parse().ok())
}

/// `None` is the start of the previous working day.
pub(super) fn since(sentence: &Sentence) -> Option<String> {
    let words = &sentence.words;
    let date = words
        .windows(3)
        .find(|it| it[0].len() == 4 && it.iter().all(|part| is_number(part)));
    let counted = words.windows(2).find_map(|pair| {
        let count = count_of(&pair[0])?;
        let unit = ["hour", "day", "week"]
            .into_iter()
            .find(|unit| pair[1].starts_with(unit))?;
        Some(format!("{count}{}", &unit[..1]))
    });
    let spans = [
        ("today", "today"),
        ("morning", "today"),
        ("week", "7d"),
        ("fortnight", "14d"),
        ("sprint", "14d"),
        ("month", "30d"),
    ];
    let mut named = WEEKDAYS
        .map(|day| (day, day))
        .into_iter()
        .chain([("yesterday", "yesterday")])
        .chain(spans);
    let named = named
        .find(|(word, _)| sentence.has(&[word]))
        .map(|(_, since)| since.to_owned());
    date.map(|date| date.join("-")).or(counted).or(named)
}
