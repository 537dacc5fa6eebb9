use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::insight::Readiness;
use scrumline_core::{Error, Result, text};
use scrumline_store::{facts, gather};
use serde::Deserialize;

use super::{Admitted, Effect, Tool};
use crate::insight::{Context, Insight, Loader};
use crate::sync::Releases;

/// Whether a release is ready, what stands in its way, and its forecast against its date.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRelease {
    pub name: String,
    /// In place of the date that Jira has for it
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
}

impl Tool for GetRelease {
    const NAME: &'static str = "get_release";
    const EFFECT: Effect = Effect::Reads;
    type Output = Insight<Readiness>;

    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(None, |loader, context| readiness(&self.name, self.date, loader, context))
    }
}

pub(super) fn readiness(name: &str, date: Option<Date>, loader: Loader, context: &Context) -> Result<Readiness> {
    let planned = facts::get::<Releases>(loader.tx, &context.project.key)?.map_or_else(Vec::new, |it| it.0);
    let named = gather::releases(loader.tx, &context.project.key)?;
    let mut names: Vec<&String> = named.keys().filter(|name| planned.iter().all(|it| it.name != **name)).collect();
    names.splice(..0, planned.iter().map(|release| &release.name));
    let exact = names.iter().find(|known| **known == name);
    let Some(name) = exact.or(names.iter().find(|known| text::same_name(known, name))).map(|it| it.to_string()) else {
        let hint = match text::list(names.iter().rev().take(8).map(|name| text::quoted(name))) {
            latest if latest.is_empty() => "No item of the project names a release (in Jira, a fix version)".to_owned(),
            latest => format!("The latest are {latest}"),
        };
        return Err(
            Error::invalid("unknown_release", format!("There is no release named {}", text::quoted(name))).hint(hint)
        );
    };
    let date = date.or(planned.iter().find(|release| release.name == name).and_then(|release| release.date));
    let members = named.get(&name).map(|release| gather::members(loader.tx, &context.project.key, release));
    let snapshot = loader.present()?.with_descendants(&members.transpose()?.unwrap_or_default())?.snapshot()?;
    Ok(Readiness::of(&name, date, &snapshot, context.team))
}
