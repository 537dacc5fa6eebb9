use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use scrumline_core::{Calendar, Project, text};
use serde::Deserialize;

use crate::Environment;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CalendarSettings {
    /// The team's zone. Unset: the Jira account's or the Linear team's, else this machine's.
    #[schemars(with = "Option<String>")]
    time_zone: Option<Zone>,
    /// The days of the week that are worked. Unset: Monday to Friday.
    #[schemars(with = "Vec<String>")]
    working_days: Vec<Day>,
    /// Dates that are not worked.
    #[schemars(with = "Vec<String>")]
    holidays: Vec<Holiday>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct Zone(TimeZone);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct Day(Weekday);

/// A date, with or without quotes.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Holiday(Date);

impl CalendarSettings {
    pub fn has_time_zone(&self) -> bool {
        self.time_zone.is_some()
    }

    /// In the zone of the settings, else the Jira account's or the Linear team's, else this machine's.
    pub fn calendar(&self, project: &Project, environment: &Environment) -> Calendar {
        let zone = self.time_zone.clone().map(|zone| zone.0);
        let zone = zone
            .or_else(|| TimeZone::get(project.time_zone.as_ref()?).ok())
            .unwrap_or_else(|| environment.time_zone());
        let weekdays: Vec<_> = self.working_days.iter().map(|day| day.0).collect();
        Calendar::new(
            zone,
            &weekdays,
            &self
                .holidays
                .iter()
                .map(|holiday| holiday.0)
                .collect::<Vec<_>>(),
        )
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        TimeZone::get(&name).map(Self).map_err(|_| {
            format!(
                "{} is not a time zone; use a name like \"Europe/Berlin\"",
                text::quoted(&name)
            )
        })
    }
}

impl TryFrom<String> for Day {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let parse = |format| {
            jiff::fmt::strtime::parse(format, name.trim())
                .ok()?
                .weekday()
        };
        let day = parse("%A").or_else(|| parse("%a"));
        day.map(Self).ok_or_else(|| {
            format!(
                "{} is not a day of the week; use a name like \"Mon\"",
                text::quoted(&name)
            )
        })
    }
}

impl TryFrom<toml::Value> for Holiday {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let date = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        date.parse().map(Self).map_err(|_| {
            format!(
                "{} is not a date; use the form \"2027-01-06\"",
                text::quoted(&date)
            )
        })
    }
}
